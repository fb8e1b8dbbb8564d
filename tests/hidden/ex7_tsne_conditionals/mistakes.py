"""Known mistakes in ex7_tsne_conditionals."""

import numpy as np
from tsne_answers import MULTIPLES

from eigencheck.authoring import Hidden, step, ways

hidden = Hidden()
hidden.minor("rounded-or-guarded", "search-too-coarse", "guard-swamps-the-weights")
hidden.observed(
    "search-runs-away",
    "neighbour-left-out",
    "bits-mixed-with-nats",
    "not-symmetrised",
    "shift-overflows",
    "search-fails-in-a-tight-cluster",
)

NOT_SQUARED = (
    "The distances go into the exponent without being squared. A Gaussian decreases with the "
    "square of the distance."
)
SQUARED_TWICE = (
    "The distances get squared twice. The functions of this module take plain distances, and "
    "square them once, in the exponent."
)
MIXED_BASES = (
    "Your results look as if the logarithm and the power have different bases. An entropy in bits "
    "goes with powers of 2, and one in natural logarithms with powers of e: either pair gives the "
    "perplexity."
)
SELF_COUNTED = (
    "You add the point itself as a neighbour, at distance zero. A point never picks itself: only "
    "the distances that you are given take part."
)
LEFT_OUT = (
    "Your results match leaving one neighbour out, as if it were the point itself. The point is "
    "not among `distances`: every entry is another point."
)
NEARLY = (
    "Your values are nearly right, but differ in the later digits. Do not round them. If you guard "
    "a division or a logarithm with a small constant, keep it to 1e-12 or less."
)
RUNS_AWAY = (
    "Your sigma ends up huge or tiny, so the search does not converge. Print sigma and its "
    "perplexity in each round. The perplexity must come from the current sigma, and must not be "
    "NaN. Compare it with the target as it was given. If it is too low, sigma has to grow."
)
TOO_COARSE = (
    "Your sigma is close, but its perplexity misses the target by more than 0.1%. Look at what "
    "ends the search: too few rounds, a loose tolerance, a coarse grid, or rounding."
)


def normalised(weights):
    return weights / weights.sum(axis=-1, keepdims=True)


def softmax(exponents):
    return normalised(np.exp(exponents - exponents.max(axis=-1, keepdims=True)))


def bell(distances, sigma):
    """The conditionals of each row of distances, with a sigma for each row or one for all."""
    return softmax(-(distances**2) / (2 * np.asarray(sigma)[..., None] ** 2))


def reached(distances, sigma):
    p = bell(distances, sigma)
    return np.exp(-np.sum(p * np.log(p + 1e-300), axis=-1))


def calibrated(distances, perplexity, rounds=18, own_weight=0):
    """The sigma of each row of distances, all searched for at once.

    With `own_weight`, the point itself is left out of the total, but not out of the entropy.
    """
    nearest = (distances**2).min(axis=-1)
    excess = (distances**2).T - nearest
    sigma, stride = np.ones(distances.shape[:-1]), 1e4
    for _ in range(rounds):
        exponents = excess / (-2 * sigma**2)
        weights = np.exp(exponents)
        total = weights.sum(axis=0)
        perplexities = total * np.exp(-(weights * exponents).sum(axis=0) / total)
        if own_weight:
            own = np.exp(np.minimum(nearest / (2 * sigma**2), 5)) / total
            perplexities = perplexities * own**-own
        too_narrow = perplexities < perplexity
        stride = stride**0.5
        sigma = sigma * stride ** (2 * too_narrow - 1)
    return sigma


def bisected(is_too_small):
    low, high = 0.01, 100.0
    for _ in range(22):
        middle = (low + high) / 2
        low, high = (middle, high) if is_too_small(middle) else (low, middle)
    return middle


def to_others(table):
    return table[~np.eye(len(table), dtype=bool)].reshape(len(table), -1)


def hollow(table):
    return table * (1 - np.eye(len(table)))


def around_the_diagonal(rows):
    table = np.zeros((len(rows), len(rows)))
    table[~np.eye(len(rows), dtype=bool)] = rows.ravel()
    return table


def overwritten(table):
    table = table.copy()
    for i in range(len(table)):
        table[i] = (table[i] + table[:, i]) / (2 * len(table))
    return 2 * len(table) * table


