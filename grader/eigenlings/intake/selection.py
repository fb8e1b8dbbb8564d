"""Select what is graded: each module's file, and the helpers and data files that go with it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from eigencheck.files import file_names
from eigencheck.files.code_file import CodeFile
from eigencheck.files.module_files import AmbiguousFile, ModuleFiles
from eigencheck.runtime.program import Source
from eigencheck.runtime.resolver import Resolver, TooManyImports, is_library
from eigenlings.content.assignment import Assignment
from eigenlings.intake import limits
from eigenlings.intake.contents import Contents
from eigenlings.intake.walk import Walk
from eigenlings.text.printable import listed

_PACKED = re.compile(r"(?:^|(?<=/))submission[^/]{0,20}\.zip/", re.IGNORECASE)
Files = dict[str, CodeFile]  # by import name


@dataclass(frozen=True)
class Undecided:
    """A module or helper whose file is uncertain. Until the review, the first option is graded."""

    kind: str
    reason: str
    options: dict[str, Files] = field(default_factory=dict)  # by path, each with its helpers
    unreadable: list[str] = field(default_factory=list)


class Selection:
    """Chooses the file for each module and helper, and records which choices are uncertain."""

    def __init__(self, walk: Walk, contents: Contents, assignment: Assignment) -> None:
        self.outline = assignment.curriculum.outline()
        self.chosen: Files = {}
        self.undecided: dict[str, Undecided] = {}  # by import name
        self._walk, self._libraries = walk, assignment.curriculum.libraries
        self._code = dict(contents.code)
        self._options: list[Files] = []
        self._imports: dict[str, set[str]] = {}  # the imports of each name's candidate files
        self._helpers: set[str] = set()
        self._notes: list[str] = []
        functions = [function for functions in self.outline.values() for function in functions]
        stale = set(_packed_earlier(walk.files, contents.code, functions))
        files = [file for path, file in contents.code.items() if path not in stale]
        modules = ModuleFiles([f for f in files if not self._hides_a_library(f)], self.outline)
        self._resolver = Resolver(
            (walk.files.keys() | contents.code.keys()) - stale,
            lambda path: self._code[path].text or "",
            self._libraries,
            file_names.import_stems,
        )
        for module in dict.fromkeys([*assignment.modules, *self.outline]):
            self._select(module, modules)
        needed = set().union(*map(self.reached_from, assignment.modules))
        self.notes = [*sorted(self._notes), *modules.notes]
        self.notes += [
            f"{undecided.reason} This assignment does not grade that file."
            for name, undecided in self.undecided.items()
            if name not in needed
        ]

    def lacking(self, module: str) -> Sequence[str]:
        """Return the module's functions that its file does not have."""
        functions = self.outline[module]
        return self.chosen[module].lacks(functions) if module in self.chosen else functions

    def reached_from(self, module: str) -> set[str]:
        """Return the module and all its direct and indirect imports, under any choice of files."""
        found, waiting = {module}, [module]
        while waiting:
            new = self._imports.get(waiting.pop(), set()) - found
            found |= new
            waiting += new
        return found

    def option(self, name: str, file: CodeFile) -> Files:
        """Return `file` under the import name `name`, together with the helpers that it imports."""
        self._code[file.path] = file
        found, waiting = {name: file}, [name]
        while waiting:
            importer = waiting.pop()
            imports = self._resolver.imports(found[importer].path, importer)
            self._imports.setdefault(importer, set()).update(imports)
            for imported, paths in imports.items():
                if not paths or imported in found or imported in self.outline:
                    continue
                if helper := self._helper(imported, paths):
                    found[imported] = helper
                    waiting.append(imported)
        self._options.append(found)
        return found

    def data(self) -> dict[str, bytes]:
        """Return the contents of the data files that any candidate file uses, up to the limit."""
        return {place: self._walk.read(path) for place, path in self._data_paths().items()}

    def data_left_out(self, modules: Sequence[str]) -> dict[str, list[str]]:
        """Return, for each module, the data files that it needs but that exceed the limit."""
        present = self._walk.files.keys() - self._data_paths().values() - self._code.keys()
        if not present:
            return {module: [] for module in modules}
        named = {
            module: self._resolver.data_named(self._paths_of(self.reached_from(module)))
            for module in modules
        }
        return {module: sorted(present & {*paths.values()}) for module, paths in named.items()}

    def _data_paths(self) -> dict[str, str]:
        files = self._walk.files
        places, _ = self._resolver.data(
            self._paths_of(self._imports), lambda path: files[path].size if path in files else 0
        )
        return {place: path for place, path in places.items() if path in files}

    def _paths_of(self, names: Iterable[str]) -> dict[str, str]:
        """Return the path of the chosen file for each name in `names`.

        Candidate files that were not chosen are included too, under keys such as "NAME 1".
        """
        wanted = set(names)
        paths = {name: file.path for name, file in self.chosen.items() if name in wanted}
        for number, option in enumerate(self._options):
            for name, file in option.items():
                if name in wanted and paths.get(name) != file.path:
                    paths[f"{name} {number}"] = file.path
        return paths

    def _select(self, module: str, modules: ModuleFiles) -> None:
        try:
            try:
                file = modules.file_of(module)
            except AmbiguousFile as doubt:
                file = self._leave_undecided(module, doubt)
            if file:
                self.chosen |= {
                    name: each
                    for name, each in self.option(module, file).items()
                    if name not in self.chosen
                }
        except TooManyImports as error:
            self.undecided[module] = Undecided("unreadable", f"The code has {error}.")

    def _helper(self, name: str, paths: list[str]) -> CodeFile | None:
        """Return the file for an imported name, chosen from the nearest matches in `paths`."""
        if is_library(name, self._libraries):
            self._notes.append(f"{paths[0]} was ignored: a library has the name {name}.")
            return None
        self._helpers.add(name)
        if len(self._helpers) > limits.HELPERS:
            raise TooManyImports(f"more helpers than the limit of {limits.HELPERS}")
        files = [self._code[path] for path in paths if path in self._code]
        try:
            return _the_only(files, name)
        except AmbiguousFile as doubt:
            return self._leave_undecided(name, doubt)

    def _leave_undecided(self, name: str, doubt: AmbiguousFile) -> CodeFile | None:
        """Record that `name` has an ambiguous file. Return the file to grade until the review."""
        versions = [version for file in doubt.files for version in file.sides or [file]]
        readable = [file for file in versions if not file.trouble][: limits.CANDIDATES]
        if name not in self.undecided:
            unreadable = [file.path for file in doubt.files if file.trouble]
            kind = "unreadable" if unreadable else "files"
            if any(file.sides for file in doubt.files):
                kind = "conflict"
            # Recorded first, because the options may import each other.
            undecided = self.undecided[name] = Undecided(kind, str(doubt), {}, unreadable)
            undecided.options.update({file.path: self.option(name, file) for file in readable})
        return next(iter(readable), None)

    def _hides_a_library(self, file: CodeFile) -> bool:
        return file_names.stem(file.name) in ("numpy", *self._libraries)


