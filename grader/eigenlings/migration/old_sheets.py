"""Import an old folder's gradebooks, its exported marks, and the list of files the kit wrote."""

import contextlib
import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from eigenlings.grading.class_facts import ClassFacts
from eigenlings.grading.deciding import decide
from eigenlings.grading.edited_sheets import note_grades, note_platform_sheet
from eigenlings.grading.markbook import Markbook
from eigenlings.ledger.outputs import FileVersion
from eigenlings.marks.decisions import FINAL, Decision
from eigenlings.marks.results import Final
from eigenlings.migration.old_folder import BY, OldFolder, as_utf_8, grades_in
from eigenlings.platforms import PLATFORMS, Gradebook, read_gradebook
from eigenlings.text.spreadsheets import number

_GRADES = "grades.csv"
SHEETS = (_GRADES, *(f"{platform}.csv" for platform in PLATFORMS))


@dataclass(frozen=True)
class _Memory:
    """The data that 0.2 stored about one platform's gradebook, keyed by row id."""

    exported: dict[str, list[float]] = field(default_factory=dict)
    # For students with no upload, or one member of a group.
    by_hand: dict[str, float] = field(default_factory=dict)
    # Marks that an interrupted run left unprocessed.
    found: dict[str, float] = field(default_factory=dict)
    # For each worksheet's digest, the digests of the students' work that was graded with it.
    described: dict[str, dict[str, str]] = field(default_factory=dict)


def sheet_in(file: Path, facts: ClassFacts) -> Gradebook | None:
    with contextlib.suppress(ValueError):
        return read_gradebook(as_utf_8(file), facts.titles)
    return None


def store_gradebooks(old: OldFolder, book: Markbook) -> None:
    """Store the old gradebooks in the ledger.

    If the folder has no `.record/`, the filled-in sheet is used, because it is the only copy.
    """
    attempts = book.ledger.work.attempts()
    last = {attempt.submitter: attempt.digest for attempt in attempts}
    for name in PLATFORMS:
        file = old.record / f"{name}-gradebook.csv" if old.has_record else old.path / f"{name}.csv"
        if (sheet := sheet_in(file, book.facts)) and sheet.is_export:
            data, memory = as_utf_8(file), old.recall(name, _Memory) or _Memory()
            work = last | memory.described.get(_digest(data), {})
            described = [each.number for each in attempts if work[each.submitter] == each.digest]
            book.ledger.work.add_gradebook(data, described)
        elif old.has_record and file.exists():
            old.remarks.append(f"Give {PLATFORMS[name].title}'s gradebook to --gradebook again.")


def store_exports(old: OldFolder, book: Markbook, finals: Mapping[str, Final]) -> set[str]:
    """Store the marks that were exported. Return the students who were marked on a platform."""
    marked = set()
    for name, platform in PLATFORMS.items():
        memory, given = old.recall(name, _Memory) or _Memory(), book.facts.gradebooks.get(name)
        sheet = given or sheet_in(old.path / f"{name}.csv", book.facts)
        if sheet and not old.has_record:
            exported = list(_scaled(book, sheet, finals).items())
        else:
            exported = list(_recorded_exports(memory, given))
        for id, mark in exported:
            book.ledger.outputs.add_exports(name, {id: mark})
        owners, most = book.facts.owners_of_rows(name), sheet.maximum if sheet else None
        for id, mark in memory.by_hand.items():
            if id in owners:
                adopted = Decision("mark", owners[id], FINAL, mark, most, choice=platform.title)
                decide(book, [adopted], BY)
                book.ledger.outputs.add_exports(name, {id: mark})
                marked.add(owners[id])
    return marked


def _recorded_exports(memory: _Memory, last: Gradebook | None) -> Iterator[tuple[str, float]]:
    """Yield each row's id with each mark that an upload may replace, oldest first."""
    # 0.2 had already processed each mark in the last gradebook that it read.
    for id, row in last.rows.items() if last else []:
        if row.mark is not None and id not in memory.found:
            yield id, row.mark
    for id, marks in memory.exported.items():
        yield from ((id, mark) for mark in marks)


