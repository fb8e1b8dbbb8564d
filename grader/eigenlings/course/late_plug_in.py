"""Compute late penalties with a course's nbgrader late plug-in, and store them in the ledger."""

import copy
import logging
from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta

from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties
from traitlets.config import Config

from eigenlings.course.folders import CourseAssignment
from eigenlings.course.gradebook_rows import AssignmentRows
from eigenlings.grading.course_settings import PLUG_IN_PENALTIES
from eigenlings.grading.markbook import Markbook
from eigenlings.marks.decisions import WHOLE
from eigenlings.marks.final import FinalMark, final_mark
from eigenlings.marks.student_record import PlugInPenalty, StudentRecord

OPTIONS = "late-options"  # ledger entry: autograde's late-penalty options, by student
Options = dict[str, dict[str, str]]
_SECTIONS = (AssignLatePenalties.__name__, LateSubmissionPlugin.__name__)


def note_options(
    assignment: CourseAssignment, book: Markbook, students: Iterable[str], force: bool
) -> None:
    """Store autograde's penalty options, so that they apply when the penalty is recomputed."""
    given = getattr(assignment.directory.parent, "cli_config", {})
    options = {
        section: {name: str(value) for name, value in given[section].items()}
        for section in _SECTIONS
        if given.get(section)
    }
    known = book.ledger.recall(OPTIONS, dict[str, Options]) or {}
    if options or (force and known):
        book.ledger.remember(OPTIONS, known | dict.fromkeys(students, options))


class LatePlugIn:
    """The late policy in nbgrader's configuration, if there is one."""

    def __init__(
        self, assignment: CourseAssignment, rows: AssignmentRows, log: logging.Logger
    ) -> None:
        self._assignment, self._rows, self._log = assignment, rows, log
        self._policies: dict[str, AssignLatePenalties | None] = {}

    def note_penalties(self, book: Markbook, labels: Iterable[str]) -> None:
        """Compute the late penalties of the students in `labels`, and store them."""
        options = book.ledger.recall(OPTIONS, dict[str, Options]) or {}
        penalties, failure = dict(book.plug_in), None
        for label in labels:
            try:
                penalties.pop(label, None)
                if policy := self._policy(options.get(label, {})):
                    penalties[label] = self._penalty(policy, book, label)
            except Exception as error:  # the instructor's code. Late work then waits for review.
                penalties[label], failure = PlugInPenalty(), error
        if failure:
            self._log.error("The course's late plug-in fails, with %r; fix it", failure)
        elif penalties and book.policy.late.percent_a_day:
            own = "The course sets a late policy in nbgrader, so late_percent_a_day is"
            self._log.warning("%s not applied to %s", own, self._assignment.name)
        if penalties != book.plug_in:
            book.ledger.remember(PLUG_IN_PENALTIES, penalties)
            book.read_notes()

    def _policy(self, options: Options) -> AssignLatePenalties | None:
        """Return nbgrader's late policy, if the course has set one up."""
        if (key := repr(options)) not in self._policies:
            config = copy.deepcopy(self._assignment.config)
            config.merge(Config(options))
            policy = AssignLatePenalties(config=config)
            policy.init_plugin()
            plug_in = policy.plugin_inst
            is_idle = type(plug_in) is LateSubmissionPlugin and plug_in.penalty_method == "none"
            self._policies[key] = None if is_idle else policy
        return self._policies[key]

    def _penalty(self, policy: AssignLatePenalties, book: Markbook, label: str) -> PlugInPenalty:
        record = replace(book.record_of(label), plug_in=None)
        free = replace(book.policy.late, percent_a_day=0, max_days_late=None)
        mark = final_mark(record, replace(book.policy, late=free))
        if mark.points is None or not mark.late.days:
            return PlugInPenalty()
        # A plug-in may read any of these attributes from its parent.
        policy.gradebook, policy.db_url = self._rows.gradebook, self._assignment.directory.db_url
        policy.assignment_id, policy.student_id = self._assignment.name, label
        seconds, total = _time_late(book, record, mark.late.days).total_seconds(), 0.0
        for policy.notebook_id, score in self._by_notebook(mark).items():
            penalty = policy.plugin_inst.late_submission_penalty(label, score, seconds)
            total += min(max(penalty or 0, 0), score)
        return PlugInPenalty(mark.points, mark.late.days, round(total, 4))

    def _by_notebook(self, mark: FinalMark) -> dict[str, float]:
        """Divide a mark among the notebooks, in proportion to the points earned in each.

        If no points were earned, the notebooks' maximum points are used as the weights.
        """
        cells = [cell for cell in self._rows.cells if cell.task in mark.tasks]
        earned = [mark.tasks[cell.task].points or 0 for cell in cells]
        weights = earned if any(earned) else [cell.points for cell in cells]
        scores = dict.fromkeys(self._rows.notebooks.values(), 0.0)
        for cell, weight in zip(cells, weights, strict=True):
            scores[cell.notebook] += (mark.points or 0) * weight / (sum(weights) or 1)
        return {name: round(score, 6) for name, score in scores.items()}


def _time_late(book: Markbook, record: StudentRecord, days: float) -> timedelta:
    submitted, due = record.attempt and record.attempt.submitted, book.assignment.due
    stated, extension = record.decided("days", WHOLE), record.decided("extension", WHOLE)
    if not (submitted and due) or (stated and stated.value == days):
        return timedelta(days)
    return submitted - due - timedelta(extension.value or 0 if extension else 0)
