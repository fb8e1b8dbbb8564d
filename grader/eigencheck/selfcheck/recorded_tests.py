"""Record a module's pytest tests in a handout: all their names, and the public tests' files."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from eigencheck.tasks.handout_record import RECORDED
from eigencheck.tasks.pytest_task import PytestTask

_TASK_FIELDS = ("id", "points", "hints", "seconds", "node", "hidden", "summary", "uses")


def recorded_tests_path(module: str) -> str:
    return f"{RECORDED}/{module}.tests.json"


@dataclass(frozen=True)
class RecordedTests:
    tests: list[dict[str, Any]] = field(default_factory=list)
    # For each file of the public suite, its path in the handout.
    paths: dict[str, str] = field(default_factory=dict)
    # As in a Suite.
    names: dict[str, list[str]] = field(default_factory=dict)
    imports: dict[str, dict[str, str]] = field(default_factory=dict)

    @staticmethod
    def entry_for(task: PytestTask) -> dict[str, Any]:
        return {name: getattr(task, name) for name in _TASK_FIELDS}

    def tasks(self) -> list[PytestTask]:
        return [PytestTask(**entry) for entry in self.tests]

    def to_bytes(self) -> bytes:
        return (json.dumps(asdict(self), indent=1) + "\n").encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "RecordedTests":
        return cls(**json.loads(data))
