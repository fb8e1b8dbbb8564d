"""Time a student's code inside its own process, and stop it at the limit, on any platform."""

import contextlib
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from types import FrameType

from eigencheck.tasks.case import TooSlow

TICK = 0.02
# Code that only waits, and so uses no CPU, gets this many times the limit.
WAITING_FACTOR = 4
# Time spent on imports is divided by this factor. Imports can be slow, and that is not the
# student's fault.
_IMPORT_FACTOR = 40
_DEBUGGERS = {"bdb", "pydevd", "_pydevd_bundle"}


def ticks(
    is_students: Callable[[FrameType], bool], done: threading.Event
) -> Iterator[tuple[float, FrameType | None]]:
    """Yield, at each tick, the seconds used since the last tick and the student's current frame."""
    main = threading.main_thread().ident or 0
    cpu, wall = time.process_time(), time.monotonic()
    while not done.wait(TICK):
        cpu_before, wall_before = cpu, wall
        cpu, wall = time.process_time(), time.monotonic()
        frames = list(_stack(sys._current_frames()[main]))
        at = next((at for at, frame in enumerate(frames) if is_students(frame)), None)
        packages = [str(frame.f_globals.get("__name__")).partition(".")[0] for frame in frames]
        # Grading uses one thread, so parallel threads count once. Waiting is counted in ticks, so
        # the time in which a laptop sleeps does not count.
        used = min(cpu - cpu_before, wall - wall_before)
        used = used if used > TICK / 20 else TICK / WAITING_FACTOR
        used /= _IMPORT_FACTOR if "importlib" in packages[:at] else 1
        yield 0 if _DEBUGGERS.intersection(packages) else used, None if at is None else frames[at]
        del frames  # or they would keep the student's arrays alive


@contextlib.contextmanager
def time_limit(seconds: float, is_students: Callable[[FrameType], bool]) -> Iterator[None]:
    """Raise TooSlow in the student's code once the `with` block has taken `seconds`.

    This is for code that runs in a notebook's kernel. Checks do not need it, because they run in a
    child process that can be killed.
    """
    done, expired, main = threading.Event(), threading.Event(), threading.get_ident()
    outside = set(_stack(sys._getframe()))

    def keep_time() -> None:
        spent = 0.0
        for used, _ in ticks(is_students, done):
            if (spent := spent + used) > seconds:
                expired.set()
                # SIGINT is the one signal that also ends a sleep on Windows.
                if sys.platform == "win32":
                    signal.raise_signal(signal.SIGINT)
                else:
                    signal.pthread_kill(main, signal.SIGINT)

    def stop(number: int, innermost: FrameType | None) -> None:
        if not expired.is_set() and callable(on_ctrl_c):
            on_ctrl_c(number, innermost)
        elif any(is_students(frame) for frame in _stack(innermost) if frame not in outside):
            raise TooSlow

    on_ctrl_c = signal.signal(signal.SIGINT, stop)
    clock = threading.Thread(target=keep_time)
    clock.start()
    try:
        yield
    finally:
        done.set()
        clock.join()
        signal.signal(signal.SIGINT, on_ctrl_c)


def _stack(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back
