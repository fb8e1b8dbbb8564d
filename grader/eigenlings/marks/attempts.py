"""Describe a student's attempts, and choose which attempt is graded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone

from eigenlings.marks.decisions import Basis, Decision, last_of
from eigenlings.platforms import Account

_WESTMOST, _EASTMOST = timezone(timedelta(hours=-12)), timezone(timedelta(hours=14))


@dataclass(frozen=True)
class FileChoice:
    """A set of submitted files, from which the instructor must choose the one to grade."""

    key: str
    reason: str
    paths: tuple[str, ...]


@dataclass(frozen=True)
class Reading:
    """A summary of the modules and written answers that were found in an attempt's files."""

    modules: tuple[str, ...] = ()  # the modules that the kit looked for
    parts: Mapping[str, str] = field(default_factory=dict)  # digests, by module or question
    blank: tuple[str, ...] = ()  # the written questions that have no answer
    file_choices: tuple[FileChoice, ...] = ()
    number: int = 0


@dataclass(frozen=True)
class Attempt:
    """One version of the work of a student or group."""

    submitter: str  # the student or group name on the upload
    digest: str
    first_seen: datetime
    in_first_run: bool = True
    account: Account | None = None
    submitted: datetime | None = None  # may have no time zone
    # How late the attempt is, if a platform's gradebook says so. Zero means on time.
    late_by: timedelta | None = None
    reading: Reading = Reading()
    number: int = 0  # attempts are numbered in the order in which the kit first saw them

    def part(self, task: str) -> str:
        """Return the digest of the module or the written answer that a task is about."""
        parts = self.reading.parts
        return parts.get(task) or parts.get(task.partition(".")[0]) or self.digest

    def is_older_than(self, other: "Attempt") -> bool:
        """Return whether timestamps or upload ids show that this attempt came before `other`."""
        if self.submitted and other.submitted and self.submitted != other.submitted:
            return _is_before(self.submitted, other.submitted)
        own, theirs = self.account, other.account
        if not (own and theirs and own.platform == theirs.platform):
            return False
        return bool(own.upload_id and theirs.upload_id and own.upload_id < theirs.upload_id)


def _is_before(one: datetime, other: datetime) -> bool:
    """Return whether `one` is certainly earlier than `other`.

    If only one of the two has a time zone, `one` must be earlier for every possible missing zone.
    """
    if bool(one.tzinfo) == bool(other.tzinfo):
        return one < other
    return one.replace(tzinfo=one.tzinfo or _WESTMOST) < other.replace(
        tzinfo=other.tzinfo or _EASTMOST
    )


def counted_attempt(attempts: Sequence[Attempt], decisions: Sequence[Decision]) -> Attempt | None:
    """Return the attempt to grade: the one that the instructor chose, or else the latest."""
    choice = last_of(decisions, "attempt")
    chosen = (each for each in attempts if choice and str(each.number) == choice.choice)
    return next(chosen, None) or latest_attempt(attempts)


def latest_attempt(attempts: Sequence[Attempt]) -> Attempt | None:
    """Return the latest attempt by the platform's time or upload id, or else by arrival."""
    latest: Attempt | None = None
    for position, attempt in enumerate(attempts):
        earlier = attempts[:position]
        if any(attempt.is_older_than(other) for other in earlier):
            # If this older attempt has the same files as `latest`, use the earlier date.
            if latest and latest.digest == attempt.digest:
                latest = attempt
        elif not _is_dated(attempt):
            if all(other.digest != attempt.digest for other in earlier):
                latest = attempt
        elif not (latest and _repeats(attempt, latest)):
            latest = attempt
    return latest


def _repeats(attempt: Attempt, latest: Attempt) -> bool:
    """Return whether `attempt` only resubmits the files of `latest`.

    In that case `latest` is still graded, with its earlier date. The exception is when the platform
    flags `latest` as late but not `attempt`: then this function returns False.
    """
    was_late, is_late = (bool(each.account and each.account.late) for each in (latest, attempt))
    return latest.digest == attempt.digest and _is_dated(latest) and was_late <= is_late


def _is_dated(attempt: Attempt) -> bool:
    return bool(attempt.submitted or (attempt.account and attempt.account.upload_id))


def rivals_of(latest: Attempt, attempts: Sequence[Attempt]) -> list[Attempt]:
    """Return `latest`, and every attempt with different files that could also be the latest.

    An attempt could be the latest if it is not known to be older, and either it was new in the same
    run as `latest`, or exactly one of the two timestamps has a time zone.
    """
    together = [each for each in attempts if each.first_seen == latest.first_seen]
    known = {each.digest for each in attempts if each.number < together[0].number}
    others = [each for each in together if each.digest not in known]
    others += [each for each in attempts if _lacks_a_zone_to_compare(each, latest)]
    undecided = [each for each in others if not each.is_older_than(latest)]
    return list({each.digest: each for each in [*undecided, latest]}.values())


def _lacks_a_zone_to_compare(one: Attempt, other: Attempt) -> bool:
    if not (one.submitted and other.submitted):
        return False
    return bool(one.submitted.tzinfo) != bool(other.submitted.tzinfo)


def is_about(decision: Decision, attempt: Attempt | None) -> bool:
    """Return whether the part of the work that a decision is about is unchanged."""
    basis = decision.basis or Basis()
    if attempt is None or basis.work == attempt.digest:
        return True
    return bool(basis.part) and basis.part == attempt.part(decision.task)
