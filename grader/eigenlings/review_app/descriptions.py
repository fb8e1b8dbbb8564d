"""Describe decisions, attempts and kinds of review item in text for the instructor."""

from datetime import datetime
from zoneinfo import ZoneInfo

from eigenlings.grading.markbook import Markbook
from eigenlings.marks.decisions import BONUS, FINAL, WHOLE, Decision
from eigenlings.marks.task_marks import mark_given_by
from eigenlings.text.printable import counted, listed
from eigenlings.text.spreadsheets import number

# A kind that is not listed here is shown as its capitalised id.
KIND_TITLES = {
    "files": "Which file to grade",
    "conflict": "A merge conflict",
    "overlooked": "Work may be in another file",
    "unreadable": "A file cannot be read",
    "unread": "The submission cannot be read",
    "ungraded": "Not graded yet",
    "data": "A data file is too large",
    "packages": "A package is missing",
    "versions": "Other library versions",
    "late": "How late the work is",
    "slip": "Slip days",
    "changed": "Work changed after a mark",
    "modules": "Modules changed after a mark",
    "rubric": "A rubric item is gone",
    "attempt": "Which attempt counts",
    "gradebook": "A mark in the gradebook",
    "sheet": "An edited sheet",
    "row": "A row of adjustments.csv",
    "bad-row": "A row that cannot be read",
    "student": "Who the student is",
    "markers": "Markers disagree",
    "upgrade": "An upgrade lowers a mark",
    "deleted": "A deleted result",
    "problems": "Problems may be another student's version",
    "id": "An unknown id",
    "key": "The key to the problems is missing",
    "arguments": "A function could not be checked",
    "tests": "The tests could not judge the work",
    "penalty": "A late penalty from nbgrader",
    "earlier": "A mark from an earlier release",
}
_TOTALS = {WHOLE: "the whole submission", FINAL: "the final mark"}


def kind_title(kind: str) -> str:
    return KIND_TITLES.get(kind, kind.capitalize())


def describe(book: Markbook, decision: Decision) -> str:
    """Say what was decided, without its reason, as in "2 of 3 for ex1.f"."""
    value, task = decision.value or 0, decision.task
    match decision.kind:
        case "mark":
            return _mark(book, decision)
        case "excusal":
            return "Excused"
        case "days":
            return f"Counted as {counted(value, 'day')} late" if value else "Counted as on time"
        case "extension":
            return f"An extension of {counted(value, 'day')}"
        case "comment":
            return f"A comment on {task}" if task else "A comment"
        case "attempt":
            return _attempt(book, decision)
        case "removal":
            return "Taken out of the class"
        case "file":
            return f"The file {decision.choice} is graded"
        case "answer":
            return f"A review item was answered with `{decision.choice}`"
        case "credit":
            return f"`{task}` keeps {number(100 * value)}% of a task's points"
        case "rubric":
            return f"The item `{decision.choice}` of {task} is worth {counted(value, 'point')}"
        case "dismissal":
            return f"A similar pair was dismissed: {decision.choice}"
        case "withdrawal":
            ended = [describe(book, book.log.by_id[id]) for id in decision.ends]
            return f"Withdrawn: {listed(ended, 3)}" if ended else "Nothing was changed"


def _mark(book: Markbook, decision: Decision) -> str:
    points, out_of = decision.value, decision.out_of
    if decision.task == BONUS:
        return f"A bonus of {counted(points or 0, 'point')}"
    if decision.items and decision.task in book.policy.scheme:
        given = mark_given_by(decision, book.policy)
        points, out_of = given.points, given.max_points
    share = number(points) + (f" of {number(out_of)}" if out_of is not None else "")
    items = f" ({', '.join(decision.items)})" if decision.items else ""
    origin = f", from {decision.choice}" if decision.is_adopted else ""
    return f"{share} for {_TOTALS.get(decision.task, decision.task)}{items}{origin}"


def _attempt(book: Markbook, decision: Decision) -> str:
    students = book.facts.find(decision.student)
    numbers = [str(each.number) for each in book.facts.attempts_of(students[0])] if students else []
    if decision.choice not in numbers:
        return "Another attempt counts"
    return f"Attempt {numbers.index(decision.choice) + 1} counts"


def when(book: Markbook, time: datetime | None) -> str:
    """Format a time in the course's time zone.

    If the course has none, use the due date's time zone, and then this machine's.
    """
    if time and time.tzinfo:
        zone, due = book.assignment.time_zone, book.assignment.due
        time = time.astimezone(ZoneInfo(zone) if zone else due.tzinfo if due else None)
    return f"{time.day} {time:%b %Y, %H:%M}" if time else ""
