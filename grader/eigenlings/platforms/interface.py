"""Define the interface that each platform implements, and the values that they share."""

import abc
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple, Protocol

from eigenlings.platforms.gradebook import Gradebook, GradebookRow
from eigenlings.text.spreadsheets import Table


@dataclass(frozen=True, slots=True)
class Account:
    """A student or group on a platform, with the details that the download gives of their work.

    Accounts are equal if their platform, name and id are equal.
    """

    platform: str
    name: str
    id: str | None
    late: bool = field(default=False, compare=False)  # flagged as late; the delay is unknown
    submitted: datetime | None = field(default=None, compare=False)  # may have no time zone
    reference: str = field(default="", compare=False)  # the platform's id for the upload
    # The group that handed in the work, if the download alone says so. See also `Platform.place`.
    group: str | None = field(default=None, compare=False)
    upload_id: int | None = field(default=None, compare=False)  # higher for a later upload
    ids: tuple[str, ...] = field(default=(), compare=False)  # login, email or student number
    file_name: str = field(default="", compare=False)  # of the upload that `reference` stands for
    # The alternative `id` and `reference`, if the downloaded file's name is ambiguous.
    second_reading: tuple[str, str] | None = field(default=None, compare=False)

    @property
    def label(self) -> str:
        return f"{self.name}_{self.id}" if self.id not in (None, self.name) else self.name

    @property
    def second_label(self) -> str | None:
        """Return the label for the alternative interpretation of an ambiguous file name.

        For example, Canvas's `team_1_45_90_a.py` has the label `team_1` (user 1), but may mean
        `team_1_45` (user 45 of the group `team_1`). Return None if the name is not ambiguous.
        """
        return f"{self.label}_{self.second_reading[0]}" if self.second_reading else None


class DownloadEntry(Protocol):
    """A file or folder at the top of a download."""

    @property
    def name(self) -> str: ...
    @property
    def kind(self) -> str: ...
    def children(self) -> Sequence["DownloadEntry"]: ...


class Claim(NamedTuple):
    """An entry of a download, and the account that it belongs to."""

    account: Account
    entry: DownloadEntry
    name: str = ""  # the original file name, if the platform has changed it


class Placement(NamedTuple):
    """The gradebook rows of one student or group on a platform (an `Account`)."""

    rows: tuple[str, ...] = ()
    group: str | None = None  # the group that handed in the work
    is_group: bool = False  # whether the account is that group, and not one of its members


class Unaddressable(ValueError):
    """One feedback page cannot be delivered through the platform. The message says why."""


class UnsureOfReceiver(ValueError):
    """A page might reach the wrong student, so no zip of feedback may be written."""


class Platform(abc.ABC):
    name: str
    heading = ""  # an English column heading that every gradebook of this platform has

    gradebook_advice = ""  # how to get a gradebook, where the kit cannot make one
    new_table_advice = ""  # printed with a sheet that the kit made without a gradebook
    regrade_advice = ""  # printed with a sheet that changes marks
    upload_advice = ""  # printed when there is both a sheet and a zip of feedback
    blind_advice = ""  # printed with a zip of feedback for a blind assignment
    group_advice = ""  # printed when members of one group have different marks

    flags_late_work = False  # True if the download flags late work, but not the delay
    dates_work_in_gradebook = False  # True if submission times are only in the gradebook
    ids_last = True  # False if each assignment numbers its students anew
    names_keep_order = True  # False if a download may put the surname first
    rows_have_account_ids = True  # False if a download and a gradebook share only names

    skips_blank_marks = False  # most importers erase a mark if its cell is blank
    skips_marks_above_maximum = False
    zero = ""  # how to write a mark of 0, if the importer does not take the usual form
    excused = ""  # how to write an excusal, if the importer takes one
    takes_feedback = False  # as a zip
    may_share_feedback = False  # True if a page for one member can reach their whole group

    @property
    def title(self) -> str:
        return self.name.capitalize()

    @abc.abstractmethod
    def claim(self, entries: Sequence[DownloadEntry]) -> tuple[list[Claim], list[DownloadEntry]]:
        """Find the entries of a download that come from this platform.

        Return the submitted files with their owners, and all the entries that the platform
        recognises. The second list includes metadata files.
        """

    def encoding_of(self, data: bytes) -> str | None:
        """Return the encoding if `data` is this platform's non-UTF-8 gradebook, or else None."""
        return None

    def recognises(self, table: Table) -> bool:
        """Return whether the table is this platform's gradebook, or the kit's sheet for it."""
        return False

    def titles(self, accounts: Sequence[Account]) -> list[str]:
        """Return the platform's names for the assignment, where its download has them."""
        return []

    def read(self, table: Table, titles: Sequence[str], setting: str | None) -> Gradebook:
        """Read a gradebook, or raise ValueError with the cause.

        `titles` and `setting` select the column of marks, as `chosen_column` describes.
        """
        raise ValueError(f"{self.title} cannot import a sheet of marks")

    def new_table(self, accounts: Sequence[Account], title: str, out_of: float) -> Table | None:
        """Build a sheet without marks from a download's accounts. Return None if impossible."""
        return None

    def place(self, account: Account, book: Gradebook) -> Placement:
        """Find an account's rows by its id."""
        return Placement((account.id,) if account.id in book.rows else ())

    def account_of(self, row: GradebookRow) -> Account:
        """Return the account that this student's individual submission would have."""
        return Account(self.name, row.name or row.id, row.id)

    def feedback_file(
        self, account: Account, page: str, book: Gradebook | None
    ) -> tuple[str, bytes]:
        """Return a page's path in the zip of feedback, and its content.

        Raises Unaddressable or UnsureOfReceiver.
        """
        raise Unaddressable(f"{self.title} cannot import a zip of feedback")
