"""Run experiments, which show a student's finished functions at work on real data."""

import contextlib
import inspect
import io
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from eigencheck.student_function import (
    StudentFunctionError,
    summary_of,
    written_function,
)
from eigencheck.tasks.case import TooSlow
from eigencheck.tasks.handout_record import RECORD, HandoutRecord
from eigencheck.tasks.importer import Importer
from eigencheck.tasks.task import PUBLIC, declared_tasks, handout_root, short_name

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from eigencheck.selfcheck.handout_folder import Folder

# In a notebook, an experiment may take this many times as long as one call of its functions.
CALLS_PER_EXPERIMENT = 20

Item = TypeVar("Item")
# An experiment's function, which may return a figure. Each parameter receives the StudentFunction
# of the same name.
Body: TypeAlias = Callable[..., "Figure | None"]


@dataclass(frozen=True)
class Experiment:
    title: str
    body: Body

    @property
    def needs(self) -> list[str]:
        return list(inspect.signature(self.body).parameters)


def experiment(title: str) -> Callable[[Body], Experiment]:
    """Declare an experiment, whose parameters are named after the student functions it calls."""
    return lambda body: Experiment(title, body)


def progress(items: Sequence[Item], what: str) -> Iterator[Item]:
    """Yield the items, and print a running count on one line."""
    print(f"{what} ({len(items)} in all):", end="", flush=True)
    try:
        for number, item in enumerate(items, 1):
            print(f" {number}", end="", flush=True)
            yield item
    finally:
        print(flush=True)


@dataclass(frozen=True)
class ExperimentRunner:
    """Runs one module's experiments with the functions that a student has written so far."""

    root: Path
    module: str
    namespace: Mapping[str, Any]
    inline: bool = False
    saves_pictures: bool = True

    def functions(self) -> list[str]:
        try:
            names = HandoutRecord.from_bytes((self.root / RECORD).read_bytes()).outline[self.module]
        except (FileNotFoundError, KeyError):  # a checkout has no record
            names = [task.function for task in declared_tasks(self.root / PUBLIC, self.module)]
            own = (
                n for n, v in self.namespace.items() if getattr(v, "__module__", "") == "__main__"
            )
            names = names or list(own)
        return [name for name in names if name not in self._skipped()]

    def _skipped(self) -> set[str]:
        try:
            ids = HandoutRecord.from_bytes((self.root / RECORD).read_bytes()).skip
        except FileNotFoundError:  # a checkout has no record
            return set()
        return {id.partition(".")[2] for id in ids if id.startswith(f"{self.module}.")}

    def unwritten(self, functions: Sequence[str]) -> list[str]:
        return [name for name in functions if not written_function(name, self.namespace)]

    def experiments(self) -> list[Experiment]:
        path = self.root / "experiments" / f"show_{self.module}.py"
        if not path.is_file():
            return []
        if str(self.root) not in sys.path:
            sys.path.insert(0, str(self.root))
        declared = vars(Importer([]).load(path)).values()
        experiments = (value for value in declared if isinstance(value, Experiment))
        return [each for each in experiments if self._skipped().isdisjoint(each.needs)]

    def run(self, experiment: Experiment) -> None:
        """Run an experiment, or say which functions it needs.

        An error stops only this experiment.
        """
        if waiting := self.unwritten(experiment.needs):
            print(f"\n-- {experiment.title}: waits for {', '.join(waiting)}")
            return
        print(f"\n== {experiment.title}", flush=True)
        # Print after the exception is handled, so that any progress line has ended.
        if problem := self._attempt(experiment):
            print(f"Stopped: {problem}")

    def _attempt(self, experiment: Experiment) -> str | None:
        functions = [written_function(name, self.namespace) for name in experiment.needs]
        try:
            if figure := experiment.body(*functions):
                self._show(figure, experiment.body.__name__)
        except StudentFunctionError as error:
            return str(error)
        except ImportError as error:
            return f"{summary_of(error)}. Install what pyproject.toml lists."
        except Exception as error:
            used = ", ".join(experiment.needs)
            return f"the experiment could not use the results of {used} ({summary_of(error)})."
        return None

    def _show(self, figure: "Figure", name: str) -> None:
        picture = io.BytesIO()
        figure.savefig(picture, format="png")
        if self.inline:
            from IPython.display import Image, display

            display(Image(picture.getvalue()))
        if not self.saves_pictures:
            return
        path = self.root / "figures" / f"{short_name(self.module)}_{name}.png"
        try:
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(picture.getvalue())
        except OSError as error:
            print(f"The picture could not be saved as {path}: {error.strerror}.")
        else:
            print(f"Picture: {path.relative_to(self.root) if self.inline else path}")


def show_after(module: str, function: str, namespace: Mapping[str, Any]) -> None:
    """Run, in a notebook's cell, the experiments whose last required function is `function`."""
    from eigencheck.selfcheck.handout_folder import Folder

    if "NBGRADER_EXECUTION" in os.environ:
        return  # nbgrader's Validate shows no output, so experiments would only slow it down
    root = handout_root()
    # A standalone notebook has only a temporary folder, without learn.py, so it saves no pictures.
    runner = ExperimentRunner(root, module, namespace, True, (root / "learn.py").exists())
    # A warning in red would look like a failure.
    with contextlib.redirect_stderr(sys.stdout):
        try:
            folder, order = Folder(root), runner.functions()
            due = [
                one for one in runner.experiments() if max(one.needs, key=order.index) == function
            ]
        except Exception as error:
            print(f"The experiments could not be loaded from {runner.root} ({summary_of(error)}).")
            return
        try:
            for one in due:
                _run_in_time(runner, one, folder)
        except KeyboardInterrupt as stop:
            print("Interrupted.", *getattr(stop, "__notes__", []))
        except TooSlow as stop:
            print("Stopped: it takes too long.", *getattr(stop, "__notes__", []))


def _run_in_time(runner: ExperimentRunner, experiment: Experiment, folder: "Folder") -> None:
    from eigencheck.selfcheck.student_clock import time_limit

    tasks = [task for task in folder.tasks_of(runner.module) if task.function in experiment.needs]
    tasks = tasks or folder.tasks_of(runner.module)  # no task is named after a function
    seconds = max(task.seconds for task in tasks) * folder.record.limits["time_factor"]
    with time_limit(CALLS_PER_EXPERIMENT * seconds, lambda at: at.f_globals is runner.namespace):
        runner.run(experiment)
