"""Known mistakes in ex4_denoising."""

import numpy as np
from pca_axes import eig_axes, eigh_axes, sorted_eig_axes, svd_axes

from eigencheck.authoring import Hidden, step, ways

hidden = Hidden()
hidden.minor("counts-equal")
hidden.observed("scored-against-noisy")


def last_that_beats(errors, rivals):
    return np.flatnonzero(errors <= rivals)[-1]


@hidden.steps(
    no_root="You return the mean squared error. Its root brings it back to the units of the data.",
    summed="You add up the squared differences without averaging, so your error grows with the "
    "size of the arrays.",
    mean_per_row="You divide by the number of rows, or of columns. The mean runs over all n x d "
    "entries.",
    absolute_error="You return the mean absolute difference. You also get that result if you take "
    "each square root before the mean. The root comes last, so that large errors weigh more.",
    mean_before_square="You average the differences before squaring, so errors of opposite sign "
    "cancel. Square each difference first.",
    divides_after_root="You divide after taking the root. The mean belongs under the root.",
    averages_roots="You take a root for each row or column, and average those. A mean of roots is "
    "not the root of the mean: take one mean over all entries. scikit-learn's RMSE averages "
    "columns in this way.",
    relative_error="You divide the error by the size or the range of one array. The RMSE is in the "
    "units of the data.",
    one_axis_only="You return an error for each row or column. The task asks for one number, over "
    "all entries.",
    standard_deviation="You treat the error as a standard deviation. An RMSE is a plain mean of "
    "squares: no mean difference is subtracted, and the divisor is the number of entries.",
)
def rmse(A, B):
    errors = step(A - B, standard_deviation=A - B - np.mean(A - B))
    squares = errors**2
    mean = step(
        squares.mean(),
        summed=squares.sum(),
        mean_per_row=ways(squares.sum() / A.shape[0], squares.sum() / A.shape[1]),
        mean_before_square=errors.mean() ** 2,
        one_axis_only=ways(squares.mean(axis=0), squares.mean(axis=1)),
        standard_deviation=squares.sum() / (A.size - 1),
    )
    return step(
        np.sqrt(mean),
        no_root=mean,
        absolute_error=np.abs(errors).mean(),
        relative_error=ways(np.sqrt(mean) / np.ptp(A), np.sqrt(mean / np.mean(A**2))),
        divides_after_root=ways(np.linalg.norm(errors) / A.size, np.linalg.norm(errors) / len(A)),
        averages_roots=ways(
            np.sqrt(squares.mean(axis=0)).mean(),
            np.sqrt(squares.mean(axis=1)).mean(),
            np.sqrt(squares.sum(axis=1)).mean(),
        ),
    )