def _scaled(book: Markbook, sheet: Gradebook, finals: Mapping[str, Final]) -> dict[str, float]:
    return {
        id: sheet.scaled(final.points, final.max_points)
        for id, student in book.facts.owners_of_rows(sheet.platform).items()
        if (final := finals.get(student)) and final.points is not None
    }


def store_written_files(old: OldFolder, book: Markbook, finals: Mapping[str, Final]) -> None:
    """Record the files as the kit wrote them, so that edited cells become review items."""
    own = [*_recorded_files(old), *((path, _digest(path.read_bytes())) for path in _pages(old))]
    for name in SHEETS:
        path, copies = old.path / name, old.as_written(name)
        for copy in copies:
            _note_sheet(book, name, copy)
            own.append((path, _digest(copy.read_bytes())))
        if path.exists() and not copies and _note_sheet_without_a_copy(old, book, name, finals):
            own.append((path, _digest(path.read_bytes())))
    for path, digest in own:
        name = path.relative_to(old.path).as_posix()
        book.ledger.outputs.add_files({name: FileVersion(digest, "")})


def _recorded_files(old: OldFolder) -> Iterator[tuple[Path, str]]:
    record = old.record / "written"
    for line in record.read_bytes().splitlines() if record.exists() else []:
        with contextlib.suppress(ValueError):  # a killed run may have left a partial line
            digest, name = json.loads(line)
            if (old.path / name).resolve().is_relative_to(old.path.resolve()):
                yield old.path / name, digest


def _pages(old: OldFolder) -> Iterator[Path]:
    """Yield the output files that have no recorded digest. All of them are in the backup."""
    names = [f"results/{student}.json" for student in old.results]
    if not old.has_record:
        names += [f"feedback/{student}.html" for student in old.results]
        names += ["index.html", "similarity.html", "similarity.csv"]
        names += [f"{platform}-feedback.zip" for platform in PLATFORMS]
        yield from old.path.glob("marking/*.html")
    yield from (old.path / name for name in names if (old.path / name).is_file())


def _note_sheet(book: Markbook, name: str, file: Path) -> None:
    if name == _GRADES:
        with contextlib.suppress(ValueError):
            _note_grades(book, grades_in(file))
    elif sheet := sheet_in(file, book.facts):
        marks = {id: row.mark for id, row in sheet.rows.items() if row.mark is not None}
        note_platform_sheet(book, sheet, marks)


def _note_grades(book: Markbook, rows: Mapping[str, Mapping[str, str]]) -> None:
    header = ["student", *next(iter(rows.values()), {})]
    note_grades(book, [header, *([student, *cells.values()] for student, cells in rows.items())])


def _note_sheet_without_a_copy(
    old: OldFolder, book: Markbook, name: str, finals: Mapping[str, Final]
) -> bool:
    """Record a sheet's original values, when the folder kept no unedited copy of it.

    The values are inferred from the stored results. Return True if the sheet has no edits that
    still need a review item.
    """
    if old.is_format_1:  # the marks typed into the sheet are already imported
        _note_sheet(book, name, old.path / name)
        return True
    if name == _GRADES:
        written = {s: row | _cells_by_result(old, book, s) for s, row in old.grades.items()}
        _note_grades(book, written)
        return bool(written) and written == old.grades
    if not (sheet := sheet_in(old.path / name, book.facts)):
        return False
    if sheet.is_export:  # stored as a gradebook, so a differing mark gets a review item
        _note_sheet(book, name, old.path / name)
        return True
    marks = _scaled(book, sheet, finals)
    note_platform_sheet(book, sheet, marks)
    return marks == {id: row.mark for id, row in sheet.rows.items() if row.mark is not None}


def _cells_by_result(old: OldFolder, book: Markbook, student: str) -> dict[str, str]:
    if not ((result := old.results.get(student)) and result.final):
        return {}
    labels = book.facts.find(student)
    by_hand = {each.task for label in labels for each in book.log.history(label)}
    cells = {task.id: number(task.points) for task in result.tasks if task.id not in by_hand}
    cells = cells if result.status == "graded" else {}
    cells["points"] = number(result.final.points)
    return {column: cell for column, cell in cells.items() if column in old.grades[student]}


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
