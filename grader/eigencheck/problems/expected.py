"""Hold the right answer to one blank, and the answers that known mistakes give."""

from dataclasses import dataclass, field
from typing import Any

from eigencheck.problems.blanks import Blank


@dataclass(frozen=True)
class Expected:
    # The right value from each solution method. The values differ only if they are computed from a
    # student's earlier wrong answer.
    routes: list[Any]
    wrong: dict[str, Any] = field(default_factory=dict)  # by the mistake's name

    @property
    def right(self) -> Any:
        return self.routes[0]

    def mistakes_in(self, blank: Blank, value: Any) -> list[str]:
        return [name for name, wrong in self.wrong.items() if blank.shows_mistake(value, wrong)]
