"""The names that Canvas and Moodle give to the entries of a bulk download."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from eigenlings.intake.nodes import Node

# A submitted file has an attachment id before its name. Typed text and links have none.
_CANVAS_FILE = r"_(?:(?P<attachment>[1-9]\d*)_|(?=(?:text|link)\.html$))(?P<file>.+)"
_CANVAS = re.compile(r"(?P<name>[^ .]+?)(?:_LATE|_late)?_(?P<id>[1-9]\d*)" + _CANVAS_FILE)
_CANVAS_ANONYMOUS = re.compile(r"(?:LATE_)?(?P<name>anon_[A-Za-z0-9]{5})" + _CANVAS_FILE)
# Moodle's default group has no id. The file is in the name, or else in a folder of this name.
_MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)")


@dataclass(frozen=True, slots=True)
class Account:
    platform: Literal["canvas", "moodle"]
    name: str
    id: str | None  # Canvas's user id, or Moodle's id of the participant or group

    @property
    def label(self) -> str:
        return f"{self.name}_{self.id}" if self.id else self.name


def owners(entries: Sequence[Node]) -> list[tuple[Account | None, Node]]:
    """Whose each entry is, and the entry under the name that its owner gave it."""
    matches = [_match(entry.name, entry.kind == "folder") for entry in entries]
    # Names such as cs_229_2024_s017.zip only look like Canvas's, whose ids each mean one thing.
    meanings = defaultdict(set)
    for match in matches:
        for key, meaning in _canvas_ids(match):
            meanings[key].add(meaning)
    return [
        (_account(match), replace(entry, name=match["file"] or entry.name))
        if match and all(len(meanings[key]) == 1 for key, _ in _canvas_ids(match))
        else (None, entry)
        for entry, match in zip(entries, matches, strict=True)
    ]


def is_bulk_download(paths: Iterable[str]) -> bool:
    """Whether these are the files of several accounts."""
    accounts = set()
    for path in paths:
        *folders, file = path.split("/")
        matches = [_match(file, False), *(_match(folder, True) for folder in folders)]
        accounts |= {_account(match) for match in matches if match}
    return min(len({each.id for each in accounts}), len({each.name for each in accounts})) > 1


def _match(name: str, is_folder: bool) -> re.Match[str] | None:
    match = _MOODLE.fullmatch(name)
    if match or is_folder:
        return match
    return _CANVAS_ANONYMOUS.fullmatch(name) or _CANVAS.fullmatch(name)


def _account(match: re.Match[str]) -> Account:
    on_moodle = match.re is _MOODLE
    return Account("moodle" if on_moodle else "canvas", match["name"], match.groupdict().get("id"))


def _canvas_ids(match: re.Match[str] | None) -> list[tuple[str, str]]:
    if not match or match.re is not _CANVAS:
        return []
    user = (f"user {match['id']}", match["name"])
    return [user, (match["attachment"], match["file"])] if match["attachment"] else [user]
