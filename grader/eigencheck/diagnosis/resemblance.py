"""Recognise known mistakes in results that have been changed further: rounded, scaled, and so on.

Each change is undone as far as possible, and the result is compared again with each mistake's
output.
"""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from eigencheck.diagnosis.catalogue import UNRECORDED, MistakeForm, agreed
from eigencheck.tasks.case import Case
from eigencheck.tasks.plain import Plain, shaped_like
from eigencheck.tasks.task import Task

Seen = Sequence[tuple[Case, Plain]]
# The student's array, and the array to compare it with. Both have the same shape.
_Pair = tuple[np.ndarray, np.ndarray]

SOMETHING_ELSE = "Something else is wrong as well."
# This many distinct non-integer values, or this many cases, rule out a match by chance.
_TELLING_FRACTIONS, _TELLING_CASES = 4, 9
_MOST_VALUES = 5  # subsets are tried only if at most this many values are returned


class Resemblance(NamedTuple):
    ids: tuple[str, ...] = ()
    remark: str = ""  # on what else is wrong


class _Change(NamedTuple):
    remark: str
    # Takes the pair to restore, and the first case's pair. Returns None if the change cannot be
    # undone.
    undo: Callable[[_Pair, _Pair], np.ndarray | None]


def _unrounded(pair: _Pair, first: _Pair) -> np.ndarray | None:
    mine, model = pair
    size = np.abs(model).max()
    digits = next((n for n in range(1, 7) if np.allclose(mine, mine.round(n), 2e-7, 0)), 20)
    allowed = min(0.51 * 10.0**-digits, 0.1 * size) + 1e-4 * size
    # Only magnitudes are compared here. The task's Answer knows which signs matter.
    is_near = np.abs(np.abs(mine) - np.abs(model)).max() <= allowed
    return np.where(mine == 0, model, np.copysign(model, mine)) if is_near else None


def _unscaled(pair: _Pair, first: _Pair) -> np.ndarray:
    # A single number fits any factor, so the first case's factor is used for it.
    mine, model = pair if pair[0].size > 2 else first
    factor = np.linalg.norm(model) / np.linalg.norm(mine)
    return np.asarray(pair[0] * np.copysign(factor, np.vdot(mine, model)))


def _unshifted(pair: _Pair, first: _Pair) -> np.ndarray | None:
    mine, model = (array - array.mean() for array in pair)
    return _unscaled((mine, model), first) + pair[1].mean() if mine.size > 3 else None


def _with_columns_unscaled(pair: _Pair, first: _Pair) -> np.ndarray | None:
    mine, model = pair
    if mine.ndim != 2:
        return None
    return np.asarray(mine * (mine * model).sum(axis=0) / (mine * mine).sum(axis=0))


_NO_CHANGE = _Change("", lambda pair, first: pair[0])
_ROUNDING = _Change("Your result is also rounded, or a little inexact.", _unrounded)
_LARGER_CHANGES = [
    _Change("Your result is also multiplied by a wrong factor.", _unscaled),
    _Change("You also take an extra square root.", lambda pair, _: np.asarray(pair[0] ** 2)),
    _Change("Your result is also squared.", lambda pair, _: np.asarray(np.sqrt(pair[0]))),
    _Change("Your result is also shifted and rescaled.", _unshifted),
    _Change("The columns of your result also have the wrong scale.", _with_columns_unscaled),
]


@np.errstate(all="ignore")
def resemblance(task: Task, forms: Sequence[MistakeForm], seen: Seen) -> Resemblance:
    """Return the mistakes that match after the results are rearranged or a change is undone."""
    model = task.model_of(seen[0][0])
    indexes = range(len(model)) if isinstance(model, tuple) else [None]
    by_parts_explained: dict[int, list[Resemblance]] = defaultdict(list)
    for remark, arranged in _arrangements(task, seen):
        found = [_Search(task, arranged, index).simplest(forms) for index in indexes]
        ids = tuple(dict.fromkeys(name for each in found if each for name in each.ids))
        remarks = [remark, *(each.remark if each else SOMETHING_ELSE for each in found)]
        result = Resemblance(ids, " ".join(filter(None, dict.fromkeys(remarks))))
        if all(found) and arranged is seen:
            return result
        by_parts_explained[sum(map(bool, found))].append(result)
    # Several arrangements may explain equally many parts. Report only the mistakes that the
    # simplest arrangements share.
    best = by_parts_explained[max(by_parts_explained)]
    simplest = min(best, key=lambda each: len(each.ids))
    return simplest._replace(ids=agreed(MistakeForm(each.ids, task.model_of) for each in best))


