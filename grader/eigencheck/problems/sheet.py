"""Read the lines with a student's id and answers, from a file or a notebook's cell.

    Your id: s001
    Version: ex1-r17-3f9a2c
    Answer ex1.2b: 6/7

The self-check and the judge both use this parser, so they always see the same answers.
"""

import re
import unicodedata
from dataclasses import dataclass, field
from string import ascii_lowercase

PROBLEMS, PRACTICE = "problems", "practice"  # folders of a handout
HEADING = "Your own problems"

# An editor may turn a line into a list item, or make its first words bold.
_LINE = re.compile(
    r"[\s>*_#-]{0,9}(?:(?P<id>your id)|(?P<version>version)|answer +(?P<blank>[\w\\]+\.\d+[a-z]))"
    r"[\s*_]{0,9}[:=](?:\*\*)?(?P<text>.*)",
    re.IGNORECASE,
)
_HANDED_OUT = re.compile(r"\s*(?:#|\([a-z]\) |\"\"\")")
_PRACTICE_ID = re.compile(rf"{PRACTICE} ?([0-9]{{1,3}})?")
_NO_ANSWER = " \t?_.-…*`"
_LONGEST_LINE = 300  # more than any answer that can be read


@dataclass
class Sheet:
    """The text below one `Your id` line, as it was typed."""

    path: str
    student_id: str = ""
    version: str = ""
    # The texts that were typed for each blank, by its label, such as ex1.2b.
    answers: dict[str, list[str]] = field(default_factory=dict)
    unread: bool = False  # whether the file could not be read; it may still hold answers


def sheet_path(module: str) -> str:
    return f"{PROBLEMS}/{module}.md"


def blank_labels(problem_label: str, count: int) -> list[str]:
    return [problem_label + letter for letter in ascii_lowercase[:count]]


def plain_id(typed: str) -> str:
    """Normalise an id, by removing case, extra spaces, quotes and escapes."""
    words = unicodedata.normalize("NFKC", typed).casefold().replace("\\", "").split()
    return " ".join(words).strip(" \"'`*<>‘’“”")


def practice_number(student_id: str) -> int | None:
    """Return the number in an id such as `practice 2`, or None for a real id."""
    match = _PRACTICE_ID.fullmatch(plain_id(student_id))
    return int(match[1] or 1) if match else None


def read_sheets(path: str, text: str) -> list[Sheet]:
    """Parse `text` into one Sheet for each `Your id` line.

    If an `Answer` line is empty, the answer may be on the next non-empty line. Answers above the
    first `Your id` line form a Sheet with no id.
    """
    if not any(word in text.lower() for word in ("your id", "answer ")):
        return []
    sheets, empty_blank = [Sheet(path)], None
    for line in filter(str.strip, text.splitlines()):
        match = _LINE.match(line)
        typed = (match["text"] if match else line).strip().removesuffix('"""')[:_LONGEST_LINE]
        label = None
        if not match:
            label = None if _HANDED_OUT.match(line) else empty_blank
        elif match["id"]:
            sheets.append(Sheet(path, typed))
        elif match["version"]:
            sheets[-1].version = typed
        else:
            label = match["blank"].replace("\\", "").lower()
        is_answered = bool(typed.strip(_NO_ANSWER))
        if label and is_answered:
            sheets[-1].answers.setdefault(label, []).append(typed)
        empty_blank = label if match and not is_answered else None
    return sheets if sheets[0].answers else sheets[1:]
