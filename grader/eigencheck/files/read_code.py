"""Read the code of a Python file or a notebook, or say why it cannot be read."""

import json
import re
import sys
from collections.abc import Collection
from dataclasses import replace
from importlib.util import decode_source

from eigencheck.files.code_file import CodeFile
from eigencheck.files.conflicts import conflict_line, conflict_side
from eigencheck.files.exported_scripts import exported_code, is_exported
from eigencheck.files.file_names import is_notebook
from eigencheck.files.marimo import is_marimo, marimo_code
from eigencheck.files.stub_patterns import functions_seen
from eigencheck.runtime.cells import notebook_source, place_of

_NOTEBOOK_START = re.compile(r'\s*\{\s*"(?:cells|metadata|nbformat)"')
_DOCUMENT_START = re.compile(r"\s*(?:\{\\rtf|<!doctype|<html|%PDF)", re.IGNORECASE)
# Some exporters comment out a cell that begins with a magic, just as a student might.
_COMMENTED_CELL = re.compile(r"^# %%\w.*+(?:\n#.*+)++", re.MULTILINE)


def read_code(
    path: str, data: bytes, functions: Collection[str], longest: int = sys.maxsize
) -> CodeFile:
    """Read a Python file or a notebook. `functions` names the functions of all the modules."""

    def troubled(cause: str) -> CodeFile:
        return CodeFile(path, None, f"{path} {cause}.", functions_seen(data.decode("latin-1")))

    try:
        text = decode_source(data).encode().decode()
    except (SyntaxError, UnicodeError, LookupError):
        return troubled("cannot be decoded: it is not UTF-8, and declares no other valid encoding")
    if "\0" in text:
        return troubled("cannot be decoded: it contains null bytes, as UTF-16 and binary files do")
    if _DOCUMENT_START.match(text):
        return troubled("is a formatted document or a web page, not plain code")
    if text.startswith("version https://git-lfs"):
        return troubled("is a Git LFS pointer, not the file itself")
    is_json = bool(text.strip() and (is_notebook(path) or _NOTEBOOK_START.match(text)))

    def read(name: str, text: str) -> CodeFile:
        try:
            if is_json:
                return _read_notebook(name, text, functions, longest)
            return _read_script(name, text, longest)
        except ValueError as error:
            return troubled(f"cannot be read as a notebook: {error}")

    # Conflict markers make a notebook's JSON invalid, unless a merge tool put them inside cells.
    file = None if conflict_line(text) else read(path, text)
    code = text if file is None else file.text or ""
    if file and not conflict_line(code):
        return file
    place = place_of(code, conflict_line(code) or 1)
    sides = [(f"{path} ({side} side)", conflict_side(code, side)) for side in ("upper", "lower")]
    versions = [CodeFile(*side) if file else read(*side) for side in sides]
    return replace(
        troubled(f"has an unresolved merge conflict at {place}"),
        sides=tuple(version for version in versions if not version.trouble),
    )


def _read_script(path: str, text: str, longest: int) -> CodeFile:
    """Read a Python file, which may be a marimo notebook or an exported one."""
    if is_marimo(text):
        text = marimo_code(text)
    elif is_exported(text):
        text = exported_code(text)
        if len(text) > longest:
            raise ValueError(f"its code is longer than the limit of {longest:,} characters")
    return CodeFile(path, text, unread=functions_seen("".join(_COMMENTED_CELL.findall(text))))


def _read_notebook(path: str, text: str, functions: Collection[str], longest: int) -> CodeFile:
    """Read a notebook's code cells.

    A student can turn a code cell into Markdown by accident. Such a cell is read as code if it
    holds only definitions and imports, and no code cell defines the same task functions.
    """
    file = CodeFile(path, notebook_source(text, longest))
    if not (lacking := set(file.lacks(functions))):
        return file
    notebook = json.loads(text)
    unread: set[str] = set()
    turned = False
    for cell in notebook["cells"]:
        source = cell.get("source")
        lines = source if isinstance(source, list) else [source]
        prose = "".join(line for line in lines if isinstance(line, str))
        if cell.get("cell_type") != "code" and (seen := functions_seen(prose) & lacking):
            as_code = CodeFile(path, prose[:longest])
            if seen <= as_code.written.keys() <= lacking | (as_code.defined - set(functions)) and (
                as_code.essentials.issuperset(as_code.statements)
            ):
                cell["cell_type"], turned = "code", True
            else:
                unread |= seen
    code = notebook_source(json.dumps(notebook), longest) if turned else file.text
    return CodeFile(path, code, unread=frozenset(unread))
