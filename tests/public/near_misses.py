"""Compare values in a property, and recognise a result that is rounded or guarded."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from eigencheck.authoring import Broken, Case, shaped_like
from eigencheck.tasks.plain import Plain

ROUNDED_OR_GUARDED = "rounded-or-guarded"

# What a property returns.
Check = bool | Broken


def near(
    got: ArrayLike,
    wanted: ArrayLike,
    seen: str = "yours is off by up to {gap}",
    within: float | None = None,
) -> Check:
    """Return True if the values agree, and else `seen` with the figures of the worst entry.

    `seen` may use {got}, {wanted} and {gap}. The usual tolerance is wider than any task's own, so
    that no property fails what grading would pass.
    """
    got, wanted = np.broadcast_arrays(got, wanted)
    gaps = np.abs(got - wanted)
    if gaps.max() <= (within or 3e-4 * (1 + np.abs(wanted).max())):
        return True
    if not np.isfinite(gaps).all():
        return Broken("your result holds NaN or infinity")
    worst = gaps.argmax()
    mine, right = got.flat[worst], wanted.flat[worst]
    # Enough digits to tell the two apart, and to write thousands in full.
    least = 5 if max(abs(mine), abs(right)) >= 1000 else 3
    digits = next((n for n in range(least, 7) if f"{mine:.{n}g}" != f"{right:.{n}g}"), 7)
    return Broken(
        seen.format(got=f"{mine:.{digits}g}", wanted=f"{right:.{digits}g}", gap=f"{gaps.max():.2g}")
    )


def unchanged(after: ArrayLike, before: ArrayLike, cause: str = "", **options: float) -> Check:
    """Compare two results that should be equal. `cause` says where to look if they are not."""
    return near(after, before, f"yours changes by up to {{gap}}. {cause}".rstrip(". "), **options)


def grows_by(wanted: float, factor: float) -> Check:
    """Check by what factor a result grows when its data is doubled, and say what that shows."""
    causes = {
        1: "Look for a step that rescales the data or the result",
        wanted**0.5: "Look for an extra root, a missing square, or a division by a spread",
        wanted**2: "Look for an extra square, or a missing root",
    }
    cause = next((text for value, text in causes.items() if near(factor, value)), "")
    seen = f"yours grows by the factor {{got}}. {cause}".rstrip(". ")
    return not np.isfinite(factor) or near(factor, wanted, seen)


def cut_at(bar: float, count_of: Callable[[np.ndarray], np.ndarray], falling: np.ndarray) -> Check:
    """Check that a count takes the values above `bar`, and else say where it stops."""
    count = count_of(falling)
    if count == np.sum(falling > bar) or count not in range(len(falling) + 1):
        return True
    if count in (0, len(falling)):
        return Broken(f"you count {'all' if count else 'none'} of them. Check your comparison")
    return Broken(f"yours stops at about {falling[int(count)]:.2g}. Check what you compare with")


def is_nearly_right(case: Case, got: Plain) -> bool:
    array = shaped_like(got, case.expected)
    # The absolute part is what rounding to three decimals can do.
    return array is not None and np.allclose(array, case.expected, rtol=1e-3, atol=5.1e-4)
