"""Define a review item: a question that the instructor must answer before a mark is final."""

from collections.abc import Iterable
from dataclasses import dataclass

from eigenlings.marks.decisions import Decision, token

# Every kind of review item. `resolve` uses this list to distinguish a valid kind that has no open
# items from a typo.
KINDS = (
    *("files", "conflict", "overlooked", "unreadable", "unread", "ungraded", "data"),
    *("packages", "versions", "arguments", "tests", "problems", "id", "key"),
    *("late", "slip", "penalty", "changed", "modules", "rubric", "markers", "attempt"),
    *("gradebook", "sheet", "row", "bad-row", "student", "upgrade", "earlier", "deleted"),
)


@dataclass(frozen=True)
class Choice:
    word: str
    effect: str  # what it does, as in "counts the work as on time"
    decisions: tuple[Decision, ...] = ()


@dataclass(frozen=True)
class NumberChoice:
    """The option to resolve a review item by typing a number, such as points or days late.

    The typed number is stored in the `value` field of `decision`.
    """

    effect: str  # as in "gives that many points"
    decision: Decision


@dataclass(frozen=True)
class ReviewItem:
    kind: str
    student: str
    # Identifies the question between runs. A group's members share it, so one answer is enough.
    key: str
    reason: str
    choices: tuple[Choice, ...]
    number: NumberChoice | None = None
    tasks: tuple[str, ...] = ()  # the tasks whose points are in doubt

    @property
    def id(self) -> str:
        return "r" + token(self.kind, self.key)[1:8]

    @property
    def effects(self) -> list[str]:
        """Say what each choice does."""
        effects = [f"`{choice.word}` {choice.effect}" for choice in self.choices]
        return [*effects, f"a number {self.number.effect}"] if self.number else effects

    @property
    def explanation(self) -> str:
        """Say what is unclear, and what each choice does."""
        return f"{self.reason} Choices: {'; '.join(self.effects)}."


def by_kind(items: Iterable[ReviewItem]) -> dict[str, list[ReviewItem]]:
    kinds: dict[str, list[ReviewItem]] = {}
    for item in items:
        kinds.setdefault(item.kind, []).append(item)
    return kinds


def answer(student: str, key: str, word: str, effect: str, *decisions: Decision) -> Choice:
    """Build a choice that stores `decisions`, and then records `word` as the item's answer.

    `key` is the key of the review item. `effect` describes the choice to the instructor.
    """
    return Choice(word, effect, (*decisions, Decision("answer", student, key, choice=word)))


def withdrawal(*decisions: Decision) -> Decision:
    return Decision("withdrawal", decisions[0].student, ends=tuple(each.id for each in decisions))
