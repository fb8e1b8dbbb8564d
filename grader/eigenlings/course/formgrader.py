"""Show the ledger's marks in formgrader, and store what is typed there as decisions.

A request that only reads changes neither the ledger nor the gradebook.
"""

import contextlib
import json
import statistics
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from logging import Logger
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.server_extensions.formgrader import apihandlers as api
from nbgrader.server_extensions.formgrader.base import BaseApiHandler, BaseHandler

from eigenlings.course.entries import Saved
from eigenlings.course.folders import SILENT, CourseAssignment, course_assignments
from eigenlings.course.gradebook_rows import (
    AssignmentRows,
    Entries,
    GradedCell,
    LastWritten,
    SubmissionRow,
    generated_rows,
    grade_values,
)
from eigenlings.course.hub import under_jupyterhub
from eigenlings.course.ledger_sync import LedgerSync
from eigenlings.course.marked import html_cell, marked_notebook
from eigenlings.course.opening import open_for_formgrader, upgrade
from eigenlings.errors import KitError
from eigenlings.grading.update import finish, locked_markbook

Json = dict[str, Any]

# The handlers that return scores, each with the names of its URL parameters.
_LISTS = {
    api.AssignmentCollectionHandler: (),
    api.AssignmentHandler: ("assignment",),
    api.NotebookCollectionHandler: ("assignment",),
    api.SubmissionCollectionHandler: ("assignment",),
    api.SubmissionHandler: ("assignment", "student"),
    api.SubmittedNotebookCollectionHandler: ("assignment",),
    api.StudentCollectionHandler: (),
    api.StudentHandler: ("student",),
    api.StudentSubmissionCollectionHandler: ("student",),
    api.StudentNotebookSubmissionCollectionHandler: ("student", "assignment"),
}
_BOXES = (
    api.GradeCollectionHandler,
    api.GradeHandler,
    api.CommentCollectionHandler,
    api.CommentHandler,
)
_SAVING = (api.GradeHandler, api.CommentHandler, api.AssignmentHandler)
# The output folder's pages and sheets are written once the marker pauses, so that saving is quick.
_SECONDS_BEFORE_RENEWAL = 5
_renewals: dict[Path, threading.Timer] = {}
# When formgrader saves a grade or comment, it sends back every field that it was given. These two
# fields tell the kit which attempt the marker saw, and the values before the marker's edit.
_SEEN, _SHOWN = "eigenlings_attempt", "eigenlings_shown"
# Formgrader puts ids into URLs unescaped, and a browser treats a backslash there as a slash.
_KEEP_BACKSLASHES = r"""<script>
const keepBackslashes = (address) => address.replaceAll("\\", "%5C");
$.ajaxPrefilter((request) => { request.url = keepBackslashes(request.url); });
$(document).on("focusin pointerdown", "a[href]", function () {
  this.setAttribute("href", keepBackslashes(this.getAttribute("href")));
});
</script>"""


def write(handler: BaseHandler, stock: Callable[..., None], text: Any) -> None:
    """Send a formgrader response, with the ledger's values in place of the gradebook's.

    When this runs, nbgrader has already checked the login and saved the marker's edit.
    """
    if not isinstance(text, str):
        stock(handler, text)
    elif isinstance(handler, BaseApiHandler) and text.startswith(("[", "{")):
        found = json.loads(text)
        _show_the_ledger(handler, found if isinstance(found, list) else [found])
        stock(handler, json.dumps(found))
    else:
        for student in (part for part in handler.path_args or () if "\\" in part):
            quoted = json.dumps(student).replace("<", "\\u003c")
            text = text.replace(f'var student_id = "{student}"', f"var student_id = {quoted}")
        stock(handler, text.replace("</head>", f"{_KEEP_BACKSLASHES}</head>", 1))


def _show_the_ledger(handler: BaseApiHandler, records: list[Json]) -> None:
    """Store what the request has saved, and put the ledger's values into the response."""
    if isinstance(handler, _BOXES) and records:
        named = records[0]
    elif type(handler) in _LISTS:
        named = dict(zip(_LISTS[type(handler)], handler.path_args, strict=False))
    else:
        return
    # An assignment's name is a pattern only in nbgrader's commands.
    assignments = (
        [CourseAssignment(handler.coursedir, named["assignment"])]
        if "assignment" in named
        else course_assignments(handler.coursedir)
    )
    student, saved = named.get("student"), _saved_box(handler, named)
    seen = saved.last_attempt if saved else 0
    for assignment in (each for each in assignments if each.is_the_kits):
        if saved:
            _save(assignment, student, saved, handler.log)
        try:
            with _preview(assignment, student) as sync:
                _replace_values(records, sync.rows, sync.shown(), seen)
        except KitError:  # each student's page gives the cause
            if rows := generated_rows(handler.gradebook, assignment.name):
                stored = ((row, LastWritten(entries=row.entries)) for row in rows.read().values())
                _replace_values(records, rows, stored, seen)
    handler.gradebook.db.rollback()  # so that later queries see what the kit has written


