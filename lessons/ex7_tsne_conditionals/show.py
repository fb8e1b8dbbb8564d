"""How a bandwidth for each point makes scale and density disappear."""

from typing import TYPE_CHECKING

import numpy as np

from eigencheck.authoring import StudentFunction, experiment
from experiments.data import table
from experiments.output import (
    BLUE,
    new_figure,
    numbers,
    scatter_classes,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DISTANCES = np.array([1.0, 2.0, 3.0, 6.0])
CLUSTERS = ["tight cluster", "loose cluster"]
PERPLEXITY = 15.0


@experiment("The same neighbours at two scales")
def two_scales(conditional_probabilities: StudentFunction) -> "Figure":
    figure = new_figure(10.5, 3.6)
    panels = figure.subplots(1, 3, sharey=True)
    for axes, (scale, sigma) in zip(panels, [(1, 1.0), (3, 3.0), (3, 1.0)], strict=True):
        distances = scale * DISTANCES
        p = conditional_probabilities.array(distances, sigma, shape=(4,))
        listed = ", ".join(f"{value:.4g}" for value in p)
        print(f"Distances {numbers(distances, 0)} at sigma {sigma:g}: {listed}")
        bars = axes.bar([f"{distance:g}" for distance in distances], p, color=BLUE)
        axes.bar_label(bars, fmt="%.4f", padding=2)
        axes.set(title=f"Distances × {scale}, σ = {sigma:g}", xlabel="distance to the neighbour")
        axes.margins(y=0.1)
    panels[0].set_ylabel("probability p(j|i)")
    return figure


@experiment("Perplexity counts the neighbours that matter")
def effective_neighbours(perplexity_of: StudentFunction) -> None:
    for p in ([0.25] * 4, [0.7, 0.1, 0.1, 0.1], [0.5, 0.5, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0]):
        print(f"({numbers(p, 2)}) has perplexity {perplexity_of.number(np.array(p)):.2f}.")


@experiment("Sigma follows the density")
def sigma_and_density(sigma_for_perplexity: StudentFunction) -> "Figure":
    X, y, distances = two_clusters()
    # Sorted, a point's row begins with the zero distance to itself.
    to_others = np.sort(distances)[:, 1:]
    sigmas = np.array([sigma_for_perplexity.number(row, PERPLEXITY) for row in to_others])
    for label, name in enumerate(CLUSTERS):
        print(f"The median sigma in the {name} is {np.median(sigmas[y == label]):.3f}.")
    density = 10 / (np.pi * to_others[:, 9] ** 2)
    figure = new_figure(10.5, 4.2)
    left, right = figure.subplots(1, 2)
    scatter_classes(left, X, y, CLUSTERS)
    left.set(title="One is five times as wide", xlabel="first feature", ylabel="second feature")
    left.set_aspect("equal", adjustable="datalim")
    scatter_classes(right, np.column_stack([density, sigmas]), y, CLUSTERS)
    right.set(
        title=f"Each point's σ at perplexity {PERPLEXITY:g}",
        xlabel="density: points per unit area, out to the 10th neighbour",
        ylabel="width σ",
        xscale="log",
        ylim=(0, None),
    )
    return figure


@experiment("Your search on a raw table: 178 wines, at perplexity 30")
def raw_table(
    conditional_probabilities: StudentFunction,
    perplexity_of: StudentFunction,
    sigma_for_perplexity: StudentFunction,
) -> None:
    from scipy.spatial.distance import cdist

    X = table("wine").X
    sigmas, hits = [], 0
    for row in np.sort(cdist(X, X))[:, 1:]:
        sigmas.append(sigma_for_perplexity.number(row, 30.0))
        p = conditional_probabilities.array(row, sigmas[-1], shape=row.shape)
        hits += abs(perplexity_of.number(p) / 30 - 1) < 0.01
    print(f"Your sigmas run from {min(sigmas):.3g} to {max(sigmas):.3g}.")
    print(f"They reach the target for {hits} of the {len(X)} wines.")
    if hits < len(X):
        print("These distances are larger than the checks' are. Does your search widen its range?")


@experiment("In P, the two clusters look alike")
def joint_matrix(joint_probabilities: StudentFunction) -> "Figure":
    X, y, distances = two_clusters()
    P = joint_probabilities.array(X, PERPLEXITY, shape=distances.shape)
    for label, name in enumerate(CLUSTERS):
        inside = np.ix_(y == label, y == label)
        width, held = distances[inside].max(), P[inside].sum()
        print(f"The {name} is {width:.1f} across, and its pairs hold {held:.3f} of P.")
    figure = new_figure(10.5, 4.4)
    matrices = {"distance": distances, "joint probability": P}
    for axes, (name, matrix) in zip(figure.subplots(1, 2), matrices.items(), strict=True):
        figure.colorbar(axes.imshow(matrix, cmap="cividis"), label=name)
        axes.set(
            title=name.capitalize(), xlabel="point j (tight 0-39, loose 40-79)", ylabel="point i"
        )
    return figure


def two_clusters() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Points, labels and distances. The loose cluster is a copy of the tight one, enlarged."""
    from scipy.spatial.distance import cdist

    shape = np.random.default_rng(0).normal(size=(40, 2))
    shape = shape[shape[:, 0].argsort()]
    X = np.vstack([0.3 * shape, 1.5 * shape + [10, 0]])
    return X, np.repeat([0, 1], 40), cdist(X, X)
