"""Read a student's saved work from a folder, choosing among its files as grading does."""

import functools
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from eigencheck.files import file_names
from eigencheck.files.choice import Ambiguous, ModuleFiles, is_work_among_checks
from eigencheck.files.code_file import CodeFile, read_code
from eigencheck.runtime.program import Source
from eigencheck.runtime.resolver import Resolver, TooManyImports
from eigencheck.tasks.record import HandoutRecord
from eigencheck.tasks.task import PUBLIC


class HandoutError(Exception):
    """Something to tell the student in one line, with how to mend it."""


@dataclass(frozen=True)
class SavedWork:
    """The student's code at one moment, by import name."""

    sources: dict[str, Source] = field(default_factory=dict)
    # For a module or helper that is there but cannot be read, why.
    unreadable: dict[str, str] = field(default_factory=dict)
    # The files that the code reads, by the path at which it looks for them.
    data: dict[str, bytes] = field(default_factory=dict)
    # Every file that belongs to the work, or may.
    paths: list[str] = field(default_factory=list)
    # On which files count, and on those that are lacking.
    notes: list[str] = field(default_factory=list)

    def used_by(self, modules: Iterable[str]) -> "SavedWork":
        """These modules, and all whose names they mention: whatever they could import."""
        names, waiting = set(), set(modules)
        while waiting:
            names.add(name := waiting.pop())
            text = self.sources[name].text if name in self.sources else ""
            words = set(re.findall(r"\w+", text))
            others = self.sources.keys() | self.unreadable.keys()
            waiting |= {other for other in others if other.partition(".")[0] in words} - names
        return SavedWork(
            {name: source for name, source in self.sources.items() if name in names},
            {name: why for name, why in self.unreadable.items() if name in names},
            self.data,
        )


def not_here(module: str) -> str:
    return (
        f"Your code imports {module}, which is not in this folder. Bring yours with "
        "`python learn.py carry FOLDER`, or write what you need of it here."
    )


def files_in(folder: Path) -> list[str]:
    """The paths of all that could be a student's work or data."""
    found = []
    for parent, folders, files in os.walk(folder):
        here = Path(parent).relative_to(folder)
        if here.as_posix() == PUBLIC or "conda-meta" in folders:
            folders.clear()
            continue
        folders[:] = [
            name
            for name in folders
            if not file_names.is_ignored(name) and not Path(parent, name, "pyvenv.cfg").exists()
        ]
        found += [(here / name).as_posix() for name in files if not file_names.is_ignored(name)]
    return sorted(path for path in found if (folder / path).is_file())


def read_work(folder: Path, record: HandoutRecord, modules: Sequence[str]) -> SavedWork:
    """These modules, with the helpers, earlier modules and data files that they use."""
    try:
        return _Reader(folder, record).read(modules)
    except TooManyImports as error:
        raise HandoutError(f"Your work has {error}.") from None


def _modules_among_checks(folder: Path, record: HandoutRecord) -> list[str]:
    paths = (f"{PUBLIC}/{path}" for path in files_in(folder / PUBLIC))
    return [p for p in paths if file_names.module_named(p.rpartition("/")[2], record.outline)]


class _Reader:
    def __init__(self, folder: Path, record: HandoutRecord) -> None:
        self._folder, self._outline = folder, record.outline
        self._functions = frozenset().union(*record.outline.values())
        paths = files_in(folder)
        self._files = {path: self._code_file(path) for path in paths if file_names.is_code(path)}
        for file in map(self._code_file, _modules_among_checks(folder, record)):
            if is_work_among_checks(file, record.outline):
                self._files[file.path] = file
                paths.append(file.path)
        self._choice = ModuleFiles(self._files.values(), record.outline)
        self._resolver = Resolver(paths, self._text_of, record.libraries, file_names.import_stems)
        self._saved = SavedWork()

    def read(self, modules: Sequence[str]) -> SavedWork:
        saved = self._saved
        chosen = {module: path for module in modules if (path := self._module(module))}

        @functools.cache
        def other_module(name: str) -> str | None:
            path = None if name in modules else self._module(name)
            if name not in {*modules, *saved.unreadable} and not path:
                saved.notes.append(not_here(name))
            return path

        def choose(name: str, paths: list[str]) -> str | None:
            return other_module(name) if name in self._outline else min(paths, default=None)

        code = self._resolver.code(chosen, choose)
        for name, path in code.items():
            if trouble := self._files[path].trouble:
                saved.unreadable[name] = trouble
            else:
                saved.sources[name] = Source(path, self._text_of(path))
        places, too_large = self._resolver.data(code, lambda p: (self._folder / p).stat().st_size)
        return replace(
            saved,
            data={place: (self._folder / path).read_bytes() for place, path in places.items()},
            paths=sorted({*saved.paths, *code.values(), *places.values()}),
            notes=[*self._choice.notes, *saved.notes, *too_large],
        )

    def _module(self, module: str) -> str | None:
        """Where there is doubt, every candidate is kept, so that no work is left behind."""
        file = None
        try:
            file = self._choice.file_of(module)
            if not (stray := self._choice.stray_work(module, file)):
                return file.path if file else None
            self._saved.notes.append(f"{stray} Move it there, into code of its own.")
        except Ambiguous as doubt:
            readable = not any(each.trouble for each in self._choice.candidates(module))
            mend = " Keep one, and move the other out of this folder." * readable
            self._saved.unreadable[module] = f"{doubt}{mend}"
        self._saved.paths.extend(each.path for each in self._choice.candidates(module))
        return file.path if file else None

    def _text_of(self, path: str) -> str:
        return self._files[path].text or ""

    def _code_file(self, path: str) -> CodeFile:
        try:
            return _parsed(path, (self._folder / path).read_bytes(), self._functions)
        except OSError as error:
            return CodeFile(path, None, f"{path} cannot be read: {error.strerror}.")


# Watching reads every file again each second.
_parsed = functools.lru_cache(maxsize=64)(read_code)
