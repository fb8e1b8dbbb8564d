"""Known mistakes in ex3_pca."""

import numpy as np
from pca_axes import eig_axes, eigh_axes, sorted_eig_axes, svd_axes

from eigencheck.authoring import Hidden, step, ways

hidden = Hidden()
hidden.minor(
    "routine-for-general-matrices",
    "divides-by-n",
    "discarded-variance",
    "guard-too-large",
    "pair-swapped",
    "variances-as-matrix",
    "samples-as-columns",
)
hidden.observed("not-divided", "u-for-v", "routine-for-general-matrices")
hidden.shown_by_variables("row-means", "global-mean", "wrong-mean")

NOT_UNIT_LENGTH = (
    "The length of your components is not 1. A component is only a direction: the amount of spread "
    "in that direction is given by the variance."
)
PAIR_SWAPPED = (
    "Your two values are in the wrong order. The variances come first, then the components."
)
WRONG_MEAN = (
    "You centre on the mean of each row, or of the whole table. Each column needs its own mean "
    "subtracted."
)
STANDARDISED = (
    "You standardise the columns first, which is the PCA of the correlation matrix. This function "
    "should only centre them."
)
SHARES_FOR_VARIANCES = (
    "You return each component's share of the total. The task asks for the variances themselves."
)
VARIANCES_AS_MATRIX = (
    "You return the variances on the diagonal of a matrix, as in the formula for the "
    "decomposition. The task asks for a plain array of d numbers."
)


def row_means(X):
    return X.mean(axis=1, keepdims=True)


def descending(values, vectors):
    order = np.argsort(-values.real)
    return values[order], vectors[:, order]


@hidden.steps(
    divides_by_n="Your standard deviation divides by n, which is numpy's default. The sample "
    "standard deviation divides by n - 1, as the mean was estimated from the same rows.",
    scaled_by_variance="You divide by the variance. The variance is in squared units. To get a "
    "spread of 1, divide by its square root, the standard deviation.",
    not_centred="You scale the columns, but do not move their means to 0. Each column's mean has "
    "to be subtracted first.",
    not_scaled="You centre the columns, but do not scale them. A column in small units has large "
    "values, and would still dominate the other columns.",
    scales_only_the_mean="You divide only the mean by the standard deviation. Python divides "
    "before it subtracts, but the whole difference has to be scaled.",
    row_means="You take statistics along each row. Rows are samples: a feature's mean and standard "
    "deviation are taken down its column.",
    global_mean="You use one mean or one standard deviation for the whole table. The columns "
    "measure different things, and each needs its own.",
    scaled_by_range="You shift each column by its minimum, or scale it by its range. That is "
    "min-max scaling; standardising gives mean 0 and standard deviation 1.",
    median_for_mean="You centre each column on its median. Standardising uses the mean and the "
    "standard deviation.",
    not_divided="Your columns have length 1 instead of standard deviation 1. A variance divides "
    "the sum of squares by n - 1 before the root is taken.",
    guard_too_large="The small number that you add to the divisor is large enough to distort "
    "columns with a small spread. Handle a constant column as a separate case, and add nothing to "
    "the divisors of the other columns.",
    nan_for_constant_column="A constant column has a standard deviation of 0, and you divide by "
    "it. Once centred, that column is all zeros, and should stay so.",
    constant_column_kept="You leave a constant column as it was. It cannot be scaled, but it still "
    "has to be centred, which makes it all zeros.",
    constant_column_dropped="You drop a constant column. The result has to keep the shape of X, "
    "with zeros in that column.",
)
def standardize(X):
    mean = step(
        X.mean(axis=0),
        not_centred=0,
        row_means=row_means(X),
        global_mean=X.mean(),
        scaled_by_range=X.min(axis=0),
        median_for_mean=np.median(X, axis=0),
    )
    centred = X - mean
    ddof = step(1, divides_by_n=0)
    variance = step(
        X.var(axis=0, ddof=ddof),
        row_means=X.var(axis=1, ddof=ddof, keepdims=True),
        global_mean=ways(X.var(ddof=ddof), centred.var(ddof=ddof)),
        not_divided=len(X) * X.var(axis=0),
    )
    spread = step(
        np.sqrt(variance),
        scaled_by_variance=variance,
        not_scaled=1,
        scaled_by_range=np.ptp(X, axis=0),
        guard_too_large=ways(
            np.sqrt(variance) + 1e-6, np.sqrt(variance + 1e-8), np.sqrt(variance + 1e-5)
        ),
    )
    divisor = np.where(spread == 0, 1, spread)
    return step(
        centred / divisor,
        scales_only_the_mean=X - mean / divisor,
        nan_for_constant_column=centred / spread,
        constant_column_kept=np.where(spread == 0, X, centred / divisor),
        constant_column_dropped=(centred / divisor)[:, np.ptp(X, axis=0) > 0],
    )


