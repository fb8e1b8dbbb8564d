"""Check a task in the open notebook, including unsaved changes, and format the result."""

import re
from dataclasses import dataclass, field, replace

from eigencheck.files.file_names import is_notebook
from eigencheck.notebook.definitions import conflicting, definitions, needed_by, statements_of
from eigencheck.notebook.editor import EditorCell, as_notebook
from eigencheck.notebook.session import OpenNotebook, session
from eigencheck.notebook.unsaved import Cells, possible_versions
from eigencheck.selfcheck.report import Report, tally, wrap
from eigencheck.selfcheck.saved_work import SavedWork
from eigencheck.tasks.display import listed
from eigencheck.tasks.task import Task

_NOT_SAVED = "Press Ctrl+S (Cmd+S on a Mac) to save your changes. Grading reads the saved notebook."


@dataclass(frozen=True)
class CheckOutput:
    report: Report
    headline: str
    details: str = ""
    warnings: list[str] = field(default_factory=list)
    # Notes about the whole submission. `check_all` prints each note only once.
    notes: list[str] = field(default_factory=list)


def check_task(task: Task, out_of: float, notebook: OpenNotebook | None) -> CheckOutput:
    """Check a task against the saved files, plus any unsaved changes in `notebook`."""
    if notebook is None:
        return _output(task, out_of, session().folder.read(), "")
    cells = session().next_save(notebook)
    session().note_check(_functions_of(task), cells)
    versions = possible_versions(_functions_of(task), cells, notebook.runs)
    first, *others = (_check_cells(task, out_of, notebook, version) for version in versions)
    for other, version in zip(others, versions[1:], strict=True):
        if other.report.earned(out_of) != first.report.earned(out_of):
            cause = _doubt(notebook, versions[0], version)
            return _undecided(task, out_of, [first, other], cause)
    return first


def _functions_of(task: Task) -> list[str]:
    """Return the functions that a task checks. For a pytest test, these are all in the module."""
    functions = session().folder.record.outline[task.module]
    return [task.function] if task.function in functions else functions


def _check_cells(task: Task, out_of: float, notebook: OpenNotebook, cells: Cells) -> CheckOutput:
    work = session().folder.read(unsaved={notebook.path: as_notebook(cells)})
    output = _output(task, out_of, work, notebook.path)
    source = work.sources.get(task.module)
    if not source or source.origin != notebook.path:
        return output
    details = re.sub(
        r"\bcell (\d+)(?=, line)", lambda at: _cell_name(int(at[1]) - 1, cells), output.details
    )
    if output.report.label == "not started":
        details = "If you have written it, run its cell and then this check."
    is_unsaved = notebook.is_file and _code(cells) != _code(notebook.saved)
    return replace(
        output,
        details=details,
        warnings=[wrap(f"Warning: {each}") for each in _warnings(task, output.report, cells)],
        notes=[*output.notes, _NOT_SAVED] if is_unsaved else output.notes,
    )


def _output(task: Task, out_of: float, work: SavedWork, open_path: str) -> CheckOutput:
    report = session().checker.check(task, work)
    source = work.sources.get(task.module)
    notes = [wrap(f"Note: {note}") for note in work.notes]
    if source and is_notebook(source.origin):
        # The student has seen what the cells print and raise.
        notes += work.used_by([task.module]).unreadable.values()
        if open_path and source.origin != open_path:
            notes.append(wrap(f"Note: this checks the saved {source.origin}, not this notebook."))
    elif not session().alone:
        notes += report.module_notes
    details = "" if report.label == "not started" else report.details()
    return CheckOutput(report, f"{task.function}: {_verdict(report, out_of)}", details, [], notes)


def _warnings(task: Task, report: Report, cells: Cells) -> list[str]:
    """Return warnings about definitions that may differ between the kernel and grading."""
    needed = needed_by(_functions_of(task), cells)
    warnings = []
    for name in _functions_of(task) if report.status == "passed" else sorted(needed):
        if indexes := conflicting(name, cells):
            places = listed([_cell_name(index, cells) for index in indexes])
            warnings.append(
                f"`{name}` is defined in {places}. Grading uses the last of these cells. "
                "Keep only the definition that you want."
            )
    lost = needed.intersection(re.findall(r"\w+", report.message))
    lost = lost.difference(*map(definitions, cells))
    for run in reversed(session().history.runs):
        for name in sorted(lost.intersection(definitions(EditorCell("", run.source)))):
            lost.remove(name)
            warnings.append(
                f"The kernel still has `{name}` from cell [{run.number}], but the notebook no "
                "longer defines it. Put that line back, and run its cell."
            )
    return warnings[:3]


def _doubt(notebook: OpenNotebook, cells: Cells, other: Cells) -> str:
    """Explain why the notebook's content is uncertain, and what the student should do."""
    longer, shorter = sorted([cells, other], key=len, reverse=True)
    if absent := [_cell_name(at, longer) for at, cell in enumerate(longer) if cell not in shorter]:
        cause = (
            f"The result depends on whether the notebook still has the code of {listed(absent)}."
        )
        advice = "Restart the session, and run all the cells."
    else:
        cause = "The result depends on where your new cell is."
        advice = "Remove the other definition, and run this check again."
    if notebook.is_file:
        advice = "Press Ctrl+S (Cmd+S on a Mac), and run this check again."
    return f"{cause} {advice}"


def _undecided(task: Task, out_of: float, outputs: list[CheckOutput], cause: str) -> CheckOutput:
    worse, better = sorted((each.report for each in outputs), key=lambda r: r.earned(out_of))
    either = f"It is either {_verdict(worse, out_of)} or {_verdict(better, out_of)}."
    return CheckOutput(
        replace(worse, at_least=True),
        f"{task.function}: not decided yet",
        warnings=[wrap(f"{either} {cause}"), *outputs[0].warnings],
    )


def _cell_name(index: int, cells: Cells) -> str:
    """Name a cell by its position or, if that is uncertain, by its execution number."""
    if index < len(cells) and (session().alone or any(cell.is_new for cell in cells)):
        for run in reversed(session().history.runs):
            if run.source == cells[index].source:
                return f"cell [{run.number}]"
    return f"cell {1 + sum(not cell.is_new for cell in cells[:index])}"


def _code(cells: Cells) -> list[str]:
    return [cell.source for cell in cells if statements_of(cell)]


def _verdict(report: Report, out_of: float) -> str:
    return f"{report.label} ({tally(report.earned(out_of), out_of, [report])})"
