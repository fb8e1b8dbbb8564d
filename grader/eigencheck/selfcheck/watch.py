"""Check the work again at each save.

It polls the files, because WSL and network folders lose file events.
"""

import contextlib
import os
import queue
import sys
import threading
import time
from collections.abc import Callable

from eigencheck.selfcheck.checker import POLL, Checker, Terminal
from eigencheck.selfcheck.handout_folder import Folder
from eigencheck.selfcheck.hints import next_hint
from eigencheck.selfcheck.progress import Progress

# An editor may empty a file, or remove it, for a moment while it saves.
_SETTLE = 0.015
# Read everything again this often, to notice new files and file systems with coarse timestamps.
_REREAD = 1.0
_KEYS = "Watching for saves. Type h for a hint or q to stop, then Enter.\n"
_KEYS_WITHOUT_HINTS = "Watching for saves. Type q to stop, then Enter.\n"


class _SavedAgainError(Exception):
    """The student saved again, so the running check is out of date."""


class Keyboard(Terminal):
    """Reads keyboard input in a thread, so that waiting for input does not hide a save."""

    def __init__(self, while_waiting: Callable[[], None]) -> None:
        super().__init__()
        self._while_waiting = while_waiting
        self._lines: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._closed = True
        with contextlib.suppress(OSError):
            keys = _take_standard_input()
            self._closed = False
            threading.Thread(target=self._listen, args=[keys], daemon=True).start()

    def readline(self) -> str:
        while not (self._closed and self._lines.empty()):
            with contextlib.suppress(queue.Empty):
                return self._lines.get(timeout=POLL)
            self._while_waiting()
        return ""

    def _listen(self, descriptor: int) -> None:
        # Unbuffered: Python cannot exit while a thread holds the lock of sys.stdin.
        with contextlib.suppress(OSError), open(descriptor, "rb", buffering=0) as keys:
            for line in keys:
                self._lines.put(line.decode(errors="replace").rstrip("\r\n") + "\n")
        self._closed = True


def _take_standard_input() -> int:
    """Move standard input to a new descriptor, and leave the null device in its place.

    On Windows, loading OpenBLAS touches descriptor 0. That blocks while a thread reads from it.
    """
    descriptor = os.dup(0)
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
    return descriptor


class WatchLoop:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._keyboard = Keyboard(self._notice_saves)
        self._checker = Checker(folder, self._keyboard, self._notice_saves, use_cache=True)
        self._progress = Progress(folder, self._checker)
        self._stamps = self._read_stamps()
        self._read_at = time.monotonic()

    @property
    def _keys(self) -> str:
        has_hints = any(t.hints for m in self._folder.modules for t in self._folder.tasks_of(m))
        return _KEYS if has_hints else _KEYS_WITHOUT_HINTS

    def run(self) -> None:
        if sys.platform == "win32":
            os.system("")  # makes the older consoles obey escape codes
        with contextlib.closing(self._checker):
            while True:
                with contextlib.suppress(_SavedAgainError):
                    self._check()
                    self._answer_keys()
                    return

    def _check(self) -> None:
        self._keyboard.write("Checking...\n")
        for module in self._progress.stale()[:1]:
            self._progress.reports(module)
        self._draw()
        if stale := self._progress.stale():
            for module in stale:
                self._progress.reports(module)
            self._draw()
        # The next save is most likely of the same module.
        used = self._progress.saved.used_by(filter(None, [self._progress.at_work_on()]))
        self._checker.prepare([source.text for source in used.sources.values()])

    def _draw(self) -> None:
        screen = self._progress.screen()
        print("\x1b[H\x1b[2J" if sys.stdout.isatty() else "\n", end="")
        self._keyboard.write(f"{screen}\n\n{self._keys}")

    def _answer_keys(self) -> None:
        while line := self._keyboard.readline():
            key = line.strip().lower()
            if key in ("q", "quit"):
                return
            upcoming = self._progress.next_up()
            if key in ("h", "hint") and upcoming:
                self._keyboard.write(f"\n{next_hint(self._folder.root, upcoming[0])}\n\n")
            self._keyboard.write(self._keys)
        while True:  # there is no keyboard
            time.sleep(POLL)
            self._notice_saves()

    def _notice_saves(self) -> None:
        stamps = self._read_stamps()
        if stamps == self._stamps and time.monotonic() < self._read_at + _REREAD:
            return
        while stamps != self._stamps:
            time.sleep(_SETTLE)
            self._stamps, stamps = stamps, self._read_stamps()
        saved, self._read_at = self._folder.read(), time.monotonic()
        if saved != self._progress.saved:
            self._progress.look(saved)
            raise _SavedAgainError

    def _read_stamps(self) -> dict[str, tuple[int, int]]:
        stamps = {}
        for path in self._progress.saved.paths:
            with contextlib.suppress(OSError):
                stamps[path] = (
                    (status := (self._folder.work / path).stat()).st_mtime_ns,
                    status.st_size,
                )
        return stamps
