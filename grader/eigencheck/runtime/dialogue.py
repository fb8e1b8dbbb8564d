"""Send requests to one worker, and read its replies. serving.py is the worker's side."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import astuple, dataclass, field
from typing import Any, Protocol

from eigencheck.runtime import messages, replies
from eigencheck.runtime.attempt import StandIns, TaskAttempt
from eigencheck.runtime.encoding import Garbled
from eigencheck.runtime.messages import Ask, At, Call, Done, Load, Loaded, Place, Reply, Setup
from eigencheck.runtime.program import Source
from eigencheck.runtime.proxy import MAX_MESSAGE
from eigencheck.runtime.surroundings import Console
from eigencheck.runtime.timekeeping import Allowance, Timekeeper
from eigencheck.tasks.case import Fault, Outcome
from eigencheck.tasks.plain import Plain


class Connection(Protocol):
    """A connection to one worker. It raises Garbled if the worker dies or sends invalid data."""

    @property
    def watchdog(self) -> Timekeeper: ...

    def send(self, *message: object) -> None: ...

    def receive(self) -> Any: ...

    def check_limits(self) -> None:
        """Raise Garbled if the worker has exceeded a limit, so the next call is not blamed."""

    def cause_of_death(self, modules: Collection[str]) -> Fault: ...

    def close(self) -> None: ...


@dataclass(frozen=True)
class Context:
    """The code, data and stand-ins that the workers for one submission can use."""

    sources: Mapping[str, Source]
    data: Mapping[str, bytes] = field(default_factory=dict)
    outline: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # None if the reference is not available, as in the self-check. A call of a stand-in is then
    # recorded, but returns no value.
    stand_ins: StandIns | None = None
    console: Console | None = None


class Dialogue:
    """Sends requests to one worker.

    Each request raises Garbled if the worker dies, exceeds a limit or sends invalid data.
    """

    def __init__(self, worker: Connection, context: Context, allowance: Allowance) -> None:
        """Start a dialogue. `allowance` is the time budget of the whole submission."""
        # The top-level statement that the worker started most recently.
        self.place: Place | None = None
        self.close = worker.close
        self._worker, self._context, self._allowance = worker, context, allowance
        self._sources = context.sources
        self._is_set_up = False
        # The worker keeps the unchanged modules, and one copy with an attempt's substitutions.
        self._loaded: set[str] = set()
        self._loaded_for: TaskAttempt | None = None

    def load(
        self, module: str, attempt: TaskAttempt | None, skips: Mapping[Place, Fault], seconds: float
    ) -> tuple[list[Fault], str]:
        """Load a module for `attempt`. Return the newly skipped statements and the printed text."""
        substituted = attempt if attempt and attempt.substitutions else None
        if (self._loaded_for is substituted) if substituted else (module in self._loaded):
            return [], ""
        worker, self.place = self._worker, None
        request = Load(module, [(at, astuple(fault)) for at, fault in skips.items()], {}, {}, False)
        if substituted:
            substitutions, judge = substituted.substitutions, self._context.stand_ins
            request = request._replace(
                stand_ins={
                    task: judge.parameters(task) if judge else []
                    for task in substitutions.stand_ins
                },
                wrappers=dict(substitutions.wrappers),
                follow_extras=substitutions.follow_extras,
            )
        with worker.watchdog.timing(step := Allowance(seconds), self._allowance):
            self._set_up()
            self._send(request)
            while True:
                match self._receive():
                    case At(str(name), int(number)) if number in self._numbers_in(name):
                        worker.check_limits()
                        self.place, step.seconds = (name, number), seconds
                    case Loaded(list(skipped), str(printed)):
                        break
                    case _:
                        raise Garbled
        worker.check_limits()
        if substituted:
            self._loaded_for = substituted
        else:
            self._loaded.add(module)
        return [replies.read_fault(fields, self._sources) for fields in skipped[:50]], printed

    def call(self, attempt: TaskAttempt, request: Call, outcomes: list[Outcome]) -> None:
        """Send a call, and append each result to `outcomes` as it arrives.

        If the worker dies, `outcomes` still holds the results that arrived before.
        """
        worker, count = self._worker, len(request.arguments)
        last_asked: dict[int, Plain] = {}
        step = Allowance(attempt.seconds)
        with worker.watchdog.timing(step, attempt.allowance, self._allowance):
            self._send(request)
            while True:
                match reply := self._receive():
                    case messages.Returned() if len(outcomes) < count:
                        if worker.watchdog.is_out_of_time:
                            worker.check_limits()  # now, or a later family would be blamed
                        outcomes.append(replies.read_outcome(reply, self._sources, attempt.task))
                        attempt.note(reply, request.arguments[len(outcomes) - 1])
                        step.seconds = attempt.seconds
                    case messages.Traced(str(), str()) if request.trace:
                        attempt.traced = reply
                    case Ask(str(task), list(), bool()) if attempt.may_ask(task):
                        self._stand_in(attempt, reply, last_asked)
                    case At():
                        pass  # the function has imported a module by a computed name
                    case Done(list(wrapped)) if replies.is_complete(outcomes, count):
                        attempt.wrapped |= {
                            t for t, _ in attempt.substitutions.wrappers if t in wrapped
                        }
                        break
                    case _:
                        raise Garbled
        worker.check_limits()

    def relay(self, message: messages.Share | Reply, *allowances: Allowance) -> bytes:
        """Send a proxy message to the worker, and return its next message as raw bytes."""
        data = b""
        with self._worker.watchdog.timing(*allowances, self._allowance):
            self._send(message)
            while len(data) <= MAX_MESSAGE:
                match self._receive():
                    case messages.Part(bytes(part)):
                        data += part
                    case Ask("", [bytes(part)], False):
                        return data + part
                    case Done() if message == Reply(None):
                        return b""
                    case At():
                        pass
                    case _:
                        break
        raise Garbled

    def check_limits(self) -> None:
        self._worker.check_limits()

    def cause_of_death(self) -> Fault:
        fault = self._worker.cause_of_death(self._sources)
        # The fault comes from the worker's error output, so it cannot be trusted.
        return replies.read_fault(astuple(fault), self._sources)

    def _set_up(self) -> None:
        if not self._is_set_up:
            context, self._is_set_up = self._context, True
            texts = {name: source.text for name, source in self._sources.items()}
            outline = {module: list(names) for module, names in context.outline.items()}
            self._send(Setup(texts, dict(context.data), outline, context.console is not None))

    def _send(self, message: tuple[Any, ...]) -> None:
        self._worker.send(*messages.flatten(message))

    def _receive(self) -> Any:
        """Return the next message, after handling any debugger input and output."""
        while True:
            match message := messages.parse(self._worker.receive()), self._context.console:
                case messages.Write(str(text)), console if console:
                    console.write(text)
                case messages.ReadLine(), console if console:
                    self._send(Reply(console.readline()))
                case _:
                    return message

    def _stand_in(self, attempt: TaskAttempt, ask: Ask, last: dict[int, Plain]) -> None:
        attempt.asked.add(ask.task)
        judge = attempt.implementations or self._context.stand_ins
        if judge is None:
            self._send(Reply(None, "it has no stand-in here"))
            return
        if len(ask.arguments) != len(judge.parameters(ask.task)):
            raise Garbled
        if ask.dropped_extras:
            attempt.dropped_extras.add(ask.task)
        self._send(self._worker.watchdog.charge_for(_answer, judge, ask, last))

    def _numbers_in(self, module: str) -> range:
        """Return the valid statement numbers of a module.

        The numbers of skipped statements reach the worker that makes the feedback. Without a limit,
        a student could encode secret inputs in those numbers.
        """
        return range(len(self._sources[module].text) + 1 if module in self._sources else 0)


def _answer(judge: StandIns, ask: Ask, last: dict[int, Plain]) -> Reply:
    """Run a stand-in for the worker, and return the reply.

    `last` stores the previous call's arguments, because the worker does not resend a large argument
    that is unchanged.
    """
    for at, new in enumerate(ask.arguments):
        if not isinstance(new, bytes):
            last[at] = replies.read_plain(new)
    return judge.answer(ask.task, list(map(last.get, range(len(ask.arguments)))))
