"""Check that no handout contains a solution or a hidden check."""

import ast
import functools
import gzip
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from eigenlings.audit.finding import Finding
from eigenlings.content.assignment import Assignment
from eigenlings.content.curriculum import Curriculum
from eigenlings.content.pytest_files import is_test_file
from eigenlings.content.stubs import is_given
from eigenlings.handout import FORMATS, handout_files

# Shorter statements, such as `n = len(X)`, are common in any code and reveal nothing.
_SHORTEST_SECRET = 36


def check(assignment: Assignment) -> Finding:
    problems = [
        f"{format} handout: {leak}"
        for format in FORMATS
        for leak in leaks_in(assignment.curriculum, handout_files(assignment, format))
    ]
    return Finding("no handout holds a solution or a hidden check", problems)


def leaks_in(curriculum: Curriculum, files: Mapping[str, bytes]) -> list[str]:
    """Describe each secret statement or file that is found in `files`, ignoring spaces."""
    secret = [path for path in curriculum.secret_files() if path.suffix != ".py"]
    data = {path.read_bytes(): path for path in secret if path.stat().st_size}
    return [
        f"{name} holds line {line} of {path}"
        for name, content in files.items()
        for text in [_squeezed(_readable(name, content))]
        for statement, (path, line) in _secrets(curriculum).items()
        if statement in text
    ] + [
        f"{name} is a copy of {data[content]}" for name, content in files.items() if content in data
    ]


def _readable(name: str, content: bytes) -> str:
    if name.endswith(".gz"):
        content = gzip.decompress(content)
    return content.decode(errors="replace")


def _squeezed(code: str) -> str:
    return re.sub(r"""\s|\\n|\\?["']""", "", code)


@functools.cache
def _secrets(curriculum: Curriculum) -> dict[str, tuple[Path, int]]:
    return {
        statement: (path, line)
        for path in curriculum.secret_files()
        if path.suffix == ".py" and path.parent.name not in ("variants", "wrong")
        if not is_test_file(path.name)
        for statement, line in _statements(path.read_text(encoding="utf-8"))
        if len(statement) >= _SHORTEST_SECRET
    }


def _statements(text: str) -> Iterator[tuple[str, int]]:
    lines = text.splitlines()
    tops = [top for top in ast.parse(text).body if not is_given(lines[top.lineno - 1])]
    members = [member for top in tops if isinstance(top, ast.ClassDef) for member in top.body]
    for function in [*tops, *(each for each in members if not is_given(lines[each.lineno - 1]))]:
        for node in ast.walk(function) if isinstance(function, ast.FunctionDef) else ():
            if isinstance(node, ast.Assign | ast.AugAssign | ast.Return):
                yield _squeezed("".join(lines[node.lineno - 1 : node.end_lineno])), node.lineno
