"""Hold a worker to its limits of time, disk and threads, from outside it."""

import contextlib
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil

from eigenlings.judge import scratch

TICK = 0.1
MAX_THREADS = 64
# A busy machine is not the student's fault, so waiting for a core costs only this share of the
# time that passes. It is not nothing, so that every wait has an end.
_LEAST_SHARE = 0.05
_LAST_WORDS_TICKS = 10


@dataclass
class Allowance:
    """Seconds that are left: of CPU time, of sleep, and of the judge's work on request."""

    seconds: float


class Watchdog:
    def __init__(
        self, pid: int, folder: Path, disk_mb: float, last_words: int, end: Callable[[], None]
    ) -> None:
        """`last_words` is the descriptor of the file in which the worker says where it is."""
        # Why it ended the worker: "timeout", or a key of explain.DEATHS.
        self.verdict: str | None = None
        self.messages = 0
        self._process = psutil.Process(pid)
        self._folder, self._disk = folder, disk_mb * 2**20
        self._last_words, self._end = last_words, end
        self._allowances: tuple[Allowance, ...] = ()
        self._deciding = threading.Lock()
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    @contextlib.contextmanager
    def timing(self, *allowances: Allowance) -> Iterator[None]:
        before, self._allowances = self._allowances, allowances
        try:
            yield
        finally:
            self._allowances = before

    def charge(self, seconds: float) -> None:
        for allowance in self._allowances:
            allowance.seconds -= seconds

    def has_verdict(self) -> bool:
        """The disk is looked at now, as a quick call can fill it between two ticks."""
        with self._deciding:
            if not self.verdict and scratch.exceeds(self._folder, self._disk):
                self.verdict = "disk"
            return self.verdict is not None

    def stop(self) -> None:
        """Kill the worker, if it still lives."""
        self._stopped.set()
        self._kill()
        self._thread.join()

    def _watch(self) -> None:
        try:
            self._wait_for_excess()
            if self.verdict:
                self._ask_for_last_words()
        except psutil.Error:
            pass  # it has died by itself
        finally:
            self._kill()

    def _ask_for_last_words(self) -> None:
        if sys.platform == "win32":
            return
        self._process.send_signal(signal.SIGUSR1)
        # It lives on after writing them, since a confined process cannot signal even itself.
        for _ in range(_LAST_WORDS_TICKS if self.verdict == "timeout" else 1):
            if self._stopped.wait(TICK) or os.fstat(self._last_words).st_size:
                return

    def _wait_for_excess(self) -> None:
        cpu, now, messages = sum(self._process.cpu_times()[:2]), time.monotonic(), self.messages
        while not self._stopped.wait(TICK):
            with self._process.oneshot():
                used = sum(self._process.cpu_times()[:2]) - cpu
                status, threads = self._process.status(), self._process.num_threads()
            # A longer gap is the grader's own pause: Ctrl-Z, or a closed lid.
            passed = min(time.monotonic() - now, 5 * TICK)
            # Only Linux tells sleeping from waiting for a core.
            awake = status in ("running", "disk-sleep") if psutil.LINUX else used > 0
            idle = not awake and messages == self.messages
            self.charge(max(used, passed if idle else _LEAST_SHARE * passed))
            cpu, now, messages = cpu + used, time.monotonic(), self.messages
            if status == psutil.STATUS_ZOMBIE:
                return
            with self._deciding:
                self.verdict = self.verdict or self._excess(threads)
            if self.verdict:
                return

    def _excess(self, threads: int) -> str | None:
        if any(allowance.seconds <= 0 for allowance in self._allowances):
            return "timeout"
        if threads > MAX_THREADS:
            return "threads"
        left = self._disk - scratch.deleted_bytes(self._process.pid)
        return "disk" if scratch.exceeds(self._folder, left) else None

    def _kill(self) -> None:
        with contextlib.suppress(psutil.Error):
            self._process.kill()
        self._end()
