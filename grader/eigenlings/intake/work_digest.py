"""Identify a submission by its files, regardless of how they were zipped or renamed."""

import contextlib
import hashlib
import posixpath
import re
import unicodedata

from eigencheck.files import file_names
from eigencheck.files.pack_record import PACK_RECORD
from eigenlings.intake import limits
from eigenlings.intake.walk import Walk

# nbgrader and `pack` write new versions of these files, even if the work is unchanged.
_RECEIPTS = {"timestamp.txt", "submission_secret.txt", PACK_RECORD}


def digest_of(walk: Walk, is_whole: bool) -> str:
    """Return a digest of each file's content and name, ignoring folders.

    An archive counts by its contents, unless it cannot be read completely. Above the size limit,
    only the files' sizes count.
    """
    unread = {p: file for p, file in walk.archives.items() if p in walk.unavailable or not is_whole}
    facts = [_plain_name(path) for path in walk.unavailable if path not in unread]
    room = limits.UNPACKED_BYTES
    for path, file in (walk.files | unread).items():
        if posixpath.basename(path) in _RECEIPTS:
            continue
        name = "" if path in unread else _plain_name(path)
        with contextlib.suppress(OSError):
            room -= file.size
            facts.append(f"{name} {file.size} {file.checksum() if room >= 0 else ''}")
    return hashlib.sha256(ascii(sorted(facts)).encode()).hexdigest()


def _plain_name(path: str) -> str:
    """Return a file's name without what platforms change: case, punctuation and copy marks."""
    name = unicodedata.normalize("NFC", posixpath.basename(path))
    stem = name if file_names.is_code(name) else posixpath.splitext(name)[0]
    return re.sub(r"[\W_]", "", file_names.original_stem(stem))
