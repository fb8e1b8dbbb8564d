"""Build an assignment's notebooks in source/, and update them when the settings change."""

import copy
import re
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader.preprocessors import ClearSolutions

from eigenlings.content.assignment import Assignment
from eigenlings.content.problems import scored_problems
from eigenlings.content.questions import asked_questions, stated_points
from eigenlings.course.cell_names import (
    CHECK,
    CODE,
    MODULES_NOTEBOOK,
    PLACEHOLDER,
    QUESTION,
    WRITTEN,
    cell_name,
    grade_id,
)
from eigenlings.handout import notebooks, problem_banks

# A key in a notebook's metadata. Its value lists the tasks, questions and hints that the settings
# leave out.
WITHHELD, _HINTS = "eigenlings_withheld", "hints"
_INTRODUCTION = """\
# {name}: {title}

Write your functions in the files in `exercises/`; [README.md](README.md) says how to start. The
cells here check those files as you last saved them, and so does **Validate**. Grading uses other
inputs, of the same kinds. Keep this notebook's name, and submit the whole folder."""


def fresh_notebooks(settings: Assignment, format: str) -> dict[str, NotebookNode]:
    """Build the students' notebooks from the curriculum, and return them by file name."""
    settings = settings.with_nbgraders_questions()
    problem_banks.issued_key(settings)
    each = {module: _graded(module, settings) for module in settings.modules}
    withheld = [*sorted(settings.skip), *([] if settings.gives_hints else [_HINTS])]
    for notebook in each.values() if withheld else []:
        notebook.metadata[WITHHELD] = withheld
    if format == "notebook":
        return {f"{module}.ipynb": notebook for module, notebook in each.items()}
    introduction = _INTRODUCTION.format(name=settings.name, title=settings.curriculum.title)
    cells = [new_markdown_cell(introduction, id="introduction")]
    for module, notebook in each.items():
        links = f"[Lesson](lessons/{module}.md) · [Your file](exercises/{module}.py)"
        cells.append(new_markdown_cell(f"## {module}\n\n{links}", id=f"title-{module}"))
        cells += [c for c in notebook.cells if grade_id(c).startswith((CHECK, QUESTION, WRITTEN))]
    return {MODULES_NOTEBOOK: new_notebook(cells=cells, metadata=notebook.metadata)}


def with_solution_regions(notebook: NotebookNode, clear: ClearSolutions) -> NotebookNode:
    """Wrap each function's body in nbgrader's solution delimiters, to keep the docstring."""
    notebook = copy.deepcopy(notebook)
    for cell in notebook.cells:
        if grade_id(cell).startswith(CODE):
            head, _, body = cell.source.rpartition("\n")
            begin, end = clear.begin_solution_delimeter, clear.end_solution_delimeter
            cell.source = f"{head}\n    # {begin}\n{body}\n    # {end}"
    return notebook


def to_bytes(notebook: NotebookNode) -> bytes:
    return f"{nbformat.writes(notebook)}\n".encode()


def brought_in_line(present: NotebookNode, fresh: NotebookNode, modules: list[str]) -> NotebookNode:
    """Update the instructor's notebook with the tasks, questions and points of `fresh`."""
    wanted = set(map(_key, fresh.cells))
    kept = [cell for cell in present.cells if _key(cell) in wanted or not _module_of(cell, modules)]
    kept = copy.deepcopy(_without_withdrawn(kept, fresh))
    cells, place = list(kept), 0
    for new in fresh.cells:
        keys = list(map(_key, cells))
        is_the_kits = _key(new).startswith((CHECK, problem_banks.CELL))  # edits are overwritten
        if _key(new) in keys:
            place = keys.index(_key(new)) + 1
            if is_the_kits:
                cells[place - 1] = new
            elif new.metadata.get("eigenlings", {}).get("points_are_set"):
                cells[place - 1].metadata.nbgrader.points = new.metadata.nbgrader.points
        elif is_the_kits or not _was_deleted(new, kept, present, modules):
            cells.insert(place, new)
            place += 1
    _restate_points(cells)
    metadata = {key: value for key, value in present.metadata.items() if key != WITHHELD}
    metadata |= {key: value for key, value in fresh.metadata.items() if key == WITHHELD}
    return NotebookNode({**present, "cells": cells, "metadata": NotebookNode(metadata)})


