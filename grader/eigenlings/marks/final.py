"""Work out a student's final mark from their result, the adjustments and their lateness."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from eigenlings.marks.adjustments import FILE_NAME, UNCLAIMED, WHOLE, Adjustment
from eigenlings.marks.lateness import late_penalty
from eigenlings.marks.results import FinalStatus, Result
from eigenlings.text.printable import listed
from eigenlings.text.spreadsheets import number


@dataclass(frozen=True, slots=True)
class Lateness:
    days: float | None = None
    flagged: bool = False  # by a platform that does not say by how much
    doubt: str = ""  # why a penalty cannot be worked out, and the mend

    @property
    def cell(self) -> str:
        return "yes" if self.flagged and self.days is None else number(self.days or None)


@dataclass(frozen=True, slots=True)
class FinalMark:
    student: str
    status: FinalStatus
    points: float | None  # None unless it is graded
    max_points: float
    task_points: Mapping[str, float | None]
    reason: str | None = None  # why there is no mark
    late: Lateness = Lateness()
    penalty: float = 0  # taken off `points` already
    # The rows of adjustments.csv that count, comments included.
    adjustments: Sequence[Adjustment] = field(default_factory=list)
    is_unclaimed: bool = False  # the gradebook has a mark that may be a person's

    @property
    def percent(self) -> float:
        return 100 * (self.points or 0) / self.max_points if self.max_points else 0


def final_mark(
    result: Result,
    scheme: Mapping[str, float],
    rows: Sequence[Adjustment] = (),
    late: Lateness = Lateness(),
    percent_a_day: float | None = None,
    outdated: Collection[int] = (),
    unanswered: Collection[str] = (),
) -> FinalMark:
    """`outdated` has the lines of rows whose work has changed, `unanswered` written questions."""
    late = stated_lateness(late, rows, outdated)
    given = {row.task: row for row in rows if row.points is not None}
    given = {task: row for task, row in given.items() if task in scheme or task == WHOLE}
    deciding = [given[WHOLE]] if WHOLE in given else list(given.values())
    doubted = [row for row in deciding if row.line in outdated]
    given = {task: row for task, row in given.items() if row.line not in outdated}

    points: dict[str, float | None] = dict.fromkeys(scheme)
    if result.status == "graded":
        points |= {task.id: task.points for task in result.tasks if task.id in scheme}
        points |= {task: 0 for task in unanswered if task in scheme}
    points |= {row.task: None for row in doubted if row.task != WHOLE}
    points |= {task: row.points for task, row in given.items() if task != WHOLE}
    unmarked = [task for task, value in points.items() if value is None]

    status: FinalStatus = "graded"
    reason = None
    unclaimed = [row for row in doubted if row.reason == UNCLAIMED]
    if doubted:
        status, reason = "needs_review", _whose(*unclaimed) if unclaimed else _changed(doubted)
    elif unmarked and WHOLE not in given:
        status = "pending" if result.status == "graded" else "needs_review"
        reason = result.reason or f"Not marked yet: {listed(unmarked)}."
    elif percent_a_day and late.doubt:
        status, reason = "needs_review", late.doubt

    whole = given[WHOLE].points if WHOLE in given else sum(filter(None, points.values()))
    earned = (whole or 0) if status == "graded" else 0
    penalty = late_penalty(earned, late.days, percent_a_day)
    extensions = [row for row in rows if row.days_late is not None and row.points is None][-1:]
    comments = [row for row in rows if row.points is None and row.days_late is None]
    return FinalMark(
        result.student,
        status,
        round(earned - penalty, 4) if status == "graded" else None,
        round(sum(scheme.values()), 4),
        points,
        reason,
        late,
        penalty,
        sorted([*given.values(), *extensions, *comments], key=lambda row: row.line),
        bool(unclaimed),
    )


def stated_lateness(
    late: Lateness, rows: Sequence[Adjustment], outdated: Collection[int] = ()
) -> Lateness:
    """What a person says goes before what the platform says of the work that they had seen."""
    if not (stated := [row for row in rows if row.days_late is not None]):
        return late
    row, doubt = stated[-1], ""
    if row.line in outdated and (late.doubt or (late.days or 0) > (row.days_late or 0)):
        doubt = (
            f"The work has changed since its days_late were given, in {FILE_NAME}, line "
            f"{row.line}, and may be later. Change the days, or reword the reason to keep them."
        )
    return Lateness(row.days_late, late.flagged, doubt)


def _whose(row: Adjustment) -> str:
    return (
        f"The gradebook had {number(row.points)} points: from a person, from a run into another "
        f"--out, or after the platform's own late penalty. In {FILE_NAME}, delete line {row.line} "
        "to replace that mark, or reword its reason to keep it."
    )


def _changed(rows: Sequence[Adjustment]) -> str:
    lines = [f"line {row.line} ({row.task or 'in all'}: {number(row.points)})" for row in rows]
    return (
        f"The work may have changed since a mark was given by hand, in {FILE_NAME}, "
        f"{listed(lines)}. To keep that mark, reword its reason or add the row again; to drop it, "
        "delete the row."
    )
