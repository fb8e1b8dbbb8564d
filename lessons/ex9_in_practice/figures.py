"""The lesson's pictures."""

import functools

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from scipy.stats import zscore
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from solutions.ex9_in_practice import loadings, map_table, outlier_scores

from diagrams import panels
from experiments.data import table
from experiments.output import BLUE, GREEN, GREY, RED, scatter_classes

# How far to move the labels that would cover an arrow, or each other.
NUDGES = {
    "total_phenols": (0, 0.05),
    "proanthocyanins": (0.2, -0.01),
    "flavanoids": (0, -0.04),
    "magnesium": (0.25, -0.06),
    "ash": (0.1, 0.04),
    "nonflavanoid_phenols": (0, 0.03),
    "alcalinity_of_ash": (0, -0.04),
}


def draw_circle() -> Figure:
    wine = table("wine")
    found = loadings(wine.X, 2)
    figure, (axes,) = panels(1, 4.6)
    axes.add_patch(Circle((0, 0), 1, fill=False, color="#CCCCCC"))
    for name, (x, y) in zip(wine.columns, found * np.sign(found[0]), strict=True):
        axes.annotate("", (x, y), (0, 0), arrowprops={"arrowstyle": "->", "color": BLUE})
        label = "od280/od315" if name.startswith("od") else name.replace("_", " ")
        across, up = NUDGES.get(name, (0, 0))
        place = (x + 0.02 * np.sign(x) + across, y + up)
        axes.text(*place, label, ha="left" if x > 0 else "right", va="center", fontsize=9)
        if across > 0.1:
            axes.plot([x, place[0]], [y, place[1]], ":", color=GREY, linewidth=1)
    axes.set(xlabel="loading on PC1", ylabel="loading on PC2", aspect="equal")
    axes.set(xlim=(-1.55, 1.55), ylim=(-1.05, 1.05))
    return figure


def draw_off_the_line() -> Figure:
    along = np.linspace(-3, 3, 60)
    X = np.column_stack([along, 0.6 * along]) + np.random.default_rng(0).normal(0, 0.15, (60, 2))
    pca = PCA(1).fit(X)
    new = np.array([[-1.5, 1.3], pca.mean_ + 6 * np.abs(pca.components_[0])])
    figure, (axes,) = panels(1, 3.3)
    axes.axline(tuple(pca.mean_), tuple(new[1]), color=GREY, linewidth=1)
    axes.plot(*X.T, ".", color=BLUE)
    axes.plot(
        *np.array([new[0], *pca.inverse_transform(pca.transform(new[:1]))]).T, "--", color=RED
    )
    words = ["ordinary in each column", "extreme in both columns"]
    for row, score, word, colour in zip(
        new, outlier_scores(X, new, 1), words, [RED, GREEN], strict=True
    ):
        axes.plot(*row, "s", color=colour)
        axes.text(row[0] - 0.2, row[1], f"{word}:\nscore {score:.1f}", ha="right", va="bottom")
    axes.set(xlabel="column 0", ylabel="column 1", aspect="equal", xlim=(-6.5, 6), ylim=(-2.3, 4.2))
    return figure


@functools.cache
def wine_maps() -> dict[str, np.ndarray]:
    X = table("wine").X
    return {
        "t-SNE, raw": TSNE(random_state=0).fit_transform(X),
        "PCA, standardised": PCA(2).fit_transform(zscore(X)),
        "t-SNE, standardised": map_table(X, 0),
    }


def draw_three_maps() -> Figure:
    wine = table("wine")
    figure, row = panels(3, 2.9)
    for axes, (title, Y) in zip(row, wine_maps().items(), strict=True):
        scatter_classes(axes, Y, wine.y, wine.classes)
        axes.set(title=title, xticks=[], yticks=[])
        axes.spines[:].set(visible=True, color="#CCCCCC")
        axes.legend().remove()
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False
    )
    return figure
