"""Remember what the kit itself did to a submission, where the gradebook has no place for it."""

import contextlib
import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field

from eigenlings.atomic import write_atomically
from eigenlings.course.folders import CourseAssignment


@dataclass
class Memory:
    # For each notebook that the kit has flagged, whether a person had flagged it before.
    flags: dict[str, bool] = field(default_factory=dict)
    # nbgrader's options for a late penalty, where autograde had them on its command line.
    late_options: dict[str, dict[str, str]] = field(default_factory=dict)
    penalised: bool = False  # whether the penalty in the gradebook was worked out by the kit
    timestamp: str | None = None  # of the work that was last graded
    feedback: str | None = None  # a digest of what the feedback was made from


@contextlib.contextmanager
def memory_of(assignment: CourseAssignment, student: str) -> Iterator[Memory]:
    """Changes to it are saved at the end."""
    path = assignment.private / "memory" / f"{student}.json"
    memory = Memory(**json.loads(path.read_bytes())) if path.exists() else Memory()
    before = asdict(memory)
    yield memory
    if asdict(memory) != before:
        write_atomically(path, json.dumps(asdict(memory)))
