"""Detect code that fails to parse only because it needs a newer Python."""

import ast
import re
import sys

# Each entry rewrites the syntax of a newer Python release into syntax that Python 3.11 accepts.
_ADDED = [
    ((3, 12), r"(?m)^([ \t]*+(?:def|class) \w++)\[[^\n(]+\](?=[(:])", r"\1"),
    ((3, 12), r"(?m)^([ \t]*+)type (\w++)(?:\[[^\n=]+\])? *+=", r"\1\2 ="),
    ((3, 14), r"(?m)^([ \t]*+except )([\w.]++(?:, *+[\w.]++)++) *+:", r"\1(\2):"),
    ((3, 14), r"""(?<![\w"'])(?:[tT]([rR]?)|([rR])[tT])(?=["'])""", r"\1\2f"),
    ((3, 15), r"(?m)^lazy (?=import |from )", ""),
    ((3, 15), r"([\[({] *+)\*(?=[^\n,*]{1,200} for )", r"\1"),
]
_NESTED_F_STRINGS = (3, 12)
_IN_CODE = re.compile(r"""\#.*|(?<!\w)([a-zA-Z]{0,2})("{3}|'{3}|"|')|!=|[()\[\]{}:!]""")
_IN_STRING = re.compile(r"""\\[^{}]|"{3}|'{3}|\{\{|\}\}|["'{}\n]""")
_CONVERSION = re.compile(r"(?:![rsa])?")
_LONGEST = 20_000  # characters of one statement


def python_needed(code: str) -> str | None:
    """Return the newer Python version that would accept `code`, or None if there is none."""
    if len(code) > _LONGEST:
        return None
    needed = []
    for release, pattern, replacement in _ADDED:
        if sys.version_info < release:
            code, count = re.subn(pattern, replacement, code)
            needed += [release] if count else []
    if not _parses(code):
        if sys.version_info >= _NESTED_F_STRINGS or not _parses_with_nested_f_strings(code):
            return None
        needed.append(_NESTED_F_STRINGS)
    return "{}.{}".format(*max(needed)) if needed else None


def _parses(code: str) -> bool:
    try:
        ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _parses_with_nested_f_strings(code: str) -> bool:
    reader = _StringReader(code)
    try:
        outside = reader.code(in_field=False)
    except (ValueError, RecursionError):
        return False
    return _parses(outside) and all(_parses(f"_({field}\n)") for field in reader.fields)


class _StringReader:
    """Replaces each string with an empty one, and collects the expressions in f-strings.

    Raises ValueError on bad syntax.
    """

    def __init__(self, text: str) -> None:
        self.fields: list[str] = []
        self._text, self._at = text, 0

    def code(self, in_field: bool) -> str:
        parts, depth = [], 0
        while token := _IN_CODE.search(self._text, self._at):
            parts.append(self._text[self._at : token.start()])
            if in_field and not depth and token[0] in ("}", ":", "!"):
                self._at = token.start()
                return "".join(parts)
            self._at = token.end()
            if token[2]:
                self._string(token[2], "f" in token[1].lower())
            depth += (token[0] in "([{") - (token[0] in ")]}")
            parts.append('"" ' if token[2] else token[0])
        if in_field:
            raise ValueError
        return "".join([*parts, self._text[self._at :]])

    def _string(self, end: str, has_fields: bool) -> None:
        """Read up to `end`: a closing quote, or the brace after a field's format."""
        while token := _IN_STRING.search(self._text, self._at):
            self._at = token.end()
            if token[0].startswith(end):
                self._at = token.start() + len(end)
                return
            if (token[0] == "\n" and len(end) == 1) or (token[0] == "}" and has_fields):
                break
            if token[0] == "{" and has_fields:
                self._field()
        raise ValueError

    def _field(self) -> None:
        if not (expression := self.code(in_field=True).rstrip().removesuffix("=")):
            raise ValueError
        self.fields.append(expression)
        conversion = _CONVERSION.match(self._text, self._at)
        assert conversion
        if not self._text.startswith((":", "}"), conversion.end()):
            raise ValueError
        self._at = conversion.end()
        self._string("}", has_fields=True)
