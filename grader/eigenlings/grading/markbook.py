"""Provide each student's record, final mark and review items, computed from the ledger."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from eigenlings.content.assignment import Assignment
from eigenlings.grading.class_facts import CLASS_LISTS, ClassFacts
from eigenlings.grading.class_reviews import ClassReviews
from eigenlings.grading.course_settings import COURSE, PLUG_IN_PENALTIES, course_settings_in
from eigenlings.grading.decision_log import DecisionLog
from eigenlings.grading.id_check import IdCheck
from eigenlings.intake.submission import Submission
from eigenlings.ledger import Ledger
from eigenlings.marks.attempts import Attempt
from eigenlings.marks.decisions import token
from eigenlings.marks.final import FinalMark, final_mark
from eigenlings.marks.policy import Policy, policy_of
from eigenlings.marks.results import Result
from eigenlings.marks.reviews import ReviewItem
from eigenlings.marks.student_record import PlugInPenalty, StudentRecord
from eigenlings.reports.name_order import in_reading_order

# The names of facts in the ledger.
HELD = "assignment"
LAST_UPDATE = "last-update"
SLIP_DAYS = "slip-days"  # slip days left before this assignment, for students who have used any
BAD_ROWS = "bad-rows"  # of adjustments.csv


@dataclass(frozen=True)
class LastUpdate:
    """A record of what the most recent outputs showed."""

    last_attempt: int
    scheme: dict[str, float]


@dataclass(frozen=True)
class Work:
    """What the judge grades: an attempt, with the instructor's choices between ambiguous files."""

    attempt: Attempt
    choices: tuple[tuple[str, str], ...] = ()  # each FileChoice's key, and the chosen path

    @property
    def files(self) -> str:
        return token(self.choices) if self.choices else ""

    @property
    def key(self) -> tuple[int, str]:
        return self.attempt.number, self.files


class Markbook:
    """The marks of a class.

    Creating it loads the whole class. After that, computing one student's mark is fast.
    """

    def __init__(self, path: Path, ledger: Ledger, assignment: Assignment) -> None:
        self.path, self.ledger, self.assignment = path, ledger, assignment
        self._revision = self._current_revision()
        self.course = course_settings_in(ledger)
        if self.course:
            self.assignment = replace(assignment, due=self.course.due_under(assignment))
        self.facts = ClassFacts(ledger, assignment)
        self.facts.require_the_gradebook()
        self.students = self.facts.students
        self.log = DecisionLog(ledger, self.facts.class_list)
        self._id_check = IdCheck(self.students, self._last_result)
        self.read_notes()

    def read_notes(self) -> None:
        """Reload the slip days, the late plug-in's penalties, and the items about edited files."""
        self.plug_in = self.ledger.recall(PLUG_IN_PENALTIES, dict[str, PlugInPenalty]) or {}
        self._slip_days = self.ledger.recall(SLIP_DAYS, dict[str, float | None]) or {}
        bad_rows = self.ledger.recall(BAD_ROWS, list[ReviewItem]) or []
        edits = [*self.ledger.edits(), *((item, 0) for item in bad_rows)]
        self._class_reviews = ClassReviews(self.facts, self.log, edits)

    def is_stale(self) -> bool:
        """Return whether the ledger has new facts. If so, the caller should open a new Markbook."""
        return self._revision != self._current_revision()

    def _current_revision(self) -> object:
        return self.ledger.revision(
            HELD, CLASS_LISTS, SLIP_DAYS, BAD_ROWS, COURSE, PLUG_IN_PENALTIES
        )

    def catch_up(self) -> None:
        """Read any new decisions, from this process or another."""
        if self.log.catch_up():
            self.__dict__.pop("policy", None)

    @functools.cached_property
    def stated_policy(self) -> Policy:
        """Return the policy in the settings, before any decisions on credit and rubrics."""
        policy = policy_of(self.assignment)
        return self.course.with_questions(policy) if self.course else policy

    @functools.cached_property
    def policy(self) -> Policy:
        return self.stated_policy.with_decisions(self.log.standing_for_the_class())

    @functools.cached_property
    def labels(self) -> list[str]:
        """Return every student's label, in the order of the sheets."""
        return sorted(self.students, key=in_reading_order)

    def record_before_grading(self, student: str) -> StudentRecord:
        """Return a student's record without results. That is enough to compute lateness."""
        return StudentRecord(
            student,
            self.facts.attempts_of(student),
            self.log.standing(student),
            slip_days_left=self._slip_days.get(student, self.assignment.slip_days),
            platform_marks=self.facts.platform_marks(student),
            plug_in=self.plug_in.get(student),
        )

    def record_of(self, student: str) -> StudentRecord:
        record = self.record_before_grading(student)
        work = _work_in(record)
        stored = self.ledger.work.results(work.attempt, work.files) if work else []
        results = [each.result for each in stored]
        return replace(
            record,
            result=self._id_check.checked(student, results[-1]) if results else None,
            earlier_results=results[:-1],
            other_reviews=self._class_reviews.of_student(student),
        )

    def _last_result(self, student: str) -> Result | None:
        work = self.work_of(student)
        stored = self.ledger.work.last_result(work.attempt, work.files) if work else None
        return stored.result if stored else None

    def mark_of(self, student: str) -> FinalMark:
        return final_mark(self.record_of(student), self.policy)

    def marks(self) -> dict[str, FinalMark]:
        """Return the mark of every student, including absent students."""
        return {student: self.mark_of(student) for student in self.labels}

    def work_of(self, student: str) -> Work | None:
        """Return the work to grade for a student, or None if they have none or were removed."""
        record = self.record_before_grading(student)
        return None if record.is_removed else _work_in(record)

    def submission_of(self, work: Work | None) -> Submission | None:
        submission = self.ledger.work.submission(work.attempt) if work else None
        if not (work and submission):
            return None
        chosen = dict(work.choices)
        for question in list(submission.questions):
            if chosen.get(question.key) in question.candidates:
                submission = submission.with_choice(question, chosen[question.key])
        return submission

    def reviews(self, marks: Iterable[FinalMark]) -> list[ReviewItem]:
        """Return the open items of these marks, and those that concern no known student."""
        return [item for mark in marks for item in mark.reviews] + self.reviews_of_strangers()

    def reviews_of_strangers(self) -> list[ReviewItem]:
        return self._class_reviews.of_strangers()


def _work_in(record: StudentRecord) -> Work | None:
    if not (attempt := record.attempt):
        return None
    keys = [each.key for each in attempt.reading.file_choices]
    choices = [(key, each.choice) for key in keys if (each := record.decided("file", key))]
    return Work(attempt, tuple(choices))
