"""Synchronise an assignment's ledger with nbgrader's gradebook.

Manual edits in the gradebook are stored as decisions. The ledger's marks are then written back to
the gradebook.
"""

import functools
import logging
from collections.abc import Iterator, Mapping
from dataclasses import replace

from eigenlings.content.settings import FILE_NAME
from eigenlings.course.cell_names import check_points
from eigenlings.course.entries import Saved, StudentEntries
from eigenlings.course.extensions import take_extensions
from eigenlings.course.folders import CourseAssignment, is_safe_id
from eigenlings.course.gradebook_rows import AssignmentRows, LastWritten, SubmissionRow
from eigenlings.course.late_plug_in import LatePlugIn
from eigenlings.course.marked import write_autograded
from eigenlings.course.released_questions import questions_in, released_form
from eigenlings.grading import adjustments_file
from eigenlings.grading.adjustments import Adjustments
from eigenlings.grading.course_settings import COURSE, CourseSettings, course_settings_in
from eigenlings.grading.deciding import decide
from eigenlings.grading.held import hold, hold_class_lists
from eigenlings.grading.markbook import Markbook
from eigenlings.grading.markers import take_markers_files
from eigenlings.grading.slip_days import note_slip_days
from eigenlings.grading.update import finish
from eigenlings.ledger import Ledger
from eigenlings.ledger.output_files import OutputFiles
from eigenlings.marks.attempts import Attempt
from eigenlings.marks.decisions import Decision

COLLECTED = "collected"  # ledger entry: the attempt last seen in submitted/, by student
BY_NBGRADER = "nbgrader"  # the author of a decision that an nbgrader command caused
_NOTHING_SAVED = Saved()


