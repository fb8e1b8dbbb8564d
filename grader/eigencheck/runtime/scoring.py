"""Score a program's tasks, so that each mistake costs points only in the function that has it."""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from eigencheck.diagnosis.catalogue import Catalogue
from eigencheck.diagnosis.verdict import GENERAL_SHARE, Verdict, assess
from eigencheck.runtime.attempt import NO_SUBSTITUTIONS, Substitutions, TaskAttempt
from eigencheck.runtime.libraries import CONTAINERS
from eigencheck.runtime.resolver import reached_from
from eigencheck.runtime.runner import Runner
from eigencheck.runtime.substitutes import Axes, axes_of
from eigencheck.tasks.case import Case, Outcome
from eigencheck.tasks.display import listed
from eigencheck.tasks.plain import Plain
from eigencheck.tasks.task import Task

_IN_DOUBT = "This function calls another function that is wrong, so your instructor will review it."


class Exam(Protocol):
    """The tasks that are scored, and their cases."""

    @property
    def modules(self) -> Sequence[str]: ...

    def tasks_of(self, module: str) -> Sequence[Task]: ...

    def cases(self, task: Task) -> Sequence[Case]: ...

    def mistakes(self, task: Task) -> Catalogue: ...


@dataclass(frozen=True)
class Score:
    verdict: Verdict
    attempt: TaskAttempt
    is_right: bool = False
    axes: Axes = None  # the number of axes that its values need
    # A behaviour of the function that may break a caller. It completes "It ...", or is empty.
    quirk: str = ""
    # Earlier tasks whose quirks are the only reason why this one failed.
    broken_by: Sequence[str] = ()
    # Earlier tasks that this function calls and that only the judge can replace with stand-ins.
    # Grading may then give more points.
    waits_for: Sequence[str] = ()
    # Earlier tasks that this function calls with extra arguments, which no stand-in supports.
    in_doubt: Sequence[str] = ()

    @property
    def stand_ins(self) -> list[str]:
        return [task for task in self.attempt.substitutions.stand_ins if task in self.attempt.asked]

    @property
    def is_absent(self) -> bool:
        fault = self.verdict.fault
        return bool(fault and (fault.kind, fault.name) == ("missing", self.attempt.task.function))

    @property
    def is_right_alone(self) -> bool:
        """Return whether the student's own function gives right values, without stand-ins."""
        return self.is_right and not self.stand_ins


Tried = Callable[[Substitutions], Score]


