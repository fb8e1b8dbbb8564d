"""The checks of ex2_explained_variance."""

import numpy as np
from near_misses import Check, cut_at, near, unchanged
from pca_inputs import spectrum, with_repeats, with_zeros

from eigencheck.authoring import Answer, Broken, Case, Task, between
from eigencheck.tasks.case import Args
from eigencheck.tasks.plain import Plain
from eigencheck.tasks.task import Property

ZEROS = "eigenvalues that end in zeros"
REPEATS = "equal eigenvalues"
LONGEST = (200,)


class Loss(Answer):
    """The total less what is kept has the round-off of the total, however little is left."""

    def accepts(self, case: Case, got: Plain) -> bool:
        return Answer(atol=1e-6 * case.args[0].sum()).same(got, case.expected)


explained_variance_ratio = Task(
    id="ex2_explained_variance.explained_variance_ratio",
    points=2,
    inputs=lambda rng, size: (spectrum(rng, size),),
    edges={
        ZEROS: lambda rng, size: (with_zeros(rng, spectrum(rng, size)),),
        REPEATS: lambda rng, size: (with_repeats(rng, spectrum(rng, size)),),
    },
    largest=[LONGEST],
    hints=[
        "Each eigenvalue is already a variance. What is the variance of the data as a whole?",
        "The total variance is the sum of all the eigenvalues. A share compares one eigenvalue "
        "with that total.",
    ],
)


@explained_variance_ratio.holds
def shares_add_up_to_one(f: Property, eigenvalues: np.ndarray) -> Check:
    """The shares should add up to 1."""
    return near(f(eigenvalues).sum(), 1, "yours add up to {got}")


@explained_variance_ratio.holds
def shares_have_no_unit(f: Property, eigenvalues: np.ndarray) -> Check:
    """Multiplying every eigenvalue by 4 should change no share."""
    return unchanged(f(4 * eigenvalues), f(eigenvalues))


def keeping_some(rng: np.random.Generator, values: np.ndarray) -> Args:
    return values, int(rng.integers(1, len(values)))


def keeping_all(rng: np.random.Generator, size: float) -> Args:
    values = spectrum(rng, size)
    return values, len(values)


def some_kept(rng: np.random.Generator, size: float) -> Args:
    return keeping_some(rng, spectrum(rng, size))


CUTS = {
    "k = 0": lambda rng, size: (spectrum(rng, size), 0),
    "k = d": keeping_all,
    ZEROS: lambda rng, size: keeping_some(rng, with_zeros(rng, spectrum(rng, size))),
    # The cut falls between two equal values.
    REPEATS: lambda rng, size: (with_repeats(rng, spectrum(rng, size)), int(rng.choice([1, 3]))),
}

eckart_young_error = Task(
    id="ex2_explained_variance.eckart_young_error",
    points=2,
    inputs=some_kept,
    edges=CUTS,
    answer=Loss(),
    needs=[explained_variance_ratio.id],
    largest=[LONGEST, ()],
    hints=[
        "The variance of each component is its eigenvalue. Which components are dropped?",
        "Add up the eigenvalues that come after the first k. Check both ends: keeping none loses "
        "everything, and keeping all loses nothing.",
    ],
)


@eckart_young_error.holds
def one_more_saves_its_eigenvalue(f: Property, eigenvalues: np.ndarray, k: int) -> Check:
    """Keeping one more component should lower the loss by that component's eigenvalue."""
    before, after = f(eigenvalues, k), f(eigenvalues, k + 1)
    seen = "yours falls by {got} where the eigenvalue is {wanted}"
    return near(before - after, eigenvalues[k], seen, 3e-4 * (1 + abs(after + eigenvalues[k])))


