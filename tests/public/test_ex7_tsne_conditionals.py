"""The checks of ex7_tsne_conditionals."""

from dataclasses import replace
from functools import partial

import numpy as np
from near_misses import ROUNDED_OR_GUARDED, Check, is_nearly_right, near, unchanged
from rules import MANIFOLD
from tsne_answers import (
    HUGE_SIGMA,
    ISOLATED,
    TIGHT,
    TINY_SIGMA,
    Conditionals,
    Joint,
    Sigma,
    perplexities,
    real_array,
)

from eigencheck.authoring import PARTLY, Broken, Case, Task, between
from eigencheck.tasks.case import GENERAL, Args
from eigencheck.tasks.plain import Plain
from eigencheck.tasks.task import Property

# scikit-learn's own search for the conditionals is compiled.
BY_HAND = (replace(MANIFOLD, compiled="_binary_search_perplexity"),)
SCALES = (0.1, 0.2, 0.5, 1, 2, 5, 10)
NAN_ADVICE = (
    "If sigma is far smaller than the distances, every weight underflows to 0, and 0 / 0 is NaN. 0 "
    "times the logarithm of 0 is also NaN."
)
# At perplexity 5, the first eight points are a cloud. The next four are isolated: their largest
# weights are about exp(-5.7), and their sigmas are spread evenly from 0.83 to 1.4. So a search
# that halves sigma, wherever it starts, comes near half of one of them. There a guard of 1e-8
# swamps the weights, and one of 1e-12 does not. The last point's weights total about 4e-9.
CLOUD_AND_OUTLIERS = np.array(
    [
        [0.19, -0.03, 0.36, -0.07],
        [-0.24, 0.22, 0.72, 0.16],
        [-0.37, -0.69, -0.38, -0.18],
        [-0.79, -0.14, -0.84, -0.05],
        [-0.26, -0.11, 0.23, 0.07],
        [-0.02, 0.59, -0.42, -0.13],
        [0.1, 0.09, -0.49, -0.24],
        [-0.19, 0.15, -0.59, -0.21],
        [2.78, -0.03, 0.06, 0.97],
        [-3.81, 0.02, 0.16, 0.95],
        [-0.04, 4.54, 0.0, -0.44],
        [-0.03, -5.37, -0.02, -0.69],
        [-0.03, 0.33, 0.04, 5.24],
    ]
)
CLUSTER = 6  # points


def distances_and_sigma(rng: np.random.Generator, size: float) -> Args:
    while True:
        distances = rng.choice(np.arange(5, 41), between(3, 20, size), replace=False) / 10
        sigma = rng.uniform(0.72, 0.8) if rng.random() < 0.3 else rng.uniform(1.2, 2.5)
        scale = rng.choice(SCALES)
        # A sigma of 1 is its own square.
        if distances.min() <= 2 and abs(sigma * scale - 1) > 0.15:
            return (scale * distances).round(2), round(float(scale * round(sigma, 2)), 3)


def with_a_distant_neighbour(rng: np.random.Generator, size: float) -> Args:
    """Its weight underflows to zero, which does the plain formula no harm."""
    distances, sigma = distances_and_sigma(rng, size / 2)
    return rng.permutation(np.append(distances, round(rng.uniform(45, 60) * sigma, 1))), sigma


def isolated_point(rng: np.random.Generator, size: float) -> Args:
    """The weights total about 1e-9: a guard of 1e-12 is lost among them, and 1e-8 swamps them."""
    sigma = float(rng.choice([0.5, 2, 3, 4]))
    farther = np.append(0, rng.uniform(0.05, 0.4, between(2, 4, size)))
    return rng.permutation(sigma * (rng.uniform(6.35, 6.45) + farther)).round(2), sigma


def uneven_probabilities(rng: np.random.Generator, size: float) -> Args:
    count, total = between(3, 30, size), 100 if size < 0.2 else 1000
    while True:
        p = (1 + rng.multinomial(total - count, rng.dirichlet(np.ones(count)))) / total
        if p.max() > 2 * p.min():
            return (p,)


