"""Copy the tasks' public declarations into a handout, except what the settings hide."""

import ast
from collections.abc import Collection, Iterator, Mapping
from pathlib import PurePosixPath

from eigencheck.tasks.task import PUBLIC
from eigenlings.content.assignment import Assignment
from eigenlings.content.curriculum import LESSONS, checks_path, solution_path
from eigenlings.errors import UsageError

# What an exam withholds besides the hints: the checks' inputs and rules, and the diagnoses.
_EXAM_ARGUMENTS = {"edges", "symptoms", "clues", "properties"}
_EXAM_DECORATORS = {"holds", "symptom", "clue"}
_EXAM_METHODS = {"facts", "parts"}
_NO_DECLARATIONS = b'"""This module is checked by pytest tests that are kept elsewhere."""\n'


def declaration_files(assignment: Assignment) -> dict[str, bytes]:
    """Return the files of tests/public that the assignment's modules need, by path."""
    ours = list(map(checks_path, assignment.modules))
    files = {
        f"{PUBLIC}/{name}": file.read_bytes()
        for name, file in assignment.curriculum.files(PUBLIC).items()
        if _is_handed_out(assignment, name)
    }
    # The student's pytest finds a module's tasks through this file.
    files = dict.fromkeys(ours, _NO_DECLARATIONS) | files
    if assignment.gives_hints:
        return files
    trees = {path: ast.parse(data) for path, data in files.items() if path.endswith(".py")}
    for tree in trees.values():
        _Withhold(assignment.is_exam).visit(tree)
    if assignment.is_exam:
        code = assignment.curriculum.files(LESSONS).values()
        experiments = [ast.parse(file.read_bytes()) for file in code if file.suffix == ".py"]
        while _drop_unused(trees, ours, experiments):
            pass
    for tree in trees.values():
        tree.body = [each for each in tree.body if not _is_spare_hint(each, tree, assignment)]
    _refuse_hints(assignment, trees)
    return files | {path: f"{ast.unparse(tree)}\n".encode() for path, tree in trees.items()}


def _is_handed_out(assignment: Assignment, name: str) -> bool:
    """Return whether a file belongs in the handout. `name` is its path below tests/public."""
    curriculum, first = assignment.curriculum, name.partition("/")[0]
    module = first if "/" in name else first.removeprefix("test_").removesuffix(".py")
    if module == first.removesuffix(".py") != first or not curriculum.find(solution_path(module)):
        return not name.startswith(("test_", "conftest.py"))
    is_only_pytest = "/" in name or not curriculum.declared_tasks(module)
    return module in assignment.modules and not (assignment.is_exam and is_only_pytest)


class _Withhold(ast.NodeTransformer):
    def __init__(self, is_exam: bool) -> None:
        self._is_exam = is_exam

    def visit_Call(self, call: ast.Call) -> ast.Call:
        self.generic_visit(call)
        if ast.unparse(call.func).endswith("mark.hints"):
            call.args = []
        for keyword in call.keywords:
            if keyword.arg == "hints" or (self._is_exam and keyword.arg == "practice"):
                keyword.value = ast.List([], ast.Load())
        if self._is_exam and _name_of(call) == "Task":
            withheld = set(_EXAM_ARGUMENTS)
            for keyword in call.keywords:
                if keyword.arg == "inputs":
                    # If the inputs are hidden, no example can be checked, and the `answer` argument
                    # may reveal the expected result.
                    withheld |= {"answer"} if isinstance(keyword.value, ast.Constant) else set()
                    keyword.value = ast.Constant(None)
            call.keywords = [each for each in call.keywords if each.arg not in withheld]
        return call

    def visit_FunctionDef(self, function: ast.FunctionDef) -> ast.AST:
        if self._is_exam and _EXAM_DECORATORS.intersection(map(_name_of, function.decorator_list)):
            return ast.Pass()
        return self.generic_visit(function)

    def visit_Expr(self, statement: ast.Expr) -> ast.AST:
        if self._is_exam and _name_of(statement.value) in _EXAM_DECORATORS:
            return ast.Pass()
        return self.generic_visit(statement)

    def visit_ClassDef(self, definition: ast.ClassDef) -> ast.AST:
        if self._is_exam and definition.bases:
            kept = [each for each in definition.body if not _defined(each) & _EXAM_METHODS]
            definition.body = kept or [ast.Pass()]
        return self.generic_visit(definition)


