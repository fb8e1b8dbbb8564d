"""Answer the judge's requests, which come on standard input."""

import builtins
import faulthandler
import os
import pdb
import random
import signal
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Collection, Sequence
from dataclasses import astuple
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from eigencheck.by_hand import Ban
from eigencheck.case import Fault
from eigencheck.plain import Plain, to_plain
from eigencheck.work import Source
from eigenlings import wire
from eigenlings.worker.containers import like
from eigenlings.worker.supervised_work import Place, SupervisedWork

# Outcomes go out in batches, yet often enough for the judge to time each call.
_FLUSH_SECONDS = 0.02


class Server:
    def __init__(self) -> None:
        self._requests = os.fdopen(os.dup(0), "rb")
        self._replies = os.fdopen(os.dup(1), "wb", buffering=2**16)
        self._asking = threading.Lock()
        self._sources: dict[str, Source] = {}
        self._last_asked: dict[tuple[str, int], Plain] = {}
        self._own_work: SupervisedWork | None = None
        self._work: SupervisedWork

    def run(self, self_test: Callable[..., list[str]] | None) -> None:
        handlers: dict[str, Callable[..., None]] = {"load": self.load, "call": self.call}
        self._send("ready", os.getpid())
        while True:
            kind, *details = wire.receive(self._requests)
            _start_clean()
            if kind == "sources":
                self._sources = {name: Source(f"{name}.py", text) for name, text in details}
                _furnish(self._sources.values())
            elif kind == "self-test" and self_test:
                self._send("flaws", self_test(*details))
            else:
                handlers[kind](*details)

    def load(
        self, module: str, skips: list[tuple[Place, Sequence[Any]]], stand_ins: dict[str, list[str]]
    ) -> None:
        """Make `module` ready, in the work that the next calls go to."""
        if stand_ins or self._own_work is None:
            self._work = SupervisedWork(self._sources, self._announce, stand_ins, self._ask)
            self._own_work = self._own_work if stand_ins else self._work
        else:
            self._work = self._own_work
        self._work.skips = {place: Fault(*fault) for place, fault in skips}
        known = len(self._work.skipped)
        with self._work.importable():
            self._work.load(module)
        self._send("loaded", [astuple(fault) for fault in self._work.skipped[known:][:50]])

    def call(self, task: str, needs: list[str], bans: list[Sequence[Any]], calls: bytes) -> None:
        module, _, function = task.partition(".")
        for need in needs:
            self._work.function(*need.split("."))  # takes its name back from demo code
        outcomes = self._work.call_each(
            module, function, wire.unpack(calls), [Ban(*ban) for ban in bans]
        )
        flushed, self._last_asked = time.monotonic(), {}
        with self._work.importable():
            for outcome in outcomes:
                fault = outcome.fault
                message = ["outcome", outcome.value, fault and astuple(fault)]
                wire.write(self._replies, [*message, outcome.changed_arguments])
                if fault and fault.is_final:
                    break
                if time.monotonic() - flushed > _FLUSH_SECONDS:
                    self._replies.flush()
                    flushed = time.monotonic()
        self._send("done")

    def _announce(self, place: Place) -> None:
        self._send("at", *place)

    def _ask(self, task: str, args: Sequence[Any], dropped: bool) -> Any:
        with self._asking:
            # A descent passes the same large P at every step: True stands for "as last time".
            plain, last = list(map(to_plain, args)), self._last_asked
            self._last_asked = {(task, index): value for index, value in enumerate(plain)}
            repeated = [_equal(value, last.get(key)) for key, value in self._last_asked.items()]
            sent = [same or new for same, new in zip(repeated, plain, strict=True)]
            self._send("ask", task, sent, dropped)
            refusal, value = wire.receive(self._requests)
        if refusal:
            raise ValueError(refusal)
        module, _, function = task.partition(".")
        return like(self._own_work and self._own_work.returned.get((module, function)), value)

    def _send(self, *message: object) -> None:
        wire.write(self._replies, list(message))
        self._replies.flush()


def serve(self_test: Callable[..., list[str]] | None = None) -> NoReturn:
    server = Server()
    _report_deaths(os.dup(2))
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = os.getcwd()  # noqa: PTH109
    sys.breakpointhook = pdb.set_trace = lambda *args, **keywords: None
    builtins.display = print  # type: ignore[attr-defined]  # notebooks have it built in
    try:
        server.run(self_test)
    finally:
        os._exit(0)


def _report_deaths(descriptor: int) -> None:
    """Leave a traceback on a crash, on an exit, and when the judge says that time is up."""
    faulthandler.enable(descriptor, all_threads=False)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGUSR1, descriptor, all_threads=False, chain=True)
    really_exit = os._exit

    def exit_with_traceback(status: int) -> NoReturn:
        faulthandler.dump_traceback(descriptor, all_threads=False)
        really_exit(status)

    os._exit = exit_with_traceback


def _furnish(sources: Collection[Source]) -> None:
    """Give the scratch folder what code may count on in a handout."""
    Path("figures").mkdir()
    for source in sources:
        if any(source.origin in other.text for other in sources if other is not source):
            Path(source.origin).write_text(source.text, encoding="utf-8")


def _start_clean() -> None:
    """Undo what one task may have done to the next, and make chance repeat itself."""
    for name, number in (("stdout", 1), ("stderr", 2)):
        stream = getattr(sys, name)
        if getattr(stream, "errors", None) != "backslashreplace" or stream.closed:
            fresh = os.fdopen(number, "w", -1, "utf-8", "backslashreplace", closefd=False)
            setattr(sys, name, fresh)
    warnings.resetwarnings()
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(1000)
    random.seed(0)
    np.random.seed(0)
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


def _equal(new: Plain, old: Plain) -> bool:
    return isinstance(new, np.ndarray) and isinstance(old, np.ndarray) and np.array_equal(new, old)
