"""Work out late penalties from the present due date, extensions and marks."""

import copy
import logging
from datetime import UTC, datetime, timedelta

from nbgrader.api import Gradebook, SubmittedAssignment, SubmittedNotebook
from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties
from nbgrader.utils import parse_utc
from traitlets.config import Config

from eigenlings.atomic import write_atomically
from eigenlings.content.settings import FILE_NAME
from eigenlings.course.folders import CourseAssignment
from eigenlings.course.gradebook import assignment_in
from eigenlings.course.memory import Memory, memory_of
from eigenlings.course.summary import state_lateness
from eigenlings.errors import UsageError
from eigenlings.marks.adjustments import Adjustments
from eigenlings.marks.lateness import days_late, late_penalty
from eigenlings.marks.scheme import marking_scheme
from eigenlings.text.spreadsheets import number

_SECTIONS = (AssignLatePenalties.__name__, LateSubmissionPlugin.__name__)


def update_due_date(
    assignment: CourseAssignment, gradebook: Gradebook, log: logging.Logger
) -> None:
    """The settings and formgrader can both set it, and the one set last counts."""
    if not (recorded := assignment_in(gradebook, assignment.name)):
        return
    # By id, as an assignment that is removed and generated again has lost its date.
    path, due = assignment.private / f"due-{recorded.id}", parse_utc(assignment.settings.due)
    copied = parse_utc(path.read_text(encoding="ascii") or None) if path.exists() else None
    if due != copied:
        if due or recorded.duedate == copied:
            recorded.duedate = due
            gradebook.db.commit()
        write_atomically(path, due.isoformat() if due else "")
    elif due and due != recorded.duedate:
        log.warning(
            "The due date of %s was changed in nbgrader, to %s. That counts, and not the one in %s",
            assignment.name,
            _in_utc(recorded.duedate) if recorded.duedate else "none",
            FILE_NAME,
        )


def remember_late_options(assignment: CourseAssignment, student: str, force: bool) -> None:
    """Those on autograde's command line still hold when the penalty is worked out again."""
    given = getattr(assignment.directory.parent, "cli_config", {})
    options = {section: dict(given[section]) for section in _SECTIONS if given.get(section)}
    if options or force:
        with memory_of(assignment, student) as memory:
            memory.late_options = options


