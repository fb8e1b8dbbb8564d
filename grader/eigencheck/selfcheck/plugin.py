"""Run the self-check as a pytest plug-in, with one test for each task in tests/public."""

import contextlib
import functools
import sys
from collections import defaultdict
from collections.abc import Generator, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pytest

from eigencheck.runtime.versions import notes_on_versions
from eigencheck.selfcheck.blank_answers import blank_answers
from eigencheck.selfcheck.checker import Checker, Terminal
from eigencheck.selfcheck.handout_folder import Folder, HandoutError
from eigencheck.selfcheck.report import Report, caveat, for_console, tally, wrap
from eigencheck.selfcheck.saved_work import SavedWork
from eigencheck.tasks.task import PUBLIC, Task

# pytest prints a long report for each "failed" test, so these outcomes get their own categories.
_QUIET = {"not started": "-", "waiting": "w", "checked in grading": "?"}


class SelfCheck:
    """The pytest plug-in for one handout. The handout's conftest.py registers it."""

    def __init__(self, root: Path, config: pytest.Config, work: Path | None = None) -> None:
        self.folder = Folder(root, work)
        self.checker = Checker(self.folder, _Uncaptured(config))
        config.add_cleanup(self.checker.close)
        self._finished: list[Report] = []

    @functools.cached_property
    def saved(self) -> SavedWork:
        return self.folder.read()

    def aim(self, config: pytest.Config) -> None:
        """Rewrite pytest's arguments so that it runs the public checks.

        This lets a student run pytest in any subfolder, or pass the path of an exercise file.
        """
        root, public = self.folder.root, self.folder.root / PUBLIC
        targets = {
            root / self.folder.file_of(m): public / f"test_{m}.py" for m in self.folder.modules
        }
        targets[root / "exercises"] = public
        for module in self.folder.modules:
            own = [public / module, *(public / module).rglob("*.py")]
            targets |= dict.fromkeys(own, public / f"test_{module}.py")
        if config.args_source is not config.ArgsSource.ARGS:
            config.args[:] = [str(public)]
        for index, arg in enumerate(config.args):
            path, colons, function = arg.partition("::")
            if target := targets.get((config.invocation_params.dir / path).resolve()):
                config.args[index] = f"{target}{colons}{function}"
        self.checker.prepare()

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makemodule(self, module_path: Path, parent: pytest.Collector) -> Any:
        if module_path.resolve().parent == self.folder.root / PUBLIC:
            return ModuleChecks.from_parent(parent, path=module_path, selfcheck=self)
        return None

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        """Keep pytest from collecting the folder that holds a module's plain pytest tests.

        The self-check runs those tests itself, as tasks, on the student's code.
        """
        path = collection_path.resolve()
        return (path.is_dir() and path.parent == self.folder.root / PUBLIC) or None

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        """Sort the checks in teaching order. By file name, ex10 would come before ex2."""
        place = {f"test_{module}": index for index, module in enumerate(self.folder.modules)}
        items.sort(key=lambda item: place.get(item.path.stem, len(place)))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Any, Any]:
        result = yield
        if isinstance(item, TaskCheck) and item.found and call.when == "call":
            # Use plain data, which pytest-xdist can send between processes.
            result.selfcheck = asdict(item.found)
        return result

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if fields := getattr(report, "selfcheck", None):
            self._finished.append(Report(**fields))

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> Any:
        fields = getattr(report, "selfcheck", None)
        if fields and (label := Report(**fields).label) in _QUIET:
            return label, _QUIET[label], (label.upper(), {"yellow": True})
        return None

    def pytest_terminal_summary(self, terminalreporter: Any, config: pytest.Config) -> None:
        if self._finished:
            terminalreporter.section("self-check")
            terminalreporter.line(_for_console("\n".join(self._summary())))

    def _summary(self) -> Iterator[str]:
        found = {report.id: report for report in self._finished}
        modules = [m for m in self.folder.modules if any(i.startswith(f"{m}.") for i in found)]
        tasks = [t for m in modules for t in self.folder.tasks_of(m) if t.id in found]
        notes = [*self.saved.notes, *notes_on_versions(self.folder.record.versions)]
        remarks = [wrap(f"Note: {note}") for note in notes]
        for module in modules:
            by_label = defaultdict(list)
            for task in (task for task in tasks if task.module == module):
                report = found[task.id]
                by_label[report.label].append(task.function)
                remarks += report.module_notes
                if (report.status == "passed" or report.label == "waiting") and report.details():
                    remarks.append(f"{task.function}: {report.details()}")
            yield module
            for label, names in by_label.items():
                yield "  " + wrap(f"{label}: {', '.join(names)}").replace("\n", "\n    ")
        unfinished = {task.module for task in tasks if found[task.id].status != "passed"}
        blank = blank_answers(self.folder, self.saved, [m for m in modules if m not in unfinished])
        remarks += [wrap(f"Warning: {each}") for each in blank]
        for remark in dict.fromkeys(remarks):
            yield f"\n{remark}"
        earned = sum(found[task.id].earned(task.points) for task in tasks)
        points = tally(earned, sum(task.points for task in tasks), found.values(), is_total=True)
        if self.folder.record.examples_only:
            yield "\nOnly the docstrings' examples were tried, so no mark is predicted."
        elif doubt := caveat(self.folder.record.versions):
            yield f"\nSo far: {points}{doubt}. For a prediction: python learn.py pack"
        else:
            yield f"\nPredicted mark: {points}."


class ModuleChecks(pytest.Module):
    def __init__(self, *, selfcheck: SelfCheck, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.selfcheck = selfcheck

    def _getobj(self) -> Any:
        """Return an empty module, because other plug-ins look here for tests and pytest markers."""
        return type(pytest)(self.path.stem)

    def collect(self) -> Iterator[pytest.Item]:
        for task in self.selfcheck.folder.tasks_of(self.path.stem.removeprefix("test_")):
            yield TaskCheck.from_parent(self, name=task.function, task=task)


class TaskCheck(pytest.Item):
    def __init__(self, *, task: Task, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.task = task
        self.found: Report | None = None

    def runtest(self) -> None:
        assert isinstance(self.parent, ModuleChecks)
        selfcheck = self.parent.selfcheck
        try:
            self.found = selfcheck.checker.check(self.task, selfcheck.saved)
        except HandoutError as error:
            pytest.exit(_for_console(str(error)), pytest.ExitCode.INTERNAL_ERROR)
        if self.found.status != "passed":
            pytest.fail(_for_console(self.found.details()), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.task.id


class _Uncaptured:
    """A console that bypasses pytest's capture, so that the debugger can use the terminal."""

    def __init__(self, config: pytest.Config) -> None:
        self._plugins = config.pluginmanager

    def write(self, text: str) -> None:
        with self._released():
            Terminal().write(text)

    def readline(self) -> str:
        with self._released():
            return Terminal().readline()

    @contextlib.contextmanager
    def _released(self) -> Iterator[None]:
        if capture := self._plugins.get_plugin("capturemanager"):
            capture.suspend_global_capture(in_=True)
        try:
            yield
        finally:
            if capture:
                capture.resume_global_capture()


def _for_console(text: str) -> str:
    return for_console(text, getattr(sys.__stdout__, "encoding", None))
