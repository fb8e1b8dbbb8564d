"""Render the page that shows each reported pair's code side by side."""

import functools
import itertools
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from eigencheck.runtime.program import Source
from eigenlings.content.assignment import Assignment
from eigenlings.content.curriculum import Curriculum
from eigenlings.forking import forked_map
from eigenlings.similarity.pairs import SOLUTIONS, Pair, reference_sources
from eigenlings.similarity.shapes import TaskCode, answers_in
from eigenlings.text import pages

MOST_SHOWN = 50  # the limit applies separately to student pairs and to solution matches
_MOST_LINES, _LONGEST_LINE = 80, 200  # of one task
_DOCSTRING = re.compile(r'(?ms)^[ \t]++""".*?(?:"""|\Z)')
_TEMPLATE = Path(__file__).with_name("templates") / "similarity.html"


SourcesOf = Callable[[str], Mapping[str, Source]]  # a student's sources, by import name


class ShownLine(NamedTuple):
    number: int
    text: str
    is_shared: bool


class Side(NamedTuple):
    """One student's code for one task."""

    origin: str
    lines: list[ShownLine]


def side_by_side(
    assignment: Assignment, pair: Pair, sources_of: SourcesOf
) -> list[tuple[str, list[Side]]]:
    """Return each task that gave evidence, with the code of both sides of the pair."""
    ours = sources_of(pair.student)
    theirs = reference_sources(assignment) if pair.other == SOLUTIONS else sources_of(pair.other)
    left, right = (
        _answers(tuple(each.items()), assignment.curriculum, tuple(assignment.modules))
        for each in (ours, theirs)
    )
    return [
        (task, [_side(ours, left[task], right[task]), _side(theirs, right[task], left[task])])
        for task in pair.tasks
        if task in left and task in right
    ]


def similarity_page(
    assignment: Assignment,
    pairs: Sequence[Pair],
    sources_of: SourcesOf,
    dismissed: Collection[str] = (),
) -> str:
    """Render the page as HTML, without the `dismissed` pairs."""
    kept = [pair for pair in pairs if pair.key not in dismissed]
    groups = {
        "Among students": [pair for pair in kept if pair.other != SOLUTIONS],
        "With the solutions": [pair for pair in kept if pair.other == SOLUTIONS],
    }
    shown = [pair for group in groups.values() for pair in group[:MOST_SHOWN]]
    code = forked_map(lambda pair: side_by_side(assignment, pair, sources_of), shown)
    by_key = {pair.key: each for pair, each in zip(shown, code, strict=True)}
    return pages.render(
        _TEMPLATE,
        assignment=assignment.name,
        groups=groups,
        most=MOST_SHOWN,
        dismissed=len(pairs) - len(kept),
        tasks_of=lambda pair: by_key[pair.key],
    )


# Cached, because the solutions, or a student whom many have copied, appear in many consecutive
# pairs.
@functools.lru_cache(maxsize=4)
def _answers(
    sources: tuple[tuple[str, Source], ...], curriculum: Curriculum, modules: tuple[str, ...]
) -> dict[str, TaskCode]:
    return answers_in(dict(sources), curriculum.outline(), modules)


def _side(sources: Mapping[str, Source], answer: TaskCode, other: TaskCode) -> Side:
    shapes = {statement.shape for statement in other.statements}
    shared = {
        (statement.file, number)
        for statement in answer.statements
        if statement.shape in shapes
        for number in statement.lines
    }

    def lines() -> Iterator[ShownLine]:
        for file, numbers in answer.places:
            text = _without_docstrings(sources[file].text)
            for number in numbers:
                if line := text[number - 1].rstrip():
                    yield ShownLine(number, line[:_LONGEST_LINE], (file, number) in shared)

    origin = sources[answer.places[0][0]].origin
    return Side(origin, list(itertools.islice(lines(), _MOST_LINES)))


@functools.lru_cache(maxsize=4)
def _without_docstrings(text: str) -> list[str]:
    """Return the text's lines with docstrings blanked, as they usually come from the skeleton."""
    return _DOCSTRING.sub(lambda match: "\n" * match[0].count("\n"), text).split("\n")
