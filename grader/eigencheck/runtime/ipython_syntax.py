"""Convert an IPython cell into plain Python, and keep its line numbers.

The rules follow IPython.core.inputtransformer2, which cannot be used here: a student may not have
IPython, the transformer's output needs a running shell and loses line numbers, and the transformer
takes quadratic time. A magic that defines no name becomes a comment.
"""

import re
from pathlib import PureWindowsPath

from eigencheck.runtime.statements import LINE_BREAK

# Cell magics whose body is ordinary Python.
_PYTHON_BODY = re.compile(r"%%(?:(?:time|capture|prun|debug)\b|(?:writefile|file)\s.*\.py\W*$)")
_PYTHON_PROMPT = re.compile(r"\s*+(?:>>>|\.\.\.)[ \t]?")
_IPYTHON_PROMPT = re.compile(r"(?:(?:\[nav\]|\[ins\])? )?In \[\d+\]: |\s*+\.{3,}+: ?")
# In a cell of one line, a magic needs no %.
_AUTOMAGIC = re.compile(
    r"""(?:aimport|autoreload|cat|cd|clear|conda|config|cp|env|hist|history|ll|load|load_ext|ls
        |lsmagic|mamba|man|matplotlib|mkdir|mv|pdb|pinfo2?|pip|precision|prun|pwd|pycat|pylab
        |reload_ext|reset|rm|rmdir|run|set_env|store|time|timeit|uv|who|who_ls|whos|xdel|xmode)
        (?:$|\s++(?![=,:(\[]|[-+*/%&|^@<>]{1,2}=))""",
    re.VERBOSE,
)
_MAGIC = re.compile(r"%(\w+)\s*+(.*)")
_ASSIGNED = re.compile(r"""((?:[\w.,:*() ]|\[[^\]]*+\])++=\s*+)((?:!|%[A-Za-z]).*)""")
_HELP = re.compile(r"""[^#"']*?[\w*\])]\?\??\s*+(?:#.*)?$""")
_OPTIONS = re.compile(r"(?:--?[a-z][\w-]*+\s++)*+")
_PRUN_OPTIONS = re.compile(r"(?:-[lsTD]\s++\S++\s++|-[rq]\s++)*+")
_FILE = re.compile(r"""["']?([^"']{1,200}?)(?:\.py|\.ipy|\.ipynb)?["']?(?:\s++-|\s++\d|$)""")
_PYLAB = "import numpy, matplotlib, numpy as np, matplotlib.pyplot as plt"
_PYLAB += "; from matplotlib import pylab, mlab, pyplot"
_PYLAB_ALL = "; from matplotlib.pylab import *; from numpy import *"
# In a notebook, `__name__` is "__main__".
_MAIN_GUARD = re.compile(r"""if\s*+\(?\s*+__name__\s*+==\s*+["']__main__["']\s*+\)?\s*+:""")
_TOKEN = re.compile(r"""\\.|\\$|\"\"\"|'''|["'#()\[\]{}]""")
_CONTINUES_A_STATEMENT = re.compile(r"(?:else|elif|except|finally)\b|[)\]}\s]")
# Normally a comment. After an unclosed string, it closes the string and causes a syntax error.
_END_OF_OPEN_STRING = "# \"\"\" ? # ''' ? The cell above ends inside a string."


def python_lines(code: str, unwanted: re.Pattern[str]) -> list[str]:
    """Return one line of Python for each line of a cell.

    Statements that match `unwanted` become blank.
    """
    lines = _without_indent(_without_cell_magics(LINE_BREAK.split(code.rstrip())))
    typed = [line for line in lines if line.strip()]
    if any(map(_IPYTHON_PROMPT.match, typed[:2])):
        lines = [_after(_IPYTHON_PROMPT, line) for line in lines]
    kept: list[str] = []
    scanner = Scanner()
    prompted = magic_goes_on = False
    for line in lines:
        prompted |= scanner.between_statements and line.lstrip().startswith(">>>")
        line = _after(_PYTHON_PROMPT, line) if prompted else line
        text = line.lstrip()
        indent = line.removesuffix(text)
        if magic_goes_on:
            line, magic_goes_on = f"{indent}# {text}", text.endswith("\\")
        elif scanner.between_statements:
            automagic = len(typed) == 1 and _AUTOMAGIC.match(text)
            if unwanted.match(line):
                line = f"{indent}pass" if len(indent) > 1 else ""
            elif plain := _plain(f"%{text}" if automagic else text):
                line = indent + plain
            elif text:
                line = f"{indent}pass  # {text}" if indent else f"# {text}"
                magic_goes_on = text.endswith("\\")
        scanner.read(line)
        kept.append(line)
    if len(scanner.quote) == 3:
        kept.append(_END_OF_OPEN_STRING)
    elif statements(kept) and statements(kept)[-1].startswith("@"):
        kept.append("pass")
    return kept


