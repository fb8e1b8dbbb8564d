"""The checks of ex4_denoising."""

import numpy as np
from near_misses import Check, cut_at, grows_by, near, unchanged
from pca_answers import Directions, is_matrix
from pca_inputs import cloud, shuffled_table, with_constant_column

from eigencheck.authoring import Broken, Case, Task, between
from eigencheck.tasks.case import Args
from eigencheck.tasks.plain import Plain
from eigencheck.tasks.task import Property

TABLE = (200, 64)
PCA_BY_HAND = [
    f"ex3_pca.{name}" for name in ("covariance", "pca_eig", "pca_svd", "project", "reconstruct")
]


def two_tables(rng: np.random.Generator, size: float) -> Args:
    d = between(2, 6, size)
    A = rng.normal(5, 4, (d + between(1, 10, size), d)).round(1)
    return A, (A + rng.normal(0.5, 3, A.shape)).round(1)


rmse = Task(
    id="ex4_denoising.rmse",
    points=2,
    inputs=two_tables,
    largest=[TABLE, TABLE],
    hints=[
        "Read the name from right to left: error, squared, mean, root.",
        "Take one mean over all n x d squared differences at once, and the root last of all.",
    ],
)


@rmse.holds
def is_symmetric(f: Property, A: np.ndarray, B: np.ndarray) -> Check:
    """Swapping A and B should leave the result unchanged."""
    return unchanged(f(B, A), f(A, B))


@rmse.holds
def is_the_size_of_a_typical_error(f: Property, A: np.ndarray, B: np.ndarray) -> Check:
    """If every entry is off by 3, the RMSE should be 3."""
    return near(f(A, A + 3), 3, "yours is {got}")


@rmse.clue
def has_the_units_of_the_data(f: Property, A: np.ndarray, B: np.ndarray) -> Check:
    """Doubling both arrays should double the RMSE."""
    return grows_by(2, f(2 * A, 2 * B) / f(A, B))


def noisy_rows(rng: np.random.Generator, X_train: np.ndarray) -> np.ndarray:
    """More rows than columns, but not as many as in X_train, and with another mean."""
    n, d = X_train.shape
    m = n - 1 if n > d + 1 else n + 1
    return (rng.choice(X_train, m) + rng.normal(1, 3, (m, d))).round(1)


def to_denoise(rng: np.random.Generator, size: float) -> Args:
    X_train, k = shuffled_table(rng, size)
    return X_train, noisy_rows(rng, X_train), k


def every_component(rng: np.random.Generator, size: float) -> Args:
    X_train, X_noisy, _ = to_denoise(rng, size)
    return X_train, X_noisy, X_train.shape[1]


def blank_pixel(rng: np.random.Generator, size: float) -> Args:
    X_train = with_constant_column(rng, size)
    return X_train, noisy_rows(rng, X_train), int(rng.integers(1, X_train.shape[1]))


def few_rows(rng: np.random.Generator, size: float) -> Args:
    X_train, X_noisy, k = to_denoise(rng, size)
    return X_train, X_noisy[:2], k


denoise = Task(
    id="ex4_denoising.denoise",
    points=4,
    inputs=to_denoise,
    edges={
        "k = d": every_component,
        "training data with a constant column": blank_pixel,
        "fewer noisy rows than columns": few_rows,
    },
    needs=PCA_BY_HAND,
    largest=[TABLE, TABLE, ()],
    variables=Directions(),
    hints=[
        "The two tables have different jobs. One is used to learn what clean data looks like. The "
        "other is only transformed with what was learnt.",
        "Take the mean and the first k components from X_train. Project X_noisy with them, and "
        "reconstruct from those scores.",
        "The training mean is used twice: it is subtracted before the projection, and added back "
        "after the reconstruction.",
    ],
)


@denoise.clue
def treats_each_row_alone(f: Property, X_train: np.ndarray, X_noisy: np.ndarray, k: int) -> Check:
    """Changing one noisy row should leave every other row's result unchanged."""
    changed = np.vstack([X_noisy[:-1], X_noisy[-1] + 9])
    cause = "So you learn something from X_noisy, where only X_train should be used"
    return unchanged(f(X_train, changed, k)[:-1], f(X_train, X_noisy, k)[:-1], cause)


