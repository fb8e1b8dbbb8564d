"""Send submissions to a judge in a container, and receive its results."""

import contextlib
import itertools
import json
import pickle
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import replace

from eigencheck.tasks.case import Args
from eigenlings.container import engine, shipping
from eigenlings.content.assignment import Assignment
from eigenlings.errors import KitError
from eigenlings.intake.submission import Submission
from eigenlings.judge.launchers import last_line
from eigenlings.marks.results import Result

_CLOSING_SECONDS = 60


class ContainerJudge:
    """A context manager with the interface of `Judge`, which grades in a container."""

    def __init__(self, assignment: Assignment, seed: int, jobs: int = 1) -> None:
        self.assignment, self._seed, self._jobs = assignment, seed, jobs
        self._numbers = itertools.count()
        self._waiting: dict[int, Future[dict[str, str]]] = {}
        self._sending, self._listing = threading.Lock(), threading.Lock()
        self._stopped: str | None = None  # why the container will send no more replies

    def __enter__(self) -> "ContainerJudge":
        self._engine = engine.find_engine()
        image = engine.built_image(self._engine, self.assignment)
        with contextlib.ExitStack() as cleanup:
            self._errors = cleanup.enter_context(tempfile.TemporaryFile())
            self._process = engine.start(self._engine, image, self._errors)
            self._reader = threading.Thread(target=self._read_answers, daemon=True)
            self._reader.start()
            cleanup.callback(self._close)
            files = shipping.assignment_files(self.assignment)
            self._ask(next(self._numbers), files, self._seed, self._jobs)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    def interrupt(self) -> None:
        """Stop grading. Calls of `grade` that are still running raise KitError."""
        self._stop("grading was interrupted")

    def grade(self, submission: Submission, earlier: Result | None = None) -> Result:
        """Grade a submission, or return `earlier` if nothing has changed. This is thread-safe."""
        answer = self._ask(next(self._numbers), "grade", submission, earlier)
        if earlier and not answer["result"]:
            return earlier
        result = Result.from_json(answer["result"])
        inner = result.confinement
        return replace(result, confinement=inner and f"{self._engine}+{inner}")

    def texts_from(
        self, submission: Submission, function: str, calls: Sequence[Args], seconds: float
    ) -> list[str | None]:
        """Call the submission's `function` (MODULE.NAME) with each argument tuple in `calls`.

        Return one string for each call, or None if the call failed or did not return a string.
        """
        answer = self._ask(next(self._numbers), "texts", submission, function, calls, seconds)
        return json.loads(answer["result"])

    def _ask(self, number: int, *request: object) -> dict[str, str]:
        with self._listing:
            if self._stopped:
                raise KitError(self._stopped)
            future = self._waiting[number] = Future()
        assert self._process.stdin
        # If the container has stopped, the reader thread reports the cause.
        with self._sending, contextlib.suppress(OSError, ValueError):
            self._process.stdin.write(pickle.dumps((number, *request)))
            self._process.stdin.flush()
        if "error" in (answer := future.result()):
            raise KitError(answer["error"])
        return answer

    def _read_answers(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines, contextlib.suppress(ValueError):
            for answer in map(json.loads, lines):
                with self._listing:
                    if future := self._waiting.pop(answer["number"], None):
                        future.set_result(answer)
        self._stop(f"the judge's container has stopped ({last_line(self._errors)})")

    def _stop(self, why: str) -> None:
        with self._listing:
            self._stopped = self._stopped or why
            while self._waiting:
                self._waiting.popitem()[1].set_result({"error": self._stopped})

    def _close(self) -> None:
        self.interrupt()
        assert self._process.stdin
        with contextlib.suppress(OSError):
            self._process.stdin.close()
        try:
            self._process.wait(_CLOSING_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._reader.join(_CLOSING_SECONDS)
