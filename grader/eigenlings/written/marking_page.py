"""Render the page on which one question is marked, offline or in the review app."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from markupsafe import Markup

from eigenlings.content.questions import Question
from eigenlings.intake.submission import WrittenAnswer
from eigenlings.marks.decisions import Decision
from eigenlings.marks.task_marks import TaskMark
from eigenlings.text import pages

TEMPLATE = Path(__file__).with_name("templates") / "marking.html"


@dataclass(frozen=True)
class AnswerCard:
    """One answer of a student or a group, with what has been decided about it."""

    number: int
    student: str  # or the group
    students: Sequence[str]
    answer: WrittenAnswer
    mark: TaskMark
    decisions: Sequence[Decision]  # the active decisions, which a new entry replaces
    opinions: Sequence[tuple[Decision, TaskMark]]  # the marks for this answer, with their points
    comment: str
    taken: Sequence[str]  # `MarkerRow.made` of each stored entry, so that a browser can drop it

    @property
    def is_conflict(self) -> bool:
        return len({mark.points for _, mark in self.opinions}) > 1

    @property
    def has_changed(self) -> bool:
        """Return whether the answer has changed since it was marked."""
        return not self.opinions and any(each.kind == "mark" for each in self.decisions)


def page_values(
    assignment: str, question: Question, cards: Sequence[AnswerCard], blank: int
) -> dict[str, Any]:
    """Return what the template needs. `blank` counts the students who gave no answer."""
    return {
        "assignment": assignment,
        "question": question,
        "cards": cards,
        "blank": blank,
        "students_text": _students_text,
        "authors_text": _authors_text,
    }


def marking_page(
    assignment: str, question: Question, cards: Sequence[AnswerCard], blank: int
) -> str:
    """Render the offline page, which saves its marks to a file."""
    values = page_values(assignment, question, cards, blank)
    return pages.render(TEMPLATE, layout="page.html", in_app=False, **values)


@functools.lru_cache(maxsize=4096)  # the app makes the page again after each mark
def _students_text(markdown: str) -> Markup:
    from eigenlings.text.rich_text import safe_html  # its libraries are slow to load

    return Markup(safe_html(markdown))


def _authors_text(markdown: str) -> Markup:
    from eigenlings.text.rich_text import trusted_html

    return Markup(f'<div class="rich-text">{trusted_html(markdown)}</div>')
