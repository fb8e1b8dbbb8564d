"""Build a module's files from an existing solution and its pytest files."""

import ast
import importlib.metadata
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from eigenlings.content import pytest_files, solution_text
from eigenlings.content.curriculum import HIDDEN, solution_path
from eigenlings.errors import UsageError

_ALIAS = '''\
"""The tests import the module by this name."""

import sys

import {module}

sys.modules[__name__] = {module}
'''
_ALWAYS_THERE = {*sys.stdlib_module_names, "numpy"}


def adopted_files(module: str, solution: Path, tests: Sequence[Path]) -> dict[str, bytes]:
    """Return the module's files, by path in a curriculum. The author's files are not changed."""
    tree = pytest_files.parsed(_existing(solution))
    if not solution_text.defined_names(tree):
        raise UsageError(f"{solution} defines nothing; --from takes the solution's Python file")
    _refuse_helpers(solution, tree)
    given = _with_what_they_need(solution, list(_named_files(tests, solution)))
    with_tests = [path for path in given if path.suffix == ".py" and pytest_files.has_tests(path)]
    if not with_tests:
        raise UsageError(
            f"there is no test in {', '.join(map(str, tests))}; pytest finds functions whose "
            "names begin with `test`"
        )
    home = Path(os.path.commonpath([path.parent for path in given]))
    files = {solution_path(module): solution.read_bytes()}
    for path in given:
        name = path.relative_to(home)
        if path in with_tests and not pytest_files.is_test_file(path.name):
            name = name.with_name(f"test_{path.name}")
        files[f"{HIDDEN}/{module}/{name.as_posix()}"] = path.read_bytes()
    aliases = {name for path in given for name in _names_of(solution, path)}
    if not aliases and not any(module.encode() in path.read_bytes() for path in with_tests):
        raise UsageError(
            f"no test imports {solution.stem} or {module}; the tests have to import the module by "
            "one of these names"
        )
    for alias in aliases - {module, f"exercises.{module}"}:
        path_in_suite = alias.replace(".", "/")
        files[f"{HIDDEN}/{module}/{path_in_suite}.py"] = _ALIAS.format(module=module).encode()
    return files


def libraries_of(solution: Path, modules: Sequence[str]) -> dict[str, str]:
    """Return the name of each package that the solution needs installed, by its import name."""
    packages = solution_text.imported_packages(pytest_files.parsed(solution))
    needed = sorted(packages - _ALWAYS_THERE - set(modules))
    installed = importlib.metadata.packages_distributions() if needed else {}
    return {name: installed.get(name, [name])[0] for name in needed}


def _existing(path: Path) -> Path:
    if not path.is_file():
        raise UsageError(f"{path} is not a file; check the path")
    return path


def _named_files(tests: Sequence[Path], solution: Path) -> Iterator[Path]:
    for path in map(Path.resolve, tests):
        for file in sorted(path.rglob("*")) if path.is_dir() else [_existing(path)]:
            parts = file.relative_to(path).parts
            is_stray = any(part.startswith(".") or part == "__pycache__" for part in parts)
            if file.is_file() and not is_stray and file != solution.resolve():
                yield file


def _with_what_they_need(solution: Path, named: list[Path]) -> list[Path]:
    """Return the `named` files, plus conftest.py and the helpers and data files that they use."""
    found = list(dict.fromkeys(named))
    for path in found:  # the list grows during the loop
        if path.suffix != ".py":
            continue
        tree = pytest_files.parsed(path)
        texts = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
        names = ["conftest.py", *(f"{name.replace('.', '/')}.py" for name in _imported(tree))]
        names += [text for text in texts if isinstance(text, str) and _may_name_data(text)]
        if any(getattr(node, "level", 0) for node in ast.walk(tree)):
            names.append("__init__.py")
        for near in ((path.parent / name).resolve() for name in names):
            is_new = near not in found and near != solution.resolve()
            if is_new and near.is_relative_to(path.parent) and os.path.isfile(near):  # noqa: PTH113
                found.append(near)
    return found


def _may_name_data(text: str) -> bool:
    return "." in text and len(text) < 200 and text.isprintable() and not text.endswith(".py")


def _imported(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from [node.module] if node.module else []
            prefix = f"{node.module}." if node.module else ""
            yield from (prefix + alias.name for alias in node.names)


def _names_of(solution: Path, test: Path) -> set[str]:
    """Return the dotted module names that a test file uses to import the solution."""
    imported = _imported(pytest_files.parsed(test)) if test.suffix == ".py" else ()
    parts = solution.resolve().with_suffix("").parts
    return {name for name in imported if tuple(name.split(".")) == parts[-name.count(".") - 1 :]}


def _refuse_helpers(solution: Path, tree: ast.Module) -> None:
    for name in _imported(tree):
        if (helper := solution.with_name(f"{name}.py")).is_file() and helper != solution:
            raise UsageError(
                f"{solution} imports {helper.name}, but a module must be one file. Copy that code "
                "into the solution. Put `# given` on the first line of each part that students get"
            )
