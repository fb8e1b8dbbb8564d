"""Read Canvas's submission downloads and gradebooks, and write its marks and feedback zips."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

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
from eigenlings.platforms.page_formats import FORMATS
from eigenlings.text.spreadsheets import Row, Table, as_text, number, parse_number, unguarded

# A submitted file has an attachment id before its name. Typed text and links have none.
_FILE = r"_(?:(?P<attachment>[1-9]\d{0,17})_|(?=(?:text|link)\.html$))(?P<file>.+)"
_USER = r"(?P<late>_LATE|_late)?_(?P<id>[1-9]\d{0,19})" + _FILE
_NAMED = re.compile(r"(?P<name>[^ .]+?)" + _USER)
_NUMBERED_GROUP = re.compile(r"(?P<name>[^ .]+?_\d+)" + _USER)
_ANONYMOUS = re.compile(r"(?P<late>LATE_)?(?P<name>anon_[A-Za-z0-9]{5})" + _FILE)
# When a file is resubmitted many times, Canvas appends a UUID in place of -8, -9 and so on.
_UUID = re.compile(r"-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}(?=\.|$)")
_NAMES = ("Student", "LastName", "FirstName")
_OTHER_IDS = ("SIS User ID", "SIS Login ID", "Integration ID")
# The importer needs these in this order.
_STUDENT_COLUMNS = (*_NAMES, "ID", *_OTHER_IDS, "Root Account", "Section")
_NEW_HEADER = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
# An assignment's column heading in an export. An import finds the assignment by the number.
_HEADING = re.compile(r"\s*(?P<title>.+) \(\d+\)\s*")


class Canvas(Platform):
    name = "canvas"
    heading = "Section"
    gradebook_advice = (
        "the file names do not show the students' Canvas ids. Add --gradebook with the gradebook's "
        "export. If the download is anonymous, download it again with names shown, or enter the "
        "marks of grades.csv in SpeedGrader"
    )
    regrade_advice = (
        "Marks that were changed in Canvas are kept only if you pass --gradebook an export that "
        "was made after those changes."
    )
    group_advice = (
        "Members of one group have different marks. If this is a group assignment in Canvas, tick "
        '"Assign grades to each student individually" before you import canvas.csv. Otherwise '
        "Canvas gives the last member's mark to the whole group."
    )
    flags_late_work = takes_feedback = may_share_feedback = True
    names_keep_order = False
    excused = "EX"

    def claim(self, entries: Sequence[DownloadEntry]) -> tuple[list[Claim], list[DownloadEntry]]:
        files = [entry for entry in entries if entry.kind != "folder"]
        matches = _readings([entry.name for entry in files])
        # A name such as cs_229_2024_s017.zip only looks like a Canvas name. In a real download,
        # each id belongs to one user or one file.
        uploads = defaultdict(list)
        for entry, match, is_canvas in zip(files, matches, _are_consistent(matches), strict=True):
            if match and is_canvas:
                uploads[match["name"], match.groupdict().get("id")].append((entry, match))
        claims = []
        for own in uploads.values():
            account = _account([match for _, match in own])
            claims += [Claim(account, entry, _UUID.sub("", match["file"])) for entry, match in own]
        return claims, [claim.entry for claim in claims]

    def recognises(self, table: Table) -> bool:
        return None not in (table.column(*_NAMES), table.column("ID"), table.column("Section"))

    def read(self, table: Table, titles: Sequence[str], setting: str | None) -> Gradebook:
        if (id_column := table.column("ID")) is None:
            raise ValueError("its column 'ID' is missing")
        students = [row for row in table.rows if row.cells[id_column].strip()]
        # Two rows have no id: "Points Possible", which has a name, and the posting policy, which
        # has none.
        names = list(map(table.column, _NAMES))
        others = (row for row in table.rows if not row.cells[id_column].strip())
        if not (possible := next((row for row in others if filled_cells(row, names)), None)):
            raise ValueError("its row 'Points Possible' is missing")
        kept = [n for n in map(table.column, _STUDENT_COLUMNS) if n is not None]
        column, title, is_export = _marks_column(table, possible, kept, titles, setting)
        sheet = narrowed(replace(table, rows=[possible, *students]), [*kept, column])
        for row in sheet.rows:  # a data frame saves the id 12 as 12.0
            row.cells[kept.index(id_column)] = row.cells[kept.index(id_column)].removesuffix(".0")
        most = possible.cells[column]
        return Gradebook(
            self.name,
            title,
            sheet,
            rows_by_id(_rows(sheet)),
            len(kept),
            (parse_number(most) or None) if is_export else None,
            decimal_point="," if "," in most else ".",
        )

    def new_table(self, accounts: Sequence[Account], title: str, out_of: float) -> Table | None:
        labels = {each.label for each in accounts}
        known = [each for each in accounts if each.id and each.second_label not in labels]
        # The prefixes team_1 and team_2 may be two groups, or the users 1 and 2. Only a gradebook
        # export can decide that, so leave them out.
        times = Counter(each.name for each in known if each.second_reading)
        known = [each for each in known if not (each.second_reading and times[each.name] > 1)]
        rows = [[as_text(each.name), each.id or "", "", "", "", ""] for each in known]
        possible = ["Points Possible", "", "", "", "", number(out_of)]
        numbered = [Row(line, cells) for line, cells in enumerate([possible, *rows], 2)]
        return Table([*_NEW_HEADER, title], numbered) if rows else None

    def place(self, account: Account, book: Gradebook) -> Placement:
        ids = [account.id, account.second_reading and account.second_reading[0]]
        rows = tuple(id for id in ids if id in book.rows)
        return Placement(rows if len(rows) == 1 else ())

    def account_of(self, row: GradebookRow) -> Account:
        return Account(self.name, re.sub(r"\W", "", row.name).lower() or row.id, row.id)

    def feedback_file(
        self, account: Account, page: str, book: Gradebook | None
    ) -> tuple[str, bytes]:
        id, attachment = account.id, account.reference
        if account.second_reading and book:
            if not (rows := self.place(account, book).rows):
                raise Unaddressable("the name of their file does not show which number is their id")
            if rows != (id,):
                id, attachment = account.second_reading
        if not id:
            raise Unaddressable("an anonymous download has no Canvas ids")
        if not attachment:
            raise Unaddressable("Canvas accepts feedback only for an uploaded file")
        if not account.file_name:
            raise Unaddressable(
                "the type of the submitted file is unknown until you grade a download from Canvas"
            )
        # The student downloads the page under the name of the submitted file, so the type must
        # match.
        if (suffix := _suffix(account.file_name)) not in FORMATS:
            raise Unaddressable(
                "Canvas names the feedback after the submitted file, and it would not open "
                "as that type of file"
            )
        # Canvas takes the first two numbers between underscores for the user and the attachment.
        name = re.sub(r"[\W_]", "", account.name)
        name = name if name.strip("0123456789") else f"group{name}"
        return f"{name}_{id}_{attachment}_feedback{suffix}", FORMATS[suffix](page)


def _marks_column(
    table: Table, possible: Row, taken: Sequence[int], titles: Sequence[str], setting: str | None
) -> tuple[int, str, bool]:
    """Return the column of marks, its title, and whether Canvas wrote its heading."""
    with_points = [
        n
        for n, cell in enumerate(possible.cells)
        if cell.strip()[:1].isdecimal() and n not in taken
    ]
    exported = {n: m["title"] for n in with_points if (m := _HEADING.fullmatch(table.header[n]))}
    columns = exported or {n: table.header[n] for n in with_points}
    column = chosen_column(columns, table.header, titles, setting if exported else None)
    return column, columns[column], bool(exported)


def _rows(sheet: Table) -> list[GradebookRow]:
    names, ids = list(map(sheet.column, _NAMES)), list(map(sheet.column, _OTHER_IDS))
    id_column, rows = sheet.column("ID"), []
    for row in sheet.rows[1:]:
        # "N/A" marks a student who was not given the assignment.
        excused = row.cells[-1].strip().upper() in ("EX", "N/A")
        rows.append(
            GradebookRow(
                "".join(filled_cells(row, [id_column])),
                unguarded(", ".join(filled_cells(row, names))),
                filled_cells(row, ids),
                mark=None if excused else mark_in(row.cells[-1], row.line),
                excused=excused,
                line=row.line,
                cells=row.cells,
            )
        )
    return rows


def _readings(names: Sequence[str]) -> list[re.Match[str] | None]:
    """Parse Canvas file names. Return a match for each name, or None if it does not fit.

    Normally the first two numbers in a name are the user id and the attachment id. But
    `team_1_45_90_a.py` could also come from user 45 of the group `team_1`. That interpretation is
    used only if the normal one assigns one id to two users or two files. Otherwise the gradebook
    resolves the ambiguity later.
    """
    usual = [_ANONYMOUS.fullmatch(name) or _NAMED.fullmatch(name) for name in names]
    return [
        match if is_consistent or not match else _as_numbered_group(match) or match
        for match, is_consistent in zip(usual, _are_consistent(usual), strict=True)
    ]


def _are_consistent(matches: Sequence[re.Match[str] | None]) -> list[bool]:
    """Return, for each match, whether its ids agree with all the other matches.

    A user id must always have the same user name, and an attachment id the same file name.
    """
    meanings = defaultdict(set)
    for match in filter(None, matches):
        for key, meaning in _ids(match):
            meanings[key].add(meaning)
    return [
        bool(match and all(len(meanings[key]) == 1 for key, _ in _ids(match))) for match in matches
    ]


def _as_numbered_group(match: re.Match[str]) -> re.Match[str] | None:
    if match.re is not _NAMED or match["late"] or not match["attachment"]:
        return None
    other = _NUMBERED_GROUP.fullmatch(match.string)
    return other if other and other["name"] == f"{match['name']}_{match['id']}" else None


def _account(files: Sequence[re.Match[str]]) -> Account:
    """Build the account of the student or group that submitted these files.

    Feedback will be a reply to the file whose type preserves a feedback page best.
    """
    ranks = {suffix: rank for rank, suffix in enumerate(FORMATS)}
    best = min(files, key=lambda file: ranks.get(_suffix(file["file"]), len(ranks)))
    others = [_as_numbered_group(file) for file in files]
    other = _as_numbered_group(best) if all(others) else None
    attachments = [int(file["attachment"]) for file in files if file["attachment"]]
    return Account(
        Canvas.name,
        best["name"],
        best.groupdict().get("id"),
        late=bool(best["late"]),
        reference=best["attachment"] or "",
        # If the name is ambiguous, the supposed attachment id may really be the user id.
        upload_id=None if other else max(attachments, default=None),
        file_name=best["file"],
        second_reading=(other["id"], other["attachment"] or "") if other else None,
    )


def _suffix(file_name: str) -> str:
    return PurePosixPath(file_name).suffix.lower()


def _ids(match: re.Match[str]) -> list[tuple[str, str]]:
    if match.re is _ANONYMOUS:
        return []
    user = (f"user {match['id']}", match["name"])
    return [user, (match["attachment"], match["file"])] if match["attachment"] else [user]
