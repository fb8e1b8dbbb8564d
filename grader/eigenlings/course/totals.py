"""Read the final marks of all of a course's assignments, for the term's totals."""

import logging
import sys
from pathlib import Path

from nbgrader.api import Assignment, Gradebook

from eigenlings.course.final import FinalMark, awaits_autograding, final_marks, handed_in
from eigenlings.course.folders import CourseAssignment
from eigenlings.course.set_up import open_course
from eigenlings.errors import UsageError
from eigenlings.reports.totals import AssignmentMarks


def marks_of_course(folder: Path) -> list[AssignmentMarks]:
    """By due date, or else by name. One that nobody has handed in yet is left out."""
    directory, _ = open_course(folder.resolve())
    sys.path.insert(0, directory.root)  # as nbgrader does, for the course's late plug-in
    with CourseAssignment(directory, "").gradebook() as gradebook:
        ordered = gradebook.assignments
        if not all(each.duedate for each in ordered):
            ordered.sort(key=lambda each: each.name)
        every = [_marks(CourseAssignment(directory, a.name), gradebook, a) for a in ordered]
    if not (marks := [each for each in every if each.points]):
        raise UsageError(f"nothing has been handed in to {folder}; run `nbgrader collect` first")
    return marks


def _marks(
    assignment: CourseAssignment, gradebook: Gradebook, recorded: Assignment
) -> AssignmentMarks:
    students = handed_in(assignment, gradebook)
    if assignment.is_the_kits:
        marks = final_marks(assignment, gradebook, students, logging.getLogger(__name__))
    else:
        marks = {
            each.student_id: FinalMark(each.score, each.late_submission_penalty)
            for each in recorded.submissions
            if not each.needs_manual_grade and not awaits_autograding(assignment, each)
        }
    points = {student: marks.get(student, FinalMark()).points for student in students}
    enrolled = {student.id: student.id for student in gradebook.students}
    return AssignmentMarks(assignment.name, recorded.max_score, points, enrolled)
