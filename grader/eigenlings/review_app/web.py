"""Helpers for all the views: access to the markbook, parsing of numbers, and rendering."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
from flask import abort, current_app, g, redirect, request, url_for
from werkzeug import Response

from eigenlings.grading.answer_cards import is_to_mark
from eigenlings.grading.deciding import can_undo
from eigenlings.marks.decisions import Decision
from eigenlings.reports import rendering as reports
from eigenlings.review_app import descriptions
from eigenlings.review_app.desk import Desk, key_of
from eigenlings.text import pages
from eigenlings.text.printable import printable
from eigenlings.text.spreadsheets import parse_number
from eigenlings.written.marking_page import TEMPLATE as MARKING

_TEMPLATES = Path(__file__).with_name("templates")


def the_desk() -> Desk:
    """Return the app's `Desk`, refreshed and locked until this request ends."""
    desk: Desk = current_app.extensions["desk"]
    if not g.get("has_turn"):
        desk.turn.acquire()
        g.has_turn = True
        desk.refresh()
    return desk


def give_back_the_desk(_error: BaseException | None) -> None:
    if g.pop("has_turn", False):
        current_app.extensions["desk"].turn.release()


def student_with(key: str) -> str:
    return the_desk().student_with(key) or abort(404, "That student is no longer in the class.")


def typed_number(text: str, what: str, signed: bool = False) -> float:
    """Parse a number from a form. `what` names the field in the ValueError for bad input."""
    text = text.strip().replace("−", "-")
    is_negative = signed and text.startswith("-")
    try:
        value = parse_number(text[is_negative:])
    except ValueError as error:
        raise ValueError(f"in {what}, {error}") from None
    if value is None:
        raise ValueError(f"{what} is empty; type a number")
    return -value if is_negative else value


def after_saving(stored: Sequence[Decision], view: str, **values: Any) -> Response:
    """Redirect to `view`, which then shows what was saved and offers to undo it."""
    saved = f"{stored[0].number}-{stored[-1].number}" if stored else None
    return redirect(url_for(view, saved=saved, **values), 303)


def render(template: str, **values: Any) -> str:
    """Render a page inside the app's frame."""
    desk = the_desk()
    book, marks = desk.book, desk.marks().values()
    waiting = [mark for mark in marks if mark.status in ("pending", "needs_review")]
    items = book.reviews(waiting)
    frame = {
        "desk": desk,
        "book": book,
        "section": request.blueprint,
        "open_reviews": len({item.id for item in items if item.kind != "late"}),
        "open_late": len({item.id for item in items if item.kind == "late"}),
        "to_mark": {id: sum(is_to_mark(m, id) for m in waiting) for id in book.policy.questions},
        "saved": _just_saved(desk),
        "describe": functools.partial(descriptions.describe, book),
        "when": functools.partial(descriptions.when, book),
        "can_undo": functools.partial(can_undo, book),
    }
    return render_alone(template, **frame, **values)


def render_alone(template: str, **values: Any) -> str:
    return printable(_environment().get_template(template).render(values))


def _just_saved(desk: Desk) -> list[Decision]:
    first, _, last = request.args.get("saved", "")[:30].partition("-")
    if not (first.isdecimal() and last.isdecimal() and int(first) <= desk.book.log.last_number):
        return []
    made = desk.book.ledger.decisions(after=int(first) - 1)
    return [desk.book.log.by_id[each.id] for each in made if each.number <= int(last)]


@functools.cache
def _environment() -> jinja2.Environment:
    environment = pages.environment(_TEMPLATES, reports.TEMPLATES, MARKING.parent)
    environment.filters |= reports.FILTERS | {"key": key_of, "kind_title": descriptions.kind_title}
    environment.globals |= {"url_for": url_for, "request": request}
    return environment
