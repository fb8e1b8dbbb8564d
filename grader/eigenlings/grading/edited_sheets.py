"""Open a review item for each cell that the instructor changed in an output sheet."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from eigenlings.grading.adjustments_file import EXCUSED, FILE_NAME
from eigenlings.grading.deciding import checked
from eigenlings.grading.markbook import Markbook
from eigenlings.ledger.output_files import OutputFiles
from eigenlings.ledger.outputs import Cells
from eigenlings.marks.decisions import FINAL, Decision, token
from eigenlings.marks.reviews import ReviewItem, answer
from eigenlings.platforms import PLATFORMS, Gradebook, read_gradebook
from eigenlings.reports import grades
from eigenlings.text.names import Names
from eigenlings.text.spreadsheets import number, parse_number, parse_table, unguarded

_ROUNDING = 0.00501  # spreadsheets may save two decimals
_MARK = "mark"  # the one column of a platform's sheet that the kit reads
# The key of an extra stored row that holds each column's maximum points. It cannot clash with a
# student's label, because labels contain no slash.
_OUT_OF = "/out of"
_NOBODY = "(nobody)"


class _Version(NamedTuple):
    number: int  # negative for a version that the instructor saved
    rows: Mapping[str, Cells | None]
    distance: float  # the number of cells in which the edited sheet differs from this version


def take_edited_sheets(book: Markbook, files: OutputFiles) -> None:
    """Store a review item for each changed cell."""
    for name in (grades.FILE_NAME, *(f"{platform}.csv" for platform in PLATFORMS)):
        if name not in files.names or (data := files.edited(name)) is None:
            continue
        try:
            saved = _rows_in(book, name, data)
        except ValueError as error:
            reason = f"{name} was edited, and cannot be read ({error})"
            book.ledger.add_edits([_item(_NOBODY, token(name, data), reason, None)])
        else:
            with book.ledger.transaction():
                _take_changed_cells(book, name, saved)
    book.read_notes()


def note_grades(book: Markbook, rows: Sequence[Sequence[str]]) -> None:
    """Store the version of grades.csv that is about to be written."""
    header, *body = rows
    stored = {unguarded(row[0]): dict(zip(header[1:], row[1:], strict=True)) for row in body}
    scheme = {"points": book.policy.max_points, **book.policy.scheme}
    out_of = {column: number(most) for column, most in scheme.items()}
    book.ledger.outputs.add_sheet(grades.FILE_NAME, {**stored, _OUT_OF: out_of})


def note_platform_sheet(book: Markbook, sheet: Gradebook, cells: Mapping[str, float | str]) -> None:
    """Store the version of a platform's sheet that is about to be written."""
    stored = {id: {_MARK: cell_text(cells.get(id))} for id in sheet.rows}
    out_of = {_MARK: number(sheet.maximum or book.policy.max_points)}
    book.ledger.outputs.add_sheet(f"{sheet.platform}.csv", {**stored, _OUT_OF: out_of})


def cell_text(mark: float | str | None) -> str:
    return mark if isinstance(mark, str) else number(mark)


def _rows_in(book: Markbook, name: str, data: bytes) -> dict[str, Cells]:
    if name != grades.FILE_NAME:
        rows = read_gradebook(data, book.facts.titles).rows
        return {id: {_MARK: cell_text(EXCUSED if r.excused else r.mark)} for id, r in rows.items()}
    table = parse_table(data, "student")
    if (place := table.column("student")) is None:
        raise ValueError("its column 'student' is missing")
    header = [cell.strip() for cell in table.header]
    for column in grades.header(book.policy.scheme):  # in any letter case and spacing
        if column not in header and (found := table.column(column)) is not None:
            header[found] = column
    return {
        unguarded(row.cells[place]).strip(): {
            column: cell.strip() for column, cell in zip(header, row.cells, strict=False)
        }
        for row in table.rows
    }


