"""Describe a task's right answer and known mistakes by their values, without code.

The judge works it out from the hidden half as it is needed, and a handout holds a recording of it.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from eigencheck.tasks.case import Case
from eigencheck.tasks.plain import Plain, Unusable

# What stands for a call that raised, in a student's outputs and in a mistake's.
RAISED = Unusable("an exception")
# What stands for an output that a handout has no room for.
UNRECORDED = Unusable("an output that was not recorded")

# How many axes a right answer has, or the same for each of its parts. None for what is no array.
Axes: TypeAlias = "int | tuple[Axes, ...] | None"


@dataclass(frozen=True, eq=False)
class MistakeForm:
    """One way to make a mistake, or to make several at once."""

    ids: tuple[str, ...]
    output: Callable[[Case], Plain]
    # The first values on the way that differ from the right computation's at the same step.
    wrong_values: Callable[[Case], Sequence[np.ndarray]] = lambda case: ()


@dataclass(frozen=True)
class Catalogue:
    parameters: Sequence[str] = ()
    # Each mistake's message, by its id.
    messages: Mapping[str, str] = field(default_factory=dict)
    forms: Sequence[MistakeForm] = ()
    # By family: two or three mistakes at once. In an edge family, one of them shows only there.
    combinations: Callable[[str], Sequence[MistakeForm]] = lambda family: ()
    # The values that the right computation passes through.
    right_values: Callable[[Case], Sequence[np.ndarray]] = lambda case: ()
    axes: Callable[[], Axes] = lambda: None
    # Ids of the mistakes that are only a matter of convention or precision.
    minor: Collection[str] = ()
    # Ids of the mistakes whose first wrong value no right method has on its way.
    shown_by_variables: Collection[str] = ()
    # Ids of the mistakes whose message says only what is seen.
    observed: Collection[str] = ()


def witnesses_among(family: Sequence[Case]) -> list[Case]:
    """Choose the cases of a family on which a fact is confirmed. They come smallest first."""
    return list(dict.fromkeys(family[len(family) * sixths // 6] for sixths in (3, 4)))


def agreed(forms: Iterable[MistakeForm]) -> tuple[str, ...]:
    """Return the mistakes that all the simplest explanations share."""
    ranked = sorted((form.ids for form in forms), key=len)
    simplest = [ids for ids in ranked if len(ids) == len(ranked[0])]
    return tuple(one for one in (ranked or [()])[0] if all(one in ids for ids in simplest))
