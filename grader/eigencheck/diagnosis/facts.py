"""Collect facts about a wrong result for the student's feedback, most useful first.

A tiny example can show a pattern by coincidence. So a fact is stated only if it also holds on
larger cases.
"""

import functools
import itertools
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from eigencheck.diagnosis import trace_facts
from eigencheck.diagnosis.catalogue import Catalogue, witnesses_among
from eigencheck.diagnosis.conventions import other_convention
from eigencheck.diagnosis.locating import Evidence, Located, TraceFinding, Wording, locate, worded
from eigencheck.diagnosis.observations import observations
from eigencheck.diagnosis.properties import broken_property
from eigencheck.diagnosis.recognition import same_output
from eigencheck.diagnosis.trace import Trace
from eigencheck.diagnosis.verdict import Verdict, is_right
from eigencheck.tasks.case import GENERAL, Args, Case, Outcome, Trial
from eigencheck.tasks.freedoms import ByProperty
from eigencheck.tasks.plain import has_nan_or_infinity
from eigencheck.tasks.task import Task

MAX_FACTS = 3
# A call that runs more statements than this is taken to be iterative, such as a search or gradient
# descent. Its variables are not compared with the solution's steps.
SHORT_CALL = 600
_LONG_CALL = 10_000
# A property has to fail on inputs of both these sizes.
PROPERTY_SIZES = (0.3, 0.6)
# A task with fewer cases than this is slow, so other argument conventions are not tried on it.
_CHEAP_TASK_CASES = 4
_CONVENTION_CASES = 12
ON_THE_EXAMPLE = "In the example below, "
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d+)?")


class Probe(Protocol):
    """Calls the student's function on inputs that are not secret."""

    def call(self, args: Args) -> Outcome: ...

    def trace(self, case: Case) -> tuple[Outcome, Trace]: ...


class Facts(NamedTuple):
    sentences: list[str]
    where: Located


def statements_to_watch(verdict: Verdict) -> int:
    """Return how many statements to trace. A long call is traced only to find NaN or an error."""
    outcome = verdict.failure.outcome if verdict.failure else Outcome()
    is_settled = verdict.exact and not (outcome.fault or has_nan_or_infinity(outcome.value))
    return SHORT_CALL if is_settled else _LONG_CALL


def without_figures(sentence: str) -> str:
    return _NUMBER.sub("#", sentence)


