"""Hash everything that a result depends on, so that an unchanged submission is not run again."""

import hashlib
import os
import platform
import sys
from pathlib import Path

from eigencheck.tasks.task import PUBLIC
from eigenlings import layout
from eigenlings.content.assignment import Assignment
from eigenlings.content.curriculum import HIDDEN, SOLUTIONS
from eigenlings.content.problem_key import key_bytes
from eigenlings.intake.submission import Submission
from eigenlings.judge.course_files import CourseFiles


def course_digest(assignment: Assignment, seed: int) -> bytes:
    settings = [assignment.modules, assignment.points, assignment.limits, assignment.sandbox, seed]
    settings += [sorted(assignment.skip), assignment.problems]
    digest = hashlib.sha256(repr([settings, sys.version, platform.machine()]).encode())
    files = [p for folder in (layout.PACKAGE, layout.EIGENCHECK) for p in folder.rglob("*.py")]
    for folder in (SOLUTIONS, PUBLIC, HIDDEN):
        files += assignment.curriculum.files(folder).values()
    files += CourseFiles(assignment).paths.values()
    for path in sorted(files):
        digest.update(path.name.encode() + hashlib.sha256(path.read_bytes()).digest())
    digest.update(key_bytes(assignment) or b"")
    digest.update(ascii(_installed()).encode())
    return digest.digest()


def fingerprint(course: bytes, submission: Submission) -> str:
    return hashlib.sha256(course + ascii(submission).encode()).hexdigest()


def _installed() -> list[str]:
    """List the packages that student code could import. The folder names include the versions."""
    names = []
    for folder in filter(Path.is_dir, map(Path, sys.path)):
        everything = folder.name.endswith("-packages")
        entries = os.listdir(folder)  # noqa: PTH208
        names += [name for name in entries if everything or name.endswith("-info")]
    return sorted(set(names) - {"__pycache__"})
