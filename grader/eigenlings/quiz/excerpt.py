"""Extract one function from a student's module, as text for a printed page."""

import ast
import functools
import io
import re
import tokenize
import warnings
from dataclasses import dataclass

_PRINTED_WIDTH = 88
# The most characters of a student's code that are parsed. The code is never run here.
_LONGEST_DEFINITION = 8000
_NEXT_STATEMENT = re.compile(r"\n(?=[^\s#)\]])")


@dataclass(frozen=True)
class BareFunction:
    """A function without its docstring, comments and empty lines.

    The docstring and comments could give away the quiz's answers.
    """

    name: str
    lines: tuple[str, ...]

    @property
    def text(self) -> str:
        return "\n".join(self.lines) + "\n"

    @functools.cached_property
    def tree(self) -> ast.FunctionDef:
        return parsed_function(self.text)

    @property
    def printed_lines(self) -> int:
        return sum(1 + len(line.expandtabs(4)) // _PRINTED_WIDTH for line in self.lines)

    def source_of(self, node: ast.AST) -> str:
        return ast.get_source_segment(self.text, node) or ""


def excerpt_of(module_text: str, name: str) -> BareFunction | None:
    """Return the last definition of `name`, or None if it is too long or cannot be extracted."""
    text = module_text.replace("\r\n", "\n")
    starts = [match.start() for match in re.finditer(rf"(?m)^def +{re.escape(name)} *\(", text)]
    if not starts or text[: starts[-1]].rstrip().rpartition("\n")[2].startswith("@"):
        return None
    end = _NEXT_STATEMENT.search(text, starts[-1])
    definition = text[starts[-1] : end.start() if end else None] + "\n"
    if len(definition) > _LONGEST_DEFINITION:
        return None
    try:
        function = parsed_function(definition)
        excerpt = BareFunction(name, _bare_lines(definition, function))
        function.body = function.body[1:] if _has_docstring(function) else function.body
        # Check that the code is unchanged, because a removed empty line may have been part of a
        # string.
        is_same = ast.dump(function) == ast.dump(excerpt.tree)
    except (SyntaxError, ValueError, RecursionError, MemoryError, tokenize.TokenError):
        return None
    return excerpt if is_same else None


def parsed_function(text: str) -> ast.FunctionDef:
    with warnings.catch_warnings(action="ignore"):  # such as those about a string's escapes
        function = ast.parse(text).body[0]
    assert isinstance(function, ast.FunctionDef)
    return function


def _has_docstring(function: ast.FunctionDef) -> bool:
    return ast.get_docstring(function) is not None


def _bare_lines(definition: str, function: ast.FunctionDef) -> tuple[str, ...]:
    lines = definition.split("\n")
    for token in tokenize.generate_tokens(io.StringIO(definition).readline):
        if token.type == tokenize.COMMENT:
            row, column = token.start
            lines[row - 1] = lines[row - 1][:column]
    if _has_docstring(function):
        del lines[function.body[0].lineno - 1 : function.body[0].end_lineno]
    return tuple(line.rstrip() for line in lines if line.strip())
