"""The data that the experiments share."""

import functools
from typing import NamedTuple

import numpy as np

HELMET = np.array([[5.0, 2.0], [2.0, 2.0]])

# A made-up table for teaching, with a row for each recording.
EEG_COLUMNS = ["line length", "spike rate", "age"]
EEG = np.array(
    [
        [12, 0.5, 24],
        [15, 1.2, 31],
        [42, 6.8, 58],
        [38, 5.1, 47],
        [11, 0.3, 19],
        [55, 8.2, 63],
        [40, 1.9, 35],
        [47, 7.4, 52],
        [14, 0.8, 28],
        [51, 6.1, 60],
        [45, 2.4, 41],
        [35, 4.7, 30],
    ]
)


class Table(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    columns: list[str]
    classes: list[str]


class Split(NamedTuple):
    X_train: np.ndarray
    X_test: np.ndarray
    y_train: np.ndarray
    y_test: np.ndarray


@functools.cache
def table(name: str) -> Table:
    """One of the tables that come with scikit-learn: digits, iris or wine."""
    from sklearn import datasets

    loaded = getattr(datasets, f"load_{name}")()
    classes = [str(label).replace("class_", "kind ") for label in loaded.target_names]
    return Table(loaded.data, loaded.target, list(loaded.feature_names), classes)


@functools.cache
def digits_split() -> Split:
    from sklearn.model_selection import train_test_split

    X, y, *_ = table("digits")
    return Split(*train_test_split(X, y, test_size=0.3, random_state=0, stratify=y))


def some_digits(count: int) -> tuple[np.ndarray, np.ndarray]:
    """A fixed sample of digits, with pixels from 0 to 1, and its labels."""
    X, y, *_ = table("digits")
    rows = np.random.default_rng(0).choice(len(X), count, replace=False)
    return X[rows] / 16, y[rows]


def spectrum(X: np.ndarray) -> np.ndarray:
    """The variances along the principal components, as scikit-learn finds them."""
    from sklearn.decomposition import PCA

    return PCA(svd_solver="full").fit(X).explained_variance_
