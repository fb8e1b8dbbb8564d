"""Run `nbgrader autograde` through the judge, without starting a kernel."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace

from nbgrader.converters import Autograde

from eigenlings.content.settings import FILE_NAME
from eigenlings.course.collect import NOT_COLLECTED
from eigenlings.course.folders import CourseAssignment, is_safe_id, small_text
from eigenlings.course.late_plug_in import note_options
from eigenlings.course.ledger_sync import BY_NBGRADER, COLLECTED, LedgerSync
from eigenlings.course.opening import open_for_command
from eigenlings.course.released_questions import released_form
from eigenlings.errors import KitError, UsageError
from eigenlings.grading import remarks
from eigenlings.grading.deciding import decide
from eigenlings.grading.judging import grade_work
from eigenlings.grading.receiving import HandIn, receive
from eigenlings.intake import read_folder
from eigenlings.intake.submission import Submission
from eigenlings.marks.attempts import latest_attempt
from eigenlings.marks.decisions import Decision, token
from eigenlings.marks.reviews import withdrawal
from eigenlings.text.printable import listed
from eigenlings.written.answers import with_answers
from eigenlings.written.form import AnswerForm


def autograde(assignment: CourseAssignment, converter: Autograde) -> None:
    log = converter.log
    with open_for_command(assignment, log) as sync:
        if not assignment.released_notebooks:
            where = assignment.release
            raise UsageError(f"the assignment is not in {where}; run {assignment.generate}")
        if sync.mismatch:
            raise UsageError(sync.mismatch)
        if not assignment.settings.sandbox:
            log.warning("Students' code runs without the sandbox, as set in %s", FILE_NAME)
        students, failed = _students(sync, converter)
        _receive(sync, students, failed)
        book = sync.book
        labels = sorted({sync.labels[each] for each in students if each not in failed})
        note_options(assignment, book, labels, converter.force)
        reused = grade_work(
            book,
            labels,
            recheck=True,
            force=converter.force,
            on_failure=lambda work, error: _note_failure(
                log, failed, work.attempt.submitter, error
            ),
        )
        sync.take_edits()
        for line in [
            remarks.on_counts(map(sync.book.mark_of, labels), reused),
            *sync.publish(),
        ]:
            log.info("%s", line)
    if failed:
        raise KitError(f"no marks for {listed([ascii(s) for s in failed])}: see the errors above")


def _students(sync: LedgerSync, converter: Autograde) -> tuple[list[str], list[str]]:
    """Return the students to grade, and the students whose ids are refused."""
    assignment = sync.assignment
    if not (chosen := assignment.chosen_among(assignment.students())):
        folder = assignment.submitted(assignment.directory.student_id)
        raise UsageError(f"there is no submission to grade in {folder}")
    known, students, refused = sync.rows.student_ids(), [], []
    for student in chosen:
        if not is_safe_id(student):
            converter.log.error("Formgrader cannot show the id %a safely: rename it", student)
            refused.append(student)
        elif student not in known and not converter.create_student:
            converter.log.error("No student with ID %a exists in the database", student)
            refused.append(student)
        else:
            students.append(student)
    return students, refused


def hand_in_of(assignment: CourseAssignment, student: str, form: AnswerForm) -> HandIn:
    """Read a student's folder in submitted/."""
    folder, at = assignment.submitted(student), assignment.submitted_at(student)
    if cause := small_text(folder / NOT_COLLECTED):
        reason = f"It was not collected from the exchange: {cause}."
        submission = Submission(student, review_reason=reason, digest=token(cause, at))
    else:
        submission = with_answers(read_folder(folder, student, assignment.settings), form)
    return HandIn(submission, submitted=at, is_on_time=True)


def _receive(sync: LedgerSync, students: Sequence[str], failed: list[str]) -> None:
    """Store each student's folder as an attempt.

    If a folder cannot be read, the student's id is added to `failed`.
    """
    assignment, ledger, form = sync.assignment, sync.ledger, released_form(sync.assignment)

    def hand_ins() -> Iterator[HandIn]:
        for student in students:
            try:
                yield hand_in_of(assignment, student, form)
            except Exception as error:  # one folder must not stop the class
                _note_failure(sync.log, failed, student, error)

    numbers = receive(ledger, assignment.settings, hand_ins())
    now = dict(zip([each for each in students if each not in failed], numbers, strict=True))
    with ledger.transaction():
        before = ledger.recall(COLLECTED, dict[str, int]) or {}
        ledger.remember(COLLECTED, before | now)
        sync.reopen()
        for student, number in now.items():
            _count_the_collected_work(sync, student, before.get(student, number) != number)


def _count_the_collected_work(sync: LedgerSync, student: str, is_replaced: bool) -> None:
    """Select the attempt in submitted/ for grading, even if it is not the latest attempt.

    `collect --before-duedate` can put an older attempt there. If the instructor has already chosen
    an attempt, that choice is kept.
    """
    book, label, attempt = sync.book, sync.labels[student], sync.collected[student]
    record = book.record_before_grading(label)
    choice, latest = record.decided("attempt"), latest_attempt(record.attempts)
    if choice and choice.by != BY_NBGRADER:
        return
    if is_replaced and latest and latest.digest != attempt.digest:
        own = Decision("attempt", label, choice=str(attempt.number))
        team = [each for each in book.labels if student in book.students[each].submitters]
        decide(book, [replace(own, student=each) for each in team], BY_NBGRADER)
    elif choice and (is_replaced or choice.kind == "removal"):
        decide(book, [withdrawal(choice)], BY_NBGRADER)


def _note_failure(log: logging.Logger, failed: list[str], student: str, error: Exception) -> None:
    trace = None if isinstance(error, KitError) else error
    log.error("Could not grade %a: %s", student, error, exc_info=trace)
    failed.append(student)
