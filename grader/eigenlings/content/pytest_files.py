"""Find the test functions in pytest files by parsing them. Nothing is imported or run.

Most commands need the list of tasks, and starting pytest to get that list would add a second to
each command. The audit checks that pytest collects the same tests.
"""

import ast
import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from eigencheck.tasks.pytest_task import PytestTask
from eigencheck.tasks.task import USUAL_SECONDS
from eigenlings.errors import UsageError

_TEST_FILE = re.compile(r"test_.*\.py|.*_test\.py")
Function = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(frozen=True)
class PytestFile:
    name: str  # its path in the suite's folder
    path: Path  # where the author keeps it
    hidden: bool


@dataclass(frozen=True)
class _Test:
    classes: tuple[str, ...]
    name: str
    definition: Function | None  # None for a Hypothesis state machine
    marks: Sequence[ast.expr]  # its pytest markers, the innermost first
    helpers: Sequence[ast.AST] = ()  # the other methods of its class


def is_test_file(name: str) -> bool:
    return _TEST_FILE.fullmatch(posixpath.basename(name)) is not None


def parsed(path: Path) -> ast.Module:
    try:
        return ast.parse(path.read_bytes())
    except (SyntaxError, ValueError) as error:
        line = getattr(error, "lineno", None) or 1
        cause = getattr(error, "msg", error)
        raise UsageError(f"{path}, line {line}: SyntaxError: {cause}; fix that line") from None


def words_in(tree: ast.AST) -> set[str]:
    """Return the names that the code uses or imports, including dotted names in strings."""
    words = set()
    for node in ast.walk(tree):
        fields = vars(node)
        for field in ("id", "attr", "arg", "name", "module", "value"):
            if isinstance(text := fields.get(field), str) and " " not in text:
                words.update(text.split("."))
    return words


def has_tests(path: Path) -> bool:
    return any(_tests_in(parsed(path)))


def written_tests(files: Sequence[PytestFile]) -> set[str]:
    """Return pytest's node id for each test in the files, including skipped tests."""
    return {
        "::".join([file.name, *test.classes, test.name])
        for file in files
        for test in _tests_in(parsed(file.path))
    }


def pytest_tasks(
    module: str, files: Sequence[PytestFile], taken: Sequence[str]
) -> list[PytestTask]:
    """Return a task for each test function. `taken` are the names of the module's other tasks."""
    found: list[tuple[PytestTask, list[str]]] = []
    for file in files:
        tree = parsed(file.path)
        conftest = file.path.with_name("conftest.py")
        beside = [*(parsed(conftest).body if conftest.is_file() else ()), *tree.body]
        for test in _tests_in(tree):
            # pytest does not count the results of these tests either.
            if {"skip", "xfail", "expectedFailure"}.isdisjoint(map(_called_name, test.marks)):
                side = "hidden" if file.hidden else "public"
                places = [side, re.sub(r"\W", "_", file.name.removesuffix(".py")), *test.classes]
                found.append((_task(module, file, test, beside), places))
    return _with_distinct_names(module, found, taken)


def _task(module: str, file: PytestFile, test: _Test, beside: Sequence[ast.stmt]) -> PytestTask:
    def mark(name: str, default: list[Any]) -> list[Any]:
        return next(iter(_mark_arguments(test, name, file.path)), default)

    name = test.name if test.definition else test.classes[0]
    try:
        [points], [seconds] = mark("points", [1]), mark("seconds", [USUAL_SECONDS])
        return PytestTask(
            id=f"{module}.{name}",
            points=points,
            seconds=seconds,
            hints=list(map(str, mark("hints", []))),
            node="::".join([file.name, *test.classes, test.name]),
            hidden=file.hidden,
            summary=(test.definition and ast.get_docstring(test.definition)) or "",
            uses=_words_behind(test, beside),
        )
    except ValueError:
        raise UsageError(
            f"{file.path}: the pytest markers `points` and `seconds` of {name} each take one "
            "number, as in @pytest.mark.points(2)"
        ) from None


