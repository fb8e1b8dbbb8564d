"""Find submissions that are not in the ledger yet, because those marks cannot be final."""

import logging
from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from typing import Any

from nbgrader.auth import Authenticator
from nbgrader.exchange import ExchangeFactory, default

from eigenlings.course.folders import SILENT, CourseAssignment, parse_timestamp, temporarily
from eigenlings.course.ledger_sync import LedgerSync
from eigenlings.marks.final import FinalMark
from eigenlings.marks.lateness import lateness_of
from eigenlings.marks.student_record import StudentRecord

_UNLISTED = "the exchange cannot list submissions, so there might be uncollected work"


def in_the_exchange(
    assignment: CourseAssignment, log: logging.Logger
) -> dict[str, list[datetime]] | None:
    """Return each student's submission times, or None if the exchange cannot list them."""
    try:
        with temporarily(assignment.directory, assignment_id=assignment.name, student_id="*"):
            submissions = _inbound(assignment)
    except Exception as error:  # a custom exchange, or its server, may raise anything
        log.warning("The exchange cannot list the submissions of %s: %r", assignment.name, error)
        return None
    times = defaultdict(list)
    for each in submissions:
        time = parse_timestamp(each.get("timestamp", ""))
        if time and each["assignment_id"] == assignment.name:
            times[each["student_id"]].append(time)
    return dict(times)


def _inbound(assignment: CourseAssignment) -> list[dict[str, Any]]:
    config = assignment.config
    lister = ExchangeFactory(config=config).List(
        coursedir=assignment.directory, authenticator=Authenticator(config=config), log=SILENT
    )
    lister.inbound, lister.cached, lister.remove = True, False, False
    if type(lister) is not default.ExchangeList:
        found = lister.start()
        return [each | one for each in found for one in each.get("submissions", [{}])]
    # nbgrader's full listing opens students' files and fails on an unreadable one, so use only the
    # folder names.
    lister.init_dest()
    names = (path.rpartition("/")[2].rsplit("+", 3) for path in lister.assignments)
    return [dict(zip(("student_id", "assignment_id", "timestamp"), n, strict=False)) for n in names]


class Standings:
    """Each student's mark by nbgrader's id, and the reason if it is not final yet."""

    def __init__(self, sync: LedgerSync) -> None:
        self._sync, assignment = sync, sync.assignment
        by_label = sync.book.marks()
        self.marks: dict[str, FinalMark] = {
            student: by_label[label] for student, label in sync.labels.items()
        }
        sent = in_the_exchange(assignment, sync.log)
        self._can_list_the_exchange, self._mismatch = sent is not None, sync.mismatch
        submitted, sent = set(assignment.students()), sent or {}
        self._ungraded = {
            student: self._about_new_work(student, student in submitted, sent.get(student, []))
            for student in submitted | sent.keys()
        }
        present = {student for student, mark in self.marks.items() if mark.status != "absent"}
        self.handed_in = sorted(present | self._ungraded.keys())

    def why_not_final(self, student: str) -> str | None:
        """Return why a student's mark is not final yet, or None if it is."""
        mark = self.marks.get(student)
        if cause := self.why_not_graded(student):
            return cause
        if mark and mark.reviews:
            return f"it needs review ({mark.reviews[0].kind}); see reviews.csv, or formgrader"
        return "a written answer is not marked yet" if mark and mark.status == "pending" else None

    def why_not_graded(self, student: str) -> str | None:
        """Return why a student's submission may not be fully graded yet, or None if it is."""
        book, mark, ids = self._sync.book, self.marks.get(student), [student]
        if mark:
            if book.record_before_grading(mark.student).is_excused:
                return None
            own = book.students[mark.student]
            ids += [*own.submitters, *book.facts.class_list.groups.get(own.group or "", ())]
        if cause := next(filter(None, map(self._ungraded.get, ids)), None):
            return cause
        if mark and mark.status != "absent":
            return self._mismatch
        return None if self._can_list_the_exchange else _UNLISTED

    def _about_new_work(self, student: str, has_folder: bool, sent: list[datetime]) -> str | None:
        """Return which step a student's newest submission still needs, or None if it needs none."""
        sync, name = self._sync, self._sync.assignment.name
        if has_folder and not sync.is_collected(student):
            return "the submission is not autograded yet"
        attempt, collect = sync.collected.get(student), f"`nbgrader collect {name} --update`"
        newer = [t for t in sent if attempt and attempt.submitted and t > attempt.submitted]
        if not attempt or (newer and self._is_on_time(student, min(newer))):
            return f"a submission is not collected yet; run {collect}"
        if newer:  # a late resubmission is graded only if the instructor collects it
            again = "%a has submitted %s again. To grade the new submission, run %s"
            sync.log.warning(again, student, name, collect)
        return None

    def _is_on_time(self, student: str, time: datetime) -> bool:
        book, attempt = self._sync.book, self._sync.collected[student]
        decisions = book.log.standing(self._sync.labels[student])
        extensions = [each for each in decisions if each.kind == "extension"]
        record = StudentRecord(student, [replace(attempt, submitted=time)], extensions)
        return lateness_of(record, book.policy.late).days == 0
