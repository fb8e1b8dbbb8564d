"""Create the ledger for an nbgrader assignment that was graded with release 0.1 or 0.2.

Those releases kept the marks in nbgrader's gradebook, and other data in .eigenlings/. No student
code is run here, and no final mark changes. The old files are kept, and the gradebook is backed up
first.
"""

import json
import logging
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from eigenlings.atomic import write_atomically
from eigenlings.content.assignment import DEFAULT_NAME
from eigenlings.content.settings import FILE_NAME, read_settings
from eigenlings.course import configuration
from eigenlings.course.autograde import hand_in_of
from eigenlings.course.cell_names import CHECK
from eigenlings.course.folders import PRIVATE, CourseAssignment, as_utc
from eigenlings.course.gradebook_rows import SubmissionRow, generated_rows
from eigenlings.course.late_plug_in import OPTIONS
from eigenlings.course.ledger_sync import COLLECTED, LedgerSync
from eigenlings.course.opening import open_locked
from eigenlings.course.released_questions import released_form
from eigenlings.errors import UsageError
from eigenlings.grading.course_settings import COURSE, CourseSettings, course_settings_in
from eigenlings.grading.deciding import decide
from eigenlings.grading.judging import intent_of, seed_of
from eigenlings.grading.receiving import reading_of
from eigenlings.intake.submission import Submission
from eigenlings.ledger.work import StoredResult
from eigenlings.marks.asking import renewed
from eigenlings.marks.attempts import Attempt
from eigenlings.marks.decisions import BONUS, FINAL, WHOLE, Basis, Decision, token
from eigenlings.marks.final import FinalMark
from eigenlings.marks.results import Doubt, Result, TaskResult
from eigenlings.marks.reviews import withdrawal
from eigenlings.migration.old_folder import BY
from eigenlings.text.printable import listed
from eigenlings.written.form import AnswerForm

_GUARD_NOTEBOOK = "0-needs-eigenlings.ipynb"


def upgrade_course(assignment: CourseAssignment, log: logging.Logger) -> None:
    """Upgrade an assignment of a course, unless it is up to date."""
    _remove_the_guard_notebook(assignment)
    old = _OldFiles(assignment)
    if not old.seed.exists() or not _lacks_a_ledger(assignment):
        return
    with open_locked(assignment, log) as sync:
        if course_settings_in(sync.ledger):
            return
        rows = sync.rows.read()
        if rows and sync.ledger.work.has_attempts():
            raise UsageError(
                f"{assignment.out} already holds marks from `grade`; in {FILE_NAME}, give "
                f"{assignment.name} another `out` for the marks from nbgrader"
            )
        backup = _back_up(assignment) if rows else None
        with sync.ledger.transaction():
            fixed = _fill_the_ledger(sync, old, rows)
        sync.write()
    if backup:
        log.warning(
            "%s now has its marks in %s. Backup: %s", assignment.name, assignment.out, backup
        )
    if fixed:
        log.warning(
            "This release would change the mark of %s. Each old mark is kept as a `final` row "
            "in %s",
            listed(list(map(ascii, fixed)), 20),
            assignment.out / "adjustments.csv",
        )


def _fill_the_ledger(
    sync: LedgerSync, old: "_OldFiles", rows: dict[str, SubmissionRow]
) -> list[str]:
    """Fill the ledger. Return the students whose old final mark had to be kept as a decision."""
    if not (seed := sync.assignment.out / "seed.txt").exists():
        write_atomically(seed, old.seed.read_bytes(), mode=0o600)
    due = CourseSettings(due=sync.rows.due, due_in_settings=old.due(sync.rows.id))
    sync.ledger.remember(COURSE, due)
    sync.note_settings()
    _store_the_work(sync, old, rows)
    sync.take_edits()
    _settle_penalties(sync)
    for row in rows.values():
        _keep_the_state_of_marks(sync, old, row)
    sync.note_penalties()
    return [row.student for row in rows.values() if _keep_the_final_mark(sync, old, row)]


def _remove_the_guard_notebook(assignment: CourseAssignment) -> None:
    """Remove the old guard notebook. First update the config file if it refers to the notebook."""
    if (notebook := assignment.source / _GUARD_NOTEBOOK).exists():
        file = assignment.root / configuration.FILE_NAME
        if file.exists() and _GUARD_NOTEBOOK.encode() in file.read_bytes():
            configuration.add_plug_in(assignment.root)
        notebook.unlink()


