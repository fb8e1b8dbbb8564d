"""Find a failing call of a task to show to the student, and diagnose the failure."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from eigencheck.diagnosis.catalogue import Catalogue
from eigencheck.diagnosis.explain import explain
from eigencheck.diagnosis.facts import SHORT_CALL, Inquiry, statements_to_watch
from eigencheck.diagnosis.trace import Loop, Place, Trace, read_trace
from eigencheck.diagnosis.verdict import Verdict, is_right
from eigencheck.runtime.attempt import TaskAttempt
from eigencheck.runtime.cells import place_of
from eigencheck.runtime.runner import Runner
from eigencheck.runtime.scoring import Score
from eigencheck.tasks.case import Args, Case, Outcome, Trial
from eigencheck.tasks.task import Task

# These faults do not depend on the input.
_WHATEVER_THE_INPUT = ("missing", "misplaced", "syntax", "lacks", "banned")
# A slow function is traced for this long. A loop with more iterations than this counts as endless.
_LOOP_SECONDS, _ENDLESS = 0.3, 200


@dataclass(frozen=True)
class Shown:
    message: str
    place: Place | None = None
    trial: Trial | None = None
    facts: Sequence[str] = ()
    printed: str = ""
    # Whether the time is spent in a loop of the task's function, and not in a function that it
    # calls.
    endless: bool = False
    # Whether `place` is the last line that is known to be right, and not the wrong line.
    right_so_far: bool = False


class Calls:
    """Calls a task's function again, with the same stand-ins as when it was scored."""

    def __init__(self, runner: Runner, score: Score) -> None:
        self._runner = runner
        self._attempt: TaskAttempt = runner.attempt(score.attempt.task, score.attempt.substitutions)

    def hurry(self, seconds: float) -> None:
        self._attempt.seconds = min(self._attempt.seconds, seconds)

    def call(self, args: Args) -> Outcome:
        return self._runner.run(self._attempt, [Case(args, None)])[0]

    def traced(
        self,
        case: Case,
        stop_after: float | None = None,
        debug: bool = False,
        watch: int = SHORT_CALL,
    ) -> tuple[Outcome, str, str]:
        """Return the outcome, the tracer's report, and what the call printed or warned about."""
        attempt = self._attempt
        attempt.traced = attempt.traced._replace(trace="", printed="")
        [outcome] = self._runner.run(
            attempt, [case], trace=watch, stop_after=stop_after, debug=debug
        )
        return outcome, *attempt.traced


class _Probe:
    """Makes the extra calls that are needed to find facts about a failure."""

    def __init__(self, calls: Calls, watch: int) -> None:
        self.call, self._calls, self._watch = calls.call, calls, watch

    def trace(self, case: Case) -> tuple[Outcome, Trace]:
        outcome, report, _ = self._calls.traced(case, watch=self._watch)
        return outcome, read_trace(report)


def show(
    runner: Runner, score: Score, known: Catalogue, examples: Callable[[str], Sequence[Case]]
) -> Shown:
    """Diagnose the first failing case among the `examples` of the input family that failed.

    The result is shown to the student, so the worker must not have seen any secret case.
    """
    task, verdict, calls = score.attempt.task, score.verdict, Calls(runner, score)
    message, scored, sources = verdict.message, verdict.fault, runner.context.sources
    place = Place(scored.module, scored.line) if scored and not score.is_absent else None
    if verdict.failure is None or verdict.status == "missing":
        return Shown(message, place)
    failed, watch = verdict.failure.case, statements_to_watch(verdict)
    family = examples(failed.family)
    found = _first_failure(calls, task, verdict, [failed] if failed in family else family, watch)
    if found is None:
        return Shown(message, place)
    trial, trace, printed = found
    fault, loop = trial.outcome.fault, trace.loop
    if scored and fault and replace(fault, text="") == scored:
        message = message.replace(explain(scored, task), explain(fault, task))
    if (fault and fault.kind in _WHATEVER_THE_INPUT) or (verdict.status == "timeout" and not loop):
        return Shown(message, place)

    def at(spot: Place) -> str:
        source = sources.get(spot.module)
        words = place_of(source.text if source else "", spot.line)
        return f"{words} of {source.origin}" if source and spot.module != task.module else words

    others = {name for names in runner.context.outline.values() for name in names} - {task.function}
    probe = _Probe(calls, watch)
    facts, where = Inquiry(task, known, verdict, trial, trace, family, probe, at, others).facts()
    source = sources.get(where.place.module) if where.place else None
    if where.place and source and 0 < where.place.line <= source.text.count("\n") + 1:
        return Shown(
            message, where.place, trial, facts, printed, _is_endless(loop, task), where.right_so_far
        )
    return Shown(
        message, Place(fault.module, fault.line) if fault else place, trial, facts, printed
    )


def _is_endless(loop: Loop | None, task: Task) -> bool:
    return loop is not None and loop.function == task.function and loop.passes > _ENDLESS


def _first_failure(
    calls: Calls, task: Task, verdict: Verdict, cases: Sequence[Case], watch: int
) -> tuple[Trial, Trace, str] | None:
    """Return the first failing trial, with its trace and what it printed."""
    stop_after = _LOOP_SECONDS if verdict.status == "timeout" else None
    if stop_after:
        calls.hurry(2 * _LOOP_SECONDS)
    raising = None
    for case in cases:
        outcome, report, printed = None, "", ""
        if not (verdict.fault and verdict.fault.kind in _WHATEVER_THE_INPUT):
            outcome, report, printed = calls.traced(case, stop_after, watch=watch)
        stopped = bool(outcome and outcome.fault and outcome.fault.kind == "timeout")
        if outcome is None or (stopped and not stop_after):  # tracing alone may have slowed it
            outcome, report = calls.call(case.args), ""
        with np.errstate(all="ignore"):
            if stopped if stop_after else not is_right(task, Trial(case, outcome)):
                found = Trial(case, outcome), read_trace(report), printed
                # Prefer a wrong value to an exception if the scored cases raised none, so that the
                # example matches the message.
                if verdict.fault or not outcome.fault or outcome.fault.is_final:
                    return found
                raising = raising or found
    return raising
