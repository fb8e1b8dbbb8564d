"""Decide which of a student's files holds each module.

The self-check, `pack` and grading all use this code, so they choose the same files.
"""

import functools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from eigencheck.files import file_names
from eigencheck.files.code_file import CodeFile
from eigencheck.runtime.resolver import imported_names

# Each module's function names, in teaching order.
Outline = Mapping[str, Sequence[str]]
_WORD = re.compile(r"\w+|\*")
_BOUND_NAME = re.compile(r"(?:def\s+|class\s+)?(\w+)")


class AmbiguousFile(Exception):
    """No file can be chosen for a module. The message tells students and instructors why."""

    def __init__(self, reason: str, files: Sequence[CodeFile]) -> None:
        super().__init__(reason)
        self.files = files  # every candidate, readable or not


def is_work_among_checks(file: CodeFile, outline: Outline) -> bool:
    """Return whether a file in the public checks holds the student's work.

    That folder has a spare skeleton, which a student may have edited by mistake.
    """
    module = file_names.module_named(file.name, outline)
    return module is not None and not {*file.written, *file.unread}.isdisjoint(outline[module])


class ModuleFiles:
    """A student's code files, and which module each one holds."""

    def __init__(self, files: Iterable[CodeFile], outline: Outline) -> None:
        self.notes: list[str] = []
        self._outline, self._order = outline, list(outline)
        # Among identical copies, the one with the shortest path is used.
        self._files = sorted(files, key=lambda f: (f.path.count("/"), len(f.path), f.path))
        self._named = {f.path: file_names.module_named(f.name, outline) for f in self._files}

    @functools.cached_property
    def _imported(self) -> set[str]:
        names = (name for file in self._files for name in imported_names(file.text or ""))
        return {name.rpartition(".")[2].lower() for name in names}

    def candidates(self, module: str) -> list[CodeFile]:
        """Return the files that have the module's name, or define one of its functions."""
        return [
            file
            for file in self._files
            if self._named[file.path] == module
            or self._defined(file, module)
            or (file.trouble and file_names.is_code(file.name) and self._hinted(file) == module)
        ]

    def file_of(self, module: str) -> CodeFile | None:
        """Return the module's file.

        Raises AmbiguousFile if two different files could be the module, or if one is unreadable.
        """
        candidates = sorted(self.candidates(module), key=lambda f: self._named[f.path] != module)
        started = [file for file in candidates if self._is_started(file, module)]
        if not started:
            return next(iter(candidates), None)
        chosen = self._the_latest(self._contenders(started, module), module)
        passed_over = [f for f in candidates if f is not chosen and self._named[f.path] == module]
        rivals = (f for f in started if not self._includes(chosen, f, module))
        if passed_over and not _has_original_name(chosen, module):
            self.notes.append(f"{chosen.path} counts as {module}, not {passed_over[0].path}.")
        elif rival := next((f for f in rivals if self._is_own_version(f, module)), None):
            self.notes.append(
                f"{chosen.path} counts as {module}, though {rival.path} has its own version of it."
            )
        return chosen

    def stray_work(self, module: str, chosen: CodeFile | None) -> str | None:
        """Return a message if a function is missing from `chosen` but is written elsewhere."""
        return next((reason for _, reason in self.strays(module, chosen)), None)

    def strays(self, module: str, chosen: CodeFile | None) -> Iterator[tuple[CodeFile, str]]:
        """Yield each file that seems to hold a function that `chosen` lacks, with a message."""
        lacking = chosen.lacks(self._outline[module]) if chosen else self._outline[module]
        for file in self._files:
            elsewhere = {*file.unread, *(() if file is chosen else file.written)}
            if not (functions := self._asked(file, module, elsewhere, lacking)):
                continue
            if file is chosen:
                yield file, f"{functions[0]} is in a cell of {file.path} that is not a code cell."
            else:
                which = f"but not in {chosen.path}, which is" if chosen else "which is not"
                seen = f"{functions[0]} seems to be written in {file.path}"
                yield file, file.trouble or f"{seen}, {which} read as {module}."

    def _contenders(self, started: list[CodeFile], module: str) -> list[CodeFile]:
        """Return the started files that could be the module's latest version.

        Checkpoints, helpers and other modules' files are dropped when there is a better candidate.
        """
        files = [file for file in started if not self._is_by_product(file, module)] or started
        if any(self._meant_for(file) == module for file in files):
            files = [file for file in files if not self._only_borrows(file, module)]
        finished = [file for file in files if self._is_finished(file, module)]
        if any(_has_original_name(file, module) for file in finished):
            return [file for file in files if file.trouble or self._is_finished(file, module)]
        if finished:
            return [file for file in files if not self._is_part_of_other_work(file, module)]
        return files

    def _the_latest(self, files: list[CodeFile], module: str) -> CodeFile:
        """Return the file that includes the work of all the others, or raise AmbiguousFile."""
        if trouble := next((file.trouble for file in files if file.trouble), None):
            raise AmbiguousFile(trouble, files)
        latest = files[0]
        for file in files[1:]:
            if not self._includes(latest, file, module) and self._includes(file, latest, module):
                latest = file
        others = [file for file in files if not self._includes(latest, file, module)]
        if not others:
            return latest
        paths = {file.path for file in [latest, *others]}
        differing = [file for file in files if file.path in paths]
        first, second = differing[0].path, differing[1].path
        raise AmbiguousFile(f"{first} and {second} differ, and each could be {module}.", differing)

    def _includes(self, file: CodeFile, other: CodeFile, module: str) -> bool:
        """Return whether `file` has all of the module's code that `other` has."""
        if (file.text or "").rstrip() == (other.text or "").rstrip():
            return True
        functions = self._outline[module]
        if other.written.keys().isdisjoint(functions):
            return False
        return _needed_by(other, functions) <= _needed_by(file, functions)

    def _is_started(self, file: CodeFile, module: str) -> bool:
        """Return whether the student has started to write the module in this file.

        Empty files and stubs do not count.
        """
        functions = self._outline[module]
        if file.trouble or self._asked(file, module, file.written, functions):
            return True
        if self._named[file.path] != module:
            return False
        if len(file.lacks(functions)) < len(functions):
            return True
        return bool(file.statements) and file.defined.isdisjoint(functions)

    def _is_finished(self, file: CodeFile, module: str) -> bool:
        return not file.lacks(self._outline[module])

    def _is_by_product(self, file: CodeFile, module: str) -> bool:
        """Return whether the file is a checkpoint, or a notebook that only runs the module."""
        if file_names.stem(file.name).endswith("-checkpoint"):
            return True
        has_code = file.trouble or self._defined(file, module)
        return file_names.is_notebook(file.name) and not has_code

    def _only_borrows(self, file: CodeFile, module: str) -> bool:
        """Return whether the file is a helper or another module that copies code of `module`."""
        own = self._meant_for(file)
        if own == module:
            return False
        is_later = own is not None and self._order.index(own) > self._order.index(module)
        return is_later or self._is_helper(file) or self._is_part_of_other_work(file, module)

    def _is_part_of_other_work(self, file: CodeFile, module: str) -> bool:
        """Return whether the file is a helper or another module with only part of `module`."""
        own = self._meant_for(file)
        if own == module or file.trouble or self._is_finished(file, module):
            return False
        finishes_another = any({*names} <= file.written.keys() for names in self._outline.values())
        return own is not None or self._is_helper(file) or finishes_another

    def _is_own_version(self, file: CodeFile, module: str) -> bool:
        """Return whether a student could expect this file to count as the module."""
        if self._is_by_product(file, module):
            return False
        return self._is_finished(file, module) or not self._only_borrows(file, module)

    def _is_helper(self, file: CodeFile) -> bool:
        is_imported = not self._imported.isdisjoint(file_names.import_stems(file.name))
        return is_imported and not self._named[file.path]

    def _meant_for(self, file: CodeFile) -> str | None:
        """Return the module that the file is named after, in full or by a short name."""
        if named := self._named[file.path]:
            return named
        hinted = self._hinted(file)
        return hinted if hinted and (file.trouble or self._defined(file, hinted)) else None

    def _defined(self, file: CodeFile, module: str) -> list[str]:
        """Return the module's functions that the file defines."""
        defined = file.unread if file.trouble else file.defined
        return self._asked(file, module, defined, self._outline[module])

    def _asked(
        self, file: CodeFile, module: str, found: Iterable[str], functions: Sequence[str]
    ) -> list[str]:
        """Return the names that are in both `functions` and `found`, sorted.

        Two modules can have a function of the same name. So if `file` is named after a module other
        than `module`, the functions of that other module are left out.
        """
        own = self._named[file.path]
        common = set(functions).intersection(found)
        return sorted(common.difference(self._outline[own]) if own and own != module else common)

    def _hinted(self, file: CodeFile) -> str | None:
        return file_names.module_hinted(file.name, self._order)


def _has_original_name(file: CodeFile, module: str) -> bool:
    return file.name in (f"{module}.py", f"{module}.ipynb")


def _needed_by(file: CodeFile, functions: Iterable[str]) -> set[str]:
    """Return the statements that define these functions, and all the statements that they use."""
    binding = defaultdict(list)
    for statement in file.essentials:
        if statement.startswith(("import ", "from ")):
            for word in _WORD.findall(statement.partition("import")[2]):
                binding[word].append(statement)
        elif name := _BOUND_NAME.match(statement):
            binding[name[1]].append(statement)
        else:
            binding["*"].append(statement)  # a decorator, which may belong to any function
    binding.update({name: [last] for name, last in file.written.items()})
    needed: set[str] = set()
    waiting = [*functions, "*"]
    while waiting:
        for statement in set(binding.pop(waiting.pop(), ())) - needed:
            needed.add(statement)
            if not statement.startswith(("import ", "from ")):
                waiting += _WORD.findall(statement)
    return needed
