"""Known mistakes in ex8_tsne."""

import numpy as np

import ex8_tsne as right
from eigencheck.authoring import Hidden, step, ways

hidden = Hidden()
hidden.minor("rounded-or-guarded", "guard-swamps-q", "kl-in-bits", "degrees-of-freedom")
hidden.observed("descent-unfinished", "nan-at-zeros")
hidden.shown_by_variables("q-normalised-by-row", "gaussian-kernel")

DIAGONAL = (
    "The total that you divide by to get Q includes each point's weight with itself, which is 1. A "
    "point is not its own neighbour, so the diagonal has to be set to zero before the weights are "
    "added up."
)
BY_ROW = (
    "You normalise Q a row or a column at a time, as for the conditionals. Q is one distribution "
    "over all the pairs, so the whole matrix has a single total."
)
GAUSSIAN = (
    "You weigh distances in the map with a Gaussian. The map uses Student's t, whose heavy tail "
    "lets points that are not neighbours move far apart, and so reduces crowding."
)
NOT_SQUARED = (
    "Your Student-t weight uses the plain distance between two points. It should use the squared "
    "distance."
)
NOT_INVERTED = (
    "Your weight grows with distance. The Student-t weight is a reciprocal, so that near pairs "
    "count most."
)
NOT_NORMALISED = (
    "Your Q holds Student-t weights that are not normalised. To be compared with P, Q has to add "
    "up to 1 over all pairs."
)
COUNTED_ONCE = (
    "Your Q adds up to 2, because the total that you divide by counts each pair once. The matrix "
    "holds each pair twice, as (i, j) and as (j, i), and the total must include both."
)
NEARLY = (
    "Your values are nearly right, but differ in the later digits. Do not round them. If you guard "
    "a division or a logarithm with a small constant, keep it to 1e-12 or less."
)
TWO_COLUMNS = (
    "Your code assumes that the map has two columns. It may have three: take the number of "
    "coordinates from the shape of Y."
)
FREEDOM = (
    "Your kernel changes with the number of columns, as scikit-learn's does. Here Student's t "
    "always has one degree of freedom."
)


def squares(Y):
    return sum((column[:, None] - column) ** 2 for column in Y.T)


def hollow(table):
    return table * (1 - np.eye(len(table)))


def shares(table):
    return table / table.sum()


def row_shares(table):
    return table / table.sum(axis=1, keepdims=True)


def descend(P, seed, rate, spread=1e-4, steps=150):
    Y = spread * np.random.default_rng(seed).normal(size=(len(P), 2))
    velocity = np.zeros_like(Y)
    for _ in range(steps):
        velocity = 0.8 * velocity - rate * right.kl_gradient(P, Y)
        Y = Y + velocity
    return Y


@hidden.inputs("optimize_map")
def digits_and_their_joint(rng, size):
    from scipy.spatial.distance import cdist
    from sklearn.datasets import load_digits

    n, perplexity = 200, 30
    X = rng.permutation(load_digits().data)[:n] / 16
    others = ~np.eye(n, dtype=bool)
    squares = cdist(X, X, "sqeuclidean")[others].reshape(n, n - 1)
    squares -= squares.min(axis=1, keepdims=True)
    # Bisects the logarithm of 1 / (2 sigma^2), for all the rows at once.
    beta, step = np.ones((n, 1)), 1e3
    for _ in range(24):
        weights = np.exp(-beta * squares)
        total = weights.sum(axis=1, keepdims=True)
        p = weights / total
        entropy = np.log(total) + beta * np.sum(p * squares, axis=1, keepdims=True)
        step = step**0.5
        beta = np.where(entropy > np.log(perplexity), beta * step, beta / step)
    conditionals = np.zeros((n, n))
    conditionals[others] = p.ravel()
    return ((conditionals + conditionals.T) / (2 * n), int(rng.integers(1, 10_000))), X


