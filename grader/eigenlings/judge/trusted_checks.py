"""Run the tasks that have no cases: pytest tests, and the checks that students write."""

import contextlib
import functools
import hashlib
import random
import threading
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from eigencheck.runtime.checked import Checked
from eigencheck.runtime.program import Source
from eigencheck.runtime.pytest_checks.hosts import Hosts
from eigencheck.runtime.pytest_checks.suite_run import (
    PUBLIC_SEED,
    SuiteResult,
    SuiteRun,
    with_summary,
)
from eigencheck.runtime.resolver import reached_from
from eigencheck.runtime.runner import Runner
from eigencheck.runtime.student_checks import CheckTrials
from eigencheck.tasks.check_task import CheckTask
from eigencheck.tasks.pytest_task import PytestTask
from eigencheck.tasks.task import Task
from eigenlings.content.assignment import Assignment
from eigenlings.content.curriculum import SOLUTIONS
from eigenlings.content.suites import suite_of
from eigenlings.intake.submission import Submission

SOLUTION_FAILS = "The solution fails the test too, so the test says nothing about this work."


class TrustedChecks:
    """Runs pytest tests and student-written checks.

    It is thread-safe, and starts no process until one is needed.
    """

    def __init__(
        self,
        assignment: Assignment,
        seed: int,
        runner_for: Callable[[Submission], contextlib.closing[Runner]],
    ) -> None:
        self._assignment, self._seed, self._runner_for = assignment, seed, runner_for
        self._hosts = Hosts()
        self.close = self._hosts.close
        self._suite = functools.cache(functools.partial(suite_of, assignment.curriculum))
        self._with_solution = functools.cache(self._run_solution)
        self._lock = threading.Lock()

    def run(self, runner: Runner) -> dict[Task, Checked]:
        """Return the result of each pytest test and student-written check in the submission."""
        modules = [name for name in self._assignment.modules if name in runner.context.sources]
        results: dict[Task, Checked] = {}
        # The failures of public tests are shown, so they run before the worker sees any secret.
        for secret in (False, True):
            for module in modules:
                results |= self._run_tests(runner, module, secret)
        for task in self._assignment.tasks:
            if isinstance(task, CheckTask) and task.module in modules:
                implementations = self._assignment.curriculum.implementations(task)
                order = random.Random(self._seed_for(task.id))
                results[task] = CheckTrials(task, runner, secret=True).score(implementations, order)
        return results

    def with_solution(self, module: str) -> SuiteResult:
        """Return the results of the module's tests on its solution, run through the same proxy."""
        with self._lock:
            return self._with_solution(module)

    def _run_tests(self, runner: Runner, module: str, secret: bool) -> dict[Task, Checked]:
        if not (tasks := self._tests(module, secret)):
            return {}
        model = self.with_solution(module)
        ran = self._run_suite(runner, tasks, secret, model.uses)
        results: dict[Task, Checked] = {}
        for task, checked in ran.checked.items():
            if checked.status != "passed" and model.checked[task].status != "passed":
                checked = replace(checked, doubt=checked.doubt or SOLUTION_FAILS)
            checked = with_summary(task, checked)
            results[task] = checked
        return results

    def _run_solution(self, module: str) -> SuiteResult:
        curriculum, whole = self._assignment.curriculum, SuiteResult()
        paths = [name for name in curriculum.files(SOLUTIONS) if name.endswith(".py")]
        sources = {
            p[:-3].replace("/", "."): Source(p, curriculum.text(f"{SOLUTIONS}/{p}")) for p in paths
        }
        # The tests may import the other modules too.
        used = [module, *curriculum.words_in_tests(module).intersection(curriculum.modules)]
        needed = {name for each in used for name in reached_from(sources, each) if name in sources}
        solution = Submission("the solution", {name: sources[name] for name in sorted(needed)})
        with self._runner_for(solution) as runner:
            for secret in (False, True):
                if tasks := self._tests(module, secret):
                    part = self._run_suite(runner, tasks, secret, None, quotes=True)
                    whole.checked |= part.checked
                    whole.seconds |= part.seconds
                    whole.uses |= part.uses
                    whole.others += part.others
        return whole

    def _run_suite(
        self,
        runner: Runner,
        tasks: Sequence[PytestTask],
        secret: bool,
        allowed: Collection[str] | None,
        quotes: bool = False,
    ) -> SuiteResult:
        """Run the public or the hidden pytest tests of one module.

        With `quotes`, the full failure reports are kept even for hidden tests. The audit uses them.
        """
        suite = self._suite(tasks[0].module, secret)
        seed = self._seed_for(suite.module) if secret else PUBLIC_SEED
        return SuiteRun(self._hosts, runner, suite, secret and not quotes).run(tasks, seed, allowed)

    def _tests(self, module: str, secret: bool) -> list[PytestTask]:
        tasks = [task for task in self._assignment.tasks_of(module) if isinstance(task, PytestTask)]
        return [task for task in tasks if task.hidden == secret]

    def _seed_for(self, purpose: str) -> int:
        return int.from_bytes(hashlib.sha256(f"{self._seed} {purpose}".encode()).digest()[:7])
