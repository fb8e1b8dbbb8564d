"""Sort names in natural order, ignoring accents and letter case."""

import re
import unicodedata

# Letters that Unicode does not decompose into a base letter and an accent.
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ð": "d"})


def in_reading_order(name: str) -> tuple[list[tuple[str, int]], str]:
    """Return a sort key that puts Émile before Eve, ada before Bo, and s2 before s10."""
    letters = unicodedata.normalize("NFKD", name.casefold()).translate(_PLAIN)
    plain = re.sub(r"[^\w ]", "", letters).replace("_", " ")
    parts = re.findall(r"(\D*)(\d{0,50})", plain)
    return [(text, int(digits or -1)) for text, digits in parts], name