def _lacks_a_ledger(assignment: CourseAssignment) -> bool:
    """Return whether the assignment is in the gradebook, with no marks written from a ledger."""
    if assignment.name not in read_settings(assignment.root / FILE_NAME).assignments:
        return False
    with assignment.gradebook() as gradebook:
        rows = generated_rows(gradebook, assignment.name)
        return rows is not None and not rows.written_students()


class _OldFiles:
    def __init__(self, assignment: CourseAssignment) -> None:
        top = assignment.root / PRIVATE
        is_default = assignment.name == DEFAULT_NAME
        self._folder = top if is_default else top / "assignments" / assignment.name
        self.seed = self._folder / "seed"

    def due(self, assignment_id: str) -> datetime | None:
        """Return the due date that was last copied from the settings."""
        path = self._folder / f"due-{assignment_id}"
        text = path.read_text(encoding="ascii") if path.exists() else ""
        return datetime.fromisoformat(text).replace(tzinfo=UTC) if text else None

    def memory(self, student: str) -> dict[str, Any]:
        """Return the data that 0.2 stored about a submission. It is empty for 0.1."""
        return self._json("memory", student)

    def result(self, student: str) -> Result:
        try:
            return msgspec.convert(self._json("results", student), Result)
        except msgspec.ValidationError:  # the gradebook has the points
            return Result(student, "graded", 0, 0, [])

    def _json(self, folder: str, student: str) -> dict[str, Any]:
        try:
            return json.loads((self._folder / folder / f"{student}.json").read_bytes())
        except (FileNotFoundError, ValueError):
            return {}


def _back_up(assignment: CourseAssignment) -> Path:
    """Back up the gradebook, and the autograded and feedback folders that will be regenerated."""
    backup = assignment.new_backup_folder()
    backup.mkdir(parents=True)
    with assignment.gradebook() as gradebook:
        url, students = gradebook.engine.url, [each.id for each in gradebook.students]
    if url.get_backend_name() == "sqlite" and url.database:
        with (
            closing(sqlite3.connect(url.database)) as source,
            closing(sqlite3.connect(backup / "gradebook.db")) as copy,
        ):
            source.backup(copy)
    for name, folder_of in [
        ("autograded", assignment.autograded),
        ("feedback", assignment.feedback),
    ]:
        for student in (each for each in students if folder_of(each).is_dir()):
            shutil.copytree(folder_of(student), backup / name / student, symlinks=True)
    return backup


def _store_the_work(sync: LedgerSync, old: _OldFiles, rows: dict[str, SubmissionRow]) -> None:
    """Store each submission as an attempt, with the automatic points that the gradebook has."""
    assignment, ledger, form = sync.assignment, sync.ledger, released_form(sync.assignment)
    intent = intent_of(assignment.settings, seed_of(assignment.out, ledger, assignment.settings))
    numbers = {
        row.student: ledger.work.add_attempt(*_attempt(sync, old, row, form))
        for row in rows.values()
    }
    for attempt in ledger.work.attempts():
        if numbers.get(attempt.submitter) == attempt.number:
            result = _result(sync, old.result(attempt.submitter), rows[attempt.submitter])
            ledger.work.add_result(
                attempt, "", StoredResult(result, attempt.reading.number, intent)
            )
    ledger.remember(COLLECTED, numbers)
    options = {student: old.memory(student).get("late_options") for student in rows}
    ledger.remember(OPTIONS, {student: each for student, each in options.items() if each})
    sync.reopen()


def _attempt(
    sync: LedgerSync, old: _OldFiles, row: SubmissionRow, form: AnswerForm
) -> tuple[Attempt, Submission | None]:
    assignment, student, at = sync.assignment, row.student, row.entries.timestamp
    # A failed run of nbgrader's built-in autograder may have put a newer timestamp in the
    # gradebook. Prefer the timestamp that 0.2 stored.
    if (remembered := old.memory(student).get("timestamp")) not in (None, str(at)):
        at = None if remembered == "None" else datetime.fromisoformat(remembered)
    time = as_utc(at)
    is_there = assignment.submitted(student).exists() and assignment.submitted_at(student) == time
    submission = hand_in_of(assignment, student, form).submission if is_there else None
    read = submission or Submission(student, digest=token(student, at))
    by_hand = (cell for cell in sync.rows.cells if not cell.name.startswith(CHECK))
    blank = tuple(cell.task for cell in by_hand if cell.name in row.entries.automatic)
    reading = replace(reading_of(read, assignment.settings), blank=blank, file_choices=())
    if not submission:  # the graded files were replaced, so their parts cannot be compared
        reading = replace(reading, parts={})
    attempt = Attempt(student, read.digest, datetime.now(UTC), submitted=time, reading=reading)
    return attempt, submission


