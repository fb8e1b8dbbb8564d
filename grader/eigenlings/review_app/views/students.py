"""List the students, and show and change one student's mark."""

import bisect
import io
import posixpath
import re
from collections.abc import Mapping

from flask import Blueprint, abort, request, send_file
from werkzeug import Response

from eigenlings.grading.deciding import decide
from eigenlings.grading.markbook import Work
from eigenlings.grading.student_pages import feedback_for, task_titles
from eigenlings.marks.decisions import BONUS, NOT_A_TASK, WHOLE, Decision
from eigenlings.marks.student_record import StudentRecord
from eigenlings.marks.task_marks import by_module
from eigenlings.reports.excerpts import listings_of
from eigenlings.reports.name_order import in_reading_order
from eigenlings.review_app.desk import Desk
from eigenlings.review_app.form_state import require_unchanged, state_of
from eigenlings.review_app.item_evidence import kept_files
from eigenlings.review_app.web import after_saving, render, student_with, the_desk, typed_number
from eigenlings.text.printable import one_line

views = Blueprint("students", __name__)


@views.get("/students")
def everyone() -> str:
    return render("students.html", marks=the_desk().marks().values())


@views.get("/students/<key>")
def page(key: str) -> str:
    desk, student = the_desk(), student_with(key)
    book, mark = desk.book, desk.mark_of(student)
    work = book.work_of(student)
    submission = book.submission_of(work)
    at = bisect.bisect_left(book.labels, in_reading_order(student), key=in_reading_order)
    tasks = [task for task in mark.tasks.values() if task.id not in book.policy.questions]
    return render(
        "student.html",
        student=book.students[student],
        team=desk.team_of(student),
        mark=mark,
        record=book.record_before_grading(student),
        modules=by_module(tasks),
        titles=task_titles(book),
        listings=listings_of(submission.sources if submission else {}),
        answers=submission.written if submission else {},
        files=[(at, path, len(data)) for at, (path, data) in enumerate(_files_of(desk, student))],
        history=book.log.history(student),
        previous=book.labels[at - 1],
        following=book.labels[(at + 1) % len(book.labels)],
        state=state_of(book, _about(desk, student)),
    )


@views.post("/students/<key>")
def change(key: str) -> Response:
    desk, form = the_desk(), request.form
    with desk.saving() as stored:
        book, student = desk.book, student_with(key)
        require_unchanged(book, form["state"], _about(desk, student), desk.team_of(student))
        group = book.students[student].group if len(desk.team_of(student)) > 1 else None
        name = group if group and form.get("whole_group") else student
        decide(book, _decisions_in(form, name, desk, book.record_before_grading(student)))
    return after_saving(stored, "students.page", key=key, _anchor=form.get("task") or None)


@views.get("/students/<key>/feedback")
def feedback(key: str) -> Response:
    """Show a student's feedback page, with its Content-Security-Policy, which blocks scripts."""
    desk = the_desk()
    html = feedback_for(desk.book, [desk.mark_of(student_with(key))])
    # Use the first match, which is in the page's head. A student's answer may contain the same
    # text.
    policy = re.findall(r'"Content-Security-Policy" content="([^"]*)"', html)[0]
    headers = {"Content-Security-Policy": f"{policy}; frame-ancestors 'none'"}
    return Response(html, headers=headers, mimetype="text/html")


@views.get("/students/<key>/files/<int:place>")
def download(key: str, place: int) -> Response:
    """Serve a student's file only as a download, which no browser opens by itself."""
    files = _files_of(the_desk(), student_with(key))
    if place >= len(files):
        abort(404, "The ledger does not have that file.")
    path, data = files[place]
    name = one_line(posixpath.basename(path)) or "file"
    if name.endswith(".ipynb") and not data.lstrip().startswith(b"{"):
        name += ".txt"  # only its code was kept
    response = send_file(io.BytesIO(data), "application/octet-stream", True, name)
    response.headers["Content-Security-Policy"] = "default-src 'none'; sandbox"
    return response


def _files_of(desk: Desk, student: str) -> list[tuple[str, bytes]]:
    work = desk.book.work_of(student)
    submission = desk.book.submission_of(Work(work.attempt)) if work else None
    return kept_files(submission) if submission else []


def _about(desk: Desk, student: str) -> object:
    book = desk.book
    return [
        (
            desk.mark_of(member),
            [each.id for each in book.log.history(member)],
            [each.number for each in book.facts.attempts_of(member)],
        )
        for member in desk.team_of(student)
    ]


def _decisions_in(
    form: Mapping[str, str], name: str, desk: Desk, record: StudentRecord
) -> list[Decision]:
    reason = "\n".join(form.get("reason", "").strip().splitlines())
    task = form.get("task", WHOLE)
    if task not in (*NOT_A_TASK, *desk.book.policy.scheme):
        raise ValueError(f"the assignment has no task {task[:80]!r}")

    def value(field: str) -> float:
        return typed_number(form.get(field, ""), f"the box for {field.replace('_', ' ')}")

    match form["what"]:
        case "mark" if form.get("points", "").strip() or task in NOT_A_TASK:
            if form.get("points", "").strip().startswith("+") and task != BONUS:
                raise ValueError("a number with + could mean a bonus or the mark; leave out the +")
            return [Decision("mark", name, task, value("points"), reason=reason)]
        case "mark" | "comment" if reason:
            return [Decision("comment", name, task, reason=reason)]
        case "days":
            return [Decision("days", name, value=value("days"), reason=reason)]
        case "extension":
            # If the days late are entered by hand, the kit cannot subtract the extension, so the
            # form asks for the new number.
            late = [Decision("days", name, value=value("days_late"))] if "days_late" in form else []
            return [Decision("extension", name, value=value("days"), reason=reason), *late]
        case "excusal":
            return [Decision("excusal", name, reason=reason)]
        case "attempt" if form["choice"] in [str(each.number) for each in record.attempts]:
            return [Decision("attempt", name, choice=form["choice"])]
    raise ValueError("there is nothing to save; type points or a comment")