@hidden.steps(
    fitted_on_noisy="Your components are fitted on the noisy rows, so they fit the noise as well. "
    "Learn the mean and the components from X_train alone, and only apply them to X_noisy.",
    own_mean="You use the mean of the noisy rows. The components pass through the training mean, "
    "so that is the one to subtract and add back.",
    mean_not_added="You do not add the training mean back, so your rows lie around the origin "
    "instead of among the data.",
    not_centred="The training mean is not subtracted before you find the components, or before you "
    "project the noisy rows. Both steps work on centred data.",
    global_mean="You subtract one mean, that of the whole table. Each column needs its own mean "
    "subtracted.",
    scores_returned="You return the k scores of each row. Denoising has one more step, which maps "
    "the scores back to the d original columns.",
    rebuilds_training_rows="You rebuild the training rows. They only supply the mean and the "
    "components: the rows to rebuild are the noisy ones.",
    residual_returned="You return the part that the components miss, which is mostly noise. The "
    "denoised row is the part that they keep.",
    smallest_first="You keep the k components with the least variance, where the noise outweighs "
    "the signal. Check in what order your routine returns them.",
    unsorted="You keep components in the order in which a general eigen routine finds them. That "
    "routine does not guarantee any order: sort the components by variance first.",
    rows_for_columns="You slice or reorder the matrix of components along the wrong axis. An eigen "
    "routine gives the components as columns, and an SVD as the rows of V transposed.",
    slice_off_by_one="You keep one component too many or too few. The first k are those at "
    "positions 0 to k - 1.",
    standardised="You scale the columns before finding the components, which changes them. Here "
    "the data is only centred.",
    clipped="You clip the result to a range of pixel values. The data need not be images: return "
    "the rebuilt rows as they are.",
)
def denoise(X_train, X_noisy, k):
    fitted = step(X_train, fitted_on_noisy=ways(X_noisy, np.vstack([X_train, X_noisy])))
    spread = step(1, standardised=np.where(np.ptp(fitted, axis=0) > 0, fitted.std(axis=0), 1))
    mean = step(fitted.mean(axis=0), not_centred=0, global_mean=fitted.mean())
    centred = (fitted - mean) / spread
    axes = step(
        svd_axes(centred),
        fitted_on_noisy=ways(svd_axes(X_noisy - X_noisy.mean(axis=0)), svd_axes(X_noisy - mean)),
        not_centred=svd_axes(fitted),
        smallest_first=eigh_axes(fitted / spread),
        unsorted=ways(eig_axes(fitted / spread), eig_axes(fitted / spread)[:, ::-1]),
        rows_for_columns=ways(
            svd_axes(centred).T,
            eigh_axes(fitted / spread)[:, ::-1].T,
            sorted_eig_axes(fitted / spread).T,
            eigh_axes(fitted / spread)[::-1],
        ),
    )
    W = axes[:, : step(k, slice_off_by_one=ways(k + 1, k - 1))]
    offsets = step(
        X_noisy - mean,
        own_mean=X_noisy - X_noisy.mean(axis=0),
        not_centred=X_noisy,
        rebuilds_training_rows=X_train - mean,
    )
    scores = offsets / spread @ W
    kept = scores @ W.T * spread
    return step(
        kept + mean,
        mean_not_added=kept,
        own_mean=kept + X_noisy.mean(axis=0),
        not_centred=X_noisy @ W @ W.T,
        scores_returned=scores,
        residual_returned=X_noisy - kept - mean,
        clipped=ways(np.clip(kept + mean, 0, 16), np.maximum(kept + mean, 0)),
    )


@hidden.steps(
    index_for_k="You return the position of the best k in the list. The task asks for the k at "
    "that position, and the list is not always 1, 2, 3.",
    scored_against_noisy="You choose a large k too often. Several mistakes do that. Check that the "
    "smallest error so far is remembered, and that its k is the one you return. Check too that you "
    "denoise the noisy rows and compare the result with the clean ones: otherwise a larger k wins "
    "only because it copies the input more exactly.",
    fitted_on_noisy="Your components are fitted on the noisy rows, so they fit the noise as well. "
    "The components should come from X_train.",
    fitted_on_clean="Your components are fitted on the clean rows, which are the correct answers. "
    "The components should come from X_train, and X_clean is only for scoring.",
    largest_error="You pick the k with the largest RMSE. It is an error, not a score: less is "
    "better.",
    error_for_k="You return the smallest error, with or without its k. The task asks for only the "
    "k that reaches it.",
    ignores_the_list="You try values of k that are not in the list. The k that you return has to "
    "be a member of ks.",
    stops_at_first_rise="You stop as soon as the error rises. It can fall again at a larger k, so "
    "every member of the list has to be tried.",
    best_not_remembered="You compare each error with the first one, or with the one just before. "
    "Compare it with the smallest error so far, so store that smallest error together with its k.",
    mean_not_added="Your rebuilt rows lie around the origin, far from the clean rows, which "
    "changes the ranking. The training mean has to be added back before you measure the error.",
    other_measure="You rank the ks by absolute differences or by unsquared distances. The RMSE "
    "weighs large errors more, and can choose a different k.",
)
def best_k(X_train, X_clean, X_noisy, ks):
    fitted = step(X_train, fitted_on_noisy=X_noisy, fitted_on_clean=X_clean)
    rows, truth = step(
        (X_noisy, X_clean), scored_against_noisy=ways((X_noisy, X_noisy), (X_clean, X_noisy))
    )
    tried = step(
        ks,
        ignores_the_list=ways(
            range(1, rows.shape[1] + 1), range(1, ks[-1] + 1), range(ks[0], ks[-1] + 1)
        ),
    )
    mean = fitted.mean(axis=0)
    axes = svd_axes(fitted - mean)
    kept = np.array([(rows - mean) @ axes[:, :k] @ axes[:, :k].T for k in tried])
    rebuilt = step(kept + mean, mean_not_added=kept)
    errors = step(
        np.sqrt(np.mean((rebuilt - truth) ** 2, axis=(1, 2))),
        other_measure=ways(
            np.abs(rebuilt - truth).mean(axis=(1, 2)),
            np.linalg.norm(rebuilt - truth, axis=2).mean(axis=1),
        ),
    )
    place = step(
        errors.argmin(),
        largest_error=errors.argmax(),
        stops_at_first_rise=np.argmax(np.diff(errors, append=np.inf) > 0),
        best_not_remembered=ways(
            last_that_beats(errors, errors[0]), last_that_beats(errors, [np.inf, *errors[:-1]])
        ),
    )
    return step(
        tried[place],
        index_for_k=ways(place, place + 1),
        error_for_k=ways(errors[place], (tried[place], errors[place])),
    )


