"""The screen for inspecting and dismissing pairs of similar submissions."""

import functools

from flask import Blueprint, abort, request
from werkzeug import Response

from eigenlings.grading.deciding import decide
from eigenlings.grading.markbook import Markbook
from eigenlings.grading.similarity_report import dismissed_pairs, sources_of, stored_pairs
from eigenlings.marks.decisions import Decision
from eigenlings.review_app.web import after_saving, render, the_desk
from eigenlings.similarity import side_by_side
from eigenlings.similarity.pairs import Pair

views = Blueprint("similar", __name__)
_LISTED_AROUND = 40  # pairs listed before and after the current one


def open_pairs(book: Markbook) -> list[Pair]:
    """Return the similar pairs from the last update of the outputs, except dismissed ones."""
    dismissed = set(dismissed_pairs(book))
    pairs = (each for each in stored_pairs(book) if each.student in book.students)
    return [each for each in pairs if each.key not in dismissed]


@views.get("/similar")
def page() -> str:
    """Show the pair in the `pair` parameter, or else the pair with the highest score."""
    book, wanted = the_desk().book, request.args.get("pair")
    if not (pairs := open_pairs(book)):
        return render("similar_done.html", dismissed=len(set(dismissed_pairs(book))))
    at = next((at for at, pair in enumerate(pairs) if pair.key == wanted), 0)
    return render(
        "similar.html",
        pair=pairs[at],
        count=len(pairs),
        listed=pairs[max(at - _LISTED_AROUND, 0) : at + _LISTED_AROUND],
        previous=pairs[at - 1],
        following=pairs[(at + 1) % len(pairs)],
        tasks=side_by_side(book.assignment, pairs[at], functools.partial(sources_of, book)),
    )


@views.post("/similar/<key>")
def dismiss(key: str) -> Response:
    desk = the_desk()
    with desk.saving() as stored:
        pair = next((each for each in stored_pairs(desk.book) if each.key == key), None)
        if not pair:
            abort(404, "That pair is no longer found to be similar.")
        if key not in dismissed_pairs(desk.book):
            names = f"{pair.student} and {pair.other}"
            decide(desk.book, [Decision("dismissal", task=key, choice=names)])
    return after_saving(stored, "similar.page", pair=request.form.get("next"))
