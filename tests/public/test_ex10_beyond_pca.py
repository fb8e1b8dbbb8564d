"""The checks of ex10_beyond_pca."""

import functools

import numpy as np
from near_misses import grows_by, near, unchanged
from pca_answers import Directions, is_matrix
from pca_inputs import cloud, orthonormal, table_shape, table_that_needs_sorting
from rules import SCIKIT_LEARN, SVD

from eigencheck.authoring import PARTLY, Answer, Broken, Each, EitherSign, Task, between

EARLIER = ["ex3_pca.covariance", "ex3_pca.pca_eig", "ex3_pca.pca_svd"]


def wide_table(rng, size, every=False):
    """In the larger tables, np.linalg.eig does not find the k largest eigenvalues first."""
    n = between(4, 8, size)
    d = n + between(1, 20, size)
    while True:
        X = cloud(rng, n, n - 1).X @ orthonormal(rng, d, n - 1).T + rng.uniform(5, 20, d)
        X, k = X.round(1), n - 1 if every else int(rng.integers(1 + (size < 0.5), n - 1))
        moved = X - X.mean(axis=0)
        found = np.linalg.eigvals(np.inner(moved, moved)).real
        if every or size < 0.7 or (np.sort(found)[::-1][:k] != found[:k]).any():
            return X, k


def very_wide_table(rng, size):
    """Only the largest is very wide: its d x d matrix would take over a gigabyte.

    A short pattern repeats, which keeps the handout small.
    """
    X, _ = wide_table(rng, 0)
    return np.tile(X, 2400 if size == 1 else 2), 1


pca_wide = Task(
    id="ex10_beyond_pca.pca_wide",
    points=4,
    inputs=wide_table,
    edges={
        "k = n - 1": functools.partial(wide_table, every=True),
        "a table too wide for any d x d matrix, such as its covariance": very_wide_table,
    },
    answer=Each(
        Answer(), EitherSign(), names=["the array of variances", "the matrix of components"]
    ),
    by_hand=[SCIKIT_LEARN, SVD],
    cases=12,
    variables=Directions(),
    hints=[
        "You can multiply the centred table and its transpose in either order. Both products have "
        "the same eigenvalues apart from zeros, and one of the two is a small matrix.",
        "An eigenvector of the small matrix has n entries, one for each row. Use them as the "
        "weights in a sum of the centred rows, and you get a direction with d entries.",
        "That direction does not have length 1 yet. And a variance still needs its divisor.",
    ],
)


@pca_wide.holds
def variances_are_those_along_the_components(f, X, k):
    """Each component should have length 1, and its variance should be that of the data along it."""
    variances, W = f(X, k)
    unscaled = "one of yours has the squared length {got}. Check how you scale each of them"
    return near((W**2).sum(axis=0), 1, unscaled) and near(
        variances, (X @ W).var(axis=0, ddof=1), "you give {got} where the data has {wanted}"
    )


@pca_wide.clue
def ignores_the_column_means(f, X, k):
    """Shifting all the rows of X by the same vector should leave the variances unchanged."""
    return unchanged(f(X + X[0], k)[0], f(X, k)[0], "Check your centring")


@pca_wide.clue
def puts_the_largest_first(f, X, k):
    """The variances should be the largest ones, with the largest first."""
    every = f(X, len(X) - 1)[0]
    return (np.diff(every) <= 0).all() or Broken("yours are not in that order. Check your sorting")


@pca_wide.clue
def keeps_k(f, X, k):
    """With k = 1 there should be one variance."""
    return (count := len(f(X, 1)[0])) == 1 or Broken(f"you return {count}. Keep only the first k")


@pca_wide.clue
def has_squared_units(f, X, k):
    """Doubling X should make each variance four times as large."""
    return grows_by(4, f(2 * X, k)[0].sum() / f(X, k)[0].sum())


@pca_wide.clue
def components_are_perpendicular(f, X, k):
    """The components should be perpendicular to each other."""
    W = f(X, len(X) - 1)[1]
    W = W / np.linalg.norm(W, axis=0)
    cause = "Check that you take the eigenvectors as columns, and scale each column as a whole"
    return near(np.triu(W.T @ W, 1), 0, "two of yours have the cosine {got}. " + cause)


