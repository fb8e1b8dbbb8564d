"""Convert any returned value to plain data, so that its container type does not affect the mark."""

from collections.abc import Iterator, Mapping, MappingView, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeAlias

import numpy as np

MAX_ENTRIES = 100_000
MAX_DEPTH = 6
MAX_ITEMS = 5000  # in a dict, or in a list that cannot become an array


@dataclass(frozen=True)
class Unusable:
    """A returned value of a type that cannot be judged."""

    what: str


# Arrays are float64, or complex128 if they have an imaginary part. Tuples hold mixed shapes.
Plain: TypeAlias = (
    "np.ndarray | bool | str | tuple[Plain, ...] | dict[Any, Plain] | Unusable | None"
)

_TOO_LARGE = Unusable("something far too large")
# For these common types, an isinstance check on an abstract class costs more than the conversion.
_USUAL = {np.ndarray, np.float64, float, int, tuple}


def to_plain(value: object, depth: int = 0) -> Plain:
    """Convert `value` to plain data: arrays, tuples, dicts, strings, booleans or None.

    The result shares no memory with `value`, and using it never runs a student's code. A value that
    cannot be converted becomes an Unusable.
    """
    if value is None:
        return None
    if type(value) is np.ndarray and value.dtype.kind == "f" and depth <= MAX_DEPTH:
        return _numbers(value)
    if depth > MAX_DEPTH or isinstance(value, bytes):
        return _unusable(value)
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, str):
        return str.__str__(value) if len(value) <= MAX_ENTRIES else _TOO_LARGE
    if type(value) not in _USUAL and isinstance(value, Mapping | set | frozenset):
        return _unordered(value, depth) if len(value) <= MAX_ITEMS else _TOO_LARGE
    if type(value) not in _USUAL and isinstance(value, Iterator | MappingView):
        value = list(islice(value, MAX_ENTRIES + 1))  # type: ignore[arg-type]
    elif hasattr(value, "toarray"):
        value = value.toarray()
    try:
        return _numbers(value)
    except (TypeError, ValueError, OverflowError):
        if isinstance(value, Sequence) or (isinstance(value, np.ndarray) and value.ndim > 0):
            return _parts(value, depth)
        if getattr(value, "ndim", 0) and hasattr(value, "to_numpy"):
            return _parts(value.to_numpy(), depth)
        return _unusable(value)


def _numbers(value: Any) -> Plain:
    array = np.asarray(value)
    if array.size > MAX_ENTRIES or array.ndim > MAX_DEPTH:
        return _TOO_LARGE
    if array.dtype.kind in "biuf":
        return array.astype(float)
    if array.dtype.kind == "O":
        # Fractions and the like convert. numpy would also parse text, and read None as NaN.
        if any(item is None or isinstance(item, str | bytes) for item in array.flat):
            raise TypeError
        array = array.astype(complex)
    if array.dtype.kind != "c":
        raise TypeError
    if np.any(np.abs(array.imag) > 1e-12 * (1 + np.abs(array.real))):
        return array.astype(complex)
    return array.real.astype(float)


def _parts(items: Any, depth: int) -> Plain:
    if len(items) > MAX_ITEMS:
        return _TOO_LARGE
    parts = tuple(to_plain(item, depth + 1) for item in items)
    arrays = [part.squeeze() for part in parts if isinstance(part, np.ndarray)]
    if sum(array.size for array in arrays) > MAX_ENTRIES:
        return _TOO_LARGE
    # [7.0, np.matrix([[6.0]])] is a pair of numbers.
    if parts and len(arrays) == len(parts) and len({array.shape for array in arrays}) == 1:
        return np.array(arrays)
    return parts


def _unordered(value: Any, depth: int) -> Plain:
    if not isinstance(value, Mapping):
        # Not an array, or a set of numbers could be accepted in place of an ordered list.
        return tuple(to_plain(item, depth + 1) for item in sorted(value, key=repr))
    try:
        return {_key(key): to_plain(item, depth + 1) for key, item in value.items()}
    except (TypeError, RecursionError):
        return _unusable(value)


def _key(key: Any) -> Any:
    key = key.item() if isinstance(key, np.generic) else key
    if isinstance(key, tuple):
        return tuple(map(_key, key))
    if type(key) in (str, float, bool) or (type(key) is int and abs(key) < 2**63):
        return key
    raise TypeError


def _unusable(value: object) -> Unusable:
    return Unusable(f"an object of type {type(value).__name__[:40]}")


def has_nan_or_infinity(value: Plain) -> bool:
    """Return whether an array, or any array in a tuple, has an entry that is not finite."""
    if isinstance(value, tuple):
        return any(map(has_nan_or_infinity, value))
    return isinstance(value, np.ndarray) and not np.isfinite(value).all()


def shaped_like(got: Plain, model: np.ndarray) -> np.ndarray | None:
    """Return `got` in the shape of `model`, or None if it does not have that shape.

    A number or a vector may come with extra axes of length 1, as np.matrix produces.
    """
    if isinstance(got, bool):
        got = np.array(float(got))
    if not isinstance(got, np.ndarray):
        return None
    if got.shape == model.shape:
        return got
    if got.squeeze().shape == model.squeeze().shape and model.ndim <= 1:
        return got.reshape(model.shape)
    return None
