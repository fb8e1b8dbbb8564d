"""Find the markers that git leaves in a file after a merge conflict."""

import re

_OUTER_MARKER = re.compile(r"^(?:<{7}|>{7})(?: .*)?$", re.MULTILINE)
_MARKER = re.compile(r"(<{7}|\|{7}|={7}|>{7})(?: .*)?")
# The part of the file that each marker begins. The base is the text before both changes.
_BEGINS = {"<": "upper", "|": "base", "=": "lower", ">": "common"}


def conflict_line(text: str) -> int | None:
    """Return the number of the first line with a conflict marker, or None."""
    marker = ("<" * 7 in text or ">" * 7 in text) and _OUTER_MARKER.search(text)
    return text.count("\n", 0, marker.start()) + 1 if marker else None


def conflict_side(text: str, side: str) -> str:
    """Resolve each merge conflict to its "upper" or "lower" side.

    Removed lines become blank, so that line numbers do not change.
    """
    kept, part = [], "common"
    for line in text.split("\n"):
        if marker := _MARKER.fullmatch(line):
            part = _BEGINS[line[0]]
        kept.append(line if not marker and part in (side, "common") else "")
    return "\n".join(kept)
