"""Make each student's feedback page and result file from the markbook."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from eigenlings import layout
from eigenlings.content.problems import problem_label, scored_problems
from eigenlings.grading.markbook import Markbook
from eigenlings.ledger.output_files import View
from eigenlings.marks.decisions import token
from eigenlings.marks.final import FinalMark
from eigenlings.marks.results import Result
from eigenlings.reports.feedback import feedback_page, shared_mark


def feedback_name(student: str) -> str:
    return f"feedback/{student}.html"


def result_name(student: str) -> str:
    return f"results/{student}.json"


def feedback_for(book: Markbook, marks: Sequence[FinalMark]) -> str:
    """Render one student's page, or the shared page of these members of a group."""
    student = marks[0].student
    mark = marks[0] if len(marks) == 1 else shared_mark(book.students[student].group or "", marks)
    submission = book.submission_of(book.work_of(student))
    return feedback_page(mark, book.policy, submission, book.assignment.name, task_titles(book))


def task_titles(book: Markbook) -> dict[str, str]:
    """Return the title that students see for each scored problem ("Problem ..."), by task id."""
    curriculum, problems = book.assignment.curriculum, scored_problems(book.assignment)
    return {each.id: f"Problem {problem_label(curriculum, each)}" for each in problems}


def students_files(book: Markbook, marks: Mapping[str, FinalMark]) -> Iterator[View]:
    """Yield a `View` for the feedback page and the result file of each non-absent student."""
    common = token(kit_digest(), book.assignment.name, book.policy.questions, book.policy.late)
    results = []
    for student, mark in marks.items():
        if mark.status != "absent":
            work = book.work_of(student)
            inputs = token(common, work and (work.attempt.reading.number, work.files), mark)
            yield View(
                feedback_name(student), inputs, functools.partial(feedback_for, book, [mark])
            )
            result = functools.partial(_result_file, mark)
            results.append(View(result_name(student), inputs, result))
    # The forks take the views in turn. If the two kinds alternated, one fork would get every page.
    yield from results


def _result_file(mark: FinalMark) -> str:
    result = mark.result or Result(mark.student, "graded", 0, mark.max_points, [])
    return replace(result, student=mark.student, final=mark.summary).to_json()


@functools.cache
def kit_digest() -> str:
    """Return a digest of the kit's files, so that an upgrade rebuilds every page."""
    patterns = ("*.py", "*.html", "*.css", "*.js")
    paths = sorted(path for pattern in patterns for path in layout.PACKAGE.rglob(pattern))
    bundled = layout.PACKAGE / "bundled"
    return token([path.read_bytes() for path in paths if not path.is_relative_to(bundled)])
