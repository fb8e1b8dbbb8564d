"""Check the tasks that have no cases: pytest tests, and the checks that students write."""

import random
import re
import textwrap
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor

from eigencheck.runtime.checked import Checked
from eigencheck.runtime.student_checks import CheckTrials
from eigencheck.runtime.threads import cores
from eigencheck.tasks.check_task import CheckTask
from eigencheck.tasks.task import CALLS_PER_TASK
from eigenlings.audit.finding import Finding
from eigenlings.content import generated, pytest_files, skeletons
from eigenlings.content.assignment import Assignment
from eigenlings.intake.submission import Submission
from eigenlings.judge import Judge
from eigenlings.marks.results import TaskResult
from eigenlings.text.printable import counted

# A student's correct code may be several times slower than the solution.
_MOST_OF_THE_LIMIT = 1 / 3
_MAX_SEEDS = 20
# A test that uses one of these would pass whatever the student's code does.
_BLIND_SPOTS = {
    r"shares?_memory": "arrays are copied between processes, so they never share memory",
    r"\btracemalloc\b|\bgetsizeof\b": (
        "the student's code runs in a separate process, so a test cannot measure its memory use"
    ),
}
_ALONE = (
    "Run the test with plain pytest. If it passes there, the test needs a feature that the "
    "proxy to the student's process does not support"
)


def check(assignment: Assignment, seeds: int) -> Finding:
    """Check an assignment that has only pytest tests and student-written checks."""
    problems: list[str] = []
    advice: list[str] = []
    seeds = min(seeds, _MAX_SEEDS)
    for seed in range(seeds):
        with Judge(assignment, seed) as judge:
            for module in assignment.modules:
                found = list(_with_the_solution(judge, module))
                problems += found or _with_other_answers(judge, module, advice)
    problems += [each for module in assignment.modules for each in _blind_spots(assignment, module)]
    subject = (
        f"pytest checks, on {counted(seeds, 'seed')}: right answers pass all "
        f"{len(assignment.tasks)} tests and checks, and wrong ones lose points"
    )
    advice = list(dict.fromkeys(advice))
    if assignment.curriculum.is_the_kits:
        return Finding(subject, list(dict.fromkeys(problems + advice)))
    return Finding(subject, list(dict.fromkeys(problems)), advice)


def _with_the_solution(judge: Judge, module: str) -> Iterator[str]:
    assignment, ran = judge.assignment, judge.trusted_checks.with_solution(module)
    for task, checked in ran.checked.items():
        limit = CALLS_PER_TASK * task.seconds
        if checked.status != "passed":
            yield f"{task.id}: {_why_it_fails(checked)}"
        elif ran.seconds.get(task, 0) > _MOST_OF_THE_LIMIT * limit:
            yield (
                f"{task.id}: the solution uses over a third of the test's {limit:g} seconds. Make "
                "fewer calls, or allow more with @pytest.mark.seconds(N)"
            )
    files = assignment.curriculum.pytest_files(module)
    for node in sorted(set(ran.others) - pytest_files.written_tests(files)):
        yield (
            f"{module}: pytest collects {node}, which is not defined in that file's source, so "
            "it would earn no points. Define it there as a function, or use parametrize"
        )


def _why_it_fails(checked: Checked) -> str:
    report = f"\n{textwrap.indent(checked.failure, ' ' * 10)}" if checked.failure else ""
    if checked.doubt:
        return f"{checked.doubt} Rewrite the test, or leave it out with `skip`.{report}"
    if checked.status == "timeout":
        return (
            "the solution exceeds this test's time limit. Each call goes to another process, so "
            "make fewer calls, or allow more time with @pytest.mark.seconds(N)"
        )
    cause = checked.message.replace("Your code", "The solution").replace(
        "your code", "the solution"
    )
    return f"the solution fails this test. {cause} {_ALONE}.{report}"


def _with_other_answers(judge: Judge, module: str, advice: list[str]) -> list[str]:
    assignment, curriculum = judge.assignment, judge.assignment.curriculum
    styles = generated.variant_styles(curriculum)
    right = {f"the {style} variant": t[module] for style, t in styles.items() if module in t}
    right["the solution"] = curriculum.solution_text(module)
    wrong = generated.wrong_modules(curriculum, module)
    answers = {**right, **wrong, "the skeleton": skeletons.skeleton(curriculum, module)}

    def submission(text: str) -> Submission:
        return Submission("audit", generated.as_sources({module: text}))

    def results(text: str) -> list[TaskResult]:
        return [t for t in judge.grade(submission(text)).tasks if t.id.startswith(f"{module}.")]

    with ThreadPoolExecutor(cores()) as pool:
        marks = dict(zip(answers, pool.map(results, answers.values()), strict=True))
    # A variant of a module that also has other tasks need not answer them all.
    excused = {"passed", "missing"} if curriculum.case_tasks(module) else {"passed"}
    problems = [
        f"{task.id}: {label} loses points. {task.message}"
        for label in right
        for task in marks[label]
        if task.status not in excused or task.doubt
    ]
    problems += [
        f"{module}: the wrong answer {label} gets full marks. Add a test that catches its mistake"
        for label in wrong
        if all(task.status == "passed" for task in marks[label])
    ]
    advice += [
        f"{task.id}: the unchanged skeleton passes this test, so students get points for no work"
        for task in marks["the skeleton"]
        if task.points
    ]
    for task in assignment.tasks_of(module):
        if isinstance(task, CheckTask):
            problems += _in_practice(judge, task, {k: submission(v) for k, v in right.items()})
    return problems


def _in_practice(judge: Judge, task: CheckTask, right: Mapping[str, Submission]) -> Iterator[str]:
    for label, submission in right.items():
        with judge.runner(submission) as runner:
            checked = CheckTrials(task, runner, secret=False).score(task.practice, random.Random(0))
        if checked.status != "passed":
            yield f"{task.id}: {label} fails the self-check. {checked.message}"


def _blind_spots(assignment: Assignment, module: str) -> Iterator[str]:
    for file in assignment.curriculum.pytest_files(module):
        for number, line in enumerate(file.path.read_bytes().splitlines(), 1):
            for pattern, reason in _BLIND_SPOTS.items():
                if re.search(pattern, line.decode(errors="replace").partition("#")[0]):
                    yield f"{file.path}, line {number}: this cannot be tested, because {reason}"
