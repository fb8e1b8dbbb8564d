"""Describe a task's right answer and known mistakes by their values, without code.

The judge computes this catalogue on demand from the hidden declarations. A handout holds a
recording of the catalogue.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from eigencheck.tasks.case import Case
from eigencheck.tasks.plain import Plain, Unusable

# The placeholder for the output of a call that raised, by a student's code or a known mistake.
RAISED = Unusable("an exception")
# The placeholder for an output that was left out of a handout to save space.
UNRECORDED = Unusable("an output that was not recorded")

# A right result's number of axes, or a tuple with the number for each part. None for a non-array.
Axes: TypeAlias = "int | tuple[Axes, ...] | None"


@dataclass(frozen=True, eq=False)
class MistakeForm:
    """One way to make a mistake, or to make several at once."""

    ids: tuple[str, ...]
    output: Callable[[Case], Plain]
    # The first intermediate values that differ from the right computation's at the same step.
    wrong_values: Callable[[Case], Sequence[np.ndarray]] = lambda case: ()


@dataclass(frozen=True)
class Catalogue:
    parameters: Sequence[str] = ()
    # Each mistake's message, by its id.
    messages: Mapping[str, str] = field(default_factory=dict)
    forms: Sequence[MistakeForm] = ()
    # Returns the combinations of two or three mistakes for an input family. For a family of edge
    # cases, one mistake in each combination is visible only in that family.
    combinations: Callable[[str], Sequence[MistakeForm]] = lambda family: ()
    # The intermediate values of the right computation.
    right_values: Callable[[Case], Sequence[np.ndarray]] = lambda case: ()
    axes: Callable[[], Axes] = lambda: None
    # Ids of the mistakes that are only a matter of convention or precision.
    minor: Collection[str] = ()
    # Ids of the mistakes whose first wrong value is never computed by a correct method.
    shown_by_variables: Collection[str] = ()
    # Ids of the mistakes whose message describes only the result, and not its cause.
    observed: Collection[str] = ()


def witnesses_among(family: Sequence[Case]) -> list[Case]:
    """Choose up to two mid-sized cases (the "witnesses") on which to confirm a fact.

    `family` holds the cases of one input family, sorted from smallest to largest.
    """
    return list(dict.fromkeys(family[len(family) * sixths // 6] for sixths in (3, 4)))


def agreed(forms: Iterable[MistakeForm]) -> tuple[str, ...]:
    """Return the mistakes that all the simplest explanations share."""
    ranked = sorted((form.ids for form in forms), key=len)
    simplest = [ids for ids in ranked if len(ids) == len(ranked[0])]
    return tuple(one for one in (ranked or [()])[0] if all(one in ids for ids in simplest))
