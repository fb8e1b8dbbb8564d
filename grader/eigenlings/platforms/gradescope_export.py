"""Read the download that Gradescope's "Export Submissions" produces.

Each submission is a numbered folder. submission_metadata.yml lists the students for each folder.
"""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import IO, Any, cast

from eigenlings.errors import UsageError
from eigenlings.platforms.interface import Account, Claim, DownloadEntry, Platform
from eigenlings.text.printable import one_line

_METADATA = "submission_metadata.yml"
_FOLDER = re.compile(r"submission_\d{1,18}")
_LARGEST_MB = 200
# These keys hold the autograder's results for every attempt. They make up nearly all of the file,
# so they are skipped.
_UNUSED = re.compile(r"  :(?:results|history):")
_NEXT_KEY = re.compile(r"(?:  :|[^\s])")


class Gradescope(Platform):
    name = "gradescope"

    def claim(self, entries: Sequence[DownloadEntry]) -> tuple[list[Claim], list[DownloadEntry]]:
        folders = [e for e in entries if e.kind == "folder" and _FOLDER.fullmatch(e.name)]
        metadata = [e for e in entries if e.kind == "file" and e.name == _METADATA]
        if not (folders and metadata):
            return [], []
        try:
            records = _records(metadata[0])
            claims = [
                Claim(account, folder)
                for folder in folders
                if folder.name in records
                for account in _accounts(records[folder.name], folder.name)
            ]
        except (ValueError, KeyError, TypeError) as error:
            raise UsageError(
                one_line(f"cannot read {_METADATA} ({error!r}); export the submissions again")
            ) from None
        return claims, [*(claim.entry for claim in claims), *metadata]


def _records(file: Any) -> dict[str, Any]:
    import yaml

    if file.size > _LARGEST_MB * 2**20:
        raise ValueError(f"it is larger than the limit of {_LARGEST_MB} MB")
    lines, is_used = [], True
    with cast(IO[bytes], file.open()) as stream:
        for line in map(bytes.decode, stream):
            is_used = not _UNUSED.match(line) if _NEXT_KEY.match(line) else is_used
            lines += [line] if is_used else []
    try:
        # BaseLoader builds only strings, lists and dicts. So an id keeps its leading zeros, and
        # YAML tags cannot run code.
        return dict(yaml.load("".join(lines), yaml.BaseLoader))
    except yaml.YAMLError as error:
        raise ValueError(str(error)) from None


def _accounts(record: dict[str, Any], submission: str) -> list[Account]:
    """Return an account for each student who shares in a submission."""
    submitted = None
    if stamp := record.get(":created_at"):
        stamp = stamp["utc"] if isinstance(stamp, dict) else stamp  # a time with its zone, in Rails
        submitted = datetime.fromisoformat(re.sub(r" (?=Z$|[-+]\d\d:?\d\d$)", "", stamp))
        submitted = submitted.replace(tzinfo=submitted.tzinfo or UTC)
    return [
        Account(
            Gradescope.name,
            str(person[":name"]),
            str(person.get(":sid") or person.get(":email") or "") or None,
            submitted=submitted,
            group=submission if len(record[":submitters"]) > 1 else None,
            upload_id=int(submission.removeprefix("submission_")),
            ids=tuple(str(person[key]) for key in (":sid", ":email") if person.get(key)),
        )
        for person in record[":submitters"]
    ]
