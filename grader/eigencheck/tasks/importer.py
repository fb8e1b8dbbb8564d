"""Import a curriculum's files without clashing with other modules of the same name."""

import importlib.util
import sys
import threading
from collections.abc import Iterable, Mapping
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

_ONE_AT_A_TIME = threading.RLock()


class Importer:
    """Loads files that can import the modules in `folders`. Earlier folders come first.

    Nothing stays in sys.modules, so a student's helper or another curriculum may use the names.
    """

    def __init__(self, folders: Iterable[Path]) -> None:
        self._folders = list(folders)
        self._names = {path.stem for folder in self._folders for path in folder.glob("*.py")}
        self._imported: dict[str, ModuleType] = {}

    def load(self, path: Path, placeholders: Mapping[str, Any] | None = None) -> ModuleType:
        """Import a file. During the import, `placeholders` replace modules of the same names."""
        spec = importlib.util.spec_from_file_location(path.stem, path)
        assert spec is not None and spec.loader is not None
        with _ONE_AT_A_TIME:
            placeholders = placeholders or {}
            others = self._take_out(path.stem, *placeholders)
            module = importlib.util.module_from_spec(spec)
            sys.modules.update({**self._imported, **placeholders, path.stem: module})
            sys.meta_path.insert(0, self)
            try:
                spec.loader.exec_module(module)
            finally:
                sys.meta_path.remove(self)
                for name in (path.stem, *placeholders):
                    sys.modules.pop(name, None)
                self._imported |= self._take_out(path.stem)
                sys.modules.update(others)
        return module

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        folders = list(map(str, self._folders))
        return PathFinder.find_spec(name, folders) if name in self._names else None

    def _take_out(self, *also: str) -> dict[str, ModuleType]:
        return {
            name: sys.modules.pop(name) for name in {*also, *self._names} if name in sys.modules
        }