@hidden.key("sigma_for_perplexity")
def sigmas_near_enough(distances, perplexity):
    # A hair over 0.1%, so that a search that stops at exactly 0.1% is not failed by rounding.
    targets = perplexity * np.array([1 - 1.001e-3, 1, 1 + 1.001e-3])
    sigmas = calibrated(np.tile(distances, (3, 1)), targets, rounds=30)
    return np.append(sigmas, reached(distances, sigmas[1] * MULTIPLES))


@hidden.steps(
    distances_not_squared=NOT_SQUARED,
    distances_squared_twice=SQUARED_TWICE,
    lost_factor_2="Your Gaussian is too narrow: the 2 beside sigma squared is missing. That 2 "
    "makes sigma the standard deviation of the Gaussian.",
    factor_2_squared="Your Gaussian is too wide: the 2 gets squared along with sigma. Only sigma "
    "is squared.",
    sigma_not_squared="Sigma is not squared. It is a length, like the distances, and the scale "
    "cancels only if both are squared.",
    multiplies_by_sigma="The exponent is multiplied by sigma squared, so a larger sigma narrows "
    "your Gaussian. The whole of 2 sigma squared is the divisor: check your brackets.",
    sigma_as_a_precision="You multiply the distances or their squares by sigma, as if it were a "
    "precision (an inverse variance). Sigma is a width: a larger one has to make the Gaussian "
    "wider.",
    exponent_sign="Your farthest neighbour is the likeliest. The exponent has to be negative: a "
    "minus sign is missing, or is inside the square.",
    not_normalised="You return the Gaussian weights, which do not add up to 1. They become "
    "probabilities only after they are normalised.",
    self_counted=SELF_COUNTED,
    neighbour_left_out=LEFT_OUT,
    rounded_or_guarded=NEARLY,
    shift_overflows="One far neighbour turns your probabilities into NaN. If you shift the "
    "exponents, the largest has to become 0: any other shift lets the weights of the near "
    "neighbours overflow.",
    guard_swamps_the_weights="Where all the weights are tiny, your probabilities come out too "
    "small or too uniform. A lower limit or an added constant does that when it is larger than the "
    "weights: keep it to 1e-12 or less.",
)
def conditional_probabilities(distances, sigma):
    squares = step(
        distances**2, distances_not_squared=distances, distances_squared_twice=distances**4
    )
    variance = step(sigma**2, sigma_not_squared=sigma, multiplies_by_sigma=1 / sigma**2)
    width = step(2, lost_factor_2=1, factor_2_squared=4) * variance
    exponents = step(
        -squares / width, exponent_sign=squares / width, sigma_as_a_precision=-squares * sigma
    )
    weights = np.exp(exponents)
    shifted = np.exp(exponents - exponents.max())
    return step(
        normalised(shifted),
        not_normalised=ways(weights, weights / (sigma * np.sqrt(2 * np.pi)), shifted),
        self_counted=weights / (1 + weights.sum()),
        neighbour_left_out=ways(np.append(0.0, softmax(exponents[1:])), softmax(exponents[1:])),
        shift_overflows=normalised(np.exp(exponents - exponents.min())),
        guard_swamps_the_weights=weights / max(weights.sum(), 1e-8),
        rounded_or_guarded=normalised(shifted).round(3),
    )


@hidden.steps(
    bits_mixed_with_nats=MIXED_BASES,
    entropy_for_perplexity="You return the entropy, which counts bits. The perplexity counts "
    "neighbours: it is the number of equally likely choices that would have that entropy.",
    entropy_sign="Your perplexity is below 1, the reciprocal of the right one. Logarithms of "
    "probabilities are negative, so the entropy needs a minus sign.",
    entropy_squared="You square the entropy, or double it. The entropy belongs in the exponent: 2 "
    "is the base.",
    entropy_not_weighted="Your entropy is not the average that it should be. Each logarithm is "
    "weighted by its own probability, and those weights already add up to 1, so the terms are "
    "simply summed.",
    log_of_zero="You take the logarithm of a zero probability, and zero times minus infinity is "
    "NaN. An impossible neighbour adds nothing to the entropy, so keep it away from the logarithm.",
    rounded_or_guarded=NEARLY,
)
def perplexity_of(p):
    possible = step(p[p > 0], log_of_zero=p)
    logs = step(
        np.log2(possible),
        bits_mixed_with_nats=ways(np.log(possible), np.log10(possible)),
        rounded_or_guarded=np.log2(possible + 1e-6),
    )
    total = step(
        np.sum(possible * logs),
        entropy_not_weighted=ways(logs.sum(), logs.mean(), np.mean(possible * logs)),
    )
    entropy = step(-total, entropy_sign=total)
    return step(
        2**entropy,
        bits_mixed_with_nats=np.exp(entropy),
        entropy_for_perplexity=ways(entropy, entropy * np.log(2)),
        entropy_squared=ways(entropy**2, 2 * entropy),
    )


