"""Known mistakes in ex5_whitening."""

import numpy as np

from eigencheck.authoring import Hidden, step, ways

hidden = Hidden()
hidden.minor("rounded-or-guarded", "guard-swamps-the-variance", "whitens-at-the-threshold")
hidden.observed(
    "threshold-on-variance",
    "whitens-every-column",
    "returns-z-unchanged",
    "rounded-or-guarded",
    "scales-by-share",
    "zeroes-weak-columns",
)

BY_VARIANCE = (
    "You divide by the variance. Dividing a column by a number divides its variance by that number "
    "squared, so you need the standard deviation to bring the variance to 1."
)
OWN_SPREAD = (
    "You scale by a spread measured on Z itself. Z may be new data, and it has to be scaled just "
    "as the training data was: by the variances that you are given."
)
MULTIPLIES = (
    "You multiply by the standard deviation, which stretches the wide columns further. Whitening "
    "has to undo each column's spread."
)
CENTRES = (
    "You subtract the column means of Z. The scores were already centred with the training mean, "
    "and whitening only rescales them: new data need not have mean zero."
)
NEARLY = (
    "Your values are nearly right, but differ in the later digits. Do not round them. If you add a "
    "small constant to protect a division or a logarithm, keep the constant to 1e-12 or less."
)
BY_SHARE = (
    "Your results match scaling by each column's share of the total variance. Use the variance "
    "itself: with shares, the columns get equal variances, but those variances are not 1."
)


@hidden.steps(
    divides_by_variance=BY_VARIANCE,
    root_without_brackets="You divide by the variance and by 2, and take no root. Python computes "
    "a power before a division, so an exponent of one half needs brackets.",
    uses_own_spread=OWN_SPREAD,
    multiplies_by_spread=MULTIPLIES,
    centres_again=CENTRES,
    scales_by_share=BY_SHARE,
    squares_the_variance="You divide by the square of the variance. The variance is already a "
    "square: the standard deviation is its root.",
    one_scale_for_all="You divide every column by the same number, which keeps the cloud's shape. "
    "To make it round, each column needs its own standard deviation.",
    rounded_or_guarded=NEARLY,
    guard_swamps_the_variance="Columns with a tiny variance come out too small. That happens if "
    "you add a constant to the variance, or set a minimum for it, and that number is near the "
    "variance or larger. Keep the number to 1e-12 or less.",
)
def whiten(Z, variances):
    scores = step(Z, centres_again=Z - Z.mean(axis=0))
    variances = step(
        variances,
        uses_own_spread=ways(Z.var(axis=0, ddof=1), Z.var(axis=0)),
        scales_by_share=variances / variances.sum(),
        one_scale_for_all=ways(variances.sum(), variances.var(), Z.var()),
    )
    spreads = step(
        np.sqrt(variances),
        divides_by_variance=variances,
        root_without_brackets=2 * variances,
        squares_the_variance=variances**2,
        rounded_or_guarded=np.sqrt(variances + 1e-5),
        guard_swamps_the_variance=ways(np.sqrt(variances + 1e-8), np.sqrt(variances.clip(1e-8))),
    )
    return step(scores / spreads, multiplies_by_spread=scores * spreads)