class Scorer:
    """Scores each task on first use, after the earlier tasks that it depends on."""

    def __init__(
        self,
        exam: Exam,
        runner: Runner,
        secret: bool,
        known_right: Callable[[Task], bool] = lambda task: False,
    ) -> None:
        """Prepare to score.

        If the cases are `secret`, exception messages are dropped, because they can quote a case.

        A task that is `known_right`, from an earlier run on the same code, is not run again.
        """
        self._known_right = known_right
        self._exam, self._runner, self._secret = exam, runner, secret
        self._can_stand_in = runner.context.stand_ins is not None
        self._reach = functools.cache(functools.partial(reached_from, runner.context.sources))
        self._own = functools.cache(self._score)

    def score(self, task: Task) -> Score:
        """Return a task's score.

        A quirk is changing an argument in place, or returning an unusual container. If a quirk
        breaks a later function, this task loses the points of one family of edge cases.
        """
        score = self._own(task)
        if not (score.verdict.share and score.quirk):
            return score
        later = self._tasks(lambda module: task.module in self._reach(module))
        broken = [other for other in later if task.id in self._own(other).broken_by]
        if not broken:
            return score
        verdict = score.verdict
        lost = (1 - GENERAL_SHARE) / max(len(task.edges), 1)
        told = (
            f"It {score.quirk}, which breaks your {listed([other.function for other in broken])}. "
            "A function must not change its arguments, and must return the type that is asked for."
        )
        verdict = replace(
            verdict,
            status="failed" if verdict.status == "passed" else verdict.status,
            share=max(verdict.share - lost, min(verdict.share, GENERAL_SHARE)),
            message=f"{verdict.message or 'Its values are right.'} {told}",
            changed_arguments=False,
            explained=False,
        )
        return replace(score, verdict=verdict)

    def _score(self, task: Task) -> Score:
        if self._known_right(task):
            return Score(Verdict("passed", 1.0), self._runner.attempt(task), is_right=True)
        if task.module not in self._runner.context.sources:
            return Score(Verdict("missing", 0, "Not started."), self._runner.attempt(task))
        tried = functools.cache(functools.partial(self._try, task))
        unreliable = tuple(need for need in task.needs if not self._can_rely_on(need, task))
        if unreliable and self._can_stand_in:
            # Try stand-ins first. The student's own earlier functions may be slow.
            substituted = tried(Substitutions(unreliable))
            if substituted.verdict.share == 1 and not (
                substituted.stand_ins and self._quirks(task)
            ):
                return substituted
        best = tried(NO_SUBSTITUTIONS)
        fault = best.verdict.fault
        if best.verdict.share == 1 or best.is_absent or (fault and fault.kind == "misplaced"):
            return best
        outside = [(need, None) for need in unreliable if self._named(need) is None]
        wrappers = (*outside, *self._quirks(task))
        if wrappers and best.verdict.status != "timeout":
            best = self._with_wrappers(best, wrappers, tried)
        if best.verdict.share == 1:
            return best
        if not self._can_stand_in:
            # A prerequisite can pass its own checks, and still be too slow for this task.
            wanted = tuple(task.needs) if best.verdict.status == "timeout" else unreliable
            called = self._called(task, Substitutions(wanted))
            if wrappers and not called:  # a quirk may make it fail before those calls
                called = self._called(task, Substitutions(wanted, wrappers))
            return replace(best, waits_for=called)
        return replace(
            self._with_stand_ins(best, unreliable, wrappers, tried), broken_by=best.broken_by
        )

    def _with_wrappers(
        self, own: Score, wrappers: tuple[tuple[str, Axes], ...], tried: Tried
    ) -> Score:
        best = tried(Substitutions(wrappers=wrappers))
        if not best.attempt.wrapped or best.verdict.share < own.verdict.share:
            return own
        if best.verdict.share == own.verdict.share:
            # The effect of an earlier function's quirk must not be diagnosed as a mistake in this
            # function.
            return own if best.verdict.mistakes == own.verdict.mistakes else best
        # A function inherits the quirks of those that it calls, so drop the latest wrappers first.
        for wrapper in reversed(wrappers):
            fewer = tuple(
                other for other in best.attempt.substitutions.wrappers if other != wrapper
            )
            if wrapper[0] in best.attempt.wrapped:
                retry = tried(Substitutions(wrappers=fewer))
                best = retry if retry.verdict.share >= best.verdict.share else best
        return replace(best, broken_by=sorted(best.attempt.wrapped))

    def _with_stand_ins(
        self,
        best: Score,
        unreliable: tuple[str, ...],
        wrappers: tuple[tuple[str, Axes], ...],
        tried: Tried,
    ) -> Score:
        needs, latest = tuple(best.attempt.task.needs), best
        doubts: set[str] = set()

        def candidates() -> Iterator[Substitutions]:
            if unreliable and best.verdict.status != "timeout":
                yield Substitutions(unreliable)
                if wrappers and latest.verdict.status != "timeout":
                    yield Substitutions(unreliable, wrappers)
            if needs and latest.verdict.status == "timeout":
                # A prerequisite can pass its own checks, and still be too slow for this task.
                yield Substitutions(needs, wrappers)
            if latest.attempt.dropped_extras:
                yield replace(latest.attempt.substitutions, follow_extras=True)

        for substitutions in candidates():
            latest = tried(substitutions)
            if latest.stand_ins:  # a retry counts only if it called a stand-in
                doubts = latest.attempt.dropped_extras
                if doubts and latest.verdict.share <= best.verdict.share:
                    continue  # the stand-in itself may be the cause
                best = best if _rank(best) > _rank(latest) else latest
            if best.verdict.share == 1:
                return best
        if doubts := doubts.intersection(unreliable):
            return replace(
                best,
                verdict=Verdict("failed", best.verdict.share, _IN_DOUBT),
                in_doubt=sorted(doubts),
            )
        return best

    def _try(self, task: Task, substitutions: Substitutions) -> Score:
        attempt = self._runner.attempt(task, substitutions)
        if not self._can_stand_in and self._calls_one_too_slow(task):
            attempt.seconds /= 10  # do not wait again for a known endless loop
        values: list[Plain] = []

        def run(cases: Sequence[Case]) -> list[Outcome]:
            outcomes = self._runner.run(attempt, cases)
            values.extend(outcome.value for outcome in outcomes if not outcome.fault)
            return [
                Outcome(fault=replace(each.fault, text="")) if each.fault and self._secret else each
                for each in outcomes
            ]

        verdict = assess(task, self._exam.cases(task), self._exam.mistakes(task), run)
        axes = axes_of(values)
        has_spare_axes = axes_of(values[:1], squeeze=False) != axes
        return Score(verdict, attempt, verdict.share == 1, axes, _quirk(attempt, has_spare_axes))

    def _called(self, task: Task, substitutions: Substitutions) -> list[str]:
        """Return the stand-ins that the task's function calls first, on any case."""
        attempt = self._runner.attempt(task, substitutions)
        if substitutions.stand_ins:
            self._runner.run(attempt, self._exam.cases(task))
        return [need for need in substitutions.stand_ins if need in attempt.asked]

    def _calls_one_too_slow(self, task: Task) -> bool:
        earlier = (self._named(need) for need in task.needs if self._reaches(task, need))
        slow = [need.id for need in earlier if need and self._own(need).verdict.status == "timeout"]
        return bool(self._called(task, Substitutions(tuple(slow))))

    def _can_rely_on(self, need: str, task: Task) -> bool:
        if not self._reaches(task, need):
            return True  # the task cannot call it
        earlier = self._named(need)
        return earlier is not None and self._own(earlier).is_right_alone

    def _quirks(self, task: Task) -> list[tuple[str, Axes]]:
        earlier = self._tasks(lambda module: module in self._reach(task.module))
        scores = [self._own(other) for other in earlier[: earlier.index(task)]]
        return [(score.attempt.task.id, score.axes) for score in scores if score.quirk]

    def _reaches(self, task: Task, need: str) -> bool:
        return need.partition(".")[0] in self._reach(task.module)

    def _tasks(self, wanted: Callable[[str], bool]) -> list[Task]:
        modules = filter(wanted, self._exam.modules)
        return [task for module in modules for task in self._exam.tasks_of(module)]

    def _named(self, task_id: str) -> Task | None:
        """Return the task with this id, or None if it belongs to another assignment."""
        tasks = self._tasks(lambda module: module == task_id.partition(".")[0])
        return next((task for task in tasks if task.id == task_id), None)


def _quirk(attempt: TaskAttempt, has_spare_axes: bool) -> str:
    quirks = []
    if attempt.changed_arguments:
        quirks.append("changes its argument in place")
    if attempt.container or has_spare_axes:
        quirks.append(f"returns {CONTAINERS.get(attempt.container or 'axes')}")
    return " and ".join(quirks)


def _rank(score: Score) -> tuple[float, bool]:
    """Return a sort key: the share of points first, then whether a mistake was recognised."""
    return score.verdict.share, score.verdict.mistake is not None
