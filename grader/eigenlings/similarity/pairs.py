"""Find the pairs of submissions that share rare code across several tasks."""

import base64
import functools
import hashlib
import json
import math
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from eigencheck.runtime.program import Source
from eigenlings.content.assignment import Assignment
from eigenlings.content.curriculum import solution_path
from eigenlings.marks.results import TaskResult
from eigenlings.similarity.evidence import Match, Rarity, Trait, Version, weight_of
from eigenlings.similarity.shapes import TaskCode, answers_in

SOLUTIONS = "(solutions)"
LEAST_SHARE = 0.8  # the minimum similarity of a pair's reported modules, taken together
LEAST_TASKS = 3
MOST_PARTNERS = 20  # the most candidates that are compared with one student
_LEAST_SHARE_OF_A_MODULE = 0.5
_LEAST_OF_A_TASK = 3
_MANY_TASKS = 5
_PART_FOR_THE_SAME_WORK = 0.4
_HEAVIEST = 25  # the maximum weight of a statement, and the weight of a wrong output
_SHORTEST_OUTPUT = 8  # two students may well both get 0 or None


@dataclass(frozen=True)
class Pair:
    student: str
    other: str
    score: int
    tasks: list[str]  # the tasks that gave evidence
    same_outputs: list[str]  # the subset of `tasks` in which both give the same wrong output

    @property
    def key(self) -> str:
        """Return a stable id for the pair, which depends only on the two names."""
        names = ascii(sorted([self.student, self.other]))
        return "p" + hashlib.sha256(names.encode()).hexdigest()[:12]


@dataclass(frozen=True, slots=True)
class Profile:
    name: str
    versions: dict[str, Version]  # by module
    extras: Version  # comments and wrong outputs, which can only raise a pair's score
    verbatim: list[str]  # the modules that equal the solution, apart from whitespace

    def packed(self) -> str:
        """Return the profile as a compressed string, which `unpacked` converts back."""
        versions = {module: sorted(version) for module, version in self.versions.items()}
        text = json.dumps([self.name, versions, sorted(self.extras), self.verbatim])
        return base64.b64encode(zlib.compress(text.encode())).decode()

    @classmethod
    def unpacked(cls, packed: str) -> "Profile":
        name, versions, extras, verbatim = json.loads(zlib.decompress(base64.b64decode(packed)))
        restored = {module: frozenset(map(Trait._make, each)) for module, each in versions.items()}
        return cls(name, restored, frozenset(map(Trait._make, extras)), verbatim)


def reference_sources(assignment: Assignment) -> dict[str, Source]:
    text = assignment.curriculum.solution_text
    return {module: Source(solution_path(module), text(module)) for module in assignment.modules}


