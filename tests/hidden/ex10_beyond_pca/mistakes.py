"""Known mistakes in ex10_beyond_pca."""

import numpy as np
from pca_axes import centred, svd_axes

import ex10_beyond_pca as right
from eigencheck.authoring import Hidden, step, ways

hidden = Hidden()
hidden.minor("divides-by-n")
hidden.observed("power-iterations", "sketch-not-used", "eigenvalues-divided", "noise-left-out")
hidden.shown_by_variables("covariance-of-the-rows")

NOT_CENTRED = (
    "You do not centre the table, so its strongest direction is the one that points at its mean. "
    "Subtract each column's mean first."
)
WRONG_MEAN = (
    "You subtract the mean of each row, or of the whole table. Subtract each column's own mean."
)
SMALLEST_FIRST = "You use the smallest eigenvalues. An eigen routine lists them first."
UNSORTED = (
    "You take the eigenvalues in the order in which a general eigen routine finds them. It "
    "promises no order, so sort them, and their vectors, from the largest down."
)
STANDARDISED = "You scale the columns first, which changes the result. Use X in its own units."
INCREASING = (
    "Your components are in increasing order of variance. The one with the largest variance should "
    "come first."
)
DIVIDES_BY_N = "You divide by n. A sample variance or covariance divides by n - 1."
NOT_DIVIDED = (
    "Your result holds sums of products that are never divided. A variance or a covariance "
    "divides such a sum by n - 1."
)


def unit_columns(A):
    return A / np.linalg.norm(A, axis=0)


def spreads(X, ddof=0):
    return np.where(np.ptp(X, axis=0) > 0, X.std(axis=0, ddof=ddof), 1)


def general_eig(symmetric):
    values, vectors = np.linalg.eig(symmetric)
    return values.real, vectors.real


@hidden.steps(
    not_centred=NOT_CENTRED,
    wrong_mean=WRONG_MEAN,
    standardised=STANDARDISED,
    increasing_order=INCREASING,
    shares_for_variances="You return each component's share of the total. The task asks for the "
    "variances themselves.",
    scores_for_components="You return the scores, which have an entry for each row. A component is "
    "a direction, with an entry for each column.",
    unsorted=UNSORTED,
    divides_by_n="Your variances divide by n. A sample variance divides by n - 1, and in code that "
    "divisor needs brackets.",
    not_divided=NOT_DIVIDED,
    divides_by_columns="Your divisor comes from the number of columns. The small matrix is n x n, "
    "but the variances still divide by n - 1, where n is the number of rows.",
    covariance_of_the_rows="Your small matrix is the covariance of the rows, as `np.cov` gives it. "
    "That centres each row again, and divides by d - 1. Use the plain dot products of the centred "
    "rows, divided by n - 1.",
    roots_for_variances="You return square roots of the eigenvalues. A variance is an eigenvalue "
    "of the small matrix, divided by n - 1.",
    not_normalised="Your components do not have length 1. Each weighted sum of the rows has a "
    "different length, so divide each column by its own length.",
    eigenvectors_for_components="You return the small matrix's eigenvectors, which have an entry "
    "for each row. They are not the components: they are the weights for combining the rows into "
    "components.",
    components_as_rows="Your components are rows. They should be columns.",
)
def pca_wide(X, k):
    n, d = X.shape
    mean = step(
        X.mean(axis=0), not_centred=0, wrong_mean=ways(X.mean(axis=1, keepdims=True), X.mean())
    )
    C = step(X - mean, standardised=(X - mean) / spreads(X))
    gram = C @ C.T
    small = step(
        gram / (n - 1),
        divides_by_n=ways(gram / n, gram / n - 1),
        not_divided=gram,
        divides_by_columns=ways(gram / (d - 1), gram / d),
        covariance_of_the_rows=np.cov(C),
    )
    rising, vectors = np.linalg.eigh(small)
    values, columns = step(
        (rising[::-1], vectors[:, ::-1]),
        unsorted=general_eig(small),
    )
    largest, weights = step(
        (values[:k], columns[:, :k]), increasing_order=(values[:k][::-1], columns[:, :k][:, ::-1])
    )
    # Another method divides only at the end. These are its values on the way.
    _sums, _top_sums = rising * (n - 1), largest * (n - 1)
    variances = step(
        largest,
        roots_for_variances=ways(np.sqrt(_top_sums), np.sqrt(largest)),
        shares_for_variances=largest / values.sum(),
    )
    mixes = C.T @ weights
    components = step(
        unit_columns(mixes),
        not_normalised=ways(mixes, mixes / _top_sums, mixes / np.sqrt(largest)),
        eigenvectors_for_components=weights,
        scores_for_components=C @ unit_columns(mixes),
    )
    return variances, step(components, components_as_rows=components.T)


