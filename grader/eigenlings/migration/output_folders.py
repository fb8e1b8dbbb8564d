"""Create the ledger for an output folder that release 0.1 or 0.2 wrote.

No student code is run here, and no final mark changes. The ledger is built in a temporary folder
and moved into place by one rename. An interrupted upgrade therefore leaves either the old folder or
a complete ledger.
"""

import contextlib
import logging
import os
import shutil
import zipfile
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from eigenlings.atomic import first_free, write_atomically
from eigenlings.content.assignment import Assignment
from eigenlings.grading import adjustments_file
from eigenlings.grading.deciding import decide
from eigenlings.grading.held import hold
from eigenlings.grading.judging import intent_of, seed_of
from eigenlings.grading.markbook import Markbook
from eigenlings.grading.publishing import note_as_told
from eigenlings.ledger import FILE_NAME, Ledger
from eigenlings.marks.decisions import FINAL, Decision, token
from eigenlings.marks.results import Final
from eigenlings.marks.reviews import ReviewItem, answer
from eigenlings.migration import old_sheets
from eigenlings.migration.old_assignment import last_assignment, number_in
from eigenlings.migration.old_folder import (
    BY,
    RECORD,
    SHEET_DIGESTS,
    WORK_IN_PROGRESS,
    OldFolder,
    as_utf_8,
)
from eigenlings.migration.old_markers import OldMarkers
from eigenlings.migration.old_rows import OldAdjustments
from eigenlings.migration.old_work import store_work
from eigenlings.migration.typed_marks import TypedMarks
from eigenlings.text.printable import listed, one_line
from eigenlings.written.marks_files import markers_files

BACKUP = "before-upgrade.zip"


def upgrade(path: Path, asked: Assignment | None) -> None:
    aside = path / WORK_IN_PROGRESS
    if not Ledger.exists(path):
        old = OldFolder(path)
        assignment, handout = last_assignment(old, asked)
        shutil.rmtree(aside, ignore_errors=True)
        aside.mkdir()
        try:
            Ledger.create(aside)
            with contextlib.closing(Ledger(aside)) as ledger, ledger.transaction():
                hold(path, ledger, assignment, handout)
                _fill(ledger, old, assignment)
            backup = _back_up(path)
        except BaseException:
            shutil.rmtree(aside, ignore_errors=True)
            raise
        _convert_to_utf_8(old)
        for line in [
            f"{path} has been upgraded, and now has a ledger. Backup: {backup}",
            *old.remarks,
        ]:
            logging.getLogger(__name__).warning("%s", one_line(line))
        (aside / FILE_NAME).replace(path / FILE_NAME)
    _remove_old_files(path)
    shutil.rmtree(aside)


def _fill(ledger: Ledger, old: OldFolder, assignment: Assignment) -> None:
    """Import everything from the old folder into the ledger."""
    store_work(
        old, ledger, assignment, intent_of(assignment, seed_of(old.path, ledger, assignment))
    )
    old_sheets.store_gradebooks(old, Markbook(old.path, ledger, assignment))
    book = Markbook(old.path, ledger, assignment)
    finals = _finals(old, book)
    adjustments = OldAdjustments(old, book)
    # The marks of these students have been decided since the last run.
    decided = old_sheets.store_exports(old, book, finals)
    if old.is_format_1:
        decided |= TypedMarks(old, book).store()
    markers = OldMarkers(old)
    adjustments.store(markers)
    markers.store(book)
    changed = adjustments.changed_since_the_last_run()
    old_sheets.store_written_files(old, book, finals)

    book = Markbook(old.path, ledger, assignment)
    _keep_the_days(old, book, {row.student for row in changed if row.days is not None})
    decided = {label for name in decided for label in book.facts.find(name)}
    with_rows = {label for row in changed for label in book.facts.find(row.student)}
    _keep_the_class(book, finals)
    _keep_the_points(old, book, finals, decided | with_rows)
    _keep_the_reviews(book, finals, (decided | with_rows) if old.has_record else decided)
    note_as_told(book, finals)


def _finals(old: OldFolder, book: Markbook) -> dict[str, Final]:
    """Return the old final marks by current student label. Each member gets a group's mark."""
    finals: dict[str, Final] = {}
    for name, result in old.results.items():
        if result and (result.final or old.is_format_1):
            final = result.final or Final(result.status, result.points, result.max_points)
            finals |= dict.fromkeys(book.facts.find(name), final)
    return finals


