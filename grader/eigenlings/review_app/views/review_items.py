"""Work through the review items, each with its evidence."""

from collections.abc import Mapping, Sequence

from flask import Blueprint, request
from werkzeug import Response

from eigenlings.grading.deciding import decide, decisions_for
from eigenlings.marks.decisions import Decision
from eigenlings.marks.reviews import Choice, ReviewItem
from eigenlings.review_app.desk import Desk, key_of
from eigenlings.review_app.form_state import require_unchanged, state_of
from eigenlings.review_app.item_evidence import ItemEvidence, evidence_for
from eigenlings.review_app.web import after_saving, render, the_desk, typed_number

views = Blueprint("reviews", __name__)
_LISTED_AROUND = 40  # items listed before and after the current one


@views.get("/reviews")
def page() -> str:
    """Show the review item in the `item` parameter, or else the first one.

    Items about lateness are left out, because the "Late work" screen shows them.
    """
    desk, wanted = the_desk(), request.args.get("item")
    distinct = {item.id: item for item in reversed(desk.reviews())}
    queue = [each for each in reversed(distinct.values()) if each.kind != "late"]
    queue.sort(key=lambda item: item.kind)
    if not queue:
        return render("reviews_done.html")
    at = next((at for at, item in enumerate(queue) if item.id == wanted), 0)
    item, book = queue[at], desk.book
    is_known = item.student in book.students
    alike = _of_kind(desk, item.kind)
    return render(
        "reviews.html",
        item=item,
        position=at + 1,
        listed=queue[max(at - _LISTED_AROUND, 0) : at + _LISTED_AROUND],
        previous=queue[at - 1],
        following=queue[(at + 1) % len(queue)],
        is_known=is_known,
        evidence=evidence_for(book, item, desk.mark_of(item.student))
        if is_known
        else ItemEvidence(),
        state=state_of(book, _about(desk, _same_item(desk, key_of(item.student), item.id))),
        alike=len({each.id for each in alike}),
        common_choices=_common_choices(alike),
        state_of_kind=state_of(book, alike),
    )


@views.post("/reviews/item/<id>")
def answer(id: str) -> Response:
    desk, form = the_desk(), request.form
    with desk.saving() as stored:
        items = _same_item(desk, form["student"], id)
        student = desk.student_with(form["student"])
        students = desk.team_of(student) if student else [item.student for item in items]
        require_unchanged(desk.book, form["state"], _about(desk, items), students)
        decisions = [each for item in items for each in _answer_in(form, item)]
        if note := form.get("comment", "").strip():
            decisions += [Decision("comment", item.student, reason=note) for item in items]
        decide(desk.book, decisions)
    return after_saving(stored, "reviews.page", item=form.get("next"))


@views.post("/reviews/kind/<kind>")
def answer_all(kind: str) -> Response:
    desk, word = the_desk(), request.form["choice"]
    with desk.saving() as stored:
        items = _of_kind(desk, kind)
        require_unchanged(desk.book, request.form["state"], items, desk.book.labels)
        decide(desk.book, [each for item in items for each in decisions_for(item, word)])
    return after_saving(stored, "reviews.page")


def _answer_in(form: Mapping[str, str], item: ReviewItem) -> Sequence[Decision]:
    """Return the decisions for a submitted form: a choice, a number, or points for each task."""
    if word := form.get("choice"):
        return decisions_for(item, word)
    if typed := {id: form[f"points of {id}"] for id in item.tasks if f"points of {id}" in form}:
        points = {id: typed_number(text, f"the points of {id}") for id, text in typed.items()}
        return [Decision("mark", item.student, id, value) for id, value in points.items()]
    if not item.number:
        raise ValueError("a comment cannot be saved alone; go back and select one of the choices")
    return decisions_for(item, f"{typed_number(form.get('number', ''), 'the number'):f}")


def _same_item(desk: Desk, student_key: str, id: str) -> list[ReviewItem]:
    """Return the copies of review item `id` for a student and the rest of the student's group.

    This avoids computing the marks of the whole class.
    """
    if student := desk.student_with(student_key):
        items = [item for each in desk.team_of(student) for item in desk.mark_of(each).reviews]
    else:
        items = desk.book.reviews_of_strangers()
    return [item for item in items if item.id == id]


def _about(desk: Desk, items: Sequence[ReviewItem]) -> object:
    """Return the data that is used to detect an outdated form for these review items.

    It includes every decision about the items' students.
    """
    return items, [each.id for item in items for each in desk.book.log.history(item.student)]


def _of_kind(desk: Desk, kind: str) -> list[ReviewItem]:
    return [item for item in desk.reviews() if item.kind == kind]


def _common_choices(items: Sequence[ReviewItem]) -> list[Choice]:
    """Return the choices that all the review items offer.

    Numbered choices such as `file-2` are left out, because their meaning differs between items.
    """
    words = set.intersection(*({choice.word for choice in item.choices} for item in items))
    return [each for each in items[0].choices if each.word in words and not each.word[-1].isdigit()]
