"""Generate submissions from the solutions, variants, mistakes and skeletons."""

import ast
import functools
import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from eigencheck.runtime.program import Source
from eigencheck.tasks.steps import WrongStep
from eigencheck.tasks.task import PUBLIC, Task
from eigenlings.content import skeletons
from eigenlings.content.curriculum import HIDDEN, Curriculum, mistakes_path, solution_path
from eigenlings.errors import KitError


@dataclass(frozen=True)
class WrongAnswer:
    """A task's function with known mistakes in it."""

    task: Task
    mistakes: tuple[str, ...]
    function: str  # the name of the wrong function in mistakes.py
    choices: tuple[WrongStep, ...] = ()  # the wrong steps, if `function` is declared as steps

    @property
    def mistake(self) -> str:
        return self.mistakes[0]

    @property
    def label(self) -> str:
        places = (f"{choice.mistake} (line {choice.line})" for choice in self.choices)
        return " with ".join(places) or self.function


def single_mistake_answers(curriculum: Curriculum, task: Task) -> list[WrongAnswer]:
    """Return a wrong implementation for each form of each known mistake, the most common first."""
    return [
        answer
        for each in curriculum.hidden_half(task.module).mistakes[task.function].values()
        for answer in [
            *(composed(task, [choice]) for choice in each.choices),
            *(WrongAnswer(task, (each.id,), function.__name__) for function in each.functions),
        ]
    ]


def composed(task: Task, choices: Sequence[WrongStep]) -> WrongAnswer:
    """Return an implementation of the task that uses the given wrong steps.

    If `choices` is empty, the implementation is correct.
    """
    mistakes = tuple(dict.fromkeys(choice.mistake for choice in choices))
    return WrongAnswer(task, mistakes, task.function, tuple(choices))


def as_sources(texts: Mapping[str, str]) -> dict[str, Source]:
    return {module: Source(f"{module}.py", text) for module, text in texts.items()}


def variant_styles(curriculum: Curriculum) -> dict[str, dict[str, str]]:
    """Return the source code of all variants, as {style: {module: source}}.

    A variant is a correct implementation that differs from the solution. Its style is the name of
    its file in the module's variants/ folder, without the suffix.
    """
    styles: dict[str, dict[str, str]] = {}
    for module in curriculum.modules:
        for path in curriculum.files(f"{HIDDEN}/{module}/variants").values():
            if path.suffix == ".py":
                styles.setdefault(path.stem, {})[module] = _text(path)
    return dict(sorted(styles.items()))


def wrong_modules(curriculum: Curriculum, module: str) -> dict[str, str]:
    """Return the source code of the module's wrong implementations, by file name.

    Each one is the solution followed by a file from wrong/, which overrides part of the solution.
    """
    solution = curriculum.solution_text(module)
    paths = curriculum.files(f"{HIDDEN}/{module}/wrong").values()
    return {path.name: f"{solution}\n\n{_text(path)}" for path in paths if path.suffix == ".py"}


def defines(texts: Mapping[str, str], task: Task) -> bool:
    """Return whether a variant defines the task's function."""
    definition = rf"^(def {task.function}\(|{task.function} =)"
    return re.search(definition, texts.get(task.module, ""), re.MULTILINE) is not None


def module_text(
    curriculum: Curriculum, module: str, changes: Mapping[str, WrongAnswer | None]
) -> str:
    """Return the solution's source code, with some functions replaced.

    `changes` maps a function's name to a wrong implementation, or to None for a stub.
    """
    if not curriculum.case_tasks(module):
        return curriculum.solution_text(module)
    parts = dict(_definitions(curriculum, curriculum.file(solution_path(module))))
    imports = _imports(curriculum, curriculum.file(solution_path(module)))
    for task in curriculum.case_tasks(module):
        if task.function not in changes:
            continue
        if answer := changes[task.function]:
            parts |= _wrong_parts(curriculum, answer)
            imports = imports + _imports(curriculum, curriculum.file(mistakes_path(module)))
        else:
            parts[task.function] = skeletons.stub(curriculum, task).rstrip()
    return "\n\n\n".join(["\n".join(dict.fromkeys(imports)), *parts.values()]) + "\n"


