"""Gather what people have decided into adjustments.csv, and know which of it still holds."""

from collections.abc import Callable, Mapping, Sequence

from eigenlings.content.assignment import Assignment
from eigenlings.grading import remarks
from eigenlings.grading.roster import Roster
from eigenlings.grading.timing import percent_a_day
from eigenlings.grading.typed import TypedMark, adopt
from eigenlings.marks.adjustments import FILE_NAME, UNCLAIMED, Adjustment, Adjustments
from eigenlings.marks.final import Lateness, stated_lateness
from eigenlings.marks.folder import OutputFolder
from eigenlings.marks.outdated import UNKNOWN, AdjustedWork
from eigenlings.marks.scheme import written_id
from eigenlings.written.questions import WrittenQuestions


class Decisions:
    def __init__(
        self,
        folder: OutputFolder,
        assignment: Assignment,
        roster: Roster,
        scheme: Mapping[str, float],
    ) -> None:
        self._assignment, self._roster, self._scheme = assignment, roster, scheme
        curriculum = assignment.curriculum
        every_task = [task.id for task in curriculum.tasks_in(curriculum.modules)]
        uncounted = [*every_task, *map(written_id, curriculum.modules)]
        self.adjustments = Adjustments(folder.path / FILE_NAME, roster.students, scheme, uncounted)
        self._adjusted = AdjustedWork(folder, self.adjustments)
        self.outdated: set[int] = set()  # the lines of rows whose work has changed

    def take(
        self,
        typed: Sequence[TypedMark],
        written: WrittenQuestions,
        lateness: Callable[[str], Lateness],
    ) -> list[str]:
        """Before any new work is stored: a person decided on the work that they had seen."""
        doubtful = {(m.row.student, m.row.task, m.row.points) for m in typed if m.is_doubtful}

        def seen(row: Adjustment) -> str | None:
            if (row.student, row.task, row.points) in doubtful:
                return UNKNOWN
            # Days are given for work that is yet to be graded as often as not.
            return None if row.points is None else self._roster.digest_of(row)

        lines = self.adopt(typed, lateness)
        self._adjusted.note_new_rows(seen)
        self._find_outdated()
        lines += written.take_marks(self._roster.students, self.adjustments, self.standing)
        self._adjusted.note_new_rows(seen)
        return lines

    def adopt(self, typed: Sequence[TypedMark], lateness: Callable[[str], Lateness]) -> list[str]:
        def is_penalised(student: str) -> bool:
            late = stated_lateness(lateness(student), self.adjustments.of(student))
            return bool((late.days or late.doubt) and percent_a_day(self._assignment))

        return adopt(typed, self.adjustments, is_penalised)

    def hold_against_new_work(self) -> None:
        self._adjusted.note_new_rows(self._roster.digest_of)
        self._find_outdated()

    def standing(self, student: str, task: str) -> Adjustment | None:
        row = self.adjustments.mark(student, task)
        return row if row and row.line not in self.outdated else None

    def warnings(self) -> list[str]:
        new = self._adjusted.new_lines()
        return list(remarks.on_rows(self.adjustments, self._scheme, new, self.outdated))

    def _find_outdated(self) -> None:
        unclaimed = {row.line for row in self.adjustments.rows if row.reason == UNCLAIMED}
        self.outdated = self._adjusted.outdated_lines(self._roster.digest_of) | unclaimed
