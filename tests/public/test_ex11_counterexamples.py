"""The checks of ex11_counterexamples. Each measures what was built, and says what it reached."""

import functools

import numpy as np
from pca_answers import is_matrix
from pca_inputs import spectrum, with_zeros

from eigencheck.authoring import PARTLY, Answer, Broken, ByProperty, Case, Task, between


def axes_of(X):
    """The variances along the principal components, and the components as rows."""
    _, lengths, directions = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    return np.square(lengths) / (len(X) - 1), directions


def symptom(task, mistake, model=lambda case: case):
    """Declare a symptom as `shows(got, *args)`, for results that have the right shape.

    `model` gives a case whose `expected` has that shape.
    """

    def declare(shows):
        check = ByProperty(wanted=mistake, check=lambda *values: bool(shows(*values)))
        return task.symptom(mistake)(lambda case, got: check.accepts(model(case), got))

    return declare


def spectrum_and_n(rng, size, zeros=False, fewest=False):
    values = spectrum(rng, size / 2)
    values = with_zeros(rng, values) if zeros else values
    return values, len(values) + (1 if fewest else int(rng.integers(2, 4) + between(0, 40, size)))


def has_the_spectrum(X, eigenvalues, n):
    reached = axes_of(X)[0]
    worst = np.abs(reached - eigenvalues).argmax()
    return abs(reached[worst] - eigenvalues[worst]) <= 1e-6 * eigenvalues[0] or (
        f"Eigenvalue {worst + 1} of your table is {reached[worst]:.7g}, where "
        f"{eigenvalues[worst]:.7g} is needed."
    )


data_with_spectrum = Task(
    id="ex11_counterexamples.data_with_spectrum",
    points=3,
    inputs=spectrum_and_n,
    edges={
        "eigenvalues of zero": functools.partial(spectrum_and_n, zeros=True),
        "n = d + 1": functools.partial(spectrum_and_n, fewest=True),
    },
    answer=ByProperty(wanted="an n x d table with those eigenvalues", check=has_the_spectrum),
    cases=12,
    hints=[
        "The easiest covariance with given eigenvalues is a diagonal one. What must be true of the "
        "table's columns then?",
        "You need columns with mean 0 that are exactly uncorrelated. Random columns are only "
        "nearly uncorrelated, but you know a way to turn any table into one with uncorrelated "
        "columns.",
        "Once every column has variance 1, scale each column. A variance is proportional to the "
        "square of the scale factor.",
    ],
)


def reaches(X, values):
    return np.allclose(axes_of(X)[0], values, rtol=1e-4, atol=1e-6 * values[0])


@symptom(data_with_spectrum, "stretched-by-variance")
def has_the_squares(X, eigenvalues, n):
    return reaches(X, eigenvalues**2)


@symptom(data_with_spectrum, "divides-by-n")
def is_right_for_the_other_divisor(X, eigenvalues, n):
    return reaches(X, eigenvalues * n / (n - 1))


@symptom(data_with_spectrum, "unit-length-for-unit-variance")
def is_short_of_the_divisor(X, eigenvalues, n):
    return reaches(X, eigenvalues / (n - 1))


@symptom(data_with_spectrum, "not-centred")
def is_right_about_the_origin(X, eigenvalues, n):
    about_origin = np.linalg.svd(X, compute_uv=False) ** 2 / (n - 1)
    return np.allclose(about_origin, eigenvalues, rtol=1e-4, atol=1e-6 * eigenvalues[0])


@symptom(data_with_spectrum, "columns-correlated")
def is_right_on_the_diagonal_alone(X, eigenvalues, n):
    spreads = (np.allclose(X.var(axis=0, ddof=lost), eigenvalues, rtol=1e-4) for lost in (0, 1))
    return any(spreads) and not reaches(X, X.var(axis=0, ddof=1))


@data_with_spectrum.symptom("only-near-the-spectrum")
def scatters_around_the_spectrum(case, got):
    others = [
        shows
        for name, shows in data_with_spectrum.symptoms.items()
        if name != "only-near-the-spectrum"
    ]
    if not is_matrix(got, case.expected.shape) or any(shows(case, got) for shows in others):
        return False
    wanted = case.args[0]
    ratios = (axes_of(got)[0] / wanted)[wanted > 0]
    return bool(0.1 < ratios[0] < 6 and np.ptp(ratios) > 1e-4) and PARTLY


