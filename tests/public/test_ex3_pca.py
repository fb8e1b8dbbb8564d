"""The checks of ex3_pca."""

import numpy as np
from near_misses import Check, grows_by, near, unchanged
from pca_answers import Decomposition, Directions
from pca_inputs import cloud, cross, orthonormal, shuffled_table, table_shape, with_constant_column
from pca_symptoms import (
    BADLY_CONDITIONED,
    DEPENDENT_COLUMNS,
    EIG_SYMPTOMS,
    SVD_SYMPTOMS,
    compares_samples,
    undefined_in_constant_column,
)
from rules import COVARIANCE, EIGEN, SCIKIT_LEARN, SVD

from eigencheck.authoring import Answer, Broken, Task, between
from eigencheck.tasks.case import Args
from eigencheck.tasks.task import Property

TABLE, ROW, BASIS = (200, 64), (64,), (64, 64)
CONSTANT_COLUMN = {"a constant column": lambda rng, size: (with_constant_column(rng, size),)}


def table(rng: np.random.Generator, size: float) -> Args:
    return (cloud(rng, *table_shape(rng, size)).X,)


def mixed_units(rng: np.random.Generator, size: float) -> Args:
    (X,) = table(rng, size)
    units = rng.choice([1, 10, 100], X.shape[1]) if size > 0.3 else np.ones(X.shape[1])
    if size == 1:
        units[0] = 500  # a spread so small that any guard above 1e-12 shows
    return (X / units,)


standardize = Task(
    id="ex3_pca.standardize",
    points=3,
    inputs=mixed_units,
    edges=CONSTANT_COLUMN,
    by_hand=[SCIKIT_LEARN],
    largest=[TABLE],
    symptoms={"nan-for-constant-column": undefined_in_constant_column},
    hints=[
        "Each column has a mean and a standard deviation of its own, both taken down the rows.",
        "Subtract the mean, then divide by the standard deviation. Look up what numpy's standard "
        "deviation divides by when you give it no options.",
        "A constant column is all zeros once it is centred. Leave it so, and do not divide it by "
        "its standard deviation of 0.",
    ],
)


@standardize.holds
def columns_have_mean_zero(f: Property, X: np.ndarray) -> Check:
    """Every column of the result should add up to 0, and its squares to n - 1."""
    Z = f(X)
    return near(Z.sum(axis=0), 0, "one column adds up to {got}. Check what you subtract") and near(
        (Z**2).sum(axis=0),
        len(X) - 1,
        "the squares of one column add up to {got}, not {wanted}. Check your divisor",
    )


@standardize.holds
def forgets_the_units(f: Property, X: np.ndarray) -> Check:
    """Changing a column's unit or origin should leave the result unchanged."""
    steps = 1 + np.arange(X.shape[1])
    return unchanged(f(X * steps + steps), f(X))


covariance = Task(
    id="ex3_pca.covariance",
    points=3,
    inputs=mixed_units,
    edges=CONSTANT_COLUMN,
    answer=Answer(rtol=1e-4),  # the one-pass formula loses digits in single precision
    by_hand=[SCIKIT_LEARN, COVARIANCE],
    needs=[standardize.id],
    largest=[TABLE],
    symptoms={"n-by-n": compares_samples},
    hints=[
        "Entry (i, j) says how columns i and j deviate from their means together. Start by "
        "subtracting each column's mean.",
        "Multiply two centred columns row by row, add up the products, and divide by n - 1.",
        "One matrix product of the centred table with its own transpose does that for all pairs. "
        "Of the two possible orders, take the one that comes out d x d.",
    ],
)


@covariance.holds
def ignores_the_origin(f: Property, X: np.ndarray) -> Check:
    """Shifting all the rows of X by the same vector should leave the covariance unchanged."""
    return unchanged(f(X + X[0]), f(X), "Check your centring")


@covariance.holds
def has_the_variances_on_its_diagonal(f: Property, X: np.ndarray) -> Check:
    """The matrix should be symmetric, with each column's variance on its diagonal."""
    S = f(X)
    return near(S, S.T, "your entries (i, j) and (j, i) differ by up to {gap}") and near(
        S.diagonal(),
        X.var(axis=0, ddof=1),
        "yours has {got} instead of {wanted}. Check your divisor",
    )


def uncorrelated(rng: np.random.Generator, size: float, tied: bool = False) -> Args:
    arms = rng.choice(np.arange(1, 10), between(3, 5, size), replace=False)
    if tied:
        arms[1] = arms[0]
    return (cross(rng, rng.permutation(arms)),)


def unsorted_table(rng: np.random.Generator, size: float) -> Args:
    # Two columns are too few to show most mistakes, so only the smallest case has two.
    return shuffled_table(rng, size)[:1] if size else (cloud(rng, 4, 2).X,)