@hidden.steps(
    beta_for_sigma="You return a precision, often called beta, which falls as sigma squared grows. "
    "You may search for beta, but you have to convert it back to sigma at the end.",
    sigma_not_squared="Your result is proportional to the square of the right sigma. Either sigma "
    "is not squared in your Gaussian, or a square root is missing at the end of the search.",
    lost_factor_2="Your sigma is too large by the square root of 2. The 2 beside sigma squared is "
    "missing, in your Gaussian or where you turn a precision back into sigma.",
    factor_2_squared="Your sigma is too small by the square root of 2. The 2 beside sigma squared "
    "counts twice: it gets squared with sigma, or is outside a square root that it belongs inside.",
    distances_not_squared=NOT_SQUARED,
    distances_squared_twice=SQUARED_TWICE,
    bits_mixed_with_nats=MIXED_BASES,
    self_counted=SELF_COUNTED,
    neighbour_left_out=LEFT_OUT,
    perplexity_for_sigma="Your result is the perplexity. The answer is the sigma that reaches it.",
    search_runs_away=RUNS_AWAY,
    search_range_too_narrow="In the failing cases, your sigma is a round number: the start of your "
    "search or an end of its range, not a value that the search found. The search has to be able "
    "to reach anything from 0.01 to 100, and must not stop when a step gives NaN.",
    search_too_coarse=TOO_COARSE,
)
def sigma_for_perplexity(distances, perplexity):
    others = step(
        distances, self_counted=np.append(0.0, distances), neighbour_left_out=np.sort(distances)[1:]
    )
    lengths = step(others, distances_not_squared=np.sqrt(others), distances_squared_twice=others**2)
    target = step(
        perplexity,
        bits_mixed_with_nats=ways(perplexity ** (1 / np.log(2)), perplexity ** np.log(2)),
    )
    sigma = calibrated(lengths, target) * step(1, lost_factor_2=2**0.5, factor_2_squared=0.5**0.5)
    return step(
        sigma,
        beta_for_sigma=ways(1 / (2 * sigma**2), 1 / sigma**2, 1 / (np.sqrt(2) * sigma)),
        sigma_not_squared=ways(sigma**2, 2 * sigma**2),
        perplexity_for_sigma=perplexity,
    )


# Where a search goes astray is its own affair, so these are recognised by their symptoms.
@hidden.mistake("sigma_for_perplexity", "search-runs-away")
def reversed_bisection(distances, perplexity):
    return bisected(lambda sigma: reached(distances, sigma) > perplexity)


@hidden.mistake("sigma_for_perplexity", "search-runs-away")
def entropy_against_perplexity(distances, perplexity):
    return bisected(lambda sigma: np.log(reached(distances, sigma)) < perplexity)


@hidden.mistake("sigma_for_perplexity", "search-range-too-narrow")
def searches_up_to_one(distances, perplexity):
    return min(calibrated(distances, perplexity), 1.0)


@hidden.mistake("sigma_for_perplexity", "search-range-too-narrow")
def searches_from_a_tenth_to_ten(distances, perplexity):
    return np.clip(calibrated(distances, perplexity), 0.1, 10)


@hidden.mistake("sigma_for_perplexity", "search-too-coarse")
def too_few_rounds(distances, perplexity):
    return calibrated(distances, perplexity, rounds=9)


