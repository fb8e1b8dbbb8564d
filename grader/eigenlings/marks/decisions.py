"""Define the decisions of instructors and markers, and find which ones are still active."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, TypeAlias

# Special values of `Decision.task`, for a mark that is not for a single task.
WHOLE = ""  # the whole submission, before any late penalty
FINAL = "final"  # the whole submission, after any late penalty
BONUS = "bonus"  # points that are added to what was earned
NOT_A_TASK = (WHOLE, FINAL, BONUS)

Kind: TypeAlias = Literal[
    # About one student or group.
    "mark",  # `value` of `out_of` points for `task`, or the rubric's `items`
    "excusal",
    "days",  # the work counts as `value` days late
    "extension",  # the due date moves by `value` days
    "comment",  # `reason` is shown beside `task`
    "attempt",  # the attempt numbered `choice` is graded
    "removal",  # the student is not in the class
    "file",  # grade the path `choice`; `task` is the key of the FileChoice
    "answer",  # `choice` answers the review item whose key is `task`
    # About the whole class.
    "credit",  # the mistake `task` keeps the share `value`
    "rubric",  # the item `choice` of the question `task` is worth `value` of `out_of`
    "dismissal",  # the similar pair with the key `task` needs no more review
    # About other decisions. A withdrawal only cancels the decisions listed in `ends`.
    "withdrawal",
]


@dataclass(frozen=True)
class Basis:
    """The state of the submission or the settings when a decision was made.

    If the submission changes later, the instructor has to confirm the decision. If the setting
    behind a class-wide decision changes, the new setting applies.
    """

    work: str = ""  # the digest of all that was handed in, or "" if nothing was
    part: str = ""  # the digest of the module or the answer that the decision is about
    scope: str = ""  # a digest of the tasks (for a total), or of the overridden setting
    last_attempt: int = 0  # the number of the student's newest attempt
    members: tuple[str, ...] = ()  # for a group decision, the group's members at that time


@dataclass(frozen=True)
class Decision:
    kind: Kind
    student: str = ""  # any name or id of a student or a group
    task: str = WHOLE
    value: float | None = None
    out_of: float | None = None
    reason: str = ""  # the student sees it
    choice: str = ""
    items: tuple[str, ...] = ()
    basis: Basis | None = None  # None until the decision is made
    ends: tuple[str, ...] = ()  # the ids of the decisions that it explicitly replaces or withdraws
    # Whether the decision came from a marker's offline page. Such a decision replaces only that
    # marker's earlier mark.
    offline: bool = False
    source: str = ""  # a digest of the CSV row that the decision came from
    by: str = ""
    restates: int = 0  # the number of the decision that this one only rewords or confirms
    restores: str = ""  # if an undo created this decision, the id of the restored original
    # The ledger fills these in.
    id: str = ""
    number: int = 0  # decisions are made in this order
    time: datetime | None = None

    @property
    def first_number(self) -> int:
        """The sequence number of the original decision, before any rewording or confirmation.

        It is used to order decisions, so that rewording a reason does not make a decision newer.
        """
        return self.restates or self.number

    @property
    def is_for_a_task(self) -> bool:
        """Whether this is about one task or question, and not the whole submission."""
        return self.task not in NOT_A_TASK

    @property
    def is_for_the_class(self) -> bool:
        return self.kind in ("credit", "rubric", "dismissal") or not self.student

    @property
    def is_total(self) -> bool:
        return self.kind == "mark" and self.task in (WHOLE, FINAL)

    @property
    def is_adopted(self) -> bool:
        """Whether this is a total copied from a platform. `choice` holds the platform's name."""
        return self.is_total and bool(self.choice)

    @property
    def subject(self) -> tuple[str, ...]:
        """A key for what is being decided. A later decision with the same key replaces this one."""
        if self.is_total or self.kind == "excusal":
            return ("total",)
        if self.kind in ("attempt", "removal"):
            return ("attempt",)
        if self.kind == "comment":
            return ("comment", self.task, self.reason)
        if self.kind == "rubric":
            return ("rubric", self.task, self.choice)
        return (self.kind, self.task)


def not_replaced(decisions: Iterable[Decision]) -> list[Decision]:
    """Return the decisions that no later decision on the same subject replaces, oldest first."""
    by_subject: dict[tuple[str, ...], list[Decision]] = {}
    for decision in sorted(decisions, key=lambda each: each.number):
        earlier = by_subject.get(decision.subject, []) if decision.offline else []
        others = [each for each in earlier if not _is_same_marker(each, decision)]
        by_subject[decision.subject] = [*others, decision]
    kept = [decision for each in by_subject.values() for decision in each]
    return sorted(kept, key=lambda each: each.number)


def _is_same_marker(earlier: Decision, later: Decision) -> bool:
    return earlier.offline and earlier.by.casefold() == later.by.casefold()


def last_of(decisions: Iterable[Decision], *subject: str) -> Decision | None:
    """Return the latest decision on a subject, such as `last_of(decisions, "days", WHOLE)`."""
    found = [decision for decision in decisions if decision.subject == subject]
    return found[-1] if found else None


def token(*values: object) -> str:
    """Return a short digest of `values`.

    The digest begins with a letter, so that a spreadsheet does not convert it to a number.
    """
    return "h" + hashlib.sha256(ascii(values).encode()).hexdigest()[:16]
