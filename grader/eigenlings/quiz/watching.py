"""Instrument a function to record the variables and expressions that a quiz can ask about."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from eigenlings.quiz.excerpt import BareFunction, parsed_function

RECORD = "_quiz_record"  # the recording function that in_worker.py provides
UNSET_ARRAYS = {"empty", "empty_like"}
# The calls that a student can compute on paper. After any other call, the quiz asks only for
# shapes.
_SIMPLE = (
    "abs all any append arange argmax argmin array asarray astype column_stack copy count_nonzero "
    "cumsum diag dot enumerate exp eye fill_diagonal flatten float hypot int item len list log "
    "log2 matmul max maximum mean min minimum norm ones outer print range ravel reshape sorted "
    "sqrt square std sum tolist trace transpose tuple var where zeros zeros_like zip ValueError"
)
_OWN_SCOPE = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp, ast.JoinedStr)


@dataclass(frozen=True)
class Watch:
    line: int  # where its statement or expression begins
    last_line: int
    source: str  # a variable's name, or an expression
    is_variable: bool


def hard_lines(excerpt: BareFunction) -> list[int]:
    """Return the lines with a call that a student cannot compute on paper."""
    return sorted(
        node.lineno
        for node in ast.walk(excerpt.tree)
        if isinstance(node, ast.Call) and called_name(node) not in _SIMPLE.split()
    )


def called_name(call: ast.Call) -> str:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


def watched(excerpt: BareFunction) -> tuple[str, list[Watch]]:
    """Insert a call to RECORD for each watched value. Return the new source and the watches."""
    watcher = _Watcher(excerpt)
    function = watcher.generic_visit(parsed_function(excerpt.text))
    for node in ast.walk(function):
        # Replace np.empty with np.zeros, because its contents differ from run to run. The quiz asks
        # only for shapes after that call.
        if isinstance(node, ast.Attribute) and node.attr in UNSET_ARRAYS:
            node.attr = node.attr.replace("empty", "zeros")
    return ast.unparse(ast.fix_missing_locations(function)), watcher.watches


class _Watcher(ast.NodeTransformer):
    """Watches each variable just after it is assigned, and the parts of what is returned."""

    def __init__(self, excerpt: BareFunction) -> None:
        self._excerpt = excerpt
        self.watches: list[Watch] = []
        self._in_return = False

    def visit(self, node: ast.AST) -> ast.AST | list[ast.AST]:
        if isinstance(node, (ast.FunctionDef, ast.ClassDef, *_OWN_SCOPE)):
            return node
        if isinstance(node, ast.Assign | ast.AugAssign):
            return [node, *self._after(node)]
        if isinstance(node, ast.Return) and node.value:
            self._in_return = not isinstance(node.value, _OWN_SCOPE)
            self.generic_visit(node.value)
            self._in_return = False
            return node
        is_part = isinstance(node, ast.Call | ast.BinOp | ast.Subscript | ast.Compare)
        if self._in_return and is_part and isinstance(node, ast.expr):
            return self._around(node)
        return self.generic_visit(node)

    def _after(self, statement: ast.Assign | ast.AugAssign) -> Iterator[ast.stmt]:
        # With two statements on a line, "after that line" would be unclear.
        if ";" in self._excerpt.lines[(statement.end_lineno or 1) - 1]:
            return
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        for name in dict.fromkeys(name for target in targets for name in _assigned(target)):
            yield ast.Expr(self._record(statement, name, ast.Name(name, ast.Load())))

    def _around(self, node: ast.expr) -> ast.AST:
        source, line = self._excerpt.source_of(node), self._excerpt.lines[node.lineno - 1]
        self.generic_visit(node)
        return self._record(node, source, node) if line.count(source) == 1 else node

    def _record(self, place: ast.stmt | ast.expr, source: str, value: ast.expr) -> ast.Call:
        last, is_variable = place.end_lineno or place.lineno, isinstance(place, ast.stmt)
        self.watches.append(Watch(place.lineno, last, source, is_variable))
        number = ast.Constant(len(self.watches) - 1)
        return ast.Call(ast.Name(RECORD, ast.Load()), [number, value], [])


def _assigned(target: ast.expr) -> Iterator[str]:
    match target:
        case ast.Name(id=name) | ast.Subscript(value=ast.Name(id=name)) if name != "_":
            yield name
        case ast.Tuple(elts=parts) | ast.List(elts=parts):
            for part in parts:
                yield from _assigned(part)