@hidden.steps(
    means_not_weighted="Your two means count equally. A batch with more rows should count for "
    "more.",
    weighted_by_n="You multiply each covariance by its batch's number of rows. The covariance was "
    "divided by the number of rows minus one, so multiply it by that same divisor.",
    covariances_not_weighted="You add the two covariances as they are. First turn each back into a "
    "sum of products, by undoing its division.",
    gap_left_out="You count only the spread within each batch. The gap between the two means adds "
    "spread too.",
    gap_not_weighted="The gap between the means has the wrong weight. The gap counts for every "
    "row, because the mean of each row's batch differs from the common mean.",
    gap_subtracted="You subtract the term for the gap between the means. The gap adds spread.",
    gap_as_a_number="Your term for the gap between the means is one number. It should be a d x d "
    "matrix: use an outer product, not a dot product.",
    gap_entry_by_entry="You multiply the gap between the means by itself entry by entry. Its term "
    "should be a d x d matrix: use an outer product. `.T` does nothing to a one-dimensional array.",
    divides_by_n=DIVIDES_BY_N,
    not_divided=NOT_DIVIDED,
    pooled_divisor="You divide by n - 2, as for a pooled variance. Here there is one common mean, "
    "so divide by n - 1.",
    covariances_averaged="You average the two covariances. That leaves out the gap between the "
    "means, and gives the batches the wrong weights.",
)
def merge_batches(n_a, mean_a, S_a, n_b, mean_b, S_b):
    n = n_a + n_b
    mean = step((n_a * mean_a + n_b * mean_b) / n, means_not_weighted=(mean_a + mean_b) / 2)
    within = step(
        (n_a - 1) * S_a + (n_b - 1) * S_b,
        weighted_by_n=n_a * S_a + n_b * S_b,
        covariances_not_weighted=S_a + S_b,
    )
    gap, _other_way = mean_a - mean_b, mean_b - mean_a
    between = step(
        np.outer(gap, gap) * (n_a * n_b / n),
        gap_left_out=0,
        gap_not_weighted=ways(
            np.outer(gap, gap),
            np.outer(gap, gap) * (n_a * n_b / n**2),
            np.outer(gap, gap) * (n_a * n_b * (n - 1) / n**2),
            np.outer(gap, gap) * n_a * n_b,
        ),
        gap_subtracted=-np.outer(gap, gap) * (n_a * n_b / n),
        gap_as_a_number=(gap @ gap) * (n_a * n_b / n),
        gap_entry_by_entry=gap * gap * (n_a * n_b / n),
    )
    total = within + between
    return mean, step(
        total / (n - 1),
        divides_by_n=total / n,
        not_divided=total,
        pooled_divisor=total / (n - 2),
        covariances_averaged=(S_a + S_b) / 2,
    )


@hidden.mistake(
    "merge_batches",
    "fuses-two-estimates",
    "You weight each batch by its inverse covariance, as when two estimates of one quantity are "
    "combined. Here the rows are pooled, so each batch is weighted by its number of rows.",
)
def product_of_gaussians(n_a, mean_a, S_a, n_b, mean_b, S_b):
    gain = S_a @ np.linalg.inv(S_a + S_b)
    return mean_a + gain @ (mean_b - mean_a), S_a - gain @ S_a


@hidden.mistake("merge_batches", "means-not-weighted")
def even_mixture(n_a, mean_a, S_a, n_b, mean_b, S_b):
    half_gap = (mean_a - mean_b) / 2
    return mean_b + half_gap, (S_a + S_b) / 2 + np.outer(half_gap, half_gap)


def powered(C, mixes, rounds):
    for _ in range(rounds):
        mixes = C @ (C.T @ np.linalg.qr(mixes)[0])
    return mixes


