"""Compare names that a platform or a zip tool has altered."""

import re
import unicodedata

_NOT_A_LETTER = re.compile(r"[\W_]")
# Some versions of unzip write a character outside ASCII as "#U00eb".
_NOT_ASCII = re.compile(r"#U[0-9a-f]{4}|[^A-Za-z0-9]")
# Signs of a wrong encoding: UTF-8 read as a Western encoding, symbols, line-drawing characters and
# placeholders.
_DEBRIS = re.compile(
    r"#U[0-9a-f]{4}|[ÃÅÐÑ][^\x00-\x7f]|[?\x80-\xb6\xb8-\xbf\u2070-\u25ff\ud800-\udfff\ufffd]"
)


def letters(name: str) -> str:
    """Normalise a name for comparison: remove spaces, punctuation and accents, and ignore case."""
    return _NOT_A_LETTER.sub("", unicodedata.normalize("NFKD", name)).casefold() or name


def looks_garbled(name: str) -> bool:
    """Return whether a name looks as if a zip tool decoded it with the wrong encoding."""
    return bool(_DEBRIS.search(name))


def ascii_part(name: str) -> str:
    """Return the letters and digits of a name that survive any wrong encoding."""
    return _NOT_ASCII.sub("", name)


def ascii_parts(original: str) -> set[str]:
    """Return the possible `ascii_part` values of a garbled copy of a name.

    There can be two, because Unicode has composed and decomposed accents. An ASCII name cannot be
    garbled, so it gives an empty set.
    """
    forms = [unicodedata.normalize("NFC", original), unicodedata.normalize("NFD", original)]
    return set() if original.isascii() else set(map(ascii_part, forms))
