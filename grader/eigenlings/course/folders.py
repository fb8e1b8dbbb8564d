"""Locate the kit's assignments and their files, in any nbgrader directory layout."""

import contextlib
import functools
import glob
import json
import logging
import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from pathlib import Path

import nbformat
import sqlalchemy
from nbformat import NotebookNode
from nbgrader.api import Gradebook
from nbgrader.converters import BaseConverter
from nbgrader.coursedir import CourseDirectory
from nbgrader.dbutil import ALEMBIC_DIR
from nbgrader.exchange.default import Exchange
from nbgrader.utils import parse_utc
from traitlets.config import Config

from eigenlings.atomic import first_free
from eigenlings.content.assignment import DEFAULT_NAME, Assignment
from eigenlings.content.problem_key import key_path
from eigenlings.content.settings import FILE_NAME, read_settings
from eigenlings.course.cell_names import CHECK, MODULES_NOTEBOOK, grade_id
from eigenlings.errors import UsageError

# `nbgrader submit` adds these two files. release_feedback fails on a folder without them.
TIMESTAMP, SECRET = "timestamp.txt", "submission_secret.txt"
PRIVATE = ".eigenlings"  # holds backups
SILENT = logging.Logger("silent", logging.CRITICAL + 1)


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
                f"{self.name} has eigenlings tasks, but {FILE_NAME} does not describe it; "
                f"run `{self.set_up_command} --modules ...` with its modules"
            )
        return listed[self.name]

    @property
    def config(self) -> Config:
        """Return nbgrader's configuration, from the application if there is one."""
        return (self.directory.parent or self.directory).config

    @property
    def root(self) -> Path:
        return Path(self.directory.root)

    @property
    def out(self) -> Path:
        """Return the output folder, which holds the ledger."""
        assert self.settings.out  # as there is a settings file
        return self.settings.out

    @property
    def private_paths(self) -> list[Path]:
        """Return the paths that students' code must not read."""
        return [self.root, Path(Exchange(config=self.config).root)]

    @property
    def adjustments_file(self) -> Path:
        return self.root / "adjustments" / f"{self.name}.csv"

    @property
    def source(self) -> Path:
        return self._folder(self.directory.source_directory, ".")

    @property
    def source_notebooks(self) -> list[Path]:
        return sorted(self.source.glob("*.ipynb"))

    @property
    def release(self) -> Path:
        return self._folder(self.directory.release_directory, ".")

    @functools.cached_property
    def released_notebooks(self) -> dict[str, NotebookNode]:
        """Return the released notebooks, by file name."""
        return {path.name: read_notebook(path) for path in sorted(self.release.glob("*.ipynb"))}

    @property
    def is_the_kits(self) -> bool:
        """Return whether the notebooks hold the kit's tasks, even in a renamed copy."""
        notebooks = [*self.source_notebooks, *self.release.glob("*.ipynb")]
        return any(map(_has_a_task, notebooks))

    @property
    def format(self) -> str | None:
        """Return "module" or "notebook", or None before the assignment is set up."""
        if (self.source / "exercises").is_dir() or (self.source / MODULES_NOTEBOOK).exists():
            return "module"
        return "notebook" if any(map(_has_a_task, self.source_notebooks)) else None

    @property
    def set_up_command(self) -> str:
        option = [] if self.name == DEFAULT_NAME else ["--assignment", self.name]
        return shlex.join(["eigenlings", "course", str(self.root), *option])

    @property
    def generate(self) -> str:
        """Return the command that updates the gradebook from source/, for use in messages."""
        return f"`nbgrader generate_assignment {self.name} --force`"

    def new_backup_folder(self) -> Path:
        """Return a path in the course's backups that is not in use yet."""
        return first_free(lambda number: self.root / PRIVATE / "backups" / str(number))

    def submitted(self, student: str) -> Path:
        return self._folder(self.directory.submitted_directory, student)

    def autograded(self, student: str) -> Path:
        return self._folder(self.directory.autograded_directory, student)

    def feedback(self, student: str) -> Path:
        return self._folder(self.directory.feedback_directory, student)

    def students(self) -> list[str]:
        """Return every student who has a folder in submitted/, even an empty one."""
        return names_in(self.submitted("\0"))

    def chosen_among(self, students: Iterable[str]) -> list[str]:
        """Return the `students` that match the command's --student option and are not excluded.

        The option is normally a glob pattern. If it equals a student's id, such as `x[1]`, it
        selects only that student.
        """
        students, pattern = list(students), self.directory.student_id
        excluded = self.directory.student_id_exclude.split(",")
        is_an_id = pattern in students and pattern != "*"
        named = [pattern] if is_an_id else [s for s in students if fnmatchcase(s, pattern)]
        return [student for student in named if student not in excluded]

    def submitted_at(self, student: str) -> datetime | None:
        return parse_timestamp(small_text(self.submitted(student) / TIMESTAMP))

    def gradebook(self) -> Gradebook:
        _stamp_if_new(self.directory.db_url)
        return Gradebook(self.directory.db_url, self.directory.course_id)

    def set_permissions(self, step: type[BaseConverter], student: str) -> None:
        """Give a student's folder the file permissions that the nbgrader converter `step` sets."""
        converter = step(coursedir=self.directory, config=self.config, log=SILENT)
        converter.set_permissions(self.name, student)

    def share_with_the_group(self) -> None:
        """Give the Unix group access to the output folder and the problems' answer key.

        This does nothing unless the course sets nbgrader's `groupshared` option.
        """
        if not self.directory.groupshared:
            return
        key = key_path(self.settings)
        for path in [self.out, *self.out.iterdir(), *([key.parent, key] if key else [])]:
            # A file that another account owns was already shared by that account.
            with contextlib.suppress(PermissionError, FileNotFoundError):
                path.chmod(path.stat().st_mode | (0o2070 if path.is_dir() else 0o060))

    def _folder(self, step: str, student: str) -> Path:
        return Path(self.directory.format_path(step, student, self.name))