def generated_student(
    curriculum: Curriculum, modules: list[str], flawed: float, rng: random.Random
) -> dict[str, str]:
    """Return the source code of a generated student's modules.

    `flawed` is the probability that a task is wrong or not implemented.
    """
    texts = {}
    for module in modules:
        changes: dict[str, WrongAnswer | None] = {}
        if not curriculum.case_tasks(module):
            faulty = [
                *wrong_modules(curriculum, module).values(),
                skeletons.skeleton(curriculum, module),
            ]
            is_flawed = rng.random() < flawed
            texts[module] = rng.choice(faulty) if is_flawed else curriculum.solution_text(module)
            continue
        for task in curriculum.case_tasks(module):
            if rng.random() < flawed:
                # As in a real class, a few mistakes are far commoner than the rest.
                choices = single_mistake_answers(curriculum, task)
                weights = [1 / rank**2 for rank in range(1, len(choices) + 1)]
                wrong = rng.random() < 2 / 3 and choices
                changes[task.function] = rng.choices(choices, weights)[0] if wrong else None
        texts[module] = module_text(curriculum, module, changes)
    return texts


def write_student(folder: Path, texts: Mapping[str, str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for module, text in texts.items():
        (folder / f"{module}.py").write_text(text, encoding="utf-8")


def _wrong_parts(curriculum: Curriculum, answer: WrongAnswer) -> dict[str, str]:
    """Return the wrong function and all its helpers, renamed to avoid clashes."""
    module = answer.task.module
    solution = _definitions(curriculum, curriculum.file(solution_path(module)))
    steps = curriculum.hidden_half(module).steps_of
    declared = _definitions(curriculum, curriculum.file(mistakes_path(module)))
    mistakes = {name: text for name, text in declared.items() if name not in steps}
    if answer.function in steps:
        mistakes[answer.function] = steps[answer.function].source(answer.choices)
    parts: dict[str, str] = {}

    def add(home: Mapping[str, str], name: str, new_name: str) -> str:
        if new_name not in parts:
            parts[new_name] = ""
            tree = ast.parse(home[name])
            for node in ast.walk(tree):
                rename(node, home, name, new_name)
            del parts[new_name]  # so that each definition comes after its dependencies
            parts[new_name] = re.sub(r"\bright\.(\w+)", from_solution, ast.unparse(tree))
        return new_name

    def rename(node: ast.AST, home: Mapping[str, str], name: str, new_name: str) -> None:
        if isinstance(node, ast.FunctionDef) and node.name == name:
            node.name = new_name
            node.body = node.body[1:] if ast.get_docstring(node) else node.body
        elif isinstance(node, ast.Name) and node.id in home:
            suffix = "_copy" if home is solution else "_own"
            node.id = new_name if node.id == name else add(home, node.id, node.id + suffix)

    def from_solution(match: re.Match[str]) -> str:
        return add(solution, match[1], f"{match[1]}_copy")

    add(mistakes, answer.function, answer.task.function)
    return parts


@functools.cache
def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8")


@functools.cache
def _definitions(curriculum: Curriculum, path: Path) -> dict[str, str]:
    """Return the top-level definitions of a file and its shared helpers, without decorators."""
    lines, found = _text(path).splitlines(), dict[str, str]()
    for node in ast.parse(_text(path)).body:
        name = None
        if neighbour := _neighbour(curriculum, node):
            found |= _definitions(curriculum, neighbour)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            name = node.name
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            name = node.targets[0].id
        if name and name != "hidden":
            if name in found:
                raise KitError(f"{path} defines {name} twice; rename one of the two")
            found[name] = "\n".join(lines[node.lineno - 1 : node.end_lineno])
    return found


@functools.cache
def _imports(curriculum: Curriculum, path: Path) -> list[str]:
    lines = []
    for node in ast.parse(_text(path)).body:
        if neighbour := _neighbour(curriculum, node):
            lines += _imports(curriculum, neighbour)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            lines.append(ast.unparse(node))
    public = [f"from {Path(name).stem} " for name in curriculum.files(PUBLIC)]
    return [
        line
        for line in lines
        if not line.startswith(("from eigencheck", *public)) and not line.endswith(" as right")
    ]


def _neighbour(curriculum: Curriculum, node: ast.stmt) -> Path | None:
    """Return the shared hidden file from which `node` imports, or None."""
    if not isinstance(node, ast.ImportFrom):
        return None
    return curriculum.find(f"{HIDDEN}/{node.module}.py")
