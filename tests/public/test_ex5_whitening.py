"""The checks of ex5_whitening."""

from dataclasses import dataclass

import numpy as np
from near_misses import ROUNDED_OR_GUARDED, Check, is_nearly_right, near, unchanged
from pca_answers import is_matrix

from eigencheck.authoring import Answer, Broken, Case, Task, between
from eigencheck.tasks.case import Args
from eigencheck.tasks.plain import Plain
from eigencheck.tasks.task import Property

ZEROS = "a variance of zero"
TINY = "very small variances"
LARGEST_GUARD = 1e-12


@dataclass(frozen=True)
class Whitened(Answer):
    rtol: float = 1e-6  # one division loses next to nothing, even in single precision

    def accepts(self, case: Case, got: Plain) -> bool:
        if case.family != TINY or not is_matrix(got, case.expected.shape):
            return super().accepts(case, got)
        # Each entry may shrink as much as a few guards of the allowed size can make it.
        allowed = self.rtol + 2 * LARGEST_GUARD * (case.expected / case.args[0]) ** 2
        return bool((np.abs(got / case.expected - 1) <= allowed).all())


def scores_for(rng: np.random.Generator, size: float, columns: int) -> np.ndarray:
    """Never square, and with no zero, which any scaling would leave as it is."""
    shape = (between(columns + 1, 20, size), columns)
    return (rng.uniform(0.5, 9.9, shape) * rng.choice([-1, 1], shape)).round(1)


def scores_and_variances(rng: np.random.Generator, size: float) -> Args:
    columns = between(3, 8, size)
    while True:
        variances = np.sort(np.exp(rng.uniform(-1.5, 3.5, columns)).round(1))[::-1].copy()
        # A variance of 1 is its own root, and whitening it changes nothing.
        if len({*variances, 1.0}) == columns + 1:
            return scores_for(rng, size, columns), variances


def tiny_variances(rng: np.random.Generator, size: float) -> Args:
    """A guard that is added shows most in the middle column, and a floor in the last."""
    return scores_for(rng, size, 3), rng.integers(2, 10, 3) / np.array([1e2, 1e6, 1e11])


def with_min_share(rng: np.random.Generator, size: float) -> Args:
    """The last column is always weak. At the largest sizes so is the first.

    Only there does a threshold on the running total differ from whitening all columns, or none.
    """
    while True:
        Z, variances = scores_and_variances(rng, size)
        # Some variances have to be below min_share, or comparing with them would go unseen.
        variances = (variances / rng.choice([1, 10])).round(2)
        min_share = round(rng.uniform(0.02, 0.6), 2)
        gaps = variances - min_share * sum(variances)
        clear = np.abs(gaps).min() > 0.002 * sum(variances) and 1 not in variances
        if clear and gaps[-1] < 0 and (gaps[0] < 0) == (size > 0.9):
            return Z, variances, min_share


def with_epsilon(rng: np.random.Generator, size: float) -> Args:
    return *scores_and_variances(rng, size), round(rng.uniform(0.05, 0.9), 2)


def ending_in_zeros(rng: np.random.Generator, size: float, args: Args) -> Args:
    _, variances, setting = args
    variances = np.append(variances, np.zeros(between(1, 3, size)))
    return scores_for(rng, size, len(variances)), variances, setting


def share_at_min_share(rng: np.random.Generator, size: float) -> Args:
    """The tie is exact in binary, and above the average share, so that no tiny guard lifts it."""
    tied = int(rng.integers(17, 22))
    last = int(rng.integers(2, 6))
    first = int(rng.integers(tied + 2, 28))
    tail = sorted([last, 64 - first - tied - last], reverse=True)
    variances = np.array([first, tied, *tail]) * rng.choice([0.125, 0.75, 2.0])
    return scores_for(rng, size, 4), np.sort(variances)[::-1].copy(), tied / 64


def all_strong(rng: np.random.Generator, size: float) -> Args:
    return *scores_and_variances(rng, size), 0.0005


whiten = Task(
    id="ex5_whitening.whiten",
    points=2,
    inputs=scores_and_variances,
    edges={TINY: tiny_variances},
    edge_cases=1,
    largest=[(200, 64), (64,)],
    answer=Whitened(),
    symptoms={
        ROUNDED_OR_GUARDED: lambda case, got: case.family != TINY and is_nearly_right(case, got)
    },
    hints=[
        "Dividing a column by some number divides its variance by the square of that number.",
        "Each column has a divisor of its own, and it comes from `variances` alone. Nothing "
        "needs to be measured on Z, and nothing subtracted from it.",
    ],
)


@whiten.symptom("guard-swamps-the-variance")
def is_too_small_for_tiny_variances(case: Case, got: Plain) -> bool:
    if case.family != TINY or not is_matrix(got, case.expected.shape):
        return False
    return bool((np.abs(got) <= np.abs(case.expected) * (1 + 1e-6)).all())


