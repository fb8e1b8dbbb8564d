"""Convert a function to a data-flow graph, which does not depend on its variable names.

A name stands for the value last assigned to it, and equal expressions share one node. So the graph
is the same whether a value is assigned to a variable, used inline, or computed twice.
"""

import builtins
import keyword
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from eigenlings.similarity.tokens import OPENS_A_BLOCK, STRING, LogicalLine

VARIABLE = "v"  # a value that comes from outside, or that a loop or a branch changes
_LEVELS = ", | = | for | : | if else as | or | and | not | == != < > <= >= in is"
_LEVELS += " | \\| ^ & | + - | * / // % @ | ~ | **"
_PRECEDENCE = {
    operator.lstrip("\\"): level
    for level, operators in enumerate(_LEVELS.split(" | "), 1)
    for operator in operators.split()
}
_PREFIXES = {"not": "not", "lambda": "for", "-": "~", "+": "~", "~": "~", "*": "~", "**": "~"}
_MIRRORED = {">": "<", ">=": "<="}
_AUGMENTED = {f"{op}=" for op in ("+", "-", "*", "/", "//", "%", "@", "**", "&", "|", "^")}
_OPENING, _CLOSING = ("(", "[", "{"), (")", "]", "}")
_BUILTINS = frozenset(dir(builtins))
_DEEPEST = 40  # operators within operators, and blocks within blocks
_LONGEST_LINE = 500  # tokens


@dataclass(eq=False, slots=True)
class Node:
    operator: str
    operands: list["Node"] = field(default_factory=list)  # for a VARIABLE: its possible values
    lines: range = range(0)


class Graph:
    """The graph of one function.

    `known` has the names of the tasks' functions. Every student uses these same names, so a call
    to one of them keeps its name in the graph.
    """

    def __init__(self, body: Sequence[LogicalLine], known: Collection[str]) -> None:
        self.nodes: list[Node] = []  # operands come first, except those of a VARIABLE
        self.results: list[Node] = []  # what is returned, tested, stored or called for its effect
        self.known = known
        self._equal: dict[tuple[object, ...], Node] = {}
        self._values: dict[str, Node] = {}
        self._lines = range(0)
        self._read_block([line for line in body if len(line.tokens) <= _LONGEST_LINE], 0)

    def node(self, operator: str, *operands: Node) -> Node:
        if (found := self._equal.get(key := (operator, *operands))) is None:
            found = self._equal[key] = Node(operator, list(operands), self._lines)
            self.nodes.append(found)
        return found

    def value_of(self, name: str) -> Node:
        return self._values.get(name) or self._variable(name)

    def _variable(self, name: str, *values: Node) -> Node:
        variable = self._values[name] = Node(VARIABLE, list(values))
        self.nodes.append(variable)
        return variable

    def _read_block(self, lines: Sequence[LogicalLine], depth: int) -> None:
        at = 0
        while at < len(lines):
            line, at = lines[at], at + 1
            self._lines = line.numbers
            if line.tokens[0] not in OPENS_A_BLOCK:
                self._read_statement(line.tokens)
                continue
            start = at
            while at < len(lines) and lines[at].indent > line.indent:
                at += 1
            if depth < _DEEPEST:
                self._read_compound(line.tokens[:-1], lines[start:at], depth + 1)

    def _read_compound(self, head: list[str], block: Sequence[LogicalLine], depth: int) -> None:
        """Add a compound statement, such as an `if` or a `for` with its block, to the graph.

        The block may or may not run. So each name that the block assigns becomes a VARIABLE node,
        whose operands are the name's values before and after the block.
        """
        if head[:1] == ["for"] and "in" in head:
            self._add_result("for", head[head.index("in") + 1 :])
        changing = {}
        for name in dict.fromkeys(name for line in block for name in _assigned(line.tokens)):
            earlier = [self._values[name]] if name in self._values else []
            changing[name] = self._variable(name, *earlier)
        if head[:1] in (["for"], ["def"]):
            for name in head[1 : head.index("in") if "in" in head else None]:
                self._variable(name)
        elif len(head) > 1:
            self._add_result("while" if head[0] == "while" else "if", head[1:])
        self._read_block(block, depth)
        for name, variable in changing.items():
            variable.operands.append(self._values[name])
            self._values[name] = variable

    def _add_result(self, keyword: str, tokens: list[str]) -> None:
        self.results.append(self.node(keyword, self._expression(tokens)))

    def _read_statement(self, tokens: list[str]) -> None:
        *targets, (_, last) = _split_assignment(tokens)
        if last[:1] in (["return"], ["yield"]):
            last = last[1:]
        value = self._expression(last)
        if not targets:
            self.results.append(value)
        for sign, target in targets:
            is_augmented = sign in _AUGMENTED
            new = self.node(sign[:-1], self._expression(target), value) if is_augmented else value
            self._assign(target, new, 0)

    def _assign(self, target: list[str], value: Node, depth: int) -> None:
        parts = [part for _, part in _split(target, [","])]
        if len(parts) > 1:
            is_pairwise = value.operator == "," and len(value.operands) == len(parts)
            for at, part in enumerate(parts):
                index = self.node(str(float(at)))
                each = value.operands[at] if is_pairwise else self.node("[]", value, index)
                self._assign(part, each, depth)
        elif len(target) == 1:
            self._values[target[0]] = value
        elif target[:1] in (["("], ["["]) and depth < _DEEPEST:
            self._assign(target[1:-1], value, depth + 1)
        else:
            self.results.append(self.node("store", self._expression(target), value))

    def _expression(self, tokens: list[str]) -> Node:
        return _Expression(self, tokens).read(0, 0)


