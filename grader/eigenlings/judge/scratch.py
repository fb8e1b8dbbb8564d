"""A worker's scratch folder, which may be left in any state."""

import itertools
import os
from pathlib import Path

MAX_ENTRIES = 200


def exceeds(folder: Path, limit: float) -> bool:
    """Whether the folder holds too many bytes or entries. What cannot be measured is too much."""
    entries, size, waiting = 0, 0, [str(folder)]
    while waiting:
        try:
            with os.scandir(waiting.pop()) as listing:
                for entry in itertools.islice(listing, MAX_ENTRIES + 1):
                    entries += 1
                    size += entry.stat(follow_symlinks=False).st_size
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
        except FileNotFoundError:
            continue  # the worker is still at work
        except OSError:
            return True
        if entries > MAX_ENTRIES or size >= limit:
            return True
    return False


def deleted_bytes(pid: int) -> int:
    """The size of files that a process has deleted and still holds open, where Linux tells it."""
    try:
        with os.scandir(f"/proc/{pid}/fd") as descriptors:
            files = [descriptor.stat() for descriptor in descriptors]
    except OSError:
        return 0
    return sum(file.st_size for file in files if file.st_nlink == 0)


def remove(folder: Path) -> None:
    """shutil.rmtree fails on folders that nest deeply or are locked: these are lifted out first."""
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
