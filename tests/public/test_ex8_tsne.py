"""The checks of ex8_tsne."""

from functools import partial

import numpy as np
from near_misses import ROUNDED_OR_GUARDED, Check, is_nearly_right, near, unchanged
from rules import MANIFOLD
from tsne_answers import (
    TINY_Q,
    Affinities,
    Divergence,
    GoodMap,
    Trust,
    divergence,
    map_of,
    real_array,
    trust,
)

from eigencheck.authoring import PARTLY, Answer, Broken, Case, SameSeed, Task, between
from eigencheck.tasks.case import Args
from eigencheck.tasks.plain import Plain
from eigencheck.tasks.task import Property

BY_HAND = (MANIFOLD,)
THREE_COLUMNS = "a map with three columns"
ZEROS = "a P with zeros off the diagonal"
# optimize_map works on 200 points.
LARGEST_P, LARGEST_Y = (300, 300), (300, 3)
QUARTER_TURN = np.array([[0.0, 1.0], [-1.0, 0.0]])


def a_map(rng: np.random.Generator, size: float, columns: int = 2) -> Args:
    while True:
        Y = rng.normal(0, 1.5, (between(4, 14, size), columns)).round(1) + 0.0
        if len(set(map(tuple, Y))) == len(Y) and np.ptp(Y, axis=0).min() > 1:
            return (Y,)


def map_with_twins(rng: np.random.Generator, size: float) -> Args:
    (Y,) = a_map(rng, size)
    return (rng.permutation(np.vstack([Y, Y[0]])),)


def joint_matrix(rng: np.random.Generator, n: int, zeros: bool = False) -> np.ndarray:
    """Symmetric, with a zero diagonal and short decimals that add up to 1."""
    pairs, total = n * (n - 1) // 2, 500 if n < 8 else 5000
    filled = pairs - (n - 2 if zeros else 0)
    counts = 1 + rng.multinomial(total - filled, rng.dirichlet(np.ones(filled)))
    upper = np.zeros((n, n))
    upper[np.triu_indices(n, 1)] = rng.permutation(np.append(counts, np.zeros(pairs - filled)))
    return (upper + upper.T) / (2 * total)


def two_joint_matrices(rng: np.random.Generator, size: float, zeros: bool = False) -> Args:
    n = between(4, 12, size)
    while True:
        P, Q = joint_matrix(rng, n, zeros), joint_matrix(rng, n)
        if np.abs(P - Q).sum() > 0.3:
            return P, Q


def tiny_entries_in_q(rng: np.random.Generator, size: float) -> Args:
    """One pair has a q of a few times 1e-10, as points far apart in a large map do."""
    P, Q = two_joint_matrices(rng, size / 2)
    i, j = np.unravel_index(P.argmax(), P.shape)
    other = next(index for index in range(len(P)) if index not in (i, j))
    Q[i, other] = Q[other, i] = Q[i, other] + Q[i, j]
    Q[i, j] = Q[j, i] = rng.integers(2, 6) / 1e10
    return P, Q


def joint_and_map(
    rng: np.random.Generator, size: float, columns: int = 2, zeros: bool = False
) -> Args:
    (Y,) = a_map(rng, size, columns)
    return joint_matrix(rng, len(Y), zeros), Y


def small_joint_and_seed(rng: np.random.Generator, size: float) -> Args:
    return joint_matrix(rng, 16), int(rng.integers(1, 10_000))


def has_tied_distances(points: np.ndarray) -> bool:
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    return bool(np.diff(np.sort(distances)).min() < 1e-6)


