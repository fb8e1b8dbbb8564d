"""Check that generated submissions get the right marks from the real judge."""

import itertools
import random
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor

from eigencheck.runtime.threads import cores
from eigencheck.tasks.task import USUAL_SECONDS
from eigenlings.audit.finding import Finding
from eigenlings.audit.programs import WholeProgram, whole_program
from eigenlings.content import generated, skeletons
from eigenlings.content.assignment import Assignment
from eigenlings.intake.submission import Submission
from eigenlings.judge.pool import local_judge

# A submission's label, its source code by module, and each task's expected status or mistake id.
Expectation = tuple[str, Mapping[str, str], Mapping[str, str]]


def check(assignment: Assignment) -> Finding:
    expectations = list(_expectations(assignment))
    with local_judge(assignment, 0, [], cores()) as judge, ThreadPoolExecutor(cores()) as pool:

        def problems(expectation: Expectation) -> list[str]:
            label, texts, expected = expectation
            result = judge.grade(Submission(label, generated.as_sources(texts)))
            return [
                f"{label}: the expected result of {task.id} is '{expected[task.id]}', but it got "
                f"'{task.mistake or task.status}' with {task.points:g} points. {task.message}"
                for task in result.tasks
                if (task.mistake or task.status) != expected[task.id]
                or (task.points == task.max_points) != (expected[task.id] == "passed")
                or (task.status == "missing" and task.points > 0)
            ]

        found = list(itertools.chain.from_iterable(pool.map(problems, expectations)))
    return Finding(
        f"{len(expectations)} graded submissions: solutions and variants get full "
        "marks, skeletons 0, and a mistake costs only its own task",
        found,
    )


def check_programs(assignment: Assignment, thorough: bool) -> Finding:
    """Check that in a generated program, only the faulty functions lose points.

    Each program mixes styles and mistakes. It consists of one module and the modules that this
    module depends on.
    """
    curriculum, jobs = assignment.curriculum, []
    for module in assignment.modules:
        tasks = curriculum.case_tasks(module)
        needed = {need.partition(".")[0] for task in tasks for need in task.needs}
        modules = [other for other in assignment.modules if other in {module, *needed}]
        # With a slow task, programs that use Python loops reach the time limit, which takes long.
        is_slow = any(task.seconds > USUAL_SECONDS for task in tasks)
        # The programs are built from known mistakes, which are optional for an author.
        needed_tasks = (task for other in modules for task in curriculum.case_tasks(other))
        if not all(generated.single_mistake_answers(curriculum, task) for task in needed_tasks):
            continue
        count = (4 if is_slow else 30) if thorough else int(not is_slow)
        for seed in range(count):
            rng = random.Random(f"{module} {seed}")
            jobs.append((f"program {seed} for {module}", whole_program(curriculum, modules, rng)))
    with local_judge(assignment, 0, [], cores()) as judge, ThreadPoolExecutor(cores()) as pool:

        def problems(job: tuple[str, WholeProgram]) -> list[str]:
            label, program = job
            result = judge.grade(Submission(label, generated.as_sources(program.texts)))
            return [f"{label}: {loss}" for loss in program.misplaced_losses(result)]

        found = list(itertools.chain.from_iterable(pool.map(problems, jobs)))
    return Finding(
        "graded programs that mix styles, containers, changes in place and mistakes "
        f"({len(jobs)} of them): only the function at fault loses points",
        found,
    )


def _expectations(assignment: Assignment) -> Iterator[Expectation]:
    curriculum, modules, tasks = assignment.curriculum, assignment.modules, assignment.tasks
    passed = {task.id: "passed" for task in tasks}
    solutions = {module: curriculum.solution_text(module) for module in curriculum.modules}
    yield "the solutions", solutions, passed
    untouched = {module: skeletons.skeleton(curriculum, module) for module in modules}
    yield "the skeletons", untouched, dict.fromkeys(passed, "missing")
    for style, texts in generated.variant_styles(curriculum).items():
        expected = {t.id: "passed" if generated.defines(texts, t) else "missing" for t in tasks}
        yield f"the {style} variant", texts, expected
    # The solutions build on each other, so this also shows that `needs` is complete.
    for index in range(max(len(curriculum.case_tasks(module)) for module in modules)):
        nth = [task for module in modules for task in curriculum.case_tasks(module)[index:][:1]]
        answers = [
            answer
            for task in nth
            for answer in generated.single_mistake_answers(curriculum, task)[:1]
        ]
        texts = {
            answer.task.module: generated.module_text(
                curriculum, answer.task.module, {answer.task.function: answer}
            )
            for answer in answers
        }
        named = {answer.task.id: answer.mistake for answer in answers}
        yield f"a mistake in task {index + 1} of each module", solutions | texts, passed | named
