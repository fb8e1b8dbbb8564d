"""The names that Canvas and Moodle give to the entries of a bulk download."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from eigenlings.intake.nodes import Node

# A submitted file has an attachment id before its name. Typed text and links have none.
_CANVAS_FILE = r"_(?:[1-9]\d*_|(?=(?:text|link)\.html$))(?P<file>.+)"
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


def owner_of(node: Node) -> tuple[Account, Node] | None:
    """Whose entry this is, and the entry under the name that its owner gave it."""
    if match := _MOODLE.fullmatch(node.name):
        account = Account("moodle", match["name"], match["id"])
    elif match := _CANVAS_ANONYMOUS.fullmatch(node.name) or _CANVAS.fullmatch(node.name):
        if node.kind == "folder":
            return None
        account = Account("canvas", match["name"], match.groupdict().get("id"))
    else:
        return None
    return account, replace(node, name=match["file"] or node.name)
