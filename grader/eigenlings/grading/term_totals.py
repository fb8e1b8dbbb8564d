"""Read the final marks of a term's output folders, and write the sheet of totals."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from eigenlings.atomic import first_free, write_atomically
from eigenlings.errors import UsageError
from eigenlings.grading.markbook import Markbook
from eigenlings.grading.output_folder import has_marks
from eigenlings.grading.publishing import Inputs, told_marks
from eigenlings.grading.update import locked_markbook, update
from eigenlings.reports.totals_sheet import AssignmentMarks, totals_sheet
from eigenlings.text.printable import one_line


def marks_in_folder(path: Path) -> tuple[AssignmentMarks, list[str]]:
    """Return an output folder's final marks, and a list of messages for the instructor.

    If the folder's outputs are out of date, they are regenerated first, and the messages report
    that update. Otherwise the list is empty.
    """
    with locked_markbook(path) as book:
        inputs = Inputs(book)
        found = marks_in_book(book)
        present = {
            student: mark for student, mark in found.marks.items() if mark.status != "absent"
        }
        if present == told_marks(book) and not inputs.are_new:
            return found, []
        _, lines = update(book, inputs)
        first = one_line(f"{path} has been brought up to date.")
        return marks_in_book(book), [first, *lines]


def marks_in_book(book: Markbook) -> AssignmentMarks:
    marks = {
        student: mark.summary
        for student, mark in book.marks().items()
        if mark.status != "absent" or not book.record_before_grading(student).is_removed
    }
    name, facts = book.assignment.name, book.facts
    return AssignmentMarks(
        name, book.policy.max_points, facts.class_list, marks, facts.lists.roster
    )


def write_totals(path: Path, sources: Sequence[tuple[Path, AssignmentMarks]]) -> list[str]:
    """Write the totals, and back up any earlier sheet."""
    # Assignments with the same name are named after their folders.
    times = Counter(marks.name for _, marks in sources)
    assignments = [
        marks if times[marks.name] == 1 else replace(marks, name=folder.resolve().name)
        for folder, marks in sources
    ]
    for name, count in Counter(marks.name for marks in assignments).items():
        if count > 1:
            raise UsageError(f"{name} is given {count} times; give each assignment once")
    sheet, lines = totals_sheet(assignments)
    if path.is_dir() or has_marks(path.parent):
        raise UsageError(
            f"cannot write the totals to {path}; name a file outside the output folders"
        )
    if path.exists() and path.read_bytes() != sheet:
        kept = path.rename(first_free(lambda number: path.with_stem(f"{path.stem}.{number}")))
        lines.append(f"The earlier {path.name} is kept as {kept}.")
    write_atomically(path, sheet)
    return [*map(one_line, lines), f"Totals: {path}"]
