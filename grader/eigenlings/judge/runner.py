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
from eigenlings.judge.case_bank import Batch
from eigenlings.judge.connection import Connection
from eigenlings.judge.replies import is_complete, read_family, read_fault, read_outcome, read_plain
from eigenlings.judge.watchdog import Allowance
from eigenlings.settings import Limits
from eigenlings.worker.supervised_work import Place

# For all the calls that `run_together` makes. It is never more than one of them may take.
_TOGETHER_SECONDS = 1


@dataclass(eq=False)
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
        # What the worker has loaded: modules as they are, and one with an attempt's stand-ins.
        self._loaded: set[str] = set()
        self._loaded_for: Attempt | None = None
        self._served: set[Task] = set()
        self._skips: dict[Place, Fault] = {}

    def attempt(self, task: Task, helped: Sequence[Task] = ()) -> Attempt:
        return Attempt(task, Allowance(CALLS_PER_TASK * task.seconds * self._factor), helped)

    def close(self) -> None:
        """End the worker. The next one starts with no memory and no file of this one's."""
        if self._connection:
            self._connection.close()
        self._connection, self._loaded_for, self._loaded, self._served = None, None, set(), set()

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

    def run(self, attempt: Attempt, batch: Batch) -> list[Outcome]:
        """The outcome of each case. A final fault cuts them short."""
        shared = bool(self._served - {attempt.task})
        outcomes = self._run(attempt, batch)
        if _spoils_the_worker(outcomes[-1]):
            self.close()
            if shared:  # an earlier task may have left the worker in that state
                return self.run(attempt, batch)
        return outcomes

    def run_together(self, batches: Mapping[Task, Sequence[Batch]]) -> dict[Case, list[Outcome]]:
        """What `run` would give for tasks of one module, by each batch's first case.

        Waking the worker costs more than a small call, so this makes a single request. If that
        comes near any limit, nothing is returned: only `run` can tell which call is to blame.
        """
        module = next(iter(batches)).module
        if self.allowance.seconds <= 0 or self._make_ready(module):
            return {}
        self._served.update(batches)
        try:
            return self._call_all(batches)
        except wire.Garbled:
            self.close()
            return {}

    def _run(self, attempt: Attempt, batch: Batch) -> list[Outcome]:
        if self.allowance.seconds <= 0:
            self.unrepeatable = True
            return [Outcome(fault=Fault("timeout"))]
        if fault := self._make_ready(attempt.task.module, attempt if attempt.helped else None):
            return [Outcome(fault=fault)]
        self._served.add(attempt.task)
        outcomes: list[Outcome] = []
        try:
            self._call(attempt, batch, outcomes)
        except wire.Garbled:
            return [*outcomes[: len(batch.cases) - 1], Outcome(fault=self._bury())]
        return outcomes

    def _make_ready(self, module: str, helped: Attempt | None = None) -> Fault | None:
        if self._loaded_for is helped if helped else module in self._loaded:
            return None
        if isinstance(fault := self.load(module, helped.helped if helped else ()), Fault):
            return fault
        self._loaded_for = helped
        return None

    def _load(self, module: str, helped: dict[str, list[str]], places: list[Place]) -> list[Fault]:
        fresh = self._connection is None
        worker = self._connection = self._connection or self._connect()
        seconds = STATEMENT_SECONDS * self._factor
        with worker.watchdog.timing(step := Allowance(seconds), self.allowance):
            if fresh:
                worker.send("sources", {name: s.text for name, s in self._sources.items()})
            skips = [[place, astuple(fault)] for place, fault in self._skips.items()]
            worker.send("load", module, skips, helped)
            while True:
                match worker.receive():
                    case ["at", str(name), int(count)] if count in self._counts_in(name):
                        worker.check_limits()
                        places[:] = [(name, count)]
                        step.seconds = seconds
                    case ["loaded", list(skipped)]:
                        break
                    case _:
                        raise wire.Garbled
        worker.check_limits()
        if not helped:
            self._loaded.add(module)
        return [read_fault(fields, self._sources) for fields in skipped[:50]]

    def _call_all(self, batches: Mapping[Task, Sequence[Batch]]) -> dict[Case, list[Outcome]]:
        worker = self._connection
        assert worker is not None
        seconds = min(_TOGETHER_SECONDS, *(task.seconds for task in batches)) * self._factor
        request = [[_named(task), [batch.packed for batch in batches[task]]] for task in batches]
        seconds = min(seconds, self.allowance.seconds)
        with worker.watchdog.timing(left := Allowance(seconds)):
            worker.send("call-all", request)
            reply = worker.receive()
        worker.check_limits()
        asked = [(task, batch.cases) for task in batches for batch in batches[task]]
        match reply:
            case ["outcomes", list(families)] if len(families) == len(asked):
                found = {
                    cases[0]: read_family(family, len(cases), self._sources, task)
                    for (task, cases), family in zip(asked, families, strict=True)
                }
            case _:
                raise wire.Garbled
        if any(_spoils_the_worker(outcomes[-1]) for outcomes in found.values()):
            raise wire.Garbled
        # Charged only now: calls that have to be made again must not cost the student twice.
        self.allowance.seconds -= seconds - left.seconds
        return found

    def _call(self, attempt: Attempt, batch: Batch, outcomes: list[Outcome]) -> None:
        task, worker, count = attempt.task, self._connection, len(batch.cases)
        assert worker is not None
        seconds = task.seconds * self._factor
        with worker.watchdog.timing(step := Allowance(seconds), attempt.allowance, self.allowance):
            worker.send("call", _named(task), bool(attempt.helped), batch.packed)
            while True:
                match worker.receive():
                    case ["outcome", fields] if len(outcomes) < count:
                        outcomes.append(read_outcome(fields, self._sources, task))
                        step.seconds = seconds
                    case ["ask", str(name), list(args), bool(dropped)]:
                        attempt.dropped_arguments |= dropped
                        self._stand_in(worker, attempt, name, args)
                    case ["at", _, _]:
                        pass  # the function imports a module by a name that it works out
                    case ["done"] if is_complete(outcomes, count):
                        break
                    case _:
                        raise wire.Garbled
        worker.check_limits()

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

    def _bury(self) -> Fault:
        assert self._connection is not None
        self.unrepeatable = True
        fault = self._connection.cause_of_death(self._sources)
        self.close()
        # The worker wrote its own last words.
        return read_fault(astuple(fault), self._sources)


def _named(task: Task) -> list[object]:
    """All that a worker is told of a task."""
    return [task.id, list(task.needs), [list(vars(ban).values()) for ban in task.by_hand]]


def _spoils_the_worker(outcome: Outcome) -> bool:
    fault = outcome.fault
    return fault is not None and (fault.kind == "died" or fault.name == "MemoryError")
