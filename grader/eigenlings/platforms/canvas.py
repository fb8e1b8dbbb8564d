"""Canvas: "Download Submissions", the gradebook's files, and "Re-Upload Submissions"."""

import math
import re
import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from eigenlings.platforms.interface import (
    Account,
    Claim,
    Entry,
    Gradebook,
    Platform,
    chosen_column,
    narrowed,
    rows_by_id,
)
from eigenlings.text.spreadsheets import Row, Table, as_text, number, parse_number

# A submitted file has an attachment id before its name. Typed text and links have none.
_FILE = r"_(?:(?P<attachment>[1-9]\d{0,19})_|(?=(?:text|link)\.html$))(?P<file>.+)"
_USER = r"(?P<late>_LATE|_late)?_(?P<id>[1-9]\d{0,19})" + _FILE
_NAMED = re.compile(r"(?P<name>[^ .]+?)" + _USER)
_NUMBERED_GROUP = re.compile(r"(?P<name>[^ .]+?_\d+)" + _USER)
_ANONYMOUS = re.compile(r"(?P<late>LATE_)?(?P<name>anon_[A-Za-z0-9]{5})" + _FILE)
# In place of -8, -9 and so on, a file that is handed in again gains this.
_UUID = re.compile(r"-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}(?=\.|$)")
_HEADER = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
# In an export. The number is how an import finds the assignment.
_HEADING = re.compile(r"(?P<title>.+) \(\d+\)")


class Canvas(Platform):
    name = "canvas"
    flags_late_work = True
    regrade_advice = (
        "Marks that were changed in Canvas are kept only if --gradebook has an export that was "
        "made since."
    )
    gradebook_advice = (
        "an anonymous download has no Canvas ids. Download again with names shown, "
        "or enter the marks of grades.csv in SpeedGrader"
    )

    def claim(self, entries: Sequence[Entry]) -> tuple[list[Claim], list[Entry]]:
        files = [entry for entry in entries if entry.kind != "folder"]
        matches = _readings([entry.name for entry in files])
        # Names such as cs_229_2024_s017.zip only look like Canvas's, whose ids each mean one thing.
        meanings = defaultdict(set)
        for match in filter(None, matches):
            for key, meaning in _ids(match):
                meanings[key].add(meaning)
        claims = [
            Claim(_account(match), entry, _UUID.sub("", match["file"]))
            for entry, match in zip(files, matches, strict=True)
            if match and all(len(meanings[key]) == 1 for key, _ in _ids(match))
        ]
        return claims, [claim.entry for claim in claims]

    def recognises(self, table: Table) -> bool:
        has_students = None not in map(table.column, ["ID", "Section"])
        return has_students and any(map(_HEADING.fullmatch, table.header))

    def gradebook(self, table: Table, items: Sequence[str]) -> Gradebook:
        if self.recognises(table):
            return _exported(table, items)
        place = table.column("ID")
        column = next(filter(None, map(table.column, items)), len(_HEADER))
        if place is None or column >= len(table.header):
            raise ValueError("it has lost its column of ids or of marks")
        ids = [row.cells[place].strip() for row in table.rows]
        return Gradebook(table, rows_by_id(table, ids), column)

    def new_table(self, accounts: Sequence[Account], item: str, out_of: float) -> Table | None:
        rows = [[as_text(each.name), each.id, "", "", "", ""] for each in accounts if each.id]
        possible = ["Points Possible", "", "", "", "", number(out_of)]
        numbered = [Row(line, cells) for line, cells in enumerate([possible, *rows], 2)]
        return Table([*_HEADER, item], numbered) if rows else None

    def feedback_names(self, account: Account, ids: Sequence[str] | None) -> list[str]:
        # Canvas takes the first two numbers between underscores for the user and the attachment.
        name = re.sub(r"[\W_]", "", account.name)
        name = name if name.strip("0123456789") else f"group{name}"
        known = account.id and account.reference
        return [f"{name}_{account.id}_{account.reference}_feedback.html"] if known else []


