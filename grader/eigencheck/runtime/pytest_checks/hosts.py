"""Start the processes that run pytest, and reuse them between runs."""

import contextlib
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import eigencheck
from eigencheck.runtime import encoding
from eigencheck.runtime.threads import WORKER_ENVIRONMENT

_START = (
    "import sys; sys.path.insert(0, sys.argv[1]); import eigencheck; del sys.path[0]; "
    "from eigencheck.runtime.pytest_checks.host import main; main()"
)
# Each run leaks some memory, so a process is replaced after this many.
_RUNS_PER_HOST = 200
# These variables would change what pytest runs, or how it reports a failure.
_IGNORED_VARIABLES = ("PYTEST_", "HYPOTHESIS_", "PYTHONOPTIMIZE", "PYTHONWARNINGS", "BUILD_NUMBER")


class HostEnded(Exception):
    """The process that runs pytest has died or hung. The message is its last error line."""


class HostConnection:
    def __init__(self) -> None:
        self.runs = 0
        self._home = tempfile.TemporaryDirectory(prefix="checks-", ignore_cleanup_errors=True)
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        inherited = {
            name: value
            for name, value in os.environ.items()
            if name != "CI" and not name.startswith(_IGNORED_VARIABLES)
        }
        ours = {
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "HYPOTHESIS_STORAGE_DIRECTORY": str(Path(self._home.name, "hypothesis")),
            "COLUMNS": "88",
        }
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, Path(eigencheck.__file__).resolve().parents[1]],
            cwd=self._home.name,
            env={**inherited, **WORKER_ENVIRONMENT, **ours},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
        )

    def send(self, message: object) -> None:
        assert self._process.stdin
        try:
            encoding.write(self._process.stdin, message)
            self._process.stdin.flush()
        except OSError:
            raise self._ended() from None

    def receive(self) -> Any:
        assert self._process.stdout
        try:
            return encoding.receive(self._process.stdout)
        except encoding.Garbled:
            raise self._ended() from None

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        for stream in (self._process.stdin, self._process.stdout, self._errors):
            with contextlib.suppress(OSError):
                stream and stream.close()
        self._home.cleanup()

    def _ended(self) -> HostEnded:
        self._errors.seek(0)
        words = self._errors.read().decode(errors="replace").strip()
        return HostEnded("it took too long" if "Timeout (" in words else words.rpartition("\n")[2])


class Hosts:
    """A pool of processes that run pytest, one for each thread. They start on first use."""

    def __init__(self) -> None:
        self._idle: list[HostConnection] = []
        self._busy: set[HostConnection] = set()
        self._lock = threading.Lock()

    @contextlib.contextmanager
    def borrowed(self) -> Iterator[HostConnection]:
        with self._lock:
            host = self._idle.pop() if self._idle else HostConnection()
            self._busy.add(host)
        is_reusable = False
        try:
            yield host
            host.runs += 1
            is_reusable = host.runs < _RUNS_PER_HOST
        finally:
            with self._lock:
                self._busy.discard(host)
                if is_reusable:
                    self._idle.append(host)
            if not is_reusable:
                host.close()

    def close(self) -> None:
        """End every process. A run that is under way raises HostEnded."""
        with self._lock:
            idle, self._idle = self._idle, []
            for host in self._busy:
                host.kill()
        for host in idle:
            host.close()
