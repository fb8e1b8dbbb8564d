"""Read and add to adjustments.csv, the one record of what a person decided."""

import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from eigenlings.atomic import write_atomically
from eigenlings.errors import UsageError
from eigenlings.text.printable import printable
from eigenlings.text.spreadsheets import (
    Row,
    Table,
    no_formula,
    number,
    parse_number,
    read_table,
    to_csv,
    unguarded,
)

FILE_NAME = "adjustments.csv"
COLUMNS = ("student", "task", "points", "days_late", "reason")
WHOLE = ""  # in place of a task: the whole submission
# The reason in a row for a mark that may be a person's or the kit's. It waits to be reworded.
UNCLAIMED = "Found in the gradebook"
_MOST_ERRORS_TOLD = 5


@dataclass(frozen=True)
class Adjustment:
    student: str
    task: str = WHOLE
    points: float | None = None
    days_late: float | None = None
    reason: str = ""
    line: int = field(default=0, compare=False)


class Names:
    """Finds a name after a person has typed it, or a spreadsheet has saved it."""

    def __init__(self, names: Iterable[str]) -> None:
        self._exact = set(names)
        self._alike = defaultdict(list)
        for name in self._exact:
            self._alike[self._loosely(name)].append(name)

    def find(self, cell: str, what: str) -> str:
        """Raises ValueError where there is none."""
        typed = unguarded(cell)
        alike = self._alike.get(self._loosely(typed), [])
        if typed in self._exact or len(alike) == 1:
            return typed if typed in self._exact else alike[0]
        close = sorted(name for name in self._exact if typed in re.split(r"\.|_(?=\d+$)", name))
        close = close or difflib.get_close_matches(typed[:200], self._exact, n=1)
        hint = f" (is it {close[0]!r}?)" if close and typed else ""
        raise ValueError(f"there is no {what} {typed[:80]!r}{hint}")

    @staticmethod
    def _loosely(name: str) -> str:
        words = " ".join(unicodedata.normalize("NFC", name).casefold().split())
        return words.lstrip("'0") if words.removeprefix("'").isdecimal() else words


class Adjustments:
    """The rows of the file, all checked. Of two that decide the same thing, the lower counts."""

    def __init__(
        self,
        path: Path,
        students: Collection[str],
        scheme: Mapping[str, float],
        uncounted: Collection[str] = (),
    ) -> None:
        """`scheme` has each task's most points. Rows for `uncounted` tasks are no error."""
        self.path, self._scheme = path, scheme
        self._students, self._tasks = Names(students), Names([*scheme, *uncounted, WHOLE])
        self._read()

    def of(self, student: str) -> Sequence[Adjustment]:
        return self._by_student.get(student, [])

    def mark(self, student: str, task: str) -> Adjustment | None:
        """The row that gives this task its points."""
        rows = [row for row in self.of(student) if row.task == task and row.points is not None]
        return rows[-1] if rows else None

    def add(self, new: Sequence[Adjustment]) -> None:
        """Put rows below those that are there, in the file's own form. Makes the file."""
        if not new and self.path.exists():
            return
        self._read()  # it may have been saved meanwhile
        for row in new:
            self.check(row)
        table = self._table
        text = table.text + ("\r\n" if table.text[-1] not in "\r\n" else "")
        text += to_csv(map(self._cells, new), table.delimiter).decode()
        # Without the mark, Excel takes UTF-8 for another encoding.
        write_atomically(self.path, "\ufeff" * (table.bom or not text.isascii()) + text)
        self._read()

    def check(self, row: Adjustment) -> None:
        """Raises ValueError where the row gives too many points."""
        whole = round(sum(self._scheme.values()), 4)
        most = whole if row.task == WHOLE else self._scheme.get(row.task)
        if most is not None and (row.points or 0) > most:
            raise ValueError(
                f"{number(row.points)} points are more than the {number(most)} that "
                f"{row.task or 'the assignment'} is worth"
            )

    def _read(self) -> None:
        try:
            self._table = table = self._read_table()
        except ValueError as error:
            raise UsageError(f"{self.path}: {error}; mend it, and run this again") from None
        self._places = {name: table.column(name) for name in COLUMNS}
        self.rows: list[Adjustment] = []
        errors: list[str] = []
        for row in table.rows:
            try:
                self.rows.append(self._adjustment(row))
            except ValueError as error:
                if len(errors) == _MOST_ERRORS_TOLD:
                    errors.append("and more")
                    break
                errors.append(f"line {row.line}: {error}")
        if errors:
            raise UsageError(
                f"{self.path}, {'; '.join(errors)}. No sheet was changed; mend that, and run "
                "this again"
            )
        self._by_student: dict[str, list[Adjustment]] = {}
        for adjustment in self.rows:
            self._by_student.setdefault(adjustment.student, []).append(adjustment)

    def _read_table(self) -> Table:
        table = read_table(self.path, COLUMNS[0]) if self.path.exists() else None
        if table is None or not table.text.strip():
            return Table(list(COLUMNS), [], text=to_csv([COLUMNS]).decode())
        for name in COLUMNS:
            count = sum(Table([cell], []).column(name) == 0 for cell in table.header)
            if count != 1:
                raise ValueError(
                    f"its header has {'two columns' if count else 'no column'} {name!r}, "
                    f"and should read {','.join(COLUMNS)}"
                )
        return table

    def _adjustment(self, row: Row) -> Adjustment:
        student, task, points, days, reason = (row.cells[i or 0] for i in self._places.values())
        adjustment = Adjustment(
            self._students.find(student, "student"),
            self._tasks.find(task, "task"),
            _number(points, "points"),
            _number(days, "days_late"),
            "\n".join(unguarded(reason).strip().splitlines()),
            row.line,
        )
        if adjustment.points is None and adjustment.days_late is None and not adjustment.reason:
            raise ValueError("it has no points, days_late or reason")
        if adjustment.task != WHOLE and adjustment.days_late is not None:
            raise ValueError("days_late is for the whole submission, in a row with no task")
        if self._could_be_thousands(points):
            digits = re.sub(r"\D", "", points)
            raise ValueError(
                f"{points.strip()} points can be read two ways; write {digits} or {points.strip()}0"
            )
        self.check(adjustment)
        return adjustment

    def _could_be_thousands(self, cell: str) -> bool:
        parts = re.fullmatch(r"([1-9]\d{0,2})[.,](\d{3})", cell.strip())
        return parts is not None and int(parts[1] + parts[2]) <= sum(self._scheme.values())

    def _cells(self, row: Adjustment) -> list[str]:
        point = "," if self._table.delimiter == ";" else "."
        numbers = [number(value).replace(".", point) for value in (row.points, row.days_late)]
        numbers[0] += "0" * self._could_be_thousands(numbers[0])
        values = [no_formula(row.student), row.task, *numbers, no_formula(printable(row.reason))]
        by_place = dict(zip(self._places.values(), values, strict=True))
        return [by_place.get(place, "") for place in range(len(self._table.header))]


def _number(cell: str, column: str) -> float | None:
    try:
        return parse_number(cell)
    except ValueError as error:
        raise ValueError(f"in {column}, {error}") from None
