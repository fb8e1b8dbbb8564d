"""Read a handout from disk: its tasks, their recordings, and the student's files."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from eigencheck.runtime.program import PACKAGE
from eigencheck.selfcheck.recorded_tests import RecordedTests, recorded_tests_path
from eigencheck.selfcheck.recording import Recording
from eigencheck.selfcheck.saved_work import HandoutError as HandoutError
from eigencheck.selfcheck.saved_work import SavedWork, read_work
from eigencheck.tasks.handout_record import RECORD, RECORDED, HandoutRecord
from eigencheck.tasks.pytest_task import Suite
from eigencheck.tasks.task import PUBLIC, Task, declared_tasks

# A standalone notebook has a copy of its original cells in this file.
LONE_NOTEBOOK = f"{RECORDED}/notebook.json"


def work_path(module: str, notebook: bool) -> str:
    return f"{module}.ipynb" if notebook else f"{PACKAGE}/{module}.py"


def skeleton_path(work_file: str) -> str:
    """Return the path of the untouched copy of a student's file."""
    return f"{RECORDED}/{work_file.rpartition('/')[2]}.skeleton"


def lesson_path(root: Path, module: str) -> str:
    page = f"lessons/{module}.html"
    return page if (root / page).exists() else f"lessons/{module}.md"


def examples_path(task_id: str) -> str:
    """Return the path of a task's docstring examples, which an exam has instead of a recording."""
    return f"{RECORDED}/{task_id}.examples.gz"


def recording_path(task_id: str) -> str:
    return f"{RECORDED}/{task_id}.json.gz"


class Folder:
    def __init__(self, root: Path, work: Path | None = None) -> None:
        """Open the handout at `root`. Give `work` if the student's files are in another folder."""
        self.root, self.work = root, work or root
        self.record = HandoutRecord.from_bytes(self._read(RECORD))
        self.modules = self.record.modules
        self._tasks: dict[str, list[Task]] = {}
        self._recordings: dict[str, Recording] = {}

    def tasks_of(self, module: str) -> list[Task]:
        """Return a module's tasks, with the points that the course gives them."""
        if module not in self._tasks:
            declared = declared_tasks(self.root / PUBLIC, module)
            self._tasks[module] = [
                replace(task, points=self.record.points.get(task.id, task.points))
                for task in [*declared, *self._recorded_tests(module).tasks()]
                if task.id not in self.record.skip
            ]
        return self._tasks[module]

    def task(self, task_id: str) -> Task:
        module = task_id.partition(".")[0]
        for task in self.tasks_of(module) if module in self.modules else ():
            if task.id == task_id:
                return task
        raise HandoutError(f"There is no task {task_id} in {self.root}.")

    def recording(self, task: Task) -> Recording:
        if task.id not in self._recordings:
            path = examples_path if self.record.examples_only else recording_path
            self._recordings[task.id] = Recording.from_bytes(self._read(path(task.id)))
        return self._recordings[task.id]

    def suite(self, module: str) -> Suite:
        """Return the module's public pytest tests."""
        recorded = self._recorded_tests(module)
        files = {name: self._read(path) for name, path in recorded.paths.items()}
        return Suite(module, files, recorded.names, recorded.imports)

    def _recorded_tests(self, module: str) -> RecordedTests:
        path = self.root / recorded_tests_path(module)
        return RecordedTests.from_bytes(path.read_bytes()) if path.exists() else RecordedTests()

    def skeleton(self, module: str) -> bytes:
        return self._read(skeleton_path(self.file_of(module)))

    def in_notebook(self, module: str) -> bool:
        """Return whether the module was handed out as a notebook."""
        return (self.root / skeleton_path(work_path(module, notebook=True))).exists()

    def file_of(self, module: str) -> str:
        return work_path(module, self.in_notebook(module))

    def libraries_named_in(self, code: str) -> list[str]:
        """Return the slow library modules that `code` may import."""
        parts = [part for parts in self.record.libraries.values() for part in parts]
        return [part for part in parts if all(word in code for word in part.split("."))]

    def read(
        self, also: Sequence[str] = (), unsaved: Mapping[str, bytes] | None = None
    ) -> SavedWork:
        """Read the student's work. `also` names modules of other assignments. See `read_work`."""
        modules = list(dict.fromkeys([*self.modules, *also]))
        return read_work(self.work, self.record, modules, unsaved)

    def _read(self, path: str) -> bytes:
        try:
            return (self.root / path).read_bytes()
        except OSError as error:
            raise HandoutError(
                f"{path} cannot be read ({error.strerror}). Copy it from a fresh handout."
            ) from None
