"""The page that a student gets back. It shows the result record and their own code, no more."""

import itertools
from collections.abc import Mapping

from eigencheck.work import Source
from eigenlings.reports.excerpts import Excerpt, Listing
from eigenlings.reports.pages import render
from eigenlings.results import Result, TaskResult


def feedback_page(result: Result, sources: Mapping[str, Source]) -> str:
    # One file can serve as several modules.
    listings = {source: Listing(source) for source in dict.fromkeys(sources.values())}

    def excerpts(task: TaskResult) -> list[Excerpt]:
        module, _, function = task.id.partition(".")
        own, blamed = sources.get(module), sources.get(task.module or "")
        line = task.line if blamed == own else None
        shown = [listings[own].function(function, line)] if own else []
        if blamed and task.line and not (shown and shown[0] and shown[0].marked):
            shown.append(listings[blamed].around(task.line))
        return list(filter(None, shown))

    by_module = itertools.groupby(result.tasks, lambda task: task.id.partition(".")[0])
    return render(
        "feedback.html",
        result=result,
        graded=result.status == "graded",
        modules=[(module, list(tasks)) for module, tasks in by_module],
        sources=sources,
        excerpts=excerpts,
        listings=listings.values(),
    )
