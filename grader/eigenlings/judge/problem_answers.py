"""Mark the typed answers to one version of one problem."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from eigencheck.problems.blanks import Blank
from eigencheck.problems.expected import Expected
from eigenlings.content.problem_versions import Version


@dataclass(frozen=True)
class BlankMark:
    right: bool = False
    follows: bool = False  # whether the value is wrong only because an earlier answer is wrong
    mistakes: list[str] = field(default_factory=list)

    @property
    def earns(self) -> bool:
        return self.right or self.follows


def mark_blanks(version: Version, values: Mapping[str, Any]) -> dict[str, BlankMark]:
    """Return a mark for each typed value, by the blank's name."""
    marks = {}
    # A student may continue from a number as they typed it, or from its unrounded value.
    typed: dict[str, Any] = {}
    wrong: dict[str, Any] = {}
    unrounded: dict[str, Any] = {}
    for name, blank in version.problem.blanks.items():
        if name not in values:
            continue
        value, expected = values[name], version.expected[name]
        if blank.accepts(value, expected.right):
            marks[name], typed[name] = BlankMark(right=True), value
            continue
        carried = list(_carried(version, name, [unrounded, wrong, typed]))
        routes = [route for each in carried for route in each.routes if blank.accepts(value, route)]
        # A zero often follows from earlier zeros, but a sheet of only zeros must not earn points.
        if routes and not all(map(_is_zero, [*typed.values(), value])):
            marks[name], exact = BlankMark(right=not wrong, follows=bool(wrong)), routes[0]
        else:
            mistakes, exact = _recognised(blank, value, [expected, *carried])
            marks[name] = BlankMark(mistakes=mistakes)
        typed[name] = value
        if not marks[name].right:
            wrong[name], unrounded[name] = value, exact
    return marks


def is_all_right(version: Version, values: Mapping[str, Any]) -> bool:
    return all(
        name in values and blank.accepts(values[name], version.expected[name].right)
        for name, blank in version.problem.blanks.items()
    )


def _is_zero(value: Any) -> bool:
    return not any(value if isinstance(value, list) else [value])


def _carried(version: Version, name: str, ways: list[dict[str, Any]]) -> Iterator[Expected]:
    for earlier in filter(None, ways):
        if expected := version.expected_after(earlier).get(name):
            yield expected


def _recognised(blank: Blank, value: Any, candidates: list[Expected]) -> tuple[list[str], Any]:
    """Return the known mistakes that give `value`, and the value before it was rounded."""
    for expected in candidates:
        if mistakes := expected.mistakes_in(blank, value):
            exact = expected.wrong[mistakes[0]]
            return mistakes, exact if blank.accepts(value, exact) else value
    return [], value
