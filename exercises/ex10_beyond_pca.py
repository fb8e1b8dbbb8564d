"""Beyond plain PCA: wide, streamed, large, curved and noisy data.

Throughout, rows are samples, and X is not centred. Variances and covariances divide by n - 1.
Components are columns of unit length, the one with the largest variance first. Either sign of a
column is right.

By hand: no scikit-learn. One function has a further rule, which its docstring states.

Time limits, in CPU seconds: 3 for one call. Checking one function may take 5 times that limit in
total.
"""

if not __package__:  # Lets you import your other modules from `exercises`.
    import sys

    sys.path.append(sys.path[0] + "/..")

import numpy as np


def pca_wide(X: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the first k (variances, components) of an n x d table with d > n > k.

    The shapes are (k,) and (d, k). Work through the n x n matrix of the centred rows' dot
    products: d can be over 10,000, and there is then no room or time for a d x d matrix.

    By hand: numpy's and scipy's eigen routines are allowed, but no SVD.

    >>> X = np.array([[3.0, 1.0, 5.0, 5.0], [1.0, 1.0, 1.0, 1.0], [2.0, 1.0, 3.0, 3.0]])
    >>> variances, components = pca_wide(X, 1)
    >>> variances.round(3), np.abs(components.T).round(3)
    (array([9.]), array([[0.333, 0.   , 0.667, 0.667]]))
    """
    raise NotImplementedError("pca_wide")


def merge_batches(
    n_a: int, mean_a: np.ndarray, S_a: np.ndarray, n_b: int, mean_b: np.ndarray, S_b: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return (mean, covariance) of two batches of rows together, shapes (d,) and (d, d).

    Batch a has n_a rows, the mean mean_a and the covariance S_a, which divides by n_a - 1. Batch
    b likewise. A batch may be a single row, and its covariance is then given as zeros.

    >>> S = np.array([[2.0, 0.0], [0.0, 0.0]])
    >>> mean, covariance = merge_batches(2, np.array([1.0, 0.0]), S, 2, np.array([1.0, 6.0]), S)
    >>> mean, covariance.diagonal().round(3)
    (array([1., 3.]), array([ 1.333, 12.   ]))
    """
    raise NotImplementedError("merge_batches")


def randomized_components(X: np.ndarray, sketch: np.ndarray, k: int) -> np.ndarray:
    """Return d x k approximate components of X, found from a random sketch.

    Let C be X centred. `sketch` is d x m, with k <= m < d, and Q is an n x m orthonormal basis of
    the columns of C @ sketch. Return the first k right singular vectors of Q^T C, as columns.
    They are near the exact components, but those are not the answer.

    >>> X = np.array([[9.0, 5.0], [1.0, 1.0], [4.0, 5.0], [6.0, 1.0]])
    >>> np.abs(randomized_components(X, np.array([[1.0], [0.0]]), 1)).round(3)
    array([[0.943],
           [0.333]])
    """
    raise NotImplementedError("randomized_components")


def kernel_pca(X: np.ndarray, gamma: float, k: int) -> np.ndarray:
    """Return the n x k scores of kernel PCA, under the kernel exp(-gamma |x - x'|^2).

    The kernel's values are dot products in a feature space, in which the rows have to be centred.
    Column j is then the centred kernel matrix's j-th unit eigenvector, largest eigenvalue first,
    times the square root of that eigenvalue. These are scikit-learn's scores.

    >>> X = np.array([[0.0, 0.0], [1.0, 0.0], [0.0, 2.0]])
    >>> np.abs(kernel_pca(X, 0.5, 1)).round(3)
    array([[0.386],
           [0.453],
           [0.839]])
    """
    raise NotImplementedError("kernel_pca")


def ppca_covariance(X: np.ndarray, k: int) -> np.ndarray:
    """Return the d x d covariance that probabilistic PCA with k components gives to X.

    It has the principal components of X, and the first k of their variances. Each of the other
    d - k variances is replaced by the mean of those d - k. Here n > d > k >= 1.

    >>> X = np.vstack([np.diag([5.0, 3.0, 1.0]), -np.diag([5.0, 3.0, 1.0])])
    >>> ppca_covariance(X, 1).diagonal().round(3)
    array([10.,  2.,  2.])
    """
    raise NotImplementedError("ppca_covariance")


if __name__ == "__main__":
    # Lists what is missing, and runs the experiments with what is finished.
    import pathlib
    import sys

    sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1]))
    from eigencheck.script import main

    main(globals())
