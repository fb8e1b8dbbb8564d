"""Split a module into top-level statements, so that the others still run if one is broken."""

import __future__

import ast
import contextlib
import copy
import functools
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from types import CodeType

from eigencheck.runtime.newer_syntax import python_needed

# str.splitlines also breaks at form feeds and the like, which Python's parser does not.
LINE_BREAK = re.compile(r"\r\n|\r|\n")
_DEFINES = re.compile(r"^[^\S\n]*(?:async def|def|class) +(\w+)", re.MULTILINE | re.IGNORECASE)
# Annotations are not evaluated, so an undefined name in one is harmless. A cell may use `await`.
_FLAGS = __future__.annotations.compiler_flag | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
_MAY_START = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
_UNFINISHED = ("never closed", "unterminated triple", "unexpected EOF")
# How often a statement is extended to find its end. The limit keeps the search linear.
_MAX_EXTENSIONS = 60
# Characters that come along when code is copied from a web page or a document.
_ODD_SPACES = re.compile("[\u00a0\u1680\u2000-\u200a\u202f\u205f\u3000]")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_NON_PRINTABLE = re.compile(r"invalid non-printable character U\+([0-9A-F]{4,5})$")
_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


@dataclass(frozen=True)
class Statement:
    line: int
    binds: frozenset[str]
    code: CodeType | None = None
    error: SyntaxError | None = None
    node: ast.stmt | None = None
    # Whether the statement evaluates none of the student's code, so it cannot hang or crash.
    is_inert: bool = False

    @functools.cached_property
    def uses(self) -> frozenset[str]:
        """Return the globals, attributes and modules that are named anywhere in the statement."""
        return _names_in(self.code) if self.code else frozenset()


def _names_in(code: CodeType) -> frozenset[str]:
    inner = (_names_in(const) for const in code.co_consts if isinstance(const, CodeType))
    return frozenset(code.co_names).union(*inner)


# A module is loaded again for each task that is retried with stand-ins.
@functools.lru_cache(maxsize=16)
def split(text: str, filename: str) -> Sequence[Statement]:
    return tuple(_each_statement(text, filename))


def _each_statement(text: str, filename: str) -> Iterator[Statement]:
    above: frozenset[str] = frozenset()
    for piece in _parse(text):
        for statement in [piece] if isinstance(piece, Statement) else _compile(piece, filename):
            # An invalid line that defines no name may belong to the function above.
            yield (
                replace(statement, binds=statement.binds or above) if statement.error else statement
            )
        if isinstance(piece, ast.FunctionDef):
            above = frozenset([piece.name])


def _compile(node: ast.stmt, filename: str) -> Iterator[Statement]:
    pieces = [node]
    if isinstance(node, ast.Import | ast.ImportFrom):
        # Import each name separately, so that one failure does not affect the others.
        pieces = [_with_one_name(node, name) for name in node.names]
    for piece in pieces:
        try:
            code = compile(ast.Module([piece], []), filename, "exec", _FLAGS, True)
            yield Statement(
                piece.lineno, _binds(piece), code, node=piece, is_inert=_is_inert(piece)
            )
        except _UNPARSABLE as error:
            yield _broken(piece.lineno, _binds(piece), error)


def is_stub(node: ast.stmt | None) -> bool:
    """Return whether `node` is a function or class that only raises NotImplementedError."""
    if isinstance(node, ast.ClassDef):
        methods = [each for each in node.body if isinstance(each, ast.FunctionDef)]
        return bool(methods) and all(map(is_stub, methods))
    if not isinstance(node, ast.FunctionDef):
        return False
    # A `def` that is indented by accident does not count as work on the function above it.
    body = [line for line in node.body if not (_is_inert(line) or isinstance(line, ast.Pass))]
    return len(body) == 1 and raises_not_implemented(body[0])


def as_it_looks(text: str) -> str:
    """Return the text with unusual spaces made plain, and invisible characters removed."""
    return text if text.isascii() else _ODD_SPACES.sub(" ", _INVISIBLE.sub("", text))


def raises_not_implemented(node: ast.stmt) -> bool:
    raised = node.exc if isinstance(node, ast.Raise) else None
    return getattr(getattr(raised, "func", raised), "id", None) == "NotImplementedError"


