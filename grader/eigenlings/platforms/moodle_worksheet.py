"""Read Moodle's grading worksheet, in any language."""

import contextlib
import re
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from eigenlings.platforms.gradebook import (
    Gradebook,
    GradebookRow,
    Work,
    filled_cells,
    mark_in,
    rows_by_id,
)
from eigenlings.text.spreadsheets import Row, Table, parse_number, unguarded

# The word for "Participant", and the number that is also in the names of the downloaded files.
_IDENTIFIER = re.compile(r"[^\d]+(\d+)\s*")
_NUMBER = re.compile(r"\s*\d+(?:[.,]\d+)?\s*")
_ID = re.compile(r"[\w.+'-]*[\d@][\w.@-]*")
_ENGLISH_IDS = ("Email address", "ID number", "Username")
_WORK: dict[str, Work] = {
    "no submission": "none",
    "draft": "draft",
    "reopened": "reopened",
    "submitted": "submitted",
}
_DRAFT = re.compile(
    r"(?:Draft|Entwurf|Brouillon|Borrador|Kladwerk|Bozza|Rascunho|Черновик|مسودة|草稿|下書き)"
    r" ?[(（]"
)
_LATE = re.compile(r"((?:\d+ (?:year|day|hour|min|sec)s? )+)late\b")
# In any language, a time follows the status only where the work is late or has an extension.
_TIMED = re.compile(r" - \D*\d+ ?[^\W\d]")
_SECONDS = {"year": 365 * 86400, "day": 86400, "hour": 3600, "min": 60, "sec": 1}
# Moodle shows a duration in two adjacent units, as in "1 day 3 hours". This maps the larger unit to
# the seconds in the smaller one.
_PRECISION = {"year": 86400, "day": 3600, "hour": 60, "min": 1, "sec": 1}


@dataclass(frozen=True)
class _Columns:
    identifier: int
    mark: int
    maximum: int
    name: int | None
    ids: list[int]
    # These are known only in English.
    status: int | None = None
    group: int | None = None
    submitted: int | None = None


def is_worksheet(table: Table) -> bool:
    """Return whether a table has Moodle's English heading, or rows like "Participant 12"."""
    if table.column("Identifier") is not None:
        return True
    has_participant = bool(table.rows and _IDENTIFIER.fullmatch(table.rows[0].cells[0]))
    # Rule out the other platforms by their headings, because their first cell could be "user1".
    others = table.column("Section", "End-of-Line Indicator") is not None
    is_other = others or any(re.search(r"\|\d+\s*$", heading) for heading in table.header)
    return has_participant and len(table.header) > 2 and not is_other


def read(table: Table) -> Gradebook:
    """Read a worksheet. Raises ValueError with the cause."""
    if not table.rows:
        raise ValueError("it lists no participants")
    for row in table.rows:
        if not _IDENTIFIER.fullmatch(first := row.cells[table.column("Identifier") or 0]):
            raise ValueError(f"line {row.line} begins {first[:40]!r}, not like 'Participant 12'")
    columns = _columns(table)
    maximum = table.rows[0].cells[columns.maximum]
    shown = [maximum, *(row.cells[columns.mark] for row in table.rows)]
    return Gradebook(
        "moodle",
        table.header[columns.mark].strip(),
        table,
        rows_by_id(_row(row, columns) for row in table.rows),
        columns.mark,
        parse_number(maximum),
        decimal_point="," if "," in maximum else ".",
        decimals=min(max(map(_decimals, shown)), 2),
        blind=columns.name is None,
        by_group=None if columns.status is None else columns.group is not None,
    )


def _columns(table: Table) -> _Columns:
    mark, maximum = _mark_and_maximum(table)
    identifier, status = table.column("Identifier"), table.column("Status")
    if identifier is None or status is None:
        # The order is: identifier, name and other ids unless blind, status, any group, mark.
        # A status holds " - ", and its heading is much the same word in many languages.
        is_status = all(" - " in row.cells[1] for row in table.rows) or bool(
            re.match("e?sta", table.header[1], re.IGNORECASE)
        )
        name = table.column("Full name") or (None if mark < 3 or is_status else 1)
        ids = [n for n in range(2, mark - 1) if name and _holds_ids(table, n)]
        return _Columns(identifier or 0, mark, maximum, name, ids)
    # The profile fields, of which one could be called "Group", are on the other side of the status.
    between = range(min(status, mark) + 1, max(status, mark))
    group = next((n for n in between if table.header[n].strip().casefold() == "group"), None)
    named = [n for n in map(table.column, _ENGLISH_IDS) if n is not None]
    ids = sorted({*named, *(n for n in range(2, status) if n < mark and _holds_ids(table, n))})
    submitted = table.column("Last modified (submission)")
    name = table.column("Full name")
    return _Columns(identifier, mark, maximum, name, ids, status, group, submitted)


