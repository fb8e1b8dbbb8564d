"""Compute the partial credit for recognised mistakes, in both the self-check and grading."""

import math
from collections.abc import Collection, Mapping

MINOR = "minor"


def credit_for(
    mistakes: Collection[str], minor: Collection[str], credit: Mapping[str, float]
) -> float:
    """Return the share of a task's points that is earned if `mistakes` are the only errors.

    The shares of several mistakes are multiplied. An entry for a mistake's id in `credit` overrides
    the general entry for minor mistakes.
    """
    for_minor = credit.get(MINOR, 0)
    shares = [credit.get(mistake, for_minor if mistake in minor else 0) for mistake in mistakes]
    return math.prod(shares) if shares else 0
