"""Render the instructor's page."""

from collections.abc import Sequence

from eigenlings.marks.reviews import ReviewItem, by_kind
from eigenlings.reports.changed_marks import MarkChange
from eigenlings.reports.rendering import render
from eigenlings.reports.tally import Tally


def overview_page(
    name: str,
    tally: Tally,
    reviews: Sequence[ReviewItem] = (),
    files: Sequence[str] = (),
    changes: Sequence[MarkChange] = (),
    warnings: Sequence[str] = (),
) -> str:
    return render(
        "index.html",
        name=name,
        tally=tally,
        graded=len(tally.with_status("graded")),
        to_review=tally.with_status("needs_review"),
        reviews=by_kind(reviews),
        students={mark.student for mark in tally.marks},
        pending=tally.with_status("pending"),
        misconceptions=sorted(tally.misconceptions.values(), key=lambda m: -len(m.students)),
        files=files,
        changes=changes,
        warnings=warnings,
    )
