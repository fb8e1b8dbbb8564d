"""Read a tracer's report. The report comes from the student's process, so it is untrusted."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from eigencheck.diagnosis.tracer import MAX_LINES, MAX_UNDEFINED, MAX_VALUES

_MAX_NAMES = 6


class Place(NamedTuple):
    module: str
    line: int


@dataclass(frozen=True, eq=False)
class TracedLine:
    """A statement that ran."""

    number: int  # its position in Trace.lines
    place: Place
    function: str
    caller: int  # the number of the line that first called its function, or -1
    reads: frozenset[str]
    stores: frozenset[str]
    changes: frozenset[str]  # in place, as far as can be seen
    calls: frozenset[str]  # the student's own functions
    marks: frozenset[str]  # see source_statements.py


class TracedValue(NamedTuple):
    """A value that a line stored in a variable. For a line in a loop, this is the final value."""

    line: TracedLine
    name: str  # empty for what a helper returns
    array: np.ndarray


class Undefined(NamedTuple):
    """The first time that a line gave a variable NaN or infinity."""

    line: TracedLine
    name: str
    is_nan: bool
    zeros: str  # an array that the line read and that was all zeros, if there was one


class Loop(NamedTuple):
    place: Place
    function: str
    passes: int
    rounds: Sequence[Mapping[str, float]]  # the loop's variables in its last two iterations


@dataclass(frozen=True)
class Trace:
    # All three are in the order in which they first happened.
    lines: Sequence[TracedLine] = ()
    values: Sequence[TracedValue] = ()
    undefined: Sequence[Undefined] = ()
    # Where an exception was raised, and the shapes and whole numbers on that line.
    error: tuple[Place, Mapping[str, int | tuple[int, ...]]] | None = None
    # The first comparison that was given NaN.
    compared_nan: Place | None = None
    # Arguments that the function overwrote. Each has its scale factor, or None if it was not simply
    # rescaled.
    overwritten: Sequence[tuple[Place, str, float | None]] = ()
    loop: Loop | None = None
    statements_run: int = 0
    # The names of the parameters that the function never reads, by their positions.
    unused: Mapping[int, str] = field(default_factory=dict)


def read_trace(report: str) -> Trace:
    try:
        return _read(json.loads(report))
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError):
        return Trace()


def _read(found: dict[str, Any]) -> Trace:
    lines = [_line(*numbered) for numbered in enumerate(found["lines"][:MAX_LINES])]
    values = [
        TracedValue(lines[number], _name(name), np.frombuffer(bytes.fromhex(data)).reshape(shape))
        for number, name, shape, data in found["values"][:MAX_VALUES]
    ]
    undefined = [
        Undefined(lines[number], _name(name), kind == "nan", _name(zeros))
        for number, name, kind, zeros in found["undefined"][:MAX_UNDEFINED]
    ]
    error = loop = None
    if "error" in found:
        module, line, shapes = found["error"]
        sizes = {
            name: _count(size) if isinstance(size, int) else tuple(map(_count, size[:6]))
            for name, size in _named(shapes).items()
        }
        error = _place(module, line), sizes
    if "loop" in found:
        module, line, function, count, rounds = found["loop"]
        numbers = [{name: float(x) for name, x in _named(each).items()} for each in rounds[-2:]]
        loop = Loop(_place(module, line), _name(function), _count(count), numbers)
    compared = _place(*found["compared"]) if "compared" in found else None
    overwritten = [
        (_place(module, line), _name(name), None if factor is None else float(factor))
        for module, line, name, factor in found.get("overwritten", [])[:_MAX_NAMES]
    ]
    unused = {_count(index): _name(name) for index, name in found.get("unused", [])[:_MAX_NAMES]}
    run = _count(found["statements run"])
    return Trace(lines, values, undefined, error, compared, overwritten, loop, run, unused)


def _line(number: int, found: dict[str, Any]) -> TracedLine:
    def names(key: str) -> frozenset[str]:
        return frozenset(map(_name, found[key][:50]))

    if not -1 <= (caller := _count(found["caller"])) < number:
        raise ValueError(caller)
    return TracedLine(
        number,
        _place(*found["place"]),
        _name(found["function"]),
        caller,
        names("reads"),
        names("stores"),
        names("changes"),
        names("calls"),
        frozenset(map(str, found["marks"][:10])),
    )


def _place(module: Any, line: Any) -> Place:
    return Place(str(module)[:200], _count(line))


def _count(number: Any) -> int:
    if abs(number) > 10**9:
        raise ValueError(number)
    return int(number)


def _name(name: Any) -> str:
    if name and not name.isidentifier():
        raise ValueError(name)
    return str(name or "")[:40]


def _named(things: dict[str, Any]) -> dict[str, Any]:
    return {_name(name): things[name] for name in list(things)[:_MAX_NAMES]}
