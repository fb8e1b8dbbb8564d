"""Spectra and tables for the checks of ex2, ex3 and ex4."""

from typing import NamedTuple

import numpy as np

from eigencheck.authoring import between


def spectrum(rng: np.random.Generator, size: float) -> np.ndarray:
    """Four or more distinct positive numbers, largest first, that total neither 1 nor 100."""
    d = between(4, 12, size)
    while True:
        hundredths = rng.choice(np.arange(1, between(60, 900, size)), d, replace=False)
        values = np.sort(hundredths)[::-1] / (rng.choice([1, 10, 1000]) if size > 0.3 else 10)
        if not np.isclose(values.sum(), [1, 100, d]).any():
            return values


def with_zeros(rng: np.random.Generator, values: np.ndarray) -> np.ndarray:
    return np.append(values, np.zeros(rng.integers(1, 4)))


def with_repeats(rng: np.random.Generator, values: np.ndarray) -> np.ndarray:
    """`values` with each of its leading ones twice over, and some of the others."""
    repeats = rng.integers(1, 3, len(values))
    repeats[:2] = 2
    return np.repeat(values, repeats)


def orthonormal(rng: np.random.Generator, rows: int, columns: int) -> np.ndarray:
    return np.linalg.qr(rng.normal(size=(rows, columns)))[0]


class Cloud(NamedTuple):
    """A table, and the plan from which it was made. Rounding moves it a little from the plan."""

    X: np.ndarray
    centre: np.ndarray
    axes: np.ndarray


def cloud(rng: np.random.Generator, n: int, d: int) -> Cloud:
    """n > d points with well separated spreads along oblique axes, far from the origin."""
    spreads = rng.uniform(1.2, 2) * np.cumprod(rng.uniform(1.25, 1.25 + 2 / d, d))[::-1]
    axes = orthonormal(rng, d, d)
    # Whatever is perpendicular to a column of ones has mean 0.
    shape = np.linalg.qr(np.column_stack([np.ones(n), rng.normal(size=(n, d))]))[0][:, 1:]
    centre = rng.uniform(5, 30, d) * rng.choice([-1, 1, 1], d)
    X = centre + np.sqrt(n - 1) * (shape * spreads) @ axes.T
    return Cloud(X.round(1) + 0.0, centre, axes)


def table_shape(rng: np.random.Generator, size: float) -> tuple[int, int]:
    d = between(3, 6, size)
    return d + between(2, 20, size) + int(rng.integers(2)), d


# For the covariances and the correlations of this table, the first two eigenvalues that
# np.linalg.eig finds are not the two largest. That stays so if the entries move by up to 0.25.
_OUT_OF_ORDER = np.array(
    [
        [0.6, -2.9, -4.7, 4.1],
        [3.3, 4.1, -4.5, -3.1],
        [-5.9, -1.9, 2.6, 1.3],
        [-0.1, 1.0, 0.9, 7.5],
        [2.9, -2.6, 8.4, -0.1],
        [-4.3, -3.3, 2.8, -7.1],
        [3.2, 5.8, -5.8, -2.4],
    ]
)


def table_that_needs_sorting(rng: np.random.Generator) -> tuple[np.ndarray, int]:
    """A table and a k for which np.linalg.eig does not find the k largest eigenvalues first.

    Drawing it calls no eigen routine, so a seed gives the same table on every processor.
    """
    X = _OUT_OF_ORDER + rng.uniform(-0.2, 0.2, _OUT_OF_ORDER.shape) + rng.uniform(10, 30, 4)
    return X.round(1), 2


def shuffled_table(rng: np.random.Generator, size: float) -> tuple[np.ndarray, int]:
    """A table whose eigenvalues np.linalg.eig does not sort, and a k < d."""
    n, d = table_shape(rng, size)
    while True:
        X, *_ = cloud(rng, n, d)
        found = np.linalg.eigvals(np.cov(X.T)).real
        steps = np.diff(found)
        if steps.min() < 0 < steps.max():
            break
    if size == 0:
        return X, 1
    # Mostly a k at which the disorder shows, whichever end the components are taken from.
    ks = range(1, d)
    front = [k for k in ks if found[:k].min() < found[k:].max()]
    both = [k for k in front if found[-k:].max() > found[:-k].min()]
    return X, int(rng.choice((both or front) if rng.random() < 0.6 else ks))


def with_constant_column(rng: np.random.Generator, size: float) -> np.ndarray:
    # A whole number, in as many rows as a power of two, has an exact mean however it is summed.
    X = cloud(rng, 2 ** between(2, 4, size), between(2, 4, size)).X
    return np.insert(X, rng.integers(X.shape[1] + 1), rng.integers(1, 20), axis=1)


def cross(rng: np.random.Generator, arms: np.ndarray) -> np.ndarray:
    """Points on either side of a centre along each coordinate axis, at whole distances.

    The columns are exactly uncorrelated. With any round-off, np.linalg.eig would not keep the
    vectors of a repeated eigenvalue perpendicular.
    """
    d = len(arms)
    X = np.zeros((8 if d <= 4 else 16, d))
    X[:d], X[d : 2 * d] = np.diag(arms), -np.diag(arms)
    return rng.permutation(X) + rng.integers(1, 20, d)
