"""The t-SNE map: move points in the plane until their neighbours match the data's.

Throughout, P is an n x n matrix of joint probabilities: symmetric, with a zero diagonal, and
summing to 1. Y is a map whose n rows are points, with 2 or 3 columns.

Do not round your results. If you guard a division or a logarithm with a small constant, keep it
to 1e-12 or less.

By hand: nothing from sklearn.manifold.
"""

import numpy as np
from scipy.spatial.distance import cdist


def _kernel(Y: np.ndarray) -> np.ndarray:
    """Student's t weight of each pair of points. A point is no neighbour of itself."""
    weights = 1 / (1 + cdist(Y, Y, "sqeuclidean"))
    np.fill_diagonal(weights, 0.0)
    return weights


def _by_distance(X: np.ndarray) -> np.ndarray:
    """Row i lists all the points from the nearest to point i to the farthest, with i first."""
    return cdist(X, X).argsort(axis=1)


def student_t_affinities(Y: np.ndarray) -> np.ndarray:
    """Return the n x n matrix Q of the map's affinities.

    Entry (i, j) is proportional to 1 / (1 + |y_i - y_j|^2). The diagonal is zero, and the whole
    matrix sums to 1. Rows of Y are points, with 2 or 3 columns. Two points may coincide.

    >>> student_t_affinities(np.array([[0.0, 0.0], [1.0, 0.0], [0.0, 2.0]])).round(3)
    array([[0.   , 0.288, 0.115],
           [0.288, 0.   , 0.096],
           [0.115, 0.096, 0.   ]])
    """
    weights = _kernel(Y)
    return weights / weights.sum()


def kl_divergence(P: np.ndarray, Q: np.ndarray) -> float:
    """Return the sum of p log(p / q) over all entries of two n x n joint matrices.

    The logarithm is the natural one. A zero p adds nothing: both diagonals are zero, and P may
    hold other zeros too. Off the diagonal, Q is positive, but may be as small as 1e-10.

    >>> P = np.array([[0.0, 0.3, 0.1], [0.3, 0.0, 0.1], [0.1, 0.1, 0.0]])
    >>> Q = np.array([[0.0, 0.1, 0.2], [0.1, 0.0, 0.2], [0.2, 0.2, 0.0]])
    >>> round(kl_divergence(P, Q), 3)
    0.382
    """
    possible = P > 0
    return float(np.sum(P[possible] * np.log(P[possible] / Q[possible])))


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
    weights = _kernel(Y)
    stiffness = (P - weights / weights.sum()) * weights
    # The sum of stiffness_ij (y_i - y_j) over j, split into its y_i part and its y_j part.
    return 4 * (stiffness.sum(axis=1, keepdims=True) * Y - stiffness @ Y)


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
    n = len(P)
    Y = 1e-4 * np.random.default_rng(seed).normal(size=(n, 2))
    velocity = np.zeros_like(Y)
    for step in range(500):
        # Exaggerated springs gather the clusters, but only if the steps are too short to overshoot.
        target, rate = (4 * P, n / 16) if step < 100 else (P, n)
        velocity = 0.8 * velocity - rate * kl_gradient(target, Y)
        Y = Y + velocity
    return Y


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
    n = len(X)
    # Sorting an order gives each point's place in it: 0 for i itself, 1 for its nearest.
    rank_in_data = _by_distance(X).argsort(axis=1)
    neighbours_in_map = _by_distance(Y)[:, 1 : k + 1]
    excess = np.take_along_axis(rank_in_data, neighbours_in_map, axis=1) - k
    return float(1 - 2 / (n * k * (2 * n - 3 * k - 1)) * np.maximum(excess, 0).sum())
