"""Known mistakes in ex11_counterexamples. Each is recognised by a symptom in the public half."""

import numpy as np

import ex11_counterexamples as right
from eigencheck.authoring import Hidden

hidden = Hidden()
hidden.minor("divides-by-n")
hidden.observed("only-near-the-spectrum")


def components(X):
    """As columns, the smallest variance first."""
    return np.linalg.eigh(np.cov(X.T))[1]


def lines(n, length, gap):
    y = np.arange(n) % 2
    across = gap * y + np.linspace(-1, 1, n) ** 2
    return np.column_stack([np.linspace(-length, length, n), across]), y


def stretched(X, chosen, factor):
    centre = X[chosen].mean(axis=0)
    return np.where(chosen[:, None], centre + factor * (X - centre), X)


@hidden.mistake(
    "data_with_spectrum",
    "stretched-by-variance",
    "Your table has the squares of the eigenvalues. Stretching a column multiplies its standard "
    "deviation, and an eigenvalue is a variance.",
)
def by_variance(eigenvalues, n):
    return right.data_with_spectrum(eigenvalues**2, n)


@hidden.mistake(
    "data_with_spectrum",
    "divides-by-n",
    "Your table would be right if a variance divided by n. The sample covariance divides by n - 1.",
)
def for_n(eigenvalues, n):
    return right.data_with_spectrum(eigenvalues * n / (n - 1), n)


@hidden.mistake(
    "data_with_spectrum",
    "unit-length-for-unit-variance",
    "Every eigenvalue is n - 1 times too small. A column of length 1 does not have variance 1: its "
    "squares add up to 1, and a variance divides that sum by n - 1.",
)
def unit_length(eigenvalues, n):
    return right.data_with_spectrum(eigenvalues / (n - 1), n)


@hidden.mistake(
    "data_with_spectrum",
    "not-centred",
    "Your table has the right spread about the origin, but its columns do not have mean 0. A "
    "covariance is taken about the mean, and that removes some of the spread.",
)
def about_the_origin(eigenvalues, n):
    return np.eye(n, len(eigenvalues)) * np.sqrt((n - 1) * eigenvalues)


@hidden.mistake(
    "data_with_spectrum",
    "columns-correlated",
    "Your columns have the given variances, but the columns are correlated, perhaps only by "
    "chance. The variances are the eigenvalues only where every covariance between columns is "
    "exactly 0.",
)
def only_standardised(eigenvalues, n):
    X = np.random.default_rng(0).normal(size=(n, len(eigenvalues)))
    return X / X.std(axis=0, ddof=1) * np.sqrt(eigenvalues)


@hidden.mistake(
    "data_with_spectrum",
    "only-near-the-spectrum",
    "Your table's eigenvalues miss the given ones by different amounts, as those of a random "
    "sample do. A sample's variances and correlations vary by chance, whatever distribution it is "
    "drawn from. The table itself has to be made exact.",
)
def a_sample(eigenvalues, n):
    return np.random.default_rng(0).normal(0, np.sqrt(eigenvalues), (n, len(eigenvalues)))


@hidden.mistake(
    "units_that_crown",
    "factor-not-positive",
    "A factor of zero deletes a column, and a negative one mirrors it. A change of units does "
    "neither: every factor has to be positive.",
)
def zeros(X, j):
    return np.eye(X.shape[1])[j]


@hidden.mistake(
    "units_that_crown",
    "only-standardises",
    "Your factors give all the columns the same spread, so no column dominates. Column j needs a "
    "much larger spread than the others.",
)
def equal_spreads(X, j):
    return 1 / X.std(axis=0)


@hidden.mistake(
    "units_that_crown",
    "ignores-the-spreads",
    "You stretch column j, but not by enough. Its spread may start much smaller than the others, "
    "so the factor has to depend on the columns' spreads.",
)
def a_hundredfold(X, j):
    return np.where(np.arange(X.shape[1]) == j, 100, 1)


@hidden.mistake(
    "outlier_that_turns",
    "not-far-enough",
    "The direction is good, but the row is not far enough from the mean. It has to outweigh all n "
    "rows together, whatever their scale.",
)
def three_deviations(X):
    return X.mean(axis=0) + 3 * X.std(axis=0).max() * components(X)[:, 0]


