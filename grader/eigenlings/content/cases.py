"""Draw a task's cases, and compute their expected values with the reference."""

import copy
import doctest
import functools
import hashlib
from collections.abc import Collection
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from eigencheck.diagnosis.catalogue import RAISED
from eigencheck.runtime.encoding import pack
from eigencheck.tasks.case import GENERAL, Args, Case
from eigencheck.tasks.instructor_half import Function
from eigencheck.tasks.plain import Plain, to_plain
from eigencheck.tasks.same_seed import SameSeed
from eigencheck.tasks.task import Task
from eigenlings.content.curriculum import Curriculum, checks_path, solution_path
from eigenlings.errors import KitError

PUBLIC_CASES = 14
_MAX_REDRAWS = 200


def public_cases(curriculum: Curriculum, task: Task) -> list[Case]:
    """Return the cases in every handout: the docstring's examples, then mostly small cases."""
    drawn = _draw(curriculum, task, "public", min(task.cases, PUBLIC_CASES), avoid=(), skew=3)
    return worked_examples(curriculum, task) + drawn


def scored_cases(curriculum: Curriculum, task: Task, seed: int) -> list[Case]:
    """Return the secret cases that decide the marks. None of them is public."""
    return _draw(
        curriculum, task, f"scored {seed}", task.cases, avoid=_public_inputs(curriculum, task)
    )


def throwaway_cases(
    curriculum: Curriculum, task: Task, seed: int, scored: list[Case]
) -> list[Case]:
    """Return cases that feedback may show. They are like the scored cases, but never the same."""
    avoid = {pack(case.args) for case in scored}
    return worked_examples(curriculum, task) + _draw(
        curriculum, task, f"throwaway {seed}", task.cases, avoid, skew=2
    )


def worked_examples(curriculum: Curriculum, task: Task) -> list[Case]:
    if task.inputs is None:
        return []
    return [_case(curriculum, task, GENERAL, args) for args in _example_calls(curriculum, task)]


def exam_cases(curriculum: Curriculum, task: Task) -> list[Case]:
    """Return the cases for an exam's self-check, which are the docstring's examples.

    If the task's inputs are hidden, or its docstring has no example, the cases have no expected
    value. Without an example, the arguments of the first public case are used.
    """
    if examples := worked_examples(curriculum, task):
        return examples
    calls = _example_calls(curriculum, task) or [public_cases(curriculum, task)[0].args]
    return [Case(args, None) for args in calls]


def _example_calls(curriculum: Curriculum, task: Task) -> list[Args]:
    calls: list[Args] = []

    def record(*args: object) -> object:
        calls.append(args)
        return curriculum.reference(task)(*copy.deepcopy(args))

    scope = {"np": np, **vars(curriculum.solution(task.module)), task.function: record}
    for example in doctest.DocTestParser().get_examples(curriculum.reference(task).__doc__ or ""):
        with curriculum.blaming(curriculum.file(solution_path(task.module))):
            exec(example.source, scope)
    return calls


def build_case(
    curriculum: Curriculum, task: Task, family: str, rng: np.random.Generator, size: float
) -> Case:
    if family == GENERAL and task.inputs is None:
        return Case(*curriculum.hidden_half(task.module).keyed_inputs[task.function](rng, size))
    return _case(curriculum, task, family, _arguments(task, family, rng, size))


def output_of(function: Function, case: Case) -> Plain:
    try:
        with np.errstate(all="ignore"):
            return to_plain(function(*map(_copied, case.args)))
    except Exception:
        return RAISED


def _copied(value: Any) -> Any:
    return value.copy() if isinstance(value, np.ndarray) else copy.deepcopy(value)


@functools.cache
def _public_inputs(curriculum: Curriculum, task: Task) -> frozenset[bytes]:
    with _blaming(curriculum, task):
        drawn = _draw_arguments(task, "public", min(task.cases, PUBLIC_CASES), (), skew=3)
    examples = [case.args for case in worked_examples(curriculum, task)]
    return frozenset(map(pack, examples + [args for _, args in drawn]))


def _draw(
    curriculum: Curriculum,
    task: Task,
    label: str,
    count: int,
    avoid: Collection[bytes],
    skew: int = 1,
) -> list[Case]:
    with _blaming(curriculum, task):
        drawn = _draw_arguments(task, label, count, avoid, skew)
        cases = [_case(curriculum, task, family, args) for family, args in drawn]
        if task.inputs is None:
            rng = _generator(task, label, GENERAL)
            sizes = np.linspace(0, 1, count)
            return [build_case(curriculum, task, GENERAL, rng, size) for size in sizes] + cases
        return cases


def _blaming(curriculum: Curriculum, task: Task) -> AbstractContextManager[None]:
    return curriculum.blaming(curriculum.file(checks_path(task.module)))


def _draw_arguments(
    task: Task, label: str, count: int, avoid: Collection[bytes], skew: int
) -> list[tuple[str, Args]]:
    """Draw arguments from every input family that the task's public declaration defines."""
    drawn = []
    for family in task.families if task.inputs else task.edges:
        rng, edge = _generator(task, label, family), task.edges.get(family)
        draws = 1 if isinstance(edge, SameSeed) else task.edge_cases if edge else count
        for size in np.linspace(0, 1, draws) ** skew:
            tries = (_arguments(task, family, rng, float(size)) for _ in range(_MAX_REDRAWS))
            args = next((args for args in tries if pack(args) not in avoid), None)
            if args is None:
                raise KitError(f"{task.id}: the family {family!r} has too few distinct inputs")
            calls = edge.calls(args) if isinstance(edge, SameSeed) else [args]
            drawn += [(family, each) for each in calls]
    return drawn


def _generator(task: Task, label: str, family: str) -> np.random.Generator:
    # The hash keeps a shown case from revealing the seed or other cases.
    digest = hashlib.sha256(f"{label} {task.id} {family}".encode()).digest()
    return np.random.default_rng(int.from_bytes(digest))


def _arguments(task: Task, family: str, rng: np.random.Generator, size: float) -> Args:
    build = task.inputs if family == GENERAL else task.edges[family]
    assert build is not None
    if not isinstance(args := build(rng, size), tuple):
        raise TypeError(f"the family {family!r} has to return a tuple of arguments, as in (x,)")
    return args


def _case(curriculum: Curriculum, task: Task, family: str, args: Args) -> Case:
    if isinstance(task.edges.get(family), SameSeed):
        return Case(args, None, family)
    key = curriculum.hidden_half(task.module).keys.get(task.function, curriculum.reference(task))
    return Case(args, to_plain(key(*copy.deepcopy(args))), family)
