"""Describe the statements of a student's function, for the tracer that observes the function."""

import ast
import functools
import inspect
import linecache
import tokenize
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from types import CodeType
from typing import NamedTuple

# The flags that a statement can have in `SourceStatement.marks`.
BRANCH = "branch"  # it decides what runs next
COMPARES = "compares"
RETURN = "return"
PLAIN_RETURN = "plain return"  # it only returns variables
LOOPED = "looped"
CARET = "caret"  # it has ^ beside a number, which is meant as a power
RETURN_IN_LOOP = "return in loop"  # it ends its loop in the first iteration, on every path
UNKNOWN = "unknown"  # its source could not be read

_LOOPS = (ast.For, ast.While)
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
_EXPRESSIONS = (ast.expr, ast.withitem)


@dataclass(eq=False)
class SourceStatement:
    """A simple statement, or a compound statement's header. Statements on one line count as one."""

    line: int
    reads: list[str] = field(default_factory=list)
    stores: set[str] = field(default_factory=set)
    marks: set[str] = field(default_factory=set)


def _definition(code: CodeType) -> ast.FunctionDef | None:
    """Parse a function's source. The rest of its file may hold syntax errors."""
    try:
        lines = inspect.getblock(linecache.getlines(code.co_filename)[code.co_firstlineno - 1 :])
        is_indented = lines[0][0].isspace()
        tree = ast.parse("".join(["if True:\n", *lines] if is_indented else lines))
    except (SyntaxError, ValueError, IndexError, RecursionError, tokenize.TokenError):
        return None
    ast.increment_lineno(tree, code.co_firstlineno - 1 - is_indented)
    function = next((node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)), None)
    return function if function and function.name == code.co_name else None


class FunctionSource(NamedTuple):
    """A function's statements and unused parameters. Both are empty if its source is unreadable."""

    statements: dict[int, SourceStatement]  # by line
    unused: list[tuple[int, str]]  # the position and the name of each parameter that is never read


def read_source(code: CodeType) -> FunctionSource:
    return _read_source(code, "".join(linecache.getlines(code.co_filename)))


# A function is traced on several cases, and again for each task that calls it.
@functools.lru_cache(maxsize=1024)
def _read_source(code: CodeType, file_text: str) -> FunctionSource:
    """Read a function's source.

    `file_text` is only part of the cache key. It separates equal code objects from different files.
    """
    if (function := _definition(code)) is None:
        return FunctionSource({}, [])
    names = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}
    parameters = [each.arg for each in [*function.args.posonlyargs, *function.args.args]]
    unused = [(index, name) for index, name in enumerate(parameters) if name not in names]
    return FunctionSource(
        _statements(function), [] if names & {"locals", "vars", "eval"} else unused
    )


def _statements(function: ast.FunctionDef) -> dict[int, SourceStatement]:
    found: dict[int, SourceStatement] = {}
    for node, marks in _walk(function.body, set()):
        parts = _own_parts(node)
        statement = found.get(node.lineno) or SourceStatement(node.lineno)
        _describe(statement, node, parts)
        statement.marks |= marks
        last = max((getattr(part, "end_lineno", 0) for part in parts), default=0)
        found |= dict.fromkeys(range(node.lineno, max(last, node.lineno) + 1), statement)
    return found


def _walk(body: Sequence[ast.stmt], marks: set[str]) -> Iterator[tuple[ast.stmt, set[str]]]:
    for node in body:
        inner = marks | {LOOPED} if isinstance(node, _LOOPS) else marks
        yield node, inner
        if isinstance(node, _DEFINITIONS):
            continue
        early = _certain_returns(node.body) if isinstance(node, _LOOPS) else []
        children = [child for child in _children(node) if isinstance(child, ast.stmt)]
        for child, its_marks in _walk(children, inner):
            yield child, its_marks | {RETURN_IN_LOOP} if child in early else its_marks


def _children(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.ExceptHandler | ast.match_case):
            yield from ast.iter_child_nodes(child)
        else:
            yield child


def _own_parts(node: ast.stmt) -> list[ast.AST]:
    """Return the parts of a statement, without the statements that are nested in it."""
    if isinstance(node, _DEFINITIONS):
        return []
    return [child for child in ast.iter_child_nodes(node) if isinstance(child, _EXPRESSIONS)]


def _describe(statement: SourceStatement, node: ast.stmt, parts: Sequence[ast.AST]) -> None:
    inside = [each for part in parts for each in ast.walk(part)]
    names = sorted(
        (each for each in inside if isinstance(each, ast.Name)),
        key=lambda name: (name.lineno, name.col_offset),
    )
    loops = [each.target for each in inside if isinstance(each, ast.comprehension)]
    private = {
        each.id for target in loops for each in ast.walk(target) if isinstance(each, ast.Name)
    }
    for name in (name for name in names if name.id not in private):
        if isinstance(name.ctx, ast.Store):
            statement.stores.add(name.id)
        is_read = isinstance(name.ctx, ast.Load) or isinstance(node, ast.AugAssign)
        if is_read and name.id not in statement.reads:
            statement.reads.append(name.id)
    if isinstance(node, (ast.If, ast.Match, *_LOOPS)):
        statement.marks.add(BRANCH)
    decides = isinstance(node, ast.If | ast.While) or any(isinstance(e, ast.IfExp) for e in inside)
    if decides and any(isinstance(each, ast.Compare) for each in inside):
        statement.marks.add(COMPARES)
    if isinstance(node, ast.Return):
        is_plain = all(isinstance(e, ast.Name | ast.Tuple | ast.expr_context) for e in inside)
        statement.marks |= {RETURN, PLAIN_RETURN} if is_plain else {RETURN}
    if any(map(_is_caret_for_power, inside)):
        statement.marks.add(CARET)


def _is_caret_for_power(node: ast.AST) -> bool:
    """Return whether `^` is used beside a number, where a power is probably meant."""
    if not (isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitXor)):
        return False
    # Since ^ binds loosely, the number is the operand that stands next to it.
    left, right = node.left, node.right
    while isinstance(left, ast.BinOp):
        left = left.right
    while isinstance(right, ast.BinOp | ast.UnaryOp):
        right = right.left if isinstance(right, ast.BinOp) else right.operand
    return any(
        isinstance(side, ast.Constant) and side.value in (2, 3, 0.5) for side in (left, right)
    )


def _certain_returns(body: Sequence[ast.stmt]) -> list[ast.stmt]:
    """Return the `return` statements of a block, if every path through it ends in one."""
    for node in body:
        if isinstance(node, ast.Return):
            return [node]
        if isinstance(node, ast.If):
            yes, no = _certain_returns(node.body), _certain_returns(node.orelse)
            if yes and no:
                return yes + no
        if any(isinstance(each, ast.Continue) for each in ast.walk(node)):
            break
    return []
