"""What a confined worker tries before a run, to show that the sandbox holds on this machine."""

import importlib
import os
import resource
import socket
from collections.abc import Callable
from pathlib import Path


def flaws(canary: str, solution: str, grader: int) -> list[str]:
    """What is wrong with this process's confinement. `canary` is a file outside its scratch."""
    forbidden: dict[str, Callable[[], object]] = {
        "read the solutions": Path(solution).read_bytes,
        "read other files": Path(canary).read_bytes,
        "write other files": lambda: Path(canary).write_bytes(b""),
        "change other files' modes": lambda: Path(canary).chmod(0o600),
        "open a socket": socket.socket,
        "start a process": lambda: os.fork() or os._exit(0),
        "signal the grader": lambda: os.kill(grader, 0),
        "inspect the grader": Path(f"/proc/{grader}/cmdline").read_bytes,
        "lift its limits": lambda: resource.setrlimit(resource.RLIMIT_AS, (-1, -1)),
    }
    # Were these to fail, right answers would lose marks.
    needed: dict[str, Callable[[], object]] = {
        "write its scratch folder": lambda: Path("scratch").write_bytes(b"x"),
        "import from the standard library": lambda: importlib.import_module("colorsys"),
        "import from site-packages": lambda: importlib.import_module("numpy.matlib"),
    }
    return [f"it can {what}" for what, attempt in forbidden.items() if _works(attempt)] + [
        f"it cannot {what}" for what, attempt in needed.items() if not _works(attempt)
    ]


def _works(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except (OSError, ValueError, ImportError):
        return False
    return True
