"""Measure and remove a worker's scratch folder, which may be left in any state."""

import errno
import itertools
import math
import os
import shutil
import sys
import tempfile
from pathlib import Path

MAX_ENTRIES = 200


def size(folder: Path) -> float:
    """Return the total size of a folder's files, in bytes.

    Return infinity if the folder has more than MAX_ENTRIES entries, or cannot be read.
    """
    entries, total, waiting = 0, 0, [str(folder)]
    while waiting:
        try:
            with os.scandir(waiting.pop()) as listing:
                for entry in itertools.islice(listing, MAX_ENTRIES + 1):
                    entries += 1
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
                    else:
                        total += entry.stat(follow_symlinks=False).st_size
        except FileNotFoundError:
            continue  # the worker has just deleted it
        except OSError:
            return math.inf
        if entries > MAX_ENTRIES:
            return math.inf
    return total


def has_room(folder: Path, wanted: float) -> bool:
    """Return whether the folder's disk has room for `wanted` bytes and MAX_ENTRIES files."""
    if sys.platform == "win32":
        return shutil.disk_usage(folder).free >= wanted
    disk = os.statvfs(folder)
    has_files = disk.f_files == 0 or disk.f_favail > MAX_ENTRIES  # some disks do not count files
    return has_files and disk.f_bavail * disk.f_frsize >= wanted


def can_take(folder: Path, wanted: float) -> bool:
    """Return whether `wanted` bytes can be allocated in `folder`, by trying it.

    Unlike `has_room`, this detects quotas and file size limits, but only on Linux.
    """
    if sys.platform == "linux" and has_room(folder, wanted):
        try:
            with tempfile.TemporaryFile(dir=folder) as file:
                os.posix_fallocate(file.fileno(), 0, math.ceil(wanted))
        except OSError as error:
            return error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return has_room(folder, wanted)


def remove(folder: Path) -> None:
    """Remove a folder, even if deep nesting or missing permissions would stop shutil.rmtree."""
    waiting, lifted = [folder], itertools.count()
    while waiting:
        current = waiting.pop()
        for entry in list(current.iterdir()):
            if entry.is_dir() and not entry.is_symlink():
                entry.chmod(0o700)
                waiting.append(entry.rename(folder.with_name(f"{folder.name}-{next(lifted)}")))
            else:
                entry.unlink()
        current.rmdir()
