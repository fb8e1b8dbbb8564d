"""Report errors that a trace alone reveals: Python slips, NaN, bad shapes and endless loops."""

import re
from collections.abc import Sequence

import numpy as np

from eigencheck.diagnosis.dataflow import Dataflow
from eigencheck.diagnosis.locating import Located, Wording
from eigencheck.diagnosis.source_statements import CARET, RETURN_IN_LOOP
from eigencheck.diagnosis.trace import Loop, Trace, Undefined
from eigencheck.tasks.case import Fault, Trial
from eigencheck.tasks.display import listed
from eigencheck.tasks.plain import Plain, has_nan_or_infinity

_SHAPE_ERRORS = ("ValueError", "IndexError", "LinAlgError")
# A TypeError has to do with shapes only if its text says so.
_ABOUT_SHAPES = re.compile(r"scalar|0-d|unpack|unsized|len\(\)|subscript|iterable|ind(ex|ices)")


def python_slip(trace: Trace, fault: Fault | None, at: Wording) -> Located | None:
    """Find `^` that is meant as a power, or a `return` that ends a loop in its first iteration."""
    if fault:
        # The line that raised is the last to have started, unless it is in a loop.
        lines = [line for line in trace.lines if line.place == (fault.module, fault.line)]
        lines = (lines or list(trace.lines[-1:])) if fault.name == "TypeError" else []
    else:
        lines = sorted(Dataflow(trace.lines).of_the_result().lines, key=lambda line: line.number)
    for line in lines:
        if CARET in line.marks:
            sentence = f"On {at(line.place)}, `^` is not a power. In Python, write `x ** 2`."
            return Located(sentence, line.place)
        if RETURN_IN_LOOP in line.marks and not fault:
            sentence = (
                f"The `return` on {at(line.place)} is inside the loop, so the loop always stops "
                "in its first round. Check its indentation."
            )
            return Located(sentence, line.place)
    return None


def undefined_result(trace: Trace, got: Plain, advice: str, at: Wording) -> Located | None:
    """Find where the NaN or the infinity in a result first appears."""
    parts = [p for p in (got if isinstance(got, tuple) else [got]) if isinstance(p, np.ndarray)]
    if not any(map(has_nan_or_infinity, parts)):
        return None
    first = _first_undefined(trace, is_nan=any(np.isnan(part).any() for part in parts))
    return Located(_origin(first, advice, at), first.line.place) if first else None


def nan_in_a_comparison(trace: Trace, advice: str, at: Wording) -> Located | None:
    if not (trace.compared_nan and (first := _first_undefined(trace, is_nan=True))):
        return None
    sentence = (
        f"{_origin(first, advice, at)} The comparison on {at(trace.compared_nan)} gets this NaN, "
        "and `<` and `>` are always false for NaN."
    )
    return Located(sentence, first.line.place)


def _first_undefined(trace: Trace, is_nan: bool) -> Undefined | None:
    """Return the first NaN or infinity that reaches the result or a branch."""
    variables = Dataflow(trace.lines).of_the_result().variables
    for each in trace.undefined:
        # A line that reads nothing sets the value on purpose, as in `best = np.inf`.
        if each.is_nan == is_nan and each.line.reads and (each.line, each.name) in variables:
            return each
    return None


def _origin(first: Undefined, advice: str, at: Wording) -> str:
    sentence = f"{'NaN' if first.is_nan else 'Infinity'} first appears on {at(first.line.place)}"
    if first.name:
        sentence += f", in `{first.name}`"
    if first.zeros:
        sentence += f", when every entry of `{first.zeros}` is 0"
    return f"{sentence}. {advice}".rstrip()


def shapes_at_the_error(
    trace: Trace, trial: Trial, parameters: Sequence[str], result: Plain
) -> list[str]:
    """List the shapes on the line that raised. `result` is shaped like a right one, or is None."""
    fault = trial.outcome.fault
    if not (fault and trace.error and _is_about_shapes(fault)):
        return []
    place, sizes = trace.error
    if place != (fault.module, fault.line) or all(isinstance(s, int) for s in sizes.values()):
        return []
    here = [
        f"`{name}` is {size}" if isinstance(size, int) else f"`{name}` has shape {size}"
        for name, size in sizes.items()
    ]
    promised = [
        f"`{name}` has shape {given.shape}"
        for name, given in zip(parameters, trial.case.args, strict=False)
        if isinstance(given, np.ndarray) and sizes.get(name) != given.shape
    ]
    parts = result if isinstance(result, tuple) else [result]
    if len(arrays := [part for part in parts if isinstance(part, np.ndarray)]) == len(parts):
        shapes = [f"shape {array.shape}" if array.ndim else "a single number" for array in arrays]
        promised.append(f"the result should be {listed(shapes)}".replace("be shape", "have shape"))
    sentences = [f"On that line, {listed(here)}."]
    return [*sentences, f"In the example below, {listed(promised)}."] if promised else sentences


def _is_about_shapes(fault: Fault) -> bool:
    if fault.name == "TypeError":
        return _ABOUT_SHAPES.search(fault.text) is not None
    return fault.name in _SHAPE_ERRORS


def unfinished_loop(loop: Loop, at: Wording) -> Located:
    sentence = (
        f"The loop on {at(loop.place)} was still running after {loop.passes} rounds on the "
        "example below."
    )
    if loop.rounds and (last := loop.rounds[-1]):
        numbers = listed([f"`{name}` = {value:.6g}" for name, value in last.items()])
        stuck = len(loop.rounds) > 1 and str(loop.rounds[0]) == str(last)
        sentence += f" It is stuck at {numbers}." if stuck else f" By then, {numbers}."
    return Located(sentence, loop.place)


def overwritten_argument(trace: Trace, at: Wording) -> Located | None:
    for place, name, factor in trace.overwritten:
        if factor is None:
            return Located(f"The loop overwrites the argument `{name}`, on {at(place)}.", place)
        return Located(
            f"The argument `{name}` ends up {factor:.3g} times as large as it was given. "
            f"It is last changed on {at(place)}."
        )
    return None
