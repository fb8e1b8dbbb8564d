"""Gather the settings that decide a mark: points, rubrics, credit and the late policy."""

import functools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime

from eigenlings.content.assignment import Assignment
from eigenlings.content.questions import Question, questions_of
from eigenlings.marks.decisions import Decision, token
from eigenlings.marks.scheme import marking_scheme


@dataclass(frozen=True)
class LatePolicy:
    due: datetime | None = None
    time_zone: str | None = None
    percent_a_day: float = 0  # the daily penalty; 0 if the platform applies the penalty
    grace_minutes: int = 0
    slip_days: int = 0  # for the whole term
    max_days_late: int | None = None

    @property
    def costs_points(self) -> bool:
        return bool(self.percent_a_day) or self.max_days_late is not None


@dataclass(frozen=True)
class Policy:
    scheme: Mapping[str, float]  # the maximum points of each task and written question
    questions: Mapping[str, Question] = field(default_factory=dict)
    credit: Mapping[str, float] = field(default_factory=dict)
    late: LatePolicy = LatePolicy()

    @functools.cached_property
    def max_points(self) -> float:
        return round(sum(self.scheme.values()), 4)

    @functools.cached_property
    def scope(self) -> str:
        """Return a digest of the tasks that a total covers. It does not depend on their points."""
        return scope_of(self.scheme)

    def stated(self, decision: Decision) -> str:
        """Return a digest of the setting that a class-wide decision overrides."""
        if decision.kind == "credit":
            return token(self.credit.get(decision.task))
        question = self.questions.get(decision.task)
        if decision.kind != "rubric" or not question or not question.points:
            return ""
        items = [item for item in question.rubric if item.id == decision.choice]
        return token([round(item.points / question.points, 4) for item in items])

    def with_decisions(self, decisions: Iterable[Decision]) -> "Policy":
        """Return a copy of this policy with the class-wide credit and rubric decisions applied.

        A decision is ignored if the setting that it overrides was changed after the decision.
        """
        credit, questions = dict(self.credit), dict(self.questions)
        for decision in decisions:
            if not decision.basis or decision.basis.scope != self.stated(decision):
                continue
            if decision.kind == "credit":
                credit[decision.task] = decision.value or 0
            elif decision.kind == "rubric" and decision.task in questions:
                questions[decision.task] = _with_item(questions[decision.task], decision)
        return replace(self, credit=credit, questions=questions)


def scope_of(tasks: Iterable[str]) -> str:
    return token(sorted(tasks))


def _with_item(question: Question, decision: Decision) -> Question:
    points = rescaled(decision.value or 0, decision.out_of, question.points)
    rubric = [
        replace(item, points=points) if item.id == decision.choice else item
        for item in question.rubric
    ]
    return replace(question, rubric=tuple(rubric))


def rescaled(points: float, out_of: float | None, most: float) -> float:
    """Convert `points` out of `out_of` to the same fraction of the maximum `most`."""
    return points if not out_of or out_of == most else round(points / out_of * most, 4)


def policy_of(assignment: Assignment) -> Policy:
    questions = {question.id: question for question in questions_of(assignment)}
    scheme = marking_scheme(assignment)
    return Policy(scheme, questions, assignment.credit, late_policy_of(assignment))


def late_policy_of(assignment: Assignment) -> LatePolicy:
    percent = None if assignment.platform_late_policy else assignment.late_percent_a_day
    return LatePolicy(
        assignment.due,
        assignment.time_zone,
        percent or 0,
        assignment.grace_minutes,
        assignment.slip_days,
        assignment.max_days_late,
    )
