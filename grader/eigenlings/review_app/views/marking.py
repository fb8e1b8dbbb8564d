"""The screens for marking a written question and for changing its rubric's points."""

from typing import Any

from flask import Blueprint, abort, request, url_for
from werkzeug import Response

from eigenlings.content.questions import Question
from eigenlings.grading.answer_cards import answer_card, answer_cards, is_to_mark
from eigenlings.grading.deciding import decide
from eigenlings.marks.decisions import Decision
from eigenlings.review_app.desk import Desk, key_of
from eigenlings.review_app.form_state import require_unchanged, state_of
from eigenlings.review_app.web import after_saving, render, student_with, the_desk, typed_number
from eigenlings.text.spreadsheets import number
from eigenlings.written.marker_entry import parse_entry
from eigenlings.written.marking_page import AnswerCard, page_values

views = Blueprint("marking", __name__)


@views.get("/questions")
def questions() -> str:
    return render("questions.html")


@views.get("/questions/<path:id>")
def page(id: str) -> str:
    desk, question = the_desk(), _question(id)
    book = desk.book
    cards, blank = answer_cards(book, desk.marks(), id)
    return render(
        "marking.html",
        layout="marking_frame.html",
        in_app=True,
        save_to=url_for("marking.save", id=id),
        key_of=lambda card: key_of(card.students[0]),
        state_of=lambda card: state_of(book, _about(card, question)),
        rubric_state=state_of(book, question),
        **page_values(book.assignment.name, question, cards, blank),
    )


@views.post("/answers/<path:id>")
def save(id: str) -> dict[str, Any]:
    """Save the mark for one written answer, and return the form's new state as JSON."""
    desk, form = the_desk(), request.form
    with desk.saving():
        card = _card(desk, form["student"], id)
        require_unchanged(desk.book, form["state"], _about(card, _question(id)), card.students, id)
        were_to_mark = _to_mark(desk, card, id)
        entry = parse_entry(form["points"], form["comment"], form["items"], form["out_of"])
        ends = [each.id for each in card.decisions if each.id in form["replaces"].split()]
        if entry.points is not None or entry.comment or ends:
            decide(desk.book, [entry.decision(card.student, id, ends)])
    card = _card(desk, form["student"], id)
    return {
        "state": state_of(desk.book, _about(card, _question(id))),
        "shown": " ".join(each.id for each in card.decisions),
        "is_conflict": card.is_conflict,
        "more_to_mark": _to_mark(desk, card, id) - were_to_mark,
    }


@views.post("/rubrics/<path:id>")
def change_rubric(id: str) -> Response:
    desk, decisions = the_desk(), []
    with desk.saving() as stored:
        question = _question(id)
        require_unchanged(desk.book, request.form["state"], question)
        for item in question.rubric:
            typed = request.form[f"points of {item.id}"]
            points = typed_number(typed, f"the points of {item.id}", signed=True)
            if number(points) != number(item.points):
                decisions.append(Decision("rubric", task=id, value=points, choice=item.id))
        decide(desk.book, decisions)
    return after_saving(stored, "marking.page", id=id)


def _question(id: str) -> Question:
    found = the_desk().book.policy.questions.get(id)
    return found or abort(404, "That question is no longer graded in this assignment.")


def _card(desk: Desk, student_key: str, question: str) -> AnswerCard:
    return answer_card(desk.book, desk.mark_of(student_with(student_key)), _question(question).id)


def _to_mark(desk: Desk, card: AnswerCard, question: str) -> int:
    return sum(is_to_mark(desk.mark_of(student), question) for student in card.students)


def _about(card: AnswerCard, question: Question) -> object:
    """Return the data that is used to detect an outdated marking form.

    It covers the student's answer, the decisions on that answer, and the question's points and
    rubric. A change to another question therefore does not make the form outdated.
    """
    decided = [each.id for each in card.decisions]
    return card.student, card.answer.digest, decided, question.points, question.rubric
