"""Known mistakes in ex9_in_practice."""

import numpy as np
from pca_axes import centred, eig_axes, svd_axes
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE

from eigencheck.authoring import Hidden, step, ways

hidden = Hidden()
hidden.minor("mixed-divisors", "tie-settled-otherwise")
hidden.observed("rows-scaled")
hidden.shown_by_variables(
    "scaler-fitted-again", "scaler-sees-test-rows", "scaled-by-range", "rows-scaled"
)

NOT_STANDARDISED = (
    "The table is not standardised, so the column with the largest numbers decides everything. "
    "First give every column mean 0 and standard deviation 1."
)
BY_RANGE = "You scale each column by its range. Standardising uses its standard deviation."
ROWS_SCALED = (
    "Your results look as if each row was scaled. Standardising works on each column, so that the "
    "units no longer matter."
)
UNSORTED = (
    "You take the components in the order in which a general eigen routine finds them. It promises "
    "no order, so sort them by variance first."
)
SMALLEST_FIRST = (
    "You use the components with the least variance. An eigen routine lists the smallest first."
)


def scaled(X, like):
    return (X - like.mean(axis=0)) / like.std(axis=0)


def scaled_together(first, second):
    both = np.vstack([first, second])
    return scaled(first, both), scaled(second, both)


def in_unit_range(X, like):
    return (X - like.min(axis=0)) / np.ptp(like, axis=0)


def unit_rows(X):
    return X / np.linalg.norm(X, axis=1, keepdims=True)


def by_quartiles(X, like):
    return (X - np.median(like, axis=0)) / np.subtract(*np.percentile(like, [75, 25], axis=0))


def correlations(X, scores):
    return scaled(X, X).T @ scaled(scores, scores) / len(X)


def library_rows(table, k, stretched):
    """The first k columns of scikit-learn's components_, with the signs that it chooses."""
    model = PCA().fit(table)
    return (model.components_ * (np.sqrt(model.explained_variance_) if stretched else 1))[:, :k]


def votes(known, labels, asked, count, by_distance, metric, tie):
    distances = cdist(asked, known, metric)
    nearest = distances.argsort(axis=1)[:, :count]
    ballots = labels[nearest][..., None] == np.arange(labels.max() + 1)
    weights = 1 / np.take_along_axis(distances, nearest, 1)[..., None] if by_distance else 1
    totals = (ballots * weights).sum(axis=1)
    preferred = {
        "smallest": 0,
        "nearest": -ballots.argmax(axis=1),
        "largest": np.unique(labels),
    }
    return (totals + 1e-9 * preferred[tie]).argmax(axis=1)


@hidden.steps(
    not_standardised=NOT_STANDARDISED,
    smallest_first=SMALLEST_FIRST,
    components_for_loadings="You return the components themselves, which are directions of length "
    "1. A loading is a correlation, so it also depends on how much the component's scores vary.",
    scaled_by_variance="Your entries are covariances with the scores: each component times its "
    "variance. A correlation also divides by the standard deviation of the scores.",
    mixed_divisors="One of your variances divides by n and another by n - 1, so the loadings are a "
    "little off. scikit-learn's scaler divides by n, but its PCA by n - 1. Your formula needs both "
    "to use the same divisor.",
    scaled_by_range=BY_RANGE,
    unsorted=UNSORTED,
    scaled_by_share="You scale each component by its share of the variance, or by the root of that "
    "share. A loading depends on the standard deviation of the scores, not on a share.",
    scaled_by_singular_value="You multiply each component by its singular value. That is the "
    "length of a column of scores, which grows with n, and not the standard deviation of the "
    "scores.",
    scaled_inversely="You divide each component by the spread of its scores. That gives the "
    "weights for whitened scores. A correlation grows with that spread.",
    scores_for_loadings="You return the scores, which have a row for each sample. A loading "
    "compares a column of the table with a column of scores, so the result has a row for each "
    "column of the table.",
    signs_lost="Your loadings have lost their signs, as absolute values or squares do. A "
    "correlation may be negative.",
    k_not_used="You return all d components. Keep only the first k.",
    transposed="Your result has a row for each component, as in scikit-learn. It should have a row "
    "for each column of the table.",
    components_as_rows="You use the matrix of components the wrong way round. scikit-learn and the "
    "SVD give the components as rows, so transpose before you scale them or take the first k.",
)
def loadings(X, k):
    table = step(
        scaled(X, X), not_standardised=centred(X), scaled_by_range=centred(in_unit_range(X, X))
    )
    axes = step(svd_axes(table), unsorted=eig_axes(table))
    W = step(axes[:, :k], smallest_first=axes[:, ::-1][:, :k], k_not_used=axes)
    scores = table @ W
    shares = scores.var(axis=0) / table.var(axis=0).sum()
    found = step(
        correlations(X, scores),
        not_standardised=ways(
            svd_axes(centred(X))[:, :k] * (X @ svd_axes(centred(X))[:, :k]).std(axis=0, ddof=1),
            svd_axes(centred(X))[:, :k] * (X @ svd_axes(centred(X))[:, :k]).std(axis=0),
        ),
        components_for_loadings=W,
        scaled_by_variance=ways(W * scores.var(axis=0, ddof=1), W * scores.var(axis=0)),
        mixed_divisors=W * scores.std(axis=0, ddof=1),
        scaled_by_share=ways(W * np.sqrt(shares), W * shares),
        scaled_by_singular_value=W * np.linalg.norm(scores, axis=0),
        scaled_inversely=W / scores.std(axis=0, ddof=1),
        scores_for_loadings=scores,
        components_as_rows=ways(
            library_rows(table, k, stretched=True),
            library_rows(table * np.sqrt(1 - 1 / len(X)), k, stretched=True),
            library_rows(table, k, stretched=False),
        ),
    )
    signed = step(found, signs_lost=ways(np.abs(found), found**2))
    return step(signed, transposed=signed.T)


