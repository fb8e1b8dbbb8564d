"""Predict a notebook's content at its next save, from its saved cells and the later runs."""

from collections.abc import Sequence
from dataclasses import replace

from eigencheck.notebook.definitions import (
    conflicting,
    definitions,
    functions_in,
    needed_by,
    statements_of,
)
from eigencheck.notebook.editor import EditorCell
from eigencheck.notebook.kernel_history import CellRun

Cells = list[EditorCell]


def updated(saved: Cells, runs: Sequence[CellRun], ids_match: bool) -> Cells:
    """Apply the runs and the deletions to the saved cells. New cells come last.

    `ids_match` is whether the editor uses the same cell ids as the file.
    """
    cells = list(saved)
    for run in runs:
        cells = [cell for cell in cells if cell.id not in run.deleted]
        index = cell_of(run, cells, ids_match)
        if index is None:
            index = len(cells)
            cells.append(EditorCell("", "", is_new=True))
        cells[index] = replace(cells[index], source=run.source, type="code")
        if run.cell_id:
            cells[index] = replace(cells[index], id=run.cell_id, has_editor_id=True)
    return cells


def cell_of(run: CellRun, cells: Cells, ids_match: bool) -> int | None:
    """Return the index of the cell that was run, or None for a new cell.

    If no id matches, use the last cell with the same text, or else the last cell that defines one
    of the same functions.
    """
    matches = [index for index, cell in enumerate(cells) if run.cell_id and cell.id == run.cell_id]
    if not matches and not (ids_match and run.cell_id):
        functions = functions_in(EditorCell("", run.source))
        free = [at for at, cell in enumerate(cells) if not (run.cell_id and cell.has_editor_id)]
        matches = [at for at in free if cells[at].source == run.source]
        matches = matches or [at for at in free if functions & functions_in(cells[at])]
    return matches[-1] if matches else None


def possible_versions(names: Sequence[str], cells: Cells, runs: Sequence[CellRun]) -> list[Cells]:
    """Return the versions that the notebook may have, if they differ in code that `names` need.

    The kernel cannot always know where a new cell is, or whether an old cell was deleted. The
    result always has at least one version.
    """
    needed = needed_by(names, cells)
    versions = _possible_orders(needed, cells)
    # A cell that ran before the recording began may since have been deleted, or may still be there.
    unobserved = [
        cell
        for cell in (
            EditorCell("", run.source, is_new=True) for run in runs if not run.was_observed
        )
        if needed.intersection(definitions(cell))
    ]
    first, sources = versions[0], {cell.source for cell in cells}
    if deleted := [cell for cell in first if cell in unobserved]:
        versions.append([cell for cell in first if cell not in deleted])
    if kept := [cell for cell in unobserved if cell.source not in sources]:
        versions.append([*first, *kept])
    return versions


def _possible_orders(needed: set[str], cells: Cells) -> list[Cells]:
    """Return the possible orders of the cells, with the new cells inserted among the saved ones.

    The editor does not report where a new cell is. If a new cell redefines a name that is `needed`,
    there are two orders: with the new cell below the other definition, and above it.
    """
    contested = [name for name in needed if conflicting(name, cells)]
    new = [cell for cell in cells if cell.is_new]
    rivals = [cell for cell in new if definitions(cell).keys() & contested]
    placed = [cell for cell in cells if not cell.is_new]
    for cell in reversed([cell for cell in new if cell not in rivals]):
        placed.insert(_first_user(cell, placed), cell)
    below, above = list(placed), list(placed)
    for cell in rivals:
        names = definitions(cell).keys() & contested
        below.append(cell)
        others = (index for index, other in enumerate(above) if definitions(other).keys() & names)
        above.insert(next(others, len(above)), cell)
    return [below, above] if rivals else [placed]


def _first_user(new: EditorCell, cells: Cells) -> int:
    """Return the index of the first cell that needs `new`, or the number of cells if none does."""
    names = set(definitions(new))
    for index, cell in enumerate(cells):
        for statement in statements_of(cell):
            names -= statement.binds
            if statement.code and names.intersection(statement.code.co_names):
                return index
    return len(cells)
