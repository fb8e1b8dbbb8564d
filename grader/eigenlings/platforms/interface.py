"""What each platform provides, and the values that they all share."""

import abc
import functools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple, Protocol

from eigenlings.text.spreadsheets import Row, Table, number


@dataclass(frozen=True, slots=True)
class Account:
    """A student or group on a platform, with what its download says of their work."""

    platform: str
    name: str
    id: str | None
    late: bool = field(default=False, compare=False)  # flagged so, by an unknown time
    submitted: datetime | None = field(default=None, compare=False)  # may have no zone
    reference: str = field(default="", compare=False)  # what the platform's uploads go by
    came_separately: bool = field(default=False, compare=False)  # as by email, at no known time

    @property
    def label(self) -> str:
        return f"{self.name}_{self.id}" if self.id not in (None, self.name) else self.name


class Entry(Protocol):
    """A file or folder at the top of a download."""

    @property
    def name(self) -> str: ...
    @property
    def kind(self) -> str: ...
    def children(self) -> Sequence["Entry"]: ...


class Claim(NamedTuple):
    account: Account
    entry: Entry
    name: str = ""  # as its owner named it, where the platform has changed that


@dataclass(frozen=True)
class Gradebook:
    """A platform's sheet, with one column of marks."""

    table: Table
    rows: dict[str, Row]  # by the platform's id
    column: int
    maximum: float | None = None  # where marks are scaled to it
    decimal_point: str = "."
    # By id, for the rows that have a submission. None where the days cannot be read.
    days_late: dict[str, int | None] = field(default_factory=dict)
    drafts: frozenset[str] = frozenset()
    decimals: int = 2  # to which it has rounded the marks that it shows

    def shows(self, mark: float, as_value: float) -> bool:
        return bool(abs(mark - as_value) < 0.501 * 10**-self.decimals)

    def scaled(self, points: float, out_of: float) -> float:
        if self.maximum is None:
            return points
        return round(points / out_of * self.maximum, 2) if out_of else 0

    def written(self, mark: float) -> str:
        return (
            number(mark) if self.maximum is None else f"{mark:.2f}".replace(".", self.decimal_point)
        )

    def points(self, mark: float, out_of: float) -> float:
        """The shortest number that is scaled to this mark: 84.21 of 100 is 16 of 19."""
        if self.maximum is None:
            return mark
        choices = [round(mark / self.maximum * out_of, digits) for digits in range(5)]
        return next((each for each in choices if self.scaled(each, out_of) == mark), choices[-1])

    def naming(self, name: str, from_column: int = 0) -> set[str]:
        """The ids of the rows that have this name, address or number left of the mark."""
        return {id for id, column in self._places.get(letters(name), []) if column >= from_column}

    @functools.cached_property
    def _places(self) -> dict[str, list[tuple[str, int]]]:
        places = defaultdict(list)
        for id, row in self.rows.items():
            for column, cell in enumerate(row.cells[: self.column]):
                places[letters(cell)].append((id, column))
        return places