@hidden.steps(
    not_centred=NOT_CENTRED,
    wrong_mean=WRONG_MEAN,
    standardised=STANDARDISED,
    sketch_of_the_raw_table="You multiply the sketch by the table before it is centred. Both "
    "products need the centred table.",
    sketch_cut_short="You use only k columns of the sketch, or of Q. The extra columns make the "
    "result better, so keep all m until the last step.",
    k_not_used="You return all m vectors. Keep only the first k.",
    not_unit_length="You multiply the vectors by their singular values. Components have length 1.",
    basis_not_orthonormal="The columns of your Q are not perpendicular, which distorts the data. "
    "They have to be perpendicular, as well as of length 1.",
    sketch_not_used="You return the exact components, so the sketch has had no effect. That "
    "happens if Q has all n columns of a full decomposition, after many power iterations, or if "
    "you do not use the sketch. Q should have m columns, straight from C @ sketch.",
    power_iterations="Your components have moved towards the strongest directions, as they do in "
    "power iterations. Use none here: Q comes straight from C @ sketch.",
    left_for_right="You return left singular vectors. The components are the right singular "
    "vectors, which have an entry for each column of the table.",
    components_as_rows="Your components are rows, as the SVD gives them. They should be columns.",
)
def randomized_components(X, sketch, k):
    mean = step(
        X.mean(axis=0), not_centred=0, wrong_mean=ways(X.mean(axis=1, keepdims=True), X.mean())
    )
    C = step(X - mean, standardised=(X - mean) / spreads(X))
    sketched = step(C @ sketch, sketch_of_the_raw_table=X @ sketch)
    mixes = step(
        sketched,
        power_iterations=ways(
            powered(C, sketched, 1), powered(C, sketched, 2), powered(C, sketched, 3)
        ),
        sketch_cut_short=sketched[:, :k],
    )
    Q = step(
        np.linalg.qr(mixes)[0],
        basis_not_orthonormal=ways(mixes, unit_columns(mixes)),
        sketch_not_used=np.eye(len(X)),
    )
    small = Q.T @ C
    axes = step(
        svd_axes(small),
        left_for_right=ways(svd_axes(small.T), Q @ svd_axes(small.T)),
        not_unit_length=small.T @ svd_axes(small.T),
    )
    kept = step(axes[:, :k], k_not_used=axes)
    return step(kept, components_as_rows=kept.T)


def plain_pca_scores(table, k):
    return centred(table) @ svd_axes(centred(table))[:, :k]


@hidden.steps(
    distances_not_squared="Your kernel uses the plain distance. It should use the squared "
    "distance.",
    gamma_as_a_width="You halve gamma, or divide by it, as with the sigma of a Gaussian. Here "
    "gamma simply multiplies the squared distance.",
    exponent_sign="Your kernel grows with the distance. Its exponent should be negative.",
    kernel_not_centred="You do not centre the kernel matrix. Centring X does not centre it, "
    "because the kernel depends only on differences between rows. The kernel matrix itself has to "
    "be centred.",
    centred_one_way="Your kernel matrix is not centred along both axes. Subtract the row means and "
    "the column means, and check which way numpy broadcasts each of them.",
    eigenvectors_for_scores="You return unit eigenvectors. Scores also have a size, "
    "which grows with the eigenvalue: see the docstring.",
    scaled_by_eigenvalue="You multiply each eigenvector by its eigenvalue. An eigenvalue is a sum "
    "of squared scores, so use its square root.",
    scaled_inversely="You divide by the square root of the eigenvalue. That gives the weights for "
    "projecting new rows, and not the scores.",
    centring_formula="Your centring formula does not give a centred kernel matrix. Check that each "
    "mean divides by n, and that you use matrix products, not entrywise ones.",
    uncentred_kernel_projected="You find the eigenvectors of the centred kernel matrix, but then "
    "multiply them by the uncentred one. The scores come from the centred matrix too.",
    eigenvalues_divided="Your scores are as small as if the eigenvalues were divided by the number "
    "of rows. The scores use the eigenvalues of the centred kernel matrix as they are.",
    other_kernel="Your kernel comes from the dot products of the rows. It should come from their "
    "distances: see the docstring.",
    standardised=STANDARDISED,
    increasing_order=INCREASING,
    unsorted=UNSORTED,
    scores_as_rows="Your result has a row for each component. It needs a row for each sample.",
    kernel_as_a_table="You treat the kernel matrix as a data table, and run plain PCA on it. It "
    "already holds dot products, so centre it and decompose it directly.",
)
def kernel_pca(X, gamma, k):
    rows = step(X, standardised=X / spreads(X))
    distances = np.linalg.norm(rows[:, None] - rows, axis=2)
    squares = step(distances**2, distances_not_squared=distances)
    rate = step(
        gamma,
        gamma_as_a_width=ways(gamma / 2, 1 / gamma, 1 / (2 * gamma**2), 1 / (2 * gamma), gamma**-2),
        exponent_sign=-gamma,
    )
    bell = np.exp(-rate * squares)
    K = step(bell, other_kernel=X @ X.T)
    n, sums = len(X), K.sum(axis=0)
    moved = step(
        centred(centred(K).T),
        kernel_not_centred=K,
        centred_one_way=ways(
            centred(K),
            centred(K).T,
            K - 2 * K.mean(axis=0) + K.mean(),
            K - 2 * K.mean(axis=0)[:, None] + K.mean(),
        ),
        centring_formula=ways(
            K - sums - sums[:, None] + K.sum(),
            (np.eye(n) - 1 / n) * K * (np.eye(n) - 1 / n),
            K * (1 - 1 / n) ** 2,
        ),
    )
    rising, vectors = np.linalg.eigh(moved)
    values, columns = step((rising[::-1], vectors[:, ::-1]), unsorted=general_eig(moved))
    largest, top = step(
        (values[:k], columns[:, :k]),
        increasing_order=(values[:k][::-1], columns[:, :k][:, ::-1]),
        eigenvalues_divided=ways(
            (values[:k] / n, columns[:, :k]), (values[:k] / (n - 1), columns[:, :k])
        ),
    )
    scores = step(
        top * np.sqrt(largest),
        uncentred_kernel_projected=K @ top / np.sqrt(largest),
        eigenvectors_for_scores=top,
        scaled_by_eigenvalue=top * largest,
        scaled_inversely=top / np.sqrt(largest),
        kernel_as_a_table=plain_pca_scores(K, k),
    )
    return step(scores, scores_as_rows=scores.T)