def two_batches(rng, size, single=False):
    d, n_a = between(2, 5, size), int(rng.integers(3, 9))
    summaries = []
    for n in rng.permutation([n_a, 1 if single else n_a + int(rng.integers(2, 30))]).tolist():
        rows = rng.normal(rng.uniform(-9, 9, d), rng.uniform(1, 4, d), (n, d))
        S = np.cov(rows.T) if n > 1 else np.zeros((d, d))
        summaries += [n, rows.mean(axis=0).round(1), S.round(2)]
    return tuple(summaries)


merge_batches = Task(
    id="ex10_beyond_pca.merge_batches",
    points=3,
    inputs=two_batches,
    edges={"a batch of one row": functools.partial(two_batches, single=True)},
    answer=Each(Answer(), Answer(), names=["the mean", "the covariance"]),
    by_hand=[SCIKIT_LEARN],
    cases=12,
    hints=[
        "You cannot add means or covariances, but you can add the sums from which they were "
        "computed. Undo each batch's division first.",
        "Each batch's sum of products is measured from the batch's own mean. Measured from the "
        "common mean, the sum is larger: every row of the batch has the same extra offset.",
        "Try two batches that have no spread at all, but different means. Their covariance "
        "together is not zero. What is it?",
    ],
)


@merge_batches.clue
def counts_the_gap(f, n_a, mean_a, S_a, n_b, mean_b, S_b):
    """Two batches with no spread should get their covariance from the gap between their means."""
    rows = np.repeat([mean_a, mean_b], [n_a, n_b], axis=0)
    _, S = f(n_a, mean_a, 0 * S_a, n_b, mean_b, 0 * S_b)
    seen = "an entry is {got}, not {wanted}. Check your term for that gap, and the divisor"
    return near(S, np.cov(rows.T), seen)


@merge_batches.holds
def ignores_the_order(f, *batches):
    """Swapping the two batches should change neither the mean nor the covariance."""
    (mean, S), (other_mean, other_S) = f(*batches), f(*batches[3:], *batches[:3])
    return near(other_mean, mean, "your mean changes by up to {gap}") and near(
        other_S, S, "your covariance changes by up to {gap}"
    )


@merge_batches.holds
def ignores_the_origin(f, n_a, mean_a, S_a, n_b, mean_b, S_b):
    """Shifting both batches by a vector should shift the mean, and not change the covariance."""
    mean, S = f(n_a, mean_a, S_a, n_b, mean_b, S_b)
    moved, same = f(n_a, mean_a + 3, S_a, n_b, mean_b + 3, S_b)
    return near(moved - mean, 3, "a shift of {wanted} moves your mean by {got}") and near(
        same, S, "your covariance changes by up to {gap}"
    )


@merge_batches.holds
def gives_a_symmetric_matrix(f, *batches):
    """A covariance matrix should be symmetric."""
    _, S = f(*batches)
    return near(S, S.T, "your entries (i, j) and (j, i) differ by up to {gap}")


@merge_batches.holds
def adds_up_the_sums_of_products(f, n_a, mean_a, S_a, n_b, mean_b, S_b):
    """Merging a batch of n rows with itself should multiply S by (2 n - 2) / (2 n - 1)."""
    _, S = f(n_a, mean_a, S_a, n_a, mean_a, S_a)
    seen = "an entry is {got}, not {wanted}. Check the weights of S_a and S_b, and the divisor"
    return near(S, S_a * (2 * n_a - 2) / (2 * n_a - 1), seen)


def table_and_sketch(rng, size, exact_width=False):
    """The sketch is narrow, so that its components lie visibly off the exact ones."""
    d, k = between(5, 8, size), int(rng.integers(1 + (size < 0.5), 3))
    sketch = orthonormal(rng, d, k if exact_width else k + int(rng.integers(1, 3)))
    return cloud(rng, d + between(2, 15, size), d).X, (3 * sketch).round(1), k


randomized_components = Task(
    id="ex10_beyond_pca.randomized_components",
    points=3,
    inputs=table_and_sketch,
    edges={"a sketch of just k columns": functools.partial(table_and_sketch, exact_width=True)},
    answer=EitherSign(),
    by_hand=[SCIKIT_LEARN],
    cases=12,
    variables=Directions(),
    hints=[
        "There are three steps: centre and sketch, make the sketch's columns orthonormal, and "
        "take the SVD of a matrix with only m rows.",
        "A QR decomposition gives an orthonormal basis of a matrix's columns. Follow the shapes: "
        "Q is n x m, so the small matrix is m x d.",
    ],
)


