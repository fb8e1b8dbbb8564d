"""The checks of ex9_in_practice."""

import functools

import numpy as np
from near_misses import grows_by, near, unchanged
from pca_answers import Directions
from pca_inputs import cloud, table_shape, table_that_needs_sorting

from eigencheck.authoring import PARTLY, Answer, Broken, ByProperty, EitherSign, Task, between

MIN_TRUST, NEIGHBOURS = 0.93, 10


def units(rng, d):
    return rng.permutation(np.resize([100, 0.1, 1, 10], d))


def table_and_k(rng, size, every=False):
    """The correlations' eigenvalues lie well apart, so that each component is determined."""
    if size == 0 and not every:
        X, k = table_that_needs_sorting(rng)
        return (X * units(rng, X.shape[1])).round(2), k
    n, d = table_shape(rng, size)
    while True:
        X = (cloud(rng, n, d).X * units(rng, d)).round(2)
        spectrum = np.linalg.eigvalsh(np.corrcoef(X.T))
        k = d if every else int(rng.integers(1 + (size < 0.5), d))
        if np.diff(spectrum, prepend=0).min() > 0.05:
            return X, k


loadings = Task(
    id="ex9_in_practice.loadings",
    points=3,
    inputs=table_and_k,
    edges={"k = d": functools.partial(table_and_k, every=True)},
    answer=EitherSign(atol=1e-4),
    cases=12,
    variables=Directions(),
    hints=[
        "A loading is a plain correlation between two lists of n numbers: a column of the table, "
        "and a column of scores. Get the scores first.",
        "A fitted PCA's components_ are directions of length 1, in rows. They are in proportion "
        "to the loadings, but they are not correlations.",
        "If you scale the components instead of computing correlations, check the divisors: "
        "scikit-learn's scaler divides by n, and its PCA by n - 1.",
    ],
)


@loadings.holds
def ignores_the_units(f, X, k):
    """Changing the unit of one column should leave every correlation unchanged."""
    other_units = X * np.append(100, np.ones(X.shape[1] - 1))
    return unchanged(abs(f(other_units, k)), abs(f(X, k)), "Check that each column is standardised")


@loadings.holds
def all_the_components_explain_a_column(f, X, k):
    """With all d components, the squares in each row should add up to 1."""
    seen = "one of your rows gives {got}. Check how you scale the components"
    return near((f(X, X.shape[1]) ** 2).sum(axis=1), 1, seen)


@loadings.clue
def columns_are_perpendicular(f, X, k):
    """The scores are uncorrelated, so two columns of loadings should be perpendicular."""
    L = f(X, X.shape[1])
    if not near((L**2).sum(axis=1), 1):
        return True  # the scale is at fault, which another check says
    return near(np.triu(L.T @ L, 1), 0, "yours are not. Look for a rotation, or a wrong axis")


def old_and_new_rows(rng, size, one=False):
    if size == 0 and not one:
        X_train, k = table_that_needs_sorting(rng)
    else:
        n, d = table_shape(rng, size)
        X_train, k = cloud(rng, n, d).X, int(rng.integers(1, d))
    d = X_train.shape[1]
    count = 1 if one else d + int(rng.integers(1, 4))
    X_new = X_train.mean(axis=0) + rng.uniform(2, 5, d) + rng.normal(0, 4, (count, d))
    return X_train, X_new.round(1), k


outlier_scores = Task(
    id="ex9_in_practice.outlier_scores",
    points=3,
    inputs=old_and_new_rows,
    answer=Answer(rtol=1e-4),
    edges={"a single new row": functools.partial(old_and_new_rows, one=True)},
    cases=12,
    needs=[f"ex3_pca.{name}" for name in ("covariance", "pca_eig", "pca_svd", "project")]
    + ["ex3_pca.reconstruct", "ex4_denoising.denoise"],
    variables=Directions(),
    hints=[
        "The training rows define what is usual. The new rows must not affect the mean or the "
        "components.",
        "A fitted PCA takes rows to scores, and has a second method that takes scores back to "
        "rows. What is lost when you apply one and then the other?",
    ],
)


@outlier_scores.holds
def judges_each_row_alone(f, X_train, X_new, k):
    """Leaving out one new row should not change another row's score."""
    cause = "So something is fitted on the new rows, or scaled by them"
    return unchanged(f(X_train, X_new[1:], k), f(X_train, X_new, k)[1:], cause)


