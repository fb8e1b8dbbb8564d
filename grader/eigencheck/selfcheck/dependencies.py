"""Find the top-level statements that a student's function depends on."""

import functools
import warnings
from collections.abc import Iterable, Sequence

from eigencheck.runtime.statements import Statement, split


@functools.lru_cache(maxsize=1024)
def statements_in(text: str) -> Sequence[Statement]:
    with warnings.catch_warnings(action="ignore"):  # running the code shows them
        return split(text, "<student>")


def names_needed(names: Iterable[str], statements: Sequence[Statement]) -> set[str]:
    """Return `names`, and all the names that their definitions use, directly or indirectly."""
    needed, waiting = set[str](), set(names)
    while waiting:
        needed |= waiting
        waiting = {name for each in statements if each.binds & waiting for name in each.uses}
        waiting -= needed
    return needed
