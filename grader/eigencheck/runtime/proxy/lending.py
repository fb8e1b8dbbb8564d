"""Find the arguments that name a test's files, and turn them into paths for the worker."""

import os
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import Any

from eigencheck.runtime.proxy.lent_files import LentFiles
from eigencheck.runtime.resolver import is_plain_path

_MAX_PATH = 300


class Lending:
    """Shares ("lends") a test's files with the worker. Only files below `roots` are shared."""

    def __init__(self, roots: Sequence[Path]) -> None:
        self.files = LentFiles()
        # Each newly lent name, with the folder that the worker must create for it.
        self.new: list[tuple[str, str]] = []
        self._roots = roots
        self._students_texts: set[str] = set()

    def note_text(self, text: str) -> None:
        """Record a string from the student's code, so it is never treated as a file to lend."""
        if len(text) < _MAX_PATH:
            self._students_texts.add(text)

    def for_worker(self, argument: Any) -> Any:
        """If `argument` names a test's file, return a path that the worker can open.

        Any other argument is returned unchanged.
        """
        if type(argument) in (list, tuple) and len(argument) < 20:
            parts = [self._lent(part) for part in argument]
            is_same = all(new is old for new, old in zip(parts, argument, strict=True))
            return argument if is_same else type(argument)(parts)
        return self._lent(argument)

    def _lent(self, argument: Any) -> Any:
        is_path = issubclass(type(argument), PurePath)
        if not (is_path or (type(argument) is str and ("." in argument or os.sep in argument))):
            return argument
        text = str(argument)
        if len(text) >= _MAX_PATH or not text.isprintable() or text in self._students_texts:
            return argument
        place = Path(os.path.abspath(text))  # noqa: PTH100
        root = next((root for root in self._roots if root in place.parents), None)
        if root is None or not os.path.isdir(place.parent):  # noqa: PTH112
            return argument
        is_relative = is_plain_path(name := PurePath(text).as_posix())
        if not is_relative:
            name = f"lent-{self._roots.index(root)}/{place.relative_to(root).as_posix()}"
        if self.files.follow(name, place):
            is_folder = os.path.isdir(place)  # noqa: PTH112
            self.new.append((name, name if is_folder else name.rpartition("/")[0]))
        return argument if is_relative else type(argument)(name)
