"""Compute the outputs of a task's known mistakes, alone and combined, and record them.

The recording goes into a handout, where the self-check uses it to diagnose mistakes.
"""

import difflib
import functools
import itertools
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from eigencheck.diagnosis.catalogue import Axes, Catalogue, MistakeForm
from eigencheck.diagnosis.credit import MINOR
from eigencheck.selfcheck.recording import record
from eigencheck.tasks.answer import Answer
from eigencheck.tasks.case import GENERAL, Case
from eigencheck.tasks.plain import Plain, to_plain
from eigencheck.tasks.same_seed import SEED_IGNORED
from eigencheck.tasks.steps import WrongStep
from eigencheck.tasks.task import Task
from eigenlings.content.cases import PUBLIC_CASES, output_of, public_cases
from eigenlings.content.curriculum import Curriculum
from eigenlings.errors import UsageError

# All pairs of mistakes are tried, and up to _TRIPLES triples. A task with fewer than
# _CHEAP_TASK_CASES cases is slow, so its triples get _TRIPLE_CALLS_A_CASE calls for each case.
_TRIPLES, _TRIPLE_CALLS_A_CASE, _CHEAP_TASK_CASES = 1500, 36, 12
# To rule out a match by chance, compare either _TELLING_ENTRIES non-integer entries of one result,
# or _TELLING_COUNTS integer results.
_TELLING_ENTRIES, _TELLING_COUNTS = 6, 9
_SMALL_CASES = 10  # the number of public cases, from the start, that count as small
_LARGEST_VALUE = 2000  # entries of an intermediate value
# A mistake is located by its first few wrong values. A handout has no room for large ones.
_WRONG_VALUES, _LARGEST_WRONG_VALUE = 6, 300

# A line of the steps, and a position among the variables that it assigns.
_Place = tuple[int, int]


class _Mistakes:
    def __init__(self, curriculum: Curriculum, task: Task) -> None:
        self._curriculum, self._task = curriculum, task
        hidden = curriculum.hidden_half(task.module)
        self._declared = hidden.mistakes[task.function]
        self._minor = hidden.minor_ids & self._declared.keys()
        self._shown_by_variables = hidden.shown_by_variable_ids & self._declared.keys()
        self._observed = hidden.observed_ids & self._declared.keys()
        self._steps = hidden.steps_of.get(task.function)
        self._alone = {c: self._form([c]) for c in (self._steps.choices if self._steps else ())}
        self.combinations = functools.cache(self._combinations)
        self._right_by_place = functools.cache(lambda case: self._values((), case))

    def catalogue(self) -> Catalogue:
        whole = [
            MistakeForm((mistake.id,), functools.cache(functools.partial(output_of, function)))
            for mistake in self._declared.values()
            if mistake.id not in self._task.symptoms
            for function in mistake.functions
        ]
        return Catalogue(
            list(self._curriculum.parameters(self._task)),
            {mistake.id: mistake.message for mistake in self._declared.values()},
            [*self._alone.values(), *whole],
            lambda family: list(self.combinations(family)),
            lambda case: list(self._right_by_place(case).values()),
            functools.cache(self._axes),
            self._minor,
            self._shown_by_variables,
            self._observed,
        )

    @functools.cached_property
    def public(self) -> list[Case]:
        return public_cases(self._curriculum, self._task)

    @functools.cached_property
    def shows_on(self) -> dict[WrongStep, list[Case]]:
        """Return the public cases that each wrong step fails.

        Only the cases of the first input family in which the step fails are listed.
        """
        found, accepts = {}, self._task.answer.accepts
        for (choice, form), family in itertools.product(self._alone.items(), self._task.families):
            if choice not in found:
                members = (case for case in self.public if case.family == family)
                with np.errstate(all="ignore"):
                    if wrong := [case for case in members if not accepts(case, form.output(case))]:
                        found[choice] = wrong
        return found

    def _combinations(self, family: str) -> dict[MistakeForm, Sequence[Case]]:
        """Return each combination of mistakes, with the public cases to record its outputs on."""
        own = [choice for choice, cases in self.shows_on.items() if cases[0].family == family]
        if not own:
            return {}
        general = [choice for choice, cases in self.shows_on.items() if cases[0].family == GENERAL]
        if family != GENERAL:
            return {
                self._form([other, edge]): self.shows_on[edge][:2]
                for index, edge in enumerate(own)
                for other in general + own[:index]
                if other.step != edge.step
            }
        probes, spare = self._probes(own)
        scored = self._task.cases
        room = (
            _TRIPLE_CALLS_A_CASE * scored // len(probes) if scored < _CHEAP_TASK_CASES else _TRIPLES
        )
        # Assume that the first declared form of a mistake is the most common.
        rank = {
            c: sum(d.mistake == c.mistake and d.step == c.step for d in own[:i])
            for i, c in enumerate(own)
        }
        triples = sorted(
            _at_other_steps(own, 3), key=lambda three: sum(map(rank.__getitem__, three))
        )
        pairs = {self._form(pair): probes + spare for pair in _at_other_steps(own, 2)}
        return pairs | {self._form(triple): probes for triple in triples[:room]}

    def _probes(self, choices: Sequence[WrongStep]) -> tuple[list[Case], list[Case]]:
        """Choose the public cases on which the outputs of combined mistakes are recorded.

        Return two lists. The first has the cases that best distinguish the wrong steps, and is used
        for both pairs and triples of mistakes. The second has extra cases that are used only for
        pairs.
        """
        general = [case for case in self.public if case.family == GENERAL]
        fractions = self._has_fractions
        if fractions and _numbers(self._reference(general[-1])).size >= _TELLING_ENTRIES:
            # Leave out the worked examples, because their round numbers cause matches by chance.
            count, general = 1, general[-min(self._task.cases, PUBLIC_CASES) :]
            # Large cases make the handout bigger, so choose one only if it distinguishes more
            # mistakes.
            general = general[:_SMALL_CASES][::-1] + general[_SMALL_CASES:]
        else:
            count, general = 2 if fractions else _TELLING_COUNTS, general[::-1]
        outputs = [self._reference, *(self._alone[choice].output for choice in choices)]
        seen = {case: [_digits(output(case)) for output in outputs] for case in general}
        shown = Counter(case for choice in choices for case in self.shows_on[choice])
        best: list[Case] = []

        def merit(case: Case) -> tuple[int, int]:
            told_apart = set(zip(*map(seen.__getitem__, [*best, case]), strict=True))
            return len(told_apart), shown[case]

        spare = 0 if self._task.cases < _TELLING_COUNTS else max(count, 2)
        while general and len(best) < count + spare:
            best.append(max(general, key=merit))
            general.remove(best[-1])
        return best[:count], best[count:]

    @functools.cached_property
    def _has_fractions(self) -> bool:
        general = [case for case in self.public if case.family == GENERAL]
        return any((_numbers(self._reference(case)) % 1).any() for case in general[-3:])

    def _reference(self, case: Case) -> Plain:
        return output_of(self._curriculum.reference(self._task), case)

    def _form(self, chosen: Sequence[WrongStep]) -> MistakeForm:
        def wrong_values(case: Case) -> list[np.ndarray]:
            right, found = self._right_by_place(case), list[np.ndarray]()
            for place, value in self._values(chosen, case).items():
                known = [right[place], *found] if place in right else found
                is_new = not any(self._is_same(value, other) for other in known)
                if is_new and value.size <= _LARGEST_WRONG_VALUE:
                    found.append(value)
            return found[:_WRONG_VALUES]

        def function(*args: Any) -> Any:
            assert self._steps is not None
            return self._steps.run(chosen, args)

        ids = tuple(dict.fromkeys(choice.mistake for choice in chosen))
        output = functools.cache(functools.partial(output_of, function))
        return MistakeForm(ids, output, functools.cache(wrong_values))

    def _is_same(self, value: np.ndarray, other: np.ndarray) -> bool:
        if value.shape != other.shape:
            return False
        aligned = (self._task.variables or self._task.answer).aligned(value, other)
        return Answer(rtol=1e-10, atol=1e-14).same(aligned, other)

    def _values(self, chosen: Sequence[WrongStep], case: Case) -> dict[_Place, np.ndarray]:
        """Return what each statement assigns, the first time that it runs, and then the result."""
        by_line: dict[int, list[Plain]] = {}

        def note(line: int, *values: object) -> None:
            if line not in by_line:
                by_line[line] = list(map(to_plain, values))

        if steps := self._steps:
            result = output_of(lambda *args: steps.run(chosen, args, note), case)
            by_line[-1] = list(result) if isinstance(result, tuple) else [result]
        return {
            (line, position): value
            for line, values in by_line.items()
            for position, value in enumerate(values)
            if isinstance(value, np.ndarray) and 0 < value.size <= _LARGEST_VALUE
        }

    def _axes(self) -> Axes:
        # A case's `expected` may be data for checking a result, with a different shape from the
        # result. So use the reference's output.
        is_needed = self._task.properties or self._task.clues
        return _axes(self._reference(self.public[0])) if is_needed else None


