"""Time a command, and state ratios with their spread."""

import contextlib
import os
import statistics
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from eigencheck.runtime.threads import ONE_THREAD

ENVIRONMENT = {
    **os.environ,
    **ONE_THREAD,
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
}


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # the peak of all its processes together, with shared pages counted once
    cpu: float  # seconds, of all its processes
    own_cpu: float  # of the first alone


def cost_of(*command, cwd=None):
    started = sampled = time.perf_counter()
    peak = 0
    with tempfile.TemporaryFile("w+") as log:
        process = psutil.Popen(
            list(map(str, command)), cwd=cwd, env=ENVIRONMENT, stdout=log, stderr=log
        )
        # It is not reaped yet, so that its clocks can still be read.
        while not os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            time.sleep(0.005 if time.perf_counter() - started < 5 else 0.05)
            # A sample takes CPU time from the command, so a long run gets fewer of them.
            if time.perf_counter() - sampled > min(max((sampled - started) / 3, 0.2), 5):
                peak, sampled = max(peak, _memory(process)), time.perf_counter()
        seconds, clocks = time.perf_counter() - started, process.cpu_times()
        if process.wait() != 0:
            log.seek(0)
            raise SystemExit(f"{command} failed:\n{log.read()[-3000:]}")
    return Cost(seconds, peak / 2**20, sum(clocks[:4]), sum(clocks[:2]))


def spread(values):
    """The median, and the range."""
    middle = f"{statistics.median(values):.3g}"
    return f"{middle} ({min(values):.3g} to {max(values):.3g})" if len(values) > 1 else middle


def _memory(process):
    total = 0
    with contextlib.suppress(psutil.Error):
        for member in [process, *process.children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                total += member.memory_full_info().pss
    return total
