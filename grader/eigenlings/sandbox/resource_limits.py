"""Lower a process's soft and hard resource limits, so that it cannot raise them again."""

import errno
import os
import resource
from pathlib import Path


def limit_memory(megabytes: float) -> None:
    """Limit memory to what the process has now, plus `megabytes`."""
    loaded = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    limit, (_, hard) = loaded + int(megabytes * 2**20), resource.getrlimit(resource.RLIMIT_AS)
    if hard != resource.RLIM_INFINITY and hard < limit:
        raise OSError(f"{os.strerror(errno.ENOMEM)}: `ulimit -v` leaves less than memory_mb")
    lower_limit(resource.RLIMIT_AS, limit)


def lower_limit(kind: int, limit: int) -> None:
    _, hard = resource.getrlimit(kind)
    lowest = limit if hard == resource.RLIM_INFINITY else min(limit, hard)
    resource.setrlimit(kind, (lowest, lowest))