@hidden.steps(
    sigma_for_variance="You compare the eigenvalues with sigma, or with twice sigma. They are "
    "variances, and sigma is a standard deviation: the noise variance is its square.",
    units_converted_wrongly="You square or take a root on the wrong side, or on both. The "
    "eigenvalues are variances already, and only sigma has to be turned into one.",
    counts_the_rest="You count the eigenvalues below the noise variance. Those are the components "
    "to drop.",
    shares_for_variances="You compare shares of the total with the noise variance. Compare the "
    "eigenvalues themselves, which are in the same units as it.",
    twice_the_noise="You compare the eigenvalues with twice the noise variance. That is right for "
    "eigenvalues of noisy data, which already include the noise variance once. The eigenvalues "
    "here come from the clean data.",
    off_by_one="Your count is off by one. Positions start at 0: the position of the first "
    "eigenvalue that fails already equals the number of eigenvalues that pass.",
    not_counted="You pick out the right eigenvalues, but do not count them. The answer is one "
    "whole number: how many there are.",
    counts_equal="You count an eigenvalue that equals the noise variance. That component has as "
    "much noise as signal, and the rule asks for strictly more signal than noise.",
    never_zero="When the noise is larger than every eigenvalue, you still keep one. The mean alone "
    "is then the best estimate, and the count is 0.",
    none_when_all_pass="When every eigenvalue is above the noise variance, you count none. A "
    "search for the first eigenvalue that fails the test then finds nothing. Handle that case too.",
)
def k_for_noise(eigenvalues, sigma):
    values = step(eigenvalues, shares_for_variances=eigenvalues / eigenvalues.sum())
    variance = step(
        sigma**2,
        sigma_for_variance=ways(sigma, 2 * sigma),
        units_converted_wrongly=ways(np.sqrt(sigma), sigma**4),
    )
    bar = step(variance, twice_the_noise=2 * variance)
    passes = step(values > bar, counts_equal=values >= bar, counts_the_rest=values < bar)
    return step(
        passes.sum(),
        off_by_one=ways(passes.sum() - 1, passes.sum() + 1),
        not_counted=ways(eigenvalues[passes].sum(), eigenvalues[passes], passes),
        never_zero=max(passes.sum(), 1),
        none_when_all_pass=passes.sum() % len(passes),
    )


@hidden.mistake("k_for_noise", "sigma-for-variance")
def at_least_sigma(eigenvalues, sigma):
    return np.sum(eigenvalues >= sigma)
