"""Known mistakes in ex8_tsne."""

import numpy as np

from eigenlings.hidden import Hidden

hidden = Hidden("ex8_tsne")
right = hidden.reference


@hidden.inputs("optimize_map")
def digits_and_their_joint(rng, size):
    from scipy.spatial.distance import cdist
    from sklearn.datasets import load_digits

    n, perplexity = 200, 30
    X = rng.permutation(load_digits().data)[:n] / 16
    others = ~np.eye(n, dtype=bool)
    squares = cdist(X, X, "sqeuclidean")[others].reshape(n, n - 1)
    squares -= squares.min(axis=1, keepdims=True)
    # Bisects the logarithm of 1 / (2 sigma^2), for all the rows at once.
    beta, step = np.ones((n, 1)), 1e3
    for _ in range(24):
        weights = np.exp(-beta * squares)
        total = weights.sum(axis=1, keepdims=True)
        p = weights / total
        entropy = np.log(total) + beta * np.sum(p * squares, axis=1, keepdims=True)
        step = step**0.5
        beta = np.where(entropy > np.log(perplexity), beta * step, beta / step)
    conditionals = np.zeros((n, n))
    conditionals[others] = p.ravel()
    return ((conditionals + conditionals.T) / (2 * n), int(rng.integers(1, 10_000))), X
