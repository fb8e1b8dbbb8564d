"""The first screen: what is left to do, and how the class did."""

from flask import Blueprint

from eigenlings.reports.tally import Tally
from eigenlings.review_app.views.similar import open_pairs
from eigenlings.review_app.web import render, the_desk

views = Blueprint("overview", __name__)


@views.get("/")
def page() -> str:
    desk = the_desk()
    pairs = len(open_pairs(desk.book))
    return render("overview.html", tally=Tally(desk.book.policy, desk.present()), pairs=pairs)