class Platform(abc.ABC):
    name: str
    # How to get a gradebook that the kit can fill in, where it cannot make one alone.
    gradebook_advice = ""
    new_table_advice = ""  # what is better than the one that the kit makes
    keeps_blank_rows = False  # most take a blank as "erase"
    flags_late_work = False  # in its download, without saying by how much
    dates_work_in_gradebook = False  # and not in its download
    zero = ""  # a mark of 0 in the form that its import takes, if that is not the usual one
    regrade_advice = ""  # on uploading a sheet that changes marks

    @property
    def title(self) -> str:
        return self.name.capitalize()

    @abc.abstractmethod
    def claim(self, entries: Sequence[Entry]) -> tuple[list[Claim], list[Entry]]:
        """The work among these entries, and all of them that are this platform's."""

    def recognises(self, table: Table) -> bool:
        """Whether this is a gradebook that was downloaded from the platform."""
        return False

    def titles(self, accounts: Sequence[Account]) -> list[str]:
        """What the platform calls the assignment, where its download says."""
        return []

    def gradebook(self, table: Table, items: Sequence[str]) -> Gradebook:
        """`items` are names that the assignment goes by. Raises ValueError with the cause."""
        raise ValueError(f"{self.title} imports no marks")

    def new_table(self, accounts: Sequence[Account], item: str, out_of: float) -> Table | None:
        """A gradebook with no marks yet, where the download alone is enough to make one."""
        return None

    def rows_of(self, account: Account, gradebook: Gradebook) -> set[str]:
        return {account.id} if account.id in gradebook.rows else set()

    def group(self, account: Account) -> object | None:
        """Equal for the members of a group, where each is given the group's files."""
        return None

    def person(self, account: Account, student: str) -> tuple[str, str]:
        """What stays the same from one assignment to the next, and the name to show."""
        return f"{self.name} {account.id or account.name}", student

    def person_in(self, gradebook: Gradebook, id: str) -> tuple[str, str] | None:
        """The same of a row, where a gradebook says more than a download."""
        return None

    def feedback_names(self, account: Account, ids: Sequence[str] | None) -> list[str] | None:
        """Where the page lies in the zip that the platform takes. None if it takes none.

        `ids` are those of the account's rows in the gradebook, if there is one.
        """
        return None


def letters(name: str) -> str:
    """A name less the punctuation and accents that file names lose."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name)).casefold() or name


def rows_by_id(table: Table, ids: Sequence[str]) -> dict[str, Row]:
    rows: dict[str, Row] = {}
    for id, row in zip(ids, table.rows, strict=True):
        if id in rows:
            raise ValueError(f"it has two rows for {id}, on lines {rows[id].line} and {row.line}")
        rows |= {id: row} if id else {}
    return rows


def narrowed(table: Table, columns: Sequence[int]) -> Table:
    """Only these columns, so that an upload cannot put back other assignments' old marks."""
    rows = [Row(row.line, [row.cells[column] for column in columns]) for row in table.rows]
    return Table([table.header[column] for column in columns], rows, bom=table.bom)


def chosen_column(titles: dict[int, str], items: Sequence[str]) -> int:
    """The one column of marks, or the one that has the assignment's name."""
    for item in items:
        named = [column for column, title in titles.items() if letters(title) == letters(item)]
        if len(named) == 1:
            return named[0]
    if len(titles) != 1:
        raise ValueError(
            f"it has {len(titles)} columns of points, and no single one is named {items[0]!r}; "
            "export this assignment's column alone"
        )
    return next(iter(titles))


def newest_versions(claims: Sequence[Claim]) -> list[Claim]:
    """For platforms that download every attempt. A file gives way to a later one of its name,
    and to a later zip. Each account has the time of its last attempt.
    """
    by_account = defaultdict(list)
    for claim in claims:
        by_account[claim.account].append(claim)
    kept = []
    for own in by_account.values():
        if len({claim.account.submitted for claim in own}) > 1:
            own = [file for claim in own for file in _files(claim)]
        if not own or not all(claim.account.submitted for claim in own):
            kept += own
            continue
        own.sort(key=_time, reverse=True)
        newest: dict[str, datetime] = {}
        for claim in own:
            name = re.sub(r" ?\(\d+\)(?=\.\w+$)", "", claim.name).casefold()
            keys = [name, ".zip"] if name.endswith(".zip") else [name]
            if all(newest.get(key, _time(claim)) == _time(claim) for key in (name, ".zip")):
                newest |= dict.fromkeys(keys, _time(claim))
                kept.append(claim._replace(account=own[0].account))
    return kept


def _files(claim: Claim) -> list[Claim]:
    inside = claim.entry.children() if claim.entry.kind == "folder" else []
    return [Claim(claim.account, entry, entry.name) for entry in inside] or [claim]


def _time(claim: Claim) -> datetime:
    return claim.account.submitted or datetime.min
