"""Run the self-check's worker: the judge's worker, with a clock and an imitation sandbox."""

import contextlib
import gc
import os
import signal
import sys
import threading
from typing import NoReturn

from eigencheck.runtime.libraries import preload
from eigencheck.runtime.serving import Server
from eigencheck.selfcheck.imitation import imitate_sandbox
from eigencheck.selfcheck.student_clock import ticks

TICK_MARK = "tick"


def main(memory_mb: str, disk_mb: str, *warm: str) -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    for module in warm:
        preload(module)
    gc.freeze()  # or the first garbage collection would scan all those libraries
    clock, server = os.dup(2), Server()
    threading.Thread(target=_report_time, args=[server, clock], daemon=True).start()
    imitate_sandbox(float(memory_mb), float(disk_mb), server.is_students)
    server.run()


def _report_time(server: Server, descriptor: int) -> None:
    """Send this process's time and current line to the parent, until the parent ends.

    The parent cannot measure the time as the judge does, because students may not have psutil.
    """
    with contextlib.suppress(OSError):
        for used, frame in ticks(server.is_students, threading.Event()):
            place = f"{frame.f_globals.get('__name__')} {frame.f_lineno}" if frame else "- 0"
            line = f"\n{TICK_MARK} {used} {len(sys._current_frames())} {place}\n"
            os.write(descriptor, line.encode(errors="replace"))
    os._exit(0)  # the parent process has ended
