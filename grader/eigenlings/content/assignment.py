"""Describe an assignment: its modules, and the settings for marking them."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Literal

from eigencheck.problems.declaration import Problem
from eigencheck.tasks.task import Task
from eigenlings import layout
from eigenlings.content.curriculum import Curriculum

DEFAULT_NAME = "eigenlings"
# The kinds of setting that affect a mark, by the names that messages and handout records use.
SETTING_KINDS = (
    *("points", "limits", "a late penalty", "written questions"),
    *("skipped tasks", "problems", "credit", "a limit on late days", "groups", "a curriculum"),
)


@dataclass(frozen=True)
class Limits:
    time_factor: float = 1  # scales every task's time limit, for a slow machine
    submission_seconds: float = 600
    memory_mb: float = 1024
    disk_mb: float = 64


@dataclass(frozen=True)
class Assignment:
    curriculum: Curriculum
    # None if neither the command line nor the settings file selects any modules.
    chosen_modules: list[str] | None = None
    name: str = DEFAULT_NAME
    points: Mapping[str, float] = field(default_factory=dict)  # overrides of the default points
    limits: Limits = Limits()
    sandbox: bool = True
    due: datetime | None = None  # with its offset from UTC
    time_zone: str | None = None  # a name such as America/New_York
    late_percent_a_day: float | None = None
    grace_minutes: int = 0
    slip_days: int = 0  # free late days for the whole term
    max_days_late: int | None = None
    platform_late_policy: bool = False  # whether Canvas or Moodle subtracts the penalty
    written: bool | None = None  # whether written questions are graded; None if not set
    seed: int | None = None  # None: use the secret seed that is stored with the results
    container: bool | None = None  # None: use a container unless this is Linux
    container_base: str | None = None
    extra_packages: Sequence[str] = ()  # for pip, in a container and on Gradescope
    skip: frozenset[str] = frozenset()  # ids of tasks and questions, neither handed out nor marked
    hints: bool = True
    self_check: Literal["full", "examples"] = "full"
    problems: bool = False  # whether the personal problems are graded
    # The fraction of a task's points that is awarded despite a mistake, by mistake id or "minor".
    credit: Mapping[str, float] = field(default_factory=dict)
    roster: Path | None = None
    groups: Path | None = None
    gradebook_column: str | None = None
    # The settings file, if there is one, and the output folder that it specifies.
    settings_file: Path | None = field(default=None, compare=False)
    out: Path | None = field(default=None, compare=False)

    @property
    def modules(self) -> list[str]:
        return self.chosen_modules or self.curriculum.core

    @property
    def tasks(self) -> list[Task]:
        return [task for module in self.modules for task in self.tasks_of(module)]

    def tasks_of(self, module: str) -> list[Task]:
        """Return the module's tasks, without those that are skipped."""
        return [task for task in self.curriculum.tasks_of(module) if task.id not in self.skip]

    @property
    def is_exam(self) -> bool:
        return self.self_check == "examples"

    @property
    def gives_hints(self) -> bool:
        return self.hints and not self.is_exam

    def with_nbgraders_questions(self) -> "Assignment":
        """Return the assignment for nbgrader, which grades every written question handed out."""
        return replace(self, written=self.written is not False)

    def points_of(self, task: Task | Problem) -> float:
        return self.points.get(task.id, task.points)

    @property
    def changed_settings(self) -> dict[str, str]:
        """Return the SETTING_KINDS that differ from the defaults, each with its value."""
        usual = {task.id: task.points for task in self.curriculum.tasks_in(self.modules)}
        points = {
            id: float(self.points[id])
            for id in self._ours([*usual, *sorted(self.points.keys() - usual.keys())])
            if id in self.points and self.points[id] != usual.get(id)
        }
        changed = {
            "points": points,
            "limits": self.limits != Limits() and list(map(float, astuple(self.limits))),
            "a late penalty": self.late_percent_a_day and f"{self.late_percent_a_day:g} {self.due}",
            "written questions": self.written,
            "a curriculum": self.curriculum.root != layout.KIT_CURRICULUM,
            "skipped tasks": self._ours(sorted(self.skip)),
            "problems": self.problems,
            "credit": sorted(self.credit.items()),
            "a limit on late days": self.max_days_late is not None and [self.max_days_late],
            "groups": self.groups is not None,
        }
        return {kind: str(value) for kind, value in changed.items() if value}

    def _ours(self, ids: Sequence[str]) -> list[str]:
        return [id for id in ids if id.partition(".")[0] in self.modules]
