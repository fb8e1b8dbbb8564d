"""Decide whether the instructor must review a task before its automatic mark is final."""

from collections.abc import Mapping

from eigencheck.files.pack_record import PackRecord
from eigencheck.runtime.scoring import Score
from eigencheck.runtime.versions import differing, with_versions
from eigencheck.tasks.task import Task
from eigenlings.intake.submission import Submission
from eigenlings.judge.version_errors import feature_behind
from eigenlings.marks.results import Doubt


class Doubts:
    """Finds reasons to review a submission's tasks.

    `versions` holds the versions of Python and the libraries that grading uses.
    """

    def __init__(self, submission: Submission, versions: Mapping[str, str]) -> None:
        self._submission, self._versions = submission, versions

    def about(self, task: Task, score: Score, error: str) -> Doubt | None:
        """Return the first reason to review the task, or None.

        `error` is the text of an exception, or "". It must not come from a scored case.
        """
        verdict = score.verdict
        doubt = self.about_files(task, verdict.share) or _packages(score) or _stand_ins(task, score)
        if doubt or not (verdict.status in ("failed", "error") or error):
            return doubt
        return self.about_versions(task, error)

    def about_files(self, task: Task, share: float) -> Doubt | None:
        """Return the doubt from the first file question about the task's module, if any."""
        for question in self._submission.questions:
            # A task that has full marks without the data file cannot earn more with it.
            is_settled = question.kind == "data" and share == 1
            if task.module in question.modules and not is_settled:
                return Doubt(question.kind, question.reason)
        return None

    def about_versions(self, task: Task, error: str) -> Doubt | None:
        """Return a doubt if a version difference may have cost points.

        `error` is an exception's text, or "".
        """
        graders, record = self._versions, self._pack_record(task.module)
        own = record.versions if record else {}
        different = differing(graders, own)
        feature = feature_behind(error, graders)
        if feature and (feature.library in different or feature.library not in own):
            library = feature.library
            other = f"{library} {feature.release} accepts"
            if library in own:
                other = f"it was written for {library} {own[library]}"
            uses = f"The code seems to use {feature.description}"
            refuses = f"the grader's {library} {graders[library]} refuses"
            return Doubt("versions", f"{uses}, which {refuses}, but {other}.")
        if record and different and task.id in record.passed:
            reason = (
                f"The code passed the self-check with {with_versions(different, own)}, "
                f"but fails with the grader's {with_versions(different, graders)}."
            )
            return Doubt("versions", reason)
        return None

    def _pack_record(self, module: str) -> PackRecord | None:
        record, source = self._submission.pack_record, self._submission.sources.get(module)
        return record if record and source and record.is_about(module, source.text) else None


def _packages(score: Score) -> Doubt | None:
    fault = score.verdict.fault
    if not fault or fault.kind != "lacks":
        return None
    name = fault.name or "a package"
    reason = f"The code needs {name}, which is neither installed in the grader nor handed in."
    return Doubt("packages", reason)


def _stand_ins(task: Task, score: Score) -> Doubt | None:
    if not score.in_doubt:
        return None
    called = " and ".join(task_id.partition(".")[2] for task_id in score.in_doubt)
    reason = (
        f"{task.function} may be right, but that cannot be checked. It calls the student's wrong "
        f"{called} with extra arguments. The reference does not take those, so cannot stand in."
    )
    return Doubt("arguments", reason)
