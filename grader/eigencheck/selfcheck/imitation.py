"""Make the self-check refuse what the sandbox refuses in grading.

This is not a security measure.
"""

import contextlib
import errno
import os
import socket
import sys
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import Any

import eigencheck
from eigencheck.runtime.surroundings import refuse

_REFUSED = {
    *("os.exec", "os.fork", "os.forkpty", "os.kill", "os.posix_spawn", "os.spawn", "os.startfile"),
    *("subprocess.Popen", "os.chmod", "os.chown", "os.link", "os.symlink"),
    *("socket.bind", "socket.connect", "socket.getaddrinfo", "socket.gethostbyname"),
    "socket.sendto",
}
# Audit events that modify the path in their first argument.
_CHANGES = {"os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.truncate"}
_WATCHED = {*_REFUSED, *_CHANGES, "open", "os.listdir", "os.scandir"}
_SYSTEM = ("/usr", "/lib", "/lib64", "/etc", "/dev", "/proc", "/sys", "/System", "/Library")


def imitate_sandbox(
    memory_mb: float, disk_mb: float, is_students: Callable[[FrameType], bool]
) -> None:
    """Apply the sandbox's rules for the rest of this process.

    Only the working folder is writable.
    """
    _limit(memory_mb, disk_mb)
    writable = [Path.cwd().resolve(), Path(os.devnull).resolve()]
    homes = [*_SYSTEM, sys.prefix, sys.base_prefix, *eigencheck.__path__]
    homes += [entry for entry in sys.path if entry.endswith("-packages")]
    homes += filter(None, map(os.environ.get, ["SYSTEMROOT", "MPLCONFIGDIR"]))
    readable = [*writable, *(Path(home).resolve() for home in homes)]

    def on_event(event: str, args: tuple[Any, ...]) -> None:
        if event not in _WATCHED or not _is_caused_by_student(sys._getframe(1), is_students):
            return
        if event in _REFUSED:
            refuse()
        if isinstance(args[0], str | bytes | os.PathLike):
            writes = event in _CHANGES or (event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR))
            path = Path(os.fsdecode(args[0])).resolve()
            is_font = path.suffix.lower() in (".ttf", ".ttc", ".otf") and not writes
            if not (is_font or any(map(path.is_relative_to, writable if writes else readable))):
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), args[0])

    sys.addaudithook(on_event)
    os.system = lambda command: 127 << 8  # as in the sandbox: no effect, and no error


def _is_caused_by_student(
    frame: FrameType | None, is_students: Callable[[FrameType], bool]
) -> bool:
    """Return whether the student's code caused this event.

    Events during a library's import do not count: in grading, libraries load before the sandbox
    starts.
    """
    while frame and not is_students(frame):
        # On Windows, the pair of sockets that asyncio needs is made by connecting.
        is_pair = frame.f_globals is vars(socket) and frame.f_code.co_name.endswith("socketpair")
        if is_pair or str(frame.f_globals.get("__name__")).startswith("importlib._bootstrap"):
            return False
        frame = frame.f_back
    return frame is not None


def _limit(memory_mb: float, disk_mb: float) -> None:
    """Limit the size of files and, on Linux, the memory."""
    if sys.platform == "win32":
        return
    import resource

    limits = {resource.RLIMIT_FSIZE: int(disk_mb * 2**20)}
    with contextlib.suppress(OSError):
        pages = int(Path("/proc/self/statm").read_text().split()[0])
        limits[resource.RLIMIT_AS] = pages * resource.getpagesize() + int(memory_mb * 2**20)
    for kind, limit in limits.items():
        with contextlib.suppress(ValueError):  # the system's limit is lower
            resource.setrlimit(kind, (limit, limit))
