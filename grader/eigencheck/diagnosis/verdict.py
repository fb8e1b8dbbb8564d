"""Decide a task's verdict from its trials. The self-check and the judge both use this module."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

import numpy as np

from eigencheck.diagnosis.catalogue import Catalogue
from eigencheck.diagnosis.explain import explain
from eigencheck.diagnosis.observations import observe, stock_result
from eigencheck.diagnosis.recognition import Recognised, further_mistakes, recognise
from eigencheck.tasks.case import GENERAL, Case, Fault, Outcome, Trial
from eigencheck.tasks.same_seed import SEED_IGNORED, SameSeed
from eigencheck.tasks.task import Task

Status: TypeAlias = Literal["passed", "failed", "missing", "error", "timeout"]
# Calls the student's function on some cases. It may stop early, after an outcome with a fault.
Run: TypeAlias = Callable[[Sequence[Case]], Sequence[Outcome]]

NOT_BY_HAND = "not-by-hand"
# The share of the points for passing the general cases. The families of edge cases split the rest
# equally.
GENERAL_SHARE = 0.5
CHANGED_ARGUMENTS = (
    "It changes an argument in place, which the caller does not expect. Work on a copy."
)
_STATUS: dict[str, Status] = {"missing": "missing", "timeout": "timeout", "banned": "failed"}


@dataclass(frozen=True)
class Verdict:
    status: Status
    share: float  # of the task's points
    message: str = ""
    # The message of each mistake that was recognised, by its id.
    mistakes: Mapping[str, str] = field(default_factory=dict)
    # The first failing trial. Cases come smallest first.
    failure: Trial | None = None
    changed_arguments: bool = False
    # Whether those mistakes account for everything that is wrong, in every family.
    explained: bool = False
    # The recognised mistakes that are only a matter of convention or precision.
    minor: Sequence[str] = ()
    # Whether the mistakes give exactly the outputs that were seen, so that a measurement adds
    # nothing.
    exact: bool = False

    @property
    def mistake(self) -> str | None:
        return next(iter(self.mistakes), None)

    @property
    def fault(self) -> Fault | None:
        return self.failure.outcome.fault if self.failure else None


def assess(task: Task, cases: Sequence[Case], mistakes: Catalogue, run: Run) -> Verdict:
    """Run the student's function on a task's cases, and return the verdict.

    The general cases run first. The families of edge cases then run together, unless the general
    cases show an unknown error.
    """
    verdict = _assess(task, cases, mistakes, run)
    return replace(verdict, minor=[name for name in verdict.mistakes if name in mistakes.minor])


def _assess(task: Task, cases: Sequence[Case], mistakes: Catalogue, run: Run) -> Verdict:
    [(_, general)] = _trials_by_family([GENERAL], cases, run)
    edges = _trials_by_family(list(task.edges), cases, run)
    if verdict := _failure(task, mistakes, general, []):
        return _with_edge_mistakes(task, mistakes, verdict, edges)
    right = list(general)
    missed: dict[str, Verdict] = {}
    for family, trials in edges:
        if (verdict := _failure(task, mistakes, trials, general)) is None:
            right += trials
        elif verdict.mistake == NOT_BY_HAND:
            return verdict
        else:
            missed[family] = verdict
    changed = any(outcome.changed_arguments for _, outcome in right)
    if not missed:
        return Verdict("passed", 1.0, changed_arguments=changed)
    told = next((v for v in missed.values() if v.mistake), next(iter(missed.values())))
    # What is seen in one family need not hold in the others.
    seen = told.message if len(missed) == 1 else f"For {next(iter(missed))}: {told.message}"
    named = {name: text for each in missed.values() for name, text in each.mistakes.items()}
    cause = _listed(named) or seen
    return replace(
        told,
        status="failed" if told.status == "missing" else told.status,
        share=1 - (1 - GENERAL_SHARE) * len(missed) / len(task.edges),
        message=f"Right in general, but not for {_families(list(missed))}. {cause}",
        mistakes=named,
        changed_arguments=changed,
        explained=all(verdict.explained for verdict in missed.values()),
    )


def _trials_by_family(
    families: Sequence[str], cases: Sequence[Case], run: Run
) -> Iterator[tuple[str, list[Trial]]]:
    """Run the cases of `families`, and yield each family with its trials.

    One run covers all the families, which is faster than a run for each. If a fault stops the run,
    the families that it did not reach get a new run.
    """
    while families:
        waiting = [case for family in families for case in cases if case.family == family]
        assert {case.family for case in waiting} == set(families)
        trials = list(map(Trial, waiting, run(waiting)))
        assert trials and (len(trials) == len(waiting) or trials[-1].outcome.fault)
        for family, members in itertools.groupby(trials, lambda trial: trial.case.family):
            yield family, list(members)
            families = families[1:]


def points_earned(share: float, worth: float) -> float:
    return worth if share == 1 else min(round(worth * share, 2), worth)


def is_right(task: Task, trial: Trial) -> bool:
    case, outcome = trial
    if outcome.fault:
        return False
    judged_together = isinstance(task.edges.get(case.family), SameSeed)
    return judged_together or task.answer.accepts(case, outcome.value)


@np.errstate(all="ignore")
def _failure(
    task: Task, known: Catalogue, trials: list[Trial], also_right: list[Trial]
) -> Verdict | None:
    """Return the verdict on one family's trials, or None if they pass."""
    passes = [is_right(task, trial) for trial in trials]
    wrong = [trial for trial, passed in zip(trials, passes, strict=True) if not passed]
    if not wrong:
        family = task.edges.get(trials[0].case.family)
        values = [outcome.value for _, outcome in trials]
        complaint = isinstance(family, SameSeed) and family.complaint(values)
        if not complaint:
            return None
        return Verdict("failed", 0, complaint, {SEED_IGNORED: complaint}, explained=True)
    faulty = [(trial, fault) for trial in wrong if (fault := trial.outcome.fault)]
    for trial, fault in faulty:
        if fault.kind not in ("raised", "undefined"):
            message = explain(fault, task)
            banned = {NOT_BY_HAND: message} if fault.kind == "banned" else {}
            return Verdict(_STATUS.get(fault.kind, "error"), 0, message, banned, trial)
    right = [*itertools.compress(trials, passes), *also_right]
    judged_together = isinstance(task.edges.get(wrong[0].case.family), SameSeed)
    ids, by, remark = Recognised() if judged_together else recognise(task, known, right, wrong)
    if named := {name: known.messages[name] for name in ids}:
        message = f"{_listed(named)} {remark}".rstrip()
        explained = by in ("outputs", "symptom")
        exact = by == "outputs" and not stock_result(known.parameters, trials)
        return Verdict("failed", 0, message, named, wrong[0], explained=explained, exact=exact)
    if faulty:
        trial, fault = faulty[0]
        return Verdict("error", 0, explain(fault, task), failure=trial)
    message = stock_result(known.parameters, trials) or observe(
        task.answer, wrong, known.parameters
    )
    return Verdict("failed", 0, message, failure=wrong[0])


