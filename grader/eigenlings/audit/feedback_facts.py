"""Check on fresh cases that the facts stated in the feedback on wrong code are true.

Each generated mistake is diagnosed twice: once as a known mistake, and once with no known mistakes,
so that the feedback relies only on measurements. The generated source shows which lines are wrong,
so the line that the feedback points to is checked too.
"""

import ast
import itertools
import linecache
import random
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from eigencheck.diagnosis.catalogue import Catalogue
from eigencheck.diagnosis.conventions import other_convention
from eigencheck.diagnosis.facts import ON_THE_EXAMPLE, Facts, Inquiry, without_figures
from eigencheck.diagnosis.observations import observations
from eigencheck.diagnosis.properties import broken_property
from eigencheck.diagnosis.trace import Trace, read_trace
from eigencheck.diagnosis.tracer import Tracer
from eigencheck.diagnosis.verdict import Verdict, assess, is_right
from eigencheck.runtime.program import Program
from eigencheck.tasks.by_hand import BanWatcher
from eigencheck.tasks.case import Args, Case, Outcome, Trial
from eigencheck.tasks.task import Task
from eigenlings.audit.finding import Finding
from eigenlings.content import cases, generated
from eigenlings.content.assignment import Assignment
from eigenlings.content.curriculum import Curriculum
from eigenlings.content.mistakes import known_mistakes
from eigenlings.text.printable import counted

_SEED, _FRESH_SEED = 0, 1
_STATEMENTS_WATCHED = 2000
_MORE_INPUTS = 45  # extra inputs on which a property is tested, after the fresh cases


class _Exam(NamedTuple):
    task: Task
    known: Catalogue
    scored: list[Case]
    shown: list[Case]
    fresh: list[Case]


class _Answer:
    """One generated implementation. It is trusted curriculum code, so it runs in this process."""

    def __init__(self, task: Task, text: str) -> None:
        self._task, self.text = task, text
        sources = generated.as_sources({task.module: text})
        self.program, origin = Program(sources), sources[task.module].origin
        linecache.cache[origin] = (len(text), None, text.splitlines(True), origin)

    def run(self, batch: Sequence[Case]) -> list[Outcome]:
        return [self.call(case.args) for case in batch]

    def call(self, args: Args) -> Outcome:
        return self.program.call(self._task.module, self._task.function, args, [])

    def trace(self, case: Case) -> tuple[Outcome, Trace]:
        tracer = Tracer(self.program.is_students, _STATEMENTS_WATCHED)
        watch, task = BanWatcher([], self.program.is_students), self._task
        [outcome] = self.program.call_each(task.module, task.function, [case.args], watch, tracer)
        return outcome, read_trace(tracer.report())


def check(assignment: Assignment, samples: int) -> Finding:
    """Diagnose up to `samples` single mistakes of each task, and half as many pairs."""
    curriculum, stated, answers, problems = assignment.curriculum, 0, 0, list[str]()
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        for task in assignment.tasks:
            if task.function not in curriculum.hidden_half(task.module).steps_of:
                continue
            exam = _exam(curriculum, task)
            for wrong in _wrong_answers(curriculum, task, samples):
                checked = list(_checked_facts(curriculum, exam, wrong))
                stated, answers = stated + len(checked), answers + 1
                problems += [
                    f'{task.id}, {wrong.label}: the feedback says "{fact}", which is false'
                    for fact, is_true in checked
                    if not is_true
                ]
    facts = f"{counted(stated, 'fact')} checked, {len(problems) or 'none'} false"
    subject = f"feedback on {counted(answers, 'wrong answer')}"
    return Finding(f"{subject}: {facts if stated else 'no facts to check'}", problems)


def _exam(curriculum: Curriculum, task: Task) -> _Exam:
    scored = cases.scored_cases(curriculum, task, _SEED)
    shown = cases.throwaway_cases(curriculum, task, _SEED, scored)
    fresh = cases.scored_cases(curriculum, task, _FRESH_SEED)
    return _Exam(task, known_mistakes(curriculum, task), scored, shown, fresh)