@dataclass
class Inquiry:
    """Finds facts about one failing example."""

    task: Task
    known: Catalogue
    verdict: Verdict
    example: Trial
    trace: Trace
    # All the cases of the example's family that may be shown.
    family: Sequence[Case]
    probe: Probe
    at: Wording
    other_tasks: Collection[str] = ()

    def __post_init__(self) -> None:
        self._outcomes: dict[Case, Outcome] = {self.example.case: self.example.outcome}
        self._has_stalled = False

    @np.errstate(all="ignore")
    def facts(self) -> Facts:
        if self.example.outcome.fault:
            return self._about_an_error()
        where = self._where()
        # A mistake that was recognised by its exact outputs leaves nothing to measure.
        is_open = not self.verdict.exact and not self.verdict.explained
        if is_open and (convention := self._other_convention()):
            # The variables of such a function follow a different convention, so no line is
            # highlighted.
            return Facts([convention], Located(""))
        sentences = itertools.chain(
            [] if where.right_so_far else [where.sentence],
            self._declared_facts(),
            self._unused_arguments() if is_open else [],
            self._measurements() if is_open else [],
            self._randomness() if is_open else [],
            self._broken_properties() if is_open else [],
        )
        # A correct variable is the least useful fact, so it comes last.
        last = [where.sentence] if where.right_so_far else []
        return Facts(
            [*itertools.islice(filter(None, sentences), MAX_FACTS - len(last)), *last], where
        )

    def _about_an_error(self) -> Facts:
        trace = self.trace
        if trace.loop:
            where = trace_facts.unfinished_loop(trace.loop, self.at)
            return Facts([where.sentence], where)
        if slip := trace_facts.python_slip(trace, self.example.outcome.fault, self.at):
            return Facts([slip.sentence], slip)
        model = self.task.model_of(self.example.case)
        shapes = trace_facts.shapes_at_the_error(trace, self.example, self.known.parameters, model)
        convention = self._other_convention() if shapes else None
        return Facts([convention, *shapes] if convention else shapes, Located(""))

    def _other_convention(self) -> str | None:
        is_cheap = self.task.cases >= _CHEAP_TASK_CASES and not self._has_stalled
        if not is_cheap or self.example.case.family != GENERAL or self.verdict.mistakes:
            return None
        # The larger cases come first, because they rule most conventions out at once.
        cases = self.family[::-1][:_CONVENTION_CASES]
        return other_convention(self.task, self.known, cases, self._call)

    def _call(self, args: Args) -> Outcome:
        outcome = self.probe.call(args)
        self._has_stalled |= bool(outcome.fault and outcome.fault.is_final)
        return outcome

    def _where(self) -> Located:
        trace, at, advice = self.trace, self.at, self.task.nan_advice
        found = trace_facts.python_slip(trace, None, at)
        if not found and all(
            has_nan_or_infinity(each.outcome.value) for each in self._all_failures()
        ):
            found = trace_facts.undefined_result(trace, self.example.outcome.value, advice, at)
        # If a recognised mistake already explains the cause, these checks are not needed.
        if not found and set(self.verdict.mistakes) <= set(self.known.observed):
            found = self._nan_in_a_comparison() or trace_facts.overwritten_argument(trace, at)
        return found or self._by_variables()

    def _all_failures(self) -> Iterator[Trial]:
        """Yield the failing example, then larger failing cases, which run only on demand."""
        yield self.example
        yield from self._witnesses

    def _nan_in_a_comparison(self) -> Located | None:
        advice = self.task.nan_advice
        if not (found := trace_facts.nan_in_a_comparison(self.trace, advice, self.at)):
            return None
        others = [case for case in witnesses_among(self.family) if case is not self.example.case]
        is_general = all(self.probe.trace(case)[1].compared_nan for case in others[:1])
        if not is_general:
            return None
        # A NaN may be harmless in a search, so blame the line only if a mistake was recognised.
        return found if self.verdict.mistakes else Located(found.sentence)

    def _by_variables(self) -> Located:
        """Locate the mistake by tracing larger cases, and keep only the findings they all share."""
        if not 0 < self.trace.statements_run < SHORT_CALL:
            return Located("")
        findings: list[TraceFinding] = []
        for case in witnesses_among(self.family):
            if not (right := self.known.right_values(case)):
                continue
            outcome, trace = (
                (self.example.outcome, self.trace)
                if case is self.example.case
                else self.probe.trace(case)
            )
            if not self._fails(case, outcome):
                continue
            evidence = Evidence(
                Trial(case, outcome), trace, right, self._wrong_values(case, outcome)
            )
            findings.append(
                locate(evidence, self.task.variables or self.task.answer, self.other_tasks)
            )
            if not any(findings[-1]):
                break
        if len(findings) < min(2, len(witnesses_among(self.family))) or not findings:
            return Located("")
        finding = functools.reduce(TraceFinding.shared_with, findings)
        mistake = finding.first_wrong[2] if finding.first_wrong else None
        if mistake is None or self.verdict.mistakes:
            return worded(finding, self.at)
        if not mistake:  # several mistakes give that value
            return worded(TraceFinding(last_right=finding.last_right), self.at)
        return worded(finding, self.at, self.known.messages[mistake])

    def _wrong_values(self, case: Case, outcome: Outcome) -> dict[str, list[np.ndarray]]:
        """Return the wrong intermediate values to look for in the trace, by mistake id.

        These belong to the mistakes already diagnosed. If there are none, they belong to the
        mistakes that can be diagnosed from one variable.
        """
        found: dict[str, list[np.ndarray]] = defaultdict(list)
        if not self.verdict.mistakes:
            for form in self.known.forms:
                if form.ids[0] in self.known.shown_by_variables:
                    found[form.ids[0]] += form.wrong_values(case)[:1]
            return found
        forms = [form for form in self.known.forms if form.ids[0] in self.verdict.mistakes]
        exact = [form for form in forms if same_output(self.task, outcome.value, form.output(case))]
        for form in exact or forms:
            found[form.ids[0]] += form.wrong_values(case)
        return found

    def _fails(self, case: Case, outcome: Outcome) -> bool:
        self._outcomes.setdefault(case, outcome)
        self._has_stalled |= bool(outcome.fault and outcome.fault.is_final)
        return not outcome.fault and not is_right(self.task, Trial(case, outcome))

    @functools.cached_property
    def _witnesses(self) -> list[Trial]:
        """Return up to two larger cases that the student's function also gets wrong."""
        middle = witnesses_among(self.family) if self.task.cases > 1 else []
        larger = self.family[self.family.index(middle[-1]) + 1 :] if middle else []
        found: list[Trial] = []
        for case in [*middle, *larger[: 4 if self.example.case.family == GENERAL else 0]]:
            if case is not self.example.case and len(found) < 2 and not self._has_stalled:
                outcome = self._outcomes.get(case) or self.probe.call(case.args)
                if self._fails(case, outcome):
                    found.append(Trial(case, outcome))
        return found

    def _declared_facts(self) -> Iterator[str]:
        """Yield the sentences from `Answer.facts` that also hold on the larger failing cases.

        The numbers in a sentence are ignored in this comparison. The check keeps a coincidence in
        one small example from being reported.
        """
        answer = self.task.answer
        for sentence in answer.facts(self.example.case, self.example.outcome.value):
            others = [answer.facts(case, outcome.value) for case, outcome in self._witnesses]
            claim = without_figures(sentence)
            if all(claim in map(without_figures, facts) for facts in others):
                yield _about_the_example(sentence)

    def _measurements(self) -> Iterator[str]:
        if not self._witnesses and self.task.cases > 1:
            return
        trials = [self.example, *self._witnesses]
        for each in observations(self.task.answer, trials, self.known.parameters):
            is_new = each.with_figures not in self.verdict.message
            # The message comes from many more cases. A fact may add figures, but no other claim.
            if (
                each.relation
                and is_new
                and (self.verdict.mistakes or each.sentence in self.verdict.message)
            ):
                yield each.with_figures

    def _unused_arguments(self) -> Iterator[str]:
        # If any value with some property is right, an argument such as a seed may be unneeded.
        if not isinstance(self.task.answer, ByProperty):
            given = len(self.example.case.args)
            if names := [f"`{name}`" for index, name in self.trace.unused.items() if index < given]:
                yield f"Your function never uses {' or '.join(names)}."

    def _randomness(self) -> Iterator[str]:
        case, outcome = self.example
        # A task with only one case is slow, and its result is usually meant to be random.
        if self.task.cases == 1 or self._has_stalled or has_nan_or_infinity(outcome.value):
            return
        again = self._call(case.args)
        same = self.task.answer.same
        is_comparable = not again.fault and same(outcome.value, outcome.value)
        if is_comparable and not same(again.value, outcome.value):
            yield "Two calls with the same input give different results."

    def _broken_properties(self) -> Iterator[str]:
        """Yield the task's clues and properties that fail in the same way on two inputs."""
        if self.task.inputs is None or self.example.case.family != GENERAL:
            return
        # A worked example need not meet what a property assumes of its inputs.
        drawn = [self.task.inputs(np.random.default_rng(0), size) for size in PROPERTY_SIZES]
        for check in [*self.task.clues, *self.task.properties]:
            sentences = []
            for args in drawn:
                if self._has_stalled:
                    return
                found = broken_property([check], self.known.axes(), self._call, args)
                faults = [o.fault for _, o in found.calls if o.fault] if found else []
                if found is None or faults or found.is_unusable:
                    break
                sentences.append(found.sentence)
            if len(sentences) == len(drawn) and len(set(map(without_figures, sentences))) == 1:
                yield sentences[0]


def _about_the_example(sentence: str) -> str:
    first = sentence.partition(" ")[0]
    is_a_word = first == "A" or (len(first) > 1 and first[1:].islower())
    return ON_THE_EXAMPLE + (sentence[0].lower() + sentence[1:] if is_a_word else sentence)