@randomized_components.clue
def follows_a_single_column(f, X, sketch, k):
    """With a sketch of one column, the component should be the rows, weighted by C @ sketch."""
    moved = X - X.mean(axis=0)
    wanted, got = moved.T @ moved @ sketch[:, 0], f(moved, sketch[:, :1], 1)[:, 0]
    cosine = abs(got @ wanted) / np.linalg.norm(got) / np.linalg.norm(wanted)
    if near(cosine, 1, within=1e-6):
        return True
    first = np.linalg.svd(moved)[2][0]
    if abs(got @ first) / np.linalg.norm(got) > abs(wanted @ first) / np.linalg.norm(wanted):
        return Broken("yours is nearer to the exact one, as it is after power iterations. Use none")
    return Broken("yours is not. Check that Q comes from the sketch that you are given")


@randomized_components.holds
def depends_on_the_span_of_the_sketch(f, X, sketch, k):
    """Stretching the sketch's columns should leave the result unchanged."""
    W, stretched = f(X, sketch, k), f(X, sketch * (1 + np.arange(sketch.shape[1])), k)
    return unchanged(abs(stretched), abs(W), "Check that the columns of Q are orthonormal")


@randomized_components.holds
def ignores_the_mean(f, X, sketch, k):
    """Shifting all the rows of X by the same vector should leave the result unchanged."""
    return unchanged(abs(f(X + 3, sketch, k)), abs(f(X, sketch, k)), "Check your centring")


@randomized_components.symptom("power-iterations")
def is_nearer_the_exact_components(case, got):
    X, _, k = case.args
    if not is_matrix(got, case.expected.shape) or not np.allclose(
        got.T @ got, np.eye(k), atol=1e-4
    ):
        return False
    mine, asked = ((X @ W).var(axis=0).sum() for W in (got, case.expected))
    return mine > asked and PARTLY


# With gamma near 0.3, np.linalg.eig finds their fourth eigenvalue before the third.
OUT_OF_ORDER = np.array(
    [[4.5, 1.5], [2.6, 1.7], [2.4, 0.9], [2.6, 1.5], [4.3, -0.5], [-0.3, 2.9], [2.1, 3.5]]
)


def points_and_gamma(rng, size):
    if size == 0:
        X = OUT_OF_ORDER + rng.uniform(-0.04, 0.04, OUT_OF_ORDER.shape) + rng.uniform(-1, 1, 2)
        return X.round(2), round(rng.uniform(0.28, 0.32), 2), 3
    n, d = between(5, 25, size), between(2, 3, size)
    X = rng.normal(size=(n, d)) * [1.5, 1, 0.6][:d] + rng.uniform(1, 3, d)
    return X.round(2), round(rng.uniform(0.15, 0.4), 2), int(rng.integers(1 + (size < 0.5), 4))


kernel_pca = Task(
    id="ex10_beyond_pca.kernel_pca",
    points=4,
    inputs=points_and_gamma,
    answer=EitherSign(),
    by_hand=[SCIKIT_LEARN],
    cases=12,
    variables=Directions(),
    hints=[
        "The kernel matrix takes the place of the n x n matrix of dot products in pca_wide. The "
        "features themselves never appear, so you cannot centre them directly.",
        "Write the dot product of two features, each minus the mean feature, and expand it. All "
        "four terms are entries or means of the kernel matrix.",
    ],
)


@kernel_pca.clue
def sizes_are_the_eigenvalues(f, X, gamma, k):
    """A column's squares should add up to its eigenvalue, with the largest first."""
    scores = f(X, gamma, 3)
    sizes = (scores**2).sum(axis=0)
    if near(scores[:, 0], scores[0, 0], within=1e-6):
        return Broken(
            "your first column is constant, as for the smallest eigenvalue. Check their order"
        )
    if near(sizes, 1):
        return Broken("yours all add up to 1, as those of unit eigenvectors do")
    if sizes.max() < 0.01:
        return Broken("yours are tiny, as the smallest eigenvalues are. Check their order")
    return (np.diff(sizes) <= 1e-6).all() or Broken(
        "yours are not in decreasing order. Check their order and their scale"
    )


@kernel_pca.clue
def has_the_right_width(f, X, gamma, k):
    """Two points at distance 1 should have the kernel value exp(-gamma)."""
    pairs = [f(np.array([[0, 0], [distance, 0]], float), gamma, 1) for distance in (1, 1000)]
    near_by, apart = ((scores**2).sum() for scores in pairs)
    is_centred = near(pairs[0].sum(), 0) and near_by < 0.999 * apart
    seen = (
        "your scores match a value of {got}, not {wanted}. Check your kernel, and the scores' scale"
    )
    return not is_centred or near(1 - near_by / apart, np.exp(-gamma), seen)


