"""Assemble the review app from its access checks, screens, static files and error pages."""

import functools
from pathlib import Path

from flask import Flask, abort, jsonify, request
from flask.typing import ResponseReturnValue
from werkzeug import Response
from werkzeug.exceptions import HTTPException

from eigenlings.errors import KitError
from eigenlings.reports.rendering import TEMPLATES as REPORTS
from eigenlings.review_app.desk import Desk
from eigenlings.review_app.form_state import OutOfDate
from eigenlings.review_app.guards import Guard
from eigenlings.review_app.views import (
    history,
    late,
    marking,
    overview,
    reteach,
    review_items,
    similar,
    students,
    upload,
)
from eigenlings.review_app.web import give_back_the_desk, render_alone
from eigenlings.text import pages
from eigenlings.written.marking_page import TEMPLATE as MARKING

_OWN = Path(__file__).with_name("assets")
_ASSETS = {
    "app.css": [*pages.STYLES, MARKING.with_suffix(".css"), _OWN / "app.css"],
    "app.js": [_OWN / "app.js"],
    "marking.js": [MARKING.with_suffix(".js")],
    "students.js": [REPORTS / "index.js"],
}
_NOT_TYPED = ("state", "student", "task", "ids", "next", "choice", "what", "whole_group")


def create_app(desk: Desk, guard: Guard) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config.update(MAX_CONTENT_LENGTH=2 * 2**20, MAX_FORM_MEMORY_SIZE=2 * 2**20)
    app.extensions["desk"] = desk
    guard.protect(app)
    app.teardown_request(give_back_the_desk)
    for screen in (
        overview,
        review_items,
        late,
        students,
        marking,
        reteach,
        similar,
        upload,
        history,
    ):
        app.register_blueprint(screen.views)
    app.add_url_rule("/assets/<name>", "asset", _asset)
    app.register_error_handler(OutOfDate, _on_an_old_form)
    app.register_error_handler(ValueError, _on_a_wrong_value)
    app.register_error_handler(KitError, _on_trouble)
    app.register_error_handler(HTTPException, _on_a_wrong_request)
    return app


def _asset(name: str) -> Response:
    if name not in _ASSETS:
        abort(404)
    return Response(_text_of(name), mimetype="text/css" if ".css" in name else "text/javascript")


@functools.cache
def _text_of(asset: str) -> str:
    return "".join(path.read_text(encoding="utf-8") for path in _ASSETS[asset])


def _on_an_old_form(error: OutOfDate) -> ResponseReturnValue:
    lead = "That page was out of date. Reload it. These changes were made after it was loaded:"
    return _refusal(409, lead, error.changes)


def _on_a_wrong_value(error: ValueError) -> ResponseReturnValue:
    return _refusal(400, _sentence(error))


def _on_trouble(error: KitError) -> ResponseReturnValue:
    return _refusal(503, _sentence(error))


def _on_a_wrong_request(error: HTTPException) -> ResponseReturnValue:
    return _refusal(error.code or 500, error.description or error.name)


def _sentence(error: Exception) -> str:
    text = str(error).removesuffix(".")
    first, space, rest = text.partition(" ")
    return f"{first.capitalize() if first.isalpha() else first}{space}{rest}."


def _refusal(status: int, lead: str, changes: list[str] | None = None) -> ResponseReturnValue:
    """Show why a request was refused, and what the user had typed. The ledger is not needed."""
    if request.accept_mimetypes.best == "application/json":
        return jsonify(refusal="\n".join([lead, *(changes or [])])), status
    is_form = request.method == "POST" and status not in (403, 413)
    fields = request.form.items() if is_form else []
    typed = [(name, text) for name, text in fields if text and name.split(":")[0] not in _NOT_TYPED]
    page = render_alone(
        "refusal.html",
        is_form=is_form,
        lead=lead,
        changes=changes or [],
        typed=typed,
        status=status,
    )
    return page, status
