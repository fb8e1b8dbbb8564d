"""Read the record in which `pack` lists the student's Python and library versions."""

import contextlib
import posixpath
import re

import msgspec

from eigencheck.files.pack_record import PACK_RECORD, PackRecord
from eigenlings.intake import limits
from eigenlings.intake.walk import Walk

_VERSION = re.compile(r"\d[\w.+!-]{0,39}", re.ASCII)


def pack_record_in(walk: Walk) -> PackRecord | None:
    """Return the submission's pack record.

    Return None if the record is missing or invalid, or if the submission has several different
    records.
    """
    paths = [
        path
        for path, file in walk.files.items()
        if posixpath.basename(path) == PACK_RECORD and file.size <= limits.SOURCE_BYTES
    ]
    with contextlib.suppress(limits.Refused, msgspec.DecodeError, UnicodeError, RecursionError):
        if len(contents := set(map(walk.read, paths))) == 1:
            record = msgspec.json.decode(contents.pop(), type=PackRecord)
            # A review item quotes the versions, so accept only those that look like versions.
            if all(map(_VERSION.fullmatch, record.versions.values())):
                return record
    return None
