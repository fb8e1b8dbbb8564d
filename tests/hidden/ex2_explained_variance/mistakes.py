"""Known mistakes in ex2_explained_variance."""

import numpy as np

import ex2_explained_variance as right
from eigencheck.authoring import Hidden, step, ways

hidden = Hidden()
hidden.minor(
    "percent-for-fraction", "fraction-for-percent", "rounded", "strictly-greater", "counts-equal"
)
hidden.observed(
    "counts-beyond-threshold",
    "smallest-first",
    "threshold-for-loss",
    "never-reached",
    "strictly-greater",
)

EIGENVALUES_SQUARED = (
    "You square the eigenvalues. That is what singular values need; an eigenvalue of a covariance "
    "matrix is already a variance."
)
SLICE_OFF_BY_ONE = (
    "Your slice is off by one position. Positions start at 0, so keeping k components keeps "
    "positions 0 to k - 1, and drops all the rest."
)
ONLY_NEXT_EIGENVALUE = (
    "You count only the first component that is dropped. All those after it are lost as well."
)
NOTHING_LOST_AT_ZERO = (
    "With k = 0 you report no loss, but keeping nothing loses everything. If you look up position "
    "k - 1, note that -1 means the last position."
)
EVERYTHING_LOST_AT_D = (
    "With k = d you report the whole variance as lost, but keeping everything loses nothing. If "
    "you count from the end, note that -0 is the start."
)


@hidden.steps(
    eigenvalues_squared=EIGENVALUES_SQUARED,
    square_roots="You compute shares of the standard deviations. The total is a sum of variances, "
    "and the eigenvalues are already variances.",
    cumulative="You return running totals. Each entry should be the share of one component alone, "
    "so that the entries add up to 1.",
    percent_for_fraction="You return percentages. A share here is a fraction, and the shares add "
    "up to 1.",
    wrong_total="You compare each eigenvalue with something other than their sum, so the shares do "
    "not add up to 1. The total variance is the sum of all the eigenvalues.",
    smallest_first="The shares are right, but run from the smallest to the largest. Keep the order "
    "in which the eigenvalues came.",
    first_share_only="You return the first component's share alone. Every component has one.",
    rounded="You round the shares. Round when you print: a rounded result spoils whatever is "
    "computed from it.",
    zeros_dropped="You leave out the eigenvalues that are 0. Such a component has a share too: it "
    "is 0.",
)
def explained_variance_ratio(eigenvalues):
    values = step(
        eigenvalues,
        eigenvalues_squared=eigenvalues**2,
        square_roots=np.sqrt(eigenvalues),
        zeros_dropped=eigenvalues[eigenvalues > 0],
    )
    total = step(
        values.sum(),
        wrong_total=ways(values.max(), len(values), values.mean(), np.linalg.norm(values)),
    )
    shares = step(
        values / total,
        eigenvalues_squared=eigenvalues * values / total,
        smallest_first=np.sort(values) / total,
    )
    shares = step(shares, cumulative=np.cumsum(shares), first_share_only=shares[0])
    shares = step(shares, percent_for_fraction=100 * shares)
    return step(shares, rounded=ways(shares.round(2), shares.round(3), shares.round(4)))


