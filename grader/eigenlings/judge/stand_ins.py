"""Answer a worker's call of a prerequisite with the reference, which stays in the judge."""

import functools
import inspect
import math
import operator
from typing import Any

import numpy as np

from eigencheck.runtime.messages import Answer
from eigencheck.tasks.plain import Plain
from eigenlings.content.curriculum import Curriculum

# Larger numbers can overflow on the way to LAPACK, which may then never return.
_LARGEST_NUMBER = 1e100


class Reference:
    """The stand-ins for any task of a curriculum."""

    def __init__(self, curriculum: Curriculum) -> None:
        self._curriculum = curriculum
        self._task = functools.cache(curriculum.task_named)

    def parameters(self, task: str) -> list[str]:
        return list(self._curriculum.parameters(self._task(task)))

    def answer(self, task: str, args: list[Plain]) -> Answer:
        declared = self._task(task)
        parameters = self._curriculum.parameters(declared).values()
        try:
            checked = list(map(_checked, args, declared.largest, parameters))
            with np.errstate(all="ignore"):
                return Answer(self._curriculum.reference(declared)(*checked))
        except Exception as error:
            # The reference's own words could quote its source.
            detail = f": {error}" if isinstance(error, _Refused) else ""
            return Answer(None, f"{declared.function} cannot take these arguments{detail}")


class _Refused(Exception):
    pass


def _native(value: Plain) -> Any:
    if isinstance(value, dict):
        return {key: _native(part) for key, part in value.items()}
    if isinstance(value, tuple):
        return list(map(_native, value))
    if isinstance(value, np.ndarray) and not value.ndim:
        return int(value) if float(value).is_integer() else float(value)
    return value


def _checked(value: Plain, largest: tuple[int, ...], parameter: inspect.Parameter) -> Any:
    if isinstance(value, str | dict | tuple) and parameter.annotation is not np.ndarray:
        if len(value) > math.prod(largest):
            raise _Refused(f"the length of {parameter.name} must fit within {largest}")
        return _native(value)
    if isinstance(value, bool):
        return value
    if not isinstance(value, np.ndarray) or value.dtype.kind != "f":
        raise _Refused(f"{parameter.name} is not made of real numbers")
    if len(largest) < 2 and value.size == max(value.shape, default=1):
        value = value.reshape(-1) if largest else value.squeeze()
    # A caller may also pass one row, one column, or all the entries in a line.
    too_long = value.ndim == len(largest) and any(map(operator.gt, value.shape, largest))
    if too_long or value.ndim > len(largest) or value.size > math.prod(largest):
        raise _Refused(f"the shape of {parameter.name} must fit within {largest}")
    # A vector may hold infinity, as a point's distance from itself often does.
    if value.ndim > 1 and not np.vdot(value, value) < _LARGEST_NUMBER**2:
        raise _Refused(f"{parameter.name} is not finite")
    if not largest:
        return int(value) if parameter.annotation is int else float(value)
    return value.copy()
