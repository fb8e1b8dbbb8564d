"""Check a task for an exam: call it on its docstring's examples, and diagnose nothing."""

from collections.abc import Callable
from dataclasses import replace

from eigencheck.diagnosis.explain import explain
from eigencheck.diagnosis.verdict import Status, is_right
from eigencheck.runtime.runner import Runner
from eigencheck.selfcheck.recording import Recording
from eigencheck.selfcheck.report import Report
from eigencheck.tasks.case import Fault, Trial
from eigencheck.tasks.display import show_arguments, show_value
from eigencheck.tasks.task import Task

_STATUS: dict[str, Status] = {"missing": "missing", "timeout": "timeout", "banned": "failed"}
_NOT_COMPARED = "It runs. Its result is not checked here: compare it with the docstring yourself."


def check_examples(
    task: Task, examples: Recording, runner: Runner, place: Callable[[Fault], str]
) -> Report:
    """Return the report on the first example that fails. `place` quotes a fault's line."""
    attempt, notes = runner.attempt(task), []
    report = Report(task.id, "failed", examples_only=True)
    for case in examples.cases:
        (outcome,) = runner.run(attempt, [case], trace=True, debug=True)
        shown = {"Input": show_arguments(examples.parameters, case.args)}
        report = replace(report, printed=attempt.traced.printed)
        if fault := outcome.fault:
            status, message = _STATUS.get(fault.kind, "error"), explain(fault, task)
            if fault.kind == "missing" and fault.name != task.function:
                status = "error"  # it calls another function that is not written yet
            shown = {} if fault.is_final else shown
            return replace(
                report, status=status, message=message, place=place(fault), example=shown
            )
        if case.expected is None:
            notes = [_NOT_COMPARED]
        elif not is_right(task, Trial(case, outcome)):
            shown |= {"Returned": show_value(outcome.value), "Expected": task.answer.describe(case)}
            return replace(report, message="It fails the docstring's example.", example=shown)
    return replace(report, status="passed", share=1.0, notes=notes)
