"""Whitening: useful, and dangerous.

Whitening gives every component the same variance. That helps some methods, and it also blows up
components that hold nothing but noise.

Throughout, Z is an n x d array of PCA scores whose rows are samples. `variances`, of shape (d,),
holds the variance that each column had in the training data, largest first. Z may be new data,
so its own means need not be zero, nor its own variances equal to these.

Do not round your results. If you guard a division with a small constant, keep it to 1e-12 or less.

Time limits, in CPU seconds: 3 for one call. Checking one function may take 5 times that limit in
total.
"""

if not __package__:  # Lets you import your other modules from `exercises`.
    import sys

    sys.path.append(sys.path[0] + "/..")

import numpy as np


def whiten(Z: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Return Z with each column divided by its training standard deviation: n x d.

    All the variances are positive, but some may be as small as 1e-11.

    >>> whiten(np.array([[6.0, 1.0], [-3.0, 4.0], [9.0, -2.0]]), np.array([9.0, 4.0]))
    array([[ 2. ,  0.5],
           [-1. ,  2. ],
           [ 3. , -1. ]])
    """
    raise NotImplementedError("whiten")


def partial_whiten(Z: np.ndarray, variances: np.ndarray, min_share: float) -> np.ndarray:
    """Return Z with only its strong columns whitened, and the others unchanged: n x d.

    A column is strong if its own share of the total training variance is strictly greater than
    `min_share`, a fraction between 0 and 1. There may be none. Some variances may be zero.

    >>> Z = np.array([[6.0, 1.0], [-3.0, 4.0], [9.0, -2.0]])
    >>> partial_whiten(Z, np.array([9.0, 4.0]), 0.4)
    array([[ 2.,  1.],
           [-1.,  4.],
           [ 3., -2.]])
    """
    raise NotImplementedError("partial_whiten")


def regularized_whiten(Z: np.ndarray, variances: np.ndarray, epsilon: float) -> np.ndarray:
    """Return Z whitened as if each training variance were larger by `epsilon`: n x d.

    Each column is divided by the square root of (its variance + epsilon). `epsilon` is positive.
    Some variances may be zero.

    >>> Z = np.array([[6.0, 1.0], [-3.0, 4.0], [9.0, -2.0]])
    >>> regularized_whiten(Z, np.array([7.0, 2.0]), 2.0)
    array([[ 2. ,  0.5],
           [-1. ,  2. ],
           [ 3. , -1. ]])
    """
    raise NotImplementedError("regularized_whiten")


if __name__ == "__main__":
    # Lists what is missing, and runs the experiments with what is finished.
    import pathlib
    import sys

    sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1]))
    from eigencheck.script import main

    main(globals())
