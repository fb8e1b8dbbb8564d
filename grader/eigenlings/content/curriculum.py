"""Load a curriculum: a folder of modules, with each task's public and hidden declarations."""

import contextlib
import functools
import inspect
import traceback
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from types import ModuleType

from eigencheck.tasks.check_task import CheckTask, Implementation, Right, Wrong
from eigencheck.tasks.handout_record import RECORDED
from eigencheck.tasks.importer import Importer
from eigencheck.tasks.instructor_half import Function, Hidden
from eigencheck.tasks.pytest_task import PytestTask
from eigencheck.tasks.task import PUBLIC, Task, imports_its_module, tasks_declared_in
from eigenlings import layout
from eigenlings.content import manifest
from eigenlings.content.pytest_files import PytestFile, is_test_file, parsed, pytest_tasks, words_in
from eigenlings.content.stubs import Stubs
from eigenlings.errors import UsageError

SOLUTIONS, HIDDEN, LESSONS, EXERCISES = "solutions", "tests/hidden", "lessons", "exercises"
_SAMPLE_FOLDERS = ("variants/", "wrong/")


def solution_path(module: str) -> str:
    return f"{SOLUTIONS}/{module}.py"


def checks_path(module: str) -> str:
    return f"{PUBLIC}/test_{module}.py"


def mistakes_path(module: str) -> str:
    return f"{HIDDEN}/{module}/mistakes.py"


def lesson_path(module: str) -> str:
    return f"{LESSONS}/{module}/lesson.md"


