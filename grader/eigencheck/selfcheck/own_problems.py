"""Run learn.py's commands for a student's personal problems: start, problems and practice."""

import gzip
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from eigencheck.files.file_names import is_notebook
from eigencheck.problems import answer_check, problem_text
from eigencheck.problems.bank import Bank, bank_path, practice_version
from eigencheck.problems.sheet import (
    PRACTICE,
    PROBLEMS,
    Sheet,
    plain_id,
    practice_number,
    read_sheets,
    sheet_path,
)
from eigencheck.selfcheck.backups import back_up
from eigencheck.selfcheck.handout_folder import Folder, HandoutError
from eigencheck.selfcheck.report import wrap
from eigencheck.selfcheck.saved_work import SavedWork

ONLY_READ = "This checks only that your answers can be read, not that they are right."


def start(folder: Folder, student_id: str) -> Iterator[str]:
    """Write the student's version of each module's problems, and back up any other version."""
    banks, student_id = _scored_banks(folder), " ".join(student_id.split())
    if not plain_id(student_id) or practice_number(student_id) is not None:
        raise HandoutError("Give your own id, as in: python learn.py start s1234567")
    if banks[0].version_of(student_id) is None:
        raise HandoutError(wrap(answer_check.unknown_id(student_id)))
    yield from [_start_module(folder.root, bank, student_id) for bank in banks]
    yield "\nType your answers in those files. To see how they are read: python learn.py problems"
    if not banks[0].students:
        yield wrap(
            f"Make sure that {student_id} is the id that your instructor asked for. Another id "
            "gives other problems."
        )


def report(folder: Folder) -> Iterator[str]:
    """Yield lines that show how each saved answer will be parsed."""
    banks, saved = _scored_banks(folder), folder.read()
    if not (sheets := _saved_sheets(folder, saved)):
        raise HandoutError(_how_to_start(folder))
    for bank in banks:
        yield bank.module
        yield from (f"  {line}" for line in answer_check.readings(bank, sheets))
        ours = [sheet for sheet in sheets if sheet.answers.keys() & bank.blanks.keys()]
        for trouble in filter(None, (answer_check.id_trouble(bank, sheet) for sheet in ours)):
            yield wrap(f"Warning: {trouble}")
    yield f"\n{ONLY_READ}"
    if banks[0].practice_versions:
        yield f"To practise, with answers checked: python learn.py practice {banks[0].short_name}"


def practice(folder: Folder, module: str, number: int) -> Iterator[str]:
    """Write a practice version, or check its answers if the file already exists."""
    bank = bank_of(folder, module)
    if not bank:
        raise HandoutError(f"{module} has no problems for practice.")
    version, name = existing_practice(bank, number), f"{PRACTICE}/{module}_{number}.md"
    problem_text.write_tables(bank, version, folder.root)
    if not (path := folder.root / name).exists():
        _write(path, problem_text.sheet_text(bank, version, f"{PRACTICE} {number}"))
        yield f"Wrote {name}. Type your answers in it, and run this command again."
        return
    yield from map(
        wrap, answer_check.practice_verdicts(bank, version, _sheets_in(folder.root, name))
    )
    if number < bank.practice_versions:
        yield f"\nFor another version: python learn.py practice {bank.short_name} {number + 1}"


def problem_warnings(folder: Folder, saved: SavedWork, modules: Iterable[str]) -> list[str]:
    """Return warnings about missing or invalid answers and ids in the modules' scored problems."""
    banks = [bank for module in modules if (bank := bank_of(folder, module)) and bank.key]
    return warnings_about(folder, saved, banks)


def warnings_about(folder: Folder, saved: SavedWork, banks: list[Bank]) -> list[str]:
    try:
        sheets = _saved_sheets(folder, saved) if banks else []
    except HandoutError as error:
        return [str(error)]
    if banks and not sheets:
        return [_how_to_start(folder)]
    return [trouble for bank in banks for trouble in answer_check.troubles(bank, sheets)]


def sheet_files(root: Path) -> list[str]:
    """Return the files in problems/ that may hold answers. `pack` includes these files."""
    files = sorted((root / PROBLEMS).glob("[!.]*"))
    return [f"{PROBLEMS}/{f.name}" for f in files if f.is_file() and f.suffix in (".md", ".txt")]


def bank_of(folder: Folder, module: str) -> Bank | None:
    try:
        return Bank.from_bytes((folder.root / bank_path(module)).read_bytes())
    except FileNotFoundError:
        return None
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError):
        raise HandoutError(f"{bank_path(module)} is damaged. Copy it from a new handout.") from None


def existing_practice(bank: Bank, number: int) -> str:
    if not bank.practice_versions:
        raise HandoutError("This assignment has no practice versions.")
    if not 1 <= number <= bank.practice_versions:
        raise HandoutError(f"The practice versions are numbered 1 to {bank.practice_versions}.")
    return practice_version(number)


def _scored_banks(folder: Folder) -> list[Bank]:
    banks = [bank for module in folder.modules if (bank := bank_of(folder, module))]
    if not banks:
        raise HandoutError("This assignment has no problems, so you need no id.")
    if not banks[0].key:
        raise HandoutError(
            "Problems do not count in this assignment, so you need no id.\n"
            f"To try some for practice: python learn.py practice {banks[0].short_name}"
        )
    return banks


def _start_module(root: Path, bank: Bank, student_id: str) -> str:
    version, name = bank.version_of(student_id), sheet_path(bank.module)
    assert version is not None
    text, told = problem_text.sheet_text(bank, version, student_id), f"Wrote {name}"
    problem_text.write_tables(bank, version, root)
    if (root / name).exists():
        present = _sheets_in(root, name)
        if present and present[0].version == read_sheets(name, text)[0].version:
            if plain_id(present[0].student_id) == plain_id(student_id):
                return f"Kept {name}, which is already your version."
            if bank.version_of(present[0].student_id) == version and bank.students:
                return f"Kept {name}: {present[0].student_id} is another id for the same student."
        told += f". The old file had other problems, and was saved as {back_up(root, root / name)}"
    _write(root / name, text)
    return told


def _how_to_start(folder: Folder) -> str:
    if folder.in_notebook(folder.modules[0]):
        return "Your own problems count too. They are near the end of each notebook."
    return "Your own problems count too. To get them: python learn.py start YOUR_ID"


def _saved_sheets(folder: Folder, saved: SavedWork) -> list[Sheet]:
    sheets = [sheet for name in sheet_files(folder.work) for sheet in _sheets_in(folder.work, name)]
    for origin, text in {(source.origin, source.text) for source in saved.sources.values()}:
        sheets += read_sheets(origin, text) if is_notebook(origin) else []
    begun = [sheet for sheet in sheets if sheet.answers or sheet.student_id]
    return [sheet for sheet in begun if practice_number(sheet.student_id) is None]


def _sheets_in(root: Path, name: str) -> list[Sheet]:
    try:
        return read_sheets(name, (root / name).read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise HandoutError(f"{name} is not UTF-8 text. Save it as UTF-8.") from None


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
