"""Describe the text of a handout, so that it can be distinguished from a student's answers."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from eigenlings.content.assignment import Assignment
from eigenlings.content.lessons import QUESTION_HEADING
from eigenlings.content.questions import asked_questions
from eigenlings.handout import notebooks

NotebookCell = Mapping[str, Any]
# The start of a question's heading, as any handout writes it.
HEADING = re.compile(
    rf"{QUESTION_HEADING}s?(?: (?P<number>\d{{1,3}})\b)?(?: \([\d.]+ points?\))?:?"
)
_COLABS_LAST_TITLE = "# Hand in"


@dataclass(frozen=True)
class Prompt:
    """A question as it was handed out."""

    id: str
    label: str | None  # as Question.label; None for one that an instructor added to a notebook
    text: str  # without its heading
    names: frozenset[str]  # the ids of the question's cell and of the answer's cell
    placeholder: str = ""
    wants_code: bool = False
    former_text: str = ""

    @property
    def module(self) -> str | None:
        return self.label and self.label.partition("-")[0]


@dataclass(frozen=True)
class AnswerForm:
    questions: Sequence[Prompt] = ()
    # The handout's other cells. An answer ends where one of these cells begins.
    texts: frozenset[str] = frozenset()
    names: frozenset[str] = frozenset()
    titles: frozenset[str] = frozenset()  # first lines, which identify a reworded cell

    def is_handed_out(self, text: str) -> bool:
        return text in self.texts or text.partition("\n")[0] in self.titles


def assignment_form(assignment: Assignment) -> AnswerForm:
    """Build the `AnswerForm` for an assignment's handout, in any format.

    It includes skipped and unscored questions, so that their text is recognised too.
    """
    whole = replace(assignment, written=True, skip=frozenset(), hints=True, self_check="full")
    questions = [
        Prompt(
            each.id,
            each.label,
            each.text,
            _names_for(each.label),
            former_text=each.former.text if each.former else "",
        )
        for each in asked_questions(whole)
    ]
    cells = [
        cell
        for settings in ([assignment] if assignment.skip else []) + [whole]
        for module in (assignment.modules if questions else [])
        for cell in notebooks.module_cells(replace(settings, written=False), module)
    ]
    return _form(questions, cells)


def notebook_form(released: Sequence[Mapping[str, Any]]) -> AnswerForm:
    """Build the `AnswerForm` for released nbgrader notebooks.

    Each manually graded cell becomes a question, whose id is the cell's grade id.
    """
    questions = []
    others: list[NotebookCell] = []
    for notebook in released:
        above: list[NotebookCell] = []
        for cell in notebook["cells"]:
            role = cell["metadata"].get("nbgrader", {})
            if not (role.get("solution") and role.get("grade")):
                above.append(cell)
                continue
            name, asked = role["grade_id"], above.pop() if above else {}
            label = name.removeprefix("written-") if name.startswith("written-") else None
            names = {name, cell.get("id"), asked.get("id"), *(_names_for(label) if label else ())}
            questions.append(
                Prompt(
                    name,
                    label,
                    HEADING.sub("", asked.get("source", ""), count=1).strip(),
                    frozenset(filter(None, names)),
                    cell["source"].strip(),
                    cell["cell_type"] == "code",
                )
            )
            others, above = others + above, []
        others += above
    return _form(questions, others)


def _names_for(label: str) -> frozenset[str]:
    return frozenset([f"question-{label}", f"written-{label}"])


def _form(questions: list[Prompt], others: Iterable[NotebookCell]) -> AnswerForm:
    cells = list(others)
    texts = frozenset(filter(None, (cell["source"].strip() for cell in cells)))
    prose = (cell["source"] for cell in cells if cell["cell_type"] == "markdown")
    titles = {text.partition("\n")[0] for text in prose if text.startswith("# ")}
    names = {cell["id"] for cell in cells if "id" in cell}
    return AnswerForm(questions, texts, frozenset(names), frozenset({*titles, _COLABS_LAST_TITLE}))
