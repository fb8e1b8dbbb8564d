"""Read Blackboard's "Assignment File Download", and write marks for its Grade Center."""

import codecs
import contextlib
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from eigenlings.platforms.gradebook import (
    Gradebook,
    GradebookRow,
    chosen_column,
    filled_cells,
    mark_in,
    narrowed,
    rows_by_id,
)
from eigenlings.platforms.interface import Account, Claim, DownloadEntry, Placement, Platform
from eigenlings.platforms.newest_files import newest_versions
from eigenlings.text.spreadsheets import Row, Table, as_text, parse_number, unguarded

# The word before the time is "attempt", translated. Each attempt has a receipt, whose name ends
# with its time and ".txt".
_ENTRY = re.compile(
    r"(?P<start>[^_]*_.+?)_[^\d_.]+_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))"
)
# As in "Homework 1 [Total Pts: 20 Score] |664617". The number is how an upload finds the column.
_HEADING = re.compile(
    r"(?P<title>.*?)\s*(?:\[[^\d\[\]]*(?P<most>\d+(?:[.,]\d+)?)(?P<display>[^\]]*)\])?\s*\|\d+\s*"
)
# The names of a column's display modes. An upload must give marks in the column's mode.
_SCORE = re.compile(
    r"|score|puntuación|puntaje|pontuação|punteggio|punktzahl|punkte|note|puan|poäng|poeng"
    r"|الدرجة|分数|分數|점수|スコア"
)
_PERCENTAGE = re.compile(r"p(?:er|our|or|ro)[czs]ent\w*|yüzde|النسبة.*|百分比|백분율|パーセント\w*")
_USERNAME = ("Username", "Nombre de usuario", "Gebruikersnaam", "Benutzername")
_LARGEST_RECEIPT = 2**20


class Blackboard(Platform):
    name = "blackboard"
    heading = "Username"
    new_table_advice = (
        "Uploading blackboard.csv makes a new column. To fill in the assignment's existing "
        "column, add --gradebook with the Grade Center's download."
    )

    def claim(self, entries: Sequence[DownloadEntry]) -> tuple[list[Claim], list[DownloadEntry]]:
        found = [(entry, match) for entry in entries if (match := _ENTRY.fullmatch(entry.name))]
        title = _stated_title(found) or _shared_title([match["start"] for _, match in found])
        files, receipts = [], []
        for entry, match in found:
            user, submitted = match["start"].removeprefix(f"{title}_"), None
            with contextlib.suppress(ValueError):
                submitted = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
            account = Account(
                self.name, user, user, submitted=submitted, reference=title, ids=(user,)
            )
            if match["file"]:
                files.append(Claim(account, entry, match["file"]))
            else:
                receipts.append(Claim(account, entry, "receipt.html"))
        # A student who only typed into the text box has just a receipt, which the instructor must
        # read.
        with_files = {claim.account for claim in files}
        files += [receipt for receipt in receipts if receipt.account not in with_files]
        return newest_versions(files), [entry for entry, _ in found]

    def encoding_of(self, data: bytes) -> str | None:
        # The Grade Center's ".xls" is text in UTF-16, with tabs between the cells.
        return "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else None

    def recognises(self, table: Table) -> bool:
        is_new_table = len(table.header) == 2 and table.column("Username") == 0
        return is_new_table or any(map(_HEADING.fullmatch, table.header))

    def titles(self, accounts: Sequence[Account]) -> list[str]:
        return sorted({each.reference for each in accounts if each.platform == self.name})

    def read(self, table: Table, titles: Sequence[str], setting: str | None) -> Gradebook:
        headings = {n: m for n, cell in enumerate(table.header) if (m := _HEADING.fullmatch(cell))}
        if headings:
            columns = {n: match["title"] for n, match in headings.items()}
            column = chosen_column(columns, table.header, titles, setting)
            title, maximum = columns[column], _maximum(headings[column])
        else:
            column, title, maximum = len(table.header) - 1, table.header[-1], None
        names, user, student_id = _student_columns(table, min(headings, default=column))
        sheet = replace(narrowed(table, [*names, user, column]), delimiter=",")
        rows = []
        for row, kept in zip(table.rows, sheet.rows, strict=True):
            kept.cells[-1] = _without_status(kept.cells[-1])
            username = unguarded(row.cells[user]).strip()
            rows.append(
                GradebookRow(
                    username.casefold(),
                    unguarded(", ".join(filled_cells(row, names))),
                    (username, *filled_cells(row, [student_id])),
                    mark=mark_in(kept.cells[-1], row.line),
                    line=row.line,
                    cells=kept.cells,
                )
            )
        shown = [row.cells[-1] for row in rows]
        point = "," if any("," in cell for cell in shown) else "."
        return Gradebook(self.name, title, sheet, rows_by_id(rows), len(names) + 1, maximum, point)

    def new_table(self, accounts: Sequence[Account], title: str, out_of: float) -> Table:
        rows = [Row(line, [as_text(each.name), ""]) for line, each in enumerate(accounts, 2)]
        return Table(["Username", title], rows)

    def place(self, account: Account, book: Gradebook) -> Placement:
        username = account.name.casefold()
        return Placement((username,) if username in book.rows else ())

    def account_of(self, row: GradebookRow) -> Account:
        return Account(self.name, row.ids[0], row.ids[0])