@hidden.steps(
    not_symmetrised="Your P is not symmetric. Each point has its own sigma, so p(j|i) and p(i|j) "
    "are different numbers, and the joint probability gives both the same weight.",
    symmetrised_in_place="You overwrite conditionals while you still need them: by the time you "
    "reach (j, i), the entry (i, j) already holds a joint probability. Write the results into a "
    "new table.",
    divides_by_2="Your P adds up to n. Averaging the two conditionals is not enough: each of the n "
    "rows adds up to 1 by itself, and P is a single distribution over all the pairs.",
    divides_by_n="Your P adds up to 2. The conditionals add up to n, and their transpose also adds "
    "up to n.",
    wrong_total="Your P does not add up to 1. The whole divisor is twice the number of points: "
    "check which n you use, and your brackets.",
    exaggerated="Your P adds up to 4 or 12, as in early exaggeration. Exaggeration belongs to the "
    "gradient descent. Here P has to add up to 1.",
    self_counted="Each point counts as its own neighbour, at distance zero, where it takes the "
    "largest weight. Clearing the diagonal afterwards is too late: exclude the point both when you "
    "search for its sigma and when you compute its probabilities.",
    one_sigma_for_all="All your points share one sigma. Each needs its own, found from its own "
    "distances: that is how a point in a sparse region gets as many neighbours as one in a dense "
    "region.",
    distances_not_squared=NOT_SQUARED,
    distances_squared_twice=SQUARED_TWICE,
    distances_not_euclidean="You add up the absolute differences between two rows. The distance "
    "here is Euclidean: the square root of the sum of squared differences.",
    bits_mixed_with_nats=MIXED_BASES,
    search_and_rows_disagree="Your rows do not have the perplexity that you searched for. The "
    "search and the probabilities use sigma in different ways. Look for a factor 2, a square, or a "
    "precision in place of sigma, in only one of the two.",
    row_not_split_at_diagonal="A row's n - 1 probabilities fill its first n - 1 columns, so those "
    "after the diagonal go to the wrong points. Skip entry (i, i) when you fill the row.",
    broadcast_along_columns="A number that belongs to row i (its sigma or its total) is applied to "
    "column i. Broadcasting gives each column one entry of a vector of length n, unless you "
    "reshape the vector to n x 1.",
    search_runs_away=RUNS_AWAY,
    search_too_coarse=TOO_COARSE,
    guard_swamps_the_weights="Your P is wrong only for the isolated points, whose weights are all "
    "tiny. A lower limit or an added constant does that when it is larger than the weights: keep "
    "it to 1e-12 or less.",
    search_fails_in_a_tight_cluster="Your P is wrong only inside the tight cluster. There sigma is "
    "small, and a distant point gets a probability of exactly 0. Check that 0 times log(0), which "
    "is NaN, cannot get into your entropy, and that your search can find a sigma near 0.05.",
)
def joint_probabilities(X, perplexity):
    n = len(X)
    straight = np.linalg.norm(X[:, None] - X, axis=2)
    D = step(
        straight,
        distances_not_squared=np.sqrt(straight),
        distances_squared_twice=straight**2,
        distances_not_euclidean=np.abs(X[:, None] - X).sum(axis=2),
    )
    others = to_others(D)
    target = step(
        perplexity,
        bits_mixed_with_nats=ways(perplexity ** np.log(2), perplexity ** (1 / np.log(2))),
    )
    found = calibrated(others, target)
    sigmas = step(
        found,
        self_counted=ways(
            calibrated(D, target),
            calibrated(others, target, own_weight=1),
            calibrated(D[:, 1:], target),
        ),
        one_sigma_for_all=ways(1.0, found.mean(), found[0], found[-1], perplexity),
        search_and_rows_disagree=ways(found / 2**0.5, found * 2**0.5, 1 / (2 * found**2), found**2),
    )
    rows = bell(others, sigmas)
    table = step(
        around_the_diagonal(rows),
        self_counted=ways(
            bell(D, calibrated(D, target)),
            hollow(bell(D, calibrated(D, target))),
            bell(D, sigmas),
            hollow(bell(D, sigmas)),
        ),
        row_not_split_at_diagonal=np.column_stack([rows, np.zeros(n)]),
        broadcast_along_columns=ways(
            (weights := hollow(np.exp(-((D.T / sigmas).T ** 2) / 2))) / weights.sum(axis=1),
            normalised(hollow(np.exp(-((D / sigmas) ** 2) / 2))),
        ),
    )
    both = step(
        table + table.T,
        not_symmetrised=ways(2 * table, table),
        symmetrised_in_place=overwritten(table),
    )
    return both / step(
        2 * n,
        divides_by_2=2,
        divides_by_n=n,
        exaggerated=ways(n / 2, n / 6),
        wrong_total=ways(1, 2 / n, 2 * (n - 1), 2 * X.shape[1], n**2),
    )


