"""Look up names that a user typed, or that a spreadsheet reformatted."""

import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable

from eigenlings.text.spreadsheets import unguarded


class Names:
    """A set of names with tolerant lookup.

    An exact match comes first. Otherwise case, spacing and leading zeros are ignored, provided that
    exactly one name then matches.
    """

    def __init__(self, names: Iterable[str]) -> None:
        self._exact = set(names)
        self._alike = defaultdict(list)
        for name in self._exact:
            self._alike[loose_key(name)].append(name)

    def get(self, cell: str) -> str | None:
        typed = unguarded(cell)
        if typed in self._exact:
            return typed
        alike = self._alike.get(loose_key(typed), [])
        return alike[0] if len(alike) == 1 else None

    def find(self, cell: str, what: str) -> str:
        """Return the name that matches `cell`, or raise ValueError.

        `what` is the noun for the error message, such as "task".
        """
        if (found := self.get(cell)) is not None:
            return found
        near = nearest_name(cell, self._exact)
        hint = f" (is it {near!r}?)" if near else ""
        raise ValueError(f"there is no {what} {cell[:80]!r}{hint}")


def nearest_name(typed: str, names: Collection[str]) -> str | None:
    """Return a name that is similar to `typed`, to suggest in an error message, or None."""
    close = sorted(name for name in names if typed in re.split(r"\.|_(?=\d+$)", name))
    close = close or difflib.get_close_matches(typed[:200], names, n=1)
    return close[0] if close and typed else None


def text_key(text: str) -> str:
    """Normalise text, so that comparisons ignore letter case and spacing."""
    plain = text if text.isascii() else unicodedata.normalize("NFC", text)
    return " ".join(plain.casefold().split())


def loose_key(name: str) -> str:
    """Return `text_key`, without the zeros that a spreadsheet drops from the start of a number."""
    key = text_key(name)
    return key.lstrip("'0") if key.removeprefix("'").isdecimal() else key
