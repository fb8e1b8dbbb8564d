"""Draw a random version of a problem, format its text, and compute its expected answers."""

import contextlib
import functools
import io
import json
import string
import textwrap
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np

from eigencheck.problems.bank import TABLE_FILE
from eigencheck.problems.declaration import TABLE, Problem
from eigencheck.problems.expected import Expected
from eigenlings.content.curriculum import Curriculum
from eigenlings.content.problems import problems_path
from eigenlings.errors import UsageError

PRACTICE_VERSIONS = 3
_MOST_DRAWS = 5000


@dataclass(frozen=True)
class Version:
    problem: Problem
    given: Mapping[str, Any]  # plain data, in which the table is the text of its CSV file

    @functools.cached_property
    def text(self) -> str:
        template = textwrap.dedent(self.problem.text).strip()
        return _Formatter().vformat(template, (), {**self.given, TABLE: TABLE_FILE})

    @functools.cached_property
    def shown(self) -> set[str]:
        """Return the names of the given values that the text shows."""
        fields = string.Formatter().parse(self.problem.text)
        return {field.partition("[")[0] for _, field, _, _ in fields if field}

    @property
    def table(self) -> str | None:
        return self.given.get(TABLE)

    @property
    def as_seen(self) -> tuple[str, str | None]:
        """Return the text and table, which are all that a student sees of the version."""
        return self.text, self.table

    @functools.cached_property
    def expected(self) -> dict[str, Expected]:
        """Return the expected answer for each blank, by the blank's name."""
        found: dict[str, Expected] = {}
        self._work({}, found)
        if list(found) != list(self.problem.blanks):
            raise ValueError(f"{self.problem.id}: `work` must fill every blank, in order")
        return found

    def expected_after(self, earlier: Mapping[str, Any]) -> dict[str, Expected]:
        """Recompute the expected answers from the student's answers to `earlier` blanks.

        This lets a student earn points for continuing correctly from a wrong value. If such a value
        makes the computation fail, the remaining blanks are left out of the result.
        """
        found: dict[str, Expected] = {}
        # A student's number can be anything: a negative variance, or a column that is not there.
        with contextlib.suppress(ArithmeticError, ValueError, LookupError, TypeError):
            self._work(earlier, found)
        return found

    def flaws(self) -> Iterator[str]:
        """Yield each reason why this version does not have exactly one correct answer."""
        blanks = self.problem.blanks
        for name, expected in self.expected.items():
            if not all(blanks[name].accepts(route, expected.right) for route in expected.routes):
                yield f"the routes to {name} give {expected.routes}"
        for method in self.problem.methods:
            found = method(SimpleNamespace(**self._values(only_shown=True)))
            for (name, blank), value in zip(blanks.items(), found, strict=True):
                right = self.expected[name].right
                if not blank.accepts(value := blank.plain(value), right):
                    yield f"for {name}, {method.__name__} finds {value}, but the answer is {right}"

    def hides_a_mistake(self) -> bool:
        """Return whether a known mistake would give a right answer in this version."""
        return any(
            blank.shows_mistake(expected.right, wrong) or blank.accepts(wrong, expected.right)
            for name, blank in self.problem.blanks.items()
            for expected in [self.expected[name]]
            for wrong in expected.wrong.values()
        )

    def _work(self, earlier: Mapping[str, Any], found: dict[str, Expected]) -> None:
        def blank(name: str, *routes: Any, **wrong: Any) -> Any:
            plain = self.problem.blanks[name].plain
            if unknown := wrong.keys() - self.problem.mistakes.keys():
                raise ValueError(f"{self.problem.id} has no message for {min(unknown)}")
            made = {mistake: plain(value) for mistake, value in wrong.items() if value is not None}
            found[name] = Expected(list(map(plain, routes)), made)
            return _for_author(earlier.get(name, found[name].right))

        with np.errstate(all="ignore"):
            self.problem.work(SimpleNamespace(**self._values(only_shown=False)), blank)

    def _values(self, only_shown: bool) -> dict[str, Any]:
        return {
            name: _read_table(value) if name == TABLE else _for_author(value)
            for name, value in self.given.items()
            if not only_shown or name in self.shown
        }


def blaming(curriculum: Curriculum, problem: Problem) -> contextlib.AbstractContextManager[None]:
    """Convert an exception in the problem's code to a UsageError with the file and line."""
    return curriculum.blaming(curriculum.file(problems_path(problem.module)))


def drawn_versions(problem: Problem, rng: np.random.Generator) -> Iterator[Version]:
    """Yield versions in which every known mistake gives a wrong answer."""
    for _ in range(_MOST_DRAWS):
        if (drawn := problem.draw(rng)) is not None:
            given = {name: _stored(name, value) for name, value in drawn.items()}
            if not (version := Version(problem, given)).hides_a_mistake():
                yield version
    raise UsageError(
        f"{problem.id} has too few usable versions; let its draw vary more, and check that no "
        "mistake always gives the right answer"
    )


@functools.cache
def practice_versions(problem: Problem) -> list[Version]:
    """Return the practice versions.

    These versions are the same in every handout, and the handout includes their answers.
    """
    versions = drawn_versions(problem, np.random.default_rng(zlib.crc32(problem.id.encode())))
    return [next(versions) for _ in range(PRACTICE_VERSIONS)]


def fresh_version(problem: Problem, rng: np.random.Generator) -> Version:
    """Return a version that has one clear answer, and differs from every practice version."""
    public = [version.as_seen for version in practice_versions(problem)]
    unseen = (each for each in drawn_versions(problem, rng) if each.as_seen not in public)
    return next(version for version in unseen if not any(version.flaws()))


def _stored(name: str, value: Any) -> Any:
    if name != TABLE:
        return json.loads(json.dumps(value, default=lambda array: array.tolist()))
    header = ",".join(f"column_{number}" for number in range(len(value[0])))
    rows = [",".join(map(_written, row)) for row in np.asarray(value).tolist()]
    return "\n".join([header, *rows, ""])


def _read_table(text: str) -> np.ndarray:
    return np.loadtxt(io.StringIO(text), delimiter=",", skiprows=1, ndmin=2)


def _for_author(value: Any) -> Any:
    return np.array(value) if isinstance(value, list) else value


def _written(value: Any) -> str:
    return f"{value + 0:.10g}" if isinstance(value, float) else str(value)  # + 0 turns -0 into 0


class _Formatter(string.Formatter):
    """Formats a list with commas or, for `{name:|}`, as rows of a Markdown table."""

    def format_field(self, value: Any, format_spec: str) -> str:
        if not isinstance(value, list):
            return format(value, format_spec) if format_spec else _written(value)
        if format_spec != "|":
            return ", ".join(self.format_field(part, format_spec) for part in value)
        rows = value if isinstance(value[0], list) else [value]
        return "\n".join(f"| {' | '.join(map(_written, row))} |" for row in rows)
