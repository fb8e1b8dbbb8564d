"""Run independent jobs in parallel forks of this process, and end a fork with its parent."""

import contextlib
import contextvars
import ctypes
import gc
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import IO, TypeVar

from eigencheck.runtime.threads import cores

T = TypeVar("T")
R = TypeVar("R")
_PR_SET_PDEATHSIG = 1
_ITEMS_WORTH_A_FORK = 8
_most_jobs: contextvars.ContextVar[int | None] = contextvars.ContextVar("jobs", default=None)


def can_fork() -> bool:
    """Return whether a fork is safe: only on Linux, and only in a process with one thread."""
    return sys.platform == "linux" and threading.active_count() == 1


@contextlib.contextmanager
def limited_to(jobs: int | None) -> Iterator[None]:
    """Limit `forked_map` to `jobs` processes in the `with` block. None means one for each core."""
    before = _most_jobs.set(jobs)
    try:
        yield
    finally:
        _most_jobs.reset(before)


def forked_map(function: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    """Yield `function(item)` for each item in order, as `map` does, but using every core.

    `function` must have no side effects, and its results must be picklable. If a fork fails, its
    items are computed in this process, so an exception is raised just as `map` would raise it.
    """
    count = min(_most_jobs.get() or cores(), cores(), len(items) // _ITEMS_WORTH_A_FORK)
    if count < 2 or not can_fork():
        yield from map(function, items)
        return
    first, rest = function(items[0]), items[1:]  # so the forks inherit what this call loads
    with contextlib.ExitStack() as cleanup:
        pipes = [_start_fork(function, rest[start::count], cleanup) for start in range(count)]
        yield first
        for number, item in enumerate(rest):
            try:
                result = pickle.load(pipes[number % count])
            except (EOFError, pickle.UnpicklingError):
                result = function(item)
            yield result


def die_with(parent: int, by: int | None = None) -> None:
    """Make this process exit when the process `parent` exits.

    On Linux, this process then receives the signal `by`, which is SIGKILL by default.
    """
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, by or signal.SIGKILL, 0, 0, 0)
        if os.getppid() != parent:
            os._exit(1)
    else:
        import psutil

        def wait() -> None:
            psutil.Process(parent).wait()
            os._exit(1)

        threading.Thread(target=wait, daemon=True).start()


def widen(pipe: int) -> None:
    """Enlarge a pipe's buffer, so that a large message needs fewer switches between processes."""
    if sys.platform == "linux":
        import fcntl

        with contextlib.suppress(OSError):  # the user's quota of pipe memory is used up
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 2**19)


def _start_fork(
    function: Callable[[T], R], items: Sequence[T], cleanup: contextlib.ExitStack
) -> IO[bytes]:
    """Start a fork that applies `function` to `items`, and return the pipe with its results.

    If an error occurs, the pipe closes before all the results have been written.
    """
    import psutil

    parent, files = os.getpid(), psutil.Process().open_files()
    reading, writing = os.pipe()
    widen(writing)
    with open(writing, "wb") as results, contextlib.suppress(OSError):  # noqa: PTH123
        if fork := os.fork():
            cleanup.callback(os.waitpid, fork, 0)
            cleanup.callback(os.kill, fork, signal.SIGKILL)
        else:
            try:
                die_with(parent)
                gc.freeze()
                _most_jobs.set(1)
                for file in (each for each in files if each.mode == "r"):
                    _reopen(file.fd, file.position)
                for item in items:
                    results.write(pickle.dumps(function(item)))
                    results.flush()
            finally:
                os._exit(0)
    return cleanup.enter_context(open(reading, "rb"))  # noqa: PTH123


def _reopen(descriptor: int, position: int) -> None:
    """Reopen an inherited file, so that this fork does not share its read position.

    Several forks may read the same file at once, such as the zip with a class's submissions.
    """
    own = os.open(f"/proc/self/fd/{descriptor}", os.O_RDONLY)
    os.lseek(own, position, os.SEEK_SET)
    os.dup2(own, descriptor, inheritable=False)
    os.close(own)
