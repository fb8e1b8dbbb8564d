"""Compute the class statistics that the reports show."""

import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from eigenlings.marks.final import FinalMark
from eigenlings.marks.policy import Policy
from eigenlings.marks.results import TaskResult

_BANDS = 10


@dataclass
class Misconception:
    task: str
    mistake: str
    message: str
    students: list[str] = field(default_factory=list)


class Tally:
    """A class's statistics. The statistics for single tasks ignore manual marks."""

    def __init__(self, policy: Policy, marks: Sequence[FinalMark]) -> None:
        self.marks = marks
        self.checked = 0
        tasks = [id for id in policy.scheme if id not in policy.questions]
        self.statuses: dict[str, Counter[str]] = {id: Counter() for id in tasks}
        self.misconceptions: dict[tuple[str, str], Misconception] = {}
        self.sandbox_off = any(mark.result and not mark.result.sandbox for mark in marks)
        for mark in marks:
            results = [task.result for task in mark.tasks.values() if task.result]
            self.checked += bool(results)
            for result in results:
                if not result.doubt:
                    self._count(result, mark.student)

    def with_status(self, status: str) -> list[FinalMark]:
        return [mark for mark in self.marks if mark.status == status]

    @property
    def median(self) -> float:
        return statistics.median(mark.points or 0 for mark in self.with_status("graded"))

    @property
    def mean(self) -> float:
        return statistics.fmean(mark.points or 0 for mark in self.with_status("graded"))

    @property
    def bands(self) -> list[int]:
        """Count the students in each tenth of the range of marks."""
        # Round first. Otherwise 30% could be 29.999... and be counted in the band below.
        percents = [round(mark.percent, 6) for mark in self.with_status("graded")]
        counts = Counter(min(int(each * _BANDS / 100), _BANDS - 1) for each in percents)
        return [counts[band] for band in range(_BANDS)]

    @property
    def by_module(self) -> dict[str, dict[str, Counter[str]]]:
        modules: dict[str, dict[str, Counter[str]]] = {}
        for task, counts in self.statuses.items():
            module, _, function = task.partition(".")
            modules.setdefault(module, {})[function] = counts
        return modules

    def _count(self, task: TaskResult, student: str) -> None:
        self.statuses[task.id][standing(task)] += 1
        messages = dict(zip(task.mistakes, task.mistake_messages, strict=False))
        for mistake in task.mistakes or ([task.mistake] if task.mistake else []):
            new = Misconception(task.id, mistake, messages.get(mistake, task.message))
            known = self.misconceptions.setdefault((task.id, mistake), new)
            # The shortest message has the fewest details about one student.
            known.message = min(known.message, new.message, key=len)
            known.students.append(student)


def standing(task: TaskResult) -> str:
    """Return the category that sets a task's colour: passed, partial, wrong or missing."""
    if task.status in ("passed", "missing"):
        return task.status
    return "partial" if task.points else "wrong"