class Lateness:
    """An assignment's terms for late work, as they are now."""

    def __init__(
        self, assignment: CourseAssignment, gradebook: Gradebook, log: logging.Logger
    ) -> None:
        self._assignment, self._gradebook, self._log = assignment, gradebook, log
        self._percent = assignment.settings.late_percent_a_day
        self._has_warned = False
        update_due_date(assignment, gradebook, log)
        students = {*assignment.students(), *(student.id for student in gradebook.students)}
        path = assignment.adjustments_file
        self._adjustments = Adjustments(path, students, marking_scheme(assignment.settings))
        for row in self._adjustments.rows:
            if row.points is not None or row.days_late is None:
                raise UsageError(
                    f"{path}, line {row.line}: in an nbgrader course this file only sets "
                    "days_late; give marks and comments in formgrader, and delete that row"
                )

    def is_late(self, submission: SubmittedAssignment) -> bool:
        return bool(self._how_late(submission)[0])

    def apply(self, submission: SubmittedAssignment) -> None:
        """Put the penalty in the gradebook, and say why in the notebooks' summary."""
        student, notebooks = submission.student_id, submission.notebooks
        days, seconds, story = self._how_late(submission)
        if self._percent and submission.assignment.duedate and not (submission.timestamp or story):
            unknown = "%a has no timestamp, and so no late penalty until you give days_late in %s"
            self._log.warning(unknown, student, self._assignment.adjustments_file)
        with memory_of(self._assignment, student) as memory:
            penalties, rule = self._penalties(submission, days, seconds, memory)
            for notebook, penalty in zip(notebooks, penalties, strict=True):
                if notebook.late_submission_penalty != (penalty or None):
                    notebook.late_submission_penalty = penalty or None
            if self._gradebook.db.dirty:
                self._gradebook.db.commit()
        if total := sum(penalties):
            earned, whole = submission.score, " for the whole assignment" * (len(notebooks) > 1)
            story.append(
                f"The penalty ({rule}) is {number(total)} of the {number(earned)} points earned, "
                f"which leaves {number(earned - total)} of {number(submission.max_score)}{whole}."
            )
        elif days and memory.penalised and not submission.score:
            story.append(f"The penalty ({rule}) comes off any points that are earned.")
        elif days:
            story.append("There is no penalty.")
        state_lateness(self._assignment.autograded(student), " ".join(story))

    def _how_late(self, submission: SubmittedAssignment) -> tuple[float, float, list[str]]:
        """In days, in seconds and in words."""
        days, seconds, story = 0.0, 0.0, []
        at, first_due = submission.timestamp, submission.assignment.duedate
        if at and first_due and at > min(first_due, submission.duedate):
            seconds = submission.total_seconds_late
            days = days_late(at.replace(tzinfo=UTC), submission.duedate.replace(tzinfo=UTC))
            extended = ", with an extension," if submission.extension else ""
            story.append(
                f"Handed in {f'{_days(days)} late' if days else 'on time'}: at {_in_utc(at)}, "
                f"and due{extended} at {_in_utc(submission.duedate)}."
            )
        for row in self._adjustments.of(submission.student_id)[-1:]:
            days = row.days_late or 0
            seconds = timedelta(days).total_seconds()
            counted = f"{_days(days)} late" if days else "on time"
            story.append(f"It counts as {counted}{f' ({row.reason})' if row.reason else ''}.")
        return days, seconds, story

    def _penalties(
        self, submission: SubmittedAssignment, days: float, seconds: float, memory: Memory
    ) -> tuple[list[float], str]:
        """One for each notebook, by one rule only, and that rule's name."""
        notebooks, rule = submission.notebooks, "by the course's rule"
        was_ours, memory.penalised = memory.penalised, False
        if not days:
            return [0.0] * len(notebooks), ""
        try:
            if policy := self._own_policy(memory):
                memory.penalised = True
                return [self._by_plug_in(policy, each, seconds) for each in notebooks], rule
        except Exception as error:  # the instructor's code
            raise UsageError(f"the course's late plug-in fails, with {error!r}; mend it") from None
        if self._percent is None:  # one that was stored by other means is somebody's decision
            return [0 if was_ours else nb.late_submission_penalty or 0 for nb in notebooks], rule
        memory.penalised = True
        # From running totals, so that the rounded parts add up to the penalty on the whole.
        penalties: list[float] = []
        for count in range(1, len(notebooks) + 1):
            earned = sum(notebook.score for notebook in notebooks[:count])
            penalties.append(round(late_penalty(earned, days, self._percent) - sum(penalties), 4))
        return penalties, f"{number(self._percent)}% a day"

    def _own_policy(self, memory: Memory) -> AssignLatePenalties | None:
        """nbgrader's, where the course has set one up."""
        config = copy.deepcopy(self._assignment.config)
        config.merge(Config(memory.late_options))
        policy = AssignLatePenalties(config=config)
        policy.init_plugin()
        plug_in = policy.plugin_inst
        if type(plug_in) is LateSubmissionPlugin and plug_in.penalty_method == "none":
            return None
        if self._percent and not self._has_warned:
            self._has_warned = True
            self._log.warning(
                "The course has a late policy of its own in nbgrader, so late_percent_a_day is "
                "not applied to %s",
                self._assignment.name,
            )
        return policy

    def _by_plug_in(
        self, policy: AssignLatePenalties, notebook: SubmittedNotebook, seconds: float
    ) -> float:
        # A plug-in may ask its parent for any of these.
        policy.gradebook, policy.db_url = self._gradebook, self._assignment.directory.db_url
        policy.assignment_id, policy.notebook_id = self._assignment.name, notebook.name
        policy.student_id = student = notebook.assignment.student_id
        penalty = policy.plugin_inst.late_submission_penalty(student, notebook.score, seconds)
        return min(max(penalty or 0, 0), notebook.score)


def _days(count: float) -> str:
    return f"{number(count)} day{'s' * (count != 1)}"


def _in_utc(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M:%S} UTC"
