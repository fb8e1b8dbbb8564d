"""Write a short supervised quiz on each student's code, and an answer key for the marker."""

import contextlib
import random
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from eigencheck.runtime.threads import cores
from eigenlings.atomic import write_atomically
from eigenlings.container.open_judge import open_judge
from eigenlings.errors import UsageError
from eigenlings.grading.held import held_assignment
from eigenlings.grading.judging import seed_of
from eigenlings.grading.markbook import Markbook
from eigenlings.grading.output_folder import open_ledger
from eigenlings.quiz.pages import Quiz, Sitter, quiz_for, quiz_page
from eigenlings.quiz.paper_questions import PaperQuestions
from eigenlings.students import AmbiguousName
from eigenlings.text.printable import counted, listed, one_line

SHEETS, KEY = "quiz/sheets.html", "quiz/key.html"


def write_quiz(
    path: Path, names: Sequence[str] = (), sample: int | None = None, sitting: int = 1
) -> Iterator[str]:
    """Write the quiz for an output folder, and yield the messages for the instructor."""
    with contextlib.closing(open_ledger(path)) as ledger:
        book = Markbook(path, ledger, held_assignment(path, ledger))
        seed = seed_of(path, ledger, book.assignment)
        labels = _chosen(book, names, sample, random.Random(f"{seed} {sitting}"))
        quizzes = _quizzes(book, labels, seed, sitting)
    if not (useful := [quiz for quiz in quizzes if quiz.code or quiz.paper]):
        raise UsageError(
            "there is nothing to ask: no student has a short function that passed and has an "
            "example in its docstring, and the modules have no pen-and-paper problem"
        )
    write_atomically(path / SHEETS, quiz_page(book.assignment.name, useful, is_key=False))
    write_atomically(path / KEY, quiz_page(book.assignment.name, useful, is_key=True))
    yield f"Print {path / SHEETS}: {counted(len(useful), 'page')}, one for each student."
    yield f"The marker's key is {path / KEY}"
    if without := [quiz.label for quiz in quizzes if not quiz.code]:
        instead = "They get only problems." if len(useful) == len(quizzes) else "They get no page."
        yield one_line(f"No short function that passed was found for {listed(without)}. {instead}")


def _chosen(
    book: Markbook, names: Sequence[str], sample: int | None, rng: random.Random
) -> list[str]:
    """Return the students in `names`, plus a random sample of the others.

    If neither `names` nor `sample` is given, return every student who has submitted.
    """
    named = set()
    for name in names:
        try:
            found = book.facts.class_list.find(name.strip())
        except AmbiguousName as error:
            raise UsageError(f"{error}; give the student's label") from None
        if not found:
            raise UsageError(f"there is no student {name!r} in {book.path}; see its grades.csv")
        named |= {student.label for student in found}
    others = [label for label in book.labels if label not in named and book.work_of(label)]
    if names or sample:
        others = rng.sample(others, min(sample or 0, len(others)))
    chosen = named | set(others)
    return [label for label in book.labels if label in chosen]


def _quizzes(book: Markbook, labels: list[str], seed: int, sitting: int) -> list[Quiz]:
    paper = PaperQuestions(book.assignment)
    private = [book.path, *map(Path, book.course.private if book.course else [])]

    def quiz(label: str) -> Quiz:
        submission, result = book.submission_of(book.work_of(label)), book.record_of(label).result
        sitter = Sitter(label, book.students[label].name, submission, result)
        return quiz_for(sitter, judge, paper, f"{seed} {sitting}")

    jobs = max(min(cores(), len(labels)), 1)
    with (
        open_judge(book.assignment, seed, private, jobs) as judge,
        ThreadPoolExecutor(jobs) as pool,
    ):
        try:
            return list(pool.map(quiz, labels))
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            judge.interrupt()
            raise
