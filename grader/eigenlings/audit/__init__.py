"""Audit a curriculum: right answers pass, wrong answers fail, and no handout leaks a secret."""

import importlib.util
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from eigenlings.atomic import write_atomically
from eigenlings.audit import (
    caseless_tasks,
    combinations,
    end_to_end,
    feedback_facts,
    leaks,
    mutants,
    problem_checks,
    signs,
    sweep,
    task_declarations,
)
from eigenlings.audit.finding import Finding
from eigenlings.content import skeletons
from eigenlings.content.assignment import Assignment
from eigenlings.content.curriculum import EXERCISES
from eigenlings.errors import KitError
from eigenlings.judge import for_own_code
from eigenlings.text.printable import counted

QUICK_SEEDS, THOROUGH_SEEDS = 2, 200
QUICK_SAMPLES, THOROUGH_SAMPLES = 5, 200  # pairs of mistakes for each task, and as many triples
QUICK_FACTS, THOROUGH_FACTS = 2, 60  # mistakes for each task whose facts are checked
QUICK_VERSIONS, THOROUGH_VERSIONS = 30, 2000  # of each problem
_MAX_SHOWN = 40


def audit(
    assignment: Assignment, thorough: bool, seeds: int | None, refresh: bool
) -> Iterator[str]:
    curriculum, modules = assignment.curriculum, assignment.modules
    if thorough and importlib.util.find_spec("cosmic_ray") is None:
        raise KitError("--thorough needs the mutation tool: pip install cosmic-ray")
    finding = task_declarations.check(assignment)
    yield from _lines(finding)
    if finding.problems:
        raise KitError("the audit cannot go on until the declarations are fixed")
    if refresh:
        for module in modules:
            skeleton = skeletons.skeleton(curriculum, module)
            write_atomically(curriculum.root / EXERCISES / f"{module}.py", skeleton)
    # The generated submissions contain only code. Separate steps check the personal problems.
    assignment = for_own_code(replace(assignment, problems=False))
    steps: list[Callable[[], Finding]] = [
        partial(task_declarations.check_skeletons, assignment),
        partial(leaks.check, assignment),
        partial(problem_checks.check_leaks, assignment),
        partial(
            problem_checks.check, assignment, THOROUGH_VERSIONS if thorough else QUICK_VERSIONS
        ),
    ]
    seeds = seeds or (THOROUGH_SEEDS if thorough else QUICK_SEEDS)
    if with_cases := _only(assignment, has_cases=True):
        steps += [
            partial(signs.check, with_cases),
            partial(end_to_end.check, with_cases),
            partial(end_to_end.check_programs, with_cases, thorough),
            partial(sweep.check, with_cases, seeds),
            partial(
                combinations.check, with_cases, THOROUGH_SAMPLES if thorough else QUICK_SAMPLES
            ),
            partial(feedback_facts.check, with_cases, THOROUGH_FACTS if thorough else QUICK_FACTS),
        ]
        if thorough:
            steps.append(partial(mutants.check, with_cases))
    if without_cases := _only(assignment, has_cases=False):
        steps.append(partial(caseless_tasks.check, without_cases, seeds))
    problems = 0
    for step in steps:
        finding = step()
        problems += len(finding.problems)
        yield from _lines(finding)
    if problems:
        raise KitError(f"the audit found {counted(problems, 'problem')}")
    yield "The curriculum is sound."


def _only(assignment: Assignment, has_cases: bool) -> Assignment | None:
    """Return the assignment with only the tasks that have cases, or only those that do not.

    Return None if there is no such task.
    """
    modules = {task.module: None for task in assignment.tasks if task.has_cases == has_cases}
    others = frozenset(task.id for task in assignment.tasks if task.has_cases != has_cases)
    return replace(assignment, chosen_modules=list(modules), skip=others) if modules else None


def _lines(finding: Finding) -> Iterator[str]:
    yield f"{'FAIL' if finding.problems else 'ok  '}  {finding.subject}"
    for problem in finding.problems[:_MAX_SHOWN]:
        yield f"      {problem}"
    if len(finding.problems) > _MAX_SHOWN:
        yield f"      and {len(finding.problems) - _MAX_SHOWN} more"
    yield from (f"      Advice: {each}" for each in finding.advice[:_MAX_SHOWN])
