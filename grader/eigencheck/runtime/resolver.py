"""Find the helpers and data files that a student's code uses, by patterns and without parsing.

The self-check, `pack` and intake all use this module, so they agree on which files belong to a
submission.
"""

import itertools
import operator
import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

from eigencheck.runtime.program import PACKAGE, Source

MAX_LOOKUPS = 50_000  # names in import statements, and the files that each could mean
MAX_DATA_BYTES = 10 * 2**20  # all of a submission's data files together
MAX_DATA_FILES = 100

_COMMENT = re.compile(r"#.*")
_IMPORT = re.compile(
    r"""(?:^|[;:])[ \t]*+(?:
          from\b[ \t]*+(?P<dots>\.*+)(?P<origin>(?!import\b)[\w.]{1,200}+)?[ \t]*+import\b[ \t]*+
              (?P<members>\([\w,\s]*+|[\w, \t]*+)
        | import[ \t]++(?P<modules>[\w., \t]++))
      | (?:import_module|__import__)\(\s*+["'](?P<named>[\w.]++)
    """,
    re.MULTILINE | re.VERBOSE,
)
_FIRST_WORDS = re.compile(r"(?:^|[,(])\s*+([\w.]{1,200})")
_QUOTED = re.compile(r"""(?=["']([^"'\n]{1,200}+)["'])""")
# "*.csv", f"{name}.csv" and name + ".csv" may each refer to any file with that extension.
_ANY_OF_A_KIND = re.compile(r"(?:^|[*}]|%\w)(\.\w+)$")
# The kit's own files and outputs. They never count as data, even if the code names them.
_NO_DATA = re.compile(
    r"(?:^|/)(?:\.|(?:figures|eigencheck|tests|__pycache__)/|submission\.zip$)|\.ipynb$"
)


class TooManyImports(Exception):
    """The work has too many imports. The message completes "It has ..."."""


def is_library(name: str, libraries: Collection[str]) -> bool:
    """Return whether `name` is a library that is always installed.

    A student's file with the same name does not replace the library.
    """
    root = name.partition(".")[0]
    kit = ("numpy", "eigencheck", "eigenlings")
    return root in sys.stdlib_module_names or root in kit or root in libraries


def imported_names(text: str, package: str = "") -> Iterator[str]:
    """Yield every module name that `text` may import, and the parent packages of each."""
    for name in _written_names(_COMMENT.sub("", text).replace("\\\n", " "), package):
        parts = [part for part in name.split(".") if part]
        parts = parts[1:] if parts[:1] == [PACKAGE] else parts
        yield from (".".join(parts[:end]) for end in range(1, len(parts) + 1))


def reached_from(sources: Mapping[str, Source], module: str) -> set[str]:
    """Return the names of all the modules that `module` may use, even those not in `sources`."""
    found, waiting = {module}, [module]
    while waiting:
        if source := sources.get(name := waiting.pop()):
            # One notebook may hold several modules.
            new = {other for other in sources if sources[other].text == source.text}
            new.update(imported_names(source.text, name.rpartition(".")[0]))
            waiting += new - found
            found |= new
    return found


def _written_names(code: str, package: str) -> Iterator[str]:
    for match in _IMPORT.finditer(code):
        if match["members"] is None:
            yield from _FIRST_WORDS.findall(match["modules"] or match["named"])
            continue
        origin = match["origin"] or ""
        if dots := len(match["dots"]):
            above = package.split(".")
            origin = ".".join([*above[: max(len(above) - dots + 1, 0)], origin])
        yield origin
        yield from (f"{origin}.{member}" for member in _FIRST_WORDS.findall(match["members"]))


def _python_stem(name: str) -> list[str]:
    return [name.lower().removesuffix(".py")] if name.lower().endswith(".py") else []


