"""Hold the app's open markbook, cache each student's mark, and save decisions."""

import contextlib
import functools
import threading
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from eigenlings.content.assignment import Assignment
from eigenlings.errors import KitError
from eigenlings.grading.held import held_assignment, settings_file_of
from eigenlings.grading.judging import grade_work
from eigenlings.grading.markbook import Markbook
from eigenlings.grading.output_folder import open_ledger
from eigenlings.ledger import FILE_NAME as LEDGER
from eigenlings.marks.decisions import Decision, token
from eigenlings.marks.final import FinalMark
from eigenlings.marks.reviews import ReviewItem
from eigenlings.review_app.input_files import input_times
from eigenlings.review_app.output_writer import Outputs, keep_in_the_sandbox


@functools.cache
def key_of(name: str) -> str:
    """Return a URL-safe identifier for a student, because a name can contain any character."""
    return token(name)


class Desk:
    """The app's open markbook. Hold the lock `turn`, and call `refresh`, before using it."""

    def __init__(self, path: Path) -> None:
        self.path, self.turn = path, threading.RLock()
        self._ledger = open_ledger(path)
        self._file = self._ledger_file()
        self.outputs = Outputs(path)
        self.trouble = ""  # why the work that was last chosen could not be graded
        self._opened_on: object = None  # the inputs when the markbook was opened
        self._open()

    def close(self) -> None:
        self._ledger.close()

    def refresh(self) -> None:
        """Load what other commands and browser tabs have stored, and any changed settings."""
        if (file := self._ledger_file()) != self._file:  # the file was replaced, as by a sync tool
            replaced, self._ledger = self._ledger, open_ledger(self.path)
            self._file, self._opened_on = file, None
            replaced.close()
        self._catch_up()

    def mark_of(self, student: str) -> FinalMark:
        if student not in self._marks:
            self._marks[student] = self.book.mark_of(student)
        return self._marks[student]

    def marks(self) -> Mapping[str, FinalMark]:
        """Return every student's mark. Only marks that may have changed are recomputed."""
        return {student: self.mark_of(student) for student in self.book.labels}

    def present(self) -> list[FinalMark]:
        return [mark for mark in self.marks().values() if mark.status != "absent"]

    def reviews(self) -> list[ReviewItem]:
        return self.book.reviews(self.marks().values())

    def student_with(self, key: str) -> str | None:
        return self._students.get(key)

    def team_of(self, student: str) -> list[str]:
        """Return the members of the student's group, or else only the student."""
        group = self.book.students[student].group
        members = self.book.facts.find(group) if group else []
        return members if student in members else [student]

    @contextlib.contextmanager
    def saving(self) -> Iterator[list[Decision]]:
        """Open one transaction in which to validate a form and store its decisions.

        The yielded list is empty at first. After the `with` block, it holds the stored decisions.
        """
        stored: list[Decision] = []
        before = None
        try:
            with self._ledger.transaction():
                self._catch_up()
                before = self._last_decision
                yield stored
                stored += self._ledger.decisions(after=before)
        except BaseException:
            if before is not None and self.book.log.last_number != before:
                self._opened_on = None  # the markbook has read decisions that were rolled back
            raise
        self._read_decisions()
        self._grade_chosen_work(stored)
        self.outputs.note_a_change()

    def _grade_chosen_work(self, decisions: Iterable[Decision]) -> None:
        book, students = self.book, []
        for decision in decisions:
            ended = book.log.ended_by(decision)
            if any(each.kind in ("file", "attempt", "removal") for each in [decision, *ended]):
                students += book.log.students_of(decision)
        if students:
            try:
                with self.outputs.turn:
                    grade_work(book, students, recheck=False)
                self.trouble = ""
            except KitError as error:
                self.trouble = str(error)

    def _catch_up(self) -> None:
        if self._inputs(self.book.assignment) != self._opened_on or self.book.is_stale():
            self._open()
        self._read_decisions()

    def _open(self) -> None:
        assignment = held_assignment(self.path, self._ledger)
        inputs = self._inputs(assignment)
        self.book = Markbook(self.path, self._ledger, assignment)
        keep_in_the_sandbox(self.book)
        self._opened_on = inputs
        self._last_decision = self.book.log.last_number
        self._marks: dict[str, FinalMark] = {}
        self._students = {key_of(student): student for student in self.book.students}

    def _read_decisions(self) -> None:
        """Read new decisions, and drop the cached marks that they may have changed."""
        new = self._ledger.decisions(after=self._last_decision)
        self.book.catch_up()
        for decision in new:
            self._last_decision = decision.number
            if students := self.book.facts.find(decision.student) if decision.student else []:
                for student in [*students, *self.book.log.students_of(decision)]:
                    self._marks.pop(student, None)
            elif decision.kind != "dismissal":
                self._marks.clear()

    def _inputs(self, assignment: Assignment) -> object:
        """Return a value that changes when results, the settings or the curriculum change.

        `Markbook.is_stale` does not detect those changes.
        """
        file = assignment.settings_file or settings_file_of(self.path, self._ledger)
        times = input_times(replace(assignment, settings_file=file))
        return self._ledger.work.result_count(), times

    def _ledger_file(self) -> int | None:
        file = self.path / LEDGER
        return file.stat().st_ino if file.exists() else None
