"""Score a task on the recorded cases as the judge would, test its properties, and report."""

import os
from collections.abc import Sequence
from dataclasses import replace

from eigencheck.diagnosis.catalogue import Catalogue
from eigencheck.diagnosis.credit import credit_for
from eigencheck.diagnosis.explain import describe, explain
from eigencheck.diagnosis.properties import Counterexample
from eigencheck.diagnosis.verdict import CHANGED_ARGUMENTS
from eigencheck.runtime.attempt import packed
from eigencheck.runtime.cells import place_of, with_places
from eigencheck.runtime.examples import Calls, Shown, show
from eigencheck.runtime.runner import Runner
from eigencheck.runtime.scoring import Score, Scorer
from eigencheck.selfcheck.examples_only import check_examples
from eigencheck.selfcheck.handout_folder import Folder
from eigencheck.selfcheck.local_checks import LocalChecks
from eigencheck.selfcheck.pass_cache import PassCache
from eigencheck.selfcheck.property_search import counterexample
from eigencheck.selfcheck.report import Report, titled, wrap
from eigencheck.selfcheck.saved_work import SavedWork
from eigencheck.tasks.case import Case, Fault, Trial
from eigencheck.tasks.display import show_arguments, show_value
from eigencheck.tasks.task import PUBLIC, Task, short_name


class _RecordedExam:
    def __init__(self, folder: Folder) -> None:
        self.modules, self._folder = folder.modules, folder

    def tasks_of(self, module: str) -> Sequence[Task]:
        return [task for task in self._folder.tasks_of(module) if task.has_cases]

    def cases(self, task: Task) -> Sequence[Case]:
        return self._folder.recording(task).cases

    def mistakes(self, task: Task) -> Catalogue:
        return self._folder.recording(task).mistakes


