"""Choose which of a student's files is each module, for the self-check, `pack` and grading."""

import functools
from collections.abc import Iterable, Mapping, Sequence

from eigencheck.files import file_names
from eigencheck.files.code_file import CodeFile
from eigencheck.runtime.resolver import imported_names

# Each module's function names, in teaching order.
Outline = Mapping[str, Sequence[str]]


class Ambiguous(Exception):
    """Why no file can be chosen, as a sentence for the student or the instructor."""


def is_work_among_checks(file: CodeFile, outline: Outline) -> bool:
    """For a file among the public checks, where an editor may open a module's spare skeleton."""
    module = file_names.module_named(file.name, outline)
    return module is not None and not {*file.written, *file.unread}.isdisjoint(outline[module])


class ModuleFiles:
    def __init__(self, files: Iterable[CodeFile], outline: Outline) -> None:
        self.notes: list[str] = []
        self._outline, self._order = outline, list(outline)
        # Of copies that are alike, the one that is least buried speaks for all.
        self._files = sorted(files, key=lambda f: (f.path.count("/"), len(f.path), f.path))
        self._named = {f.path: file_names.module_named(f.name, outline) for f in self._files}

    @functools.cached_property
    def _imported(self) -> set[str]:
        names = (name for file in self._files for name in imported_names(file.text or ""))
        return {name.rpartition(".")[2].lower() for name in names}

    def candidates(self, module: str) -> list[CodeFile]:
        """The files that have the module's name, or one of its functions."""
        return [
            file
            for file in self._files
            if self._named[file.path] == module
            or self._share(file, module)
            or (file.trouble and file_names.is_code(file.name) and self._hinted(file) == module)
        ]

    def file_of(self, module: str) -> CodeFile | None:
        """Raises Ambiguous where it could be either of two, or one that cannot be read."""
        candidates = self.candidates(module)
        started = [file for file in candidates if self._is_started(file, module)]
        if not started:
            return max(candidates, key=lambda file: self._fit(file, module), default=None)
        claimants = [file for file in started if not self._gives_way(file, module)]
        chosen = self._best(claimants or started, module)
        passed_over = [f for f in candidates if f is not chosen and self._named[f.path] == module]
        if passed_over and chosen.name not in (f"{module}.py", f"{module}.ipynb"):
            self.notes.append(f"{chosen.path} counts as {module}, not {passed_over[0].path}.")
        elif rivals := [f for f in started if not self._includes(chosen, f, module)]:
            self.notes += [
                f"{chosen.path} counts as {module}, though {file.path} has its own version of it."
                for file in rivals
                if file in claimants or self._share(file, module) == 1
            ][:1]
        return chosen

    def stray_work(self, module: str, chosen: CodeFile | None) -> str | None:
        """A sentence, if a function that `chosen` lacks is written where it would not be marked."""
        lacking = chosen.lacks(self._outline[module]) if chosen else self._outline[module]
        for file in self._files:
            elsewhere = {*file.unread, *(() if file is chosen else file.written)}
            if function := next(iter(self._asked(file, module, elsewhere, lacking)), None):
                if file is chosen:
                    return f"{function} is in a cell of {file.path} that is not a code cell."
                return file.trouble or (
                    f"{function} seems to be written in {file.path}, "
                    + (f"but not in {chosen.path}, which is" if chosen else "which is not")
                    + f" read as {module}."
                )
        return None

    def _best(self, files: list[CodeFile], module: str) -> CodeFile:
        if troubles := [file.trouble for file in files if file.trouble]:
            raise Ambiguous(troubles[0])
        files = sorted(files, key=lambda file: self._named[file.path] != module)
        finished = [file for file in files if not file.lacks(self._outline[module])]
        best = max(finished or files, key=lambda file: len(file.essentials))
        # Beside a finished file of the very name that was handed out, unfinished ones are drafts.
        is_as_handed_out = best.name in (f"{module}.py", f"{module}.ipynb")
        for other in finished if finished and is_as_handed_out else files:
            if not self._includes(best, other, module):
                first, second = sorted([best, other], key=files.index)
                raise Ambiguous(
                    f"{first.path} and {second.path} differ, and each could be {module}."
                )
        return best

    def _includes(self, file: CodeFile, other: CodeFile, module: str) -> bool:
        """Whether `other` is a copy of `file`, or an earlier state of it."""
        if (file.text or "").rstrip() == (other.text or "").rstrip():
            return True
        return (
            any(function in other.written for function in self._outline[module])
            and other.written.items() <= file.written.items()
            and other.essentials <= file.essentials
        )

    def _is_started(self, file: CodeFile, module: str) -> bool:
        """Anything of the module's name is, but for an empty file or nothing but stubs."""
        functions = self._outline[module]
        if file.trouble or self._asked(file, module, file.written, functions):
            return True
        if self._named[file.path] != module:
            return False
        if len(file.lacks(functions)) < len(functions):
            return True
        return bool(file.statements) and file.defined.isdisjoint(functions)

    def _gives_way(self, file: CodeFile, module: str) -> bool:
        """Whether this file stands for `module` only for want of a better one."""
        if file_names.stem(file.name).endswith("-checkpoint"):
            return True
        named, share = self._named[file.path], self._share(file, module)
        if named == module:
            # Such a notebook only runs the module.
            return not (share or file.trouble) and file_names.is_notebook(file.name)
        if not named and file_names.import_stems(file.name) & self._imported:
            return module in self._named.values() or share <= 0.5
        hinted = self._hinted(file)
        own = named or (hinted if hinted and (file.trouble or self._share(file, hinted)) else None)
        if own and self._order.index(own) > self._order.index(module):
            return True  # a copy of what was written earlier
        most = max(self._share(file, other) for other in self._order)
        return share <= 0.5 and own != module and (bool(own) or most > share)

    def _fit(self, file: CodeFile, module: str) -> tuple[bool, float]:
        return self._named[file.path] == module, self._share(file, module)

    def _share(self, file: CodeFile, module: str) -> float:
        """Of the module's functions, those that the file defines."""
        functions = self._outline[module]
        defined = file.unread if file.trouble else file.defined
        return len(self._asked(file, module, defined, functions)) / len(functions)

    def _asked(
        self, file: CodeFile, module: str, found: Iterable[str], functions: Sequence[str]
    ) -> list[str]:
        """Those of `functions` that were found, but for namesakes in the file's own module."""
        own = self._named[file.path]
        common = set(functions).intersection(found)
        return sorted(common.difference(self._outline[own]) if own and own != module else common)

    def _hinted(self, file: CodeFile) -> str | None:
        return file_names.module_hinted(file.name, self._order)
