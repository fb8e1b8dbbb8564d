"""Generate whole programs whose functions call each other, in mixed styles and with mistakes."""

import ast
import functools
import random
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from eigencheck.diagnosis.verdict import GENERAL_SHARE, is_right
from eigencheck.runtime.libraries import unusual_container
from eigencheck.runtime.program import Program
from eigencheck.runtime.substitutes import axes_of, copying_wrapper
from eigencheck.runtime.surroundings import Surroundings
from eigencheck.selfcheck.checker import Terminal
from eigencheck.tasks.case import Case, Outcome, Trial
from eigencheck.tasks.task import USUAL_SECONDS, Task
from eigenlings.content import cases, generated
from eigenlings.content.curriculum import Curriculum
from eigenlings.marks.results import Result

# Quirks are behaviours that a correct function may have, but that can break its callers.
_QUIRKS = {
    "in place": "value = copy.deepcopy(value)\n"
    "if isinstance({0}, np.ndarray) and {0}.dtype == float:\n    {0} *= 0.5\n    {0} += 1",
    "matrix": "value = np.matrix(value) if type(value) is np.ndarray and value.ndim else value",
    "list": "value = value.tolist() if type(value) is np.ndarray else value",
}


@dataclass
class WholeProgram:
    texts: dict[str, str] = field(default_factory=dict)
    # By task id: how each function was generated, which functions are wrong, and which have a
    # quirk.
    recipe: dict[str, str] = field(default_factory=dict)
    wrong: set[str] = field(default_factory=set)
    quirky: set[str] = field(default_factory=set)

    def misplaced_losses(self, result: Result) -> Iterator[str]:
        """Describe each unfair mark.

        A wrong function must lose points. A correct function may lose at most half of its points,
        and only if it has a quirk.
        """
        for task in (task for task in result.tasks if task.id in self.recipe):
            least = 0 if task.id in self.wrong else GENERAL_SHARE if task.id in self.quirky else 1
            is_full = task.points == task.max_points
            if task.points < least * task.max_points - 0.01 or (is_full and task.id in self.wrong):
                yield (
                    f"{task.id} ({self.recipe[task.id]}) has {task.points:g} of "
                    f"{task.max_points:g} points. {task.message}"
                )


def whole_program(
    curriculum: Curriculum, modules: Sequence[str], rng: random.Random
) -> WholeProgram:
    program = WholeProgram()
    tasks = [task for module in modules for task in curriculum.case_tasks(module)]
    # Put most mistakes and quirks in functions that others call.
    weights = [1 + 2 * any(task.id in other.needs for other in tasks) for task in tasks]
    program.wrong = {task.id for task in rng.choices(tasks, weights, k=rng.choice([0, 1, 1, 2, 2]))}
    with_quirk = rng.choices(tasks, weights, k=rng.choice([0, 1, 2]))
    for module in modules:
        parts: list[str] = []
        for task in curriculum.case_tasks(module):
            style, text = _choose(curriculum, task, task.id in program.wrong, rng)
            statements = _function(curriculum, task, text, style)
            if task.id not in program.wrong and _alone(curriculum, task, style, text) == "quirky":
                program.quirky.add(task.id)
            if task in with_quirk and style != "unwritten":
                quirk = rng.choice(list(_QUIRKS))
                statements = _with_quirk(curriculum, task, statements, quirk)
                style = f"{style}, {quirk}"
                program.quirky.add(task.id)
            program.recipe[task.id] = style
            parts += statements
        program.texts[module] = "\n\n\n".join(dict.fromkeys(parts)) + "\n"
    return program


def _choose(curriculum: Curriculum, task: Task, wrong: bool, rng: random.Random) -> tuple[str, str]:
    """Choose a style for the task's function.

    Return the style's name, and the source of a module that has the function in that style.
    """
    if wrong:
        answers = generated.single_mistake_answers(curriculum, task)
        answer = rng.choice(answers) if answers and rng.random() < 0.85 else None
        text = generated.module_text(curriculum, task.module, {task.function: answer})
        return f"wrong {answer.mistake}" if answer else "unwritten", text
    solution = ("solution", curriculum.solution_text(task.module))
    styles = generated.variant_styles(curriculum).items()
    variants = [(s, texts[task.module]) for s, texts in styles if generated.defines(texts, task)]
    # Prefer the solutions, because they call each other most.
    style, text = rng.choice([solution, solution, *variants])
    return (style, text) if _alone(curriculum, task, style, text) else solution


