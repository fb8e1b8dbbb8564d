"""Write every output of a folder from its ledger."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from eigenlings.grading import adjustments_file, remarks
from eigenlings.grading.adjustments import Adjustments
from eigenlings.grading.answer_cards import write_marking_pages
from eigenlings.grading.edited_sheets import note_grades, take_edited_sheets
from eigenlings.grading.exports import PlatformExport, platforms_of
from eigenlings.grading.held import on_unused_settings
from eigenlings.grading.markbook import LAST_UPDATE, LastUpdate, Markbook
from eigenlings.grading.markers import take_markers_files
from eigenlings.grading.similarity_report import write_similarity
from eigenlings.grading.slip_days import note_slip_days
from eigenlings.grading.student_pages import feedback_for, feedback_name, students_files
from eigenlings.ledger.output_files import OutputFiles
from eigenlings.marks.final import FinalMark
from eigenlings.marks.results import Final
from eigenlings.marks.reviews import ReviewItem
from eigenlings.reports import grades, reviews_csv
from eigenlings.reports.changed_marks import MarkChange, changes
from eigenlings.reports.class_page import overview_page
from eigenlings.reports.tally import Tally
from eigenlings.text.spreadsheets import to_csv

_TOLD = "(final marks)"  # the name under which the ledger keeps the marks that were last reported


@dataclass(frozen=True)
class Published:
    marks: Mapping[str, FinalMark]  # of every student, including absent students
    reviews: Sequence[ReviewItem]
    changes: Sequence[MarkChange]
    warnings: Sequence[str]  # what the instructor should check before an upload
    on_files: Sequence[str]  # where the outputs are


class Inputs:
    """Imports the edits to the output folder's files, and the slip days left, into the ledger."""

    def __init__(self, book: Markbook, with_slip_days: bool = True) -> None:
        last_decision = book.log.last_number
        self.remarks = on_unused_settings(book)
        if with_slip_days:
            self.remarks += note_slip_days(book)
        self.files = OutputFiles(book.path, book.ledger.outputs)
        self.adjustments = Adjustments(book, self.files)
        self.adjustments.take()
        self.remarks += [*self.adjustments.remarks, *take_markers_files(book)]
        take_edited_sheets(book, self.files)
        self.are_new = book.log.last_number != last_decision or book.is_stale()


def publish(book: Markbook, inputs: Inputs) -> Published:
    """Write all the output files. The caller must hold the folder's lock.

    If the process is interrupted, no data is lost.
    """
    files = inputs.files
    marks = book.marks()
    present = [mark for mark in marks.values() if mark.status != "absent"]
    open_items = book.reviews(present)

    inputs.adjustments.write()
    rows = grades.grades_rows(present, book.policy.scheme)
    note_grades(book, rows)
    files.write(grades.FILE_NAME, to_csv(rows))
    files.write(reviews_csv.FILE_NAME, reviews_csv.reviews_sheet(open_items))
    files.write_views(students_files(book, marks))
    names = [grades.FILE_NAME, adjustments_file.FILE_NAME, reviews_csv.FILE_NAME]

    def page_for(students: Sequence[str]) -> str:
        if len(students) == 1 and (page := files.as_written(feedback_name(students[0]))):
            return page.decode()
        return feedback_for(book, [marks[student] for student in students])

    written, on_files = write_marking_pages(book, marks, files)
    names += written
    for platform in platforms_of(book):
        written, lines = PlatformExport(book, platform, marks, page_for).write(files)
        names += written
        on_files += lines
    warnings = [*inputs.remarks, *remarks.on_the_class(book, present)]
    written, lines = write_similarity(book, marks, files)
    names += written
    warnings += lines

    told = told_marks(book)  # a student's label may have changed since
    changed = changes(
        {s: told[old] for old in told for s in book.facts.find(old) or [old]}, present
    )
    tally = Tally(book.policy, present)
    page = overview_page(book.assignment.name, tally, open_items, names, changed, warnings)
    files.write("index.html", page)
    files.remove_the_rest()
    note_as_told(book, {mark.student: mark.summary for mark in present})
    on_files += [f"Marks: {book.path / grades.FILE_NAME}", f"Report: {book.path / 'index.html'}"]
    return Published(marks, open_items, changed, [*warnings, *files.remarks], on_files)


def told_marks(book: Markbook) -> dict[str, Final]:
    """Return the marks as they were when the outputs were last written in full."""
    return book.ledger.outputs.sheet_rows(_TOLD, Final)


def note_as_told(book: Markbook, marks: Mapping[str, Final]) -> None:
    """Record the marks that were reported to the instructor.

    Call this last. If the run is killed before then, the next run reports the changes again.
    """
    with book.ledger.transaction():
        book.ledger.outputs.add_sheet(_TOLD, marks)
        last = LastUpdate(book.facts.last_attempt, dict(book.policy.scheme))
        book.ledger.remember(LAST_UPDATE, last)