@whiten.holds
def gives_training_data_unit_variance(f: Property, Z: np.ndarray, variances: np.ndarray) -> Check:
    """Whitening should divide each column's variance by its training variance."""
    seen = "one of your columns has the variance {got}, not {wanted}"
    return near(f(Z, variances).var(axis=0), Z.var(axis=0) / variances, seen)


@whiten.holds
def treats_each_row_alone(f: Property, Z: np.ndarray, variances: np.ndarray) -> Check:
    """Changing one row of Z should leave every other row's result unchanged."""
    changed = np.vstack([Z[:-1], 3 * Z[-1]])
    cause = "So you measure something on Z itself"
    return unchanged(f(changed, variances)[:-1], f(Z, variances)[:-1], cause)


partial_whiten = Task(
    id="ex5_whitening.partial_whiten",
    points=4,
    inputs=with_min_share,
    edges={
        ZEROS: lambda rng, size: ending_in_zeros(rng, size, with_min_share(rng, size)),
        "a share exactly equal to min_share": share_at_min_share,
        "a min_share that every column exceeds": all_strong,
    },
    needs=["ex2_explained_variance.explained_variance_ratio", whiten.id],
    answer=Whitened(),
    symptoms={ROUNDED_OR_GUARDED: is_nearly_right},
    hints=[
        "There are two steps: decide which columns are strong, then scale only those.",
        "`min_share` is compared with each column's own fraction of the total variance, not with "
        "the variance itself and not with a running total.",
        "Leaving a column unchanged is the same as dividing it by one. Choose every column's "
        "divisor before you divide, so that you never divide by a variance of zero.",
    ],
)


@partial_whiten.holds
def leaves_the_weakest_column_alone(
    f: Property, Z: np.ndarray, variances: np.ndarray, min_share: float
) -> Check:
    """A column whose share is below min_share should come back unchanged."""
    return unchanged(f(Z, variances, min_share)[:, -1], Z[:, -1])


@partial_whiten.holds
def chooses_columns_by_share(
    f: Property, Z: np.ndarray, variances: np.ndarray, min_share: float
) -> Check:
    """Multiplying all the variances by 1000 should not change which columns are whitened."""
    kept = np.isclose(f(Z, variances, min_share), Z)
    return np.array_equal(np.isclose(f(Z, 1000 * variances, min_share), Z), kept) or Broken(
        "yours then whitens other columns. So your condition does not use the shares"
    )


@partial_whiten.symptom("drops-weak-columns")
def holds_only_the_changed_columns(case: Case, got: Plain) -> bool:
    changed = case.expected[:, (case.expected != case.args[0]).any(axis=0)]
    if changed.size == 0:
        # Putting no columns together gives nothing of any shape, or raises.
        return not isinstance(got, np.ndarray) or got.size == 0
    return partial_whiten.answer.same(got, changed)


@partial_whiten.symptom("divides-by-zero-variance")
def is_not_finite_at_a_zero(case: Case, got: Plain) -> bool:
    return case.family == ZEROS and isinstance(got, np.ndarray) and not np.isfinite(got).all()


regularized_whiten = Task(
    id="ex5_whitening.regularized_whiten",
    points=2,
    inputs=with_epsilon,
    edges={ZEROS: lambda rng, size: ending_in_zeros(rng, size, with_epsilon(rng, size))},
    needs=[whiten.id],
    answer=Whitened(),
    symptoms={ROUNDED_OR_GUARDED: is_nearly_right},
    hints=[
        "`epsilon` is an amount of variance, so it has the units of `variances`.",
        "Enlarge every variance first, and only then turn it into a standard deviation. A zero "
        "variance needs no special treatment after that.",
    ],
)


@regularized_whiten.holds
def counts_epsilon_as_variance(
    f: Property, Z: np.ndarray, variances: np.ndarray, epsilon: float
) -> Check:
    """Moving half of epsilon into every variance should leave the result unchanged."""
    return unchanged(f(Z, variances + epsilon / 2, epsilon / 2), f(Z, variances, epsilon))


@partial_whiten.holds
@regularized_whiten.holds
def only_rescales(f: Property, Z: np.ndarray, variances: np.ndarray, setting: float) -> Check:
    """Doubling one row of Z should double that row's result, and change no other."""
    doubling = np.append(np.ones(len(Z) - 1), 2)[:, None]
    before, after = f(Z, variances, setting), f(doubling * Z, variances, setting)
    others = "other rows change by up to {gap}. So you measure something on Z itself"
    return near(after[:-1], before[:-1], others) and near(
        after[-1], 2 * before[-1], "an entry of it becomes {got}, not {wanted}"
    )