class Examiner:
    def __init__(
        self, folder: Folder, saved: SavedWork, runner: Runner, cache: PassCache | None = None
    ) -> None:
        """Prepare to check saved work. A task that `cache` knows to pass is not run again."""
        self._folder, self._saved, self._runner, self._cache = folder, saved, runner, cache
        self._scorer = Scorer(
            _RecordedExam(folder), runner, secret=False, known_right=self._has_passed
        )
        self._local_checks = LocalChecks(folder, runner, self._place)
        # Even without a database, Hypothesis keeps a cache, by default in the working folder.
        storage = folder.root / PUBLIC / "__pycache__" / "hypothesis"
        os.environ.setdefault("HYPOTHESIS_STORAGE_DIRECTORY", str(storage))

    def check(self, task: Task) -> Report:
        is_exam = self._folder.record.examples_only
        if why := self._saved.unreadable.get(task.module):
            return Report(task.id, "error", message=why, examples_only=is_exam)
        if not task.has_cases:
            report = self._local_checks.check(task)
            return replace(report, examples_only=is_exam, module_notes=self._notes(task))
        if is_exam:
            report = Report(task.id, "missing", examples_only=True)
            if task.module in self._saved.sources:
                examples = self._folder.recording(task)
                report = check_examples(task, examples, self._runner, self._place)
            return replace(report, module_notes=self._notes(task))
        if self._has_passed(task):
            return Report(task.id, "passed", 1.0)
        score = self._scorer.score(task)
        report = self._with_credit(self._examine(task, score))
        has_remarks = (
            report.details() or report.module_notes or score.quirk or score.attempt.substitutions
        )
        if self._cache and report.status == "passed" and not has_remarks:
            self._cache.add(task)
        return report

    def _has_passed(self, task: Task) -> bool:
        return self._cache is not None and self._cache.has_passed(task)

    def _with_credit(self, report: Report) -> Report:
        credit = credit_for(report.mistakes, report.minor, self._folder.record.credit)
        # Grading retries a waiting function with stand-ins, and may then find other mistakes.
        if not report.explained or report.label == "waiting" or credit <= report.share:
            return report
        note = f"Your course gives {credit:.0%} of the points for an answer with only this fault."
        return replace(report, credit=credit, notes=[*report.notes, note])

    def _examine(self, task: Task, score: Score) -> Report:
        recording, calls = self._folder.recording(task), Calls(self._runner, score)
        shown = show(
            self._runner,
            score,
            recording.mistakes,
            lambda family: [case for case in recording.cases if case.family == family],
        )
        report = self._from_score(task, score, shown)
        if report.status == "passed" and (found := counterexample(task, recording, calls.call)):
            report = self._from_counterexample(task, found)
        if (case := self._noisiest(task, score)) is not None:
            printed = calls.traced(case, debug=True)[2]
            # Next to an example, the output of a different call would mislead.
            report = report if shown.trial else replace(report, printed=printed)
        completed = self._with_prerequisites(report, score)
        notes = report.notes if shown.endless else completed.notes
        return replace(completed, notes=notes, module_notes=self._notes(task))

    def _from_score(self, task: Task, score: Score, shown: Shown) -> Report:
        verdict, fault = score.verdict, score.verdict.fault
        source = self._saved.sources.get(fault.module) if fault else None
        return Report(
            task.id,
            verdict.status,
            verdict.share,
            with_places(source.text, shown.message) if source else shown.message,
            verdict.mistake,
            list(verdict.mistakes),
            list(shown.facts),
            place=self._shown_place(shown),
            printed=shown.printed,
            example=self._example(task, shown.trial) if shown.trial else {},
            # The grader may have the package. If not, the instructor reviews the task.
            at_least=bool(fault and fault.kind == "lacks"),
            notes=[CHANGED_ARGUMENTS] if verdict.changed_arguments else [],
            explained=verdict.explained,
            minor=list(verdict.minor),
        )

    def _example(self, task: Task, trial: Trial) -> dict[str, str]:
        case, outcome = trial
        returned = {} if outcome.fault else {"Returned": show_value(outcome.value)}
        arguments = show_arguments(self._folder.recording(task).parameters, case.args)
        return {"Input": arguments, **returned, "Expected": task.answer.describe(case)}

    def _from_counterexample(self, task: Task, found: Counterexample) -> Report:
        parameters = self._folder.recording(task).parameters
        rule, example = found.rule, {}
        for number, (args, outcome) in enumerate(found.calls[-3:], 1):
            which = f" {number}" if len(found.calls) > 1 else ""
            example[f"Input{which}"] = show_arguments(parameters, args)
            if not outcome.fault:
                example[f"Returned{which}"] = show_value(outcome.value)
        example = example or {"Input": show_arguments(parameters, found.args)}
        report = Report(task.id, "failed", example={**example, "Expected": rule})
        fault: Fault | None = found.calls[-1][1].fault if found.calls else None
        if fault is None:
            return replace(
                report, message=f"It passes the examples, but not this check. {found.sentence}"
            )
        return replace(
            report,
            status="timeout" if fault.kind == "timeout" else "error",
            message=explain(fault, task),
            place=self._place(fault),
        )

    def _noisiest(self, task: Task, score: Score) -> Case | None:
        """Choose the case to run again, to show its printed output or to open the debugger.

        A case that hit a breakpoint comes first, then one that printed. Among those, the failing
        case is preferred. Return None if no case did either.
        """
        failing = [score.verdict.failure.case] if score.verdict.failure else []
        cases, noisy = [*failing, *self._folder.recording(task).cases], score.attempt.noisy
        return max(cases, key=lambda case: noisy.get(packed(case), 0)) if noisy else None

    def _with_prerequisites(self, report: Report, score: Score) -> Report:
        for need in score.waits_for:
            module, _, function = need.partition(".")
            if need in self._folder.record.skip:
                note = (
                    f"This function calls {function}, which is not part of this assignment. "
                    f"Grading also tests your function with a correct version of {function}. To "
                    f"check your function here, write {function} yourself, or remove the call."
                )
            elif module not in self._folder.modules:
                note = self._on_earlier_work(module, function)
            elif (earlier := self._scorer.score(self._folder.task(need))).is_right_alone:
                note = f"It calls {function}. Grading does not count the time of those calls."
            else:
                first = self._with_prerequisites(Report(need, "failed"), earlier).fix_first
                return replace(report, fix_first=first or need)
            report = replace(report, at_least=True, notes=[*report.notes, note])
        return report

    def _on_earlier_work(self, module: str, function: str) -> str:
        state = "is not checked here" if module in self._saved.sources else "is not in this folder"
        return (
            f"It calls {function} of {module}, which belongs to another assignment and {state}. "
            "You lose no points for that: grading also tests your function with a correct version "
            f"of {function}. To check your function here, copy your finished {module} into this "
            "folder, or remove the call."
        )

    def _shown_place(self, shown: Shown) -> str:
        if not shown.place:
            return ""
        heading = "Right up to" if shown.right_so_far else "In"
        return self._place(Fault("raised", "", "", *shown.place), heading)

    def _place(self, fault: Fault, heading: str = "In") -> str:
        """Return the fault's position, as the student's editor shows it, and the line's text."""
        source = self._saved.sources.get(fault.module)
        lines = source.text.split("\n")[: fault.line] if source else []
        if not source or not lines:
            return ""
        where = place_of(source.text, fault.line)
        return titled(f"{heading} {source.origin}, {where}", lines[-1].strip()[:200])

    def _notes(self, task: Task) -> list[str]:
        """Report the top-level statements that were skipped or that printed."""
        used = self._saved.used_by([task.module])
        notes = list(used.unreadable.values())
        skipped = [fault for fault in self._runner.skipped if fault.module in used.sources]
        is_scored = skipped and not self._folder.record.examples_only
        tasks = _RecordedExam(self._folder).tasks_of(task.module) if is_scored else []
        verdicts = [self._scorer.score(other).verdict.fault for other in tasks]
        for fault in (fault for fault in skipped if fault not in verdicts):
            what = describe(replace(fault, text=" ".join(fault.text.split())))
            what = with_places(used.sources[fault.module].text, what)
            note = wrap(f"A statement at the top level was skipped: it {what}.")
            notes.append(f"{note}\n{self._place(fault)}")
        for module, printed in self._runner.printed.items():
            if module in used.sources and printed:
                notes.append(titled(f"Loading {used.sources[module].origin} printed", printed))
        if task.module not in self._saved.sources:
            notes.append(
                f"{self._folder.file_of(task.module)} is missing. To get it back: "
                f"python learn.py reset {short_name(task.module)}"
            )
        return notes
