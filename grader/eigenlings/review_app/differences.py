"""Build a side-by-side diff of two texts."""

import difflib
from typing import NamedTuple

from eigencheck.runtime.program import Source
from eigenlings.reports.excerpts import Listing

MOST_LINES = 2000  # per text, because the comparison takes quadratic time
_MOST_PLACES, _LONGEST_LINE = 30, 300


class ComparedLine(NamedTuple):
    number: str
    text: str
    differs: bool


class Difference(NamedTuple):
    left: str  # what each side is called
    right: str
    places: list[tuple[list[ComparedLine], list[ComparedLine]]]
    is_cut: bool  # whether there may be more differences than these


def difference(left: Source, right: Source) -> Difference:
    """Compare two sources. Each side is named after its source's origin."""
    old, new = Listing(left), Listing(right)
    matcher = difflib.SequenceMatcher(None, old.lines[:MOST_LINES], new.lines[:MOST_LINES])
    groups = list(matcher.get_grouped_opcodes(3))
    old_lines, new_lines = _numbered(old), _numbered(new)
    places = []
    for group in groups[:_MOST_PLACES]:
        place: tuple[list[ComparedLine], list[ComparedLine]] = ([], [])
        for change, old_start, old_end, new_start, new_end in group:
            differs = change != "equal"
            place[0].extend(ComparedLine(*each, differs) for each in old_lines[old_start:old_end])
            place[1].extend(ComparedLine(*each, differs) for each in new_lines[new_start:new_end])
        places.append(place)
    is_cut = len(groups) > _MOST_PLACES or max(len(old.lines), len(new.lines)) > MOST_LINES
    return Difference(left.origin, right.origin, places, is_cut)


def _numbered(listing: Listing) -> list[tuple[str, str]]:
    lines = (line[:_LONGEST_LINE] for line in listing.lines)
    return list(zip(listing.line_numbers.split("\n"), lines, strict=True))
