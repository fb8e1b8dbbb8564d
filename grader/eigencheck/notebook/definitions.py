"""Find what each cell of a notebook defines."""

import ast
import functools
from collections.abc import Iterable, Sequence

from eigencheck.notebook.editor import EditorCell
from eigencheck.runtime.cells import CodeCell, source_of
from eigencheck.runtime.statements import Statement, is_stub
from eigencheck.selfcheck.dependencies import names_needed, statements_in


@functools.lru_cache(maxsize=1024)
def statements_of(cell: EditorCell) -> Sequence[Statement]:
    """Return the cell's top-level statements, as grading reads them."""
    return statements_in(source_of([CodeCell(1, cell.source)])) if cell.type == "code" else []


@functools.lru_cache(maxsize=1024)
def definitions(cell: EditorCell) -> dict[str, str]:
    """Map each name that the cell defines to its code, ignoring formatting. Stubs are left out."""
    return {
        name: ast.dump(statement.node) if statement.node else cell.source
        for statement in statements_of(cell)
        for name in statement.binds
        if not is_stub(statement.node)
    }


def functions_in(cell: EditorCell) -> set[str]:
    """Return the names of the cell's functions, including stubs and those with syntax errors."""
    functions = (s for s in statements_of(cell) if s.error or isinstance(s.node, ast.FunctionDef))
    return {name for statement in functions for name in statement.binds}


def needed_by(names: Iterable[str], cells: Iterable[EditorCell]) -> set[str]:
    """Return `names`, and every name that their definitions use, directly or indirectly."""
    return names_needed(names, [each for cell in cells for each in statements_of(cell)])


def code_behind(function: str, cells: Sequence[EditorCell]) -> set[str]:
    """Return all the definitions that the function depends on."""
    needed = needed_by([function], cells)
    return {code for cell in cells for name, code in definitions(cell).items() if name in needed}


def conflicting(name: str, cells: Sequence[EditorCell]) -> list[int]:
    """Return the indexes of the cells that define `name`, or [] if all the definitions match."""
    indexes = [index for index, cell in enumerate(cells) if name in definitions(cell)]
    return indexes if len({definitions(cells[index])[name] for index in indexes}) > 1 else []
