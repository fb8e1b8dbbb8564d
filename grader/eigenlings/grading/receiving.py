"""Store the work that was handed in as attempts."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

from eigenlings.content.assignment import Assignment
from eigenlings.grading.markbook import LAST_UPDATE, LastUpdate
from eigenlings.intake.submission import Submission
from eigenlings.ledger import Ledger
from eigenlings.marks.attempts import Attempt, FileChoice, Reading
from eigenlings.marks.decisions import token
from eigenlings.platforms import Account

_AT_ONCE = 50  # attempts in one transaction, which other writers have to wait for


@dataclass(frozen=True)
class HandIn:
    submission: Submission  # with its written answers
    account: Account | None = None
    submitted: datetime | None = None  # if the time is not in `account`
    is_on_time: bool = False  # whether work with no date is on time even in a later run
    same_as: int = 0  # after an upgrade, the number of the stored attempt with the same work


def receive(ledger: Ledger, assignment: Assignment, hand_ins: Iterable[HandIn]) -> list[int]:
    """Store each new submission as an attempt. Return the attempt numbers of all `hand_ins`."""
    now, is_first = datetime.now(UTC), ledger.recall(LAST_UPDATE, LastUpdate) is None
    numbers, waiting = [], iter(hand_ins)
    while batch := list(itertools.islice(waiting, _AT_ONCE)):
        with ledger.transaction():
            for hand_in in batch:
                submission, account = hand_in.submission, hand_in.account
                attempt = Attempt(
                    submission.student,
                    submission.digest,
                    now,
                    is_first or hand_in.is_on_time,
                    account,
                    hand_in.submitted or (account.submitted if account else None),
                    reading=reading_of(submission, assignment),
                    number=hand_in.same_as,
                )
                numbers.append(ledger.work.add_attempt(attempt, submission))
    return numbers


def reading_of(submission: Submission, assignment: Assignment) -> Reading:
    """Summarise a submission, with a digest for each module and written answer."""
    in_doubt = {module for question in submission.questions for module in question.modules}
    parts = {
        module: _code_digest(submission, module, assignment)
        for module in ([] if submission.review_reason else assignment.modules)
        if module not in in_doubt
    }
    # If an answer's location is in doubt, it may be in any file, so use the digest of all the
    # files.
    answers = submission.written.items()
    parts |= {id: submission.digest if each.doubt else each.digest for id, each in answers}
    return Reading(
        tuple(assignment.modules),
        parts,
        tuple(id for id, answer in answers if answer.is_blank),
        tuple(
            FileChoice(question.key, question.reason, tuple(question.candidates))
            for question in submission.questions
        ),
    )


def _code_digest(submission: Submission, module: str, assignment: Assignment) -> str:
    """Return a digest of a module and the student's helpers, ignoring line endings."""
    others = set(assignment.curriculum.modules) - {module}
    texts = [source.text for name, source in submission.sources.items() if name not in others]
    return token(sorted(text.splitlines() for text in texts))
