"""PCA from end to end, on the EEG table, iris, wine and the digits."""

from typing import TYPE_CHECKING

import numpy as np

from eigencheck.authoring import StudentFunction, experiment, progress
from experiments.data import EEG, EEG_COLUMNS, spectrum, table
from experiments.output import (
    draw_digits,
    new_figure,
    numbers,
    print_table,
    scatter_classes,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

KS = [2, 5, 10, 20, 40]
# A mean head in centimetres, and the helmet's first axis as a column.
MEAN_HEAD = np.array([56.0, 14.0])
SIZE_AXIS = np.array([[2.0], [1.0]]) / np.sqrt(5)


@experiment("Wine's columns, brought to one scale")
def one_scale(standardize: StudentFunction) -> None:
    X, _, columns, _ = table("wine")
    scaled = standardize.array(X, shape=X.shape)
    rows = {
        name: [before.min(), before.max(), after.min(), after.max()]
        for name, before, after in zip(columns, X.T, scaled.T, strict=True)
        if name in ("alcohol", "hue", "proline")
    }
    print_table("", ["raw from", "to", "standardised from", "to"], rows, ".2f")


@experiment("The covariance of the EEG table")
def eeg_covariance(covariance: StudentFunction) -> None:
    S = covariance.array(EEG, shape=(3, 3))
    print_table("", EEG_COLUMNS, dict(zip(EEG_COLUMNS, S, strict=True)), ".2f")


@experiment("Iris: covariance before and after standardising")
def covariance_heatmaps(standardize: StudentFunction, covariance: StudentFunction) -> "Figure":
    X, names = table("iris").X, _iris_columns()
    figure = new_figure(10.5, 4.3)
    versions = {"Raw (square cm)": X, "Standardised": standardize.array(X, shape=X.shape)}
    for axes, (title, data) in zip(figure.subplots(1, 2), versions.items(), strict=True):
        S = covariance.array(data, shape=(4, 4))
        print(f"{title}: the diagonal is {numbers(S.diagonal())}.")
        _heatmap(axes, S, names, [name.replace(" ", "\n") for name in names], "covariance")
        axes.set(title=title, xlabel="measurement", ylabel="measurement")
    return figure


@experiment("The components of the EEG table")
def eeg_components(pca_eig: StudentFunction) -> None:
    variances, components = _pca(pca_eig, EEG)
    rows = {"variance": variances, **dict(zip(EEG_COLUMNS, components, strict=True))}
    print_table("", _pcs(3), rows, ".4f")


@experiment("The components of the digits are images too")
def digit_components(pca_svd: StudentFunction) -> "Figure":
    variances, components = _pca(pca_svd, table("digits").X)
    print(f"The first five variances are {numbers(variances[:5], 1)}.")
    figure = new_figure(10.5, 2.6)
    row, limit = figure.subplots(1, 5, sharey=True), np.abs(components[:, :5]).max()
    for axes, name, loadings in zip(row, _pcs(5), components.T[:5], strict=True):
        image = axes.imshow(loadings.reshape(8, 8), cmap="cividis", vmin=-limit, vmax=limit)
        axes.set(title=name, xlabel="pixel column")
    row[0].set_ylabel("pixel row")
    figure.colorbar(image, ax=row, label="loading", shrink=0.8)
    return figure


@experiment("Eigendecomposition, SVD and scikit-learn")
def three_ways(pca_eig: StudentFunction, pca_svd: StudentFunction) -> None:
    def variances(X: np.ndarray) -> dict[str, np.ndarray]:
        yours = {part.name: _pca(part, X)[0] for part in (pca_eig, pca_svd)}
        return yours | {"scikit-learn's SVD": spectrum(X)}

    print_table("EEG variances", _pcs(3), variances(EEG), ".6f")
    # The third column becomes the sum of the other two, but for a trace of what it was.
    nearly_flat = EEG @ np.array([[1, 0, 1], [0, 1, 1], [0, 0, 1e-9]])
    print("With a column that the others nearly determine, round-off takes the covariance's PC3:")
    print_table("", _pcs(3), variances(nearly_flat), ".3e")


@experiment("Three heads, each as one helmet size")
def helmet_sizes(project: StudentFunction) -> None:
    heads = np.array([[52.0, 13.0], [56.0, 14.0], [59.0, 16.0]])
    sizes = project.array(heads, MEAN_HEAD, SIZE_AXIS, shape=(3, 1))
    for head, (size,) in zip(heads, sizes, strict=True):
        print(f"A head of ({numbers(head, 1)}) cm scores {size:.2f}.")


@experiment("Wine: the scale trap")
def wine_scale_trap(
    standardize: StudentFunction, pca_svd: StudentFunction, project: StudentFunction
) -> "Figure":
    X, y, columns, _ = table("wine")
    figure = new_figure(10.5, 4.5)
    versions = {"Raw": X, "Standardised": standardize.array(X, shape=X.shape)}
    for axes, (title, data) in zip(figure.subplots(1, 2), versions.items(), strict=True):
        variances, components = _pca(pca_svd, data)
        _label_with_shares(axes, variances)
        scatter_classes(
            axes,
            _scores(project, data, components[:, :2]),
            y,
            table("wine").classes,
        )
        top = np.abs(components[:, 0]).argmax()
        leader = f"PC1's largest loading is {columns[top]}, {abs(components[top, 0]):.4f}"
        print(f"{title}: variances {numbers(variances[:3], 2)}, ...; {leader}.")
        axes.set_title(f"{title}\n{leader}")
    return figure


@experiment("Standardised iris in two components")
def iris(
    standardize: StudentFunction, pca_eig: StudentFunction, project: StudentFunction
) -> "Figure":
    X, y, _, species = table("iris")
    scaled = standardize.array(X, shape=X.shape)
    variances, components = _pca(pca_eig, scaled)
    print(f"The variances are {numbers(variances)}, and add up to {variances.sum():.3f}.")
    figure = new_figure(10.5, 4.3)
    left, right = figure.subplots(1, 2)
    scatter_classes(left, _scores(project, scaled, components[:, :2]), y, species)
    _label_with_shares(left, variances)
    left.set_title("Scores")
    _heatmap(right, components, _iris_columns(), _pcs(4), "loading")
    right.set(title="Loadings", xlabel="component", ylabel="measurement")
    return figure


@experiment("Three helmet sizes, back in centimetres")
def helmet_shapes(reconstruct: StudentFunction) -> None:
    sizes = np.array([[-4.0], [0.0], [4.0]])
    heads = reconstruct.array(sizes, MEAN_HEAD, SIZE_AXIS, shape=(3, 2))
    for (size,), head in zip(sizes, heads, strict=True):
        print(f"A score of {size:g} stands for a head of ({numbers(head, 1)}) cm.")


@experiment("The first EEG row, there and back")
def eeg_round_trip(
    pca_eig: StudentFunction, project: StudentFunction, reconstruct: StudentFunction
) -> None:
    _, components = _pca(pca_eig, EEG)
    rows = {
        f"from k = {k}": _trip(project, reconstruct, EEG, components[:, :k])[0] for k in (1, 2, 3)
    }
    print_table("", EEG_COLUMNS, {"original": EEG[0]} | rows, ".2f")


@experiment("Digits rebuilt from k components")
def digits_rebuilt(
    pca_svd: StudentFunction, project: StudentFunction, reconstruct: StudentFunction
) -> "Figure":
    X = table("digits").X
    _, components = _pca(pca_svd, X)
    rows = {f"k = {k}": _trip(project, reconstruct, X, components[:, :k]) for k in KS}
    figure = new_figure(8, 5.2)
    axes = figure.subplots()
    draw_digits(axes, rows | {"original": X[:10]})
    axes.set(title="Rebuilt from k of 64 components", xlabel="the first ten images, 0 to 9")
    return figure


@experiment("Reconstruction error against the variance that was dropped")
def errors(reconstruction_error: StudentFunction) -> None:
    from sklearn.decomposition import PCA

    first, second = (reconstruction_error.number(EEG, k) for k in (1, 2))
    print(f"The EEG table: {first:.4f} at k = 1, and {second:.4f} at k = 2.")
    X = table("digits").X
    n, d = X.shape
    # scikit-learn reports the mean variance of the components that it drops.
    dropped = np.array([PCA(k, svd_solver="full").fit(X).noise_variance_ * (d - k) for k in KS])
    rows = {
        "your error": [reconstruction_error.number(X, k) for k in progress(KS, "Digits")],
        "variance dropped": dropped,
        "times (n - 1) / n": dropped * (n - 1) / n,
    }
    print_table("k", KS, rows, ".2f")


def _pca(method: StudentFunction, X: np.ndarray) -> list[np.ndarray]:
    d = X.shape[1]
    return method.arrays(X, shapes=[(d,), (d, d)])


def _scores(project: StudentFunction, X: np.ndarray, W: np.ndarray) -> np.ndarray:
    return project.array(X, X.mean(axis=0), W, shape=(len(X), W.shape[1]))


def _trip(
    project: StudentFunction, reconstruct: StudentFunction, X: np.ndarray, W: np.ndarray
) -> np.ndarray:
    """The first ten rows of X, rebuilt from their scores on W."""
    mean = X.mean(axis=0)
    scores = project.array(X[:10], mean, W, shape=(10, W.shape[1]))
    return reconstruct.array(scores, mean, W, shape=X[:10].shape)


def _label_with_shares(axes: "Axes", variances: np.ndarray) -> None:
    total = variances.sum()
    axes.set_xlabel(f"PC1 score ({variances[0] / total:.1%} of the variance)")
    axes.set_ylabel(f"PC2 score ({variances[1] / total:.1%})")


def _heatmap(
    axes: "Axes", values: np.ndarray, rows: list[str], columns: list[str], quantity: str
) -> None:
    limit = np.abs(values).max()
    image = axes.imshow(values, cmap="RdBu_r", vmin=-limit, vmax=limit)
    for (row, column), value in np.ndenumerate(values):
        ink = "white" if abs(value) > 0.6 * limit else "black"
        axes.text(column, row, f"{value:.2f}", ha="center", va="center", color=ink)
    axes.set_xticks(range(len(columns)), columns)
    axes.set_yticks(range(len(rows)), rows)
    axes.figure.colorbar(image, ax=axes, label=quantity, shrink=0.8)


def _pcs(count: int) -> list[str]:
    return [f"PC{number}" for number in range(1, count + 1)]


def _iris_columns() -> list[str]:
    return [name.removesuffix(" (cm)") for name in table("iris").columns]
