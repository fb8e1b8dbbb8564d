"""Recognise stubs and written functions by patterns, without parsing the code.

Uploads are read outside the sandbox and may have syntax errors, so `statements.is_stub`, which
needs a parse tree, cannot be used. `looks_like_stub` reads plain code. `functions_seen` reads any
text, such as a formatted document that has lost its lines and indentation.
"""

import re
from collections import Counter

from eigencheck.runtime.statements import as_it_looks

_STUB_LINE = re.compile(r"raise NotImplementedError.*|pass|\.\.\.|@\w++")
_METHOD = re.compile(r"^[ \t]++(?=def )", re.MULTILINE)
_LOOSE_DEF = re.compile(r"(?:def\s++(?=\w++\s*+\()|class\s++(?=\w++[(:]))(\w++)")
_LOOSE_STUB = re.compile(r"NotImplementedError\(\W{0,3}(\w++)")


def looks_like_stub(statement: str) -> bool:
    """Return whether a statement is a stub. Its comments and docstrings must be removed first."""
    if statement.startswith("class "):
        methods = [method.rstrip() for method in _METHOD.split(statement)[1:]]
        return bool(methods) and all(map(looks_like_stub, methods))
    lines = statement.split("\n")
    head = next((at for at, line in enumerate(lines) if line.endswith(":")), None)
    if head is None or not statement.startswith("def "):
        return False
    return all(_STUB_LINE.fullmatch(line.strip()) for line in lines[head + 1 :])


def functions_seen(text: str) -> frozenset[str]:
    """Return the functions that seem to be written anywhere in a text, except untouched stubs."""
    text = as_it_looks(text.replace("\0", ""))  # so that functions in UTF-16 text are found too
    return frozenset(Counter(_LOOSE_DEF.findall(text)) - Counter(_LOOSE_STUB.findall(text)))
