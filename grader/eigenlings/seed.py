"""The secret from which scored cases are drawn. It is kept, so a regrade gives the same marks."""

import secrets
from pathlib import Path

from eigenlings.atomic import write_atomically
from eigenlings.errors import UsageError


def stored_seed(path: Path, chosen: int | None = None) -> int:
    """The seed in `path`, which is made at random if there is none, or replaced by `chosen`."""
    if chosen is not None or not path.exists():
        seed = secrets.randbits(128) if chosen is None else chosen
        write_atomically(path, f"{seed}\n", mode=0o600)
    try:
        return int(path.read_text(encoding="utf-8-sig"))
    except ValueError:
        raise UsageError(
            f"{path} should hold one whole number; restore it, or delete it to draw new cases"
        ) from None
