"""Take the marks that a person typed, into a sheet or on a platform, into adjustments.csv."""

import contextlib
import statistics
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from eigenlings.errors import UsageError
from eigenlings.marks.adjustments import UNCLAIMED, WHOLE, Adjustment, Adjustments, Names
from eigenlings.marks.folder import OutputFolder
from eigenlings.platforms.interface import Gradebook
from eigenlings.reports import grades
from eigenlings.reports.gradebooks import Download, PlatformSheet, same_mark
from eigenlings.reports.grades import LATE, Cell, grades_cells
from eigenlings.reports.sheets import is_edited, written_versions
from eigenlings.text.spreadsheets import number, parse_number, read_table

REASON = "Marked by hand"


@dataclass(frozen=True)
class TypedMark:
    row: Adjustment
    where: str
    is_doubtful: bool = False  # it may be for other work than the folder's


def typed_marks(
    folder: OutputFolder,
    sheets: Sequence[PlatformSheet],
    download: Download | None,
    students: Collection[str],
    scheme: Mapping[str, float],
    out_of: float,
) -> list[TypedMark]:
    """`out_of` is what the sheets were marked out of."""
    found: list[TypedMark] = []
    for sheet in sheets:
        if not (book := sheet.book):
            continue
        # Given when there was no submission, as with a 0 for work that has come since.
        for id in [id for id in sheet.memory.by_hand if sheet.sole_student(id)]:
            mark = {id: sheet.memory.by_hand.pop(id)}
            waiting = whole_marks(sheet, book, mark, sheet.platform.title, out_of)
            found += [replace(each, is_doubtful=True) for each in waiting]
        if download and download.platform is sheet.platform:
            with naming(download.path):
                marks = sheet.marks_of_people()
            given = whole_marks(sheet, book, marks, str(download.path), sum(scheme.values()))
            found += _doubting_late_work(sheet, given)
    in_sheets: list[TypedMark] = []
    if is_edited(folder, grades.FILE_NAME):
        with naming(folder.path / grades.FILE_NAME):
            in_sheets += _in_grades(folder, Names(students), scheme)
    for sheet in sheets:
        if sheet.book and is_edited(folder, sheet.name):
            with naming(path := folder.path / sheet.name):
                edited, versions = sheet.read(path), written_versions(folder, sheet.name)
                marks = _in_gradebook(edited, list(map(sheet.read, versions)), sheet.book.rows)
            in_sheets += whole_marks(sheet, edited, marks, sheet.name, out_of)
    _refuse_conflicts(in_sheets)
    return found + in_sheets


def adopt(
    typed: Sequence[TypedMark], adjustments: Adjustments, is_penalised: Callable[[str], bool]
) -> list[str]:
    """Add a row for each, and say so."""
    rows, lines = [], []
    last = {mark.row: mark for mark in typed}
    for mark in filter(lambda mark: last[mark.row] is mark, typed):
        row, waived = mark.row, ""
        try:
            adjustments.check(row)
        except ValueError as error:
            raise UsageError(
                f"{mark.where}, line {row.line}: {error}. No sheet was changed; mend that, and "
                "run this again"
            ) from None
        # A sheet's total is the mark after lateness, so nothing more comes off it.
        if row.task == WHOLE and row.points is not None and is_penalised(row.student):
            row, waived = replace(row, days_late=0), ", with no late penalty off it"
        rows.append(row)
        if row.reason != UNCLAIMED:  # which is told as a review
            lines.append(f"Taken from {mark.where} into adjustments.csv: {_told(row)}{waived}.")
    adjustments.add(rows)
    return lines


def whole_marks(
    sheet: PlatformSheet, book: Gradebook, marks: Mapping[str, float], where: str, out_of: float
) -> list[TypedMark]:
    """Those that are one student's. The sheet remembers the others."""
    found = []
    for id, mark in marks.items():
        if student := sheet.sole_student(id):
            points, line = book.points(mark, out_of), book.rows[id].line
            found.append(TypedMark(Adjustment(student, WHOLE, points, None, REASON, line), where))
            sheet.memory.exported.setdefault(id, []).append(mark)
        else:
            sheet.memory.by_hand[id] = mark
    return found


def found_marks(
    sheet: PlatformSheet, final: Callable[[str], float | None], out_of: float
) -> list[TypedMark]:
    """Sort the marks that the folder's first gradebook held. `final` gives a student's own now."""
    book, found = sheet.book, sheet.memory.found
    if not (book and found):
        return []
    own = {
        id
        for id, mark in found.items()
        for points in map(final, sheet.students_of.get(id, []))
        if points is not None and book.shows(book.scaled(points, out_of), mark)
    }
    # An upload fills the class's rows, and a person marks a few ahead of it.
    was_uploaded = own or 2 * len(found.keys() & sheet.students_of) > len(sheet.students_of)
    others = {id: mark for id, mark in found.items() if id not in own}
    doubtful = []
    for student, ids in sheet.rows_of.items():
        if was_uploaded and (marks := [found[id] for id in sorted(ids) if id in found]):
            usual = statistics.mode(marks)  # a group's members all get the kit's mark
            if theirs := [id for id in ids if others.get(id) == usual]:
                row = Adjustment(student, WHOLE, book.points(usual, out_of), None, UNCLAIMED)
                doubtful.append(replace(row, line=book.rows[theirs[0]].line))
                others = {id: mark for id, mark in others.items() if id not in theirs}
    for id in found.keys() - others.keys():
        sheet.memory.exported.setdefault(id, []).append(found[id])
    sheet.memory.found, where = {}, f"{sheet.platform.title}'s gradebook"
    unclaimed = [TypedMark(row, where) for row in doubtful]
    return unclaimed + _doubting_late_work(sheet, whole_marks(sheet, book, others, where, out_of))


