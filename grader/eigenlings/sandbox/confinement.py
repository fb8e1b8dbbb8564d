"""All the guards together. They are prepared once in the fork server, and applied in each fork."""

import ctypes
import resource
from collections.abc import Iterable
from pathlib import Path

from py_landlock.prctl import set_no_new_privs

from eigenlings.sandbox.files import FileRules
from eigenlings.sandbox.syscalls import SyscallRules

_CAPABILITY_VERSION_3 = 0x20080522
_MAX_OPEN_FILES = 32


class Confinement:
    def __init__(self, private: Iterable[Path], memory_mb: float, disk_mb: float) -> None:
        self._files = FileRules(private)
        self._syscalls = SyscallRules()
        self._libc = ctypes.CDLL(None, use_errno=True)
        self._memory, self._disk = int(memory_mb * 2**20), int(disk_mb * 2**20)

    def apply(self, scratch: str) -> None:
        warm_size = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        set_no_new_privs()
        self._files.apply(scratch)
        for kind, limit in {
            resource.RLIMIT_AS: warm_size + self._memory,
            resource.RLIMIT_FSIZE: self._disk,
            resource.RLIMIT_NOFILE: _MAX_OPEN_FILES,
            resource.RLIMIT_CORE: 0,
        }.items():
            _, hard = resource.getrlimit(kind)
            lowest = limit if hard == resource.RLIM_INFINITY else min(limit, hard)
            resource.setrlimit(kind, (lowest, lowest))
        self._drop_capabilities()
        self._syscalls.apply()

    def _drop_capabilities(self) -> None:
        """Root could otherwise raise its limits again."""
        header, none = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)()
        if self._libc.capset(header, none) != 0:
            raise OSError(ctypes.get_errno(), "cannot drop capabilities")
