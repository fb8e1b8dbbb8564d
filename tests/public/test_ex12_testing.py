"""The tasks of ex12, each with the implementations that the self-check gives to your check."""

import numpy as np
from rules import COVARIANCE, EIGEN, SCIKIT_LEARN, SVD

from eigencheck.authoring import CheckTask, Right, Wrong

TABLE = (1000, 100)
SECONDS = 20
ROUND_OFF = "It is off by round-off alone. Compare with a tolerance, and not with ==."


def library_covariance(X, ddof=1):
    return np.atleast_2d(np.cov(X, rowvar=False, ddof=ddof))


check_covariance = CheckTask(
    id="ex12_testing.check_covariance",
    points=2,
    seconds=SECONDS,
    given={"covariance": {"X": TABLE}},
    by_hand=[COVARIANCE],
    hints=[
        "Work out one small table on paper. Give it means other than 0, and a negative covariance.",
        "What should happen if you add a number to a column? And if you multiply a column by 3?",
        "Rules about shifts and scales cannot distinguish n from n - 1. An example that you "
        "compute by hand can.",
    ],
    practice=[
        Right("It is numpy's own routine. Check your expected values again.", library_covariance),
        Right(ROUND_OFF, lambda X: library_covariance(X) * (1 + 1e-13)),
        Wrong(
            "divides-by-n",
            "One is too small by the same factor in every entry.",
            lambda X: library_covariance(X, ddof=0),
        ),
        Wrong(
            "not-centred",
            "One is right only for tables whose columns have the mean 0.",
            lambda X: library_covariance(X) + np.outer(X.mean(axis=0), X.mean(axis=0)),
        ),
        Wrong(
            "never-negative",
            "One is right only when no two columns move in opposite directions.",
            lambda X: np.abs(library_covariance(X)),
        ),
    ],
)


def library_pca(X, signs=1, order=1, as_rows=False):
    from sklearn.decomposition import PCA

    model = PCA(svd_solver="full").fit(X)
    directions = model.components_ if as_rows else model.components_.T
    return model.explained_variance_[::order], signs * directions[:, ::order]


check_pca = CheckTask(
    id="ex12_testing.check_pca",
    points=3,
    seconds=SECONDS,
    given={"pca": {"X": TABLE}},
    by_hand=[EIGEN, SVD, SCIKIT_LEARN],
    hints=[
        "A component may have either sign, so do not compare components with fixed numbers. Test "
        "what defines them.",
        "Each column v and its variance obey S v = variance * v. Which wrong answers obey it too?",
        "Also test that the columns are orthonormal, and that the variances are in order.",
    ],
    practice=[
        Right("It is scikit-learn's PCA. Either sign of a component is right.", library_pca),
        Right(
            "It gives each component with the other sign, which is the same line.",
            lambda X: library_pca(X, signs=-1),
        ),
        Wrong(
            "smallest-first",
            "One pairs each variance with the right direction, but lists the pairs in the wrong "
            "order.",
            lambda X: library_pca(X, order=-1),
        ),
        Wrong(
            "as-rows",
            "One has the right variances, but its columns are not the matching directions.",
            lambda X: library_pca(X, as_rows=True),
        ),
        Wrong(
            "not-unit",
            "One has components that point the right way, but have the wrong length.",
            lambda X: library_pca(X, signs=2),
        ),
    ],
)


def from_terms(A, terms):
    from scipy.linalg import svd

    left, sizes, right = svd(A, full_matrices=False)
    return np.einsum("ik,k,kj->ij", left[:, terms], sizes[terms], right[terms])


