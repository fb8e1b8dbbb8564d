"""Start the self-check's worker, exchange messages with it, and enforce its limits."""

import contextlib
import os
import queue
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import eigencheck
from eigencheck.runtime import encoding
from eigencheck.runtime.deaths import MAX_THREADS, cause_of_death
from eigencheck.runtime.encoding import Garbled
from eigencheck.runtime.threads import WORKER_ENVIRONMENT
from eigencheck.runtime.timekeeping import Timekeeper
from eigencheck.selfcheck.child import TICK_MARK
from eigencheck.selfcheck.handout_folder import HandoutError
from eigencheck.selfcheck.student_clock import WAITING_FACTOR
from eigencheck.tasks.case import Fault

POLL = 0.03
_SILENCE = 1.0  # after this many seconds without a tick, the code is inside one long C call
# As in grading, nothing else of the handout can be imported.
_START = (
    "import sys; sys.path.insert(0, sys.argv[1]); import eigencheck; del sys.path[0]; "
    "from eigencheck.selfcheck.child import main; main(*sys.argv[2:])"
)
_ENDED = object()


class ChildConnection(Timekeeper):
    """A connection to a child worker that also enforces its limits. Call `await_ready` first."""

    def __init__(
        self, limits: Mapping[str, float], warm: Sequence[str], while_waiting: Callable[[], None]
    ) -> None:
        self.watchdog = self
        self._while_waiting, self._disk = while_waiting, limits["disk_mb"] * 2**20
        self._scratch = tempfile.TemporaryDirectory(
            prefix="self-check-", ignore_cleanup_errors=True
        )
        home = str(Path(eigencheck.__file__).resolve().parents[1])
        sizes = [str(limits["memory_mb"]), str(limits["disk_mb"])]
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, home, *sizes, *warm],
            cwd=self._scratch.name,
            env={**os.environ, **WORKER_ENVIRONMENT},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        self._messages: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._verdict: str | None = None
        self._error_output = self._last_place = ""
        self._last_tick = time.monotonic()
        self._listener = threading.Thread(target=self._read_ticks, daemon=True)
        self._listener.start()
        threading.Thread(target=self._read_messages, daemon=True).start()

    def await_ready(self) -> None:
        try:
            self.receive()
        except Garbled:
            self._stop()
            cause = self._error_output.strip().rpartition("\n")[2] or "its process was ended"
            raise HandoutError(f"The self-check itself could not start: {cause}") from None

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def send(self, *message: object) -> None:
        assert self._process.stdin
        try:
            encoding.write(self._process.stdin, list(message))
            self._process.stdin.flush()
        except OSError as error:
            raise Garbled from error

    def receive(self) -> Any:
        while True:
            try:
                message = self._messages.get(timeout=POLL)
            except queue.Empty:
                # An editor's debugger halts every thread, which would look like being stuck.
                if time.monotonic() > self._last_tick + _SILENCE and "pydevd" not in sys.modules:
                    self.charge(POLL / WAITING_FACTOR)
                self._while_waiting()
                continue
            if message is _ENDED:
                self._messages.put(message)
                raise Garbled
            return message

    def charge(self, seconds: float) -> None:
        super().charge(seconds)
        if self.is_out_of_time:
            self._end_for("timeout")

    def check_limits(self) -> None:
        with contextlib.suppress(OSError, RecursionError):
            files = Path(self._scratch.name).rglob("*")
            if sum(path.lstat().st_size for path in files) >= self._disk:
                self._end_for("disk")
        if self._verdict:
            raise Garbled

    def cause_of_death(self, modules: Collection[str]) -> Fault:
        self._stop()
        words = self._last_place if self._verdict else self._error_output
        return cause_of_death(self._verdict, words, modules)

    def close(self) -> None:
        self._stop()
        assert self._process.stdin
        with contextlib.suppress(OSError):
            self._process.stdin.close()
        with contextlib.suppress(RecursionError):
            self._scratch.cleanup()

    def _end_for(self, verdict: str) -> None:
        self._verdict = self._verdict or verdict
        self._process.kill()

    def _stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._listener.join(_SILENCE)

    def _read_messages(self) -> None:
        assert self._process.stdout
        with self._process.stdout as replies, contextlib.suppress(Garbled, OSError, MemoryError):
            while True:
                self._messages.put(encoding.receive(replies, encoding.MAX_REPLY))
        self._messages.put(_ENDED)

    def _read_ticks(self) -> None:
        assert self._process.stderr
        with self._process.stderr as lines:
            for line in (raw.decode(errors="replace") for raw in lines):
                match line.split():
                    case [mark, used, threads, module, number] if mark == TICK_MARK:
                        self._last_tick = time.monotonic()
                        self._last_place = f'File "{module}.py", line {number}'
                        self.charge(float(used))
                        if int(threads) > MAX_THREADS:
                            self._end_for("threads")
                    case [_, *_] if len(self._error_output) < 2**16:
                        self._error_output += line
