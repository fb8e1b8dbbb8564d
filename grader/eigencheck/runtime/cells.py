"""Convert a notebook's code cells to one module's source, and map its lines back to cells."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from eigencheck.runtime.ipython_syntax import joins_the_cell_above, python_lines, statements

# A standalone notebook holds the self-check's code between these two lines.
SET_UP_BEGINS, SET_UP_ENDS = "# eigenlings-record: ", "# eigenlings: end of the set-up"
# The kit's lines are recognised by their text, because editors drop tags or copy them.
KIT_LINE = re.compile(
    r"""(?:\s*+(?:from|import)\ eigencheck\b[\w., *]*+
         | \ ?(?:(?:check|hint)\(["']\w++\.\w++["'](?:,\ [\d.e-]++)?\)
               | show_after\(["']\w++["'],\ ["']\w++["'],\ globals\(\)\)
               | show_problems\(PROBLEMS\)
               | show_page\(["'][\w.-]++["']\) | (?:allow_imports|check_all)\(\))
        )\s*+(?:\#.*)?$""",
    re.VERBOSE,
)
_FROM_CELLS = "# The code cells of a notebook"
_HEADING = re.compile(r"# Cell (\d+)")


class CodeCell(NamedTuple):
    number: int  # among all the notebook's cells, from the top
    code: str
    id: str = ""


def notebook_source(text: str, longest: int = sys.maxsize) -> str:
    """Return a notebook's code as the source of one module.

    Raises ValueError, with the cause, if `text` is not a notebook or its code is too long.
    """
    cells = code_cells(text)
    is_short = sum(len(cell.code) for cell in cells) <= longest
    # Check the result too: headings make it longer, and a short magic can expand to a long line.
    if is_short and len(source := source_of(cells)) <= 2 * longest:
        return source
    raise ValueError(f"its code is longer than the limit of {longest:,} characters")


def code_cells(text: str) -> list[CodeCell]:
    try:
        notebook = json.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not valid JSON ({error})") from None
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if not isinstance(cells, list) or not all(isinstance(cell, dict) for cell in cells):
        raise ValueError("it has no list of cells, so it is not a notebook of format 4")
    found = []
    for number, cell in enumerate(cells, 1):
        if cell.get("cell_type") == "code":
            source = cell.get("source", "")
            parts = source if isinstance(source, list) else [source]
            if not all(isinstance(part, str) for part in parts):
                raise ValueError(f"the source of cell {number} is not text")
            found.append(CodeCell(number, without_set_up("".join(parts)), str(cell.get("id", ""))))
    return found


def without_set_up(code: str) -> str:
    above, _, rest = code.partition(SET_UP_BEGINS)
    set_up, end, below = rest.partition(SET_UP_ENDS)
    return above + "\n" * set_up.count("\n") + below if end else code


def source_of(cells: Iterable[CodeCell]) -> str:
    """Join cells into one source text. Each cell starts with a comment that gives its number."""
    lines = [_FROM_CELLS]
    for cell in cells:
        body = python_lines(cell.code, KIT_LINE)
        if statements(body):
            if joins_the_cell_above(body):
                lines.append("pass")
            # A student's comment must not be mistaken for a heading.
            body = [f"{line} " if _HEADING.fullmatch(line) else line for line in body]
            lines += [f"# Cell {cell.number}", *body, ""]
    # JSON can contain a lone surrogate, which cannot be written to a file.
    return "\n".join(lines).encode(errors="replace").decode()


def cell_headings(lines: Sequence[str]) -> dict[int, int]:
    """Map the line number of each `# Cell N` heading to N. For a Python file, return {}."""
    matches = map(_HEADING.fullmatch, lines if lines[0].startswith(_FROM_CELLS) else [])
    return {line: int(match[1]) for line, match in enumerate(matches, 1) if match}


def cell_and_line(source: str, line: int) -> tuple[int, int] | None:
    """Return the cell number and the line within that cell, or None for a Python file."""
    lines = source.split("\n", line)[:line]
    for at in reversed(range(len(lines) if source.startswith(_FROM_CELLS) else 0)):
        if heading := _HEADING.fullmatch(lines[at]):
            return int(heading[1]), max(len(lines) - 1 - at, 1)
    return None


def place_of(source: str, line: int) -> str:
    """Describe a line's position: `cell 6, line 3` in a notebook, or `line 40` in a Python file."""
    place = cell_and_line(source, line)
    return "cell {}, line {}".format(*place) if place else f"line {line}"


def with_places(source: str, message: str) -> str:
    """Rewrite each `line N` in `message` as the position that the student's editor shows."""
    bare_line = re.compile(r"(cell \d+, )?\bline (\d{1,9})\b")
    return bare_line.sub(lambda at: at[0] if at[1] else place_of(source, int(at[2])), message)
