"""Say where a traced call goes wrong: at which variable, NaN, shape or loop."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from eigencheck.diagnosis.trace import Loop, Place, Trace, Value
from eigencheck.tasks.case import Args, Trial
from eigencheck.tasks.display import listed
from eigencheck.tasks.plain import Plain, to_plain

# Words a place as the student's editor shows it: "line 5", or "cell 2, line 5".
Wording = Callable[[Place], str]
_SHAPE_ERRORS = ("ValueError", "IndexError", "LinAlgError", "TypeError")


class Located(NamedTuple):
    place: Place | None
    sentence: str


def first_wrong(
    trace: Trace,
    args: Args,
    right: Sequence[np.ndarray],
    wrong: Sequence[np.ndarray],
    tolerance: float,
    at: Wording,
) -> Located | None:
    """Hold the student's variables against the `right` values, and a named mistake's `wrong` ones.

    A variable that is neither may belong to another route, so nothing is claimed of it.
    """
    given = [array for array in map(to_plain, args) if isinstance(array, np.ndarray)]

    def among(value: Value, arrays: Sequence[np.ndarray], exactly: bool = False) -> bool:
        looped = trace.lines[value.at].looped and not value.settled
        return any(_holds(value.array, array, tolerance, looped, exactly) for array in arrays)

    telling = [v for v in trace.values if _is_telling(v.array) and not among(v, given)]
    good = {id(value): value for value in telling if among(value, right)}
    doubtful = [value for value in telling if id(value) not in good]
    for value in doubtful:
        if among(value, wrong, exactly=True) and not any(
            _leads_to(value, later, trace) for later in good.values()
        ):
            return Located(value.place, f"It first shows on {at(value.place)}, in {_of(value)}.")
    for value in reversed(good.values()):
        following = trace.lines[value.at + 1 :]
        looped = trace.lines[value.at].looped and not value.settled
        in_helper = value.function != trace.lines[0].function
        if value.name and following and not (in_helper and looped):
            if _leans_on_doubt(value, trace, doubtful):
                continue
            claim = f"`{value.name}`, {at(value.place)}, is right{' in the first round' * looped}"
            if len(following) == 1 and not (looped or in_helper):
                return Located(following[0].place, f"{claim}; look at {at(following[0].place)}.")
            return Located(value.place, f"{claim}; look at what follows.")
    return Located(trace.lines[0].place, "") if len(trace.lines) == 1 else None


def _of(value: Value) -> str:
    return f"`{value.name}`" if value.name else f"what `{value.function}` returns"


def _is_telling(array: np.ndarray | None) -> bool:
    """Counts, indices and blank tables equal too many things by chance."""
    if array is None or not np.isfinite(array).any():
        return array is None
    distinct = np.unique(array)
    return bool((distinct % 1).any()) or len(distinct) > 1


def _holds(
    mine: np.ndarray | None, theirs: np.ndarray, tolerance: float, looped: bool, exactly: bool
) -> bool:
    if mine is None:
        return False
    mine, theirs = mine.squeeze(), theirs.real.squeeze()
    if looped and mine.ndim == theirs.ndim - 1:
        theirs = theirs[0]  # a loop works out one row at a time
    for form in [mine] if exactly or mine.ndim != 2 else [mine, mine.T]:
        if form.shape == theirs.shape:
            allowed = tolerance * np.abs(theirs[np.isfinite(theirs)]).max(initial=0)
            if (np.abs(np.abs(form) - np.abs(theirs)) > allowed).any():
                continue  # most are far off, whatever their signs, and this is quickly seen
            if _is_orthonormal(theirs):  # a direction has either sign
                form = form * np.sign((form * theirs).sum(axis=0))
            if np.allclose(form, theirs, rtol=0, atol=allowed, equal_nan=True):
                return True
    return False


def _is_orthonormal(array: np.ndarray) -> bool:
    columns = array.reshape(len(array), -1) if array.ndim in (1, 2) else None
    return columns is not None and np.allclose(
        columns.T @ columns, np.eye(columns.shape[1]), atol=1e-6
    )


def _leads_to(value: Value, later: Value, trace: Trace) -> bool:
    """Whether `later` is made from `value`, which then was only a stage on the way."""
    same_function = (value.place.module, value.function) == (later.place.module, later.function)
    return same_function and later.at >= value.at and value.name in trace.lines[later.at].names


def _leans_on_doubt(value: Value, trace: Trace, doubtful: Sequence[Value]) -> bool:
    """Whether what follows also uses an earlier variable that is not known to be right."""
    latest = {(v.function, v.name): v for v in trace.values if v.at <= value.at}
    used = {(line.function, name) for line in trace.lines[value.at + 1 :] for name in line.names}
    suspects = set(map(id, doubtful))
    return any(id(earlier) in suspects for key, earlier in latest.items() if key in used)


def first_undefined(trace: Trace, got: Plain, at: Wording) -> Located | None:
    parts = [p for p in (got if isinstance(got, tuple) else [got]) if isinstance(p, np.ndarray)]
    has_nan = any(np.isnan(part).any() for part in parts)
    if has_nan or trace.ends_on_nan:
        what, found = "NaN", trace.first.get("nan")
    elif any(np.isinf(part).any() for part in parts):
        what, found = "Infinity", trace.first.get("infinity")
    else:
        return None
    if found is None:
        return None
    place, name = found
    sentence = f"{what} first appears on {at(place)}" + f", in `{name}`" * bool(name) + "."
    return Located(
        place, sentence + " Every comparison with NaN is false." * (what == "NaN" and not has_nan)
    )


def shapes_at_the_error(
    trace: Trace, trial: Trial, parameters: Sequence[str], result: Plain
) -> list[str]:
    """`result` is shaped like a right one, or is None."""
    fault = trial.outcome.fault
    if not (fault and trace.error and fault.name in _SHAPE_ERRORS):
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
    return [f"On that line, {listed(here)}."] + [
        f"By the docstring, {listed(promised)} here."
    ] * bool(promised)


def unfinished_loop(loop: Loop, at: Wording) -> Located:
    sentence = (
        f"The loop on {at(loop.place)} was still running after {loop.passes} rounds on the "
        "example below."
    )
    if loop.rounds and (last := loop.rounds[-1]):
        numbers = listed([f"`{name}` = {value:.6g}" for name, value in last.items()])
        stuck = len(loop.rounds) > 1 and str(loop.rounds[0]) == str(last)
        sentence += f" It is stuck at {numbers}." if stuck else f" By then, {numbers}."
    return Located(loop.place, sentence)


def overwritten_argument(trace: Trace, at: Wording) -> Located | None:
    for place, name, factor in trace.overwritten:
        if factor is None:
            return Located(place, f"The loop overwrites the argument `{name}`, on {at(place)}.")
        return Located(
            place,
            f"The argument `{name}` ends up {factor:.3g} times as large as it was given: "
            f"{at(place)} is the last to change it.",
        )
    return None
