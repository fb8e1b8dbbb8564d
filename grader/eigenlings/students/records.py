"""Collect what the roster, the gradebooks and the platforms' downloads each say about a person."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from eigenlings.platforms import PLATFORMS, Account, Gradebook, GradebookRow, sources_of_rows
from eigenlings.platforms.interface import Placement
from eigenlings.students.matching import Identity, given_name_first, id_key, name_keys
from eigenlings.students.roster_files import RosterEntry
from eigenlings.text.names import text_key


@dataclass(slots=True)
class PersonRecord:
    """The data that one source (the roster, a gradebook or a download) has about one person."""

    source: str
    identity: Identity
    name: str
    labels: list[str]  # what this source would call them, the preferred one first
    ids: tuple[str, ...]  # as written
    submitters: list[str] = field(default_factory=list)
    row: tuple[str, str] | None = None  # the platform, and the id in its gradebook
    group: str | None = None
    account: Account | None = None


def roster_record(entry: RosterEntry) -> PersonRecord:
    ids = (entry.student, *entry.ids)
    identity = Identity(ids=tuple(map(id_key, ids)), names=name_keys(entry.name))
    return PersonRecord("roster", identity, given_name_first(entry.name), [entry.student], ids)


def row_records(books: Sequence[Gradebook]) -> list[PersonRecord]:
    """Return a record for each student in one platform's gradebooks, from their newest row."""
    platform = PLATFORMS[books[-1].platform]
    old_labels: dict[str, dict[str, None]] = defaultdict(dict)
    for earlier in books[:-1]:
        for id, row in earlier.rows.items():
            old_labels[id][platform.account_of(row).label] = None
    records = []
    for id, book in sources_of_rows(books).items():
        row = book.rows[id]
        account = platform.account_of(row)
        records.append(
            PersonRecord(
                f"{book.platform} gradebook",
                _identity_of_row(row, book),
                given_name_first(row.name),
                [account.label, *old_labels.get(id, ())],
                (id, *row.ids, *_identifier(row, book)),
                row=(book.platform, id),
                group=row.group,
                # In an individual assignment, feedback can reach a student who uploaded nothing.
                account=account if book.by_group is False else None,
            )
        )
    return records


def _identity_of_row(row: GradebookRow, book: Gradebook) -> Identity:
    platform = PLATFORMS[book.platform]
    has_number = platform.ids_last and platform.rows_have_account_ids
    return Identity(
        tuple(map(id_key, row.ids)),
        ((book.platform, id_key(row.id)),) if has_number else (),
        name_keys(row.name, keeps_order=book.is_export or platform.names_keep_order),
    )


def _identifier(row: GradebookRow, book: Gradebook) -> list[str]:
    """Return a Moodle identifier such as "Participant 12", which an instructor may use as an id."""
    is_numbered = not PLATFORMS[book.platform].ids_last
    return [row.cells[book.table.column("Identifier") or 0]] if is_numbered else []


def placed_accounts(
    submitters: Mapping[str, Account | None], books: Mapping[str, Gradebook]
) -> list[tuple[dict[str, Account], Account, Placement]]:
    """Match the platform accounts of the uploads to gradebook rows.

    For each student or group, return all its accounts by label, the account in use, and that
    account's rows in the gradebook.
    """
    owners = [(accounts, *_place(accounts, books)) for accounts in _accounts_by_owner(submitters)]
    # A gradebook has only a group's name, so it cannot distinguish two groups with the same name.
    times = Counter(found for _, _, found in owners if found.is_group)
    return [
        (accounts, account, Placement() if times[found] > 1 else found)
        for accounts, account, found in owners
    ]


def _accounts_by_owner(submitters: Mapping[str, Account | None]) -> list[dict[str, Account]]:
    """Group the accounts by platform and id. Each group maps upload labels to accounts."""
    owners: dict[tuple[str, str], dict[str, Account]] = defaultdict(dict)
    by_label = {account.label: account for account in submitters.values() if account}
    for label, account in submitters.items():
        if account:
            owner = by_label.get(account.second_label or "", account)
            owners[owner.platform, text_key(owner.id or owner.name)][label] = account
    return list(owners.values())


def _place(
    accounts: Mapping[str, Account], books: Mapping[str, Gradebook]
) -> tuple[Account, Placement]:
    """Return a person's newest account that has gradebook rows, and those rows."""
    newest_first = list(accounts.values())[::-1]
    for account in newest_first:
        book = books.get(account.platform)
        if book and (placement := PLATFORMS[account.platform].place(account, book)).rows:
            return account, placement
    return newest_first[0], Placement()


def account_record(
    accounts: Mapping[str, Account], account: Account, found: Placement
) -> PersonRecord:
    """Describe the owner of these accounts, of which `account` is the one in use."""
    platform = PLATFORMS[account.platform]
    # Prefer the name in the gradebook. The name in a download may be a group's name, be garbled, or
    # have no spaces.
    name = "" if found.rows or account.name == account.id else account.name
    has_number = account.id and platform.ids_last and not account.second_reading
    identity = Identity(
        tuple(map(id_key, account.ids)),
        ((account.platform, id_key(account.id or "")),) if has_number else (),
        name_keys(name, platform.names_keep_order),
    )
    return PersonRecord(
        f"{account.platform} download",
        identity,
        name,
        list(accounts),
        (*filter(None, [account.id]), *account.ids),
        submitters=list(accounts),
        group=found.group or account.group,
        account=account,
    )