def _student_columns(table: Table, first_mark: int) -> tuple[list[int], int, int | None]:
    """Return the columns of the names, of the username and of the student id."""
    if (user := table.column("Username")) is not None:
        names = [n for n in map(table.column, ("Last Name", "First Name")) if n is not None]
        return names, user, table.column("Student ID")
    # In every language, a download starts with last name, first name, username and student id.
    user = table.column(*_USERNAME)
    if user in (None, 2) and first_mark > 2:
        return [0, 1], 2, 3 if first_mark > 3 else None
    if user is None:
        raise ValueError("it has no column 'Username'")
    return [], user, None


def _maximum(heading: re.Match[str]) -> float | None:
    """Return the value that stands for full marks in a column."""
    display = (heading["display"] or "").strip()
    if _PERCENTAGE.fullmatch(display.casefold()):
        return 100
    if not _SCORE.fullmatch(display.casefold()):
        raise ValueError(
            f"its column {heading['title']!r} displays marks as {display!r}, which the kit does "
            "not know; set the column's primary display to Score, and download it in English"
        )
    return parse_number(heading["most"] or "") or None


def _without_status(cell: str) -> str:
    """Return the number in a cell such as "85%", "Needs Grading" or "Needs Grading(17.00)"."""
    status = re.fullmatch(r"\s*[^\W\d][^\d(]*(?:\((?P<mark>[^)]*)\))?\s*", cell)
    return ((status["mark"] or "") if status else cell).strip().removesuffix("%")


def _stated_title(found: Sequence[tuple[Any, re.Match[str]]]) -> str | None:
    """Find the assignment's title by removing the username from a receipt's file name.

    The username is in the receipt's first line, as in "Name: Ada Lovelace (username)".
    """
    for entry, match in found:
        if not match["file"] and entry.kind == "file" and entry.size < _LARGEST_RECEIPT:
            user = re.match(r".*\((.+)\)", entry.read().decode(errors="replace")[:500])
            if user and match["start"].endswith(f"_{user[1]}"):
                return match["start"].removesuffix(f"_{user[1]}")
    return None


def _shared_title(starts: Sequence[str]) -> str:
    """Find the assignment's title as the common prefix of the file names.

    Splitting at an underscore is not enough, because titles and usernames can both contain one.
    """
    parts = [start.split("_")[:-1] for start in starts]
    shared = 0
    while parts and all(len(each) > shared and each[shared] == parts[0][shared] for each in parts):
        shared += 1
    return "_".join(parts[0][:shared]) if parts else ""
