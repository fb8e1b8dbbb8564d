"""Import decisions from a course's adjustments/NAME.csv. The kit never rewrites that file."""

from dataclasses import replace
from pathlib import Path

from eigenlings.errors import UsageError
from eigenlings.grading.adjustments_file import REQUIRED, meaning, parse_adjustments
from eigenlings.grading.deciding import decide
from eigenlings.grading.markbook import Markbook
from eigenlings.grading.row_decisions import RowReader
from eigenlings.marks.decisions import Decision, token
from eigenlings.marks.reviews import Choice, ReviewItem, answer
from eigenlings.text.spreadsheets import read_bytes

_SEEN = "course-adjustments"  # ledger entry: a digest of each row at the last read


def take_extensions(book: Markbook, path: Path) -> None:
    """Store a decision for each row that is new since the file was last read."""
    try:
        rows = parse_adjustments(read_bytes(path)).rows if path.exists() else []
    except ValueError as error:
        raise UsageError(f"cannot read {path}: {error}; fix that, and run this again") from None
    keys = [token([meaning(row[column], column) for column in REQUIRED]) for row in rows]
    seen, reader = set(book.ledger.recall(_SEEN, list[str]) or []), RowReader(book)
    for key, row in zip(keys, rows, strict=True):
        if key in seen:
            continue
        try:
            decide(book, reader.decisions_in(row))
        except ValueError as error:
            # If the instructor corrects the row, it stores the same kind of decision as `on-time`,
            # which also closes the review item.
            days = Decision("days", row["student"] or "(nobody)")
            choices = (
                Choice("on-time", "counts the work as on time", (replace(days, value=0),)),
                answer(days.student, key, "ignore", "ignores the row"),
            )
            reason = f"Line {row.line} of adjustments/{path.name} cannot be used: {error}."
            book.ledger.add_edits([ReviewItem("bad-row", days.student, key, reason, choices)])
    if set(keys) != seen:
        book.ledger.remember(_SEEN, keys)
