"""Keep a copy of a file in a handout before it is replaced."""

import contextlib
import itertools
from pathlib import Path

BACKUPS = ".backups"


def back_up(root: Path, path: Path) -> Path:
    """Copy a file to a new name among the backups, and return that path relative to `root`."""
    (root / BACKUPS).mkdir(exist_ok=True)
    numbers = itertools.count(1)
    while True:
        backup = Path(BACKUPS, f"{path.stem}.{next(numbers)}{path.suffix}")
        with contextlib.suppress(FileExistsError), (root / backup).open("xb") as file:
            file.write(path.read_bytes())
            return backup