def data_and_rough_map(rng: np.random.Generator, size: float, columns: int = 2) -> Args:
    n, decimals = between(7, 30, size), 2 if size < 0.3 else 3
    while True:
        X = rng.normal(0, 2, (n, between(4, 6, size))).round(decimals)
        Y = (X[:, :columns] + rng.normal(0, 1.5, (n, columns))).round(decimals)
        if not (has_tied_distances(X) or has_tied_distances(Y)):
            return X, Y, int(rng.integers(1 if size > 0.5 else 2, (n + 1) // 2))


def fails_on_three_columns(case: Case, got: Plain) -> bool:
    """Edge families are only tried on an answer that is right for two columns."""
    return case.family == THREE_COLUMNS


student_t_affinities = Task(
    id="ex8_tsne.student_t_affinities",
    points=3,
    inputs=a_map,
    edges={
        THREE_COLUMNS: partial(a_map, columns=3),
        "a map with two points in the same place": map_with_twins,
    },
    answer=Affinities(),
    by_hand=BY_HAND,
    largest=[LARGEST_Y],
    symptoms={ROUNDED_OR_GUARDED: is_nearly_right, "two-columns-assumed": fails_on_three_columns},
    hints=[
        "Start with the n x n table of squared distances, and turn each into a weight.",
        "A point is at distance 0 from itself, which gives the largest weight of all. Clear the "
        "diagonal before you add the weights up.",
        "Unlike the conditionals of ex7, Q has one total for the whole matrix, not one for each "
        "row.",
    ],
)


@student_t_affinities.holds
def is_a_distribution_over_pairs(f: Property, Y: np.ndarray) -> Check:
    """Q should be symmetric, have a zero diagonal, and add up to 1."""
    Q = f(Y)
    return (
        near(Q, Q.T, "your entries (i, j) and (j, i) differ by up to {gap}")
        and near(np.diag(Q), 0, "your diagonal holds {got}")
        and near(Q.sum(), 1, "yours adds up to {got}. Check what you divide by")
    )


@student_t_affinities.holds
def depends_on_distances_alone(f: Property, Y: np.ndarray) -> Check:
    """Rotating and shifting the map should leave Q unchanged."""
    return unchanged(f(Y @ QUARTER_TURN + 1), f(Y), "Check how you compute the distances")


@student_t_affinities.clue
def has_the_tail_of_students_t(f: Property, Y: np.ndarray) -> Check:
    """A neighbour at distance 1 should have 5 times the affinity of one at distance 3."""
    Q = f(np.array([[0.0, 0.0], [1.0, 0.0], [0.0, 3.0], [-2.0, -2.0]]))
    return near(Q[0, 1] / Q[0, 2], 5, "yours has {got} times. So look at your weight of a pair")


kl_divergence = Task(
    id="ex8_tsne.kl_divergence",
    points=2,
    inputs=two_joint_matrices,
    edges={ZEROS: partial(two_joint_matrices, zeros=True), TINY_Q: tiny_entries_in_q},
    edge_cases=2,
    answer=Divergence(),
    by_hand=BY_HAND,
    largest=[LARGEST_P, LARGEST_P],
    symptoms={
        ROUNDED_OR_GUARDED: lambda case, got: case.family != TINY_Q and is_nearly_right(case, got)
    },
    hints=[
        "The divergence is an average of log ratios, weighted by P. The two arguments have "
        "different roles.",
        "On the diagonal the ratio is zero over zero. Pick out the entries where P is positive "
        "first, and take the same entries of Q.",
    ],
)


@kl_divergence.symptom("guard-swamps-q")
def is_too_small_for_a_tiny_q(case: Case, got: Plain) -> bool:
    value = real_array(got, ())
    return case.family == TINY_Q and value is not None and bool(value < case.expected)


@kl_divergence.holds
def is_zero_only_for_a_perfect_match(f: Property, P: np.ndarray, Q: np.ndarray) -> Check:
    """The divergence of P from itself should be 0, and from any other Q it should be positive."""
    other = f(P, Q)
    return near(f(P, P), 0, "from itself yours is {got}") and (
        other > 0 or Broken(f"from another Q yours is {other:.3g}")
    )


kl_gradient = Task(
    id="ex8_tsne.kl_gradient",
    points=4,
    inputs=joint_and_map,
    edges={
        THREE_COLUMNS: partial(joint_and_map, columns=3),
        ZEROS: partial(joint_and_map, zeros=True),
    },
    answer=Answer(rtol=2e-5),
    by_hand=BY_HAND,
    needs=[student_t_affinities.id, kl_divergence.id],
    largest=[LARGEST_P, LARGEST_Y],
    symptoms={ROUNDED_OR_GUARDED: is_nearly_right, "two-columns-assumed": fails_on_three_columns},
    hints=[
        "Picture a spring between each pair of points. Row i adds up the springs at point i: "
        "each has a stiffness, which is a number, and a direction, which is a difference of rows.",
        "The Student-t weight appears twice: normalised, as q, and once more as it is, before "
        "any normalising. Keep both tables.",
        "Work out all the stiffnesses as one n x n table. Broadcasting gives all the differences "
        "as an n x n x columns array, to be weighted and summed over j. optimize_map will need "
        "that speed.",
    ],
)


@kl_gradient.clue
def vanishes_for_a_perfect_map(f: Property, P: np.ndarray, Y: np.ndarray) -> Check:
    """If P equals the map's own Q, the gradient should be zero."""
    triangle = np.array([[0.0, 0.0], [1.0, 0.0], [0.0, 2.0]])
    its_q = np.array([[0, 15, 6], [15, 0, 5], [6, 5, 0]]) / 52
    seen = "yours has an entry of {got}. Check your Q, and how you compare it with P"
    return near(f(its_q, triangle), 0, seen, 1e-5)


@kl_gradient.holds
def turns_with_the_map(f: Property, P: np.ndarray, Y: np.ndarray) -> Check:
    """Shifting the map should not change the gradient, and rotating the map should rotate it."""
    gradient = f(P, Y)
    shifted = (
        "shifting changes yours by up to {gap}. Check the differences in your Student-t weights"
    )
    return near(f(P, Y + 1), gradient, shifted) and near(
        f(P, Y @ QUARTER_TURN),
        gradient @ QUARTER_TURN,
        "after rotating, yours is off by up to {gap}",
    )


@kl_gradient.holds
def has_forces_that_cancel(f: Property, P: np.ndarray, Y: np.ndarray) -> Check:
    """The rows of the gradient should add up to zero."""
    seen = "a column of yours adds up to {got}. Check that Q and the weights are symmetric"
    return near(f(P, Y).sum(axis=0), 0, seen)


optimize_map = Task(
    id="ex8_tsne.optimize_map",
    points=5,
    inputs=None,
    edges={"its use of the seed": SameSeed(small_joint_and_seed)},
    answer=GoodMap(),
    nan_advice="If the steps are too long, the map grows until its numbers overflow.",
    by_hand=BY_HAND,
    needs=[student_t_affinities.id, kl_divergence.id, kl_gradient.id],
    cases=1,
    seconds=15,
    hints=[
        "The gradient points to where the divergence grows. Start from a tiny random cloud, and "
        "keep stepping the other way.",
        "Momentum means keeping a velocity: at each step, shrink the old velocity, add the new "
        "downhill step to it, and move the map by the result.",
        "Exaggeration is only for the early steps, so keep the true P for the rest. Print your "
        "KL divergence every 50 steps: it should drop sharply once exaggeration ends.",
    ],
)


def spread(case: Case, got: Plain) -> float:
    """NaN for what is no map. A finished map has about 8."""
    Y = map_of(case, got)
    return np.nan if Y is None else float((Y - Y[0]).std(axis=0).max())


def is_scrambled(case: Case, got: Plain) -> bool:
    Y = map_of(case, got)
    return Y is not None and trust(case, Y) < 0.75


@optimize_map.symptom("starts-at-one-point")
def has_no_extent(case: Case, got: Plain) -> bool:
    return spread(case, got) == 0


@optimize_map.symptom("map-never-unfolds")
def is_a_speck(case: Case, got: Plain) -> bool:
    return 0 < spread(case, got) < 0.05


@optimize_map.symptom("scrambled-as-under-exaggeration")
def is_still_shaking(case: Case, got: Plain) -> bool:
    return 1.25 < spread(case, got) < 15 and is_scrambled(case, got)


@optimize_map.symptom("map-too-tight")
def is_too_tight(case: Case, got: Plain) -> bool:
    Y = map_of(case, got)
    if Y is None or is_a_speck(case, got) or trust(case, Y) < 0.85:
        return False
    return divergence(case, 4 * Y) < min(divergence(case, Y) - 0.1, 1.1)


@optimize_map.symptom("map-flies-apart")
def is_flung_apart(case: Case, got: Plain) -> bool:
    return spread(case, got) > 25 and is_scrambled(case, got)


@optimize_map.symptom("descent-unfinished")
def has_no_other_symptom(case: Case, got: Plain) -> bool | str:
    others = (has_no_extent, is_a_speck, is_still_shaking, is_too_tight, is_flung_apart)
    return (
        map_of(case, got) is not None and not any(shows(case, got) for shows in others) and PARTLY
    )


trustworthiness = Task(
    id="ex8_tsne.trustworthiness",
    points=4,
    inputs=data_and_rough_map,
    edges={THREE_COLUMNS: partial(data_and_rough_map, columns=3)},
    answer=Trust(),
    by_hand=BY_HAND,
    symptoms={ROUNDED_OR_GUARDED: is_nearly_right, "two-columns-assumed": fails_on_three_columns},
    hints=[
        "The map decides which points look like neighbours. The data gives the true rank of each "
        "of those points.",
        "Sorting a row of distances tells you which point is at each position. Ranks are the "
        "inverse: the position of each point. Remember that a point is the nearest to itself.",
        "For each point, take its k nearest others in Y and look up their ranks in X. A rank of k "
        "or less costs nothing, and does not reduce the total cost either.",
    ],
)


@trustworthiness.holds
def is_one_for_a_perfect_map(f: Property, X: np.ndarray, Y: np.ndarray, k: int) -> Check:
    """A map that is only an enlarged copy of the data should score 1."""
    return near(
        f(Y, 2 * Y, k),
        1,
        "you give it {got}. Check that a true neighbour costs nothing",
    )


@trustworthiness.holds
def depends_on_ranks_alone(f: Property, X: np.ndarray, Y: np.ndarray, k: int) -> Check:
    """Enlarging the data or the map changes no ranks, so it should not change the score."""
    return unchanged(f(2 * X, 4 * Y, k), f(X, Y, k))
