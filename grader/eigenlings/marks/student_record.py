"""Gather the facts and decisions that are needed to compute one student's mark."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

from eigenlings.marks.attempts import Attempt, counted_attempt
from eigenlings.marks.decisions import Decision, last_of
from eigenlings.marks.results import Result
from eigenlings.marks.reviews import ReviewItem


@dataclass(frozen=True)
class PlatformMark:
    """A mark or excusal that was entered on a platform, and did not come from the kit."""

    platform: str  # the display name, such as "Canvas"
    row: str
    value: float | None  # None for an excusal
    out_of: float | None
    decimals: int = 2  # the number of decimal places to which the platform rounds


@dataclass(frozen=True)
class PlugInPenalty:
    """The penalty that an nbgrader course's late plug-in computed for one student.

    `points` is the deduction. `earned` and `days` are the points and days late that it is based on.
    """

    earned: float | None = None
    days: float | None = None
    points: float = 0


@dataclass(frozen=True)
class StudentRecord:
    student: str
    attempts: Sequence[Attempt] = ()
    decisions: Sequence[Decision] = ()  # the active decisions, oldest first
    result: Result | None = None  # the result of the graded attempt
    # Earlier results of the same work, with the same seed, limits and curriculum.
    earlier_results: Sequence[Result] = ()
    # None if unknown, as when an earlier assignment's lateness is under review.
    slip_days_left: float | None = 0
    platform_marks: Sequence[PlatformMark] = ()
    # Review items about edited output files, and about the student's identity.
    other_reviews: Sequence[ReviewItem] = ()
    # If an nbgrader course has a late plug-in, its penalty is used instead of the late policy.
    plug_in: PlugInPenalty | None = None

    @functools.cached_property
    def attempt(self) -> Attempt | None:
        return counted_attempt(self.attempts, self.decisions)

    def decided(self, *subject: str) -> Decision | None:
        return last_of(self.decisions, *subject)

    def answer_to(self, key: str) -> str | None:
        """Return the instructor's choice for the review item with this key, or None."""
        decision = self.decided("answer", key)
        return decision.choice if decision else None

    @property
    def is_excused(self) -> bool:
        if total := self.decided("total"):
            return total.kind == "excusal"
        return any(mark.value is None for mark in self.platform_marks)

    @property
    def is_removed(self) -> bool:
        """Return whether the instructor removed the student, who has submitted nothing since."""
        removal = self.decided("attempt")
        if not (removal and removal.kind == "removal" and removal.basis):
            return False
        return all(each.number <= removal.basis.last_attempt for each in self.attempts)
