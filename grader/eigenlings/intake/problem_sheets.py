"""Find a student's answers to the personal problems, in files and in notebook cells."""

from dataclasses import replace

from eigencheck.files.answer_files import ANSWER_LINE
from eigencheck.files.file_names import is_notebook
from eigencheck.problems.sheet import HEADING, Sheet, practice_number, read_sheets
from eigenlings.intake.submission import Document, Submission

MOST_ANSWERS = 2000


def with_problem_sheets(submission: Submission) -> Submission:
    """Move the problem sheets out of the documents, so they are not read as written answers."""
    texts = [(each.path, cell.text) for each in submission.documents for cell in each.cells]
    # A notebook that was downloaded as a script still holds its cell of answers.
    scripts = {(s.origin, s.text) for s in submission.sources.values() if not is_notebook(s.origin)}
    sheets = [
        sheet
        for path, text in sorted([*texts, *scripts], key=lambda each: (len(each[0]), each[0]))
        for sheet in read_sheets(path, text)
        if sheet.answers and practice_number(sheet.student_id) is None
    ]
    if sum(len(texts) for sheet in sheets for texts in sheet.answers.values()) > MOST_ANSWERS:
        sheets = [Sheet(f"an upload with more than {MOST_ANSWERS} answers", unread=True)]
    sheets += [Sheet(each.path, unread=True) for each in submission.documents if each.trouble]
    documents = [each for each in submission.documents if not is_only_a_sheet(each)]
    return replace(submission, problem_sheets=sheets, documents=documents)


def is_only_a_sheet(document: Document) -> bool:
    if document.trouble or is_notebook(document.path):
        return False
    return all(f"# {HEADING}: " in c.text and ANSWER_LINE not in c.text for c in document.cells)