@denoise.holds
def twice_is_as_good_as_once(
    f: Property, X_train: np.ndarray, X_noisy: np.ndarray, k: int
) -> Check:
    """Denoising rows that are already denoised should leave the result unchanged."""
    once = f(X_train, X_noisy, k)
    return unchanged(f(X_train, once, k), once)


@denoise.holds
def leaves_the_training_mean_alone(
    f: Property, X_train: np.ndarray, X_noisy: np.ndarray, k: int
) -> Check:
    """A row that equals the training mean should come back unchanged."""
    mean = X_train.mean(axis=0)
    cause = "Check which mean you subtract, and that you add the same one back"
    return unchanged(f(X_train, np.vstack([mean, X_noisy]), k)[0], mean, cause)


@denoise.symptom("scores-returned")
def stops_at_the_scores(case: Case, got: Plain) -> bool:
    X_train, X_noisy, k = case.args
    if k == 1 and is_matrix(got, (len(X_noisy),)):
        got = got[:, None]
    if k == X_train.shape[1] or not is_matrix(got, (len(X_noisy), k)):
        return False
    # Whatever their signs, the scores lie as far from 0 as the denoised rows from the mean.
    distances = np.linalg.norm(case.expected - X_train.mean(axis=0), axis=1)
    return np.allclose(np.linalg.norm(got, axis=1), distances)


def candidates(rng: np.random.Generator, d: int, count: int) -> list[int]:
    """Values of k with gaps between them, so that none can be taken for its position."""
    while True:
        ks = sorted(rng.choice(np.arange(1, d + 1), count, replace=False).tolist())
        if ks[-1] > count and (count == 1 or ks[-1] - ks[0] >= count):
            return ks


def bumpy_curve(rng: np.random.Generator, d: int, ks: list[int], place: int) -> np.ndarray:
    """A plan for the squared error at k = 0 to d, with dips that mislead a hasty search."""
    curve = rng.uniform(0, 0.3, d + 1)
    curve[ks] = rng.uniform(1.0, 1.3, len(ks))
    curve[ks[0]] = 1.5
    if place >= 2:
        curve[ks[place - 2]] = 0.8
    curve[ks[place]] = 0.6
    return curve


def contest(rng: np.random.Generator, size: float, count: int = 5) -> Args:
    """Rows whose signal is about as strong as their noise, so that any k may win."""
    d = between(7, 8, size)
    X_train, centre, axes = cloud(rng, d + between(2, 8, size), d)
    ks = candidates(rng, d, count)
    # One of the two gathers in a few rows, where squaring the errors makes a difference.
    parts = rng.normal(size=(2, d + 1, d))
    parts[rng.integers(2)] *= rng.permutation(0.5 ** np.arange(d + 1))[:, None]
    signal, noise = 6 * parts / np.linalg.norm(parts, axis=1, keepdims=True)
    # The first entry wins in the smallest case, and the last in the largest.
    place = {0.0: 0, 1.0: count - 1}.get(size, min(rng.choice([1, 1, 2, 3, 3, 4]), count - 1))
    step = np.diff(bumpy_curve(rng, d, ks, place))
    X_clean = centre + signal * np.sqrt(4 - step / 2) @ axes.T
    X_noisy = X_clean + noise * np.sqrt(4 + step / 2) @ axes.T
    return X_train, X_clean.round(1) + 0.0, X_noisy.round(1) + 0.0, ks


best_k = Task(
    id="ex4_denoising.best_k",
    points=3,
    inputs=contest,
    cases=25,  # a wrong choice among five is often lucky
    edges={"a list of one k": lambda rng, size: contest(rng, size, count=1)},
    needs=[rmse.id, denoise.id, *PCA_BY_HAND],
    variables=Directions(),
    hints=[
        "Try every k in the list, with the two functions that you have just written.",
        "Denoise the noisy rows, and measure how far the result is from the clean ones.",
        "Find where in the list the error is smallest, and return the k at that position.",
    ],
)