@hidden.steps(
    fitted_on_new_rows="You fit the PCA on the new rows too. An outlier then pulls the components "
    "towards itself, and is missed. Fit on the training rows only.",
    centred_on_own_mean="You centre the new rows on their own mean. Use the training mean, which "
    "says where normal rows lie.",
    standardised="You scale the columns. That is often wise, but this function measures in the "
    "table's own units.",
    distance_within_the_sheet="You measure how far the scores lie from the centre. The outlier "
    "score is what the components miss: the distance between a row and its rebuilt version.",
    residuals_weighted="You divide what the components miss by its variance, or by a size of the "
    "row. The score is a plain squared distance, in the table's own units.",
    kept_part_counted="Your score also counts how far a row lies along the kept components. It "
    "should count only what they miss.",
    rescaled="You rescale the scores by the spread of all the scores, so one row's score depends "
    "on the other rows. Return each squared distance as it is.",
    mean_not_added_back="You do not add the training mean back to the rebuilt rows, but you "
    "compare them with rows that still have it.",
    not_squared="Your score is in the units of the table: you take a root, or add up absolute "
    "differences. The score is the squared distance.",
    mean_over_columns="You average over a row's columns. A squared distance adds them up.",
    one_number_for_all="You return a single number for all the rows. Each row needs its own score.",
    summed_over_rows="You add up over the rows, which gives a number for each column. Add up "
    "within each row instead: check your `axis`.",
    not_centred="The training mean is not subtracted before you find the components, or before you "
    "project the new rows. Both steps need centred data.",
    smallest_first=SMALLEST_FIRST,
    unsorted=UNSORTED,
    scores_the_training_rows="You return the scores of the training rows. Those only supply the "
    "mean and the components. Score the rows of X_new.",
)
def outlier_scores(X_train, X_new, k):
    unit = step(
        1,
        standardised=ways(
            X_train.std(axis=0), X_train.std(axis=0, ddof=1), np.ptp(X_train, axis=0)
        ),
    )
    fitted = step(X_train, fitted_on_new_rows=ways(X_new, np.vstack([X_train, X_new]))) / unit
    mean = step(fitted.mean(axis=0), not_centred=0)
    axes = step(svd_axes(fitted - mean), unsorted=eig_axes(fitted))
    W = step(axes[:, :k], smallest_first=axes[:, ::-1][:, :k], not_centred=svd_axes(fitted)[:, :k])
    rows = step(X_new, scores_the_training_rows=X_train) / unit
    centre = step(mean, centred_on_own_mean=rows.mean(axis=0), not_centred=0)
    moved = rows - centre
    scores = moved @ W
    rebuilt = step(scores @ W.T + centre, mean_not_added_back=scores @ W.T)
    spreads = np.linalg.norm(centred(fitted @ axes), axis=0) / np.sqrt(len(fitted) - 1)
    residuals = step(
        rows - rebuilt,
        distance_within_the_sheet=ways(scores, scores / spreads[:k], scores / spreads[:k] ** 2),
        residuals_weighted=ways(
            (moved @ axes / spreads)[:, k:],
            (rows - rebuilt) / np.linalg.norm(rows, axis=1, keepdims=True),
        ),
        kept_part_counted=ways(moved @ axes / spreads, moved),
    )
    squares = step(residuals**2, not_squared=np.abs(residuals))
    totals = step(
        squares.sum(axis=1),
        mean_over_columns=squares.mean(axis=1),
        one_number_for_all=ways(squares.sum(), squares.mean(), squares.sum(axis=1).mean()),
        summed_over_rows=squares.sum(axis=0),
    )
    return step(
        totals,
        not_squared=np.sqrt(totals),
        rescaled=ways((totals - totals.min()) / np.ptp(totals), totals / totals.max()),
    )