def _with_distinct_names(
    module: str, found: Sequence[tuple[PytestTask, list[str]]], taken: Sequence[str]
) -> list[PytestTask]:
    """Make test names unique, by prefixing the class, the file, or "public" or "hidden"."""
    names = [task.function for task, _ in found]
    places = [list(each) for _, each in found]
    while shared := {name for name, count in Counter([*names, *taken]).items() if count > 1}:
        for index, name in enumerate(names):
            if name in shared:
                names[index] = f"{places[index].pop() if places[index] else index}_{name}"
    return [replace(task, id=f"{module}.{n}") for (task, _), n in zip(found, names, strict=True)]


def _tests_in(tree: ast.Module) -> Iterator[_Test]:
    classes = {node.name: node for node in tree.body if isinstance(node, ast.ClassDef)}
    yield from _tests_among(tree.body, (), _own_marks(tree.body), classes)


def _tests_among(
    body: Sequence[ast.stmt],
    path: tuple[str, ...],
    marks: Sequence[ast.expr],
    classes: Mapping[str, ast.ClassDef],
) -> Iterator[_Test]:
    # As in Python, a later definition replaces an earlier one of the same name.
    members = {_name_of(node): node for node in body}
    helpers = [node for name, node in members.items() if path and not name.startswith("test")]
    for name, node in members.items():
        if isinstance(node, Function) and name.startswith("test") and not _is_fixture(node):
            yield _Test(path, name, node, [*node.decorator_list, *marks], helpers)
        elif isinstance(node, ast.ClassDef) and name not in path:
            line = _ancestry(node, classes)
            inherited = [member for cls in reversed(line) for member in cls.body]
            is_case = any("TestCase" in ast.unparse(base) for cls in line for base in cls.bases)
            has_init = any(_name_of(member) == "__init__" for member in inherited)
            if is_case or (name.startswith("Test") and not has_init):
                own = [mark for cls in line for mark in cls.decorator_list + _own_marks(cls.body)]
                yield from _tests_among(inherited, (*path, name), [*own, *marks], classes)
        elif isinstance(node, ast.Assign) and getattr(node.value, "attr", "") == "TestCase":
            yield _Test((name,), "runTest", None, marks, list(classes.values()))


def _name_of(node: ast.stmt) -> str:
    if isinstance(node, ast.Assign):
        return getattr(node.targets[0], "id", "")
    return getattr(node, "name", "")


def _ancestry(node: ast.ClassDef, classes: Mapping[str, ast.ClassDef]) -> list[ast.ClassDef]:
    """Return the class, followed by its bases that the same file defines."""
    others = {name: each for name, each in classes.items() if name != node.name}
    bases = [others[base.id] for base in node.bases if getattr(base, "id", "") in others]  # type: ignore[attr-defined]
    return [node, *(each for base in bases for each in _ancestry(base, others))]


def _is_fixture(node: Function) -> bool:
    return any(_called_name(each) == "fixture" for each in node.decorator_list)


def _own_marks(body: Sequence[ast.stmt]) -> list[ast.expr]:
    values = [n.value for n in body if isinstance(n, ast.Assign) and _name_of(n) == "pytestmark"]
    return [mark for value in values for mark in getattr(value, "elts", [value])]


def _called_name(mark: ast.expr) -> str:
    return ast.unparse(getattr(mark, "func", mark)).rpartition(".")[2]


def _mark_arguments(test: _Test, name: str, path: Path) -> list[list[Any]]:
    """Return the arguments of each pytest marker called `name`, the innermost marker first."""
    found = []
    for mark in (mark for mark in test.marks if _called_name(mark) == name):
        given = [*mark.args, *(k.value for k in mark.keywords)] if type(mark) is ast.Call else []
        try:
            found.append(list(map(ast.literal_eval, given)))
        except ValueError:
            raise UsageError(
                f"{path}, line {mark.lineno}: the arguments of @pytest.mark.{name} must be "
                "literal values; replace any variable or calculation with its value"
            ) from None
    return found


def _words_behind(test: _Test, beside: Sequence[ast.stmt]) -> list[str]:
    """Return the names used in a test, and in its fixtures and helpers."""
    helpers = {_name_of(node): node for node in beside if _name_of(node)}
    words: set[str] = set()
    waiting: list[ast.AST] = [*filter(None, [test.definition]), *test.helpers]
    while waiting:
        new = words_in(waiting.pop())
        waiting += [helpers[word] for word in new - words if word in helpers]
        words |= new
    return sorted(words)
