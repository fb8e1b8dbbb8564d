"""Compare a measured value with a figure, to the digits in which that is printed."""

import re
from decimal import Decimal

import numpy as np

# A number that is no part of a name such as PC1.
FIGURE = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?(?:e-?\d+)?")


def agrees(figure, value):
    last_place = 10.0 ** Decimal(figure).as_tuple().exponent
    return abs(float(figure) - value) <= 0.5 * last_place * (1 + 1e-9)


def assert_printed_as(values, text):
    figures, values = FIGURE.findall(text), np.ravel(values)
    assert len(figures) == len(values)
    assert all(map(agrees, figures, values)), f"measured {values}, not {text}"