class Resolver:
    """Finds the files among `paths` that a student's code imports or opens.

    Paths use forward slashes. `text_of` returns a file's code, or "".
    """

    def __init__(
        self,
        paths: Iterable[str],
        text_of: Callable[[str], str],
        libraries: Collection[str],
        stems: Callable[[str], Iterable[str]] = _python_stem,
    ) -> None:
        """Index the files.

        `stems` gives the lower-case names that can be used to import a file.
        """
        self._paths, self._text_of, self._libraries = sorted(paths), text_of, libraries
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._packages: set[str] = set()
        self._known: dict[tuple[str, str], dict[str, list[str]]] = {}
        self._lookups = 0
        for path in self._paths:
            folders = path.lower().split("/")[:-1]
            for stem in set(stems(posixpath.basename(path))):
                if stem == "__init__":
                    self._packages.add(path)
                parts = folders if stem == "__init__" else [*folders, stem]
                # Any folder may have been on the student's `sys.path`.
                for start in range(len(parts)):
                    self._by_name[".".join(parts[start:])].append(path)

    def imports(self, path: str, imported_as: str = "") -> dict[str, list[str]]:
        """Return each name that a file imports, with the nearest files that match it.

        A name has several files if they are equally near. Libraries are included, so that a file
        with a library's name can be reported.
        """
        package = imported_as if path in self._packages else imported_as.rpartition(".")[0]
        if (path, package) not in self._known:
            names = imported_names(self._text_of(path), package)
            self._known[path, package] = {name: self._meant(name, path) for name in names}
        return self._known[path, package]

    def code(
        self,
        modules: Mapping[str, str],
        choose: Callable[[str, list[str]], str | None] = lambda name, paths: min(
            paths, default=None
        ),
    ) -> dict[str, str]:
        """Return the path of each module and of everything that it imports, by import name.

        Indirect imports are included. `choose` gets an imported name and the files that match it,
        which may be none, and returns the file to use.
        """
        found, waiting = dict(modules), list(modules)
        while waiting:
            importer = waiting.pop()
            for name, paths in self.imports(found[importer], importer).items():
                is_open = name not in found and not is_library(name, self._libraries)
                if is_open and (path := choose(name, paths)):
                    found[name] = path
                    waiting.append(name)
        return found

    def data(
        self, code: Mapping[str, str], size_of: Callable[[str], int]
    ) -> tuple[dict[str, str], list[str]]:
        """Return the data files that `code` names, and notes on those that exceed the limits.

        The dict maps the relative path that the code opens to the file's path.
        """
        found = self.data_named(code)
        kept, left_out, room = dict[str, str](), [], MAX_DATA_BYTES
        for place, path in sorted(found.items(), key=lambda pair: size_of(pair[1])):
            room -= size_of(path)
            if room >= 0 and len(kept) < MAX_DATA_FILES:
                kept[place] = path
            elif path not in kept.values():
                left_out.append(path)
        notes = [
            f"{path} is left out: data files are limited to {MAX_DATA_BYTES // 2**20} MB and "
            f"{MAX_DATA_FILES} files in all."
            for path in dict.fromkeys(left_out)
        ]
        return dict(sorted(kept.items())), notes[:5]

    def data_named(self, code: Mapping[str, str]) -> dict[str, str]:
        """Return all the files that `code` names in its strings, whatever their size."""
        others = [path for path in self._paths if path not in code.values()]
        found: dict[str, str] = {}
        for name, importer in code.items() if others else ():
            strings = {_as_path(string) for string in _QUOTED.findall(self._text_of(importer))}
            # The folder that the importer's dotted name is relative to.
            depth = name.count(".") + 1 + (importer in self._packages)
            home = "/".join(importer.split("/")[:-depth])
            found = dict(_named_files(others, strings, home)) | found
        return found

    def _meant(self, name: str, importer: str) -> list[str]:
        paths = self._by_name.get(name.lower(), [])
        self._lookups += 1 + len(paths)
        if self._lookups > MAX_LOOKUPS:
            raise TooManyImports(f"more imports than the limit of {MAX_LOOKUPS:,}")
        exact = (f"{name.rpartition('.')[2]}.py", "__init__.py")

        def distance(path: str) -> tuple[int, int, bool]:
            folder, file = posixpath.split(path)
            folder = posixpath.dirname(folder) if file == "__init__.py" else folder
            return *_distance(folder, posixpath.dirname(importer)), file not in exact

        least = min(map(distance, paths), default=None)
        return [path for path in paths if distance(path) == least]


def _distance(folder: str, home: str) -> tuple[int, int]:
    """Return a sort key that puts the folders nearest to `home` first."""
    ours, theirs = (list(filter(None, path.split("/"))) for path in (home, folder))
    shared = itertools.takewhile(bool, map(operator.eq, ours, theirs))
    return -sum(shared), len(theirs)


def _as_path(string: str) -> str:
    return posixpath.normpath(string.replace("\\", "/")).removeprefix(f"{PACKAGE}/")


def _named_files(paths: list[str], strings: set[str], home: str) -> Iterator[tuple[str, str]]:
    """Yield (path in the code, actual path) for each file that one of `strings` refers to.

    The file nearest to `home` comes last.
    """
    spellings = defaultdict(list)
    for string in strings:
        spellings[posixpath.basename(string).lower()].append(string)
    kinds = {match[1].lower() for string in strings if (match := _ANY_OF_A_KIND.search(string))}
    above = posixpath.dirname(home) if posixpath.basename(home) == PACKAGE else home
    for path in sorted(paths, key=lambda p: _distance(posixpath.dirname(p), home), reverse=True):
        root = next(
            (root for root in (home, above) if not root or path.startswith(f"{root}/")), None
        )
        name = posixpath.basename(path).lower()
        place = name if root is None else path[len(root) :].lstrip("/")
        if _NO_DATA.search(place):
            continue
        suffix = posixpath.splitext(name)[1]
        if name in spellings or (root is not None and suffix in kinds - {".py"}):
            yield place, path
        # An upload may have lost its folders, and the student's computer may ignore case.
        for string in spellings.get(name, [])[:5]:
            if is_plain_path(string):
                yield string, path


def is_plain_path(path: str) -> bool:
    """Return whether a path is relative, and stays inside its folder on every platform."""
    return all(part.strip(". ") and not set(part) & set(":\\\0") for part in path.split("/"))
