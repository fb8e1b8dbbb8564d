"""Choose one of a student's functions, and generate quiz questions about it.

The correct answers are found by running the function.
"""

import ast
import functools
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from eigencheck.tasks.case import Args, Case
from eigencheck.tasks.display import show_arguments
from eigencheck.tasks.plain import to_plain
from eigencheck.tasks.task import Task
from eigenlings.container.open_judge import AnyJudge
from eigenlings.content.cases import worked_examples
from eigenlings.content.curriculum import Curriculum
from eigenlings.intake.submission import Submission
from eigenlings.marks.results import Result
from eigenlings.quiz.excerpt import BareFunction, excerpt_of
from eigenlings.quiz.line_changes import LineChange, changes_to
from eigenlings.quiz.runs import QuizRun, QuizValue, Seen, run_forms
from eigenlings.quiz.watching import UNSET_ARRAYS, Watch, called_name, hard_lines, watched

MOST_LINES = 20  # of the function and its arguments together, so that a quiz fits on one page
_MOST_NUMBERS = 6  # in a value that a student is to write down
_CHANGES_TRIED = 8
_FUNCTIONS_TRIED = 6


@dataclass(frozen=True)
class VariableQuestion:
    asks_for: str  # "shape" or "value"
    watch: Watch
    repeats: bool  # whether its line runs more than once
    answer: str


@dataclass(frozen=True)
class ChangeQuestion:
    change: LineChange
    before: str
    answer: str


@dataclass(frozen=True)
class CodeQuiz:
    task: Task
    excerpt: BareFunction
    arguments: str
    arrays: list[str]  # the arguments that are numpy arrays
    variables: list[VariableQuestion]
    change: ChangeQuestion | None

    @property
    def completeness(self) -> tuple[bool, int]:
        return bool(self.variables and self.change), len(self.variables) + bool(self.change)


def code_quiz(
    judge: AnyJudge, submission: Submission, result: Result, rng: random.Random
) -> CodeQuiz | None:
    """Return questions on one of the student's passing functions, or None if none is suitable."""
    quizzes = []
    for task, excerpt, case in _candidates(judge, submission, result, rng)[:_FUNCTIONS_TRIED]:
        if quiz := _quiz_on(judge, submission, task, excerpt, case, rng):
            quizzes.append(quiz)
            if quiz.completeness == (True, 3):
                break
    return max(quizzes, key=lambda quiz: quiz.completeness, default=None)


def _candidates(
    judge: AnyJudge, submission: Submission, result: Result, rng: random.Random
) -> list[tuple[Task, BareFunction, Case]]:
    """Return the suitable functions in random order, with those that are easy on paper first."""
    passed = {t.id for t in result.tasks if t.status == "passed" and not (t.stand_ins or t.doubt)}
    found = []
    for task in judge.assignment.tasks:
        if task.id in passed and (source := submission.sources.get(task.module)):
            excerpt = excerpt_of(source.text, task.function)
            case = _tiny_case(judge.assignment.curriculum, task)
            if excerpt and case and excerpt.printed_lines + _lines_of(case) <= MOST_LINES:
                found.append((task, excerpt, case))
    rng.shuffle(found)
    return sorted(found, key=lambda each: bool(hard_lines(each[1])))


@functools.cache
def _tiny_case(curriculum: Curriculum, task: Task) -> Case | None:
    """Return the docstring's shortest example, which is small enough to compute by hand."""
    examples = worked_examples(curriculum, task) if task.has_cases else []
    return min(examples, key=_lines_of, default=None)


def _lines_of(case: Case) -> float:
    """Return how many lines a case's arguments take, or infinity if they cannot be shown whole."""
    shown = show_arguments(map(str, range(len(case.args))), case.args)
    return math.inf if "..." in shown else shown.count("\n") + 1