@hidden.steps(
    divides_by_n="You divide by n. The sample covariance divides by n - 1: the mean was estimated "
    "from the same rows, which uses up one degree of freedom.",
    not_divided="Your result is the sum of the products. A covariance divides that sum by n - 1.",
    divides_by_columns="Your divisor comes from the number of columns. The sum runs over the "
    "samples, so n is the number of rows.",
    subtracts_one_after_dividing="You divide by n and then subtract 1 from every entry. Python "
    "divides before it subtracts, but the 1 should be subtracted from the divisor.",
    not_centred="You multiply the raw values. Covariance is about how columns differ from their "
    "means, so the means have to be subtracted first.",
    row_means="You centre each row on its own mean. Rows are samples: subtract the mean of each "
    "column instead.",
    global_mean="You subtract one mean, that of the whole table. Each column needs its own mean "
    "subtracted.",
    sum_for_mean="You subtract each column's sum, not its mean. So the centring is wrong, and your "
    "result changes when X is shifted. A mean is the sum divided by n.",
    n_by_n="Your matrix is n x n: it compares samples with each other. The covariance compares "
    "columns, and is d x d.",
    correlation="You standardise the columns, which gives the correlation matrix. A covariance "
    "only centres them, and keeps their variances on its diagonal.",
    scaled_by_variance="You divide the columns by their variances. A covariance only centres them, "
    "and keeps their variances on its diagonal.",
    mean_term_misweighted="You subtract the product of the means from a sum that is already "
    "divided by n - 1. That shortcut holds for the divisor n: here the two terms need the same "
    "correction.",
    variances_only="You find only the variance of each column. The entries off the diagonal say "
    "how pairs of columns vary together.",
    one_triangle="You fill in only one triangle of the matrix. Columns i and j have the same "
    "covariance as j and i.",
)
def covariance(X):
    n, d = X.shape
    mean = step(
        X.mean(axis=0),
        not_centred=0,
        row_means=row_means(X),
        global_mean=X.mean(),
        sum_for_mean=X.sum(axis=0),
    )
    centred = step(
        X - mean,
        correlation=ways((X - mean) / X.std(axis=0, ddof=1), (X - mean) / X.std(axis=0)),
        scaled_by_variance=(X - mean) / X.var(axis=0, ddof=1),
    )
    products = step(
        centred.T @ centred,
        n_by_n=centred @ centred.T,
        mean_term_misweighted=X.T @ X - (n - 1) * np.outer(mean, mean),
    )
    S = step(
        products / (n - 1),
        divides_by_n=products / n,
        not_divided=products,
        divides_by_columns=ways(products / (d - 1), products / d),
        subtracts_one_after_dividing=products / n - 1,
    )
    return step(
        S,
        variances_only=ways(np.diag(np.diag(S)), np.diag(S)),
        one_triangle=ways(np.triu(S), np.tril(S)),
    )