def _exported(table: Table, items: Sequence[str]) -> Gradebook:
    place, section = table.column("ID") or 0, table.column("Section") or 0
    # Of the rows with no id, "Points Possible" has a name, and the one on posting has none.
    rows = [row for row in table.rows if row.cells[place].strip() or row.cells[0].strip()]
    if not (first := next((row for row in rows if not row.cells[place].strip()), None)):
        raise ValueError("it has lost its row 'Points Possible'")
    possible = [cell.strip() for cell in first.cells]
    titles = {
        n: match["title"]
        for n, heading in enumerate(table.header)
        if (match := _HEADING.fullmatch(heading)) and possible[n][:1].isdecimal()
    }
    column = chosen_column(titles, items)
    if len(table.header) > section + 2:  # and so not the kit's own sheet
        # Whoever is excused, or does not have the assignment, is to get no mark.
        rows = [row for row in rows if row.cells[column].strip() not in ("EX", "N/A")]
    kept = narrowed(replace(table, rows=rows), [*range(section + 1), column])
    kept = replace(kept, delimiter=table.delimiter)
    by_id = rows_by_id(kept, [row.cells[place].strip() for row in kept.rows])
    point = "," if "," in possible[column] else "."
    return Gradebook(kept, by_id, section + 1, parse_number(possible[column]) or None, point)


def _readings(names: Sequence[str]) -> list[re.Match[str] | None]:
    """`team_1_45_90_a.py` is user 45 of team_1, but `ada_45_90_1_a.py` is ada's `1_a.py`."""
    plain = [_ANONYMOUS.fullmatch(name) or _NAMED.fullmatch(name) for name in names]
    rivals = [_rival(match) for match in plain]
    certain = [match for match, rival in zip(plain, rivals, strict=True) if match and not rival]
    users = {(match["name"], match.groupdict().get("id")) for match in certain}
    sizes = [math.log(int(match["attachment"])) for match in certain if match["attachment"]]
    usual = statistics.median(sizes) if sizes else None
    numbers, files = defaultdict(set), defaultdict(set)
    for match, rival in zip(plain, rivals, strict=True):
        if match and rival:
            numbers[match["name"]].add(match["id"])
            files[match["attachment"]].add(match["file"])

    def is_group(match: re.Match[str], rival: re.Match[str]) -> bool:
        if (match["name"], match["id"]) in users:
            return False
        if len(files[match["attachment"]]) > 1 or not rival["attachment"]:
            return True
        own, other = math.log(int(match["attachment"])), math.log(int(rival["attachment"]))
        is_small = int(match["id"]) < 100
        if usual is None:
            return len(numbers[match["name"]]) > 1 or (is_small and other > own - 1)
        # The attachments of one assignment were numbered within weeks of each other.
        return abs(other - usual) < abs(own - usual) and (is_small or abs(own - usual) > 0.5)

    return [
        rival if match and rival and is_group(match, rival) else match
        for match, rival in zip(plain, rivals, strict=True)
    ]


def _rival(match: re.Match[str] | None) -> re.Match[str] | None:
    if not match or match.re is not _NAMED or match["late"] or not match["attachment"]:
        return None
    rival = _NUMBERED_GROUP.fullmatch(match.string)
    return rival if rival and rival["name"] == f"{match['name']}_{match['id']}" else None


def _account(match: re.Match[str]) -> Account:
    id, attachment = match.groupdict().get("id"), match["attachment"] or ""
    return Account(Canvas.name, match["name"], id, bool(match["late"]), reference=attachment)


def _ids(match: re.Match[str]) -> list[tuple[str, str]]:
    if match.re is _ANONYMOUS:
        return []
    user = (f"user {match['id']}", match["name"])
    return [user, (match["attachment"], match["file"])] if match["attachment"] else [user]
