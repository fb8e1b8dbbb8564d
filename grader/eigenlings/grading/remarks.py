"""Word what an instructor has to know after a run."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from eigenlings.grading.roster import Roster
from eigenlings.marks.adjustments import FILE_NAME, WHOLE, Adjustments
from eigenlings.marks.final import FinalMark
from eigenlings.marks.folder import EARLIER, OutputFolder
from eigenlings.platforms import Account
from eigenlings.reports.gradebooks import PlatformSheet
from eigenlings.reports.tally import Tally
from eigenlings.text.printable import listed

_MOST_REVIEWS_TOLD = 10
_MOST_TOLD_APART = 3  # of those with the same reason
_MOST_NAMED = 20


def on_counts(tally: Tally, reused: int, roster: Roster) -> Iterator[str]:
    everyone = len(tally.marks)
    review, pending = (len(tally.with_status(each)) for each in ("needs_review", "pending"))
    yield (
        f"Graded {everyone - review} of {everyone} submissions"
        + (f" ({reused} unchanged since the last run)" if reused else "")
        + (f"; {review} to review" if review else "")
        + (f"; {pending} pending, with written answers to mark." if pending else ".")
    )
    if absent := roster.absent:
        yield f"Not among these submissions, and kept in the class {_who(absent, 5)}"
    if newer := sorted(roster.kept_newer):
        yield f"Marked on the newer work that was graded here since {_who(newer)}"


def on_strays(strays: Sequence[str], folder: OutputFolder) -> Iterator[str]:
    if strays:
        moved = f"Gone from the submissions with no mark, and moved to {folder.path / EARLIER}"
        yield f"{moved} {_who(strays)}"


def on_reviews(tally: Tally) -> list[str]:
    by_reason = defaultdict(list)
    for mark in tally.with_status("needs_review"):
        by_reason[mark.reason].append(mark.student)
    lines = []
    for reason, who in by_reason.items():
        names = who if len(who) <= _MOST_TOLD_APART else [listed(who, 5)]
        lines += [f"Review {name}: {reason}" for name in names]
    if len(lines) > _MOST_REVIEWS_TOLD:
        lines[_MOST_REVIEWS_TOLD:] = ["The report lists the others to review."]
    return lines


def on_lateness(
    marks: Sequence[FinalMark], accounts: Mapping[str, Account | None], has_penalty: bool
) -> Iterator[str]:
    if not has_penalty:
        if late := [mark.student for mark in marks if mark.late.cell]:
            yield f"Late, with no penalty taken off here {_who(late, 5)}"
    elif undated := [m.student for m in marks if m.late.days is None and not accounts[m.student]]:
        yield (
            f"On time unless you give days_late in {FILE_NAME}, as a folder or zip has no date "
            f"{_who(undated, 5)}"
        )


def on_drafts(sheets: Sequence[PlatformSheet]) -> Iterator[str]:
    for sheet in sheets:
        drafts = sheet.book.drafts if sheet.book else frozenset()
        if who := [student for student, ids in sheet.rows_of.items() if ids & drafts]:
            yield f"Graded, though only a draft that was never submitted {_who(who)}"


def on_rows(
    adjustments: Adjustments,
    scheme: Collection[str],
    new: Collection[int],
    outdated: Collection[int],
) -> Iterator[str]:
    """The rows that do not do what they seem to."""
    uncounted = [row for row in adjustments.rows if row.task and row.task not in scheme]
    if uncounted:
        lines = listed([str(row.line) for row in uncounted])
        yield f"{FILE_NAME}, line {lines}: {uncounted[0].task} does not count in this assignment."
    for row in adjustments.rows:
        where, own = f"{FILE_NAME}, line {row.line}", adjustments.of(row.student)
        if row.points is not None:
            counting = adjustments.mark(row.student, WHOLE) or adjustments.mark(
                row.student, row.task
            )
            if counting and counting.line != row.line and (row.line in new or counting.line in new):
                yield f"{where}: this mark for {row.student} gives way to line {counting.line}."
        elif (
            row.line in outdated
            and row is [r for r in own if r.days_late is not None or r is row][-1]
        ):
            yield (
                f"{where}: {row.student} has handed in other work since. Check its days, and "
                "reword its reason to confirm them."
            )


def _who(students: Sequence[str], most: int = _MOST_NAMED) -> str:
    return f"({len(students)}): {listed(students, most)}."