class _Expression:
    """Parses an expression by operator precedence. It returns a node even for invalid code."""

    def __init__(self, graph: Graph, tokens: list[str]) -> None:
        self._graph, self._node = graph, graph.node
        self._ahead = ["", "", *reversed(tokens)]

    def read(self, level: int, depth: int) -> Node:
        """Read the next expression, while its operators bind more tightly than `level`."""
        if depth > _DEEPEST:
            return self._node("")
        left = self._operand(depth)
        while _PRECEDENCE.get(operator := self._ahead[-1], 0) > level:
            operands = [left, self._after(operator, depth)]
            while operator == self._ahead[-1] == ",":
                operands.append(self._after(operator, depth))
            if operator in _MIRRORED:
                operator, operands = _MIRRORED[operator], operands[::-1]
            left = self._node(operator, *operands)
        return left

    def _after(self, operator: str, depth: int) -> Node:
        self._ahead.pop()
        return self.read(_PRECEDENCE[operator], depth + 1)

    def _operand(self, depth: int) -> Node:
        token = self._ahead[-1]
        if token in _PREFIXES:
            self._ahead.pop()
            return self._node(token, self.read(_PRECEDENCE[_PREFIXES[token]], depth + 1))
        if not token or token in _PRECEDENCE or token in _CLOSING:
            return self._node("")  # as in the slice [:2]
        self._ahead.pop()
        if token in _OPENING:
            inside = self._inside(depth)
            value = inside if token == "(" else self._node(token, inside)
        else:
            value = self._atom(token)
        while (token := self._ahead[-1]) in ("(", "[") or (token == "." and self._ahead[-2]):
            self._ahead.pop()
            if token == ".":
                value = self._node(".", value, self._node(self._ahead.pop() + " "))
            else:
                value = self._node("()" if token == "(" else "[]", value, self._inside(depth))
        return value

    def _inside(self, depth: int) -> Node:
        inside = self.read(0, depth + 1)
        if self._ahead[-1] in _CLOSING:
            self._ahead.pop()
        return inside

    def _atom(self, token: str) -> Node:
        following = self._ahead[-1]
        is_known_call = following == "(" and (token in _BUILTINS or token in self._graph.known)
        if is_known_call or following == "=" or token == STRING or keyword.iskeyword(token):
            return self._node(token + " ")  # the space distinguishes a word from an operator
        if token.isidentifier():
            return self._graph.value_of(token)
        try:
            return self._node(str(float(token)))
        except ValueError:
            return self._node(token + " ")


def _split(tokens: list[str], signs: Collection[str]) -> Iterator[tuple[str, list[str]]]:
    """Split at the `signs` that are outside brackets. Yield each part with the sign after it."""
    depth = start = 0
    for at, token in enumerate(tokens):
        depth += (token in _OPENING) - (token in _CLOSING)
        if token == "lambda" and not depth:
            break
        if token in signs and not depth:
            yield token, tokens[start:at]
            start = at + 1
    yield "", tokens[start:]


def _split_assignment(tokens: list[str]) -> list[tuple[str, list[str]]]:
    """Split an assignment into its targets, each with its sign, and then its value."""
    parts = list(_split(tokens, {"=", *_AUGMENTED}))
    if tokens[1:2] == [":"]:
        return [("=", tokens[:1]), parts[-1]] if len(parts) > 1 else [("", [])]
    return parts


def _assigned(tokens: list[str]) -> Iterator[str]:
    if tokens[0] not in OPENS_A_BLOCK:
        for _, target in _split_assignment(tokens)[:-1]:
            bare = target[1:-1] if target[:1] == ["("] else target
            yield from (part[0] for _, part in _split(bare, [","]) if len(part) == 1)
