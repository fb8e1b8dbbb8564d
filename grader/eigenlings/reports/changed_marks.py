"""List the marks that a run has changed."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from eigenlings.marks.final import FinalMark
from eigenlings.marks.results import Final
from eigenlings.text.spreadsheets import number


class MarkChange(NamedTuple):
    student: str
    before: str
    after: str


def changes(before: Mapping[str, Final], marks: Sequence[FinalMark]) -> list[MarkChange]:
    """Compare the marks with those of the last run. The first run reports no changes."""
    found = []
    for mark in marks if before else []:
        old, new = before.get(mark.student), mark.summary
        if old is None:
            found.append(MarkChange(mark.student, "no submission", _worded(new, False)))
        elif _differ(old, new):
            totals = old.max_points != new.max_points
            found.append(MarkChange(mark.student, _worded(old, totals), _worded(new, totals)))
    for student in sorted(before.keys() - {mark.student for mark in marks}):
        found.append(MarkChange(student, _worded(before[student], False), "no mark"))
    return found


def _differ(old: Final, new: Final) -> bool:
    if "excused" in (old.status, new.status):
        return old.status != new.status
    is_rescaled = bool(old.points) and number(old.max_points) != number(new.max_points)
    return is_rescaled or number(old.points) != number(new.points)


def _worded(mark: Final, with_total: bool) -> str:
    if mark.points is None:
        return mark.status.replace("_", " ")
    return number(mark.points) + (f" of {number(mark.max_points)}" if with_total else "")
