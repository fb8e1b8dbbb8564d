"""Keep nbgrader from treating an assignment as an ordinary one, wherever the kit is not loaded.

It would run students' code with the instructor's rights, and mark skeletons in its place. These
guards lie in the source folder and the gradebook, so they go along with every copy.
"""

from nbformat import NotebookNode
from nbformat.v4 import new_notebook, new_raw_cell

from eigenlings.atomic import write_atomically
from eigenlings.course.cells import grade_id
from eigenlings.course.folders import GUARD, CourseAssignment
from eigenlings.course.source import read_notebook, to_bytes

# Stock autograding starts the kernel that the gradebook names, and none has this name.
NO_KERNEL = {"name": "eigenlings-is-not-loaded-by-nbgrader_config.py", "display_name": "none"}

_ID = "needs-eigenlings"
_WHY = (
    "This assignment is graded by eigenlings, which nbgrader_config.py has to load.\n"
    "This cell stops nbgrader wherever it does not: install eigenlings beside nbgrader,\n"
    "and run `eigenlings course` on the course's folder. Students do not get this cell."
)


def guarded(notebook: NotebookNode) -> NotebookNode:
    """With a cell on which stock generate_assignment fails, before it records a kernel."""
    # nbgrader refuses a task cell that is not Markdown, and quotes its text.
    role = {"grade": False, "solution": False, "locked": False, "task": True, "points": 0}
    metadata = {"nbgrader": role | {"grade_id": _ID, "schema_version": 3}}
    guard = new_raw_cell(_WHY, id=_ID, metadata=metadata)
    if notebook.nbformat_minor < 5:
        del guard["id"]
    if guard in notebook.cells:
        return notebook
    return NotebookNode({**notebook, "cells": [*unguarded(notebook).cells, guard]})


def unguarded(notebook: NotebookNode) -> NotebookNode:
    cells = [cell for cell in notebook.cells if _ID not in (grade_id(cell), cell.get("id"))]
    return NotebookNode({**notebook, "cells": cells})


def add_guards(assignment: CourseAssignment) -> None:
    """To each source notebook, and to one of the kit's own, which no edit of theirs disarms."""
    present = {path: read_notebook(path) for path in assignment.source_notebooks}
    for path, notebook in present.items():
        if (wanted := guarded(notebook)) != notebook:
            write_atomically(path, to_bytes(wanted))
    path, text = assignment.source / GUARD, to_bytes(guarded(new_notebook()))
    if not path.is_file() or path.read_bytes() != text:
        write_atomically(path, text)
