"""Detect a function that expects its arguments in another form, such as a percentage."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from eigencheck.diagnosis.catalogue import Catalogue, agreed
from eigencheck.diagnosis.recognition import same_output
from eigencheck.tasks.case import Args, Case, Outcome
from eigencheck.tasks.plain import Plain, has_nan_or_infinity
from eigencheck.tasks.task import Task

# Maps the description of a change to an argument to the function that makes the change.
_Changes = dict[str, Callable[[Any], Any]]
_FOR_A_COUNT: _Changes = {
    "{0} + 1 in place of {0}": lambda count: count + 1,
    "{0} - 1 in place of {0}": lambda count: count - 1,
}
_FOR_A_NUMBER: _Changes = {
    "{} as a percentage": lambda value: 100 * value,
    "1 - {0} in place of {0}": lambda value: 1 - value,
    "1 / {0} in place of {0}": lambda value: 1 / value if value else value,
    "{} doubled": lambda value: 2 * value,
    "{} halved": lambda value: value / 2,
    "the square of {}": lambda value: value**2,
    "the square root of {}": lambda value: abs(value) ** 0.5,
}
_FOR_A_VECTOR: _Changes = {"{} in the opposite order": lambda vector: vector[::-1].copy()}
_FOR_A_TABLE: _Changes = {
    "{} transposed, with its rows and columns swapped": lambda table: table.T.copy(),
    "{} with each column's mean already subtracted": lambda table: table - table.mean(axis=0),
}
_IF_GIVEN = "Your function gives the right results if it is given"


class _Convention(NamedTuple):
    words: str  # they complete _IF_GIVEN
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
                if _is_all_finite_numbers(got := _transposed(value) if turned else value)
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
                return f"{_IF_GIVEN} {convention.words}. So look at how you use that."
            if ids := agreed(form for form, _ in explanations if form):
                mistake = known.messages[ids[0]]
                return f"If it is given {convention.words}, only this mistake is left: {mistake}"
    return None


def _conventions(parameters: Sequence[str], args: Args) -> Iterator[_Convention]:
    names = [f"`{name}`" for name in parameters[: len(args)]]
    for index, name in enumerate(names):
        for words, change in _changes_for(args[index]).items():
            yield _Convention(words.format(name), partial(_changed, [index], change))
    tables = [i for i in range(len(names)) if _changes_for(args[i]) is _FOR_A_TABLE]
    if len(tables) > 1:
        words = "its tables transposed, with their rows and columns swapped"
        yield _Convention(words, partial(_changed, tables, lambda table: table.T.copy()))
    for i, j in itertools.combinations(range(len(names)), 2):
        if (changes := _changes_for(args[i])) and changes is _changes_for(args[j]):
            words = f"{names[i]} and {names[j]} in each other's place"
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


def _is_all_finite_numbers(value: Plain) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_all_finite_numbers, value))
    return isinstance(value, np.ndarray) and not has_nan_or_infinity(value)


def _has_fractions(value: Plain) -> bool:
    """Return whether the value has a non-integer entry.

    Whole numbers match a known mistake's output too easily by chance.
    """
    if isinstance(value, tuple):
        return any(map(_has_fractions, value))
    return isinstance(value, np.ndarray) and bool((value.real.round(6) % 1).any())
