"""t-SNE's conditional probabilities: why scale disappears.

t-SNE turns each point's distances into probabilities of picking a neighbour. Each point gets a
width of its own, sigma, so a tight cluster and a loose one come out looking alike.

Throughout, `distances` has shape (m,) and holds the plain, not squared, Euclidean distances from
one point to the m others. The point itself is not among them.

Do not round your results. If you guard a division or a logarithm with a small constant, keep it
to 1e-12 or less.

By hand: nothing from sklearn.manifold.

Time limits, in CPU seconds: 3 for one call, joint_probabilities 12. Checking one function may take
5 times that limit in total.
"""

if not __package__:  # Lets you import your other modules from `exercises`.
    import sys

    sys.path.append(sys.path[0] + "/..")

import numpy as np


def conditional_probabilities(distances: np.ndarray, sigma: float) -> np.ndarray:
    """Return the probability p(j|i) of picking each neighbour j: shape (m,), summing to 1.

    It is proportional to exp(-d^2 / (2 sigma^2)), where d is the plain distance to j.

    >>> conditional_probabilities(np.array([1.0, 2.0, 3.0]), 2.0).round(3)
    array([0.487, 0.334, 0.179])
    """
    raise NotImplementedError("conditional_probabilities")


def perplexity_of(p: np.ndarray) -> float:
    """Return the perplexity of the probabilities p: 2 to the power of their entropy in bits.

    p has shape (m,) and sums to 1. It may hold zeros, which add nothing to the entropy.

    >>> round(perplexity_of(np.array([0.5, 0.25, 0.25])), 3)
    2.828
    """
    raise NotImplementedError("perplexity_of")


def sigma_for_perplexity(distances: np.ndarray, perplexity: float) -> float:
    """Return the sigma at which the conditional probabilities have the given perplexity.

    The perplexity that your sigma reaches must be within 0.1% of the target. The target is at
    most 30, and can always be reached.

    One search that works in any units: start at the mean distance, and double or halve sigma until
    you have one on each side of the target. Then bisect between those two. The checks only need
    sigmas from 0.01 to 100, but a search that is held to such a range misses on real tables.

    Take care at a sigma some 40 times smaller than the nearest distance: there every weight
    underflows to zero, and dividing by their total gives NaN.

    >>> round(sigma_for_perplexity(np.array([1.0, 2.0, 3.0, 4.0]), 3.0), 1)
    1.7
    """
    raise NotImplementedError("sigma_for_perplexity")


def joint_probabilities(X: np.ndarray, perplexity: float) -> np.ndarray:
    """Return the n x n matrix P whose entry (i, j) is (p(j|i) + p(i|j)) / (2 n).

    X is n x d. Its rows are distinct samples, and its columns have a spread of about 1 or 2. Each
    point i has its own sigma, at which its probabilities over the n - 1 other points, by
    Euclidean distance, have the given perplexity within 0.1%. The diagonal of P is zero.

    A point may be far from all the others, so that its weights add up to as little as 1e-9. Some
    points may form a tight cluster, in which the probability of a distant point underflows to
    exactly 0.

    >>> X = np.array([[0.0, 0.0], [1.0, 0.0], [0.0, 2.0], [3.0, 1.5]])
    >>> joint_probabilities(X, 2.5).round(2)
    array([[0.  , 0.15, 0.11, 0.03],
           [0.15, 0.  , 0.07, 0.1 ],
           [0.11, 0.07, 0.  , 0.04],
           [0.03, 0.1 , 0.04, 0.  ]])
    """
    raise NotImplementedError("joint_probabilities")


if __name__ == "__main__":
    # Lists what is missing, and runs the experiments with what is finished.
    import pathlib
    import sys

    sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1]))
    from eigencheck.script import main

    main(globals())
