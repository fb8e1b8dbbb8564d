"""Bring an output folder up to date with its ledger and its settings."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from eigenlings.content.assignment import Assignment
from eigenlings.errors import KitError
from eigenlings.grading import remarks
from eigenlings.grading.held import held_assignment, hold_class_lists
from eigenlings.grading.judging import grade_work
from eigenlings.grading.markbook import Markbook
from eigenlings.grading.output_folder import has_marks, locked_ledger
from eigenlings.grading.publishing import Inputs, Published, publish
from eigenlings.grading.slip_days import is_in_its_place, note_slip_days, sharing_slip_days
from eigenlings.text.printable import one_line


@contextlib.contextmanager
def locked_markbook(
    path: Path, assignment: Assignment | None = None, wait: float = 0
) -> Iterator[Markbook]:
    """Lock an existing output folder, and yield its markbook with the current settings."""
    with locked_ledger(path, wait=wait, asked=assignment) as ledger:
        assignment = assignment or held_assignment(path, ledger)
        hold_class_lists(ledger, assignment)
        yield Markbook(path, ledger, assignment)


def update(book: Markbook, inputs: Inputs | None = None) -> tuple[Published, list[str]]:
    """Grade any work that has no result, and write the outputs. Also return the messages."""
    trouble = []
    try:
        grade_work(book, book.labels, recheck=False)
    except KitError as error:  # the work stays under review, and the other marks go on
        trouble = [f"Some work could not be graded: {error}"]
    published, lines = finish(book, inputs)
    return published, [*map(one_line, trouble), *lines]


def finish(book: Markbook, inputs: Inputs | None = None) -> tuple[Published, list[str]]:
    """Write the outputs, and update later assignments whose remaining slip days have changed.

    Pass `inputs` if the folder's edited files have already been imported.
    """
    published = publish(book, inputs or Inputs(book))
    lines = [
        *remarks.on_changes(published.changes),
        *_update_later_assignments(book),
        *remarks.on_reviews(published.reviews, book.path),
        *published.warnings,
        *published.on_files,
    ]
    return published, list(map(one_line, lines))


def _update_later_assignments(book: Markbook) -> list[str]:
    lines: list[str] = []
    _, later = sharing_slip_days(book.assignment) if is_in_its_place(book) else ([], [])
    for each in later:
        if not (each.out and has_marks(each.out)):
            continue
        try:
            with locked_ledger(each.out) as ledger:
                other = Markbook(each.out, ledger, held_assignment(each.out, ledger))
                note_slip_days(other)
                if other.is_stale():
                    published = publish(other, Inputs(other, with_slip_days=False))
                    lines += remarks.on_changes(published.changes, f" in {each.name}")
        except KitError as error:
            lines.append(f"The slip days of {each.name} may be out of date: {error}")
    return lines
