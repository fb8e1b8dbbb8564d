"""Remember which tasks passed, so that `learn.py` checks again only what a change can affect.

A pass is stored as a digest of all that it depends on: the student's code and data, the handout's
checks, and the installed packages. Other verdicts are never stored.
"""

import ast
import builtins
import contextlib
import functools
import hashlib
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import eigencheck
from eigencheck.runtime.statements import Statement
from eigencheck.selfcheck.dependencies import names_needed, statements_in
from eigencheck.selfcheck.handout_folder import Folder
from eigencheck.selfcheck.saved_work import SavedWork
from eigencheck.tasks.task import PUBLIC, Task

CACHE = f"{PUBLIC}/__pycache__/passed.txt"
_MAX_PASSES = 1000
# With these names, code can reach a function without naming it.
_INDIRECT = {
    *("globals", "locals", "vars", "eval", "exec", "getattr", "setattr", "modules", "inspect"),
    *("__dict__", "__globals__", "__getattr__", "__import__", "importlib", "runpy", "_getframe"),
}
_CONSTANT = (ast.Constant, ast.UnaryOp, ast.BinOp, ast.Tuple, ast.unaryop, ast.operator, ast.Load)


class PassCache:
    """The stored passes, for one version of the student's work."""

    def __init__(self, folder: Folder, saved: SavedWork) -> None:
        self._folder, self._saved = folder, saved
        self._path = folder.root / CACHE
        self._surroundings = _digest([sys.version, sys.executable, *_file_stamps(folder.root)])
        self._key = functools.cache(self._key_of)
        self._used_by = functools.cache(lambda module: saved.used_by([module]))
        self._passes: list[str] = []
        with contextlib.suppress(OSError):
            self._passes = self._path.read_text("ascii", "replace").split()
        self._earlier = set(self._passes)

    def has_passed(self, task: Task) -> bool:
        """Return whether the task passed in an earlier run, and its code is unchanged."""
        if not self._earlier:
            return False
        # Functions that share state have to run together, as they do in grading.
        together = [task] if self._is_separable(task) else self._folder.tasks_of(task.module)
        return all(self._key(each) in self._earlier for each in together)

    def add(self, task: Task) -> None:
        self._passes = [*self._passes[-_MAX_PASSES:], self._key(task)]
        with contextlib.suppress(OSError):  # in a read-only folder, every run checks everything
            self._path.parent.mkdir(exist_ok=True)
            self._path.write_text("\n".join(self._passes), "ascii", "replace")

    def _key_of(self, task: Task) -> str:
        used = self._used_by(task.module)
        code: list[object] = [used.sources]
        if self._is_separable(task):
            modules = {name: statements_in(source.text) for name, source in used.sources.items()}
            code = list(_code_behind(task.function, modules))
        return _digest([self._surroundings, task.id, used.unreadable, used.data, *code])

    def _is_separable(self, task: Task) -> bool:
        """Return whether the task's result can be cached separately from the module's other tasks.

        This requires that the module defines the task's function, and that no module it uses has
        shared state.
        """
        sources = self._used_by(task.module).sources
        own = statements_in(sources[task.module].text) if task.module in sources else []
        return any(task.function in statement.binds for statement in own) and all(
            _has_no_state(source.text) for source in sources.values()
        )


def _code_behind(function: str, modules: dict[str, Sequence[Statement]]) -> Iterator[object]:
    """Yield the code that can affect `function`, for use in its cache key.

    This is every top-level statement, except the definitions of functions that neither `function`
    nor the top-level code uses. So editing an unrelated function keeps the cached pass valid.
    """
    every = [statement for statements in modules.values() for statement in statements]
    others = [each for each in every if not isinstance(each.node, ast.FunctionDef)]
    needed = names_needed({function}.union(*(each.uses for each in others)), every)
    for module, statements in modules.items():
        for statement in statements:
            is_function = isinstance(statement.node, ast.FunctionDef)
            if statement.node and (not is_function or statement.binds & needed):
                yield module, ast.dump(statement.node)


@functools.lru_cache(maxsize=64)
def _has_no_state(text: str) -> bool:
    """Return whether a module has only imports, constants and functions without shared state."""
    return all(map(_is_stateless, statements_in(text)))


def _is_stateless(statement: Statement) -> bool:
    match statement.node:
        case ast.If(test=test, orelse=[]):
            return ast.unparse(test) == "__name__ == '__main__'"
        case ast.Assign(targets=[ast.Name(id=name)], value=value):
            is_constant = all(isinstance(node, _CONSTANT) for node in ast.walk(value))
            return is_constant and not hasattr(builtins, name)
        case ast.Import() | ast.ImportFrom():
            return _INDIRECT.isdisjoint(statement.uses)
        case node if node and statement.is_inert:
            is_indirect = _INDIRECT.intersection(statement.uses | statement.binds)
            return not is_indirect and not any(map(_changes_state, ast.walk(node)))
    return False


def _changes_state(node: ast.AST) -> bool:
    sets_attribute = isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load)
    return sets_attribute or isinstance(node, ast.Global)


def _file_stamps(root: Path) -> Iterator[object]:
    """Yield file times and sizes that change when the checks or the installed packages do."""
    checks = [*(root / PUBLIC).rglob("*"), *Path(eigencheck.__path__[0]).rglob("*.py")]
    files = [path for path in checks if "__pycache__" not in path.parts and path.is_file()]
    package_folders = [Path(entry) for entry in sys.path if entry and Path(entry).resolve() != root]
    for path in sorted(files + package_folders):
        with contextlib.suppress(OSError):
            status = path.stat()
            yield str(path), status.st_size, status.st_mtime_ns


def _digest(parts: list[object]) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()
