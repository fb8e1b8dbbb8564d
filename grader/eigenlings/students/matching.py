"""Decide which records describe the same person. Match by id first, and then by name."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from eigenlings.platforms.altered_names import letters
from eigenlings.text.names import text_key

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Identity:
    """The ids and names that one source has for a person. Ids are normalised with `id_key`."""

    ids: tuple[str, ...] = ()  # valid on every platform: login, email, student number
    # Permanent platform ids, as (platform, id). The same number may mean another student elsewhere.
    numbers: tuple[tuple[str, str], ...] = ()
    names: tuple[str, ...] = ()  # in the form of `name_keys`
    folders: tuple[str, ...] = ()  # names of plain uploads, which may be an id or a name

    @staticmethod
    def of_all(parts: Sequence["Identity"]) -> "Identity":
        if len(parts) == 1:
            return parts[0]
        return Identity(
            tuple({id: None for part in parts for id in part.ids}),
            tuple({number: None for part in parts for number in part.numbers}),
            tuple({name: None for part in parts for name in part.names}),
            tuple({folder: None for part in parts for folder in part.folders}),
        )


def id_key(text: str) -> str:
    """Return the form in which ids are compared. A spreadsheet may save 0071 as 71 or 71.0."""
    key = text_key(text)
    digits = key.removesuffix(".0")
    return (digits.lstrip("0") or "0") if digits.isdecimal() else key


def given_name_first(name: str) -> str:
    """Turn "Lovelace, Ada" into "Ada Lovelace"."""
    surname, comma, given = name.partition(",")
    return f"{given.strip()} {surname.strip()}".strip() if comma else name


def name_keys(name: str, keeps_order: bool = True) -> tuple[str, ...]:
    """Return the normalised forms of a name, which are used to compare names.

    If `keeps_order` is false, the surname may come first, as in Canvas's "lovelaceada". The end of
    the surname is then unknown, so every rotation of the letters is returned.
    """
    if not name:
        return ()
    key = letters(given_name_first(name))
    if keeps_order:
        return (key,)
    return tuple(key[start:] + key[:start] for start in range(min(len(key), 100)))


class Matcher:
    """Groups records by person (union-find). A person has at most one record from each source."""

    def __init__(self) -> None:
        self._identities: list[Identity] = []
        self._leaders: list[int] = []  # for each record, another one of the same person
        self._sources: list[frozenset[str]] = []  # each person's sources, at their first record
        self.conflicts: list[list[int]] = []  # records that share an id, but cannot be one person
        self.namesakes: list[list[int]] = []  # records that share a name, and could not be joined

    def add(self, source: str, identity: Identity) -> int:
        """Add a record, and return its number."""
        self._identities.append(identity)
        self._leaders.append(len(self._leaders))
        self._sources.append(frozenset([source]))
        return len(self._leaders) - 1

    def person_of(self, record: int) -> int:
        """Return the number that identifies the person whom `record` describes.

        That number is the lowest record number among all the records that were merged with
        `record`.
        """
        while self._leaders[record] != record:
            record = self._leaders[record]
        return record

    def join(self, records: Iterable[int]) -> bool:
        """Merge the records into one person, and return True.

        If that would give the person two records from one source, change nothing and return False.
        """
        people = set(map(self.person_of, records))
        if len(people) > 1:
            if not self._can_be_one(people):
                return False
            first = min(people)
            self._sources[first] = frozenset().union(*(self._sources[each] for each in people))
            for person in people:
                self._leaders[person] = first
        return True

    def people(self) -> list[list[int]]:
        """Join the records by ids and then by names. Returns each person's records, in order."""
        self._join_by_ids()
        self._join_by_names()
        return list(self._records_by_person().values())

    def _records_by_person(self) -> dict[int, list[int]]:
        records = defaultdict(list)
        for record in range(len(self._leaders)):
            records[self.person_of(record)].append(record)
        return records

    def _records_by(self, keys_of: Callable[[Identity], Iterable[T]]) -> dict[T, list[int]]:
        records = defaultdict(list)
        for record, identity in enumerate(self._identities):
            for key in keys_of(identity):
                records[key].append(record)
        return records

    def _can_be_one(self, people: set[int]) -> bool:
        sources = [self._sources[person] for person in people]
        return sum(map(len, sources)) == len(frozenset().union(*sources))

    def _join_by_ids(self) -> None:
        by_id = self._records_by(lambda identity: {*identity.ids, *identity.folders})
        by_number = self._records_by(lambda identity: identity.numbers)
        own_sources = list(self._sources)
        for number in sorted(by_number):
            self.join(by_number[number])
        for id in sorted(by_id):
            records = by_id[id]
            if len(records) > 1 and not self.join(records):
                # A value that one source gives to two people, such as a section, is no id.
                origins = [own_sources[record] for record in records]
                if len(set(origins)) == len(origins):
                    self.conflicts.append(records)
        # A roster or a folder's name may give a platform's number, without saying which platform.
        for number in sorted(by_number):
            if number[1] in by_id:
                self.join([*by_number[number], *by_id[number[1]]])

    def _join_by_names(self) -> None:
        kinds = {self._sources[person] for person in self._records_by_person()}
        if not any(one.isdisjoint(other) for one, other in itertools.combinations(kinds, 2)):
            return
        by_name = self._records_by(lambda identity: identity.names)
        same_name = [set(map(self.person_of, records)) for records in by_name.values()]
        with_ids = {
            self.person_of(n) for n, identity in enumerate(self._identities) if identity.ids
        }
        # If two sources have any id in common, they use the same kind of id. Their records with
        # different ids are then different people, even if the names match.
        share_ids = {pair for kind in kinds for pair in itertools.permutations(kind, 2)}

        def may_match(one: int, other: int) -> bool:
            pairs = itertools.product(self._sources[one], self._sources[other])
            differ = {one, other} <= with_ids and not share_ids.isdisjoint(pairs)
            return self._sources[one].isdisjoint(self._sources[other]) and not differ

        for namesakes in _connected(same_name):
            one_of_each_kind = {(self._sources[n], n in with_ids): n for n in namesakes}.values()
            matches = [may_match(*pair) for pair in itertools.combinations(one_of_each_kind, 2)]
            if any(matches) and not (all(matches) and self.join(namesakes)):
                self.namesakes.append(sorted(namesakes))


def _connected(sets: Iterable[set[int]]) -> Iterator[set[int]]:
    """Merge the sets that overlap, and yield those with more than one member."""
    merged: dict[int, set[int]] = {}
    for members in sets:
        if len(members) > 1:
            parts = {id(merged[each]): merged[each] for each in members if each in merged}
            whole = members.union(*parts.values())
            merged.update(dict.fromkeys(whole, whole))
    yield from {id(whole): whole for whole in merged.values()}.values()
