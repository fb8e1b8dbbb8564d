"""Grade submissions.

The judge holds the reference and the cases, and never imports student code.
"""

import contextlib
import functools
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from eigencheck.runtime.dialogue import Context
from eigencheck.runtime.libraries import parts_to_warm, without_pandas
from eigencheck.runtime.runner import Runner
from eigencheck.runtime.versions import installed_versions
from eigencheck.tasks.case import Args
from eigenlings.content.assignment import Assignment
from eigenlings.content.library_versions import grader_versions
from eigenlings.content.problem_key import key_path
from eigenlings.errors import KitError
from eigenlings.intake.submission import Submission
from eigenlings.judge import text_calls
from eigenlings.judge.case_bank import SecretExam
from eigenlings.judge.connection import MachineTrouble
from eigenlings.judge.course_files import CourseFiles
from eigenlings.judge.digest import course_digest, fingerprint
from eigenlings.judge.problem_marker import ProblemMarker
from eigenlings.judge.stand_ins import Reference
from eigenlings.judge.submission_marking import Marking
from eigenlings.judge.trusted_checks import TrustedChecks
from eigenlings.judge.workers import NoSandbox, Workers
from eigenlings.marks.results import Result

__all__ = ["Judge", "NoSandbox", "for_own_code"]


class Judge:
    """Grades submissions, as a context manager. Workers cannot read the paths in `private`."""

    def __init__(self, assignment: Assignment, seed: int, private: Iterable[Path] = ()) -> None:
        self.assignment = assignment
        self._curriculum = assignment.curriculum
        self._seed, self._private = seed, [*private, *filter(None, [key_path(assignment)])]
        self._reference, self._course_files = Reference(self._curriculum), CourseFiles(assignment)
        self.trusted_checks = TrustedChecks(assignment, seed, self.runner)

    def __enter__(self) -> "Judge":
        likely = self._to_warm(map(self._curriculum.solution_text, self.assignment.modules))
        with contextlib.ExitStack() as cleanup:
            self._workers = cleanup.enter_context(Workers(self.assignment, self._private, likely))
            cleanup.callback(self.trusted_checks.close)
            # The fork server starts while the rest is prepared.
            self._digest = course_digest(self.assignment, self._seed)
            with without_pandas():
                self._exam = SecretExam(self.assignment, self._seed)
                self._outline = self._curriculum.outline()
                self._problems = ProblemMarker(self.assignment)
            self._workers.confine()
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    def draw_cases(self) -> None:
        """Draw every task's scored cases now, so that forks of this process share them."""
        self._exam.draw_all()

    def interrupt(self) -> None:
        """Kill every worker. Calls of `grade` that are still running raise KitError."""
        self._workers.interrupt()
        self.trusted_checks.close()

    def grade(self, submission: Submission, earlier: Result | None = None) -> Result:
        """Grade a submission, or return `earlier` if nothing has changed. This is thread-safe."""
        current = fingerprint(self._digest, submission)
        if earlier and earlier.fingerprint == current:
            return earlier
        if submission.review_reason:
            return self._unread(submission)
        try:
            return self._workers.run_with_retries(
                functools.partial(self._mark, submission, current)
            )
        except MachineTrouble as trouble:
            fix = "Grade again on a less busy machine, or run `grade` with fewer --jobs."
            reason = f"It could not be graded, because {trouble}. {fix}"
            return self._unread(replace(submission, review_reason=reason))

    def _mark(self, submission: Submission, current: str) -> Result:
        with self.runner(submission) as runner:
            marking = Marking(submission, self.assignment, runner, self._exam, self.trusted_checks)
            result = marking.result()
        self._workers.refuse_if_interrupted()
        result = self._problems.added_to(result, submission.problem_sheets)
        repeatable = not runner.unrepeatable and all(t.status != "timeout" for t in result.tasks)
        return replace(
            result,
            fingerprint=current if repeatable else None,
            confinement=self._workers.confinement,
            versions=installed_versions(["eigenlings"]) | grader_versions(self._curriculum),
        )

    def texts_from(
        self, submission: Submission, function: str, calls: Sequence[Args], seconds: float
    ) -> list[str | None]:
        """Call the submission's `function` (MODULE.NAME) with each argument tuple in `calls`.

        Return one string for each call, or None if the call failed or did not return a string.
        """

        def call() -> list[str | None]:
            with self.runner(submission) as runner:
                return text_calls.texts_from(runner, function, calls, seconds)

        try:
            texts = self._workers.run_with_retries(call)
        except MachineTrouble as trouble:
            raise KitError(f"no code could be run ({trouble}); try a less busy machine") from None
        self._workers.refuse_if_interrupted()
        return texts

    def runner(self, submission: Submission) -> "contextlib.closing[Runner]":
        """Return a runner that calls the submission's functions in workers."""
        context = Context(submission.sources, submission.data, self._outline, self._reference)
        context, limits = self._course_files.added_to(context), self.assignment.limits
        libraries = self._to_warm(source.text for source in context.sources.values())
        connect = functools.partial(self._workers.connect, libraries)
        runner = Runner(connect, context, limits.time_factor, limits.submission_seconds)
        return contextlib.closing(runner)

    def _to_warm(self, texts: Iterable[str]) -> list[str]:
        libraries = self._curriculum.libraries
        return parts_to_warm(texts, {name: library.warm for name, library in libraries.items()})

    def _unread(self, submission: Submission) -> Result:
        code_points = sum(map(self.assignment.points_of, self.assignment.tasks))
        return Result(
            student=submission.student,
            status="needs_review",
            points=None,
            max_points=round(code_points + self._problems.max_points, 4),
            tasks=[],
            reason=submission.review_reason,
            notes=submission.notes,
            sandbox=self.assignment.sandbox,
        )


def for_own_code(assignment: Assignment) -> Assignment:
    """Return the assignment to use for grading trusted code, such as the solutions.

    If this machine has no sandbox, the returned assignment has the sandbox switched off.
    """
    try:
        with Judge(assignment, seed=0) as judge:
            return judge.assignment
    except NoSandbox:
        return replace(assignment, sandbox=False)
