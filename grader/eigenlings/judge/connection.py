"""Start one worker, exchange messages with it, and report why it died."""

import contextlib
import os
import secrets
import sys
import tempfile
import time
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from eigencheck.runtime import encoding
from eigencheck.runtime.deaths import cause_of_death
from eigencheck.tasks.case import Fault
from eigenlings.content.assignment import Limits
from eigenlings.errors import KitError
from eigenlings.forking import widen
from eigenlings.judge import scratch
from eigenlings.judge.launchers import Launcher, is_readable, last_line
from eigenlings.judge.watchdog import Watchdog

_START_SECONDS = 300


class MachineTrouble(KitError):
    """A worker may have failed because of the machine, so its results must be discarded."""


class WorkerConnection:
    """A connection to one worker.

    `send` and `receive` raise Garbled if the worker is dead or its reply is invalid.
    """

    def __init__(self, launcher: Launcher, libraries: Sequence[str], limits: Limits) -> None:
        self._launcher, self._sending, self._receiving = launcher, False, False
        with contextlib.ExitStack() as cleanup:
            folder = Path(tempfile.mkdtemp(secrets.token_hex(), dir=launcher.scratches))
            cleanup.callback(_remove, folder)
            self._error_output = cleanup.enter_context(
                tempfile.TemporaryFile(dir=launcher.scratches)
            )
            (their_input, requests), (replies, their_output) = os.pipe(), os.pipe()
            widen(requests)
            self._requests = os.fdopen(requests, "wb")
            cleanup.callback(self._close_requests)
            self._replies = cleanup.enter_context(os.fdopen(replies, "rb", buffering=2**16))
            try:
                streams = [their_input, their_output, self._error_output.fileno()]
                end = launcher.launch(streams, folder, libraries)
            finally:
                os.close(their_input)
                os.close(their_output)
            cleanup.callback(end)
            pid = self._await_ready()
            self.watchdog = Watchdog(pid, folder, limits, streams[2], end, self._waits_for_worker)
            cleanup.callback(self.watchdog.stop)
            self.close = cleanup.pop_all().close

    def send(self, *message: object) -> None:
        self._sending = True
        try:
            encoding.write(self._requests, list(message))
            self._requests.flush()
        except OSError as error:
            raise encoding.Garbled from error
        finally:
            self._sending = False

    def receive(self) -> Any:
        self._receiving = True
        try:
            message = encoding.receive(self._replies, encoding.MAX_REPLY)
        finally:
            self._receiving = False
        self.watchdog.messages += 1
        return message

    def check_limits(self) -> None:
        """Raise Garbled if the worker has exceeded a limit.

        Checking now prevents the next call from being blamed for what an earlier call did.
        """
        if self.watchdog.has_verdict():
            raise encoding.Garbled
        self._check_machine()

    def cause_of_death(self, modules: Collection[str]) -> Fault:
        """Stop the worker, and return why it died and at which line of `modules`."""
        self.watchdog.stop()
        self._launcher.check()
        self._check_machine()
        self._error_output.seek(0)
        output = self._error_output.read(2**16).decode(errors="replace")
        return cause_of_death(self.watchdog.verdict, output, modules)

    def _check_machine(self) -> None:
        if self.watchdog.trouble and self.watchdog.verdict != "disk":
            raise MachineTrouble(self.watchdog.trouble)

    def _waits_for_worker(self) -> bool:
        if self._receiving:
            return sys.platform == "win32" or not is_readable(self._replies.fileno(), 0)
        return self._sending

    def _await_ready(self) -> int:
        # Under gVisor, the pipe never closes if the server dies before it receives the pipe.
        deadline = time.monotonic() + _START_SECONDS
        while sys.platform != "win32" and not is_readable(self._replies.fileno(), 0.5):
            self._launcher.check()
            if time.monotonic() > deadline:
                raise KitError(f"a worker did not start within {_START_SECONDS} seconds")
        try:
            return encoding.receive(self._replies)[1]  # no student's code has run yet
        except encoding.Garbled:
            self._launcher.check()
            raise KitError(f"a worker did not start ({last_line(self._error_output)})") from None

    def _close_requests(self) -> None:
        with contextlib.suppress(OSError):  # the worker may not have read every request
            self._requests.close()


def _remove(folder: Path) -> None:
    # A worker that is being killed may still create a file, which makes this fail. The folder is
    # then removed later, with its parent.
    with contextlib.suppress(OSError):
        scratch.remove(folder)
