"""Tell a student how their answers are parsed, and whether their practice answers are right."""

from collections.abc import Iterator, Sequence
from typing import Any

from eigencheck.problems.arithmetic import Unreadable
from eigencheck.problems.bank import POOL, ROSTER, Bank, VersionLine
from eigencheck.problems.blanks import Blank
from eigencheck.problems.sheet import Sheet, plain_id


def readings(bank: Bank, sheets: Sequence[Sheet]) -> Iterator[str]:
    """Yield one line for each blank, with the parsed answer or the reason why there is none."""
    for label, blank in bank.blanks.items():
        value, trouble = _read(blank, label, sheets)
        yield f"{label}: {trouble or f'read as {blank.show(value)}'}"


def practice_verdicts(bank: Bank, version: str, sheets: Sequence[Sheet]) -> Iterator[str]:
    for problem in bank.problems:
        blanks = problem.blanks.items()
        for (label, blank), expected in zip(blanks, problem.expected(version), strict=True):
            value, trouble = _read(blank, label, sheets)
            if trouble:
                yield f"{label}: {trouble}"
            elif blank.accepts(value, expected.right):
                yield f"{label}: right"
            else:
                why = [problem.messages[name] for name in expected.mistakes_in(blank, value)]
                yield " ".join([f"{label}: {blank.show(value)} is not right.", *why])


def troubles(bank: Bank, sheets: Sequence[Sheet]) -> Iterator[str]:
    """Yield a warning for each missing or unreadable answer, and for each invalid id or version.

    These would cost points or need a review. Whether an answer is right is not checked.
    """
    ours = [sheet for sheet in sheets if sheet.answers.keys() & bank.blanks.keys()]
    yield from dict.fromkeys(filter(None, (id_trouble(bank, sheet) for sheet in ours)))
    empty = [label for label in bank.blanks if not any(label in each.answers for each in ours)]
    for label, blank in bank.blanks.items():
        if label not in empty and (trouble := _read(blank, label, ours)[1]):
            yield f"Answer {label}: {trouble}"
    if empty:
        which = ", ".join(empty if ours else [f"problem {each.label}" for each in bank.problems])
        yield f"There is no answer to {which}."


def id_trouble(bank: Bank, sheet: Sheet) -> str | None:
    line, own = VersionLine.read(sheet.version), bank.version_of(sheet.student_id)
    if not plain_id(sheet.student_id):
        return f"The `Your id` line in {sheet.path} is empty."
    if line and line.key != bank.key:
        return f"The problems in {sheet.path} are from another handout. Ask your instructor."
    if line and not line.version.startswith(ROSTER if bank.students else POOL):
        return None  # it is from an earlier handout, so only the instructor can check it
    if own is None:
        return unknown_id(sheet.student_id)
    if line and line.version not in (own, own[0]):
        return f"The problems in {sheet.path} are not the version for the id {sheet.student_id}."
    return None


def unknown_id(student_id: str) -> str:
    return (
        f"The id {student_id!r} is not on this class's list. Check its spelling, or try your "
        "email address or student number. If you joined late, ask for a new handout."
    )


def _read(blank: Blank, label: str, sheets: Sequence[Sheet]) -> tuple[Any, str]:
    """Return (value, "") for a blank's answer, or (None, reason) if there is no usable answer."""
    values = []
    for typed in (text for sheet in sheets for text in sheet.answers.get(label, [])):
        try:
            values.append(blank.read(typed))
        except Unreadable as cause:
            return None, f"{typed!r} cannot be read: {cause}."
    if any(value != values[0] for value in values):
        paths = dict.fromkeys(sheet.path for sheet in sheets if label in sheet.answers)
        return None, f"there are different answers in {' and '.join(paths)}. Keep only one."
    return (values[0], "") if values else (None, "no answer yet")
