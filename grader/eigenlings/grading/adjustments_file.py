"""Read and write adjustments.csv, keeping the separator and columns that the instructor used."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from eigenlings.marks.decisions import Decision, token
from eigenlings.marks.policy import Policy
from eigenlings.marks.task_marks import mark_given_by
from eigenlings.text.names import loose_key
from eigenlings.text.printable import printable
from eigenlings.text.spreadsheets import (
    Table,
    no_formula,
    number,
    parse_number,
    parse_table,
    to_csv,
    unguarded,
)

FILE_NAME = "adjustments.csv"
REQUIRED = ("student", "task", "points", "days_late", "reason")
COLUMNS = (*REQUIRED, "id", "out_of", "by", "action")
NUMBERS = ("points", "days_late", "out_of")
EXCUSED, EXTENSION = "excused", "extension"  # words for the columns `points` and `task`
WITHDRAW, KEEP = "withdraw", "keep"  # for the column `action`
KINDS_SHOWN = ("mark", "excusal", "days", "extension", "comment")


@dataclass(frozen=True)
class AdjustmentRow:
    cells: Mapping[str, str]  # by the names in COLUMNS
    own_cells: Mapping[str, str] = field(default_factory=dict)  # in columns added by the user
    line: int = 0
    surplus: Sequence[str] = ()  # cells beyond the header, which make the row unusable
    source: str = ""  # a digest by which the row is recognised when it is read again

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    @property
    def id(self) -> str:
        return self["id"].casefold()

    def is_among(self, versions: Iterable[Mapping[str, str]], *columns: str) -> bool:
        """Return whether this row equals one of `versions` in `columns`, ignoring formatting."""
        # A file may have been saved without the last columns.
        present = [column for column in columns if column in self.cells]
        return any(
            all(meaning(self[name], name) == meaning(cells[name], name) for name in present)
            for cells in versions
        )


@dataclass(frozen=True)
class AdjustmentsFile:
    rows: Sequence[AdjustmentRow] = ()
    own_columns: Sequence[str] = ()
    delimiter: str = ","
    bom: bool = False

    def with_rows(self, rows: Sequence[AdjustmentRow]) -> bytes:
        """Return the bytes of an adjustments.csv that contains `rows`.

        The result keeps this file's separator, and any extra columns that the instructor added.
        """
        lines = [[*COLUMNS, *self.own_columns]]
        for row in rows:
            own = [row.own_cells.get(column, "") for column in self.own_columns]
            lines.append([*(self._cell(row, column) for column in COLUMNS), *own, *row.surplus])
        # Without a byte order mark (BOM), Excel does not recognise UTF-8.
        needs_bom = not all(cell.isascii() for line in lines for cell in line)
        return to_csv(lines, self.delimiter, self.bom or needs_bom)

    def _cell(self, row: AdjustmentRow, column: str) -> str:
        if column in NUMBERS and re.fullmatch(r"[\d.]+", row[column]):
            return row[column].replace(".", "," if self.delimiter == ";" else ".")
        return no_formula(printable(row[column]))


def parse_adjustments(data: bytes) -> AdjustmentsFile:
    """Parse adjustments.csv. Raises ValueError if the whole file is unreadable."""
    table = parse_table(data, COLUMNS[0], keep_surplus=True)
    if not table.text.strip():
        return AdjustmentsFile()
    places: dict[str, int] = {}
    for name in COLUMNS:
        found = [n for n, cell in enumerate(table.header) if Table([cell], []).column(name) == 0]
        if len(found) > 1 or (not found and name in REQUIRED):
            raise ValueError(
                f"its header has {'two columns' if found else 'no column'} {name!r}, "
                f"and should read {','.join(COLUMNS)}"
            )
        places |= {name: found[0]} if found else {}
    own = {
        cell.strip() or f"column {n + 1}": n
        for n, cell in enumerate(table.header)
        if n not in places.values() and (cell.strip() or any(row.cells[n] for row in table.rows))
    }
    rows, times = [], Counter[str]()
    for row in table.rows:
        cells = {name: _text(row.cells[place]) for name, place in places.items()}
        own_cells = {name: row.cells[place] for name, place in own.items() if row.cells[place]}
        digest = token([meaning(cells.get(column, ""), column) for column in COLUMNS])
        times[digest] += 1
        source = token(digest, times[digest])
        rows.append(AdjustmentRow(cells, own_cells, row.line, row.surplus, source))
    return AdjustmentsFile(rows, list(own), table.delimiter, table.bom)


def _text(cell: str) -> str:
    return "\n".join(unguarded(cell).strip().splitlines())


def cells_of(decision: Decision, policy: Policy, is_withdrawn: bool = False) -> dict[str, str]:
    """Return the row that shows a decision."""
    points, out_of = decision.value, decision.out_of
    if decision.items and decision.task in policy.scheme:
        mark = mark_given_by(decision, policy)
        points, out_of = mark.points, mark.max_points
    is_days = decision.kind in ("days", "extension")
    text = "" if is_days else number(points)
    if could_be_thousands(text, out_of or 0):
        text += "0"
    return {
        "student": decision.student,
        "task": EXTENSION if decision.kind == "extension" else decision.task,
        "points": EXCUSED if decision.kind == "excusal" else text,
        "days_late": number(decision.value) if is_days else "",
        "reason": _text(printable(decision.reason)),
        "id": decision.id,
        "out_of": number(out_of),
        "by": decision.by,
        "action": WITHDRAW if is_withdrawn else "",
    }


def could_be_thousands(cell: str, most: float) -> bool:
    """Say whether a number such as 1.250 could be meant as 1250 points."""
    parts = re.fullmatch(r"([1-9]\d{0,2})[.,](\d{3})", cell)
    return parts is not None and int(parts[1] + parts[2]) <= most


def meaning(cell: str, column: str) -> object:
    """Normalise a cell for comparison, so that reformatting by a spreadsheet is not an edit."""
    if column in NUMBERS and not cell.startswith("+"):
        try:
            return parse_number(cell)
        except ValueError:
            pass
    return " ".join(cell.split()) if column == "reason" else loose_key(cell)
