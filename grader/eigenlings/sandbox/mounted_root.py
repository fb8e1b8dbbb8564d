"""Make a bare root out of read-only mounts of the libraries' folders."""

import contextlib
import errno
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from eigenlings.sandbox import bare_root, libc
from eigenlings.sandbox.bare_root import DEVICES, SCRATCHES, within
from eigenlings.sandbox.readable import Readable

_NEW_MOUNTS, _NEW_USERS = 0x20000, 0x10000000
_READ_ONLY, _REMOUNT, _BIND, _RECURSIVE, _PRIVATE = 1, 32, 1 << 12, 1 << 14, 1 << 18
_DETACH = 2


class SeparateUserRoot:
    """Confinement for root: workers share one bare root, and each runs as a separate user."""

    def __init__(self, readable: Readable, scratches: Path, cleanup: contextlib.ExitStack) -> None:
        self.scratches = scratches
        self._root = cleanup.enter_context(_mounted(readable, Path("/run")))
        _bind(scratches, self._root / SCRATCHES)

    def enter(self, scratch: str, user: int) -> None:
        bare_root.enter(self._root, scratch)
        bare_root.become(user)


class NamespacedRoot:
    """Confinement for any user: each worker has its own mounts, with one writable folder."""

    def __init__(self, readable: Readable, scratches: Path, cleanup: contextlib.ExitStack) -> None:
        self.scratches = scratches
        user, group = os.geteuid(), os.getegid()
        try:
            libc.call("unshare", _NEW_USERS)
        except OSError:  # the original message can be a misleading "No space left on device"
            raise OSError("this user may not create a user namespace") from None
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
        self._root = cleanup.enter_context(_mounted(readable, scratches.parent))

    def enter(self, scratch: str, user: int) -> None:
        libc.call("unshare", _NEW_MOUNTS)
        _bind(self.scratches / scratch, self._root / SCRATCHES)
        bare_root.enter(self._root, "")


@contextlib.contextmanager
def _mounted(readable: Readable, parent: Path) -> Iterator[Path]:
    """Mount the readable paths in a new root folder under `parent`, and yield that folder.

    Old gVisor shows these mounts to every process, so `parent` must never be emptied.
    """
    libc.call("unshare", _NEW_MOUNTS)
    _change(Path("/"), _RECURSIVE | _PRIVATE)
    with contextlib.ExitStack() as cleanup:
        root = Path(tempfile.mkdtemp(prefix="eigenlings-", dir=parent)).resolve()
        cleanup.callback(root.rmdir)
        libc.call("mount", b"tmpfs", bytes(root), b"tmpfs", 0, b"mode=755")
        cleanup.callback(libc.call, "umount2", bytes(root), _DETACH)
        paths = [path for path in readable.paths if not readable.covers(path.parent)]
        for path in [*paths, *DEVICES]:
            place = within(root, path)
            place.parent.mkdir(parents=True, exist_ok=True)
            place.mkdir() if path.is_dir() else place.touch()
        # Create the links before mounting, so that none can end up in a real folder.
        bare_root.finish_layout(
            root, [link for link in readable.links if not readable.covers(link)]
        )
        holders = {folder for mount in _mounts() for folder in mount.parents}
        for path in [*paths, *DEVICES]:
            # Old gVisor versions do not support recursive bind mounts.
            _bind(path, within(root, path), _RECURSIVE * (path in holders))
        for mount in [mount for mount in _mounts() if mount.is_relative_to(root)]:
            # These flags have the same values for mount(2), and a user may not drop them.
            kept = os.statvfs(mount).f_flag & (os.ST_NOSUID | os.ST_NODEV | os.ST_NOEXEC)
            _change(mount, _REMOUNT | _BIND | _READ_ONLY | kept)
        yield root


def _bind(source: Path, place: Path, flags: int = 0) -> None:
    libc.call("mount", bytes(source), bytes(place), None, _BIND | flags, None)


def _change(mount: Path, flags: int) -> None:
    try:
        libc.call("mount", None, bytes(mount), None, flags, None)
    except OSError as error:
        # Old gVisor cannot remount. The self-test then checks that file modes stop a worker.
        if error.errno != errno.EINVAL:
            raise


def _mounts() -> list[Path]:
    lines = Path("/proc/self/mountinfo").read_bytes().splitlines()
    places = [
        re.sub(rb"\\([0-7]{3})", lambda code: bytes([int(code[1], 8)]), line.split(b" ")[4])
        for line in lines
    ]
    return [Path(os.fsdecode(place)) for place in places]
