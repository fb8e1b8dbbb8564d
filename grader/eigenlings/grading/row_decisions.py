"""Convert a row of adjustments.csv into decisions."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import replace

from eigenlings.content.questions import all_questions
from eigenlings.grading.adjustments_file import (
    EXCUSED,
    EXTENSION,
    NUMBERS,
    AdjustmentRow,
    could_be_thousands,
)
from eigenlings.grading.deciding import checked
from eigenlings.grading.markbook import Markbook
from eigenlings.marks.decisions import BONUS, FINAL, NOT_A_TASK, WHOLE, Decision
from eigenlings.text.names import Names
from eigenlings.text.spreadsheets import parse_number


class RowReader:
    """Turns rows into decisions. Its methods raise ValueError if a row cannot be used."""

    def __init__(self, book: Markbook) -> None:
        self._book = book

    def decisions_in(self, row: AdjustmentRow) -> list[Decision]:
        if row.surplus:
            raise ValueError(
                "it has more cells than the header (put double quotes around a cell that holds "
                "the separator)"
            )
        base = Decision("comment", self._student(row), reason=row["reason"], by=row["by"])
        task, days = self._task(row["task"]), _number(row, "days_late")
        if task == EXTENSION:
            if days is None or row["points"]:
                raise ValueError("an extension needs a number in days_late, and no points")
            return [checked(self._book, replace(base, kind="extension", value=days))]
        decisions = [self._mark(row, replace(base, task=task))] if row["points"] else []
        if days is not None:
            if task not in (WHOLE, FINAL):
                raise ValueError("days_late is for the whole submission, in a row with no task")
            reason = "" if decisions else base.reason
            decisions.append(replace(base, kind="days", value=days, reason=reason))
        if not decisions and not base.reason:
            raise ValueError("it has no points, days_late or reason")
        comment = replace(base, task=WHOLE if task in (FINAL, BONUS) else task)
        return [checked(self._book, each) for each in decisions or [comment]]

    def changes_to(
        self,
        old: Decision,
        row: AdjustmentRow,
        versions: Sequence[Mapping[str, str]],
        is_copy: bool,
    ) -> list[Decision]:
        """Return the decisions that result from an edit to the row of the decision `old`.

        `versions` holds the versions of the row that the kit wrote. `is_copy` means that the file
        also contains the unedited row.
        """
        is_same = functools.partial(row.is_among, versions)
        # If only the reason changed, the decision stays tied to the same work.
        reworded = replace(
            old, reason=row["reason"], by=row["by"] or old.by, time=None, ends=(old.id,)
        )
        if old.is_adopted and not row.surplus and is_same("student", "task", *NUMBERS):
            return [reworded]  # a platform's mark may be outside the range of a typed one
        decisions = []
        for new in self.decisions_in(row):
            if is_copy and not is_same("student", "task"):
                decisions.append(replace(new, by=""))
                continue
            values = ("days_late",) if new.kind in ("days", "extension") else ("points", "out_of")
            if new.kind == old.kind and is_same("student", "task", *values):
                decisions.append(replace(reworded, reason=new.reason))
            else:
                decisions.append(replace(new, ends=(old.id,), by="" if is_same("by") else new.by))
        return decisions

    def _mark(self, row: AdjustmentRow, base: Decision) -> Decision:
        text = row["points"]
        if text.casefold() == EXCUSED:
            if base.task != WHOLE:
                raise ValueError(f"`{EXCUSED}` is for the whole assignment, in a row with no task")
            return replace(base, kind="excusal")
        if text.startswith("+") and base.task != BONUS:
            raise ValueError(
                f"{text[:20]} could be a bonus or the mark itself; leave out the +, and for a "
                f"bonus write `{BONUS}` as the task"
            )
        out_of = _number(row, "out_of")
        if could_be_thousands(text, out_of or self._book.policy.max_points):
            digits = text.replace(".", "").replace(",", "")
            raise ValueError(f"{text} points is ambiguous; write {digits} or {text}0")
        return replace(base, kind="mark", value=_number(row, "points"), out_of=out_of)

    def _student(self, row: AdjustmentRow) -> str:
        """Return the label of a row's student. A group's name or an unknown name stays as typed."""
        if not (typed := " ".join(row["student"].split())):
            raise ValueError("it has no student")
        found = self._book.facts.class_list.find(typed)
        is_group = typed.casefold() in self._groups
        return found[0].label if len(found) == 1 and not is_group else typed

    @functools.cached_property
    def _groups(self) -> set[str]:
        return {name.casefold() for name in self._book.facts.class_list.groups}

    def _task(self, cell: str) -> str:
        found = self._counted_tasks.get(cell)
        return self._all_tasks.find(cell, "task") if found is None else found

    @functools.cached_property
    def _counted_tasks(self) -> Names:
        return Names([*self._book.policy.scheme, *NOT_A_TASK, EXTENSION])

    @functools.cached_property
    def _all_tasks(self) -> Names:
        """Return all the curriculum's tasks, because the assignment may include more later."""
        curriculum = self._book.assignment.curriculum
        tasks = [task.id for task in curriculum.tasks_in(curriculum.modules)]
        questions = [question.id for question in all_questions(curriculum)]
        return Names([*self._book.policy.scheme, *tasks, *questions])


def _number(row: AdjustmentRow, column: str) -> float | None:
    try:
        return parse_number(row[column])
    except ValueError as error:
        raise ValueError(f"in {column}, {error}") from None