lost_variance_percent = Task(
    id="ex2_explained_variance.lost_variance_percent",
    points=2,
    inputs=some_kept,
    edges=CUTS,
    answer=Answer(atol=1e-4),
    needs=[explained_variance_ratio.id, eckart_young_error.id],
    largest=[LONGEST, ()],
    hints=[
        "You already have the variance that is lost. What should it be compared with?",
        "Compare it with the total of all the eigenvalues, kept and lost, on a scale from 0 to "
        "100.",
    ],
)


@lost_variance_percent.holds
def falls_from_100_to_0(f: Property, eigenvalues: np.ndarray, k: int) -> Check:
    """The loss should fall from 100 with nothing kept to 0 with everything kept."""
    none, some, every = (f(eigenvalues, kept) for kept in (0, k, len(eigenvalues)))
    return (
        near(none, 100, "with k = 0 yours is {got}")
        and near(every, 0, "with k = d yours is {got}", 0.03)
        and (0 < some < 100 or Broken(f"with k = {k} yours is {some:.3g}"))
    )


@lost_variance_percent.holds
def percentage_has_no_unit(f: Property, eigenvalues: np.ndarray, k: int) -> Check:
    """Multiplying every eigenvalue by 4 should leave the percentage unchanged."""
    return unchanged(f(4 * eigenvalues, k), f(eigenvalues, k))


def threshold_within(rng: np.random.Generator, values: np.ndarray, index: int) -> Args:
    """A threshold that is crossed well inside the share of values[index]."""
    part = values[:index].sum() + rng.uniform(0.2, 0.8) * values[index]
    digits = 1 - int(np.floor(np.log10(values[index] / values.sum())))
    return values, round(float(part / values.sum()), digits)


def ordinary_threshold(rng: np.random.Generator, values: np.ndarray) -> Args:
    return threshold_within(rng, values, rng.integers(1, np.count_nonzero(values) - 1))


def last_needed(rng: np.random.Generator, values: np.ndarray) -> Args:
    return threshold_within(rng, values, np.count_nonzero(values) - 1)


def met_exactly(rng: np.random.Generator, size: float) -> Args:
    # Shares of a power of two are exact in binary, in whatever order they are added.
    total, d = 2 ** between(5, 8, size), between(4, 8, size)
    values = np.sort(1.0 + rng.multinomial(total - d, rng.dirichlet(np.ones(d))))[::-1].copy()
    # At least two components are needed, because one alone has a family of its own.
    return values, float(values[: rng.integers(2, d)].sum() / total)


def barely_missed(rng: np.random.Generator) -> Args:
    """A running total that is just below the threshold, and above it if rounded to 2 to 4 decimals.

    It misses by 2e-5, which is more than round-off and more than np.isclose allows.
    """
    # Six distinct whole percentages that add up to 100.
    extra = np.sort(rng.multinomial(79, rng.dirichlet(np.ones(6))))[::-1]
    percents, count = extra + np.arange(6.0, 0, -1), rng.integers(2, 5)
    threshold = round(float(percents[:count].sum() - 0.002) / 100, 5)
    percents[count - 1] -= 0.004
    percents[count] += 0.004
    return (percents * rng.integers(2, 10)).round(3), threshold


def spectrum_and_threshold(rng: np.random.Generator, size: float) -> Args:
    if size == 1:
        return barely_missed(rng)
    return ordinary_threshold(rng, spectrum(rng, 0.25 + 0.75 * size))


components_for_variance = Task(
    id="ex2_explained_variance.components_for_variance",
    points=3,
    inputs=spectrum_and_threshold,
    edges={
        "a threshold that is met exactly": met_exactly,
        "a threshold that one component meets": lambda rng, size: threshold_within(
            rng, spectrum(rng, size), 0
        ),
        "a threshold that takes every component": lambda rng, size: last_needed(
            rng, spectrum(rng, size)
        ),
        ZEROS: lambda rng, size: last_needed(rng, with_zeros(rng, spectrum(rng, size))),
        REPEATS: lambda rng, size: ordinary_threshold(rng, with_repeats(rng, spectrum(rng, size))),
    },
    needs=[explained_variance_ratio.id, eckart_young_error.id, lost_variance_percent.id],
    largest=[LONGEST, ()],
    hints=[
        "Take the components one at a time, and keep a running total of their shares.",
        "Stop at the first running total that reaches the threshold. Equal is enough.",
        "Positions start at 0 and counts at 1: stopping at the first position means one component.",
    ],
)


