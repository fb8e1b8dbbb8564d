"""Import slow libraries before a student's clock starts, and in the fork server only once."""

import contextlib
import functools
import importlib
import sys
from collections.abc import Iterable, Iterator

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


@contextlib.contextmanager
def without_pandas() -> Iterator[None]:
    """scikit-learn before 1.10 imports pandas if it can, for nothing: a fifth of its cost."""
    hidden = sys.modules.setdefault("pandas", None) is None  # type: ignore[arg-type]
    try:
        yield
    finally:
        if hidden:
            del sys.modules["pandas"]


@functools.cache
def preload(library: str) -> None:
    with without_pandas() if library == "sklearn" else contextlib.nullcontext():
        for module in PRELOADS[library]:
            importlib.import_module(module)
    if library == "sklearn":
        from sklearn.neighbors import KNeighborsClassifier

        # The first fit imports more, and searches the process for thread pools. Python tunes code
        # in place over the next few, which each fork would otherwise do on copies of the pages.
        for algorithm in ["brute", "kd_tree"] * 5:
            KNeighborsClassifier(1, algorithm=algorithm).fit(np.eye(2), [0, 1]).predict(np.eye(2))
