"""Build the notebooks that formgrader and the feedback show, and the marks that go with them.

They are made from the release. Nothing of a student's gets into them except as text, so no forged
output or metadata counts, and no markup of theirs runs in the instructor's browser.
"""

import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from nbformat import NotebookNode

from eigencheck.selfcheck.report import Report
from eigenlings.content.assignment import Assignment
from eigenlings.course.cells import CHECK, CODE, QUESTION, cell_name, grade_id, is_written
from eigenlings.course.gradebook import CellMark
from eigenlings.course.markup import as_text, escaped
from eigenlings.course.summary import as_file, summary
from eigenlings.intake.submission import Submission, WrittenAnswer
from eigenlings.marks.results import Result, TaskResult
from eigenlings.reports.excerpts import Excerpt, Listing, excerpts_for
from eigenlings.text.printable import printable
from eigenlings.text.rich_text import safe_html, trusted_html
from eigenlings.text.spreadsheets import number

_BY_HAND = "left to the instructor"
Cell = dict[str, Any]


def _marks(result: Result, answers: Mapping[str, WrittenAnswer]) -> dict[str, CellMark]:
    """By grade id. A cell that is left out is the instructor's to mark."""
    certain = result.tasks
    if result.status == "needs_review":
        passed = [task for task in result.tasks if task.status == "passed"]
        certain = passed if passed != result.tasks else []
    marks = {cell_name(CHECK, task.id): CellMark(task.points) for task in certain}
    for name, answer in answers.items():
        if answer.is_blank:
            comment = "No response." if answer.found else "The cell for this answer is missing."
            marks[name] = CellMark(0, comment, wants_a_look=not answer.found)
    return marks


class MarkedNotebooks:
    """One student's marks by grade id, and their notebooks by file name."""

    def __init__(
        self,
        assignment: Assignment,
        released: Mapping[str, NotebookNode],
        result: Result,
        submission: Submission,
    ) -> None:
        self.result, self._assignment, self._answers = result, assignment, submission.written
        self._listings = {name: Listing(source) for name, source in submission.sources.items()}
        self.marks = _marks(result, self._answers)
        self._tasks = {task.id: task for task in result.tasks}
        self.notebooks = {name: self._notebook(notebook) for name, notebook in released.items()}

    def _notebook(self, released: NotebookNode) -> bytes:
        """What needs a marker comes first: the written answers, then the code that failed."""
        checks = [cell for cell in released.cells if grade_id(cell).startswith(CHECK)]
        by_name = {grade_id(cell): cell for cell in released.cells}
        cells = [
            _markdown(summary(self._assignment.name, self.result)),
            *self._questions(released),
            *(c for check in sorted(checks, key=self._passed) for c in self._task(check, by_name)),
            *self._files({_task_id(check).partition(".")[0] for check in checks}),
        ]
        cells = [{**cell, "id": f"cell-{index}"} for index, cell in enumerate(cells)]
        return as_file({**released, "nbformat_minor": 5, "cells": cells})

    def _passed(self, check: NotebookNode) -> bool:
        task = self._tasks.get(_task_id(check))
        return task is not None and task.status == "passed"

    def _questions(self, released: NotebookNode) -> Iterator[Cell]:
        """Those of the kit and of the instructor, with their answers, and without the lesson."""
        for cell, following in zip(released.cells, [*released.cells[1:], None], strict=True):
            name = grade_id(cell)
            if is_written(cell):
                yield self._answer(cell)
            elif name.startswith(QUESTION) and not cell.get("attachments"):
                # As MathML its formulas show with no network too.
                html = trusted_html(cell.source).strip().replace("\n", "&#10;")
                html = html.replace(
                    "</h2>", f" <small>{name.removeprefix(QUESTION)}</small></h2>", 1
                )
                yield {**cell, "source": f"<div>{html}</div>"}
            elif not name.startswith((CHECK, CODE)) or "eigenlings" not in cell.metadata:
                yield from [cell] if name or (following and is_written(following)) else []

    def _answer(self, cell: NotebookNode) -> Cell:
        unread = WrittenAnswer(doubt="The submission was not read.")
        answer = self._answers.get(grade_id(cell), unread)
        text = "\n\n[another cell]\n\n".join(answer.texts)
        doubt = answer.doubt and f"[{answer.doubt}]"
        if cell.cell_type == "code":
            return {**cell, "source": printable("\n\n".join(filter(None, [doubt, text])))}
        parts = [doubt and as_text(doubt), text and safe_html(text)]
        return {**cell, "source": "\n\n".join(filter(None, parts))}

    def _task(self, check: NotebookNode, by_name: Mapping[str, NotebookNode]) -> Iterator[Cell]:
        """Its verdict, the student's function, and one box for a comment."""
        task_id = _task_id(check)
        module, _, function = task_id.partition(".")
        code_cell = by_name.get(cell_name(CODE, task_id))
        if task := self._tasks.get(task_id):
            label = Report(task_id, task.status, task.points / (task.max_points or 1)).label
            points = f"{number(task.points)} of {number(task.max_points)} points"
            verdict = f"{label}, {points if grade_id(check) in self.marks else _BY_HAND}"
            details = self._details(task, with_function=code_cell is None)
        else:
            verdict, details = f"not run, {_BY_HAND}", ""
        head = f"<h4>{function}: {verdict} <small>{module}, checked automatically</small></h4>"
        # As Markdown it wraps, and formgrader gives a solution cell a box for a comment.
        role = {**check.metadata.nbgrader, "solution": code_cell is None}
        cell = _markdown(f'<div class="tex2jax_ignore">{head}{details}</div>')
        yield cell | {"metadata": {**check.metadata, "nbgrader": role}}
        if code_cell:
            listing = self._listings.get(module)
            code = listing.function(function, None) if listing else None
            lines = [text if at else "    ..." for at, text in code.lines] if code else []
            yield {**code_cell, "source": printable("\n".join(lines))}

    def _details(self, task: TaskResult, with_function: bool) -> str:
        facts = "".join(f"<li>{escaped(fact)}</li>" for fact in task.facts)
        blocks = [task.message and _paragraph(task.message), facts and f"<ul>{facts}</ul>"]
        blocks += map(_numbered, excerpts_for(task, self._listings, with_function))
        if example := task.example:
            shown = [f"{head}:\n{textwrap.indent(text, '  ')}" for head, text in example.parts]
            blocks.append(as_text("\n".join(shown)))
        return "".join([*blocks, *map(_paragraph, task.notes)])

    def _files(self, modules: set[str]) -> Iterator[Cell]:
        """The whole of each graded file, for what lies outside the functions."""
        elsewhere = set(self._assignment.curriculum.modules) - modules
        files = {ls.origin: ls.text for name, ls in self._listings.items() if name not in elsewhere}
        for origin, text in files.items():
            yield _markdown(
                f'<details class="tex2jax_ignore"><summary>All the code in {escaped(origin)} '
                f"(click to show)</summary>{as_text(text)}</details>"
            )


def _task_id(check: NotebookNode) -> str:
    return check.metadata.eigenlings.task


def _numbered(excerpt: Excerpt) -> str:
    lines = [
        f"{'>' if at == excerpt.marked else ' '}{at:4} | {text}" if at else "      | ..."
        for at, text in excerpt.lines
    ]
    return as_text("\n".join([f"{excerpt.origin}:", *lines]))


def _paragraph(text: str) -> str:
    return f'<p style="white-space: pre-wrap">{escaped(text)}</p>'


def _markdown(source: str) -> Cell:
    return {"cell_type": "markdown", "metadata": {}, "source": source}