@hidden.steps(
    diagonal_in_the_total=DIAGONAL,
    q_normalised_by_row=BY_ROW,
    gaussian_kernel=GAUSSIAN,
    distances_not_squared=NOT_SQUARED,
    square_misplaced="A square is in the wrong place, or taken twice. The distance is squared "
    "once, and 1 is added after that.",
    kernel_not_inverted=NOT_INVERTED,
    q_not_normalised=NOT_NORMALISED,
    pairs_counted_once=COUNTED_ONCE,
    two_columns_assumed=TWO_COLUMNS,
    degrees_of_freedom=FREEDOM,
    twins_taken_for_diagonal="Two different points in the same place get no affinity, when theirs "
    "should be the largest. Identify the diagonal by its position, not by a distance of zero or a "
    "weight of one.",
    rounded_or_guarded=NEARLY,
)
def student_t_affinities(Y):
    d2 = step(
        squares(Y),
        distances_not_squared=np.sqrt(squares(Y)),
        square_misplaced=squares(Y) ** 2,
        two_columns_assumed=squares(Y[:, :2]),
    )
    kernel = step(
        1 / (1 + d2),
        gaussian_kernel=ways(np.exp(-d2), np.exp(-d2 / 2)),
        square_misplaced=ways(1 / (1 + np.sqrt(d2)) ** 2, 1 / (1 + d2) ** 2),
        kernel_not_inverted=1 + d2,
        degrees_of_freedom=(1 + d2 / (Y.shape[1] - 1)) ** (-Y.shape[1] / 2),
    )
    weights = step(
        hollow(kernel), diagonal_in_the_total=kernel, twins_taken_for_diagonal=kernel * (d2 > 0)
    )
    return step(
        shares(weights),
        diagonal_in_the_total=hollow(shares(kernel)),
        q_normalised_by_row=ways(
            row_shares(weights),
            row_shares(weights).T,
            shares(row_shares(weights) + row_shares(weights).T),
            shares(row_shares(weights)),
            hollow(row_shares(kernel)),
        ),
        q_not_normalised=ways(weights, kernel),
        pairs_counted_once=2 * shares(weights),
        rounded_or_guarded=np.maximum(shares(weights), 1e-7),
    )


@hidden.steps(
    kl_reversed="You have the divergence reversed: it is weighted by Q. The KL divergence is not "
    "symmetric: weighting by P is what makes t-SNE care about keeping true neighbours together.",
    ratio_upside_down="Your divergence is negative, which a KL divergence never is. The ratio in "
    "the logarithm is upside down, or there is an extra minus sign.",
    kl_in_bits="Your logarithm has base 2 or 10. Perplexity was counted in bits, but the KL "
    "divergence here uses the natural logarithm.",
    nan_at_zeros="Your sum is NaN or infinite, which happens when a zero is used in a division or "
    "a logarithm. Wherever p is zero, on the diagonal or off it, the term counts as zero and has "
    "to be left out.",
    kl_averaged="You average the terms. They are already weighted by P, which adds up to 1, so "
    "they are simply summed.",
    pairs_counted_once="You get half the divergence. The sum runs over the whole matrix, in which "
    "each pair appears twice: as (i, j) and as (j, i).",
    kl_column_by_column="You rescale each row or column to a distribution of its own, and take "
    "their divergences. P and Q are each one distribution over all their entries.",
    cross_entropy="You return the cross-entropy, which takes the logarithm of q alone. The "
    "divergence compares p with q, so that it is zero when they agree.",
    kl_symmetrised="You measure in both directions, as a symmetric divergence does. The KL "
    "divergence is weighted by P alone.",
    kl_not_summed="You return a value for each row or entry. The divergence is one number: the sum "
    "over the whole matrix.",
    guard_swamps_q="Where q is tiny, your divergence comes out too small. An added constant or a "
    "lower limit does that when it is near q or above q: keep the constant or limit to 1e-12 or "
    "less.",
    kl_not_weighted="You add up the log ratios as they are. Each has to be weighted by its p, so "
    "that true neighbours matter most.",
    q_outside_the_logarithm="You do not take the logarithm of the ratio of p to q. Dividing log(p) "
    "by q, or by log(q), is not the same: check your brackets.",
    rounded_or_guarded=NEARLY,
)
def kl_divergence(P, Q):
    P, Q = step((P, Q), kl_reversed=(Q, P), kl_column_by_column=(row_shares(P), row_shares(Q)))
    counted = step(
        P > 0,
        nan_at_zeros=ways(P >= 0, ~np.eye(len(P), dtype=bool)),
        pairs_counted_once=np.triu(P) > 0,
    )
    p, q = P[counted], Q[counted]
    logs = step(
        np.log(p / q),
        ratio_upside_down=np.log(q / p),
        cross_entropy=-np.log(q),
        q_outside_the_logarithm=ways(np.log(p) / np.log(q), np.log(p) / q),
        rounded_or_guarded=np.log((p + 1e-7) / (q + 1e-7)),
        guard_swamps_q=np.log(p / np.maximum(q, 1e-8)),
    )
    logs = step(logs, kl_in_bits=ways(logs / np.log(2), logs / np.log(10)))
    terms = step(p * logs, kl_not_weighted=logs, kl_symmetrised=(p - q) * logs)
    total = step(terms.sum(), kl_not_summed=np.bincount(np.nonzero(counted)[0], terms, len(P)))
    return total / step(1, kl_averaged=ways(len(p), P.size, len(P)))


