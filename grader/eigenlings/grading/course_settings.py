"""Describe what an nbgrader course sets for an assignment, besides the settings file."""

from dataclasses import dataclass, field, replace
from datetime import datetime

from eigenlings.content.assignment import Assignment
from eigenlings.content.questions import Question
from eigenlings.ledger import Ledger
from eigenlings.marks.policy import Policy

# The names of facts in the ledger.
COURSE = "course"
PLUG_IN_PENALTIES = "plug-in-penalties"  # by student


@dataclass(frozen=True)
class CourseSettings:
    """The settings of an assignment that come from its nbgrader course.

    They are stored in the ledger, so that every command computes the same marks as nbgrader.
    """

    questions: list[Question] = field(default_factory=list)  # the manually graded cells
    due: datetime | None = None
    due_in_settings: datetime | None = None  # the settings file's due date when `due` was stored
    private: list[str] = field(default_factory=list)  # paths that students' code must not read

    def due_under(self, assignment: Assignment) -> datetime | None:
        """Return the due date from the settings or from formgrader, whichever was set last."""
        is_changed = assignment.due != self.due_in_settings
        if is_changed and (assignment.due or self.due == self.due_in_settings):
            return assignment.due
        return self.due

    def with_questions(self, policy: Policy) -> Policy:
        tasks = {id: most for id, most in policy.scheme.items() if id not in policy.questions}
        return replace(
            policy,
            scheme=tasks | {question.id: question.points for question in self.questions},
            questions={question.id: question for question in self.questions},
        )


def course_settings_in(ledger: Ledger) -> CourseSettings | None:
    """Return the stored course settings, or None if the ledger is not from an nbgrader course."""
    return ledger.recall(COURSE, CourseSettings)
