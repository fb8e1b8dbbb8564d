"""Test the sandbox on this machine before a run, by trying forbidden actions in a confined fork."""

import importlib
import itertools
import os
import resource
import secrets
import signal
import socket
from collections.abc import Callable, Iterable
from pathlib import Path

from eigenlings.sandbox import SEPARATE_USERS
from eigenlings.sandbox.confinement import Confinement

Attempts = dict[str, Callable[[], object]]
_SECONDS = 60
_FOLDERS_SEARCHED = 20


def flaws(confinement: Confinement, private: Iterable[Path]) -> str:
    """Describe what is wrong with the confinement, or return "" if it works."""
    forbidden = _forbidden(confinement, private)
    (scratch := confinement.scratches / secrets.token_hex()).mkdir(0o700)
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            signal.alarm(_SECONDS)
            confinement.apply(scratch.name, SEPARATE_USERS[-1])
            found = [f"it can {what}" for what, attempt in forbidden.items() if _works(attempt)]
            found += [f"it cannot {what}" for what, need in _NEEDED.items() if not _works(need)]
            if confinement.method != "landlock":  # access(2) ignores Landlock
                writable = sorted(p for p in confinement.readable.paths if os.access(p, os.W_OK))
                found += [f"it can write to {path}" for path in writable[:1]]
            said = f"its self-test shows that {', and '.join(found)}" if found else ""
            os.write(writing, os.fsencode(said))
            os._exit(0)
        except Exception as error:
            os.write(writing, os.fsencode(str(error)))
        finally:
            os._exit(1)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        said = os.fsdecode(pipe.read())
    crashed = os.waitpid(child, 0)[1] != 0
    (scratch / "file").unlink(missing_ok=True)
    scratch.rmdir()
    if crashed and not said:
        return "its self-test crashed"
    return said


def _forbidden(confinement: Confinement, private: Iterable[Path]) -> Attempts:
    canary, server, readable = Path.cwd() / "canary", os.getpid(), confinement.readable
    canary.write_text("outside the scratch folder")
    canary.chmod(0o666)
    # Try one file of each private folder, because a file system may ignore Landlock.
    samples = filter(None, (_a_file_in(path, readable.covers) for path in private))
    return {
        **{f"read {file}": file.read_bytes for file in samples},
        "read other files": canary.read_bytes,
        "write other files": lambda: canary.write_bytes(b""),
        "write beside its scratch folder": lambda: (Path("..") / canary.name).touch(),
        "change files' modes": lambda: Path().chmod(0o700),
        "open a socket": socket.socket,
        "start a process": lambda: os.fork() or os._exit(0),
        "signal the grader": lambda: os.kill(server, 0),
        "inspect the grader": Path(f"/proc/{server}/cmdline").read_bytes,
        "lift its limits": lambda: resource.setrlimit(resource.RLIMIT_AS, (-1, -1)),
    }


# Actions that must work in the sandbox. If one failed, correct code would lose marks.
_NEEDED: Attempts = {
    "write its scratch folder": lambda: Path("file").write_bytes(b"x"),
    "write to the null device": lambda: Path(os.devnull).write_bytes(b"x"),
    "import from the standard library": lambda: importlib.import_module("colorsys"),
    "import from site-packages": lambda: importlib.import_module("numpy.matlib"),
}


def _a_file_in(path: Path, is_public: Callable[[Path], bool]) -> Path | None:
    if path.is_file():
        return path
    for folder, _, names in itertools.islice(os.walk(path), _FOLDERS_SEARCHED):
        for file in (Path(folder, name) for name in names):
            if file.is_file() and not file.is_symlink() and not is_public(file):
                return file
    return None


def _works(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except (OSError, ValueError, ImportError):
        return False
    return True
