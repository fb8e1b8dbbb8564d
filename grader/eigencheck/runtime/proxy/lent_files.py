"""Copy the files that a test names to the worker's folder, and copy changes back."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from eigencheck.runtime.resolver import is_plain_path

# The number of tracked files is limited: any string with a dot may be a file name, and every
# tracked file is checked for each message.
_MAX_FOLLOWED = 16


class LentFiles:
    """The files and folders shared with the worker, keyed by their paths in its folder."""

    def __init__(self) -> None:
        self._places: dict[str, Path] = {}
        self._stamps: dict[str, tuple[int, int]] = {}

    def follow(self, name: str, place: Path) -> bool:
        """Start to track a file, which need not exist yet. Return whether it is new."""
        if len(self._places) >= _MAX_FOLLOWED and name not in self._places:
            self._drop(next(iter(self._places)))
        return self._places.setdefault(name, place) is place

    def changes(self) -> Iterator[tuple[str, bytes | None]]:
        """Yield (name, content) for each file changed since the last sync. None means deleted."""
        present = dict(self._files())
        for name in self._stamps.keys() - present.keys():
            del self._stamps[name]
            yield name, None
        for name, path in present.items():
            if self._stamps.get(name) != (stamp := _stamp(path)):
                self._stamps[name] = stamp
                yield name, path.read_bytes()

    def apply(self, name: str, data: bytes | None) -> None:
        """Apply a change from the other side. Changes outside the lent files are ignored."""
        inner = PurePosixPath(name)
        lent = next((each for each in self._places if inner.is_relative_to(each)), None)
        if lent is None or not is_plain_path(name) or _is_code(name):
            return
        path = self._places[lent] / inner.relative_to(lent)
        self._stamps.pop(name, None)
        with contextlib.suppress(OSError):
            if data is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
                self._stamps[name] = _stamp(path)

    def _drop(self, lent: str) -> None:
        del self._places[lent]
        for name in [name for name in self._stamps if PurePosixPath(name).is_relative_to(lent)]:
            del self._stamps[name]

    def _files(self) -> Iterator[tuple[str, Path]]:
        for name, place in self._places.items():
            if not os.path.lexists(place):
                continue
            for path in place.rglob("*") if os.path.isdir(place) else [place]:  # noqa: PTH112
                inner = (PurePosixPath(name) / path.relative_to(place).as_posix()).as_posix()
                if os.path.isfile(path) and not _is_code(inner):  # noqa: PTH113
                    yield inner, path


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    # The modification time is too coarse for a small file that is written twice in a row.
    return status.st_size, hash(path.read_bytes()) if status.st_size < 2**16 else status.st_mtime_ns


def _is_code(name: str) -> bool:
    """Return whether a file is code. Tests and solutions are never lent or replaced."""
    return name.lower().endswith((".py", ".pyc", ".pyd", ".so", ".pth"))
