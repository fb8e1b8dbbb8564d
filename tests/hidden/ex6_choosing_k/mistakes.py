"""Known mistakes in ex6_choosing_k."""

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.model_selection import KFold, StratifiedKFold

import ex6_choosing_k as right
from eigencheck.authoring import Hidden, step, ways

hidden = Hidden()
hidden.minor("folds-as-rows", "accuracy-not-a-fraction", "vote-settled-otherwise")
hidden.observed(
    "spread-across-ks",
    "standard-error",
    "returns-the-best-k",
    "two-deviations",
    "always-the-first-k",
    "largest-qualifying-k",
    "first-k-skipped",
    "bar-must-be-exceeded",
)


def axes_of(centred):
    return np.linalg.svd(np.asarray_chkfinite(centred), full_matrices=False)[2].T


def own_scores(rows, decompose=None):
    """Two separate fits disagree in their signs, and each routine has signs of its own."""
    centred = rows - rows.mean(axis=0)
    if decompose is None:
        return centred @ axes_of(centred)
    values, vectors = decompose(np.cov(rows.T))
    return centred @ vectors.real[:, np.argsort(-values.real)]


@hidden.steps(
    pca_before_the_split="Your PCA is fitted on all the rows, so it has seen the test rows before "
    "they are tested. That is leakage: each fold needs a PCA of its own, fitted on its training "
    "rows alone.",
    pca_fitted_on_test_rows="You fit a PCA on the test rows. Its components are not those of the "
    "training rows, and nothing may be learned from test data: transform both sets with the PCA "
    "that was fitted on the training rows.",
    centred_before_the_split="You centre with the mean of all the rows, test rows included, and "
    "that moves the components. The mean is also learned from data: take it from each fold's "
    "training rows.",
    pca_of_the_first_fold="One fold's PCA is used for all the folds. Its training rows are other "
    "folds' test rows, so every fold needs a fresh fit.",
    test_rows_centred_apart="The test rows are not centred with the training mean. Both sets have "
    "to be moved by that same mean, or their scores are shifted relative to each other.",
    not_centred="Your components come from rows that were not centred, so the first component "
    "points at the mean, not in the direction of most variance. PCA subtracts the training mean "
    "first.",
    training_accuracy="You score the classifier on rows that it was fitted on, where each row is "
    "its own nearest neighbour. Fit on a fold's training rows, and score on its test rows.",
    train_and_test_swapped="You fit on the test rows and score on the training rows. In each fold, "
    "the training indices come first.",
    own_folds="You make folds of your own. Scores can only be compared on the same splits, so use "
    "the ones in `folds`.",
    standardises_first="You standardise the columns before PCA. That is often wise, but it changes "
    "the components and the distances, and this model is unscaled.",
    whitens_the_scores="Your scores are whitened, which changes which rows are nearest neighbours. "
    "Here each component keeps its own variance.",
    k_not_used="Every k gets the same accuracies. Check that for each k the classifier sees the "
    "scores on the first k components, and no others. Check too that each k has a row of its own "
    "in your table: multiplying a list repeats the same row object, and does not copy it.",
    smallest_components="You keep the k components with the least variance. Eigen routines do not "
    "put the largest first, so you have to sort the components yourself.",
    wrong_neighbour_count="Your classifier does not use 5 neighbours. Here k counts components, "
    "and the number of neighbours is always 5.",
    vote_settled_otherwise="When the neighbours' vote is close, your prediction differs from what "
    "the task asks for. Each of the 5 neighbours has one equal vote, and a tie goes to the "
    "smallest label, not to the nearest neighbour's or the largest.",
    averages_the_folds="You return one mean for each k. The rule for choosing k also needs the "
    "spread between folds, so keep a column for each fold.",
    folds_as_rows="Your table has a row for each fold. It should have a row for each k, and a "
    "column for each fold.",
    accuracy_not_a_fraction="You return a percentage or a count. Accuracy here is the fraction of "
    "a fold's test rows that are labelled correctly, from 0 to 1.",
    error_rate="You return the error rate. Accuracy is the fraction of test rows that are labelled "
    "correctly.",
)
def cv_accuracy(X, y, ks, folds):
    splits = step(
        folds,
        training_accuracy=ways(
            [(train, train) for train, _ in folds], [(np.arange(len(X)), test) for _, test in folds]
        ),
        train_and_test_swapped=[(test, train) for train, test in folds],
    )
    table = np.zeros((len(ks), len(folds)))
    for column, (train, test) in enumerate(splits):
        rows = step(X, standardises_first=ways(X / X[train].std(axis=0), X / X.std(axis=0)))
        fitted = step(
            rows[train],
            pca_before_the_split=rows,
            pca_fitted_on_test_rows=rows[test],
            pca_of_the_first_fold=rows[folds[0][0]],
        )
        mean = step(fitted.mean(axis=0), centred_before_the_split=rows.mean(axis=0), not_centred=0)
        axes = step(axes_of(fitted - mean), smallest_components=axes_of(fitted - mean)[:, ::-1])
        Z = (rows - mean) @ axes
        seen, unseen = step(
            (Z[train], Z[test]),
            pca_fitted_on_test_rows=(
                PCA().fit_transform(rows[train]),
                PCA().fit_transform(rows[test]),
            ),
            test_rows_centred_apart=ways(
                (Z[train], Z[test] - Z[test].mean(axis=0)), (Z[train], rows[test] @ axes)
            ),
            whitens_the_scores=(Z[train] / Z[train].std(axis=0), Z[test] / Z[train].std(axis=0)),
        )
        for row, k in enumerate(ks):
            kept = step(k, k_not_used=ways(X.shape[1], max(ks)))
            known, asked = seen[:, :kept], unseen[:, :kept]
            apart = cdist(asked, known)
            nearest = apart.argsort(axis=1)[:, : step(5, wrong_neighbour_count=ways(k, 1, 3))]
            ballots = y[train][nearest, None] == np.arange(y.max() + 1)
            votes = ballots.sum(axis=1)
            predicted = step(
                votes.argmax(axis=1),
                vote_settled_otherwise=ways(
                    (10 * votes - ballots.argmax(axis=1)).argmax(axis=1),
                    y.max() - votes[:, ::-1].argmax(axis=1),
                    (ballots / np.take_along_axis(apart, nearest, 1)[..., None])
                    .sum(axis=1)
                    .argmax(axis=1),
                ),
            )
            accuracy = np.mean(predicted == y[test])
            table[row, column] = step(
                accuracy,
                accuracy_not_a_fraction=ways(100 * accuracy, len(test) * accuracy),
                error_rate=1 - accuracy,
            )
    return step(table, averages_the_folds=table.mean(axis=1), folds_as_rows=table.T)


