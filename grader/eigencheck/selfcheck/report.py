"""Hold the self-check's result for one task, and format it."""

import textwrap
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from eigencheck.diagnosis.verdict import Status, points_earned
from eigencheck.runtime.versions import has_other_libraries

WIDTH = 88
_LOOKS_LIKE = str.maketrans(
    {"−": "-", "–": "-", "—": "-", "×": "x", "·": "*", "√": "sqrt", "≤": "<=", "≥": ">="}
    | {"≠": "!=", "≈": "~", "±": "+/-", "²": "^2", "ᵀ": "^T", "‖": "|", "Σ": "sum"}
    | {"σ": "sigma", "λ": "lambda", "β": "beta", "ε": "epsilon", "θ": "theta"}
    | {"‘": "'", "’": "'", "“": '"', "”": '"', "…": "..."}
)


@dataclass(frozen=True)
class Report:
    id: str
    status: Status
    share: float = 0
    message: str = ""
    mistake: str | None = None
    mistakes: list[str] = field(default_factory=list)
    facts: list[str] = field(default_factory=list)
    place: str = ""
    # A failing call, by heading: its input, its result, and the expected result.
    example: dict[str, str] = field(default_factory=dict)
    printed: str = ""
    # The id of another failing task whose function this task's function calls.
    fix_first: str | None = None
    # Whether grading may give more points, for example by replacing a function that this one calls.
    at_least: bool = False
    notes: list[str] = field(default_factory=list)
    # Notes on the module's top-level statements. All of its tasks have the same notes.
    module_notes: list[str] = field(default_factory=list)
    # Whether `mistakes` account for everything that is wrong, and which of them are minor.
    explained: bool = False
    minor: list[str] = field(default_factory=list)
    # The share that the course gives for these mistakes. It is used if it is higher than `share`.
    credit: float = 0
    # In an exam, only the docstring's examples are tried, and they predict no mark.
    examples_only: bool = False
    # A hidden test cannot be run here. Once the functions that the test uses are written, it is
    # reported as passed, with no predicted points.
    hidden: bool = False

    @property
    def label(self) -> str:
        if self.hidden:
            return "checked in grading"
        if self.status == "passed":
            return "passes its example" if self.examples_only else "right"
        if self.fix_first or (self.at_least and self.status != "timeout"):
            return "waiting"
        if self.share or self.credit:
            return "partly right"
        return {"missing": "not started", "timeout": "too slow"}.get(self.status, "wrong")

    def earned(self, worth: float) -> float:
        return float(points_earned(max(self.share, self.credit), worth))

    def details(self) -> str:
        """Return the text that goes below the label, without the module's notes."""
        blocks = []
        if self.fix_first:
            blocks.append(self._advice(self.fix_first))
        elif self.status != "passed":
            shown = [titled(heading, text) for heading, text in self.example.items()]
            facts = [wrap(f"- {fact}", "  ") for fact in self.facts]
            blocks += [wrap(self.message), "\n".join(facts), self.place, "\n".join(shown)]
        if self.printed:
            blocks.append(titled("One call printed", self.printed))
        blocks += [wrap(f"Note: {note}") for note in self.notes]
        return "\n\n".join(filter(None, blocks))

    def _advice(self, first: str) -> str:
        same_module = first.partition(".")[0] == self.id.partition(".")[0]
        return wrap(
            f"Fix {first.partition('.')[2] if same_module else first} first. This function "
            "calls it, and it does not pass yet. One mistake costs points only once: if this "
            "function's own code is right, grading gives it full points."
        )


class Unattended:
    """A console with no keyboard, so that a breakpoint does not stop the check."""

    def write(self, text: str) -> None:
        pass

    def readline(self) -> str:
        return ""


def tally(earned: float, out_of: float, reports: Iterable[Report], is_total: bool = False) -> str:
    """Format a sum of points, such as "at least 3 of 9 points".

    A total says that it is for code, because an assignment can have other points too.
    """
    reports = list(reports)
    if any(report.examples_only for report in reports):
        return "no mark is predicted"
    points = f"{round(earned, 2):g} of {round(out_of, 2):g} points"
    points += " for code" if is_total else ""
    if not any(report.fix_first or report.at_least for report in reports):
        return points
    return f"at least {points}" if earned else f"{points}, maybe more in grading"


def caveat(graders: Mapping[str, str]) -> str:
    """Return a caveat to append to a total if the installed versions differ from the grader's."""
    return " with your versions (not a prediction)" if has_other_libraries(graders) else ""


def wrap(text: str, hanging: str = "") -> str:
    return textwrap.fill(text, WIDTH, subsequent_indent=hanging, break_on_hyphens=False)


def titled(heading: str, text: str) -> str:
    return f"{heading}:\n{textwrap.indent(text.rstrip(), '    ')}"


def for_console(text: str, encoding: str | None) -> str:
    """Escape the characters that the console cannot show, or would treat as commands."""
    encoding = encoding or "utf-8"
    inert = "".join(
        ascii(char)[1:-1] if unicodedata.category(char)[0] == "C" and char not in "\n\t" else char
        for char in text
    )
    spelled = (
        char if char.encode(encoding, "ignore") else char.translate(_LOOKS_LIKE) for char in inert
    )
    return "".join(spelled).encode(encoding, "backslashreplace").decode(encoding)
