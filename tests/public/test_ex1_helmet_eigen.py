"""The checks of ex1_helmet_eigen."""

import math

import numpy as np
from near_misses import Check, near
from pca_answers import Directions, Eigenvectors, is_matrix, same_columns
from rules import EIGEN, ROOTS, SCIKIT_LEARN, SVD

from eigencheck.authoring import Broken, Case, Task, between
from eigencheck.tasks.case import GENERAL, Args
from eigencheck.tasks.plain import Plain
from eigencheck.tasks.task import Family, Property

BY_HAND = (EIGEN, SVD, ROOTS, SCIKIT_LEARN)


def correlated(rng: np.random.Generator, size: float, equal: bool = False) -> Args:
    while True:
        a, d = rng.uniform(0.1, 10 + 90 * size, 2).round(1)
        d = a if equal else d
        b = round(rng.uniform(-0.95, 0.95) * np.sqrt(a * d), 1)
        if 0.01 * (a + d) <= abs(b) <= 0.95 * np.sqrt(a * d) and (a == d) == equal:
            return (np.array([[a, b], [b, d]]),)


def is_blurred(a: float, d: float) -> bool:
    """Whether the usual formulas give back neither entry exactly, as eigenvalues of diag(a, d).

    This uses only operations that every processor rounds alike.
    """
    squares = [(a + d) * (a + d) - 4 * (a * d), (a - d) * (a - d)]
    roots = {(a + d + sign * math.sqrt(square)) / 2 for square in squares for sign in (1, -1)}
    return roots.isdisjoint([a, d])


def diagonal(order: int) -> Family:
    """Diagonal matrices whose first entry minus the second has the sign `order`.

    The larger cases have decimal entries, which round-off changes on their way through a formula.
    """

    def build(rng: np.random.Generator, size: float) -> Args:
        while True:
            a, d = rng.integers(2, between(20, 100, size) + 1, 2).tolist()
            if size > 0.5:
                a, d = round(a / 10 + 0.01 * int(rng.integers(10)), 2), d / 10
            if order * (a - d) > 0.2 and (size <= 0.5 or is_blurred(a, d)):
                return (np.diag([a, d]).astype(float),)

    return build


def multiple_of_the_identity(rng: np.random.Generator, size: float) -> Args:
    while True:
        a, _ = rng.integers(2, 101, 2)
        S = np.diag([a, a]).astype(float)
        # np.linalg.det goes through logarithms. Its round-off alone could make the textbook
        # formula take the root of a negative number.
        if np.linalg.det(S) == S[0, 0] * S[1, 1]:
            return (S,)


SPECIAL = {
    "a diagonal matrix with the larger entry first": diagonal(1),
    "a diagonal matrix with the smaller entry first": diagonal(-1),
    "a multiple of the identity": multiple_of_the_identity,
    "correlated columns of equal variance": lambda rng, size: correlated(rng, size, equal=True),
}

trace_and_determinant = Task(
    id="ex1_helmet_eigen.trace_and_determinant",
    points=2,
    inputs=correlated,
    edges=SPECIAL,
    by_hand=BY_HAND,
    largest=[(2, 2)],
    hints=[
        "Both numbers come straight from the four entries. No decomposition is needed.",
        "The trace adds up the main diagonal. The determinant compares the products along the "
        "two diagonals.",
    ],
)


@trace_and_determinant.holds
def scales_like_a_length_and_an_area(f: Property, S: np.ndarray) -> Check:
    """Doubling S should double its trace and multiply its determinant by 4."""
    (trace, determinant), doubled = f(S), f(2 * S)
    return near(doubled[0], 2 * trace, "your trace becomes {got}, not {wanted}") and near(
        doubled[1], 4 * determinant, "your determinant becomes {got}, not {wanted}"
    )


@trace_and_determinant.holds
def satisfies_cayley_hamilton(f: Property, S: np.ndarray) -> Check:
    """S S - trace S + determinant I should be the zero matrix (the Cayley-Hamilton theorem)."""
    trace, determinant = f(S)
    return near(S @ S + determinant * np.eye(2), trace * S, "with yours, an entry has size {gap}")