def _was_deleted(
    missing: NotebookNode, kept: list[NotebookNode], present: NotebookNode, modules: list[str]
) -> bool:
    """Return True if the instructor deleted a cell, and False if the settings just added it."""
    if _module_of(missing, modules) not in {None, *(_module_of(cell, modules) for cell in kept)}:
        return False
    if _task_of(missing) not in {"", *map(_task_of, kept)}:
        return False
    question = missing.metadata.get("eigenlings", {}).get("question")
    return (_HINTS if _is_hint(missing) else question) not in present.metadata.get(WITHHELD, [])


def _without_withdrawn(cells: list[NotebookNode], fresh: NotebookNode) -> list[NotebookNode]:
    """Drop the cells of tasks that are now skipped, and the hint cells if hints are disabled."""
    skipped = set(map(_task_of, cells)) - {"", *map(_task_of, fresh.cells)}
    titles = {f"title-{task.partition('.')[2]}" for task in skipped}
    gives_hints = any(map(_is_hint, fresh.cells))
    return [
        cell
        for cell in cells
        if _task_of(cell) not in skipped and _key(cell) not in titles
        if gives_hints or not _is_hint(cell)
    ]


def _restate_points(cells: list[NotebookNode]) -> None:
    """Update the points in each question's heading to match its answer cell."""
    by_name = {grade_id(cell): cell for cell in cells}
    for name, cell in by_name.items():
        if name.startswith(QUESTION) and (answer := by_name.get(WRITTEN + name[len(QUESTION) :])):
            worth = stated_points(answer.metadata.nbgrader.points)
            cell.source = re.sub(r"\A(#.*)\([\d.]+ points?\)", rf"\g<1>{worth}", cell.source)


def _is_hint(cell: NotebookNode) -> bool:
    return notebooks.HINT_TAG in cell.metadata.get("tags", [])


def _task_of(cell: NotebookNode) -> str:
    return cell.metadata.get("eigenlings", {}).get("task", "")


def _key(cell: NotebookNode) -> str:
    return grade_id(cell) or cell.get("id", "")


def _module_of(cell: NotebookNode, modules: list[str]) -> str | None:
    """Return the module that a generated cell belongs to, or None."""
    kind, _, rest = _key(cell).partition("-")
    module = rest.partition("-")[0]
    ours = f"{kind}-" in (CHECK, QUESTION, WRITTEN, problem_banks.CELL, "title-")
    return module if ours and module in modules else None


def _graded(module: str, settings: Assignment) -> NotebookNode:
    """Return a module's notebook, with nbgrader's ids, roles and points on its cells."""
    notebook = notebooks.module_notebook(settings, module)
    questions = {question.id: question for question in asked_questions(settings)}
    for cell in notebook.cells:
        tags = cell.metadata.get("tags", [])
        if notebooks.CHECK_TAG in tags:
            task = settings.curriculum.task_named(cell.metadata.eigenlings.task)
            points = settings.points_of(task)
            cell.source = notebooks.check_source(task, points)
            _name(cell, cell_name(CHECK, task.id), grade=True, locked=True, points=points)
        elif notebooks.ANSWER_TAG in tags:
            _name(cell, cell_name(CODE, cell.metadata.eigenlings.task), solution=True)
        elif notebooks.QUESTION_TAG in tags:
            question = questions[cell.metadata.eigenlings.question]
            _name(cell, cell_name(QUESTION, question.label), locked=True)
        elif notebooks.WRITTEN_TAG in tags:
            cell.source = PLACEHOLDER
            question = questions[cell.metadata.eigenlings.question]
            cell.metadata.eigenlings.points_are_set = question.id in settings.points
            name = cell_name(WRITTEN, question.label)
            _name(cell, name, grade=True, solution=True, points=question.points)
    _add_problem_checks(notebook, module, settings)
    return notebook


def _add_problem_checks(notebook: NotebookNode, module: str, settings: Assignment) -> None:
    """Add a graded cell for each scored problem, below the cell for the problems' answers."""
    for problem in reversed(scored_problems(settings)):
        if problem.module == module:
            cell = new_code_cell(problem_banks.check_source(problem))
            cell.metadata.update(tags=[notebooks.KIT_TAG], eigenlings={"task": problem.id})
            points = settings.points_of(problem)
            _name(cell, cell_name(CHECK, problem.id), grade=True, locked=True, points=points)
            last = max(
                n for n, c in enumerate(notebook.cells) if c.id.startswith(problem_banks.CELL)
            )
            notebook.cells.insert(last + 1, cell)


def _name(cell: NotebookNode, name: str, **role: Any) -> None:
    plain = {"grade": False, "solution": False, "locked": False, "task": False}
    cell.id = name
    cell.metadata.nbgrader = NotebookNode(plain | role, grade_id=name, schema_version=3)