def nearly_collinear(rng: np.random.Generator, size: float) -> Args:
    """Läuchli's matrix: the squares of its large entries leave no digits for the small ones.

    Each row is followed by its negative, so the means are exactly 0 in any precision.
    """
    d = between(3, 4, size)
    small = np.diag(rng.choice(np.arange(1, 10), d, replace=False))
    rows = np.vstack([1e8 * rng.integers(2, 5, d), small])
    return (np.stack([rows, -rows], axis=1).reshape(-1, d) + 0.0,)


def dependent_columns(rng: np.random.Generator, size: float) -> Args:
    """Two columns, and several that are mixes of them, so the variance 0 is repeated.

    With so many zeros, a routine for general matrices gives skewed vectors on any processor. The
    numbers are small, so that a variance of 0 stays below 1e-6 even in single precision.
    """
    free = cloud(rng, between(8, 14, size), 2).X
    mixes = rng.choice([-2, -1, 1, 2], (2, between(4, 6, size)))
    free = ((free - free.mean(axis=0)) / 20 + 0.1).round(2)
    return (rng.permutation(np.hstack([free, free @ mixes]), axis=1).round(2) + 0.0,)


SPECIAL_TABLES = {
    "uncorrelated columns": uncorrelated,
    "equal variances": lambda rng, size: uncorrelated(rng, size, tied=True),
}

pca_eig = Task(
    id="ex3_pca.pca_eig",
    points=4,
    inputs=unsorted_table,
    edges=SPECIAL_TABLES | {DEPENDENT_COLUMNS: dependent_columns},
    answer=Decomposition(),
    by_hand=[SCIKIT_LEARN, SVD],
    needs=[covariance.id],
    largest=[TABLE],
    symptoms=EIG_SYMPTOMS,
    variables=Directions(),
    hints=[
        "The components are the eigenvectors of the covariance matrix, and the variances are its "
        "eigenvalues. numpy has an eigen routine made for symmetric matrices.",
        "Read in the routine's documentation in what order the eigenvalues come, and whether the "
        "eigenvectors are rows or columns.",
        "Find the order that puts the largest eigenvalue first, and apply that one order both to "
        "the values and to the columns.",
    ],
)

pca_svd = Task(
    id="ex3_pca.pca_svd",
    points=4,
    inputs=unsorted_table,
    edges=SPECIAL_TABLES | {BADLY_CONDITIONED: nearly_collinear},
    answer=Decomposition(),
    by_hand=[SCIKIT_LEARN, EIGEN],
    needs=[covariance.id],
    largest=[TABLE],
    symptoms=SVD_SYMPTOMS,
    variables=Directions(),
    hints=[
        "Write the centred data as U S V^T and put that into the formula for the covariance "
        "matrix. What cancels?",
        "What is left is an eigendecomposition. The columns of V are the components, and each "
        "variance is a squared singular value, divided by the same divisor as in the covariance.",
        "An SVD does not centre the data for you, and numpy returns V^T rather than V.",
    ],
)


@pca_eig.clue
@pca_svd.clue
def ignores_the_column_means(f: Property, X: np.ndarray) -> Check:
    """Shifting all the rows of X by the same vector should leave the variances unchanged."""
    return unchanged(f(X + X[0])[0], f(X)[0], "Check your centring")


@pca_eig.clue
@pca_svd.clue
def variances_have_squared_units(f: Property, X: np.ndarray) -> Check:
    """Doubling X should make each variance four times as large."""
    return grows_by(4, f(2 * X)[0].sum() / f(X)[0].sum())


@pca_eig.holds
@pca_svd.holds
def components_are_orthonormal(f: Property, X: np.ndarray) -> Check:
    """The components should have length 1 and be perpendicular."""
    _, W = f(X)
    return near((W**2).sum(axis=0), 1, "one of yours has the squared length {got}", 6e-4) and near(
        W.T @ W, np.eye(len(W)), "two of yours have the dot product {got}"
    )


@pca_eig.holds
@pca_svd.holds
def variances_are_those_along_the_components(f: Property, X: np.ndarray) -> Check:
    """Each variance should be that of the data along its component, with the largest first."""
    variances, W = f(X)
    along = (X @ W).var(axis=0, ddof=1)
    return near(variances, along, "you give {got} where the data has {wanted}") and (
        (np.diff(variances) <= 0).all() or Broken("yours are not in that order")
    )


@pca_eig.holds
@pca_svd.holds
def total_variance_is_kept(f: Property, X: np.ndarray) -> Check:
    """PCA only turns the axes, so the variances should add up to those of the columns."""
    return near(f(X)[0].sum(), X.var(axis=0, ddof=1).sum(), "yours add up to {got}, not {wanted}")


def to_project(rng: np.random.Generator, size: float, every: bool = False) -> Args:
    n, d = table_shape(rng, size)
    X, centre, _ = cloud(rng, n, d)
    mean = centre + rng.uniform(1, 5, d) * rng.choice([-1, 1], d)
    return X, mean.round(1), orthonormal(rng, d, d if every else rng.integers(1, d))


