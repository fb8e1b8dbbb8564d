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
    """A student or group on a platform, with what its download says about their work.

    Accounts are equal if their platform, name and id are equal.
    """

    platform: str
    name: str
    id: str | None
    late: bool = field(default=False, compare=False)  # flagged as late, by an unknown time
    submitted: datetime | None = field(default=None, compare=False)  # may have no time zone
    reference: str = field(default="", compare=False)  # names the upload on the platform
    # The group that handed in the work, if the download alone says so. See also `Platform.place`.
    group: str | None = field(default=None, compare=False)
    upload_id: int | None = field(default=None, compare=False)  # higher for a later upload
    ids: tuple[str, ...] = field(default=(), compare=False)  # login, email or student number
    file_name: str = field(default="", compare=False)  # of the upload that `reference` stands for
    # Another `id` and `reference` that the name of the downloaded file could mean.
    second_reading: tuple[str, str] | None = field(default=None, compare=False)

    @property
    def label(self) -> str:
        return f"{self.name}_{self.id}" if self.id not in (None, self.name) else self.name

    @property
    def second_label(self) -> str | None:
        """Return the label for the file name's other reading, where the number ends the name."""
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
    name: str = ""  # as its owner named it, where the platform has changed that


class Placement(NamedTuple):
    """The rows of a gradebook that an account stands for."""

    rows: tuple[str, ...] = ()
    group: str | None = None  # the group that handed in the work
    is_group: bool = False  # whether the account is that group, and not one of its members


class Unaddressable(ValueError):
    """One page cannot go back through the platform. The message says why."""


class UnsureOfReceiver(ValueError):
    """A page might reach the wrong student, so no zip of feedback may be written."""


class Platform(abc.ABC):
    name: str
    heading = ""  # of a column that its gradebook always has, in English

    gradebook_advice = ""  # how to get a gradebook, where the kit cannot make one
    new_table_advice = ""  # printed with a sheet that the kit made without a gradebook
    regrade_advice = ""  # printed with a sheet that changes marks
    upload_advice = ""  # printed when there is both a sheet and a zip of feedback
    blind_advice = ""  # printed with a zip of feedback for a blind assignment
    group_advice = ""  # printed when members of one group have different marks

    flags_late_work = False  # in its download, without saying by how much
    dates_work_in_gradebook = False  # and not in its download
    ids_last = True  # False if each assignment numbers its students anew
    names_keep_order = True  # False if a download may put the surname first
    rows_have_account_ids = True  # False if a download and a gradebook share only names

    skips_blank_marks = False  # most importers take a blank as "erase"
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
        """Return the work among these entries, and all the entries that are this platform's."""

    def encoding_of(self, data: bytes) -> str | None:
        """Return the encoding of a gradebook that this platform wrote in other than UTF-8."""
        return None

    def recognises(self, table: Table) -> bool:
        """Tell whether this is the platform's gradebook, or the kit's sheet for the platform."""
        return False

    def titles(self, accounts: Sequence[Account]) -> list[str]:
        """Return the platform's names for the assignment, where its download has them."""
        return []

    def read(self, table: Table, titles: Sequence[str], setting: str | None) -> Gradebook:
        """Read a gradebook; see `chosen_column`. Raises ValueError with the cause."""
        raise ValueError(f"{self.title} imports no marks")

    def new_table(self, accounts: Sequence[Account], title: str, out_of: float) -> Table | None:
        """Make a sheet with no marks yet, if the download alone is enough for that."""
        return None

    def place(self, account: Account, book: Gradebook) -> Placement:
        """Find an account's rows by its id."""
        return Placement((account.id,) if account.id in book.rows else ())

    def account_of(self, row: GradebookRow) -> Account:
        """Return the account under which a download would hold this student's own work."""
        return Account(self.name, row.name or row.id, row.id)

    def feedback_file(
        self, account: Account, page: str, book: Gradebook | None
    ) -> tuple[str, bytes]:
        """Return a page's path in the zip of feedback, and its content.

        Raises Unaddressable or UnsureOfReceiver.
        """
        raise Unaddressable(f"{self.title} takes no zip of feedback")
