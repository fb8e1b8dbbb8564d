"""Describe what a function's wrong results have in common, if no known mistake explains them."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from eigencheck.diagnosis.measurements import Relation, relation
from eigencheck.tasks.answer import Answer
from eigencheck.tasks.case import Case, Trial
from eigencheck.tasks.plain import Plain, Unusable, has_nan_or_infinity, shaped_like, to_plain

# A part of a wrong result, and its right value. The latter is None if several values are right.
_Piece = tuple[Plain, np.ndarray | None]


class Observation(NamedTuple):
    subject: str  # such as "The result"
    relation: Relation | None

    @property
    def sentence(self) -> str:
        """Return the observation without the student's values. It is safe for secret cases."""
        return f"{self.subject} {self.relation.phrase if self.relation else 'is not right'}."

    @property
    def with_figures(self) -> str:
        if self.relation and self.relation.with_figures:
            return f"{self.subject} {self.relation.with_figures}."
        return self.sentence


def observe(answer: Answer, wrong: Sequence[Trial], parameters: Sequence[str] = ()) -> str:
    """Return a message that holds for every one of the `wrong` trials."""
    values = [outcome.value for _, outcome in wrong]
    if all(value is None for value in values):
        return (
            "It returns nothing (None). Check that it, and each helper, ends with `return`. "
            "Printing a result does not return it."
        )
    kinds = {_kind(case.expected) for case, _ in wrong}
    if kinds == {"numbers"} and all(isinstance(value, Unusable | str | dict) for value in values):
        return "It returns something that is neither a number nor an array of numbers."
    if len(kinds) == 1 and "numbers" not in kinds and kinds.isdisjoint(map(_kind, values)):
        return f"It does not return {kinds.pop()}."
    if all(_has_swapped_shapes(outcome.value, case.expected) for case, outcome in wrong):
        return "It returns its two values in the wrong order, judging by their shapes."
    sentences = [each.sentence for each in observations(answer, wrong, parameters)]
    return " ".join(sentences) or "The result is not right."


def observations(
    answer: Answer, wrong: Sequence[Trial], parameters: Sequence[str]
) -> Iterator[Observation]:
    """Describe each piece of the result that is wrong in all the trials."""
    parts = [answer.parts(case, outcome.value) for case, outcome in wrong]
    sizes = [_sizes(parameters, case) for case, _ in wrong]
    for name in (name for name in parts[0] if all(name in part for part in parts)):
        pieces = [part[name] for part in parts]
        found = _wrong_form(answer, pieces)
        if found is None and (pairs := _comparable(pieces)):
            found = relation(pairs, sizes) or _of_single_numbers(pairs)
        yield Observation(name[0].upper() + name[1:], found)


def stock_result(parameters: Sequence[str], trials: Sequence[Trial]) -> str | None:
    """Return a sentence if every call just returns an argument, a part of one, or a constant."""
    if len(trials) < 3:
        return None
    for index, name in enumerate(parameters[: len(trials[0].case.args)]):
        for sentence, pick in _STOCK_RESULTS.items():
            if all(_returns(pick, case.args[index], outcome.value) for case, outcome in trials):
                return sentence.format(f"`{name}`")
    return None


_STOCK_RESULTS: dict[str, Callable[[Any], Any]] = {
    "It returns its input {} unchanged.": lambda given: given,
    "In these checks, it returns the first entry of {}.": lambda given: given[0],
    "In these checks, it returns the last entry of {}.": lambda given: given[-1],
    "In these checks, it returns the length of {}.": len,
    "In these checks, it returns one less than the length of {}.": lambda given: len(given) - 1,
    "In these checks, it returns one more than the length of {}.": lambda given: len(given) + 1,
    **{
        f"In these checks, it returns {count}.": partial(lambda n, _: n, count)
        for count in (0, 1, 2)
    },
}


def _returns(pick: Callable[[Any], Any], given: Any, got: Plain) -> bool:
    try:
        return Answer().same(got, to_plain(pick(given)))
    except (TypeError, LookupError):
        return False


