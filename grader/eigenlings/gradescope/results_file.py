"""Render a result as Gradescope's results.json."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from eigencheck.runtime.cells import place_of
from eigencheck.runtime.program import Source
from eigenlings.content.assignment import Assignment
from eigenlings.content.problems import scored_problems
from eigenlings.content.questions import questions_of
from eigenlings.gradescope.mark import autograders_mark, autograders_policy
from eigenlings.marks.final import FinalMark, late_text
from eigenlings.marks.policy import LatePolicy, Policy
from eigenlings.marks.results import Result, TaskResult
from eigenlings.marks.task_marks import TaskMark, by_module
from eigenlings.text.printable import printable

Json = dict[str, Any]
_WIDTH = 90  # Gradescope does not wrap long lines
_HIDDEN = {"visibility": "after_due_date"}
_FOR_REVIEW = (
    "Fix that if you can, and submit again. If you cannot, tell your instructor: "
    "the score that Gradescope shows is not your mark."
)


def results_json(
    result: Result,
    sources: Mapping[str, Source],
    assignment: Assignment,
    metadata: Json,
    before_due: str,
) -> Json:
    """Build results.json. `before_due` sets what students see until the due date."""
    policy = autograders_policy(assignment)
    mark = autograders_mark(result, policy, metadata)
    problems = {problem.id for problem in scored_problems(assignment)}
    tests = _as_visible(_tests(mark, sources), before_due, problems)
    told = [*_on_the_files(result, assignment), *_on_lateness(mark, policy.late)]
    if problems:
        told.append("The marks for your own problems, and the total, appear after the due date.")
    if questions_of(assignment):
        told.append("This score leaves out the written answers, which are marked by hand.")
    score = mark.points
    if score is None:
        # Gradescope requires a score, and the new score replaces the previous one. Keep the
        # previous score if it is higher, because this submission may deserve it after review.
        score = _without_the_doubts(result, policy, metadata)
        if (last := _last_score(metadata)) > score:
            score, kept = last, {"name": "For now, you keep your last score", "status": "passed"}
            tests.insert(0, kept | _HIDDEN if before_due == "nothing" or problems else kept)
        review = _paragraphs([*(item.reason for item in mark.reviews), _FOR_REVIEW])
        name = "No mark yet: this submission needs review"
        tests.insert(0, {"name": name, "status": "failed", "output": review})
        told.insert(0, f"{name}. The first entry below says why.")
    return {
        "score": score,
        "output": _paragraphs(told),
        "output_format": "text",  # the default is HTML, and the output quotes student text
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {"status": mark.status, "confinement": result.confinement},
        "tests": tests,
    }


def _without_the_doubts(result: Result, policy: Policy, metadata: Json) -> float:
    """Return the points for the tasks that do not need review."""
    sure = {task.id: policy.scheme[task.id] for task in result.tasks if not task.doubt}
    return autograders_mark(result, replace(policy, scheme=sure), metadata).points or 0


def _on_the_files(result: Result, assignment: Assignment) -> Iterator[str]:
    if result.files:
        yield f"Read: {', '.join(dict.fromkeys(result.files.values()))}"
    for module in assignment.modules if result.tasks else []:
        if module not in result.files:
            yield f"No file for {module} was found."
    yield from dict.fromkeys(result.notes)


def _on_lateness(mark: FinalMark, policy: LatePolicy) -> Iterator[str]:
    if mark.late.days and policy.costs_points:
        yield f"This is {late_text(mark.late, policy)}."
    if mark.late.slip_days_used:
        yield (
            "Gradescope cannot know how many slip days you have already used. If you have fewer "
            "left, the final mark from your instructor will be lower than this score."
        )


def _tests(mark: FinalMark, sources: Mapping[str, Source]) -> list[Json]:
    return [
        {
            "name": task.id,
            "number": f"{module}.{position}",
            "score": task.points or 0,
            "max_score": task.max_points,
            "status": "passed" if _has_passed(task) else "failed",
            "output": _diagnosis(task.result, sources),
        }
        for module, tasks in enumerate(by_module(mark.tasks.values()).values(), 1)
        for position, task in enumerate(tasks, 1)
        if task.result
    ]


def _has_passed(task: TaskMark) -> bool:
    return task.points is not None and task.result is not None and task.result.status == "passed"


def _diagnosis(task: TaskResult, sources: Mapping[str, Source]) -> str:
    told = [f"These points need review. {task.doubt.reason}"] if task.doubt else []
    told += [task.message, *(f"- {fact}" for fact in task.facts)]
    if task.line and (source := sources.get(task.module or "")):
        place = f"{source.origin}, {place_of(source.text, task.line)}"
        told.append(f"It is right up to {place}." if task.right_so_far else f"See {place}.")
    parts = [_paragraphs(told)]
    if example := task.example:
        parts += [f"{head}:\n{textwrap.indent(text, '    ')}" for head, text in example.parts]
    return printable("\n\n".join(filter(None, [*parts, _paragraphs(task.notes)])))


def _as_visible(tests: list[Json], before_due: str, problems: set[str]) -> list[Json]:
    """Hide what students may not see until the due date."""
    # A student who saw the marks for problems would find the answers by submitting many times.
    tests = [
        test | _HIDDEN if before_due == "nothing" or test["name"] in problems else test
        for test in tests
    ]
    if before_due != "marks":
        return tests
    diagnoses = [
        {key: test[key] for key in ("number", "status", "output")}
        | {"name": f"{test['name']}: diagnosis", **_HIDDEN}
        for test in tests
        if test["output"]
    ]
    return [test | {"output": ""} for test in tests] + diagnoses


def _last_score(metadata: Json) -> float:
    earlier = [each for each in metadata.get("previous_submissions", []) if each.get("results")]
    earlier.sort(key=lambda each: datetime.fromisoformat(each["submission_time"]))
    # Use the autograder's score. The submission's top-level score includes manually graded points.
    return float(earlier[-1]["results"].get("score") or 0) if earlier else 0


def _paragraphs(texts: Iterable[str]) -> str:
    return "\n".join(textwrap.fill(printable(text), _WIDTH) for text in texts if text)
