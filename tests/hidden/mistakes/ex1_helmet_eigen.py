"""Known mistakes in ex1_helmet_eigen."""

import numpy as np

from eigenlings.hidden import Hidden

hidden = Hidden("ex1_helmet_eigen")
right = hidden.reference


@hidden.mistake(
    "trace_and_determinant",
    "determinant-adds",
    "Your determinant adds the product of the off-diagonal entries. Correlation squeezes the "
    "cloud, so it has to make the determinant smaller.",
)
def determinant_adds(S):
    return np.trace(S), S[0, 0] * S[1, 1] + S[0, 1] ** 2
