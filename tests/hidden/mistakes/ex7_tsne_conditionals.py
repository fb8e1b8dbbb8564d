"""Known mistakes in ex7_tsne_conditionals."""

import numpy as np

from eigenlings.hidden import Hidden

hidden = Hidden("ex7_tsne_conditionals")
right = hidden.reference


def normalised(weights):
    return weights / weights.sum(axis=-1, keepdims=True)


def bell(distances, sigma):
    """The conditionals of each row of distances, with a sigma for each row or one for all."""
    squares = distances**2
    excess = squares - squares.min(axis=-1, keepdims=True)
    return normalised(np.exp(-excess / (2 * np.asarray(sigma)[..., None] ** 2)))


def calibrated(distances, perplexity, rounds=24):
    """The sigma of each row of distances, all searched for at once."""
    sigma, step = np.ones(distances.shape[:-1]), 1e4
    for _ in range(rounds):
        p = bell(distances, sigma)
        entropy = -np.sum(p * np.log(p + 1e-300), axis=-1)
        step = step**0.5
        sigma = np.where(entropy < np.log(perplexity), sigma * step, sigma / step)
    return sigma


@hidden.key("sigma_for_perplexity")
def sigmas_near_enough(distances, perplexity):
    # A hair over 0.1%, so that a search that stops at exactly 0.1% is not failed by rounding.
    targets = perplexity * np.array([1 - 1.001e-3, 1, 1 + 1.001e-3])
    return calibrated(np.tile(distances, (3, 1)), targets, rounds=30)
