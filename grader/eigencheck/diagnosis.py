"""Recognise a known mistake by its behaviour."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from eigencheck.case import Case, Outcome, Trial
from eigencheck.plain import Plain, Unusable
from eigencheck.task import Task

# What stands for a call that raised, in a student's outputs and in a mistake's.
RAISED = Unusable("an exception")


@dataclass(frozen=True)
class KnownMistake:
    id: str
    message: str
    # Each gives the mistake's output on a case. One mistake can be made in several ways.
    forms: Sequence[Callable[[Case], Plain]]


def recognise(
    task: Task, mistakes: Sequence[KnownMistake], right: Sequence[Trial], wrong: Sequence[Trial]
) -> KnownMistake | None:
    """The one mistake that explains all the trials. Where two do, naming either is a guess."""
    failures = [(case, _seen(outcome)) for case, outcome in wrong]
    if all(got is RAISED for _, got in failures):
        return None  # any slip can raise
    found = [
        mistake
        for mistake in mistakes
        if mistake.id not in task.symptoms
        and any(
            all(_same(task, got, form(case)) for case, got in failures)
            and all(task.answer.accepts(case, form(case)) for case, _ in right)
            for form in mistake.forms
        )
    ] or [
        mistake
        for mistake in mistakes
        if (shows := task.symptoms.get(mistake.id))
        and all(shows(case, got) for case, got in failures)
    ]
    return found[0] if len(found) == 1 else None


def _seen(outcome: Outcome) -> Plain:
    if outcome.fault is None:
        return outcome.value
    # Plain Python raises where numpy gives NaN. The misconception is the same.
    return np.array(np.nan) if outcome.fault.kind == "undefined" else RAISED


def _same(task: Task, got: Plain, mistaken: Plain) -> bool:
    if isinstance(mistaken, Unusable):
        return isinstance(got, Unusable) and got == mistaken
    return task.answer.same(got, mistaken)