class Curriculum:
    """A folder of modules with their solutions, checks and lessons. The default is the kit's.

    A curriculum can include modules from the kit. A file in the curriculum then overrides the kit's
    file with the same path.
    """

    def __init__(self, root: Path = layout.KIT_CURRICULUM) -> None:
        self.root = root.resolve()
        stated = manifest.read_manifest(self.root)
        self.title, self.libraries = stated.title, stated.libraries
        self.modules, self.core = stated.modules, stated.core
        self.roots = [self.root, layout.KIT_CURRICULUM] if stated.takes_from_kit else [self.root]
        # A handout has only the public folder, so public files may import nothing else.
        self._public = Importer(self.folders(PUBLIC))
        self._hidden = Importer(self.folders(PUBLIC, HIDDEN, SOLUTIONS))
        self.is_the_kits = self.root == layout.KIT_CURRICULUM
        self.tasks_of = functools.cache(self._load_tasks)
        self.declared_tasks = functools.cache(self._load_declared_tasks)
        self.pytest_files = functools.cache(self._find_pytest_files)
        self.pytest_tasks = functools.cache(self._load_pytest_tasks)
        self._to_write = functools.cache(self._find_what_to_write)
        self.words_in_tests = functools.cache(self._read_words_in_tests)
        self.stubs = functools.cache(self._load_stubs)
        self.implementations = functools.cache(self._load_implementations)
        self.hidden_half = functools.cache(self._load_hidden_half)
        self.solution = functools.cache(self._load_solution)
        self.solution_text = functools.cache(lambda module: self.text(solution_path(module)))
        self.parameters = functools.cache(self._parameters)
        for module in self.modules:
            self.file(solution_path(module))

    def select(self, names: Iterable[str] | None) -> list[str]:
        """Convert short or full module names to full names, in teaching order.

        If `names` is None, return the curriculum's core modules.
        """
        return list(self.core) if names is None else manifest.select(names, self.modules)

    def short_names(self, modules: Iterable[str]) -> list[str]:
        return [manifest.shortest_name(module, self.modules) for module in modules]

    def tasks_in(self, modules: Iterable[str]) -> list[Task]:
        return [task for module in modules for task in self.tasks_of(module)]

    def task_named(self, task_id: str) -> Task:
        for task in self.tasks_of(task_id.partition(".")[0]):
            if task.id == task_id:
                return task
        raise UsageError(f"there is no task {task_id} in {self.root}; check where it is named")

    def outline(self) -> dict[str, list[str]]:
        """Return, for every module, the names of the functions and classes that students write."""
        return {module: list(self._to_write(module)) for module in self.modules}

    def _find_what_to_write(self, module: str) -> list[str]:
        if self.pytest_tasks(module):
            return self.stubs(module).to_write()
        return [task.function for task in self.tasks_of(module)]

    def case_tasks(self, module: str) -> list[Task]:
        """Return the tasks that are judged by calling a function on cases."""
        return [task for task in self.declared_tasks(module) if task.has_cases]

    def own_test_files(self, module: str, side: str) -> dict[str, Path]:
        """Return a module's files in PUBLIC or HIDDEN, except those in variants/ and wrong/."""
        beside = self.find(f"{side}/test_{module}.py")
        inside = self.files(f"{side}/{module}")
        return ({beside.name: beside} if beside else {}) | {
            name: path for name, path in inside.items() if not name.startswith(_SAMPLE_FOLDERS)
        }

    def reference(self, task: Task) -> Function:
        function = getattr(self.solution(task.module), task.function, None)
        if isinstance(function, type):
            raise UsageError(
                f"{self.file(solution_path(task.module))}: {task.function} is a class, and a Task "
                "checks a function. Remove that Task, and "
                f"check the class with plain pytest tests in {HIDDEN}/{task.module}/"
            )
        if not callable(function):
            raise UsageError(
                f"{self.file(solution_path(task.module))} does not define {task.function}; "
                f"add it, or remove that task from {checks_path(task.module)}"
            )
        return function

    def find(self, path: str) -> Path | None:
        return next((root / path for root in self.roots if (root / path).is_file()), None)

    def file(self, path: str) -> Path:
        if not (found := self.find(path)):
            raise UsageError(
                f"{self.root / path} is missing; write it, or take its module out of "
                f"{manifest.FILE_NAME}"
            )
        return found

    def text(self, path: str) -> str:
        try:
            return self.file(path).read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            raise UsageError(f"{self.file(path)} is not UTF-8 text; save it as UTF-8") from None

    def folders(self, *names: str) -> list[Path]:
        return [root / name for root in self.roots for name in names if (root / name).is_dir()]

    def files(self, folder: str) -> dict[str, Path]:
        """Return all the author's files below `folder`, by their relative paths."""
        found = {
            path.relative_to(home).as_posix(): path
            for home in reversed(self.folders(folder))
            for path in home.rglob("*")
            if path.is_file() and not any(path.is_relative_to(r / RECORDED) for r in self.roots)
        }
        return {
            name: found[name]
            for name in sorted(found)
            if not any(part.startswith(".") or part == "__pycache__" for part in name.split("/"))
        }

    def secret_files(self) -> list[Path]:
        """Return the files that students must not read, including the kit's overridden files."""
        return [
            home / name
            for folder in (SOLUTIONS, HIDDEN)
            for name in self.files(folder)
            for home in self.folders(folder)
            if (home / name).is_file()
        ]

    def import_hidden(self, path: Path) -> ModuleType:
        """Import a hidden file. It may import other hidden or public files."""
        return self._import(self._hidden, path)

    def _load_tasks(self, module: str) -> list[Task]:
        if not (tasks := [*self.declared_tasks(module), *self.pytest_tasks(module)]):
            raise UsageError(
                f"{module} has no checks. Declare a Task for each function in "
                f"{self.root / checks_path(module)}, or put pytest files in {HIDDEN}/{module}/"
            )
        return tasks

    def _find_pytest_files(self, module: str) -> list[PytestFile]:
        files = [
            PytestFile(name, path, side == HIDDEN)
            for side in (PUBLIC, HIDDEN)
            for name, path in self.own_test_files(module, side).items()
            if is_test_file(name)
        ]
        # In a file that declares Tasks, a function such as `test_rows` may build inputs and not be
        # a test.
        checks = self.find(checks_path(module))
        only_declares = checks and self.declared_tasks(module) and not imports_its_module(checks)
        return [file for file in files if not (only_declares and file.path == checks)]

    def _load_pytest_tasks(self, module: str) -> list[PytestTask]:
        taken = [task.function for task in self.declared_tasks(module)]
        return pytest_tasks(module, self.pytest_files(module), taken)

    def _read_words_in_tests(self, module: str) -> set[str]:
        files = self.pytest_files(module)
        conftests = {file.path.with_name("conftest.py") for file in files}
        paths = [*(file.path for file in files), *filter(Path.is_file, conftests)]
        return set().union(*(words_in(parsed(path)) for path in paths))

    def _load_stubs(self, module: str) -> Stubs:
        parsed(self.file(solution_path(module)))
        return Stubs(self.solution_text(module), self.words_in_tests(module))

    def _load_implementations(self, task: CheckTask) -> list[Implementation]:
        path = self.file(f"{HIDDEN}/{task.module}/implementations.py")
        listed = vars(self._import(self._hidden, path)).get(task.function, [])
        if {Right, Wrong} != set(map(type, listed)):
            raise UsageError(f"{path}: make {task.function} a list of Right and Wrong, with both")
        return listed

    def _load_declared_tasks(self, module: str) -> list[Task]:
        if not (path := self.find(checks_path(module))):
            return []
        helpers = self.folders(f"{PUBLIC}/{module}")
        with self.blaming(path):
            importer = Importer([*helpers, *self.folders(PUBLIC)]) if helpers else self._public
            tasks = tasks_declared_in(path, importer)
        for task in tasks:
            if task.module != module or not task.function.isidentifier():
                raise UsageError(f"{path}: change the id {task.id!r} to '{module}.FUNCTION'")
            for need in task.needs:
                if not self.find(checks_path(need.partition(".")[0])):
                    raise UsageError(f"{path}: {task.id} needs {need!r}; give a task's full id")
        return tasks

    def _load_hidden_half(self, module: str) -> Hidden:
        if not (path := self.find(mistakes_path(module))):
            return Hidden()
        if not isinstance(hidden := vars(self._import(self._hidden, path)).get("hidden"), Hidden):
            raise UsageError(f"{path} does not define `hidden`; add the line `hidden = Hidden()`")
        return hidden

    def _load_solution(self, module: str) -> ModuleType:
        return self._import(self._hidden, self.file(solution_path(module)))

    def _parameters(self, task: Task) -> Mapping[str, inspect.Parameter]:
        return inspect.signature(self.reference(task)).parameters

    def _import(self, importer: Importer, path: Path) -> ModuleType:
        with self.blaming(path):
            return importer.load(path)

    @contextlib.contextmanager
    def blaming(self, path: Path) -> Iterator[None]:
        """Convert an exception in a curriculum's code to a UsageError with the file and line."""
        try:
            yield
        except UsageError:
            raise
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            places, cause = [(frame.filename, frame.lineno) for frame in frames], str(error)
            if isinstance(error, SyntaxError):
                places, cause = [*places, (error.filename or "", error.lineno)], error.msg
            homes = self.folders(SOLUTIONS, PUBLIC, HIDDEN)
            ours = [
                f"{file}, line {line}"
                for file, line in places
                if any(map(Path(file).is_relative_to, homes))
            ]
            where, what = (ours[-1], "that line") if ours else (path, "that file")
            raise UsageError(f"{where}: {type(error).__name__}: {cause}; fix {what}") from None
