"""Build the notebooks in which formgrader shows a student's work to a marker.

These notebooks are built from the released ones, and contain a student's work only as text. So
forged output or metadata has no effect, and a student's HTML cannot run in the marker's browser.
"""

import json
import secrets
import shlex
import shutil
from collections.abc import Iterator, Mapping
from typing import Any

from nbformat import NotebookNode
from nbgrader.converters import Autograde

from eigenlings.atomic import write_atomically
from eigenlings.course.cell_names import CHECK, CODE, QUESTION, grade_id, is_written, task_id
from eigenlings.course.folders import SECRET, TIMESTAMP, CourseAssignment, small_text
from eigenlings.grading.markbook import Markbook
from eigenlings.intake.submission import Submission, WrittenAnswer
from eigenlings.marks.decisions import token
from eigenlings.marks.final import FinalMark
from eigenlings.marks.task_marks import TaskMark
from eigenlings.reports.excerpts import Listing, listings_of
from eigenlings.reports.rendering import TEMPLATES
from eigenlings.text import pages
from eigenlings.text.printable import printable
from eigenlings.text.rich_text import safe_html, trusted_html

Cell = dict[str, Any]
_TEMPLATE = "formgrader.html"


def write_autograded(
    assignment: CourseAssignment,
    book: Markbook,
    student: str,
    mark: FinalMark,
    last_digest: str,
    is_collected: bool,
) -> str:
    """Write a student's folder in autograded/, which formgrader needs to list the student.

    Return a digest of the folder's contents. If the digest equals `last_digest` and the folder
    exists, nothing is written.
    """
    folder, work = assignment.autograded(student), book.work_of(mark.student)
    # If submitted/ holds newer work, its timestamp and secret do not belong to this mark.
    origin = assignment.submitted(student) if is_collected else folder
    timestamp = small_text(origin / TIMESTAMP)
    candidates = (small_text(origin / SECRET), small_text(folder / SECRET), secrets.token_hex())
    secret = next(text for text in candidates if text.isalnum())
    digest = token(mark, work and work.attempt.reading.number, timestamp, secret)
    if assignment.released_notebooks and (digest != last_digest or not folder.is_dir()):
        files = {
            name: json.dumps(marked_notebook(book, mark, released), indent=1)
            for name, released in assignment.released_notebooks.items()
        }
        shutil.rmtree(folder, ignore_errors=True)
        for name, content in (files | {TIMESTAMP: timestamp, SECRET: secret}).items():
            write_atomically(folder / name, content)
        assignment.set_permissions(Autograde, student)
    return digest


def marked_notebook(book: Markbook, mark: FinalMark, released: NotebookNode) -> dict[str, Any]:
    """Build the notebook that a marker sees: written answers first, then the code that failed."""
    submission = book.submission_of(book.work_of(mark.student)) or Submission(mark.student)
    listings = listings_of(submission.sources)
    checks = {task_id(grade_id(c)): c for c in released.cells if grade_id(c).startswith(CHECK)}
    code = {task_id(grade_id(c)): c for c in released.cells if grade_id(c).startswith(CODE)}
    folder = shlex.quote(str(book.path))
    cells = [html_cell("summary", mark, book.assignment.name, folder)]
    cells += _questions(released, submission.written)
    for id in sorted(checks, key=lambda id: _has_passed(mark.tasks.get(id))):
        # Use a Markdown cell so that the text wraps. Make it a solution cell if it needs a comment
        # field, because formgrader adds one to those.
        role = {**checks[id].metadata.nbgrader, "solution": id not in code}
        verdict = html_cell("verdict", id, mark.tasks.get(id), listings)
        cells.append(verdict | {"metadata": {**checks[id].metadata, "nbgrader": role}})
        if id in code:
            cells.append({**code[id], "source": _function(id, listings)})
    elsewhere = set(book.assignment.curriculum.modules) - {id.partition(".")[0] for id in checks}
    cells.append(
        html_cell("files", {n: each for n, each in listings.items() if n not in elsewhere})
    )
    cells = [{**cell, "id": f"cell-{index}"} for index, cell in enumerate(cells)]
    return {**released, "nbformat_minor": 5, "cells": cells}


def html_cell(macro: str, *values: object) -> Cell:
    """Return a Markdown cell that shows a part of the template."""
    template = pages.environment(TEMPLATES).get_template(_TEMPLATE)
    text = str(getattr(template.module, macro)(*values)).strip().replace("\r\n", "\n")
    # Keep the HTML on one line, so that it is a single HTML block and is not parsed as Markdown.
    source = printable(f'<div class="kit tex2jax_ignore">{text}</div>').replace("\n", "&#10;")
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def _has_passed(task: TaskMark | None) -> bool:
    return bool(task and task.result and task.points == task.result.points == task.max_points)


def _function(id: str, listings: Mapping[str, Listing]) -> str:
    module, _, name = id.partition(".")
    found = listings[module].function(name, None) if module in listings else None
    return printable("\n".join(t if at else "    ..." for at, t in found.lines) if found else "")


def _questions(released: NotebookNode, answers: Mapping[str, WrittenAnswer]) -> Iterator[Cell]:
    """Yield the questions with their answers, and without the lesson."""
    for cell, following in zip(released.cells, [*released.cells[1:], None], strict=True):
        name = grade_id(cell)
        if is_written(cell):
            unread = WrittenAnswer(doubt="The submission was not read.")
            yield {**cell, "source": _answer(answers.get(task_id(name), unread), cell.cell_type)}
        elif name.startswith(QUESTION) and not cell.get("attachments"):
            # Formulas are converted to MathML, so that they also display offline.
            text = trusted_html(cell.source).strip().replace("\n", "&#10;")
            label = f" <small>{name.removeprefix(QUESTION)}</small></h2>"
            yield {**cell, "source": f"<div>{text.replace('</h2>', label, 1)}</div>"}
        elif name.startswith((CHECK, CODE)) and "eigenlings" in cell.metadata:
            continue
        elif name or (following and is_written(following)):  # a cell that the instructor added
            yield cell


def _answer(answer: WrittenAnswer, cell_type: str) -> str:
    text = "\n\n[another cell]\n\n".join(answer.texts)
    blank = "No response." if answer.found else "The cell for this answer is missing."
    note = f"[{answer.doubt or blank}]" if answer.doubt or not text else ""
    if cell_type == "code":
        return printable("\n\n".join(filter(None, [note, text])))
    parts = [note and html_cell("note", note)["source"], text and safe_html(text)]
    return "\n\n".join(filter(None, parts))
