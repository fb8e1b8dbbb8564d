"""Synchronise the two copies of a list, dict or array, so that both sides see in-place changes."""

import itertools
import operator
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from eigencheck.runtime.proxy.data_kinds import DataKind

# Each message compares every tracked container with its snapshot. So only the current call's
# containers and a few recent ones are tracked.
_MAX_FOLLOWED = 24
_MAX_PARTS = 20_000
_COMPARABLE = (bytes, str, int, float, range)


class _SharedValue(NamedTuple):
    value: Any
    kind: DataKind
    snapshot: Sequence[Any]


class SharedContainers:
    """The containers that both sides hold. Each has a number, which is the same on both sides."""

    def __init__(self, first_number: int) -> None:
        self._new_numbers = itertools.count(first_number, 2)
        self._entries: dict[int, _SharedValue] = {}  # ordered from oldest to newest
        self._numbers: dict[int, int] = {}  # by the container's id

    def number_of(self, value: object) -> int:
        return self._numbers.get(id(value)) or next(self._new_numbers)

    def get(self, number: int, kind: DataKind) -> Any:
        entry = self._entries.get(number)
        return entry.value if entry and entry.kind is kind else None

    def keep(self, number: int, value: object, kind: DataKind, parts: Sequence[Any]) -> None:
        self._drop(number)
        self._drop(self._numbers.get(id(value), 0))
        self._entries[number] = _SharedValue(value, kind, parts)
        self._numbers[id(value)] = number

    def changed(self) -> Iterator[Any]:
        for value, kind, snapshot in list(self._entries.values()):
            if not same_parts(kind.parts(value), snapshot):
                yield value

    def forget_old(self, but: set[int]) -> None:
        count = size = 0
        for number in reversed(list(self._entries)):
            if number not in but:
                entry = self._entries[number]
                count += 1
                size += len(entry.snapshot) + getattr(entry.value, "size", 0) // 10
                if count > _MAX_FOLLOWED or size > _MAX_PARTS:
                    self._drop(number)

    def _drop(self, number: int) -> None:
        if entry := self._entries.pop(number, None):
            del self._numbers[id(entry.value)]


def same_parts(these: Sequence[Any], those: Sequence[Any]) -> bool:
    """Compare two sequences without calling any `__eq__` that a student or a test defines."""
    return len(these) == len(those) and (
        all(map(operator.is_, these, those)) or all(map(_same, these, those))
    )


def _same(this: Any, that: Any) -> bool:
    if this is that or type(this) is not type(that):
        return this is that
    return (
        same_parts(this, that)
        if type(this) is tuple
        else (type(this) in _COMPARABLE and this == that)
    )
