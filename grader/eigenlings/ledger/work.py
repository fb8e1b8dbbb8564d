"""Record the kit's inputs in the ledger: attempts, their results, and platforms' gradebooks."""

import hashlib
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from eigenlings.intake.submission import Submission
from eigenlings.ledger.database import Database, from_json, to_json
from eigenlings.marks.attempts import Attempt, Reading
from eigenlings.marks.decisions import token
from eigenlings.marks.results import Result
from eigenlings.platforms import Account


@dataclass(frozen=True)
class StoredResult:
    result: Result
    reading: int  # the number of the `Reading` that was graded
    intent: str  # a digest of the seed, the limits and any custom curriculum


@dataclass(frozen=True)
class SeenGradebook:
    digest: str
    data: bytes
    attempts: list[int]  # the numbers of the attempts that were given in the same run


class WorkHistory:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add_attempt(self, attempt: Attempt, submission: Submission | None) -> int:
        """Store an attempt and its `Reading`, each only if it is new. Return the attempt's number.

        `submission` is None if the submitted files were not kept. If `attempt` already has a
        number, its `Reading` and account replace those of the stored attempt with that number.
        """
        database, account = self._database, attempt.account
        upload = account and (account.platform, account.upload_id, account.late)
        identity = token(
            attempt.digest, attempt.submitted and attempt.submitted.isoformat(), upload
        )
        text = to_json(submission).encode() if submission else b""
        summary = to_json(attempt.reading)
        digest = hashlib.sha256(summary.encode() + text).hexdigest()
        with database.transaction():
            query = "SELECT number FROM attempts WHERE submitter = ? AND identity = ?"
            known = attempt.number or database.value(query, attempt.submitter, identity)
            number = known or database.append(
                "attempts",
                submitter=attempt.submitter,
                identity=identity,
                body=to_json(replace(attempt, reading=Reading())),
            )
            if attempt.number and account:
                self._add_later_account(number, account)
            query = "SELECT digest FROM readings WHERE attempt = ? ORDER BY number DESC LIMIT 1"
            if database.value(query, number) != digest:
                packed = zlib.compress(text) if text else None
                database.append(
                    "readings", attempt=number, digest=digest, body=summary, submission=packed
                )
        return number

    def _add_later_account(self, attempt: int, account: Account) -> None:
        query = "SELECT body FROM later_accounts WHERE attempt = ? ORDER BY number DESC LIMIT 1"
        if self._database.value(query, attempt) != (body := to_json(account)):
            self._database.append("later_accounts", attempt=attempt, body=body)

    def later_accounts(self) -> dict[int, Account]:
        """Return the platform accounts that were added to stored attempts, by attempt number."""
        rows = self._database.rows("SELECT attempt, body FROM later_accounts ORDER BY number")
        return {attempt: from_json(body, Account) for attempt, body in rows}

    def has_attempts(self) -> bool:
        return self._database.value("SELECT MAX(number) FROM attempts") is not None

    def attempts(self) -> list[Attempt]:
        """Return every attempt with its latest `Reading`, in order of arrival."""
        rows = self._database.rows(
            "SELECT a.number, a.body, r.number, r.body FROM attempts a JOIN readings r"
            " ON r.number = (SELECT MAX(number) FROM readings WHERE attempt = a.number)"
            " ORDER BY a.number"
        )
        attempts, later_accounts = [], self.later_accounts()
        for number, body, reading_number, summary in rows:
            reading = replace(from_json(summary, Reading), number=reading_number)
            attempt = replace(from_json(body, Attempt), number=number, reading=reading)
            if account := later_accounts.get(number):
                attempt = replace(attempt, account=account, submitted=account.submitted)
            attempts.append(attempt)
        return attempts

    def submission(self, attempt: Attempt) -> Submission | None:
        query = "SELECT submission FROM readings WHERE number = ?"
        packed = self._database.value(query, attempt.reading.number)
        return from_json(zlib.decompress(packed), Submission) if packed else None

    def add_result(self, attempt: Attempt, files: str, stored: StoredResult) -> None:
        """Store the result of grading an attempt.

        `files` is a digest of the instructor's choices between ambiguous submitted files, or "" if
        there were none. Different choices have separate results.
        """
        self._database.append(
            "results",
            attempt=attempt.number,
            files=files,
            reading=stored.reading,
            intent=stored.intent,
            body=to_json(stored.result),
        )

    def results(self, attempt: Attempt, files: str) -> list[StoredResult]:
        """Return an attempt's results, oldest first.

        Only results with the same seed, limits and curriculum as the latest one are included.
        """
        rows = self._database.rows(
            "SELECT body, reading, intent FROM results WHERE attempt = ? AND files = ?"
            " ORDER BY number",
            attempt.number,
            files,
        )
        return [_stored_result(*row) for row in rows if row[2] == rows[-1][2]]

    def last_result(self, attempt: Attempt, files: str) -> StoredResult | None:
        rows = self._database.rows(
            "SELECT body, reading, intent FROM results WHERE attempt = ? AND files = ?"
            " ORDER BY number DESC LIMIT 1",
            attempt.number,
            files,
        )
        return _stored_result(*rows[0]) if rows else None

    def result_count(self) -> int:
        return self._database.value("SELECT MAX(number) FROM results") or 0

    def add_gradebook(self, data: bytes, attempts: Sequence[int]) -> None:
        """Store a gradebook, and the numbers of the attempts that came with it."""
        database, digest = self._database, hashlib.sha256(data).hexdigest()
        with database.transaction():
            seen = database.rows("SELECT digest, attempts FROM gradebooks ORDER BY number")
            is_known = any(digest == known for known, _ in seen)
            if seen[-1:] != [(digest, numbers := to_json(sorted(attempts)))]:
                packed = None if is_known else zlib.compress(data)
                database.append("gradebooks", digest=digest, attempts=numbers, data=packed)

    def gradebooks(self) -> list[SeenGradebook]:
        """Return the stored gradebooks, oldest first. One that was given again can appear twice."""
        rows = self._database.rows("SELECT digest, attempts, data FROM gradebooks ORDER BY number")
        data = {digest: zlib.decompress(packed) for digest, _, packed in rows if packed}
        return [
            SeenGradebook(digest, data[digest], from_json(attempts, list[int]))
            for digest, attempts, _ in rows
        ]


def _stored_result(body: str, reading: int, intent: str) -> StoredResult:
    return StoredResult(from_json(body, Result), reading, intent)
