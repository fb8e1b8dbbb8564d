"""List the students of one assignment, and look them up by a typed label, id or name."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from eigenlings.platforms import Account
from eigenlings.platforms.altered_names import letters
from eigenlings.students.matching import Identity, given_name_first, id_key
from eigenlings.text.names import text_key
from eigenlings.text.printable import listed

_Index = dict[str, set[tuple[str, ...]]]  # the labels of each student or group that has a key


@dataclass(frozen=True, slots=True)
class Student:
    label: str  # unique in the class, and safe as a file name
    name: str  # the display name, or the label if no name is known
    ids: tuple[str, ...] = ()  # each id that a platform or the roster has for them
    # The labels of the uploads by this student or their group, in the order given.
    submitters: tuple[str, ...] = ()
    rows: Mapping[str, str] = field(default_factory=dict)  # their id in each platform's gradebook
    group: str | None = None
    account: Account | None = None  # where feedback goes; it may be the whole group's
    aliases: tuple[str, ...] = ()  # earlier labels, and labels from the roster or a gradebook
    identity: Identity = field(default=Identity(), repr=False)


class Unclear(NamedTuple):
    """An identity problem: the uploads, gradebooks, roster or groups are ambiguous or conflict."""

    students: tuple[str, ...]  # the labels of the affected students; may be empty
    reason: str  # one or two sentences, with the fix


class AmbiguousName(ValueError):
    """A typed name or id matches several students."""

    def __init__(self, text: str, candidates: Iterable[str]) -> None:
        self.candidates = sorted(candidates)
        super().__init__(f"{text!r} could mean any of {listed(self.candidates, 10)}")


@dataclass(frozen=True)
class ClassList:
    students: dict[str, Student]  # by label
    unclear: list[Unclear] = field(default_factory=list)
    # The labels of each group's members, by the group's name and by the labels of its uploads.
    groups: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def find(self, text: str) -> list[Student]:
        """Return the student with this label, id or name, or the members of this group.

        Returns an empty list if nothing matches. Raises AmbiguousName if several students or groups
        match.
        """
        if text in self.students:
            return [self.students[text]]
        for key_of, index in self._indexes:
            found = index.get(key_of(text), set())
            if len(found) > 1:
                raise AmbiguousName(text, {label for labels in found for label in labels})
            for labels in found:
                return [self.students[label] for label in labels]
        return []

    def labels_of(self, text: str) -> list[str]:
        """Return the labels of the students that `find` returns, or [] if `text` is ambiguous."""
        try:
            return [student.label for student in self.find(text)]
        except AmbiguousName:
            return []

    @functools.cached_property
    def _indexes(self) -> list[tuple[Callable[[str], str], _Index]]:
        """Return the indexes in search order: labels, ids, exact names, then simplified names."""
        indexes: list[_Index] = [defaultdict(set) for _ in range(4)]
        labels, ids, names, loose_names = indexes
        for student in self.students.values():
            one = (student.label,)
            for label in (student.label, *student.aliases):
                labels[text_key(label)].add(one)
            for id in student.ids:
                ids[id_key(id)].add(one)
            names[text_key(student.name)].add(one)
            for name in student.identity.names:
                loose_names[name].add(one)
        for group, members in self.groups.items():
            # A group called "7" is as likely as a student with that id.
            if id_key(group) in ids:
                ids[id_key(group)].add(members)
            names[text_key(group)].add(members)
            loose_names[letters(group)].add(members)
        return [
            (text_key, labels),
            (id_key, ids),
            (lambda text: text_key(given_name_first(text)), names),
            (lambda text: letters(given_name_first(text)), loose_names),
            (letters, loose_names),
        ]
