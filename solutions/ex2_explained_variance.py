"""What is kept and what is lost.

Each eigenvalue of a covariance matrix is the variance along one principal component. From the
eigenvalues alone you can tell what dropping components costs.

Throughout, `eigenvalues` is an array of shape (d,): non-negative, largest first, with a positive
total. It may hold equal values, and it may end in zeros.
"""

import numpy as np


def explained_variance_ratio(eigenvalues: np.ndarray) -> np.ndarray:
    """Return each eigenvalue's share of the total variance, from 0 to 1: shape (d,).

    The eigenvalues are variances, largest first, and the shares keep that order.

    >>> explained_variance_ratio(np.array([6.0, 3.0, 1.0]))
    array([0.6, 0.3, 0.1])
    """
    return eigenvalues / eigenvalues.sum()


def eckart_young_error(eigenvalues: np.ndarray, k: int) -> float:
    """Return the variance that is lost by keeping only the first k components, 0 <= k <= d.

    The eigenvalues are variances, largest first. By the Eckart-Young theorem, no other k
    directions lose less.

    >>> eckart_young_error(np.array([6.0, 3.0, 1.0]), 1)
    4.0
    """
    return float(eigenvalues[k:].sum())


def lost_variance_percent(eigenvalues: np.ndarray, k: int) -> float:
    """Return the variance lost by keeping the first k components, as a percentage of the total.

    The eigenvalues come largest first, and 0 <= k <= d. The result runs from 0 to 100, unrounded.

    >>> lost_variance_percent(np.array([12.0, 6.0, 2.0]), 1)
    40.0
    """
    return float(100 * eckart_young_error(eigenvalues, k) / eigenvalues.sum())


def components_for_variance(eigenvalues: np.ndarray, threshold: float) -> int:
    """Return the smallest number of components whose shares add up to at least `threshold`.

    The eigenvalues come largest first. `threshold` is a fraction of the total variance,
    0 < threshold < 1. Reaching it exactly is enough. Do not round the shares.

    >>> components_for_variance(np.array([6.0, 3.0, 1.0]), 0.8)
    2
    """
    kept = np.cumsum(explained_variance_ratio(eigenvalues))
    # Every count that falls short is passed over, and the next one is the answer.
    return int(np.sum(kept < threshold)) + 1


def kaiser_count(eigenvalues: np.ndarray) -> int:
    """Return how many eigenvalues are strictly greater than 1. There may be none.

    This is Kaiser's rule: in standardised data, a single column has variance 1.

    >>> kaiser_count(np.array([2.5, 1.2, 0.2, 0.1]))
    2
    """
    return int(np.sum(eigenvalues > 1))