@hidden.steps(
    gradient_sign="Your gradient points downhill. It should point to where the divergence grows, "
    "and the descent steps against it. Check the order in both differences, and which index you "
    "sum over.",
    lost_factor_4="The factor 4 is missing, or is only 2. One 2 comes from the squared distance, "
    "and one from each pair counting as both (i, j) and (j, i).",
    lost_kernel="Your gradient lacks its last factor, the Student-t weight of each pair. Without "
    "it, this is the gradient of the older SNE, not of t-SNE.",
    q_for_kernel="You use q as the last factor. That factor should be the Student-t weight before "
    "normalising, which is q times the total of all the weights.",
    kernel_not_inverted=NOT_INVERTED,
    distances_not_squared=NOT_SQUARED,
    diagonal_in_the_total=DIAGONAL,
    q_normalised_by_row=BY_ROW,
    gaussian_kernel=GAUSSIAN,
    q_not_normalised=NOT_NORMALISED,
    pairs_counted_once=COUNTED_ONCE,
    no_repulsion="You use p where the gradient has p - q, so points only attract each other. The q "
    "lets a pair that is too close push apart.",
    matrix_product_for_entrywise="You combine the table of p - q and the table of weights by a "
    "matrix product. Multiply them entry by entry instead.",
    skips_zero_p="You skip the pairs whose p is zero. Such a pair adds nothing to the divergence's "
    "sum, but it does have a q, which pushes its two points apart.",
    two_columns_assumed=TWO_COLUMNS,
    rounded_or_guarded=NEARLY,
)
def kl_gradient(P, Y):
    d2 = step(
        squares(Y), distances_not_squared=np.sqrt(squares(Y)), two_columns_assumed=squares(Y[:, :2])
    )
    kernel = step(1 / (1 + d2), gaussian_kernel=np.exp(-d2))
    weights = hollow(kernel)
    Q = step(
        shares(weights),
        diagonal_in_the_total=shares(kernel),
        q_normalised_by_row=ways(row_shares(weights), row_shares(weights).T),
        q_not_normalised=weights,
        pairs_counted_once=2 * shares(weights),
        distances_not_squared=shares(hollow(1 / (1 + np.sqrt(d2)))),
        gaussian_kernel=ways(shares(hollow(np.exp(-d2))), shares(hollow(np.exp(-d2 / 2)))),
    )
    mismatch = step(P - Q, no_repulsion=P, skips_zero_p=(P - Q) * (P > 0))
    stiffness = step(
        mismatch * weights,
        lost_kernel=mismatch,
        q_for_kernel=mismatch * Q,
        kernel_not_inverted=mismatch * (1 + d2),
        distances_not_squared=mismatch / (1 + np.sqrt(d2)),
        matrix_product_for_entrywise=mismatch @ weights,
    )
    offsets = step(Y[:, None] - Y, gradient_sign=Y - Y[:, None])
    pulls = (stiffness[..., None] * offsets).sum(axis=1)
    return step(
        4 * pulls,
        lost_factor_4=ways(pulls, 2 * pulls),
        two_columns_assumed=ways(4 * pulls[:, :2], 4 * pulls * (np.arange(Y.shape[1]) < 2)),
        rounded_or_guarded=(4 * pulls).round(3),
    )


# A descent is chaotic, so its mistakes are recognised by their symptoms, and say what is seen.
@hidden.mistake(
    "optimize_map",
    "scrambled-as-under-exaggeration",
    "Your map is about as scrambled as a random one. A descent keeps scrambling the map while its "
    "steps are too long for the P that it uses. Check that exaggeration ends and did not overwrite "
    "P, that a few hundred steps follow it, and that momentum multiplies the last step, not the "
    "map.",
)
def exaggerates_throughout(P, seed):
    return descend(12 * P, seed, rate=200)


@hidden.mistake(
    "optimize_map",
    "map-too-tight",
    "Your map has found the neighbours, but it is too tight: merely enlarging it would lower the "
    "divergence. If it comes from a descent, attraction was too strong until the end. Check that "
    "exaggeration stops, and that a few hundred steps follow it.",
)
def exaggerates_mildly_throughout(P, seed):
    return descend(4 * P, seed, rate=25)


@hidden.mistake(
    "optimize_map",
    "map-flies-apart",
    "Your points have moved far apart, even from their neighbours. Check that something still "
    "attracts them: the last steps must use P as it was given, so P must not be shrunk or enlarged "
    "again at every step. Then check that the steps go against the gradient, and are not far too "
    "long.",
)
def climbs(P, seed):
    return descend(P, seed, rate=-200)


@hidden.mistake("optimize_map", "map-flies-apart")
def overshoots(P, seed):
    return descend(P, seed, rate=50_000)


