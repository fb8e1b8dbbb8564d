"""Cut a module into its top-level statements, so that a broken one spares the others."""

import __future__

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType

_DEFINES = re.compile(r"^(?:async\s+def|def|class)\s+(\w+)", re.MULTILINE)
_MAY_START = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
_UNFINISHED = ("never closed", "unterminated triple", "unexpected EOF")
# How many times a statement is lengthened in search of its end. It keeps the search linear.
_MAX_EXTENSIONS = 60
_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


@dataclass(frozen=True)
class Statement:
    line: int
    binds: frozenset[str]
    code: CodeType | None = None
    error: SyntaxError | None = None


def split(text: str, filename: str) -> Iterator[Statement]:
    flags = 0
    for piece in _parse(text):
        if isinstance(piece, Statement):
            yield piece
            continue
        if isinstance(piece, ast.ImportFrom) and piece.module == "__future__":
            flags = __future__.annotations.compiler_flag
        try:
            code = compile(ast.Module([piece], []), filename, "exec", flags, dont_inherit=True)
            yield Statement(piece.lineno, _binds(piece), code)
        except _UNPARSABLE as error:
            yield _broken(piece.lineno, _binds(piece), error)


def _parse(text: str) -> Iterator[ast.stmt | Statement]:
    try:
        yield from ast.parse(text).body
        return
    except _UNPARSABLE:
        lines = re.split(r"\r\n|\r|\n", text)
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
) -> tuple[list[ast.stmt] | list[Statement], int]:
    """The statements that begin at line `starts[at]`, and where in `starts` the next begins."""
    first, last = starts[at], len(starts) - 1
    errors: list[BaseException] = []
    for end in range(at + 1, min(at + _MAX_EXTENSIONS, last) + 1):
        try:
            tree = ast.parse("\n".join(lines[first : starts[end]]) + "\n")
            return ast.increment_lineno(tree, first).body, end
        except _UNPARSABLE as error:
            errors.append(error)
            # Only a string or a bracket can go on at the left margin.
            if not any(sign in str(error) for sign in _UNFINISHED):
                break
    names = frozenset(_DEFINES.findall("\n".join(lines[first : starts[at + 1]])))
    return [_broken(first + 1, names, errors[0], offset=first)], at + 1


def _broken(line: int, binds: frozenset[str], cause: BaseException, offset: int = 0) -> Statement:
    error = SyntaxError(cause.msg if isinstance(cause, SyntaxError) else "this cannot be parsed")
    found_at = getattr(cause, "lineno", None)
    error.lineno = found_at + offset if found_at else line
    # Python counted the lines that it quotes from the start of the piece.
    error.msg = re.sub(r"line (\d+)", lambda match: f"line {int(match[1]) + offset}", error.msg)
    return Statement(line, binds, error=error)


def _binds(node: ast.AST) -> frozenset[str]:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return frozenset([node.name])
    if isinstance(node, ast.alias):
        return frozenset([node.asname or node.name.partition(".")[0]])
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return frozenset([node.id])
    return frozenset().union(*map(_binds, ast.iter_child_nodes(node)))
