"""Define the result of grading one submission, from which every report is made."""

import json
import math
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import msgspec

from eigencheck.diagnosis.verdict import Status

FORMAT = 1
# `absent` means that the student has neither work nor a mark, or was removed from the class.
FinalStatus: TypeAlias = Literal["graded", "needs_review", "pending", "excused", "absent"]


@dataclass(frozen=True)
class Example:
    """A failing call, on a case that is not scored."""

    arguments: str
    returned: str
    expected: str
    printed: str = ""  # the prints and warnings of that call
    failure: str = ""  # pytest's report, for a public test

    @property
    def parts(self) -> list[tuple[str, str]]:
        """Return the parts that are not empty, each with its heading."""
        parts = {
            "A small input on which it fails": self.arguments,
            "What came back": self.returned,
            "What was expected": self.expected,
            "What pytest reports": self.failure,
            "What it printed": self.printed,
        }
        return [(heading, text) for heading, text in parts.items() if text]


@dataclass(frozen=True)
class Doubt:
    """Why automatic points cannot be trusted. Tasks with an equal doubt share one review item."""

    kind: str  # one lower-case word, such as "versions"; `resolve` can answer a whole kind
    reason: str  # one plain sentence that is true for both the instructor and the student


@dataclass(frozen=True)
class TaskResult:
    id: str
    status: Status
    points: float
    max_points: float
    mistake: str | None = None
    message: str = ""
    # The faulty line of the student's code, if known: a key of Result.files, and a line number.
    module: str | None = None
    line: int | None = None
    example: Example | None = None
    # Ids of the prerequisite tasks for which a stand-in replaced the student's function.
    stand_ins: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # Ids of all the recognised mistakes (`mistake` is the first), and the part of the message that
    # describes each one.
    mistakes: list[str] = field(default_factory=list)
    mistake_messages: list[str] = field(default_factory=list)
    facts: list[str] = field(default_factory=list)  # sentences on what was measured
    # Whether `mistakes` account for everything that is wrong, and which of them are minor.
    explained: bool = False
    minor: list[str] = field(default_factory=list)
    # With `line`: the code is right up to that line, and the fault is somewhere after it.
    right_so_far: bool = False
    doubt: Doubt | None = None  # why the instructor has to decide this task's points


@dataclass(frozen=True)
class Final:
    """A summary of the final mark, after decisions and lateness."""

    status: FinalStatus
    points: float | None
    max_points: float


@dataclass(frozen=True)
class Result:
    student: str
    status: Literal["graded", "needs_review"]
    points: float | None
    max_points: float
    tasks: list[TaskResult]
    reason: str | None = None
    notes: list[str] = field(default_factory=list)
    # The file that was graded for each module and helper, as the student named it.
    files: dict[str, str] = field(default_factory=dict)
    # For each answered problem, the student id that was typed above it.
    problem_ids: dict[str, str] = field(default_factory=dict)
    sandbox: bool = True
    # A digest of everything that the result depends on. None if the result must not be reused.
    fingerprint: str | None = None
    confinement: str | None = None  # the kind of sandbox that was used, if known
    final: Final | None = None
    versions: dict[str, str] = field(default_factory=dict)  # of the kit, Python and libraries

    def to_json(self) -> str:
        # Convert to the declared field types first, so that 2 and 2.0 give the same JSON.
        record = msgspec.to_builtins(msgspec.convert(msgspec.to_builtins(self), Result))
        return json.dumps({"format": FORMAT, **record}, indent=1) + "\n"

    @classmethod
    def from_json(cls, text: str) -> "Result":
        """Parse a result. Raises ValueError if the text is not a result in a known format."""
        try:
            record = json.loads(text)
            if (found := record["format"]) != FORMAT:
                raise ValueError(f"it has format {found}, and this release reads {FORMAT}")
            result = msgspec.convert(record, cls)
        except (KeyError, TypeError, RecursionError, msgspec.ValidationError) as error:
            raise ValueError(f"it is not an eigenlings result ({error})") from error
        if not result._adds_up():
            raise ValueError("its points do not add up")
        return result

    def _adds_up(self) -> bool:
        if not all(0 <= task.points <= task.max_points + 1e-3 < math.inf for task in self.tasks):
            return False
        total = sum(task.points for task in self.tasks)
        is_total = self.points is not None and abs(self.points - total) < 1e-3
        return is_total or self.status != "graded"
