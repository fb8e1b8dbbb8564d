"""Represent a platform's gradebook, reduced to the column of one assignment."""

import functools
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Literal

from eigenlings.platforms.altered_names import ascii_part, ascii_parts, letters, looks_garbled
from eigenlings.text.printable import listed
from eigenlings.text.spreadsheets import Row, Table, number, parse_number

Work = Literal["unknown", "none", "draft", "submitted", "reopened"]


@dataclass(frozen=True, slots=True)
class GradebookRow:
    """What a gradebook says about one student."""

    id: str  # the platform's id for the student
    name: str = ""  # empty under blind marking
    ids: tuple[str, ...] = ()  # ids that are also used elsewhere: login, email, student number
    group: str | None = None
    mark: float | None = None  # out of the gradebook's maximum
    excused: bool = False
    work: Work = "unknown"
    # An upper bound on how late the work is, after any extension. None if that is not known.
    late_by: timedelta | None = None
    submitted: datetime | None = None  # in the local time of the user who downloaded the gradebook
    line: int = 0  # in the file
    cells: Sequence[str] = field(default=(), compare=False)  # in the gradebook's `table`


@dataclass(frozen=True)
class Gradebook:
    """A platform's sheet, with one column of marks."""

    platform: str
    title: str  # of the column of marks
    table: Table  # in the form that the platform imports
    rows: dict[str, GradebookRow]
    column: int
    maximum: float | None = None  # None where marks are not scaled
    decimal_point: str = "."
    decimals: int = 2  # to which the platform has rounded the marks that it shows
    blind: bool = False
    by_group: bool | None = None  # whether work is handed in by groups, where the sheet says so
    is_export: bool = True  # False for one that the kit made from a download of submissions

    def shows(self, mark: float, as_value: float) -> bool:
        """Return whether two marks are equal after the platform has rounded them."""
        return bool(abs(mark - as_value) < 0.501 * 10**-self.decimals)

    def has_mark(self, id: str, mark: float | None) -> bool:
        """Return whether the row `id` shows `mark`. A `mark` of None means excused."""
        row = self.rows[id]
        return row.excused if mark is None else row.mark is not None and self.shows(mark, row.mark)

    def scaled(self, points: float, out_of: float) -> float:
        """Convert the kit's points to a mark in this gradebook."""
        if self.maximum is None:
            return points
        return round(points / out_of * self.maximum, 2) if out_of else 0

    def written(self, mark: float) -> str:
        """Format a mark as this gradebook does."""
        if self.maximum is None:
            return number(mark)
        return f"{mark:.2f}".replace(".", self.decimal_point)

    def places_of(self, text: str) -> list[tuple[str, int]]:
        """Find the cells that match `text`, and return each cell's row id and column.

        Only the columns to the left of the marks are searched.
        """
        places = self._places.get(letters(text), [])
        if not places and looks_garbled(text):
            return self._garbled_places.get(ascii_part(text), [])
        return places

    @functools.cached_property
    def _garbled_places(self) -> dict[str, list[tuple[str, int]]]:
        places = defaultdict(list)
        for id, row in self.rows.items():
            for column, cell in enumerate(row.cells[: self.column]):
                for key in ascii_parts(cell):
                    places[key].append((id, column))
        return places

    @functools.cached_property
    def _places(self) -> dict[str, list[tuple[str, int]]]:
        places = defaultdict(list)
        for id, row in self.rows.items():
            for column, cell in enumerate(row.cells[: self.column]):
                places[letters(cell)].append((id, column))
        return places


def rows_by_id(rows: Iterable[GradebookRow]) -> dict[str, GradebookRow]:
    """Index rows by id, skipping rows without one. Raises ValueError on a duplicate id."""
    by_id: dict[str, GradebookRow] = {}
    for row in rows:
        if row.id in by_id:
            lines = f"lines {by_id[row.id].line} and {row.line}"
            raise ValueError(f"it has two rows for {row.id}, on {lines}")
        if row.id:
            by_id[row.id] = row
    return by_id


def mark_in(cell: str, line: int) -> float | None:
    """Read a mark, which may be negative. Raises ValueError if the cell holds something else."""
    text = cell.strip()
    try:
        value = parse_number(text.removeprefix("-"))
    except ValueError:
        raise ValueError(f"the mark on line {line} is {text[:40]!r}, not a number") from None
    return -value if value and text.startswith("-") else value


def filled_cells(row: Row, columns: Iterable[int | None]) -> tuple[str, ...]:
    """Return the text of a row's cells in `columns`, skipping blank cells and None columns."""
    cells = (" ".join(row.cells[column].split()) for column in columns if column is not None)
    return tuple(filter(None, cells))


def narrowed(table: Table, columns: Sequence[int]) -> Table:
    """Return the table with only `columns`.

    An upload then cannot overwrite other assignments' marks with old values.
    """
    rows = [Row(row.line, [row.cells[column] for column in columns]) for row in table.rows]
    return replace(table, header=[table.header[column] for column in columns], rows=rows)


def chosen_column(
    columns: Mapping[int, str], header: Sequence[str], titles: Sequence[str], setting: str | None
) -> int:
    """Choose the assignment's column of marks. Raises ValueError if that is not clear.

    `columns` has the title of each column of marks. `setting` is `gradebook_column`, which may
    be a title or a whole heading. Without it, the column is the one named in `titles`, or the
    only one.
    """
    if not columns:
        raise ValueError("it has no column of points; export it with this assignment's column")
    for wanted in [setting] if setting else titles:
        exact = [n for n, title in columns.items() if wanted.strip() in (title, header[n].strip())]
        named = exact or [n for n, title in columns.items() if letters(title) == letters(wanted)]
        if len(named) == 1:
            return named[0]
    if len(columns) == 1 and not setting:
        return next(iter(columns))
    are_distinct = len(set(map(letters, columns.values()))) == len(columns)
    choices = listed([repr(columns[n] if are_distinct else header[n]) for n in columns], 20)
    if setting:
        cause = f"gradebook_column is {setting!r}, which is not the name of exactly one column"
    else:
        cause = f"it has {len(columns)} columns of points, and none is clearly this assignment's"
    raise ValueError(f"{cause}; set gradebook_column in the settings to one of {choices}")
