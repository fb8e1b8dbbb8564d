"""Work out how late a student's work is, and how many slip days it uses."""

import math
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from eigenlings.marks import asking
from eigenlings.marks.attempts import Attempt, is_about
from eigenlings.marks.decisions import WHOLE, Decision
from eigenlings.marks.policy import LatePolicy
from eigenlings.marks.reviews import ReviewItem
from eigenlings.marks.student_record import StudentRecord
from eigenlings.platforms import PLATFORMS
from eigenlings.text.printable import counted
from eigenlings.text.spreadsheets import number

_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Lateness:
    days: float | None = 0  # None if unknown
    flagged: bool = False  # whether a platform flags the work as late, without saying by how much
    is_too_late: bool = False  # past `max_days_late`
    slip_days_used: float = 0
    # The slip days left after this assignment. None if the term has no slip days, or if the number
    # is unknown.
    slip_days_left: float | None = None
    review: ReviewItem | None = None
    is_assumed: bool = False  # whether it counts as on time only because it has no date

    @property
    def cell(self) -> str:
        """Return the text for the column `late`."""
        return "yes" if self.flagged and self.days is None else number(self.days or None)

    @property
    def days_to_pay(self) -> float:
        return (self.days or 0) - self.slip_days_used


def lateness_of(record: StudentRecord, policy: LatePolicy) -> Lateness:
    """Count the days late, and apply slip days.

    The result has a review item if the number of days is unclear and could affect the points.
    """
    attempt, left = record.attempt, record.slip_days_left if policy.slip_days else None
    if attempt is None or record.is_excused or record.is_removed:
        return Lateness(slip_days_left=left)
    days, review = _days(record, attempt, policy)
    # Work that came by email after a late upload is late too.
    uploads = [attempt] if attempt.account else record.attempts[: record.attempts.index(attempt)]
    flagged = any(each.account and each.account.late for each in uploads)
    is_undated = not (attempt.account or attempt.submitted or record.decided("days", WHOLE))
    late = Lateness(days, flagged, slip_days_left=left, is_assumed=is_undated and days == 0)
    # If the course has a late plug-in, it sets the penalty, and unknown days count as on time.
    if review and (days is not None if record.plug_in else policy.costs_points):
        return replace(late, slip_days_left=None, review=review)
    if record.plug_in or not days:
        return late
    if policy.max_days_late is not None and days > policy.max_days_late:
        return replace(late, is_too_late=True)
    has_slip_days = policy.slip_days and policy.percent_a_day
    return _with_slip_days(late, record, policy) if has_slip_days else late


def _with_slip_days(late: Lateness, record: StudentRecord, policy: LatePolicy) -> Lateness:
    days, left = late.days or 0, late.slip_days_left
    if left is None:
        review = asking.about_slip_days(record)
        if not (choice := record.answer_to(review.key)):
            return replace(late, review=review)
        left = policy.slip_days if choice == "all-left" else 0
    return replace(late, slip_days_used=min(days, left), slip_days_left=max(left - days, 0))


def _days(
    record: StudentRecord, attempt: Attempt, policy: LatePolicy
) -> tuple[float | None, ReviewItem | None]:
    """Return the days late, and a review item if that number is unclear.

    A number that the instructor entered takes priority over the timestamps.
    """
    stated, extension = record.decided("days", WHOLE), record.decided("extension", WHOLE)
    if stated and _is_for(stated, attempt, record):
        if extension and stated.value and extension.first_number > stated.first_number:
            return stated.value, asking.about_a_later_extension(record, stated, extension)
        return stated.value or 0, None
    extra = _DAY * (extension.value or 0) if extension else timedelta(0)
    days, cause = _days_by_the_facts(record, attempt, extra, policy)
    if stated and (days is None or days > (stated.value or 0)):
        now = "may be later" if days is None else f"is {counted(days, 'day')} late"
        before = counted(stated.value or 0, "day")
        cause = f"Earlier work was counted as {before} late, and the new work {now}"
    return days, asking.about_the_days(record, cause) if cause else None


