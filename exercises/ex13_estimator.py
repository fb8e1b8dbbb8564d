"""PCA as a class, in the style of scikit-learn.

A model learns from one table in `fit`, keeps what it learned in attributes, and applies that to
any rows later. Rows are samples. As in scikit-learn, and unlike the other modules, components are
ROWS here. Variances divide by n - 1.

By hand: numpy's and scipy's routines are allowed, but not scikit-learn.

Time limits, in CPU seconds: 3 for one call. Running one test may take 5 times that limit in total.
"""

if not __package__:  # Lets you import your other modules from `exercises`.
    import sys

    sys.path.append(sys.path[0] + "/..")

import numpy as np


class PCA:
    """Principal component analysis that keeps k = n_components directions.

    After `fit` on an n x d table, a model has these attributes:

    mean_                shape (d,): the mean of each column.
    components_          k x d: row j is the unit direction with the j-th largest variance. Either
                         sign of a row is right, if `transform` uses the same sign.
    explained_variance_  shape (k,): the variance along each of these, largest first.

    Two models share nothing, and a second `fit` replaces all that the first one learned.

    >>> X = np.array([[9.0, 5.0], [1.0, 1.0], [4.0, 5.0], [6.0, 1.0]])
    >>> model = PCA(1).fit(X)
    >>> model.mean_, model.explained_variance_.round(3), np.abs(model.components_).round(3)
    (array([5., 3.]), array([13.333]), array([[0.894, 0.447]]))
    >>> model.inverse_transform(model.transform(np.array([[6.0, 6.0]]))).round(3)
    array([[7., 4.]])
    """

    def __init__(self, n_components: int, whiten: bool = False) -> None:
        """Keep the two settings for later. `whiten` changes the scores, and no attribute."""
        raise NotImplementedError("PCA.__init__")

    def fit(self, X: np.ndarray) -> "PCA":
        """Learn the three attributes from the n x d float array X, and return the model itself.

        X may have more columns than rows. It varies in at least k directions, and 1 <= k <= d.
        """
        raise NotImplementedError("PCA.fit")

    def transform(self, X: np.ndarray) -> np.ndarray:
        """Return the m x k scores of the rows of X, which is m x d. m may be 1.

        Use only what `fit` learned, and learn nothing from these rows. With `whiten`, divide each
        score by the standard deviation that it has in the training table.
        """
        raise NotImplementedError("PCA.transform")

    def fit_transform(self, X: np.ndarray) -> np.ndarray:
        """Fit the model to X, and return the n x k scores that `transform` gives for X."""
        raise NotImplementedError("PCA.fit_transform")

    def inverse_transform(self, Z: np.ndarray) -> np.ndarray:
        """Return the m x d rows that are rebuilt from the m x k scores Z, in the original units.

        Z is as `transform` gives it: whitened, if the model whitens.
        """
        raise NotImplementedError("PCA.inverse_transform")


if __name__ == "__main__":
    # Lists what is missing, and runs the experiments with what is finished.
    import pathlib
    import sys

    sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1]))
    from eigencheck.script import main

    main(globals())
