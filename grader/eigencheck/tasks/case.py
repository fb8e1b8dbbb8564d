"""Describe one call of a task: its input and its outcome."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

from eigencheck.tasks.plain import Plain

GENERAL = "general"

Args: TypeAlias = tuple[Any, ...]


@dataclass(frozen=True, eq=False)
class Case:
    args: Args
    # What the result is compared with: the reference's output, or the output of the task's answer
    # key function (see `Hidden.key`).
    expected: Any
    family: str = GENERAL


FaultKind: TypeAlias = Literal[
    "missing",  # name: the function that is absent or raises NotImplementedError
    "misplaced",  # name: "misspelt", "nested" or "unreached"; text: the student's spelling
    "syntax",
    "raised",  # name: the exception's nearest standard type
    "undefined",  # as "raised", where numpy would have given NaN: 1 / 0, log(0)
    "banned",  # name: the Ban's `what`; text: the routine that was called
    "lacks",  # name: the package that is not installed
    "timeout",
    "died",  # name: a key of explain.DEATHS
]


@dataclass(frozen=True)
class Fault:
    """The reason why a call returned no value.

    `text` comes from the student's code, and may quote the input.
    """

    kind: FaultKind
    name: str = ""
    text: str = ""
    module: str = ""
    line: int = 0

    @property
    def is_final(self) -> bool:
        """Return whether to stop calling, because more calls would be slow or show nothing new."""
        return self.kind not in ("raised", "undefined") or self.name == "MemoryError"


class Outcome(NamedTuple):
    value: Plain = None
    fault: Fault | None = None
    changed_arguments: bool = False


class Trial(NamedTuple):
    case: Case
    outcome: Outcome


class TooSlow(BaseException):
    """Raised inside a student's code to stop it. `except Exception` does not catch it."""
