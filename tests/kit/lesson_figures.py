"""Every number in each lesson, in the order in which it stands there, outside formulas.

A generator is named after its module. It yields numbers and arrays: plain ones are an example's
givens, and the others are worked out from those, or measured.
"""

import measurements as m
import numpy as np
from measurements import data, right
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def first_entries_positive(components):
    return components * np.sign(components[0])


def ex1_helmet_eigen():
    heads = np.array([[53, 12], [55, 14], [56, 14], [57, 16], [59, 14]])
    deviations = heads - heads.mean(axis=0)
    table = np.column_stack([heads, deviations, deviations**2, deviations.prod(axis=1)])
    yield from (table, heads.mean(axis=0), table[:, 4:].sum(axis=0), len(heads) - 1)
    S = right.covariance(heads)
    assert np.array_equal(S, data.HELMET)
    yield S
    # With pen and paper
    (a, b), (_, d) = S
    values, vectors = right.eigenvalues_2x2(S), first_entries_positive(right.eigenvectors_2x2(S))
    yield from (a, d, b, b, 0, values, right.trace_and_determinant(S))
    yield from (a - values[0], b, 0, vectors[:, 0] / vectors[1, 0], vectors.T)
    yield 100 - right.lost_variance_percent(values, 1)


def ex2_explained_variance():
    values = np.array([2.4, 1.2, 0.3, 0.1])
    shares = right.explained_variance_ratio(values)
    yield from (values, shares, shares.cumsum())
    yield from (2, right.eckart_young_error(values, 2), right.lost_variance_percent(values, 2))
    yield from (95, right.components_for_variance(values, 0.95))
    # How many to keep?
    yield from (len(m.shares("digits")), m.shares("digits")[:3], 80, 90, 95, 99, m.digits_needed())
    wine = m.variances("wine", standardised=True)
    yield from (1, len(wine), right.kaiser_count(wine), m.ex2.elbow(wine))
    yield from (95, right.components_for_variance(wine, 0.95))


def ex3_pca():
    X, mean = data.EEG, data.EEG.mean(axis=0)
    variances, components = right.pca_eig(X)
    W = first_entries_positive(components)
    yield from (len(X), X.T, mean, X[0] - mean, right.covariance(X))
    yield from (variances, W, 100 * m.shares("eeg")[0])
    score = right.project(X[:1], mean, W[:, :1])
    # The later minus signs stand apart from their numbers.
    yield from (np.column_stack([(X[0] - mean) * [1, -1, -1], W[:, 0]]), score)
    rebuilt = right.reconstruct(score, mean, W[:, :1])
    errors = [right.reconstruction_error(X, k) for k in (1, 2)]
    yield from (rebuilt, X[0], np.sum((rebuilt - X[0]) ** 2), errors)
    yield from (right.eckart_young_error(variances, 1), errors[0], m.eeg_conditions())
    # When to standardise
    yield [100 * m.shares(*how)[0] for how in (("wine",), ("wine", True), ("eeg", True))]
    yield from (W[1, 0], abs(right.pca_eig(right.standardize(X))[1][1, 0]))
    # Traps
    digits = data.table("digits").X
    yield from (m.variances("iris", True).sum(), m.iris_sum_with_mixed_divisors())
    yield from (np.sum(digits.std(axis=0) == 0), m.centred_rank(digits))


def ex4_denoising():
    values, sigma, ks = np.array([20.0, 9, 3, 1]), 2, np.arange(5)
    lost = np.array([right.eckart_young_error(values, k) for k in ks])
    yield from (values, sigma, sigma**2, ks, lost, ks * sigma**2, lost + ks * sigma**2)
    yield right.k_for_noise(values, sigma)
    # On the digits
    pixels = data.table("digits").X
    yield from (4, pixels.min(), pixels.max(), m.DENOISING_GRID, m.denoising_errors(4))
    yield from (2, 4, 8, m.denoising_choices())