def probabilities_with_zeros(rng: np.random.Generator, size: float) -> Args:
    """At size 1, a single neighbour is certain."""
    (p,) = uneven_probabilities(rng, size / 2) if size < 1 else (np.ones(1),)
    return (rng.permutation(np.append(p, np.zeros(rng.integers(1, 3 + int(9 * size))))),)


def cloud(rng: np.random.Generator, n: int) -> np.ndarray:
    """Unit Gaussian points with no outlier, whose weights would all underflow in a search."""
    points = rng.normal(size=(8 * n, rng.integers(3, 5)))
    return points[np.linalg.norm(points, axis=1) < 2.6][:n]


def perplexity_for(rng: np.random.Generator, n: int) -> float:
    return round(rng.uniform(10, min(30, n // 2)), 1)


def distances_and_perplexity(rng: np.random.Generator, size: float, scale: float = 0) -> Args:
    n = between(21, 60, size)
    while True:
        points, perplexity = cloud(rng, n), perplexity_for(rng, n)
        distances = np.linalg.norm(points[1:] - points[0], axis=1)
        # At size 1, sigma is above the scale, or well below it: no narrow search is lucky.
        if 0.5 < size < 1 or (size == 1 and scale == 0.1):
            perplexity = round(rng.uniform(10, 12), 1)
        elif size == 1:
            perplexity = 30.0
            if np.subtract(*np.percentile(distances**2, [50, 10])) < 5.5:
                continue
        # Mixing bits with nats aims at another perplexity. Where that is only just within reach,
        # searches stop in very different places, and the mistake could not be recognised.
        mistaken_target = perplexity ** (1 / np.log(2))
        if 0.1 < distances.min() < 1.2 and not 0.85 < mistaken_target / (n - 1) < 1.02:
            scale = scale or (2 if size == 1 else rng.choice([0.5, 1, 2]))
            return (scale * distances).round(3), perplexity


def points_and_perplexity(rng: np.random.Generator, size: float) -> Args:
    n = between(20, 23, size**2)
    if size > 0:
        return cloud(rng, n).round(2), perplexity_for(rng, n)
    # Mixing bits with nats aims at a far higher perplexity. Only a low one keeps that within reach.
    while True:
        X = cloud(rng, n).round(2)
        if np.sort(np.linalg.norm(X[:, None] - X, axis=2))[:, 1].max() < 1.4:
            return X, round(rng.uniform(6.6, 7.2), 1)


def isolated_points(rng: np.random.Generator, size: float) -> Args:
    X = CLOUD_AND_OUTLIERS + rng.uniform(-0.003, 0.003, CLOUD_AND_OUTLIERS.shape)
    X[:8] = rng.permutation(X[:8])
    return (X @ np.linalg.qr(rng.normal(size=(4, 4)))[0]).round(3), 5.0


def tight_cluster(rng: np.random.Generator, size: float) -> Args:
    """Two uneven rings. From the small one, the other's weights underflow to exactly 0."""
    angles = 2 * np.pi * (np.arange(CLUSTER) + rng.uniform(0, 0.4, (2, CLUSTER))) / CLUSTER
    small, large = np.stack([np.cos(angles), np.sin(angles)], axis=2)
    return np.vstack([0.08 * small - 1.8, large + 1.8]).round(3), 4.0


conditional_probabilities = Task(
    id="ex7_tsne_conditionals.conditional_probabilities",
    points=3,
    inputs=distances_and_sigma,
    edges={"a very distant neighbour": with_a_distant_neighbour, ISOLATED: isolated_point},
    answer=Conditionals(),
    by_hand=BY_HAND,
    largest=[(500,), ()],
    symptoms={ROUNDED_OR_GUARDED: is_nearly_right},
    hints=[
        '"Proportional to" means two steps: give each neighbour a weight, then rescale the '
        "weights so that they add up to one.",
        "The weight is a Gaussian bell. It depends only on the distance measured in sigmas: square "
        "that ratio, halve it, and let the weight decrease exponentially with the result.",
    ],
)


@conditional_probabilities.holds
def sums_to_one(f: Property, distances: np.ndarray, sigma: float) -> Check:
    """The probabilities should add up to 1."""
    return near(f(distances, sigma).sum(), 1, "yours add up to {got}")


@conditional_probabilities.holds
def forgets_the_scale(f: Property, distances: np.ndarray, sigma: float) -> Check:
    """Tripling both the distances and sigma should leave the result unchanged."""
    cause = "Check that the distances and sigma have the same power in your exponent"
    return unchanged(f(3 * distances, 3 * sigma), f(distances, sigma), cause)


@conditional_probabilities.clue
def has_the_width_sigma(f: Property, distances: np.ndarray, sigma: float) -> Check:
    """A neighbour at one sigma should be 4.48 times as likely as one at two sigmas."""
    p = f(np.array([1.0, 2.0, 3.0]) * sigma, sigma)
    return near(p[0] / p[1], np.exp(1.5), "yours is {got} times as likely. Check your exponent")


@conditional_probabilities.symptom("guard-swamps-the-weights")
def is_off_for_an_isolated_point(case: Case, got: Plain) -> bool:
    p = real_array(got, case.expected.shape)
    # A guard on the total shrinks them all, and one on each weight evens them out.
    return case.family == ISOLATED and p is not None and np.ptp(p) < np.ptp(case.expected)


perplexity_of = Task(
    id="ex7_tsne_conditionals.perplexity_of",
    points=2,
    inputs=uneven_probabilities,
    edges={"probabilities of zero": probabilities_with_zeros},
    by_hand=BY_HAND,
    largest=[(500,)],
    symptoms={ROUNDED_OR_GUARDED: is_nearly_right},
    hints=[
        "Perplexity is an effective number of neighbours: m equally likely ones must give m.",
        "The entropy is the average surprise, where an outcome's surprise is minus the logarithm "
        "of its probability. The power that you compute afterwards must have the same base as the "
        "logarithm.",
        "Zero times the logarithm of zero is NaN to a computer. Leave the zeros out before you "
        "take any logarithm.",
    ],
)


@perplexity_of.holds
def counts_equally_likely_neighbours(f: Property, p: np.ndarray) -> Check:
    """m equally likely neighbours should have perplexity m."""
    return near(f(np.full(len(p), 1 / len(p))), len(p), "for m = {wanted} you return {got}")


@perplexity_of.holds
def doubles_when_each_neighbour_is_split(f: Property, p: np.ndarray) -> Check:
    """Splitting every neighbour into two equal halves should double the perplexity."""
    return near(f(np.repeat(p, 2) / 2), 2 * f(p), "yours becomes {got}, not {wanted}")


sigma_for_perplexity = Task(
    id="ex7_tsne_conditionals.sigma_for_perplexity",
    points=4,
    inputs=distances_and_perplexity,
    edges={
        "large distances": partial(distances_and_perplexity, scale=10),
        "small distances": partial(distances_and_perplexity, scale=0.1),
    },
    cases=8,
    answer=Sigma(),
    nan_advice=NAN_ADVICE,
    by_hand=BY_HAND,
    needs=[conditional_probabilities.id, perplexity_of.id],
    largest=[(500,), ()],
    hints=[
        "There is no formula for sigma, but your first two functions tell you the perplexity that "
        "any given sigma reaches. What happens to the perplexity as sigma grows?",
        "A wider bell spreads the probability over more neighbours, so the perplexity never falls "
        "as sigma grows. That is what a bisection needs.",
        "Start at the mean distance. Double sigma while its perplexity is too low, or halve it "
        "while it is too high, until you have a sigma on each side of the target. Then try their "
        "midpoint, and let it replace the sigma that is on the same side of the target.",
    ],
)


@sigma_for_perplexity.holds
def follows_the_scale(f: Property, distances: np.ndarray, perplexity: float) -> Check:
    """Scaling all the distances should scale sigma by the same factor."""
    factor = 0.5 if distances.max() > 5 else 2
    ratio = f(factor * distances, perplexity) / f(distances, perplexity)
    causes = {
        0.5: "Check that the distances are squared",
        2: "Check that they are squared once, and that you return sigma, not its square",
        -1: "Check that you return sigma, not a precision",
        -2: "Check that you return sigma, not a precision",
        0: "So your search does not move with the distances: check how it starts and ends",
    }
    cause = next((text for n, text in causes.items() if np.isclose(ratio, factor**n, 0.02)), "")
    seen = f"a factor of {{wanted}} scales yours by {{got}}. {cause}".rstrip(". ")
    return near(ratio, factor, seen, 0.01 * factor)


@sigma_for_perplexity.holds
def grows_with_the_perplexity(f: Property, distances: np.ndarray, perplexity: float) -> Check:
    """A lower perplexity should need a smaller sigma."""
    before, after = f(distances, perplexity), f(distances, 0.8 * perplexity)
    if after == before:
        cause = (
            "So your search stops without converging: check how its bounds move, and when it ends"
        )
        return Broken(f"yours stays at {before:.3g}. {cause}")
    return after < before or Broken(f"lowering it takes yours from {before:.3g} to {after:.3g}")


@sigma_for_perplexity.symptom("search-runs-away")
def runs_to_an_end_of_the_range(case: Case, got: Plain) -> bool:
    if (sigma := real_array(got, ())) is None:
        return False
    distances, exact = case.args[0], case.expected[1]
    # A range may also end at the largest distance, or at 10 or 20.
    at_the_top = sigma > min(HUGE_SIGMA, 0.99 * distances.max()) or (
        sigma > exact and np.isclose(sigma, [10, 20]).any()
    )
    return bool(at_the_top or 0 < sigma < max(TINY_SIGMA, exact / 12))


@sigma_for_perplexity.symptom("search-range-too-narrow")
def is_a_round_number(case: Case, got: Plain) -> bool:
    sigma = real_array(got, ())
    if sigma is None or not 0.02 < sigma < 21:
        return False
    return bool(np.isclose(sigma, float(f"{sigma:.1g}"), rtol=1e-4))


@sigma_for_perplexity.symptom("search-too-coarse")
def just_misses(case: Case, got: Plain) -> bool | str:
    sigma, exact = real_array(got, ()), case.expected[1]
    if sigma is None or not np.isclose(sigma, exact, 0.08, 0.005):
        return False
    # A larger miss may have another cause than the search's precision.
    return case.family != GENERAL or bool(np.isclose(sigma, exact, 0.04, 0.005)) or PARTLY


joint_probabilities = Task(
    id="ex7_tsne_conditionals.joint_probabilities",
    points=5,
    inputs=points_and_perplexity,
    edges={ISOLATED: isolated_points, TIGHT: tight_cluster},
    edge_cases=1,
    answer=Joint(),
    nan_advice=NAN_ADVICE,
    by_hand=BY_HAND,
    needs=[conditional_probabilities.id, perplexity_of.id, sigma_for_perplexity.id],
    cases=2,
    seconds=12,
    hints=[
        "First build the n x n table of conditionals, a row for each point. Your earlier "
        "functions do the work of one row.",
        "A point is not its own neighbour. Take its zero distance out before you search for its "
        "sigma, and put the n - 1 probabilities back on either side of the diagonal.",
        "The table is not symmetric, as each row has its own sigma. Where the table holds p(j|i), "
        "its transpose holds p(i|j). Each of the two tables adds up to n, and P must add up to 1.",
    ],
)


@joint_probabilities.holds
def is_a_distribution_over_pairs(f: Property, X: np.ndarray, perplexity: float) -> Check:
    """P should be symmetric, have a zero diagonal, and add up to 1."""
    P = f(X, perplexity)
    return (
        near(P, P.T, "your entries (i, j) and (j, i) differ by up to {gap}", 2e-3 / len(X))
        and near(
            np.abs(np.diag(P)).sum(),
            0,
            "your diagonal adds up to {got}, so a point picks itself",
            2e-3,
        )
        and near(P.sum(), 1, "yours adds up to {got}. Check what you divide by", 2e-3)
    )


@joint_probabilities.holds
def forgets_the_scale_of_the_data(f: Property, X: np.ndarray, perplexity: float) -> Check:
    """Halving X should leave P unchanged."""
    cause = "Check that each point's sigma comes from a search on its own distances"
    return unchanged(f(X / 2, perplexity), f(X, perplexity), cause, within=2e-3 / len(X))


@joint_probabilities.symptom("not-symmetrised")
def is_not_symmetric(case: Case, got: Plain) -> bool | str:
    P = real_array(got, case.expected.shape)
    return P is not None and not joint_probabilities.answer.same(P.T, P) and PARTLY


@joint_probabilities.symptom("search-runs-away")
def has_only_extreme_rows(case: Case, got: Plain) -> bool:
    """A huge sigma makes a row uniform, and a tiny one gives it all to the nearest neighbour."""
    n = len(case.expected)
    P = real_array(got, (n, n))
    if P is None or not P.any() or case.family != GENERAL:
        return False
    extremes = np.array([0, 1 / (n - 1), 1])
    sums = (extremes[:, None] + extremes).ravel()
    # Not all: a point with two equally near neighbours shares its row between them.
    return bool(np.mean(np.abs(2 * n * P[..., None] - sums).min(axis=2) < 0.05 / n) > 0.95)


@joint_probabilities.symptom("search-too-coarse")
def has_rows_that_just_miss(case: Case, got: Plain) -> bool:
    if len(case.expected) < 10:  # the worked example has too few rows for a fit
        return Joint(atol=0.05).same(got, case.expected)
    if (reached := perplexities(case, got)) is None:
        return False
    errors = reached / case.args[1] - 1
    if case.family != GENERAL:
        # Other faults leave the rows in the ordinary part of the table exact.
        ordinary = errors[:8] if case.family == ISOLATED else errors[CLUSTER:]
        return bool(5e-4 < np.abs(ordinary).max() < 0.15)
    # A search that stops early errs on either side. A larger error on one side has another cause.
    is_unbiased = errors.min() < 0 < errors.max() or np.abs(errors).max() < 0.02
    return bool(is_unbiased and 1e-3 < np.abs(errors).max() < 0.1)


def is_right_among(case: Case, got: Plain, points: slice) -> bool:
    if not isinstance(got, np.ndarray) or got.shape != case.expected.shape:
        return False
    if has_rows_that_just_miss(case, got):
        return False
    gaps = np.abs(got - case.expected)[points, points]
    return bool((2 * len(got) * gaps <= joint_probabilities.answer.atol).all())


@joint_probabilities.symptom("guard-swamps-the-weights")
def is_wrong_only_for_isolated_points(case: Case, got: Plain) -> bool:
    is_finite = real_array(got, case.expected.shape) is not None
    return case.family == ISOLATED and is_finite and is_right_among(case, got, slice(8))


@joint_probabilities.symptom("search-fails-in-a-tight-cluster")
def is_wrong_only_in_the_cluster(case: Case, got: Plain) -> bool:
    return case.family == TIGHT and is_right_among(case, got, slice(CLUSTER, None))


@joint_probabilities.clue
def gives_every_pair_some_weight(f: Property, X: np.ndarray, perplexity: float) -> Check:
    """At a perplexity near n - 1, every pair of points should have an entry of P well above 0."""
    P = f(X, 0.9 * (len(X) - 1))
    left_out = np.sum((P < 1e-9) & ~np.eye(len(X), dtype=bool))
    return not left_out or Broken(f"{left_out} entries are 0. Check that no neighbour is left out")


@joint_probabilities.clue
def depends_on_distances_alone(f: Property, X: np.ndarray, perplexity: float) -> Check:
    """Shifting all the rows of X by the same vector should leave P unchanged."""
    cause = "Check how you compute the distances"
    return unchanged(f(X + 1, perplexity), f(X, perplexity), cause, within=2e-3 / len(X))
