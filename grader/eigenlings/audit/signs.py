"""Check that no mark depends on the signs that a matrix decomposition happens to choose.

An author's solution and variants may all use the same routine, and so agree on the signs by chance.
This check runs the solution with routines that return different, equally valid signs.
"""

import contextlib
import functools
import sys
import warnings
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

import numpy as np

from eigencheck.tasks.case import GENERAL
from eigenlings.audit.finding import Finding
from eigenlings.content import cases
from eigenlings.content.assignment import Assignment

# For each routine: {index of a result that holds vectors: axis that indexes those vectors}.
_VECTORS = {
    **{name: {1: 1} for name in ("eig", "eigh", "eigs", "eigsh")},
    **{name: {0: 1, 2: 0} for name in ("svd", "svds")},
    "svd_flip": {0: 1, 1: 0},  # applies scikit-learn's sign convention
    "qr": {0: 1, 1: 0},
}
_CASES = 4


def check(assignment: Assignment) -> Finding:
    curriculum, problems = assignment.curriculum, []
    for task in assignment.tasks:
        general = [case for case in cases.public_cases(curriculum, task) if case.family == GENERAL]
        tried, reference = general[:_CASES], curriculum.reference(task)
        with _other_signs(curriculum.solution(task.module)) as used, np.errstate(all="ignore"):
            outputs = [cases.output_of(reference, case) for case in tried]
        if used and not all(map(task.answer.accepts, tried, outputs)):
            problems.append(
                f"{task.id}: its solution fails when {min(used)} returns different signs, as "
                "another routine or machine may; check the result with EitherSign or SameSubspace"
            )
    return Finding("no mark depends on the signs that a matrix decomposition chooses", problems)


@contextlib.contextmanager
def _other_signs(solution: ModuleType) -> Iterator[set[str]]:
    """Patch the decompositions to flip signs. Yield a set that collects the routines called."""
    used: set[str] = set()
    with contextlib.ExitStack() as undo, warnings.catch_warnings(action="ignore"):
        for module in [solution, *sys.modules.values()]:
            namespace = getattr(module, "__dict__", {})
            names = list(namespace) if module is solution else _VECTORS.keys() & namespace.keys()
            for name in names:
                routine = namespace[name]
                if getattr(routine, "__name__", None) in _VECTORS and callable(routine):
                    undo.callback(namespace.__setitem__, name, routine)
                    namespace[name] = functools.partial(_flipped, routine, used)
        yield used


def _flipped(routine: Callable[..., Any], used: set[str], *args: Any, **options: Any) -> Any:
    result, vectors = routine(*args, **options), _VECTORS[routine.__name__]
    if isinstance(result, tuple) and all(np.ndim(result[at]) == 2 for at in vectors):
        used.add(routine.__name__)
        for at, axis in vectors.items():
            np.swapaxes(result[at], 0, axis)[::2] *= -1
    return result
