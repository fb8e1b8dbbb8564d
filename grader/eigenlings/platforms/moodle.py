"""Read Moodle's "Download all submissions", and write the feedback zip to upload to Moodle."""

import re
from collections.abc import Sequence

from eigenlings.platforms import moodle_worksheet
from eigenlings.platforms.altered_names import ascii_part, ascii_parts, letters, looks_garbled
from eigenlings.platforms.gradebook import Gradebook, GradebookRow
from eigenlings.platforms.interface import (
    Account,
    Claim,
    DownloadEntry,
    Placement,
    Platform,
    Unaddressable,
    UnsureOfReceiver,
)
from eigenlings.text.spreadsheets import Table, unguarded

# The number is a participant's id or a group's id. The default group has no number. The original
# file name comes last, and is absent if the entry is a folder.
_ENTRY = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)")


class Moodle(Platform):
    name = "moodle"
    heading = "Identifier"
    gradebook_advice = (
        "add --gradebook with Moodle's grading worksheet. The kit also needs the worksheet to "
        "match the pages in moodle-feedback.zip to students, and to detect late work and drafts"
    )
    regrade_advice = (
        'moodle.csv changes marks, so tick "Allow updating records that have been modified more '
        'recently" as you upload it. If marks were given in Moodle after you downloaded the '
        "worksheet, first pass a new worksheet to --gradebook, so that those marks are kept."
    )
    upload_advice = (
        "Upload moodle-feedback.zip before moodle.csv. If Moodle reopens attempts automatically, "
        "uploading the marks opens a new attempt, which would then receive the feedback. For "
        "groups, check the names on Moodle's confirmation page if your release is older than 5.0."
    )
    blind_advice = (
        "This assignment is anonymous, so Moodle hides its marks until you reveal identities. The "
        "pages in moodle-feedback.zip show the marks: upload it only when students may see them."
    )
    dates_work_in_gradebook = skips_blank_marks = takes_feedback = True
    skips_marks_above_maximum = True
    ids_last = False
    # The newest importer treats 0 as no mark. Moodle keeps five decimals, so it stores this value
    # as 0.
    zero = "0.000001"

    def claim(self, entries: Sequence[DownloadEntry]) -> tuple[list[Claim], list[DownloadEntry]]:
        claims = []
        for entry in entries:
            if match := _ENTRY.fullmatch(entry.name):
                group = None if match["id"] else match["name"]
                account = Account(self.name, match["name"], match["id"], group=group)
                claims.append(Claim(account, entry, match["file"]))
        return claims, [claim.entry for claim in claims]

    def recognises(self, table: Table) -> bool:
        return moodle_worksheet.is_worksheet(table)

    def read(self, table: Table, titles: Sequence[str], setting: str | None) -> Gradebook:
        return moodle_worksheet.read(table)

    def place(self, account: Account, book: Gradebook) -> Placement:
        row = book.rows.get(account.id or "")
        if book.by_group is False:
            return Placement((row.id,) if row else ())
        # The same number may be both a group's id and a participant's id.
        as_group = _as_group(account.name, book)
        as_person = _as_person(account.name, row, book) if row else Placement()
        if as_group.rows and as_person.rows and as_group.rows != as_person.rows:
            return Placement()
        return as_person if as_person.rows else as_group

    def account_of(self, row: GradebookRow) -> Account:
        return Account(self.name, row.name or _participant(row), row.id)

    def feedback_file(
        self, account: Account, page: str, book: Gradebook | None
    ) -> tuple[str, bytes]:
        if not book:
            raise UnsureOfReceiver(
                "only the grading worksheet links each number to a student; add --gradebook"
            )
        if not account.id:
            raise Unaddressable("Moodle's import cannot reach a group that has no number")
        if not self.place(account, book).rows:
            raise Unaddressable("their participant number is not clear from the worksheet")
        # Moodle's import uses only the number, and interprets it as the same site's download does.
        name = re.sub(r"[_/\\]", " ", account.name).lstrip(".~")
        return f"{name}_{account.id}_assignsubmission_file_feedback.html", page.encode()


def _as_group(name: str, book: Gradebook) -> Placement:
    """Find the rows of the group with this name."""
    places = book.places_of(name)
    if book.by_group:
        found = {(id, unguarded(" ".join(book.rows[id].cells[n].split()))) for id, n in places}
        cells = {id: text for id, text in sorted(found) if text == book.rows[id].group}
    else:
        # The group column's heading is unknown, so use the rightmost matching column. A department
        # or year with the same text would be further left. A garbled name could match almost
        # anything, so accept it only in the usual group column.
        first = max(2, book.column - 1) if looks_garbled(name) else 2
        column = max((n for _, n in places if n >= first), default=None)
        cells = {id: book.rows[id].cells[n].strip() for id, n in places if n == column}
    groups = set(cells.values())
    if len(groups) > 1:  # "Team C++" and "Team C#" have the same letters
        groups = {group for group in groups if _in_a_download(group) == name}
    if len(groups) != 1:
        return Placement()
    members = tuple(id for id, text in cells.items() if text in groups)
    return Placement(members, groups.pop(), is_group=True)


def _in_a_download(group: str) -> str:
    """Return a group's name as Moodle writes it in the name of a folder."""
    return re.sub(r"""[&<>"`|':\\/]""", "", group.replace("_", " "))


def _as_person(name: str, row: GradebookRow, book: Gradebook) -> Placement:
    """Place an account in `row` if the name in the download matches that student."""
    own_names = [_participant(row), *filter(None, [row.name])]
    # Up to Moodle 4.0, each member has the group's files, as "Group A-Ada Lovelace".
    for group in [row.group] if row.group else row.cells[1 : book.column]:
        if "-" in name and any(_is_same(name, f"{group}-{own}") for own in own_names):
            return Placement((row.id,), group)
    if not book.by_group and any(_is_same(name, own) or _has_words(name, own) for own in own_names):
        return Placement((row.id,))
    return Placement()


def _is_same(seen: str, name: str) -> bool:
    is_garbled_copy = looks_garbled(seen) and ascii_part(seen) in ascii_parts(name)
    return is_garbled_copy or letters(seen) == letters(name)


def _has_words(seen: str, name: str) -> bool:
    """Return whether two names have the same words in any order. One may lack a middle name."""
    one, other = set(map(letters, seen.split())), set(map(letters, name.split()))
    return len(one & other) == min(len(one), len(other)) > 1


def _participant(row: GradebookRow) -> str:
    """Return the worksheet's word for "Participant"."""
    identifiers = (cell for cell in row.cells if cell.strip().endswith(row.id))
    return next(identifiers).strip().removesuffix(row.id).strip()