@hidden.mistake("outlier_that_turns", "not-far-enough")
def by_the_variance(X):
    return X.mean(axis=0) + 10 * len(X) ** 0.5 * X.var(axis=0).sum() * components(X)[:, -2]


@hidden.mistake("outlier_that_turns", "not-far-enough")
def a_fixed_distance(X):
    return X.mean(axis=0) + 1000 * components(X)[:, -2]


@hidden.mistake(
    "outlier_that_turns",
    "along-pc1",
    "Seen from the mean, your row lies along PC1, or too near to PC1. However far away the row is, "
    "PC1 only turns towards the row, and never past it. If you took the direction from an eigen "
    "routine, check in which order the routine lists the eigenvectors.",
)
def in_line(X):
    return X.mean(axis=0) + 1e6 * components(X)[:, -1]


@hidden.mistake("outlier_that_turns", "along-pc1")
def an_ordinary_row_enlarged(X):
    return 1000 * X.max(axis=0)


@hidden.mistake(
    "classes_that_pc1_misses",
    "pc1-separates",
    "Your classes differ along PC1. The gap between them is variance too, and PC1 follows that gap "
    "unless another direction has far more variance.",
)
def wide_gap(n):
    return lines(n, 5, 100)


@hidden.mistake(
    "classes_that_pc1_misses",
    "pc1-too-weak",
    "PC1 misses your classes, but holds too little of the variance. The gap between the classes is "
    "variance too, and the spread that is unrelated to the classes has to be much larger.",
)
def short_lines(n):
    return lines(n, 5, 3)


@hidden.mistake(
    "classes_that_pc1_misses",
    "classes-overlap",
    "PC1 misses your classes, but so does PC2. Perpendicular to PC1, the gap between the classes "
    "has to be large compared with each class's own spread.",
)
def narrow_gap(n):
    return lines(n, 50, 0.2)


@hidden.mistake(
    "classes_that_pc1_misses",
    "labels-not-balanced",
    "Your labels are not exactly half 0 and half 1. Labels that are drawn at random are only "
    "roughly balanced, and no other value is allowed.",
)
def one_label_too_many(n):
    X, y = lines(n, 50, 3)
    return X, np.append(1, y[1:])


@hidden.key("same_p_other_spread")
def conditionals_at_perplexity_10(X, y, factor):
    squares = np.sum((X[:, None] - X) ** 2, axis=2) + np.diag(np.full(len(X), np.inf))
    squares -= squares.min(axis=1, keepdims=True)
    # Bisects the logarithm of 1 / (2 sigma^2), for all the rows at once.
    precision, stride = np.ones((len(X), 1)), 1e4
    for _ in range(30):
        rows = np.exp(-precision * squares)
        rows /= rows.sum(axis=1, keepdims=True)
        too_wide = -np.sum(rows * np.log(rows + 1e-300), axis=1, keepdims=True) > np.log(10)
        stride = stride**0.5
        precision = np.where(too_wide, precision * stride, precision / stride)
    return rows


@hidden.mistake(
    "same_p_other_spread",
    "both-clusters-scaled",
    "Both clusters have grown. That also leaves P unchanged, but cluster 0 has to keep its spread.",
)
def everything(X, y, factor):
    return factor * X


@hidden.mistake(
    "same_p_other_spread",
    "wrong-cluster",
    "You changed the cluster that is labelled 0. Change the rows that are labelled 1 instead.",
)
def the_other(X, y, factor):
    return stretched(X, y == 0, factor)


@hidden.mistake(
    "same_p_other_spread",
    "factor-for-variance",
    "Cluster 1's variance has grown by the factor. Its spread should grow by the factor, and the "
    "spread is the square root of the variance.",
)
def by_the_root(X, y, factor):
    return stretched(X, y == 1, factor**0.5)


@hidden.mistake(
    "same_p_other_spread",
    "neighbours-changed",
    "The spreads are right, but P has changed. A point's sigma can compensate only if all the "
    "point's distances to its neighbours change in the same proportion.",
)
def reshuffled(X, y, factor):
    changed = stretched(X, y == 1, factor)
    changed[y == 1] = np.roll(changed[y == 1], 1, axis=0)
    return changed
