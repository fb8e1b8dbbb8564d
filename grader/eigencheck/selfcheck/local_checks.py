"""Check the tasks that have no cases: pytest tests, and the checks that a student writes."""

import atexit
import functools
import random
import re
from collections.abc import Callable
from dataclasses import replace

from eigencheck.diagnosis.explain import explain
from eigencheck.runtime.cells import with_places
from eigencheck.runtime.checked import Checked
from eigencheck.runtime.pytest_checks.hosts import Hosts
from eigencheck.runtime.pytest_checks.suite_run import (
    PUBLIC_SEED,
    SuiteResult,
    SuiteRun,
    with_summary,
)
from eigencheck.runtime.runner import Runner
from eigencheck.runtime.student_checks import CheckTrials
from eigencheck.selfcheck.handout_folder import Folder
from eigencheck.selfcheck.report import Report
from eigencheck.tasks.case import Fault
from eigencheck.tasks.check_task import CheckTask
from eigencheck.tasks.display import listed
from eigencheck.tasks.pytest_task import PytestTask
from eigencheck.tasks.task import Task

FURTHER = (
    "These are the practice implementations. Grading tries other right and wrong ones, so "
    "check everything that the docstring promises."
)
_STUB = re.compile(r"""^\s*raise NotImplementedError\(["']([\w.]+)["']\)""", re.MULTILINE)
_DEFINITION = re.compile(r"^(?:def|class) +(\w+)", re.MULTILINE)
# The pytest process is reused from one save to the next.
_HOSTS = Hosts()
atexit.register(_HOSTS.close)


class LocalChecks:
    def __init__(self, folder: Folder, runner: Runner, place: Callable[[Fault], str]) -> None:
        self._folder, self._runner, self._place = folder, runner, place
        self._public_tests = functools.cache(self._run_public_tests)

    def check(self, task: Task) -> Report:
        if task.module not in self._runner.context.sources:
            return Report(task.id, "missing", message="Not started.")
        if self._folder.record.examples_only or (isinstance(task, PytestTask) and task.hidden):
            return self._without_running(task)
        if isinstance(task, PytestTask):
            by_id = {t.id: each for t, each in self._public_tests(task.module).checked.items()}
            return self._report(task, with_summary(task, by_id[task.id]), "pytest reports")
        assert isinstance(task, CheckTask)
        trials = CheckTrials(task, self._runner, secret=False)
        checked = trials.score(task.practice, random.Random(PUBLIC_SEED))
        report = self._report(task, checked, "Your check said")
        return replace(report, notes=[*report.notes, FURTHER]) if checked.share else report

    def _run_public_tests(self, module: str) -> SuiteResult:
        tests = [task for task in self._folder.tasks_of(module) if isinstance(task, PytestTask)]
        run = SuiteRun(_HOSTS, self._runner, self._folder.suite(module), secret=False)
        return run.run([task for task in tests if not task.hidden], PUBLIC_SEED)

    def _report(self, task: Task, checked: Checked, heading: str) -> Report:
        fault = checked.fault
        source = self._runner.context.sources.get(fault.module) if fault else None
        return Report(
            task.id,
            checked.status,
            checked.share,
            with_places(source.text, checked.message) if source else checked.message,
            next(iter(checked.mistakes), None),
            list(checked.mistakes),
            place=self._place(fault) if fault else "",
            example={heading: checked.failure} if checked.failure else {},
            printed=checked.printed,
            # The grader may have the package. If not, the instructor reviews the task.
            at_least=bool(checked.doubt or (fault and fault.kind == "lacks")),
            notes=list(checked.notes),
        )

    def _without_running(self, task: Task) -> Report:
        """Report whether the code that a hidden test uses is written.

        The test itself cannot run here.
        """
        self._runner.load(task.module)
        text = self._runner.context.sources[task.module].text
        uses = {*(task.uses if isinstance(task, PytestTask) else [task.function]), "__init__"}
        for fault in self._runner.skipped:
            above = _DEFINITION.findall("\n".join(text.split("\n")[: fault.line]))
            is_ours = fault.module == task.module and uses.intersection(above[-1:])
            if is_ours and fault.kind == "syntax":
                return self._report(task, Checked("error", 0, explain(fault, task), fault), "")
        asked = uses.intersection(self._folder.record.outline[task.module])
        unwritten = sorted(asked.difference(re.findall(r"\w+", text)))
        unwritten += [name for name in _STUB.findall(text) if uses.issuperset(name.split("."))]
        if unwritten:
            verb = "are" if len(unwritten) > 1 else "is"
            message = f"It uses {listed(unwritten)}, which {verb} not written yet."
            return Report(task.id, "missing", message=message)
        return Report(task.id, "passed", at_least=True, hidden=True)
