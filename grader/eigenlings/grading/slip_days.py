"""Track the slip days (late days without a penalty) that each student uses in a term.

The assignments in one settings file share these days, but each assignment has its own ledger.
"""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from eigenlings.content.assignment import Assignment
from eigenlings.content.settings import read_settings
from eigenlings.grading.course_settings import course_settings_in
from eigenlings.grading.markbook import SLIP_DAYS, Markbook
from eigenlings.grading.output_folder import has_marks, open_ledger
from eigenlings.marks.lateness import lateness_of
from eigenlings.marks.policy import late_policy_of
from eigenlings.students import Person, match_term


def sharing_slip_days(assignment: Assignment) -> tuple[list[Assignment], list[Assignment]]:
    """Return the other assignments that use slip days, as two lists: due earlier, and due later."""
    if not (assignment.settings_file and assignment.slip_days):
        return [], []
    listed = read_settings(assignment.settings_file, assignment.curriculum).assignments
    # Those with the same due date, or with none, stay in the order of the file.
    term = sorted({**listed, assignment.name: assignment}.values(), key=_due)
    place = [each.name for each in term].index(assignment.name)
    earlier, later = term[:place], term[place + 1 :]
    return list(filter(_uses_slip_days, earlier)), list(filter(_uses_slip_days, later))


def _due(assignment: Assignment) -> datetime:
    due = assignment.due
    if assignment.out and has_marks(assignment.out):
        with contextlib.closing(open_ledger(assignment.out)) as ledger:
            if course := course_settings_in(ledger):
                due = course.due_under(assignment)
    return due or datetime.max.replace(tzinfo=UTC)


def _uses_slip_days(assignment: Assignment) -> bool:
    return bool(assignment.slip_days and late_policy_of(assignment).percent_a_day)


def note_slip_days(book: Markbook) -> list[str]:
    """Store the slip days that each student has left before this assignment. Return remarks."""
    if not book.assignment.settings_file:
        return []
    earlier, later = sharing_slip_days(book.assignment)
    remarks, books = [], []
    with contextlib.ExitStack() as stack:
        for each in earlier:
            if each.out and has_marks(each.out):
                ledger = stack.enter_context(contextlib.closing(open_ledger(each.out)))
                books.append(Markbook(each.out, ledger, each))
            else:
                remarks.append(f"{each.name} has no marks in {each.out}, so it uses no slip days.")
        left = _slip_days_left(books, book) if books else {}
    if left or book.ledger.recall(SLIP_DAYS, dict[str, float | None]):
        book.ledger.remember(SLIP_DAYS, left)
        book.read_notes()
    if later and not is_in_its_place(book):
        remarks.append(
            f"Later assignments look in {book.assignment.out} for the slip days used in "
            f"{book.assignment.name}, but this run wrote to {book.path}. To use this run's marks "
            f"instead, set the assignment's `out` to {book.path} in the settings."
        )
    return remarks


def is_in_its_place(book: Markbook) -> bool:
    """Return whether the markbook's folder is the assignment's `out` folder in the settings."""
    return book.assignment.out is not None and book.assignment.out.resolve() == book.path.resolve()


def _slip_days_left(earlier: Sequence[Markbook], book: Markbook) -> dict[str, float | None]:
    name, allowance = book.assignment.name, book.assignment.slip_days
    classes = {each.assignment.name: each.facts.class_list for each in [*earlier, book]}
    people = [each for each in match_term(classes, book.facts.lists.roster) if name in each.labels]
    # If an earlier assignment shares no student with this one, it must use other ids.
    are_matched = all(
        not each.students or any(each.assignment.name in person.labels for person in people)
        for each in earlier
    )
    left = {}
    for person in people:
        spent = _spent(person, earlier) if are_matched and not person.is_unclear else None
        if spent != 0:
            left[person.labels[name]] = None if spent is None else max(allowance - spent, 0)
    return left


def _spent(person: Person, books: Sequence[Markbook]) -> float | None:
    """Return how many slip days a student has used in `books`, or None if that is not yet known."""
    spent: float | None = 0
    for book in books:
        if student := person.labels.get(book.assignment.name):
            policy = late_policy_of(book.assignment)
            left = None if spent is None else max(policy.slip_days - spent, 0)
            record = replace(book.record_before_grading(student), slip_days_left=left)
            late = lateness_of(record, policy)
            if spent is not None and left:
                spent = None if late.slip_days_left is None else spent + late.slip_days_used
    return spent
