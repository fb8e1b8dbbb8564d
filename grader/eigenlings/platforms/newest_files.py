"""Keep the newest files, on platforms whose download holds every attempt."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from eigenlings.platforms.interface import Claim


def newest_versions(claims: Sequence[Claim]) -> list[Claim]:
    """Drop each file that is replaced by a later file of the same name, or by a later zip.

    Each account's submission time is set to the time of its last attempt.
    """
    by_account = defaultdict(list)
    for claim in claims:
        by_account[claim.account].append(claim)
    kept = []
    for own in by_account.values():
        if len({claim.account.submitted for claim in own}) > 1:
            own = [file for claim in own for file in _files(claim)]
        if not own or not all(claim.account.submitted for claim in own):
            kept += own
            continue
        own.sort(key=_time, reverse=True)
        newest: dict[str, datetime] = {}
        for claim in own:
            name = re.sub(r" ?\(\d+\)(?=\.\w+$)", "", claim.name).casefold()
            keys = [name, ".zip"] if name.endswith(".zip") else [name]
            if all(newest.get(key, _time(claim)) == _time(claim) for key in (name, ".zip")):
                newest |= dict.fromkeys(keys, _time(claim))
                kept.append(claim._replace(account=own[0].account))
    return kept


def _files(claim: Claim) -> list[Claim]:
    inside = claim.entry.children() if claim.entry.kind == "folder" else []
    return [Claim(claim.account, entry, entry.name) for entry in inside] or [claim]


def _time(claim: Claim) -> datetime:
    return claim.account.submitted or datetime.min
