"""Write the files of an output folder, without ever losing a user's edits."""

import hashlib
import itertools
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from eigenlings.atomic import first_free, write_atomically
from eigenlings.forking import forked_map
from eigenlings.ledger.outputs import FileVersion, OutputHistory

EARLIER = "earlier"
_AT_ONCE = 400  # files whose versions are stored in one transaction


class View(NamedTuple):
    """An output file that is regenerated only when its inputs have changed."""

    name: str
    inputs: str  # a digest of the file's inputs, or "" to regenerate the file every time
    make: Callable[[], str | bytes]  # may run in a forked process, so must have no side effects


class OutputFiles:
    """The files of the folder `path`. Use it only while the folder is locked."""

    def __init__(self, path: Path, history: OutputHistory) -> None:
        self.path, self._history = path, history
        self.remarks: list[str] = []
        self._versions = history.files()
        self._wanted: set[str] = set()
        self._as_read: dict[str, bytes | None] = {}

    @property
    def names(self) -> list[str]:
        """Return the names of all the files that the kit has ever written."""
        return list(self._versions)

    def as_written(self, name: str) -> bytes | None:
        """Return a file's content, if it is the version that the kit wrote last."""
        data, versions = self._read(name), self._versions.get(name)
        return (
            data if data is not None and versions and _digest(data) == versions[-1].digest else None
        )

    def edited(self, name: str) -> bytes | None:
        """Return a file's content if a user has edited it. Return None if it is unedited or absent.

        If the user saves the file after this call, this run does not overwrite it, and the next run
        reads it.
        """
        self._as_read[name] = data = self._read(name)
        return None if data is None or self._is_own(name, data) else data

    def made_from(self, name: str, inputs: str) -> bytes | None:
        """Return a file's content, if the file is unedited and was generated from `inputs`."""
        versions = self._versions.get(name)
        has_them = inputs and versions and versions[-1].inputs == inputs
        return self.as_written(name) if has_them else None

    def is_current(self, name: str, inputs: str) -> bool:
        """Return whether the file is unedited and was generated from `inputs`.

        If so, `remove_the_rest` will not delete the file.
        """
        if self.made_from(name, inputs):
            self._wanted.add(name)
            return True
        return False

    def write(self, name: str, content: str | bytes, inputs: str = "", keep: bool = True) -> None:
        """Write one file. With `keep`, a version that a user edited is first moved to a backup."""
        self._write([(name, _encoded(content), inputs)], keep)

    def write_views(self, views: Iterable[View]) -> None:
        stale = (view for view in views if not self.is_current(view.name, view.inputs))
        while batch := list(itertools.islice(stale, _AT_ONCE)):
            made = zip(batch, forked_map(lambda view: _encoded(view.make()), batch), strict=True)
            self._write([(view.name, data, view.inputs) for view, data in made], True)

    def remove_the_rest(self) -> None:
        """Delete the files that earlier runs wrote and that this run does not produce.

        A file that a user has edited is moved to a backup instead.
        """
        # On some disks, a name in another letter case is the same file.
        wanted = {name.casefold() for name in self._wanted}
        for name in self._versions:
            if name.casefold() not in wanted and (data := self._read(name)) is not None:
                if self._is_own(name, data):
                    (self.path / name).unlink()
                else:
                    self._keep(name)

    def _write(self, files: list[tuple[str, bytes, str]], keep: bool) -> None:
        versions = {name: FileVersion(_digest(data), inputs) for name, data, inputs in files}
        new = {n: each for n, each in versions.items() if self._versions.get(n, [])[-1:] != [each]}
        self._wanted.update(versions)
        # Store the digests before writing. If the process is killed, neither the old nor the new
        # version is then mistaken for a user's edit.
        self._history.add_files(new)
        for name, version in new.items():
            self._versions.setdefault(name, []).append(version)
        for name, data, _ in files:
            try:
                self._replace(name, data, keep)
            except PermissionError:
                if not (self.path / name).exists():
                    raise
                self.remarks.append(
                    f"{name} was not updated, because it is read-only or open in another program. "
                    "Close it, and run this again."
                )

    def _replace(self, name: str, data: bytes, keep: bool) -> None:
        there = self._read(name)
        if there != self._as_read.pop(name, there):
            self.remarks.append(f"{name} was saved during this run. Run this again to read it.")
        elif there != data:
            if keep and there is not None and not self._is_own(name, there):
                self._keep(name)
            write_atomically(self.path / name, data)

    def _keep(self, name: str) -> None:
        path = self.path / name
        # Keep backups out of folders such as results/, where scripts expect only students' files.
        home = self.path / EARLIER if "/" in name else self.path
        home.mkdir(exist_ok=True)
        kept = first_free(lambda number: home / f"{path.stem}.edited-{number}{path.suffix}")
        path.rename(kept)
        self.remarks.append(f"{name} had been edited. Your version is kept as {kept}.")

    def _read(self, name: str) -> bytes | None:
        try:
            return (self.path / name).read_bytes()
        except FileNotFoundError:
            return None

    def _is_own(self, name: str, data: bytes) -> bool:
        digest = _digest(data)
        return any(digest == version.digest for version in self._versions.get(name, []))


def _encoded(content: str | bytes) -> bytes:
    return content.encode(errors="replace") if isinstance(content, str) else content


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