@hidden.steps(
    smallest_first="Your components run from the smallest variance to the largest. Routines for "
    "symmetric matrices, and sorting, both put the smallest first, so reverse the order.",
    unsorted="Each variance matches its component, but the pairs are not in order. A general eigen "
    "routine does not guarantee any order: sort them, largest first.",
    values_sorted_not_vectors="The variances are sorted, but the components have not moved with "
    "them. Column j has to be the direction that has variance j.",
    vectors_sorted_not_values="The components are in the right order, but the variances have not "
    "moved with them. Both need the same order, largest first.",
    rows_sorted="You reorder the rows of the eigenvector matrix. The eigenvectors are its columns: "
    "moving rows shuffles the entries within each of them.",
    components_as_rows="Your components are the rows of the matrix. Here they are its columns, "
    "unlike in scikit-learn.",
    not_unit_length=NOT_UNIT_LENGTH,
    pair_swapped=PAIR_SWAPPED,
    n_by_n="You get n components with n entries each, so your matrix compares samples instead of "
    "columns. Rows are samples here, whereas numpy's covariance treats rows as variables by "
    "default.",
    same_vector_at_tie="Where two variances are equal, you return the same component twice. "
    "Looking a vector up by its eigenvalue finds only one of them: keep track of positions "
    "instead.",
    divides_by_n="Your variances divide by n. The sample covariance divides by n - 1.",
    not_divided="Your variances are sums of squares. The covariance divides them by n - 1.",
    not_centred="You decompose the products of the raw values, so your first component mostly "
    "points at the mean. The column means have to be subtracted first.",
    wrong_mean=WRONG_MEAN,
    standardised=STANDARDISED,
    shares_for_variances=SHARES_FOR_VARIANCES,
    eigenvalues_transformed="You square the eigenvalues, or take their roots. The eigenvalues of a "
    "covariance matrix are already the variances.",
    scores_for_components="You return the projected data. The components are the d directions on "
    "which it is projected.",
    signs_dropped="The entries of your components have lost their signs. A whole column may change "
    "sign; one entry by itself may not.",
    variances_as_matrix=VARIANCES_AS_MATRIX,
)
def pca_eig(X):
    n = len(X)
    mean = step(X.mean(axis=0), not_centred=0, wrong_mean=ways(X.mean(), row_means(X)))
    centred = step(
        X - mean, standardised=ways((X - mean) / X.std(axis=0, ddof=1), (X - mean) / X.std(axis=0))
    )
    S = centred.T @ centred / step(n - 1, divides_by_n=n, not_divided=1)
    rising, axes = np.linalg.eigh(S)
    values, W = step(
        (rising[::-1], axes[:, ::-1]),
        smallest_first=(rising, axes),
        unsorted=np.linalg.eig(S),
        values_sorted_not_vectors=ways((rising[::-1], axes), (rising[::-1], np.linalg.eig(S)[1])),
        vectors_sorted_not_values=(rising, axes[:, ::-1]),
        rows_sorted=(rising[::-1], axes[::-1]),
        same_vector_at_tie=(rising[::-1], axes[:, np.searchsorted(rising, rising[::-1])]),
    )
    variances = step(
        values,
        shares_for_variances=values / values.sum(),
        eigenvalues_transformed=ways(values**2, np.sqrt(values)),
        variances_as_matrix=np.diag(values),
    )
    components = step(
        W,
        components_as_rows=W.T,
        not_unit_length=W * np.sqrt(values),
        scores_for_components=centred @ W,
        signs_dropped=np.abs(W),
    )
    return step((variances, components), pair_swapped=(components, variances))


@hidden.mistake(
    "pca_eig",
    "routine-for-general-matrices",
    "Where several variances are 0, your components are not perpendicular, or are complex. That "
    "happens with `np.linalg.eig`, which is made for any matrix. A covariance matrix is symmetric, "
    "and the routine for symmetric matrices always gives real, perpendicular vectors.",
)
def sorts_the_results_of_eig(X):
    return descending(*np.linalg.eig(np.cov(X.T)))


@hidden.mistake("pca_eig", "n-by-n")
def compares_the_samples(X):
    return descending(*np.linalg.eigh(np.cov(X)))


@hidden.mistake("pca_eig", "rows-sorted")
def sorts_the_rows_of_eig(X):
    values, vectors = np.linalg.eig(np.cov(X.T))
    order = np.argsort(-values.real)
    return values[order], np.linalg.qr(vectors.real)[0][order]


