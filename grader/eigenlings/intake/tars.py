"""Convert a tar archive to a zip in memory, so that the rest of intake handles only zips."""

import bz2
import gzip
import io
import lzma
import shutil
import stat
import tarfile
import zipfile
import zlib
from typing import IO, Any

from eigenlings.intake import limits
from eigenlings.intake.limits import Damaged, Refused, in_units

SUFFIXES = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
# Safari decompresses a download but may keep its name, so check the first bytes.
_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZ": bz2.open, b"\xfd7": lzma.open}
_DAMAGE = (tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError)
# tarfile reads a whole header at once, however long it is, so the size of a read is limited.
_LONGEST_READ = 16 * limits.KB
_BULKY = {"site-packages", "node_modules", ".git", "__pycache__"}


def as_zip(stream: IO[bytes]) -> IO[bytes]:
    opener = _OPENERS.get(stream.read(2))
    stream.seek(0)
    bounded: Any = _Bounded(opener(stream) if opener else stream)
    packed = io.BytesIO()
    try:
        with tarfile.open(fileobj=bounded, mode="r:") as tar, zipfile.ZipFile(packed, "w") as out:
            seen = set()
            for count, member in enumerate(tar):
                if count == limits.TAR_MEMBERS:
                    raise Refused(f"holds more files than the limit of {limits.TAR_MEMBERS:,}")
                if packed.tell() + member.size > limits.UNPACKED_BYTES:
                    raise Refused(f"holds more than the limit of {in_units(limits.UNPACKED_BYTES)}")
                name = member.name.encode(errors="replace").decode()
                if name in seen:
                    raise Refused(f"holds two files named {name[:80]!a}")
                if not member.isdir() and _BULKY.isdisjoint(name.split("/")):
                    seen.add(name)
                    _copy(tar, member, zipfile.ZipInfo(name), out)
        # Read to the end of the compressed stream, so that its checksum is verified.
        while bounded.read(_LONGEST_READ):
            pass
    except (*_DAMAGE, RecursionError):
        raise Damaged("is damaged, or is not a tar archive") from None
    return packed


def _copy(
    tar: tarfile.TarFile, member: tarfile.TarInfo, info: zipfile.ZipInfo, out: zipfile.ZipFile
) -> None:
    if member.issym():
        info.external_attr = stat.S_IFLNK << 16
        out.writestr(info, member.linkname.encode(errors="replace"))
    elif member.isfile() and (source := tar.extractfile(member)):
        with out.open(info, "w") as target:
            shutil.copyfileobj(source, target, _LONGEST_READ // 2)


class _Bounded:
    """Wraps a stream, and allows only small, forward reads up to a size limit."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.tell, self.seekable = stream.tell, stream.seekable

    def read(self, size: int) -> bytes:
        if not 0 <= size <= _LONGEST_READ:
            raise tarfile.ReadError
        self.seek(self.tell())
        return self._stream.read(size)

    def seek(self, place: int) -> int:
        if place < self.tell():
            raise tarfile.ReadError
        if place > limits.TAR_BYTES:
            raise Refused(f"unpacks to more than the limit of {in_units(limits.TAR_BYTES)}")
        return self._stream.seek(place)