def statements(lines: list[str]) -> list[str]:
    """Return the lines that are neither blank nor comments."""
    return [line for line in lines if line.lstrip()[:1] not in ("", "#")]


def joins_the_cell_above(lines: list[str]) -> bool:
    """Return whether these lines would continue the previous cell's last statement."""
    return any(map(_CONTINUES_A_STATEMENT.match, statements(lines)[:1]))


def _without_cell_magics(lines: list[str]) -> list[str]:
    for at, line in enumerate(map(str.strip, lines)):
        if line.startswith("%%") and not _PYTHON_BODY.match(line):
            return []
        if line and not line.startswith("%%"):
            return [""] * at + lines[at:]
    return []


def _without_indent(lines: list[str]) -> list[str]:
    first = next(filter(str.strip, lines), "")
    starts_with_code = statements([first]) or all(line[:1].isspace() for line in lines if line)
    first = next(iter(statements(lines)), first)
    indent = first.removesuffix(first.lstrip()) if starts_with_code else ""
    return [line.removeprefix(indent) if line.strip() else "" for line in lines]


def _after(prefix: re.Pattern[str], text: str) -> str:
    return text[found.end() :] if (found := prefix.match(text)) else text


def _plain(text: str) -> str:
    """Convert a statement's first line to Python. Return "" for a magic that binds no name."""
    if assigned := _ASSIGNED.match(text):
        magic = _MAGIC.match(assigned[2])
        return assigned[1] + _line_magic(*magic.groups()) if magic and magic[1] == "time" else ""
    if _HELP.match(text) or text.startswith(("!", "?", "pip install ", "conda install ")):
        return ""
    if text.startswith("%"):
        return _line_magic(*magic.groups()) if (magic := _MAGIC.match(text)) else ""
    if text.startswith((",", ";", "/")) and text[1:2].isidentifier():
        name, _, rest = text[1:].partition(" ")
        arguments = {",": map(repr, rest.split()), ";": [repr(rest)], "/": rest.split()}[text[0]]
        return f"{name}({', '.join(arguments)})"
    return f"if True:{_after(_MAIN_GUARD, text)}" if _MAIN_GUARD.match(text) else text


def _line_magic(name: str, rest: str) -> str:
    match name:
        case "time":
            return _after(_OPTIONS, rest)
        case "prun":
            return _after(_PRUN_OPTIONS, rest)
        case "pylab":
            return _PYLAB + _PYLAB_ALL * ("--no-import-all" not in rest)
        case "aimport" if rest[:1].isidentifier():
            return f"import {rest}"
        case "run" if file := _FILE.match(_after(_OPTIONS, rest)):
            parts = [part for part in PureWindowsPath(file[1]).parts if part != ".."]
            if parts and all(map(str.isidentifier, parts)):
                return f"from {'.'.join(parts)} import *"
    return ""


class Scanner:
    """Tracks strings, brackets and backslashes, to find where a statement can begin."""

    def __init__(self) -> None:
        self.quote = ""
        self._depth = 0
        self._continued = False

    @property
    def between_statements(self) -> bool:
        return not (self.quote or self._depth or self._continued)

    def read(self, line: str) -> None:
        self._continued = False
        at = 0
        while match := _TOKEN.search(line, at):
            token, at = match[0], match.end()
            if token == "\\":
                self._continued = True
            elif self.quote:
                if token.startswith(self.quote):
                    self.quote, at = "", match.start() + len(self.quote)
            elif token == "#":
                break
            elif token[0] in "\"'":
                self.quote = token
            elif token in "([{":
                self._depth += 1
            elif token in ")]}":
                self._depth = max(self._depth - 1, 0)
        if len(self.quote) == 1 and not self._continued:
            self.quote = ""
