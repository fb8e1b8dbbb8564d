"""A 2x2 covariance in closed form.

A helmet maker measures head circumference and cheekbone width. Their covariance matrix is
[[5, 2], [2, 2]]. Along which direction do heads differ most, and by how much?

Throughout, S is a symmetric positive definite 2x2 array. It may be diagonal, and it may be a
multiple of the identity.

By hand: no eigen, SVD or polynomial-root routine of numpy or scipy, and no scikit-learn.

Time limits, in CPU seconds: 3 for one call. Checking one function may take 5 times that limit in
total.
"""

if not __package__:  # Lets you import your other modules from `exercises`.
    import sys

    sys.path.append(sys.path[0] + "/..")

import numpy as np


def trace_and_determinant(S: np.ndarray) -> tuple[float, float]:
    """Return the pair (trace, determinant) of the symmetric 2x2 matrix S.

    >>> trace_and_determinant(np.array([[5.0, 2.0], [2.0, 2.0]]))
    (7.0, 6.0)
    """
    raise NotImplementedError("trace_and_determinant")


def eigenvalues_2x2(S: np.ndarray) -> np.ndarray:
    """Return both eigenvalues of S, the larger first: shape (2,).

    They are the two numbers x for which S - x I has determinant zero. They may be equal.

    >>> eigenvalues_2x2(np.array([[5.0, 2.0], [2.0, 2.0]]))
    array([6., 1.])
    """
    raise NotImplementedError("eigenvalues_2x2")


def eigenvectors_2x2(S: np.ndarray) -> np.ndarray:
    """Return the eigenvectors of S as the columns of a 2x2 array.

    The columns have unit length and are perpendicular. Column 0 belongs to the larger
    eigenvalue. Either sign of a column is right, and where the eigenvalues are equal, so is any
    orthonormal pair. Remember that S may be diagonal, and that a computed eigenvalue has round-off:
    it need not be exactly equal to a diagonal entry such as 0.7.

    >>> eigenvectors_2x2(np.array([[5.0, 2.0], [2.0, 2.0]])).round(3)
    array([[ 0.894, -0.447],
           [ 0.447,  0.894]])
    """
    raise NotImplementedError("eigenvectors_2x2")


if __name__ == "__main__":
    # Lists what is missing, and runs the experiments with what is finished.
    import pathlib
    import sys

    sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1]))
    from eigencheck.script import main

    main(globals())
