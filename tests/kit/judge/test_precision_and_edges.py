"""Marks at the margins: single precision is right, and a miss at an edge earns a part."""

import numpy as np
import pytest
from support.the_kit import curriculum

from eigencheck.diagnosis.verdict import assess
from eigencheck.tasks.answer import Answer
from eigencheck.tasks.case import Case, Outcome
from eigencheck.tasks.plain import to_plain
from eigenlings.content import cases
from eigenlings.content.mistakes import known_mistakes

TASKS = {task.function: task for task in curriculum.tasks_in(curriculum.core)}


def verdict_on(name, function, seed=0):
    task = TASKS[name]
    return assess(
        task,
        cases.scored_cases(curriculum, task, seed),
        known_mistakes(curriculum, task),
        lambda batch: [Outcome(cases.output_of(function, case)) for case in batch],
    )


def single(value):
    return value.astype(np.float32) if getattr(value, "dtype", None) == np.float64 else value


@pytest.mark.parametrize("name", [name for name in TASKS if name != "optimize_map"])
def test_single_precision_passes_the_cases_and_the_properties(name):
    task = TASKS[name]

    def rough(*args):
        return to_plain(curriculum.reference(task)(*map(single, args)))

    assert verdict_on(name, rough).share == 1
    for size in (0, 0.5, 1):
        args = task.inputs(np.random.default_rng(0), size)
        assert [check for check in task.properties if not check(rough, *args)] == []


@np.errstate(invalid="ignore")
def test_nan_is_not_infinity():
    infinite = Case((), np.array([1.0, np.inf]))
    assert Answer().accepts(infinite, np.array([1.0, np.inf]))
    for wrong in ([1.0, np.nan], [1.0, -np.inf], [2.0, np.inf]):
        assert not Answer().accepts(infinite, np.array(wrong))


def test_a_search_that_fails_only_for_large_distances_earns_most_of_its_points():
    def search(distances, perplexity):
        if distances.max() > 27:
            return 0.7
        return curriculum.reference(TASKS["sigma_for_perplexity"])(distances, perplexity)

    verdict = verdict_on("sigma_for_perplexity", search)
    assert verdict.share == 0.75 and "large distances" in verdict.message


GUARDS = {
    "on the total": lambda w, guard: w / (w.sum() + guard),
    "under the total": lambda w, guard: w / max(w.sum(), guard),
    "on each weight": lambda w, guard: (w + guard) / (w + guard).sum(),
    "under each weight": lambda w, guard: w.clip(guard) / w.clip(guard).sum(),
}


@pytest.mark.parametrize("where", GUARDS)
def test_a_guard_is_right_until_it_swamps_the_weights(where):
    def guarded(guard):
        return lambda d, sigma: GUARDS[where](np.exp(-(d**2) / (2 * sigma**2)), guard)

    assert verdict_on("conditional_probabilities", guarded(1e-12)).share == 1
    swamped = verdict_on("conditional_probabilities", guarded(1e-8))
    # On each weight, it also lifts a very distant neighbour's, which is a second edge family.
    assert swamped.share == (0.5 if "each" in where else 0.75)
    assert "guard-swamps-the-weights" in swamped.mistakes


def test_a_floor_under_the_probabilities_is_right_only_if_it_is_tiny():
    def floored(floor):
        right = curriculum.reference(TASKS["conditional_probabilities"])
        return verdict_on("conditional_probabilities", lambda *args: right(*args).clip(floor))

    assert (floored(1e-12).share, floored(1e-7).share) == (1, 0.75)


@pytest.mark.parametrize(
    ("start", "says"), [(None, "same seed give different"), (42, "Another seed gives exactly")]
)
def test_a_map_that_ignores_its_seed_earns_half(start, says):
    descend = curriculum.reference(TASKS["optimize_map"])
    verdict = verdict_on("optimize_map", lambda P, seed: descend(P, start))
    assert (verdict.share, verdict.mistake) == (0.5, "seed-ignored") and says in verdict.message
