"""Read the marks of all a course's assignments, for the term's totals."""

import contextlib
import logging
import sys
from dataclasses import replace
from pathlib import Path

from nbgrader.api import Assignment

from eigenlings.course.export import gradebook_score
from eigenlings.course.folders import CourseAssignment, as_utc
from eigenlings.course.opening import open_for_command
from eigenlings.course.set_up import open_course
from eigenlings.course.waiting import Standings, in_the_exchange
from eigenlings.grading.term_totals import marks_in_book
from eigenlings.marks.results import Final
from eigenlings.reports.totals_sheet import AssignmentMarks
from eigenlings.students import join_class


def marks_of_course(folder: Path) -> list[AssignmentMarks]:
    """Return the marks of each assignment that has submissions.

    Assignments are sorted by due date. If any has no due date, they are sorted by name.
    """
    directory, _ = open_course(folder.resolve())
    sys.path.insert(0, directory.root)  # as nbgrader does, for the course's plug-ins
    log, found = logging.getLogger(__name__), []
    with contextlib.chdir(folder), CourseAssignment(directory, "").gradebook() as gradebook:
        ordered, enrolled = gradebook.assignments, {each.id for each in gradebook.students}
        if not all(each.duedate for each in ordered):
            ordered.sort(key=lambda each: each.name)
        for recorded in (each for each in ordered if each.notebooks):
            assignment = CourseAssignment(directory, recorded.name)
            if assignment.is_the_kits:
                found.append(_kit_marks(assignment, enrolled, log))
            else:
                found.append(_own_marks(assignment, recorded, enrolled, log))
    return [marks for marks in found if marks.has_work]


def _kit_marks(
    assignment: CourseAssignment, enrolled: set[str], log: logging.Logger
) -> AssignmentMarks:
    with open_for_command(assignment, log) as sync:
        sync.publish()
        standings, found = Standings(sync), marks_in_book(sync.book)
        students = enrolled.union(standings.handed_in)
        others = sorted(students - sync.labels.keys())  # students who are not in the ledger
        marks = dict.fromkeys(others, Final("absent", None, found.max_points)) | dict(found.marks)
        for student in (each for each in students if standings.why_not_graded(each)):
            marks[sync.labels.get(student, student)] = Final("pending", None, found.max_points)
    everyone = join_class(dict.fromkeys(others)).students | found.class_list.students
    return replace(found, marks=marks, class_list=replace(found.class_list, students=everyone))


def _own_marks(
    assignment: CourseAssignment, recorded: Assignment, enrolled: set[str], log: logging.Logger
) -> AssignmentMarks:
    """Read the gradebook's marks for an assignment that the kit does not grade."""
    most = recorded.max_score
    handed_in = [*assignment.students(), *(in_the_exchange(assignment, log) or ())]
    marks = dict.fromkeys(enrolled, Final("absent", None, most))
    marks |= dict.fromkeys(handed_in, Final("pending", None, most))
    for each in recorded.submissions:
        student = each.student_id
        is_graded = not assignment.submitted(student).exists() or (
            assignment.autograded(student).is_dir()
            and as_utc(each.timestamp) == assignment.submitted_at(student)
        )
        points = gradebook_score(each).points if is_graded and not each.needs_manual_grade else None
        marks[student] = Final("pending" if points is None else "graded", points, most)
    return AssignmentMarks(assignment.name, most, join_class(dict.fromkeys(sorted(marks))), marks)
