"""Build a module's notebook, from the same sources as its skeleton and its lesson."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeAlias

from eigencheck.files.answer_files import PLACEHOLDER as PLACEHOLDER
from eigencheck.files.answer_files import WRITTEN_TAG as WRITTEN_TAG
from eigencheck.tasks.task import Task
from eigenlings.content import skeletons
from eigenlings.content.assignment import Assignment
from eigenlings.content.curriculum import LESSONS
from eigenlings.content.lessons import embedded_lesson
from eigenlings.content.questions import FIRST, Question, as_handed_out, asked_questions
from eigenlings.handout.problem_banks import notebook_texts
from eigenlings.text.printable import counted

if TYPE_CHECKING:
    from nbformat import NotebookNode

# A cell's role is a tag. A task's cells also carry its id, in metadata.eigenlings.task.
KIT_TAG = "eigenlings-kit"
ANSWER_TAG = "eigenlings-answer"
CHECK_TAG = "eigenlings-check"
HINT_TAG = "eigenlings-hint"
EXPERIMENT_TAG = "eigenlings-experiment"
QUESTION_TAG = "eigenlings-question"

_HOW = """\
For each function, replace the `raise` with your code. Then run that cell and the check below it,
which says what is wrong and why. Always run a cell after you edit it, and save with Ctrl+S.

You may add cells of your own. Grading reads the notebook from the top down, so if you define a
function twice, the lower definition counts. In a message, `cell 6` is the sixth cell from the top,
and `cell [6]` is the cell with that number beside it."""

Cell: TypeAlias = dict[str, Any]


def module_notebook(assignment: Assignment, module: str) -> "NotebookNode":
    import nbformat

    return nbformat.from_dict(_notebook(_with_set_up(assignment, module)))


def notebook_file(assignment: Assignment, module: str) -> bytes:
    return as_file(_with_set_up(assignment, module))


def as_file(cells: Iterable[Cell]) -> bytes:
    """Return the notebook as Jupyter saves it. nbformat is not used, because it imports slowly."""
    notebook = _notebook(cell | {"source": cell["source"].splitlines(True)} for cell in cells)
    return (json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n").encode()


def check_source(task: Task, max_points: float | None = None) -> str:
    # Each cell repeats the import, because a student may have a variable called `check`.
    points = "" if max_points is None else f", {max_points!r}"
    return f'from eigencheck.notebook import check\n\ncheck("{task.id}"{points})'


def module_cells(assignment: Assignment, module: str) -> Iterator[Cell]:
    """Yield a module's cells: the lesson, the tasks, the problems and the written questions."""
    curriculum = assignment.curriculum
    yield markdown_cell("lesson", embedded_lesson(curriculum, module))
    time_factor = assignment.limits.time_factor
    introduction = skeletons.introduction(curriculum, module, time_factor, assignment.skip)
    introduction = re.sub(r"[*<]", r"\\\g<0>", introduction)
    yield markdown_cell("your-turn", f"## Your turn\n\n{introduction}\n\n{_HOW}")
    yield code_cell("imports", "\n".join(skeletons.imports(curriculum, module)))
    yield from _work_cells(assignment, module)
    if texts := notebook_texts(assignment, module):
        yield markdown_cell(f"problems-{module}", texts[0])
        yield code_cell(f"problems-{module}-answers", texts[1])
    for question in asked_questions(assignment):
        if question.module == module:
            yield from _question_cells(assignment, question)


def markdown_cell(name: str, source: str, *tags: str) -> Cell:
    metadata = {"tags": list(tags)} if tags else {}
    return {"cell_type": "markdown", "id": name, "metadata": metadata, "source": source}


def code_cell(name: str, source: str, *tags: str) -> Cell:
    cell = markdown_cell(name, source, *tags)
    if KIT_TAG in tags and HINT_TAG not in tags:
        cell["metadata"]["editable"] = False
    return cell | {"cell_type": "code", "execution_count": None, "outputs": []}


def _notebook(cells: Iterable[Cell]) -> dict[str, Any]:
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    return {
        "cells": list(cells),
        "metadata": {"kernelspec": kernel, "language_info": {"name": "python"}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }


def _with_set_up(assignment: Assignment, module: str) -> list[Cell]:
    lesson, your_turn, *rest = module_cells(assignment, module)
    set_up = (
        "from eigencheck.notebook import allow_imports\n\n"
        "allow_imports()  # run this cell first: it also sets up the checks"
    )
    return [lesson, your_turn, code_cell("setup", set_up, KIT_TAG), *rest]


def _question_cells(assignment: Assignment, question: Question) -> Iterator[Cell]:
    suffix = "" if question.name == FIRST else f"-{question.label}"
    for cell in (
        markdown_cell(f"question{suffix}", as_handed_out(assignment, question), QUESTION_TAG),
        markdown_cell(f"written{suffix}", PLACEHOLDER, WRITTEN_TAG),
    ):
        cell["metadata"]["eigenlings"] = {"question": question.id}
        yield cell


def _work_cells(assignment: Assignment, module: str) -> Iterator[Cell]:
    """Yield the cells of each function or class and its check, then those of the pytest tests."""
    tasks = {task.function: task for task in assignment.tasks_of(module)}
    to_write = assignment.curriculum.outline()[module]
    for name, stub in skeletons.blocks(assignment.curriculum, module, assignment.skip).items():
        cells = [code_cell(_cell_id("answer", name), stub, ANSWER_TAG)]
        cells[0]["metadata"]["eigenlings"] = {"task": f"{module}.{name}"}
        if name in to_write:
            experiment = (
                "from eigencheck.experiment import show_after\n\n"
                f'show_after("{module}", "{name}", globals())'
            )
            cells += [code_cell(_cell_id("experiment", name), experiment, KIT_TAG, EXPERIMENT_TAG)]
        if task := tasks.pop(name, None):
            yield from _task_cells(assignment, task, cells[:1], cells[1:])
        else:
            yield markdown_cell(_cell_id("title", name), f"### `{name}`")
            has_experiments = assignment.curriculum.find(f"{LESSONS}/{module}/show.py")
            yield from cells if has_experiments else cells[:1]
    for task in tasks.values():
        yield from _task_cells(assignment, task, [], [])


def _task_cells(
    assignment: Assignment, task: Task, answer: list[Cell], experiment: list[Cell]
) -> Iterator[Cell]:
    name, points = task.function, assignment.points_of(task)
    # There is no space after the #, so that deleting the # does not leave the line indented.
    hint = (
        "from eigencheck.notebook import hint\n\n"
        "# Stuck? Take the # from the next line. Each run shows one more hint.\n"
        f'#hint("{task.id}")'
    )
    title = f"### `{name}` ({counted(points, 'point')})"
    hints = [code_cell(_cell_id("hint", name), hint, KIT_TAG, HINT_TAG)]
    for cell in (
        markdown_cell(_cell_id("title", name), title),
        *answer,
        code_cell(_cell_id("check", name), check_source(task), KIT_TAG, CHECK_TAG),
        *(hints if assignment.gives_hints and task.hints else []),
        *experiment,
    ):
        cell["metadata"]["eigenlings"] = {"task": task.id}
        yield cell


def _cell_id(role: str, name: str) -> str:
    """Return a valid cell id: up to 64 letters, digits, hyphens and underscores."""
    if len(whole := f"{role}-{name}") <= 64 and whole.isascii():
        return whole
    return f"{role}-{hashlib.sha256(name.encode()).hexdigest()[:16]}"