@data_with_spectrum.clue
def has_the_right_powers(f, eigenvalues, n):
    """Multiplying the eigenvalues by 100 should multiply the table's variance by 100 too."""
    before, after = (f(size * eigenvalues, 60).var(axis=0).sum() for size in (1, 100))
    if after > 1000 * before:
        return Broken("yours grows far more. Check that you stretch by the root of a variance")
    return after > 10 * before or Broken("yours grows far less. Check how you stretch the columns")


@data_with_spectrum.clue
def does_not_shrink_with_n(f, eigenvalues, n):
    """The total variance should be the sum of the eigenvalues, however many rows there are."""
    few, many = (f(eigenvalues, rows).var(axis=0).sum() for rows in (40, 400))
    return 1 / 3 < few / many < 3 or Broken("yours changes with n. Check the divisor of a variance")


def table_and_column(rng, size):
    """Correlated columns. In large tables, column j has a 500th of the widest one's spread."""
    n, d = between(6, 30, size), between(3, 6, size)
    shared = rng.permutation(np.linspace(-1, 1, n))[:, None]
    X = shared * rng.choice([-1, 1], d) + rng.normal(0, 0.2, (n, d))
    spreads = rng.permutation(np.geomspace(0.1, 50, d))
    X = (X / X.std(axis=0) + rng.uniform(3, 9, d)) * spreads
    order = spreads.argsort()
    return X.round(3), int(order[0] if size > 0.5 else rng.choice(order[:-1]))


def crowns(factors, X, j):
    if factors.min() <= 0:
        return "A factor is zero or negative, but a change of units needs a positive one."
    entry = abs(axes_of(X * (factors / factors.max()))[1][0, j])
    return entry >= 0.99 or f"Entry j of PC1 is {entry:.4f} in size, where 0.99 is needed."


units_that_crown = Task(
    id="ex11_counterexamples.units_that_crown",
    points=2,
    inputs=table_and_column,
    answer=ByProperty(
        wanted="d positive factors that make entry j of PC1 at least 0.99 in size", check=crowns
    ),
    cases=12,
    hints=[
        "PC1 follows whichever column has by far the largest variance. A change of units can give "
        "any column the largest variance.",
        "No moderate factor is enough for every table, since column j may start with a much "
        "smaller spread than the others. Measure the columns' spreads, and choose the factors from "
        "them.",
    ],
)


@symptom(units_that_crown, "factor-not-positive")
def wipes_out_columns(factors, X, j):
    return factors.min() <= 0


@symptom(units_that_crown, "only-standardises")
def gives_equal_spreads(factors, X, j):
    spreads = factors * X.std(axis=0)
    return factors.min() > 0 and np.allclose(spreads, spreads[0], rtol=1e-4, atol=0)


@symptom(units_that_crown, "ignores-the-spreads")
def stretches_column_j_alone(factors, X, j):
    others = np.delete(factors, j)
    return factors[j] > others[0] > 0 and np.allclose(others, others[0], rtol=1e-4, atol=0)


def long_cloud(rng, size):
    """Far from the origin along PC1, which runs near one coordinate axis or another."""
    n, d = between(6, 400, size**2), between(2, 4, size)
    X = rng.normal(size=(n, d)) * (0.05 if 0.6 < size < 0.95 else 1)
    X[:, rng.integers(d)] = 8 * rng.permutation(np.linspace(-1, 1, n))
    X = X @ (np.eye(d) + 0.2 * rng.normal(size=(d, d)))
    X += 400 * axes_of(X)[1][0]
    scale = 300 if size == 1 else 1e-4 if 0.4 < size < 0.8 else rng.choice([0.1, 1, 10])
    return (X.round(2) * scale,)


def degrees_between(first, second):
    cosine = abs(first @ second) / (np.linalg.norm(first) * np.linalg.norm(second))
    return np.degrees(np.arccos(min(cosine, 1)))


