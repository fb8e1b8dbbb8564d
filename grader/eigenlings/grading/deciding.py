"""Validate decisions, link them to the work that they are about, store them, and undo them."""

import getpass
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from eigenlings.grading.markbook import Markbook
from eigenlings.marks.asking import renewed
from eigenlings.marks.attempts import counted_attempt
from eigenlings.marks.decisions import Basis, Decision
from eigenlings.marks.reviews import ReviewItem, withdrawal
from eigenlings.text.spreadsheets import number, parse_number

MOST_DAYS = 10_000


def decide(book: Markbook, decisions: Iterable[Decision], by: str = "") -> list[Decision]:
    """Store all the decisions or none. Raises ValueError if one is not valid.

    A decision without a `basis` applies to the currently graded attempt. A decision without
    `out_of` uses the current maximum points.
    """
    with book.ledger.transaction():
        book.catch_up()
        ready = [checked(book, decision) for decision in dict.fromkeys(decisions)]
        ready = [
            replace(each, basis=each.basis or basis_for(book, each), by=each.by or by or _user())
            for each in ready
        ]
        ready = [replace(each, restates=_restated_by(book, each)) for each in ready]
        stored = book.ledger.add_decisions(ready)
    book.catch_up()
    return stored


def _restated_by(book: Markbook, decision: Decision) -> int:
    """Return the `first_number` of the decision that `decision` only rewords or confirms, or 0."""

    def content(each: Decision) -> tuple[object, ...]:
        return each.kind, each.student, each.task, each.value, each.out_of, each.items, each.choice

    same = (old for old in book.log.ended_by(decision) if content(old) == content(decision))
    return next((old.first_number for old in same), 0)


def decisions_for(item: ReviewItem, word: str) -> Sequence[Decision]:
    """Return the decisions that result from answering `item` with `word`.

    `word` is a choice or a number. Raises ValueError if the item does not accept it.
    """
    for choice in item.choices:
        if choice.word == word.casefold():
            return choice.decisions
    try:
        value = parse_number(word)
    except ValueError:
        value = None
    if item.number and value is not None:
        return [replace(item.number.decision, value=value)]
    raise ValueError(f"{item.id} has no choice {word!r}: {'; '.join(item.effects)}")


def can_undo(book: Markbook, decision: Decision) -> bool:
    """Return whether a decision is still in effect, and so can be undone."""
    if decision.kind != "withdrawal":
        return book.log.stands(decision)
    return bool(_withdrawn_by(book, decision))


def undo(book: Markbook, decision: Decision, by: str = "") -> None:
    """Withdraw an active decision, and restore the decisions that it replaced or withdrew."""
    if not can_undo(book, decision):
        raise ValueError("that decision has already been replaced or withdrawn")
    if decision.kind == "withdrawal":
        decide(book, map(_restored, _withdrawn_by(book, decision)), by)
    else:
        decide(book, [withdrawal(decision), *map(_restored, _replaced_by(book, decision))], by)


def _withdrawn_by(book: Markbook, decision: Decision) -> list[Decision]:
    return list(filter(book.log.is_withdrawn, book.log.replaced_by(decision)))


def _replaced_by(book: Markbook, decision: Decision) -> list[Decision]:
    """Return the decisions that `decision` replaced.

    If an undo restored `decision`, return what the original decision replaced.
    """
    found = []
    for each in book.log.replaced_by(decision):
        if each.id == decision.restores:
            found += _replaced_by(book, each)
        elif each.kind != "withdrawal":
            found.append(each)
    return found


def _restored(old: Decision) -> Decision:
    return replace(renewed(old), basis=old.basis, by=old.by, offline=old.offline, restores=old.id)


def checked(book: Markbook, decision: Decision) -> Decision:
    """Validate a decision and fill in its `out_of`. Raises ValueError if its value is invalid."""
    value, policy = decision.value or 0, book.policy
    if decision.is_adopted:  # a mark from a platform may be above the maximum, or negative
        most = decision.out_of
        return replace(decision, out_of=policy.max_points if most is None else most)
    if not math.isfinite(value) or (value < 0 and decision.kind != "rubric" and not decision.items):
        raise ValueError(f"{number(value)} is not a number of at least 0")
    if decision.kind in ("days", "extension") and value > MOST_DAYS:
        raise ValueError(f"{number(value)} days is above the limit of {MOST_DAYS}")
    if decision.kind == "credit" and value >= 1:
        raise ValueError("credit must be a fraction below 1, such as 0.5")
    if decision.kind not in ("mark", "rubric"):
        return decision
    today = policy.scheme.get(decision.task) if decision.is_for_a_task else policy.max_points
    most = today if decision.out_of is None else decision.out_of
    if most is not None and abs(value) > most:
        what = decision.task if decision.is_for_a_task else "the assignment"
        raise ValueError(
            f"{number(value)} points is above the maximum of {number(most)} for {what}"
        )
    return replace(decision, out_of=most)


def basis_for(book: Markbook, decision: Decision, last_attempt: int | None = None) -> Basis:
    """Build the `Basis` of a decision, which is used to detect later changes to the work.

    `last_attempt` is the number of the newest attempt that the instructor could have seen. Later
    attempts are ignored, unless the student has no earlier one.
    """
    if decision.is_for_the_class:
        return Basis(scope=book.stated_policy.stated(decision))
    students = book.log.students_of(decision)
    basis = Basis(
        scope=book.policy.scope if decision.is_total else "",
        members=() if students == [decision.student] else tuple(students),
    )
    if not students:
        return basis
    record = book.record_before_grading(students[0])
    seen = [each for each in record.attempts if last_attempt and each.number <= last_attempt]
    attempts = seen or record.attempts
    if not (attempt := counted_attempt(attempts, record.decisions)):
        return basis
    part = attempt.part(decision.task) if decision.is_for_a_task else ""
    return replace(basis, work=attempt.digest, part=part, last_attempt=attempts[-1].number)


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # in a container, the user id may have no user name
        return ""
