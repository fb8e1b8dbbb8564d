"""Replace a student's earlier function while a later one is scored, so a mistake is penalised once.

A stand-in asks the judge for the right value. A copying wrapper calls the student's own function on
copies of its arguments, and converts the result to the usual container type.
"""

import contextlib
import inspect
from collections.abc import Callable, Iterator, Sequence
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from eigencheck.runtime.libraries import unusual_container
from eigencheck.runtime.program import copied
from eigencheck.tasks.answer import Answer
from eigencheck.tasks.plain import Plain, to_plain

# A value's number of axes, or a tuple with the number for each part. None if it is unknown.
Axes: TypeAlias = "int | tuple[Axes, ...] | None"
Function: TypeAlias = Callable[..., Any]
# Takes a task's arguments, and whether extra arguments that may matter were left out.
AskJudge: TypeAlias = Callable[[Sequence[Any], bool], Any]


def axes_of(values: Sequence[Plain], squeeze: bool = True) -> Axes:
    """Return the largest number of axes that any of the values needs."""
    if values and all(isinstance(value, np.ndarray) for value in values):
        shapes = {value.shape for value in values}  # type: ignore[union-attr]
        return max(len(shape) - squeeze * shape.count(1) for shape in shapes)
    if values and all(isinstance(value, tuple) and len(value) < 10 for value in values):
        return tuple(axes_of(parts, squeeze) for parts in zip(*values, strict=False))
    return None


def copying_wrapper(own: Function, axes: Axes, on_call: Callable[[], None]) -> Function:
    # If the task asks for a list, the skeleton's return annotation says so.
    wants_list = str(getattr(own, "__annotations__", {}).get("return")).startswith("list")

    def wrapper(*args: Any, **keywords: Any) -> Any:
        on_call()
        value = own(*copied(args), **{name: copied(arg) for name, arg in keywords.items()})
        return value if wants_list else _usual(value, axes)

    return wrapper


def _usual(value: Any, axes: Axes) -> Any:
    if isinstance(value, tuple) or (isinstance(value, list) and isinstance(axes, tuple)):
        fits = isinstance(axes, tuple) and len(axes) == len(value)
        each = axes - 1 if isinstance(axes, int) else None
        parts = list(map(_usual, value, axes if fits else [each] * len(value)))  # type: ignore[arg-type]
        return type(value)(*parts) if hasattr(value, "_fields") else tuple(parts)
    array = to_plain(value) if unusual_container(value) else value
    if not isinstance(array, np.ndarray):
        return value
    if isinstance(axes, int) and array.ndim > axes >= array.squeeze().ndim:
        array = array.reshape(-1) if axes == 1 else array.squeeze()
    return array[()]


def stand_in(own: Any, parameters: Sequence[str], ask: AskJudge, follow_extras: bool) -> Function:
    names = list(parameters)
    if inspect.isfunction(own) and own.__code__.co_argcount >= len(names):
        names = list(own.__code__.co_varnames[: len(names)])

    def standing_in(*args: Any, **keywords: Any) -> Any:
        given = [*args[: len(names)], *map(keywords.get, names[len(args) :])]
        extras = [*args[len(names) :], *(keywords[key] for key in keywords if key not in names)]
        if extras and follow_extras:
            return _with_extras(own, given, extras, _value(own, args, keywords), ask)
        return ask(given, bool(extras))

    return standing_in


def _with_extras(
    own: Function, given: list[Any], extras: list[Any], theirs: Plain, ask: AskJudge
) -> Any:
    """Apply the effect of the student's extra parameters to the judge's result.

    Three cases are recognised: no effect, keeping only the first results, and adding a number to an
    argument.
    """
    for arguments in _readings(given, extras):
        without = _cut(_value(own, arguments, {}), theirs)
        if theirs is not None and Answer(rtol=1e-4).same(without, theirs):
            return _cut(ask(arguments, False), theirs)
    return _cut(ask(given, True), theirs)


def _readings(given: list[Any], extras: list[Any]) -> Iterator[list[Any]]:
    yield given
    for extra in (extra for extra in extras if isinstance(extra, Real)):
        for at, argument in enumerate(given):
            if isinstance(argument, np.ndarray | Real):
                yield [*given[:at], np.add(argument, extra), *given[at + 1 :]]  # type: ignore


def _value(function: Function, args: Sequence[Any], keywords: dict[str, Any]) -> Plain:
    with contextlib.suppress(Exception):
        return to_plain(function(*copied(args), **copied(keywords)))
    return None


def _cut(value: Any, model: Plain) -> Any:
    """Return the leading part of `value` that is no larger than `model`."""
    if isinstance(value, tuple) and isinstance(model, tuple) and len(value) == len(model):
        return tuple(map(_cut, value, model))
    if isinstance(value, np.ndarray) and isinstance(model, np.ndarray) and value.ndim == model.ndim:
        return value[tuple(map(slice, model.shape))] if value.ndim else value
    return value
