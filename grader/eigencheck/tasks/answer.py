"""Decide whether a returned value is right."""

from cmath import isclose
from dataclasses import dataclass

import numpy as np

from eigencheck.tasks.case import Case
from eigencheck.tasks.display import show_value
from eigencheck.tasks.plain import Plain, shaped_like

# The parts of a value by name. Each part is paired with its expected value, or with None if several
# values are right.
Parts = dict[str, tuple[Plain, np.ndarray | None]]


@dataclass(frozen=True)
class Answer:
    """Accepts a value that is close to the expected one. Subclass it if several values are right.

    `got` can be any plain value, and no method may raise an exception for it.
    """

    rtol: float = 5e-6  # relative to the largest entry; allows for single precision
    atol: float = 1e-9

    def accepts(self, case: Case, got: Plain) -> bool:
        return self.same(got, case.expected)

    def same(self, got: Plain, other: Plain) -> bool:
        """Return whether two outputs, right or wrong, are equivalent."""
        if isinstance(other, tuple):
            if not isinstance(got, tuple) or len(got) != len(other):
                return False
            return all(self.same(*pair) for pair in zip(got, other, strict=True))
        if isinstance(other, dict):
            if not isinstance(got, dict) or got.keys() != other.keys():
                return False
            return all(self.same(got[key], other[key]) for key in other)
        if isinstance(other, str):
            return isinstance(got, str) and got == other
        if isinstance(other, bool):
            other = np.array(float(other))
        if not isinstance(other, np.ndarray) or (array := shaped_like(got, other)) is None:
            return False
        # A fast path: most right answers differ only by round-off.
        if not other.ndim and isclose(array.item(), other.item(), rel_tol=0, abs_tol=self.atol):
            return True
        gap = array - other
        if np.vdot(gap, gap).real < self.atol**2:
            return True
        # The tolerance is relative to the largest entry, because a single entry may be near 0.
        size = np.abs(other, where=np.isfinite(other), out=np.zeros(other.shape)).max()
        alike = (array == other) | (np.isnan(array) & np.isnan(other))
        return bool((alike | (np.abs(gap) < self.atol + self.rtol * size)).all())

    def aligned(self, mine: np.ndarray, model: np.ndarray) -> np.ndarray:
        """Return the equivalent of `mine` that is nearest to `model`, which has the same shape.

        An override may change signs or order, but must keep the sum of squares.
        """
        return mine

    def facts(self, case: Case, got: Plain) -> list[str]:
        """Return sentences that say what is wrong with `got`. They may quote the case's values."""
        return []

    def parts(self, case: Case, got: Plain) -> Parts:
        """Return the wrong parts of `got` by name, each with its expected value."""
        return {"the result": (got, case.expected)}

    def describe(self, case: Case) -> str:
        """Describe the expected value for the student."""
        return show_value(case.expected)
