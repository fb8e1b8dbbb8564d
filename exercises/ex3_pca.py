"""The whole procedure: from a table to its principal components, and back.

Throughout, X is an n x d array whose rows are samples, with n > d >= 2. It is not centred.
Variances and standard deviations divide by n - 1. Components are columns of unit length, the
one with the largest variance first.

By hand: no scikit-learn. Three functions have a further rule, which their docstrings state.

Time limits, in CPU seconds: 3 for one call. Checking one function may take 5 times that limit in
total.
"""

if not __package__:  # Lets you import your other modules from `exercises`.
    import sys

    sys.path.append(sys.path[0] + "/..")

import numpy as np


def standardize(X: np.ndarray) -> np.ndarray:
    """Return X with each column moved to mean 0 and scaled to standard deviation 1: n x d.

    Rows are samples, and the standard deviation divides by n - 1. A constant column becomes zeros.

    >>> standardize(np.array([[1.0, 10.0], [2.0, 50.0], [3.0, 30.0]]))
    array([[-1., -1.],
           [ 0.,  1.],
           [ 1.,  0.]])
    """
    raise NotImplementedError("standardize")


def covariance(X: np.ndarray) -> np.ndarray:
    """Return the d x d sample covariance matrix of the columns of X, dividing by n - 1.

    Rows are samples, and X is not centred. By hand: no np.cov.

    >>> covariance(np.array([[1.0, 10.0], [2.0, 50.0], [3.0, 30.0]]))
    array([[  1.,  10.],
           [ 10., 400.]])
    """
    raise NotImplementedError("covariance")


def pca_eig(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return (variances, components) from an eigendecomposition of the covariance matrix of X.

    Rows of X are samples. `variances` has shape (d,), largest first, and divides by n - 1.
    `components` is d x d, and its column j is the unit direction that has variances[j]. Either
    sign of a column is right, and so is any orthonormal basis where variances are equal.

    Some columns may be mixes of others, and several variances are then 0. The components must
    still be real and perpendicular, which only a routine for symmetric matrices promises.

    By hand: numpy's and scipy's eigen routines are allowed, but no SVD.

    >>> X = np.array([[9.0, 5.0], [1.0, 1.0], [4.0, 5.0], [6.0, 1.0]])
    >>> variances, components = pca_eig(X)
    >>> variances.round(3)
    array([13.333,  3.333])
    >>> (components * np.sign(components[0])).round(3)  # with each column's first entry positive
    array([[ 0.894,  0.447],
           [ 0.447, -0.894]])
    """
    raise NotImplementedError("pca_eig")


def pca_svd(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return (variances, components), as pca_eig does, from an SVD of the centred data.

    Rows of X are samples. `variances` has shape (d,), largest first, and divides by n - 1.
    `components` is d x d, and its column j is the unit direction that has variances[j]. Either
    sign of a column is right, and so is any orthonormal basis where variances are equal.

    Do not go through the covariance matrix, which loses the small variances of badly conditioned
    data. By hand: numpy's and scipy's SVD is allowed, but no eigen routine.

    >>> X = np.array([[9.0, 5.0], [1.0, 1.0], [4.0, 5.0], [6.0, 1.0]])
    >>> variances, components = pca_svd(X)
    >>> variances.round(3)
    array([13.333,  3.333])
    >>> (components * np.sign(components[0])).round(3)  # with each column's first entry positive
    array([[ 0.894,  0.447],
           [ 0.447, -0.894]])
    """
    raise NotImplementedError("pca_svd")


def project(X: np.ndarray, mean: np.ndarray, W: np.ndarray) -> np.ndarray:
    """Return the n x k scores of the rows of X on the components in W.

    Rows are samples. W is d x k, with unit components as columns. `mean` has shape (d,). It is the
    mean of the training data from which W was found, and need not be the mean of X.

    >>> X = np.array([[4.0, 6.0], [6.0, 2.0], [1.0, 7.0]])
    >>> project(X, np.array([1.0, 2.0]), np.array([[0.6], [0.8]]))
    array([[5.],
           [3.],
           [4.]])
    """
    raise NotImplementedError("project")


def reconstruct(Z: np.ndarray, mean: np.ndarray, W: np.ndarray) -> np.ndarray:
    """Return the n x d points in the original space for which the n x k scores Z stand.

    Rows are samples. W is d x k, with unit components as columns. `mean`, of shape (d,), is the
    training mean.

    >>> Z = np.array([[5.0], [3.0], [4.0]])
    >>> reconstruct(Z, np.array([1.0, 2.0]), np.array([[0.6], [0.8]]))
    array([[4. , 6. ],
           [2.8, 4.4],
           [3.4, 5.2]])
    """
    raise NotImplementedError("reconstruct")


def reconstruction_error(X: np.ndarray, k: int) -> float:
    """Return the mean, over the n rows of X, of the squared distance from a row to its rebuild.

    Rows are samples. Each is rebuilt from the mean of X and the k principal components with the
    largest variance, 1 <= k <= d. The columns are not scaled. This is a plain mean, over n.

    >>> X = np.array([[9.0, 5.0], [1.0, 1.0], [4.0, 5.0], [6.0, 1.0]])
    >>> round(reconstruction_error(X, 1), 6)
    2.5
    """
    raise NotImplementedError("reconstruction_error")


if __name__ == "__main__":
    # Lists what is missing, and runs the experiments with what is finished.
    import pathlib
    import sys

    sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1]))
    from eigencheck.script import main

    main(globals())
