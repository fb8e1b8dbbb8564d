"""Read any platform's gradebook, and fill it in."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Literal

from eigenlings.platforms.gradebook import Gradebook
from eigenlings.platforms.interface import Account
from eigenlings.platforms.registry import PLATFORMS
from eigenlings.text.spreadsheets import no_formula, parse_table, to_csv


def read_gradebook(data: bytes, titles: Sequence[str], column: str | None = None) -> Gradebook:
    """Read a platform's gradebook, or a sheet that `filled_sheet` wrote.

    `titles` are names of the assignment, the likeliest first. `column` is the setting
    `gradebook_column`. Raises ValueError, whose message continues "cannot read FILE: ".
    """
    encodings = (platform.encoding_of(data) for platform in PLATFORMS.values())
    encoding = next(filter(None, encodings), "utf-8-sig")
    errors = []
    # The headings are in the first row, unless someone has added a title above them.
    for heading in (None, *filter(None, (platform.heading for platform in PLATFORMS.values()))):
        try:
            table = parse_table(data, heading, encoding)
        except ValueError as error:
            errors.append(error)
            continue
        for platform in PLATFORMS.values():
            if platform.recognises(table):
                return platform.read(table, titles, column)
    if errors:
        raise errors[-1]
    raise ValueError(
        "it is not a gradebook that the kit knows; use Moodle's grading worksheet, or the export "
        "of Canvas's, Blackboard's or Brightspace's grades, as it was downloaded"
    )


def new_gradebook(
    platform: str, accounts: Iterable[Account], title: str, out_of: float
) -> Gradebook | None:
    """Make an empty gradebook from a download, or return None if it has too little information."""
    own = {account.id: account for account in accounts if account.platform == platform}
    table = PLATFORMS[platform].new_table(list(own.values()), title, out_of) if own else None
    if not table:
        return None
    return replace(PLATFORMS[platform].read(table, [title], None), is_export=False)


def filled_sheet(book: Gradebook, cells: Mapping[str, float | Literal["excused"]]) -> bytes:
    """Return the CSV sheet to upload. `cells` holds the scaled marks by row id.

    Uploading the sheet does not change students who are not in `cells`. It does not change excused
    students either, if the platform cannot import excusals.
    """
    platform = PLATFORMS[book.platform]
    ids = {row.line: id for id, row in book.rows.items()}
    # Moodle imports the comments column too, so do not escape it. It is usually the last column.
    comments = book.table.column("Feedback comments")
    comments = len(book.table.header) - 1 if comments is None else comments
    rows = []
    for row in book.table.rows:
        texts = [cell if n == comments else _inert(cell) for n, cell in enumerate(row.cells)]
        if row.line in ids:
            texts[book.column] = _cell(book, cells.get(ids[row.line]))
            if not texts[book.column] and not platform.skips_blank_marks:
                continue
        rows.append(texts)
    return to_csv([book.table.header, *rows], book.table.delimiter, book.table.bom)


def _cell(book: Gradebook, mark: float | Literal["excused"] | None) -> str:
    platform = PLATFORMS[book.platform]
    if mark is None:
        return ""
    if mark == "excused":
        return platform.excused
    if mark == 0 and platform.zero:
        return platform.zero.replace(".", book.decimal_point)
    return book.written(mark)


def _inert(cell: str) -> str:
    return cell if cell.strip() == "-" else no_formula(cell)


def sources_of_rows(books: Sequence[Gradebook]) -> dict[str, Gradebook]:
    """Map each student's row id to the newest of `books` that lists the student.

    An export may cover only one section. A student who is missing from the newest export therefore
    keeps the row from an older one.
    """
    sources: dict[str, Gradebook] = {}
    known: set[str] = set()  # other ids, in case a student's row id differs between exports
    for book in reversed(books):
        by_name = not PLATFORMS[book.platform].rows_have_account_ids
        ids = {id: (*row.ids, row.name) if by_name else row.ids for id, row in book.rows.items()}
        sources |= {id: book for id in ids if id not in sources and known.isdisjoint(ids[id])}
        known = known.union(*ids.values())
    return sources
