"""See that nbgrader's feedback shows only marks that are final, and names its tasks."""

import hashlib
import logging
import re
import shutil
from collections import defaultdict

from nbformat import NotebookNode
from nbgrader.api import Comment, Grade, Gradebook
from nbgrader.preprocessors import GetGrades

from eigenlings.course.cells import CHECK, WRITTEN, grade_id
from eigenlings.course.final import final_marks, handed_in
from eigenlings.course.folders import CourseAssignment
from eigenlings.course.gradebook import rows_of
from eigenlings.course.memory import memory_of
from eigenlings.errors import UsageError

_CONTENTS_ENTRY = re.compile(rf'(<a href="#(?:{CHECK}(\w+)-(\w+)|{WRITTEN}(\w+))">)[^<]*')


def ready_for_feedback(assignment: CourseAssignment, log: logging.Logger) -> list[str]:
    """Those whose marks are final. Their pages that are out of date go, as nbgrader keeps any."""
    with assignment.gradebook() as gradebook:
        ready = _hold_back(assignment, gradebook, log)
        for student in ready:
            with memory_of(assignment, student) as memory:
                if memory.feedback != (digest := _digest(assignment, gradebook, student)):
                    shutil.rmtree(assignment.feedback(student), ignore_errors=True)
                    memory.feedback = digest
    return ready


def prepare_release(assignment: CourseAssignment, log: logging.Logger) -> None:
    """release_feedback sends whatever pages there are, so leave none that is out of date."""
    with assignment.gradebook() as gradebook:
        for student in _hold_back(assignment, gradebook, log):
            with memory_of(assignment, student) as memory:
                if memory.feedback not in (None, _digest(assignment, gradebook, student)):
                    shutil.rmtree(assignment.feedback(student), ignore_errors=True)
            if assignment.feedback(student).exists():
                _make_fetchable(assignment, student, log)
            else:
                stale = "%a has no feedback that is up to date: run `nbgrader generate_feedback %s`"
                log.warning(stale, student, assignment.name)


def _make_fetchable(assignment: CourseAssignment, student: str, log: logging.Logger) -> None:
    """fetch_feedback asks for pages by the names under which notebooks were submitted."""
    folder = assignment.feedback(student)
    pages = {path.stem for path in assignment.autograded(student).glob("*.ipynb")}
    asked = {path.stem for path in assignment.submitted(student).glob("[!.]*.ipynb")}
    missed = [folder / f"{name}.html" for name in sorted(pages - asked)]
    missed = [page for page in missed if page.exists()]
    spare = sorted(name for name in asked - pages if name.isprintable())
    if missed and spare:
        (folder / f"{spare[0]}.html").write_bytes(b"".join(page.read_bytes() for page in missed))
    elif missed:
        unfetchable = "%a submitted no notebook by which fetch_feedback would find %s: send it"
        log.warning(unfetchable, student, " or ".join(map(str, missed)))


def _hold_back(
    assignment: CourseAssignment, gradebook: Gradebook, log: logging.Logger
) -> list[str]:
    """Say whose marks are not final, remove their pages, and return the others."""
    students = assignment.chosen_among(handed_in(assignment, gradebook))
    if not students:
        raise UsageError(f"there is no submission in {assignment.submitted('*')} for that")
    by_cause = defaultdict(list)
    for student, mark in final_marks(assignment, gradebook, students, log).items():
        if mark.waiting or assignment.autograded(student).is_dir():
            by_cause[mark.waiting].append(student)
    ready = by_cause.pop(None, [])
    for cause, held in by_cause.items():
        names = ", ".join(map(ascii, held))
        log.warning("Feedback on %s is held back for %s: %s", assignment.name, names, cause)
        for student in held:
            shutil.rmtree(assignment.feedback(student), ignore_errors=True)
    return ready


def _digest(assignment: CourseAssignment, gradebook: Gradebook, student: str) -> str:
    submission = gradebook.find_submission(assignment.name, student)
    shown = [
        sorted((name, row.score) for name, row in rows_of(gradebook, submission, Grade).items()),
        sorted((n, row.comment) for n, row in rows_of(gradebook, submission, Comment).items()),
        [path.read_bytes() for path in sorted(assignment.autograded(student).glob("*.ipynb"))],
    ]
    return hashlib.sha256(ascii(shown).encode()).hexdigest()


def comment_on_task(grades: GetGrades, cell: NotebookNode) -> str | None:
    submission = grades.gradebook.find_submission(grades.assignment_id, grades.student_id)
    row = rows_of(grades.gradebook, submission, Comment).get(grade_id(cell))
    return row.comment if row else None


def with_task_names(page: str) -> str:
    """The table of contents has "Test cell" or "Written response" for every one."""

    def named(entry: re.Match[str]) -> str:
        link, module, function, questioned = entry.groups()
        return link + (f"{function}, in {module}" if function else f"Question of {questioned}")

    return _CONTENTS_ENTRY.sub(named, page)
