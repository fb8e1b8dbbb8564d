"""Represent files and folders in the same way, on disk and inside archives."""

import contextlib
import io
import os
import stat
import threading
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Literal, TypeAlias

from eigenlings.intake import limits, tars
from eigenlings.intake.limits import Damaged, Refused

Kind: TypeAlias = Literal["folder", "file", "link", "special"]
# The name for any member of a zip whose path is absolute or leads outside the zip.
OUTSIDE = ".."

_ARCHIVES = (".zip", *tars.SUFFIXES)
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
# The exceptions that zipfile raises on damaged input.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OverflowError, RuntimeError)


@dataclass(frozen=True, slots=True)
class OnDisk:
    name: str
    path: str

    @property
    def kind(self) -> Kind:
        return _kind(os.lstat(self.path).st_mode)

    @property
    def size(self) -> int:
        return os.lstat(self.path).st_size

    def children(self) -> list["Node"]:
        with os.scandir(self.path) as found:
            return [OnDisk(entry.name, entry.path) for entry in found]

    def open(self) -> IO[bytes]:
        return Path(self.path).open("rb")

    def read(self) -> bytes:
        return Path(self.path).read_bytes()

    def checksum(self) -> int:
        """Return the file's CRC-32, which is the checksum that a zip stores."""
        checksum = 0
        with self.open() as file:
            while block := file.read(limits.MB):
                checksum = zlib.crc32(block, checksum)
        return checksum


@dataclass(frozen=True, slots=True)
class Member:
    name: str
    archive: "Archive"
    info: zipfile.ZipInfo

    @property
    def kind(self) -> Kind:
        return "link" if stat.S_ISLNK(self.info.external_attr >> 16) else "file"

    @property
    def size(self) -> int:
        return self.info.file_size

    def children(self) -> list["Node"]:
        return []

    def open(self) -> IO[bytes]:
        return io.BytesIO(self.read())

    def read(self) -> bytes:
        return self.archive.read(self.info)

    def checksum(self) -> int:
        return self.info.CRC


@dataclass(frozen=True, slots=True)
class ZipFolder:
    name: str
    archive: "Archive"
    # Every member below this folder, with its full path. `children` groups them on demand.
    members: list[tuple[str, zipfile.ZipInfo]]
    start: int = 0  # the length of this folder's own path
    kind: Kind = "folder"

    def children(self) -> list["Node"]:
        files: list[Node] = []
        folders = defaultdict(list)
        for member in self.members:
            name, slash, _ = member[0][self.start :].partition("/")
            if slash:
                folders[name].append(member)
            elif name:
                files.append(Member(name, self.archive, member[1]))
        return files + [
            ZipFolder(name, self.archive, members, self.start + len(name) + 1)
            for name, members in folders.items()
        ]


File: TypeAlias = OnDisk | Member
Node: TypeAlias = OnDisk | Member | ZipFolder


class Archive:
    """An open zip. Its members may be read from several threads."""

    def __init__(self, zip_file: zipfile.ZipFile) -> None:
        self._zip_file = zip_file
        self._lock = threading.Lock()

    def read(self, info: zipfile.ZipInfo) -> bytes:
        if info.flag_bits & _ENCRYPTED:
            raise Damaged("is encrypted")
        # zipfile stops at the requested size only with these compression methods.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Damaged("is packed by an unusual method; unpack the zip by hand")
        try:
            with self._lock, self._zip_file.open(info) as file:
                return file.read(info.file_size + 1)
        except _DAMAGE:
            raise Damaged("is damaged inside its zip") from None


@contextlib.contextmanager
def open_archive(file: File, index_bytes: int = limits.ZIP_INDEX_BYTES) -> Iterator[ZipFolder]:
    with file.open() as stream:
        is_tar = file.name.lower().endswith(tars.SUFFIXES)
        capped = _CappedReads(tars.as_zip(stream) if is_tar else stream, index_bytes)
        try:
            zip_file = zipfile.ZipFile(capped)
        except _DAMAGE:
            raise Damaged("is damaged, or is not a zip") from None
        capped.most = None
        with zip_file:
            members = [(_path_of(info), info) for info in zip_file.infolist()]
            yield ZipFolder(file.name, Archive(zip_file), members)


def is_archive(node: Node) -> bool:
    return node.name.lower().endswith(_ARCHIVES) and node.kind == "file"


def archive_stem(name: str) -> str:
    return next(name[: -len(suffix)] for suffix in _ARCHIVES if name.lower().endswith(suffix))


class _CappedReads:
    """Limits the size of a read, so that zipfile cannot load a huge index of files."""

    def __init__(self, stream: IO[bytes], most: int) -> None:
        self._stream = stream
        self.most: int | None = most

    def read(self, size: int = -1) -> bytes:
        if self.most is not None and size > self.most:
            raise Refused(f"lists too many files: its index is over {limits.in_units(self.most)}")
        return self._stream.read(size)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def _kind(mode: int) -> Kind:
    if stat.S_ISDIR(mode):
        return "folder"
    return "file" if stat.S_ISREG(mode) else "link" if stat.S_ISLNK(mode) else "special"


def _path_of(info: zipfile.ZipInfo) -> str:
    name = info.filename[: 4 * limits.PATH_LENGTH + 4]  # a shortened name is still over the limit
    if not info.flag_bits & _UTF8_NAME:
        # macOS writes UTF-8 names without setting the UTF-8 flag.
        with contextlib.suppress(UnicodeError):
            name = name.encode("cp437").decode()
    name = name.replace("\\", "/")
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if parts and (name.startswith("/") or name[1:3] == ":/"):
        parts.insert(0, OUTSIDE)
    return "/".join(parts) + ("/" if parts and name.endswith("/") else "")
