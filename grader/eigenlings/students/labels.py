"""Make students' labels safe to use as file names."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from eigenlings.text.printable import one_line

_NOT_IN_FILE_NAMES = re.compile(
    r'[/\\<>:"|?*]|^(?:con|prn|aux|nul|com\d|lpt\d)(?=\.|$)' if os.name == "nt" else r"[/\\]",
    re.IGNORECASE,
)
_LONGEST_NAME_BYTES = 200


def unique_labels(labels: Sequence[str]) -> list[str]:
    """Convert labels to file names that are unique even on a case-insensitive disk.

    The first of several equal labels gets no suffix. The others get " (2)", " (3)" and so on.
    """
    wishes = [safe_label(label) for label in labels]
    taken = {wish.casefold() for wish in wishes}
    times: Counter[str] = Counter()
    students = []
    for wish in wishes:
        student, key = wish, wish.casefold()
        times[key] += 1
        if times[key] > 1:
            while (student := f"{wish} ({times[key]})").casefold() in taken:
                times[key] += 1
            taken.add(student.casefold())
        students.append(student)
    return students


def safe_label(label: str) -> str:
    """Return a label without the characters that a file name cannot have."""
    name = _NOT_IN_FILE_NAMES.sub("_", unicodedata.normalize("NFC", one_line(label)))
    return name.encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore").lstrip(". ") or "_"
