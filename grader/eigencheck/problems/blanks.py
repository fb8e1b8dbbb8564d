"""Define the kinds of blank in a problem, and how their answers are parsed and compared."""

import contextlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from eigencheck.problems.arithmetic import Unreadable, in_plain_signs, read_number

LONGEST_ANSWER = 200
# Widens the tolerance slightly, so that round-off cannot reject an answer exactly at the limit.
_EDGE = 1 + 1e-9
_BRACKETS = {"(": ")", "[": "]"}


@dataclass(frozen=True)
class Blank:
    """One answer field of a problem. `asks` is its question. Its values are plain data."""

    asks: str

    @property
    def form(self) -> str:
        """Say what kind of answer is wanted, and how accurate it has to be."""
        raise NotImplementedError

    def read(self, typed: str) -> Any:
        """Parse a typed answer, or raise Unreadable.

        In a chain such as `x = 6/7 = 0.857`, only the last part is used.
        """
        if len(typed) > LONGEST_ANSWER:
            raise Unreadable(f"it is longer than {LONGEST_ANSWER} characters")
        last = re.split("[=≈~]", typed.replace(r"\approx", "="))[-1]
        bare = re.sub(r"\s#.*", "", last).lstrip(" \t*_`$\"'").rstrip(" \t*_`$\"'.")
        return self._read(in_plain_signs(bare))

    def accepts(self, value: Any, right: Any) -> bool:
        return bool(value == right)

    def shows_mistake(self, value: Any, wrong: Any) -> bool:
        """Return whether `value` matches `wrong`, the result of a known mistake."""
        return self.accepts(value, wrong)

    def plain(self, value: Any) -> Any:
        """Convert a value from the problem's author to the type that `read` returns."""
        return value

    def show(self, value: Any) -> str:
        parts = value if isinstance(value, list) else [value]
        return ", ".join(f"{part:.6g}" if isinstance(part, float) else str(part) for part in parts)

    def to_data(self) -> dict[str, Any]:
        return {"kind": type(self).__name__, **asdict(self)}

    def _read(self, text: str) -> Any:
        raise NotImplementedError


@dataclass(frozen=True)
class Number(Blank):
    """A blank for a number, with the tolerance `within`.

    If `relative` is true, the tolerance is a fraction of the right answer.
    """

    within: float = 0.01
    relative: bool = False
    percent: bool = False  # whether the answer is a percentage, so that 14% is read as 14

    @property
    def form(self) -> str:
        accuracy = (
            f"{100 * self.within:g}% of the exact value" if self.relative else f"{self.within:g}"
        )
        return f"A {'percentage' if self.percent else 'number'}, right to within {accuracy}."

    def accepts(self, value: float, right: float) -> bool:
        return abs(value - right) <= self.within * (abs(right) if self.relative else 1) * _EDGE

    def plain(self, value: Any) -> float:
        return float(value)

    def _read(self, text: str) -> float:
        return read_number(text) * (100 if self.percent and "%" in text else 1)


@dataclass(frozen=True)
class WholeNumber(Blank):
    @property
    def form(self) -> str:
        return "A whole number."

    def plain(self, value: Any) -> int:
        return int(value)

    def _read(self, text: str) -> float:
        value = read_number(text)
        return int(value) if value.is_integer() and abs(value) < 1e15 else value


