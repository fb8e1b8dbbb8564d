"""Choose a method of confinement that works on this machine, and start workers with it."""

import contextlib
import errno
import os
import sys
import tempfile
import threading
import time
import weakref
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from eigenlings import sandbox
from eigenlings.content.assignment import Assignment
from eigenlings.content.curriculum import solution_path
from eigenlings.content.settings import FILE_NAME
from eigenlings.errors import KitError
from eigenlings.judge import scratch
from eigenlings.judge.connection import MachineTrouble, WorkerConnection
from eigenlings.judge.launchers import Launcher, PlainLauncher, SandboxLauncher, Unavailable
from eigenlings.worker import requests

T = TypeVar("T")
# Seconds to wait before each retry. By then, another worker that fills the disk has been stopped.
_PAUSES = (0.5, 2)
_SHORTAGES = (errno.ENOSPC, errno.EDQUOT, errno.ENOMEM, errno.EMFILE, errno.ENFILE, errno.EAGAIN)


class NoSandbox(KitError):
    """No method of confinement works on this machine."""

    def __str__(self) -> str:
        return (
            f"there is no sandbox here ({self.args[0]}). It needs Linux with libseccomp, and one "
            "of Landlock, user namespaces and root. With Docker or Podman installed, pass "
            "--container; or, if you trust the code with all your files, pass --no-sandbox "
            f"(for nbgrader, set container = true or sandbox = false in {FILE_NAME})"
        )


class Workers:
    """A context manager that starts workers.

    Call `confine` before the first `connect`. `confine` blocks until the fork server is ready, so
    do any other preparation first.
    """

    def __init__(
        self, assignment: Assignment, private: Iterable[Path], preloads: Sequence[str]
    ) -> None:
        """Set up the workers. They cannot read the paths in `private`."""
        self.confinement: str | None = None  # the method in use
        self._assignment, self._preloads = assignment, list(preloads)
        curriculum = assignment.curriculum
        solution = curriculum.file(solution_path(assignment.modules[0]))
        self._private = [path.resolve() for path in (solution, *private, *curriculum.roots)]
        self._connections: weakref.WeakSet[WorkerConnection] = weakref.WeakSet()
        self._lock = threading.Lock()
        self._interrupted = False

    def __enter__(self) -> "Workers":
        if self._assignment.sandbox and sys.platform != "linux":
            raise NoSandbox("this is not Linux")
        self._refuse_full_disk(Path(tempfile.gettempdir()))
        self._cleanup = contextlib.ExitStack()
        self._launcher = self._start(sandbox.methods()[0] if self._assignment.sandbox else None)
        return self

    def __exit__(self, *exception: object) -> None:
        self.interrupt()
        self._cleanup.close()

    def confine(self) -> None:
        """Choose the first method that passes its self-test, or raise NoSandbox."""
        causes: dict[str, list[str]] = {}
        for method in sandbox.methods() if self._assignment.sandbox else ():
            if causes:
                self._launcher = self._start(method)
            assert isinstance(self._launcher, SandboxLauncher)
            try:
                self._launcher.await_server()
            except Unavailable as cause:
                self._refuse_shortage(str(cause))
                causes.setdefault(str(cause), []).append(method)
                self._cleanup.close()
            else:
                self.confinement = method
                return
        if causes:
            raise NoSandbox("; ".join(f"{', '.join(m)}: {why}" for why, m in causes.items()))

    def connect(self, libraries: Sequence[str]) -> WorkerConnection:
        self.refuse_if_interrupted()
        connection = WorkerConnection(self._launcher, libraries, self._assignment.limits)
        with self._lock:
            self._connections.add(connection)
            if self._interrupted:
                connection.watchdog.stop()
        return connection

    def run_with_retries(self, job: Callable[[], T]) -> T:
        """Run `job`, and retry it if the machine runs out of a resource.

        If every attempt fails, this raises KitError for a full disk, and otherwise MachineTrouble.
        """
        for pause in _PAUSES:
            with contextlib.suppress(MachineTrouble):
                return self._run(job)
            time.sleep(pause)
        try:
            return self._run(job)
        except MachineTrouble:
            self._refuse_full_disk(self._launcher.scratches)
            raise

    def interrupt(self) -> None:
        """Kill every worker, and start no more."""
        with self._lock:
            self._interrupted = True
            connections = list(self._connections)
        for connection in connections:
            connection.watchdog.stop()

    def refuse_if_interrupted(self) -> None:
        if self._interrupted:
            raise KitError("grading was interrupted")

    def _run(self, job: Callable[[], T]) -> T:
        try:
            return job()
        except OSError as error:
            if error.errno in _SHORTAGES:
                raise MachineTrouble(
                    f"the machine ran out of a resource ({error.strerror})"
                ) from error
            raise

    def _start(self, method: str | None) -> Launcher:
        limits, libraries = self._assignment.limits, [*self._assignment.curriculum.libraries]
        with contextlib.ExitStack() as cleanup:
            folder = tempfile.TemporaryDirectory(prefix="eigenlings-", ignore_cleanup_errors=True)
            home = Path(cleanup.enter_context(folder)).resolve()
            launcher: Launcher
            if method:
                sizes = limits.memory_mb, limits.disk_mb
                private = [*self._private, home]
                request = requests.Prepare(method, libraries, private, *sizes, self._preloads)
                launcher = SandboxLauncher(home, request)
            else:
                launcher = PlainLauncher(home, limits.memory_mb)
            cleanup.callback(launcher.close)
            self._cleanup.push(cleanup.pop_all())
        return launcher

    def _refuse_full_disk(self, folder: Path) -> None:
        allowed = self._assignment.limits.disk_mb
        if not scratch.can_take(folder, allowed * 2**20):
            raise KitError(
                f"the disk of {tempfile.gettempdir()} is nearly full, or over a quota, and a "
                f"submission may write {allowed:g} MB there; free some space, or set TMPDIR to "
                "another folder, and run this again"
            )

    def _refuse_shortage(self, cause: str) -> None:
        """Raise KitError if the sandbox failed only because memory or disk space ran out."""
        if any(os.strerror(number) in cause for number in _SHORTAGES):
            raise KitError(
                f"the sandbox could not start in {tempfile.gettempdir()} ({cause}); free some "
                "space or memory, or set TMPDIR to another folder, and run this again"
            )