def course_assignments(directory: CourseDirectory, pattern: str = "*") -> list[CourseAssignment]:
    """Return the assignments whose names match a glob pattern, as nbgrader's commands do."""
    anywhere = CourseAssignment(directory, "\0")
    names = sorted({*names_in(anywhere.source), *names_in(anywhere.release)})
    return [CourseAssignment(directory, name) for name in names if fnmatchcase(name, pattern)]


def read_notebook(path: Path) -> NotebookNode:
    try:
        return nbformat.read(path, 4)
    except (ValueError, AttributeError, nbformat.ValidationError):
        raise UsageError(f"{path} is not a notebook; fix it, or move it away") from None


def names_in(template: Path) -> list[str]:
    """List the names that match a path template, in which a null character is the wildcard."""
    before, _, after = str(template).partition("\0")
    found = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}")  # noqa: PTH207
    return sorted(path[len(before) : len(path) - len(after)] for path in found)


def _has_a_task(notebook: Path) -> bool:
    try:
        cells = json.loads(notebook.read_bytes())["cells"]
        return any("eigenlings" in c["metadata"] and grade_id(c).startswith(CHECK) for c in cells)
    except (OSError, ValueError, TypeError, LookupError, AttributeError):
        return False


def _stamp_if_new(url: str) -> None:
    """Store the schema version in a new gradebook.

    nbgrader would start the program alembic for this, which is slow and may not be on PATH.
    """
    engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    with engine.begin() as connection:
        if not sqlalchemy.inspect(connection).get_table_names():
            from alembic.migration import MigrationContext
            from alembic.script import ScriptDirectory

            MigrationContext.configure(connection).stamp(ScriptDirectory(ALEMBIC_DIR), "head")


@contextlib.contextmanager
def temporarily(owner: object, **values: object) -> Iterator[None]:
    """Set attributes for the duration of a `with` block.

    Unlike nbgrader's `temp_attrs`, this also restores them after an exception.
    """
    with contextlib.ExitStack() as stack:
        for name, value in values.items():
            stack.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)
        yield


def small_text(path: Path) -> str:
    """Read a short file that `nbgrader submit` adds. Return "" for a link or a large file."""
    try:
        is_link = path.is_symlink() or path.parent.is_symlink()
        is_usable = not is_link and path.is_file() and path.stat().st_size <= 256
        return path.read_text(encoding="ascii", errors="replace") if is_usable else ""
    except PermissionError:
        return ""


def parse_timestamp(text: str | datetime) -> datetime | None:
    """Parse a submission's timestamp as UTC.

    Return None if the text is not a valid time. Students can edit the file that it comes from.
    """
    try:
        return as_utc(parse_utc(text.strip() if isinstance(text, str) else text))
    except (ValueError, ArithmeticError):
        return None


def as_utc(time: datetime | None) -> datetime | None:
    """Attach the UTC time zone to a time from nbgrader, which stores naive UTC times."""
    return time and time.replace(tzinfo=UTC)


def is_safe_id(student: str) -> bool:
    """Return whether a student id is safe to show in formgrader, which does not escape HTML."""
    return student.isprintable() and not re.search(r'^\.|[<>"]', student)
