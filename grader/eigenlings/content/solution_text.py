"""Parse a solution to find its definitions and imports, without running it."""

import ast
from collections.abc import Iterator

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def definitions(tree: ast.Module) -> dict[str, Definition]:
    """Return the top-level functions and classes, by name."""
    return {node.name: node for node in tree.body if isinstance(node, Definition)}


def assigned_names(node: ast.stmt) -> list[str]:
    if not isinstance(node, ast.Assign | ast.AnnAssign):
        return []
    targets = node.targets if isinstance(node, ast.Assign) else [node.target]
    names = (name for target in targets for name in ast.walk(target))
    return [name.id for name in names if type(name) is ast.Name and type(name.ctx) is ast.Store]


def defined_names(tree: ast.Module) -> list[str]:
    """Return the names of the top-level functions, classes and variables."""
    assigned = [name for node in tree.body for name in assigned_names(node)]
    return list(dict.fromkeys([*definitions(tree), *assigned]))


def imports(tree: ast.Module) -> dict[str, str]:
    """Return a separate import statement for each name that is imported at the top level."""
    return dict(_imports(tree))


def imported_packages(tree: ast.Module) -> set[str]:
    """Return the top-level packages that any statement imports by an absolute name."""
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            names.add(str(node.module))
    return {name.partition(".")[0] for name in names}


def _imports(tree: ast.Module) -> Iterator[tuple[str, str]]:
    for node in tree.body:
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield alias.asname or alias.name.partition(".")[0], f"import {ast.unparse(alias)}"
        elif isinstance(node, ast.ImportFrom) and not node.level and node.module != "__future__":
            for alias in (alias for alias in node.names if alias.name != "*"):
                yield alias.asname or alias.name, f"from {node.module} import {ast.unparse(alias)}"