def accuracies(y, ks, folds, parts):
    """`parts(train, test)` gives the voters' scores and labels, and the test rows' scores."""
    columns = []
    for train, test in folds:
        known, labels, asked = parts(train, test)
        nearest = [cdist(asked[:, :k], known[:, :k]).argsort(axis=1)[:, :5] for k in ks]
        votes = (labels[nearest][..., None] == np.arange(y.max() + 1)).sum(axis=2)
        columns.append(np.mean(votes.argmax(axis=2) == y[test], axis=1))
    return np.array(columns).T


def fitted_apart(X, y, ks, folds, decompose):
    return accuracies(
        y, ks, folds, lambda a, b: (own_scores(X[a], decompose), y[a], own_scores(X[b], decompose))
    )


def with_voters(X, y, ks, folds, voters):
    def parts(train, test):
        Z = X @ axes_of(X[train] - X[train].mean(axis=0))
        return Z[voters(train, test)], y[voters(train, test)], Z[test]

    return accuracies(y, ks, folds, parts)


@hidden.mistake("cv_accuracy", "pca-fitted-on-test-rows")
def fits_again_by_svd(X, y, ks, folds):
    return fitted_apart(X, y, ks, folds, None)


@hidden.mistake("cv_accuracy", "pca-fitted-on-test-rows")
def fits_again_by_eigh(X, y, ks, folds):
    return fitted_apart(X, y, ks, folds, np.linalg.eigh)


@hidden.mistake("cv_accuracy", "pca-fitted-on-test-rows")
def fits_again_by_eig(X, y, ks, folds):
    return fitted_apart(X, y, ks, folds, np.linalg.eig)


@hidden.mistake("cv_accuracy", "training-accuracy")
def classifier_fitted_on_test_rows(X, y, ks, folds):
    return with_voters(X, y, ks, folds, lambda train, test: test)


@hidden.mistake("cv_accuracy", "training-accuracy")
def classifier_fitted_on_all_rows(X, y, ks, folds):
    return with_voters(X, y, ks, folds, lambda train, test: np.arange(len(X)))


@hidden.mistake("cv_accuracy", "own-folds")
def stratified_folds(X, y, ks, folds):
    return with_voters(X, y, ks, StratifiedKFold(len(folds)).split(X, y), lambda train, _: train)


@hidden.mistake("cv_accuracy", "own-folds")
def five_stratified_folds(X, y, ks, folds):
    return with_voters(X, y, ks, StratifiedKFold(5).split(X, y), lambda train, _: train)