@hidden.steps(
    not_standardised=NOT_STANDARDISED,
    scaler_sees_test_rows="You fit the scaler on the test rows too. That is leakage: its means and "
    "standard deviations are part of the model, and must come from the training rows only.",
    scaler_fitted_again="You fit the scaler again on the test rows, so they end up in different "
    "coordinates from the training rows. Use `transform` on the test rows, not `fit_transform`.",
    pca_sees_test_rows="You fit the PCA on the test rows too. That is leakage: the test rows then "
    "influence the axes that are used to predict their labels.",
    pca_fitted_again="You fit the PCA again on the test rows, so their scores are along different "
    "axes from those of the training rows. Use `transform` on the test rows, not `fit_transform`.",
    k_not_used="The classifier gets all the columns. It should get only the first k scores.",
    whitened="You whiten the scores, which gives a weak component as much weight as a strong one. "
    "Pass the scores to the classifier unchanged.",
    k_for_neighbours="You use k as the number of neighbours. k is the number of components, and "
    "the number of neighbours is always 5.",
    wrong_vote="Your classifier does not vote as the task says. It should use exactly 5 "
    "neighbours, and give each of them the same weight.",
    scaled_by_range="You scale each column by its range, or by its interquartile range. "
    "Standardising uses its standard deviation.",
    rows_scaled=ROWS_SCALED,
    test_rows_not_scaled="The test rows are not standardised, but the training rows are. Both "
    "have to pass through the same fitted scaler.",
    tie_settled_otherwise="In your code, a tied vote goes to the label of the nearest neighbour, "
    "or to the largest label. It should go to the smallest label.",
    other_distance="Your classifier does not use the Euclidean distance between scores.",
)
def pipeline_predictions(X_train, y_train, X_test, k):
    train, test = step(
        (scaled(X_train, X_train), scaled(X_test, X_train)),
        not_standardised=(X_train, X_test),
        scaler_sees_test_rows=scaled_together(X_train, X_test),
        scaler_fitted_again=(scaled(X_train, X_train), scaled(X_test, X_test)),
        scaled_by_range=ways(
            (in_unit_range(X_train, X_train), in_unit_range(X_test, X_train)),
            (by_quartiles(X_train, X_train), by_quartiles(X_test, X_train)),
        ),
        rows_scaled=ways(
            (unit_rows(X_train), unit_rows(X_test)),
            (scaled(X_train.T, X_train.T).T, scaled(X_test.T, X_test.T).T),
        ),
        test_rows_not_scaled=(scaled(X_train, X_train), X_test),
    )
    axes = svd_axes(centred(step(train, pca_sees_test_rows=np.vstack([train, test]))))
    W = step(axes[:, :k], k_not_used=axes, whitened=axes[:, :k] / (train @ axes[:, :k]).std(axis=0))
    known, asked = step(
        (train @ W, test @ W),
        pca_fitted_again=ways(
            (PCA(k).fit_transform(train), PCA(k).fit_transform(test)),
            (centred(train) @ W, centred(test) @ svd_axes(centred(test))[:, :k]),
        ),
    )
    count = step(5, k_for_neighbours=k, wrong_vote=ways(1, 3, 7, 4, 10, 9, 15))
    by_distance = step(False, wrong_vote=True)
    metric = step("euclidean", other_distance=ways("cityblock", "cosine"))
    tie = step("smallest", tie_settled_otherwise=ways("nearest", "largest"))
    return votes(known, y_train, asked, count, by_distance, metric, tie)


@hidden.key("map_table")
def any_map(X, seed):
    """Only its shape is used, so no map has to be made."""
    return X[:, :2]


@hidden.mistake("map_table", "not-standardised", NOT_STANDARDISED)
def raw_table(X, seed):
    return TSNE(random_state=seed).fit_transform(X)


@hidden.mistake(
    "map_table",
    "projection-for-map",
    "Your map is a linear projection, as PCA gives. Rows that differ only in the dropped "
    "directions land on top of each other. Use t-SNE, which can keep them apart.",
)
def two_components(X, seed):
    return PCA(2).fit_transform(scaled(X, X))
