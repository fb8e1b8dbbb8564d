"""Restore the names that a student's demo code has overwritten, as `sum = 0` does."""

import ast
import builtins
import sys
from collections.abc import Collection, Mapping, Sequence
from types import ModuleType
from typing import Any


def is_namesake(value: Any, name: str, own_modules: Collection[str]) -> bool:
    """Return whether `value` is a library's function that is also called `name`."""
    home = str(getattr(value, "__module__", ""))
    return home not in own_modules and getattr(sys.modules.get(home), name, None) is value


def is_definition(
    value: Any, name: str, defined: Mapping[str, Any], own_modules: Collection[str]
) -> bool:
    """Return whether binding `name` to `value` is part of the program, and not demo code."""
    if not callable(value):
        return isinstance(value, ModuleType)
    was_own = getattr(defined.get(name), "__module__", None) in own_modules
    return not (was_own and is_namesake(value, name, own_modules))


def restore_definitions(
    namespace: dict[str, Any],
    defined: Mapping[str, Any],
    nodes: Sequence[ast.stmt],
    task_names: Collection[str],
    own_modules: Collection[str],
) -> None:
    """Restore each overwritten name to its last definition, which is in `defined`.

    A constant such as `max = 10` is kept, unless it has a task's name or a function needs the
    original, as in a call of `max`.
    """
    for name, value in list(namespace.items()):
        meant = defined.get(name, vars(builtins).get(name, value))
        if meant is value or name[:2] == "__" or is_definition(value, name, defined, own_modules):
            continue
        if name in task_names or callable(value) or _is_needed_as(name, meant, value, nodes):
            namespace[name] = meant


def _is_needed_as(name: str, meant: Any, value: Any, nodes: Sequence[ast.stmt]) -> bool:
    """Return whether a function uses `name` in a way that needs its original value, `meant`.

    `value` is the value that has overwritten the name.
    """
    definitions = (top for top in nodes if isinstance(top, ast.FunctionDef | ast.ClassDef))
    for node in (node for top in definitions for node in ast.walk(top)):
        match node:
            case ast.Call(func=ast.Name(id=used)) if used == name:
                return True
            case ast.keyword(arg="key" | "dtype", value=ast.Name(id=used)) if used == name:
                return True
            case ast.Attribute(value=ast.Name(id=used), attr=attribute) if used == name:
                if hasattr(meant, attribute) and not hasattr(value, attribute):
                    return True
    return False
