"""The screen for entering the days late of all late students in one list."""

from collections.abc import Sequence
from dataclasses import dataclass

from flask import Blueprint, request
from werkzeug import Response

from eigenlings.grading.deciding import decide
from eigenlings.marks.decisions import WHOLE, Decision, last_of
from eigenlings.marks.final import FinalMark
from eigenlings.marks.reviews import ReviewItem
from eigenlings.review_app.desk import Desk, key_of
from eigenlings.review_app.form_state import require_unchanged, state_of
from eigenlings.review_app.web import after_saving, render, the_desk, typed_number
from eigenlings.text.spreadsheets import number

views = Blueprint("late", __name__)


@dataclass(frozen=True)
class LateRow:
    students: Sequence[str]  # several for a group
    mark: FinalMark
    review: ReviewItem | None
    days: str  # the text shown in the input field
    state: str


@views.get("/late")
def page() -> str:
    desk = the_desk()
    listed = [mark.student for mark in desk.present() if _is_listed(mark)]
    rows = {tuple(_sharing(desk, student)): None for student in listed}
    return render("late.html", rows=[_row(desk, students) for students in rows])


@views.post("/late")
def save() -> Response:
    """Save all changed fields in one transaction."""
    desk, form, decisions = the_desk(), request.form, []
    with desk.saving() as stored:
        for student in desk.book.labels:
            # The state ends with the field's original value, so that unchanged fields can be
            # skipped.
            state, _, before = form.get(f"state:{key_of(student)}", "").partition("=")
            typed = form.get(f"days:{key_of(student)}", "").strip()
            if typed and typed != before:
                students = _sharing(desk, student)
                require_unchanged(desk.book, state, _about(desk, students), students)
                days = typed_number(typed, f"the days of {student}")
                decisions += [Decision("days", each, value=days) for each in students]
        decide(desk.book, decisions)
    return after_saving(stored, "late.page")


def _is_listed(mark: FinalMark) -> bool:
    is_decided = last_of(mark.decisions, "days", WHOLE) is not None
    return is_decided or bool(mark.late.cell or _review_of(mark))


def _review_of(mark: FinalMark) -> ReviewItem | None:
    return next((item for item in mark.reviews if item.kind == "late"), None)


def _sharing(desk: Desk, student: str) -> list[str]:
    """Return the student, and the group members who have the same work and lateness."""

    def case(member: str) -> object:
        work, mark = desk.book.work_of(member), desk.mark_of(member)
        return work and work.key, mark.late.days, bool(_review_of(mark))

    return [member for member in desk.team_of(student) if case(member) == case(student)]


def _row(desk: Desk, students: Sequence[str]) -> LateRow:
    mark = desk.mark_of(students[0])
    review = _review_of(mark)
    days = "" if review else number(mark.late.days)
    return LateRow(students, mark, review, days, state_of(desk.book, _about(desk, students)))


def _about(desk: Desk, students: Sequence[str]) -> object:
    record = desk.book.record_before_grading(students[0])
    decided = [each.id for each in record.decisions if each.kind in ("days", "extension")]
    return list(students), decided, record.attempt and record.attempt.number, record.is_excused
