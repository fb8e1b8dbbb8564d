"""List the types that the proxy copies, and how each is serialised and rebuilt.

The parts may be forged, so building a value never runs code or reads a file.
"""

import collections
import datetime
import decimal
import fractions
import numbers
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class DataKind:
    name: str
    parts: Callable[[Any], Sequence[Any]]
    build: Callable[..., Any]
    # For a mutable type: give an existing value the content of a newly built one.
    update: Callable[[Any, Any], None] | None = None
    # Whether a value can contain itself. Such a value is created empty, and filled afterwards.
    starts_empty: bool = False


KINDS_BY_NAME: dict[str, DataKind] = {}
_KINDS_BY_TYPE: dict[type, DataKind] = {}
# The classes that are the same object on both sides, as in `assert parser.result_type is int`.
PLAIN_CLASSES = {
    kind.__name__: kind
    for kind in (
        *(type(None), bool, int, float, complex, str, bytes),
        *(tuple, list, dict, set, frozenset, np.ndarray),
    )
}


def kind_of(value: Any) -> DataKind | None:
    """Return how a value is copied, or None if it must be passed as a handle."""
    if type(value) in (np.ndarray, np.matrix) and value.dtype.kind in "VT":
        return None
    if type(value) is np.random.Generator and type(value.bit_generator) is not np.random.PCG64:
        return None
    kind = _KINDS_BY_TYPE.get(type(value))
    if kind is None and str(type(value).__module__).startswith("pandas"):
        return KINDS_BY_NAME.get(_pandas_kind(value))
    return kind


def plain_base(cls: type) -> type | None:
    """Return the plain type that `cls` can stand for, such as tuple for a named tuple."""
    bases: list[tuple[Any, type]] = [
        (str | collections.UserString, str),
        (bytes, bytes),
        (numbers.Integral, int),
        (numbers.Real, float),
        (tuple, tuple),
        (list | collections.UserList, list),
        (dict | collections.UserDict | type(type.__dict__), dict),
        (set | frozenset | type({}.keys()) | type({}.items()), set),
    ]
    found = next((plain for base, plain in bases if issubclass(cls, base)), None)
    if found is None and hasattr(cls, "__array__"):
        return np.ndarray
    return found


def plain_content(value: Any) -> Any:
    """Convert `value` to its plain base type."""
    base = plain_base(type(value))
    if base is np.ndarray:
        return np.array(value)
    if isinstance(value, str):
        return str.__str__(value)[:]
    assert base is not None
    return base(value)


def _declare(
    types: type | Sequence[type],
    parts: Callable[[Any], Sequence[Any]],
    build: Callable[..., Any] | None = None,
    update: Callable[[Any, Any], None] | None = None,
    starts_empty: bool = False,
    name: str = "",
) -> None:
    listed = [types] if isinstance(types, type) else types
    name = name or listed[0].__name__
    KINDS_BY_NAME[name] = DataKind(name, parts, build or listed[0], update, starts_empty)
    _KINDS_BY_TYPE.update(dict.fromkeys(listed, KINDS_BY_NAME[name]))


def _fields(*names: str) -> Callable[[Any], list[Any]]:
    return lambda value: [getattr(value, name) for name in names]


def _keys_and_values(mapping: Mapping[Any, Any]) -> list[Any]:
    return [*mapping, *mapping.values()]