@best_k.holds
def wins_against_fewer_rivals(
    f: Property, X_train: np.ndarray, X_clean: np.ndarray, X_noisy: np.ndarray, ks: list[int]
) -> Check:
    """The result should be a member of ks, and stay the same if another member is removed."""
    winner = f(X_train, X_clean, X_noisy, ks)
    if winner not in ks:
        return Broken(f"you return {winner:g}, which is not in ks")
    loser = next(k for k in ks if k != winner)
    fewer = [k for k in ks if k != loser]
    return near(f(X_train, X_clean, X_noisy, fewer), winner, "yours goes from {wanted} to {got}")


def around_the_noise(rng: np.random.Generator, size: float, *sides: str) -> Args:
    """Some eigenvalues on each of the `sides` of the noise variance, which is far from sigma."""
    # Quarters have exact squares, and those have exact roots.
    sigma = float(rng.choice([0.25, 0.5, 1.5, 2.5, 3, 4, 6]))
    most = between(3, 7, size)
    multiples = {
        "above": [rng.uniform(1.05, 1.3), *rng.uniform(1.3, 3.5, rng.integers(most))],
        "at": [1.0] * rng.integers(1, 3),
        "below": [rng.uniform(0.75, 0.95), *rng.uniform(0.05, 0.75, rng.integers(most))],
        "zero": [0.0] * rng.integers(1, 3),
    }
    values = np.array(sorted((m for side in sides for m in multiples[side]), reverse=True))
    return values.round(2) * sigma**2, sigma


def each_twice(rng: np.random.Generator, size: float) -> Args:
    values, sigma = around_the_noise(rng, size, "above", "below")
    return np.repeat(values, 2), sigma


k_for_noise = Task(
    id="ex4_denoising.k_for_noise",
    points=2,
    inputs=lambda rng, size: around_the_noise(rng, size, "above", "below"),
    edges={
        "noise that drowns every component": lambda rng, size: around_the_noise(rng, size, "below"),
        "noise below every eigenvalue": lambda rng, size: around_the_noise(rng, size, "above"),
        "an eigenvalue equal to the noise variance": lambda rng, size: around_the_noise(
            rng, size, "above", "at", "below"
        ),
        "equal eigenvalues": each_twice,
        "eigenvalues that end in zeros": lambda rng, size: around_the_noise(
            rng, size, "above", "below", "zero"
        ),
    },
    cases=25,  # a count tells little of its cause
    needs=["ex2_explained_variance.kaiser_count"],
    hints=[
        "A component is worth keeping when it carries more signal than noise. The noise has the "
        "same variance along every direction.",
        "Eigenvalues are variances, and sigma is a standard deviation. Put them in the same "
        "units, then count.",
    ],
)


@k_for_noise.holds
def more_noise_keeps_no_more(f: Property, eigenvalues: np.ndarray, sigma: float) -> Check:
    """The count should lie between 0 and d, and never rise when the noise grows."""
    before, after = f(eigenvalues, sigma), f(eigenvalues, 2 * sigma)
    return 0 <= after <= before <= len(eigenvalues) or Broken(
        f"with d = {len(eigenvalues)}, doubling sigma takes yours from {before:g} to {after:g}"
    )


@k_for_noise.holds
def count_has_no_unit(f: Property, eigenvalues: np.ndarray, sigma: float) -> Check:
    """Doubling sigma and multiplying the eigenvalues by 4 should leave the count unchanged."""
    return near(
        f(4 * eigenvalues, 2 * sigma), f(eigenvalues, sigma), "yours goes from {wanted} to {got}"
    )


@k_for_noise.clue
def cuts_at_the_noise_variance(f: Property, eigenvalues: np.ndarray, sigma: float) -> Check:
    """With sigma = 3 and eigenvalues from 200 down to 0.2, the count should stop at 9."""
    return cut_at(9, lambda values: f(values, 3.0), np.geomspace(200, 0.2, 150))
