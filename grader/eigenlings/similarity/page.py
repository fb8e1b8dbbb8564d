"""Render the page that shows each reported pair's code side by side."""

import functools
import itertools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from eigencheck.runtime.program import Source
from eigenlings.content.assignment import Assignment
from eigenlings.similarity.pairs import SOLUTIONS, Comparison, Pair, reference_sources
from eigenlings.similarity.statements import Answer
from eigenlings.text import pages

MOST_SHOWN = 50  # pairs among students, and as many with the solutions
_MOST_LINES, _LONGEST_LINE = 80, 200  # of one task
_DOCSTRING = re.compile(r'(?ms)^[ \t]++""".*?(?:"""|\Z)')
_TEMPLATE = Path(__file__).with_name("templates") / "similarity.html"


class _Line(NamedTuple):
    number: int
    text: str
    is_shared: bool


class _Side(NamedTuple):
    origin: str
    lines: list[_Line]


def similarity_page(
    assignment: Assignment,
    comparison: Comparison,
    pairs: Sequence[Pair],
    sources_of: Callable[[str], Mapping[str, Source]],
) -> str:
    @functools.lru_cache(maxsize=4)
    def work_of(name: str) -> tuple[Mapping[str, Source], dict[str, Answer]]:
        sources = reference_sources(assignment) if name == SOLUTIONS else sources_of(name)
        return sources, comparison.answers(sources)

    def tasks_of(pair: Pair) -> Iterator[tuple[str, list[_Side]]]:
        (ours, left), (theirs, right) = work_of(pair.student), work_of(pair.other)
        for task in pair.tasks:
            yield (
                task,
                [_side(ours, left[task], right[task]), _side(theirs, right[task], left[task])],
            )

    groups = {
        "Among students": [pair for pair in pairs if pair.other != SOLUTIONS],
        "With the solutions": [pair for pair in pairs if pair.other == SOLUTIONS],
    }
    return pages.render(
        _TEMPLATE, assignment=assignment.name, groups=groups, most=MOST_SHOWN, tasks_of=tasks_of
    )


def _side(sources: Mapping[str, Source], answer: Answer, other: Answer) -> _Side:
    shapes = {statement.shape for statement in other.statements}
    shared = {
        (statement.file, number)
        for statement in answer.statements
        if statement.shape in shapes
        for number in statement.lines
    }

    def lines() -> Iterator[_Line]:
        for file, numbers in answer.places:
            text = _without_docstrings(sources[file].text)
            for number in numbers:
                if line := text[number - 1].rstrip():
                    yield _Line(number, line[:_LONGEST_LINE], (file, number) in shared)

    origin = sources[answer.places[0][0]].origin
    return _Side(origin, list(itertools.islice(lines(), _MOST_LINES)))


@functools.lru_cache(maxsize=4)
def _without_docstrings(text: str) -> list[str]:
    """Its lines. Docstrings are the skeleton's as a rule, and would take most of the page."""
    return _DOCSTRING.sub(lambda match: "\n" * match[0].count("\n"), text).split("\n")
