"""Define the file in which a handout records its assignment and that assignment's settings."""

import json
from dataclasses import asdict, dataclass, field

from eigencheck.tasks.task import PUBLIC

RECORDED = f"{PUBLIC}/recorded"
RECORD = f"{RECORDED}/assignment.json"
# The key under which a record stores `changed_settings`.
CHANGED_SETTINGS = "terms"


@dataclass(frozen=True)
class HandoutRecord:
    assignment: str
    title: str
    modules: list[str]  # in teaching order
    points: dict[str, float]  # by task id
    limits: dict[str, float]
    libraries: dict[str, list[str]]  # by import name, the parts that are slow to import
    # The functions of every module in the curriculum, including those of other assignments.
    outline: dict[str, list[str]] = field(default_factory=dict)
    changed_settings: list[str] = field(default_factory=list)  # by their kinds
    # The share of a task's points that each recognised mistake keeps.
    credit: dict[str, float] = field(default_factory=dict)
    skip: list[str] = field(default_factory=list)  # ids of the tasks that the assignment skips
    hints: bool = True
    examples_only: bool = False  # for an exam
    versions: dict[str, str] = field(default_factory=dict)  # the grader's Python and libraries

    def to_bytes(self) -> bytes:
        fields = asdict(self)
        fields[CHANGED_SETTINGS] = fields.pop("changed_settings")
        return (json.dumps({"format": 1, **fields}, indent=1) + "\n").encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "HandoutRecord":
        fields = json.loads(data)
        del fields["format"]
        fields["changed_settings"] = fields.pop(CHANGED_SETTINGS, [])
        return cls(**fields)