def _as_dict(*parts: Any) -> dict[Any, Any]:
    return dict(zip(parts[: len(parts) // 2], parts[len(parts) // 2 :], strict=True))


def _refill(old: Any, new: Any) -> None:
    old.clear()
    fill = old.update if hasattr(old, "update") else old.extend
    fill(new)


def _array_parts(array: Any) -> tuple[Any, ...]:
    entries = np.asarray(array)
    content = entries.ravel().tolist() if entries.dtype.kind == "O" else [entries.tobytes()]
    return (entries.dtype.str, entries.shape, entries.flags.writeable, *content)


def _array(dtype: str, shape: tuple[int, ...], writeable: bool, *content: Any) -> np.ndarray:
    if np.dtype(str(dtype)).kind == "O":
        array = np.fromiter(content, object, len(content)).reshape(shape)
    elif np.dtype(str(dtype)).kind in "biufcSUmM":
        array = np.ndarray(shape, dtype, bytes(content[0])).copy()
    else:
        raise TypeError(dtype)
    array.flags.writeable = writeable
    return array


def _update_array(old: np.ndarray, new: np.ndarray) -> None:
    if (old.shape, old.dtype) != (new.shape, new.dtype):
        raise ValueError("the shape or type of an array was changed in place")
    if old.flags.writeable:
        old[...] = new


def _generator_parts(generator: np.random.Generator) -> list[int]:
    state = generator.bit_generator.state
    return [state["state"]["state"], state["state"]["inc"], state["has_uint32"], state["uinteger"]]


def _generator(state: int, increment: int, has_half: int, half: int) -> np.random.Generator:
    bits = np.random.PCG64(0)
    counter = {"state": state, "inc": increment}
    bits.state = {**bits.state, "state": counter, "has_uint32": has_half, "uinteger": half}  # type: ignore[typeddict-item]
    return np.random.Generator(bits)


def _update_generator(old: np.random.Generator, new: np.random.Generator) -> None:
    old.bit_generator.state = new.bit_generator.state


def _python_generator(*state: Any) -> random.Random:
    generator = random.Random(0)
    generator.setstate(state)
    return generator


_declare(tuple, lambda value: value, lambda *parts: parts)
_declare(frozenset, list, lambda *parts: frozenset(parts))
_declare(int, lambda number: [hex(number)], lambda text: int(text, 16))
_declare(
    str,
    lambda text: [text.encode(errors="surrogatepass")],
    lambda data: data.decode(errors="surrogatepass"),
)
_declare(complex, _fields("real", "imag"))
_declare(range, _fields("start", "stop", "step"))
_declare(slice, _fields("start", "stop", "step"))
_declare(type(Ellipsis), _fields(), lambda: Ellipsis)
_declare(type(NotImplemented), _fields(), lambda: NotImplemented)
_declare(fractions.Fraction, _fields("numerator", "denominator"))
_declare(decimal.Decimal, lambda number: [str(number)])
_declare(datetime.timedelta, _fields("days", "seconds", "microseconds"))
for _type in (datetime.date, datetime.time, datetime.datetime):
    _declare(_type, lambda moment: [moment.isoformat()], _type.fromisoformat)
_declare(
    sorted({np.dtype(code).type for code in "?bhilqBHILQefdgFDGSUmM"}, key=str),
    _array_parts,
    lambda *parts: _array(*parts)[()],
    name="numpy scalar",
)
_declare(
    [type(np.dtype(code)) for code in "?bhilqBHILQefdgFDGSUmMO"],
    lambda dtype: [dtype.str],
    lambda name: np.dtype(str(name)),
    name="dtype",
)
_declare(list, list, lambda *parts: list(parts), _refill, starts_empty=True)
_declare(dict, _keys_and_values, _as_dict, _refill, starts_empty=True)
_declare(set, list, lambda *parts: set(parts), _refill)
_declare(bytearray, lambda data: [bytes(data)], lambda data: bytearray(bytes(data)), _refill)
_declare(
    collections.deque,
    lambda queue: [queue.maxlen, *queue],
    lambda longest, *parts: collections.deque(parts, longest),
    _refill,
)
_declare(
    collections.OrderedDict,
    _keys_and_values,
    lambda *parts: collections.OrderedDict(_as_dict(*parts)),
    _refill,
)
_declare(
    collections.Counter,
    _keys_and_values,
    lambda *parts: collections.Counter(_as_dict(*parts)),
    _refill,
)
_declare(
    collections.defaultdict,
    lambda mapping: [mapping.default_factory, *_keys_and_values(mapping)],
    lambda factory, *parts: collections.defaultdict(factory, _as_dict(*parts)),
    _refill,
)
_declare(np.ndarray, _array_parts, _array, _update_array)
_declare(np.matrix, _array_parts, lambda *parts: _array(*parts).view(np.matrix), _update_array)
_declare(np.random.Generator, _generator_parts, _generator, _update_generator)
_declare(
    random.Random,
    random.Random.getstate,
    _python_generator,
    lambda old, new: old.setstate(new.getstate()),
)


# pandas is slow to import and may be missing, so its types are recognised by name.


def _pandas_kind(value: object) -> str:
    import pandas

    return "Index" if isinstance(value, pandas.Index) else type(value).__name__


def _column_parts(column: Any) -> tuple[Any, ...]:
    if isinstance(column.dtype, np.dtype):
        return ("numpy", *_array_parts(column.to_numpy().copy()))
    if column.dtype.name == "category":
        categories = _index_parts(column.dtype.categories)
        return ("category", categories, column.dtype.ordered, *column.array.codes.tolist())
    return ("pandas", str(column.dtype), *column.tolist())


def _column(form: str, *parts: Any) -> Any:
    import pandas

    if form == "numpy":
        return _array(*parts)
    if form == "category":
        return pandas.Categorical.from_codes(list(parts[2:]), _index(*parts[0]), parts[1])
    return pandas.array(list(parts[1:]), dtype=str(parts[0]))


def _index_parts(index: Any) -> tuple[Any, ...]:
    if type(index).__name__ == "RangeIndex":
        return ((index.name,), None, range(index.start, index.stop, index.step))
    levels = [_column_parts(index.get_level_values(level)) for level in range(index.nlevels)]
    return (tuple(index.names), getattr(index, "freqstr", None), *levels)


def _index(names: tuple[Any, ...], frequency: str | None, *levels: Any) -> Any:
    import pandas

    if isinstance(levels[0], range):
        return pandas.RangeIndex(levels[0], name=names[0])
    columns = [_column(*level) for level in levels]
    if len(columns) > 1:
        return pandas.MultiIndex.from_arrays(columns, names=names)
    index = pandas.Index(columns[0], columns[0].dtype, name=names[0], tupleize_cols=False)
    return type(index)(index, freq=frequency) if frequency else index


def _series(name: Any, index: tuple[Any, ...], column: tuple[Any, ...]) -> Any:
    import pandas

    values = _column(*column)
    return pandas.Series(values, _index(*index), values.dtype, name)


def _frame_parts(frame: Any) -> list[Any]:
    columns = [_column_parts(column) for _, column in frame.items()]
    return [_index_parts(frame.index), _index_parts(frame.columns), *columns]


def _frame(index: tuple[Any, ...], labels: tuple[Any, ...], *columns: tuple[Any, ...]) -> Any:
    import pandas

    rows = _index(*index)
    arrays = [_column(*column) for column in columns]
    numbered = {at: pandas.Series(array, dtype=array.dtype) for at, array in enumerate(arrays)}
    frame = pandas.DataFrame(numbered, pandas.RangeIndex(len(rows)))
    frame.index, frame.columns = rows, _index(*labels)
    return frame


def _pandas_attribute(name: str) -> Any:
    import pandas

    return getattr(pandas, name)


def _update_table(old: Any, new: Any) -> None:
    old._update_inplace(new)


_declare([], _index_parts, _index, name="Index")
_declare([], _frame_parts, _frame, _update_table, name="DataFrame")
_declare(
    [],
    lambda series: [series.name, _index_parts(series.index), _column_parts(series)],
    _series,
    _update_table,
    name="Series",
)
_declare([], _fields(), lambda: _pandas_attribute("NA"), name="NAType")
_declare([], _fields(), lambda: _pandas_attribute("NaT"), name="NaTType")
_declare(
    [],
    lambda moment: [moment.isoformat()],
    lambda text: _pandas_attribute("Timestamp")(text),
    name="Timestamp",
)
_declare(
    [],
    _fields("value"),
    lambda nanoseconds: _pandas_attribute("Timedelta")(nanoseconds),
    name="Timedelta",
)
