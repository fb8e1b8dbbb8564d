"""Find the functions in a student's file by patterns, without parsing or running it."""

import functools
import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass

from eigencheck.files.stub_patterns import looks_like_stub
from eigencheck.runtime.statements import as_it_looks

LONGEST_CODE = 256 * 1024  # the most code that is graded in one Python file or notebook
DEFINES = re.compile(r"^(?:(?:def|class)[ \t]++(\w++)|(\w++)[ \t]*+=[ \t]*+lambda\b)", re.MULTILINE)

_AT_THE_MARGIN = re.compile(r"^(?=[^\s#)\]}])", re.MULTILINE)
_REMARKS = re.compile(
    r"""("{3}|'{3})(?s:.*?)\1 | \#.* | (?P<string>"[^"\n]*+"|'[^'\n]*+')""", re.VERBOSE
)

_ASSIGNS = re.compile(r"(\w++)[ \t]*+[=:,]")


@dataclass(frozen=True)
class CodeFile:
    path: str  # with forward slashes
    text: str | None = None  # None if the file has no readable code
    trouble: str | None = None  # why its code cannot be read, as a sentence
    # The functions that seem to be written in parts of the file that are not read as code.
    unread: frozenset[str] = frozenset()
    # For a file with a merge conflict: one version for each side.
    sides: tuple["CodeFile", ...] = ()

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    @functools.cached_property
    def defined(self) -> set[str]:
        return {match[1] or match[2] for match in DEFINES.finditer(as_it_looks(self.text or ""))}

    @functools.cached_property
    def statements(self) -> list[str]:
        """Return the top-level statements, without comments, docstrings, blank lines and stubs."""
        bare = map(_bare, _AT_THE_MARGIN.split(self.text or ""))
        return [statement for statement in bare if statement and not looks_like_stub(statement)]

    @functools.cached_property
    def written(self) -> dict[str, str]:
        """Return the last definition of each function that is not a stub."""
        matches = ((DEFINES.match(as_it_looks(each)), each) for each in self.statements)
        return {match[1] or match[2]: statement for match, statement in matches if match}

    @functools.cached_property
    def essentials(self) -> set[str]:
        """Return the statements on which the file's functions may depend."""
        words = set(re.findall(r"\w+", "\n".join(self.written.values())))
        return {
            statement
            for statement in self.statements
            if statement.startswith(("def ", "class ", "import ", "from ", "@"))
            or DEFINES.match(as_it_looks(statement))
            or ((match := _ASSIGNS.match(statement)) and match[1] in words)
        }

    def lacks(self, functions: Iterable[str]) -> list[str]:
        """Return those of `functions` that the file does not define, import or assign.

        A stub does not count as a definition.
        """
        bindings = [s for s in self.statements if s.startswith("from ")]
        bindings += [match[1] for match in map(_ASSIGNS.match, self.statements) if match]
        bound = set(re.findall(r"\w+|\*", "\n".join(bindings)))
        return [
            function
            for function in functions
            if function not in self.written
            and function not in bound
            and ("*" not in bound or function in self.defined)
        ]


def _bare(statement: str) -> str:
    code = _REMARKS.sub(lambda match: match["string"] or "", statement)
    return "\n".join(line.rstrip() for line in code.split("\n") if line.strip())
