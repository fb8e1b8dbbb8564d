"""Let a notebook import the saved versions of the student's other modules."""

import contextlib
from collections.abc import Iterator, Mapping
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from eigencheck.runtime.program import PACKAGE, STATEMENT_SECONDS, Program, Source
from eigencheck.runtime.statements import Statement
from eigencheck.runtime.surroundings import Surroundings
from eigencheck.selfcheck.handout_folder import Folder
from eigencheck.selfcheck.report import Unattended
from eigencheck.selfcheck.saved_work import not_here
from eigencheck.selfcheck.student_clock import time_limit


class SavedModuleFinder:
    """A finder and loader for `sys.meta_path`. It loads a module as grading does."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    def find_spec(self, fullname: str, path: object = None, target: object = None) -> Any:
        if fullname.removeprefix(f"{PACKAGE}.") in (PACKAGE, *self._folder.record.outline):
            return ModuleSpec(fullname, self, is_package=fullname == PACKAGE)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ == PACKAGE:
            return
        name = module.__name__.removeprefix(f"{PACKAGE}.")
        saved = self._folder.read(also=[name])
        if name not in saved.sources:
            raise ImportError(saved.unreadable.get(name, not_here(name)))
        program = _TimedProgram(saved.sources, self._folder)
        with program.importable(), Surroundings(Unattended(), program.is_students).lent():
            program.load(name)
        vars(module).update({k: v for k, v in program.namespaces[name].items() if k[:2] != "__"})


class _TimedProgram(Program):
    """A Program that skips any top-level statement that takes too long."""

    def __init__(self, sources: Mapping[str, Source], folder: Folder) -> None:
        super().__init__(sources, folder.record.outline)
        self._seconds = STATEMENT_SECONDS * folder.record.limits["time_factor"]

    @contextlib.contextmanager
    def running(self, module: str, statement: Statement) -> Iterator[None]:
        with time_limit(self._seconds, self.is_students):
            yield None
