"""Find the owner of each file in a platform's download."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar, cast

from eigenlings.platforms.interface import Account, DownloadEntry
from eigenlings.platforms.registry import PLATFORMS

E = TypeVar("E", bound=DownloadEntry)


def owners(entries: Sequence[E]) -> list[tuple[Account | None, E]]:
    """Return each entry's owner, and the entry with its original file name restored.

    The owner is None if no platform recognises the entry. The platform's metadata files are left
    out, and so are files that a later attempt replaced.
    """
    owned: list[tuple[Account | None, E]] = []
    for platform in PLATFORMS.values():
        claims, taken = platform.claim(entries)
        owned += [
            (claim.account, replace(cast(Any, claim.entry), name=claim.name or claim.entry.name))
            for claim in claims
        ]
        gone = set(map(id, taken))
        entries = [entry for entry in entries if id(entry) not in gone]
    return owned + [(None, entry) for entry in entries]


def is_bulk_download(paths: Iterable[str]) -> bool:
    """Return whether the paths include files from more than one platform account."""
    names = set()
    for path in paths:
        *folders, file = path.split("/")
        names |= {_Name(file, "file"), *(_Name(folder, "folder") for folder in folders)}
    accounts = {account for name in names for account, _ in owners([name]) if account}
    return min(len({each.id for each in accounts}), len({each.name for each in accounts})) > 1


@dataclass(frozen=True)
class _Name:
    """A download entry that has only a name and a kind, for testing names without the files."""

    name: str
    kind: str
    size: float = math.inf

    def children(self) -> list[DownloadEntry]:
        return []