@dataclass(frozen=True)
class Vector(Blank):
    length: int
    within: float = 0.01  # for each entry
    either_sign: bool = False

    @property
    def form(self) -> str:
        sign = " Either sign of the whole vector is right." if self.either_sign else ""
        return f"{self.length} numbers, as in (1, 2, ...), each to within {self.within:g}.{sign}"

    def accepts(self, value: list[float], right: list[float]) -> bool:
        return any(
            all(abs(sign * a - b) <= self.within * _EDGE for a, b in zip(value, right, strict=True))
            for sign in ((1, -1) if self.either_sign else (1,))
        )

    def plain(self, value: Iterable[Any]) -> list[float]:
        return list(map(float, value))

    def _read(self, text: str) -> list[float]:
        # As in (2, 1)/sqrt(5) or 1/sqrt(5) * (2, 1).
        text = re.sub(r"^array|\^\(?t\)?$", "", text.strip().removeprefix("±"))
        for start, end in _bracketed(text):
            with contextlib.suppress(Unreadable):
                entries = self._entries(_without_brackets(text[start:end]))
                before = text[:start].strip().removesuffix("*")
                factor = read_number(f"{before}1" if before in ("", "-") else before)
                return [factor * read_number(f"1 {text[end:]}") * entry for entry in entries]
        return self._entries(text)

    def _entries(self, text: str) -> list[float]:
        # A comma may be a decimal point, so it is the last separator that is tried.
        for separator in (";", r",\s+|\s+,", r"\s+", ","):
            parts = re.split(separator, text.strip())
            if len(parts) == self.length:
                with contextlib.suppress(Unreadable):
                    return list(map(read_number, parts))
        raise Unreadable(f"it is not {self.length} numbers with a comma and a space between them")


@dataclass(frozen=True)
class Rows(Blank):
    """A blank for a set of row or column numbers of a table."""

    @property
    def form(self) -> str:
        return "Whole numbers in any order, as in 4, 17, 31."

    def plain(self, value: Iterable[Any]) -> list[int]:
        return sorted(set(map(int, value)))

    def _read(self, text: str) -> list[int]:
        words = [word for word in _words(text) if word not in ("row", "rows", "array")]
        if not words or not all(word.isascii() and word.isdecimal() for word in words):
            raise Unreadable("it is not a list of whole numbers")
        return self.plain(words)


@dataclass(frozen=True)
class OneOf(Blank):
    options: Sequence[str]

    @property
    def form(self) -> str:
        return f"One of: {', '.join(self.options)}."

    def _read(self, text: str) -> str:
        for option in self.options:
            if _words(text) == _words(in_plain_signs(option)):
                return option
        raise Unreadable(f"it is not one of {', '.join(self.options)}")


@dataclass(frozen=True)
class SomeOf(Blank):
    """A blank in which the student selects several of the capital `letters`.

    A known mistake is recognised if the student selects any of that mistake's letters.
    """

    letters: str

    @property
    def form(self) -> str:
        return f"Letters from {self.letters[0]} to {self.letters[-1]}, in any order."

    def shows_mistake(self, value: list[str], wrong: list[str]) -> bool:
        return bool({*value} & {*wrong})

    def plain(self, value: Iterable[str]) -> list[str]:
        return sorted(set(value))

    def _read(self, text: str) -> list[str]:
        chosen = self.plain("".join(_words(text)).upper())
        if not chosen or not {*chosen} <= {*self.letters}:
            raise Unreadable(f"it must be letters from {self.letters[0]} to {self.letters[-1]}")
        return chosen


def blank_from(data: dict[str, Any]) -> Blank:
    """Rebuild a blank from the result of Blank.to_data."""
    kinds = {kind.__name__: kind for kind in (Number, WholeNumber, Vector, Rows, OneOf, SomeOf)}
    return kinds[data["kind"]](**{name: data[name] for name in data if name != "kind"})


def _words(text: str) -> list[str]:
    return [word for word in re.split(r"[\s,;&()\[\]'\"]+", text) if word not in ("", "and")]


def _bracketed(text: str) -> list[tuple[int, int]]:
    """Return where each outermost pair of brackets starts and ends."""
    spans, depth, start = [], 0, 0
    for at, sign in enumerate(text):
        if sign in _BRACKETS:
            start, depth = (start if depth else at), depth + 1
        elif sign in _BRACKETS.values() and depth:
            depth -= 1
            if not depth:
                spans.append((start, at + 1))
    return spans


def _without_brackets(text: str) -> str:
    while _bracketed(text) == [(0, len(text))]:
        text = text[1:-1].strip()
    return text