def _doubting_late_work(sheet: PlatformSheet, marks: Sequence[TypedMark]) -> list[TypedMark]:
    return [
        replace(mark, row=replace(mark.row, reason=UNCLAIMED))
        if sheet.may_show_a_penalty(mark.row.student)
        else mark
        for mark in marks
    ]


def changed_cells(
    cells: Mapping[str, Cell], before: Sequence[Mapping[str, str]]
) -> dict[str, float]:
    """The numbers that are in no earlier version of a row. Raises ValueError."""
    found = {}
    for key, cell in cells.items():
        earlier = [version.get(key, "") for version in before]
        if cell.text and cell.text not in earlier:
            try:
                value = parse_number(cell.text) or 0
            except ValueError as error:
                raise ValueError(f"line {cell.line}: {error}") from None
            if not any(_reads_as(text, value) for text in earlier):
                found[key] = value
    return found


def rows_for(
    student: str, cells: Mapping[str, Cell], typed: Mapping[str, float]
) -> list[Adjustment]:
    """From a row of grades.csv. A total that only follows its tasks is no decision."""
    tasks = [key for key in cells if key not in (WHOLE, LATE)]
    is_sum = False
    with contextlib.suppress(ValueError):
        points = [parse_number(cells[task].text) for task in tasks]
        is_sum = None not in points and same_mark(sum(filter(None, points)), typed.get(WHOLE, -1))
    follows = is_sum and any(task in typed for task in tasks)
    line = cells[WHOLE].line
    return [
        Adjustment(student, WHOLE, None, value, "", line)
        if key == LATE
        else Adjustment(student, key, value, None, REASON, line)
        for key, value in typed.items()
        if key != WHOLE or not follows
    ]


@contextlib.contextmanager
def naming(path: Path) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise UsageError(
            f"cannot take the marks in {path}: {error}. No sheet was changed; mend that, or "
            "move the file away, and run this again"
        ) from None


def _in_grades(
    folder: OutputFolder, students: Names, scheme: Mapping[str, float]
) -> list[TypedMark]:
    path = folder.path / grades.FILE_NAME
    earlier_rows = folder.recall(grades.EARLIER_ROWS, set[str]) or set()
    before: dict[str, list[dict[str, str]]] = {}
    for version in written_versions(folder, path.name):
        for name, cells in grades_cells(read_table(version, "student"), scheme):
            with contextlib.suppress(ValueError):
                name = students.find(name, "student")
            before.setdefault(name, []).append({key: cell.text for key, cell in cells.items()})
    found = []
    for name, cells in grades_cells(read_table(path, "student"), scheme):
        try:
            student = students.find(name, "student")
        except ValueError as error:
            # A row of averages, or a student who has been taken out since.
            if not name.strip() or not changed_cells(cells, before.get(name, [])):
                continue
            raise ValueError(f"line {cells[WHOLE].line}: {error}") from None
        typed = changed_cells(cells, before.get(student, []))
        # A sheet that stayed open during a regrade is saved with the old marks in it.
        points = (parse_number(cell.text) for key, cell in cells.items() if key != LATE)
        is_whole_row = WHOLE in typed and any(task in typed for task in scheme)
        is_old = is_whole_row and grades.row_digest(student, points) in earlier_rows
        found += [TypedMark(row, path.name, is_old) for row in rows_for(student, cells, typed)]
    return found


def _in_gradebook(
    edited: Gradebook, versions: Sequence[Gradebook], known: Collection[str]
) -> dict[str, float]:
    found: dict[str, float] = {}
    for id, row in edited.rows.items():
        cell = Cell(row.cells[edited.column].strip(), row.line)
        before = [{id: old.rows[id].cells[old.column]} for old in versions if id in old.rows]
        found |= changed_cells({id: cell}, before)
        if id in found and id not in known:
            raise ValueError(f"line {row.line}: no submission has the id {id!r}")
    return found


def _refuse_conflicts(typed: Sequence[TypedMark]) -> None:
    first: dict[tuple[str, str], TypedMark] = {}
    for mark in typed:
        if mark.row.points is not None:
            other = first.setdefault((mark.row.student, mark.row.task), mark)
            if not same_mark(mark.row.points, other.row.points or 0):
                raise UsageError(
                    f"two marks were typed: {_told(other.row)} in {other.where}, line "
                    f"{other.row.line}, and {_told(mark.row)} in {mark.where}, line "
                    f"{mark.row.line}. No sheet was changed; make them agree, and run this again"
                )


def _reads_as(text: str, value: float) -> bool:
    with contextlib.suppress(ValueError):
        return (old := parse_number(text)) is not None and same_mark(old, value)
    return False


def _told(row: Adjustment) -> str:
    if row.points is None:
        return f"{row.student} is {number(row.days_late)} days late"
    return f"{row.student} has {number(row.points)}" + (f" in {row.task}" if row.task else "")