def _is_for(days: Decision, attempt: Attempt, record: StudentRecord) -> bool:
    """Return whether the instructor's decision on days late applies to `attempt`.

    A decision made before any work was submitted applies to the student's first attempt.
    """
    came_first = bool(days.basis and not days.basis.work)
    return is_about(days, attempt) or (came_first and attempt.digest == record.attempts[0].digest)


def _days_by_the_facts(
    record: StudentRecord, attempt: Attempt, extra: timedelta, policy: LatePolicy
) -> tuple[int | None, str]:
    """Compute the days late from timestamps and platform data, allowing the extension `extra`.

    Return the days and "", or None and the reason why the days are unknown.
    """
    platform = PLATFORMS[attempt.account.platform] if attempt.account else None
    due = policy.due and _moved(policy.due, extra, policy)
    if attempt.late_by is not None:
        return _days_by_the_platform(attempt, attempt.late_by, extra, policy), ""
    if platform and platform.dates_work_in_gradebook:
        return None, (
            f"Only {platform.title}'s worksheet says whether work is late, and no worksheet "
            "given to --gradebook describes this work"
        )
    if platform and platform.flags_late_work and attempt.account:
        cause = f"{platform.title} says that the work is late, but not by how much"
        return (None, cause) if attempt.account.late else (0, "")
    if attempt.submitted and due:
        return days_late(attempt.submitted, due, policy), ""
    if attempt.submitted:
        return None, "The settings have a late policy, but no `due`"
    if platform:
        return None, f"The time of the work in {platform.title}'s download cannot be read"
    return _days_of_undated_work(record, attempt, due, policy)


def _days_of_undated_work(
    record: StudentRecord, attempt: Attempt, due: datetime | None, policy: LatePolicy
) -> tuple[int | None, str]:
    # The work was handed in before the kit first saw it.
    if due and not days_late(attempt.first_seen, due, policy):
        return 0, ""
    if any(each.account or each.submitted for each in record.attempts):
        return None, "This work has no date, and replaces work that had one"
    if due and not attempt.in_first_run:
        return None, "This work has no date, and arrived in a later run, after the due date"
    return 0, ""


def _days_by_the_platform(
    attempt: Attempt, late_by: timedelta, extra: timedelta, policy: LatePolicy
) -> int:
    """Compute the days late from the delay `late_by` that the platform reports.

    The platform measures that delay from the student's individual due date.
    """
    if attempt.submitted:
        submitted = _zoned(attempt.submitted, policy).astimezone(UTC)
    else:
        submitted = (policy.due or attempt.first_seen).astimezone(UTC) + late_by
    return days_late(submitted, _moved(submitted - late_by, extra, policy), policy)


def days_late(submitted: datetime, due: datetime, policy: LatePolicy) -> int:
    """Count the days since `due`, rounded up. With a time zone, days follow its local clock."""
    submitted = _zoned(submitted, policy)
    grace = timedelta(minutes=policy.grace_minutes)
    if submitted.astimezone(UTC) - due.astimezone(UTC) <= grace:
        return 0
    return max(math.ceil(days_between(due, submitted, policy)), 1)


def days_between(start: datetime, end: datetime, policy: LatePolicy) -> float:
    """Return the days from `start` to `end`, by the local clock if there is a time zone."""
    zone = ZoneInfo(policy.time_zone) if policy.time_zone else UTC
    # Within one time zone, Python subtracts wall-clock times and ignores daylight saving changes.
    return (end.astimezone(zone) - start.astimezone(zone)) / _DAY


def _moved(due: datetime, extra: timedelta, policy: LatePolicy) -> datetime:
    return (due.astimezone(ZoneInfo(policy.time_zone)) if policy.time_zone else due) + extra


def _zoned(time: datetime, policy: LatePolicy) -> datetime:
    if time.tzinfo:
        return time
    if policy.time_zone:
        return time.replace(tzinfo=ZoneInfo(policy.time_zone))
    return time.replace(tzinfo=policy.due.tzinfo if policy.due else UTC)
