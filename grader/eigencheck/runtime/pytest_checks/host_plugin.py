"""The pytest plug-in that runs the requested tests, and reports how each one ended."""

import faulthandler
import re
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from eigencheck.runtime.proxy.peer import CannotCarry
from eigencheck.runtime.proxy.student_modules import StudentModules
from eigencheck.runtime.proxy.trusted_side import Stop, TrustedSide
from eigencheck.runtime.pytest_checks.protocol import Ending, Job
from eigencheck.runtime.pytest_checks.seeding import Seeding

MARKERS = {
    "points": "points(n): what the test is worth",
    "hints": "hints(*texts): what a student may ask for",
    "seconds": "seconds(n): the CPU time of one call of the student's code",
    "by_hand": "by_hand(*bans): library routines that the student's code may not call",
}
_MAX_LINES, _MAX_LINE = 40, 200


class WorkerEnded(BaseException):
    """The worker has died or was stopped. The judge knows why."""


class Plugin:
    def __init__(
        self,
        job: Job,
        folder: Path,
        side: TrustedSide,
        modules: StudentModules,
        send: Callable[..., None],
    ) -> None:
        self.is_worker_gone = False
        # Tests that pytest collects, and that the job does not name.
        self.others: list[str] = []
        self._job, self._folder, self._side, self._modules = job, folder, side, modules
        self._send, self.seeding = send, Seeding(job, side)
        self._unfinished = dict.fromkeys(job.seconds)
        self._broken_files: dict[str, Ending] = {}
        self._ending: Ending | None = None
        self._bans: tuple[Any, ...] = ()

    def end_the_rest(self, cause: Ending | None = None) -> None:
        """Report the tests that never ran, unless a new worker is going to run them."""
        for node in [] if self.is_worker_gone else list(self._unfinished):
            unseen = cause or self._broken_files.get("", Ending("not collected"))
            self._send("begin", node)
            self._end(node, self._broken_files.get(node.partition("::")[0], unseen))

    def ending_for(self, error: BaseException, failure: str) -> Ending:
        side, chain = self._side, list(_causes(error))
        failure = self._tidied(failure)
        stop = side.stop or next((e for e in chain if isinstance(e, Stop | CannotCarry)), None)
        if isinstance(stop, Stop):
            return Ending("fault", fault=stop.args[0], bans=self._bans)
        if stop or side.lost:
            return Ending("not carried", str(stop or side.lost))
        if self._modules.absent and not isinstance(error, AssertionError):
            return Ending("fault", fault=self._modules.absent)
        # A test may have turned the student's exception into a skip or a failure.
        fault = next(filter(None, (vars(each).get("_fault") for each in chain)), None)
        if fault and (not isinstance(error, AssertionError) or "_fault" in vars(error)):
            return Ending("fault", fault=fault, failure=failure)
        if any(isinstance(each, ModuleNotFoundError) for each in chain):
            return Ending("not installed", failure=failure)
        return _ending_of_test(chain[0], failure)

    @pytest.hookimpl(wrapper=True)
    def pytest_load_initial_conftests(self) -> Generator[None, None, None]:
        try:
            return (yield)
        except Exception as error:
            cause = error.__cause__ or error
            self._broken_files[""] = self.ending_for(cause, f"conftest.py: {cause!r}")
            raise

    def pytest_configure(self, config: pytest.Config) -> None:
        for description in MARKERS.values():
            config.addinivalue_line("markers", description)

    def pytest_exception_interact(self, node: Any, call: pytest.CallInfo[Any], report: Any) -> None:
        if isinstance(node, pytest.Collector) and call.excinfo:
            ending = self.ending_for(call.excinfo.value, report.longreprtext)
            self._broken_files[node.nodeid.partition("::")[0].strip(".")] = ending
            self._side.begin_test([])
            self._modules.absent = None

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.skipped:
            self._broken_files[report.nodeid] = Ending("skipped")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        self._modules.is_collecting = False
        cases: dict[str, list[pytest.Item]] = {}
        for item in session.items:
            cases.setdefault(item.nodeid.partition("[")[0], []).append(item)
        self.others = [node for node in cases if node not in self._unfinished]
        wanted = [(node, items) for node, items in cases.items() if node in self._unfinished]
        for index, (node, items) in enumerate(wanted):
            following = wanted[index + 1][1][0] if index + 1 < len(wanted) else None
            if not self.is_worker_gone:
                self._run(node, items, following)
        return True

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        if call.excinfo:
            call.excinfo.traceback = call.excinfo.traceback.filter(_is_outside_hypothesis)
        report = yield
        if self._ending is None and call.excinfo and not self.is_worker_gone:
            case = f"In {item.name}:\n" if hasattr(item, "callspec") else ""
            ending = self.ending_for(call.excinfo.value, case + report.longreprtext)
            self._ending = ending._replace(printed=self._tidied(report.capstdout))
        elif self._ending is None and not report.passed:
            self._ending = Ending("skipped" if report.skipped else "assertion")
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        # A subtest's failure is reported only through this hook.
        if self._ending is None and report.failed:
            self._ending = Ending("assertion", failure=self._tidied(report.longreprtext))

    def _run(self, node: str, items: list[pytest.Item], following: pytest.Item | None) -> None:
        """Run a test's cases until one fails."""
        self._send("begin", node)
        # The test itself could loop for ever on a value that the student's code returned.
        faulthandler.dump_traceback_later(self._job.seconds[node], exit=True, file=2)
        bans = [ban for mark in items[0].iter_markers("by_hand") for ban in mark.args]
        self._bans = tuple(tuple(vars(ban).values()) for ban in bans)
        self._side.begin_test(self._bans)
        self._ending = self._modules.absent = None
        has_run = False
        for item, next_item in zip(items, [*items[1:], following], strict=True):
            self.seeding.prepare(item)
            if len(items) > 1 and any(map(item.get_closest_marker, ["skip", "xfail"])):
                item.session._setupstate.teardown_exact(next_item)
                continue
            item.ihook.pytest_runtest_protocol(item=item, nextitem=next_item)
            has_run = True
            if self._ending or self.is_worker_gone:
                self._tear_down(item, following)
                break
        if not self.is_worker_gone:
            self._end(node, self._ending or self._passed(has_run))

    def _tear_down(self, item: pytest.Item, following: pytest.Item | None) -> None:
        """Tear down the fixtures that pytest kept for the test's next case."""
        pytest.CallInfo.from_call(
            lambda: item.session._setupstate.teardown_exact(following), "teardown"
        )

    def _passed(self, has_run: bool) -> Ending:
        if stop := self._side.stop:  # the test caught it
            return self.ending_for(stop, "")
        if self._side.untrusted:
            return Ending("untrusted", self._side.untrusted)
        return Ending("passed" if has_run else "skipped")

    def _end(self, node: str, ending: Ending) -> None:
        del self._unfinished[node]
        if not self._job.shows_failures:
            ending = ending._replace(failure="", printed="")
        self._send("end", *ending)

    def _tidied(self, text: str) -> str:
        """Shorten pytest's output, and remove the paths and addresses that vary between runs."""
        text = text.replace(f"{self._folder}/", "").replace(str(self._folder.parent), "")
        text = re.sub(r"(?m)^\S*/(?:site-packages|python3\.\d+)/", "", text)
        text = re.sub(r" at 0x[0-9a-fA-F]+", "", text)
        lines = [line[:_MAX_LINE] for line in text.rstrip().splitlines()]
        if len(lines) > _MAX_LINES:
            lines[_MAX_LINES - 12 : -11] = ["..."]
        return "\n".join(lines)


def _is_outside_hypothesis(entry: Any) -> bool:
    """Return whether a traceback entry comes from code other than the Hypothesis library.

    Hypothesis wraps each test in a function that could be mistaken for the test itself.
    """
    return not str(entry.frame.f_globals.get("__name__")).startswith("hypothesis")


def _ending_of_test(error: BaseException, failure: str) -> Ending:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, pytest.skip.Exception) or type(error).__name__ == "SkipTest":
        return Ending("skipped", failure=failure)
    if re.match(r"DID NOT RAISE|\w+ not raised", str(error)[:100]):
        return Ending("no exception", failure=failure)
    if isinstance(error, AssertionError | pytest.fail.Exception):
        return Ending("assertion", failure=failure)
    standard = next(base for base in type(error).__mro__ if base.__module__ == "builtins")
    return Ending("error", standard.__name__, failure=failure)


def _causes(error: BaseException | None, depth: int = 0) -> Iterator[BaseException]:
    if error is not None and depth < 8:
        yield error
        inside = error.exceptions[:1] if isinstance(error, BaseExceptionGroup) else ()
        for cause in (*inside, error.__cause__ or error.__context__):
            yield from _causes(cause, depth + 1)
