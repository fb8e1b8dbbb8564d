"""Run the processes of a JudgePool: the supervisor, and the judge processes that it forks."""

import contextlib
import gc
import multiprocessing
import os
import signal
import time
import traceback
from collections.abc import Iterator, Sequence
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path

import psutil
from threadpoolctl import threadpool_limits

from eigencheck.runtime.threads import ONE_THREAD
from eigenlings.content.assignment import Assignment
from eigenlings.errors import KitError
from eigenlings.forking import die_with
from eigenlings.judge import Judge

_CLOSING_SECONDS = 5


class _Stop(BaseException):
    """This process was told to end, or its parent has ended."""


def supervise(
    assignment: Assignment,
    seed: int,
    private: Sequence[Path],
    pipes: Sequence[Connection],
    callers_pipes: Sequence[Connection],
) -> None:
    """Start a judge, and fork a process for each pipe. SIGTERM ends them all."""
    with _until_stopped() as stopped, contextlib.ExitStack() as cleanup:
        for pipe in callers_pipes:
            pipe.close()
        _release_files_in(private)
        # A library's threads do not survive a fork, and OpenMP would wait for them for ever.
        os.environ.update(ONE_THREAD)
        threadpool_limits(1)
        try:
            judge = cleanup.enter_context(Judge(assignment, seed, private))
            judge.draw_cases()
            gc.freeze()  # otherwise garbage collection makes each fork copy every page
            for pipe in pipes:
                fork = multiprocessing.get_context("fork").Process
                process = fork(target=_serve, args=(judge, pipe, pipes))
                process.start()
                cleanup.callback(_end, process)
                pipe.close()
        except Exception as error:
            next(pipe for pipe in pipes if not pipe.closed).send(_for_the_caller(error))
        while not stopped:
            time.sleep(1)


def _serve(judge: Judge, pipe: Connection, all_pipes: Sequence[Connection]) -> None:
    """Call the requested methods of the judge, and send back each result or error."""
    with _until_stopped(), contextlib.suppress(EOFError, ConnectionError):
        for other in set(all_pipes) - {pipe}:
            other.close()
        reply: object = None
        try:
            while True:
                pipe.send(reply)
                method, arguments = pipe.recv()
                try:
                    reply = getattr(judge, method)(*arguments)
                except Exception as error:
                    reply = _for_the_caller(error)
        finally:
            judge.interrupt()


@contextlib.contextmanager
def _until_stopped() -> Iterator[list[int]]:
    """Leave the `with` block cleanly on SIGTERM, which also arrives when the parent ends.

    The signal's number is also appended to the yielded list, because an import or a finalizer can
    swallow the exception that ends the block.
    """
    received: list[int] = []

    def stop(number: int, _: object) -> None:
        received.append(number)
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a second signal must not stop the clean-up
        raise _Stop

    with contextlib.suppress(_Stop):
        # Ctrl-C is sent to the whole process group. Ignore it here, because the caller handles it.
        signal.signal(signal.SIGINT, lambda *_: None)
        signal.signal(signal.SIGTERM, stop)
        parent = multiprocessing.parent_process()
        assert parent and parent.pid
        die_with(parent.pid, signal.SIGTERM)
        yield received


def _end(process: BaseProcess) -> None:
    process.terminate()
    process.join(_CLOSING_SECONDS)
    process.kill()
    process.join()


def _release_files_in(folders: Sequence[Path]) -> None:
    """Close the inherited ledger and its lock, which must not outlive the caller."""
    homes = [folder.resolve() for folder in folders]
    with Path(os.devnull).open("rb") as nothing:
        for file in psutil.Process().open_files():
            if any(map(Path(file.path).is_relative_to, homes)):
                os.dup2(nothing.fileno(), file.fd, inheritable=False)


def _for_the_caller(error: Exception) -> Exception:
    """Return a picklable form of `error`. An unexpected error keeps its traceback as a note."""
    if isinstance(error, KitError | OSError):
        return error
    summary = RuntimeError(f"{type(error).__name__}: {error}")
    summary.add_note("".join(traceback.format_exception(error)))
    return summary