def to_reconstruct(rng: np.random.Generator, size: float, every: bool = False) -> Args:
    X, mean, W = to_project(rng, size, every)
    return rng.normal(1, 4, (len(X), W.shape[1])).round(1), mean, W


project = Task(
    id="ex3_pca.project",
    points=2,
    inputs=to_project,
    edges={"k = d": lambda rng, size: to_project(rng, size, every=True)},
    by_hand=[SCIKIT_LEARN],
    largest=[TABLE, ROW, BASIS],
    hints=[
        "A score says how far a point lies from the training mean along one component.",
        "Subtract the mean that you were given. A score is then the dot product of a row with a "
        "column of W, and one matrix product gives them all.",
    ],
)


@project.holds
def a_step_along_a_component_is_its_score(
    f: Property, X: np.ndarray, mean: np.ndarray, W: np.ndarray
) -> Check:
    """Moving all rows one unit along the first component should add 1 to the first score only."""
    change = f(X + W[:, 0], mean, W) - f(X, mean, W)
    return near(change[:, 0], 1, "your first score changes by {got}", 6e-4) and near(
        change, np.eye(W.shape[1])[0], "another of your scores changes by {got}"
    )


@project.holds
def the_mean_scores_zero(f: Property, X: np.ndarray, mean: np.ndarray, W: np.ndarray) -> Check:
    """A row that equals the training mean should have scores of 0."""
    return near(f(np.vstack([mean, X[1:]]), mean, W)[0], 0, "one of yours is {got}")


reconstruct = Task(
    id="ex3_pca.reconstruct",
    points=2,
    inputs=to_reconstruct,
    edges={"k = d": lambda rng, size: to_reconstruct(rng, size, every=True)},
    by_hand=[SCIKIT_LEARN],
    largest=[TABLE, ROW, BASIS],
    hints=[
        "A row of scores tells you how to reach a point: start at the mean, and move along each "
        "component by its score.",
        "Undo the projection's two steps, the last one first. The shapes tell you whether you need "
        "W or its transpose to turn k numbers into d.",
    ],
)


@reconstruct.holds
def keeps_distances_from_the_mean(
    f: Property, Z: np.ndarray, mean: np.ndarray, W: np.ndarray
) -> Check:
    """Each point should lie as far from the mean as its scores lie from 0."""
    distances = np.linalg.norm(f(Z, mean, W) - mean, axis=1)
    return near(distances, np.linalg.norm(Z, axis=1), "one of yours lies {got} away, not {wanted}")


def every_component(rng: np.random.Generator, size: float) -> Args:
    (X,) = table(rng, size)
    return X, X.shape[1]


reconstruction_error = Task(
    id="ex3_pca.reconstruction_error",
    points=4,
    inputs=shuffled_table,
    edges={"k = d": every_component},
    by_hand=[SCIKIT_LEARN],
    needs=[
        "ex2_explained_variance.eckart_young_error",
        *(task.id for task in (covariance, pca_eig, pca_svd, project, reconstruct)),
    ],
    largest=[TABLE, ()],
    variables=Directions(),
    hints=[
        "You have all the pieces: find the components, keep k of them, project, and reconstruct.",
        "The squared distance between a row and its reconstruction is the sum of the squared "
        "differences over its d entries. Only then take the mean, over the n rows.",
        "To check yourself: the result is close to the variance that was dropped, but smaller by "
        "the factor (n - 1) / n.",
    ],
)


@reconstruction_error.clue
def ignores_where_the_rows_lie(f: Property, X: np.ndarray, k: int) -> Check:
    """Shifting all the rows of X by the same vector should leave the error unchanged."""
    cause = "Check that the mean is subtracted before the projection, and added back after it"
    return unchanged(f(X + X[0], k), f(X, k), cause)


@reconstruction_error.clue
def error_has_squared_units(f: Property, X: np.ndarray, k: int) -> Check:
    """Doubling X should make the error four times as large."""
    return grows_by(4, f(2 * X, k) / f(X, k))


@reconstruction_error.holds
def falls_to_zero(f: Property, X: np.ndarray, k: int) -> Check:
    """One more component should lower the error, and all d of them should leave no error."""
    before, after = f(X, k), f(X, k + 1)
    if not after < before:
        return Broken(f"one more takes yours from {before:.3g} to {after:.3g}")
    return near(f(X, X.shape[1]), 0, "with k = d yours is {got}")


@reconstruction_error.holds
def is_a_mean_of_squares(f: Property, X: np.ndarray, k: int) -> Check:
    """Listing every row twice should not change the error, and doubling X should quadruple it."""
    error = f(X, k)
    return near(
        f(np.vstack([X, X]), k), error, "listing twice takes yours from {wanted} to {got}"
    ) and near(f(2 * X, k), 4 * error, "doubling X gives {got}, not {wanted}")