@kernel_pca.holds
def scores_are_centred_and_uncorrelated(f, X, gamma, k):
    """Each column of scores should add up to 0, and the columns should be perpendicular."""
    Z = f(X, gamma, k)
    uncentred = "one of yours adds up to {got}. Check how you centre the kernel matrix"
    return near(Z.sum(axis=0), 0, uncentred) and near(
        np.triu(Z.T @ Z, 1), 0, "two of yours have the dot product {got}"
    )


@kernel_pca.holds
def sees_only_differences(f, X, gamma, k):
    """Shifting all the rows of X by the same vector should leave the result unchanged."""
    cause = "Check that your kernel comes from the distances between rows"
    return unchanged(abs(f(X + 1, gamma, k)), abs(f(X, gamma, k)), cause)


@kernel_pca.holds
def goes_with_the_squared_distance(f, X, gamma, k):
    """Doubling X should have the same effect as making gamma four times as large."""
    seen = "your two results differ by up to {gap}. Check the exponent of your kernel"
    return near(abs(f(2 * X, gamma, k)), abs(f(X, 4 * gamma, k)), seen)


def table_and_k(rng, size, all_but_one=False):
    if size == 0 and not all_but_one:
        return table_that_needs_sorting(rng)
    n, d = table_shape(rng, size)
    return cloud(rng, n + 1, d + 1).X, d if all_but_one else int(rng.integers(1, d - 1))


ppca_covariance = Task(
    id="ex10_beyond_pca.ppca_covariance",
    points=3,
    inputs=table_and_k,
    edges={"k = d - 1": functools.partial(table_and_k, all_but_one=True)},
    by_hand=[SCIKIT_LEARN],
    needs=EARLIER,
    cases=12,
    variables=Directions(),
    hints=[
        "A covariance matrix can be taken apart into its components and their variances, and put "
        "together again. Change the variances in between.",
        "You need all d components to put it together, not only the first k. The total variance "
        "has to stay the same.",
    ],
)


@ppca_covariance.holds
def is_symmetric(f, X, k):
    """A covariance matrix should be symmetric."""
    S = f(X, k)
    return near(S, S.T, "your entries (i, j) and (j, i) differ by up to {gap}")


@ppca_covariance.holds
def replaces_only_the_small_variances(f, X, k):
    """The first k variances should stay as they are, and the others should become their mean."""
    mine, own = (np.linalg.eigvalsh(S)[::-1] for S in (f(X, k), np.cov(X.T)))
    kept = "one of the first k is {got}, not {wanted}. Check your divisor, and how you scale them"
    noise = "your noise variance is {got}, not {wanted}. Check which variances you average"
    if near(mine * own[0] / mine[0], np.append(own[:k], [own[k:].mean()] * (len(own) - k))):
        kept = (
            "yours are all off by the same factor: one is {got}, not {wanted}. Check your divisor"
        )
    return near(mine[:k], own[:k], kept) and near(mine[k:], own[k:].mean(), noise)


@ppca_covariance.clue
def ignores_the_order_of_the_columns(f, X, k):
    """Reversing the order of the columns should only reverse the order within the result."""
    # For uncorrelated columns, a general eigen routine lists the variances as they come.
    arms = np.diag([9.0, 6.0, 3.0, 1.0])
    table = np.vstack([arms, -arms])
    cause = "Check that you sort the eigenvalues"
    return unchanged(f(table[:, ::-1].copy(), 1)[::-1, ::-1], f(table, 1), cause)


@ppca_covariance.clue
def ignores_the_mean_of_the_table(f, X, k):
    """Shifting all the rows of X by the same vector should leave the result unchanged."""
    return unchanged(f(X + X[0], k), f(X, k), "Check your centring")


@ppca_covariance.clue
def has_the_units_of_a_covariance(f, X, k):
    """Doubling X should make the covariance four times as large."""
    return grows_by(4, np.trace(f(2 * X, k)) / np.trace(f(X, k)))


@ppca_covariance.symptom("turned-the-wrong-way")
def has_the_variances_in_other_directions(case, got):
    if not (isinstance(got, np.ndarray) and got.shape == case.expected.shape):
        return False
    if not np.isfinite(got).all() or not np.allclose(got, got.T) or not np.triu(got, 1).any():
        return False
    return np.allclose(np.linalg.eigvalsh(got), np.linalg.eigvalsh(case.expected), rtol=1e-5)
