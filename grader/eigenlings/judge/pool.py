"""Grade in several judge processes at once, so that one interpreter does not limit the class.

    the caller ── supervisor ─┬─ the sandbox's server ── workers
                              └─ one judge process for each job

The supervisor loads the libraries and draws the cases once, and then forks the judge processes.
The caller only sends submissions and receives results. No worker holds any of these pipes.
"""

import contextlib
import multiprocessing
import queue
from collections.abc import Iterable, Sequence
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any

from eigencheck.tasks.case import Args
from eigenlings.content.assignment import Assignment
from eigenlings.errors import KitError
from eigenlings.forking import can_fork
from eigenlings.intake.submission import Submission
from eigenlings.judge import Judge
from eigenlings.judge.pool_processes import supervise
from eigenlings.marks.results import Result

_KILLED = "a judge's process was killed; free some memory, and run this again"


class JudgePool:
    """A context manager that grades as `Judge` does. Enter it before starting any thread."""

    def __init__(
        self, assignment: Assignment, seed: int, private: Iterable[Path], jobs: int
    ) -> None:
        self.assignment = assignment
        self._seed, self._private, self._jobs = seed, list(private), jobs
        self._idle: queue.SimpleQueue[Connection] = queue.SimpleQueue()
        self._interrupted = False

    def __enter__(self) -> "JudgePool":
        ours, theirs = zip(*(Pipe() for _ in range(self._jobs)), strict=True)
        self._supervisor = multiprocessing.get_context("fork").Process(
            target=supervise, args=(self.assignment, self._seed, self._private, theirs, ours)
        )
        self._supervisor.start()
        with contextlib.ExitStack() as cleanup:
            cleanup.push(self)
            for pipe in theirs:
                pipe.close()
            for pipe in ours:
                self._reply(pipe)  # raises the error if the judge could not start
                self._idle.put(pipe)
            cleanup.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self.interrupt()
        self._supervisor.join()

    def interrupt(self) -> None:
        """Stop every process. Calls of `grade` that are still running raise KitError."""
        self._interrupted = True
        self._supervisor.terminate()

    def grade(self, submission: Submission, earlier: Result | None = None) -> Result:
        """Grade a submission, or return `earlier` if nothing has changed. This is thread-safe."""
        result: Result = self._ask("grade", submission, earlier)
        is_reused = earlier and earlier.fingerprint and earlier.fingerprint == result.fingerprint
        return earlier if earlier and is_reused else result

    def texts_from(
        self, submission: Submission, function: str, calls: Sequence[Args], seconds: float
    ) -> list[str | None]:
        """Call the submission's `function` (MODULE.NAME) with each argument tuple in `calls`.

        Return one string for each call, or None if the call failed or did not return a string.
        """
        return self._ask("texts_from", submission, function, calls, seconds)

    def _ask(self, method: str, *arguments: object) -> Any:
        pipe = self._idle.get()
        try:
            with contextlib.suppress(OSError):  # `_reply` reports the failure
                pipe.send((method, arguments))
            return self._reply(pipe)
        finally:
            self._idle.put(pipe)

    def _reply(self, pipe: Connection) -> Any:
        try:
            reply = pipe.recv()
        except (EOFError, OSError):
            raise KitError("grading was interrupted" if self._interrupted else _KILLED) from None
        if isinstance(reply, Exception):
            raise reply
        return reply


def local_judge(
    assignment: Assignment, seed: int, private: Iterable[Path], jobs: int
) -> Judge | JudgePool:
    """Return a context manager that grades `jobs` submissions at once on this machine.

    Where this process cannot fork, the jobs are threads that share one judge.
    """
    if jobs > 1 and can_fork():
        return JudgePool(assignment, seed, private, jobs)
    return Judge(assignment, seed, private)
