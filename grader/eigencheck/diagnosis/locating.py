"""Find the line at which a student's variables first go wrong, or the last one that is right."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from eigencheck.diagnosis.dataflow import Dataflow, Written
from eigencheck.diagnosis.source_statements import LOOPED, PLAIN_RETURN, RETURN, UNKNOWN
from eigencheck.diagnosis.trace import Place, Trace, TracedLine, TracedValue
from eigencheck.tasks.answer import Answer
from eigencheck.tasks.case import Trial
from eigencheck.tasks.plain import Plain, to_plain

# Formats a position as the student's editor shows it: "line 5", or "cell 2, line 5".
Wording = Callable[[Place], str]
# Each entry is compared separately, because a safety constant (an epsilon) that is too large
# affects only the small entries.
_RIGHT_RTOL, _RIGHT_ATOL = 1e-7, 1e-12
_WRONG_RTOL, _WRONG_ATOL = 1e-6, 1e-9


class Located(NamedTuple):
    sentence: str
    place: Place | None = None
    # Whether `place` is the last line that is known to be right, and not a line at fault.
    right_so_far: bool = False


@dataclass(frozen=True)
class Evidence:
    """One traced call, and the values with which its variables are compared."""

    trial: Trial
    trace: Trace
    right: Sequence[np.ndarray]
    # By a mistake's id, values that the right computation does not have.
    wrong: Mapping[str, Sequence[np.ndarray]]


class TraceFinding(NamedTuple):
    """What one traced call shows. It holds no figures, so two calls can agree on it."""

    at_fault: Place | None = None
    # The first variable that holds a value of a mistake, and that mistake's id.
    first_wrong: tuple[Place, str, str] | None = None
    last_right: tuple[Place, str] | None = None

    def shared_with(self, other: "TraceFinding") -> "TraceFinding":
        return TraceFinding(
            self.at_fault if self.at_fault == other.at_fault else None,
            self.first_wrong if self.first_wrong == other.first_wrong else None,
            self.last_right if self.last_right == other.last_right else None,
        )


def locate(evidence: Evidence, style: Answer, other_tasks: Collection[str]) -> TraceFinding:
    """Compare the variables on which the result depends with the right and the wrong values.

    A variable that matches neither may belong to another valid method, so nothing is claimed about
    it. `style` says which differences between variables do not matter. The functions of
    `other_tasks` are judged separately, so they are treated as library routines.
    """
    trace = evidence.trace
    lines = _without(trace.lines, other_tasks)
    if not lines or any(UNKNOWN in line.marks for line in lines):
        return TraceFinding()
    values = [value for value in trace.values if value.line in lines]
    plain = _plain(values, lines, evidence.trial)
    others = [value for value in values if (value.line, value.name) not in plain]
    right = {(v.line, v.name) for v in others if _is_right(v.array, evidence.right, style)}
    mistaken = {(v.line, v.name): ids for v in others if (ids := _mistakes_in(v, evidence, style))}
    # A value that is right at one step and wrong at another proves nothing. Nor does a copy of an
    # earlier value.
    unclear = right & (mistaken.keys() | _repeats(values, evidence.trial))
    flow = Dataflow(lines, plain | (right - unclear))
    sources = flow.of_the_result()
    suspects = _computing(sources.lines)
    wrong = next((w for w in mistaken if w in sources.variables and w not in unclear), None)
    line: TracedLine | None
    if wrong:
        line, is_clear = wrong[0], bool(wrong[1])  # a helper may be right, and be called wrongly
    else:
        line = _only_candidate(suspects, sources.lines)
        is_clear = all(
            _is_telling(v.array) and (v.line, v.name) not in unclear and v.name
            for v in others
            if v.line is line
        )
    is_at_fault = is_clear and line and _stands_alone(line, lines, flow, plain, other_tasks)
    usable = [v for v in values if (v.line, v.name) in sources.stops & right]
    return TraceFinding(
        line.place if line and is_at_fault else None,
        (wrong[0].place, wrong[1], mistaken[wrong][0] if len(mistaken[wrong]) == 1 else "")
        if wrong
        else None,
        _last_right(usable, suspects, evidence, style),
    )


def _stands_alone(
    line: TracedLine,
    lines: Sequence[TracedLine],
    flow: Dataflow,
    plain: set[Written],
    trusted: Collection[str],
) -> bool:
    """Return whether no other line can be the cause of what `line` computes."""
    followed = {other.function for other in lines if other.caller == line.number}
    if LOOPED in line.marks or not line.calls <= {*trusted, *followed}:
        return False
    if line.caller >= 0:
        # A helper is at fault only if it was given the task's arguments unchanged.
        head = next(other for other in lines if other.caller == line.caller)
        if not all((head, name) in plain for name in head.stores):
            return False
    return not _computing(flow.before(line).lines)


def worded(finding: TraceFinding, at: Wording, message: str = "") -> Located:
    """Describe a finding for the student.

    `message` explains the mistake. Leave it empty if the verdict already explains that mistake.
    """
    sentences, at_fault, last_right = [], finding.at_fault, finding.last_right
    if finding.first_wrong:
        place, name, _ = finding.first_wrong
        variable = f"`{name}`" if name else "the returned value"
        if message:
            sentences.append(f"On {at(place)}, {variable} is what this mistake gives: {message}")
        elif at_fault:
            sentences.append(f"The mistake first shows on {at(place)}, in {variable}.")
        else:
            sentences.append(f"The mistake has happened by {at(place)}, and shows in {variable}.")
    elif at_fault:
        sentences.append(f"Look at {at(at_fault)}: the mistake is there, or a step is missing.")
    if at_fault:
        return Located(" ".join(sentences), at_fault)
    if last_right is None:
        return Located(" ".join(sentences))
    right = (
        f"`{last_right[1]}` on {at(last_right[0])} matches a step of the right method, so look at "
        "what runs after it."
    )
    return Located(" ".join([*sentences, right]), last_right[0], right_so_far=True)


def _without(lines: Sequence[TracedLine], functions: Collection[str]) -> list[TracedLine]:
    """Remove the lines of `functions`, and of every function that they call."""
    kept: dict[int, TracedLine] = {}
    for line in lines:
        if line.caller < 0 or (line.function not in functions and line.caller in kept):
            kept[line.number] = line
    return list(kept.values())


def _computing(lines: Iterable[TracedLine]) -> list[TracedLine]:
    return [line for line in lines if PLAIN_RETURN not in line.marks]


def _only_candidate(
    suspects: Sequence[TracedLine], lines: Iterable[TracedLine]
) -> TracedLine | None:
    """Return the only line that may be wrong, or None if there is not exactly one.

    If no line is suspect, a final step must be missing, so the `return` line is the candidate.
    """
    returns = [line for line in lines if line.caller < 0 and RETURN in line.marks]
    candidates = suspects or returns
    return candidates[0] if len(candidates) == 1 else None


def _mistakes_in(value: TracedValue, evidence: Evidence, style: Answer) -> list[str]:
    """Return the ids of the mistakes that give this value."""
    if _is_parameter(value) or not _is_telling(value.array):
        return []
    return [
        mistake
        for mistake, arrays in evidence.wrong.items()
        if any(_is_near(value.array, array, style, _WRONG_RTOL, _WRONG_ATOL) for array in arrays)
    ]


def _is_parameter(value: TracedValue) -> bool:
    return value.line.caller >= 0 and not value.line.reads


def _last_right(
    right: Sequence[TracedValue], suspects: Sequence[TracedLine], evidence: Evidence, style: Answer
) -> tuple[Place, str] | None:
    """Return the last right variable before any line that may be at fault."""
    returned = evidence.trial.outcome.value
    parts = [part for part in _parts(returned) if part.size]
    for value in reversed(right):
        line = value.line
        comes_first = all(
            other.number > line.number or other.number == line.caller for other in suspects
        )
        # A correct intermediate value does not count if the function returns it as the result.
        is_returned = _is_right(value.array, parts, style)
        if value.name and comes_first and not (_is_parameter(value) or is_returned):
            return line.place, value.name
    return None


def _parts(value: Plain) -> list[np.ndarray]:
    parts = value if isinstance(value, tuple) else [value]
    return [part for part in parts if isinstance(part, np.ndarray)]


def _plain(
    values: Sequence[TracedValue], lines: Sequence[TracedLine], trial: Trial
) -> set[Written]:
    """Find the trivial variables: copies or sizes of arguments, and zeros that are filled later."""
    given = [each for each in map(to_plain, trial.case.args) if isinstance(each, np.ndarray)]
    found: set[Written] = set()
    for line, name, array in values:
        body = [other for other in lines if other.caller == line.caller]
        earlier = {n: o for o in body if o.number < line.number for n in o.stores | o.changes}
        if not all(read not in earlier or (earlier[read], read) in found for read in line.reads):
            continue
        is_size = not array.ndim and any(array in argument.shape for argument in given)
        is_copy = any(np.array_equal(array, argument) for argument in given)
        is_filled = any(name in other.changes for other in body if other.number > line.number)
        if (len(line.reads) < 2 and (is_size or is_copy)) or (is_filled and not array.any()):
            found.add((line, name))
    return found


def _repeats(values: Sequence[TracedValue], trial: Trial) -> set[Written]:
    """Find the variables that only repeat an argument, or an earlier variable of their function."""
    given = [each for each in map(to_plain, trial.case.args) if isinstance(each, np.ndarray)]
    found: set[Written] = set()
    for index, (line, name, array) in enumerate(values):
        rivals = values[:index] if array.ndim else values
        earlier = [v.array for v in rivals if v.line.caller == line.caller and v.name != name]
        same = (_is_near(array, other, Answer(), 1e-12, 1e-14) for other in [*given, *earlier])
        if name and any(same):
            found.add((line, name))
    return found


def _is_telling(array: np.ndarray) -> bool:
    """Return whether an array is distinctive enough that a match is unlikely to be chance.

    An array that only repeats one whole number is not distinctive.
    """
    finite = array[np.isfinite(array)]
    return bool(finite.size and ((finite % 1).any() or finite.min() < finite.max()))


def _is_right(array: np.ndarray, right: Sequence[np.ndarray], style: Answer) -> bool:
    forms = [array, array.T] if array.ndim == 2 else [array]
    return _is_telling(array) and any(
        _is_near(form, model, style, _RIGHT_RTOL, _RIGHT_ATOL) for model in right for form in forms
    )


def _is_near(mine: np.ndarray, model: np.ndarray, style: Answer, rtol: float, atol: float) -> bool:
    """Return whether two arrays are close. `atol` is relative to the largest entry."""
    if mine.size != model.size or mine.squeeze().shape != model.squeeze().shape:
        return False
    model = model.real
    # `style.aligned` keeps the sum of squares, so this quickly rejects most arrays.
    squares, wanted = np.vdot(mine, mine), np.vdot(model, model)
    if squares > 1.5 * wanted or wanted > 1.5 * squares:
        return False
    aligned = style.aligned(mine.reshape(model.shape), model)
    largest = np.abs(model[np.isfinite(model)]).max(initial=0)
    is_close = np.abs(aligned - model) <= rtol * np.abs(model) + atol * largest
    return bool((is_close | (aligned == model)).all())
