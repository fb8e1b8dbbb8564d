"""List the latest decisions, and undo any of them."""

import itertools
from urllib.parse import parse_qsl, urlencode, urlsplit

from flask import Blueprint, abort, redirect, request
from werkzeug import Response

from eigenlings.grading.deciding import can_undo, undo
from eigenlings.review_app.form_state import OutOfDate, told
from eigenlings.review_app.web import render, the_desk

views = Blueprint("history", __name__)
_ON_A_PAGE = 100


@views.get("/history")
def page() -> str:
    log, skipped = the_desk().book.log, max(request.args.get("skip", 0, int), 0)
    skipped = min(skipped, len(log.by_id))
    decisions = itertools.islice(reversed(log.by_id.values()), skipped, skipped + _ON_A_PAGE)
    older = skipped + _ON_A_PAGE if skipped + _ON_A_PAGE < len(log.by_id) else None
    return render("history.html", decisions=list(decisions), older=older)


@views.post("/undo")
def undo_decisions() -> Response:
    """Undo the decisions in `ids` in one transaction, and return to the previous page."""
    desk = the_desk()
    with desk.saving() as stored:
        log = desk.book.log
        for id in reversed(request.form["ids"].split()):
            decision = log.by_id.get(id) or abort(404, "The ledger does not have that decision.")
            if not can_undo(desk.book, decision):
                later = log.successor(decision)
                raise OutOfDate(
                    [told(desk.book, later) if later else "A later decision replaced it."]
                )
            undo(desk.book, decision)
    back = urlsplit(request.referrer or "/history")
    saved = f"{stored[0].number}-{stored[-1].number}" if stored else ""
    query = dict(parse_qsl(back.query)) | {"saved": saved, "undone": "1"}
    return redirect(f"{request.host_url}{back.path.lstrip('/')}?{urlencode(query)}", 303)
