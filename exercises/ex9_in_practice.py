"""A table of your own, with scikit-learn.

You have written PCA and t-SNE by hand. From here on you would use a library, and what is left to
get right is what goes in, what is fitted on what, and how to read what comes out.

Throughout, rows are samples, the columns have unlike units, and no column is constant. To
standardise is to move each column to mean 0 and scale it to standard deviation 1.

scikit-learn is allowed, and is what the lesson teaches.

Time limits, in CPU seconds: 3 for one call, map_table 30. Checking one function may take 5 times
that limit in total.
"""

if not __package__:  # Lets you import your other modules from `exercises`.
    import sys

    sys.path.append(sys.path[0] + "/..")

import numpy as np


def loadings(X: np.ndarray, k: int) -> np.ndarray:
    """Return the d x k correlations of the columns of X with its first k standardised scores.

    X is n x d, with n > d >= k. The scores are those of a PCA of the standardised table, largest
    variance first. Entry (i, j) is the correlation, from -1 to 1, between column i of X and
    score j. Either sign of a column is right.

    >>> X = np.array([[1.0, 100.0], [2.0, 300.0], [3.0, 200.0], [4.0, 400.0]])
    >>> L = loadings(X, 2)
    >>> (L * np.sign(L[0])).round(3)  # with each column's first entry positive
    array([[ 0.949,  0.316],
           [ 0.949, -0.316]])
    """
    raise NotImplementedError("loadings")


def outlier_scores(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    """Return each new row's squared distance from its rebuild: shape (m,).

    X_train is n x d and X_new is m x d, where m may be 1. A row is rebuilt from the mean and the
    first k principal components of X_train, 1 <= k < d. Here the columns are not scaled.

    >>> X_train = np.array([[0.0, 1.0], [1.0, 2.0], [2.0, 3.0], [3.0, 4.0]])
    >>> outlier_scores(X_train, np.array([[9.0, 11.0], [1.0, 4.0], [4.0, 1.0]]), 1).round(3)
    array([0.5, 2. , 8. ])
    """
    raise NotImplementedError("outlier_scores")


def pipeline_predictions(
    X_train: np.ndarray, y_train: np.ndarray, X_test: np.ndarray, k: int
) -> np.ndarray:
    """Return the predicted label of each row of X_test: shape (m,).

    The model standardises, keeps k principal components without whitening, and gives a row the
    commonest label of its 5 nearest training rows, by Euclidean distance between scores. The
    labels are 0, 1, 2 and so on, and a tied vote goes to the smallest. All three steps are fitted
    on the training rows alone.

    >>> heights = np.array([1.5, 1.55, 1.6, 1.62, 1.8, 1.85, 1.9, 1.95])
    >>> X_train = np.column_stack([heights, [50e3, 58e3, 55e3, 61e3, 80e3, 92e3, 85e3, 99e3]])
    >>> y_train = np.array([0, 0, 0, 0, 1, 1, 1, 1])
    >>> pipeline_predictions(X_train, y_train, np.array([[1.9, 90e3], [1.5, 52e3]]), 1)
    array([1, 0])
    """
    raise NotImplementedError("pipeline_predictions")


def map_table(X: np.ndarray, seed: int) -> np.ndarray:
    """Return an n x 2 t-SNE map that shows which rows of the standardised table are neighbours.

    X has 178 rows. The map is judged by its trustworthiness against the standardised table, at
    10 neighbours, which must be at least 0.93. Any perplexity from 10 to 45 reaches that. `seed`
    is there for whatever is random in your method.

    >>> from sklearn.datasets import load_wine
    >>> map_table(load_wine().data, 0).shape
    (178, 2)
    """
    raise NotImplementedError("map_table")


if __name__ == "__main__":
    # Lists what is missing, and runs the experiments with what is finished.
    import pathlib
    import sys

    sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1]))
    from eigencheck.script import main

    main(globals())
