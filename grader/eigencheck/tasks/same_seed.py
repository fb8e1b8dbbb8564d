"""Check that a function's randomness comes from its seed, and from nowhere else."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from eigencheck.tasks.answer import Answer
from eigencheck.tasks.case import Args
from eigencheck.tasks.plain import Plain

SEED_IGNORED = "seed-ignored"


@dataclass(frozen=True)
class SameSeed:
    """A family of edge cases for a task whose last argument is a random seed.

    The function is called twice with one seed and once with another. `inputs` builds one call's
    arguments. The results are only compared with each other, so keep the inputs small.
    """

    inputs: Callable[[np.random.Generator, float], Args]

    def __call__(self, rng: np.random.Generator, size: float) -> Args:
        return self.inputs(rng, size)

    def calls(self, args: Args) -> list[Args]:
        return [args, args, (*args[:-1], args[-1] + 1)]

    def complaint(self, values: Sequence[Plain]) -> str | None:
        """Return a message if the results of `calls` show a wrong use of the seed, or else None."""
        first, again, other = values
        if not Answer().same(again, first):
            return (
                "Two calls with the same seed give different results, so nobody can repeat your "
                "run. Every random number has to come from a generator that was given the seed."
            )
        undefined = isinstance(first, np.ndarray) and not np.isfinite(first).any()
        if Answer().same(other, first) and not undefined:
            return (
                "Another seed gives exactly the same result, so the seed is not used. The random "
                "numbers have to come from a generator that was given the seed."
            )
        return None
