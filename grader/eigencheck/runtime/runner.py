"""Run one submission's functions in a worker, and start a new worker if it dies."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from eigencheck.runtime.attempt import NO_SUBSTITUTIONS, Substitutions, TaskAttempt
from eigencheck.runtime.dialogue import Connection, Context, Dialogue
from eigencheck.runtime.encoding import Garbled
from eigencheck.runtime.messages import Call, Place, Reply, Share
from eigencheck.runtime.program import STATEMENT_SECONDS
from eigencheck.runtime.timekeeping import Allowance
from eigencheck.tasks.case import Case, Fault, Outcome
from eigencheck.tasks.task import Task


class Runner:
    """Calls a student's functions in a worker, and replaces the worker when it dies."""

    def __init__(
        self, connect: Callable[[], Connection], context: Context, factor: float, seconds: float
    ) -> None:
        """Set the time limits.

        `factor` scales the limits of calls and statements, and `seconds` is the total.
        """
        self.context = context
        self.allowance = Allowance(seconds)
        # Whether anything happened that may not happen in another run, such as a timeout.
        self.unrepeatable = False
        # The top-level statements that were skipped, and what loading each module printed.
        self.skipped: list[Fault] = []
        self.printed: dict[str, str] = {}
        self.time_factor = factor
        self._connect = connect
        self._dialogue: Dialogue | None = None
        self._served: set[Task] = set()  # the tasks that the current worker has run
        self._skips: dict[Place, Fault] = {}

    def attempt(self, task: Task, substitutions: Substitutions = NO_SUBSTITUTIONS) -> TaskAttempt:
        return TaskAttempt(task, substitutions, task.seconds * self.time_factor)

    def close(self) -> None:
        """Stop the worker. The next worker starts with none of its memory or files."""
        if self._dialogue:
            self._dialogue.close()
        self._dialogue, self._served = None, set()

    def load(self, module: str, attempt: TaskAttempt | None = None) -> Fault | None:
        """Load a module in the worker. Return the fault if that fails, or else None."""
        while self.allowance.seconds > 0:
            dialogue, seconds = self._worker(), STATEMENT_SECONDS * self.time_factor
            try:
                skipped, printed = dialogue.load(module, attempt, self._skips, seconds)
            except Garbled:
                fault = self._end_dead_worker()
                if dialogue.place is None or dialogue.place in self._skips:
                    return fault
                self._skips[dialogue.place] = fault
                continue
            if not (attempt and attempt.substitutions):
                self.skipped += [fault for fault in skipped if fault not in self.skipped]
                self.printed.setdefault(module, printed)
            return None
        return Fault("timeout")

    def run(self, attempt: TaskAttempt, cases: Sequence[Case], **tracing: Any) -> list[Outcome]:
        """Run the cases, and return their outcomes.

        The run stops after a fault for which `Fault.is_final` is true. See messages.Call for
        `tracing`.
        """
        shared = bool(self._served - {attempt.task})
        request = attempt.request(cases, **tracing)
        outcomes = self._run(attempt, request)
        fault = outcomes[-1].fault
        if fault and (fault.kind == "died" or fault.name == "MemoryError"):
            self.close()
            if len(request.family_starts) > 1:  # a full disk is noticed only after the last family
                return self._run_each_family(attempt, cases)
            if shared:  # an earlier task may have left the worker in that state
                return self.run(attempt, cases, **tracing)
        return outcomes

    def relay(self, message: Share | Reply, *allowances: Allowance) -> bytes | Fault:
        """Send a proxy message to the worker.

        Return the worker's next message, or the fault that stopped the worker.
        """
        if any(each.seconds <= 0 for each in (*allowances, self.allowance)):
            self.unrepeatable = True
            self.close()
            return Fault("timeout")
        try:
            return self._worker().relay(message, *allowances)
        except Garbled:
            return self._end_dead_worker()

    def broken_limit(self) -> Fault | None:
        """If the worker exceeded a limit during its last reply, stop it and return the fault."""
        try:
            self._worker().check_limits()
        except Garbled:
            return self._end_dead_worker()
        return None

    def _run_each_family(self, attempt: TaskAttempt, cases: Sequence[Case]) -> list[Outcome]:
        outcomes: list[Outcome] = []
        for _, members in itertools.groupby(cases, lambda case: case.family):
            outcomes += self.run(attempt, list(members))
            if outcomes[-1].fault and outcomes[-1].fault.is_final:
                break
        return outcomes

    def _run(self, attempt: TaskAttempt, request: Call) -> list[Outcome]:
        if self.allowance.seconds <= 0:
            self.unrepeatable = True
            return [Outcome(fault=Fault("timeout"))]
        if fault := self.load(attempt.task.module, attempt):
            return [Outcome(fault=fault)]
        self._served.add(attempt.task)
        outcomes: list[Outcome] = []
        try:
            self._worker().call(attempt, request, outcomes)
        except Garbled:
            death = self._end_dead_worker()
            refused = next((each.fault for each in outcomes if each.fault), None)
            if death.name == "disk" and refused and refused.name == "OSError":
                # The worker was stopped at an arbitrary line, so report the failed write instead.
                death = replace(death, module=refused.module, line=refused.line)
            return [*outcomes[: len(request.arguments) - 1], Outcome(fault=death)]
        return outcomes

    def _worker(self) -> Dialogue:
        if self._dialogue is None:
            self._dialogue = Dialogue(self._connect(), self.context, self.allowance)
        return self._dialogue

    def _end_dead_worker(self) -> Fault:
        self.unrepeatable = True
        fault = self._worker().cause_of_death()
        self.close()
        return fault
