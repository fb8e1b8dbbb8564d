"""Check the arguments that a student's code passes to a function that runs on the trusted side."""

import inspect
import math
import operator
from typing import Any

import numpy as np

from eigencheck.tasks.plain import Plain

# Larger numbers can overflow, and LAPACK may then never return.
_LARGEST_NUMBER = 1e100


class RefusedArgument(Exception):
    """An argument is not accepted. The message gives the reason, and quotes no value."""


def _native(value: Plain) -> Any:
    if isinstance(value, dict):
        return {key: _native(part) for key, part in value.items()}
    if isinstance(value, tuple):
        return list(map(_native, value))
    if isinstance(value, np.ndarray) and not value.ndim:
        return int(value) if float(value).is_integer() else float(value)
    return value


def checked_argument(value: Plain, largest: tuple[int, ...], parameter: inspect.Parameter) -> Any:
    """Convert `value` to the parameter's type, or raise RefusedArgument."""
    if isinstance(value, str | dict | tuple) and parameter.annotation is not np.ndarray:
        if len(value) > math.prod(largest):
            raise RefusedArgument(f"the length of {parameter.name} must fit within {largest}")
        return _native(value)
    if isinstance(value, bool):
        return value
    if not isinstance(value, np.ndarray) or value.dtype.kind != "f":
        raise RefusedArgument(f"{parameter.name} must contain only real numbers")
    if len(largest) < 2 and value.size == max(value.shape, default=1):
        value = value.reshape(-1) if largest else value.squeeze()
    # A caller may also pass one row, one column, or a flattened array.
    too_long = value.ndim == len(largest) and any(map(operator.gt, value.shape, largest))
    if too_long or value.ndim > len(largest) or value.size > math.prod(largest):
        raise RefusedArgument(f"the shape of {parameter.name} must fit within {largest}")
    # A vector may hold infinity, as a point's distance from itself often does.
    if value.ndim > 1 and not np.vdot(value, value) < _LARGEST_NUMBER**2:
        raise RefusedArgument(f"{parameter.name} holds NaN, infinity or huge numbers")
    if not largest:
        return int(value) if parameter.annotation is int else float(value)
    return value.copy()