def turns(row, X):
    angle = degrees_between(axes_of(X)[1][0], axes_of(np.vstack([X, row]))[1][0])
    return angle >= 60 or f"Your row turns PC1 by {angle:.1f} degrees, where 60 are needed."


outlier_that_turns = Task(
    id="ex11_counterexamples.outlier_that_turns",
    points=3,
    inputs=long_cloud,
    answer=ByProperty(wanted="a row that turns PC1 by at least 60 degrees", check=turns),
    cases=12,
    hints=[
        "Variance counts squared distances, so one row can outweigh all the others. In which "
        "direction from the mean would that row have to lie?",
        "The row has to add more variance than PC1 has, although it is one row among n + 1. So its "
        "distance must grow with the table's spread, and with its number of rows.",
    ],
)


@symptom(outlier_that_turns, "not-far-enough")
def is_across_but_near(row, X):
    return degrees_between(row - X.mean(axis=0), axes_of(X)[1][0]) > 60


@symptom(outlier_that_turns, "along-pc1")
def is_in_line(row, X):
    return degrees_between(row - X.mean(axis=0), axes_of(X)[1][0]) < 60


def even_count(rng, size):
    return (2 * (between(200, 400, size) + int(rng.integers(60))),)


def best_threshold(scores, y):
    """The share of the rows that the best cut gets right. It cannot part equal scores."""
    order = scores.argsort()
    lead = np.cumsum(2 * y[order] - 1)
    gaps = np.diff(scores[order], append=np.inf) > 1e-9 * np.ptp(scores)
    return 0.5 + np.abs(lead[gaps]).max() / len(y)


def figures_of(X, y):
    """PC1's share of the variance, and how well a threshold does on PC1 and on PC2."""
    variances, directions = axes_of(X)
    scores = (X - X.mean(axis=0)) @ directions.T
    share = variances[0] / variances.sum() if variances[0] else 0
    # Round-off is no second direction.
    second = best_threshold(scores[:, 1], y) if variances[1] > 1e-24 * variances[0] else 0.5
    return share, best_threshold(scores[:, 0], y), second


def is_balanced(y):
    return np.isin(y, [0, 1]).all() and 2 * y.sum() == len(y)


def hides_the_classes(data, n):
    if not is_balanced(data[1]):
        return "The labels are not half 0 and half 1."
    share, first, second = figures_of(*data)
    if share < 0.9:
        return f"PC1 holds {share:.1%} of the variance, where 90% is needed."
    if first > 0.65:
        return f"A threshold on PC1 is right for {first:.1%} of the rows, where 65% is the limit."
    return second >= 0.95 or (
        f"The best threshold on PC2 is right for {second:.1%} of the rows, where 95% is needed."
    )


classes_that_pc1_misses = Task(
    id="ex11_counterexamples.classes_that_pc1_misses",
    points=3,
    inputs=even_count,
    answer=ByProperty(
        wanted="(X, y), with 90% of the variance along PC1 and the classes apart along PC2",
        check=hides_the_classes,
    ),
    cases=4,
    hints=[
        "PCA never sees y. Give the data a great deal of variance that is unrelated to the class, "
        "and a little that depends strongly on the class.",
        "The gap between the classes is variance too. It has to be large compared with each "
        "class's own spread in that direction, and small compared with the spread in the other "
        "direction.",
    ],
)


@symptom(classes_that_pc1_misses, "labels-not-balanced")
def has_other_labels(data, n):
    return not is_balanced(data[1])


@symptom(classes_that_pc1_misses, "pc1-separates")
def is_told_apart_by_pc1(data, n):
    return is_balanced(data[1]) and figures_of(*data)[1] > 0.65


@symptom(classes_that_pc1_misses, "pc1-too-weak")
def is_missed_by_a_weak_pc1(data, n):
    share, first, _ = figures_of(*data)
    return is_balanced(data[1]) and 0 < share < 0.9 and first <= 0.65


@symptom(classes_that_pc1_misses, "classes-overlap")
def is_told_apart_by_neither(data, n):
    share, first, second = figures_of(*data)
    return is_balanced(data[1]) and share >= 0.9 and first <= 0.65 and second < 0.95


