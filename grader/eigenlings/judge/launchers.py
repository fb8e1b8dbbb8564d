"""Start a worker, either as a sandboxed fork of the fork server or as a new plain process."""

import contextlib
import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO, Protocol

from eigencheck.runtime.threads import WORKER_ENVIRONMENT
from eigenlings.errors import KitError
from eigenlings.worker import requests

# What Python and BLAS need to start. No other variable reaches a worker.
_KEPT = ("SYSTEMROOT", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


class Launcher(Protocol):
    scratches: Path  # the parent of the workers' scratch folders

    def launch(
        self, streams: Sequence[int], scratch: Path, libraries: Sequence[str]
    ) -> Callable[[], None]:
        """Start a worker on these standard streams, and return a function that kills it."""

    def check(self) -> None:
        """Raise KitError if the launcher has failed, so that the student is not blamed."""

    def close(self) -> None: ...


class PlainLauncher:
    def __init__(self, home: Path, memory_mb: float) -> None:
        self.scratches, self._environment = home, _environment(home)
        self._memory_mb = memory_mb

    def launch(
        self, streams: Sequence[int], scratch: Path, libraries: Sequence[str]
    ) -> Callable[[], None]:
        arguments = [str(os.getpid()), str(self._memory_mb), *libraries]
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "eigenlings.worker", *arguments],
            stdin=streams[0],
            stdout=streams[1],
            stderr=streams[2],
            cwd=scratch,
            env=self._environment,
            start_new_session=True,
        )

        def end() -> None:
            if sys.platform != "win32" and process.returncode is None:
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            process.wait()

        return end

    def check(self) -> None:
        pass

    def close(self) -> None:
        pass


class Unavailable(Exception):
    """A method of confinement is missing on this machine, or failed its self-test."""


class SandboxLauncher:
    def __init__(self, home: Path, request: requests.Prepare) -> None:
        """Start the fork server in the background. Call `await_server` before `launch`."""
        self._lock = threading.Lock()
        self._errors = tempfile.TemporaryFile(dir=home)  # noqa: SIM115
        self._control, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._send(request)
        with theirs:
            self._server = subprocess.Popen(
                [sys.executable, "-P", "-m", "eigenlings.worker.fork_server"],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=self._errors,
                cwd=home,
                env=_environment(home),
                start_new_session=True,
            )

    def await_server(self) -> None:
        """Wait until the server's sandbox has passed its self-test, or raise Unavailable."""
        with contextlib.suppress(ConnectionError):
            while not is_readable(self._control.fileno(), 0.1) and self._server.poll() is None:
                pass
            if self._server.poll() is None and (reply := self._control.recv(requests.MAX_BYTES)):
                self.scratches = requests.decode(reply).scratches
                return
        if self._server.wait() == -signal.SIGKILL:
            raise KitError("the sandbox's server was killed; free some memory, and run this again")
        raise Unavailable(last_line(self._errors))

    def launch(
        self, streams: Sequence[int], scratch: Path, libraries: Sequence[str]
    ) -> Callable[[], None]:
        self._send(requests.Start(scratch.name, list(libraries)), streams)
        once = threading.Lock()

        def end() -> None:
            if once.acquire(blocking=False):
                self._send(requests.Release(scratch.name))

        return end

    def check(self) -> None:
        # A prepared server sends nothing, so a readable socket means that the server has exited.
        # `poll` cannot detect the exit in a fork of the judge, because the fork is not the server's
        # parent.
        if is_readable(self._control.fileno(), 0.01):
            cause = last_line(self._errors, "it was killed; free some memory, and run this again")
            raise KitError(f"the sandbox's server has stopped ({cause})")

    def close(self) -> None:
        self._control.close()
        # Give the server time to remove its mounts, even if it is busy.
        for seconds, stop in ((0.5, self._server.terminate), (30, self._server.kill)):
            try:
                self._server.wait(seconds)
            except subprocess.TimeoutExpired:
                stop()
        self._server.wait()
        self._errors.close()

    def _send(self, request: object, streams: Sequence[int] = ()) -> None:
        # If the server has ended, the worker never starts, and `check` reports the cause.
        with self._lock, contextlib.suppress(OSError):
            socket.send_fds(self._control, [requests.encode(request)], streams)


def is_readable(descriptor: int, seconds: float) -> bool:
    """Return whether the descriptor has data or is closed within `seconds`. Not for Windows."""
    poller = select.poll()
    poller.register(descriptor, select.POLLIN)
    return bool(poller.poll(1000 * seconds))


def last_line(errors: IO[bytes], otherwise: str = "it gave no reason") -> str:
    errors.seek(0)
    lines = errors.read(2**16).decode(errors="replace").strip().splitlines()
    return lines[-1] if lines else otherwise


def _environment(home: Path) -> dict[str, str]:
    import_path = [Path(entry).absolute() for entry in sys.path]
    return {
        **{name: os.environ[name] for name in _KEPT if name in os.environ},
        **WORKER_ENVIRONMENT,
        **dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR", "MPLCONFIGDIR"], str(home)),
        "PATH": os.defpath,
        "PYTHONPATH": os.pathsep.join(str(path) for path in import_path if path != Path.cwd()),
        # Make glibc reuse the memory of freed arrays. Getting it from the kernel again is slow.
        "MALLOC_MMAP_THRESHOLD_": str(2**24),
        "MALLOC_TRIM_THRESHOLD_": str(2**25),
    }
