"""Time a command, and state ratios with their spread."""

import contextlib
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from eigencheck.threads import ONE_THREAD

ENVIRONMENT = {
    **os.environ,
    **ONE_THREAD,
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
}


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu: float
    megabytes: float  # the peak of all its processes together, with shared pages counted once


def cost_of(*command, cwd=None):
    before, started, peak = _children_cpu(), time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as log:
        process = psutil.Popen(
            list(map(str, command)), cwd=cwd, env=ENVIRONMENT, stdout=log, stderr=log
        )
        while True:
            try:
                # psutil polls in steps of up to 40 ms, so short commands are timed more finely.
                status = process.wait(0.005 if time.perf_counter() - started < 2 else 1)
                break
            except (psutil.TimeoutExpired, subprocess.TimeoutExpired):
                if time.perf_counter() - started > 2:
                    peak = max(peak, _memory(process))
        seconds = time.perf_counter() - started
        if status != 0:
            log.seek(0)
            raise SystemExit(f"{command} failed:\n{log.read()[-3000:]}")
    return Cost(seconds, _children_cpu() - before, peak / 2**20)


def spread(values):
    """The median, and the range."""
    middle = f"{statistics.median(values):.3g}"
    return f"{middle} ({min(values):.3g} to {max(values):.3g})" if len(values) > 1 else middle


def _children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _memory(process):
    total = 0
    with contextlib.suppress(psutil.Error):
        for member in [process, *process.children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                total += member.memory_full_info().pss
    return total