def _take_changed_cells(book: Markbook, name: str, saved: Mapping[str, Cells]) -> None:
    """Store a review item for each cell that the instructor changed in the sheet `name`.

    The instructor may have edited an outdated copy. So the rows in `saved` are compared with the
    most similar known version: one that the kit wrote, or one that the instructor saved earlier.
    """
    outputs, as_saved = book.ledger.outputs, f"{name} as saved"
    saves, own = outputs.sheet_versions(as_saved), outputs.sheet_versions(name)
    keys = Names(key for changes in own for key in changes)
    saved = {keys.get(key) or key: cells for key, cells in saved.items()}
    # Ignore added rows and columns: they do not show which version the instructor started from.
    columns = {column for changes in own for row in changes.values() for column in row or {}}
    compared = {
        key: {column: cell for column, cell in cells.items() if column in columns}
        for key, cells in saved.items()
        if keys.get(key)
    }
    nearest, earlier_save = _nearest_version(own, compared), _nearest_version(saves, compared)
    if earlier_save.distance < nearest.distance:
        nearest = earlier_save._replace(number=-earlier_save.number)
    if items := list(_changed_cells(book, name, saved, nearest)):
        book.ledger.add_edits(items)
        outputs.add_sheet(as_saved, {**saved, _OUT_OF: nearest.rows.get(_OUT_OF) or {}})


def _changed_cells(
    book: Markbook, name: str, saved: Mapping[str, Cells], nearest: _Version
) -> Iterator[ReviewItem]:
    version, written = nearest.number, nearest.rows
    out_of = written.get(_OUT_OF) or {}
    columns = {*grades.header(out_of)[1:]}
    owners = book.facts.owners_of_rows(name.removesuffix(".csv"))
    for key, cells in saved.items():
        before = written.get(key) or {}
        for column in (column for column in cells if column in columns):
            if key and not _is_same(cells[column], before.get(column, "")):
                student = owners.get(key, key)
                decision = _decision(book, student, column, cells[column], out_of.get(column))
                change = f"from {before.get(column) or 'blank'} to {cells[column][:40] or 'blank'}"
                item_key = token(name, version, key, column, cells[column])
                reason = (
                    f"In {name}, {'the mark' if column == _MARK else column} was changed {change}"
                )
                yield _item(student, item_key, reason, decision)


def _nearest_version(
    versions: Sequence[Mapping[str, Cells | None]], saved: Mapping[str, Cells]
) -> _Version:
    """Return the version that differs from `saved` in the fewest cells. In a tie, the latest."""
    distances = {key: len(cells) for key, cells in saved.items()}
    total, best, nearest = sum(distances.values()), float("inf"), 0
    for version, changes in enumerate(versions, 1):
        for key, row in changes.items():
            if cells := saved.get(key):
                written = row or {}
                same = sum(_is_same(cells[c], written[c]) for c in written if c in cells)
                total += len(cells) - same - distances[key]
                distances[key] = len(cells) - same
        if total <= best:
            best, nearest = total, version
    rows = {key: cells for changes in versions[:nearest] for key, cells in changes.items()}
    return _Version(nearest, rows, best)


def _is_same(saved: str, written: str) -> bool:
    if saved.casefold() == written.casefold():
        return True
    try:
        one, other = parse_number(saved), parse_number(written)
    except ValueError:
        return False
    return one is not None and other is not None and abs(one - other) < _ROUNDING


def _decision(
    book: Markbook, student: str, column: str, cell: str, out_of: str | None
) -> Decision | None:
    """Convert an edited cell to a decision. Return None if the cell gives no valid decision."""
    is_total = column in ("points", _MARK)
    if cell.casefold() == EXCUSED and (is_total or column == "status"):
        return Decision("excusal", student)
    try:
        if (value := parse_number(cell)) is None or cell.startswith("+"):
            return None
        if column == grades.LATE:
            return checked(book, Decision("days", student, value=value))
        if out_of is None:
            return None
        task = FINAL if is_total else column
        return checked(book, Decision("mark", student, task, value, float(out_of)))
    except ValueError:
        return None


def _item(student: str, key: str, reason: str, decision: Decision | None) -> ReviewItem:
    ignore = answer(student, key, "ignore", "leaves the mark unchanged")
    if not decision:
        reason += f", so it has no effect; enter the change in {FILE_NAME}."
        return ReviewItem("sheet", student, key, reason, (ignore,))
    effect = "makes that the final mark" if decision.task == FINAL else "applies the change"
    use = answer(student, key, "use", effect, decision)
    return ReviewItem("sheet", student, key, f"{reason}.", (use, ignore))
