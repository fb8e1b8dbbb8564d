"""Hand a stand-in's value back in the container that the student's own function uses."""

import sys
from typing import Any

import numpy as np


def like(model: Any, value: Any) -> Any:
    """A writable copy of `value`. The caller may count on `.values`, or on a matrix's `*`."""
    if isinstance(value, tuple):
        fits = isinstance(model, tuple | list) and len(model) == len(value)
        parts = list(map(like, model if fits else [None] * len(value), value))
        return type(model)(*parts) if fits and hasattr(model, "_fields") else tuple(parts)
    if not isinstance(value, np.ndarray):
        return value
    value, pandas = value.copy(), sys.modules.get("pandas")
    if isinstance(model, np.matrix):
        is_column = value.ndim == 1 and model.shape[1] == 1
        return np.asmatrix(value[:, None] if is_column else value)
    if pandas and isinstance(model, pandas.DataFrame | pandas.Series):
        return pandas.DataFrame(value) if value.ndim == 2 else pandas.Series(value)
    return value.tolist() if isinstance(model, list) else value
