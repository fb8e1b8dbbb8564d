"""Make a bare root out of hard links or copies, for a root user who may not mount.

To build one in advance, in a container image, run `python -m eigenlings.sandbox.copied_root`.
"""

import os
import re
import shutil
import stat
import subprocess
import sys
import sysconfig
from pathlib import Path

from eigenlings.sandbox import SEPARATE_USERS, bare_root
from eigenlings.sandbox.bare_root import DEVICES, SCRATCHES, within
from eigenlings.sandbox.readable import Readable

_READY_MADE = Path(sys.prefix, "bare-root").resolve()


class CopiedRoot:
    def __init__(self, readable: Readable, home: Path) -> None:
        self._root = _READY_MADE if _READY_MADE.is_dir() else home.resolve() / "root"
        self.scratches = self._root / SCRATCHES
        # Try the calls that may be refused first, because copying is slow.
        os.chroot("/")
        (self._root / "dev").mkdir(parents=True, exist_ok=True)
        os.chown(self._root / "dev", SEPARATE_USERS[0], SEPARATE_USERS[0])
        os.chown(self._root / "dev", 0, 0)
        for device in DEVICES:
            if not (place := within(self._root, device)).exists():
                os.mknod(place, stat.S_IFCHR, device.stat().st_rdev)
                place.chmod(0o666)
            place.open("rb").close()
        if self._root != _READY_MADE:
            _fill(self._root, readable)

    def enter(self, scratch: str, user: int) -> None:
        bare_root.enter(self._root, scratch)
        bare_root.become(user)


def _fill(root: Path, readable: Readable) -> None:
    stdlib = Path(sysconfig.get_path("stdlib")).resolve()
    # A virtual environment needs neither the `test` nor the `site-packages` folder of the standard
    # library. If one of them is needed, it is listed in `readable.paths`.
    skipped = {stdlib / "test", stdlib / "site-packages", *readable.paths}
    compiled = []
    waiting = list(readable.paths)
    while waiting:
        path = waiting.pop()
        place, mode = within(root, path), path.lstat().st_mode
        if path in readable.paths:
            place.parent.mkdir(parents=True, exist_ok=True)
        if stat.S_ISDIR(mode):
            place.mkdir(exist_ok=True)
            waiting += [entry for entry in path.iterdir() if entry not in skipped]
        elif stat.S_ISLNK(mode):
            place.symlink_to(path.readlink())
        elif stat.S_ISREG(mode):
            _link_or_copy(path, place)
            if path.suffix == ".so":
                compiled.append(path)
    bare_root.finish_layout(root, readable.links)
    for library in _needed_by(compiled):
        place = within(root, library)
        if not os.path.lexists(place) and place.parent.resolve().is_relative_to(root):
            place.parent.mkdir(parents=True, exist_ok=True)
            _link_or_copy(library.resolve(), place)


def _link_or_copy(source: Path, place: Path) -> None:
    """Hard-link a file if others can read but not write it, or else copy it."""
    if source.stat().st_mode & (stat.S_IROTH | stat.S_IWOTH) == stat.S_IROTH:
        try:
            return place.hardlink_to(source)
        except OSError:
            pass  # it is on another file system
    shutil.copyfile(source, place)
    shutil.copystat(source, place)  # a .pyc file is valid only if its source keeps its mtime
    place.chmod(0o644)


def _needed_by(compiled: list[Path]) -> set[Path]:
    """Return the system's shared libraries that these compiled modules load."""
    listing = subprocess.run(["ldd", *compiled], capture_output=True, check=False).stdout
    found = re.findall(rb"=> (/.+) \(0x", listing)
    return {Path(os.path.normpath(os.fsdecode(path))) for path in found}


if __name__ == "__main__":
    os.umask(0o022)
    _fill(_READY_MADE, Readable([], [], shared_libraries=False))