@components_for_variance.clue
def counts_equal_shares(f: Property, eigenvalues: np.ndarray, threshold: float) -> Check:
    """With 64 equal eigenvalues, a threshold of 0.7 should take 45 components."""
    count = f(np.full(64, 3.0), 0.7)
    seen = f"you take {count:g}, which hold a share of {count / 64:.2f}"
    return count == 45 or Broken(f"{seen}. Check what you compare with the threshold")


@components_for_variance.holds
def asking_for_more_takes_no_fewer(f: Property, eigenvalues: np.ndarray, threshold: float) -> Check:
    """The count should lie between 1 and d, and never fall when the threshold rises."""
    lower, count = f(eigenvalues, threshold / 2), f(eigenvalues, threshold)
    return 1 <= lower <= count <= len(eigenvalues) or Broken(
        f"with d = {len(eigenvalues)}, a higher threshold takes yours from {lower:g} to {count:g}"
    )


@components_for_variance.holds
def count_has_no_unit(f: Property, eigenvalues: np.ndarray, threshold: float) -> Check:
    """Multiplying every eigenvalue by 4 should leave the count unchanged."""
    return near(
        f(4 * eigenvalues, threshold),
        f(eigenvalues, threshold),
        "yours goes from {wanted} to {got}",
    )


def around_one(rng: np.random.Generator, size: float, *sides: str) -> Args:
    """Some eigenvalues on each of the `sides` of 1. The nearest lie close to it."""
    most = between(3, 7, size)
    draws = {
        "above": [rng.uniform(1.01, 1.2), *rng.uniform(1.2, 9, rng.integers(most))],
        "at": [1.0] * rng.integers(1, 3),
        "below": [rng.uniform(0.8, 0.99), *rng.uniform(0.05, 0.8, rng.integers(most))],
        "zero": [0.0] * rng.integers(1, 3),
    }
    return (np.array(sorted((v for side in sides for v in draws[side]), reverse=True)).round(2),)


kaiser_count = Task(
    id="ex2_explained_variance.kaiser_count",
    points=1,
    inputs=lambda rng, size: around_one(rng, size, "above", "below"),
    edges={
        "an eigenvalue of exactly 1": lambda rng, size: around_one(
            rng, size, "above", "at", "below"
        ),
        "eigenvalues that are all below 1": lambda rng, size: around_one(rng, size, "below"),
        "eigenvalues that are all above 1": lambda rng, size: around_one(rng, size, "above"),
        ZEROS: lambda rng, size: around_one(rng, size, "above", "below", "zero"),
        REPEATS: lambda rng, size: (np.repeat(*around_one(rng, size, "above", "below"), 2),),
    },
    largest=[LONGEST],
    hints=[
        "The rule looks at each eigenvalue by itself. No shares or running totals are needed.",
        "Compare each with 1, and count those that are greater. Exactly 1 does not count.",
    ],
)


@kaiser_count.holds
def counts_only_the_large(f: Property, eigenvalues: np.ndarray) -> Check:
    """Adding one large and one small eigenvalue should raise the count by 1."""
    longer = np.array([eigenvalues[0] + 1, *eigenvalues, eigenvalues[-1] / 2])
    return near(f(longer) - f(eigenvalues), 1, "yours changes by {got}")


@kaiser_count.clue
def cuts_at_one(f: Property, eigenvalues: np.ndarray) -> Check:
    """Among eigenvalues from 10 down to 0.1, the count should stop at 1."""
    return cut_at(1, f, np.geomspace(10, 0.1, 100))
