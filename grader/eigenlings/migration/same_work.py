"""Recognise submissions from before an upgrade, when they are passed to `grade` again.

The digests cannot be compared directly: 0.2 computed them differently, and 0.1 stored none.
"""

import contextlib
import functools
import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from eigenlings.container.open_judge import AnyJudge, open_judge
from eigenlings.content.assignment import Assignment
from eigenlings.forking import forked_map
from eigenlings.grading.judging import seed_of
from eigenlings.grading.markbook import Markbook
from eigenlings.grading.receiving import HandIn
from eigenlings.intake import Upload, limits
from eigenlings.intake.submission import Submission
from eigenlings.intake.walk import Walk
from eigenlings.ledger import Ledger
from eigenlings.marks.attempts import Attempt
from eigenlings.marks.decisions import token
from eigenlings.marks.results import Result
from eigenlings.migration.old_work import CARRIED, unknown_work
from eigenlings.platforms import Account

_FORMER_DIGESTS = "former-digests"  # ledger entry: the old digest of each recognised submission


def hand_ins_of(
    uploads: Sequence[Upload], assignment: Assignment, out: Path, ledger: Ledger, origin: Path
) -> Iterator[HandIn]:
    """Read the uploads.

    A submission from before the upgrade keeps its old digest, so that its marks still apply.
    """
    if not (last := ledger.recall(CARRIED, int)):
        yield from forked_map(lambda each: HandIn(each.read(assignment), each.account), uploads)
        return
    with contextlib.ExitStack() as stack:
        known = _KnownWork(Markbook(out, ledger, assignment), last, origin, stack)
        for upload in uploads:
            yield known.hand_in_of(upload)
        known.store()


class _KnownWork:
    def __init__(
        self, book: Markbook, last: int, origin: Path, stack: contextlib.ExitStack
    ) -> None:
        self._book, self._last, self._origin, self._stack = book, last, origin, stack
        self._former = book.ledger.recall(_FORMER_DIGESTS, dict[str, str]) or {}
        self._identified = set(self._former.values())
        self._completed = book.ledger.work.later_accounts().keys()
        self._by_account: dict[tuple[str, str], str] = {}
        self._attempts: dict[str, list[Attempt]] = defaultdict(list)
        for attempt in book.ledger.work.attempts():
            self._attempts[attempt.submitter].append(attempt)
            if attempt.number <= last and attempt.account and attempt.account.id:
                self._by_account[attempt.account.platform, attempt.account.id] = attempt.submitter

    def hand_in_of(self, upload: Upload) -> HandIn:
        submission, account = upload.read(self._book.assignment), upload.account
        attempts = self._attempts_of(upload)
        if not (old := self._same_work(upload, submission, attempts)):
            return HandIn(submission, account)
        self._former[token(old.submitter, submission.digest)] = old.digest
        submission = replace(submission, student=old.submitter, digest=old.digest)
        if account and account.second_reading and account.second_label == old.submitter:
            id, reference = account.second_reading
            upload_id = int(reference) if reference else None
            account = replace(account, name=account.label, id=id, reference=reference)
            account = replace(account, upload_id=upload_id, second_reading=None)
        is_replaced = any(old.number < each.number <= self._last for each in attempts)
        is_the_upload = _is_the_same_upload(
            old, account, is_replaced, old.number in self._completed
        )
        return HandIn(submission, account, same_as=old.number if is_the_upload else 0)

    def store(self) -> None:
        self._book.ledger.remember(_FORMER_DIGESTS, self._former)

    def _attempts_of(self, upload: Upload) -> list[Attempt]:
        names = [upload.student]
        if account := upload.account:
            names.insert(0, account.second_label or "")
            names.append(self._by_account.get((account.platform, account.id or ""), ""))
        for label in self._book.facts.find(upload.student):
            names += self._book.students[label].submitters
        found = (self._attempts.get(name, []) for name in names)
        return next((each for each in found if each and each[0].number <= self._last), [])

    def _same_work(
        self, upload: Upload, submission: Submission, attempts: Sequence[Attempt]
    ) -> Attempt | None:
        if not attempts:
            return None
        by_digest = {each.digest: each for each in attempts if each.number <= self._last}
        if digest := self._former.get(token(attempts[0].submitter, submission.digest)):
            return by_digest[digest]
        newest = attempts[-1]
        if newest.digest == unknown_work(newest.submitter):
            return newest if self._could_be(newest, submission, upload.account) else None
        if any(each.digest == submission.digest for each in attempts):
            return None
        with upload.walked(self._book.assignment.curriculum.outline()) as walk:
            return by_digest.get(_former_digest(walk))

    def _could_be(self, old: Attempt, submission: Submission, account: Account | None) -> bool:
        """Return whether `submission` may be the work of `old`, for which only a result was kept.

        The file names must match. If the student has decisions, the submission is also graded, and
        must not pass any task that the old result failed. If a decision sets the total, exactly the
        same tasks must pass. A lower result opens a review item later.
        """
        stored = self._book.ledger.work.results(old, "")
        if not stored or old.digest in self._identified or (old.account and not account):
            return False
        before = stored[0].result
        if before.status != "graded":
            return bool(submission.review_reason or submission.questions)
        for module in before.files.keys() & self._book.assignment.modules:
            source = submission.sources.get(module)
            # Releases differ in how much of a platform's prefix they leave on a name.
            if not source or not source.origin.endswith(Path(before.files[module]).name):
                return False
        students = self._book.facts.find(old.submitter)
        if not (decisions := [each for one in students for each in self._book.log.standing(one)]):
            return True
        passed = _passed(self._judge.grade(submission))
        has_total = any(decision.is_total for decision in decisions)
        return passed == _passed(before) if has_total else passed <= _passed(before)

    @functools.cached_property
    def _judge(self) -> AnyJudge:
        book = self._book
        seed = seed_of(book.path, book.ledger, book.assignment)
        judge = open_judge(book.assignment, seed, [book.path, self._origin])
        self._stack.enter_context(judge)
        return judge


def _passed(result: Result) -> set[str]:
    return {task.id for task in result.tasks if task.status == "passed"}


def _is_the_same_upload(
    old: Attempt, account: Account | None, is_replaced: bool, has_whole_account: bool
) -> bool:
    """Return whether this is the old upload itself, and not the same files handed in again."""
    if account is None:
        return old.account is None
    if old.account and has_whole_account:
        return _date_of(old.account) == _date_of(account)
    if is_replaced or old.digest == unknown_work(old.submitter):
        return True
    return old.account is not None and _date_of(old.account)[:2] == _date_of(account)[:2]


def _date_of(account: Account) -> tuple[object, ...]:
    return account.late, account.submitted, account.upload_id


def _former_digest(walk: Walk) -> str:
    facts, room = [*walk.unavailable], limits.UNPACKED_BYTES
    for file in (walk.files | walk.archives).values():
        with contextlib.suppress(OSError):
            room -= file.size
            facts.append(f"{file.size} {file.checksum() if room >= 0 else ''}")
    return hashlib.sha256(ascii(sorted(facts)).encode()).hexdigest()