def _quiz_on(
    judge: AnyJudge,
    submission: Submission,
    task: Task,
    excerpt: BareFunction,
    case: Case,
    rng: random.Random,
) -> CodeQuiz | None:
    parameters = [each.arg for each in [*excerpt.tree.args.posonlyargs, *excerpt.tree.args.args]]
    if len(parameters) < len(case.args):
        return None
    text, watches = watched(excerpt)
    calls = [called_name(node) for node in ast.walk(excerpt.tree) if isinstance(node, ast.Call)]
    # After a change, part of an array from np.empty could keep whatever was in memory.
    changes = [] if UNSET_ARRAYS & {*calls} else changes_to(excerpt)
    changes = rng.sample(changes, min(len(changes), _CHANGES_TRIED))
    texts = [excerpt.text, text, *(change.text for change in changes)]
    plain, observed, *changed = run_forms(judge, submission, task, texts, case.args)
    if not (plain and observed and plain.result and observed.result == plain.result):
        return None
    if not task.answer.accepts(case, to_plain(_as_python(plain.result))):
        return None  # the tests passed with a different definition of this function
    seen = [(watch, each) for watch, each in zip(watches, observed.watches, strict=False) if each]
    variables = list(_variable_questions(excerpt, seen, case.args, plain.result, rng))
    change = _change_question(plain.result, list(zip(changes, changed, strict=True)))
    if not (variables or change):
        return None
    given = dict(zip(parameters, case.args, strict=False))
    arrays = [name for name, value in given.items() if isinstance(value, np.ndarray)]
    return CodeQuiz(task, excerpt, show_arguments(given, case.args), arrays, variables, change)


def _variable_questions(
    excerpt: BareFunction,
    seen: list[tuple[Watch, Seen]],
    args: Args,
    result: QuizValue,
    rng: random.Random,
) -> Iterator[VariableQuestion]:
    """Yield up to two questions: one about an array's shape, and one about a variable's value.

    They come in the same order as the lines of code that they ask about.
    """
    first_hard = min(hard_lines(excerpt), default=len(excerpt.lines) + 1)
    given = [
        np.ravel(each).tolist() for each in map(to_plain, args) if isinstance(each, np.ndarray)
    ]
    values = [
        (watch, each)
        for watch, each in seen
        if watch.last_line < first_hard
        and _is_round(each.first)
        # Skip values that equal an argument or the result, which the student has seen, and values
        # that are all zeros.
        and each.first.numbers not in [*given, result.numbers]
        and any(each.first.numbers or [])
    ]
    # Prefer late values, because computing them takes more of the function.
    chosen = {"value": rng.choice(values[-3:])} if values else {}
    asked = [watch.source for watch, _ in chosen.values()]
    shapes = [(w, each) for w, each in seen if each.first.kind == "array" and w.source not in asked]
    new = [pair for pair in shapes if pair[1].first.entries not in given]
    if shapes:
        chosen["shape"] = rng.choice(new or shapes)
    for kind, (watch, each) in sorted(chosen.items(), key=lambda item: seen.index(item[1])):
        answer = str(each.first if kind == "value" else each.first.shape)
        yield VariableQuestion(kind, watch, each.times > 1, answer)


def _change_question(
    before: QuizValue, runs: list[tuple[LineChange, QuizRun | None]]
) -> ChangeQuestion | None:
    """Return a question on the change whose effect is easiest to work out on paper."""
    ranked = []
    for change, run in runs:
        if run and run.error:
            answer = f"It raises {run.error}: {run.message}"
            ranked.append((1, ChangeQuestion(change, str(before), answer)))
        elif run and (after := run.result) and _differs(before, after):
            ease = 0 if _is_round(after) else 1 if after.layout != before.layout else 2
            ranked.append((ease, ChangeQuestion(change, str(before), f"It returns {after}")))
    return min(ranked, key=lambda pair: pair[0])[1] if ranked else None


def _differs(before: QuizValue, after: QuizValue) -> bool:
    if before.numbers is None or after.numbers is None:
        return False
    if not np.all(np.abs(after.numbers) < 1e6):  # also NaN: rounding errors may decide these
        return False
    return after.layout != before.layout or not np.allclose(before.numbers, after.numbers, 1e-3)


def _is_round(value: QuizValue) -> bool:
    numbers = np.array(value.numbers or [])
    is_small = 0 < numbers.size <= _MOST_NUMBERS and bool(np.all(np.abs(numbers) < 1e4))
    return is_small and np.allclose(numbers, numbers.round(2), rtol=0, atol=1e-9)


def _as_python(value: QuizValue) -> object:
    if value.kind in ("list", "tuple"):
        return tuple(map(_as_python, value.parts))
    if value.entries is None:
        return None
    return np.array(value.entries, dtype=bool if value.truth else float).reshape(value.shape)[()]
