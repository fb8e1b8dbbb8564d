"""Run a version of a student's function, and describe the values that it computes.

This file's text is sent to the sandbox, where it runs beside the student's module. It never runs
student code outside the sandbox.
"""

import dis
import json
from types import CodeType
from typing import Any

import numpy as np

_MOST_ENTRIES = 36


def observe(module: dict[str, Any], text: str, name: str, *arguments: Any) -> str:
    """Execute the function definition `text` with the module's globals, and call the function.

    Return JSON that describes the result or exception, and the watched values.
    """
    seen: dict[int, dict[str, Any]] = {}

    def record(number: int, value: Any) -> Any:
        if number not in seen:
            seen[number] = {"first": _described(value), "times": 0}
        seen[number]["times"] += 1
        return value

    names = {**module, "_quiz_record": record}
    try:
        exec(text, names)
        if _uses_module_data(names[name].__code__, module):
            return "{}"
        with np.errstate(all="ignore"):
            outcome: dict[str, Any] = {"result": _described(names[name](*arguments))}
    except Exception as error:
        outcome = {"error": type(error).__name__, "message": str(error)[:120]}
    return json.dumps(
        {**outcome, "watches": [seen.get(n) for n in range(max(seen, default=-1) + 1)]}
    )


def _uses_module_data(code: CodeType, module: dict[str, Any]) -> bool:
    """Return whether the code reads a module-level container, which the quiz page cannot show."""
    used = [each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_GLOBAL"]
    inner = [each for each in code.co_consts if isinstance(each, CodeType)]
    is_data = [isinstance(module.get(name), list | dict | set | np.ndarray) for name in used]
    return any(is_data) or any(_uses_module_data(each, module) for each in inner)


def _described(value: Any) -> dict[str, Any]:
    if type(value) in (tuple, list) and len(value) <= _MOST_ENTRIES:
        return {"kind": type(value).__name__, "parts": list(map(_described, value))}
    if not isinstance(value, np.ndarray | np.generic | int | float):
        return {"kind": "other"}
    array = np.asarray(value)
    described: dict[str, Any] = {"kind": "array" if array.ndim else "number", "shape": array.shape}
    if array.dtype.kind == "c" and not array.imag.any():
        array = array.real
    if array.dtype.kind in "biuf" and array.size <= _MOST_ENTRIES:
        described |= {"entries": array.astype(float).ravel().tolist(), "truth": array.dtype == bool}
    return described
