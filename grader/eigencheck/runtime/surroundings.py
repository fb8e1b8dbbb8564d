"""Set up the environment of a student's code: files, streams, debugger and notebook builtins."""

import builtins
import contextlib
import errno
import io
import multiprocessing.context
import multiprocessing.process
import os
import pdb
import sys
import tempfile
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn, Protocol

from eigencheck.runtime import libraries
from eigencheck.runtime.program import PACKAGE
from eigencheck.runtime.resolver import is_plain_path

MAX_PRINTED = 2000
MAX_LINES = 24
# A Jupyter kernel replaces Pdb with a subclass that writes escape codes.
_PlainPdb: Any = next(base for base in pdb.Pdb.__mro__ if base.__module__ == "pdb")


class Console(Protocol):
    """The student's terminal, for the debugger."""

    def write(self, text: str) -> None: ...

    def readline(self) -> str:
        """Return a typed line, or "" if there is no keyboard."""


def set_up_like_handout(data: Mapping[str, bytes]) -> None:
    """Set up the worker's folder like a handout: the data files, a home, and notebook builtins."""
    os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(Path.cwd())
    # Students run their code from the handout's top folder or from `exercises`, so both get data.
    Path("figures").mkdir()
    Path(PACKAGE).mkdir()
    for folder in (Path(), Path(PACKAGE)):
        for place in filter(is_plain_path, data):
            with contextlib.suppress(FileExistsError, NotADirectoryError, IsADirectoryError):
                (folder / place).parent.mkdir(parents=True, exist_ok=True)
                (folder / place).write_bytes(data[place])
    vars(builtins).update(display=_display, get_ipython=_Shell)
    # Thread pools size themselves by the number of cores, and need a lock that the sandbox lacks.
    os.cpu_count = os.process_cpu_count = lambda: 2  # type: ignore[attr-defined]
    multiprocessing.context.BaseContext.Lock = lambda self: threading.Lock()  # type: ignore
    # Refuse new processes early: each failed fork leaks pipes, until no file can be opened.
    multiprocessing.process.BaseProcess.start = refuse  # type: ignore[method-assign,assignment]


def refuse(*args: object) -> NoReturn:
    """Raise the error that the sandbox gives for a forbidden system call."""
    raise PermissionError(errno.EPERM, os.strerror(errno.EPERM))


def _display(*values: object, **options: object) -> None:
    print(*values, sep="\n")


class _Shell:
    """Replaces IPython's shell. Its magics and shell commands do nothing."""

    def __getattr__(self, name: str) -> Callable[..., None]:
        return lambda *args, **options: None


@contextlib.contextmanager
def replaced(attributes: Iterable[tuple[Any, str, Any]]) -> Iterator[None]:
    before = []
    for owner, name, value in attributes:
        before.append((owner, name, getattr(owner, name, None)))
        setattr(owner, name, value)
    try:
        yield
    finally:
        for original in before:
            setattr(*original)


class Printed(io.TextIOBase):
    """Stores the start of the printed text. Once the debugger opens, text goes to the console."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self.noisy = 0  # as in messages.Returned
        self.console: Console | None = None
        self.buffer = _Bytes(self)
        self._kept = ""

    def write(self, text: str) -> int:
        self.noisy = self.noisy or 1
        if self.console:
            self.console.write(text)
        elif len(self._kept) <= MAX_PRINTED:
            self._kept += text[: MAX_PRINTED + 1]
        return len(text)

    def reconfigure(self, **settings: object) -> None:
        """Ignore `sys.stdout.reconfigure`, which scripts written on Windows often call."""

    def close(self) -> None:
        """Do nothing. The stream must stay open for later output, even if a student closes it."""

    @property
    def text(self) -> str:
        start = "\n".join(self._kept[:MAX_PRINTED].split("\n")[:MAX_LINES])
        return f"{start}\n..." if len(start.rstrip()) < len(self._kept.rstrip()) else start


class _Bytes(io.RawIOBase):
    def __init__(self, printed: Printed) -> None:
        self._printed = printed

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._printed.write(bytes(data).decode(errors="replace"))
        return len(data)


class Surroundings:
    """The streams and the debugger of a student's code.

    A task is called many times, so a breakpoint opens the debugger only on request.
    """

    def __init__(self, console: Console, is_students: Callable[[FrameType], bool]) -> None:
        self._console, self._is_students = console, is_students
        self._debugger: _Debugger | None = None
        self._printed = Printed()
        self._debug = False
        # A student's code may keep a reference to these hooks, as in `from pdb import set_trace`.
        self._hooks = [(sys, "breakpointhook", self._stop), (pdb, "set_trace", self._stop)]

    @contextlib.contextmanager
    def lent(self, debug: bool = False) -> Iterator[Printed]:
        """Capture printing, give empty input, and draw no plots, inside the `with` block."""
        self._printed, self._debug = Printed(), debug
        streams = [(sys, name, self._printed) for name in ("stdout", "stderr")]
        keyboard = [(sys, "stdin", io.StringIO()), (builtins, "input", _no_input)]
        figures, tracer = libraries.open_figures(), sys.gettrace()
        with (
            replaced([*streams, *keyboard, *self._hooks, *libraries.without_rendering()]),
            warnings.catch_warnings(),
        ):
            try:
                yield self._printed
            finally:
                sys.settrace(tracer)
                libraries.close_figures(but=figures)

    def _stop(self, *args: object, **options: object) -> None:
        self._printed.noisy = 2
        if not self._debug:
            return
        self._debugger = self._debugger or _Debugger(self._console, self._is_students)
        if self._debugger.dismissed:
            return
        if self._printed.console is None:
            self._console.write(f"\n{self._printed.text}")
            self._console.write("Debugger: p NAME prints, n steps, c continues, q quits.\n")
            self._printed.console = self._console
        self._debugger.set_trace(sys._getframe(1))


class _Debugger(_PlainPdb):
    def __init__(self, console: Console, is_students: Callable[[FrameType], bool]) -> None:
        self.dismissed = False
        self._is_students = is_students
        screen = Printed()
        screen.console = console
        super().__init__(stdin=console, stdout=screen, nosigint=True, readrc=False)

    def stop_here(self, frame: FrameType) -> bool:
        return self._is_students(frame) and super().stop_here(frame)

    def set_quit(self) -> None:
        """Leave the debugger and let the code continue, so that the verdict does not change."""
        self.dismissed = True
        self.set_continue()


def _no_input(prompt: object = "") -> str:
    raise EOFError("EOF when reading a line")