class Comparison:
    """Compares the submissions of a class. Call `add` for each student, and then `pairs`.

    It stores only the students' profiles, and not their source code.
    """

    def __init__(self, assignment: Assignment) -> None:
        self._modules, self._outline = assignment.modules, assignment.curriculum.outline()
        self._students: list[Profile] = []
        self._traits: dict[Trait, Trait] = {}
        self._versions: dict[Version, Version] = {}
        solutions = reference_sources(assignment)
        self._words = {module: source.text.split() for module, source in solutions.items()}
        self._reference = self.profile(SOLUTIONS, solutions, [])

    def answers(self, sources: Mapping[str, Source]) -> dict[str, TaskCode]:
        return answers_in(sources, self._outline, self._modules)

    def add(self, profile: Profile) -> None:
        """Add a student's profile. Equal traits and versions share one object, to save memory."""
        versions = {}
        for module, version in profile.versions.items():
            if version not in self._versions:
                shared = frozenset(self._traits.setdefault(trait, trait) for trait in version)
                self._versions[shared] = shared
            versions[module] = self._versions[version]
        extras = frozenset(self._traits.setdefault(trait, trait) for trait in profile.extras)
        self._students.append(replace(profile, versions=versions, extras=extras))

    def pairs(self) -> list[Pair]:
        """Return the similar pairs, the strongest first."""
        found = [*self._with_the_reference(), *self._among_students()]
        return sorted(found, key=lambda pair: (-pair.score, pair.student, pair.other))

    def _enough(self) -> float:
        """Return the minimum score for reporting a pair.

        The threshold grows with the size of the class, because chance matches become more likely.
        """
        return 60 + 10 * math.log2(max(len(self._students), 64))

    def _with_the_reference(self) -> Iterator[Pair]:
        """Yield a pair for each student whose code is similar to the solutions.

        The matching modules are removed from that student's profile, so that they are not also
        compared with other students' modules.
        """
        reference = self._reference
        match = {}
        for module, solution in reference.versions.items():
            # Leave out near copies of the solution, so that they do not make its code look common.
            most = LEAST_SHARE * weight_of(solution)
            others = [each for each in self._all(module) if weight_of(each & solution) < most]
            match[module] = functools.cache(functools.partial(Rarity(others).match, solution))
        for student in self._students:
            matches = {
                m: match[m](version) for m, version in student.versions.items() if m in match
            }
            pair = self._pair(student, reference, matches, Rarity([]))
            if pair := pair or _verbatim(student):
                for module, found in matches.items():
                    if found.share >= _LEAST_SHARE_OF_A_MODULE:
                        del student.versions[module]
                yield pair

    def _among_students(self) -> Iterator[Pair]:
        students = self._students
        alike = {module: _alike(self._all(module)) for module in self._modules}
        writers = {module: _writers(students, module) for module in self._modules}
        extras = Rarity(student.extras for student in students)
        tried = set()
        for number, student in enumerate(students):
            totals = np.zeros(len(students))
            for module, version in student.versions.items():
                for other, match in alike[module][version].items():
                    totals[writers[module][other]] += match.total
            totals[number] = 0
            [promising] = np.nonzero(totals >= self._enough() / 4)
            for partner in promising[np.argsort(-totals[promising], kind="stable")][:MOST_PARTNERS]:
                if (both := (min(number, partner), max(number, partner))) not in tried:
                    tried.add(both)
                    matches = {
                        module: alike[module][version][theirs]
                        for module, version in student.versions.items()
                        if (theirs := students[partner].versions.get(module))
                        in alike[module][version]
                    }
                    if pair := self._pair(students[both[0]], students[both[1]], matches, extras):
                        yield pair

    def _pair(
        self, one: Profile, other: Profile, matches: Mapping[str, Match], extras: Rarity
    ) -> Pair | None:
        """Return a Pair if two profiles are similar enough, or else None.

        Modules are added to the evidence, the most similar first, for as long as their combined
        similarity stays at or above LEAST_SHARE.
        """
        added = extras.evidence(one.extras, other.extras)
        evidence: dict[str, float] = {}
        difference = 0.0
        for match in sorted(matches.values(), key=lambda match: -match.share):
            more = {task: weight + added.get(task, 0) for task, weight in match.evidence.items()}
            together = Match(evidence | more, difference + match.difference)
            if match.share < _LEAST_SHARE_OF_A_MODULE or together.share < LEAST_SHARE:
                break
            evidence, difference = together
        tasks = [
            task
            for module in self._modules
            for function in self._outline[module]
            if evidence.get(task := f"{module}.{function}", 0) >= _LEAST_OF_A_TASK
        ]
        whole = Match(evidence, difference)
        compared = one.versions.keys() & other.versions.keys()
        is_throughout = compared <= {task.partition(".")[0] for task in evidence}
        needed = self._enough()
        if is_throughout and not difference and len(evidence) >= _MANY_TASKS:
            # The code is identical across many tasks, so less rare code is required.
            needed *= _PART_FOR_THE_SAME_WORK
        elif is_throughout and len(tasks) >= _MANY_TASKS:
            needed *= (1 + (1 - whole.share) / (1 - LEAST_SHARE)) / 2  # half, if nothing differs
        # Among many modules, a short one may well be alike by chance.
        if len(tasks) < (LEAST_TASKS if is_throughout else _MANY_TASKS) or whole.total < needed:
            return None
        outputs = {trait.task for trait in one.extras & other.extras if trait.text[0] != "#"}
        same = [task for task in tasks if task in outputs]
        return Pair(one.name, other.name, round(whole.total), tasks, same)

    def _all(self, module: str) -> list[Version]:
        versions = (student.versions.get(module) for student in self._students)
        return list(dict.fromkeys(filter(None, versions)))

    def profile(
        self, name: str, sources: Mapping[str, Source], results: Sequence[TaskResult]
    ) -> Profile:
        """Reduce a student's work to the traits that are compared. This has no side effects."""
        statements: dict[str, list[Trait]] = defaultdict(list)
        extras = list(_wrong_outputs(results))
        for task, answer in self.answers(sources).items():
            for shape, size, *_ in answer.statements:
                trait = Trait(task, shape, min(size, _HEAVIEST))
                kind = extras if shape[0] == "#" else statements[task.partition(".")[0]]
                kind.append(trait)
        versions = {module: frozenset(traits) for module, traits in statements.items()}
        verbatim = [
            m for m in versions if m in sources and sources[m].text.split() == self._words[m]
        ]
        return Profile(name, versions, frozenset(extras), verbatim)


def _verbatim(student: Profile) -> Pair | None:
    """Report a student who has a solution's file word for word, however short it is."""
    traits = [trait for module in student.verbatim for trait in student.versions[module]]
    tasks = sorted({trait.task for trait in traits})
    return Pair(student.name, SOLUTIONS, weight_of(traits), tasks, []) if traits else None


def _wrong_outputs(results: Iterable[TaskResult]) -> Iterator[Trait]:
    """Yield the wrong outputs as traits. Known mistakes are common, so they are left out."""
    for task in results:
        example = task.example
        is_own = task.status == "failed" and not task.mistake
        if example and is_own and len(example.returned) >= _SHORTEST_OUTPUT:
            yield Trait(task.id, f"={example.arguments} {example.returned}", _HEAVIEST)


def _alike(versions: Sequence[Version]) -> dict[Version, dict[Version, Match]]:
    rarity = Rarity(versions)
    alike: dict[Version, dict[Version, Match]] = {version: {} for version in versions}
    for version in versions:
        for other in [version, *rarity.nearest(version)]:
            if other not in alike[version]:
                match = rarity.match(version, other)
                if match.share >= _LEAST_SHARE_OF_A_MODULE:
                    alike[version][other] = alike[other][version] = match
    return alike


def _writers(students: Sequence[Profile], module: str) -> dict[Version | None, np.ndarray]:
    numbers = defaultdict(list)
    for number, student in enumerate(students):
        numbers[student.versions.get(module)].append(number)
    return {version: np.array(each) for version, each in numbers.items()}
