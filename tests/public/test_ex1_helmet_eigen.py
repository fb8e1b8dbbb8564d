"""The checks of ex1_helmet_eigen."""

import numpy as np
from rules import EIGEN, ROOTS, SCIKIT_LEARN, SVD

from eigencheck.case import Args
from eigencheck.task import Property, Task

BY_HAND = (EIGEN, SVD, ROOTS, SCIKIT_LEARN)


def correlated(rng: np.random.Generator, size: float) -> Args:
    while True:
        a, d = rng.uniform(0.1, 10 + 90 * size, 2).round(1)
        b = round(rng.uniform(-0.95, 0.95) * np.sqrt(a * d), 1)
        if 0.01 * (a + d) <= abs(b) <= 0.95 * np.sqrt(a * d):
            return (np.array([[a, b], [b, d]]),)


trace_and_determinant = Task(
    id="ex1_helmet_eigen.trace_and_determinant",
    points=2,
    inputs=correlated,
    by_hand=BY_HAND,
    largest=[(2, 2)],
    hints=[
        "Both numbers come straight from the four entries. No decomposition is needed.",
        "The trace adds up the main diagonal. The determinant compares the products along the "
        "two diagonals.",
    ],
)


@trace_and_determinant.holds
def scales_like_a_length_and_an_area(f: Property, S: np.ndarray) -> bool:
    """Doubling S doubles its trace and quadruples its determinant."""
    return np.allclose(f(2 * S), f(S) * [2, 4])
