"""Check that every small change to a solution loses points, if it changes the behaviour."""

import ast
import itertools
import tomllib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

from tqdm import tqdm

from eigencheck.runtime.threads import cores
from eigenlings.audit.finding import Finding
from eigenlings.content import generated
from eigenlings.content.assignment import Assignment
from eigenlings.content.curriculum import HIDDEN, Curriculum
from eigenlings.intake.submission import Submission
from eigenlings.judge import Judge
from eigenlings.marks.results import TaskResult

EQUIVALENTS = "equivalent_mutants.toml"
# The largest allowed fraction of caught mutants whose feedback gives no explanation.
MAX_UNEXPLAINED = 0.02


@dataclass(frozen=True)
class Mutant:
    module: str
    function: str
    line: str  # the line that differs from the solution
    text: str

    @property
    def name(self) -> str:
        return f"{self.module}.{self.function}"


def check(assignment: Assignment) -> Finding:
    curriculum = assignment.curriculum
    total, unexplained, survivors = 0, 0, list[Mutant]()
    for module in assignment.modules:
        mutants = list({mutant.text: mutant for mutant in _mutants(curriculum, module)}.values())
        total += len(mutants)
        with (
            Judge(replace(assignment, chosen_modules=[module]), seed=0) as judge,
            ThreadPoolExecutor(cores()) as pool,
        ):
            graded = pool.map(partial(_first_failure, judge), mutants)
            shown = tqdm(graded, module, len(mutants), leave=False, disable=None)
            for mutant, failure in zip(mutants, shown, strict=True):
                if failure is None:
                    survivors.append(mutant)
                unexplained += bool(failure and _says_nothing(failure))
    explained = {
        (group["function"], line.replace(" ", ""))
        for module in assignment.modules
        if (path := curriculum.find(f"{HIDDEN}/{module}/{EQUIVALENTS}"))
        for group in tomllib.loads(path.read_text(encoding="utf-8"))["equivalent"]
        for line in group["lines"]
        if group["why"]
    }
    problems = [
        f"{mutant.name}: `{mutant.line}` gets full marks"
        for mutant in survivors
        if (mutant.name, mutant.line.replace(" ", "")) not in explained
    ]
    caught = total - len(survivors)
    subject = (
        f"of {total} mutants of the solutions, {caught} are caught, and "
        f"{len(survivors) - len(problems)} are listed, with the reason, in {EQUIVALENTS}; "
        f"{unexplained} get no explanation"
    )
    if unexplained > max(MAX_UNEXPLAINED * caught, 2):
        problems.append(
            f"over {MAX_UNEXPLAINED:.0%} of the caught mutants get no explanation: "
            "declare more steps or properties"
        )
    return Finding(subject, problems)


def _says_nothing(task: TaskResult) -> bool:
    return task.message.endswith(" is not right.") and not task.facts


def _first_failure(judge: Judge, mutant: Mutant) -> TaskResult | None:
    result = judge.grade(Submission("mutant", generated.as_sources({mutant.module: mutant.text})))
    # A mutant of a task's function must fail that task. A mutant of a helper may fail any task.
    own = [task for task in result.tasks if task.id == mutant.name]
    return next((task for task in own or result.tasks if task.status != "passed"), None)


def _mutants(curriculum: Curriculum, module: str) -> Iterator[Mutant]:
    from cosmic_ray import plugins
    from cosmic_ray.mutating import mutate_code

    text = curriculum.solution_text(module)
    operators = [plugins.get_operator(name) for name in plugins.operator_names()]
    for function in ast.parse(text).body:
        if not isinstance(function, ast.FunctionDef):
            continue
        original = ast.get_source_segment(text, function) or ""
        for operator in (each() for each in operators if not each.arguments()):
            for occurrence in itertools.count():
                if (changed := mutate_code(original, operator, occurrence)) is None:
                    break
                pairs = zip(original.splitlines(), changed.splitlines(), strict=False)
                if line := next((new for old, new in pairs if old != new), None):
                    mutated = text.replace(original, changed)
                    yield Mutant(module, function.name, line.strip(), mutated)
