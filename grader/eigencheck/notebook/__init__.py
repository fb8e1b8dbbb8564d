"""Provide the functions that a notebook's cells call: checks, hints and imports."""

import contextlib
import html
import os
import sys
import warnings

from eigencheck.notebook.check_cell import check_task
from eigencheck.notebook.editor import as_notebook
from eigencheck.notebook.importing import SavedModuleFinder
from eigencheck.notebook.problem_cells import check_if_a_problem, unanswered_problems
from eigencheck.notebook.problem_cells import show_problems as show_problems
from eigencheck.notebook.session import OpenNotebook, say, session
from eigencheck.runtime.versions import notes_on_versions
from eigencheck.selfcheck.blank_answers import blank_answers, blank_in_notebook
from eigencheck.selfcheck.handout_folder import HandoutError
from eigencheck.selfcheck.hints import next_hint
from eigencheck.selfcheck.report import caveat, tally, wrap


class _Points(float):
    def _ipython_display_(self) -> None:
        """Display nothing, because the verdict already shows the points."""


def check(task_id: str, max_points: float | None = None) -> float:
    """Print the verdict on a task, and return the predicted points.

    It checks the saved notebook, plus the cells that were run or deleted after the last save.
    nbgrader's Validate checks only what is saved.
    """
    if check_if_a_problem(task_id):
        return _Points(0)
    errors, under_nbgrader = sys.stderr, "NBGRADER_EXECUTION" in os.environ
    earned, right = 0.0, False
    # For nbgrader, a cell fails if it raises or writes to stderr.
    with contextlib.redirect_stderr(sys.stdout):
        try:
            task = session().folder.task(task_id)
            out_of = float(task.points if max_points is None else max_points)
            notebook = None if under_nbgrader else session().open_notebook()
            output = check_task(task, out_of, notebook)
            earned, right = output.report.earned(out_of), output.report.status == "passed"
            blocks = [output.headline, output.details, *output.warnings, *output.notes]
            is_last = task is session().folder.tasks_of(task.module)[-1]
            if is_last and notebook and not session().alone:
                blocks += _before_handing_in(notebook, [task.module])
        except HandoutError as error:
            blocks = [str(error)]
        except KeyboardInterrupt:
            blocks = [f"The check of {task_id.partition('.')[2]} was interrupted."]
        except Exception as error:
            blocks = [f"The self-check itself failed on {task_id}: {error!r}"]
    with contextlib.redirect_stdout(errors if under_nbgrader and not right else sys.stdout):
        say(*blocks)
    return _Points(earned)


def check_all() -> None:
    """Check every task, and print the total."""
    try:
        folder, notebook = session().folder, session().open_notebook()
        tasks = [task for module in folder.modules for task in folder.tasks_of(module)]
        reports, notes = [], []
        for task in tasks:
            output = check_task(task, task.points, notebook)
            reports.append(output.report)
            notes += output.notes
            say(output.headline, *output.warnings)
    except HandoutError as error:
        say(str(error))
        return
    except KeyboardInterrupt:
        say("Interrupted.")
        return
    earned = sum(report.earned(task.points) for task, report in zip(tasks, reports, strict=True))
    worth = sum(task.points for task in tasks)
    total = f"\nIn all: {tally(earned, worth, reports, is_total=True)}"
    total += "" if folder.record.examples_only else caveat(folder.record.versions)
    remarks = _before_handing_in(notebook, folder.modules) if notebook else []
    remarks += unanswered_problems(session().next_save(notebook)) if notebook else []
    say(total, *remarks, *dict.fromkeys(notes))


def hint(task_id: str) -> None:
    """Print the task's hints that were already shown, and the next one."""
    try:
        folder = session().folder
        say(next_hint(folder.root, folder.task(task_id)))
    except HandoutError as error:
        say(str(error))


def allow_imports() -> None:
    """Set up a module's notebook, so that it can import the student's other modules."""
    if not any(isinstance(finder, SavedModuleFinder) for finder in sys.meta_path):
        sys.meta_path.append(SavedModuleFinder(session().folder))


def stand_alone() -> None:
    """Set up a notebook that holds all the modules of its assignment."""
    for module in session().folder.modules:
        sys.modules[module] = sys.modules["__main__"]
    say("Ready. Read on, and run the cells from the top down.")


def show_page(name: str) -> None:
    """Show one of the lessons' interactive pages below the cell."""
    from IPython.display import HTML, display

    page = html.escape((session().folder.root / "lessons" / name).read_text(encoding="utf-8"))
    with warnings.catch_warnings(action="ignore"):  # IPython suggests IFrame, which needs a URL
        display(HTML(f'<iframe srcdoc="{page}" width="100%" height="800"></iframe>'))


def _before_handing_in(notebook: OpenNotebook, modules: list[str]) -> list[str]:
    """Return warnings about blank written answers, and a note if the grader's versions differ."""
    folder = session().folder
    notes = [f"Note: {note}" for note in notes_on_versions(folder.record.versions)]
    blank = [] if session().alone else blank_answers(folder, folder.read(), modules)
    # One notebook can hold the answers of all modules, so check them with the last module.
    if folder.modules[-1] in modules:
        blank += blank_in_notebook(notebook.path, as_notebook(notebook.saved))
    if blank and not notebook.is_file and notebook.runs:  # only the code cells are up to date
        blank, notes = [], [*notes, "Note: this check cannot see your written answers."]
    advice = " If you have written it, press Ctrl+S." if notebook.is_file else ""
    blank = [f"Warning: {each}{advice}" for each in dict.fromkeys(blank)]
    return list(map(wrap, [*blank, *notes]))
