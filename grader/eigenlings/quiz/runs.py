"""Run versions of a student's function in the sandbox, and parse the results."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np

from eigencheck.tasks.case import Args
from eigencheck.tasks.task import Task
from eigenlings.container.open_judge import AnyJudge
from eigenlings.intake.submission import Submission

_ENTRY = "_quiz_observe"
_SECONDS = 1  # a changed loop may never end
_IN_WORKER = Path(__file__).with_name("in_worker.py").read_text(encoding="utf-8")
_APPENDED = f"""

def {_ENTRY}(*arguments):
    import builtins
    names = {{}}
    builtins.exec({_IN_WORKER!r}, names)
    return names["observe"](builtins.globals(), *arguments)
"""


@dataclass(frozen=True)
class QuizValue:
    kind: Literal["number", "array", "list", "tuple", "other"]
    shape: tuple[int, ...] = ()
    entries: list[float] | None = None  # None if there are too many, or they are not real numbers
    truth: bool = False  # whether the entries are booleans
    parts: "list[QuizValue]" = field(default_factory=list)  # of a list or tuple

    def __post_init__(self) -> None:
        is_shape = len(self.shape) <= 8 and min(self.shape, default=0) >= 0
        if not is_shape or (
            self.entries is not None and len(self.entries) != math.prod(self.shape)
        ):
            raise ValueError("the entries do not fit the shape")

    @property
    def numbers(self) -> list[float] | None:
        """Return all the value's numbers, or None if they are not all known."""
        if self.kind not in ("list", "tuple"):
            return self.entries
        inner = [part.numbers for part in self.parts]
        return None if None in inner else [number for part in inner for number in part or []]

    @property
    def layout(self) -> object:
        return self.shape, [part.layout for part in self.parts]

    def __str__(self) -> str:
        if self.kind == "tuple" and len(self.parts) == 1:
            return f"({self.parts[0]},)"
        if self.kind in ("list", "tuple"):
            return ", ".join(map(str, self.parts)).join("[]" if self.kind == "list" else "()")
        if self.kind == "other":
            return "something that is not a number"
        if self.entries is None or not self.entries:
            return f"an array of shape {self.shape}"
        texts = [str(bool(x)) if self.truth else f"{round(x, 10) + 0:.6g}" for x in self.entries]
        return str(np.array(texts, dtype=object).reshape(self.shape).tolist()).replace("'", "")


@dataclass(frozen=True)
class Seen:
    first: QuizValue
    times: int


@dataclass(frozen=True)
class QuizRun:
    """The result of one run. Its texts come from the student's process, and are not trusted."""

    result: QuizValue | None = None
    error: str = ""
    message: str = ""
    watches: list[Seen | None] = field(default_factory=list)


def run_forms(
    judge: AnyJudge, submission: Submission, task: Task, texts: Sequence[str], args: Args
) -> list[QuizRun | None]:
    """Run each text as the task's function, and return one result for each text.

    Each text runs twice, the second time in a new worker and in the opposite order. Its result is
    None if it hangs or the two runs differ. So no quiz answer depends on chance, or on state that
    an earlier call left behind.
    """
    source = submission.sources[task.module]
    sources = submission.sources | {task.module: replace(source, text=source.text + _APPENDED)}
    watched, entry = replace(submission, sources=sources), f"{task.module}.{_ENTRY}"
    calls = [(text, task.function, *args) for text in texts]
    first = judge.texts_from(watched, entry, calls, _SECONDS)
    second = judge.texts_from(watched, entry, calls[::-1], _SECONDS)[::-1]
    return [_read(a) if a and a == b else None for a, b in zip(first, second, strict=True)]


def _read(report: str) -> QuizRun | None:
    try:
        return msgspec.convert(json.loads(report), QuizRun)
    except (ValueError, RecursionError, msgspec.ValidationError):
        return None