def joint_at(X, choose):
    """With the sigma, or the sigmas, that `choose` finds in the table of distances."""
    D = np.linalg.norm(X[:, None] - X, axis=2)
    table = around_the_diagonal(bell(to_others(D), choose(D)))
    return (table + table.T) / (2 * len(X))


@hidden.mistake("joint_probabilities", "self-counted")
def self_cleared_and_rescaled(X, perplexity):
    D = np.linalg.norm(X[:, None] - X, axis=2)
    table = hollow(bell(D, calibrated(D, perplexity)))
    return (table + table.T) / (2 * table.sum())


@hidden.mistake("joint_probabilities", "one-sigma-for-all")
def median_sigma(X, perplexity):
    return joint_at(X, lambda D: np.median(calibrated(to_others(D), perplexity)))


@hidden.mistake("joint_probabilities", "one-sigma-for-all")
def sigma_of_pooled_distances(X, perplexity):
    return joint_at(X, lambda D: calibrated(to_others(D).ravel(), perplexity))


@hidden.mistake("joint_probabilities", "one-sigma-for-all")
def sigma_of_pooled_pairs(X, perplexity):
    return joint_at(X, lambda D: calibrated(D[np.triu_indices(len(X), 1)], perplexity))


@hidden.mistake("joint_probabilities", "one-sigma-for-all")
def sigma_of_mean_distances(X, perplexity):
    return joint_at(X, lambda D: calibrated(D.mean(axis=0), perplexity))


@hidden.mistake("joint_probabilities", "one-sigma-for-all")
def mean_distance_as_sigma(X, perplexity):
    return joint_at(X, np.mean)


@hidden.mistake("joint_probabilities", "one-sigma-for-all")
def sigma_for_the_mean_perplexity(X, perplexity):
    return joint_at(X, lambda D: bisected(lambda s: reached(to_others(D), s).mean() < perplexity))


@hidden.mistake("joint_probabilities", "one-sigma-for-all")
def sigma_for_the_mean_entropy(X, perplexity):
    return joint_at(
        X, lambda D: bisected(lambda s: np.log(reached(to_others(D), s) / perplexity).mean() < 0)
    )


@hidden.mistake("joint_probabilities", "one-sigma-for-all")
def one_gaussian_over_all_pairs(X, perplexity):
    weights = hollow(np.exp(-np.sum((X[:, None] - X) ** 2, axis=2) / 2))
    return weights / weights.sum()


@hidden.mistake("joint_probabilities", "search-runs-away")
def every_sigma_runs_away(X, perplexity):
    return joint_at(X, lambda D: np.where(calibrated(to_others(D), perplexity) < 0.8, 1e6, 1e-6))


@hidden.mistake("joint_probabilities", "search-too-coarse")
def too_few_rounds_for_each_row(X, perplexity):
    return joint_at(X, lambda D: calibrated(to_others(D), perplexity, rounds=9))


def joint_by_bisection(X, perplexity, probabilities, logarithm):
    """Bisect every row's sigma from 1000 downwards, as many published versions do."""
    others = to_others(np.linalg.norm(X[:, None] - X, axis=2))
    low, high = np.zeros((len(X), 1)), np.full((len(X), 1), 1000.0)
    for _ in range(32):
        sigma = (low + high) / 2
        p = probabilities(np.exp(-((others / sigma) ** 2) / 2))
        too_wide = -np.sum(p * logarithm(p), axis=1, keepdims=True) > np.log(perplexity)
        low, high = np.where(too_wide, low, sigma), np.where(too_wide, sigma, high)
    table = around_the_diagonal(p)
    return (table + table.T) / (2 * len(X))


def guarded_log(p):
    return np.log(p + 1e-300)


@hidden.mistake("joint_probabilities", "guard-swamps-the-weights")
def floor_under_the_total(X, perplexity):
    def probabilities(weights):
        return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-8)

    return joint_by_bisection(X, perplexity, probabilities, guarded_log)


@hidden.mistake("joint_probabilities", "search-fails-in-a-tight-cluster")
def logarithm_of_zero(X, perplexity):
    return joint_by_bisection(X, perplexity, normalised, np.log)
