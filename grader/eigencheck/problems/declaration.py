"""Declare a problem whose numbers differ from student to student."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from string import ascii_lowercase
from typing import Any

import numpy as np

from eigencheck.problems.blanks import Blank

# The given value with this name is a table of numbers, which the student gets as a CSV file.
TABLE = "table"


@dataclass(frozen=True, eq=False, kw_only=True)
class Problem:
    """A problem in tests/hidden/MODULE/problems.py. docs/problems.md explains each field."""

    id: str  # "MODULE.problem_NAME"
    title: str
    points: float = 2
    text: str  # Markdown, with {name} for a given value, and {table} for the table's file
    blanks: Mapping[str, Blank]
    # Returns one version's given values by name, or None to draw again. Students see only the
    # values that `text` names.
    draw: Callable[[np.random.Generator], Mapping[str, Any] | None]
    # work(given, blank) calls blank(name, right, *same_by_another_route, **wrong) for each blank,
    # and continues with the value that `blank` returns.
    work: Callable[[Any, Callable[..., Any]], None]
    # Independent checks. Each computes all the answers in order, from only what students see.
    methods: Sequence[Callable[[Any], Sequence[Any]]]
    mistakes: Mapping[str, str] = field(default_factory=dict)  # the message for each `wrong`
    # How many blanks, counted from the first, a quiz includes. These blanks should take two minutes
    # with only a pen.
    quiz_blanks: int = 0

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w+\.problem_\w+", self.id):
            raise ValueError(f"change the id {self.id!r} to 'MODULE.problem_NAME'")
        if not (isinstance(self.points, int | float) and self.points >= 0):
            raise ValueError("points has to be a number of at least 0")
        if not 1 <= len(self.blanks) <= len(ascii_lowercase):
            raise ValueError(f"a problem has from 1 to {len(ascii_lowercase)} blanks")
        if not self.methods:
            raise ValueError("methods needs at least one other way to find the answers")

    @property
    def module(self) -> str:
        return self.id.partition(".")[0]
