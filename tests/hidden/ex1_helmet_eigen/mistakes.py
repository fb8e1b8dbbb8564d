"""Known mistakes in ex1_helmet_eigen."""

import numpy as np

import ex1_helmet_eigen as right
from eigencheck.authoring import Hidden, step, ways

hidden = Hidden()
hidden.minor("pair-swapped", "smaller-first", "eigenvalue-compared-exactly")
hidden.observed(
    "one-root-only", "columns-swapped", "entries-swapped", "vectors-as-rows", "same-vector-at-tie"
)


def either_side(middle, distance):
    return np.array([middle + distance, middle - distance])


def turned_by(angle):
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def unit_columns(V):
    return V / np.linalg.norm(V, axis=0)


def from_first_row(S):
    """One solution of the first row of (S - x I) v = 0 for each eigenvalue, as columns."""
    return np.array([[S[0, 1], x - S[0, 0]] for x in right.eigenvalues_2x2(S)]).T


@hidden.steps(
    determinant_adds="Your determinant adds the product of the off-diagonal entries. Subtract it: "
    "correlation makes the determinant smaller.",
    determinant_ignores_covariance="Your determinant is the product of the diagonal alone. That "
    "holds only for uncorrelated columns: the determinant also depends on the off-diagonal "
    "entries.",
    covariance_not_squared="Your determinant does not multiply the two off-diagonal entries "
    "together. Each of its terms is a product of two entries, as an area is a product of two "
    "lengths.",
    determinant_reversed="Your determinant has the wrong sign: the two products are subtracted in "
    "the wrong order. A covariance matrix never has a negative determinant.",
    pair_swapped="Your two numbers are in the wrong order. The trace comes first.",
    trace_of_all_entries="Your trace adds up all four entries. The trace is the total variance, "
    "and only the main diagonal holds variances.",
    trace_multiplies="Your trace multiplies the diagonal entries. The trace is the total variance, "
    "so it is a sum.",
    trace_halved="Your trace is the mean of the diagonal entries. The trace is their total.",
)
def trace_and_determinant(S):
    (a, b), (_, d) = S
    trace = step(
        a + d, trace_of_all_entries=S.sum(), trace_multiplies=a * d, trace_halved=(a + d) / 2
    )
    crossed = step(b * b, determinant_ignores_covariance=0, covariance_not_squared=ways(b, 2 * b))
    determinant = step(
        a * d - crossed, determinant_adds=a * d + crossed, determinant_reversed=crossed - a * d
    )
    return step((trace, determinant), pair_swapped=(determinant, trace))


@hidden.steps(
    smaller_first="Your smaller eigenvalue comes first. The first component is the one with the "
    "most variance.",
    not_halved="Your eigenvalues are twice too large: they add up to twice the trace. Look at the "
    "denominator of the quadratic formula.",
    halves_one_term="Only one of the quadratic formula's two terms is halved. The denominator "
    "divides both the trace and the square root.",
    discriminant_loses_4="Your eigenvalues add up to the trace, but do not multiply to the "
    "determinant. Under the square root, the factor 4 between the two terms is missing or has "
    "become a 2.",
    discriminant_adds="Under the square root you add the determinant's term, which makes one "
    "eigenvalue negative. A variance cannot be negative: check the signs in the quadratic formula.",
    no_square_root="You use the discriminant itself where the quadratic formula takes its square "
    "root.",
    trace_sign="Your eigenvalues add up to minus the trace. In the characteristic equation the "
    "trace comes with a minus sign, and the quadratic formula negates that coefficient once more.",
    diagonal_entries="You return the diagonal entries. They are the eigenvalues only when the "
    "columns are uncorrelated. Otherwise some direction between the coordinate axes has more "
    "variance than either column.",
    determinant_adds="Your eigenvalues come from a determinant that adds the product of the "
    "off-diagonal entries. Correlation has to make the determinant smaller, and push the "
    "eigenvalues apart.",
    standard_deviations="You return the square roots of the eigenvalues. Those are the standard "
    "deviations along the axes; the eigenvalues are the variances.",
    same_root_twice="You return the same root twice. The two roots of a quadratic differ in the "
    "sign before the square root.",
    one_root_only="You return only one eigenvalue. The task asks for both.",
    repeated_root_once="When the two eigenvalues are equal, you return only one. A 2x2 matrix has "
    "two, one for each axis, even if they coincide.",
    diagonal_unsorted="For a diagonal matrix you return the entries in their original order. They "
    "are the eigenvalues, but the larger still has to come first.",
)
def eigenvalues_2x2(S):
    (a, b), (_, d) = S
    trace = a + d
    det = step(a * d - b * b, determinant_adds=a * d + b * b)
    discriminant = step(
        trace**2 - 4 * det,
        discriminant_loses_4=ways(
            trace**2 - det, trace**2 - 2 * det, (a - d) ** 2 + b * b, 2 * trace**2 - 4 * det
        ),
        discriminant_adds=trace**2 + 4 * det,
    )
    gap = step(
        np.sqrt(discriminant),
        no_square_root=discriminant,
        determinant_adds=ways(
            np.sqrt(max((a - d) ** 2 - 4 * b * b, 0)),
            np.sqrt(abs((a - d) ** 2 - 4 * b * b)),
            np.emath.sqrt((a - d) ** 2 - 4 * b * b),
        ),
    )
    middle = step(trace, trace_sign=-trace)
    roots = step(
        either_side(middle, gap) / 2,
        not_halved=either_side(middle, gap),
        halves_one_term=ways(either_side(middle, gap / 2), either_side(middle / 2, gap)),
        diagonal_entries=ways(np.sort([a, d])[::-1], np.array([a, d])),
        diagonal_unsorted=either_side(middle, gap) / 2 if b else np.array([a, d]),
    )
    values = step(
        roots, standard_deviations=np.sqrt(roots), repeated_root_once=roots[: len(set(roots))]
    )
    return step(
        values,
        smaller_first=values[::-1],
        same_root_twice=ways(values[[0, 0]], values[[-1, -1]]),
        one_root_only=values[0],
    )


