"""Work out each student's final mark from the present facts, or say what it still waits for."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass

from nbgrader.api import Grade, Gradebook, SubmittedAssignment

from eigenlings.content.settings import FILE_NAME
from eigenlings.course.cells import CHECK, check_points
from eigenlings.course.flags import update_flags
from eigenlings.course.folders import CourseAssignment
from eigenlings.course.gradebook import (
    assignment_in,
    is_out_of_date,
    is_unmarked,
    recorded_points,
    rows_of,
    submission_of,
)
from eigenlings.course.lateness import Lateness
from eigenlings.errors import UsageError


@dataclass(frozen=True)
class FinalMark:
    earned: float | None = None  # so far, where all the code has its marks
    penalty: float | None = None
    waiting: str | None = None  # why there is no mark yet

    @property
    def points(self) -> float | None:
        if self.waiting or self.earned is None:
            return None
        return round(max(self.earned - (self.penalty or 0), 0.0), 4)


def handed_in(assignment: CourseAssignment, gradebook: Gradebook) -> list[str]:
    recorded = assignment_in(gradebook, assignment.name)
    graded = [submission.student_id for submission in recorded.submissions] if recorded else []
    return sorted({*assignment.sent, *assignment.students(), *graded})


def final_marks(
    assignment: CourseAssignment, gradebook: Gradebook, students: Iterable[str], log: logging.Logger
) -> dict[str, FinalMark]:
    """It also brings the penalties and flags in the gradebook up to date."""
    try:
        if recorded_points(gradebook, assignment.name) != check_points(assignment.settings):
            raise UsageError(f"{FILE_NAME} has changed since generate_assignment")
        lateness = Lateness(assignment, gradebook, log)
    except UsageError as error:
        return dict.fromkeys(students, FinalMark(waiting=str(error)))
    marks = {}
    for student in students:
        submission = submission_of(gradebook, assignment.name, student)
        if _awaits_collecting(assignment, student, submission, log):
            collect = f"`nbgrader collect {assignment.name} --update`"
            marks[student] = FinalMark(waiting=f"a submission is not collected yet; run {collect}")
            continue
        if submission is None or awaits_autograding(assignment, submission):
            marks[student] = FinalMark(waiting="the submission is not autograded yet")
            continue
        try:
            lateness.apply(submission)
        except UsageError as error:
            marks[student] = FinalMark(waiting=str(error))
        else:
            update_flags(assignment, gradebook, submission)
            marks[student] = _final_mark(gradebook, submission)
    return marks


def _awaits_collecting(
    assignment: CourseAssignment,
    student: str,
    submission: SubmittedAssignment | None,
    log: logging.Logger,
) -> bool:
    """A resubmission counts if it met a due date. Otherwise that is the instructor's choice."""
    if submission is None:
        return not assignment.submitted(student).exists()
    collected = assignment.submitted_at(student)
    newer = [time for time in assignment.sent.get(student, []) if collected and time > collected]
    if newer and submission.assignment.duedate and min(newer) <= submission.duedate:
        return True
    if newer:
        again = "%a has submitted %s again. If that is to count, run `nbgrader collect %s --update`"
        log.warning(again, student, assignment.name, assignment.name)
    return False


def awaits_autograding(assignment: CourseAssignment, submission: SubmittedAssignment) -> bool:
    """Whether the marks in the gradebook may be those of earlier work."""
    student = submission.student_id
    # A stock autograde that fails has recorded the new timestamp, and removed the folder.
    is_graded = assignment.autograded(student).is_dir()
    is_the_same = submission.timestamp == assignment.submitted_at(student)
    return assignment.submitted(student).exists() and not (is_graded and is_the_same)


def _final_mark(gradebook: Gradebook, submission: SubmittedAssignment) -> FinalMark:
    grades = rows_of(gradebook, submission, Grade)
    unmarked = [name for name, grade in grades.items() if is_unmarked(grade)]
    if any(name.startswith(CHECK) for name in unmarked):
        return FinalMark(waiting="it needs review, and its code has no mark yet")
    if outdated := [name for name, grade in grades.items() if is_out_of_date(grade)]:
        return FinalMark(
            waiting=f"the manual mark for {min(outdated)} is out of date; change it, or press "
            "Resolve, in formgrader"
        )
    earned = sum(grade.score for grade in grades.values())
    penalty = sum(notebook.late_submission_penalty or 0.0 for notebook in submission.notebooks)
    waiting = "a written answer is not marked yet" if unmarked else None
    return FinalMark(round(earned, 4), round(penalty, 4), waiting)