def two_clusters(rng, size):
    """So far apart that no allowed factor brings a row within reach of the other cluster."""
    count, d = between(14, 25, size), between(2, 4, size)
    y = rng.permutation(np.repeat([0, 1], [count, count + 2]))
    X = rng.normal(size=(len(y), d)) * np.where(y, 1.5, 1)[:, None] + 1000 * y[:, None]
    factor = rng.uniform(0.2, 0.5) if 0.3 < size < 0.7 else rng.uniform(2, 10)
    return X.round(2), y, round(factor, 1)


def growth(changed, X, y):
    """How many times as large each cluster's spread has become."""
    return [
        np.sqrt(changed[y == c].var(axis=0).sum() / X[y == c].var(axis=0).sum()) for c in (0, 1)
    ]


def change_in_p(changed, rows):
    """Return the largest change in 2n x P. `rows` are the conditionals of the original table.

    No search is needed. Each new row gets the width that keeps its entropy to first order, and
    that is exact wherever the row has not changed.
    """
    from scipy.spatial.distance import cdist
    from scipy.special import softmax

    logs = np.log(rows + 1e-300)
    weights = rows * (logs - (rows * logs).sum(axis=1, keepdims=True))
    squares = cdist(changed, changed, "sqeuclidean")
    slopes = np.abs((weights * logs).sum(axis=1) / (weights * squares).sum(axis=1))
    gaps = softmax(-slopes[:, None] * squares - np.diag(np.full(len(rows), np.inf)), axis=1) - rows
    return np.nan_to_num(np.abs(gaps + gaps.T).max(), nan=np.inf)


def like_the_table(case):
    return Case(case.args, case.args[0], case.family)


class HiddenSpread(Answer):
    """`expected` holds the conditional probabilities of the original table."""

    def accepts(self, case, got):
        return is_matrix(got, case.args[0].shape) and not self.facts(case, got)

    def facts(self, case, got):
        X, y, factor = case.args
        if not is_matrix(got, X.shape):
            return []
        for cluster, reached, needed in zip((0, 1), growth(got, X, y), (1, factor), strict=True):
            if abs(reached / needed - 1) > 0.01:
                return [
                    f"Cluster {cluster}'s spread is multiplied by {reached:.3g}, not {needed:g}."
                ]
        with np.errstate(all="ignore"):
            change = change_in_p(got, case.expected)
        too_much = f"An entry of 2n x P changes by about {change:.1g}, but 0.002 is the limit."
        return [] if change <= 2e-3 else [too_much]

    def parts(self, case, got):
        X = case.args[0]
        return {"the result": (got, None if getattr(got, "shape", None) == X.shape else X)}

    def describe(self, case):
        return "X with the new spread and the old P"


same_p_other_spread = Task(
    id="ex11_counterexamples.same_p_other_spread",
    points=3,
    inputs=two_clusters,
    answer=HiddenSpread(),
    cases=6,
    hints=[
        "Every point has a sigma of its own, chosen to reach the perplexity. Which change to a "
        "point's distances can its sigma compensate for exactly?",
        "All the distances within cluster 1 have to change by the same factor, and the cluster "
        "has to stay far from the other.",
    ],
)


def grew(changed, X, y, by):
    return np.allclose(growth(changed, X, y), by, rtol=0.01)


@symptom(same_p_other_spread, "both-clusters-scaled", like_the_table)
def grew_twice(changed, X, y, factor):
    return grew(changed, X, y, [factor, factor])


@symptom(same_p_other_spread, "wrong-cluster", like_the_table)
def grew_the_other(changed, X, y, factor):
    return grew(changed, X, y, [factor, 1])


@symptom(same_p_other_spread, "factor-for-variance", like_the_table)
def grew_by_the_root(changed, X, y, factor):
    return grew(changed, X, y, [1, np.sqrt(factor)])


@symptom(same_p_other_spread, "neighbours-changed", like_the_table)
def grew_rightly(changed, X, y, factor):
    return grew(changed, X, y, [1, factor])