class LedgerSync:
    """Synchronises an assignment's ledger and gradebook.

    If `student` is given, only that student and the student's group are synchronised.
    """

    def __init__(
        self,
        assignment: CourseAssignment,
        rows: AssignmentRows,
        ledger: Ledger,
        log: logging.Logger,
        student: str | None = None,
    ) -> None:
        self.assignment, self.rows, self.ledger, self.log = assignment, rows, ledger, log
        self._student = student
        self._taken: dict[str, SubmissionRow] = {}

    @functools.cached_property
    def book(self) -> Markbook:
        return Markbook(
            self.assignment.out, self.ledger, self.assignment.settings.with_nbgraders_questions()
        )

    def reopen(self) -> None:
        """Read the ledger again, after work or settings were stored."""
        for name in ("book", "labels", "collected"):
            self.__dict__.pop(name, None)

    @functools.cached_property
    def collected(self) -> dict[str, Attempt]:
        """Return the attempt that was last read from each folder in submitted/, by student id."""
        numbers = self.ledger.recall(COLLECTED, dict[str, int]) or {}
        attempts = (a for label in self.book.labels for a in self.book.facts.attempts_of(label))
        return {a.submitter: a for a in attempts if numbers.get(a.submitter) == a.number}

    @functools.cached_property
    def labels(self) -> dict[str, str]:
        """Return the ledger's label for each of nbgrader's student ids."""
        labels = _labels_by_id(self.book, self.rows.student_ids() | self.collected.keys())
        if self._student is None:
            return labels
        own, students = labels.get(self._student), self.book.students
        group = students[own].group if own else None
        return {
            id: label
            for id, label in labels.items()
            if label == own or (group and students[label].group == group)
        }

    def is_collected(self, student: str) -> bool:
        """Return whether the ledger has the work that is now in a student's submitted/."""
        attempt, folder = self.collected.get(student), self.assignment.submitted(student)
        if not (attempt and folder.exists()):
            return False
        return attempt.submitted == self.assignment.submitted_at(student)

    @property
    def mismatch(self) -> str | None:
        """Return a message if the gradebook's cells differ from the settings, or else None."""
        assignment = self.assignment
        if self.rows.check_points == check_points(assignment.settings):
            return None
        return (
            f"the modules or points in {FILE_NAME} have changed since the assignment was "
            f"generated; undo that change, or run `{assignment.set_up_command}` and then "
            f"{assignment.generate}"
        )

    def note_settings(self) -> None:
        """Store the settings, class lists and questions, which `review` and `resolve` need."""
        settings, known = self.assignment.settings, course_settings_in(self.ledger)
        questions = questions_in(settings, self.rows.cells, released_form(self.assignment))
        private = list(map(str, self.assignment.private_paths))
        hold(self.assignment.out, self.ledger, settings.with_nbgraders_questions())
        hold_class_lists(self.ledger, settings)
        course = replace(known or CourseSettings(), questions=questions, private=private)
        self.ledger.remember(COURSE, course)
        self.reopen()

    @property
    def has_new_adjustments(self) -> bool:
        files = OutputFiles(self.assignment.out, self.ledger.outputs)
        return files.edited(adjustments_file.FILE_NAME) is not None

    def take_edits(self, saved: Saved = _NOTHING_SAVED) -> None:
        """Store manual changes to the due date, the adjustments files and the gradebook."""
        with self.ledger.transaction():
            self._take_due_date()
            book = self.book
            book.catch_up()
            if self.has_new_adjustments:
                Adjustments(book, OutputFiles(book.path, self.ledger.outputs)).take()
            take_markers_files(book)
            take_extensions(book, self.assignment.adjustments_file)
            self._taken = self._read()
            for row in self._taken.values():
                if row.student in self.labels and (saved.id or row.entries != row.written.entries):
                    self._entries(row).take_edits(saved)
            self._take_removals()
            book.read_notes()
            note_slip_days(book)
            self.note_penalties()

    def _take_due_date(self) -> None:
        course, settings = course_settings_in(self.ledger), self.assignment.settings
        assert course
        course = replace(course, due=self.rows.due) if self.rows.is_due_edited else course
        due = course.due_under(settings)
        self.ledger.remember(COURSE, replace(course, due=due, due_in_settings=settings.due))
        self.reopen()
        if settings.due and due != settings.due:
            changed = "The due date of %s was changed in nbgrader, to %s. The one in %s is not used"
            self.log.warning(changed, self.assignment.name, due or "none", FILE_NAME)

    def _take_removals(self) -> None:
        """Remove from the class each student whom `nbgrader db student remove` has deleted."""
        for student in self._deleted():
            label = self.labels.get(student)
            if label and not self.book.record_before_grading(label).is_removed:
                decide(self.book, [Decision("removal", label)], BY_NBGRADER)

    def _deleted(self) -> set[str]:
        return set() if self._student else self.rows.written_students() - self._taken.keys()

    def note_penalties(self) -> None:
        plug_in = LatePlugIn(self.assignment, self.rows, self.log)
        plug_in.note_penalties(self.book, set(self.labels.values()))

    def _read(self) -> dict[str, SubmissionRow]:
        return self.rows.read(None if self._student is None else list(self.labels))

    def _entries(self, row: SubmissionRow) -> StudentEntries:
        return StudentEntries(self.book, self.rows.cells, self.labels[row.student], row)

    def _to_write(self, row: SubmissionRow, entries: StudentEntries) -> LastWritten:
        attempt = self.collected.get(row.student)
        submitted = attempt and attempt.submitted
        return entries.to_write(submitted.replace(tzinfo=None) if submitted else None)

    def shown(self) -> Iterator[tuple[SubmissionRow, LastWritten]]:
        """Yield each row that `take_edits` read, with the values that the ledger gives it."""
        for row in self._taken.values():
            if row.student in self.labels:
                yield row, self._to_write(row, self._entries(row))

    def write(self) -> None:
        """Write the ledger's marks into the gradebook and the autograded notebooks."""
        changes = []
        with self.ledger.transaction():  # so that formgrader's saves wait
            self.book.catch_up()
            for row in self._rows_to_write():
                student, entries = row.student, self._entries(row)
                digest = write_autograded(
                    self.assignment,
                    self.book,
                    student,
                    entries.mark,
                    row.written.mark,
                    self.is_collected(student),
                )
                changes.append((row, replace(self._to_write(row, entries), mark=digest)))
            # Write all rows at the end, because nbgrader waits only a few seconds for a locked
            # gradebook.
            for row, written in changes:
                self.rows.write(row, written)
            self.rows.commit()

    def _rows_to_write(self) -> list[SubmissionRow]:
        """Write the due date, add missing gradebook rows, and return the rows safe to overwrite."""
        self.rows.write_due(self.book.assignment.due)
        for student in self._deleted():
            self.rows.forget(student)
        found = self._read()
        new = filter(is_safe_id, sorted(self.labels.keys() - found.keys()))
        if added := [s for s in new if self.book.mark_of(self.labels[s]).status != "absent"]:
            self.rows.add(added)
            found = self._read()
        rows = [r for r in found.values() if r.student in self.labels and _is_taken(r, self._taken)]
        for row in rows:
            self.rows.add_comment_boxes(row)
        self.rows.commit()
        return rows

    def publish(self) -> list[str]:
        """Write the output folder and the gradebook. Return the messages for the instructor."""
        lines = finish(self.book)[1]
        self.write()
        self.assignment.share_with_the_group()
        return lines


def _labels_by_id(book: Markbook, known_ids: set[str]) -> dict[str, str]:
    """Match the ids that nbgrader knows with the ledger's students. Only an exact id matches."""
    labels = {label: label for label in book.labels if label in known_ids}
    for label, student in book.students.items():
        for id in known_ids.intersection([*student.aliases, *student.ids]):
            labels.setdefault(id, label)
    # If nbgrader does not know a student, use the student's label as the id.
    labels |= {label: label for label in set(book.labels) - set(labels.values())}
    for label, student in book.students.items():  # a folder that is named after their group
        labels |= {name: label for name in student.submitters if name not in labels}
    return labels


def _is_taken(row: SubmissionRow, taken: Mapping[str, SubmissionRow]) -> bool:
    """Return whether a row may be overwritten, because the ledger has all its manual edits."""
    entries = row.entries
    if row.student in taken and entries == taken[row.student].entries:
        return True
    is_blank = not (entries.marks or entries.extra_credit or entries.comments or entries.extension)
    return entries == row.written.entries or (is_blank and not row.written.submission_id)
