"""Select the lines of a student's code to show beside a task's result, without parsing it."""

import functools
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from eigencheck.files.code_file import DEFINES, CodeFile
from eigencheck.runtime.cells import cell_headings
from eigencheck.runtime.program import Source
from eigencheck.runtime.statements import LINE_BREAK, as_it_looks
from eigenlings.marks.results import TaskResult

_MOST_LINES = 50
_LINES_AROUND = 4
_NEXT_STATEMENT = re.compile(r"[^\s#)\]}\"']|# Cell \d")
_DOCSTRING_START = re.compile(r"\s+[rR]?(\"\"\"|''')")


@dataclass(frozen=True)
class Excerpt:
    """Some lines of a student's file, to show in feedback.

    The line numbers match the student's editor. In a notebook, they start again in each cell.
    """

    origin: str
    lines: list[tuple[int | None, str]]  # a line numbered None represents omitted lines
    marked: int | None
    cell: int | None = None

    @property
    def place(self) -> str:
        """Name the place as messages do, such as "cell 6, line 3"."""
        parts = [self.cell and f"cell {self.cell}", self.marked and f"line {self.marked}"]
        return ", ".join(part for part in parts if part)


class Listing:
    """A graded file. Its methods take positions in `lines`, counted from 1."""

    def __init__(self, source: Source) -> None:
        self.origin = source.origin
        self.text = source.text.rstrip()
        self.lines = LINE_BREAK.split(self.text)
        self._cells = cell_headings(self.lines)

    @functools.cached_property
    def _definitions(self) -> dict[str, list[int]]:
        starts = defaultdict(list)
        for number, line in enumerate(self.lines, 1):
            if match := DEFINES.match(as_it_looks(line)):
                starts[match[1] or match[2]].append(number)
        return starts

    @property
    def line_numbers(self) -> str:
        """Return the line numbers for the whole file. A notebook cell's heading has none."""
        numbers, heading = [], 0
        for at in range(1, len(self.lines) + 1):
            heading = at if at in self._cells else heading
            is_code = at > heading and (heading or not self._cells)
            numbers.append(str(at - heading) if is_code else " ")
        return "\n".join(numbers)

    def function(self, name: str, marked: int | None) -> Excerpt | None:
        """Return the graded definition of the function `name`, with its docstring shortened.

        If the function is defined several times, the last definition that is not a stub is used.
        `marked` is the number of the line to highlight.
        """
        if not (
            spans := [(start, self._end_of(start)) for start in self._definitions.get(name, [])]
        ):
            return None
        start, end = next((span for span in reversed(spans) if self._is_written(*span)), spans[-1])
        folded = self._docstring_body(start, end)
        numbers = [n for n in range(start, end + 1) if n not in folded or marked in folded]
        return self._excerpt(numbers[:_MOST_LINES], end, marked)

    def around(self, marked: int) -> Excerpt | None:
        """Return the lines around the line numbered `marked`, without leaving its notebook cell."""
        next_cell = min((at for at in self._cells if at > marked), default=len(self.lines) + 1)
        first = max(marked - _LINES_AROUND, self._heading_above(marked) + 1)
        last = min(marked + _LINES_AROUND, next_cell - 1)
        return self._excerpt(list(range(first, last + 1)), last, marked) if first <= last else None

    def _heading_above(self, number: int) -> int:
        return max((at for at in self._cells if at <= number), default=0)

    def _end_of(self, start: int) -> int:
        end = start
        while end < len(self.lines) and not _NEXT_STATEMENT.match(self.lines[end]):
            end += 1
        while not self.lines[end - 1].strip() or self.lines[end - 1].startswith("#"):
            end -= 1
        return end

    def _is_written(self, start: int, end: int) -> bool:
        return bool(CodeFile(self.origin, "\n".join(self.lines[start - 1 : end])).written)

    def _docstring_body(self, start: int, end: int) -> range:
        """Return the numbers of the lines between a docstring's first and last line."""
        head = next((n for n in range(start, end) if self.lines[n - 1].endswith(":")), end)
        if head < end and (opening := _DOCSTRING_START.match(self.lines[head])):
            quotes = opening[1]
            if self.lines[head].count(quotes) == 1:
                last = next((n for n in range(head + 2, end + 1) if quotes in self.lines[n - 1]), 0)
                return range(head + 2, last)
        return range(0)

    def _excerpt(self, numbers: list[int], end: int, marked: int | None) -> Excerpt:
        heading = self._heading_above(numbers[0])
        lines: list[tuple[int | None, str]] = []
        for number, following in zip(numbers, [*numbers[1:], end + 1], strict=True):
            lines.append((number - heading, self.lines[number - 1][:500]))
            if following > number + 1:
                lines.append((None, ""))
        shown = marked - heading if marked and marked in numbers else None
        return Excerpt(self.origin, lines, shown, self._cells.get(heading))


def listings_of(sources: Mapping[str, Source]) -> dict[str, Listing]:
    """Return the listings by import name. Modules from the same file share one listing."""
    listings = {source: Listing(source) for source in dict.fromkeys(sources.values())}
    return {name: listings[source] for name, source in sources.items()}


def excerpts_for(
    task: TaskResult, listings: Mapping[str, Listing], with_function: bool = True
) -> list[Excerpt]:
    """Return excerpts of the task's function, and of the faulty line if that is outside it."""
    module, _, name = task.id.partition(".")
    own, blamed = listings.get(module), listings.get(task.module or "")
    line = task.line if own and blamed and own.origin == blamed.origin else None
    function = own.function(name, line) if own and with_function else None
    is_marked = function is not None and function.marked is not None
    around = blamed.around(task.line) if blamed and task.line and not is_marked else None
    return list(filter(None, [function, around]))