check_low_rank = CheckTask(
    id="ex12_testing.check_low_rank",
    points=2,
    seconds=SECONDS,
    given={"low_rank": {"A": TABLE, "k": ()}},
    hints=[
        "The result must have a rank of at most k, and must be as near to A as that rank allows.",
        "The singular values of A tell you the least possible error, before you call anything.",
        "`np.linalg.matrix_rank` takes a tolerance. Try each k from 1 to min(m, n).",
    ],
    practice=[
        Right(
            "It keeps the k largest terms of the SVD, and nothing of rank k is nearer.",
            lambda A, k: from_terms(A, slice(k)),
        ),
        Right(ROUND_OFF, lambda A, k: from_terms(A, slice(k)) * (1 + 1e-13)),
        Wrong(
            "rank-too-high",
            "One is very near to A, because its rank is too high.",
            lambda A, k: from_terms(A, slice(k + 1)),
        ),
        Wrong(
            "smallest-terms",
            "One has the rank k, but it is far from the best matrix of that rank.",
            lambda A, k: from_terms(A, slice(-k, None)),
        ),
    ],
)


def waves(Y):
    return np.sum(np.sin(Y[:, 0]) * Y[:, 1])


def slopes_of_waves(Y):
    return np.column_stack([np.cos(Y[:, 0]) * Y[:, 1], np.sin(Y[:, 0])])


def bowl(Y):
    return np.sum(Y**2)


check_gradient = CheckTask(
    id="ex12_testing.check_gradient",
    points=3,
    seconds=SECONDS,
    given={"loss": {"Y": (1000, 2)}, "gradient": {"Y": (1000, 2)}},
    hints=[
        "An entry of the gradient says how fast the loss changes when that entry of Y changes.",
        "Move one entry a little up, and then a little down. Compare the two losses.",
        "Use a step of about 1e-5 and a tolerance of about 1e-4, and do that for every entry.",
    ],
    practice=[
        Right(
            "It is the exact gradient of a sum of squares. An estimate needs a tolerance.",
            bowl,
            lambda Y: 2 * Y,
        ),
        Right(
            "It is the exact gradient of a curved loss. A large step estimates that badly.",
            waves,
            slopes_of_waves,
        ),
        Wrong("wrong-factor", "One points the right way, but has the wrong length.", bowl, np.copy),
        Wrong(
            "one-column",
            "One is right in its first column only.",
            waves,
            lambda Y: slopes_of_waves(Y) * [1, -1],
        ),
        Wrong(
            "one-row",
            "One is right in all but one row.",
            bowl,
            lambda Y: 2 * np.vstack([Y[:-1], [0, 0]]),
        ),
    ],
)


def nearest_label(known, labels, rows):
    found = [labels[np.abs(known - row).sum(axis=1).argmin()] for row in rows]
    return np.array(found, dtype=int)


def scaled_by(X, fitted_on):
    """Scale X so that each column of `fitted_on` runs from 0 to 1."""
    width = np.ptp(fitted_on, axis=0)
    return (X - fitted_on.min(axis=0)) / np.where(width > 0, width, 1)


def scaled_by_training_rows(X_train, y_train, X_test):
    return nearest_label(scaled_by(X_train, X_train), y_train, scaled_by(X_test, X_train))


def scaled_separately(X_train, y_train, X_test):
    return nearest_label(scaled_by(X_train, X_train), y_train, scaled_by(X_test, X_test))


def scaled_by_all_rows(X_train, y_train, X_test):
    both = np.vstack([X_train, X_test])
    return nearest_label(scaled_by(X_train, both), y_train, scaled_by(X_test, both))


check_no_leakage = CheckTask(
    id="ex12_testing.check_no_leakage",
    points=3,
    seconds=SECONDS,
    given={"predict": {"X_train": TABLE, "y_train": (1000,), "X_test": TABLE}},
    hints=[
        "You cannot know the right labels, because any model is allowed. Compare two calls.",
        "If nothing is fitted on the test rows, can one row's label depend on the other test rows?",
        "Predict many rows near a border between classes. Then add rows that are extreme in one "
        "column, and predict again.",
    ],
    practice=[
        Right("It takes the nearest training row's label, and fits nothing else.", nearest_label),
        Right(
            "It scales by the training rows alone. It need not agree with another model.",
            scaled_by_training_rows,
        ),
        Wrong("refitted", "One scales the test rows by their own spread.", scaled_separately),
        Wrong(
            "fitted-on-all",
            "One scales by all the rows together. You cannot see that if the test rows are similar "
            "to the training rows.",
            scaled_by_all_rows,
        ),
    ],
)