@outlier_scores.holds
def ignores_the_kept_components(f, X_train, X_new, k):
    """Moving a row along the first component should not change its score."""
    first = np.linalg.svd(X_train - X_train.mean(axis=0))[2][0]
    cause = "So your score is not just the part of the row that the components miss"
    return unchanged(f(X_train, X_new + 5 * first, k), f(X_train, X_new, k), cause)


@outlier_scores.clue
def is_zero_on_the_components(f, X_train, X_new, k):
    """A row that lies along the first component is rebuilt exactly, so it should score 0."""
    mean = X_train.mean(axis=0)
    rows = mean + np.outer([4, -6, 9], np.linalg.svd(X_train - mean)[2][0])
    cause = "Check that you measure what the components miss, from the training mean"
    return near(f(X_train, np.vstack([rows, X_new]), k)[:3], 0, "yours scores {got}. " + cause)


@outlier_scores.clue
def is_a_squared_distance(f, X_train, X_new, k):
    """Doubling both tables should make each score four times as large."""
    return grows_by(4, f(2 * X_train, 2 * X_new, k).sum() / f(X_train, X_new, k).sum())


def labelled_split(rng, size):
    """Four overlapping classes. The test rows have drifted, so whatever is fitted on them shows."""
    n, m, d = 60, between(40, 70, size), between(5, 6, size)
    y = rng.permutation(n + m) % 4
    X = rng.normal(size=(n + m, d)) + 0.9 * rng.normal(size=(4, d))[y]
    X += rng.normal(size=(n + m, 1)) * rng.choice([-1.2, 1.2], d)
    X[n:] += (4 * rng.normal(size=(m, 1)) + 1) * np.eye(d)[rng.integers(d)]
    X[n:] += 1.5 * rng.normal(size=(m, 1)) * rng.normal(size=d)
    X = ((X + rng.uniform(5, 9, d)) * units(rng, d)).round(4)
    return X[:n], y[:n], X[n:], 2 if size < 0.5 else 3


pipeline_predictions = Task(
    id="ex9_in_practice.pipeline_predictions",
    points=3,
    inputs=labelled_split,
    cases=4,
    needs=["ex3_pca.covariance", "ex3_pca.pca_eig", "ex3_pca.pca_svd", "ex3_pca.project"],
    variables=Directions(),
    hints=[
        "Three things are fitted here, and each of them only on the training rows. The test rows "
        "pass through what was fitted.",
        "scikit-learn can chain the three steps into one model, with a single fit and a single "
        "predict. Then no step can see the test rows by accident.",
    ],
)


@pipeline_predictions.holds
def learns_nothing_from_test_rows(f, X_train, y_train, X_test, k):
    """A row's label should not depend on the other test rows."""
    half = len(X_test) // 2
    parts = [f(X_train, y_train, rows, k) for rows in (X_test[:9], X_test[9:half], X_test[half:])]
    changed = np.sum(np.concatenate(parts) != f(X_train, y_train, X_test, k))
    return not changed or Broken(
        f"{changed} of yours change when the test rows come in three parts. So something is "
        "fitted on the test rows: check the scaler and the PCA"
    )


@pipeline_predictions.holds
def ignores_the_units_of_the_columns(f, X_train, y_train, X_test, k):
    """Changing the unit of one column should change no label."""
    # A power of two changes no digit, so a close vote stays as it is.
    units = np.where(np.arange(X_train.shape[1]) == X_train.std(axis=0).argmin(), 4096, 1)
    before, after = (f(X_train * u, y_train, X_test * u, k) for u in (1, units))
    changed = np.sum(before != after)
    return not changed or Broken(
        f"{changed} of yours change. Check that each column is standardised"
    )


