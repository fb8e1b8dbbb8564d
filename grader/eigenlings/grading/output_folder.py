"""Open an output folder: lock it, and find its ledger or make one."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from eigenlings import ledger as ledgers
from eigenlings import migration
from eigenlings.content.assignment import Assignment
from eigenlings.content.settings import OUTPUT_FOLDERS
from eigenlings.errors import UsageError
from eigenlings.handout import MANIFEST
from eigenlings.ledger import Ledger
from eigenlings.platforms import PLATFORMS
from eigenlings.reports import grades, reviews_csv
from eigenlings.text.printable import listed

_OUTPUTS = [
    *("index.html", grades.FILE_NAME, reviews_csv.FILE_NAME, "similarity.*"),
    *(f"{name}{end}" for name in PLATFORMS for end in (".csv", "-feedback.zip")),
    *("results/*", "feedback/*", "marking/*.html"),
]
_SECONDS_FOR_AN_UPGRADE = 60  # how long to wait while another run upgrades the folder


class FolderBusy(UsageError):
    """Another run is writing to the folder."""


def has_marks(path: Path) -> bool:
    """Return whether `path` is an output folder that holds marks, from any release."""
    return Ledger.exists(path) or migration.needs_upgrade(path)


def open_ledger(path: Path) -> Ledger:
    """Open the ledger of an existing output folder. The caller must close the ledger."""
    _require_marks(path)
    if not Ledger.exists(path):
        with _locked(path, _SECONDS_FOR_AN_UPGRADE):
            migration.upgrade_folder(path)
    return Ledger(path)


@contextlib.contextmanager
def locked_ledger(
    path: Path, create: bool = False, wait: float = 0, asked: Assignment | None = None
) -> Iterator[Ledger]:
    """Lock an output folder against other runs, and yield its ledger.

    With `create`, a missing ledger is created. `wait` is how many seconds to wait for the lock.
    `asked` is the assignment given in the command. It is used to upgrade a folder from an earlier
    release that did not store its assignment.
    """
    if not create:
        _require_marks(path)
    elif not has_marks(path):
        _refuse_a_handout(path)
    with _locked(path, wait):
        for folder in ("", "results/", "feedback/", "marking/"):
            for leftover in path.glob(f"{folder}.*-*.partial"):  # of a run that was killed
                leftover.unlink()
        migration.upgrade_folder(path, asked)
        if not Ledger.exists(path):
            _refuse_a_lost_ledger(path)
            _refuse_foreign_files(path)
            Ledger.create(path)
        with contextlib.closing(Ledger(path)) as ledger:
            yield ledger


def _require_marks(path: Path) -> None:
    if not has_marks(path):
        _refuse_a_lost_ledger(path)
        near = [*path.glob("*/"), *path.glob(f"{OUTPUT_FOLDERS}/*/")]
        inner = sorted(str(each) for each in near if has_marks(each))
        fix = f"give one of {listed(inner)}" if inner else f"run `grade` with --out {path}"
        raise UsageError(f"{path} holds no marks; {fix}")


def _locked(path: Path, wait: float) -> contextlib.AbstractContextManager[object]:
    try:
        path.mkdir(parents=True, exist_ok=True)
        return FileLock(path / ".lock").acquire(timeout=wait)
    except Timeout:
        raise FolderBusy(f"another run is writing to {path}; wait for it to end") from None
    except OSError as error:
        raise UsageError(
            f"cannot write to {path} ({error.strerror}); choose another --out"
        ) from None


def _refuse_a_lost_ledger(path: Path) -> None:
    if (path / reviews_csv.FILE_NAME).exists() and (path / grades.FILE_NAME).exists():
        raise UsageError(
            f"{path} has lost its {ledgers.FILE_NAME}, which is the record of its work and marks. "
            "Restore that file, or copy adjustments.csv and seed.txt to a new --out"
        )


def _refuse_foreign_files(path: Path) -> None:
    for found in (each for pattern in _OUTPUTS for each in path.glob(pattern)):
        if not found.name.startswith("."):
            raise UsageError(
                f"{found} would be overwritten, and {path} has no {ledgers.FILE_NAME} that "
                "shows who wrote it. Restore the ledger, move the file, or choose another --out"
            )


def _refuse_a_handout(path: Path) -> None:
    for folder in (path.resolve(), *path.resolve().parents):
        if (folder / MANIFEST).exists():
            raise UsageError(
                f"{folder} is a handout, so the class's marks and the secret seed would reach "
                "students; choose an --out outside it"
            )
