"""Read Brightspace's submission downloads, and write its grade imports and feedback zips."""

import contextlib
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from eigenlings.platforms.gradebook import (
    Gradebook,
    GradebookRow,
    chosen_column,
    filled_cells,
    mark_in,
    narrowed,
    rows_by_id,
)
from eigenlings.platforms.interface import (
    Account,
    Claim,
    DownloadEntry,
    Placement,
    Platform,
    Unaddressable,
)
from eigenlings.platforms.newest_files import newest_versions
from eigenlings.text.spreadsheets import Table, parse_number, unguarded

# An entry's name has the user's id, the assignment's id, the user's name and a time. A file's
# original name follows. A folder has no such ending, and contains the files.
_ENTRY = re.compile(
    r"(?P<start>(?P<id>\d+)(?:-\d+)? - (?P<name>.+?) - (?P<time>(?:(?! - ).)*20\d\d(?:(?! - ).)+))"
    r"(?: - (?P<file>.+))?"
)
_DATES = ("%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%Y-%m-%d")
_TIME = re.compile(r"(?P<date>.+) (?P<hour>\d\d?)[:_-]?(?P<minute>[0-5]\d) ?(?P<half>[AP]M)?")
_HEADING = re.compile(
    r"(?P<title>.*?)[ _]Points[ _]Grade(?:\W*<.*?Max[ _]?Points\W+(?P<most>[\d.,]+).*>|\W*<.*>)?",
    re.IGNORECASE,
)
_END = "End-of-Line Indicator"


class Brightspace(Platform):
    name = "brightspace"
    heading = _END
    gradebook_advice = (
        "add --gradebook with the export of its grade item, with first and last names"
    )
    names_keep_order = rows_have_account_ids = False
    takes_feedback = True

    def claim(self, entries: Sequence[DownloadEntry]) -> tuple[list[Claim], list[DownloadEntry]]:
        claims = []
        for entry in entries:
            match = _ENTRY.fullmatch(entry.name)
            if match and (match["file"] or entry.kind == "folder"):
                when, start = _time(match["time"]), match["start"]
                account = Account(self.name, match["name"], match["id"], False, when, start)
                claims.append(Claim(account, entry, match["file"] or ""))
        index = [entry for entry in entries if claims and entry.name == "index.html"]
        return newest_versions(claims), [*(claim.entry for claim in claims), *index]

    def recognises(self, table: Table) -> bool:
        return table.column(_END) is not None

    def read(self, table: Table, titles: Sequence[str], setting: str | None) -> Gradebook:
        keys = [n for n in map(table.column, ("OrgDefinedId", "Username")) if n is not None]
        last, first, end = map(table.column, ("Last Name", "First Name", _END))
        if not keys or last is None or first is None or end is None:
            raise ValueError(
                f"it needs the columns OrgDefinedId or Username, Last Name, First Name and {_END}"
            )
        headings = {
            n: m for n, cell in enumerate(table.header) if (m := _HEADING.fullmatch(cell.strip()))
        }
        columns = {n: match["title"] for n, match in headings.items()}
        column = chosen_column(columns, table.header, titles, setting)
        table = replace(table, rows=[row for row in table.rows if row.cells[end].strip()])
        sheet = replace(narrowed(table, [*keys, last, first, column, end]), delimiter=",")
        ids = [*keys, table.column("Email")]
        rows = [
            GradebookRow(
                "/".join(filled_cells(row, keys)),
                unguarded(", ".join(filled_cells(row, [last, first]))),
                tuple(filter(None, (id.removeprefix("#") for id in filled_cells(row, ids)))),
                mark=mark_in(row.cells[column], row.line),
                line=row.line,
                cells=kept.cells,
            )
            for row, kept in zip(table.rows, sheet.rows, strict=True)
        ]
        most = parse_number(headings[column]["most"] or "") or None
        return Gradebook(self.name, columns[column], sheet, rows_by_id(rows), len(keys) + 2, most)

    def place(self, account: Account, book: Gradebook) -> Placement:
        return Placement()  # Brightspace's gradebook export lacks the download's ids

    def account_of(self, row: GradebookRow) -> Account:
        name = " ".join(reversed(row.name.split(", ", 1)))
        return Account(self.name, name, row.ids[0] if row.ids else row.id)

    def feedback_file(
        self, account: Account, page: str, book: Gradebook | None
    ) -> tuple[str, bytes]:
        if not account.reference:
            raise Unaddressable("Brightspace accepts feedback only for a submission")
        return f"{account.reference} - feedback.html", page.encode()


def _time(text: str) -> datetime | None:
    """Read a time such as "Feb 1, 2027 905 PM". Returns None if the month is not in English."""
    if match := _TIME.fullmatch(" ".join(text.replace(",", " ").split())):
        hour = int(match["hour"])
        hour = hour % 12 + 12 * (match["half"] == "PM") if match["half"] else hour
        for pattern in _DATES:
            with contextlib.suppress(ValueError):
                day = datetime.strptime(match["date"], pattern)
                return day.replace(hour=hour, minute=int(match["minute"]))
    return None
