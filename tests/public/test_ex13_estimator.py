"""The public tests of ex13. Grading also runs hidden tests of the same rules, on other tables."""

import numpy as np
import pytest
from hypothesis import given, settings
from known_tables import as_array, assert_close, assert_close_up_to_sign, table, tables
from rules import SCIKIT_LEARN

from ex13_estimator import PCA

pytestmark = pytest.mark.by_hand(SCIKIT_LEARN)
some_tables = settings(max_examples=20)


def fitted(known, whiten=False):
    model = PCA(known.k, whiten=whiten)
    model.fit(known.X.copy())
    return model


@pytest.fixture
def known():
    return table()


@pytest.mark.points(0.5)
@pytest.mark.hints(
    "`PCA(2).fit(X).transform(X)` calls `transform` on whatever `fit` returns.",
    "Inside a method, the model itself is called `self`.",
)
def test_fit_returns_the_model(known):
    """fit returns the model itself, so that calls can be chained."""
    model = PCA(2)
    assert model.fit(known.X) is model


@pytest.mark.hints(
    "Store each result on `self`, under the name with the underscore at its end.",
    "Centre the table first. Keep only the k largest variances, largest first.",
    "A variance is a squared singular value of the centred table, divided by n - 1.",
)
@pytest.mark.parametrize("whiten", [False, True])
@some_tables
@given(drawn=tables())
def test_mean_and_variances(drawn, whiten):
    """mean_ and explained_variance_ are those of the training table, whitened or not."""
    model = fitted(drawn, whiten)
    assert_close(model.mean_, drawn.mean)
    assert_close(model.explained_variance_, drawn.variances)


@pytest.mark.hints(
    "Here a component is a row, so `components_` is k x d.",
    "An eigen routine gives directions as columns. An SVD gives them as rows.",
    "Whitening belongs in `transform`. The rows keep their length of 1.",
)
@pytest.mark.parametrize("whiten", [False, True])
@some_tables
@given(drawn=tables())
def test_components_are_rows(drawn, whiten):
    """components_ has the k leading directions as rows of unit length."""
    components = as_array(fitted(drawn, whiten).components_, drawn.axes.shape)
    assert_close_up_to_sign(components.T, drawn.axes.T)


@pytest.mark.hints(
    "New rows are centred on the mean of the training table, not on their own mean.",
    "A score is the dot product of a centred row with a component.",
)
@some_tables
@given(drawn=tables())
def test_transform_of_new_rows(drawn):
    """transform projects new rows with what fit learned."""
    assert_close_up_to_sign(fitted(drawn).transform(drawn.new_rows), drawn.new_scores)


@pytest.mark.hints(
    "Whitened scores of the training table have the variance 1.",
    "Divide by a standard deviation, not by a variance. Take it from `fit`, not from the new rows.",
)
@some_tables
@given(drawn=tables())
def test_whitening(drawn):
    """With whiten, each score is divided by its standard deviation in the training table."""
    scores = fitted(drawn, whiten=True).transform(drawn.new_rows)
    assert_close_up_to_sign(scores, drawn.new_scores / np.sqrt(drawn.variances))


@pytest.mark.hints(
    "Undo the steps of `transform`, in reverse order.",
    "Restore the mean last. If the model whitens, restore the standard deviations first.",
)
@pytest.mark.parametrize("whiten", [False, True])
@some_tables
@given(drawn=tables())
def test_inverse_transform(drawn, whiten):
    """inverse_transform rebuilds a row from its scores, in the original units."""
    model = fitted(drawn, whiten)
    rebuilt = model.inverse_transform(model.transform(drawn.new_rows))
    assert_close(rebuilt, drawn.rows_with(drawn.new_scores))


@pytest.mark.points(0.5)
@pytest.mark.hints(
    "It does two things that you have already written.",
    "Call your own methods through `self`, so that the model is fitted afterwards.",
)
@pytest.mark.parametrize("whiten", [False, True])
def test_fit_transform(known, whiten):
    """fit_transform fits the model, and gives the scores that transform then gives."""
    model = PCA(2, whiten=whiten)
    scores = as_array(model.fit_transform(known.X.copy()), (6, 2))
    assert_close(model.transform(known.X), scores)


@pytest.mark.hints(
    "What a model learns belongs on `self`, not on the class or in a global variable.",
    "`fit` sets every attribute each time that it is called. `transform` sets none.",
)
def test_a_model_remembers_only_its_last_fit(known):
    """A second fit replaces the first. Other models and calls of transform change nothing."""
    other = table(seed=1)
    alone = as_array(fitted(known).transform(known.new_rows.copy()), (2, 2))
    assert np.abs(alone).max() > 0
    model = fitted(other)
    model.fit(known.X.copy())
    fitted(other, whiten=True)
    model.transform(other.X.copy())
    assert_close_up_to_sign(model.transform(known.new_rows), alone)


@pytest.mark.points(0.5)
@pytest.mark.hints(
    "Either sign of a component is right, but the scores have to use the same one.",
    "If you flip a sign, flip it in `components_`, and compute the scores from that.",
)
def test_scores_have_the_signs_of_the_components(known):
    """A row that lies one unit along a component has the score 1 on it, and not -1."""
    model = fitted(known)
    along_each = as_array(model.mean_, (3,)) + as_array(model.components_, (2, 3))
    assert_close(model.transform(along_each), np.eye(2))
