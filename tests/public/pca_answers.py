"""How directions are judged: either sign is right, and so is any orthonormal basis at a tie."""

from dataclasses import dataclass

import numpy as np

from eigencheck.authoring import Answer, Case, shaped_like
from eigencheck.tasks.answer import Parts
from eigencheck.tasks.display import show_value
from eigencheck.tasks.plain import Plain

ANY_SIGN = "Either sign of a column is right."
ANY_BASIS = "Where variances are equal, any orthonormal basis of their columns is also right."
# An entry of a unit vector is compared with the vector's length: it may itself be 0.
ENTRIES = Answer(atol=1e-4)


def is_matrix(value: Plain, shape: tuple[int, ...]) -> bool:
    """Whether `value` is an array of that shape, and all its entries are ordinary numbers."""
    return (
        isinstance(value, np.ndarray)
        and value.shape == shape
        and not np.iscomplexobj(value)
        and bool((np.abs(value) < 1e100).all())
    )


def signed_like(got: Plain, model: np.ndarray) -> Plain:
    """`got` with each column's sign chosen to agree with `model`, if they can be compared."""
    if not (is_matrix(got, model.shape) and is_matrix(model, model.shape)):
        return got
    return np.where((got * model).sum(axis=0) < 0, -got, got)


def same_columns(got: Plain, other: Plain) -> bool:
    return isinstance(other, np.ndarray) and ENTRIES.same(signed_like(got, other), other)


@dataclass(frozen=True)
class Directions(Answer):
    """How variables are compared: axes, and the scores along them, may have either sign."""

    def aligned(self, mine: np.ndarray, model: np.ndarray) -> np.ndarray:
        if model.ndim != 2:
            return mine
        products = model.T @ model
        # Axes and scores have perpendicular columns. A centred table does not.
        if np.abs(np.triu(products, 1)).max() > 1e-6 * products.max():
            return mine
        return np.asarray(signed_like(mine, model))


@dataclass(frozen=True)
class Eigenvectors(Answer):
    """Orthonormal columns, each of which the matrix stretches by its own eigenvalue."""

    slack: float = 2e-4

    def accepts(self, case: Case, got: Plain) -> bool:
        (S,) = case.args
        if not is_matrix(got, S.shape):
            return False
        stretches = np.linalg.norm(S @ case.expected, axis=0)
        residuals = np.linalg.norm(S @ got - got * stretches, axis=0)
        return bool(
            residuals.max() <= self.slack * stretches[0]
            and np.abs(got.T @ got - np.eye(len(S))).max() <= self.slack
        )

    def same(self, got: Plain, other: Plain) -> bool:
        if isinstance(other, np.ndarray) and other.ndim > 0:
            return same_columns(got, other)
        return super().same(got, other)

    def facts(self, case: Case, got: Plain) -> list[str]:
        (S,) = case.args
        if not is_matrix(got, S.shape):
            return []
        lengths = np.linalg.norm(got, axis=0)
        if np.abs(lengths - 1).max() > self.slack:
            return [f"Your columns have the lengths {lengths[0]:.5g} and {lengths[1]:.5g}, not 1."]
        cosines = (got * (S @ got)).sum(axis=0) / np.linalg.norm(S @ got, axis=0)
        return [
            f"S turns your column {j} by {angle:.3g} degrees. It should only stretch it."
            for j, angle in enumerate(np.degrees(np.arccos(cosines.clip(-1, 1))))
            if angle > 1
        ][:1]

    def parts(self, case: Case, got: Plain) -> Parts:
        if not is_matrix(got, case.expected.shape):
            return {"the result": (got, case.expected)}
        lengths = np.linalg.norm(got, axis=0)
        if np.abs(lengths - 1).max() > self.slack:
            return {"the length of a column": (lengths, None)}
        if abs(got[:, 0] @ got[:, 1]) > self.slack:
            return {"the angle between the columns": (got, None)}
        return {"the direction of the columns": (got, None)}

    def describe(self, case: Case) -> str:
        (S,) = case.args
        if S[0, 1] == 0 and S[0, 0] == S[1, 1]:
            return "any two perpendicular columns of unit length"
        return f"{show_value(case.expected)}\n{ANY_SIGN}"


@dataclass(frozen=True)
class Decomposition(Answer):
    """The pair (variances, components)."""

    rtol: float = 1e-4

    def same(self, got: Plain, other: Plain) -> bool:
        if not is_pair(other) or not all(isinstance(part, np.ndarray) for part in other):
            return super().same(got, other)
        if not is_pair(got):
            return False
        return self._same_variances(got[0], other[0]) and self._same_components(got[1], *other)

    def parts(self, case: Case, got: Plain) -> Parts:
        if not is_pair(got):
            return {"the result, which should be a pair (variances, components),": (got, None)}
        variances, components = case.expected
        parts: Parts = {}
        if not self._same_variances(got[0], variances):
            parts["the array of variances"] = (got[0], variances)
        if not self._same_components(got[1], variances, components):
            unique = not self._ties(variances)
            parts["the matrix of components"] = (
                signed_like(got[1], components),
                components if unique else None,
            )
        return parts

    def describe(self, case: Case) -> str:
        variances, components = case.expected
        freedom = f"{ANY_SIGN} {ANY_BASIS}" if self._ties(variances) else ANY_SIGN
        return f"{show_value((variances, components))}\n{freedom}"

    def _same_variances(self, got: Plain, other: np.ndarray) -> bool:
        """However small one is beside the first, it has to have its leading digits."""
        if not super().same(got, other):
            return False
        with np.errstate(invalid="ignore"):  # infinities have been compared above
            gaps = np.abs(shaped_like(got, other) - other)
        return not (gaps > 1e-6 + 1e-3 * np.abs(other)).any()

    def _same_components(self, got: Plain, variances: np.ndarray, other: np.ndarray) -> bool:
        if same_columns(got, other):
            return True
        square = (variances.size, variances.size)
        if not (is_matrix(got, square) and is_matrix(other, square) and self._ties(variances)):
            return False
        # Two sets of columns differ by a rotation among themselves just when these products agree.
        return all(
            ENTRIES.same(got[:, tied] @ got[:, tied].T, other[:, tied] @ other[:, tied].T)
            for tied in self._equal(variances)
        )

    def _equal(self, variances: np.ndarray) -> np.ndarray:
        column = variances.reshape(-1, 1)
        return np.abs(column - column.T) <= self.atol + self.rtol * np.abs(column)

    def _ties(self, variances: np.ndarray) -> bool:
        return bool(self._equal(variances).sum() > variances.size)


def is_pair(value: Plain) -> bool:
    return isinstance(value, tuple) and len(value) == 2


def unpack(case: Case, got: Plain) -> tuple[np.ndarray, np.ndarray] | None:
    """The variances and components in `got`, if both are finite and have the right shapes."""
    variances, components = case.expected
    if not is_pair(got):
        return None
    values = shaped_like(got[0], variances)
    usable = is_matrix(values, variances.shape) and is_matrix(got[1], components.shape)
    return (values, got[1]) if usable else None
