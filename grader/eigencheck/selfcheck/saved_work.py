"""Read a student's saved work from a folder, choosing among its files as grading does."""

import functools
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from eigencheck.files import file_names
from eigencheck.files.code_file import CodeFile
from eigencheck.files.module_files import AmbiguousFile, ModuleFiles, is_work_among_checks
from eigencheck.files.read_code import read_code
from eigencheck.runtime.program import Source
from eigencheck.runtime.resolver import Resolver, TooManyImports, reached_from
from eigencheck.tasks.handout_record import HandoutRecord
from eigencheck.tasks.task import PUBLIC

# Code that uses one of these names may load any other file, without an import statement.
_LOADS_CODE = re.compile(r"\b(?:runpy|importlib|__import__|exec|eval|sys\.modules)\b")


class HandoutError(Exception):
    """An error that is shown to the student as one line, with the fix."""


@dataclass(frozen=True)
class SavedWork:
    """A snapshot of the student's code and data files. Modules are stored by import name."""

    sources: dict[str, Source] = field(default_factory=dict)
    # Why each unreadable module or helper cannot be read.
    unreadable: dict[str, str] = field(default_factory=dict)
    # The files that the code reads, by the path at which it looks for them.
    data: dict[str, bytes] = field(default_factory=dict)
    # Every file that may belong to the work.
    paths: list[str] = field(default_factory=list)
    # Notes on which files are graded, and on missing files.
    notes: list[str] = field(default_factory=list)

    def used_by(self, modules: Iterable[str]) -> "SavedWork":
        """Return these modules, and all the code that they may import."""
        names = {name for module in modules for name in reached_from(self.sources, module)}
        texts = (self.sources[name].text for name in names if name in self.sources)
        if any(map(_LOADS_CODE.search, texts)):
            names |= {*self.sources, *self.unreadable}
        return SavedWork(
            {name: source for name, source in self.sources.items() if name in names},
            {name: why for name, why in self.unreadable.items() if name in names},
            self.data,
        )


def not_here(module: str) -> str:
    return (
        f"Your code imports {module}, which is not in this folder. Copy it here with "
        "`python learn.py carry FOLDER`, or write the functions that you need in this module."
    )


def files_in(folder: Path) -> list[str]:
    """Return the paths of the files that could be a student's work or data."""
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


def read_work(
    folder: Path,
    record: HandoutRecord,
    modules: Sequence[str],
    unsaved: Mapping[str, bytes] | None = None,
) -> SavedWork:
    """Read these modules, with the helpers, earlier modules and data files that they use.

    `unsaved` has contents, by path, to read in place of what is on the disk.
    """
    try:
        return _FolderReader(folder, record, unsaved or {}).read(modules)
    except TooManyImports as error:
        raise HandoutError(f"Your work has {error}.") from None


def _modules_among_checks(folder: Path, record: HandoutRecord) -> list[str]:
    paths = (f"{PUBLIC}/{path}" for path in files_in(folder / PUBLIC))
    return [p for p in paths if file_names.module_named(p.rpartition("/")[2], record.outline)]


class _FolderReader:
    def __init__(self, folder: Path, record: HandoutRecord, unsaved: Mapping[str, bytes]) -> None:
        self._folder, self._outline, self._unsaved = folder, record.outline, unsaved
        self._functions = frozenset().union(*record.outline.values())
        paths = sorted({*files_in(folder), *unsaved})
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
        """Return the path of the module's file, or None if no file can be chosen.

        If the choice is uncertain, every candidate is added to `paths`, so that `pack` includes
        them all.
        """
        file = None
        try:
            file = self._choice.file_of(module)
            if not (stray := self._choice.stray_work(module, file)):
                return file.path if file else None
            self._saved.notes.append(f"{stray} Move it into the module's code, at the top level.")
        except AmbiguousFile as doubt:
            readable = not any(each.trouble for each in self._choice.candidates(module))
            advice = " Keep one, and move the other out of this folder." if readable else ""
            self._saved.unreadable[module] = f"{doubt}{advice}"
        self._saved.paths.extend(each.path for each in self._choice.candidates(module))
        return file.path if file else None

    def _text_of(self, path: str) -> str:
        return self._files[path].text or ""

    def _code_file(self, path: str) -> CodeFile:
        try:
            data = self._unsaved.get(path) or (self._folder / path).read_bytes()
            return _parsed(path, data, self._functions)
        except OSError as error:
            return CodeFile(path, None, f"{path} cannot be read: {error.strerror}.")


# Cached, because `learn.py watch` reads every file again each second.
_parsed = functools.lru_cache(maxsize=64)(read_code)
