"""Fill in a platform's gradebook, and tell the kit's earlier marks in it from a person's."""

import functools
import io
import zipfile
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from eigenlings.atomic import write_atomically
from eigenlings.errors import UsageError
from eigenlings.marks.final import FinalMark
from eigenlings.marks.folder import OutputFolder, digest
from eigenlings.platforms import PLATFORMS, Account
from eigenlings.platforms.interface import Gradebook, Platform
from eigenlings.text.printable import listed
from eigenlings.text.spreadsheets import Table, no_formula, number, parse_number, read_table, to_csv

_ROUNDING = 0.00501  # platforms and spreadsheets keep two decimals


@dataclass
class Memory:
    # By the platform's id: the marks that the kit gave out, oldest first.
    exported: dict[str, list[float]] = field(default_factory=dict)
    # A person's marks that adjustments.csv cannot hold: for no submission, or one of a group.
    by_hand: dict[str, float] = field(default_factory=dict)
    downloads: list[str] = field(default_factory=list)  # digests of those that were read
    # The marks in the first of them, until grading has shown which could be the kit's.
    found: dict[str, float] = field(default_factory=dict)
    # By a download's digest, that of each student's work when the two were first seen together.
    described: dict[str, dict[str, str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Download:
    path: Path
    platform: Platform
    table: Table


def read_download(path: Path, accounts: Sequence[Account | None], item: str) -> Download:
    """A gradebook as the instructor downloaded it."""
    try:
        table = read_table(path)
        # Moodle's headings are translated, so it is what no other platform recognises.
        platform = next((p for p in PLATFORMS.values() if p.recognises(table)), PLATFORMS["moodle"])
        platform.gradebook(table, [*platform.titles(_on(platform, accounts)), item])
    except ValueError as error:
        raise UsageError(
            f"cannot fill in {path}: {error}; use Moodle's grading worksheet, or the export of "
            "Canvas's, Blackboard's or Brightspace's grades, as it came"
        ) from None
    return Download(path, platform, table)


class PlatformSheet:
    """The sheet and the zip of feedback that go back to one platform."""

    def __init__(
        self,
        folder: OutputFolder,
        platform: Platform,
        accounts: Mapping[str, Account | None],
        item: str,
        out_of: float,
        download: Table | None = None,
    ) -> None:
        self._folder, self.platform, self._accounts = folder, platform, accounts
        self.name, self.zip_name = f"{platform.name}.csv", f"{platform.name}-feedback.zip"
        self.memory = folder.recall(platform.name, Memory) or Memory()
        own = _on(platform, list(accounts.values()))
        self._items, self._out_of = [*platform.titles(own), item], out_of
        stored = stored_download(folder, platform)
        self._download = download or (read_table(stored) if stored.exists() else None)
        table = self._download or platform.new_table(
            list({a.id: a for a in own}.values()), item, out_of
        )
        self.book = platform.gradebook(table, self._items) if table else None
        self.rows_of = {student: self._rows_of(student) for student in accounts}
        self.students_of: dict[str, list[str]] = defaultdict(list)
        for student, ids in self.rows_of.items():
            for id in ids:
                self.students_of[id].append(student)

    def read(self, path: Path) -> Gradebook:
        """A version of the sheet that was written. Raises ValueError."""
        return self.platform.gradebook(read_table(path), self._items)

    def sole_student(self, id: str) -> str | None:
        """The student whose mark goes in this row and no other."""
        students = self.students_of.get(id, [])
        return students[0] if len(students) == 1 and len(self.rows_of[students[0]]) == 1 else None

    def may_show_a_penalty(self, student: str) -> bool:
        """Canvas exports a mark less any late penalty, which it takes off each import again."""
        account = self._accounts[student]
        return bool(self.platform.flags_late_work and account and account.late)

    def marks_of_people(self) -> dict[str, float]:
        """Those in a new download that the kit did not give out. Raises ValueError."""
        if not (self._download and self.book) or self._version in self.memory.downloads:
            return {}
        found = {}
        for id, row in self.book.rows.items():
            try:
                value = parse_number(row.cells[self.book.column])
            except ValueError as error:
                raise ValueError(f"line {row.line}: {error}") from None
            exported = self.memory.exported.get(id, [])
            if value is None:
                continue
            self.memory.by_hand.pop(id, None)
            if not self.memory.downloads and id not in self.memory.exported:
                self.memory.found[id] = value
            elif not any(self.book.shows(each, value) for each in exported):
                found[id] = value
            elif self.book.shows(exported[-1], value):
                del exported[:-1]  # it has arrived, so an older one can only come from a person
        return found

    def describes(self, student: str, work: str | None) -> bool:
        """Whether what the gradebook says of this student is about the work with that digest."""
        return self.memory.described.get(self._version, {}).get(student, work) == work

    def note_work(self, digest_of: Callable[[str], str | None]) -> None:
        if self.platform.dates_work_in_gradebook and self._download:
            now = {student: work for student in self.rows_of if (work := digest_of(student))}
            described = self.memory.described
            described[self._version] = now | described.get(self._version, {})

    def save(self) -> None:
        if self._download:
            write_atomically(stored_download(self._folder, self.platform), self._encoded)
            self.memory.downloads = sorted({*self.memory.downloads, self._version})
        self._folder.remember(self.platform.name, self.memory)

    def filled(self, marks: Mapping[str, FinalMark]) -> tuple[bytes | None, list[str]]:
        """The sheet, and remarks on all that is not in it. What it holds is remembered."""
        title, advice = self.platform.title, self.platform.gradebook_advice
        if not (book := self.book):
            return None, [f"No {self.name}: {advice}."] if advice else []
        cells, replaced = {}, False
        for id in book.rows:
            students = self.students_of.get(id, [])
            mark = marks[students[0]] if len(students) == 1 else None
            if id in self.memory.by_hand:
                cells[id] = self._written(book, id, self.memory.by_hand[id])
            elif mark and mark.points is not None:
                value = book.scaled(mark.points, mark.max_points)
                cells[id] = self._written(book, id, value)
                exported = self.memory.exported.setdefault(id, [])
                exported += [] if exported[-1:] == [value] else [value]
                replaced |= len(exported) > 1
            elif mark and mark.is_unclaimed and self.platform.keeps_blank_rows:
                cells[id] = book.rows[id].cells[book.column]
        self.save()
        column = f" (column {book.table.header[book.column]!r})" if self._download else ""
        if book.maximum is None:
            column += f" (set the assignment there to {number(self._out_of)} points)"
        lines = [f"For {title}: {self._folder.path / self.name}{column}"]
        lines += self._left_out(cells, marks)
        if not self._download and self.platform.new_table_advice:
            lines.append(self.platform.new_table_advice)
        if replaced and self.platform.regrade_advice:
            lines.append(self.platform.regrade_advice)
        return self._sheet(book, cells), lines

    def feedback_zip(self, marks: Mapping[str, FinalMark]) -> tuple[bytes | None, list[str]]:
        """Only pages with a final mark are in it."""
        pages: dict[str, Path] = {}
        left_out = []
        for student, account in self._accounts.items():
            if not account or account.platform != self.platform.name:
                continue
            ids = sorted(id for id in self.rows_of[student] if len(self.students_of[id]) == 1)
            names = self.platform.feedback_names(account, ids if self._download else None)
            if names is not None and marks[student].points is not None:
                pages |= dict.fromkeys(names, self._folder.path / "feedback" / f"{student}.html")
                left_out += [] if names else [student]
        unaddressed = f"Not in {self.zip_name}, for want of an id that it goes by"
        lines = [f"{unaddressed} ({len(left_out)}): {listed(left_out)}."] if left_out else []
        if not pages:
            return None, lines
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w") as archive:
            for name, page in sorted(pages.items()):
                archive.writestr(zipfile.ZipInfo(name), page.read_bytes(), zipfile.ZIP_DEFLATED)
        path = self._folder.path / self.zip_name
        return data.getvalue(), [f"Feedback for {self.platform.title}: {path}", *lines]

    @property
    def _encoded(self) -> bytes:
        table = self._download or Table([], [])
        return table.text.encode("utf-8-sig" if table.bom else "utf-8")

    @functools.cached_property
    def _version(self) -> str:
        return digest(self._encoded)

    def _written(self, book: Gradebook, id: str, mark: float) -> str:
        usual = book.written(mark)
        is_there = book.rows[id].cells[book.column] == usual
        if mark or (is_there and not any(self.memory.exported.get(id, []))):
            return usual
        return self.platform.zero.replace(".", book.decimal_point) or usual

    def _rows_of(self, student: str) -> set[str]:
        account = self._accounts[student]
        if self.book and account and account.platform == self.platform.name:
            return self.platform.rows_of(account, self.book)
        named = self.book.naming(student) if self.book and self._download else set()
        return named if len(named) == 1 else set()

    def _sheet(self, book: Gradebook, cells: Mapping[str, str]) -> bytes:
        ids, rows = {row.line: id for id, row in book.rows.items()}, []
        for row in book.table.rows:
            # The last column of Moodle's is the instructor's comments, which it reads back.
            texts = [*map(_inert, row.cells[:-1]), row.cells[-1]]
            if id := ids.get(row.line):
                texts[book.column] = cells.get(id, "")
            if not id or id in cells or self.platform.keeps_blank_rows:
                rows.append(texts)
        return to_csv([book.table.header, *rows], book.table.delimiter, book.table.bom)

    def _left_out(self, cells: Mapping[str, str], marks: Mapping[str, FinalMark]) -> list[str]:
        rows = self.book.rows if self.book else {}
        labels = {id: " ".join(row.cells[:2]) for id, row in rows.items()}
        strangers = [student for student, ids in self.rows_of.items() if not ids]
        disputed = [name for names in self.students_of.values() if len(names) > 1 for name in names]
        kept = [labels[id] for id in self.memory.by_hand if id in rows]
        unclaimed = [labels[id] for id in rows if id not in cells and not self.students_of.get(id)]
        waiting = [name for name, mark in marks.items() if mark.points is None]
        stale = [s for s in waiting if self.rows_of[s] & self.memory.exported.keys()]
        return [
            f"{what} ({len(who)}): {listed(who, most)}."
            for what, who, most in [
                (f"Not in {self.name}, as no single row is theirs", strangers, 20),
                (f"Not in {self.name}, as they fit the same row", disputed, 20),
                (f"Marked by hand in {self.platform.title}'s sheet alone, and left so", kept, 5),
                ("Rows with no submission, left without a mark", unclaimed, 5),
                (
                    f"Without a mark now, while {self.platform.title} keeps any earlier one",
                    stale,
                    5,
                ),
            ]
            if who
        ]


def platform_sheets(
    folder: OutputFolder,
    accounts: Mapping[str, Account | None],
    item: str,
    out_of: float,
    download: Download | None = None,
) -> list[PlatformSheet]:
    """For each platform that a student came from, or that a gradebook was given for."""
    used = {account.platform for account in accounts.values() if account}
    given = {download.platform.name: download.table} if download else {}
    return [
        PlatformSheet(folder, platform, accounts, item, out_of, given.get(name))
        for name, platform in PLATFORMS.items()
        if name in used or name in given or stored_download(folder, platform).exists()
    ]


def stored_download(folder: OutputFolder, platform: Platform) -> Path:
    return folder.record / f"{platform.name}-gradebook.csv"


def same_mark(one: float, other: float) -> bool:
    return abs(one - other) < _ROUNDING


def _on(platform: Platform, accounts: Sequence[Account | None]) -> list[Account]:
    return [account for account in accounts if account and account.platform == platform.name]


def _inert(cell: str) -> str:
    return cell if cell.strip() == "-" else no_formula(cell)
