"""Read a marimo notebook, which keeps each cell inside a function, as one module."""

import heapq
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from eigencheck.runtime.cells import KIT_LINE
from eigencheck.runtime.ipython_syntax import Scanner

_APP = re.compile(r"^app = marimo\.App\(", re.MULTILINE)
_WORD = re.compile(r"\w+")
# Lines that marimo generates. A cell that only shows text or a widget defines nothing.
_OWN = re.compile(r"import marimo|__generated_with|app = marimo|@app\.|if __name__|mo\.")
_UNPARSABLE_CELL = re.compile(r'app\._unparsable_cell\(\s*+r?"""(.*)"""', re.DOTALL)
_PRIVATE_FUNCTION = re.compile(r"^def (_\w+)", re.MULTILINE)


@dataclass
class _MarimoCell:
    lines: list[str]
    needs: set[str] = field(default_factory=set)
    gives: set[str] = field(default_factory=set)


def is_marimo(text: str) -> bool:
    return _APP.search(text) is not None


def marimo_code(text: str) -> str:
    """Return the cells' code in an order that can run.

    Raises ValueError if there is no such order.
    """
    cells = []
    blocks = _statements(text.split("\n"))
    for above, block in zip([[""], *blocks], blocks, strict=False):
        if above[0].startswith("@app.cell") or block[0].startswith("with app.setup"):
            cells.append(_cell(block))
        elif code := _UNPARSABLE_CELL.match("\n".join(block)):
            lines = ["", *(line.removeprefix("    ") for line in code[1].split("\n"))]
            cells.append(_MarimoCell(lines + [""] * (len(block) - len(lines))))
        else:
            cells.append(_MarimoCell([""] * len(block) if _OWN.match(block[0]) else block))
    private = Counter(
        name for cell in cells for name in set(_PRIVATE_FUNCTION.findall("\n".join(cell.lines)))
    )
    if shared := [name for name, count in private.items() if count > 1]:
        raise ValueError(f"two of its cells define the private function {shared[0]}")
    return "\n".join(line for cell in _in_order(cells) for line in cell.lines)


def _statements(lines: list[str]) -> list[list[str]]:
    """Group the lines into top-level statements."""
    scanner, blocks = Scanner(), list[list[str]]()
    for line in lines:
        if not blocks or (scanner.between_statements and line[:1].strip() not in ("", "#")):
            blocks.append([])
        blocks[-1].append(line)
        scanner.read(line)
    return blocks


def _cell(block: list[str]) -> _MarimoCell:
    """Read one cell.

    marimo writes a cell as a function. Its parameters are the names that the cell needs, and it
    returns the names that the cell defines.
    """
    body_start = next((at + 1 for at, line in enumerate(block) if line.endswith(":")), 1)
    parameters = " ".join(block[:body_start]).partition("(")[2]
    cell = _MarimoCell([""] * body_start, set(_WORD.findall(parameters)))
    for statement in _statements([line.removeprefix("    ") for line in block[body_start:]]):
        is_return = _WORD.findall(statement[0])[:1] == ["return"]
        if is_return:
            cell.gives.update(_WORD.findall(" ".join(statement)))
        is_left_out = is_return or _OWN.match(statement[0]) or KIT_LINE.match(statement[0])
        cell.lines += [""] * len(statement) if is_left_out else statement
    return cell


def _in_order(cells: list[_MarimoCell]) -> list[_MarimoCell]:
    """Sort the cells in file order, but put each after the cells that it needs."""
    giver = {name: at for at, cell in enumerate(cells) for name in cell.gives}
    waits_for = [{giver[name] for name in cell.needs & giver.keys()} for cell in cells]
    waiting = defaultdict(list)
    for at, others in enumerate(waits_for):
        for other in others:
            waiting[other].append(at)
    ready, ordered = [at for at, others in enumerate(waits_for) if not others], []
    while ready:
        ordered.append(cells[done := heapq.heappop(ready)])
        for at in waiting[done]:
            waits_for[at].remove(done)
            if not waits_for[at]:
                heapq.heappush(ready, at)
    if len(ordered) < len(cells):
        raise ValueError("its cells depend on each other in a cycle")
    return ordered
