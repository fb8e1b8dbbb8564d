"""Load the problems that a curriculum declares, and select those of an assignment."""

import functools

from eigencheck.problems.declaration import Problem
from eigenlings.content.assignment import Assignment
from eigenlings.content.curriculum import HIDDEN, Curriculum
from eigenlings.errors import UsageError


def problems_path(module: str) -> str:
    return f"{HIDDEN}/{module}/problems.py"


@functools.lru_cache(maxsize=256)  # the review app opens the curriculum again and again
def declared_problems(curriculum: Curriculum, module: str) -> list[Problem]:
    """Return a module's problems, if it has any, in the order in which its file defines them."""
    if not (path := curriculum.find(problems_path(module))):
        return []
    found = vars(curriculum.import_hidden(path)).values()
    problems = [value for value in found if isinstance(value, Problem)]
    ids = [problem.id for problem in problems]
    for problem in problems:
        if problem.module != module or ids.count(problem.id) > 1:
            raise UsageError(
                f"{path}: change {problem.id!r} to a unique id of the form '{module}.problem_NAME'"
            )
    return problems


def offered_problems(assignment: Assignment, module: str) -> list[Problem]:
    """Return the problems that are not skipped, whether they are scored or only for practice."""
    declared = declared_problems(assignment.curriculum, module)
    return [problem for problem in declared if problem.id not in assignment.skip]


def scored_problems(assignment: Assignment) -> list[Problem]:
    modules = assignment.modules if assignment.problems else []
    return [problem for module in modules for problem in offered_problems(assignment, module)]


def problem_label(curriculum: Curriculum, problem: Problem) -> str:
    """Return the problem's label for students, such as ex1.2.

    The numbering includes skipped problems, so skipping one does not change the other labels.
    """
    number = declared_problems(curriculum, problem.module).index(problem) + 1
    return f"{curriculum.short_names([problem.module])[0]}.{number}"
