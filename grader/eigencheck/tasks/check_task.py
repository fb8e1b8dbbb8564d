"""Declare a task in which the student writes the check, and the implementations to try."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from eigencheck.tasks.task import Family, Task


class Implementation:
    """The functions that a student's check is given: one for each of its parameters."""

    def __init__(self, message: str, functions: Sequence[Callable[..., Any]]) -> None:
        self.message, self.functions = message, functions


class Right(Implementation):
    """A right implementation, which a check must accept.

    If a student's check rejects this implementation, the student is shown `why`.
    """

    def __init__(self, why: str, *functions: Callable[..., Any]) -> None:
        super().__init__(why, functions)


class Wrong(Implementation):
    """A wrong implementation, which a check must reject.

    If a student's check accepts this implementation, the student is shown `bug`.
    """

    def __init__(self, id: str, bug: str, *functions: Callable[..., Any]) -> None:
        super().__init__(bug, functions)
        self.id = id


@dataclass(frozen=True, eq=False, kw_only=True)
class CheckTask(Task):
    """A task in which the student writes a check for other code.

    The check takes an implementation, and must raise AssertionError if the implementation is wrong.
    """

    has_cases: ClassVar[bool] = False

    inputs: Family | None = None
    # Each parameter of the check is a function. `given` maps each such function to its parameters,
    # and to the largest shape allowed for each parameter.
    given: Mapping[str, Mapping[str, tuple[int, ...]]]
    # The implementations that the self-check tries. The simplest right one comes first.
    practice: Sequence[Implementation] = ()
