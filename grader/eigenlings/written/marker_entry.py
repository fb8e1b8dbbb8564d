"""Read what a marker entered for one answer, and turn it into a decision."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from eigenlings.marks.decisions import Decision
from eigenlings.text.spreadsheets import parse_number


@dataclass(frozen=True)
class MarkerEntry:
    points: float | None  # None if the marker gave no points, or cleared them
    comment: str
    # The rubric's items that were applied, each with the points that the page showed for it.
    items: Mapping[str, float] = field(default_factory=dict)
    out_of: float | None = None

    def decision(self, student: str, question: str, ends: Sequence[str]) -> Decision:
        """Return a mark, a comment, or the withdrawal of the decisions in `ends`."""
        comment = Decision("comment", student, question, reason=self.comment, ends=tuple(ends))
        if self.points is None:
            return comment if self.comment else replace(comment, kind="withdrawal")
        # Store only the points beyond the rubric items' sum, so that the mark changes if the rubric
        # does.
        by_items = sum(self.items.values())
        shown = min(max(by_items, 0), self.out_of or math.inf)
        rest = 0 if abs(self.points - shown) < 1e-3 else round(self.points - by_items, 4)
        return replace(comment, kind="mark", value=rest, out_of=self.out_of, items=(*self.items,))


def parse_entry(points: str, comment: str, items: str = "", out_of: str = "") -> MarkerEntry:
    """Read the fields that marking.js sends. Raises ValueError with the cause."""
    applied = {}
    for word in items.split():
        id, _, worth = word.partition("=")
        if (size := parse_number(worth.removeprefix("-"))) is None:
            raise ValueError(f"the rubric item {word[:40]!r} has no points")
        applied[id] = -size if worth.startswith("-") else size
    given, most = parse_number(points), parse_number(out_of)
    if given is not None and most is not None and given > most:
        raise ValueError(f"{given:g} points is above this question's maximum of {most:g}")
    return MarkerEntry(given, "\n".join(comment.strip().splitlines()), applied, most)
