"""Build the data that breaks a claim.

Each function here has many right answers, and is judged by the property that its docstring
states. There is no formula to copy: think about what the method can and cannot see.

Throughout, rows are samples, and variances divide by n - 1. PC1 and PC2 are the first two
principal components of the data as it is, centred but not scaled. Any library is allowed.

Time limits, in CPU seconds: 3 for one call. Checking one function may take 5 times that limit in
total.
"""

if not __package__:  # Lets you import your other modules from `exercises`.
    import sys

    sys.path.append(sys.path[0] + "/..")

import numpy as np


def data_with_spectrum(eigenvalues: np.ndarray, n: int) -> np.ndarray:
    """Return an n x d table whose sample covariance has exactly the given d eigenvalues.

    They come largest first, and may end in zeros. n is at least d + 1. Each eigenvalue must be
    met within a millionth of the largest, which no random sample does by chance.

    >>> X = data_with_spectrum(np.array([4.0, 1.0]), 5)
    >>> X.shape, np.linalg.eigvalsh(np.cov(X.T)).round(3)
    ((5, 2), array([1., 4.]))
    """
    raise NotImplementedError("data_with_spectrum")


def units_that_crown(X: np.ndarray, j: int) -> np.ndarray:
    """Return d positive factors, shape (d,), that make column j all but the whole of PC1.

    Once each column of X is multiplied by its factor, as by a change of units, entry j of PC1
    must be at least 0.99 in size. No column is constant, but one can be hundreds of times as wide
    as another.

    >>> X = np.array([[1.0, 100.0], [2.0, 300.0], [3.0, 200.0], [4.0, 400.0]])
    >>> factors = units_that_crown(X, 0)
    >>> bool(abs(np.linalg.eigh(np.cov((X * factors).T))[1][0, -1]) >= 0.99)
    True
    """
    raise NotImplementedError("units_that_crown")


def outlier_that_turns(X: np.ndarray) -> np.ndarray:
    """Return one row, shape (d,), that turns PC1 by at least 60 degrees when it is added to X.

    The angle is between lines, so it is at most 90 degrees. X may have any scale and any mean,
    and has at least two columns.

    >>> X = np.array([[9.0, 5.0], [1.0, 1.0], [4.0, 5.0], [6.0, 1.0]])
    >>> row = outlier_that_turns(X)
    >>> before, after = (np.linalg.eigh(np.cov(A.T))[1][:, -1] for A in (X, np.vstack([X, row])))
    >>> bool(abs(before @ after) <= 0.5)
    True
    """
    raise NotImplementedError("outlier_that_turns")


def classes_that_pc1_misses(n: int) -> tuple[np.ndarray, np.ndarray]:
    """Return (X, y): two classes that PC2 tells apart and PC1 does not.

    X is n x 2, and y holds n labels, half of them 0 and half 1. n is even, and at least 400.
    PC1 must hold at least 90% of the variance. Yet the best threshold on its scores may be right
    for at most 65% of the rows, while the best on PC2's scores is right for at least 95%.

    >>> X, y = classes_that_pc1_misses(400)
    >>> X.shape, y.shape, int(y.sum())
    ((400, 2), (400,), 200)
    """
    raise NotImplementedError("classes_that_pc1_misses")


def same_p_other_spread(X: np.ndarray, y: np.ndarray, factor: float) -> np.ndarray:
    """Return X changed so that one cluster has another spread, and t-SNE cannot tell.

    X is n x d, and holds two distant clusters, whose rows y labels 0 and 1. A cluster's spread
    is the root of its rows' mean squared distance from its centre. Cluster 1's must become
    `factor` times as large, and cluster 0's stay as it is, both within 1%. The joint
    probabilities P at perplexity 10 must stay as they are: 2n x P within 0.002. `factor` is
    between 0.2 and 10, and the clusters are hundreds of spreads apart.

    >>> cluster = np.sqrt(np.arange(30.0)).reshape(15, 2) % 1
    >>> X, y = np.vstack([cluster, cluster + 500]), np.repeat([0, 1], 15)
    >>> changed = same_p_other_spread(X, y, 3.0)
    >>> round(float(np.sqrt(changed[15:].var(axis=0).sum() / X[15:].var(axis=0).sum())), 1)
    3.0
    """
    raise NotImplementedError("same_p_other_spread")


if __name__ == "__main__":
    # Lists what is missing, and runs the experiments with what is finished.
    import pathlib
    import sys

    sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1]))
    from eigencheck.script import main

    main(globals())
