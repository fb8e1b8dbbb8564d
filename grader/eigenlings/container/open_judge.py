"""Choose between a judge on this machine and one in a container."""

import sys
from collections.abc import Iterable
from pathlib import Path

from eigenlings.container.judge import ContainerJudge
from eigenlings.content.assignment import Assignment
from eigenlings.judge import Judge
from eigenlings.judge.pool import JudgePool, local_judge

AnyJudge = Judge | JudgePool | ContainerJudge


def open_judge(
    assignment: Assignment, seed: int, private: Iterable[Path] = (), jobs: int = 1
) -> AnyJudge:
    """Return a judge that `jobs` threads can call at once. It is a context manager.

    `private` lists paths that students' code must not read.
    """
    if uses_container(assignment):
        return ContainerJudge(assignment, seed, jobs)
    return local_judge(assignment, seed, private, jobs)


def uses_container(assignment: Assignment) -> bool:
    usual = sys.platform != "linux"
    return assignment.sandbox and (usual if assignment.container is None else assignment.container)