@hidden.steps(
    kept_for_discarded="You add up the variance that is kept. The error is the variance of the "
    "components that are dropped.",
    slice_off_by_one=SLICE_OFF_BY_ONE,
    eigenvalues_squared="You square the eigenvalues. The theorem is often stated with squared "
    "singular values, but an eigenvalue of a covariance matrix is already a variance.",
    square_root="You take a square root. The loss is asked for as a variance, in the units of the "
    "eigenvalues.",
    share_for_variance="You return the loss relative to the total. Here it is wanted as a "
    "variance, in the units of the eigenvalues.",
    only_next_eigenvalue=ONLY_NEXT_EIGENVALUE,
    drops_k="You add up the last k eigenvalues. k is the number that are kept, not the number that "
    "are dropped.",
    keeps_smallest="You keep the k smallest eigenvalues and count the large ones as lost. The "
    "eigenvalues are sorted largest first, and the largest ones are kept.",
    averaged="You average the dropped variance over components. Variances along perpendicular "
    "directions add up, so the loss is their total.",
    not_summed="You return the dropped eigenvalues themselves. The loss is one number: their "
    "total.",
    nothing_lost_at_zero=NOTHING_LOST_AT_ZERO,
    everything_lost_at_d=EVERYTHING_LOST_AT_D,
)
def eckart_young_error(eigenvalues, k):
    values = step(eigenvalues, eigenvalues_squared=eigenvalues**2, square_root=np.sqrt(eigenvalues))
    dropped = step(
        values[k:],
        kept_for_discarded=values[:k],
        slice_off_by_one=ways(values[k + 1 :], values[k - 1 :]),
        only_next_eigenvalue=values[k : k + 1],
        drops_k=values[-k:],
        keeps_smallest=np.sort(values)[k:],
        nothing_lost_at_zero=values[k or len(values) :],
        everything_lost_at_d=values[-(len(values) - k) :],
    )
    lost = step(
        dropped.sum(),
        averaged=ways(dropped.sum() / np.float64(len(dropped)), dropped.sum() / len(values)),
        not_summed=dropped,
    )
    return step(
        lost,
        square_root=np.sqrt(lost),
        share_for_variance=ways(lost / values.sum(), 100 * lost / values.sum()),
    )


@hidden.steps(
    fraction_for_percent="You return a fraction from 0 to 1. A percentage runs from 0 to 100.",
    kept_for_discarded="You measure the part of the variance that is kept. The task asks for the "
    "percentage that is lost.",
    mixed_scales="You subtract a fraction and a percentage from each other. Put both on the same "
    "scale first.",
    slice_off_by_one=SLICE_OFF_BY_ONE,
    eigenvalues_squared=EIGENVALUES_SQUARED,
    relative_to_kept="You compare the loss with the variance that is kept. Compare it with the "
    "total, which includes the loss.",
    not_relative="You never compare the loss with the total variance. The eigenvalues need not add "
    "up to 1, or to 100.",
    counts_components="You return the percentage of the components that are dropped. Use their "
    "variances, not their number.",
    only_next_eigenvalue=ONLY_NEXT_EIGENVALUE,
    drops_k="You count the last k eigenvalues as lost. k is the number that are kept, not the "
    "number that are dropped.",
    rounded="You round the percentage. Return the unrounded value, and round only when you print.",
    nothing_lost_at_zero=NOTHING_LOST_AT_ZERO,
    everything_lost_at_d=EVERYTHING_LOST_AT_D,
)
def lost_variance_percent(eigenvalues, k):
    values = step(
        eigenvalues, eigenvalues_squared=eigenvalues**2, counts_components=np.ones(len(eigenvalues))
    )
    dropped = step(
        values[k:],
        kept_for_discarded=values[:k],
        slice_off_by_one=ways(values[k + 1 :], values[k - 1 :]),
        eigenvalues_squared=eigenvalues[k:] ** 2,
        only_next_eigenvalue=values[k : k + 1],
        drops_k=values[-k:],
        nothing_lost_at_zero=values[k or len(values) :],
        everything_lost_at_d=values[-(len(values) - k) :],
    )
    lost = dropped.sum()
    total = step(values.sum(), relative_to_kept=values[:k].sum(), not_relative=ways(1, 100))
    share = lost / total
    percent = step(
        100 * share, fraction_for_percent=share, mixed_scales=ways(99 + share, 100 * share - 99)
    )
    return step(
        percent, rounded=ways(np.round(percent), np.round(percent, 1), np.round(percent, 2))
    )


