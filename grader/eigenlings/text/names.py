"""Find a name after a person has typed it, or a spreadsheet has saved it."""

import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable

from eigenlings.text.spreadsheets import unguarded


class Names:
    """Matches names, ignoring case, spacing and leading zeros if only one name then fits."""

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
        """Return the name, or raise ValueError. `what` is its kind, such as "task"."""
        if (found := self.get(cell)) is not None:
            return found
        near = nearest_name(cell, self._exact)
        hint = f" (is it {near!r}?)" if near else ""
        raise ValueError(f"there is no {what} {cell[:80]!r}{hint}")


def nearest_name(typed: str, names: Collection[str]) -> str | None:
    """Return a name to suggest in a message."""
    close = sorted(name for name in names if typed in re.split(r"\.|_(?=\d+$)", name))
    close = close or difflib.get_close_matches(typed[:200], names, n=1)
    return close[0] if close and typed else None


def text_key(text: str) -> str:
    """Return a text in a form in which letter case and spacing do not count."""
    plain = text if text.isascii() else unicodedata.normalize("NFC", text)
    return " ".join(plain.casefold().split())


def loose_key(name: str) -> str:
    """Return `text_key`, without the zeros that a spreadsheet drops from the start of a number."""
    key = text_key(name)
    return key.lstrip("'0") if key.removeprefix("'").isdecimal() else key
