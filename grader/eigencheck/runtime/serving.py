"""Run a worker, which answers the requests that arrive on standard input."""

import contextlib
import faulthandler
import functools
import inspect
import linecache
import mmap
import os
import random
import signal
import sys
import time
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any, NoReturn

import numpy as np

from eigencheck.runtime import encoding, messages, substitutes
from eigencheck.runtime.calling import replies_to
from eigencheck.runtime.judge_calls import JudgeCalls
from eigencheck.runtime.libraries import like
from eigencheck.runtime.messages import Ask, At, Call, Done, Load, Loaded, Place, Setup
from eigencheck.runtime.program import Program, Source
from eigencheck.runtime.proxy.worker_side import WorkerSide
from eigencheck.runtime.repeatable import seeded_generators, set_up_hypothesis
from eigencheck.runtime.statements import Statement
from eigencheck.runtime.surroundings import Surroundings, set_up_like_handout
from eigencheck.tasks.case import Fault

# Outcomes are sent in batches, but often enough to time each call.
_FLUSH_SECONDS = 0.05
MAX_SKIPPED = 50


class Server:
    """The worker's main loop, which reads requests and sends replies.

    It takes over the standard streams, so that a student's prints cannot mix with the replies.
    """

    def __init__(self) -> None:
        self._requests = os.fdopen(os.dup(0), "rb")
        self._replies = os.fdopen(os.dup(1), "wb", buffering=2**16)
        _report_deaths(os.dup(2))
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(nowhere, stream)
        self._judge = JudgeCalls(self._ask_judge)
        self._surroundings = Surroundings(self, self.is_students)
        # The key False holds the student's unchanged program. The key True holds the most recent
        # program with substitutions.
        self._programs: dict[bool, _AnnouncedProgram] = {}

    def run(self) -> NoReturn:
        try:
            encoding.write(self._replies, ["ready", os.getpid()])
            self._replies.flush()
            self._set_up(self._receive())
            while True:
                match request := self._receive():
                    case Load():
                        self._load(request)
                    case messages.Share(module):
                        self._share(module)
                    case _:
                        self._call(request)
        finally:
            os._exit(0)  # without waiting for any thread that the student started

    def is_students(self, frame: FrameType) -> bool:
        return any(program.is_students(frame) for program in list(self._programs.values()))

    def send(self, message: tuple[Any, ...]) -> None:
        encoding.write(self._replies, messages.flatten(message))
        self._replies.flush()

    def write(self, text: str) -> None:
        self.send(messages.Write(text))

    def readline(self) -> str:
        self.send(messages.ReadLine())
        return self._receive().value

    def ask(self, task: str, args: Sequence[Any], dropped_extras: bool) -> Any:
        value = self._judge.stand_in(task, args, dropped_extras)
        wrapped = task in self._programs[True].request.wrappers
        return like(None if wrapped else self._programs[False].returned.get(task), value)

    def _ask_judge(self, ask: Ask) -> messages.Reply:
        self.send(ask)
        return self._receive()

    def _receive(self) -> Any:
        return messages.parse(encoding.receive(self._requests))

    def _set_up(self, setup: Setup) -> None:
        self._setup = setup
        self._sources = {name: Source(f"{name}.py", text) for name, text in setup.texts.items()}
        files = {}
        for source in self._sources.values():
            # The debugger and warnings quote these lines.
            entry = (len(source.text), None, source.text.splitlines(True), source.origin)
            for name in (source.origin, os.path.normcase(os.path.abspath(source.origin))):  # noqa: PTH100
                linecache.cache[name] = entry
            others = (text for text in setup.texts.values() if text != source.text)
            # runpy and exec need the file itself, and so does numba's cache.
            if "cache" in source.text or any(source.origin in text for text in others):
                files[source.origin] = source.text.encode()
        set_up_like_handout(files | setup.data)
        if any("hypothesis" in text for text in setup.texts.values()):
            os.environ["HYPOTHESIS_STORAGE_DIRECTORY"] = str(Path(".hypothesis").absolute())
            with contextlib.suppress(ImportError):
                set_up_hypothesis(shrinks=False, derandomize=True)
        self._programs[False] = self._program(Load("", [], {}, {}, False))

    def _program(self, request: Load) -> "_AnnouncedProgram":
        return _AnnouncedProgram(self._sources, self._setup.outline, self, request)

    def _load(self, request: Load) -> None:
        if substituted := bool(request.stand_ins or request.wrappers):
            self._programs[True] = self._program(request)
        program = self._programs[substituted]
        program.skips = {place: Fault(*fault) for place, fault in request.skips}
        known = len(program.skipped)
        _start_clean()
        with (
            program.importable(),
            self._surroundings.lent(self._setup.debug and not substituted) as out,
        ):
            program.load(request.module)
        self.send(Loaded(list(map(astuple, program.skipped[known:][:MAX_SKIPPED])), out.text))

    def _call(self, request: Call) -> None:
        program = self._programs[request.substituted]
        flushed, self._judge = time.monotonic(), JudgeCalls(self._ask_judge)
        _start_clean()
        given = [self._implementation(*each) for each in request.implementations]
        with seeded_generators(random.Random(0)) if given else contextlib.nullcontext():
            replies = replies_to(request, program, self._surroundings, given)
            for count, reply in enumerate(replies, 1):
                encoding.write(self._replies, messages.flatten(reply))
                # If the next family hangs, the judge must already have this family's outcomes.
                if count in request.family_starts or time.monotonic() - flushed > _FLUSH_SECONDS:
                    self._replies.flush()
                    flushed = time.monotonic()
        self.send(Done(sorted(program.wrapped)))

    def _implementation(self, name: str, parameters: list[str]) -> substitutes.Function:
        """Return a function for a student's check to test. Its calls run in the judge."""
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        signature = inspect.Signature([inspect.Parameter(each, kind) for each in parameters])

        def implementation(*args: Any, **keywords: Any) -> Any:
            return like(None, self._judge.call(name, signature.bind(*args, **keywords).args))

        implementation.__name__ = implementation.__qualname__ = name
        return implementation

    def _share(self, module: str) -> None:
        program = self._programs[False]
        side = WorkerSide(self._exchange, program, module)
        _start_clean()
        with program.importable(), self._surroundings.lent(), side.connected():
            message = b""
            while request := self._exchange(message):
                message = side.answer(request)
        self.send(Done([]))

    def _exchange(self, data: bytes) -> bytes:
        size = encoding.MAX_REPLY // 2
        *start, end = [data[at : at + size] for at in range(0, len(data) or 1, size)]
        for part in start:
            self.send(messages.Part(part))
        return self._ask_judge(Ask("", [end], False)).value


