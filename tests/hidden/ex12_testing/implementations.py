"""The implementations that decide the marks. In each list, the plainest right one comes first."""

from functools import partial

import numpy as np

from eigencheck.authoring import Right, Wrong

ROUND_OFF = "It is off by round-off alone. Compare with a tolerance, and not with ==."
NEARLY_ONE = 1 - 2e-13


def scatter(X, centre=None):
    deviations = X - (X.mean(axis=0) if centre is None else centre)
    return deviations.T @ deviations / (len(X) - 1)


def spreads(X):
    deviations = X.std(axis=0, ddof=1)
    return np.where(deviations > 0, deviations, 1)


check_covariance = [
    Right("It follows the definition, with n - 1. Check your expected values again.", scatter),
    Right(ROUND_OFF, lambda X: scatter(X) * NEARLY_ONE),
    Right(
        "It adds up the rows in another order, which changes only the round-off.",
        lambda X: scatter(X[::-1] - X[0]),
    ),
    Wrong(
        "divides-by-n",
        "One is too small by the same factor in every entry.",
        lambda X: scatter(X) * (1 - 1 / len(X)),
    ),
    Wrong(
        "not-centred",
        "One is right only for tables whose columns have the mean 0.",
        partial(scatter, centre=0),
    ),
    Wrong(
        "one-mean",
        "One is right only when all the columns have the same mean.",
        lambda X: scatter(X, X.mean()),
    ),
    Wrong(
        "median",
        "One is right only when each column is symmetric about its middle.",
        lambda X: scatter(X, np.median(X, axis=0)),
    ),
    Wrong(
        "correlation",
        "One does not change when a column is given in other units.",
        lambda X: scatter(X / spreads(X)),
    ),
    Wrong(
        "diagonal",
        "One has the right variances, and wrong entries beside them.",
        lambda X: np.diag(np.diag(scatter(X))),
    ),
    Wrong(
        "one-triangle",
        "One is right on and above the diagonal only.",
        lambda X: np.triu(scatter(X)),
    ),
    Wrong("row-left-out", "One ignores a row of the table.", lambda X: scatter(X[1:])),
]


def eigenpairs(S):
    values, vectors = np.linalg.eigh(S)
    return np.maximum(values[::-1], 0), np.flip(vectors, axis=1)


def changed_pca(change):
    return lambda X: change(*eigenpairs(scatter(X)))


def with_other_signs(X):
    values, vectors = eigenpairs(scatter(X))
    # The signs depend on the table, as they do in real routines.
    return values, vectors * np.where(np.sin(np.sum(X) + 2 * np.arange(len(values))) < 0, -1, 1)


def from_reversed_columns(X):
    values, vectors = eigenpairs(scatter(X[:, ::-1]))
    return values * NEARLY_ONE, np.flip(vectors, axis=0)


def first_repeated(values, vectors):
    order = np.maximum(np.arange(len(values)) - 1, 0)
    return values[order], vectors[:, order]


def last_two_swapped(values, vectors):
    return values, np.hstack([vectors[:, :-2], np.flip(vectors[:, -2:], axis=1)])


check_pca = [
    Right(
        "It gives the eigenvectors of the covariance matrix, largest first. Either sign is right.",
        lambda X: eigenpairs(scatter(X)),
    ),
    Right(
        "It gives each component with the other sign, which is the same line.",
        changed_pca(lambda values, vectors: (values, -vectors)),
    ),
    Right("Its signs differ from one table to the next. Either sign is right.", with_other_signs),
    Right(
        "It differs by round-off, and may choose another basis where variances are equal.",
        from_reversed_columns,
    ),
    Wrong(
        "smallest-first",
        "One pairs each variance with the right direction, but lists the pairs in the wrong order.",
        changed_pca(lambda values, vectors: (values[::-1], vectors[:, ::-1])),
    ),
    Wrong(
        "as-rows",
        "One has the right variances, but its columns are not the matching directions.",
        changed_pca(lambda values, vectors: (values, vectors.T)),
    ),
    Wrong(
        "not-unit",
        "One has components that point the right way, but have the wrong length.",
        changed_pca(lambda values, vectors: (values, vectors * np.sqrt(values))),
    ),
    Wrong(
        "not-centred",
        "One is right only for tables whose columns have the mean 0.",
        lambda X: eigenpairs(scatter(X, 0)),
    ),
    Wrong(
        "divides-by-n",
        "One has the right directions, and variances that are all a little too small.",
        lambda X: eigenpairs(scatter(X) * (1 - 1 / len(X))),
    ),
    Wrong(
        "standardised",
        "One does not change when a column is given in other units.",
        lambda X: eigenpairs(scatter(X / spreads(X))),
    ),
    Wrong(
        "repeated",
        "One gives a true component twice, and leaves out another.",
        changed_pca(first_repeated),
    ),
    Wrong(
        "later-components",
        "One has the right first component, but later ones do not match their variances.",
        changed_pca(last_two_swapped),
    ),
]