@hidden.mistake(
    "optimize_map",
    "map-never-unfolds",
    "Your map is still tiny, almost as it was at the start. Check that every step really moves the "
    "map that you return, that the loop runs to its end, that exaggeration stops, and that the "
    "learning rate is in the hundreds: this gradient is very small.",
)
def tiny_rate(P, seed):
    return descend(P, seed, rate=0.01)


@hidden.mistake(
    "optimize_map",
    "starts-at-one-point",
    "All your points are in exactly the same place. If they start in one place, every difference "
    "between them is zero, and so is the gradient: the start needs a little random noise.",
)
def starts_at_zero(P, seed):
    return descend(P, seed, rate=200, spread=0)


@hidden.mistake(
    "optimize_map",
    "descent-unfinished",
    "Your map has not converged to a good layout. Print the KL divergence every 50 steps. If it is "
    "still falling at the end, take more steps or larger ones, or add momentum. If it jumps up and "
    "down, take smaller steps. If it stays high, start from smaller random values, and exaggerate "
    "P at first.",
)
def stops_early(P, seed):
    return descend(P, seed, rate=10, spread=0.6, steps=2)


@hidden.steps(
    spaces_swapped="You take the neighbours in the data and rank them in the map. That is "
    "continuity, which finds neighbours that were lost. Trustworthiness finds false ones: "
    "neighbours in the map, ranked in the data.",
    ranks_off_by_one="Your ranks are off by one. The nearest other point has rank 1: the point "
    "itself takes no rank, and the count does not start at 0.",
    costs_not_clipped="True neighbours, whose rank is below k, change your total. They should "
    "neither raise nor lower it: only the part of a rank beyond k counts.",
    self_counted="A point is among its own k neighbours in the map, which leaves room for only k - "
    "1 others. It always comes first in a sort by distance, so skip it.",
    one_neighbour_too_many="You look at k + 1 neighbours in the map. If the point itself is "
    "already left out, you need no extra one.",
    order_for_ranks="You read a sorted order as if it held ranks. The order gives the point at "
    "each position, and the ranks give the position of each point: one is the inverse of the "
    "other.",
    cost_is_not_the_excess="You give the false neighbours the wrong cost, or only count the true "
    "neighbours. A false neighbour costs the amount by which its rank exceeds k: not its whole "
    "rank, and not always 1.",
    wrong_normaliser="Your total cost is scaled wrongly. The factor is there to make the worst "
    "possible map score 0: compare yours with the docstring's, term by term.",
    ranks_from_the_map="You rank the false neighbours in the map, where they are among the k "
    "nearest, so no cost is positive. Their ranks have to come from the data.",
    cost_for_score="You return the scaled cost, which is 0 for a perfect map. The score is 1 minus "
    "that cost.",
    two_columns_assumed=TWO_COLUMNS,
    rounded_or_guarded=NEARLY,
)
def trustworthiness(X, Y, k):
    n = len(X)
    X, Y = step((X, Y), spaces_swapped=(Y, X), two_columns_assumed=(X, Y[:, :2]))
    in_data, in_map = np.sqrt(squares(X)), np.sqrt(squares(Y))
    order = in_data.argsort(axis=1)
    places = step(
        order.argsort(axis=1), order_for_ranks=ways(order, np.roll(order, -1, axis=1) + 1)
    )
    neighbours = in_map.argsort(axis=1)[
        :, step(slice(1, k + 1), self_counted=slice(k), one_neighbour_too_many=slice(1, k + 2))
    ]
    ranks = np.take_along_axis(places, neighbours, axis=1) + step(0, ranks_off_by_one=ways(-1, 1))
    costs = step(
        np.maximum(ranks - k, 0),
        costs_not_clipped=ways(ranks - k, np.abs(ranks - k), np.maximum(np.sum(ranks - k), 0)),
        ranks_off_by_one=(ranks + 1 - k) * (ranks > k),
        ranks_from_the_map=(np.arange(1, ranks.shape[1] + 1) - k) * (ranks > k),
        cost_is_not_the_excess=ways(ranks * (ranks > k), ranks > k),
    )
    total, span = costs.sum(), 2 * n - 3 * k - 1
    scaled = total * step(
        2 / (n * k * span),
        wrong_normaliser=ways(
            1 / (n * k * span),
            4 / (n * k * span),
            2 / (n * k * (span + 2)),
            2 / (n * span),
            2 / n * k * span,
        ),
    )
    return step(
        1 - scaled,
        cost_for_score=scaled,
        cost_is_not_the_excess=ways(np.mean(ranks <= k), np.mean(ranks < k)),
        rounded_or_guarded=round(1 - scaled, 3),
    )
