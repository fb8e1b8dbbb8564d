"""Keep what formgrader shows up to date, and let it handle ids such as AD\\jdoe."""

import contextlib
import json
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from nbgrader.api import MissingEntry
from nbgrader.server_extensions.formgrader import apihandlers
from nbgrader.server_extensions.formgrader.base import BaseHandler

from eigenlings.course.flags import update_flags
from eigenlings.course.folders import CourseAssignment, kit_assignments
from eigenlings.course.gradebook import assignment_in
from eigenlings.course.lateness import Lateness
from eigenlings.course.summary import state_lateness
from eigenlings.errors import KitError

Method = Callable[..., Any]

LISTS_OF_SCORES = (
    apihandlers.SubmissionCollectionHandler,
    apihandlers.SubmissionHandler,
    apihandlers.StudentHandler,
    apihandlers.SubmittedNotebookCollectionHandler,
    apihandlers.StudentCollectionHandler,
    apihandlers.StudentSubmissionCollectionHandler,
    apihandlers.StudentNotebookSubmissionCollectionHandler,
)
# Formgrader puts ids into addresses as they are, and a browser reads a backslash there as a slash.
_KEEP_BACKSLASHES = r"""<script>
const keepBackslashes = (address) => address.replaceAll("\\", "%5C");
$.ajaxPrefilter((request) => { request.url = keepBackslashes(request.url); });
$(document).on("focusin pointerdown", "a[href]", function () {
  this.setAttribute("href", keepBackslashes(this.getAttribute("href")));
});
</script>"""


def show_submission(handler: BaseHandler, stock: Method, notebook_id: str) -> Any:
    # The stock method is the one that turns away a visitor who is not logged in.
    if handler.current_user:
        with contextlib.suppress(MissingEntry):
            _update_lateness(handler, notebook_id)
    return stock(handler, notebook_id)


def _update_lateness(handler: BaseHandler, notebook_id: str) -> None:
    gradebook = handler.gradebook
    gradebook.db.expire_all()  # commands change it behind the server's back
    submission = gradebook.find_submission_notebook_by_id(notebook_id).assignment
    assignment = CourseAssignment(handler.coursedir, submission.name)
    if assignment.is_the_kits:
        try:
            Lateness(assignment, gradebook, handler.log).apply(submission)
        except KitError as error:
            unknown = f"Lateness cannot be worked out: {error}"
            state_lateness(assignment.autograded(submission.student_id), unknown)


def write_scores(handler: BaseHandler, stock: Method, text: str) -> None:
    """nbgrader lists the points earned. Take the late penalties off, as the export does."""
    if text.startswith(("[", "{")):  # and not an error's page
        rows, penalties = json.loads(text), _penalties(handler)
        for row in rows if isinstance(rows, list) else [rows]:
            if penalty := penalties.get(row.get("id")):
                row["score"] = round(row["score"] - penalty, 4)
        text = json.dumps(rows)
    stock(handler, text)


def _penalties(handler: BaseHandler) -> dict[str, float]:
    """By the id of a notebook, of a submission and of a student: a list has one of the three."""
    gradebook, penalties = handler.gradebook, defaultdict[str, float](float)
    gradebook.db.expire_all()
    for assignment in kit_assignments(handler.coursedir):
        recorded = assignment_in(gradebook, assignment.name)
        submissions = recorded.submissions if recorded else []
        with contextlib.suppress(KitError):  # each student's page says why
            lateness = Lateness(assignment, gradebook, handler.log)
            for submission in filter(lateness.is_late, submissions):
                lateness.apply(submission)
                for notebook in submission.notebooks:
                    for key in (notebook.id, submission.id, submission.student_id):
                        penalties[key] += notebook.late_submission_penalty or 0
    return penalties


def save_grade(handler: BaseHandler, stock: Method, grade_id: str) -> None:
    stock(handler, grade_id)
    submission = handler.gradebook.find_grade_by_id(grade_id).notebook.assignment
    assignment = CourseAssignment(handler.coursedir, submission.name)
    if assignment.is_the_kits:
        update_flags(assignment, handler.gradebook, submission)


def render_list(handler: BaseHandler, stock: Method, template: str, **values: Any) -> str:
    page = stock(handler, template, **values)
    if "\\" in (student := values.get("student_id", "")):
        quoted = json.dumps(student).replace("<", "\\u003c")
        page = page.replace(f'var student_id = "{student}"', f"var student_id = {quoted}")
    return page.replace("</head>", f"{_KEEP_BACKSLASHES}</head>", 1)
