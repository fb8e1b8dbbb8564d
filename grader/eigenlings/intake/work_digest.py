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
    """Return one digest of all the files' names and contents, ignoring their folders.

    An archive is represented by the files inside it. If the archive cannot be read completely, its
    bytes are hashed too. Once the total size exceeds the limit, further files contribute only their
    names and sizes.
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
    """Normalise a file name: drop the case, punctuation and suffixes such as "(1)".

    Platforms change these parts of a name when they store an upload.
    """
    name = unicodedata.normalize("NFC", posixpath.basename(path))
    stem = name if file_names.is_code(name) else posixpath.splitext(name)[0]
    return re.sub(r"[\W_]", "", file_names.original_stem(stem))
