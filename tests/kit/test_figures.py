"""The figures that the course is built on, reproduced from the reference solutions."""

import measurements as m
import numpy as np
import pytest
from measurements import data, right
from printed import assert_printed_as


def test_helmet():
    values, vectors = right.eigenvalues_2x2(data.HELMET), right.eigenvectors_2x2(data.HELMET)
    assert right.trace_and_determinant(data.HELMET) == pytest.approx((7, 6))
    assert values == pytest.approx([6, 1])
    assert vectors * np.sign(vectors[0]) * np.sqrt(5) == pytest.approx(np.array([[2, 1], [1, -2]]))
    assert right.eckart_young_error(values, 1) == pytest.approx(1)
    assert_printed_as(100 * right.explained_variance_ratio(values)[0], "85.71")
    assert_printed_as(right.lost_variance_percent(values, 1), "14.29")


def test_shares_of_the_digits():
    assert_printed_as(m.shares("digits")[:5], "0.149, 0.136, 0.118, 0.084, 0.058")
    assert m.digits_needed() == [13, 21, 29, 41]
    assert np.sum(m.variances("digits") > 1e-9) == 61


def test_the_error_of_the_digits_is_the_discarded_variance_up_to_a_factor():
    X, ks = data.table("digits").X, (2, 5, 10, 20, 40)
    errors = [right.reconstruction_error(X, k) for k in ks]
    discarded = np.array([right.eckart_young_error(m.variances("digits"), k) for k in ks])
    assert_printed_as(errors, "858.94, 546.72, 314.51, 126.99, 14.17")
    assert errors == pytest.approx(discarded * (len(X) - 1) / len(X))


def test_wine():
    assert_printed_as(m.shares("wine")[:3], "0.9981, 0.0017, 0.0001")
    assert_printed_as(m.shares("wine", standardised=True)[:3], "0.362, 0.1921, 0.1112")


def test_iris():
    assert_printed_as(m.shares("iris", standardised=True), "0.7296, 0.2285, 0.0367, 0.0052")
    assert m.variances("iris", standardised=True).sum() == pytest.approx(4)
    assert_printed_as(m.iris_sum_with_mixed_divisors(), "4.027")


@pytest.mark.parametrize("pca", [right.pca_eig, right.pca_svd])
def test_the_components_of_the_eeg_table(pca):
    variances, components = pca(data.EEG)
    assert_printed_as(variances, "468.6937, 29.2649, 1.3589")
    assert_printed_as(components[:, 0] * np.sign(components[0, 0]), "0.7318, 0.1223, 0.6704")


def test_the_errors_and_conditions_of_the_eeg_table():
    assert_printed_as([right.reconstruction_error(data.EEG, k) for k in (1, 2)], "28.0719, 1.2457")
    assert_printed_as(100 * m.shares("eeg", standardised=True)[0], "92.01")
    assert_printed_as(m.eeg_conditions(), "18.57, 344.90")


def test_denoising():
    assert_printed_as(m.denoising_errors(4), "3.743, 3.160, 2.750, 2.668, 3.196, 3.996")
    assert m.denoising_choices() == [[40, 20, 5], [34, 16, 6], [33, 16, 5]]


def test_whitening_the_first_components():
    ks = (10, 20, 40)
    assert_printed_as([m.whitened_accuracy(k=k) for k in ks], "0.969, 0.974, 0.980")
    assert_printed_as([m.whitened_accuracy(right.whiten, k=k) for k in ks], "0.956, 0.972, 0.957")


def test_whitening_all_the_components():
    assert_printed_as(m.accuracies_on_all_components(), "0.980, 0.944, 0.952, 0.806, 0.978")
    assert_printed_as(m.unwhitened_tail()[2], "0.88")
    assert m.centred_rank(data.digits_split().X_train) == 60


def test_choosing_k_for_nearest_neighbours():
    # The third is 0.94047. It is 0.941 only when rounded twice, or with a randomised solver.
    assert_printed_as(m.knn_folds().mean(axis=1), "0.595, 0.884, 0.9405, 0.958, 0.962, 0.963")
    assert right.one_sd_k(m.ex6.KS, m.knn_folds()) == 20


def test_choosing_k_for_logistic_regression():
    expected = pytest.approx([0.574, 0.823, 0.888, 0.895, 0.910, 0.913], abs=0.002)
    assert m.logistic_folds().mean(axis=1) == expected


def test_the_experiments_recorded_scores_are_logistic_regressions():
    # The solver's version moves a few images.
    assert m.logistic_folds() == pytest.approx(m.ex6.LOGISTIC_SCORES, abs=3.5 / 359)


def test_the_one_sd_rule_for_logistic_regression_hangs_on_one_image():
    scores = m.ex6.LOGISTIC_SCORES.copy()
    assert (right.one_sd_k(m.ex6.KS, scores), m.one_sd_dividing_by_n(scores)) == (10, 20)
    scores[-1, 1] -= 1 / 360
    assert m.one_sd_dividing_by_n(scores) == 10


@pytest.mark.parametrize("scale", [1, 3])
def test_conditionals(scale):
    p = right.conditional_probabilities(scale * np.array([1.0, 2, 3, 6]), scale)
    assert_printed_as(p, "0.8055, 0.1797, 0.0148, 2.02e-8")


def test_trustworthiness_of_500_digits():
    assert_printed_as(m.trust_in_pca(), "0.830")
    assert m.trust_in_tsne(30) == pytest.approx(0.98, abs=0.01)


@pytest.mark.parametrize("perplexity", [5, 30, 100])
def test_trustworthiness_hardly_depends_on_the_perplexity(perplexity):
    assert 0.97 <= m.trust_in_tsne(perplexity) <= 0.985


def test_at_perplexity_2_only_the_librarys_longer_descent_gets_as_far():
    assert 0.97 <= m.trust_in_library_tsne(2) <= 0.985
    assert m.trust_in_pca() < m.trust_in_tsne(2) < m.trust_in_library_tsne(2)
