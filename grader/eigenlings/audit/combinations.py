"""Check that when a function has two or three mistakes, all of them are diagnosed."""

import functools
import itertools
import random
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from eigencheck.diagnosis.catalogue import RAISED
from eigencheck.diagnosis.recognition import same_output
from eigencheck.diagnosis.verdict import assess
from eigencheck.selfcheck.recording import Recording
from eigencheck.tasks.case import Case, Outcome
from eigencheck.tasks.plain import Plain
from eigencheck.tasks.steps import WrongStep
from eigencheck.tasks.task import Task
from eigenlings.audit.finding import Finding
from eigenlings.content import cases, mistakes
from eigenlings.content.assignment import Assignment
from eigenlings.content.curriculum import Curriculum
from eigenlings.text.printable import counted

PAIRS_NAMED, TRIPLES_NAMED = 0.9, 0.8
_ENOUGH = 20  # with fewer samples, a percentage means little
_DECIDING_SAMPLES = 200


@dataclass(frozen=True)
class Diagnosed:
    task: str
    made: frozenset[str]
    named: frozenset[str]
    # Mistakes that were diagnosed but not made, and whose message states a cause.
    false: frozenset[str]


def check(assignment: Assignment, samples: int) -> Finding:
    """Diagnose `samples` pairs and `samples` triples of mistakes for each task."""
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        found = [
            each
            for task in assignment.tasks
            for each in diagnosed(assignment.curriculum, task, samples)
        ]
    pairs = [each.named == each.made for each in found if len(each.made) == 2]
    triples = [bool(each.named & each.made) for each in found if len(each.made) == 3]
    whole = sum(each.named == each.made for each in found if len(each.made) == 3)
    problems = [
        f"fewer than {least:.0%} of {kind} are diagnosed: give the same id to mistakes with "
        "similar outputs, or draw inputs that distinguish them"
        for kind, named, least in [
            ("pairs", pairs, PAIRS_NAMED),
            ("triples", triples, TRIPLES_NAMED),
        ]
        if len(named) >= _ENOUGH and sum(named) < least * len(named)
    ]
    if problems and samples < _DECIDING_SAMPLES:  # a small sample can fall short by chance
        return check(assignment, _DECIDING_SAMPLES)
    parts = []
    if pairs:
        parts.append(f"both are diagnosed in {_share(pairs, 'pair')}")
    if triples:
        all_three = f", and all three in {whole}" if whole else ""
        parts.append(f"at least one is diagnosed in {_share(triples, 'triple')}{all_three}")
    if false := sum(bool(each.false) for each in found):
        parts.append(f"false diagnoses: {false}")
    return Finding(
        f"combined mistakes: {'; '.join(parts) or 'no task has two mistakes that can be combined'}",
        problems,
        sorted({advice for each in found for advice in _advice(each)}),
    )


def _share(named: Sequence[bool], noun: str) -> str:
    share = f"{sum(named)} of {counted(len(named), noun)}"
    return share if len(named) >= _ENOUGH else f"{share} (too few to judge: {_ENOUGH} are needed)"


def _advice(found: Diagnosed) -> Iterator[str]:
    for mistake in found.false:
        yield (
            f"{found.task}: a combination of other mistakes can be diagnosed as {mistake}. "
            "Reword that mistake's message to describe only the output and not the cause, and "
            "declare the mistake with hidden.observed"
        )


def diagnosed(curriculum: Curriculum, task: Task, samples: int) -> Iterator[Diagnosed]:
    """Diagnose combined mistakes, alternating between the public and the scored cases."""
    steps = curriculum.hidden_half(task.module).steps_of.get(task.function)
    if steps is None:
        return
    recording = Recording.from_bytes(mistakes.recording(curriculum, task))
    scored = cases.scored_cases(curriculum, task, 0), mistakes.known_mistakes(curriculum, task)
    sides = itertools.cycle([(recording.cases, recording.mistakes), scored])

    @functools.cache
    def output(chosen: tuple[WrongStep, ...], case: Case) -> Plain:
        return cases.output_of(lambda *args: steps.run(chosen, args), case)

    def independent(chosen: tuple[WrongStep, ...]) -> bool:
        """Return whether the code returns numbers, and each chosen mistake changes them."""
        tried = recording.cases
        results = [output(chosen, case) for case in tried[:3]]
        if all(r is RAISED or (isinstance(r, np.ndarray) and np.isnan(r).all()) for r in results):
            return False
        return all(
            any(not same_output(task, output(chosen, case), output(fewer, case)) for case in tried)
            for size in range(len(chosen))
            for fewer in itertools.combinations(chosen, size)
        )

    def run(chosen: tuple[WrongStep, ...], batch: Sequence[Case]) -> list[Outcome]:
        return [Outcome(output(chosen, case)) for case in batch]

    for size in (2, 3):
        candidates = [
            chosen
            for chosen in itertools.combinations(steps.choices, size)
            if len({c.step for c in chosen}) == len({c.mistake for c in chosen}) == size
        ]
        random.Random(task.id).shuffle(candidates)
        for chosen in itertools.islice(filter(independent, candidates), samples):
            verdict = assess(task, *next(sides), functools.partial(run, chosen))
            made = frozenset(choice.mistake for choice in chosen)
            named = frozenset(verdict.mistakes)
            yield Diagnosed(task.id, made, named, named.difference(made, scored[1].observed))
