"""Write the tests.

Each function here is a check. It is given an implementation, and calls it as often as it likes. It
raises AssertionError if the implementation is wrong, and returns if it is right. You may use
`assert`, `numpy.testing`, pytest's helpers and Hypothesis. Any other exception rejects too.

A check earns nothing unless it accepts every right implementation. It then earns its points by the
share of the wrong ones that it rejects. The self-check has practice implementations. Grading tries
further ones, in a secret order, and each of them several times.

A right implementation may be off by round-off: up to 1e-9 times the largest entry of its answer.
Rows are samples, and variances divide by n - 1. Pass finite arrays of at most 1000 rows and 100
columns. An implementation raises ValueError for anything else.

Time limits, in CPU seconds: 20 for one call. Checking one function may take 5 times that limit in
total.
"""

if not __package__:  # Lets you import your other modules from `exercises`.
    import sys

    sys.path.append(sys.path[0] + "/..")

from collections.abc import Callable

import numpy as np


def check_covariance(covariance: Callable) -> None:
    """Check `covariance(X)`, which returns the d x d covariance matrix of an n x d table, n >= 2.

    Each wrong one is clearly wrong for most tables that have at least 3 columns, more rows than
    columns, and means other than 0.

    By hand: `np.cov` is not allowed.

    >>> check_covariance(lambda X: np.cov(X, rowvar=False))
    """
    raise NotImplementedError("check_covariance")


def check_pca(pca: Callable) -> None:
    """Check `pca(X)`, which returns (variances, components) for an n x d table, n > d.

    `variances` has shape (d,), largest first. `components` is d x d, and its column j is the unit
    direction that has variances[j]. Either sign of a column is right, and so is any orthonormal
    basis where variances are equal. Each wrong one is clearly wrong for most tables that have at
    least 3 columns, and means other than 0.

    By hand: `np.cov` is allowed, but no eigen routine, no SVD and no scikit-learn.

    >>> def ignores_covariances(X):
    ...     return X.var(axis=0, ddof=1), np.eye(X.shape[1])
    >>> check_pca(ignores_covariances)  # doctest: +IGNORE_EXCEPTION_DETAIL
    Traceback (most recent call last):
    AssertionError
    """
    raise NotImplementedError("check_pca")


def check_low_rank(low_rank: Callable) -> None:
    """Check `low_rank(A, k)`, which returns the best approximation of rank k to the matrix A.

    A is m x n, and 1 <= k <= min(m, n). The result has A's shape, and its rank is at most k. Among
    all such matrices it has the least sum of squared differences from A. Where several are equally
    good, any of them is right. Each wrong one is clearly wrong for most matrices, if
    2 <= k < min(m, n).

    >>> check_low_rank(lambda A, k: A)  # doctest: +IGNORE_EXCEPTION_DETAIL
    Traceback (most recent call last):
    AssertionError
    """
    raise NotImplementedError("check_low_rank")


def check_gradient(loss: Callable, gradient: Callable) -> None:
    """Check that `gradient(Y)` is the gradient of `loss(Y)`, for any n x 2 array Y.

    `loss` is a smooth function that returns a number. It is always right, but it is not always the
    same function. `gradient` returns an n x 2 array. For most Y with n >= 3 and standard normal
    entries, some entry of a wrong gradient is off by over 1% of the largest true one.

    >>> check_gradient(lambda Y: np.sum(Y**2), lambda Y: 2 * Y)
    """
    raise NotImplementedError("check_gradient")


def check_no_leakage(predict: Callable) -> None:
    """Check `predict(X_train, y_train, X_test)`, which returns a label for each test row.

    X_train is n x d, y_train has n whole numbers, and X_test is m x d, where m may be 1. It is
    right if nothing is fitted on the test rows, whichever model it uses. It gives the same labels
    for the same arguments. A leak may change only a few labels, unless some of the test rows are
    very unlike the training rows, and in some columns more than in others.

    >>> check_no_leakage(lambda X_train, y_train, X_test: np.full(len(X_test), y_train[0]))
    """
    raise NotImplementedError("check_no_leakage")


if __name__ == "__main__":
    # Lists what is missing, and runs the experiments with what is finished.
    import pathlib
    import sys

    sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1]))
    from eigencheck.script import main

    main(globals())