@hidden.mistake("cv_accuracy", "own-folds")
def consecutive_folds(X, y, ks, folds):
    return with_voters(X, y, ks, KFold(len(folds)).split(X), lambda train, _: train)


@hidden.key("one_sd_k")
def k_and_bar(ks, scores):
    best = scores[scores.mean(axis=1).argmax()]
    return np.array([right.one_sd_k(ks, scores), best.mean() - best.std(ddof=1)])


@hidden.steps(
    standard_error="Your choices match a margin that is divided by the square root of a count, as "
    "a standard error is. That is a well-known rule too, but this one uses the standard deviation "
    "of the fold scores itself.",
    margin_as_a_fraction="Your margin is scaled by the best mean. A standard deviation is already "
    "in the units of the scores, so the threshold is exactly one standard deviation below the best "
    "mean.",
    range_for_deviation="Your margin comes from the best k's highest and lowest scores alone. The "
    "standard deviation uses every fold.",
    first_k_skipped="The very first k is never chosen unless it is the best. Check that your "
    "search reaches it.",
    each_ks_own_spread="Each k is given a margin from its own spread, so a k whose scores vary a "
    "lot qualifies more easily. There is one threshold for all the ks, set by the spread of the "
    "best k.",
    spread_across_ks="Your choices match a standard deviation that includes the scores of other "
    "ks. The margin should say how much the best k's score varies between folds, so it comes from "
    "that one row.",
    two_deviations="Your choices match a margin of two standard deviations. The rule allows one.",
    largest_qualifying_k="You return the largest k, or the largest that qualifies. The rule is "
    "there to find the simplest model that is as good as the best, so the search ends at the first "
    "k that qualifies.",
    returns_the_best_k="Your choices match the k with the best mean, although the mean of a "
    "smaller k is within a standard deviation of that mean. That happens if no margin is allowed, "
    "or if the margin is far too small, as a variance would be.",
    index_for_k="You return the position of the right k in `ks`. The answer is the number of "
    "components that stands at that position.",
    score_for_k="You return the mean score of the right k. The answer is that k itself.",
    always_the_first_k="You return the first k whatever its score, which several mistakes can "
    "cause. Check that your means and deviations are taken along the rows, one for each k. Then "
    "check that the best mean is the highest, because the scores are not errors. The threshold is "
    "below the best mean, and a k qualifies if its mean is at or above the threshold, not below "
    "it.",
    stops_at_a_dip="You search downwards from the best k, and stop at the first k that does not "
    "qualify. Scores do not always rise with k, so an even smaller k may still qualify.",
    best_single_fold="You use the highest score in any one fold, which may be luck. The best k is "
    "the one with the highest mean over the folds, and the threshold is measured from that mean.",
    bar_must_be_exceeded="When the standard deviation is zero, the threshold equals the best mean, "
    "and you accept no k, not even the best. A mean that equals the threshold is enough. Also, do "
    "not divide by that standard deviation.",
)
def one_sd_k(ks, scores):
    means = scores.mean(axis=1)
    best = step(means.argmax(), best_single_fold=scores.max(axis=1).argmax())
    spread = step(
        scores[best].std(ddof=1),
        standard_error=scores[best].std() / np.sqrt(scores.shape[1]),
        range_for_deviation=np.ptp(scores[best]) / 2,
        each_ks_own_spread=ways(scores.std(axis=1, ddof=1), scores.std(axis=1)),
        spread_across_ks=ways(
            means.std(ddof=1),
            means.std(),
            scores.std(ddof=1),
            scores.std(),
            scores.std(axis=1, ddof=1).mean(),
            scores.std(axis=1).mean(),
        ),
    )
    bar = means[best] - step(
        spread,
        standard_error=ways(spread / np.sqrt(scores.shape[1]), spread / np.sqrt(len(ks))),
        margin_as_a_fraction=means[best] * spread,
        two_deviations=2 * spread,
        returns_the_best_k=0,
        always_the_first_k=-spread,
    )
    good = step(means >= bar, bar_must_be_exceeded=means > bar)
    place = step(
        good.argmax(),
        first_k_skipped=good[1:].argmax() + 1 if best else 0,
        largest_qualifying_k=ways(np.flatnonzero(good)[-1], len(ks) - 1),
        stops_at_a_dip=best - np.argmin([*good[:best][::-1], False]),
    )
    return step(ks[place], index_for_k=ways(place, place + 1), score_for_k=means[place])


@hidden.mistake("one_sd_k", "always-the-first-k")
def means_of_the_folds(ks, scores):
    means = scores.mean(axis=0)
    return ks[np.argmax(means >= means.max() - scores.std(axis=0)[means.argmax()])]
