"""Denoising: the best k depends on the noise level.

Noise spreads evenly over all directions, while the signal gathers in a few. Rebuilding a noisy
row from k components drops most of the noise and some of the signal.

Throughout, rows are samples, and the data is not centred. You may use scikit-learn's PCA, or
import your own from ex3_pca.

Time limits, in CPU seconds: 3 for one call. Checking one function may take 5 times that limit in
total.
"""

if not __package__:  # Lets you import your other modules from `exercises`.
    import sys

    sys.path.append(sys.path[0] + "/..")

import numpy as np


def rmse(A: np.ndarray, B: np.ndarray) -> float:
    """Return the root of the mean squared difference over all entries of two n x d arrays.

    >>> rmse(np.array([[1.0, 2.0], [3.0, 4.0]]), np.array([[2.0, 1.0], [8.0, 1.0]]))
    3.0
    """
    raise NotImplementedError("rmse")


def denoise(X_train: np.ndarray, X_noisy: np.ndarray, k: int) -> np.ndarray:
    """Return X_noisy rebuilt from the mean and the first k principal components of X_train.

    Rows are samples. X_train is n x d with n > d; X_noisy and the result are m x d. The columns
    are not scaled, the components with the largest variance come first, and k runs from 1 to the
    rank of the centred X_train.

    >>> X_train = np.array([[9.0, 5.0], [1.0, 1.0], [4.0, 5.0], [6.0, 1.0]])
    >>> denoise(X_train, np.array([[8.0, 2.0], [7.0, 9.0], [0.0, 3.0]]), 1)
    array([[7., 4.],
           [9., 5.],
           [1., 1.]])
    """
    raise NotImplementedError("denoise")


def best_k(X_train: np.ndarray, X_clean: np.ndarray, X_noisy: np.ndarray, ks: list[int]) -> int:
    """Return the member of `ks` for which the denoised X_noisy is nearest to X_clean in RMSE.

    Rows are samples. X_noisy is X_clean plus noise, both m x d, and it is denoised with the
    mean and components of X_train. `ks` is an increasing list of ints, each a valid k for denoise.
    The error may rise and fall more than once along it, but the winner is never tied.

    >>> X_train = np.array([[9.0, 5.0], [1.0, 1.0], [4.0, 5.0], [6.0, 1.0]])
    >>> X_clean = np.array([[7.0, 4.5], [9.0, 5.5], [1.0, 1.5]])
    >>> best_k(X_train, X_clean, np.array([[8.0, 2.0], [7.0, 9.0], [0.0, 3.0]]), [1, 2])
    1
    """
    raise NotImplementedError("best_k")


def k_for_noise(eigenvalues: np.ndarray, sigma: float) -> int:
    """Return how many eigenvalues are strictly greater than the variance of the noise.

    `eigenvalues`, of shape (d,), belongs to the clean data: non-negative, largest first. `sigma`
    is the standard deviation of the noise, and is positive. The count may be 0.

    >>> k_for_noise(np.array([20.0, 9.0, 3.0, 1.0]), 2.0)
    2
    """
    raise NotImplementedError("k_for_noise")


if __name__ == "__main__":
    # Lists what is missing, and runs the experiments with what is finished.
    import pathlib
    import sys

    sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1]))
    from eigencheck.script import main

    main(globals())
