"""Read facts about a worker from Linux's /proc that psutil does not provide."""

import contextlib
import ctypes
import os
import signal
from collections.abc import Iterator
from pathlib import Path

import psutil

_EXIT_CODE = 49  # its index among the fields that follow the process's name


def thread_states(pid: int) -> set[str]:
    """Return the states of a process's threads: R (running), D (waiting for a disk), S (asleep)."""
    states = set()
    with contextlib.suppress(OSError):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            try:
                states.add(_fields(thread)[0])
            except OSError:
                states.add("D")  # the thread has just ended, so it was not asleep
    return states


def was_killed(pid: int) -> bool:
    """Return whether SIGKILL ended the process. A sandboxed worker cannot send that signal."""
    try:
        with _as_its_user(pid):
            return _fields(Path(f"/proc/{pid}"))[_EXIT_CODE] == str(int(signal.SIGKILL))
    except (OSError, IndexError, psutil.Error):
        return False


def deleted_bytes(pid: int) -> int:
    """Return the size of the files that a process has deleted but still holds open."""
    try:
        with _as_its_user(pid), os.scandir(f"/proc/{pid}/fd") as descriptors:
            files = [descriptor.stat() for descriptor in descriptors]
    except OSError:
        return 0
    return sum(file.st_size for file in files if file.st_nlink == 0)


def _fields(folder: Path) -> list[str]:
    return (folder / "stat").read_text(errors="replace").rpartition(")")[2].split()


@contextlib.contextmanager
def _as_its_user(pid: int) -> Iterator[None]:
    """Access files as the user who runs process `pid`.

    In a container, root cannot otherwise read that process's entries in /proc.
    """
    user = psutil.Process(pid).uids().real if psutil.LINUX else 0
    if user == 0 or os.geteuid() != 0:
        yield
        return
    library = ctypes.CDLL(None)
    library.setfsgid(user)
    library.setfsuid(user)
    try:
        yield
    finally:
        library.setfsuid(0)
        library.setfsgid(os.getegid())
