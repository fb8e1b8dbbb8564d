"""The t-SNE map: move points in the plane until their neighbours match the data's.

Throughout, P is an n x n matrix of joint probabilities: symmetric, with a zero diagonal, and
summing to 1. Y is a map whose n rows are points, with 2 or 3 columns.

Do not round your results. If you guard a division or a logarithm with a small constant, keep it
to 1e-12 or less.

By hand: nothing from sklearn.manifold.

Time limits, in CPU seconds: 3 for one call, optimize_map 15. Checking one function may take 5
times that limit in total.
"""

if not __package__:  # Lets you import your other modules from `exercises`.
    import sys

    sys.path.append(sys.path[0] + "/..")

import numpy as np


def student_t_affinities(Y: np.ndarray) -> np.ndarray:
    """Return the n x n matrix Q of the map's affinities.

    Entry (i, j) is proportional to 1 / (1 + |y_i - y_j|^2). The diagonal is zero, and the whole
    matrix sums to 1. Rows of Y are points, with 2 or 3 columns. Two points may coincide.

    >>> student_t_affinities(np.array([[0.0, 0.0], [1.0, 0.0], [0.0, 2.0]])).round(3)
    array([[0.   , 0.288, 0.115],
           [0.288, 0.   , 0.096],
           [0.115, 0.096, 0.   ]])
    """
    raise NotImplementedError("student_t_affinities")


def kl_divergence(P: np.ndarray, Q: np.ndarray) -> float:
    """Return the sum of p log(p / q) over all entries of two n x n joint matrices.

    The logarithm is the natural one. A zero p adds nothing: both diagonals are zero, and P may
    hold other zeros too. Off the diagonal, Q is positive, but may be as small as 1e-10.

    >>> P = np.array([[0.0, 0.3, 0.1], [0.3, 0.0, 0.1], [0.1, 0.1, 0.0]])
    >>> Q = np.array([[0.0, 0.1, 0.2], [0.1, 0.0, 0.2], [0.2, 0.2, 0.0]])
    >>> round(kl_divergence(P, Q), 3)
    0.382
    """
    raise NotImplementedError("kl_divergence")


def kl_gradient(P: np.ndarray, Y: np.ndarray) -> np.ndarray:
    """Return the gradient of the KL divergence with respect to the map, in the shape of Y.

    Row i is 4 times the sum over j of (p_ij - q_ij) (y_i - y_j) / (1 + |y_i - y_j|^2), where Q
    holds the affinities of Y. Rows of Y are points, with 2 or 3 columns. P may hold zeros.

    >>> P = np.array([[0.0, 0.3, 0.1], [0.3, 0.0, 0.1], [0.1, 0.1, 0.0]])
    >>> kl_gradient(P, np.array([[0.0, 0.0], [1.0, 0.0], [0.0, 2.0]])).round(3)
    array([[-0.023,  0.025],
           [ 0.026, -0.005],
           [-0.003, -0.019]])
    """
    raise NotImplementedError("kl_gradient")


def optimize_map(P: np.ndarray, seed: int) -> np.ndarray:
    """Return an n x 2 map for P, found by gradient descent from a start drawn with `seed`.

    Its quality is judged, not its coordinates. On 200 digits at perplexity 30, it needs a KL
    divergence of at most 0.75, and a trustworthiness of at least 0.90 at 10 neighbours. The same
    seed must give the same map, and another seed another map.

    One recipe that passes: start from normal noise times 1e-4, and take 500 steps with momentum
    0.8. For the first 100, use 4 P in place of P, at learning rate n / 16. For the rest, use P
    itself, at rate n.

    Here alone, plain Python loops over the pairs are too slow: the gradient has to work on whole
    arrays.

    >>> P = np.array([[0.0, 0.3, 0.1], [0.3, 0.0, 0.1], [0.1, 0.1, 0.0]])
    >>> optimize_map(P, 0).shape
    (3, 2)
    """
    raise NotImplementedError("optimize_map")


def trustworthiness(X: np.ndarray, Y: np.ndarray, k: int) -> float:
    """Return Venna and Kaski's score of how far the neighbours in the map Y can be trusted.

    X is the n x d data and Y its map; rows are samples, and 1 <= k < n / 2. Let r(i, j) be the
    rank of j among the neighbours of i in X, by Euclidean distance: the nearest other point has
    rank 1. Each j among the k nearest neighbours of i in Y costs r(i, j) - k, if that is
    positive. The score is 1 - 2 / (n k (2 n - 3 k - 1)) times the total cost over all i.
    Distances never tie.

    >>> X = np.array([[0.0, 0.0], [1.0, 0.0], [3.0, 0.0], [7.0, 0.0], [15.0, 0.0]])
    >>> Y = np.array([[0.0, 0.0], [1.0, 0.0], [3.0, 0.0], [7.0, 0.0], [0.0, 1.5]])
    >>> round(trustworthiness(X, Y, 1), 3)
    0.8
    """
    raise NotImplementedError("trustworthiness")


if __name__ == "__main__":
    # Lists what is missing, and runs the experiments with what is finished.
    import pathlib
    import sys

    sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1]))
    from eigencheck.script import main

    main(globals())