def _keep_the_days(old: OldFolder, book: Markbook, restated: Collection[str]) -> None:
    """Store the old late days as a decision, if the current rules disagree or need a review."""
    if not book.policy.late.costs_points:
        return
    recounted = []
    for name, days in _settled_days(old):
        lates = [book.mark_of(label).late for label in book.facts.find(name)]
        if name not in restated and any(late.review or (late.days or 0) != days for late in lates):
            decide(book, [Decision("days", name, value=days)], BY)
            recounted += [] if lates[0].review else [name]
    if recounted:
        old.remarks.append(
            f"This release would count different days late for {listed(recounted, 20)}. Each old "
            f"number is kept as a row in {adjustments_file.FILE_NAME}, which you can withdraw."
        )


def _settled_days(old: OldFolder) -> Iterator[tuple[str, float]]:
    """Yield (student, days late) for each student whose lateness was known at the last run."""
    for name, result in old.results.items():
        if result and result.final and name in old.grades:
            days = number_in(old.grades[name], "late") or 0
            if days or result.final.status == "graded":
                yield name, days


def _keep_the_class(book: Markbook, finals: Mapping[str, Final]) -> None:
    """Keep the marks of uploads whose name fits several rows of a gradebook."""
    graded = [student for student, final in finals.items() if final.status == "graded"]
    items = [item for student in graded for item in book.mark_of(student).reviews]
    choices = [choice for item in items if item.kind == "student" for choice in item.choices]
    decide(book, [e for choice in choices if choice.word == "accept" for e in choice.decisions], BY)


def _keep_the_points(
    old: OldFolder, book: Markbook, finals: Mapping[str, Final], decided: Collection[str]
) -> None:
    """Keep each old mark that the current rules would change, by storing it as a manual mark."""
    fixed = []
    for student, final in finals.items():
        points = book.mark_of(student).points
        if student in decided or None in (final.points, points):
            continue
        if abs((final.points or 0) - (points or 0)) > 1e-3:
            decide(book, [Decision("mark", student, FINAL, final.points, final.max_points)], BY)
            fixed.append(student)
    if fixed:
        old.remarks.append(
            f"This release would change the mark of {listed(fixed, 20)}. Each old mark is kept "
            f"as a `final` row in {adjustments_file.FILE_NAME}."
        )


def _keep_the_reviews(
    book: Markbook, finals: Mapping[str, Final], decided: Collection[str]
) -> None:
    """Keep a review item open for each mark that was under review, even if the cause is lost."""
    for student, final in finals.items():
        was_open = final.status == "needs_review" and student not in decided
        if was_open and (mark := book.mark_of(student)).status in ("graded", "pending"):
            key = token("under review before the upgrade", student)
            reason = (
                "This mark was under review before the upgrade; the feedback page in "
                f"{BACKUP} says why."
            )
            what = "the mark" if mark.points is None else f"the mark of {mark.points:g}"
            choice = answer(student, key, "accept", f"ends the review, with {what}")
            book.ledger.add_edits([ReviewItem("earlier", student, key, reason, (choice,))])


def _back_up(path: Path) -> Path:
    """Back up the whole folder as a zip. Only the owner can read it, because it holds the seed."""
    partial = path / WORK_IN_PROGRESS / BACKUP
    partial.touch(mode=0o600)
    with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for home, folders, names in os.walk(path):
            folders[:] = [name for name in folders if name != WORK_IN_PROGRESS]
            for file in (Path(home, name) for name in sorted(names)):
                if file.is_file() and not file.name.startswith((".lock", Path(BACKUP).stem)):
                    archive.write(file, file.relative_to(path))
    return partial.replace(_free_name(path / BACKUP))


def _convert_to_utf_8(old: OldFolder) -> None:
    """Convert to UTF-8 the editable files that the kit will read after the upgrade."""
    names = [adjustments_file.FILE_NAME, *filter(old.as_written, old_sheets.SHEETS)]
    for file in [*markers_files(old.path), *(old.path / name for name in names)]:
        with contextlib.suppress(ValueError):
            if (content := as_utf_8(file)) != file.read_bytes():
                write_atomically(file, content)


def _remove_old_files(path: Path) -> None:
    (path / SHEET_DIGESTS).unlink(missing_ok=True)
    if (path / RECORD).exists():
        shutil.rmtree(path / RECORD)


def _free_name(path: Path) -> Path:
    if not path.exists():
        return path
    return first_free(lambda number: path.with_stem(f"{path.stem}.{number}"))