def as_sources(files: Files) -> dict[str, Source]:
    return {name: Source(file.path, file.text or "") for name, file in files.items()}


def _the_only(files: list[CodeFile], name: str) -> CodeFile | None:
    """Return one of `files` if they all have the same text, or None if the list is empty.

    Raises AmbiguousFile if the files differ, or if one of them cannot be read.
    """
    if trouble := next((file.trouble for file in files if file.trouble), None):
        raise AmbiguousFile(trouble, files)
    by_text = {(file.text or "").rstrip(): file for file in reversed(files)}
    distinct = sorted(by_text.values(), key=lambda file: file.path)
    if len(distinct) > 1:
        paths = listed([file.path for file in distinct])
        raise AmbiguousFile(
            f"{paths} differ, and each could be the imported module {name}.", distinct
        )
    return next(iter(distinct), None)


def _packed_earlier(
    paths: Iterable[str], code: Mapping[str, CodeFile], functions: list[str]
) -> Iterable[str]:
    """Yield the files in a `pack` zip that are superseded by a file handed in next to the zip.

    If the file next to the zip is only a skeleton and the packed file contains work, the packed
    file is not superseded.
    """

    def has_work(path: str) -> bool:
        file = code.get(path)
        return bool(file and (file.trouble or file.written.keys() & functions))

    present = set(paths)
    for path in present:
        original = _PACKED.sub("", path, 1)
        if original != path and original in present and (has_work(original) or not has_work(path)):
            yield path