@pipeline_predictions.clue
def asks_five_neighbours(f, X_train, y_train, X_test, k):
    """For rows on one line, each label should be the commonest among the 5 nearest rows."""
    # Scaling, fitting again and the number of components change no neighbours on a line.
    places = np.random.default_rng(0).normal(size=len(y_train))
    rows = np.outer((places - places.mean()) / places.std(), np.ones(X_train.shape[1]))
    labels = (np.sin(5 * places) + np.random.default_rng(1).normal(size=len(places)) > 0).astype(
        int
    )
    ranked = labels[np.abs(places[:, None] - places).argsort(axis=1)]
    got = f(rows, labels, rows, 1)
    counts = [n for n in range(1, 31) if np.array_equal(got, ranked[:, :n].mean(axis=1) > 0.5)]
    if 5 in counts:
        return True
    if counts and counts[0] > 1:
        return Broken(f"yours are the commonest among {counts[0]}")
    if counts:
        return Broken(
            "yours follow the nearest row alone. Check the number and the weights of votes"
        )
    return Broken("yours are not. So look at your classifier, or at a step that scales each row")


@functools.cache
def wine():
    from sklearn.datasets import load_wine

    return load_wine().data


def wine_in_other_units(rng, size):
    """Shuffled and a little blurred, so that no map of it can be looked up."""
    X = rng.permutation(wine())[:, rng.permutation(13)]
    X = X + 0.02 * X.std(axis=0) * rng.normal(size=X.shape)
    return (X * rng.choice([1, 2, 10])).round(3), int(rng.integers(100))


def trust(table, Y):
    from sklearn.manifold import trustworthiness

    # Neither step changes anyone's neighbours, and a huge map cannot overflow after them.
    Y = (Y - Y[0]) / (np.abs(Y).max() or 1)
    return trustworthiness(table, Y, n_neighbors=NEIGHBOURS)


def z_scores(X):
    from scipy.stats import zscore

    return zscore(X)


def what_it_follows(Y, X):
    """Say whose neighbours a poor map keeps best."""
    Z = z_scores(X)
    first_scores = Z @ np.linalg.svd(Z, full_matrices=False)[2].T
    tables = {
        "the table as it was given": X,
        "the table with each row scaled": X / np.linalg.norm(X, axis=1, keepdims=True),
        "the logarithms of the table": np.log1p(np.abs(X)),
        "only the first two principal components": first_scores[:, :2],
        "the whitened scores": z_scores(first_scores),
    }
    best = max(tables, key=lambda name: trust(tables[name], Y))
    if trust(tables[best], Y) > max(0.9, trust(Z, Y) + 0.03):
        return f"It follows {best} more closely than the standardised table."
    return "Check t-SNE's settings: its perplexity, learning rate, metric and number of iterations."


def keeps_the_neighbours(Y, X, seed):
    reached = trust(z_scores(X), Y)
    return reached >= MIN_TRUST or (
        f"The map's trustworthiness is {reached:.3f}, but it should be at least {MIN_TRUST}. "
        + what_it_follows(Y, X)
    )


map_table = Task(
    id="ex9_in_practice.map_table",
    points=3,
    inputs=wine_in_other_units,
    answer=ByProperty(
        wanted=f"a 178 x 2 map with a trustworthiness of at least {MIN_TRUST}",
        check=keeps_the_neighbours,
    ),
    cases=1,
    seconds=30,
    needs=["ex3_pca.standardize"],
    hints=[
        "t-SNE sees nothing but the distances between rows. If the columns have different units, "
        "which column dominates those distances?",
        "scikit-learn's t-SNE is in its manifold module, and its defaults are good enough. It has "
        "no transform: it fits and maps in one call.",
    ],
)


def is_a_map(case, got):
    return (
        isinstance(got, np.ndarray)
        and got.shape == (len(case.args[0]), 2)
        and not np.iscomplexobj(got)
        and bool((np.abs(got) < 1e100).all())
    )


def is_flat(X, Y):
    """Whether Y is a linear function of X, as a projection is."""
    terms = np.column_stack([X, np.ones(len(X))])
    return np.allclose(terms @ np.linalg.lstsq(terms, Y, rcond=None)[0], Y, atol=1e-4 * Y.std())


@map_table.symptom("not-standardised")
def follows_the_raw_table(case, got):
    X = case.args[0]
    if not is_a_map(case, got) or is_flat(X, got):
        return False
    # A map that follows even the raw table poorly has a further fault.
    raw = trust(X, got)
    return raw > 0.97 or (raw > trust(z_scores(X), got) + 0.1 and PARTLY)


@map_table.symptom("projection-for-map")
def is_a_projection(case, got):
    return is_a_map(case, got) and bool(got.std(axis=0).all()) and is_flat(case.args[0], got)
