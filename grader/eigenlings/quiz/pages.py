"""Build a quiz for each student, and render the quiz sheets and the answer key."""

import hashlib
import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from eigenlings.container.open_judge import AnyJudge
from eigenlings.intake.submission import Submission
from eigenlings.marks.results import Result
from eigenlings.quiz.code_questions import CodeQuiz, code_quiz
from eigenlings.quiz.paper_questions import PaperQuestions, PaperQuiz
from eigenlings.text.pages import render
from eigenlings.text.rich_text import trusted_html

_TEMPLATE = Path(__file__).with_name("templates") / "quiz.html"


@dataclass(frozen=True)
class Sitter:
    """A student who takes the quiz, with the student's graded submission."""

    label: str
    name: str
    submission: Submission | None
    result: Result | None


@dataclass(frozen=True)
class Quiz:
    label: str
    name: str
    code: CodeQuiz | None
    paper: list[PaperQuiz]

    @property
    def check(self) -> str:
        """Return a short id that is printed on both the sheet and its answer key, to pair them."""
        code = self.code and (self.code.excerpt, self.code.variables, self.code.change)
        return hashlib.sha256(ascii([code, self.paper]).encode()).hexdigest()[:4].upper()


def quiz_for(sitter: Sitter, judge: AnyJudge, paper: PaperQuestions, seed: str) -> Quiz:
    """Build a student's quiz. It depends only on the seed and on that student's work."""
    code, rng = None, random.Random(f"{seed} {sitter.label}")
    if sitter.submission and sitter.result:
        code = code_quiz(judge, sitter.submission, sitter.result, rng)
    return Quiz(sitter.label, sitter.name, code, list(paper.draw(1 if code else 2, rng)))


def quiz_page(assignment_name: str, quizzes: Sequence[Quiz], is_key: bool) -> str:
    return render(
        _TEMPLATE,
        assignment=assignment_name,
        quizzes=quizzes,
        is_key=is_key,
        markdown=lambda text: Markup(trusted_html(text)),
    )
