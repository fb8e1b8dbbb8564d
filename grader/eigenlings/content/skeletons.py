"""Generate the students' skeletons from the reference solutions."""

import ast
import re
import textwrap
from collections.abc import Collection, Iterator

from eigencheck.tasks.task import CALLS_PER_TASK, Task
from eigenlings.content.curriculum import Curriculum, solution_path
from eigenlings.content.solution_text import definitions
from eigenlings.errors import UsageError

# The footer also changes sys.path, but too late for imports at the top of the file.
HEADER = """\
if not __package__:  # Lets you import your other modules from `exercises`.
    import sys

    sys.path.append(sys.path[0] + "/..")
"""
FOOTER = """\
if __name__ == "__main__":
    # Lists what is missing, and runs the experiments with what is finished.
    import pathlib
    import sys

    sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1]))
    from eigencheck.script import main

    main(globals())
"""


def skeleton(
    curriculum: Curriculum, module: str, time_factor: float = 1, skip: Collection[str] = ()
) -> str:
    docstring = introduction(curriculum, module, time_factor, skip)
    docstring = docstring.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    statements = imports(curriculum, module)
    # Python requires `__future__` imports to come first.
    first = [f"{line}\n\n" for line in statements if line.startswith("from __future__")]
    rest = [f"{line}\n" for line in statements if not line.startswith("from __future__")]
    head = "".join([f'"""{docstring}\n"""\n\n', *first, HEADER, "\n" if rest else "", *rest])
    parts = [f"{text}\n" for text in blocks(curriculum, module, skip).values()]
    return "\n\n".join([head, *parts, FOOTER])


def imports(curriculum: Curriculum, module: str) -> list[str]:
    """Return the import statements that students get."""
    if curriculum.case_tasks(module):
        return ["import numpy as np"]  # the solution's imports would reveal its method
    return curriculum.stubs(module).imports()


def blocks(curriculum: Curriculum, module: str, skip: Collection[str] = ()) -> dict[str, str]:
    """Return each function, class and value that students get, by name."""
    declared = curriculum.declared_tasks(module)
    found = {task.function: stub(curriculum, task).rstrip() for task in declared}
    if curriculum.pytest_tasks(module):
        found = curriculum.stubs(module).blocks()
    skipped = {task.function for task in declared if task.id in skip}
    return {name: text for name, text in found.items() if name not in skipped}


def introduction(
    curriculum: Curriculum, module: str, time_factor: float = 1, skip: Collection[str] = ()
) -> str:
    """Return the solution's module docstring, with the time limits that the tasks declare."""
    tasks = [task for task in curriculum.tasks_of(module) if task.id not in skip]
    usual = min(task.seconds for task in tasks)
    longer = "".join(
        f", {t.function} {t.seconds * time_factor:g}" for t in tasks if t.seconds != usual
    )
    limits = (
        f"Time limits, in CPU seconds: {usual * time_factor:g} for one call{longer}. "
        f"Checking one function may take {CALLS_PER_TASK} times that limit in total."
    )
    if not curriculum.declared_tasks(module):
        limits = limits.replace("Checking one function", "Running one test")
    docstring = ast.get_docstring(curriculum.stubs(module).tree) or f"The exercise {module}."
    skipped = _skipped_but_named(curriculum, module, skip)
    return "\n\n".join([docstring, *skipped, textwrap.fill(limits, 99)])


def _skipped_but_named(curriculum: Curriculum, module: str, skip: Collection[str]) -> Iterator[str]:
    """Describe each skipped function that another docstring refers to."""
    tree = ast.parse(curriculum.solution_text(module))
    functions = (node for node in tree.body if isinstance(node, ast.FunctionDef))
    docstrings = {f"{module}.{node.name}": ast.get_docstring(node) or "" for node in functions}
    ids = [task.id for task in curriculum.tasks_of(module) if task.id in docstrings]
    handed_out = " ".join(docstrings[id] for id in ids if id not in skip)
    for id in ids:
        name = id.partition(".")[2]
        if id in skip and re.search(rf"\b{name}\b", handed_out):
            description = docstrings[id].partition(">>>")[0].strip()
            yield f"You need not write {name}. For reference, its docstring says:\n\n{description}"


def stub(curriculum: Curriculum, task: Task) -> str:
    """Return the function's signature and docstring, followed by `raise NotImplementedError`."""
    stubs, path = curriculum.stubs(task.module), solution_path(task.module)
    node = definitions(stubs.tree).get(task.function)
    if not isinstance(node, ast.FunctionDef):
        curriculum.reference(task)  # raises a clearer error for the usual causes
        raise UsageError(f"{curriculum.file(path)} has no `def {task.function}`; add it")
    return f"{stubs.stub(node)}\n"
