"""Split a student's code into functions, lines and tokens.

A single regular expression scans the text in linear time. Python never parses, compiles or runs the
code.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

STRING = '"'  # stands for any string
OPENS_A_BLOCK = {"def", "if", "elif", "else", "for", "while", "with", "try", "except", "finally"}
_LONGEST_TEXT = 100_000  # characters of one file
_TOKEN = re.compile(
    r'''\#.* | \\\n | \n[ \t]*+
      | [rRbBfFuU]{0,2}(?: """(?s:.*?)(?:"""|\Z) | \'\'\'(?s:.*?)(?:\'\'\'|\Z)
                         | "(?:[^"\\\n]|\\.)*+"? | '(?:[^'\\\n]|\\.)*+'? )
      | (?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)? | \w++ | (?:\*\*|//|[-+*/@%&|^=!<>])=? | \S''',
    re.VERBOSE,
)
# These say nothing about how a task was solved, and are the easiest to add or remove.
_IDLE = {STRING, "import", "from", "pass", "raise", "assert", "print", "@", "del", "global"}


class LogicalLine(NamedTuple):
    """One statement, or the head of a block. A comment's tokens are "#" and its words."""

    tokens: list[str]
    numbers: range
    indent: int


class Function(NamedTuple):
    file: str
    numbers: range
    body: list[LogicalLine]


def functions_in(text: str, file: str) -> dict[str, Function]:
    """Return the top-level functions and classes, by name.

    A later definition replaces an earlier one with the same name, unless the later one is a stub.
    """
    found: dict[str, Function] = {}
    name, start = "", 0
    body: list[LogicalLine] = []
    for line in _logical_lines(text[:_LONGEST_TEXT]):
        first = line.tokens[0]
        if not line.indent:
            is_definition = first in ("def", "class") and len(line.tokens) > 1
            name, start, body = line.tokens[1] if is_definition else "", line.numbers.start, []
        elif name and first not in _IDLE:
            body.append(line)
            if first not in ("#", "def"):
                found[name] = Function(file, range(start, line.numbers.stop), body)
    return found


def _logical_lines(text: str) -> Iterator[LogicalLine]:
    tokens: list[str] = []
    depth, number, start, indent = 0, 1, 1, 0
    for token in _TOKEN.findall(f"{text}\n"):
        first = token[0]
        if first == "\n" or (first == ";" and not depth):
            if tokens and not depth:
                yield LogicalLine(tokens, range(start, number + 1), indent)
                tokens = []
            number += first == "\n"
            if not tokens:
                start, indent = number, indent if first == ";" else len(token) - 1
        elif first == "#":
            if tokens or indent:
                yield LogicalLine(["#", *token[1:].lower().split()], range(number, number + 1), 1)
        elif token[-1] in "\"'\n" or first in "\"'":
            number += token.count("\n")
            tokens += [] if first == "\\" else [STRING]
        elif token == "def" and depth:  # so that an unclosed bracket affects only one function
            tokens, depth, start, indent = [token], 0, number, 0
        else:
            depth = _append(tokens, token, depth)
            if first == ":" and not depth and tokens[0] in OPENS_A_BLOCK:
                yield LogicalLine(tokens, range(start, number + 1), indent)
                tokens, start, indent = [], number, indent + 1


def _append(tokens: list[str], token: str, depth: int) -> int:
    """Add a token to a line, and return the number of brackets that are then open."""
    if token in ("(", "[", "{"):
        depth += 1
    elif token in (")", "]", "}") and depth:
        depth -= 1
        if tokens[-1] == ",":  # drop a trailing comma, which a formatter may have added
            tokens.pop()
    tokens.append(token)
    return depth