def truncated(A, k, sizes_of=lambda sizes: sizes):
    U, sizes, Vt = np.linalg.svd(A, full_matrices=False)
    kept = np.where(np.arange(len(sizes)) < k, sizes_of(sizes), 0)
    return U @ np.diag(kept) @ Vt


def onto_first_columns(A, k):
    basis = np.linalg.qr(A[:, :k])[0]
    return basis @ (basis.T @ A)


def largest_rows(A, k):
    ranks = np.argsort(np.argsort(-np.square(A).sum(axis=1)))
    return np.where(ranks[:, None] < k, A, 0)


def about_the_mean(A, k):
    return truncated(A - A.mean(axis=0), k) + A.mean(axis=0)


check_low_rank = [
    Right("It keeps the k largest terms of the SVD, and nothing of rank k is nearer.", truncated),
    Right(ROUND_OFF, lambda A, k: truncated(A, k) * NEARLY_ONE),
    Right(
        "It differs by round-off. Where singular values are equal, it may keep another of them.",
        lambda A, k: np.flip(truncated(np.flip(A), k)),
    ),
    Wrong(
        "rank-too-high",
        "One is very near to A, because its rank is too high.",
        lambda A, k: truncated(A, k + 1),
    ),
    Wrong(
        "rank-too-low",
        "One does not use all of the rank that it is allowed.",
        lambda A, k: truncated(A, k - 1),
    ),
    Wrong(
        "centred",
        "One does what PCA does with a table, which is another problem: its rank can exceed k.",
        about_the_mean,
    ),
    Wrong(
        "shrunk",
        "One has the right rank and the right directions, but it is a little too small.",
        lambda A, k: truncated(A, k, lambda sizes: 0.97 * sizes),
    ),
    Wrong(
        "other-subspace",
        "One is a true projection of rank k, but not onto the best subspace.",
        onto_first_columns,
    ),
    Wrong(
        "rows-kept",
        "One has the rank k, and is the best only for matrices with perpendicular rows.",
        largest_rows,
    ),
]


def springs(Y):
    """Each point is tied to the next, and weakly to the origin."""
    return np.sum(np.diff(Y, axis=0) ** 2) + np.sum(Y**2) / 2


def spring_forces(Y, ends=(1, 1), origin=1):
    pulls, zero = 2 * np.diff(Y, axis=0), np.zeros((1, Y.shape[1]))
    return ends[0] * np.vstack([zero, pulls]) - ends[1] * np.vstack([pulls, zero]) + origin * Y


def crowding(Y):
    return np.log1p(np.square(Y[:, None] - Y).sum(axis=2)).sum() / 4


def crowding_slopes(Y, power=1):
    gaps = Y[:, None] - Y
    return np.sum(gaps / (1 + np.square(gaps).sum(axis=2, keepdims=True)) ** power, axis=1)


def ripples(Y):
    return np.sum(np.cos(Y[:, 0] - 2 * Y[:, 1])) + np.sum(Y[:, 0])


def ripple_slopes(Y, inner=2):
    return np.outer(np.sin(Y[:, 0] - 2 * Y[:, 1]), [-1, inner]) + np.array([1, 0])


def without_last_row(Y):
    return spring_forces(Y) * (np.arange(len(Y)) < len(Y) - 1)[:, None]


