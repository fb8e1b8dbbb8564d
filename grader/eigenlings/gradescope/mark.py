"""Compute a submission's mark from the information that Gradescope gives the autograder."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from eigenlings.content.assignment import Assignment
from eigenlings.marks.attempts import Attempt
from eigenlings.marks.decisions import Decision
from eigenlings.marks.final import FinalMark, final_mark
from eigenlings.marks.lateness import days_between
from eigenlings.marks.policy import Policy, policy_of
from eigenlings.marks.results import Result
from eigenlings.marks.student_record import StudentRecord


def autograders_policy(assignment: Assignment) -> Policy:
    """Return the assignment's policy without the written questions, which are marked by hand."""
    policy = policy_of(assignment)
    scheme = {id: most for id, most in policy.scheme.items() if id not in policy.questions}
    return replace(policy, scheme=scheme, questions={})


def autograders_mark(result: Result, policy: Policy, metadata: dict[str, Any]) -> FinalMark:
    """Return the mark, assuming that the student has not used any slip days before.

    `metadata` is the content of Gradescope's submission_metadata.json.
    """
    attempt, extensions = Attempt(result.student, "", datetime.now(UTC)), []
    if policy.late.costs_points:
        usual = datetime.fromisoformat(metadata["assignment"]["due_date"])
        due = policy.late.due or usual
        policy = replace(policy, late=replace(policy.late, due=due))
        attempt = replace(attempt, submitted=datetime.fromisoformat(metadata["created_at"]))
        own = max([usual, *_own_due_dates(metadata)])
        if own > max(usual, due):
            days = days_between(due, own, policy.late)
            extensions.append(Decision("extension", result.student, value=days))
    record = StudentRecord(result.student, [attempt], extensions, result)
    return final_mark(replace(record, slip_days_left=policy.late.slip_days), policy)


def _own_due_dates(metadata: dict[str, Any]) -> list[datetime]:
    """Return each submitter's due date, including any extension."""
    dates = [(user.get("assignment") or {}).get("due_date") for user in metadata["users"]]
    return [datetime.fromisoformat(date) for date in dates if date]
