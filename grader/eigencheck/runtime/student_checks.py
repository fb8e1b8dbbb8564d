"""Score a student's check by which implementations it accepts and rejects."""

import inspect
import random
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eigencheck.diagnosis.explain import explain
from eigencheck.runtime.checked import Checked, status_for
from eigencheck.runtime.messages import Reply
from eigencheck.runtime.runner import Runner
from eigencheck.runtime.stand_in_arguments import RefusedArgument, checked_argument
from eigencheck.tasks.case import Case, Fault
from eigencheck.tasks.check_task import CheckTask, Implementation, Right, Wrong
from eigencheck.tasks.plain import Plain

# A wrong implementation counts as caught only if it is rejected every time, so that no guess earns
# a point. A check whose verdicts vary gets extra rounds of trials.
_ROUNDS, _FURTHER_ROUNDS = 3, 5
_MAX_DESCRIBED = 2
_NO_ARGUMENTS = Case((), None)
_VARIES = (
    "It gave different verdicts on the same implementation. A wrong one counts as caught only if "
    "it is rejected every time."
)
_RETURNS_FALSE = "It returned False. To reject an implementation, raise AssertionError."


class Offered:
    """One implementation that a student's check may call during one run."""

    def __init__(self, task: CheckTask, implementation: Implementation) -> None:
        # Why the last call was refused.
        self.refusal = ""
        self._given = task.given
        self._functions = dict(zip(task.given, implementation.functions, strict=True))

    def parameters(self, task: str) -> list[str]:
        return list(self._given[task])

    def answer(self, task: str, args: list[Plain]) -> Reply:
        self.refusal = ""
        try:
            arguments = list(map(_checked, args, self._given[task].items()))
            with np.errstate(all="ignore"):
                return Reply(self._functions[task](*arguments))
        except Exception as error:
            # The implementation's error message could reveal which implementation it is.
            detail = f": {error}" if isinstance(error, RefusedArgument) else ""
            self.refusal = f"{task} cannot take these arguments{detail}"
            return Reply(None, self.refusal)


class CheckTrials:
    def __init__(self, task: CheckTask, runner: Runner, secret: bool) -> None:
        """Prepare the trials. If the implementations are `secret`, exception texts are dropped."""
        self._task, self._runner, self._secret = task, runner, secret
        self._attempt = runner.attempt(task)
        self._refusal, self._returned_false = "", False

    def score(self, implementations: Sequence[Implementation], order: random.Random) -> Checked:
        wrong = [each for each in implementations if isinstance(each, Wrong)]
        rejections: dict[Wrong, set[bool]] = {each: set() for each in wrong}
        for rounds in (_ROUNDS, _FURTHER_ROUNDS):
            trials = list(implementations) * rounds
            order.shuffle(trials)
            for implementation in trials:
                fault = self._try(implementation)
                if fault and fault.is_final:
                    return self._stopped(fault)
                if isinstance(implementation, Wrong):
                    rejections[implementation].add(fault is not None)
                elif fault:
                    return self._rejected(implementation, fault, implementations)
            if not (varies := any(len(seen) > 1 for seen in rejections.values())):
                break
        missed = [each for each in wrong if rejections[each] != {True}]
        if not missed:
            return Checked("passed", 1.0)
        described = {f"misses-{each.id}": each.message for each in missed[:_MAX_DESCRIBED]}
        caught = len(wrong) - len(missed)
        message = (
            f"It accepts every right implementation, and rejects {caught} of the {len(wrong)} "
            f"wrong ones. Among the wrong ones that it accepts: {' '.join(described.values())}"
        )
        notes = [_VARIES] if varies else []
        if self._returned_false:
            notes.append(_RETURNS_FALSE)
        return Checked("failed", caught / len(wrong), message, mistakes=described, notes=notes)

    def _try(self, implementation: Implementation) -> Fault | None:
        """Run the check once. Return what it raised, if anything."""
        offered = self._attempt.implementations = Offered(self._task, implementation)
        [outcome] = self._runner.run(self._attempt, [_NO_ARGUMENTS])
        self._refusal = offered.refusal
        self._returned_false |= outcome.value is False
        if outcome.fault and self._secret:
            return replace(outcome.fault, text="")
        return outcome.fault

    def _stopped(self, fault: Fault) -> Checked:
        message = explain(fault, self._task)
        banned = {"not-by-hand": message} if fault.kind == "banned" else {}
        return Checked(status_for(fault), 0, message, fault, banned)

    def _rejected(
        self, right: Implementation, fault: Fault, implementations: Sequence[Implementation]
    ) -> Checked:
        refusal = self._refusal
        # If the check rejects the simplest right implementation too, report that one.
        plainest = next(each for each in implementations if isinstance(each, Right))
        if right is not plainest and (other := self._try(plainest)) and not other.is_final:
            right, fault, refusal = plainest, other, self._refusal
        if refusal:
            cause = f"It made a call that is not allowed ({refusal})."
        elif fault.name in ("AssertionError", "BaseException"):  # the second is pytest.fail's
            cause = right.message
        else:
            cause = f"{explain(fault, self._task)} Any exception counts as a rejection."
        message = f"It rejects a right implementation, so it earns nothing. {cause}"
        said = fault.text.strip() if cause is right.message else ""
        return Checked("failed", 0, message, fault, {"rejects-right": message}, failure=said)


def _checked(value: Plain, parameter: tuple[str, tuple[int, ...]]) -> object:
    name, largest = parameter
    kind = inspect.Parameter.POSITIONAL_ONLY
    array = checked_argument(value, largest, inspect.Parameter(name, kind, annotation=np.ndarray))
    if np.ndim(array) != len(largest) or not np.size(array):
        raise RefusedArgument(f"{name} must have {len(largest)} axes, and none of length 0")
    if not np.isfinite(array).all():
        raise RefusedArgument(f"{name} is not finite")
    return int(array) if not largest and float(array).is_integer() else array
