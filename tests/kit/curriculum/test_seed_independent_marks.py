"""Some mistakes rarely show on random inputs, so every seed has a case that is built for them."""

import numpy as np
import pytest
from support.the_kit import curriculum

from eigencheck.diagnosis.verdict import assess
from eigencheck.tasks.case import Outcome
from eigenlings.content import cases, mistakes

COUNT = curriculum.task_named("ex2_explained_variance.components_for_variance")


@pytest.mark.parametrize(
    ("name", "matrix"),
    [
        ("ex9_in_practice.loadings", np.corrcoef),
        ("ex9_in_practice.outlier_scores", np.cov),
        ("ex10_beyond_pca.ppca_covariance", np.cov),
    ],
)
def test_the_first_case_needs_sorting_and_is_drawn_without_eig(name, matrix, monkeypatch):
    task = curriculum.task_named(name)
    with monkeypatch.context() as patch:
        patch.delattr(np.linalg, "eig")
        patch.delattr(np.linalg, "eigvals")
        drawn = [task.inputs(np.random.default_rng(seed), 0) for seed in range(200)]
        task.inputs(np.random.default_rng(0), 1)
    for X, *_, k in drawn:
        found = np.linalg.eigvals(matrix(X.T)).real
        assert found[:k].min() < found[k:].max()


@pytest.mark.parametrize(
    ("reaches", "share", "named"),
    [
        (lambda kept, bar: (100 * kept).round() >= 100 * bar, 0, ["rounded"]),
        (lambda kept, bar: kept.round(4) >= bar, 0, ["rounded"]),
        # Guards against round-off are right.
        (lambda kept, bar: kept.round(10) >= bar, 1, []),
        (lambda kept, bar: (kept > bar) | np.isclose(kept, bar), 1, []),
    ],
)
def test_rounding_the_running_totals_has_one_mark(reaches, share, named):
    def count(eigenvalues, threshold):
        return np.argmax(reaches(np.cumsum(eigenvalues) / eigenvalues.sum(), threshold)) + 1

    def run(some):
        return [Outcome(cases.output_of(count, case)) for case in some]

    known = mistakes.known_mistakes(curriculum, COUNT)
    for seed in range(8):
        verdict = assess(COUNT, cases.scored_cases(curriculum, COUNT, seed), known, run)
        assert (verdict.share, list(verdict.mistakes)) == (share, named)