@hidden.steps(
    index_for_count="Your count is one too small. The position at which the threshold is reached "
    "starts from 0, and the component that reaches it has to be counted too.",
    one_too_many="Your count is one too large. Stop with the component that brings the running "
    "total up to the threshold.",
    strictly_greater="When the running total equals the threshold, you take one more component. "
    "The rule is 'at least', so equal is enough. A small constant added to the total would have "
    "the same effect.",
    eigenvalues_squared=EIGENVALUES_SQUARED,
    variances_for_shares="You compare the threshold with a running total of the eigenvalues "
    "themselves. The threshold is a share of the total variance.",
    never_reached="Your counts match those of a search that misses the threshold. The value that "
    "you compare with the threshold should be a running total of shares, as fractions. A single "
    "share may never reach the threshold, and a fraction never reaches a percentage. Check too "
    "that the search stops once the threshold is reached.",
    counts_beyond_threshold="Your result is the number of running totals that reach the threshold. "
    "The task asks how many components are needed to reach the threshold for the first time.",
    smallest_first="Your count is what you get by adding up the shares from the smallest. Start "
    "with the largest, in the order in which they are given.",
    nearest_to_threshold="You pick the running total that is nearest to the threshold, even if it "
    "is below the threshold. The total has to be at least the threshold.",
    threshold_for_loss="Your count is what you get if the threshold is the share that may be lost. "
    "But the threshold is the share that has to be kept.",
    share_for_count="You return the share that is reached. The task asks for the number of "
    "components that reach it.",
    none_when_all_are_needed="When every component is needed, you return 0. Check that your "
    "search also tests the total after the last component.",
    rounded="You accept a running total that is slightly below the threshold. That happens if you "
    "round shares or percentages before you compare them, or if you allow a wide tolerance. Round "
    "only when you print.",
)
def components_for_variance(eigenvalues, threshold):
    values = step(eigenvalues, eigenvalues_squared=eigenvalues**2, smallest_first=eigenvalues[::-1])
    shares = step(values / values.sum(), variances_for_shares=values)
    kept = step(
        np.cumsum(shares),
        never_reached=shares,
        rounded=ways(
            np.cumsum(shares).round(2),
            np.cumsum(shares).round(3),
            np.cumsum(shares).round(4),
            np.cumsum(shares.round(2)),
            np.cumsum(shares.round(3)),
            np.cumsum(shares.round(4)),
        ),
    )
    bar = step(threshold, threshold_for_loss=1 - threshold, never_reached=100 * threshold)
    short = step(
        np.sum(kept < bar),
        strictly_greater=np.sum(kept <= bar),
        counts_beyond_threshold=np.sum(kept >= bar) - 1,
        nearest_to_threshold=np.argmin(np.abs(kept - bar)),
        variances_for_shares=ways(
            np.argmax(np.cumsum(values) >= bar), np.sum(np.cumsum(values)[:-1] < bar)
        ),
        never_reached=ways(np.searchsorted(shares, bar), np.argmax([*(shares[:-1] >= bar), True])),
    )
    return step(
        short + 1,
        none_when_all_are_needed=(short + 1) % len(values),
        index_for_count=short,
        one_too_many=short + 2,
        share_for_count=kept[short],
    )


@hidden.mistake(
    "components_for_variance",
    "never-one",
    "When the first component is enough, you still take two. The smallest count that reaches the "
    "threshold may be 1.",
)
def at_least_two(eigenvalues, threshold):
    return max(right.components_for_variance(eigenvalues, threshold), 2)


@hidden.steps(
    counts_equal="You count an eigenvalue of exactly 1. Such a component has no more variance than "
    "a single column has, and the rule asks for strictly more.",
    above_the_mean="You count the eigenvalues above their mean. That mean is 1 only for "
    "standardised data, and the rule here compares with 1 itself.",
    counts_the_rest="You count the eigenvalues below 1. The rule keeps those above it.",
    off_by_one="Your count is off by one. Positions start at 0: the position of the first "
    "eigenvalue that fails already equals the number of eigenvalues that pass.",
    not_counted="You pick out the right eigenvalues, but do not count them. The answer is one "
    "whole number: how many there are.",
    never_zero="When no eigenvalue is above 1, you still count one. The rule may keep none.",
    none_when_all_pass="When every eigenvalue is above 1, you count none. A search for the first "
    "eigenvalue that fails the test then finds nothing. Handle that case too.",
)
def kaiser_count(eigenvalues):
    bar = step(1, above_the_mean=eigenvalues.mean())
    passes = step(
        eigenvalues > bar, counts_equal=eigenvalues >= bar, counts_the_rest=eigenvalues < bar
    )
    return step(
        passes.sum(),
        off_by_one=ways(passes.sum() - 1, passes.sum() + 1),
        not_counted=ways(eigenvalues[passes].sum(), eigenvalues[passes], passes),
        never_zero=max(passes.sum(), 1),
        none_when_all_pass=passes.sum() % len(passes),
    )