_mistakes = functools.cache(_Mistakes)


def known_mistakes(curriculum: Curriculum, task: Task) -> Catalogue:
    """Return a task's known mistakes. Their outputs are computed on first use, and cached."""
    return _mistakes(curriculum, task).catalogue()


def check_credit(curriculum: Curriculum, ids: Iterable[str]) -> None:
    """Raise UsageError if the `credit` setting has an id that is not a known mistake's."""
    unknown = [name for name in ids if name not in (MINOR, SEED_IGNORED)]
    known = {MINOR, SEED_IGNORED}
    # Loading a module's mistakes takes time, so stop as soon as every id is found.
    for module in curriculum.modules:
        if not unknown:
            return
        known.update(*curriculum.hidden_half(module).mistakes.values())
        unknown = [name for name in unknown if name not in known]
    if unknown:
        nearest = difflib.get_close_matches(unknown[0], sorted(known), cutoff=0)
        raise UsageError(
            f"credit names {unknown[0]!r}, but no mistake has that id; the nearest ids are "
            + ", ".join(nearest)
        )


@functools.cache
def recording(curriculum: Curriculum, task: Task) -> bytes:
    mistakes = _mistakes(curriculum, task)
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):  # some mistakes warn
        combinations = {family: mistakes.combinations(family) for family in task.families}
        return record(task, mistakes.public, mistakes.catalogue(), combinations)


def _at_other_steps(choices: Sequence[WrongStep], count: int) -> Iterator[tuple[WrongStep, ...]]:
    for some in itertools.combinations(choices, count):
        if len({choice.step for choice in some}) == count:
            yield some


def _numbers(value: Plain) -> np.ndarray:
    if isinstance(value, tuple):
        return np.concatenate([np.empty(0), *map(_numbers, value)])
    return value.real.ravel() if isinstance(value, np.ndarray) else np.empty(0)


def _digits(value: Plain) -> bytes:
    """Return a key that is usually equal for outputs that differ only by round-off."""
    with np.errstate(all="ignore"):
        return (_numbers(value).round(6) + 0.0).tobytes()


def _axes(value: Plain) -> Axes:
    if isinstance(value, tuple) and all(isinstance(part, np.ndarray) for part in value):
        return tuple(map(_axes, value))
    return value.ndim if isinstance(value, np.ndarray) and value.size else None
