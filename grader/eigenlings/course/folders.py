"""Find the kit's assignments and their files, in a course laid out as its instructor chose."""

import contextlib
import functools
import glob
import json
import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from fnmatch import fnmatchcase
from pathlib import Path

import nbgrader.api
from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from nbgrader.dbutil import ALEMBIC_DIR
from nbgrader.exchange.default import Exchange
from nbgrader.utils import parse_utc
from traitlets.config import Config

from eigenlings.content.assignment import DEFAULT_NAME, Assignment
from eigenlings.content.settings import FILE_NAME, read_settings
from eigenlings.course.cells import CHECK, MODULES_NOTEBOOK, grade_id
from eigenlings.errors import UsageError

TIMESTAMP = "timestamp.txt"
PRIVATE = ".eigenlings"
# The notebook that stock generate_assignment takes first, and fails on. The kit skips it.
GUARD = "0-needs-eigenlings.ipynb"


@dataclass(frozen=True)
class CourseAssignment:
    """One assignment of a course: its folders, its gradebook and its settings."""

    directory: CourseDirectory
    name: str

    @functools.cached_property
    def settings(self) -> Assignment:
        listed = read_settings(self.root / FILE_NAME).assignments
        if self.name not in listed:
            raise UsageError(
                f"{self.name} holds tasks of eigenlings, and {FILE_NAME} does not describe it; "
                f"run `{self.set_up_command} --modules ...` with its modules"
            )
        return listed[self.name]

    @property
    def config(self) -> Config:
        """nbgrader's. An application reads its files after it has made the CourseDirectory."""
        return (self.directory.parent or self.directory).config

    @property
    def root(self) -> Path:
        return Path(self.directory.root)

    @property
    def private(self) -> Path:
        """The seed, the results and what else the kit remembers."""
        top = self.root / PRIVATE
        return top if self.name == DEFAULT_NAME else top / "assignments" / self.name

    @property
    def seed_file(self) -> Path:
        return self.private / "seed"

    @property
    def adjustments_file(self) -> Path:
        return self.root / "adjustments" / f"{self.name}.csv"

    @property
    def source(self) -> Path:
        return self._folder(self.directory.source_directory, ".")

    @property
    def source_notebooks(self) -> list[Path]:
        return sorted(path for path in self.source.glob("*.ipynb") if path.name != GUARD)

    @property
    def release(self) -> Path:
        return self._folder(self.directory.release_directory, ".")

    @property
    def is_the_kits(self) -> bool:
        """Told by what it holds, so that a copy under another name is never left to nbgrader."""
        notebooks = [*self.source_notebooks, *self.release.glob("*.ipynb")]
        return (self.source / GUARD).exists() or any(map(_has_a_task, notebooks))

    @property
    def format(self) -> str | None:
        """None before the assignment is set up."""
        if (self.source / "exercises").is_dir() or (self.source / MODULES_NOTEBOOK).exists():
            return "module"
        return "notebook" if any(map(_has_a_task, self.source_notebooks)) else None

    @property
    def set_up_command(self) -> str:
        option = [] if self.name == DEFAULT_NAME else ["--assignment", self.name]
        return shlex.join(["eigenlings", "course", str(self.root), *option])

    def submitted(self, student: str) -> Path:
        return self._folder(self.directory.submitted_directory, student)

    def autograded(self, student: str) -> Path:
        return self._folder(self.directory.autograded_directory, student)

    def feedback(self, student: str) -> Path:
        return self._folder(self.directory.feedback_directory, student)

    def result_file(self, student: str) -> Path:
        return self.private / "results" / f"{student}.json"

    def students(self) -> list[str]:
        """Everyone with a folder in submitted/, whatever it holds."""
        return _names_in(self.submitted("\0"))

    @functools.cached_property
    def sent(self) -> dict[str, list[datetime]]:
        """When each student has submitted, where the exchange is a folder that can be read."""
        inbound = Path(Exchange(config=self.config).root, self.directory.course_id, "inbound")
        times: dict[str, list[datetime]] = {}
        for entry in _names_in(inbound / "\0"):
            with contextlib.suppress(ValueError, ArithmeticError):  # students name these
                student, name, timestamp, *_ = entry.rsplit("+", 3)
                if name == self.name and (time := parse_utc(timestamp)):
                    times.setdefault(student, []).append(time)
        return times

    def chosen_among(self, students: Iterable[str]) -> list[str]:
        """Those whom the command is for. An id such as x[1] is taken for itself, if it is one."""
        students, pattern = list(students), self.directory.student_id
        excluded = self.directory.student_id_exclude.split(",")
        is_an_id = pattern in students and pattern != "*"
        named = [pattern] if is_an_id else [s for s in students if fnmatchcase(s, pattern)]
        return [student for student in named if student not in excluded]

    def submitted_at(self, student: str) -> datetime | None:
        try:
            return parse_utc(small_text(self.submitted(student) / TIMESTAMP).strip())
        except (ValueError, ArithmeticError):
            return None

    def gradebook(self) -> Gradebook:
        do_without_alembics_program()
        return Gradebook(self.directory.db_url, self.directory.course_id)

    def _folder(self, step: str, student: str) -> Path:
        return Path(self.directory.format_path(step, student, self.name))


def kit_assignments(directory: CourseDirectory, pattern: str = "*") -> list[CourseAssignment]:
    """Those that `pattern` names: nbgrader takes an assignment's name as one."""
    anywhere = CourseAssignment(directory, "\0")
    names = sorted({*_names_in(anywhere.source), *_names_in(anywhere.release)})
    named = [CourseAssignment(directory, name) for name in names if fnmatchcase(name, pattern)]
    return [assignment for assignment in named if assignment.is_the_kits]


def _names_in(template: Path) -> list[str]:
    """What can stand for the null character in `template`, so that the path exists."""
    before, _, after = str(template).partition("\0")
    found = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}")  # noqa: PTH207
    return sorted(path[len(before) : len(path) - len(after)] for path in found)


def _has_a_task(notebook: Path) -> bool:
    try:
        cells = json.loads(notebook.read_bytes())["cells"]
        return any("eigenlings" in c["metadata"] and grade_id(c).startswith(CHECK) for c in cells)
    except (OSError, ValueError, TypeError, LookupError, AttributeError):
        return False


def do_without_alembics_program() -> None:
    """A new gradebook runs it: that takes seconds, and fails where it is not on PATH."""

    def version() -> str | None:
        from alembic.script import ScriptDirectory

        return ScriptDirectory(ALEMBIC_DIR).get_current_head()

    nbgrader.api.get_alembic_version = version


def is_plain_file(path: Path) -> bool:
    """Whether a file at the top of a submission is really there, and not behind a link."""
    return not (path.is_symlink() or path.parent.is_symlink()) and path.is_file()


def small_text(path: Path) -> str:
    """One of the short files that `nbgrader submit` adds, or nothing if it was tampered with."""
    try:
        usable = is_plain_file(path) and path.stat().st_size <= 256
        return path.read_text(encoding="ascii", errors="replace") if usable else ""
    except PermissionError:
        return ""


def is_safe_id(student: str) -> bool:
    """Students can choose the id that they submit under, and formgrader does not escape it."""
    return student.isprintable() and not re.search(r'^\.|[<>"]', student)