def _wrong_answers(curriculum: Curriculum, task: Task, count: int) -> list[generated.WrongAnswer]:
    choices = curriculum.hidden_half(task.module).steps_of[task.function].choices
    pairs = [(a, b) for a in choices for b in choices if a.step < b.step]
    rng = random.Random(task.id)
    chosen = [
        *([choice] for choice in rng.sample(choices, min(count, len(choices)))),
        *rng.sample(pairs, min(count // 2, len(pairs))),
    ]
    return [generated.composed(task, each) for each in chosen]


def _checked_facts(
    curriculum: Curriculum, exam: _Exam, wrong: generated.WrongAnswer
) -> Iterator[tuple[str, bool]]:
    """Yield each fact in the feedback on the `wrong` implementation, and whether it is true."""
    task = exam.task
    answer = _Answer(task, generated.module_text(curriculum, task.module, {task.function: wrong}))
    right = generated.module_text(
        curriculum, task.module, {task.function: generated.composed(task, [])}
    )
    faulty_lines = _faulty_lines(answer.text, right, task.function)
    unknown = replace(exam.known, forms=(), combinations=lambda family: ())
    with answer.program.importable():
        answer.program.load(task.module)
        for judged, known in [(task, exam.known), (replace(task, symptoms={}), unknown)]:
            verdict = assess(judged, exam.scored, known, answer.run)
            if not (verdict.failure and (facts := _facts(exam, known, verdict, answer))):
                continue
            family = [case for case in exam.fresh if case.family == verdict.failure.case.family]
            trials = map(Trial, family, answer.run(family))
            failures = [t for t in trials if not t.outcome.fault and not is_right(task, t)]
            for sentence in facts.sentences:
                if sentence == facts.where.sentence:
                    yield sentence, _is_well_placed(facts, faulty_lines)
                elif failures and not verdict.fault:
                    yield sentence, _holds(sentence, exam._replace(known=known), answer, failures)


def _facts(exam: _Exam, known: Catalogue, verdict: Verdict, answer: _Answer) -> Facts | None:
    assert verdict.failure
    family = [case for case in exam.shown if case.family == verdict.failure.case.family]
    for case in family:
        outcome, trace = answer.trace(case)
        if not is_right(exam.task, example := Trial(case, outcome)):
            if outcome.fault and not verdict.fault:
                continue  # the facts would be about that error, which fresh cases do not give
            inquiry = Inquiry(
                exam.task,
                known,
                verdict,
                example,
                trace,
                family,
                answer,
                lambda p: f"line {p.line}",
            )
            return inquiry.facts()
    return None


def _faulty_lines(wrong: str, right: str, function: str) -> set[int]:
    """Return the lines of the generated code that the feedback may correctly point to."""
    mine, other = (
        next(node for node in ast.parse(text).body if getattr(node, "name", "") == function)
        for text in (wrong, right)
    )
    helpers = {getattr(node, "name", ""): node for node in ast.parse(wrong).body}
    found: set[int] = set()
    for statement, original in zip(_simple(mine), _simple(other), strict=True):
        if ast.dump(statement) == ast.dump(original):
            continue
        # A line that only passes a value on has omitted a step. The error shows where the value is
        # used, so the later lines are accepted too.
        is_idle = _computes_nothing(getattr(statement, "value", statement))
        found.update(range(statement.lineno, _last_line(mine if is_idle else statement) + 1))
        for name in (node.id for node in ast.walk(statement) if isinstance(node, ast.Name)):
            if name in helpers:
                found.update(range(helpers[name].lineno, _last_line(helpers[name]) + 1))
    return found


def _simple(function: ast.stmt) -> list[ast.stmt]:
    statements = (node for node in ast.walk(function) if isinstance(node, ast.stmt))
    return [node for node in statements if not hasattr(node, "body")]


def _last_line(node: ast.stmt) -> int:
    return node.end_lineno or node.lineno


def _computes_nothing(value: ast.AST) -> bool:
    if isinstance(value, ast.Call) and ast.unparse(value.func) == "len":
        return True
    plain = (ast.Name, ast.Constant, ast.Tuple, ast.expr_context)
    return all(isinstance(node, plain) for node in ast.walk(value))


def _is_well_placed(facts: Facts, faulty_lines: set[int]) -> bool:
    place = facts.where.place
    # NaN is reported where it appears, which may be well after its cause.
    if place is None or "first appears" in facts.where.sentence:
        return True
    if facts.where.right_so_far:
        return place.line < max(faulty_lines)
    return place.line in faulty_lines


def _fresh_inputs(task: Task) -> Iterator[Args]:
    rng = np.random.default_rng(_FRESH_SEED)
    if task.inputs:
        yield from (task.inputs(rng, float(size)) for size in np.linspace(0, 1, _MORE_INPUTS))


def _holds(sentence: str, exam: _Exam, answer: _Answer, failures: Sequence[Trial]) -> bool:
    """Return whether a measured fact also holds on the fresh cases that the answer gets wrong."""
    task, known = exam.task, exam.known
    claim = without_figures(sentence)
    if sentence.startswith(ON_THE_EXAMPLE):
        # The sentence describes only the example, but it must also hold for some fresh case.
        again = (fact for case, got in failures for fact in task.answer.facts(case, got.value))
        return any(
            without_figures(ON_THE_EXAMPLE + fact).lower() == claim.lower() for fact in again
        )
    for each in observations(task.answer, failures, known.parameters):
        is_about_the_example = "example below" in sentence
        if each.with_figures == sentence or (
            is_about_the_example and without_figures(each.with_figures) == claim
        ):
            return True
    for check in [*task.clues, *task.properties]:
        rule = " ".join((check.__doc__ or "").split()).rstrip(".")
        if rule and rule in sentence:
            # One input is enough to break a rule, and a few cases may not include such an input.
            inputs = itertools.chain((case.args for case, _ in failures), _fresh_inputs(task))
            return any(broken_property([check], known.axes(), answer.call, each) for each in inputs)
    if "never uses" in sentence:
        unused = [index for index, name in enumerate(known.parameters) if f"`{name}`" in sentence]
        for case, outcome in failures:
            args = tuple(None if index in unused else arg for index, arg in enumerate(case.args))
            if repr(answer.call(args).value) != repr(outcome.value):
                return False
        return True
    general = [case for case in exam.fresh if case.family == failures[0].case.family]
    return sentence == other_convention(task, known, general, answer.call)
