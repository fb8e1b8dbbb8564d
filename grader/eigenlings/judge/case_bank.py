"""Draw the secret cases when they are first needed, and share them among all submissions."""

import functools
import threading
from collections.abc import Sequence

from eigencheck.diagnosis.catalogue import Catalogue
from eigencheck.runtime.attempt import packed
from eigencheck.tasks.case import Case
from eigencheck.tasks.task import Task
from eigenlings.content import cases
from eigenlings.content.assignment import Assignment
from eigenlings.content.mistakes import known_mistakes


class SecretExam:
    """Holds the secret cases and the known mistakes. Several threads may share it."""

    def __init__(self, assignment: Assignment, seed: int) -> None:
        self.modules = assignment.modules
        self._assignment, curriculum = assignment, assignment.curriculum
        self._locks = {task: threading.RLock() for task in assignment.tasks}
        self._mistakes = {t: known_mistakes(curriculum, t) for t in assignment.tasks if t.has_cases}
        self._scored = functools.cache(lambda task: cases.scored_cases(curriculum, task, seed))
        self._throwaway = functools.cache(
            lambda task: cases.throwaway_cases(curriculum, task, seed, self._scored(task))
        )

    def tasks_of(self, module: str) -> Sequence[Task]:
        return [task for task in self._assignment.tasks_of(module) if task.has_cases]

    def mistakes(self, task: Task) -> Catalogue:
        return self._mistakes[task]

    def cases(self, task: Task) -> Sequence[Case]:
        with self._locks[task]:
            return self._scored(task)

    def draw_all(self) -> None:
        for task in self._mistakes:
            for case in self.cases(task):
                packed(case)

    def throwaway(self, task: Task, family: str) -> list[Case]:
        with self._locks[task]:
            return [case for case in self._throwaway(task) if case.family == family]
