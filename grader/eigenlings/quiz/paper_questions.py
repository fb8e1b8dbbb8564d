"""Draw a pen-and-paper problem for a quiz, with numbers that no handout has."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from eigencheck.problems.declaration import Problem
from eigenlings.content.assignment import Assignment
from eigenlings.content.problem_key import stored_key
from eigenlings.content.problem_versions import Version, blaming, fresh_version
from eigenlings.content.problems import offered_problems

_TRIES = 50


@dataclass(frozen=True)
class PaperBlank:
    asks: str
    form: str
    answer: str


@dataclass(frozen=True)
class PaperQuiz:
    title: str
    text: str  # Markdown
    blanks: list[PaperBlank]


class PaperQuestions:
    def __init__(self, assignment: Assignment) -> None:
        self._curriculum = assignment.curriculum
        offered = [p for module in assignment.modules for p in offered_problems(assignment, module)]
        self._problems = [problem for problem in offered if problem.quiz_blanks]
        given = key.given if (key := stored_key(assignment)) else {}
        self._handed_out = {
            Version(problem, each).text
            for problem in self._problems
            for each in given.get(problem.id, {}).values()
        }

    def draw(self, count: int, rng: random.Random) -> Iterator[PaperQuiz]:
        """Yield `count` different problems, or as many as the assignment has."""
        for problem in rng.sample(self._problems, min(count, len(self._problems))):
            with blaming(self._curriculum, problem):
                version = self._unseen(problem, np.random.default_rng(rng.getrandbits(64)))
            blanks = [
                PaperBlank(blank.asks, blank.form, blank.show(version.expected[name].right))
                for name, blank in list(problem.blanks.items())[: problem.quiz_blanks]
            ]
            yield PaperQuiz(problem.title, version.text, blanks)

    def _unseen(self, problem: Problem, rng: np.random.Generator) -> Version:
        """Return a version of the problem that no student was given.

        If none is found in `_TRIES` attempts, return the last version drawn.
        """
        for _ in range(_TRIES):
            if (version := fresh_version(problem, rng)).text not in self._handed_out:
                break
        return version
