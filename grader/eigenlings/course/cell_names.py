"""Convert between the kit's task ids and nbgrader's cell ids."""

import re
from collections.abc import Mapping
from typing import Any

from eigenlings.content.assignment import Assignment
from eigenlings.content.questions import FIRST
from eigenlings.marks.policy import policy_of

# A grade id is one of these prefixes, followed by a module or task. nbgrader allows no dot in it.
CHECK, CODE, QUESTION, WRITTEN = "check-", "code-", "question-", "written-"
GUARD = "needs-eigenlings"  # see guard.py
PLACEHOLDER = "YOUR ANSWER HERE"
# In the module format, this notebook holds the check cells and the written questions.
MODULES_NOTEBOOK = "eigenlings.ipynb"


def cell_name(kind: str, subject: str) -> str:
    return kind + subject.replace(".", "-")


def task_id(name: str) -> str:
    """Return the task id for a cell. A cell that the instructor added gets `own.<name>`."""
    if found := re.fullmatch(rf"(?:{CHECK}|{CODE}|{WRITTEN})(\w+)-(.+)", name):
        return f"{found[1]}.{found[2]}"
    if found := re.fullmatch(rf"{WRITTEN}(\w+)", name):
        return f"{found[1]}.{FIRST}"
    return f"own.{name}"


def grade_id(cell: Mapping[str, Any]) -> str:
    return cell["metadata"].get("nbgrader", {}).get("grade_id", "")


def is_written(cell: Mapping[str, Any]) -> bool:
    """Say whether a cell holds an answer that is marked by hand."""
    meta = cell["metadata"].get("nbgrader", {})
    return bool(meta.get("solution") and meta.get("grade"))


def check_points(settings: Assignment) -> dict[str, float]:
    """Return the points that the settings give to each automatically graded cell."""
    policy = policy_of(settings)
    automatic = (id for id in policy.scheme if id not in policy.questions)
    return {cell_name(CHECK, id): policy.scheme[id] for id in automatic}
