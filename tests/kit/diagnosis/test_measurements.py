"""A wrong result is related to the right one only where that holds for every case."""

import numpy as np
import pytest

from eigencheck.authoring import Answer, Case
from eigencheck.diagnosis.observations import observations
from eigencheck.tasks.case import Outcome, Trial

TABLES = [np.random.default_rng(n).uniform(0.1, 1, (n, 3)) for n in (4, 5, 7)]


def said(*changes):
    """What is said of the tables after each change. One change is made to all of them."""
    trials = [
        Trial(Case((table,), table), Outcome(change(table)))
        for table, change in zip(TABLES, changes * 3, strict=False)
    ]
    [found] = observations(Answer(), trials, ["X"])
    return found


@pytest.mark.parametrize(
    ("change", "says"),
    [
        (lambda A: 3 * A, "is 3 times the right one"),
        (lambda A: A - 2, "is the right one plus -2"),
        (lambda A: A / len(A), "divided by m, where m is the number of rows of `X`"),
        (lambda A: A / A.sum(), "has the right proportions, but the wrong scale"),
        (lambda A: (A - A.min()) / np.ptp(A), "shifted and rescaled"),
        (lambda A: np.maximum(A, 0.4), "never allowed to go below 0.4"),
        (lambda A: A.round(2), "rounded to 2 decimals"),
        (np.square, "is the square of the right one"),
        (lambda A: A / A.sum(axis=1, keepdims=True), "within each row"),
        (lambda A: A - A.mean(axis=0), "some amount added to each column"),
        (lambda A: np.vstack([A[:-1], A[0]]), "wrong only in its last row"),
        (np.transpose, "is transposed"),
        (lambda A: A[0], "has shape (3,) in the example below, but it should have shape (4, 3)"),
        (lambda A: (A, A[0]), "asks for only the first one"),
    ],
)
def test_a_relation_is_found_and_its_figure_stays_out_of_the_message(change, says):
    found = said(change)
    assert says in found.with_figures
    assert not any(digit in found.sentence for digit in "023456789")


def test_a_relation_that_holds_for_one_case_is_not_reported():
    assert said(np.negative, np.cos, np.cos).relation is None