def _kind(value: Plain) -> str:
    return {str: "a string", dict: "a dict", bool: "True or False"}.get(type(value), "numbers")


def _has_swapped_shapes(got: Plain, expected: Plain) -> bool:
    if not (isinstance(got, tuple) and isinstance(expected, tuple)):
        return False
    mine, right = ([getattr(part, "shape", None) for part in pair] for pair in (got, expected))
    return len(right) == 2 and mine != right and mine == right[::-1]


def _sizes(parameters: Sequence[str], case: Case) -> dict[str, int]:
    found = {}
    for name, given in zip(parameters, case.args, strict=False):
        if type(given) is int:
            found[f"`{name}`"] = given
        elif isinstance(given, np.ndarray) and given.ndim == 1:
            found[f"the length of `{name}`"] = len(given)
        elif isinstance(given, np.ndarray) and given.ndim == 2:
            found[f"the number of rows of `{name}`"] = len(given)
            found[f"the number of columns of `{name}`"] = given.shape[1]
    return found


def _wrong_form(answer: Answer, pieces: Sequence[_Piece]) -> Relation | None:
    """Find an error in the type or shape of the values, or NaN, infinity or complex numbers."""
    arrays = [got for got, _ in pieces if isinstance(got, np.ndarray)]
    if len(arrays) == len(pieces):
        if all(map(has_nan_or_infinity, arrays)):
            return Relation("holds NaN or infinity")
        if all(np.iscomplexobj(got) for got in arrays):
            return Relation("holds complex numbers")
    known = [(got, right) for got, right in pieces if isinstance(right, np.ndarray)]
    if len(known) < len(pieces) or any(shaped_like(*pair) is not None for pair in known):
        return None
    if all(answer.same(got, right.T) for got, right in known):
        return Relation("is transposed: its rows and columns are swapped")
    if all(getattr(got, "shape", None) == right.T.shape for got, right in known):
        # If several results are right, the values may be correct, so report only the shape.
        return Relation("has the wrong shape: the numbers of rows and columns are swapped")
    got, right = known[0]
    if not isinstance(got, tuple):
        return Relation("has the wrong shape", _shapes(got, right))
    for index, word in enumerate(["first", "second", "third"]):
        if all(
            isinstance(g, tuple) and len(g) > index and answer.same(g[index], r) for g, r in known
        ):
            return Relation(f"holds several values, but the task asks for only the {word} one")
    return Relation("holds several values, but the task asks for only one")


def _shapes(got: Plain, right: np.ndarray) -> str:
    if not isinstance(got, np.ndarray):
        return ""
    mine, wanted = (f"shape {a.shape}" if a.ndim else "a single number" for a in (got, right))
    needed = f"it should have {wanted}" if right.ndim else f"it should be {wanted}"
    return f"{'has' if got.ndim else 'is'} {mine} in the example below, but {needed}"


def _comparable(pieces: Sequence[_Piece]) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return the pieces as pairs of real, finite arrays of equal shape, or [] if any is not."""
    pairs = []
    for got, right in pieces:
        if not isinstance(right, np.ndarray) or (mine := shaped_like(got, right)) is None:
            return []
        if not (mine.size and np.isrealobj(mine) and (np.abs(mine) < 1e100).all()):
            return []
        pairs.append((mine, right))
    return pairs


def _of_single_numbers(pairs: Sequence[tuple[np.ndarray, np.ndarray]]) -> Relation | None:
    if len(pairs) < 6 or any(right.size > 1 for _, right in pairs):
        return None
    if not any(right % 1 for _, right in pairs) and any(mine % 1 for mine, _ in pairs):
        return Relation("is not a whole number")
    for word, beyond in [("large", np.greater), ("small", np.less)]:
        if all(beyond(mine, right).all() for mine, right in pairs):
            return Relation(f"is too {word} in every check that it fails")
    return None
