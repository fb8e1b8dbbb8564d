"""Run one submission's functions in a worker, and in a new one whenever that dies."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, dataclass, field

from eigencheck.case import Case, Fault, Outcome
from eigencheck.plain import Plain
from eigencheck.task import CALLS_PER_TASK, Task
from eigencheck.work import STATEMENT_SECONDS, Source
from eigenlings import curriculum, wire
from eigenlings.judge import stand_ins
from eigenlings.judge.connection import Connection
from eigenlings.judge.replies import read_fault, read_plain
from eigenlings.judge.watchdog import Allowance
from eigenlings.settings import Limits

Place = tuple[str, int]


@dataclass
class Attempt:
    """One go at a task, in which the judge answers for the prerequisites in `helped`."""

    task: Task
    allowance: Allowance
    helped: Sequence[Task] = ()
    asked: set[str] = field(default_factory=set)
    # The code passed a prerequisite more arguments than the judge's version takes.
    dropped_arguments: bool = False
    last_arguments: dict[int, Plain] = field(default_factory=dict)


class Runner:
    def __init__(
        self, connect: Callable[[], Connection], sources: Mapping[str, Source], limits: Limits
    ) -> None:
        self.allowance = Allowance(limits.submission_seconds)
        # Whether anything happened that could go otherwise another time.
        self.unrepeatable = False
        self._connect, self._sources, self._factor = connect, sources, limits.time_factor
        self._connection: Connection | None = None
        self._loaded: object = None
        self._served: set[Task] = set()
        self._skips: dict[Place, Fault] = {}

    def attempt(self, task: Task, helped: Sequence[Task] = ()) -> Attempt:
        return Attempt(task, Allowance(CALLS_PER_TASK * task.seconds * self._factor), helped)

    def close(self) -> None:
        """End the worker. The next one starts with no memory and no file of this one's."""
        if self._connection:
            self._connection.close()
        self._connection, self._loaded, self._served = None, None, set()

    def load(self, module: str, helped: Sequence[Task] = ()) -> list[Fault] | Fault:
        """The top-level statements that were skipped, or why the module cannot be loaded."""
        parameters = {task.id: list(curriculum.parameters(task)) for task in helped}
        while self.allowance.seconds > 0:
            places: list[Place] = []
            try:
                return self._load(module, parameters, places)
            except wire.Garbled:
                fault = self._bury()
            if not places or places[-1] in self._skips:
                return fault
            self._skips[places[-1]] = fault
        return Fault("timeout")

    def run(self, attempt: Attempt, cases: Sequence[Case], packed: bytes) -> list[Outcome]:
        """Outcomes of `cases`, whose arguments `packed` holds. A final fault cuts them short."""
        shared = bool(self._served - {attempt.task})
        outcomes = self._run(attempt, len(cases), packed)
        fault = outcomes[-1].fault
        if fault and (fault.kind == "died" or fault.name == "MemoryError"):
            self.close()
            if shared:  # an earlier task may have left the worker in that state
                return self.run(attempt, cases, packed)
        return outcomes

    def _run(self, attempt: Attempt, count: int, packed: bytes) -> list[Outcome]:
        task, outcomes = attempt.task, list[Outcome]()
        wanted = (task.module, attempt if attempt.helped else None)
        if self.allowance.seconds <= 0:
            self.unrepeatable = True
            return [Outcome(fault=Fault("timeout"))]
        if self._loaded != wanted and isinstance(
            fault := self.load(task.module, attempt.helped), Fault
        ):
            return [Outcome(fault=fault)]
        self._loaded = wanted
        self._served.add(task)
        try:
            self._call(attempt, count, packed, outcomes)
        except wire.Garbled:
            return [*outcomes[: count - 1], Outcome(fault=self._bury())]
        return outcomes

    def _load(self, module: str, helped: dict[str, list[str]], places: list[Place]) -> list[Fault]:
        self._loaded = None
        fresh = self._connection is None
        worker = self._connection = self._connection or self._connect()
        seconds = STATEMENT_SECONDS * self._factor
        with worker.watchdog.timing(step := Allowance(seconds), self.allowance):
            if fresh:
                worker.send("sources", *([name, s.text] for name, s in self._sources.items()))
            skips = [[place, astuple(fault)] for place, fault in self._skips.items()]
            worker.send("load", module, skips, helped)
            while True:
                message = worker.receive()
                self._check_disk(worker)
                match message:
                    case ["at", str(name), int(count)] if count in self._counts_in(name):
                        places[:] = [(name, count)]
                        step.seconds = seconds
                    case ["loaded", list(skipped)]:
                        return [read_fault(fields, self._sources) for fields in skipped[:50]]
                    case _:
                        raise wire.Garbled

    def _call(self, attempt: Attempt, count: int, packed: bytes, outcomes: list[Outcome]) -> None:
        task, worker = attempt.task, self._connection
        assert worker is not None
        seconds = task.seconds * self._factor
        with worker.watchdog.timing(step := Allowance(seconds), attempt.allowance, self.allowance):
            bans = [list(vars(ban).values()) for ban in task.by_hand]
            worker.send("call", task.id, list(task.needs), bans, packed)
            while True:
                match worker.receive():
                    case ["outcome", value, fields, bool(changed)] if len(outcomes) < count:
                        fault = None if fields is None else read_fault(fields, self._sources, task)
                        outcomes.append(Outcome(read_plain(value), fault, changed))
                        step.seconds = seconds
                    case ["ask", str(name), list(args), bool(dropped)]:
                        attempt.dropped_arguments |= dropped
                        self._stand_in(worker, attempt, name, args)
                    case ["at", _, _]:
                        pass  # the function imports a module by a name that it works out
                    case ["done"] if len(outcomes) == count or (outcomes and outcomes[-1].fault):
                        return self._check_disk(worker)
                    case _:
                        raise wire.Garbled

    def _stand_in(
        self, worker: Connection, attempt: Attempt, name: str, args: list[object]
    ) -> None:
        task = next((task for task in attempt.helped if task.id == name), None)
        if task is None or len(args) != len(task.largest):
            raise wire.Garbled
        attempt.asked.add(name)
        started = time.thread_time()
        last = attempt.last_arguments
        plain = [last.get(at) if new is True else read_plain(new) for at, new in enumerate(args)]
        attempt.last_arguments = dict(enumerate(plain))
        with worker.watchdog.timing():
            reply = stand_ins.answer(task, plain)
        worker.watchdog.charge(time.thread_time() - started)
        worker.send(*reply)

    def _counts_in(self, module: str) -> range:
        """Skips are passed on to the worker that makes feedback, so they may carry no more."""
        return range(len(self._sources[module].text) + 1 if module in self._sources else 0)

    def _check_disk(self, worker: Connection) -> None:
        if worker.watchdog.disk_is_full():
            worker.watchdog.verdict = "disk"
            raise wire.Garbled

    def _bury(self) -> Fault:
        assert self._connection is not None
        self.unrepeatable = True
        fault = self._connection.cause_of_death(self._sources)
        self.close()
        # The worker wrote its own last words.
        return read_fault(astuple(fault), self._sources)
