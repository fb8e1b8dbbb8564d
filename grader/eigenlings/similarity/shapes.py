"""Reduce a student's code to normalised steps, which renaming or reformatting does not change."""

import itertools
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from eigencheck.runtime.program import Source
from eigenlings.similarity.graph import VARIABLE, Graph, Node
from eigenlings.similarity.tokens import Function, functions_in

MOST_STATEMENTS = 300  # of one task
_FEWEST_WORDS = 4  # shorter comments are ignored
# Sizes in tokens. An expression becomes a step when it is long, or is used more than once.
_LONG, _WORTH_A_NAME, _LONGEST = 18, 4, 40
_STEP = 4  # added to the size of each step, so that several short ones count too
_PUNCTUATION = {",", ":", "=", ".", "for", "in"}  # these join parts, but do not produce a value
_COMMUTATIVE = {"+", "*", "==", "!="}
_BRACKETS = {"()", "[]", "[", "{"}


class StepShape(NamedTuple):
    shape: str  # its operators and operands, with the variables numbered. A comment's begins with #
    size: int  # in tokens
    file: str  # a key of the sources
    lines: Collection[int]


class TaskCode(NamedTuple):
    """A task's function, and the student's helper functions that no earlier task uses."""

    statements: list[StepShape]
    places: list[tuple[str, range]]


class _Expanded(NamedTuple):
    """An expression in expanded form, in which each earlier step appears as a variable."""

    parts: list[str | Node]  # operators first; a node stands for a variable
    size: int
    lines: frozenset[int]


def answers_in(
    sources: Mapping[str, Source], outline: Mapping[str, Sequence[str]], modules: Sequence[str]
) -> dict[str, TaskCode]:
    """Return the code of each task of `modules` that has any statement, by task id."""
    asked = {name for functions in outline.values() for name in functions}
    read = {
        name: source.text
        for name, source in sources.items()
        if name in modules or name not in outline
    }
    # One file may serve several modules.
    by_text = {
        text: functions_in(text, name) for text, name in {t: n for n, t in read.items()}.items()
    }
    files = {name: by_text[text] for name, text in read.items()}
    helpers = {
        n: f for name in sorted(files) if name not in outline for n, f in files[name].items()
    }
    answers, used = {}, set()
    for module in modules:
        known = helpers | files.get(module, {})
        for name in outline[module]:
            waiting, answer = [known[name]] if name in known else [], TaskCode([], [])
            while waiting and len(answer.statements) < MOST_STATEMENTS:
                function = waiting.pop()
                answer.places.append((function.file, function.numbers))
                answer.statements.extend(_statements(function, asked))
                words = set(itertools.chain.from_iterable(line.tokens for line in function.body))
                for called in sorted(words & known.keys() - asked):
                    if (place := (known[called].file, called)) not in used:
                        used.add(place)
                        waiting.append(known[called])
            if answer.statements:
                answers[f"{module}.{name}"] = answer
    return answers


def _statements(function: Function, asked: Collection[str]) -> Iterator[StepShape]:
    body = function.body[:MOST_STATEMENTS]
    for step in _steps(Graph([line for line in body if line.tokens[0] != "#"], asked)):
        numbers: dict[Node, str] = {}
        shape = " ".join(
            part if isinstance(part, str) else numbers.setdefault(part, f"v{len(numbers)}")
            for part in step.parts
        )
        yield StepShape(shape, step.size + _STEP, function.file, step.lines)
    for tokens, lines, _ in body:
        if tokens[0] == "#" and len(tokens) > _FEWEST_WORDS:
            yield StepShape(" ".join(tokens), len(tokens), function.file, lines)


def _steps(graph: Graph) -> Iterator[_Expanded]:
    """Split the graph into steps of about one line each. The splits depend only on the graph."""
    uses = _uses(graph.results)
    variables = [node for node in uses if node.operator == VARIABLE]
    ends = {*graph.results, *(value for variable in variables for value in variable.operands)}
    written: dict[Node, _Expanded] = {}
    for node in filter(uses.__contains__, graph.nodes):
        if node.operator == VARIABLE:
            written[node] = _Expanded([node], 1, frozenset())
            continue
        step = written[node] = _write(node, [written[operand] for operand in node.operands])
        if not node.operands:
            continue
        is_value = node.operator not in _PUNCTUATION
        longest = _LONGEST if not is_value else _WORTH_A_NAME if uses[node] > 1 else _LONG
        if node in ends or step.size >= longest:
            yield step
            written[node] = _Expanded([node], 1, frozenset())


def _uses(results: Sequence[Node]) -> Counter[Node]:
    """Count how often each node is used, leaving out those that no result depends on."""
    uses = Counter(set(results))
    waiting = list(uses)
    while waiting:
        for operand in waiting.pop().operands:
            uses[operand] += 1
            if uses[operand] == 1:
                waiting.append(operand)
    return uses


def _write(node: Node, operands: list[_Expanded]) -> _Expanded:
    if not operands:
        return _Expanded([node.operator], 1 if node.operator else 0, frozenset())
    if node.operator in _COMMUTATIVE:
        operands.sort(key=lambda each: [p if isinstance(p, str) else "" for p in each.parts])
    parts: list[str | Node] = [f"{node.operator}/{len(operands)}"]
    size = 2 if node.operator in _BRACKETS else max(len(operands) - 1, 1)
    lines = frozenset(node.lines)
    for operand in operands:
        parts += operand.parts
        size += operand.size
        lines |= operand.lines
    return _Expanded(parts, size, lines)