@hidden.steps(
    divides_by_variance=BY_VARIANCE,
    uses_own_spread=OWN_SPREAD,
    multiplies_by_spread=MULTIPLIES,
    scales_by_share=BY_SHARE,
    centres_again=CENTRES,
    threshold_on_variance="You whiten the columns whose variance itself is above min_share. But "
    "min_share is a fraction of the total variance, so compare it with each column's share.",
    threshold_on_cumulative_share="You compare min_share with a running total of the shares. Here "
    "each column is judged by its own share alone, whatever the columns before it hold.",
    whitens_every_column="Every column is whitened, however small its share. Only those above "
    "min_share should be. Check that you use min_share, and that you compare it with a fraction, "
    "not a percentage.",
    share_of_the_wrong_total="Your shares are not fractions of the total training variance. Each "
    "share is one of the given variances divided by their sum. Do not divide by the largest "
    "variance. Do not use standard deviations, or variances measured on Z.",
    whitens_the_weak="You whiten the weak columns and leave the strong ones. The weak ones are "
    "mostly noise, and noise must not be enlarged.",
    drops_weak_columns="You leave the weak columns out. That is a reduction of dimension: here "
    "they stay in the result, in their places and unchanged.",
    zeroes_weak_columns="Your weak columns come out as zeros, which throws away what they hold. "
    "They should keep their original values.",
    returns_z_unchanged="Z comes back with no column whitened. Check that your condition is true "
    "for some columns, and that the scaled columns end up in the array that you return: picking "
    "columns with a mask or a list makes a copy of them.",
    whitens_at_the_threshold="A column whose share equals min_share is whitened. It has to exceed "
    "min_share to be strong.",
    divides_by_zero_variance="A column with no variance gets divided by zero. Masking the result "
    "afterwards comes too late, since infinity times zero is NaN: such a column must not be "
    "divided at all.",
    rounded_or_guarded=NEARLY,
)
def partial_whiten(Z, variances, min_share):
    shares = step(
        variances / variances.sum(),
        threshold_on_variance=variances,
        share_of_the_wrong_total=ways(
            variances / variances.max(),
            np.sqrt(variances) / np.sqrt(variances).sum(),
            Z.var(axis=0) / Z.var(axis=0).sum(),
        ),
        whitens_every_column=100 * variances / variances.sum(),
    )
    strong = step(
        shares > min_share,
        threshold_on_cumulative_share=ways(
            np.cumsum(shares) > min_share,
            np.cumsum(shares) <= min_share,
            np.cumsum(shares) - shares < min_share,
            np.cumsum(shares) <= 1 - min_share,
        ),
        threshold_on_variance=variances >= min_share,
        whitens_every_column=shares >= 0,
        whitens_the_weak=shares <= min_share,
        whitens_at_the_threshold=shares >= min_share,
    )
    used = step(
        variances,
        uses_own_spread=ways(Z.var(axis=0, ddof=1), Z.var(axis=0)),
        scales_by_share=variances / variances.sum(),
    )
    spreads = step(
        np.sqrt(used),
        divides_by_variance=used,
        multiplies_by_spread=1 / np.sqrt(used),
        rounded_or_guarded=np.sqrt(used + 1e-5),
    )
    whitened = step(Z, centres_again=Z - Z.mean(axis=0)) / spreads
    return step(
        np.where(strong, whitened, Z),
        drops_weak_columns=whitened[:, strong],
        zeroes_weak_columns=np.where(strong, whitened, 0),
        returns_z_unchanged=Z,
        divides_by_zero_variance=whitened * strong + Z * ~strong,
    )


@hidden.steps(
    divides_by_variance=BY_VARIANCE,
    uses_own_spread=OWN_SPREAD,
    multiplies_by_spread=MULTIPLIES,
    centres_again=CENTRES,
    epsilon_outside_the_root="Epsilon comes in after the square root is taken. It is an amount of "
    "variance, so add it to the variance before you take the square root.",
    epsilon_not_added="Large variances are used just as they are. Epsilon is not a minimum value, "
    "and does not only replace zeros: add it to every variance.",
    epsilon_rescaled="You square epsilon, or scale it by the variances, before you add it. It is "
    "already an amount of variance, to be added as it is.",
    skips_zero_variances="You treat a column with no variance differently from the others. With "
    "epsilon added there is no division by zero, so that column is scaled by the same rule as the "
    "rest.",
    rounded_or_guarded=NEARLY,
)
def regularized_whiten(Z, variances, epsilon):
    used = step(variances, uses_own_spread=ways(Z.var(axis=0, ddof=1), Z.var(axis=0)))
    enlarged = step(
        used + epsilon,
        epsilon_not_added=ways(used, np.maximum(used, epsilon)),
        epsilon_rescaled=ways(used + epsilon**2, used + epsilon * used.sum(), used * (1 + epsilon)),
        skips_zero_variances=ways(
            np.where(used > 0, used + epsilon, 1), np.where(used > 0, used + epsilon, np.inf)
        ),
    )
    spreads = step(
        np.sqrt(enlarged),
        divides_by_variance=enlarged,
        epsilon_outside_the_root=ways(np.sqrt(used) + epsilon, np.sqrt(used) + np.sqrt(epsilon)),
    )
    scores = step(Z, centres_again=Z - Z.mean(axis=0))
    return step(
        scores / spreads,
        multiplies_by_spread=scores * spreads,
        epsilon_outside_the_root=scores / np.sqrt(used) + epsilon,
        rounded_or_guarded=np.round(scores / spreads, 4),
    )
