"""Detect that a form is out of date, and list what has changed since its page was loaded."""

from collections.abc import Collection

from eigenlings.grading.markbook import Markbook
from eigenlings.marks.decisions import Decision, token
from eigenlings.review_app.descriptions import describe, when

_MOST_TOLD = 10


class OutOfDate(Exception):
    def __init__(self, changes: list[str]) -> None:
        super().__init__(" ".join(changes))
        self.changes = changes


def state_of(book: Markbook, about: object) -> str:
    """Return the value of a form's hidden `state` field, which detects an outdated form.

    It combines the last decision's number, the last attempt's number, and a digest of `about`.
    `about` is the data that the form depends on.
    """
    return f"{book.log.last_number}-{book.facts.last_attempt}-{token(about)}"


def require_unchanged(
    book: Markbook, state: str, about: object, students: Collection[str] = (), task: str = ""
) -> None:
    """Raise OutOfDate if `about` has changed since `state` was computed.

    The message lists the later changes for `students`. If `task` is given, the students' decisions
    on other tasks are left out.
    """
    last_decision, last_attempt, digest = _parts(state)
    if digest == token(about):
        return
    theirs = {each.id for student in students for each in book.log.history(student)}
    changes = [
        told(book, each)
        for each in book.ledger.decisions(after=last_decision)
        if (each.id in theirs and task in ("", each.task)) or _is_for_all(each)
    ]
    changes += [
        f"{student}: new work has been handed in."
        for student in students
        if student in book.students
        and any(each.number > last_attempt for each in book.facts.attempts_of(student))
    ]
    if len(changes) > _MOST_TOLD:
        changes = [*changes[-_MOST_TOLD:], f"And {len(changes) - _MOST_TOLD} other changes."]
    raise OutOfDate(changes or ["The settings, a gradebook or the automatic results have changed."])


def told(book: Markbook, decision: Decision) -> str:
    """Say in one line what was decided, by whom and when."""
    reason = f" “{decision.reason}”" if decision.reason else ""
    made = ", ".join(filter(None, [decision.by, when(book, decision.time)]))
    return f"{decision.student or 'The class'}: {describe(book, decision)}{reason} ({made})."


def _is_for_all(decision: Decision) -> bool:
    return not decision.student and decision.kind != "dismissal"


def _parts(state: str) -> tuple[int, int, str]:
    try:
        last_decision, last_attempt, digest = state[:80].split("-")
        return min(int(last_decision), 2**62), int(last_attempt), digest
    except ValueError:
        raise ValueError("the form is not complete; reload its page") from None
