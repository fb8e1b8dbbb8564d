"""Read an output folder of an earlier release.

Both formats have results/, feedback/ and the sheets. Format 1 (0.1) adds `.sheets`, the digests of
its sheets. Format 2 (0.2) adds adjustments.csv, and `.record/` with everyone's work. A copy of
either may lack its hidden files.
"""

import codecs
import contextlib
import functools
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from eigenlings.errors import UsageError
from eigenlings.intake.submission import Submission
from eigenlings.marks.results import Result
from eigenlings.platforms import Account
from eigenlings.text.spreadsheets import parse_table, read_bytes, unguarded

RECORD, SHEET_DIGESTS = ".record", ".sheets"
WORK_IN_PROGRESS = ".upgrading"  # holds the ledger until it is complete, and is removed last
BY = "upgrade"  # who made the decisions that the upgrade adds

T = TypeVar("T")


@dataclass(frozen=True)
class OldHandIn:
    account: dict[str, Any] | None = None
    submission: Submission | None = None
    modules: list[str] = field(default_factory=list)  # the modules that were read from it
    replaced: list[tuple[str, str]] = field(default_factory=list)  # origins and digests
    inherited: str | None = None  # the digest of the first work after a result of 0.1

    @property
    def came_by_email(self) -> bool:
        return bool(self.account and self.account.get("came_separately"))

    @property
    def platform_account(self) -> Account | None:
        return msgspec.convert(self.account, Account) if self.account else None


def has_old_marks(path: Path) -> bool:
    # Only a folder that has had a ledger has reviews.csv, or `versions` in a result.
    if (path / "reviews.csv").exists() and (path / "grades.csv").exists():
        return False
    for file in _result_files(path):
        if _result_in(file):
            return "versions" not in json.loads(file.read_bytes())
    return (path / RECORD / "last-run.json").exists()


def _result_files(path: Path) -> Iterator[Path]:
    return (file for file in path.glob("results/*.json") if not file.name.startswith("."))


class OldFolder:
    def __init__(self, path: Path) -> None:
        self.path, self.record = path, path / RECORD
        self.has_record = (self.record / "assignment.json").exists()
        self.remarks: list[str] = []
        self.results: dict[str, Result | None] = {}  # by student; None where it is damaged
        for file in sorted(_result_files(path)):
            result, is_recorded = _result_in(file), self._hand_in_file(file.stem).exists()
            # Skip duplicate result files that a sync tool has made.
            if is_recorded or (result.student == file.stem if result else file.stem in self.grades):
                self.results[file.stem] = result
        has_finals = any(result and result.final for result in self.results.values())
        self.is_format_1 = not (self.has_record or has_finals)

    def hand_in(self, student: str) -> OldHandIn:
        return self.recall(f"students/{student}", OldHandIn) or OldHandIn()

    def _hand_in_file(self, student: str) -> Path:
        return self.record / "students" / f"{student}.json"

    def recall(self, name: str, kind: type[T]) -> T | None:
        file = self.record / f"{name}.json"
        try:
            return msgspec.convert(json.loads(file.read_bytes()), kind)
        except FileNotFoundError:
            return None
        except ValueError as error:
            raise UsageError(
                f"{file} is damaged ({error}), so {self.path} cannot be upgraded. Restore that "
                f"file, or move {self.record} away to upgrade from the folder's other files"
            ) from None

    def as_written(self, sheet: str) -> list[Path]:
        """Return the copies that 0.2 kept of a sheet. There are two if a run was interrupted."""
        copies = (self.record / "sheets" / name for name in (sheet, f"next-{sheet}"))
        return [copy for copy in copies if copy.exists()]

    @functools.cached_property
    def grades(self) -> dict[str, dict[str, str]]:
        """Return the cells of grades.csv by student. The kit's unedited copy is preferred."""
        with contextlib.suppress(ValueError):
            return grades_in([self.path / "grades.csv", *self.as_written("grades.csv")][-1])
        return {}


def grades_in(file: Path) -> dict[str, dict[str, str]]:
    """Return the cells of a version of grades.csv, by student and heading. Raises ValueError."""
    table = parse_table(as_utf_8(file), "student")
    if (place := table.column("student")) is None or table.column("points") is None:
        raise ValueError("it has lost its column 'student' or 'points'")
    return {
        unguarded(row.cells[place]).strip(): {
            heading.strip(): cell.strip()
            for n, (heading, cell) in enumerate(zip(table.header, row.cells, strict=True))
            if n != place
        }
        for row in table.rows
    }


def as_utf_8(file: Path) -> bytes:
    """Read a sheet in any encoding that 0.2 read. Raises ValueError if it is absent or huge."""
    data = read_bytes(file)
    encoding = "windows-1252"
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        encoding = "utf-32"
    elif data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    with contextlib.suppress(UnicodeDecodeError):
        if encoding == "windows-1252":
            return data.decode().encode()
    return data.decode(encoding, errors="replace").encode("utf-8-sig")


def _result_in(path: Path) -> Result | None:
    """Return the stored result, or None if it is missing or unusable."""
    try:
        return Result.from_json(path.read_text(encoding="utf-8-sig"))
    except (FileNotFoundError, ValueError):
        return None
