"""Store a module's problems in a handout: the text of every version, but no scored answer."""

import gzip
import hashlib
import json
import re
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from eigencheck.problems.blanks import Blank, blank_from
from eigencheck.problems.expected import Expected
from eigencheck.problems.sheet import PRACTICE, blank_labels, plain_id
from eigencheck.tasks.handout_record import RECORDED

# A version's name is one of these letters and a number. Without a roster, all ids share a pool.
POOL, ROSTER = "p", "r"
POOL_SIZE = 200
# The placeholder for the path of the table, in a problem's text.
TABLE_FILE = "<table file>"


class VersionLine(NamedTuple):
    """The value of the `Version:` line on a sheet."""

    module: str  # its short name
    # All students get the same notebook, so there it is only POOL or ROSTER, with no number.
    version: str
    key: str  # identifies the instructor's secret problem key

    def __str__(self) -> str:
        return "-".join(self)

    @classmethod
    def read(cls, text: str) -> "VersionLine | None":
        match = re.fullmatch(rf"(\w+)-([{POOL}{ROSTER}]\d*)-([0-9a-f]+)", plain_id(text))
        return cls(*match.groups()) if match else None


def bank_path(module: str) -> str:
    return f"{RECORDED}/{module}.problems.json.gz"


def hashed_id(key: str, student_id: str) -> str:
    """Hash a student's id, so that a handout does not reveal the class list."""
    return hashlib.sha256(f"{key} {plain_id(student_id)}".encode(errors="replace")).hexdigest()[:16]


def pool_version(key: str, module: str, student_id: str) -> str:
    """Choose a student's version of one module's problems from the shared pool.

    The choice depends on the module, so two students rarely share a version in several modules.
    """
    return f"{POOL}{int(hashed_id(f'{key} {module}', student_id), 16) % POOL_SIZE + 1}"


def practice_version(number: int) -> str:
    return f"{PRACTICE}{number}"


@dataclass(frozen=True)
class HandedOutProblem:
    id: str
    label: str  # such as ex1.2
    title: str
    points: float
    blank_data: list[dict[str, Any]]
    # The next three dicts are keyed by version. Only practice versions have answers.
    texts: dict[str, str]
    tables: dict[str, str]
    answers: dict[str, list[dict[str, Any]]]
    messages: dict[str, str]  # by the mistake's name

    @property
    def blanks(self) -> dict[str, Blank]:
        labels = blank_labels(self.label, len(self.blank_data))
        return dict(zip(labels, map(blank_from, self.blank_data), strict=True))

    def expected(self, version: str) -> list[Expected]:
        return [Expected(**data) for data in self.answers[version]]


@dataclass(frozen=True)
class Bank:
    module: str
    short_name: str
    problems: list[HandedOutProblem]
    practice_versions: int
    key: str = ""  # identifies the secret problem key; empty if the problems are not scored
    students: dict[str, str] = field(default_factory=dict)  # with a roster: versions by hashed id

    @property
    def blanks(self) -> dict[str, Blank]:
        """Return the blanks of all the problems, by label."""
        return {label: blank for each in self.problems for label, blank in each.blanks.items()}

    def version_of(self, student_id: str) -> str | None:
        """Return a student's version, or None if the id is not on the roster."""
        if self.students:
            return self.students.get(hashed_id(self.key, student_id))
        return pool_version(self.key, self.module, student_id)

    def to_bytes(self) -> bytes:
        return gzip.compress(json.dumps(asdict(self)).encode(), 6, mtime=0)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Bank":
        fields = json.loads(gzip.decompress(data))
        return cls(**fields | {"problems": [HandedOutProblem(**p) for p in fields["problems"]]})
