"""Show a student's progress, and what to do next."""

from collections.abc import Iterator

from eigencheck.runtime.versions import notes_on_versions
from eigencheck.selfcheck.blank_answers import blank_answers
from eigencheck.selfcheck.checker import Checker
from eigencheck.selfcheck.handout_folder import Folder, lesson_path
from eigencheck.selfcheck.own_problems import problem_warnings
from eigencheck.selfcheck.report import Report, caveat, tally, wrap
from eigencheck.selfcheck.saved_work import SavedWork
from eigencheck.tasks.pytest_task import PytestTask
from eigencheck.tasks.task import Task

_MARKS = {"right": "#", "not started": ".", "partly right": "+", "waiting": "w", "too slow": "s"}
_MARKS["passes its example"] = "e"
_MARKS["checked in grading"] = "?"
_WRONG = "x"


class Progress:
    """The student's progress.

    A module is checked on first use, and again only if its code changes.
    """

    def __init__(self, folder: Folder, checker: Checker) -> None:
        self._folder = folder
        self._checker = checker
        self._checked: dict[str, tuple[SavedWork, list[Report]]] = {}
        self.look(folder.read())

    def look(self, saved: SavedWork) -> None:
        self.saved = saved
        uses = {module: saved.used_by([module]).sources for module in self._folder.modules}
        # A function can also lose points by breaking a later function that calls it, so a module's
        # result depends on the modules that import it.
        self._used = {m: saved.used_by([m, *(n for n in uses if m in uses[n])]) for m in uses}
        self._latest_first = sorted(self._folder.modules, key=self._last_saved, reverse=True)

    def stale(self) -> list[str]:
        """Return the modules that need checking, with the most recently saved first."""
        return [module for module in self._latest_first if not self._is_current(module)]

    def reports(self, module: str) -> list[Report]:
        if not self._is_current(module):
            tasks = self._folder.tasks_of(module)
            reports = [self._checker.check(task, self.saved) for task in tasks]
            self._checked[module] = self._used[module], reports
        return self._checked[module][1]

    def check_all(self) -> None:
        for module in self._folder.modules:
            self.reports(module)

    def at_work_on(self) -> str | None:
        """Return the most recently saved module that has been started."""
        for module in self._latest_first:
            if any(r.status != "missing" or r.fix_first for r in self.reports(module)):
                return module
        return None

    def next_up(self) -> tuple[Task, Report] | None:
        held_up = None
        for module in filter(None, [self.at_work_on(), *self._folder.modules]):
            unfinished = [r for r in self.reports(module) if r.status != "passed"]
            # A task that waits for something outside this folder is suggested last.
            outside = [r for r in unfinished if r.label == "waiting" and not r.fix_first]
            held_up = held_up or next(iter(outside), None)
            if unfinished := [report for report in unfinished if report not in outside]:
                report = min(unfinished, key=lambda report: report.label == "not started")
                if first := report.fix_first:
                    report = next(r for r in self.reports(first.partition(".")[0]) if r.id == first)
                return self._folder.task(report.id), report
        return (self._folder.task(held_up.id), held_up) if held_up else None

    def screen(self) -> str:
        advice = list(self._advice())
        return "\n\n".join(["\n".join(self.table()), *filter(None, advice)])

    def table(self, is_packed: bool = False) -> Iterator[str]:
        """Yield the lines of the progress table.

        The total gets a caveat if the installed versions differ from the grader's. With `is_packed`
        the caveat is left out, because the zip records the student's versions.
        """
        modules = self._folder.modules
        width = max(map(len, modules))
        length = max(len(self._folder.tasks_of(module)) for module in modules)
        legend: dict[str, str] = {}
        for module in modules:
            if not self._is_current(module):
                yield f"{module:{width}}  checking"
                continue
            labels = [report.label for report in self.reports(module)]
            legend |= {_MARKS.get(label, _WRONG): label for label in labels}
            marks = "".join(_MARKS.get(label, _WRONG) for label in labels)
            yield f"{module:{width}}  {marks:{length}}  {self._tally([module])}"
        if not self.stale():
            key = ", ".join(f"{mark} {label}" for mark, label in legend.items())
            record = self._folder.record
            doubt = "" if is_packed or record.examples_only else caveat(record.versions)
            yield f"In all: {self._tally(modules, is_total=True)}{doubt}  ({key})"

    def _advice(self) -> Iterator[str]:
        module = self.at_work_on() or self._folder.modules[0]
        upcoming = self.next_up()
        reports = self.reports(module)
        shown = [*reports, *([upcoming[1]] if upcoming else [])]
        notes = [*self.saved.notes, *notes_on_versions(self._folder.record.versions)]
        yield from (wrap(f"Note: {note}") for note in notes)
        yield from dict.fromkeys(note for report in shown for note in report.module_notes)
        for task, report in zip(self._folder.tasks_of(module), reports, strict=True):
            is_next = upcoming is not None and upcoming[1] is report
            is_quiet = report.status == "passed" or report.label == "waiting"
            if is_quiet and report.details() and not is_next:
                yield f"{task.function}: {report.label}\n{report.details()}"
        if is_done := all(report.status == "passed" for report in reports):
            see = f" To run its experiments: python {self._file_of(module)}"
            state = "passes its examples" if self._folder.record.examples_only else "is done"
            state = "is written" if any(report.hidden for report in reports) else state
            yield f"{module} {state}.{see if self._runs_experiments(module) else ''}"
        finished = self._folder.modules if upcoming is None else [module] if is_done else []
        for blank in blank_answers(self._folder, self.saved, finished):
            yield wrap(f"Warning: {blank}")
        for warning in problem_warnings(self._folder, self.saved, finished):
            yield wrap(f"Warning: {warning}")
        if upcoming is None:
            state = "passes its example" if self._folder.record.examples_only else "is right"
            verdict = f"Every function {state}."
            if any(r.hidden for each in self._folder.modules for r in self.reports(each)):
                verdict = "Nothing fails here. Grading also runs hidden tests."
            yield f"{verdict} To hand in your work: python learn.py pack"
            return
        task, report = upcoming
        what = (
            f"{task.function}, a test of" if isinstance(task, PytestTask) else f"{task.function} in"
        )
        yield f"Next: {what} {self._file_of(task.module)}: {report.label}"
        if report.label != "not started" or isinstance(task, PytestTask):
            yield report.details()
        elif self._folder.in_notebook(task.module):
            yield "Its docstring says what to return."
        else:
            lesson = lesson_path(self._folder.root, task.module)
            yield wrap(f"Its docstring says what to return. Lesson: {lesson}")

    def _tally(self, modules: list[str], is_total: bool = False) -> str:
        tasks = [task for module in modules for task in self._folder.tasks_of(module)]
        reports = [report for module in modules for report in self.reports(module)]
        earned = sum(r.earned(t.points) for t, r in zip(tasks, reports, strict=True))
        return tally(earned, sum(task.points for task in tasks), reports, is_total)

    def _runs_experiments(self, module: str) -> bool:
        """Return whether the module has experiments, and its file still has the block for them."""
        source = self.saved.sources.get(module)
        has_block = source is not None and "eigencheck.script" in source.text
        has_experiments = (self._folder.root / f"experiments/show_{module}.py").exists()
        return has_block and has_experiments and not self._folder.in_notebook(module)

    def _is_current(self, module: str) -> bool:
        return module in self._checked and self._checked[module][0] == self._used[module]

    def _file_of(self, module: str) -> str:
        source = self.saved.sources.get(module)
        return source.origin if source else self._folder.file_of(module)

    def _last_saved(self, module: str) -> int:
        try:
            return (self._folder.work / self._file_of(module)).stat().st_mtime_ns
        except OSError:
            return 0