@hidden.steps(
    components_as_rows="Your components are the rows of the matrix. An SVD routine returns V "
    "transposed, and the components are the columns of V.",
    singular_values_unsquared="You do not square the singular values. They are in the units of the "
    "data, like a standard deviation, and a variance is in squared units.",
    divides_by_n="Your variances divide by n. A sample variance divides by n - 1.",
    not_divided="Your variances are not divided. A squared singular value is a sum of squares "
    "over all the rows, and a variance divides that by n - 1.",
    wrong_divisor="Your variances have the wrong divisor. Each squared singular value is "
    "divided just once, by the number of rows minus 1.",
    not_centred="You decompose the raw data, so your first component mostly points at the mean. An "
    "SVD does not centre for you.",
    wrong_mean=WRONG_MEAN,
    standardised=STANDARDISED,
    covariance_values_squared="You take the SVD of the covariance matrix and then square its "
    "singular values. Those are variances already: only the singular values of the data need "
    "squaring.",
    u_for_v="Your components have an entry for each sample, as U and the scores do. A component is "
    "a direction in the space of the d columns, and these directions are in V.",
    smallest_first="Your components run from the smallest variance to the largest. An SVD already "
    "puts the largest first.",
    values_sorted_not_vectors="The variances are in order, but the components are not. Column j "
    "has to be the direction that has variance j, and an SVD already returns the components in "
    "that order.",
    vectors_sorted_not_values="The components are in the right order, but the variances are not. "
    "An SVD already gives both with the largest first.",
    rows_sorted="You reorder the matrix along the wrong axis, which shuffles the entries within "
    "each component. An SVD already puts the largest first.",
    not_unit_length=NOT_UNIT_LENGTH,
    pair_swapped=PAIR_SWAPPED,
    shares_for_variances=SHARES_FOR_VARIANCES,
    variances_as_matrix=VARIANCES_AS_MATRIX,
    svd_of_the_covariance="The largest variance is right, and the small ones are lost in "
    "round-off. That happens when you form the covariance matrix, because doing so squares the "
    "data. Take the SVD of the centred data itself.",
)
def pca_svd(X):
    n, d = X.shape
    mean = step(X.mean(axis=0), not_centred=0, wrong_mean=ways(X.mean(), row_means(X)))
    centred = step(
        X - mean, standardised=ways((X - mean) / X.std(axis=0, ddof=1), (X - mean) / X.std(axis=0))
    )
    U, lengths, Vt = np.linalg.svd(np.asarray_chkfinite(centred), full_matrices=False)
    squares = step(
        lengths**2,
        singular_values_unsquared=ways(lengths, lengths * (n - 1), lengths * np.sqrt(n - 1)),
        covariance_values_squared=ways(lengths**4 / (n - 1), (lengths**2 / (n - 1)) ** 2),
    )
    values = step(
        squares / (n - 1),
        divides_by_n=squares / n,
        not_divided=squares,
        wrong_divisor=ways(
            squares / (d - 1), squares / (n - 1) ** 2, squares / np.sqrt(n - 1), squares / n - 1
        ),
        shares_for_variances=squares / squares.sum(),
    )
    W = step(
        Vt.T,
        components_as_rows=Vt,
        u_for_v=ways(U, np.linalg.svd(centred)[0], U * lengths),
        not_unit_length=Vt.T * np.sqrt(values),
    )
    return step(
        (values, W),
        smallest_first=(values[::-1], W[:, ::-1]),
        values_sorted_not_vectors=(values, W[:, ::-1]),
        vectors_sorted_not_values=(values[::-1], W),
        rows_sorted=(values, W[::-1]),
        pair_swapped=(W, values),
        variances_as_matrix=(np.diag(values), W),
    )


@hidden.mistake("pca_svd", "svd-of-the-covariance")
def svd_of_the_covariance(X):
    U, variances, _ = np.linalg.svd(np.cov(X.T))
    return variances, U


@hidden.steps(
    own_mean="You centre X on its own mean. New data has to be centred on the training mean, or a "
    "point's scores would depend on the other points in X.",
    not_centred="You project the raw rows. Scores are measured from the training mean, so it has "
    "to be subtracted first.",
    mean_added="You add the mean. Subtract it to get scores. It is only added when you rebuild the "
    "rows.",
    global_mean="You subtract one number from every column. The mean holds a value for each "
    "column.",
    standardised="You also scale the columns. The components were found for data that was only "
    "centred, and new data has to be treated in the same way.",
    points_for_scores="You go on to rebuild the points in the original space. Stop at the scores: "
    "k numbers for each row.",
    samples_as_columns="Your scores have a column for each sample, as in many textbooks. Here rows "
    "are samples, so the result is n x k.",
)
def project(X, mean, W):
    centred = step(
        X - mean,
        own_mean=ways(X - X.mean(axis=0), X - X.mean(axis=0) - mean),
        not_centred=X,
        mean_added=X + mean,
        global_mean=X - mean.mean(),
    )
    scaled = step(
        centred, standardised=ways(centred / X.std(axis=0, ddof=1), centred / X.std(axis=0))
    )
    scores = step(scaled @ W, points_for_scores=ways(scaled @ W @ W.T, scaled @ W @ W.T + mean))
    return step(scores, samples_as_columns=scores.T)


