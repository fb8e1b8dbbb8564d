"""Grade a folder or a download of submissions into an output folder."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from eigenlings.content.assignment import Assignment
from eigenlings.errors import UsageError
from eigenlings.forking import forked_map, limited_to
from eigenlings.grading import remarks
from eigenlings.grading.adjustments import read_adjustments
from eigenlings.grading.class_facts import CLASS_LISTS, ClassFacts, column_titles
from eigenlings.grading.held import HeldAssignment, class_lists_of, hold
from eigenlings.grading.judging import grade_work
from eigenlings.grading.markbook import HELD, Markbook
from eigenlings.grading.output_folder import has_marks, locked_ledger
from eigenlings.grading.publishing import told_marks
from eigenlings.grading.receiving import HandIn, receive
from eigenlings.grading.select_assignment import AssignmentChoice, SettingsFile
from eigenlings.grading.student_pages import result_name
from eigenlings.grading.update import finish
from eigenlings.intake import Upload, open_class
from eigenlings.marks.decisions import Decision, token
from eigenlings.marks.reviews import Choice, ReviewItem, answer
from eigenlings.migration.same_work import hand_ins_of
from eigenlings.platforms import PLATFORMS, Account, read_gradebook
from eigenlings.text.printable import one_line
from eigenlings.text.spreadsheets import read_bytes
from eigenlings.written.answers import with_answers
from eigenlings.written.form import assignment_form

_PACKED = re.compile(r"submission(?: ?\(\d+\)|[ -]\d)?")  # also matches "submission (1)"


def grade_class(
    submissions: Path,
    out: Path | None,
    assignment: Assignment,
    jobs: int | None = None,
    gradebook: Path | None = None,
    named: Callable[[str], Assignment] | None = None,
    settings: SettingsFile | None = None,
) -> list[str]:
    """Grade the submissions, write all the outputs, and return messages for the instructor.

    `named` returns the settings for an assignment's name. If it is given, the name may come from
    the output folder or from the students' handouts. If `out` is None, the settings determine the
    output folder.
    """
    with limited_to(jobs), open_class(submissions, assignment.curriculum.modules) as uploads:
        outline = assignment.curriculum.outline()
        surveys = list(forked_map(lambda upload: upload.survey(outline), uploads))
        choice = AssignmentChoice(assignment, named, settings, surveys, submissions)
        out = out or choice.usual_folder()
        if out.resolve().is_relative_to(submissions.resolve()):
            raise UsageError(f"the output folder {out} is inside the submissions; choose another")
        accounts = [upload.account for upload in uploads if upload.account]
        if not has_marks(out):  # validate first, so that a wrong command creates no folder
            new = choice.for_folder(out).assignment
            class_lists_of(new)
            if gradebook:
                _read_download(gradebook, new, accounts)
        with locked_ledger(out, create=True, asked=assignment) as ledger:
            held = ledger.recall(HELD, HeldAssignment) if ledger.work.has_attempts() else None
            chosen, handout, lines = choice.for_folder(out, held, ledger)
            lists, before = class_lists_of(chosen), ClassFacts(ledger, chosen)
            download = gradebook and _read_download(gradebook, chosen, accounts, before)
            if not download:
                before.require_the_gradebook()
            _refuse_a_nameless_zip(uploads, before, submissions)
            read_adjustments(out)  # to refuse an unreadable file

            # Nothing is stored before this point, so a refused run leaves the folder as it was.
            hold(out, ledger, chosen, handout)
            if chosen.settings_file:
                ledger.remember(CLASS_LISTS, lists)
            hand_ins = hand_ins_of(uploads, chosen, out, ledger, submissions)
            attempts = receive(ledger, chosen, _with_answers(hand_ins, chosen))
            if download:
                ledger.work.add_gradebook(download, attempts)
            book = Markbook(out, ledger, chosen)
            lines += _grade_and_publish(book, uploads, attempts, jobs, submissions)
            return list(map(one_line, lines))


def _grade_and_publish(
    book: Markbook, uploads: Sequence[Upload], attempts: list[int], jobs: int | None, origin: Path
) -> list[str]:
    absent = _not_among(book, uploads)
    _ask_about_deleted_results(book, absent)
    reused = grade_work(book, book.labels, recheck=True, jobs=jobs, private=[origin])
    published, lines = finish(book)
    counts = remarks.on_counts(published.marks.values(), reused)
    return [counts, *_on_attempts(book, absent, set(attempts)), *lines]


def _with_answers(hand_ins: Iterable[HandIn], assignment: Assignment) -> Iterator[HandIn]:
    form = assignment_form(assignment)
    for hand_in in hand_ins:
        yield replace(hand_in, submission=with_answers(hand_in.submission, form))


def _read_download(
    path: Path, assignment: Assignment, accounts: list[Account], before: ClassFacts | None = None
) -> bytes:
    """Read the --gradebook file. Raises UsageError if it is invalid or for another assignment."""
    accounts = [*accounts, *(before.accounts if before else [])]
    try:
        data = read_bytes(path)
        book = read_gradebook(
            data, column_titles(assignment, accounts), assignment.gradebook_column
        )
    except ValueError as error:
        raise UsageError(f"cannot read {path}: {error}") from None
    platform = PLATFORMS[book.platform]
    known = before.gradebooks.get(book.platform) if before else None
    is_renamed = known and known.title != book.title and platform.ids_last
    if known and is_renamed and not assignment.gradebook_column:
        raise UsageError(
            f"{path} has the column {book.title!r}, and this folder's marks go to {known.title!r}; "
            f"give that column's export, or set gradebook_column = {book.title!r} in the settings"
        )
    own = [account for account in accounts if account.platform == book.platform and account.id]
    if (
        own
        and platform.rows_have_account_ids
        and not any(platform.place(account, book).rows for account in own)
    ):
        raise UsageError(
            f"{path} has no row for any student who handed in work; give the gradebook of this "
            "course and assignment"
        )
    return data


def _refuse_a_nameless_zip(uploads: Sequence[Upload], before: ClassFacts, origin: Path) -> None:
    """Raise UsageError for a single submission.zip, if the class has other students.

    The file's name does not identify the student who submitted it.
    """
    name = uploads[0].student
    if len(uploads) == 1 and _PACKED.fullmatch(name) and before.students.keys() - {name}:
        raise UsageError(
            f"cannot tell whose work {origin} is. Rename {name} to the student's name (as in "
            "grades.csv, if they are in it), and run this again"
        )


def _not_among(book: Markbook, uploads: Sequence[Upload]) -> list[str]:
    """Return the students who have work in the folder, but not in these uploads."""
    given = {upload.student for upload in uploads}
    others = [s for s in book.labels if given.isdisjoint(book.students[s].submitters)]
    return [student for student in others if book.work_of(student)]


def _ask_about_deleted_results(book: Markbook, students: Sequence[str]) -> None:
    """Ask whether to remove each student whose result file was deleted."""
    told = told_marks(book) if students else {}
    gone = [s for s in students if s in told and not (book.path / result_name(s)).exists()]
    if not gone or not any(book.path.glob(result_name("*"))):
        return
    for student in gone:
        key = token(student, [decision.id for decision in book.log.history(student)])
        choices = (
            Choice("remove", "removes the student from the class", (Decision("removal", student),)),
            answer(student, key, "keep", "keeps the student in the class"),
        )
        reason = f"{result_name(student)} was deleted."
        book.ledger.add_edits([ReviewItem("deleted", student, key, reason, choices)])


def _on_attempts(book: Markbook, absent: Sequence[str], given: set[int]) -> Iterator[str]:
    if absent:
        yield f"Not among these submissions, but still in the class {remarks.who(absent, 5)}"
    other = []
    for student in book.labels:
        record = book.record_before_grading(student)
        digests = {attempt.digest for attempt in record.attempts if attempt.number in given}
        if digests and record.attempt and record.attempt.digest not in digests:
            other.append(student)
    if other:
        yield f"Marked on a later or chosen attempt, not on these files {remarks.who(other)}"
