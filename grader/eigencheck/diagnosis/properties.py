"""Test a task's properties on one input."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from eigencheck.diagnosis.catalogue import Axes
from eigencheck.tasks.case import Args, Outcome
from eigencheck.tasks.plain import Plain
from eigencheck.tasks.task import Broken, Property


@dataclass(frozen=True)
class Counterexample:
    broken: Property
    args: Args
    # The calls that the property made to the student's function.
    calls: list[tuple[Args, Outcome]]
    # What was measured, if the property says. It completes "..., but".
    measured: str = ""
    # Whether the values could not even be compared, because of their kind or shape.
    is_unusable: bool = False

    @property
    def sentence(self) -> str:
        """Say what should hold, and what was measured."""
        if self.measured:
            return f"{self.rule.rstrip('.')}, but {self.measured}."
        return f"This should hold, but does not: {self.rule}"

    @property
    def rule(self) -> str:
        return " ".join((self.broken.__doc__ or self.broken.__name__).split())


def broken_property(
    properties: Sequence[Property], axes: Axes, call: Callable[[Args], Outcome], args: Args
) -> Counterexample | None:
    calls: list[tuple[Args, Outcome]] = []

    def f(*given: Any) -> Any:
        calls.append((given, call(given)))
        return _with_axes(copy.deepcopy(calls[-1][1].value), axes)

    for check in properties:
        calls.clear()
        try:
            with np.errstate(all="ignore"):
                result = check(f, *copy.deepcopy(args))
                holds = bool(result)
        except Exception:
            if not calls:
                raise
            return Counterexample(check, args, calls, is_unusable=True)
        if not holds:
            return Counterexample(
                check, args, calls, result.seen if isinstance(result, Broken) else ""
            )
    return None


def _with_axes(value: Plain, axes: Axes) -> Any:
    if axes is None:
        return value
    if isinstance(value, bool):
        value = np.array(float(value))
    if isinstance(axes, tuple) and isinstance(value, tuple | np.ndarray):
        return tuple(_with_axes(*pair) for pair in zip(value, axes, strict=True))
    if not isinstance(value, np.ndarray) or np.iscomplexobj(value):
        raise TypeError("not real numbers")
    # A number or a vector may come with extra axes of length 1.
    shaped = value.reshape(()) if axes == 0 else value
    shaped = np.atleast_1d(value.squeeze()) if axes == 1 else shaped
    if shaped.ndim != axes:
        raise ValueError("the wrong shape")
    return shaped