def _with_edge_mistakes(
    task: Task, known: Catalogue, verdict: Verdict, edges: Iterable[tuple[str, list[Trial]]]
) -> Verdict:
    """Run the edge cases on a function that has known mistakes in the general cases.

    The edge cases show whether anything else is wrong, and which other mistakes would cost points
    once the known ones are fixed.
    """
    if not verdict.explained:
        return verdict
    named, explained = dict(verdict.mistakes), True
    for _, trials in edges:
        if any(outcome.fault and outcome.fault.is_final for _, outcome in trials):
            explained = False
            break
        further = _further_mistakes(task, known, verdict, trials)
        explained &= further is not None
        named |= {name: known.messages[name] for name in further or ()}
    return replace(verdict, message=_listed(named), mistakes=named, explained=explained)


@np.errstate(all="ignore")
def _further_mistakes(
    task: Task, known: Catalogue, verdict: Verdict, trials: list[Trial]
) -> tuple[str, ...] | None:
    """Return the further mistakes in one family of edge cases, or None for an unknown error."""
    wrong = [trial for trial in trials if not is_right(task, trial)]
    if isinstance(family := task.edges[trials[0].case.family], SameSeed):
        return None if wrong or family.complaint([each.outcome.value for each in trials]) else ()
    return further_mistakes(task, known, list(verdict.mistakes), trials, wrong)


def _families(names: Sequence[str]) -> str:
    """Name the input families. Several are numbered, because a name can contain "or"."""
    if len(names) == 1:
        return names[0]
    numbered = (f"({number}) {name}" for number, name in enumerate(names, 1))
    return f"{len(names)} kinds of input: {'; '.join(numbered)}"


def _listed(named: Mapping[str, str]) -> str:
    if len(named) < 2:
        return "".join(named.values())
    numbered = (f"({number}) {message}" for number, message in enumerate(named.values(), 1))
    heading = f"There are {len(named)} mistakes. Each is described as if it were the only one."
    return " ".join([heading, *numbered])