def _holds_ids(table: Table, column: int) -> bool:
    """Return whether a column holds email addresses, or ids that differ between students."""
    cells = [cell for row in table.rows for cell in filled_cells(row, [column])]
    are_addresses = all("@" in cell for cell in cells)
    return all(map(_ID.fullmatch, cells)) and (are_addresses or len(set(cells)) == len(cells) > 1)


def _row(row: Row, columns: _Columns) -> GradebookRow:
    identifier = _IDENTIFIER.fullmatch(row.cells[columns.identifier])
    assert identifier
    mark = mark_in(row.cells[columns.mark], row.line)
    student = GradebookRow(
        identifier[1],
        unguarded("".join(filled_cells(row, [columns.name]))),
        filled_cells(row, columns.ids),
        unguarded("".join(filled_cells(row, [columns.group]))) or None,
        mark and round(mark, 5),
        line=row.line,
        cells=row.cells,
    )
    if columns.status is None:
        cells = row.cells[1 : columns.mark]
        work: Work = "draft" if any(map(_DRAFT.match, cells)) else "unknown"
        late_by = None if any(map(_TIMED.search, cells)) else timedelta(0)
        return replace(student, work=work, late_by=late_by)
    status = " ".join(row.cells[columns.status].casefold().split())
    work = next((work for start, work in _WORK.items() if status.startswith(start)), "unknown")
    if work in ("none", "reopened"):  # the time in a reopened row is that of the reopening
        return replace(student, work=work)
    return replace(
        student,
        work=work,
        late_by=_late_by(status),
        submitted=_time("".join(filled_cells(row, [columns.submitted]))),
    )


def _late_by(status: str) -> timedelta:
    """Return the longest time that a status such as "1 day 3 hours late" can stand for."""
    if not (late := _LATE.search(status)):
        return timedelta(0)
    parts = re.findall(r"(\d{1,6}) ([a-z]+?)s? ", late[1])
    stated = sum(int(count) * _SECONDS[unit] for count, unit in parts)
    return timedelta(seconds=stated + _PRECISION[parts[0][1]] - 1)


def _time(text: str) -> datetime | None:
    with contextlib.suppress(ValueError):
        return datetime.strptime(text, "%A, %d %B %Y, %I:%M %p")
    return None


def _mark_and_maximum(table: Table) -> tuple[int, int]:
    """Return the column of marks and the column of the maximum grade.

    If the headings are not in English, the marks are in the column before the maximum.
    """

    def is_constant(column: int) -> bool:
        cells = {row.cells[column] for row in table.rows}
        values = set(map(parse_number, cells)) if all(map(_NUMBER.fullmatch, cells)) else set()
        return len(values) == 1 and values != {0}

    def holds_marks(column: int) -> bool:
        return all(_NUMBER.fullmatch(row.cells[column].strip() or "0") for row in table.rows)

    def is_as_moodle_wrote_it(maximum: int) -> bool:
        # Moodle writes the maximum with decimals, and the next column is "Grade can be changed".
        cells = [*table.rows[0].cells[maximum : maximum + 2], ""]
        return not cells[0].strip().isdecimal() and cells[1].isalpha()

    grade, maximum = table.column("Grade"), table.column("Maximum grade")
    if grade is not None and maximum is not None:
        pairs = [(grade, maximum)] if is_constant(maximum) else []
    else:
        maxima = [n for n in range(2, len(table.header)) if is_constant(n) and holds_marks(n - 1)]
        pairs = [(n - 1, n) for n in list(filter(is_as_moodle_wrote_it, maxima)) or maxima]
    if len(pairs) > 1:
        names = " or ".join(repr(table.header[grade]) for grade, _ in pairs)
        raise ValueError(f"cannot tell which column holds the marks: {names}")
    if not pairs:
        raise ValueError(
            "it has no column of marks followed by one with the same maximum grade in every row "
            "(the assignment has to be graded in points, not on a scale)"
        )
    return pairs[0]


def _decimals(cell: str) -> int:
    return len(cell.strip().replace(",", ".").partition(".")[2])
