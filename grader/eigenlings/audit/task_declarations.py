"""Check that each task is fully declared, and that its skeleton is up to date."""

import doctest
import re
from collections.abc import Iterator, Sequence

import numpy as np

from eigencheck.tasks.task import PUBLIC, Task
from eigenlings.audit.finding import Finding
from eigenlings.content import generated, skeletons
from eigenlings.content.assignment import Assignment
from eigenlings.content.curriculum import EXERCISES, HIDDEN, Curriculum, checks_path, lesson_path
from eigenlings.text.printable import listed

MIN_VARIANTS = 2


def check(assignment: Assignment) -> Finding:
    curriculum, modules, tasks = assignment.curriculum, assignment.modules, assignment.tasks
    problems = [gap for module in modules for gap in _undeclared(curriculum, module)]
    advice: list[str] = []
    if not problems:
        declared = [task for module in modules for task in curriculum.declared_tasks(module)]
        problems = [f"{task.id}: {gap}" for task in declared for gap in _gaps(curriculum, task)]
        advice = [f"{m}: {each}" for m in modules for each in _teaching_gaps(curriculum, m)]
    subject = f"declarations: {len(tasks)} tasks, {sum(task.points for task in tasks):g} points"
    # For the kit's own modules, the advice on teaching is a requirement.
    if curriculum.is_the_kits:
        return Finding(subject, problems + advice)
    return Finding(subject, problems, advice)


def check_skeletons(assignment: Assignment) -> Finding:
    """Check the stored skeletons against the solutions, if the curriculum keeps any."""
    curriculum, kept = assignment.curriculum, assignment.curriculum.root / EXERCISES
    problems = [
        f"{path} is out of date; run the audit again with --refresh"
        for module in (assignment.modules if kept.is_dir() else [])
        if not (path := kept / f"{module}.py").exists()
        or path.read_text(encoding="utf-8") != skeletons.skeleton(curriculum, module)
    ]
    return Finding("skeletons are current", problems)


def _undeclared(curriculum: Curriculum, module: str) -> Iterator[str]:
    solved = re.findall(r"^def ([a-zA-Z]\w*)", curriculum.solution_text(module), re.MULTILINE)
    declared = [task.function for task in curriculum.declared_tasks(module)]
    for task in curriculum.declared_tasks(module):
        curriculum.reference(task)
    # A function with no Task of its own may be checked by pytest tests.
    expected = [f for f in solved if f in declared] if curriculum.pytest_tasks(module) else solved
    if declared != expected:
        yield f"{module}: the solution has {solved}, but the tasks are {declared}"
    hidden = curriculum.hidden_half(module)
    marked = hidden.minor_ids | hidden.observed_ids | hidden.shown_by_variable_ids
    for name in sorted(marked.difference(*hidden.mistakes.values())):
        yield f"{module}: mistakes.py refers to {name}, but no mistake has that id"


def _teaching_gaps(curriculum: Curriculum, module: str) -> Iterator[str]:
    tasks, with_cases = curriculum.tasks_of(module), curriculum.case_tasks(module)
    mistakes = curriculum.hidden_half(module).mistakes
    styles = [texts for texts in generated.variant_styles(curriculum).values() if module in texts]
    hidden = [task for task in curriculum.pytest_tasks(module) if task.hidden]
    lacking: dict[str, Sequence[Task]] = {
        "give two or three hints for": [t for t in tasks if not 2 <= len(t.hints) <= 3],
        "give a known mistake, to show that the checks can fail, for": [
            task for task in with_cases if not mistakes[task.function]
        ],
        f"put {MIN_VARIANTS} other right answers in {HIDDEN}/{module}/variants/, for": [
            task
            for task in tasks
            if sum(not task.has_cases or generated.defines(texts, task) for texts in styles)
            < MIN_VARIANTS
        ],
        "write a docstring, which students see when the test fails, for": [
            task for task in hidden if not task.summary
        ],
    }
    for what, concerned in lacking.items():
        if concerned:
            yield f"{what} {listed([task.function for task in concerned], 3)}"
    if len(with_cases) < len(tasks) and not generated.wrong_modules(curriculum, module):
        yield f"put a wrong answer in {HIDDEN}/{module}/wrong/, to show that the tests can fail"
    if not with_cases and len(hidden) == len(tasks):
        yield f"every test is hidden, so students can run none; move some to {PUBLIC}/{module}/"
    if not curriculum.find(lesson_path(module)):
        yield f"write a lesson in {lesson_path(module)}"


def _gaps(curriculum: Curriculum, task: Task) -> Iterator[str]:
    hidden = curriculum.hidden_half(task.module)
    mistakes = hidden.mistakes[task.function]
    if ">>>" not in (curriculum.reference(task).__doc__ or ""):
        yield "its docstring needs a worked example"
    elif not _examples_hold(curriculum, task):
        yield "the solution does not give what its docstring's worked example shows"
    if task.has_cases and task.inputs is None and task.function not in hidden.keyed_inputs:
        yield "it has no inputs; declare `inputs` in its Task, or hidden inputs in mistakes.py"
    for mistake in mistakes.values():
        if not (mistake.choices or mistake.functions):
            yield f"the mistake {mistake.id} has a message, but no step or function that makes it"
    for symptom in task.symptoms.keys() - mistakes.keys():
        yield f"the symptom {symptom} belongs to no mistake"
    yield from _gaps_in_needs(curriculum, task)


def _gaps_in_needs(curriculum: Curriculum, task: Task) -> Iterator[str]:
    everything = curriculum.tasks_in(curriculum.modules)
    earlier = {other.id: other for other in everything[: everything.index(task)]}
    for need in task.needs:
        module = need.partition(".")[0]
        if module not in curriculum.modules and curriculum.find(checks_path(module)):
            continue  # a module of the kit that this curriculum does not include
        if need not in earlier:
            yield f"it needs {need}, which is not an earlier task"
        elif len(earlier[need].largest) != len(curriculum.parameters(earlier[need])):
            yield f"it needs {need}, which must then declare `largest` for each argument"


def _examples_hold(curriculum: Curriculum, task: Task) -> bool:
    scope = {"np": np, **vars(curriculum.solution(task.module))}
    text = curriculum.reference(task).__doc__ or ""
    examples = doctest.DocTestParser().get_doctest(text, scope, task.id, None, None)
    return not doctest.DocTestRunner(verbose=False).run(examples, out=len).failed
