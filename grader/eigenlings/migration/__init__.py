"""Open the output folders and nbgrader courses that releases 0.1 and 0.2 stored."""

from pathlib import Path

from eigenlings.content.assignment import Assignment
from eigenlings.ledger import Ledger
from eigenlings.migration.old_folder import WORK_IN_PROGRESS, has_old_marks


def needs_upgrade(path: Path) -> bool:
    """Return whether an output folder is in an old format, or its upgrade was interrupted."""
    return (path / WORK_IN_PROGRESS).exists() if Ledger.exists(path) else has_old_marks(path)


def upgrade_folder(path: Path, asked: Assignment | None = None) -> None:
    """Upgrade an output folder if it is in an old format. The caller must lock the folder.

    `asked` is the current command's assignment. It supplies settings that the folder does not
    record.
    """
    if needs_upgrade(path):
        from eigenlings.migration.output_folders import upgrade

        upgrade(path, asked)
