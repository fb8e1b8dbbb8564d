"""Score the code that two versions of a module share. Code that is rare scores more."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

# These limits keep the search for similar versions fast, whatever the size of the class.
_MOST_LOOKED_AT = 300
_NEAREST = 8


class Trait(NamedTuple):
    """A statement's shape, a comment or a wrong output, in one task."""

    task: str
    text: str
    weight: int


# The statements of one implementation of a module. A disguised copy has the same statements as its
# original.
Version = frozenset[Trait]


class Match(NamedTuple):
    evidence: dict[str, float]  # by task: the shared traits' weight, scaled by their rarity
    difference: float  # the weight of the statements that are not shared

    @property
    def total(self) -> float:
        return sum(self.evidence.values())

    @property
    def share(self) -> float:
        return self.total / (self.total + self.difference) if self.total else 0


class Rarity:
    """Measures how rare traits are.

    Identical versions are counted once, so that copying does not make code look common.
    """

    def __init__(self, versions: Iterable[Version]) -> None:
        self._versions = dict.fromkeys(versions)
        self._holders: dict[Trait, list[Version]] = defaultdict(list)
        for version in self._versions:
            for trait in version:
                self._holders[trait].append(version)
        self._common = max(len(self._versions) / 2, 4)

    def evidence(self, one: Version, other: Version) -> dict[str, float]:
        """Weigh the shared traits, by task.

        A trait has its full weight if no other version has it, and no weight if half of the
        versions have it.
        """
        own = (one in self._versions) + (other in self._versions and other != one)
        by_task: dict[str, float] = defaultdict(float)
        for trait in sorted(one & other):
            others = len(self._holders.get(trait, ())) - own
            by_task[trait.task] += trait.weight * max(0, 1 - math.log(others + 1, self._common))
        return by_task

    def match(self, one: Version, other: Version) -> Match:
        # In each task, only the side with less unshared code counts, so that adding filler code
        # does not hide a copy.
        ours, theirs = _by_task(one - other), _by_task(other - one)
        difference = sum(min(weight, theirs.get(task, 0)) for task, weight in ours.items())
        return Match(self.evidence(one, other), difference)

    def nearest(self, version: Version) -> list[Version]:
        """Return the versions that share the most rare traits with `version`, itself included."""
        rarest_first = sorted(map(self._holders.__getitem__, sorted(version)), key=len)
        shared = Counter(itertools.islice(itertools.chain(*rarest_first), _MOST_LOOKED_AT))
        return [other for other, _ in shared.most_common(_NEAREST)]


def weight_of(traits: Iterable[Trait]) -> int:
    return sum(trait.weight for trait in traits)


def _by_task(traits: Iterable[Trait]) -> dict[str, int]:
    weights: dict[str, int] = defaultdict(int)
    for trait in traits:
        weights[trait.task] += trait.weight
    return weights
