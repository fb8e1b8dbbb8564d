"""Format values and calls as short text for a student."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np

from eigencheck.tasks.plain import Unusable

# An array with more entries than this is abbreviated with "...".
SHOWN_IN_FULL = 60


def show_value(value: Any) -> str:
    if isinstance(value, Unusable):
        return value.what
    if isinstance(value, str):
        start = repr(str(value[:200]))
        return f"{start}...  ({len(value)} characters)" if len(value) > 200 else start
    if isinstance(value, bool | np.bool_):
        return str(value)
    if isinstance(value, tuple | list | dict):
        first = list(islice(value, 12))
        parts = [
            f"{show_value(part)}: {show_value(value[part])}"
            if isinstance(value, dict)
            else show_value(part)
            for part in first
        ]
        if len(value) > 12:
            parts.append("...")
        long = any("\n" in part for part in parts) or sum(map(len, parts)) > 70
        inside = (",\n" if long else ", ").join(parts).replace("\n", "\n ")
        brackets = "()" if isinstance(value, tuple) else "[]" if isinstance(value, list) else "{}"
        return inside.join(brackets)
    if isinstance(value, np.ndarray) and value.ndim > 0:
        text = np.array2string(
            value,
            separator=", ",
            threshold=SHOWN_IN_FULL,
            max_line_width=84,
            formatter={"all": _show_number},
        )
        return text if value.size <= SHOWN_IN_FULL else f"{text}  (shape {value.shape})"
    return "None" if value is None else _show_number(value)


def _show_number(number: Any) -> str:
    return f"{np.asarray(number).item() + 0:.7g}"


def show_arguments(parameters: Iterable[str], args: Sequence[Any]) -> str:
    """Format each argument as `name = value`, starting on a new line."""
    return "\n".join(
        f"{name} = " + show_value(value).replace("\n", "\n" + " " * (len(name) + 3))
        for name, value in zip(parameters, args, strict=True)
    )


def listed(items: Sequence[str]) -> str:
    """Join items as in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
