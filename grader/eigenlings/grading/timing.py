"""Work out how late each student's work is, or why a penalty cannot be taken off it yet."""

from collections.abc import Sequence
from dataclasses import replace

from eigenlings.content.assignment import Assignment
from eigenlings.grading.roster import Roster
from eigenlings.marks.final import Lateness
from eigenlings.marks.lateness import days_late
from eigenlings.platforms import PLATFORMS, Account
from eigenlings.reports.gradebooks import PlatformSheet


def percent_a_day(assignment: Assignment) -> float | None:
    """The penalty that the kit itself takes off."""
    return None if assignment.platform_late_policy else assignment.late_percent_a_day


def lateness_of(
    student: str, roster: Roster, sheets: Sequence[PlatformSheet], assignment: Assignment
) -> Lateness:
    """As the platforms have it. A plain folder or zip, which has no time, is on time."""
    account = roster.accounts[student]
    late = _in_download(account, assignment) if account else Lateness()
    for sheet in [] if account and account.came_separately else sheets:
        if sheet.platform.dates_work_in_gradebook and sheet.rows_of[student]:
            late = _in_gradebook(student, roster, sheet)
    if late.flagged and late.doubt and not assignment.platform_late_policy:
        instead = "If the platform takes off the penalty, set platform_late_policy = true instead."
        return replace(late, doubt=f"{late.doubt} {instead}")
    return late


def _in_download(account: Account, assignment: Assignment) -> Lateness:
    platform = PLATFORMS[account.platform]
    if account.came_separately:
        return _unknown(f"This work did not come through {platform.title}", account.late)
    if platform.dates_work_in_gradebook:
        cause = f"Only {platform.title}'s worksheet says whether the work is late"
        return _unknown(cause, mend="Add --gradebook with one that has this student's row")
    if platform.flags_late_work:
        cause = f"{platform.title} says that the work is late, but not by how much"
        return _unknown(cause, flagged=True) if account.late else Lateness()
    if not account.submitted:
        return _unknown(f"The time of the work in {platform.title}'s download cannot be read")
    if not assignment.due:
        return _unknown("The settings have a late penalty, but no due date", mend="Set `due`")
    return Lateness(days_late(account.submitted, assignment.due))


def _in_gradebook(student: str, roster: Roster, sheet: PlatformSheet) -> Lateness:
    assert sheet.book
    said = [sheet.book.days_late[id] for id in sheet.rows_of[student] & sheet.book.days_late.keys()]
    if not (said and sheet.describes(student, roster.digest_of_work(student))):
        cause = f"This work is newer than {sheet.platform.title}'s worksheet, and may be late"
        return _unknown(cause, mend="Download the worksheet again and give it to --gradebook")
    if not (days := [each for each in said if each is not None]):
        return _unknown("Its status in the worksheet has a time, in words that are not English")
    return Lateness(min(days))


def _unknown(cause: str, flagged: bool = False, mend: str = "") -> Lateness:
    give = f"{mend}, or give" if mend else "Give"
    return Lateness(None, flagged, f"{cause}. {give} days_late in adjustments.csv (0 for none).")
