"""Read the roster and the groups file."""

from pathlib import Path
from typing import NamedTuple

from eigenlings.errors import UsageError
from eigenlings.text.names import text_key
from eigenlings.text.printable import one_line
from eigenlings.text.spreadsheets import Row, Table, read_table, unguarded


class RosterEntry(NamedTuple):
    student: str
    name: str = ""
    ids: tuple[str, ...] = ()  # from the further columns


class GroupMember(NamedTuple):
    student: str  # as the instructor typed it: a label, an id or a name
    group: str


def read_roster(path: Path | None) -> list[RosterEntry]:
    """Read the columns `student` and `name`, and other ids from the rest. Raises UsageError."""
    if path is None:
        return []
    try:
        table, student = _table(path)
        name = table.column("name")
        others = [n for n in range(len(table.header)) if n not in (student, name)]
        entries: dict[str, tuple[int, RosterEntry]] = {}
        for row in table.rows:
            ids = tuple(filter(None, (_cell(row, column) for column in others)))
            entry = RosterEntry(_student(row, student), _cell(row, name), ids)
            line, first = entries.setdefault(text_key(entry.student), (row.line, entry))
            if first != entry:
                raise ValueError(f"lines {line} and {row.line} are both for {entry.student}")
    except (ValueError, OSError) as error:
        raise UsageError(one_line(f"cannot read the roster {path}: {error}")) from None
    return [entry for _, entry in entries.values()]


def read_groups(path: Path | None) -> list[GroupMember]:
    """Read the columns `student` and `group`. A blank group means none. Raises UsageError."""
    if path is None:
        return []
    try:
        table, student = _table(path)
        if (group := table.column("group")) is None:
            raise ValueError("it has no column 'group'")
        members: dict[str, tuple[int, GroupMember]] = {}
        for row in table.rows:
            if not _cell(row, group):
                continue
            member = GroupMember(_student(row, student), _cell(row, group))
            line, first = members.setdefault(text_key(member.student), (row.line, member))
            if text_key(first.group) != text_key(member.group):
                raise ValueError(f"lines {line} and {row.line} put {member.student} in two groups")
    except (ValueError, OSError) as error:
        raise UsageError(one_line(f"cannot read the groups {path}: {error}")) from None
    return [member for _, member in members.values()]


def _table(path: Path) -> tuple[Table, int]:
    table = read_table(path, "student")
    if (student := table.column("student")) is None:
        raise ValueError("it has no column 'student'; its first row has to name the columns")
    return table, student


def _student(row: Row, column: int) -> str:
    if not (student := _cell(row, column)):
        raise ValueError(f"line {row.line} has no student")
    return student


def _cell(row: Row, column: int | None) -> str:
    return "" if column is None else " ".join(unguarded(row.cells[column]).split())
