"""The checks of ex6_choosing_k."""

import numpy as np
from near_misses import Check, near, unchanged
from pca_answers import Directions

from eigencheck.authoring import Answer, Broken, Case, Task, between
from eigencheck.tasks.answer import Parts
from eigencheck.tasks.case import Args
from eigencheck.tasks.plain import Plain
from eigencheck.tasks.task import Property

STEADY = "a best k that scores the same in every fold"

Folds = list[tuple[np.ndarray, np.ndarray]]


class ChosenK(Answer):
    """`expected` holds the right k, and then the bar that a mean score has to reach."""

    def accepts(self, case: Case, got: Plain) -> bool:
        return self.same(got, np.array(case.expected[0]))

    def facts(self, case: Case, got: Plain) -> list[str]:
        (ks, scores), (k, bar) = case.args, case.expected
        chosen = [each for each in ks if self.same(got, np.array(float(each)))]
        if not chosen:
            return []
        reached = {each: scores[ks.index(each)].mean() for each in (chosen[0], k)}
        facts = [
            f"A k qualifies if its mean score is at least {bar:.4g}. The smallest that does is "
            f"{k:g}, with {reached[k]:.4g}. You return {chosen[0]}, with {reached[chosen[0]]:.4g}."
        ]
        if chosen[0] > k:
            return [*facts, "A smaller k than yours also qualifies."]
        return [*facts, "Your k does not qualify."]

    def parts(self, case: Case, got: Plain) -> Parts:
        return {"the result": (got, np.array(case.expected[0]))}

    def describe(self, case: Case) -> str:
        return f"{case.expected[0]:g}"


