"""Enforce a worker's limits on time, disk, threads and memory, from outside it."""

import contextlib
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

import psutil

from eigencheck.runtime.deaths import MAX_THREADS
from eigencheck.runtime.timekeeping import Timekeeper
from eigenlings.content.assignment import Limits
from eigenlings.judge import proc, scratch
from eigenlings.judge.cpu_clock import CpuClock

TICK = 0.1
# A busy machine is not the student's fault, so time spent waiting for a core is not charged. Time
# spent waiting for the disk or the judge is charged at this fraction, so that every wait ends.
_LEAST_SHARE = 0.05
_TRACEBACK_TICKS = 10


class Watchdog(Timekeeper):
    def __init__(
        self,
        pid: int,
        folder: Path,
        limits: Limits,
        error_output: int,
        end: Callable[[], None],
        is_awaited: Callable[[], bool],
    ) -> None:
        """Start watching the worker.

        `error_output` is the descriptor of the file that receives the worker's traceback.
        `is_awaited` returns whether the judge is waiting for the worker.
        """
        # Why the watchdog killed the worker: "timeout", "memory", or a key of explain.DEATHS.
        self.verdict: str | None = None
        # A problem of the machine that occurred while the worker ran, if any.
        self.trouble: str | None = None
        self.messages = 0
        self._process = psutil.Process(pid)
        self._folder, self._disk = folder, limits.disk_mb * 2**20
        self._memory, self._is_awaited, self._killed = limits.memory_mb * 2**20, is_awaited, False
        self._error_output, self._end = error_output, end
        self._deciding = threading.Lock()
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def has_verdict(self) -> bool:
        """Return whether the worker has broken a limit.

        The disk is checked now, because a call can fill it between two ticks.
        """
        with self._deciding:
            if not self.verdict and self._exceeds_disk(0):
                self.verdict = "disk"
            return self.verdict is not None

    def stop(self) -> None:
        """Kill the worker, and stop watching."""
        self._stopped.set()
        self._kill()
        self._thread.join()

    def _watch(self) -> None:
        try:
            self._wait_for_broken_limit()
            if self.verdict:
                self._ask_for_traceback()
        except psutil.Error:
            pass  # the worker has already exited
        finally:
            self._kill()

    def _ask_for_traceback(self) -> None:
        if sys.platform == "win32":
            return
        self._process.send_signal(signal.SIGUSR1)
        # The worker keeps running afterwards, because a sandboxed process cannot signal itself.
        for _ in range(_TRACEBACK_TICKS if self.verdict == "timeout" else 1):
            if self._stopped.wait(TICK) or os.fstat(self._error_output).st_size:
                return

    def _wait_for_broken_limit(self) -> None:
        clock, now, messages = CpuClock(self._process), time.monotonic(), self.messages
        loaded = self._process.memory_info().rss
        while not self._stopped.wait(TICK):
            awaited = self._is_awaited()
            with self._process.oneshot():
                status, threads = self._process.status(), self._process.num_threads()
                # On Linux the kernel enforces the memory limit.
                grown = 0 if psutil.LINUX else self._process.memory_info().rss - loaded
            if status == psutil.STATUS_ZOMBIE:
                return
            # A longer gap means that the grader was suspended, by Ctrl-Z or a laptop's sleep.
            passed = min(time.monotonic() - now, 5 * TICK)
            used = clock.used()
            # Only Linux shows whether a thread is asleep or is waiting for a core.
            states = (
                proc.thread_states(self._process.pid) if psutil.LINUX else {"R" if used else "S"}
            )
            if "R" in states:
                share = 0.0
            elif "D" in states or not awaited or messages != self.messages:
                share = _LEAST_SHARE
            else:
                share = 1.0
            self.charge(max(used, share * passed))
            now, messages = time.monotonic(), self.messages
            with self._deciding:
                self.verdict = self.verdict or self._broken_limit(threads, grown)
            if self.verdict:
                return

    def _broken_limit(self, threads: int, grown: int) -> str | None:
        if self.is_out_of_time:
            return "timeout"
        if threads > MAX_THREADS:
            return "threads"
        if grown > self._memory:
            return "memory"
        return "disk" if self._exceeds_disk(proc.deleted_bytes(self._process.pid)) else None

    def _exceeds_disk(self, deleted: int) -> bool:
        left = self._disk - deleted - scratch.size(self._folder)
        # Check the disk itself, because the student's code may catch the error of a failed write.
        if left > 0 and not scratch.has_room(self._folder.parent, left):
            self.trouble = "the temporary disk was nearly full"
        return left <= 0

    def _kill(self) -> None:
        with self._deciding:
            if not self._killed and proc.was_killed(self._process.pid):
                self.trouble = (
                    "its process was killed, as happens when a machine runs out of memory"
                )
            self._killed = True
        with contextlib.suppress(psutil.Error):
            self._process.kill()
        self._end()
