"""The lesson's pictures."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse
from solutions.ex3_pca import pca_svd

from diagrams import panels
from experiments.output import BLUE, RED


def lookalikes() -> dict[str, np.ndarray]:
    """Three shapes, each made to have the covariance diag(4, 1)."""
    noise, turn = np.random.default_rng(0).normal(size=(200, 2)), np.linspace(0, 2 * np.pi, 200)
    shapes = {
        "a blob": noise,
        "a ring": np.column_stack([np.cos(turn), np.sin(turn)]) + 0.06 * noise,
        "four clusters": np.tile([[1, 1], [1, -1], [-1, 1], [-1, -1]], (50, 1)) + 0.15 * noise,
    }
    return {
        name: (X - X.mean(axis=0)) @ np.linalg.inv(np.linalg.cholesky(np.cov(X.T))).T * [2, 1]
        for name, X in shapes.items()
    }


def draw_same_covariance() -> Figure:
    figure, row = panels(3, 2.1, sharex=True, sharey=True)
    for axes, (name, X) in zip(row, lookalikes().items(), strict=True):
        axes.plot(*X.T, ".", color=BLUE, markersize=4)
        axes.add_patch(Ellipse((0, 0), 8, 4, fill=False, color=RED, linewidth=1.5))
        axes.set(title=name, aspect="equal")
    return figure


def draw_turning() -> Figure:
    X = np.random.default_rng(0).normal(size=(60, 2)) * [1, 0.25]
    figure, stages = panels(4, 3.2, sharex=True, sharey=True)
    for axes, distance in zip(stages, [3, 6, 7.5, 10], strict=True):
        row = distance * np.array([0.1, 1])
        both = np.vstack([X, row])
        centre, first = both.mean(axis=0), pca_svd(both)[1][:, 0]
        axes.axline(centre, centre + first, color="black", linewidth=1, label="PC1")
        axes.plot(*X.T, ".", color=BLUE, markersize=4)
        axes.plot(*row, "s", color=RED, label="the added row")
        axes.set(title=f"at distance {distance:g}", aspect="equal", xlim=(-4, 4), ylim=(-2, 11))
    stages[0].legend(loc="upper left", fontsize=9)
    return figure
