"""Show what an upload will change, and serve the sheet and the feedback for it."""

import contextlib
import io
from collections.abc import Iterator, Mapping, Sequence

from flask import Blueprint, abort, current_app, redirect, request, send_file, url_for
from werkzeug import Response

from eigenlings.grading.exports import PlatformExport, platforms_of
from eigenlings.grading.feedback_zips import zipped
from eigenlings.grading.markbook import Markbook
from eigenlings.grading.student_pages import feedback_for, feedback_name, students_files
from eigenlings.ledger.output_files import OutputFiles
from eigenlings.marks.final import FinalMark
from eigenlings.platforms import filled_sheet
from eigenlings.reports import grades
from eigenlings.review_app.form_state import require_unchanged, state_of
from eigenlings.review_app.output_writer import Outputs
from eigenlings.review_app.web import render, the_desk
from eigenlings.text.spreadsheets import to_csv

views = Blueprint("upload", __name__)
_SECONDS_TO_WAIT = 10  # for a `grade` that is running


@views.get("/upload")
def page() -> str:
    desk = the_desk()
    book, marks = desk.book, desk.marks()
    pages = _Pages(book, marks)
    return render(
        "upload.html",
        uploads=[
            PlatformExport(book, platform, marks, pages.page_for) for platform in platforms_of(book)
        ],
        ready=sum(mark.status == "graded" for mark in marks.values()),
        waiting=[mark for mark in marks.values() if mark.status in ("needs_review", "pending")],
        state=state_of(book, _about(marks)),
    )


@views.post("/upload/files")
def read_files() -> Response:
    """Import the folder's edited sheets and markers' files, and write the outputs now."""
    _outputs().update(_SECONDS_TO_WAIT)
    return redirect(url_for("upload.page"), 303)


@views.post("/upload/grades")
def grades_sheet() -> Response:
    with _as_previewed() as (book, marks):
        present = [mark for mark in marks.values() if mark.status != "absent"]
        return _download(grades.FILE_NAME, to_csv(grades.grades_rows(present, book.policy.scheme)))


@views.post("/upload/feedback")
def all_pages() -> Response:
    with _as_previewed() as (book, marks):
        pages, graded = _Pages(book, marks), [s for s in marks if marks[s].status == "graded"]
        contents = {feedback_name(each): pages.page_for([each]).encode() for each in graded}
        return _download("feedback.zip", zipped(contents))


@views.post("/upload/<platform>/sheet")
def platform_sheet(platform: str) -> Response:
    with _as_previewed() as (book, marks):
        upload = _upload(book, platform, marks)
        if not upload.gradebook:
            abort(404, "There is no gradebook to fill in.")
        return _download(upload.sheet_name, filled_sheet(upload.gradebook, upload.cells))


@views.post("/upload/<platform>/feedback")
def platform_pages(platform: str) -> Response:
    """Serve the platform's feedback zip, and record its pages as sent."""
    only_unsent = request.form.get("choice") != "all"
    with _as_previewed() as (book, marks):
        feedback = _upload(book, platform, marks).feedback
        if not (content := feedback.content(only_unsent)):
            raise ValueError(
                "there is no unsent feedback; to download all the feedback, reload this page first"
            )
        feedback.note_as_sent()
    _outputs().note_a_change()
    return _download(feedback.name if only_unsent else feedback.full_name, content)


@contextlib.contextmanager
def _as_previewed() -> Iterator[tuple[Markbook, Mapping[str, FinalMark]]]:
    """Update the outputs. Refuse if the marks have changed since the page was shown."""
    with _outputs().up_to_date(_SECONDS_TO_WAIT) as (book, published):
        require_unchanged(book, request.form["state"], _about(published.marks), book.labels)
        yield book, published.marks


def _outputs() -> Outputs:
    """Return the output writer without locking the `Desk`, so that other tabs need not wait."""
    outputs: Outputs = current_app.extensions["desk"].outputs
    return outputs


def _about(marks: Mapping[str, FinalMark]) -> object:
    return [(student, mark.summary) for student, mark in marks.items()]


def _upload(book: Markbook, platform: str, marks: Mapping[str, FinalMark]) -> PlatformExport:
    if platform not in platforms_of(book):
        abort(404, "No work came from that platform.")
    return PlatformExport(book, platform, marks, _Pages(book, marks).page_for)


def _download(name: str, content: bytes) -> Response:
    return send_file(io.BytesIO(content), as_attachment=True, download_name=name)


class _Pages:
    """Provides feedback pages without writing any file.

    A page is read from the output folder if that copy is up to date, and is rendered otherwise.
    """

    def __init__(self, book: Markbook, marks: Mapping[str, FinalMark]) -> None:
        self._book, self._marks = book, marks
        self._files = OutputFiles(book.path, book.ledger.outputs)
        self._inputs = {view.name: view.inputs for view in students_files(book, marks)}

    def page_for(self, students: Sequence[str]) -> str:
        name = feedback_name(students[0])
        is_current = len(students) == 1 and self._files.is_current(name, self._inputs[name])
        if is_current and (page := self._files.as_written(name)):
            return page.decode()
        return feedback_for(self._book, [self._marks[student] for student in students])