def _result(sync: LedgerSync, stored: Result, row: SubmissionRow) -> Result:
    """Rebuild a result from the gradebook. A task without automatic points needs review."""
    known, tasks = {task.id: task for task in stored.tasks}, []
    doubt = Doubt("unread", stored.reason or "This has not been graded; run `nbgrader autograde`.")
    for cell in (cell for cell in sync.rows.cells if cell.name.startswith(CHECK)):
        points = row.entries.automatic.get(cell.name)
        status = "passed" if points == cell.points else "failed"
        task = known.get(cell.task, TaskResult(cell.task, status, 0, cell.points))  # type: ignore[arg-type]
        if points is None:
            tasks += [replace(task, doubt=doubt)] if cell.task in known else []
        else:
            tasks.append(replace(task, points=points, max_points=cell.points))
    return replace(stored, tasks=tasks, fingerprint=None)


def _settle_penalties(sync: LedgerSync) -> None:
    """Close the review items about penalties that the earlier release wrote."""
    edits = [item for item, _ in sync.ledger.edits() if item.choices[0].word == "use"]
    decide(sync.book, [each for item in edits for each in item.choices[-1].decisions], BY)


def _keep_the_state_of_marks(sync: LedgerSync, old: _OldFiles, row: SubmissionRow) -> None:
    """Add the decisions that preserve a student's status from before the upgrade.

    A mark that was waiting for review stays under review, and lateness stays as it was counted.
    """
    book, entries, label = sync.book, row.entries, sync.labels[row.student]
    record, decisions = book.record_before_grading(label), []
    # 0.2 did not count a manual mark if the work had changed since. 0.1 counted it.
    for cell in sync.rows.cells if old.memory(row.student) else []:
        mark = record.decided("mark", cell.task)
        if mark and cell.name in entries.open_cells:
            decisions.append(replace(renewed(mark), basis=Basis(work=token("earlier work"))))
    # Both releases used manually entered late days even with an extension, and treated work with no
    # due date as on time.
    if any(item.kind == "late" for item in book.mark_of(label).reviews):
        stated = record.decided("days", WHOLE)
        days = Decision("days", label, value=0)
        decisions.append(
            replace(days, value=stated.value, reason=stated.reason) if stated else days
        )
    decide(book, decisions, BY)


def _keep_the_final_mark(sync: LedgerSync, old: _OldFiles, row: SubmissionRow) -> bool:
    """Store the old final mark as a decision, if the ledger computes a different one.

    Return whether a decision was stored.
    """
    label = sync.labels[row.student]
    mark = sync.book.mark_of(label)
    if mark.points is None or sync.mismatch:
        return False
    earned = round(sum(map(row.entries.score, sync.rows.cells)), 4)
    points = round(max(earned - _old_penalty(sync, old, row, mark, earned), 0), 4)
    if abs(points - mark.points) < 1e-3:
        return False
    # The old mark already includes extra credit, so withdraw the bonus. `choice` names a platform,
    # because only a mark from a platform may exceed the maximum.
    final = Decision("mark", label, FINAL, points, choice="nbgrader")
    bonus = sync.book.record_before_grading(label).decided("mark", BONUS)
    decide(sync.book, [final, *([withdrawal(bonus)] if bonus else [])], BY)
    return True


def _old_penalty(
    sync: LedgerSync, old: _OldFiles, row: SubmissionRow, mark: FinalMark, earned: float
) -> float:
    """Return the late penalty that the earlier release would have exported."""
    settings, memory = sync.assignment.settings, old.memory(row.student)
    percent, stored = settings.late_percent_a_day, sum(row.entries.penalties.values())
    if not memory:  # 0.1 stored the penalty when it autograded
        return stored if percent is None else mark.penalty
    if mark.student in sync.book.plug_in or not mark.late.days:
        return mark.penalty
    if percent is None:
        return 0 if memory.get("penalised") else stored
    if settings.platform_late_policy:  # 0.2 ignored this setting
        return earned * min(mark.late.days * percent, 100) / 100
    return mark.penalty
