"""Find out whether a function is right for arguments in another form, such as a percentage."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from eigencheck.diagnosis.catalogue import Catalogue, agreed
from eigencheck.diagnosis.recognition import same_output
from eigencheck.tasks.case import Args, Case, Outcome
from eigencheck.tasks.plain import Plain
from eigencheck.tasks.task import Task

# What a function does with an argument, and the change to the argument that makes up for it.
_Changes = dict[str, Callable[[Any], Any]]
_FOR_A_COUNT: _Changes = {
    "takes {} as one less than it is": lambda count: count + 1,
    "takes {} as one more than it is": lambda count: count - 1,
}
_FOR_ANY_NUMBERS: _Changes = {
    "expects the square of {}": lambda value: value**2,
    "expects the square root of {}": lambda value: abs(value) ** 0.5,
    "expects {} with the opposite sign": lambda value: -value,
}
_FOR_A_NUMBER: _Changes = {
    "expects {} as a percentage": lambda value: 100 * value,
    "expects 1 minus {}": lambda value: 1 - value,
    "expects 1 divided by {}": lambda value: 1 / value if value else value,
    "takes {} as half of what it is": lambda value: 2 * value,
    "takes {} as twice what it is": lambda value: value / 2,
    **_FOR_ANY_NUMBERS,
}
_FOR_A_VECTOR: _Changes = {
    "expects {} in the opposite order": lambda vector: vector[::-1].copy(),
    **_FOR_ANY_NUMBERS,
}
_FOR_A_TABLE: _Changes = {
    "expects {} transposed, with its rows and columns swapped": lambda table: table.T.copy(),
    "expects the column means to be subtracted from {} already": lambda t: t - t.mean(axis=0),
}


class _Convention(NamedTuple):
    words: str  # they complete "Your function ..."
    converted: Callable[[Args], Args]


def other_convention(
    task: Task, known: Catalogue, cases: Sequence[Case], call: Callable[[Args], Outcome]
) -> str | None:
    """Return a sentence if one change to the arguments explains the results on all the cases."""
    for convention in _conventions(known.parameters, cases[0].args):
        explanations = {
            (form, turned)
            for form in [None, *known.forms]
            for turned in ([False, True] if "transposed" in convention.words else [False])
        }
        for case in cases:
            value, fault, _ = call(convention.converted(case.args))
            if fault and fault.is_final:
                return None
            explanations = {
                (form, turned)
                for form, turned in explanations
                if _has_numbers(got := _transposed(value) if turned else value)
                and (
                    _has_fractions(got) and same_output(task, got, form.output(case))
                    if form
                    else task.answer.accepts(case, got)
                )
            }
            if not explanations:
                break
        else:
            if any(form is None for form, _ in explanations):
                return f"Your function {convention.words}. Apart from that, its results are right."
            if ids := agreed(form for form, _ in explanations if form):
                other = known.messages[ids[0]]
                return f"Your function {convention.words}. There is a second mistake: {other}"
    return None


def _conventions(parameters: Sequence[str], args: Args) -> Iterator[_Convention]:
    names = [f"`{name}`" for name in parameters[: len(args)]]
    for index, name in enumerate(names):
        for words, change in _changes_for(args[index]).items():
            yield _Convention(words.format(name), partial(_changed, [index], change))
    tables = [i for i in range(len(names)) if _changes_for(args[i]) is _FOR_A_TABLE]
    if len(tables) > 1:
        words = "expects its tables transposed, with their rows and columns swapped"
        yield _Convention(words, partial(_changed, tables, lambda table: table.T.copy()))
    for i, j in itertools.combinations(range(len(names)), 2):
        if (changes := _changes_for(args[i])) and changes is _changes_for(args[j]):
            words = f"gives {names[i]} and {names[j]} each other's role"
            yield _Convention(words, partial(_swapped, i, j))


def _changes_for(argument: Any) -> _Changes:
    if isinstance(argument, np.ndarray):
        by_axes = {1: _FOR_A_VECTOR, 2: _FOR_A_TABLE}
        return by_axes.get(argument.ndim, {}) if argument.dtype == float else {}
    if type(argument) is int:
        return _FOR_A_COUNT
    return _FOR_A_NUMBER if isinstance(argument, float) else {}


def _changed(indexes: Sequence[int], change: Callable[[Any], Any], args: Args) -> Args:
    return tuple(
        change(arg) if i in indexes and _changes_for(arg) else arg for i, arg in enumerate(args)
    )


def _swapped(i: int, j: int, args: Args) -> Args:
    return tuple(args[{i: j, j: i}.get(index, index)] for index in range(len(args)))


def _transposed(value: Plain) -> Plain:
    return value.T if isinstance(value, np.ndarray) else value


def _has_numbers(value: Plain) -> bool:
    if isinstance(value, tuple):
        return all(map(_has_numbers, value))
    return isinstance(value, np.ndarray) and bool(np.isfinite(value).all())


def _has_fractions(value: Plain) -> bool:
    """Whole numbers are too easily the same as a mistake's by chance."""
    if isinstance(value, tuple):
        return any(map(_has_fractions, value))
    return isinstance(value, np.ndarray) and bool((value.real.round(6) % 1).any())
