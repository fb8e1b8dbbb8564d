"""Store an old folder's work and results as attempts."""

import itertools
import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from eigenlings.content.assignment import Assignment
from eigenlings.grading.receiving import reading_of
from eigenlings.ledger import Ledger
from eigenlings.ledger.work import StoredResult
from eigenlings.marks.attempts import Attempt, Reading
from eigenlings.marks.decisions import token
from eigenlings.migration.old_folder import OldFolder, OldHandIn
from eigenlings.platforms import PLATFORMS, Account

CARRIED = "carried-attempts"  # ledger entry: the number of the last migrated attempt


def unknown_work(student: str) -> str:
    """Return a placeholder digest for a submission that the old folder did not keep."""
    return token("work that was not kept", student)


def store_work(old: OldFolder, ledger: Ledger, assignment: Assignment, intent: str) -> None:
    # Give each attempt a different time. Attempts with the same time are treated as competing
    # uploads, but these came one after another.
    start = datetime.now(UTC) - timedelta(minutes=1)
    times = (start + timedelta(microseconds=n) for n in itertools.count())
    platform = None if old.has_record else _only_platform(old)
    counted = {}
    for student in old.results:
        hand_in = old.hand_in(student)
        account = _account(hand_in) or _account_by_label(old, student, platform)
        submission = hand_in.submission and replace(hand_in.submission, student=student)
        digest = submission.digest if submission else unknown_work(student)
        for earlier, its_account in _replaced_versions(hand_in, digest, account):
            attempt = Attempt(student, earlier, next(times), account=its_account)
            ledger.work.add_attempt(attempt, None)
        if submission:
            read_for = replace(assignment, chosen_modules=hand_in.modules)
            reading = reading_of(submission, read_for)
        else:
            reading = Reading(tuple(assignment.modules), blank=_blank_answers(old, student))
        account = None if hand_in.came_by_email else account
        submitted = account.submitted if account else None
        attempt = Attempt(student, digest, next(times), True, account, submitted, reading=reading)
        counted[ledger.work.add_attempt(attempt, submission)] = old.results[student]
    for attempt in ledger.work.attempts():
        if result := counted.get(attempt.number):
            result = replace(result, final=None, fingerprint=None, versions=_versions(old))
            ledger.work.add_result(
                attempt, "", StoredResult(result, attempt.reading.number, intent)
            )
    ledger.remember(CARRIED, max(counted, default=0))


def _versions(old: OldFolder) -> dict[str, str]:
    return {"eigenlings": "0.1" if old.is_format_1 else "0.2"}


def _replaced_versions(
    hand_in: OldHandIn, digest: str, account: Account | None
) -> list[tuple[str, Account | None]]:
    """Return the digest and account of each replaced version of a submission.

    They are stored as earlier attempts, so that an old version is not later taken for new work.
    """
    digests = list({each: None for _, each in hand_in.replaced if each != digest})
    if not (account and hand_in.came_by_email):
        is_undated = account and not (account.upload_id or account.submitted)
        return [(each, account if is_undated else None) for each in digests]
    # The account belongs to the last platform upload before the emailed work.
    *earlier, last = digests or [token("the upload before", digest)]
    return [*((each, None) for each in earlier), (last, account)]


def _account(hand_in: OldHandIn) -> Account | None:
    if not (account := hand_in.platform_account):
        return None
    if account.platform == "blackboard":
        return replace(account, ids=(account.name,))
    if account.platform != "canvas" or not account.reference:
        return account
    # Canvas's feedback has to be in the format of the student's own file.
    sources = hand_in.submission.sources.values() if hand_in.submission else []
    files = {source.origin for source in sources}
    is_alone = len(files) == 1 and hand_in.submission and not hand_in.submission.notes
    name = files.pop().partition("/")[0] if is_alone and not hand_in.came_by_email else ""
    return replace(account, upload_id=int(account.reference), file_name=name)


def _only_platform(old: OldFolder) -> str | None:
    used = [
        name
        for name in PLATFORMS
        if any((old.path / f"{name}{end}").exists() for end in (".csv", "-feedback.zip"))
    ]
    return used[0] if len(used) == 1 else None


def _account_by_label(old: OldFolder, student: str, platform: str | None) -> Account | None:
    """Rebuild an account from a label, which has the name and the id from the download."""
    late = old.grades.get(student, {}).get("late") == "yes"
    if platform == "blackboard":
        return Account(platform, student, student, ids=(student,))
    if platform and (match := re.fullmatch(r"(.+)_(\d+(?:-\d+)?)", student)):
        return Account(platform, match[1], match[2], late)
    return None


def _blank_answers(old: OldFolder, student: str) -> tuple[str, ...]:
    cells = old.grades.get(student, {})
    return tuple(id for id, cell in cells.items() if id.endswith(".written") and cell == "0")
