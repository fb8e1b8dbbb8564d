"""Export a course's marks for `nbgrader export`, and never export an unfinished mark as 0."""

import csv
import io
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook, Student, SubmittedAssignment
from nbgrader.plugins import CsvExportPlugin

from eigenlings.course.folders import CourseAssignment
from eigenlings.course.opening import open_for_command
from eigenlings.course.waiting import Standings
from eigenlings.errors import KitError
from eigenlings.text.printable import counted
from eigenlings.text.spreadsheets import as_text

COLUMNS = (
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score"),
)


@dataclass(frozen=True)
class ExportedScore:
    """The score columns of one row in the export."""

    earned: float | None = None
    penalty: float | None = None
    points: float | None = None
    blank_because: str | None = None


_NO_WORK = ExportedScore(0.0, 0.0, 0.0)


def _scores(
    assignment: CourseAssignment, students: set[str], log: logging.Logger
) -> dict[str, ExportedScore]:
    """Update an assignment's marks, and return the scores by student id.

    The result covers `students`, and also anyone else who has submitted.
    """
    try:
        with open_for_command(assignment, log) as sync:
            sync.publish()
            standings = Standings(sync)
            return {s: _score(standings, s) for s in students.union(standings.handed_in)}
    except KitError as error:  # the error blanks only this assignment's scores
        blank = ExportedScore(blank_because=str(error))
        return dict.fromkeys(students.union(assignment.students()), blank)


def _score(standings: Standings, student: str) -> ExportedScore:
    mark, cause = standings.marks.get(student), standings.why_not_final(student)
    if mark and mark.status == "pending" and not standings.why_not_graded(student):
        so_far = round(sum((task.points or 0 for task in mark.tasks.values()), 0.0), 4)
        return ExportedScore(so_far, blank_because=cause)
    if cause or (mark and mark.status == "excused"):
        return ExportedScore(blank_because=cause or "the student is excused")
    if not mark or mark.points is None:
        return _NO_WORK
    earned = round(mark.points + mark.penalty, 4)
    return ExportedScore(float(earned), float(mark.penalty), float(mark.points))


def gradebook_score(submission: SubmittedAssignment | None) -> ExportedScore:
    """Return the score as nbgrader computes it, for an assignment that the kit does not grade."""
    if not submission:
        return _NO_WORK
    earned, penalty = submission.score, submission.late_submission_penalty
    return ExportedScore(earned, penalty, round(max(earned - penalty, 0.0), 4))


class CheckedExport:
    """A mixin that stops a custom exporter from exporting unfinished marks as 0."""

    parent: Any
    log: logging.Logger
    assignment: list[Any]
    student: list[Any]

    def export(self, gradebook: Gradebook) -> None:
        for name, scores in self._kit_scores(gradebook).items():
            if blank := {s: each.blank_because for s, each in scores.items() if each.blank_because}:
                first = min(blank)
                self.parent.fail(
                    "%s",
                    f"{type(self).__name__} would export a wrong score in {name} for "
                    f"{counted(len(blank), 'student')}, such as {first!a}: {blank[first]}. Finish "
                    "the marking, export other marks with --assignment or --student, or use "
                    f"--exporter={__name__}.CsvExport",
                )
        super().export(gradebook)  # type: ignore[misc]

    def _kit_scores(self, gradebook: Gradebook) -> dict[str, dict[str, ExportedScore]]:
        """Return the scores of the selected students in the kit's assignments, by due date."""
        found, students = {}, {student.id for student in gradebook.students}
        for name in [each.name for each in gradebook.assignments]:
            assignment = CourseAssignment(self.parent.coursedir, name)
            if _is_among(name, self.assignment) and assignment.is_the_kits:
                scores = _scores(assignment, students, self.log).items()
                found[name] = {s: score for s, score in scores if _is_among(s, self.student)}
        gradebook.db.rollback()  # so that later queries see what was just written
        return found


class CsvExport(CheckedExport, CsvExportPlugin):
    """Exports nbgrader's CSV format, with proper quoting and with unfinished marks left blank."""

    def export(self, gradebook: Gradebook) -> None:
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows([COLUMNS, *self._rows(gradebook)])
        destination = Path(self.to or "grades.csv")
        self.log.info("Exporting grades to %s", destination)
        destination.write_text(text.getvalue(), encoding="utf-8", errors="replace")

    def _rows(self, gradebook: Gradebook) -> Iterator[tuple[Any, ...]]:
        ours = self._kit_scores(gradebook)
        known = {each.id: each for each in gradebook.students if _is_among(each.id, self.student)}
        for assignment in (a for a in gradebook.assignments if _is_among(a.name, self.assignment)):
            scores = ours.get(assignment.name)
            submissions = {each.student_id: each for each in assignment.submissions}
            unknown = [Student(id=id) for id in sorted((scores or {}).keys() - known.keys())]
            for student in [*known.values(), *unknown]:
                submission = submissions.get(student.id)
                score = scores.get(student.id, _NO_WORK) if scores else gradebook_score(submission)
                if score.blank_because:
                    blank = "The score of %a in %s is left blank: %s"
                    self.log.warning(blank, student.id, assignment.name, score.blank_because)
                names = (student.id, student.last_name, student.first_name, student.email)
                yield (
                    *(assignment.name, assignment.duedate, submission and submission.timestamp),
                    *(as_text(name or "") for name in names),
                    *(score.earned, score.penalty, score.points, assignment.max_score),
                )


def _is_among(name: str, chosen: list[Any]) -> bool:
    return not chosen or name in map(str, chosen)
