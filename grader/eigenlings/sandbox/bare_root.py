"""Build and enter a bare root: a root folder that holds only the libraries."""

import os
from collections.abc import Iterable
from pathlib import Path

from eigenlings.sandbox import libc

SCRATCHES = "scratch"
DEVICES = [Path(os.devnull), Path("/dev/urandom")]
_PR_SET_DUMPABLE = 4


def within(root: Path, path: Path) -> Path:
    return root / path.relative_to("/")


def finish_layout(root: Path, links: Iterable[Path]) -> None:
    """Add the symbolic links, the scratch folder and /proc to a bare root.

    Call this after adding the libraries, so that no link hides a library.
    """
    for link in sorted(links):
        place = within(root, link)
        if not os.path.lexists(place) and place.parent.resolve() == place.parent:
            place.parent.mkdir(parents=True, exist_ok=True)
            place.symlink_to(os.path.relpath(within(root, link.resolve()), place.parent))
    (root / SCRATCHES).mkdir(0o711, exist_ok=True)
    # threadpoolctl looks here for thread pools to limit. A worker has none.
    (root / "proc/self").mkdir(parents=True)
    (root / "proc/self/maps").touch()


def enter(root: Path, scratch: str) -> None:
    os.chroot(root)
    os.chdir(f"/{SCRATCHES}/{scratch}")


def become(user: int) -> None:
    """Give the working folder to `user`, and switch from root to that user."""
    os.chown(".", user, user)
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)
    # So the watchdog can read this process's /proc.
    libc.call("prctl", _PR_SET_DUMPABLE, 1, 0, 0, 0)