@functools.cache
def _alone(curriculum: Curriculum, task: Task, style: str, text: str) -> str:
    """Test one style of a function, with the reference in place of all the other functions.

    Return "quirky" if the function has a quirk, and "plain" if it has none. Return "" if the
    function is unusable: it needs other functions of the same style, or it is so imprecise that a
    correct caller fails.
    """
    texts = {module: curriculum.solution_text(module) for module in curriculum.modules}
    for need in map(curriculum.task_named, task.needs):
        parameters = curriculum.parameters(need)
        arrays = [name for name in parameters if parameters[name].annotation is np.ndarray]
        checks = [f"    assert type({name}) is __import__('numpy').ndarray\n" for name in arrays]
        texts[need.module] += (
            f"\ndef {need.function}({', '.join(parameters)}, _own={need.function}):\n"
            f"{''.join(checks)}    return _own({', '.join(parameters)})\n"
        )
    texts[task.module] += "\n".join(["", *_function(curriculum, task, text, style)])
    program = Program(generated.as_sources(texts))

    def outcomes(tried: Task) -> list[Outcome] | None:
        trials = [
            Trial(case, program.call(tried.module, tried.function, case.args))
            for case in _some_cases(curriculum, tried)
        ]
        with np.errstate(all="ignore"):
            return [t.outcome for t in trials] if all(is_right(tried, t) for t in trials) else None

    with program.importable(), Surroundings(Terminal(), program.is_students).lent():
        warnings.simplefilter("ignore")
        program.load(task.module)
        if not (own := outcomes(task)):
            return ""
        usual = cases.output_of(curriculum.reference(task), _some_cases(curriculum, task)[-1])
        axes = axes_of([usual], squeeze=False)
        is_quirky = (
            any(outcome.changed_arguments for outcome in own)
            or unusual_container(program.returned[task.id])
            or axes_of([own[-1].value], squeeze=False) != axes
        )
        namespace = program.namespaces[task.module]
        namespace[task.function] = copying_wrapper(namespace[task.function], axes, lambda: None)
        callers = [other for other in curriculum.case_tasks(task.module) if task.id in other.needs]
        if not all(outcomes(other) for other in callers if other.seconds <= USUAL_SECONDS):
            return ""
    return "quirky" if is_quirky else "plain"


@functools.cache
def _some_cases(curriculum: Curriculum, task: Task) -> list[Case]:
    public = cases.public_cases(curriculum, task)
    return [public[0], *{case.family: case for case in public}.values()]


def _function(curriculum: Curriculum, task: Task, text: str, style: str) -> list[str]:
    """Return the statements that define the function. Its helpers are renamed to avoid clashes."""
    others = {other.function for other in curriculum.case_tasks(task.module)} - {task.function}
    body = ast.parse(text).body
    binders = [(_bound(node), node) for node in body]
    needed, waiting = set[str](), {task.function}
    while waiting:
        needed.add(name := waiting.pop())
        for node in (node for names, node in binders if name in names):
            used = {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)}
            waiting |= used - needed - others
    chosen = [(names, node) for names, node in binders if names & needed]
    suffix = task.function if " " in style else style
    renamed = {
        name: f"{name}_{suffix}"
        for names, node in chosen
        for name in names - {task.function}
        if not isinstance(node, ast.Import)
    }
    return [_renamed(node, renamed) for _, node in chosen]


def _bound(node: ast.stmt) -> set[str]:
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return {name}
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            return {alias.asname or alias.name.partition(".")[0] for alias in aliases}
        case ast.Assign(targets=targets):
            return {n.id for target in targets for n in ast.walk(target) if isinstance(n, ast.Name)}
    return set()


def _renamed(top: ast.stmt, names: Mapping[str, str]) -> str:
    if isinstance(top, ast.FunctionDef | ast.ClassDef):
        top.name = names.get(top.name, top.name)
    for node in ast.walk(top):
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
        elif isinstance(node, ast.arg):
            node.arg = names.get(node.arg, node.arg)
        elif isinstance(node, ast.alias):
            node.asname = names.get(node.asname or node.name, node.asname)
    return ast.unparse(top)


def _with_quirk(curriculum: Curriculum, task: Task, statements: list[str], quirk: str) -> list[str]:
    inner, parameters = f"{task.function}_inner", list(curriculum.parameters(task))
    body = f"value = {inner}({', '.join(parameters)})\n{_QUIRKS[quirk].format(*parameters)}"
    return [
        "import copy",
        "import numpy as np",
        *(_renamed(ast.parse(text).body[0], {task.function: inner}) for text in statements),
        f"def {task.function}({', '.join(parameters)}):\n    "
        + f"{body}\nreturn value".replace("\n", "\n    "),
    ]
