"""Run a suite's tests on one submission, by passing messages between pytest and the worker."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from eigencheck.diagnosis.explain import explain
from eigencheck.runtime import replies
from eigencheck.runtime.checked import Checked, status_for
from eigencheck.runtime.encoding import Garbled
from eigencheck.runtime.messages import Reply, Share
from eigencheck.runtime.pytest_checks.hosts import HostConnection, HostEnded, Hosts
from eigencheck.runtime.pytest_checks.protocol import Ending, Job
from eigencheck.runtime.runner import Runner
from eigencheck.runtime.timekeeping import Allowance
from eigencheck.tasks.by_hand import Ban
from eigencheck.tasks.case import Fault
from eigencheck.tasks.pytest_task import PytestTask, Suite
from eigencheck.tasks.task import CALLS_PER_TASK

# Public tests draw the same inputs in the self-check and in grading.
PUBLIC_SEED = 0
# A test's wall-clock limit is _WALL_FACTOR times its CPU budget, and at least _LEAST_WALL_SECONDS.
_WALL_FACTOR, _LEAST_WALL_SECONDS = 10, 60
_MESSAGES = {
    "assertion": "An assertion of the test is false.",
    "no exception": "The test expects an exception, and your code raised none.",
    "error": "The test could not use a value from your code, and stopped with {detail}.",
    "skipped": "The test skipped itself, so it earns nothing.",
}
_DOUBTS = {
    "not carried": "The grader cannot pass {detail} between the test and the submitted code.",
    "not installed": "The test imports a package that is not installed.",
    "not collected": "pytest does not find the test.",
    "untrusted": (
        "The code returns a different type from the solution. The test passes only by calling a "
        "method of that type, which cannot be trusted."
    ),
}


@dataclass
class SuiteResult:
    checked: dict[PytestTask, Checked] = field(default_factory=dict)
    # The operators and methods that the tests used on the module's objects.
    uses: set[str] = field(default_factory=set)
    # Ids of tests that pytest collected and that were not asked for.
    others: list[str] = field(default_factory=list)
    seconds: dict[PytestTask, float] = field(default_factory=dict)  # the time that each test used


class SuiteRun:
    def __init__(self, hosts: Hosts, runner: Runner, suite: Suite, secret: bool) -> None:
        """Prepare a run.

        If the tests are `secret`, nothing that could quote their values is kept.
        """
        self._hosts, self._runner, self._suite, self._secret = hosts, runner, suite, secret
        self._result = SuiteResult()

    def run(
        self, tasks: Sequence[PytestTask], seed: int, allowed: Collection[str] | None = None
    ) -> SuiteResult:
        """Run the tests.

        If the worker dies, a new run of pytest continues with the remaining tests.
        """
        checked = self._result.checked
        while left := [task for task in tasks if task not in checked]:
            fault = self._runner.load(self._suite.module) or self._runner.relay(
                Share(self._suite.module), Allowance(self._total_seconds(left[0]))
            )
            if isinstance(fault, Fault):
                checked |= {task: self._from_fault(task, fault) for task in left}
            else:
                self._session(left, self._job(left, seed, allowed))
        return self._result

    def _job(self, tasks: Sequence[PytestTask], seed: int, allowed: Collection[str] | None) -> Job:
        suite = self._suite
        return Job(
            dict(suite.files),
            {module: list(names) for module, names in suite.names.items()},
            {module: dict(imports) for module, imports in suite.imports.items()},
            {
                task.node: max(_WALL_FACTOR * self._total_seconds(task), _LEAST_WALL_SECONDS)
                for task in tasks
            },
            seed,
            not self._secret,
            None if allowed is None else sorted(allowed),
        )

    def _session(self, tasks: Sequence[PytestTask], job: Job) -> None:
        # Until a test begins, pytest is importing the files, which concerns all the tests.
        self._running = list(tasks)
        self._allowance = Allowance(max(map(self._total_seconds, tasks)))
        self._is_worker_gone = False
        try:
            with self._hosts.borrowed() as host:
                host.send(list(job))
                self._follow(host, {task.node: task for task in tasks})
        except HostEnded as cause:
            self._runner.unrepeatable = True
            self._runner.close()
            words = f" ({cause})" if str(cause) and not self._secret else ""
            doubt = f"The process that runs the test ended early{words}."
            for task in self._running or tasks:
                self._result.checked.setdefault(task, Checked("error", 0, doubt, doubt=doubt))
            return
        if not self._is_worker_gone and self._runner.relay(Reply(None), Allowance(1)) != b"":
            self._runner.close()

    def _follow(self, host: HostConnection, by_node: dict[str, PytestTask]) -> None:
        is_in_test = False
        while True:
            match host.receive():
                case ["begin", node]:
                    self._running, is_in_test = [by_node[node]], True
                    self._allowance = Allowance(self._total_seconds(by_node[node]))
                case ["relay", message, seconds]:
                    host.send(self._relay(message, seconds if is_in_test else 0))
                case ["end", *fields]:
                    self._end(Ending(*fields))
                    is_in_test = False
                case ["finished", uses, others]:
                    self._result.uses.update(uses)
                    self._result.others = self._result.others or others
                    return

    def _relay(self, message: bytes, host_seconds: float) -> bytes | None:
        """Return the worker's reply. If there is none, fail the running tests and return None."""
        if self._is_worker_gone:
            return None
        started = time.thread_time()
        seconds = max((task.seconds for task in self._running), default=1)
        call = Allowance(seconds * self._runner.time_factor)
        reply = self._runner.relay(Reply(message), call, self._allowance)
        # An endless loop of quick calls spends most of its time outside the worker.
        for allowance in (self._allowance, self._runner.allowance):
            allowance.seconds -= host_seconds + time.thread_time() - started
        if isinstance(reply, Fault) or not reply:
            self._lose_worker(reply or Fault("died", "exit"))
            return None
        return reply

    def _lose_worker(self, fault: Fault) -> None:
        self._is_worker_gone = True
        self._runner.close()
        self._result.checked |= {task: self._from_fault(task, fault) for task in self._running}

    def _end(self, ending: Ending) -> None:
        if self._is_worker_gone:
            return
        [task] = self._running
        if fault := self._runner.broken_limit():
            self._lose_worker(fault)
        else:
            self._result.checked[task] = self._from_ending(task, ending)
        self._result.seconds[task] = self._total_seconds(task) - self._allowance.seconds
        self._running = []

    def _from_ending(self, task: PytestTask, ending: Ending) -> Checked:
        if ending.kind == "passed":
            return Checked("passed", 1.0)
        if ending.kind in _DOUBTS:
            # The detail may come from the worker, and so could quote a secret value.
            detail = "one of the values" if self._secret else ending.detail
            doubt = _DOUBTS[ending.kind].format(detail=detail)
            return Checked("error", 0, doubt, failure=ending.failure, doubt=doubt)
        if ending.kind == "fault":
            task = replace(task, by_hand=[Ban(*ban) for ban in ending.bans])
            checked = self._from_fault(task, self._read_fault(task, ending.fault))
        else:
            checked = Checked("failed", 0, _MESSAGES[ending.kind].format(detail=ending.detail))
        return replace(checked, failure=ending.failure, printed=ending.printed)

    def _read_fault(self, task: PytestTask, fields: object) -> Fault:
        match fields:
            case ("missing" | "misplaced", str(name), _, str(module), int(line)) if (
                name in self._suite.names[self._suite.module] and not (module or line)
            ):
                return Fault("missing", name)
        try:
            return replies.read_fault(fields, self._runner.context.sources, task)
        except Garbled:
            return Fault("raised")

    def _from_fault(self, task: PytestTask, fault: Fault) -> Checked:
        if self._secret:
            fault = replace(fault, text="")
        if fault.kind == "missing":
            message = f"The test uses {fault.name or 'something'}, which is not written yet."
        elif fault.kind == "misplaced" and fault.name != "unreached":
            message = (
                "The test uses a name that your module does not define at its top level. Check "
                "the spelling and the indentation of this definition."
            )
        else:
            message = explain(fault, task)
        return Checked(status_for(fault), 0, message, fault)

    def _total_seconds(self, task: PytestTask) -> float:
        return CALLS_PER_TASK * task.seconds * self._runner.time_factor


def with_summary(task: PytestTask, checked: Checked) -> Checked:
    """Prefix a failure's message with the test's docstring, and with its name if it is hidden."""
    if checked.status == "passed" or not (task.summary or task.hidden):
        return checked
    test = f"The hidden test {task.function}" if task.hidden else "The test"
    about = f'checks: "{" ".join(task.summary.split())}"' if task.summary else "fails."
    return replace(checked, message=f"{test} {about} {checked.message}")