class _AnnouncedProgram(Program):
    """A program that reports each statement before it runs.

    If the statement kills the worker, the next worker can skip it.
    """

    interrupts = ()

    def __init__(
        self,
        sources: Mapping[str, Source],
        outline: Mapping[str, Sequence[str]],
        server: Server,
        request: Load,
    ) -> None:
        absent = {task.partition(".")[0]: Source("", "") for task in request.stand_ins}
        super().__init__({**absent, **sources}, outline)
        self.request = request
        self.skips: Mapping[Place, Fault] = {}
        self.wrapped: set[str] = set()
        # Freed when memory runs out, so that the error can still be reported.
        self._reserve = mmap.mmap(-1, 2**23)
        self._server = server
        self._placed: dict[tuple[str, str], object] = {}
        self._counts: Counter[str] = Counter()
        self._running: list[Place] = []

    @contextlib.contextmanager
    def running(self, module: str, statement: Statement) -> Iterator[Fault | None]:
        if statement.is_inert:
            yield None
            return
        self._counts[module] += 1
        place = (module, self._counts[module])
        self._running.append(place)
        self._server.send(At(*place))
        try:
            yield self.skips.get(place)
        finally:
            self._running.pop()
            if self._running:
                self._server.send(At(*self._running[-1]))

    def ran(self, module: str, namespace: dict[str, Any]) -> None:
        # After every statement, so that aliases and imports pick up the substitute too.
        for task in {**self.request.stand_ins, **self.request.wrappers}:
            home, _, name = task.partition(".")
            own = namespace.get(name)
            is_new = own is None or own is not self._placed.get((module, name))
            is_due = is_new and (callable(own) or own is None) and self._is_home(module, home)
            if is_due and (substitute := self._substitute(task, own)):
                namespace[name] = self._placed[module, name] = substitute
                self.defined(module, name)

    def module(self, name: str) -> ModuleType | None:
        self.load(name)
        return self._modules.get(name)

    def why_absent(self, module: str, name: str) -> Fault:
        return self.call(module, name, ()).fault or Fault("missing", name)

    def fault_of(self, error: BaseException) -> Fault:
        return self._fault(error)

    def settings_of(self, module: str) -> contextlib.AbstractContextManager[object]:
        return self._settings[module].applied()

    def _is_home(self, module: str, home: str) -> bool:
        """Return whether `module` has the same code as `home`.

        One notebook may hold several modules.
        """
        ours, theirs = self.sources.get(module), self.sources.get(home)
        return module == home or bool(ours and theirs and ours.text and ours.text == theirs.text)

    def _substitute(self, task: str, own: Any) -> substitutes.Function | None:
        request = self.request
        if task in request.stand_ins:
            ask = functools.partial(self._server.ask, task)
            other = substitutes.stand_in(own, request.stand_ins[task], ask, request.follow_extras)
        elif own is None:
            return None
        else:
            other = substitutes.copying_wrapper(
                own, request.wrappers[task], lambda: self.wrapped.add(task)
            )
        # Top-level demo code is not graded, so it still calls the student's function.
        return lambda *args, **keywords: (own if self._running else other)(*args, **keywords)

    def _fault(self, error: BaseException) -> Fault:
        if isinstance(error, MemoryError):
            self._reserve.close()
        return super()._fault(error)


def serve() -> NoReturn:
    Server().run()


def _report_deaths(descriptor: int) -> None:
    """Write a traceback if the worker crashes, exits, or is signalled for a timeout."""
    faulthandler.enable(descriptor, all_threads=False)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGUSR1, descriptor, all_threads=False, chain=True)
    really_exit = os._exit

    def exit_with_traceback(status: int) -> NoReturn:
        faulthandler.dump_traceback(descriptor, all_threads=False)
        really_exit(status)

    os._exit = exit_with_traceback


def _start_clean() -> None:
    """Reset the warning filters, the recursion limit and the random seeds before a task."""
    warnings.resetwarnings()
    warnings.simplefilter("ignore", DeprecationWarning)
    warnings.simplefilter("ignore", PendingDeprecationWarning)
    warnings.simplefilter("ignore", ResourceWarning)
    sys.setrecursionlimit(1000)
    random.seed(0)
    np.random.seed(0)
