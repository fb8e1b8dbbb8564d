"""Parse a number that a student has typed, such as 6/7, 0,857, 85.7% or 2/sqrt(5).

The text is parsed here, and is never given to Python to evaluate.
"""

import math
import re
import unicodedata
from collections.abc import Callable

_FUNCTIONS: dict[str, Callable[[float], float]] = {
    "sqrt": math.sqrt,
    "exp": math.exp,
    "ln": math.log,
    "log2": math.log2,
}
_TOKEN = re.compile(r"(?:\d+(?:[.,]\d+|\.)?|[.,]\d+)(?:e[-+]?\d+)?|log2|[a-z]+|\S", re.ASCII)
_SUPERSCRIPTS = re.compile("[⁻⁰¹²³⁴-⁹]+")
_SINGLE_SIGN_FRACTION = re.compile("[¼-¾⅐-⅞]")
_SIGNS = str.maketrans(
    {"−": "-", "–": "-", "×": "*", "·": "*", "÷": "/", "⁄": "/", "√": "sqrt", "{": "(", "}": ")"}
)
_SPELLINGS = [
    (r"\\[dt]?frac\s*\{((?:[^{}]|\{[^{}]*\})*)\}\s*\{((?:[^{}]|\{[^{}]*\})*)\}", r"((\1)/(\2))"),
    (r"\\(?:left|right)|\b(?:np|numpy|math)\.", ""),
    (r"\*\*", "^"),
    (r"\\(?:times|cdot)|(?<=[\d ])x(?= ?10\^)", "*"),
    (r"\\", ""),
    (r"per ?cent", "%"),
]


class Unreadable(ValueError):
    """An answer cannot be read. The message completes "It cannot be read:"."""


def in_plain_signs(text: str) -> str:
    """Convert typographic symbols, LaTeX and Python syntax to the parser's notation."""
    text = _SUPERSCRIPTS.sub(r"^(\g<0>)", _SINGLE_SIGN_FRACTION.sub(r"(\g<0>)", text))
    text = unicodedata.normalize("NFKC", text).lower()
    for spelling, plain in _SPELLINGS:
        text = re.sub(spelling, plain, text)
    return text.translate(_SIGNS)


def read_number(text: str) -> float:
    """Evaluate `text`, which has been through `in_plain_signs`. A comma is a decimal point."""
    parser = _ExpressionParser(_TOKEN.findall(text))
    try:
        value = parser.sum()
    except ZeroDivisionError:
        raise Unreadable("it divides by zero") from None
    except Unreadable:
        raise
    except (OverflowError, ValueError, RecursionError):
        value = math.nan
    else:
        parser.expect("")
    if not math.isfinite(value):
        raise Unreadable("its value is not a real number")
    return value


class _ExpressionParser:
    """A recursive-descent parser for arithmetic, with one method for each precedence level."""

    def __init__(self, tokens: list[str]) -> None:
        self._tokens = ["", *reversed(tokens)]  # "" marks the end

    def sum(self) -> float:
        value = self._product()
        while sign := self._take("+", "-"):
            value += self._product() if sign == "+" else -self._product()
        return value

    def expect(self, token: str) -> None:
        found = self._tokens[-1]
        if found != token:
            raise Unreadable(
                f"{found!r} is unexpected there" if found else "a bracket is not closed"
            )
        self._tokens.pop()

    def _product(self) -> float:
        value = self._signed()
        while sign := self._take("*", "/"):
            value = value * self._signed() if sign == "*" else value / self._signed()
        return value

    def _signed(self) -> float:
        if sign := self._take("+", "-"):
            return self._signed() if sign == "+" else -self._signed()
        value = self._power()
        if self._tokens[-1] == "sqrt":  # as in 2 sqrt(5)
            value *= self._power()
        return value / 100 if self._take("%") else value

    def _power(self) -> float:
        base = self._single()
        return math.pow(base, self._signed()) if self._take("^") else base

    def _single(self) -> float:
        if self._take("("):
            value = self.sum()
            self.expect(")")
            return value
        if name := self._take(*_FUNCTIONS):
            return _FUNCTIONS[name](self._single())
        token = self._tokens[-1]
        if not re.match(r"[.,]?[0-9]", token):
            raise Unreadable(f"{token!r} is not a number" if token else "a number is missing")
        return float(self._tokens.pop().replace(",", "."))

    def _take(self, *wanted: str) -> str | None:
        return self._tokens.pop() if self._tokens[-1] in wanted else None
