"""The lesson's pictures."""

import functools

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import zscore
from solutions.ex10_beyond_pca import kernel_pca, ppca_covariance, randomized_components

from diagrams import panels
from experiments.data import spectrum, table
from experiments.output import BLUE, GREY, RED, scatter_classes

from . import show

WIDTHS = [5, 6, 8, 10, 14, 20, 30]


def outline(mean: np.ndarray, S: np.ndarray) -> np.ndarray:
    """The x and y of the ellipse at two standard deviations."""
    turn = np.linspace(0, 2 * np.pi, 100)
    return mean[:, None] + 2 * np.linalg.cholesky(S) @ [np.cos(turn), np.sin(turn)]


def draw_batches() -> Figure:
    y = np.repeat([0, 1], 40)
    X = np.random.default_rng(1).normal(0, 0.6, (80, 2)) + np.outer(y, [6, 2])
    figure, (axes,) = panels(1, 2.8)
    centre = X.mean(axis=0)
    averaged = np.mean([np.cov(X[y == batch].T) for batch in (0, 1)], axis=0)
    axes.plot(*outline(centre, np.cov(X.T)), color="black", label="covariance together")
    axes.plot(*outline(centre, averaged), "--", color=GREY, label="covariances averaged")
    scatter_classes(axes, X, y, ["batch a", "batch b"])
    axes.legend(loc="lower right", fontsize=8)
    axes.set(xlabel="column 0", ylabel="column 1", aspect="equal", xlim=(-4, 11))
    return figure


@functools.cache
def percent_kept() -> np.ndarray:
    """By five sketched components of the digits, for each of ten sketches and each width."""
    X = table("digits").X
    sketches = np.random.default_rng(0).normal(size=(10, 64, 30))
    S = np.cov(X.T)
    found = [[randomized_components(X, each[:, :m], 5) for m in WIDTHS] for each in sketches]
    return np.array([[100 * np.trace(W.T @ S @ W) / S.trace() for W in row] for row in found])


def draw_sketch() -> Figure:
    variances = spectrum(table("digits").X)
    figure, (axes,) = panels(1)
    lines = axes.plot(WIDTHS, percent_kept().T, ".-", color=BLUE, linewidth=0.7)
    exact = axes.axhline(100 * variances[:5].sum() / variances.sum(), color=RED, linestyle="--")
    axes.legend([exact, lines[0]], ["exact components", "ten random sketches"])
    axes.set(xlabel="columns in the sketch, m", ylabel="variance kept (%)", xticks=WIDTHS)
    return figure


def draw_rings() -> Figure:
    X, y = show.two_rings()
    figure, (before, after) = panels(2, 3.3)
    scatter_classes(before, X, y, ["outer", "inner"])
    scatter_classes(after, kernel_pca(X, 4, 2), y, ["outer", "inner"])
    before.legend().remove()
    after.legend(loc="center")
    before.set(title="The data: PCA can only turn it", xlabel="column 0", ylabel="column 1")
    before.set_aspect("equal")
    after.set(title="Kernel PCA, gamma = 4", xlabel="score 1", ylabel="score 2")
    return figure


def draw_noise_floor() -> Figure:
    X, k = zscore(table("wine").X, ddof=1), 3
    variances = spectrum(X)
    places = np.arange(1, len(variances) + 1)
    models = {
        "The data": variances,
        f"PCA, k = {k}": np.where(places <= k, variances, 0),
        f"Probabilistic PCA, k = {k}": np.linalg.eigvalsh(ppca_covariance(X, k))[::-1],
    }
    figure, row = panels(3, 2.4, sharey=True)
    for axes, (title, heights) in zip(row, models.items(), strict=True):
        axes.bar(places, heights, color=np.where(places <= k, BLUE, RED))
        axes.set(xlabel="component", xticks=places[::3])
        axes.set_title(title, size=11)
    row[0].set_ylabel("variance")
    return figure
