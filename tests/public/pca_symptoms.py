"""Signs of mistakes in ex3 whose outputs vary with a library's choice of order and sign."""

import numpy as np
from pca_answers import is_pair, same_columns, unpack

from eigencheck.answer import Answer
from eigencheck.case import Case
from eigencheck.plain import Plain

NUMBERS = Answer()


def undefined_in_constant_column(case: Case, got: Plain) -> bool:
    constant = np.ptp(case.args[0], axis=0) == 0
    if not constant.any() or not isinstance(got, np.ndarray) or np.isfinite(got).all():
        return False
    return got.ndim == 0 or (
        got.shape == case.expected.shape
        and NUMBERS.same(got[:, ~constant], case.expected[:, ~constant])
    )


def _components_beside_right_variances(case: Case, got: Plain) -> np.ndarray | None:
    pair = unpack(case, got)
    return pair[1] if pair and NUMBERS.same(pair[0], case.expected[0]) else None


def _reordered(components: np.ndarray, expected: np.ndarray) -> bool:
    """Whether `components` has the expected columns, in any order."""
    return same_columns(components[:, np.abs(expected.T @ components).argmax(axis=1)], expected)


def _can_tell(components: np.ndarray) -> bool:
    """In a 2x2, swapping the rows can look just like swapping the columns, or transposing."""
    return len(components) > 2


def pairs_out_of_order(case: Case, got: Plain) -> bool:
    if (pair := unpack(case, got)) is None:
        return False
    order = np.argsort(-pair[0], kind="stable")
    variances, components = case.expected
    return NUMBERS.same(pair[0][order], variances) and same_columns(pair[1][:, order], components)


def only_values_sorted(case: Case, got: Plain) -> bool:
    W = _components_beside_right_variances(case, got)
    return W is not None and _reordered(W, case.expected[1])


def rows_reordered(case: Case, got: Plain) -> bool:
    W, expected = _components_beside_right_variances(case, got), case.expected[1]
    if W is None or (_can_tell(W) and _reordered(W, expected)):
        return False

    def sizes(matrix: np.ndarray) -> np.ndarray:
        # Whatever the order and signs of the columns, the sizes of its entries identify a row.
        return np.sort(np.abs(matrix), axis=1)

    misfits = np.abs(sizes(expected)[:, None] - sizes(W)).sum(axis=2)
    if not _can_tell(W):
        return _reordered(W[::-1], expected)
    return _reordered(W[misfits.argmin(axis=1)], expected)


def transposed(case: Case, got: Plain) -> bool:
    W = _components_beside_right_variances(case, got)
    return W is not None and same_columns(W.T, case.expected[1])


def wrong_lengths(case: Case, got: Plain) -> bool:
    if (W := _components_beside_right_variances(case, got)) is None:
        return False
    lengths = np.linalg.norm(W, axis=0)
    return lengths.min() > 0 and same_columns(W / lengths, case.expected[1])


def pair_swapped(case: Case, got: Plain) -> bool:
    variances, components = case.expected
    return is_pair(got) and NUMBERS.same(got[1], variances) and same_columns(got[0], components)


DECOMPOSITION_SYMPTOMS = {
    "unsorted": pairs_out_of_order,
    "values-sorted-not-vectors": only_values_sorted,
    "rows-sorted": rows_reordered,
    "components-as-rows": transposed,
    "not-unit-length": wrong_lengths,
    "pair-swapped": pair_swapped,
}