@hidden.steps(
    vectors_as_rows="Your columns are the mirror image of the true axes. That happens when the "
    "eigenvectors are stored as rows instead of columns, and also when a sign is wrong in solving "
    "for them. Check that S stretches your first column without turning it.",
    not_normalised="The length of your columns is not 1. Each has to be scaled by its own length, "
    "or projecting on it would stretch the data.",
    rows_normalised="You scale each row to length 1, which changes the directions of the "
    "eigenvectors. The eigenvectors are the columns, so lengths are measured down the columns.",
    columns_swapped="Your columns are eigenvectors, but in the wrong order: the first belongs to "
    "the smaller eigenvalue. Column 0 is the direction of most variance.",
    entries_swapped="Within each of your columns, the two entries have changed places. Substitute "
    "a column into the first row of (S - x I) v = 0 to see which entry is which.",
    angle_not_halved="Your axes are turned twice as far as they should be. The arctangent of the "
    "matrix's entries gives double the angle of the first axis.",
    angle_loses_2="Your angle counts the covariance once. It appears in the matrix twice, and both "
    "entries affect the angle of the axes.",
    angle_quadrant="Your columns come in the wrong order whenever the second diagonal entry is the "
    "larger. A plain arctangent of a ratio cannot distinguish the long axis from the short one: "
    "check which of your columns has the larger variance.",
    same_vector_twice="Both of your columns lie along the first axis. The second belongs to the "
    "smaller eigenvalue, and is perpendicular to the first.",
    second_not_perpendicular="Your first column is right, but the second is only its reflection. "
    "To turn a vector by a right angle, its entries change places and one of them changes sign.",
    signs_dropped="Your entries have the right sizes, but have lost their signs. A whole column "
    "may change sign; one entry by itself may not.",
    nan_for_diagonal="With an off-diagonal entry of 0, your formula divides by zero or gives the "
    "zero vector, which has no direction. Handle uncorrelated columns as a separate case: in which "
    "direction is such a cloud of points stretched?",
    diagonal_order="For a diagonal matrix you correctly return the coordinate axes, but not always "
    "in the right order. The axis with the larger diagonal entry comes first.",
    same_vector_at_tie="When the eigenvalues are equal, you return the same vector twice. Every "
    "direction is then an eigenvector, but the two columns still have to be perpendicular.",
)
def eigenvectors_2x2(S):
    (a, b), (_, d) = S
    V = right.eigenvectors_2x2(S)
    if b:
        V = step(
            V,
            not_normalised=ways(from_first_row(S), from_first_row(S) / b, V / np.sqrt(2)),
            rows_normalised=ways(
                unit_columns(from_first_row(S).T).T,
                unit_columns(from_first_row(S[::-1, ::-1])[::-1].T).T,
            ),
            angle_not_halved=ways(
                turned_by(np.arctan2(2 * b, a - d)), turned_by(np.arctan(2 * b / (a - d)))
            ),
            angle_loses_2=ways(
                turned_by(np.arctan2(b, a - d) / 2), turned_by(np.arctan2(b, a - d))
            ),
            angle_quadrant=turned_by(np.arctan(2 * b / (a - d)) / 2),
        )
    else:
        V = step(
            V,
            nan_for_diagonal=ways(
                unit_columns(from_first_row(S)),
                from_first_row(S) / (np.linalg.norm(from_first_row(S), axis=0) + 1e-12),
                unit_columns(from_first_row(S) / b),
            ),
            diagonal_order=ways(np.eye(2), np.eye(2)[::-1], V[:, ::-1]),
            same_vector_at_tie=ways(V[:, [0, int(a != d)]], V[:, [int(a == d), 1]]),
        )
    V = step(
        V,
        columns_swapped=V[:, ::-1],
        entries_swapped=V[::-1],
        same_vector_twice=V[:, [0, 0]],
        second_not_perpendicular=ways(np.c_[V[:, 0], V[::-1, 0]], V[:, [0, 0]] * [[1, 1], [1, -1]]),
        signs_dropped=np.abs(V),
    )
    return step(V, vectors_as_rows=ways(V.T, V * [[1], [-1]]))


@hidden.mistake(
    "eigenvectors_2x2",
    "eigenvalue-compared-exactly",
    "For a diagonal matrix, your columns are right if the entries are whole numbers, but swapped "
    "for some decimal entries. A computed eigenvalue has round-off, so it need not be exactly "
    "equal to an entry. Compare the two diagonal entries with each other instead.",
)
def asks_which_entry_is_the_eigenvalue(S):
    if S[0, 1] != 0:
        return right.eigenvectors_2x2(S)
    return np.eye(2) if right.eigenvalues_2x2(S)[0] == S[0, 0] else np.eye(2)[::-1]