def ex5_whitening():
    variances = np.array([100, 4, 0.01])
    gap = np.sqrt(variances)

    def row(after):
        return [*(gap / after), *after, 100 * after[2] ** 2 / np.sum(after**2)]

    yield from (variances, gap, row(gap), row(right.whiten(gap, variances)))
    yield from (1, row(right.partial_whiten(gap, variances, 0.01)))
    yield from (1, row(right.regularized_whiten(gap, variances, 1)))
    # On the digits
    ks = [10, 20, 40]
    yield from (
        5,
        ks,
        [[m.whitened_accuracy(how, k=k) for k in ks] for how in (None, right.whiten)],
    )
    rank = m.centred_rank(data.digits_split().X_train)
    yield from (64, rank, 64 - rank)
    plain, *others = m.accuracies_on_all_components()
    yield from (plain, np.column_stack([[1e-9, 0.1, 1, 1], others]))
    strong, next_variance, tail = m.unwhitened_tail()
    yield from (1, strong, next_variance, 100 * tail)
    for how in ((), (right.partial_whiten, 0.01)):
        assert abs(m.whitened_accuracy(*how, model=m.ex5.LOGISTIC) - 0.96) < 0.015
    yield 0.96


def ex6_choosing_k():
    wine = data.table("wine")
    for scalers in ([], [StandardScaler()]):
        model = make_pipeline(*scalers, m.PCA(2), KNeighborsClassifier(5))
        yield 100 * m.shares("wine", bool(scalers))[:2].sum()
        yield 100 * cross_val_score(model, wine.X, wine.y, cv=StratifiedKFold(5)).mean()
    # Measuring it honestly
    X, y, *_ = data.table("digits")
    leaked = right.project(X, X.mean(axis=0), right.pca_svd(X)[1][:, :2])
    yield from (2, m.knn_folds()[0].mean())
    yield cross_val_score(KNeighborsClassifier(5), leaked, y, cv=m.ex6.digit_folds()).mean()
    # The one-SD rule
    ks, scores = [2, 5, 10], np.array([[0.60, 0.62, 0.64], [0.88, 0.89, 0.90], [0.86, 0.91, 0.96]])
    best, spread = scores[2].mean(), scores[2].std(ddof=1)
    yield np.column_stack([ks, scores, scores.mean(axis=1)])
    yield from (best, spread, best - spread, right.one_sd_k(ks, scores))
    # On the digits
    ks, logistic = m.ex6.KS, m.ex6.LOGISTIC_SCORES
    yield from (ks, m.knn_folds().mean(axis=1), logistic.mean(axis=1))
    yield from (right.one_sd_k(ks, m.knn_folds()), 95, m.digits_needed()[2])
    yield from (right.one_sd_k(ks, logistic), m.one_sd_dividing_by_n(logistic), len(X))


def ex7_tsne_conditionals():
    distances = np.array([1.0, 2, 3, 6])
    p = right.conditional_probabilities(distances, 1)
    yield from (1, distances, -(distances**2) / 2, np.exp(-(distances**2) / 2), p)
    # Perplexity
    halves = np.array([0.5, 0.25, 0.25])
    perplexity = right.perplexity_of(halves)
    yield from (halves, np.log2(perplexity), perplexity, right.perplexity_of(p))
    # Why scale disappears
    yield 5
    yield right.sigma_for_perplexity(5 * distances, 2) / right.sigma_for_perplexity(distances, 2)


def ex8_tsne():
    yield from (2**2, 2**10, 10, 0.01, np.sqrt(-np.log(0.01)), np.sqrt(1 / 0.01 - 1))
    # The cost, and its gradient as springs
    Y = np.array([[0.0, 0], [1, 0], [0, 2]])
    P = np.array([[0, 0.3, 0.1], [0.3, 0, 0.1], [0.1, 0.1, 0]])
    i, j = np.triu_indices(3, 1)
    squared = np.sum((Y[i] - Y[j]) ** 2, axis=1)
    w, q, p = 1 / (1 + squared), right.student_t_affinities(Y)[i, j], P[i, j]
    yield from (Y, np.column_stack([squared, w, q, p, (p - q) * w]), 2 * w.sum())
    yield right.kl_gradient(P, Y)[0]
    # Can you trust it?
    X, _ = data.some_digits(500)
    yield from (m.trust(X), m.trust(np.random.default_rng(0).normal(size=(500, 2))))
    assert m.trust_in_tsne(30) > 0.97
    yield from (len(X), 10, m.trust_in_pca(), 0.97)
    X, y = m.ex8.three_clusters()
    drawn = m.ex8.width_and_gap(right.optimize_map(right.joint_probabilities(X, 15), 0), y)
    assert all(0.4 < ratio < 2.5 for ratio in drawn)
    yield m.ex8.width_and_gap(X, y)
    # Which method, when?
    yield from (30, 50, 30, m.trust_in_pca(30))