def _arrangements(task: Task, seen: Seen) -> Iterator[tuple[str, Seen]]:
    """Yield the results as they are, transposed, and with some of several values picked out."""
    yield "", seen
    first, model = seen[0][1], task.model_of(seen[0][0])
    if all(isinstance(got, np.ndarray) and got.ndim == 2 for _, got in seen):
        yield "Your result is also transposed.", [(c, np.transpose(got)) for c, got in seen]  # type: ignore[arg-type]
    count, wanted = _count(first, model), len(model) if isinstance(model, tuple) else 1
    if not (1 < count <= _MOST_VALUES and all(_count(got, model) == count for _, got in seen)):
        return
    remark = "You also return more values than the task asks for."
    if count == wanted:
        remark = "You also return your values in the wrong order."
    for places in itertools.permutations(range(count), wanted):
        if places != tuple(range(count)):
            yield remark, [(case, _picked(got, places)) for case, got in seen]
        elif isinstance(first, np.ndarray):
            yield "", [(case, _picked(got, places)) for case, got in seen]


def _count(got: Plain, model: Plain) -> int:
    """Return how many values were returned. Values of one shape arrive as a single array."""
    is_stacked = isinstance(got, np.ndarray) and got.ndim > getattr(model, "ndim", 1)
    return (
        len(got)
        if isinstance(got, tuple | np.ndarray) and (is_stacked or type(got) is tuple)
        else 1
    )


def _picked(got: Plain, places: Sequence[int]) -> Plain:
    assert isinstance(got, tuple | np.ndarray)
    parts = tuple(got[i] if isinstance(got, tuple) else np.asarray(got[i]) for i in places)
    return parts if len(parts) > 1 else parts[0]


def _is_telling(arrays: Sequence[np.ndarray], is_exact: bool) -> bool:
    numbers = np.unique(np.concatenate([array.ravel() for array in arrays]).round(6))
    if is_exact and len(arrays) >= _TELLING_CASES:
        return len(numbers) > 2
    return int(np.count_nonzero(numbers % 1)) >= _TELLING_FRACTIONS


class _Search(NamedTuple):
    """Searches for an explanation of the results, or of their part number `index`."""

    task: Task
    seen: Seen
    index: int | None  # type: ignore[assignment]

    def simplest(self, forms: Sequence[MistakeForm]) -> Resemblance | None:
        """Return the smallest change that explains the results, with the fewest mistakes."""
        by_size: list[list[MistakeForm]] = [[MistakeForm((), self.task.model_of)], [], [], []]
        for form in forms:
            by_size[len(form.ids)].append(form)
        # Larger changes fit more easily. So all of them are tried with fewer mistakes before any of
        # them is tried with more.
        trials = [
            *itertools.product(by_size, [_NO_CHANGE]),
            *itertools.product(by_size[:3], [_ROUNDING]),
            *itertools.product(by_size[:3], _LARGER_CHANGES),
        ]
        for some, change in trials:
            if fitting := [form for form in some if self._fits(form, change)]:
                ids = agreed(fitting)
                is_whole = len(ids) == len(fitting[0].ids)
                return Resemblance(ids, change.remark if is_whole else SOMETHING_ELSE)
        return None

    def _fits(self, form: MistakeForm, change: _Change) -> bool:
        pairs: list[_Pair] = []
        for case, got in self.seen:
            if (output := form.output(case)) is UNRECORDED:
                continue
            if (pair := self._pair(got, output)) is None:
                return False
            pairs.append(pair)
            undone = change.undo(pair, pairs[0])
            if undone is None or not self._is_same(undone, pair[1], output):
                return False
        if change.undo is _with_columns_unscaled and all(len(model) < 3 for _, model in pairs):
            return False
        # A constant can be made from anything, so both sides have to vary.
        sides = zip(*pairs, strict=True)
        return bool(pairs) and all(_is_telling(side, change is _NO_CHANGE) for side in sides)

    def _pair(self, got: Plain, output: Plain) -> _Pair | None:
        if self.index is not None:
            if not (
                isinstance(got, tuple) and isinstance(output, tuple) and len(got) == len(output)
            ):
                return None
            got, output = got[self.index], output[self.index]
        if not isinstance(output, np.ndarray) or (mine := shaped_like(got, output)) is None:
            return None
        is_real = output.size and mine.dtype == output.dtype == float
        return (mine, output) if is_real else None

    def _is_same(self, undone: np.ndarray, model: np.ndarray, output: Plain) -> bool:
        # This is quick, and it keeps a model that is only round-off from matching anything tiny.
        if not np.abs(np.abs(undone) - np.abs(model)).max() < 0.02 * np.abs(model).max() + 1e-300:
            return False
        if self.index is None or not isinstance(output, tuple):
            return self.task.answer.same(undone, output)
        return self.task.answer.same(
            (*output[: self.index], undone, *output[self.index + 1 :]), output
        )
