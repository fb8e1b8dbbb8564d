"""Create the zip that a student submits, and run the self-check on its contents."""

import contextlib
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from eigencheck.files.answer_files import ANSWERS
from eigencheck.files.code_file import LONGEST_CODE
from eigencheck.files.pack_record import PACK_RECORD, PackRecord, code_digest
from eigencheck.runtime.versions import installed_versions, notes_on_versions
from eigencheck.selfcheck.blank_answers import blank_answers
from eigencheck.selfcheck.checker import Checker
from eigencheck.selfcheck.handout_folder import Folder, HandoutError
from eigencheck.selfcheck.own_problems import problem_warnings, sheet_files
from eigencheck.selfcheck.progress import Progress
from eigencheck.selfcheck.report import Unattended, wrap
from eigencheck.selfcheck.saved_work import SavedWork, files_in
from eigencheck.tasks.handout_record import RECORD

ARCHIVE = "submission.zip"


def pack(folder: Folder) -> Iterator[str]:
    """Write the archive, and yield the lines to show to the student."""
    saved = folder.read()
    if not saved.paths:
        raise HandoutError(f"There is nothing to pack: no module is in {folder.root}.")
    answers = [f"{ANSWERS}/{path}" for path in files_in(folder.root / ANSWERS)]
    answers += sheet_files(folder.root)
    paths = [path for path in dict.fromkeys([*saved.paths, *answers]) if path != PACK_RECORD]
    _write(folder.root, [*paths, RECORD])
    yield from (f"Packed {path}" for path in paths)
    present = {*saved.sources, *saved.unreadable}
    absent = [f"{folder.file_of(m)} is not there." for m in folder.modules if m not in present]
    problems = [*absent, *saved.unreadable.values(), *_too_long(saved)]
    problems += blank_answers(folder, saved, folder.modules)
    notes = [*saved.notes, *notes_on_versions(folder.record.versions, is_packed=True)]
    problems += problem_warnings(folder, saved, folder.modules)
    yield from (wrap(f"Note: {note}") for note in notes)
    yield from (wrap(f"Warning: {problem}") for problem in dict.fromkeys(problems))
    yield f"\nChecking {ARCHIVE}, to predict your mark:"
    prediction, record = _check_archive(folder.root)
    _write(folder.root, [*paths, RECORD], record)
    yield from prediction
    if not folder.record.examples_only:
        yield "Any points for written answers or problems come on top. README.md lists them."
    yield f"\nHand in {folder.root / ARCHIVE}"


def _write(root: Path, paths: list[str], record: PackRecord | None = None) -> None:
    partial = root / f".{ARCHIVE}.partial"
    try:
        with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as zipped:
            for path in paths:
                zipped.write(root / path, path)
            if record:
                zipped.writestr(PACK_RECORD, record.to_bytes())
        partial.replace(root / ARCHIVE)
    finally:
        partial.unlink(missing_ok=True)


def _too_long(saved: SavedWork) -> Iterator[str]:
    for source in saved.sources.values():
        if len(source.text.encode()) > LONGEST_CODE:
            yield (
                f"{source.origin} has more than {LONGEST_CODE // 1024} KB of code, which is too "
                "much to grade. Move large data into a file of its own."
            )


def _check_archive(root: Path) -> tuple[list[str], PackRecord]:
    """Unpack the archive, and run the self-check on it.

    Return the lines that show the predicted mark, and a record of the tasks that passed.
    """
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as unpacked:
        with zipfile.ZipFile(root / ARCHIVE) as zipped:
            zipped.extractall(unpacked)
        packed = Folder(root, work=Path(unpacked))
        with contextlib.closing(Checker(packed, Unattended())) as checker:
            progress = Progress(packed, checker)
            progress.check_all()
            advice = ["To see what is left to do: python learn.py"] if progress.next_up() else []
            return [*progress.table(is_packed=True), *advice], _record(packed, progress)


def _record(folder: Folder, progress: Progress) -> PackRecord:
    sources = progress.saved.sources
    modules = [module for module in folder.modules if module in sources]
    reports = [report for module in modules for report in progress.reports(module)]
    return PackRecord(
        installed_versions(folder.record.versions),
        {module: code_digest(sources[module].text) for module in modules},
        [report.id for report in reports if report.status == "passed" and not report.hidden],
    )