check_gradient = [
    Right(
        "It is the exact gradient of a sum of squares. An estimate needs a tolerance.",
        springs,
        spring_forces,
    ),
    Right(
        "It is the exact gradient of a loss over all pairs of points, so its rows add up to 0.",
        crowding,
        crowding_slopes,
    ),
    Right(
        "It is the exact gradient of a curved loss. A large step estimates that badly.",
        ripples,
        ripple_slopes,
    ),
    Wrong("downhill", "One points the opposite way.", crowding, lambda Y: -crowding_slopes(Y)),
    Wrong(
        "wrong-factor",
        "One points the right way, but has the wrong length.",
        crowding,
        lambda Y: crowding_slopes(Y) / 2,
    ),
    Wrong(
        "slightly-off",
        "One is off by only a few percent, which a loose tolerance lets through.",
        springs,
        lambda Y: 1.03 * spring_forces(Y),
    ),
    Wrong(
        "one-end",
        "One forgets that each point is in more than one term of the loss.",
        springs,
        partial(spring_forces, ends=(1, 0)),
    ),
    Wrong(
        "one-column",
        "One is right in its first column only.",
        ripples,
        partial(ripple_slopes, inner=1),
    ),
    Wrong("one-row", "One is right in all but one row.", springs, without_last_row),
    Wrong(
        "right-near-zero",
        "One is right only while the points are very close together.",
        crowding,
        partial(crowding_slopes, power=2),
    ),
]


def nearest_row(X_train, y_train, X_test):
    # Row by row, so that not even the round-off depends on the other rows.
    nearest = [np.square(X_train - row).sum(axis=1).argmin() for row in X_test]
    return y_train[nearest].astype(int)


def nearest_mean(X_train, y_train, X_test):
    classes = np.unique(y_train)
    means = np.array([X_train[y_train == label].mean(axis=0) for label in classes])
    return nearest_row(means, classes, X_test)


def standardiser(X):
    return lambda rows: (rows - X.mean(axis=0)) / (spreads(X) if len(X) > 1 else 1)


def centrer(X):
    return lambda rows: rows - X.mean(axis=0)


def projector(X):
    """Onto the leading half of the components, but at least one."""
    axes = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)[2][: max(X.shape[1] // 2, 1)]
    return lambda rows: np.array([(axes * (row - X.mean(axis=0))).sum(axis=1) for row in rows])


def pipeline(fit, classify, fitted_on):
    def predict(X_train, y_train, X_test):
        prepare = fit(np.vstack([X_train, X_test]) if fitted_on == "all" else X_train)
        prepare_test = fit(X_test) if fitted_on == "each" else prepare
        return classify(prepare(X_train), y_train, prepare_test(X_test))

    return predict


def self_taught(X_train, y_train, X_test):
    guesses = nearest_mean(X_train, y_train, X_test)
    return nearest_mean(np.vstack([X_train, X_test]), np.append(y_train, guesses), X_test)


check_no_leakage = [
    Right("It takes the nearest training row's label, and fits nothing else.", nearest_row),
    Right(
        "It standardises by the training rows alone. It need not agree with another model.",
        pipeline(standardiser, nearest_row, "training"),
    ),
    Right(
        "It fits PCA and the class means on the training rows alone. Its labels may be mistaken.",
        pipeline(projector, nearest_mean, "training"),
    ),
    Wrong(
        "refitted",
        "One standardises the test rows by their own mean and spread.",
        pipeline(standardiser, nearest_row, "each"),
    ),
    Wrong(
        "own-mean",
        "One centres the test rows on their own mean.",
        pipeline(centrer, nearest_mean, "each"),
    ),
    Wrong(
        "fitted-on-all",
        "One scales by all the rows together. You cannot see that if the test rows are similar to "
        "the training rows.",
        pipeline(standardiser, nearest_row, "all"),
    ),
    Wrong(
        "pca-on-all",
        "One finds its components from all the rows together. Extreme test rows rotate the "
        "components.",
        pipeline(projector, nearest_row, "all"),
    ),
    Wrong("self-taught", "One learns again from its own guesses for the test rows.", self_taught),
]