def _is_inert(node: ast.stmt) -> bool:
    if isinstance(node, ast.FunctionDef):
        defaults = [*node.args.defaults, *filter(None, node.args.kw_defaults)]
        return not node.decorator_list and all(isinstance(d, ast.Constant) for d in defaults)
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _with_one_name(node: ast.Import | ast.ImportFrom, name: ast.alias) -> ast.stmt:
    single = copy.copy(node)
    single.names = [name]
    return single


def _parse(text: str) -> Iterator[ast.stmt | Statement]:
    try:
        yield from ast.parse(text).body
        return
    except _UNPARSABLE:
        lines = LINE_BREAK.split(text)
    starts = [0] + [
        index
        for index, line in enumerate(lines)
        if index and _MAY_START.match(line) and not lines[index - 1].startswith("@")
    ]
    starts.append(len(lines))
    at = 0
    while at < len(starts) - 1:
        pieces, at = _parse_from(lines, starts, at)
        yield from pieces


def _parse_from(
    lines: list[str], starts: list[int], at: int
) -> tuple[Sequence[ast.stmt | Statement], int]:
    """Parse from line `starts[at]`. Return the statements, and the next index into `starts`."""
    first, last = starts[at], len(starts) - 1
    errors: list[BaseException] = []
    for end in range(at + 1, min(at + _MAX_EXTENSIONS, last) + 1):
        try:
            tree = ast.parse("\n".join(lines[first : starts[end]]) + "\n")
            return ast.increment_lineno(tree, first).body, end
        except _UNPARSABLE as error:
            errors.append(error)
            # Only an open string or bracket can continue on an unindented line.
            if not any(sign in str(error) for sign in _UNFINISHED):
                break
    piece, cause = lines[first : starts[end]], errors[-1]
    valid, count = _valid_start(piece, cause)
    if not count:  # the open string or bracket never closed, so use the first possible end
        end, cause = at + 1, errors[0]
        piece = lines[first : starts[end]]
        valid, count = _valid_start(piece, cause)
    names = frozenset(_DEFINES.findall(as_it_looks("\n".join(piece[count:]))))
    imports = _imports_as_meant(piece[count:])
    broken = _broken(first + count + 1, names, cause, offset=first)
    if broken.error and (release := python_needed("\n".join(piece))):
        broken.error.msg = f"this syntax needs Python {release} or newer"
    ast.increment_lineno(imports, first + count)
    return [*ast.increment_lineno(valid, first).body, broken, *imports.body], end


def _imports_as_meant(lines: list[str]) -> ast.Module:
    """Parse import lines while ignoring stray spaces.

    Otherwise one stray space before `import numpy` would make every function fail.
    """
    with contextlib.suppress(*_UNPARSABLE):
        tree = ast.parse("\n".join(as_it_looks(line).strip() for line in lines))
        if all(isinstance(node, ast.Import | ast.ImportFrom) for node in tree.body):
            return tree
    return ast.Module([], [])


def _valid_start(piece: list[str], error: BaseException) -> tuple[ast.Module, int]:
    """Return the complete statements above the broken line of `piece`, and their line count."""
    count = (getattr(error, "lineno", None) or 1) - 1
    with contextlib.suppress(*_UNPARSABLE, IndexError):
        tree, bad = ast.parse("\n".join(piece[:count]) + "\n"), piece[count]
        body = getattr(tree.body[-1], "body", None)
        if not body or bad.isspace() or len(bad) - len(bad.lstrip()) < body[0].col_offset:
            return tree, count
    return ast.Module([], []), 0


def _broken(line: int, binds: frozenset[str], cause: BaseException, offset: int = 0) -> Statement:
    error = SyntaxError(cause.msg if isinstance(cause, SyntaxError) else "this cannot be parsed")
    found_at = getattr(cause, "lineno", None)
    error.lineno = found_at + offset if found_at else line
    # Line numbers in Python's message are relative to the piece.
    error.msg = re.sub(r"line (\d+)", lambda match: f"line {int(match[1]) + offset}", error.msg)
    if odd := _NON_PRINTABLE.match(error.msg):
        name = unicodedata.name(chr(int(odd[1], 16)), "control character").lower()
        error.msg = f"the line holds an invisible {name} (U+{odd[1]}), so type it again"
    return Statement(line, binds, error=error)


def _binds(node: ast.AST) -> frozenset[str]:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return frozenset([node.name])
    if isinstance(node, ast.alias):
        return frozenset([node.asname or node.name.partition(".")[0]])
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return frozenset([node.id])
    return frozenset().union(*map(_binds, ast.iter_child_nodes(node)))
