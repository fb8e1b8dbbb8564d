"""Mark one submission: score it on secret cases, then find failures that are safe to show."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from eigencheck.diagnosis.explain import describe
from eigencheck.diagnosis.verdict import CHANGED_ARGUMENTS, Verdict, points_earned
from eigencheck.files.code_file import DEFINES
from eigencheck.runtime.cells import place_of, with_places
from eigencheck.runtime.checked import Checked
from eigencheck.runtime.examples import Shown, show
from eigencheck.runtime.runner import Runner
from eigencheck.runtime.scoring import Score, Scorer
from eigencheck.tasks.case import Fault, Trial
from eigencheck.tasks.display import show_arguments, show_value
from eigencheck.tasks.task import Task
from eigenlings.content.assignment import Assignment
from eigenlings.content.library_versions import grader_versions
from eigenlings.intake.submission import Submission
from eigenlings.judge.case_bank import SecretExam
from eigenlings.judge.doubts import Doubts
from eigenlings.judge.trusted_checks import TrustedChecks
from eigenlings.marks.results import Doubt, Example, Result, TaskResult
from eigenlings.text.printable import listed

_OUT_OF_TIME = "Not fully checked: the whole submission had used up its time limit."


class Marking:
    def __init__(
        self,
        submission: Submission,
        assignment: Assignment,
        runner: Runner,
        exam: SecretExam,
        checks: TrustedChecks,
    ) -> None:
        self._submission, self._assignment = submission, assignment
        self._runner, self._exam, self._checks = runner, exam, checks
        self._scorer = Scorer(exam, runner, secret=True)
        self._versions = grader_versions(assignment.curriculum)
        self._doubts = Doubts(submission, self._versions)
        self._unparsed: dict[str, str] = {}

    def result(self) -> Result:
        # These notes quote the student's text, so collect them before the worker gets a scored
        # case.
        notes = [*self._submission.notes, *self._load_notes()]
        self._unparsed = self._unparsed_definitions()
        if checked := self._checks.run(self._runner):
            self._runner.close()  # tests may have changed the modules
        scores = {task: self._score(task, checked.get(task)) for task in self._assignment.tasks}
        # Feedback examples are shown to the student, so they need a new worker that has not seen a
        # scored case.
        self._runner.close()
        tasks = [
            self._task_result(task, score)
            if task.has_cases
            else self._checked_result(task, score, checked.get(task, Checked("missing")))
            for task, score in scores.items()
        ]
        reason = _summary_of_doubts(tasks)
        return Result(
            student=self._submission.student,
            status="needs_review" if reason else "graded",
            points=None if reason else round(sum(task.points for task in tasks), 4),
            max_points=round(sum(task.max_points for task in tasks), 4),
            tasks=tasks,
            reason=reason,
            notes=notes,
            files={name: source.origin for name, source in self._submission.sources.items()},
            sandbox=self._assignment.sandbox,
        )

    def _load_notes(self) -> list[str]:
        sources = self._submission.sources
        for module in filter(sources.__contains__, self._assignment.modules):
            self._runner.load(module)
        notes = [
            f"{source.origin}, {place_of(source.text, fault.line)}: this top-level statement was "
            f"skipped, because it {with_places(source.text, describe(fault))}."
            for fault in self._runner.skipped
            if (source := sources.get(fault.module))
        ]
        return list(dict.fromkeys(notes))  # one file may serve several modules

    def _score(self, task: Task, checked: Checked | None) -> Score:
        score = Score(checked.verdict, self._runner.attempt(task)) if checked else None
        score = score or self._scorer.score(task)
        message = score.verdict.message
        if task.module not in self._submission.sources:
            asked = (q.reason for q in self._submission.questions if task.module in q.modules)
            message = next(asked, f"No file for {task.module} was handed in.")
        elif score.verdict.status == "timeout" and self._runner.allowance.seconds <= 0:
            message = _OUT_OF_TIME
        return replace(score, verdict=replace(score.verdict, message=message))

    def _task_result(self, task: Task, score: Score) -> TaskResult:
        verdict, fault = score.verdict, score.verdict.fault
        examples = functools.partial(self._exam.throwaway, task)
        shown = show(self._runner, score, self._exam.mistakes(task), examples)
        notes = [CHANGED_ARGUMENTS] if verdict.changed_arguments else []
        if score.stand_ins:
            notes.append(
                f"Checked with a right {_functions(score.stand_ins)} in place of yours, so that "
                "one mistake does not cost points twice."
            )
        placed = (
            shown.place if shown.place and shown.place.module in self._submission.sources else None
        )
        return replace(
            self._marks(task, verdict, fault, shown.message),
            facts=list(shown.facts),
            explained=verdict.explained,
            minor=list(verdict.minor),
            right_so_far=shown.right_so_far,
            module=placed.module if placed else None,
            line=placed.line if placed else None,
            example=self._example(task, shown.trial, shown.printed) if shown.trial else None,
            stand_ins=score.stand_ins,
            notes=notes,
            doubt=self._doubts.about(task, score, self._error_text(task, score, shown)),
        )

    def _checked_result(self, task: Task, score: Score, checked: Checked) -> TaskResult:
        verdict, fault = score.verdict, checked.fault
        source = self._submission.sources.get(fault.module) if fault else None
        shown = Example("", "", "", checked.printed, checked.failure)
        error = verdict.message if fault and fault.kind in ("raised", "syntax") else ""
        doubt = self._doubts.about(task, score, error)
        return replace(
            self._marks(task, verdict, fault, verdict.message),
            module=fault.module if fault and source else None,
            line=fault.line if fault and source else None,
            example=shown if shown.parts else None,
            notes=list(checked.notes),
            doubt=doubt or (Doubt("tests", checked.doubt) if checked.doubt else None),
        )

    def _marks(self, task: Task, verdict: Verdict, fault: Fault | None, message: str) -> TaskResult:
        """Return the part of a result that every kind of task has."""
        worth = self._assignment.points_of(task)
        source = self._submission.sources.get(fault.module) if fault else None
        return TaskResult(
            id=task.id,
            status=verdict.status,
            points=points_earned(verdict.share, worth),
            max_points=worth,
            mistake=verdict.mistake,
            mistakes=list(verdict.mistakes),
            mistake_messages=list(verdict.mistakes.values()),
            message=with_places(source.text, message) if source else message,
        )

    def _error_text(self, task: Task, score: Score, shown: Shown) -> str:
        """Return the text of the error that cost the task points, or "".

        The text never comes from a scored case.
        """
        fault = score.verdict.fault
        if score.verdict.share == 1:
            return ""
        # If the last definition has a syntax error, an earlier definition was graded.
        if draft_error := self._unparsed.get(task.id):
            return draft_error
        if not fault or fault.kind not in ("raised", "syntax"):
            return ""
        example = shown.trial.outcome.fault if shown.trial else None
        return example.text if example and example.text else shown.message

    def _unparsed_definitions(self) -> dict[str, str]:
        """Return the syntax error in each function that has one, by `module.function`."""
        errors = {}
        for fault in self._runner.skipped:
            if fault.kind == "syntax" and (source := self._submission.sources.get(fault.module)):
                above = source.text.split("\n")[: fault.line]
                head = next((line for line in reversed(above) if line[:1].isalpha()), "")
                if defined := DEFINES.match(head):
                    errors[f"{fault.module}.{defined[1] or defined[2]}"] = fault.text
        return errors

    def _example(self, task: Task, trial: Trial, printed: str) -> Example:
        case, outcome = trial
        return Example(
            show_arguments(self._assignment.curriculum.parameters(task), case.args),
            f"It {describe(outcome.fault)}." if outcome.fault else show_value(outcome.value),
            task.answer.describe(case),
            printed,
        )


def _summary_of_doubts(tasks: Sequence[TaskResult]) -> str | None:
    concerned = defaultdict(list)
    for task in tasks:
        if task.doubt:
            concerned[task.doubt.reason].append(task.id)
    summary = [f"{reason} This concerns {listed(ids, 3)}." for reason, ids in concerned.items()]
    return " ".join(summary) or None


def _functions(task_ids: Sequence[str]) -> str:
    return " and ".join(task_id.partition(".")[2] for task_id in task_ids)
