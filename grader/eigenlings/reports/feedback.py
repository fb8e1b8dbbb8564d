"""Render a student's feedback page, which shows only that student's result, mark and work."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from eigenlings.content.assignment import DEFAULT_NAME
from eigenlings.intake.submission import Submission
from eigenlings.marks.decisions import Decision
from eigenlings.marks.final import FinalMark
from eigenlings.marks.lateness import Lateness
from eigenlings.marks.policy import Policy
from eigenlings.marks.task_marks import TaskMark, by_module
from eigenlings.reports.excerpts import listings_of
from eigenlings.reports.rendering import render


def feedback_page(
    mark: FinalMark,
    policy: Policy,
    submission: Submission | None,
    name: str = DEFAULT_NAME,
    titles: Mapping[str, str] | None = None,
) -> str:
    """Render a student's page. `titles` names the tasks that are not functions."""
    tasks = [task for task in mark.tasks.values() if task.id not in policy.questions]
    result = mark.result
    return render(
        "feedback.html",
        name=name,
        mark=mark,
        result=result,
        unread=cause_in(result.reason) if result and result.reason and not result.tasks else "",
        modules=by_module(task for task in tasks if task.result).items(),
        titles=titles or {},
        unchecked=[task for task in tasks if not task.result and task.by_hand],
        questions=policy.questions.values(),
        answers=submission.written if submission else {},
        listings=listings_of(submission.sources if submission else {}),
    )


def cause_in(reason: str) -> str:
    """Return only the cause from a reason. The fix that follows it is for the instructor."""
    return re.split(r"; |\. (?=[A-Z])", reason, maxsplit=1)[0].removesuffix(".") + "."


def shared_mark(group: str, marks: Sequence[FinalMark]) -> FinalMark:
    """Build the mark for a group's shared feedback page.

    It contains only what is the same for all members, so that nothing private is shown.
    """
    first = marks[0]
    tasks = {
        id: task
        if all(_shown(mark.tasks[id]) == _shown(task) for mark in marks)
        else TaskMark(id, None, task.max_points, task.result)
        for id, task in first.tasks.items()
    }
    decisions = [
        decision
        for decision in first.decisions
        if all(_said(decision) in map(_said, mark.decisions) for mark in marks)
    ]
    shared = replace(first, student=group, status="graded", tasks=tasks, decisions=decisions)
    if any(mark.late != first.late for mark in marks):
        shared = replace(shared, late=Lateness())
    if any((mark.points, mark.working) != (first.points, first.working) for mark in marks):
        shared = replace(shared, points=None, penalty=0, working=())
    return shared


def _shown(task: TaskMark) -> object:
    return task.points, task.items, list(map(_said, task.by_hand))


def _said(decision: Decision) -> object:
    return decision.kind, decision.task, decision.value, decision.reason
