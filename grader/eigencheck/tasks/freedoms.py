"""Ready-made ways to judge a task that has more than one right answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from eigencheck.tasks.answer import Answer, Parts
from eigencheck.tasks.case import Case
from eigencheck.tasks.plain import Plain, shaped_like


@dataclass(frozen=True)
class EitherSign(Answer):
    """Accepts either sign for each column, or for a single vector."""

    atol: float = 1e-6  # an entry of a unit vector may itself be 0

    def same(self, got: Plain, other: Plain) -> bool:
        return super().same(_signed_like(got, other), other)

    def aligned(self, mine: np.ndarray, model: np.ndarray) -> np.ndarray:
        return np.asarray(_signed_like(mine, model))

    def parts(self, case: Case, got: Plain) -> Parts:
        return super().parts(case, _signed_like(got, case.expected))

    def describe(self, case: Case) -> str:
        return f"{super().describe(case)}\nEither sign of a column is right."


@dataclass(frozen=True)
class SameSubspace(Answer):
    """Accepts any basis of the space that the expected columns span."""

    atol: float = 1e-6
    orthonormal: bool = False  # whether the basis must be orthonormal

    def same(self, got: Plain, other: Plain) -> bool:
        if not (pair := _finite_pair(got, other)):
            return super().same(got, other)
        mine, theirs = (array.reshape(len(array), -1) for array in pair)
        if self.orthonormal and not super().same(mine.T @ mine, theirs.T @ theirs):
            return False
        return super().same(mine @ np.linalg.pinv(mine), theirs @ np.linalg.pinv(theirs))

    def parts(self, case: Case, got: Plain) -> Parts:
        return _shape_alone(case, got)

    def describe(self, case: Case) -> str:
        kind = "orthonormal " if self.orthonormal else ""
        return f"{super().describe(case)}\nAny {kind}basis of the same space is right."


@dataclass(frozen=True)
class AnyOrder(Answer):
    """Accepts the items, or an array's rows, in any order. Repeats must match in number."""

    def same(self, got: Plain, other: Plain) -> bool:
        if isinstance(other, np.ndarray) and isinstance(got, np.ndarray):
            got = shaped_like(got, other)
        mine, left = _items(got), _items(other)
        if mine is None or left is None or len(mine) != len(left):
            return super().same(got, other)
        for item in mine:
            found = next((i for i, one in enumerate(left) if Answer.same(self, item, one)), None)
            if found is None:
                return False
            del left[found]
        return True

    def parts(self, case: Case, got: Plain) -> Parts:
        return _shape_alone(case, got)

    def describe(self, case: Case) -> str:
        return f"{super().describe(case)}\nAny order is right."


@dataclass(frozen=True, init=False)
class Each(Answer):
    """Judges each of several returned values with its own Answer.

    `names` are singular names for the values, such as "the mean". Messages use them.
    """

    ways: Sequence[Answer] = ()
    names: Sequence[str] = ()

    def __init__(self, *ways: Answer, names: Sequence[str] = ()) -> None:
        if names and len(names) != len(ways):
            raise ValueError(f"give {len(ways)} names, one for each returned value")
        numbered = [f"returned value number {number}" for number in range(1, len(ways) + 1)]
        object.__setattr__(self, "ways", ways)
        object.__setattr__(self, "names", tuple(names or numbered))

    def same(self, got: Plain, other: Plain) -> bool:
        mine, theirs = _items(got), _items(other)
        if mine is None or theirs is None or not len(mine) == len(theirs) == len(self.ways):
            return super().same(got, other)
        return all(way.same(a, b) for way, a, b in zip(self.ways, mine, theirs, strict=True))

    def parts(self, case: Case, got: Plain) -> Parts:
        mine, theirs = _items(got), _items(case.expected) or []
        if mine is None or len(mine) != len(theirs):
            return {f"the result, which should be {len(theirs)} values,": (got, None)}
        return {
            name.replace("the result", meaning): piece
            for meaning, way, a, b in zip(self.names, self.ways, mine, theirs, strict=True)
            if not way.same(a, b)
            for name, piece in way.parts(Case(case.args, b), a).items()
        }

    def describe(self, case: Case) -> str:
        parts = zip(self.ways, case.expected, strict=True)
        return "\nand\n".join(way.describe(Case(case.args, part)) for way, part in parts)


@dataclass(frozen=True, kw_only=True)
class ByProperty(Answer):
    """Accepts any value that has the same shape as the solution's and passes `check`.

    `check(got, *args)` returns True, or else False or a sentence that says what is wrong.
    """

    wanted: str  # what the student reads in place of an expected value
    check: Callable[..., Any] = field(repr=False)

    def accepts(self, case: Case, got: Plain) -> bool:
        return _in_the_form_of(got, case.expected) is not None and not self.facts(case, got)

    def facts(self, case: Case, got: Plain) -> list[str]:
        if (value := _in_the_form_of(got, case.expected)) is None:
            if isinstance(case.expected, np.ndarray):
                return []  # the message names a wrong shape or NaN
            return ["The result does not have the shape that is asked for, or is not finite."]
        try:
            verdict = self.check(value, *case.args)
        except (ArithmeticError, ValueError, TypeError, LookupError):
            verdict = False
        if isinstance(verdict, str):
            return [verdict]
        return [] if verdict else [f"The result is not {self.wanted}."]

    def parts(self, case: Case, got: Plain) -> Parts:
        return _shape_alone(case, got)

    def describe(self, case: Case) -> str:
        return self.wanted


def _shape_alone(case: Case, got: Plain) -> Parts:
    """Compare only the shape with the expected value, because other values are right too."""
    misshapen = isinstance(case.expected, np.ndarray) and shaped_like(got, case.expected) is None
    return {"the result": (got, case.expected if misshapen else None)}


def _signed_like(got: Plain, other: Plain) -> Plain:
    if not (pair := _finite_pair(got, other)):
        return got
    mine, theirs = pair
    return np.where((mine * theirs).sum(axis=0) < 0, -mine, mine)


def _finite_pair(got: Plain, other: Plain) -> tuple[np.ndarray, np.ndarray] | None:
    """Return both values as arrays of the same shape, if both hold finite real numbers.

    Return None otherwise, and also if `other` is empty or a scalar, or if an entry's magnitude is
    1e100 or more.
    """
    if not (
        isinstance(other, np.ndarray) and other.ndim and other.size and _is_real_and_finite(other)
    ):
        return None
    mine = shaped_like(got, other)
    return (mine, other) if mine is not None and _is_real_and_finite(mine) else None


def _is_real_and_finite(array: np.ndarray) -> bool:
    return not np.iscomplexobj(array) and bool((np.abs(array) < 1e100).all())


def _items(value: Plain) -> list[Plain] | None:
    if isinstance(value, np.ndarray) and value.ndim:
        return [np.asarray(item) for item in value]
    return list(value) if isinstance(value, tuple) else None


def _in_the_form_of(got: Plain, model: Plain) -> Plain:
    if isinstance(model, np.ndarray):
        array = shaped_like(got, model)
        return array if array is not None and _is_real_and_finite(array) else None
    if not isinstance(model, tuple):
        return got if type(got) is type(model) else None
    if (items := _items(got)) is None or len(items) != len(model):
        return None
    parts = tuple(map(_in_the_form_of, items, model))
    return None if any(part is None for part in parts) else parts
