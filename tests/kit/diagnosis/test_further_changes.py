"""A mistake is still named after a further change, and another convention is described."""

import numpy as np
import pytest
from support.the_kit import curriculum

from eigencheck.diagnosis.catalogue import MistakeForm
from eigencheck.diagnosis.conventions import other_convention
from eigencheck.diagnosis.properties import broken_property
from eigencheck.diagnosis.resemblance import resemblance
from eigencheck.diagnosis.verdict import assess
from eigencheck.selfcheck.recording import Recording
from eigencheck.tasks.case import GENERAL, Case, Outcome
from eigenlings.content import cases, mistakes

TASKS = {task.function: task for task in curriculum.tasks_in(curriculum.modules[:11])}


def right(name, *args):
    return curriculum.reference(TASKS[name])(*args)


def caller(function):
    return lambda args: Outcome(cases.output_of(function, Case(args, None)))


def verdicts(name, function):
    """Give the judge's verdict and the self-check's."""
    task, call = TASKS[name], caller(function)
    recorded = Recording.from_bytes(mistakes.recording(curriculum, task))
    scored = cases.scored_cases(curriculum, task, 0), mistakes.known_mistakes(curriculum, task)
    for drawn, known in [scored, (recorded.cases, recorded.mistakes)]:
        yield assess(task, drawn, known, lambda some: [call(case.args) for case in some])


def mean_square(A, B):
    return np.mean((A - B) ** 2)


def over_n(X):
    return (X - X.mean(axis=0)) / X.std(axis=0)


@pytest.mark.parametrize(
    ("name", "function", "named", "remark"),
    [
        ("rmse", lambda A, B: round(mean_square(A, B), 2), ["no-root"], "rounded"),
        ("rmse", lambda A, B: mean_square(A, B) / 255, ["no-root"], "wrong factor"),
        ("standardize", lambda X: over_n(X).T, ["divides-by-n"], "transposed"),
        ("standardize", lambda X: (X.mean(axis=0), over_n(X)), ["divides-by-n"], "more values"),
        # With nothing known behind the change, no mistake is made up.
        ("rmse", lambda A, B: round(right("rmse", A, B), 2), [], "rounded"),
        ("rmse", lambda A, B: right("rmse", A, B) / 255, [], "times a constant"),
        ("pca_eig", lambda X: (np.tanh(X[0] / 9), right("pca_eig", X)[1]), [], "not right"),
        ("standardize", lambda X: np.tanh(over_n(X)), [], "not right"),
    ],
)
def test_a_mistake_is_named_beside_a_further_change(name, function, named, remark):
    for verdict in verdicts(name, function):
        assert list(verdict.mistakes) == named and remark in verdict.message
        assert not verdict.explained


def test_a_mistake_that_gives_a_constant_resembles_nothing():
    task = TASKS["standardize"]
    seen = [(case, np.tanh(case.expected)) for case in cases.scored_cases(curriculum, task, 0)]
    constant = MistakeForm(("all-ones",), lambda case: np.ones_like(case.expected))
    assert resemblance(task, [constant], seen).ids == ()


@pytest.mark.parametrize(
    ("name", "function", "says"),
    [
        (
            "components_for_variance",
            lambda values, percent: right("components_for_variance", values, percent / 100),
            "right results if it is given `threshold` as a percentage",
        ),
        (
            "reconstruct",
            lambda Z, mean, W: Z @ W + mean,
            "right results if it is given `W` transposed",
        ),
        ("reconstruct", lambda Z, mean, W: Z @ W, "is left: You do not add the mean"),
        ("denoise", lambda a, b, k: right("denoise", b, a, k), "each other's place"),
        ("kaiser_count", lambda values: np.sum(values > 1.1), None),
    ],
)
def test_another_convention_is_described_only_if_it_explains_every_case(name, function, says):
    task = TASKS[name]
    general = [case for case in cases.scored_cases(curriculum, task, 0) if case.family == GENERAL]
    known = mistakes.known_mistakes(curriculum, task)
    found = other_convention(task, known, general, caller(function))
    assert says in found if says else found is None


@pytest.mark.parametrize("name", [name for name, task in TASKS.items() if task.clues])
def test_every_clue_holds_for_the_solution(name):
    task = TASKS[name]
    axes, call = (
        mistakes.known_mistakes(curriculum, task).axes(),
        caller(curriculum.reference(task)),
    )
    for size in (0.3, 0.6):
        args = task.inputs(np.random.default_rng(0), size)
        assert broken_property(task.clues, axes, call, args) is None


GUARDED = {
    "added to the variance": ("whiten", lambda g: lambda Z, v: Z / np.sqrt(v + g)),
    "added to its root": ("whiten", lambda g: lambda Z, v: Z / (np.sqrt(v) + g)),
    "under the variance": ("whiten", lambda g: lambda Z, v: np.float32(Z / np.sqrt(v.clip(g)))),
    "added to p and q": (
        "kl_divergence",
        lambda g: lambda P, Q: np.sum(P * np.log((P + g) / (Q + g))),
    ),
    "under q": ("kl_divergence", lambda g: lambda P, Q: right("kl_divergence", P, Q.clip(g))),
}


@pytest.mark.parametrize("guard", GUARDED)
def test_tiny_values_show_a_large_guard_and_not_an_allowed_one(guard):
    name, guarded = GUARDED[guard]
    assert all(verdict.share == 1 for verdict in verdicts(name, guarded(1e-12)))
    for verdict in verdicts(name, guarded(1e-8)):
        assert verdict.share < 1 and "guard" in verdict.mistake
