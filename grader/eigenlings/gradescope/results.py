"""Render a result as Gradescope's results.json."""

import textwrap
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from eigencheck.runtime.cells import place_of
from eigencheck.runtime.program import Source
from eigenlings.content.assignment import Assignment
from eigenlings.marks.lateness import days_late, late_penalty
from eigenlings.marks.results import Result, TaskResult
from eigenlings.text.printable import printable

Json = dict[str, Any]
_WIDTH = 90  # Gradescope shows text as it is, in a box that does not wrap
_FOR_REVIEW = (
    "Mend that if you can, and submit again. If you cannot, tell your instructor: "
    "the score that Gradescope shows is not your mark."
)


def results_json(
    result: Result,
    sources: Mapping[str, Source],
    assignment: Assignment,
    metadata: Json,
    before_due: str,
) -> Json:
    """`metadata` is submission_metadata.json, and `before_due` what students see until then."""
    tests = [_test(task, sources, assignment) for task in result.tasks]
    if is_hidden := before_due == "nothing":
        tests = [{**test, "visibility": "after_due_date"} for test in tests]
    elif before_due == "marks":
        tests = _with_diagnoses_apart(tests)
    earned = round(sum(task.points for task in result.tasks), 4)
    told = [f"Read: {', '.join(dict.fromkeys(result.files.values()))}"] * bool(result.files)
    told += [
        f"No file for {module} was found."
        for module in assignment.modules
        if result.tasks and module not in result.files
    ]
    told += dict.fromkeys(result.notes)
    percent = assignment.late_percent_a_day
    if days := percent and _days_late(assignment, metadata):
        told.append(
            f"This is {days} day{'s' * (days > 1)} late, at {percent:g}% of its points a day."
        )
    score = round(earned - late_penalty(earned, days, percent), 4)
    if result.status == "needs_review":
        # A result must have a score, and it replaces the last one, which this work may have earned.
        if (last := _last_score(metadata)) > score:
            score, kept = last, {"name": "Meanwhile, your last score stands", "status": "passed"}
            tests.insert(0, kept | {"visibility": "after_due_date"} if is_hidden else kept)
        review = _paragraphs([result.reason or "", _FOR_REVIEW])
        name = "No mark yet: this submission needs review"
        tests.insert(0, {"name": name, "status": "failed", "output": review})
        told.insert(0, f"{name}. The first test says why.")
    return {
        "score": score,
        "output": _paragraphs(told),
        "output_format": "text",  # the default is HTML, and this quotes the student
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {"status": result.status, "confinement": result.confinement},
        "tests": tests,
    }


def _test(task: TaskResult, sources: Mapping[str, Source], assignment: Assignment) -> Json:
    module = task.id.partition(".")[0]
    position = [each.id for each in assignment.curriculum.tasks_of(module)].index(task.id)
    return {
        "name": task.id,
        "number": f"{assignment.modules.index(module) + 1}.{position + 1}",
        "score": task.points,
        "max_score": task.max_points,
        "status": "passed" if task.status == "passed" else "failed",
        "output": _diagnosis(task, sources),
    }


def _diagnosis(task: TaskResult, sources: Mapping[str, Source]) -> str:
    told = [task.message, *(f"- {fact}" for fact in task.facts)]
    if task.line and (source := sources.get(task.module or "")):
        told.append(f"See {source.origin}, {place_of(source.text, task.line)}.")
    parts = [_paragraphs(told)]
    if example := task.example:
        parts += [f"{head}:\n{textwrap.indent(text, '    ')}" for head, text in example.parts]
    return printable("\n\n".join(filter(None, [*parts, _paragraphs(task.notes)])))


def _with_diagnoses_apart(tests: list[Json]) -> list[Json]:
    diagnoses = [
        {
            "name": f"{test['name']}: diagnosis",
            "number": test["number"],
            "status": test["status"],
            "output": test["output"],
            "visibility": "after_due_date",
        }
        for test in tests
        if test["output"]
    ]
    return [{**test, "output": ""} for test in tests] + diagnoses


def _last_score(metadata: Json) -> float:
    earlier = [each for each in metadata.get("previous_submissions", []) if each.get("results")]
    earlier.sort(key=lambda each: datetime.fromisoformat(each["submission_time"]))
    # The submission's own score also has any points for manual grading.
    return float(earlier[-1]["results"].get("score") or 0) if earlier else 0


def _days_late(assignment: Assignment, metadata: Json) -> int:
    """An extension on Gradescope comes first, then the settings' due date, then Gradescope's."""
    usual = datetime.fromisoformat(metadata["assignment"]["due_date"])
    own = [(user.get("assignment") or {}).get("due_date") for user in metadata["users"]]
    extended = [due for due in map(datetime.fromisoformat, filter(None, own)) if due > usual]
    due = max([assignment.due or usual, *extended])
    return days_late(datetime.fromisoformat(metadata["created_at"]), due)


def _paragraphs(texts: Iterable[str]) -> str:
    return "\n".join(textwrap.fill(printable(text), _WIDTH) for text in texts if text)
