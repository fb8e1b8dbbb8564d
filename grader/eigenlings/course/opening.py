"""Open an assignment's ledger and gradebook together, for a command or for formgrader."""

import contextlib
import logging
from collections.abc import Iterator

from nbgrader.api import Gradebook

from eigenlings.content.settings import FILE_NAME
from eigenlings.course.folders import CourseAssignment
from eigenlings.course.gradebook_rows import AssignmentRows, generated_rows
from eigenlings.course.ledger_sync import LedgerSync
from eigenlings.errors import UsageError
from eigenlings.grading.course_settings import course_settings_in
from eigenlings.grading.output_folder import has_marks, locked_ledger
from eigenlings.ledger import Ledger

_SECONDS_TO_WAIT = 600  # time to wait for the lock; a site may run one autograde per student


def upgrade(assignment: CourseAssignment, log: logging.Logger) -> None:
    """Upgrade the assignment, if an earlier release made it."""
    from eigenlings.migration.courses import upgrade_course

    upgrade_course(assignment, log)


def is_generated(assignment: CourseAssignment) -> bool:
    with assignment.gradebook() as gradebook:
        return generated_rows(gradebook, assignment.name) is not None


@contextlib.contextmanager
def open_locked(assignment: CourseAssignment, log: logging.Logger) -> Iterator[LedgerSync]:
    """Lock and open a generated assignment, and create its ledger if needed."""
    with assignment.gradebook() as gradebook:
        out, rows = assignment.out, _rows_of(assignment, gradebook)
        if not has_marks(out) and rows.written_students():
            raise UsageError(
                f"the marks of {assignment.name} were in {out}, but its ledger is gone; restore "
                f"that folder, or set `out` in {FILE_NAME} to where it is"
            )
        # Keep this folder private. Students can enter a course folder that contains the exchange,
        # and some pages quote the solutions.
        out.mkdir(0o700, parents=True, exist_ok=True)
        with locked_ledger(out, create=True, wait=_SECONDS_TO_WAIT) as ledger:
            yield LedgerSync(assignment, rows, ledger, log)


@contextlib.contextmanager
def open_for_command(assignment: CourseAssignment, log: logging.Logger) -> Iterator[LedgerSync]:
    """Lock and open an assignment, and store the current settings and any manual edits."""
    upgrade(assignment, log)
    with open_locked(assignment, log) as sync:
        sync.note_settings()
        sync.take_edits()
        yield sync


@contextlib.contextmanager
def open_for_formgrader(
    assignment: CourseAssignment, log: logging.Logger, student: str | None
) -> Iterator[LedgerSync]:
    """Open an assignment without locking it, so that formgrader does not wait for a command."""
    no_marks = UsageError(f"{assignment.out} has no marks; run `{assignment.set_up_command}`")
    if not Ledger.exists(assignment.out):
        raise no_marks
    with assignment.gradebook() as gradebook, contextlib.closing(Ledger(assignment.out)) as ledger:
        if not course_settings_in(ledger):
            raise no_marks
        yield LedgerSync(assignment, _rows_of(assignment, gradebook), ledger, log, student)


def _rows_of(assignment: CourseAssignment, gradebook: Gradebook) -> AssignmentRows:
    if not (rows := generated_rows(gradebook, assignment.name)):
        raise UsageError(f"{assignment.name} is not in the gradebook; run {assignment.generate}")
    return rows
