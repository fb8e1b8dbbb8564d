"""Check `nbgrader generate_assignment`: it must release no answer, and outdate no mark."""

import contextlib
import json
import logging
import shutil
from collections.abc import Iterator

from nbgrader.api import Grade, Gradebook

from eigenlings.content.settings import FILE_NAME
from eigenlings.course.cells import CHECK, check_points, grade_id
from eigenlings.course.folders import PRIVATE, CourseAssignment
from eigenlings.course.gradebook import assignment_in, recorded_points, refuse_other_cells, rows_of
from eigenlings.course.guard import NO_KERNEL, add_guards
from eigenlings.course.lateness import update_due_date
from eigenlings.course.source import read_notebook
from eigenlings.errors import UsageError


def check_source(assignment: CourseAssignment) -> None:
    wanted = check_points(assignment.settings)
    found = {name: points for name, points in _cells(assignment).items() if name.startswith(CHECK)}
    if found != wanted:
        raise UsageError(
            f"the tasks or points in {assignment.source} are not those of {FILE_NAME}, which is "
            f"the place to set them; run `{assignment.set_up_command}` to bring them in line"
        )
    seeds = (assignment.root / PRIVATE).rglob("seed*")
    hidden = [*assignment.settings.curriculum.secret_files(), *seeds]
    secrets = {tuple(path.read_bytes().split()) for path in hidden if path.is_file()} - {()}
    for path in assignment.source.rglob("*"):
        if path.is_file() and tuple(path.read_bytes().split()) in secrets:
            raise UsageError(
                f"{path} gives away answers, and nbgrader releases such a file as it is; "
                f"remove it, then run `{assignment.set_up_command}`"
            )


@contextlib.contextmanager
def keeping_marks_true(assignment: CourseAssignment, log: logging.Logger) -> Iterator[None]:
    """nbgrader changes what a cell is worth, and keeps the scores given out of the old points."""
    wanted = check_points(assignment.settings)
    with assignment.gradebook() as gradebook:
        before = recorded_points(gradebook, assignment.name)
        refuse_other_cells(gradebook, assignment.name, _cells(assignment).keys())
        changed = {name for name in before if wanted.get(name) != before[name]}
        if changed:
            _withdraw_marks(assignment, gradebook, changed, log)
    if before != wanted:
        # Without --force, nbgrader would keep the old release and the old points.
        shutil.rmtree(assignment.release, ignore_errors=True)
    add_guards(assignment)
    try:
        yield
    finally:
        with assignment.gradebook() as gradebook:
            recorded = assignment_in(gradebook, assignment.name)
            for notebook in recorded.notebooks if recorded else []:
                notebook.kernelspec = json.dumps(NO_KERNEL)
            gradebook.db.commit()
            update_due_date(assignment, gradebook, log)


def _cells(assignment: CourseAssignment) -> dict[str, float | None]:
    """The points of each cell that nbgrader keeps a record of."""
    cells = [cell for path in assignment.source_notebooks for cell in read_notebook(path).cells]
    return {
        grade_id(cell): cell.metadata.nbgrader.get("points") for cell in cells if grade_id(cell)
    }


def _withdraw_marks(
    assignment: CourseAssignment, gradebook: Gradebook, cells: set[str], log: logging.Logger
) -> None:
    submissions = gradebook.assignment_submissions(assignment.name)
    for submission in submissions:
        for name, grade in rows_of(gradebook, submission, Grade).items():
            if name in cells and grade.manual_score is not None:
                raise UsageError(
                    f"{submission.student_id} has a manual mark for {name}, given out of the old "
                    "points; clear it in formgrader, or put the points back"
                )
            if name in cells:
                grade.auto_score, grade.needs_manual_grade = None, True
    gradebook.db.commit()
    for submission in submissions:
        for folder in (assignment.autograded, assignment.feedback):
            shutil.rmtree(folder(submission.student_id), ignore_errors=True)
    if submissions:
        log.warning("The points have changed: run `nbgrader autograde %s` again", assignment.name)