@hidden.steps(
    divides_by_n=DIVIDES_BY_N,
    not_divided=NOT_DIVIDED,
    not_centred=NOT_CENTRED,
    smallest_first=SMALLEST_FIRST,
    unsorted=UNSORTED,
    noise_left_out="Your matrix has no variance in the dropped directions. Each dropped variance "
    "should be replaced by the mean of the dropped variances, which is the variance of the noise.",
    noise_summed="You give each dropped direction the sum of the dropped variances. Use their "
    "mean.",
    noise_from_all="You average the noise over the wrong number of directions. It is the mean of "
    "only the d - k dropped variances.",
    slice_off_by_one="Your noise is the mean of the wrong variances: one too many, or one too few. "
    "The dropped ones start at position k.",
    noise_added_to_kept="You add the noise to the first k variances too. They already include it, "
    "and should stay as they are.",
    standardised=STANDARDISED,
    noise_not_squared="Your noise is a standard deviation where it should be a variance, or is "
    "squared once too often. The mean of the dropped variances is already a variance.",
    noise_not_added="You subtract the noise from the first k variances, and do not add it back in "
    "every direction. The total variance has to stay the same.",
    kept_variances_lost="You add the first k components as unit vectors, without their variances. "
    "Each of them has to keep its own variance.",
    kept_variances_squared="Your first k variances are squared, or are square roots. In a product "
    "of a matrix with its own transpose, each column's length counts twice.",
    singular_values_for_variances="You use singular values of the table as variances. They have to "
    "be squared, and then divided by the divisor of a variance.",
    not_turned_back="You return the covariance along the components, which is diagonal. Use the "
    "components to rotate it back to the table's original coordinates.",
)
def ppca_covariance(X, k):
    C = step(centred(X), not_centred=X, standardised=centred(X) / spreads(X, ddof=1))
    S = C.T @ C / step(len(X) - 1, divides_by_n=len(X), not_divided=1)
    rising, vectors = np.linalg.eigh(S)
    values, W = step(
        (rising[::-1], vectors[:, ::-1]),
        smallest_first=(rising, vectors),
        unsorted=general_eig(S),
        singular_values_for_variances=(np.linalg.norm(C @ vectors, axis=0)[::-1], vectors[:, ::-1]),
    )
    noise = step(
        values[k:].mean(),
        noise_left_out=0,
        noise_summed=values[k:].sum(),
        noise_from_all=ways(values.mean(), values[k:].sum() / len(values)),
        slice_off_by_one=ways(
            values[k + 1 :].sum() / np.float64(len(values[k + 1 :])),
            values[k - 1 :].mean(),
            values[k + 1 :].sum() / len(values[k:]),
        ),
        noise_not_squared=ways(np.sqrt(values[k:].mean()), values[k:].mean() ** 2),
    )
    kept = step(
        values[:k],
        noise_added_to_kept=values[:k] + noise,
        kept_variances_lost=np.ones(k) + noise,
        kept_variances_squared=ways(
            (values[:k] - noise) ** 2 + noise, np.sqrt(values[:k] - noise) + noise
        ),
    )
    variances = np.array([*kept, *[noise] * (len(values) - k)])
    diagonal = np.diag(step(variances, noise_not_added=variances - noise))
    return step(
        W @ diagonal @ W.T,
        not_turned_back=diagonal,
    )


@hidden.mistake(
    "ppca_covariance",
    "turned-the-wrong-way",
    "Your matrix has the right variances, but along directions that are not the components. Check "
    "that each variance is paired with its own component, and whether the components are rows or "
    "columns.",
)
def transposed(X, k):
    values = np.linalg.eigvalsh(right.ppca_covariance(X, k))
    W = svd_axes(centred(X))
    return W.T @ np.diag(values[::-1]) @ W
