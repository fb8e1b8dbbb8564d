"""Confine a worker on Linux, with limits on its files, system calls and resources."""

import os

# In a shared bare root, each worker runs under one of these user ids, which systems leave unused.
SEPARATE_USERS = range(65000, 65500)


def methods() -> list[str]:
    """Return the methods of file confinement that this user can try, cheapest first."""
    if os.geteuid() == 0:
        return ["landlock", "chroot", "namespaces", "chroot-copy"]
    return ["landlock", "namespaces"]
