"""Stop nbgrader from running students' code when the kit is not loaded.

nbgrader starts the kernel that is named in the gradebook, so the kit stores the name of a kernel
that does not exist. Each source notebook also gets an invalid cell. Without the kit, that cell
makes `generate_assignment` fail before it stores a real kernel, even for a copied assignment.
"""

import json
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_raw_cell
from nbgrader.preprocessors import NbGraderPreprocessor

from eigenlings.atomic import write_atomically
from eigenlings.course.cell_names import GUARD, grade_id
from eigenlings.course.folders import CourseAssignment, read_notebook
from eigenlings.course.gradebook_rows import generated_rows
from eigenlings.course.source import to_bytes

_NO_KERNEL = {"name": "eigenlings-is-not-loaded-by-nbgrader_config.py", "display_name": "none"}
_WHY = (
    "This assignment is graded by eigenlings, which nbgrader_config.py has to load.\n"
    "This cell stops nbgrader wherever it does not: install eigenlings beside nbgrader,\n"
    "and run `eigenlings course` on the course's folder. Students do not get this cell."
)


class RemoveGuard(NbGraderPreprocessor):
    def preprocess(self, notebook: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        return _unguarded(notebook), resources


def guarded(notebook: NotebookNode) -> NotebookNode:
    """Return the notebook with the guard cell, which makes nbgrader fail without the kit."""
    # nbgrader rejects a task cell that is not Markdown, and its error quotes the cell's text.
    role = {"grade": False, "solution": False, "locked": False, "task": True, "points": 0}
    metadata = {"nbgrader": role | {"grade_id": GUARD, "schema_version": 3}}
    guard = new_raw_cell(_WHY, id=GUARD, metadata=metadata)
    if notebook.nbformat_minor < 5:
        del guard["id"]
    if guard in notebook.cells:
        return notebook
    return NotebookNode({**notebook, "cells": [*_unguarded(notebook).cells, guard]})


def _unguarded(notebook: NotebookNode) -> NotebookNode:
    cells = [cell for cell in notebook.cells if GUARD not in (grade_id(cell), cell.get("id"))]
    return NotebookNode({**notebook, "cells": cells})


def guard_source(assignment: CourseAssignment) -> None:
    for path in assignment.source_notebooks:
        if (wanted := guarded(notebook := read_notebook(path))) != notebook:
            write_atomically(path, to_bytes(wanted))


def guard_gradebook(assignment: CourseAssignment) -> None:
    with assignment.gradebook() as gradebook:
        if rows := generated_rows(gradebook, assignment.name):
            rows.write_kernel(json.dumps(_NO_KERNEL))