def _drop_unused(
    trees: Mapping[str, ast.Module], checks: Collection[str], other_code: list[ast.Module]
) -> bool:
    """Remove the unused top-level definitions, and return whether any were removed."""
    own_modules = {PurePosixPath(path).stem for path in trees}
    # Collect the names that other files use: with `from module import name`, or as `module.name`.
    attributes: set[str] = set()
    imported: dict[str | None, set[str]] = {}
    code = [*trees.values(), *other_code]
    modules = _plain_imports(code)
    for node in (node for tree in code for node in ast.walk(tree)):
        if isinstance(node, ast.ImportFrom):
            module = (node.module or "").rpartition(".")[2]
            imported.setdefault(module, set()).update(alias.name for alias in node.names)
        elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            attributes |= {node.attr} if node.value.id in modules else set()
    before = [ast.dump(tree) for tree in trees.values()]
    for path, tree in trees.items():
        used = {*_names_read(tree), *attributes, *imported.get(PurePosixPath(path).stem, ())}
        if "*" not in used:
            tree.body = list(_used_statements(tree, used, own_modules, path in checks))
    return before != [ast.dump(tree) for tree in trees.values()]


def _used_statements(
    tree: ast.Module, used: set[str], own_modules: set[str], declares_tasks: bool
) -> Iterator[ast.stmt]:
    for statement in tree.body:
        names = _defined(statement)
        if isinstance(statement, ast.ImportFrom) and statement.module in own_modules:
            statement.names = [a for a in statement.names if (a.asname or a.name) in {*used, "*"}]
            is_used = bool(statement.names)
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            # A task is needed even if no code refers to it, and any call may return a task.
            may_be_task = declares_tasks and isinstance(statement.value, ast.Call)
            is_used = may_be_task or not names or bool(names & used)
        else:
            is_used = bool(names & used) if names else not isinstance(statement, ast.Pass)
        if is_used:
            yield statement


def _plain_imports(trees: list[ast.Module]) -> set[str]:
    imports = (s for tree in trees for s in ast.walk(tree) if isinstance(s, ast.Import))
    return {alias.asname or alias.name for statement in imports for alias in statement.names}


def _defined(statement: ast.stmt) -> set[str]:
    match statement:
        case ast.FunctionDef(name=name, decorator_list=decorators):
            # A decorator such as @task.holds is itself a use.
            return set() if _EXAM_DECORATORS.intersection(map(_name_of, decorators)) else {name}
        case ast.ClassDef(name=name):
            return {name}
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return {name}
    return set()


def _names_read(tree: ast.AST) -> set[str]:
    names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Load)}


def _name_of(node: ast.expr) -> str:
    """Return the name without its prefix or arguments: `symptom` for `task.symptom("id")`."""
    match node:
        case ast.Call(func=inner):
            return _name_of(inner)
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
    return ""


def _is_spare_hint(statement: ast.stmt, tree: ast.Module, assignment: Assignment) -> bool:
    """Return whether the statement only assigns hints to a variable that is no longer used."""
    names = _defined(statement) if isinstance(statement, ast.Assign | ast.AnnAssign) else set()
    if not names or any(isinstance(node, ast.Call) for node in ast.walk(statement)):
        return False
    texts = {node.value for node in ast.walk(statement) if isinstance(node, ast.Constant)}
    holds_hint = any(texts.intersection(task.hints) for task in assignment.tasks)
    return holds_hint and names.isdisjoint(_names_read(tree))


def _refuse_hints(assignment: Assignment, trees: Mapping[str, ast.Module]) -> None:
    nodes = (node for tree in trees.values() for node in ast.walk(tree))
    texts = {node.value for node in nodes if isinstance(node, ast.Constant)}
    for task in assignment.tasks:
        if texts.intersection(task.hints):
            raise UsageError(
                f"cannot remove the hints of {task.id} from {checks_path(task.module)}; "
                "write them in the task itself, as hints=[...]"
            )
