"""Find a function that is written but cannot be called, for example because it is misspelt."""

import ast
import difflib
from collections.abc import Collection, Iterator, Sequence

from eigencheck.runtime.statements import is_stub, raises_not_implemented
from eigencheck.tasks.case import Fault

_ALIKE = 0.8


def near_miss(
    module: str, name: str, nodes: Sequence[ast.stmt], task_names: Collection[str]
) -> Fault | None:
    """Return the fault if the missing function `name` is misspelt, nested or unreachable.

    `nodes` are the module's top-level statements.
    """
    written = list(_written_functions(nodes))
    for node in reversed(written):
        if node.name == name and node in nodes:
            if left := next(filter(raises_not_implemented, node.body), None):
                return Fault("misplaced", "unreached", "", module, left.lineno)
            return None
    for node in written:
        if node.name == name:
            return Fault("misplaced", "nested", "", module, node.lineno)
    # If the stub is still present, a function with a similar name is taken to be a helper.
    if any(isinstance(node, ast.FunctionDef) and node.name == name for node in nodes):
        return None
    others = {_folded(node.name): node for node in written if node in nodes}
    # Ignore a name that is closer to the name of another task.
    tasks = {_folded(task) for task in [name, *task_names]}
    for spelling in difflib.get_close_matches(_folded(name), others, cutoff=_ALIKE):
        if difflib.get_close_matches(spelling, tasks, 1) == [_folded(name)]:
            node = others[spelling]
            return Fault("misplaced", "misspelt", node.name, module, node.lineno)
    return None


def _written_functions(nodes: Sequence[ast.stmt]) -> Iterator[ast.FunctionDef]:
    for top in nodes:
        for node in ast.walk(top):
            if isinstance(node, ast.FunctionDef) and not is_stub(node):
                yield node


def _folded(name: str) -> str:
    return name.lower().replace("_", "")