@hidden.steps(
    mean_not_added="You do not add the mean back, so your points lie around the origin. Scores are "
    "measured from the training mean.",
    mean_subtracted="You subtract the mean. It was subtracted to get the scores, so add it when "
    "you rebuild the rows.",
    mean_projected="You add back only the part of the mean that lies along the components. Add "
    "back the whole mean, in the original space.",
    global_mean="You add one number to every column. The mean holds a value for each column.",
    scores_centred="You centre the scores before rebuilding. They are already measured from the "
    "training mean, and their own mean need not be 0.",
    samples_as_columns="Your result has a column for each sample, as in many textbooks. Here rows "
    "are samples, so it is n x d.",
)
def reconstruct(Z, mean, W):
    offsets = step(Z, scores_centred=Z - Z.mean(axis=0)) @ W.T
    points = offsets + step(
        mean,
        mean_not_added=0,
        mean_subtracted=-mean,
        mean_projected=mean @ W @ W.T,
        global_mean=mean.mean(),
    )
    return step(points, samples_as_columns=points.T)


@hidden.steps(
    error_per_entry="You average over all n x d entries. A row's squared distance adds up its d "
    "entries, and only the rows are averaged.",
    error_summed="You add up the squared distances of all the rows. The task asks for their mean, "
    "which does not grow with n.",
    error_per_column="You add up over the rows and average over the columns. Do the opposite: add "
    "up within a row, and average over the rows.",
    error_unsquared="Your error is a distance, in the units of the data. The task asks for the "
    "mean squared distance, which can be compared with a variance.",
    discarded_variance="You return the discarded variance, which divides by n - 1. The mean over "
    "the samples divides by n, so the two differ by the factor (n - 1) / n.",
    error_relative="You divide the error by the size of the data. The task asks for the mean "
    "squared distance itself, in squared units of the data.",
    not_averaged="You return each row's squared distance. The task asks for one number: their "
    "mean.",
    kept_for_discarded="You measure what the first k components keep. The error is what they miss.",
    mean_not_added="You compare rows that include the mean with rows from which the mean was "
    "subtracted. Add the mean back to the rebuilt rows before you measure the distance.",
    not_centred="The mean is not subtracted before you find the components, or before you project. "
    "Both steps work on centred data.",
    smallest_first="You keep the k components with the least variance. Check in what order your "
    "routine returns them.",
    unsorted="You keep components in the order in which a general eigen routine finds them. That "
    "routine does not guarantee any order: sort the components by variance first.",
    rows_for_columns="You slice or reorder the matrix of components along the wrong axis. An eigen "
    "routine gives the components as columns, and an SVD as the rows of V transposed.",
    slice_off_by_one="You keep one component too many or too few. The first k are those at "
    "positions 0 to k - 1.",
    standardised="You standardise the columns first. The error is measured on X as it is, in its "
    "own units.",
)
def reconstruction_error(X, k):
    X = step(X, standardised=(X - X.mean(axis=0)) / X.std(axis=0, ddof=1))
    mean = X.mean(axis=0)
    centred = X - mean
    axes = step(
        svd_axes(centred),
        not_centred=svd_axes(X),
        smallest_first=eigh_axes(X),
        unsorted=ways(eig_axes(X), eig_axes(X)[:, ::-1]),
        rows_for_columns=ways(
            svd_axes(centred).T, eigh_axes(X)[:, ::-1].T, sorted_eig_axes(X).T, eigh_axes(X)[::-1]
        ),
    )
    W = axes[:, : step(k, slice_off_by_one=ways(k + 1, k - 1))]
    scores = centred @ W
    rebuilt = step(
        scores @ W.T + mean,
        mean_not_added=scores @ W.T,
        not_centred=ways(X @ W @ W.T, X @ W @ W.T + mean),
    )
    misses = step(X - rebuilt, kept_for_discarded=rebuilt - mean)
    squares = np.sum(misses**2, axis=1)
    error = step(
        squares.mean(),
        error_per_entry=np.mean(misses**2),
        error_summed=squares.sum(),
        error_per_column=squares.sum() / X.shape[1],
        discarded_variance=squares.sum() / (len(X) - 1),
        not_averaged=squares,
        error_relative=ways(squares.sum() / np.sum(centred**2), squares.sum() / np.sum(X**2)),
        error_unsquared=ways(
            np.sqrt(squares).mean(),
            np.linalg.norm(misses) / len(X),
            np.abs(misses).sum() / len(X),
            np.abs(misses).mean(),
        ),
    )
    return step(error, error_unsquared=np.sqrt(error))
