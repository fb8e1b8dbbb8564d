"""Choosing k by accuracy, not by variance.

When the components feed a classifier, the variance that they keep is beside the point. Measure
the accuracy on rows that the whole pipeline has never seen, and take the simplest model that is
as good as the best.

You may use scikit-learn.

Time limits, in CPU seconds: 3 for one call. Checking one function may take 5 times that limit in
total.
"""

if not __package__:  # Lets you import your other modules from `exercises`.
    import sys

    sys.path.append(sys.path[0] + "/..")

import numpy as np


def cv_accuracy(
    X: np.ndarray, y: np.ndarray, ks: list[int], folds: list[tuple[np.ndarray, np.ndarray]]
) -> np.ndarray:
    """Return the test accuracy, from 0 to 1, for each k and fold: shape (len(ks), len(folds)).

    X is n x d, its rows are samples, and y holds their labels 0, 1, 2 and so on. `ks` is an
    increasing list of ints. Each fold is a pair (train_indices, test_indices) of int arrays.

    The model is PCA with k components, fitted on the fold's training rows alone, with no scaling
    or whitening. A test row then gets the commonest label of its 5 nearest training rows, by
    Euclidean distance between scores. A tied vote goes to the smallest label.

    >>> x = np.array([0.0, 0.4, 1.1, 1.7, 2.3, 3.6, 5.0, 6.5, 7.2, 8.1, 9.1, 9.8])
    >>> X = np.column_stack([x, 4 * np.cos(x), 3 * np.sin(x)])
    >>> y = np.array([0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1])
    >>> even, odd = np.arange(0, 12, 2), np.arange(1, 12, 2)
    >>> cv_accuracy(X, y, [1, 2, 3], [(even, odd), (odd, even)]).round(2)
    array([[0.67, 0.67],
           [0.67, 0.83],
           [0.67, 0.83]])
    """
    raise NotImplementedError("cv_accuracy")


def one_sd_k(ks: list[int], scores: np.ndarray) -> int:
    """Return the smallest member of `ks` that is within one standard deviation of the best.

    `ks` is an increasing list of ints, and `scores` has a row for each k and a column for each
    fold. The best k has the highest mean score, and is never tied. A k qualifies if its mean is
    at least the best mean less the standard deviation of the best k's fold scores. That standard
    deviation may divide by the number of folds, or by one less: both give the same k here.

    >>> scores = np.array([[0.60, 0.62, 0.64], [0.88, 0.89, 0.90], [0.86, 0.91, 0.96]])
    >>> one_sd_k([2, 5, 10], scores)
    5
    """
    raise NotImplementedError("one_sd_k")


if __name__ == "__main__":
    # Lists what is missing, and runs the experiments with what is finished.
    import pathlib
    import sys

    sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1]))
    from eigencheck.script import main

    main(globals())
