"""Prepare the sandbox once in the fork server, and apply it in each worker."""

import contextlib
import ctypes
import os
import resource
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol

from eigenlings.sandbox import libc
from eigenlings.sandbox.copied_root import CopiedRoot
from eigenlings.sandbox.landlock import LandlockRules
from eigenlings.sandbox.mounted_root import NamespacedRoot, SeparateUserRoot
from eigenlings.sandbox.readable import Readable
from eigenlings.sandbox.resource_limits import limit_memory, lower_limit
from eigenlings.sandbox.syscalls import SyscallRules

_CAPABILITY_VERSION_3, _PR_SET_NO_NEW_PRIVS = 0x20080522, 38
_MAX_OPEN_FILES = 32


class FileGuard(Protocol):
    scratches: Path  # the parent of the workers' scratch folders

    def enter(self, scratch: str, user: int) -> None:
        """Restrict this process to the libraries and its scratch folder, and change to that folder.

        `user` is a user id that no other worker has. Only some confinement methods use it.
        """


class Confinement:
    def __init__(
        self,
        method: str,
        libraries: Sequence[str],
        private: Sequence[Path],
        memory_mb: float,
        disk_mb: float,
        cleanup: contextlib.ExitStack,
    ) -> None:
        """Prepare `method`, which is one of `methods()`. Its files stay in the working folder."""
        self._memory_mb, self._disk = memory_mb, int(disk_mb * 2**20)
        self.method = method
        self._syscalls = SyscallRules()
        self.readable = Readable(libraries, private, shared_libraries=method != "chroot-copy")
        os.umask(0o022)
        (scratches := Path.cwd() / "scratch").mkdir(0o711)
        guards: dict[str, Callable[[], FileGuard]] = {
            "landlock": lambda: LandlockRules(self.readable, scratches),
            "chroot": lambda: SeparateUserRoot(self.readable, scratches, cleanup),
            "namespaces": lambda: NamespacedRoot(self.readable, scratches, cleanup),
            "chroot-copy": lambda: CopiedRoot(self.readable, Path.cwd()),
        }
        self._files = guards[method]()
        self.scratches = self._files.scratches

    def apply(self, scratch: str, user: int, last_step: Callable[[], None] = lambda: None) -> None:
        """Confine this process.

        `last_step` runs as the worker's user, before system calls are filtered.
        """
        # If the machine runs out of memory, the kernel then kills a worker and not the judge.
        with contextlib.suppress(OSError):
            Path("/proc/self/oom_score_adj").write_text("1000")
        limit_memory(self._memory_mb)
        libc.call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        self._files.enter(scratch, user)
        lower_limit(resource.RLIMIT_FSIZE, self._disk)
        lower_limit(resource.RLIMIT_NOFILE, _MAX_OPEN_FILES)
        lower_limit(resource.RLIMIT_CORE, 0)
        # Drop all capabilities, so that the worker cannot raise its limits or escape from its root.
        header, none = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)()
        libc.call("capset", header, none)
        last_step()
        self._syscalls.apply()
