"""Measure a worker's CPU time.

gVisor reports the time spent waiting for a core as CPU time. This module corrects for that.
"""

import platform
import threading
import time

import psutil

# Every release of gVisor reports this build date for its kernel.
RUNS_WHILE_WAITING = "Sun Jan 10 15:06:54 PST 2016" in platform.version()
_PROBE_SECONDS = 0.2  # two of the periods over which a container's CPU quota is measured
_LONGEST_STEP = 0.0005
_LEAST_SHARE = 0.05  # so that an endless loop always runs out of time
_FIRST_AFTER, _THEN_EVERY = 0.3, 2.0
_probing = threading.Lock()


class CpuClock:
    def __init__(self, process: psutil.Process) -> None:
        self._process, self._share, self._until_probe = process, 1.0, _FIRST_AFTER
        self._reported = self._reading()

    def used(self) -> float:
        """Return the CPU seconds that the process has used since the last call."""
        before, self._reported = self._reported, self._reading()
        self._until_probe -= self._reported - before
        if RUNS_WHILE_WAITING and self._until_probe <= 0:
            with _probing:
                self._process.suspend()
                self._share, self._until_probe = share_of_a_core(), _THEN_EVERY
                self._process.resume()
        return (self._reported - before) * self._share

    def _reading(self) -> float:
        return sum(self._process.cpu_times()[:2])


def share_of_a_core() -> float:
    """Measure the share of a core that a busy thread gets now.

    A jump in the clock between two readings means that the thread was not running.
    """
    start = last = time.monotonic()
    running = 0.0
    while last - start < _PROBE_SECONDS:
        now = time.monotonic()
        running += now - last if now - last < _LONGEST_STEP else 0
        last = now
    return max(running / (last - start), _LEAST_SHARE)
