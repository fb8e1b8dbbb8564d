"""Read and write an assignment's marks in nbgrader's gradebook."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from nbgrader.api import (
    Assignment,
    BaseCell,
    Comment,
    Grade,
    Gradebook,
    MissingEntry,
    SubmittedAssignment,
    SubmittedNotebook,
)

from eigenlings.course.cells import CHECK, CODE, WRITTEN
from eigenlings.errors import UsageError


@dataclass(frozen=True)
class CellMark:
    score: float | None = None  # None leaves it to the instructor
    comment: str | None = None
    wants_a_look: bool = False


def assignment_in(gradebook: Gradebook, assignment: str) -> Assignment | None:
    try:
        return gradebook.find_assignment(assignment)
    except MissingEntry:
        return None


def submission_of(
    gradebook: Gradebook, assignment: str, student: str
) -> SubmittedAssignment | None:
    try:
        return gradebook.find_submission(assignment, student)
    except MissingEntry:
        return None


def recorded_points(gradebook: Gradebook, name: str) -> dict[str, float]:
    """What each task's grade cell was worth when the assignment was generated."""
    assignment = assignment_in(gradebook, name)
    notebooks = assignment.notebooks if assignment else []
    cells = [cell for notebook in notebooks for cell in notebook.grade_cells]
    return {cell.name: cell.max_score for cell in cells if cell.name.startswith(CHECK)}


def refuse_other_cells(gradebook: Gradebook, name: str, cells: Set[str]) -> None:
    """nbgrader refuses this too, but only once it has removed the release."""
    assignment = assignment_in(gradebook, name)
    if not (assignment and assignment.submissions):
        return
    recorded = {cell.name for notebook in assignment.notebooks for cell in notebook.source_cells}
    # A course's header and footer add cells of their own.
    if different := [cell for cell in recorded ^ cells if cell.startswith((CHECK, WRITTEN))]:
        raise UsageError(
            f"this would add or remove the cell {min(different)}, which nbgrader cannot do once "
            "submissions are graded. Put further modules in a new assignment, with --assignment "
            "NAME; or give up the marks, manual ones too: "
            f"nbgrader db assignment remove {name} --force"
        )


def rows_of(gradebook: Gradebook, submission: SubmittedAssignment, table: Any) -> dict[str, Any]:
    """A submission's grades or comments by cell, in one query where nbgrader makes one a cell."""
    query = gradebook.db.query(BaseCell.name, table).select_from(table).join(BaseCell)
    query = query.join(SubmittedNotebook, SubmittedNotebook.id == table.notebook_id)
    return dict(query.filter(SubmittedNotebook.assignment_id == submission.id).all())


def is_unmarked(grade: Grade) -> bool:
    return grade.auto_score is grade.manual_score is None


def is_out_of_date(grade: Grade) -> bool:
    """A manual mark for work that has changed. Saving or resolving it in formgrader confirms it."""
    return grade.needs_manual_grade and grade.manual_score is not None


def save_marks(
    gradebook: Gradebook,
    assignment: str,
    student: str,
    timestamp: datetime | None,
    marks: Mapping[str, CellMark],
    resubmitted: bool,
) -> SubmittedAssignment:
    """All in one transaction. What the instructor entered stays, and is flagged if out of date."""
    submission = submission_of(gradebook, assignment, student)
    if submission is None:
        gradebook.update_or_create_student(student)
        with gradebook.db.no_autoflush:  # or SQLAlchemy warns, for every student
            submission = gradebook.add_submission(assignment, student)
    resubmitted |= timestamp != submission.timestamp
    submission.timestamp = timestamp
    comments = rows_of(gradebook, submission, Comment)
    for name, grade in rows_of(gradebook, submission, Grade).items():
        mark = marks.get(name, CellMark())
        changed = resubmitted or mark.score != grade.auto_score
        grade.auto_score = mark.score
        if grade.manual_score is None and mark.score is None:
            grade.needs_manual_grade = True
        elif changed:
            grade.needs_manual_grade = mark.wants_a_look or grade.manual_score is not None
        # nbgrader has comments only on cells that students write in, and a module is none.
        if name.startswith(CHECK) and not comments.keys() & {name, name.replace(CHECK, CODE, 1)}:
            gradebook.db.add(Comment(cell_id=grade.cell_id, notebook_id=grade.notebook_id))
    for name, comment in comments.items():
        comment.auto_comment = marks.get(name, CellMark()).comment
    gradebook.db.commit()
    return submission
