"""Read the questions of an assignment from its released notebooks, with the instructor's edits."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from eigenlings.content.assignment import Assignment
from eigenlings.content.questions import Question, asked_questions
from eigenlings.course.cell_names import CHECK, task_id
from eigenlings.course.folders import CourseAssignment
from eigenlings.course.gradebook_rows import GradedCell
from eigenlings.written.form import AnswerForm, notebook_form


def released_form(assignment: CourseAssignment) -> AnswerForm:
    """Describe the released notebooks' questions, using the ledger's task ids."""
    form = notebook_form(list(assignment.released_notebooks.values()))
    return replace(form, questions=[replace(each, id=task_id(each.id)) for each in form.questions])


def questions_in(
    settings: Assignment, cells: Iterable[GradedCell], form: AnswerForm
) -> list[Question]:
    """Return a question for each manually graded cell, with that cell's points."""
    by_hand = [cell for cell in cells if not cell.name.startswith(CHECK)]
    points = {cell.task: cell.points for cell in by_hand}
    kits = asked_questions(replace(settings, written=True, skip=frozenset(), points=points))
    texts = {prompt.id: prompt.text for prompt in form.questions}
    return [_question(cell, texts.get(cell.task), kits) for cell in by_hand]


def _question(cell: GradedCell, text: str | None, kits: Sequence[Question]) -> Question:
    """Return a cell's question. The kit's rubric is included only if the wording is unchanged."""
    module = cell.task.partition(".")[0]
    plain = Question(cell.task, module, "Written question", text or "", cell.points)
    kit = next((each for each in kits if each.id == cell.task), None)
    if kit and (text is None or text.split() == kit.text.split()):
        return kit
    if kit and kit.former and plain.text.split() == kit.former.text.split():
        return replace(plain, notes=kit.former.notes)
    return plain
