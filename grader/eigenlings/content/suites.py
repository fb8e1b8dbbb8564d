"""Collect the files that a module's public or hidden pytest tests need."""

from pathlib import Path

from eigencheck.tasks.pytest_task import Suite
from eigencheck.tasks.task import PUBLIC
from eigenlings.content import solution_text
from eigenlings.content.curriculum import HIDDEN, Curriculum, solution_path


def suite_of(curriculum: Curriculum, module: str, hidden: bool) -> Suite:
    paths = suite_paths(curriculum, module, PUBLIC)
    if hidden:
        paths |= suite_paths(curriculum, module, HIDDEN)
        # For `from solutions import MODULE as right`.
        paths[solution_path(module)] = curriculum.file(solution_path(module))
    tree, words = curriculum.stubs(module).tree, curriculum.words_in_tests(module)
    asked = [name for name in solution_text.defined_names(tree) if name in words]
    names = curriculum.outline()
    names[module] = list(dict.fromkeys([*names[module], *asked]))
    imports = {name: text for name, text in solution_text.imports(tree).items() if name in words}
    files = {name: path.read_bytes() for name, path in paths.items()}
    return Suite(module, files, names, {module: imports})


def suite_paths(curriculum: Curriculum, module: str, side: str) -> dict[str, Path]:
    """Return the paths of a module's PUBLIC or HIDDEN test files, by their names in the suite.

    The shared helper files are included. A file of the module overrides a shared file with the same
    name.
    """
    shared = {
        name: path
        for name, path in curriculum.files(side).items()
        if not name.startswith(("test_", "conftest.py"))
        and not curriculum.find(solution_path(name.partition("/")[0]))
    }
    return shared | curriculum.own_test_files(module, side)