def labelled_batches(rng: np.random.Generator, size: float) -> Args:
    """Four overlapping classes, so that votes are close and often tied.

    Each fold tests a batch that is stretched along a direction of its own. A PCA that has seen
    the test rows therefore finds other components, and gets other scores.
    """
    n, d = between(81, 160, size), between(5, 7, size)
    fold_count, k_count = (3, 2) if size > 0.5 else (2, 3)
    y = rng.permutation(n) % 4
    batch = rng.permutation(n) % fold_count
    X = rng.normal(size=(n, d)) + 0.9 * rng.normal(size=(4, d))[y]
    X *= rng.permutation(np.geomspace(0.6, 2.5, d))
    directions = np.linalg.qr(rng.normal(size=(d, d)))[0]
    X += (5 * rng.normal(size=(n, 1)) + 2) * directions[batch] + rng.uniform(-9, 9, d)
    ks = sorted(rng.choice(np.arange(2, d), k_count, replace=False).tolist())
    folds = [(np.flatnonzero(batch != b), np.flatnonzero(batch == b)) for b in range(fold_count)]
    if size == 1:  # not every row that is left out of the test rows is a training row
        folds = [(train[: len(train) // 2], test) for train, test in folds]
    return X.round(3), y, ks, folds


def increasing_ks(rng: np.random.Generator, count: int) -> list[int]:
    """No k is its own position, counted from 0 or from 1."""
    return (1 + np.cumsum(rng.integers(1, 8, count))).tolist()


def score_table(rng: np.random.Generator, size: float) -> Args:
    """Means lie 0.74 or less, or 1.12 or more, of the best k's deviation below the best mean.

    Dividing by n or by n - 1 then gives the same k.
    """
    rows, columns = between(7, 10, size), int(rng.integers(3, 8))
    close = int(rng.integers(2, rows - 3))
    best = int(rng.integers(close + 2, rows))
    gaps = np.where(rng.random(rows) < 0.7, rng.uniform(0.1, 0.4, rows), rng.uniform(1.2, 2, rows))
    gaps[:close] = 0.72 + np.cumsum(rng.uniform(0.4, rng.choice([0.45, 1.1]), close))[::-1]
    # As in real tables, the first k is far behind: the spread across ks is no spread of folds.
    gaps[0] = rng.uniform(8, 13)
    gaps[close], gaps[best] = rng.uniform(0.62, 0.74), 0
    spreads = rng.choice([0.2, 0.4, 0.6] if rng.random() < 0.5 else [0.4, 1.9, 2.5], rows)
    spreads[best] = 1
    noise = rng.normal(size=(rows, columns))
    noise = (noise - noise.mean(axis=1, keepdims=True)) / noise.std(axis=1, ddof=1, keepdims=True)
    deviations = spreads[:, None] * noise - gaps[:, None]
    # A margin that is taken as a fraction of the mean is too narrow near 0.6. It is wide enough
    # at 0.8, which tells it from the standard error.
    scores = (rng.uniform(0.58, 0.7) if size else 0.8) + rng.uniform(0.02, 0.03) * deviations
    return increasing_ks(rng, rows), scores.round(3)


def clear_winner(rng: np.random.Generator, size: float) -> Args:
    """The best k, first at size 0 and last at size 1, is far ahead of the rest."""
    rows = between(5, 8, size)
    scores = rng.uniform(0.5, 0.7, (rows, 4))
    scores[between(0, rows - 1, size)] = rng.permutation([0.85, 0.87, 0.88, 0.9])
    return increasing_ks(rng, rows), scores.round(2)


def first_is_close(rng: np.random.Generator, size: float) -> Args:
    ks, scores = clear_winner(rng, 0.3 + 0.7 * size)
    scores[0] = rng.permutation([0.85, 0.86, 0.87, 0.89])
    return ks, scores


def steady_winner(rng: np.random.Generator, size: float) -> Args:
    """The best k's score is exact in binary, so its mean is exact and its deviation is zero."""
    rows = between(5, 8, size)
    scores = rng.uniform(0.6, 0.85, (rows, 4)).round(2)
    scores[rng.integers(1, rows - 1)] = rng.choice([0.875, 0.9375, 1.0])
    return increasing_ks(rng, rows), scores


cv_accuracy = Task(
    id="ex6_choosing_k.cv_accuracy",
    points=5,
    inputs=labelled_batches,
    cases=2,
    needs=["ex3_pca.covariance", "ex3_pca.pca_eig", "ex3_pca.pca_svd", "ex3_pca.project"],
    variables=Directions(),
    hints=[
        "Treat a fold's test rows as future data that you do not have yet: nothing may be learned "
        "from them, not even a mean.",
        "Two things are fitted in each fold, the PCA and the classifier, and both see only the "
        "training rows. The test rows go through that same fitted PCA.",
        "For each k and fold: fit PCA, transform both sets of rows with it, fit 5 nearest "
        "neighbours on the training scores, and record the fraction of test labels that it gets "
        "right. scikit-learn's classifier already breaks ties as asked.",
    ],
)


@cv_accuracy.holds
def learns_nothing_from_test_rows(
    f: Property, X: np.ndarray, y: np.ndarray, ks: list[int], folds: Folds
) -> Check:
    """Changing rows that a fold neither trains on nor tests should leave its accuracy unchanged."""
    train, test = folds[0]
    moved = X.copy()
    moved[test[:5]] *= 100
    fewer = [(train, test[5:])] * len(folds)
    cause = "So something is fitted on more than the training rows"
    return unchanged(f(moved, y, ks, fewer), f(X, y, ks, fewer), cause)


@cv_accuracy.clue
def asks_five_neighbours(
    f: Property, X: np.ndarray, y: np.ndarray, ks: list[int], folds: Folds
) -> Check:
    """For rows on one line, an accuracy should be that of a vote among the 5 nearest rows."""
    # Scaling, leakage and the number of components change no neighbours on a line.
    places, labels = np.random.default_rng(0).normal(size=len(y)), y % 2
    wanted = []
    for train, test in folds:
        nearest = np.abs(places[test, None] - places[train]).argsort(axis=1)[:, :5]
        wanted.append(np.mean((labels[train][nearest].sum(axis=1) > 2) == labels[test]))
    got = f(np.outer(places, np.ones(X.shape[1])), labels, ks, folds)
    seen = "yours is {got}, not {wanted}. So look at your classifier, your folds and your score"
    return near(got, np.tile(wanted, (len(ks), 1)), seen)


one_sd_k = Task(
    id="ex6_choosing_k.one_sd_k",
    points=3,
    inputs=score_table,
    edges={
        "a table in which only the best k qualifies": clear_winner,
        "a table in which the smallest k is close enough": first_is_close,
        STEADY: steady_winner,
    },
    cases=25,  # a chosen k tells little of its cause
    answer=ChosenK(rtol=0),
    hints=[
        "Start by reducing each row of the table to one mean, and finding the best of them.",
        "All the ks are compared with a single threshold, and it comes from the best row alone: "
        "that row's mean and that row's standard deviation.",
        "Go through the ks from the smallest, and stop at the first whose mean reaches the "
        "threshold. Return that k, not its position.",
    ],
)


@one_sd_k.holds
def is_a_k_no_larger_than_the_best(f: Property, ks: list[int], scores: np.ndarray) -> Check:
    """The result should be a member of ks, and no larger than the best k."""
    chosen, allowed = float(f(ks, scores)), ks[: scores.mean(axis=1).argmax() + 1]
    return chosen in allowed or Broken(f"you return {chosen:g} where the best k is {allowed[-1]}")


@one_sd_k.holds
def ignores_the_unit_of_the_scores(f: Property, ks: list[int], scores: np.ndarray) -> Check:
    """Halving all the scores should leave the chosen k unchanged."""
    return near(f(ks, scores / 2), f(ks, scores), "yours goes from {wanted} to {got}")


@one_sd_k.symptom("bar-must-be-exceeded")
def finds_no_k_when_steady(case: Case, got: Plain) -> bool:
    """A search that finds nothing raises, returns None, or falls back on an end of ks."""
    ks = case.args[0]
    fell_back = any(one_sd_k.answer.same(got, np.array(float(k))) for k in (ks[0], ks[-1]))
    return case.family == STEADY and (fell_back or not isinstance(got, np.ndarray))
