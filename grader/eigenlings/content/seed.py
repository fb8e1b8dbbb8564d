"""Store the secret seed of the scored cases, so that a regrade gives the same marks."""

import secrets
from pathlib import Path

from eigenlings.atomic import first_free, write_atomically
from eigenlings.errors import UsageError


def stored_seed(path: Path, chosen: int | None = None) -> int:
    """Return the seed that is stored in `path`. Create the file if it is missing.

    If `chosen` differs from the stored seed, the old file is backed up and `chosen` is stored.
    """
    if chosen is not None and path.exists() and _read(path) != chosen:
        path.rename(first_free(lambda number: path.with_stem(f"{path.stem}.{number}")))
    if not path.exists():
        seed = secrets.randbits(128) if chosen is None else chosen
        write_atomically(path, f"{seed}\n", mode=0o600)
    return _read(path)


def _read(path: Path) -> int:
    try:
        return int(path.read_text(encoding="utf-8-sig"))
    except ValueError:
        raise UsageError(
            f"{path} should hold one whole number; restore it, or delete it to generate new "
            "test cases"
        ) from None
