"""Find how wrong results are related to the right ones: scaled, shifted, rounded, and so on.

A relation is reported only if it holds for every pair that is given. This module does not interpret
results. A task's properties and its Answer do that.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

# A wrong array and the right array, with the same shape. Both are real and finite.
Pair = tuple[np.ndarray, np.ndarray]
# For each pair, the sizes of its case's arguments, keyed by a description of each size.
Sizes = Sequence[Mapping[str, int]]


class Relation(NamedTuple):
    """A relation between wrong and right results, as text that completes "The result ...".

    Only `with_figures` quotes the student's numbers.
    """

    phrase: str
    with_figures: str = ""


_FUNCTIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "has the wrong sign": np.negative,
    "is in reverse order": lambda right: np.flip(right, -1) if right.ndim else right,
    "is transposed: its rows and columns are swapped": np.transpose,
    "is the square of the right one": np.square,
    "is the square root of the right one": np.sqrt,
    "is 1 divided by the right value": np.reciprocal,
    "is 1 minus the right one": lambda right: 1 - right,
    "is the logarithm of the right one": np.log,
    "is the absolute value of the right one": np.abs,
}
_FACTORS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "times m": lambda m: m,
    "divided by m": lambda m: 1 / m,
    "times (m - 1)": lambda m: m - 1,
    "divided by (m - 1)": lambda m: 1 / (m - 1),
    "times m / (m - 1)": lambda m: m / (m - 1),
    "times (m - 1) / m": lambda m: (m - 1) / m,
}


def relation(pairs: Sequence[Pair], sizes: Sizes) -> Relation | None:
    """Return the simplest relation that holds for all the pairs."""
    mine, right = (np.concatenate([a.ravel() for a in side]) for side in zip(*pairs, strict=True))
    # One or two numbers are related to any others in many ways.
    if len(np.unique(right)) < 3:
        return None
    with np.errstate(all="ignore"):
        for finder in (_same_everywhere, _function, _guarded, _constant, _by_case, _by_line):
            if found := next(finder(pairs, mine, right, sizes), None):
                return found
        return next(_in_places(pairs), None)


def _near(a: np.ndarray, b: np.ndarray | float, tolerance: float = 2e-5) -> bool:
    if np.ndim(b) and np.shape(b) != a.shape and np.shape(b)[-1] != 1:
        return False
    return bool(np.abs(a - b).max() <= tolerance * np.abs(a).max())


def _factor(mine: np.ndarray, right: np.ndarray) -> float:
    return float(np.vdot(mine, right) / np.vdot(right, right))


def _same_everywhere(
    pairs: Sequence[Pair], mine: np.ndarray, right: np.ndarray, sizes: Sizes
) -> Iterator[Relation]:
    if not mine.any():
        yield Relation("is always 0" if mine.size == len(pairs) else "has only zeros")
    if len(pairs) > 2 and _near(mine, mine[0]):
        yield Relation("is the same whatever the input")
    if all(a.size > 2 and np.ptp(b) > 0 and _near(a, a.flat[0]) for a, b in pairs):
        yield Relation("has the same number in every entry")
    if mine.size > 8 and len(np.unique(mine)) == 2 and (right % 1).any():
        yield Relation("holds only two different values, like a yes or no, not measured ones")


def _function(
    pairs: Sequence[Pair], mine: np.ndarray, right: np.ndarray, sizes: Sizes
) -> Iterator[Relation]:
    for phrase, function in _FUNCTIONS.items():
        if all(_near(a, function(b)) and not _near(b, function(b), 1e-3) for a, b in pairs):
            yield Relation(phrase)


def _guarded(
    pairs: Sequence[Pair], mine: np.ndarray, right: np.ndarray, sizes: Sizes
) -> Iterator[Relation]:
    if (right % 1).any():
        if not (mine % 1).any() and np.abs(mine - right).max() < 1:
            yield Relation("is the right one cut to whole numbers: check for an integer array")
        for digits in range(1, 7):
            if np.abs(mine - right.round(digits)).max() < 10.0 ** -(digits + 3):
                yield Relation("is the right one, rounded", f"is rounded to {digits} decimals")
    for word, limit, clip in [("below", mine.min(), np.maximum), ("above", mine.max(), np.minimum)]:
        is_kept = clip(right, limit) == right
        if is_kept.sum() > 3 and all(_near(a, clip(b, limit), 1e-7) for a, b in pairs):
            yield Relation(
                f"is right, except that it is never allowed to go {word} a limit",
                f"is right, except that it is never allowed to go {word} {limit:.3g}",
            )


def _constant(
    pairs: Sequence[Pair], mine: np.ndarray, right: np.ndarray, sizes: Sizes
) -> Iterator[Relation]:
    factor, shift = _factor(mine, right), float(np.mean(mine - right))
    if abs(factor - 1) > 1e-4 and all(_near(a, factor * b) for a, b in pairs):
        yield Relation("is the right one times a constant", f"is {factor:.4g} times the right one")
    if all(_near(a - b, shift, 1e-3) for a, b in pairs):
        yield Relation("is the right one plus a constant", f"is the right one plus {shift:.4g}")
    factors = np.array([_factor(a, b) for a, b in pairs])
    if not all(_near(a, f * b) for (a, b), f in zip(pairs, factors, strict=True)):
        return
    for name in sizes[0]:
        counts = [each.get(name, 0) for each in sizes]
        # Two sizes that agree on all the pairs cannot be distinguished.
        rivals = [other for other in sizes[0] if [each.get(other) for each in sizes] == counts]
        if min(counts) < 2 or len(set(counts)) < 2 or len(rivals) > 1:
            continue
        for formula, function in _FACTORS.items():
            wanted = function(np.array(counts))
            if _near(factors / wanted, 1.0):
                yield Relation(f"is the right one {formula}, where m is {name}")
            if _near(factors / np.sqrt(wanted), 1.0):
                root = formula.replace("times", "times the square root of")
                root = root.replace("divided by", "divided by the square root of")
                yield Relation(f"is the right one {root}, where m is {name}")


def _by_case(
    pairs: Sequence[Pair], mine: np.ndarray, right: np.ndarray, sizes: Sizes
) -> Iterator[Relation]:
    """Yield the relations whose constants differ from one input to the next."""
    # Small arrays fit these relations by chance.
    if not any(len(np.unique(b)) > 3 for _, b in pairs):
        return
    if all(_near(a, _factor(a, b) * b) and not _near(a, b, 1e-3) for a, b in pairs):
        yield Relation("has the right proportions, but the wrong scale")
    if all(_near(a - b, float(np.mean(a - b)), 1e-3) for a, b in pairs):
        yield Relation("is the right one with the same amount added to every entry")
    centred = [(a - a.mean(), b - b.mean()) for a, b in pairs]
    if all(_near(a, _factor(a, b) * b) and not _near(a, b, 1e-3) for a, b in centred):
        yield Relation("is the right one, shifted and rescaled")
    if (right % 1).any() and all(_near(np.sort(a, None), np.sort(b, None)) for a, b in pairs):
        yield Relation("has the right numbers, but in the wrong places")
    if all(_near(np.abs(a), np.abs(b)) for a, b in pairs):
        yield Relation("has entries of the right size, but some have the wrong sign")


def _by_line(
    pairs: Sequence[Pair], mine: np.ndarray, right: np.ndarray, sizes: Sizes
) -> Iterator[Relation]:
    """Yield the relations that hold within each row, or within each column."""
    if any(b.ndim != 2 for _, b in pairs):
        return
    for kind, lines in [("row", pairs), ("column", [(a.T, b.T) for a, b in pairs])]:
        if not any(len(b) > 1 and b.shape[1] > 2 for _, b in lines):
            continue
        if all(_near(a, np.broadcast_to(a[0], a.shape)) for a, _ in lines):
            yield Relation(f"has the same numbers in every {kind}")
        if all(_near(a, b, 1e-3) for a, b in lines):
            continue
        if all(_near(a, b * _row_factors(a, b)) for a, b in lines):
            yield Relation(f"has the right proportions within each {kind}, but the wrong scale")
        if all(_near(a - b, (a - b)[:, :1], 1e-3) for a, b in lines):
            yield Relation(f"is the right one with some amount added to each {kind}")


def _row_factors(mine: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.asarray((mine * right).sum(axis=1) / (right * right).sum(axis=1))[:, None]


def _in_places(pairs: Sequence[Pair]) -> Iterator[Relation]:
    """Yield the relations that say which entries are wrong."""
    if all(np.abs(a - b).max() <= 1e-3 * np.abs(b).max() for a, b in pairs):
        yield Relation("is nearly right, but not accurate enough")
    # A whole number, such as a label, is often right by chance.
    if not all(b.ndim and (b % 1).any() for _, b in pairs):
        return
    goods = [np.abs(a - b) <= 1e-5 * np.abs(b).max() for a, b in pairs]
    if all(good.ndim == 2 and good.shape == good.T.shape for good in goods):
        if all((good | np.eye(len(good), dtype=bool)).all() for good in goods):
            yield Relation("is wrong only on its diagonal")
        has_diagonal = all(b.diagonal().all() for _, b in pairs)
        if has_diagonal and all(good.diagonal().all() for good in goods):
            yield Relation("is right on its diagonal, and wrong elsewhere")
    views = {"entry": goods}
    if all(good.ndim == 2 for good in goods):
        views = {"row": [g.all(axis=1) for g in goods], "column": [g.all(axis=0) for g in goods]}
    for kind, wholes in views.items():
        if all(whole.ndim == 1 for whole in wholes) and any(len(whole) > 2 for whole in wholes):
            for word, end in [("first", 0), ("last", -1)]:
                if all(whole[end] and whole.sum() == 1 for whole in wholes):
                    yield Relation(f"is right only in its {word} {kind}")
                if all(not whole[end] and (~whole).sum() == 1 for whole in wholes):
                    yield Relation(f"is wrong only in its {word} {kind}")
