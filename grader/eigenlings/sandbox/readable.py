"""List the files that confined code may read: Python and its libraries, without any secrets."""

import importlib.util
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

from eigenlings import layout

_DATA = ["/etc/ld.so.cache", "/etc/localtime", "/usr/share/fonts", "/usr/share/zoneinfo"]
_SHARED_LIBRARIES = [
    *["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/alternatives"],
    *[f"{prefix}/lib" for prefix in (sys.prefix, sys.base_prefix)],
]


class Readable:
    def __init__(
        self, libraries: Iterable[str], private: Iterable[Path], shared_libraries: bool = True
    ) -> None:
        """Collect the paths.

        `libraries` are import names; `shared_libraries` adds the system's folders.
        """
        named = [*_python_folders(libraries), *_DATA, *_SHARED_LIBRARIES * shared_libraries]
        places = {Path(place).absolute() for place in named if Path(place).exists()}
        self.roots = {place.resolve() for place in places}
        # The files and folders below the roots that contain nothing private.
        self.paths: set[Path] = set()
        # Symbolic links through which Python may reach those paths.
        self.links = places - self.roots
        self._secrets = set(_secrets(self.roots, private))
        self._holders = {folder for secret in self._secrets for folder in secret.parents}
        for root in self.roots:
            self._cover(root)

    def covers(self, path: Path) -> bool:
        return not self.paths.isdisjoint([path, *path.parents])

    def _cover(self, path: Path) -> None:
        """Make `path` readable, except for any secrets inside it.

        Landlock has no rule that denies a path. So if a folder contains a secret, each of the
        folder's other entries is allowed separately.
        """
        if path in self._secrets:
            return
        if path.is_symlink():
            self.links.add(path)
        elif path in self._holders:
            for entry in path.iterdir():
                self._cover(entry)
        else:
            self.paths.add(path)


def _python_folders(libraries: Iterable[str]) -> Iterator[str]:
    """Yield the folders of Python and the libraries.

    Some entries of sys.path are left out, because they may contain the solutions.
    """
    yield sysconfig.get_path("stdlib")
    yield from site.getsitepackages()
    yield from (entry for entry in sys.path if entry.endswith(("-packages", "lib-dynload")))
    for library in libraries:
        if (spec := importlib.util.find_spec(library.partition(".")[0])) and spec.has_location:
            origin = Path(str(spec.origin))
            # A package may keep its compiled parts in a folder beside its own.
            yield str(origin.parents[1] if spec.submodule_search_locations else origin)


def _secrets(roots: Iterable[Path], private: Iterable[Path]) -> Iterator[Path]:
    yield from (path.resolve() for path in [layout.PACKAGE, layout.KIT_CURRICULUM, *private])
    for root in roots:
        # A copy of the kit that is installed for another Python contains the same solutions.
        for depth in ("", "*-packages/", "python*/*-packages/"):
            yield from (path.resolve() for path in root.glob(f"{depth}eigenlings"))