eigenvalues_2x2 = Task(
    id="ex1_helmet_eigen.eigenvalues_2x2",
    points=3,
    inputs=correlated,
    edges=SPECIAL,
    by_hand=BY_HAND,
    needs=[trace_and_determinant.id],
    largest=[(2, 2)],
    hints=[
        "Write out the determinant of S - x I. What kind of equation in x do you get?",
        "It is a quadratic, and you have already computed its coefficients: the eigenvalues add "
        "up to the trace and multiply to the determinant.",
        "Solve it with the quadratic formula. The two roots lie equally far above and below half "
        "the trace, and the one above comes first.",
    ],
)


@eigenvalues_2x2.holds
def add_up_to_the_trace(f: Property, S: np.ndarray) -> Check:
    """The eigenvalues should add up to the trace."""
    return near(f(S).sum(), np.trace(S), "yours add up to {got} where the trace is {wanted}")


@eigenvalues_2x2.holds
def multiply_to_the_determinant(f: Property, S: np.ndarray) -> Check:
    """The product of the eigenvalues should be the determinant."""
    return near(f(S).prod(), np.linalg.det(S), "yours is {got} where the determinant is {wanted}")


@eigenvalues_2x2.holds
def enclose_the_diagonal(f: Property, S: np.ndarray) -> Check:
    """Both diagonal entries should lie between the second eigenvalue and the first."""
    larger, smaller = f(S)
    return (smaller <= S.diagonal().min() and S.diagonal().max() <= larger) or Broken(
        f"for {S[0, 0]:g} and {S[1, 1]:g} your first is {larger:.3g} and your second {smaller:.3g}"
    )


eigenvectors_2x2 = Task(
    id="ex1_helmet_eigen.eigenvectors_2x2",
    points=4,
    inputs=correlated,
    edges=SPECIAL,
    answer=Eigenvectors(),
    by_hand=BY_HAND,
    needs=[trace_and_determinant.id, eigenvalues_2x2.id],
    largest=[(2, 2)],
    variables=Directions(),
    hints=[
        "For an eigenvalue x, the eigenvector is a vector that S - x I maps to zero. Write out the "
        "first row of that equation.",
        "That row fixes the ratio of the vector's two entries. Scale the vector to length 1. The "
        "other eigenvector is at a right angle to it.",
        "When the off-diagonal entry is 0, that row can become 0 = 0, which tells you nothing. The "
        "eigenvectors are then the coordinate axes: decide which of them comes first.",
    ],
)


@eigenvectors_2x2.holds
def are_orthonormal(f: Property, S: np.ndarray) -> Check:
    """The columns should have length 1 and be perpendicular."""
    V = f(S)
    return near((V**2).sum(axis=0), 1, "one of yours has the squared length {got}") and near(
        V[:, 0] @ V[:, 1], 0, "their dot product is {got}"
    )


@eigenvectors_2x2.holds
def remove_the_correlation(f: Property, S: np.ndarray) -> Check:
    """Along the columns, the covariance should be 0 and the first variance the larger."""
    V = f(S)
    turned = V.T @ S @ V
    return near(turned[0, 1], 0, "along yours the covariance is {got}", 3e-4 * np.trace(S)) and (
        turned[0, 0] >= turned[1, 1] or Broken("along yours the second variance is the larger")
    )


@eigenvectors_2x2.symptom("not-normalised")
def right_directions_wrong_lengths(case: Case, got: Plain) -> bool:
    if not is_matrix(got, (2, 2)):
        return False
    lengths = np.linalg.norm(got, axis=0)
    return (
        lengths.min() > 0
        and np.abs(lengths - 1).max() > 1e-4
        and same_columns(got / lengths, case.expected)
    )


@eigenvectors_2x2.symptom("vectors-as-rows")
def mirror_image(case: Case, got: Plain) -> bool:
    # Transposing a rotation mirrors its columns. A reflection is its own transpose, and right.
    # With equal variances, the mirror image is also the columns swapped.
    return case.family == GENERAL and same_columns(got, case.expected * [[1], [-1]])


@eigenvectors_2x2.symptom("nan-for-diagonal")
def breaks_down_without_correlation(case: Case, got: Plain) -> bool:
    if case.args[0][0, 1] != 0 or not isinstance(got, np.ndarray):
        return False
    if not np.isfinite(got).all():
        return True
    return got.shape == (2, 2) and np.linalg.norm(got, axis=0).min() < 1e-6


@eigenvectors_2x2.symptom("eigenvalue-compared-exactly")
def swaps_the_axes_only_for_decimals(case: Case, got: Plain) -> bool:
    (S,) = case.args
    return S[0, 1] == 0 and bool((S % 1).any()) and same_columns(got, case.expected[:, ::-1])