def _saved_box(handler: BaseApiHandler, box: Json) -> Saved | None:
    """Return what this HTTP request saved in formgrader, or None if it saved nothing."""
    if not (handler.request.method == "PUT" and isinstance(handler, _SAVING)):
        return None
    sent = handler.get_json_body() or {}
    unchanged = {name for name, value in sent.get(_SHOWN, {}).items() if box.get(name) == value}
    return Saved(
        box.get("id", ""),
        last_attempt=sent.get(_SEEN, 0),
        by=handler.current_user.username if under_jupyterhub() else "",
        is_mark_unchanged="manual_score" in unchanged,
        is_extra_credit_unchanged="extra_credit" in unchanged,
    )


def _save(assignment: CourseAssignment, student: str | None, saved: Saved, log: Logger) -> None:
    try:
        upgrade(assignment, log)
        with open_for_formgrader(assignment, log, student) as sync:
            if sync.has_new_adjustments:  # store those rows first, as they are older
                _renew_outputs(assignment, log)
            sync.take_edits(saved)
            sync.write()
    except (KitError, OSError) as error:
        log.warning("The edit is saved only in nbgrader's gradebook for now: %s", error)
        return
    if earlier := _renewals.get(assignment.out):
        earlier.cancel()
    timer = threading.Timer(_SECONDS_BEFORE_RENEWAL, _renew_outputs, (assignment, log, 60))
    timer.daemon, _renewals[assignment.out] = True, timer
    timer.start()


def _renew_outputs(assignment: CourseAssignment, log: Logger, wait: float = 0) -> None:
    try:
        settings = assignment.settings.with_nbgraders_questions()
        with locked_markbook(assignment.out, settings, wait) as book:
            finish(book)
    except (KitError, OSError) as error:
        log.warning("The files in %s are out of date: %s", assignment.out, error)


@contextlib.contextmanager
def _preview(assignment: CourseAssignment, student: str | None) -> Iterator[LedgerSync]:
    """Open the marks with all pending edits applied, without storing anything.

    The result is what the next nbgrader command will store.
    """
    with open_for_formgrader(assignment, SILENT, student) as sync, sync.ledger.trial():
        sync.take_edits()
        yield sync


def _replace_values(
    records: list[Json],
    rows: AssignmentRows,
    shown: Iterable[tuple[SubmissionRow, LastWritten]],
    seen: int,
) -> None:
    """Put the ledger's values into formgrader's records, which are found by their ids."""
    values, gains = dict[str, Json](), dict[str, float]()
    by_notebook = {n: [c for c in rows.cells if c.notebook == n] for n in rows.notebooks.values()}
    scores = defaultdict(list)
    for row, written in shown:
        entries, attempt = written.entries, {_SEEN: seen or written.last_attempt}
        for name, id in row.grade_ids.items():
            grade = grade_values(entries, name)
            values[id] = grade | attempt | {_SHOWN: grade}
        for name, id in row.comment_ids.items():
            comment = entries.comments.get(name)
            values[id] = {"manual_comment": comment, "auto_comment": None} | attempt
        for name, id in row.notebook_ids.items():
            values[id] = _sums(entries, by_notebook[name]) | {"flagged": name in entries.flagged}
            scores[name].append(values[id])
        values[row.id] = _sums(entries, rows.cells)
        scores[rows.id].append(values[row.id])
        gains[row.student] = values[row.id]["score"] - sum(map(row.entries.score, rows.cells))
    for id, key in [(rows.id, rows.id), *rows.notebooks.items()] if scores else []:
        values[id] = _averages(scores[key])
    for record in records:
        if "email" in record:  # a student, with the sum of all assignments
            record["score"] = round(record["score"] + gains.get(record["id"], 0), 4)
        else:
            record |= values.get(record.get("id") or "", {})


def _sums(entries: Entries, cells: Collection[GradedCell]) -> Json:
    return {
        "score": entries.total(cells),
        "code_score": sum(entries.score(cell) for cell in cells if cell.is_code),
        "written_score": sum(entries.score(cell) for cell in cells if not cell.is_code),
        "needs_manual_grade": any(cell.name in entries.open_cells for cell in cells),
    }


def _averages(sums: list[Json]) -> Json:
    names = ("score", "code_score", "written_score")
    averages = {f"average_{name}": statistics.fmean(each[name] for each in sums) for name in names}
    return averages | {"needs_manual_grade": any(each["needs_manual_grade"] for each in sums)}


class LivePage:
    """Replaces formgrader's HTML exporter, and renders a student's page from the ledger."""

    def __init__(self, handler: BaseHandler) -> None:
        self._directory, self._stock = handler.coursedir, handler.settings["nbgrader_exporter"]

    def from_filename(self, filename: str, resources: Json) -> Any:
        assignment = CourseAssignment(self._directory, resources["assignment_id"])
        released = assignment.released_notebooks.get(f"{resources['notebook_id']}.ipynb")
        if not (released and assignment.is_the_kits):
            return self._stock.from_filename(filename, resources=resources)
        try:
            with _preview(assignment, resources["student"]) as sync:
                if not (label := sync.labels.get(resources["student"])):
                    raise KitError("this submission is not autograded yet")
                page = marked_notebook(sync.book, sync.book.mark_of(label), released)
        except KitError as error:
            page = nbformat.read(filename, 4)
            trouble = html_cell("note", f"The marks here may be out of date: {error}.")
            page["cells"].insert(0, trouble | {"id": "trouble"})
        return self._stock.from_notebook_node(nbformat.from_dict(page), resources=resources)
