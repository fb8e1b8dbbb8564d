"""Store which version of the problems each student gets.

This record is called the problem key. It is created with the handout, and later changes only add to
it. So a student's version stays the same when the roster, the seed, numpy or the kit changes, and
every front end marks the same versions.
"""

import functools
import gzip
import hashlib
import itertools
import secrets
import zlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np

from eigencheck.problems.bank import POOL, POOL_SIZE, ROSTER, pool_version
from eigencheck.problems.declaration import Problem
from eigencheck.problems.sheet import plain_id
from eigenlings.atomic import write_atomically
from eigenlings.content.assignment import Assignment
from eigenlings.content.problem_versions import Version, blaming, fresh_version
from eigenlings.content.problems import scored_problems
from eigenlings.errors import UsageError
from eigenlings.forking import forked_map

KEYS = "problem-keys"
_TRIES_FOR_A_NEW_VERSION = 100


@dataclass
class ProblemKey:
    name: str  # random, and printed on every sheet
    format: Literal[1] = 1
    students: dict[str, str] = field(default_factory=dict)  # the version's name for each roster id
    # The numbers of each version, by the problem's id and then the version's name.
    given: dict[str, dict[str, dict[str, Any]]] = field(default_factory=dict)

    def version(self, problem: Problem, name: str) -> Version | None:
        given = self.given.get(problem.id, {}).get(name)
        return None if given is None else Version(problem, given)

    def version_name(self, kind: str, module: str, student_id: str) -> str | None:
        """Return a student's version, or None for an unknown id. `kind` is POOL or ROSTER."""
        if kind == ROSTER:
            return self.students.get(plain_id(student_id))
        return pool_version(self.name, module, student_id)


def key_name(assignment: Assignment) -> str:
    """Return the key file's path, relative to the settings file's folder."""
    return f"{KEYS}/{assignment.name}.json.gz"


def key_path(assignment: Assignment) -> Path | None:
    """Return the key file's path, or None if the assignment has no scored problems."""
    if not assignment.problems or not assignment.settings_file:
        return None
    return assignment.settings_file.parent / key_name(assignment)


def key_bytes(assignment: Assignment) -> bytes | None:
    """Return the key file's contents, or None if no handout with problems has been made."""
    path = key_path(assignment)
    return path.read_bytes() if path and path.exists() else None


def stored_key(assignment: Assignment) -> ProblemKey | None:
    if (data := key_bytes(assignment)) is None:
        return None
    try:
        return _decoded(data)
    except (gzip.BadGzipFile, EOFError, zlib.error, msgspec.DecodeError) as error:
        raise UsageError(
            f"{key_path(assignment)} is damaged, or from a newer release ({error}); restore it "
            "from a backup, because students' problems cannot be marked without it"
        ) from None


@functools.lru_cache(maxsize=1)
def _decoded(data: bytes) -> ProblemKey:
    return msgspec.json.decode(gzip.decompress(data), type=ProblemKey)


def issue_versions(
    assignment: Assignment, students: Iterable[Collection[str]] | None
) -> tuple[ProblemKey, list[str]]:
    """Add missing versions to the stored problem key. Return the key and the versions to hand out.

    `students` holds the ids of each student on the roster, or is None if there is no roster.
    """
    if not (path := key_path(assignment)):
        raise UsageError(
            "problems need a settings file, because the problem key is stored next to that file"
        )
    key = stored_key(assignment) or ProblemKey(secrets.token_hex(3))
    before = msgspec.json.encode(key)
    key = msgspec.json.decode(before, type=ProblemKey)  # a copy, because readers share the key
    if students is None:
        names = [f"{POOL}{number}" for number in range(1, POOL_SIZE + 1)]
    else:
        names = _assign(key, students)
    _draw_missing(key, assignment, names, all_different=students is not None)
    if (after := msgspec.json.encode(key)) != before or not path.exists():
        write_atomically(path, gzip.compress(after, 6, mtime=0), mode=0o600)
    return key, names


def _assign(key: ProblemKey, students: Iterable[Collection[str]]) -> list[str]:
    """Assign a version to each student, and return the names of the assigned versions.

    If the problem key already has a version for one of a student's ids, the student keeps it.
    """
    names: dict[str, None] = {}
    last = max((int(name.removeprefix(ROSTER)) for name in key.students.values()), default=0)
    for student in students:
        ids = list(filter(None, map(plain_id, student)))
        known = [key.students[each] for each in ids if each in key.students]
        # If another student already has this version, an earlier roster gave the id to that student
        # by mistake.
        free = [name for name in known if name not in names]
        if not free:
            last += 1
        name = free[0] if free else f"{ROSTER}{last}"
        for each in ids:
            if key.students.get(each) not in free:
                key.students[each] = name
        names |= dict.fromkeys([name, *free])
    return list(names)


def _draw_missing(
    key: ProblemKey, assignment: Assignment, names: list[str], all_different: bool
) -> None:
    """Draw the problems that the versions in `names` still lack, and add them to the key."""
    problems = scored_problems(assignment)
    whole = set(names).intersection(*(key.given.get(problem.id, ()) for problem in problems))
    if not (missing := [name for name in names if name not in whole]):
        return

    def completed(name: str) -> tuple[bytes, list[Mapping[str, Any]]]:
        """Return a digest of all that a student would see, and each problem's numbers."""
        # Use a new random generator, or all forks would draw the same numbers.
        rng, versions = np.random.default_rng(), []
        for problem in problems:
            with blaming(assignment.curriculum, problem):
                versions.append(key.version(problem, name) or fresh_version(problem, rng))
        seen = msgspec.json.encode([version.as_seen for version in versions])
        return hashlib.sha256(seen).digest(), [version.given for version in versions]

    taken = {seen for seen, _ in map(completed, whole)}
    for name, first in zip(missing, list(forked_map(completed, missing)), strict=True):
        further = (completed(name) for _ in range(_TRIES_FOR_A_NEW_VERSION))
        for seen, numbers in itertools.chain([first], further):
            if seen not in taken or not all_different:
                taken.add(seen)
                for problem, given in zip(problems, numbers, strict=True):
                    key.given.setdefault(problem.id, {})[name] = dict(given)
                break
        else:
            raise UsageError(
                f"the problems of {assignment.name} have too few versions for {len(names)} "
                "students; add a problem, or let their numbers vary more"
            )
