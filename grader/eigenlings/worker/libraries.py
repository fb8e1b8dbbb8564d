"""Import slow libraries before a student's clock starts, and in the fork server only once."""

import functools
import importlib
from collections.abc import Iterable

import numpy as np

# By the name that a submission has to mention.
PRELOADS = {
    "numpy": ["numpy.linalg", "numpy.random"],
    "scipy": ["scipy.linalg", "scipy.optimize", "scipy.spatial", "scipy.special", "scipy.stats"],
    "sklearn": [
        "sklearn.datasets",
        "sklearn.decomposition",
        "sklearn.metrics",
        "sklearn.model_selection",
        "sklearn.neighbors",
        "sklearn.pipeline",
        "sklearn.preprocessing",
    ],
    "pandas": ["pandas"],
    "matplotlib": ["matplotlib.pyplot", "matplotlib.backends.backend_agg"],
}


def mentioned_in(texts: Iterable[str]) -> list[str]:
    imports = "\n".join(line for text in texts for line in text.split("\n") if "import" in line)
    return [library for library in PRELOADS if library in imports]


@functools.cache
def preload(library: str) -> None:
    for module in PRELOADS[library]:
        importlib.import_module(module)
    if library == "sklearn":
        from sklearn.neighbors import KNeighborsClassifier

        # The first fit imports more, and searches the process for thread pools.
        KNeighborsClassifier(1, algorithm="brute").fit(np.eye(2), [0, 1]).predict(np.eye(2))
