"""Read a module's written questions, each with its points, rubric and marking notes."""

import functools
import math
import re
from dataclasses import dataclass, replace

from eigenlings.content import tables
from eigenlings.content.assignment import Assignment
from eigenlings.content.curriculum import HIDDEN, Curriculum
from eigenlings.content.lessons import QUESTION_HEADING, question_in_lesson, with_pictures
from eigenlings.errors import UsageError

FIRST = "written"  # the name of a module's first question
USUAL_POINTS = 2
MOST_ITEMS = 9  # the review app has one digit on the keyboard for each rubric item


@dataclass(frozen=True)
class RubricItem:
    id: str  # stays the same when the text or the points change
    text: str
    points: float  # below zero for a deduction


@dataclass(frozen=True)
class Wording:
    text: str
    notes: str


@dataclass(frozen=True)
class Question:
    id: str  # <module>.<name>
    module: str
    title: str  # for markers
    text: str  # Markdown with no heading, and with its pictures embedded
    points: float
    rubric: tuple[RubricItem, ...] = ()  # if not empty, its positive items add up to `points`
    notes: str = ""  # Markdown, for markers
    former: Wording | None = None  # the question's wording in older handouts

    @property
    def name(self) -> str:
        return self.id.partition(".")[2]

    @property
    def label(self) -> str:
        """Return the name for files and cells: MODULE, or MODULE-NAME after the first question."""
        return self.module if self.name == FIRST else f"{self.module}-{self.name}"


def questions_path(module: str) -> str:
    return f"{HIDDEN}/{module}/questions.toml"


def questions_of(assignment: Assignment) -> list[Question]:
    """Return the graded written questions, with the points that the settings give them."""
    if not (assignment.written or assignment.points):
        return []
    asked = asked_questions(assignment)
    return [each for each in asked if assignment.written or each.id in assignment.points]


def asked_questions(assignment: Assignment) -> list[Question]:
    """Return the written questions that a handout contains, whether graded or not."""
    modules = [] if assignment.written is False else assignment.modules
    return [
        _worth(question, assignment.points.get(question.id, question.points))
        for module in modules
        for question in module_questions(assignment.curriculum, module)
        if question.id not in assignment.skip
    ]


def all_questions(curriculum: Curriculum) -> list[Question]:
    return [each for module in curriculum.modules for each in module_questions(curriculum, module)]


def as_handed_out(assignment: Assignment, question: Question) -> str:
    """Return the question as a handout shows it: its heading and text, without the rubric."""
    siblings = [each.id for each in module_questions(assignment.curriculum, question.module)]
    number = f" {siblings.index(question.id) + 1}" if len(siblings) > 1 else ""
    worth = f" {stated_points(question.points)}" if question in questions_of(assignment) else ""
    return f"{QUESTION_HEADING}{number}{worth}\n\n{question.text}"


def stated_points(points: float) -> str:
    return f"({points:g} {'point' if points == 1 else 'points'})"


@functools.lru_cache(maxsize=256)  # the review app opens the curriculum again and again
def module_questions(curriculum: Curriculum, module: str) -> tuple[Question, ...]:
    """Return a module's questions as its author wrote them."""
    file = curriculum.find(questions_path(module))
    listed: tuple[Question, ...] = ()
    if file:
        with tables.reading(file) as table:
            if table and next(iter(table)) != FIRST:
                raise UsageError(f"the first question must be named [{FIRST}]; rename it")
            listed = tuple(_question(curriculum, module, table, name) for name in table)
    # Priority: the curriculum's own questions.toml, then a question in the lesson, then the kit's
    # file.
    if file == curriculum.root / questions_path(module):
        return listed
    return _from_lesson(curriculum, module, listed)


def _from_lesson(
    curriculum: Curriculum, module: str, kits: tuple[Question, ...]
) -> tuple[Question, ...]:
    """Read the older format: one question in the lesson, and its notes in marking.md.

    `kits` holds the kit's questions for this module, which apply if neither file overrides them.
    """
    text = question_in_lesson(curriculum, module)
    notes_path = f"{HIDDEN}/{module}/marking.md"
    notes = curriculum.text(notes_path).strip() if curriculum.find(notes_path) else ""
    plain = Question(f"{module}.{FIRST}", module, "Written question", text, USUAL_POINTS, (), notes)
    if not kits:
        return (plain,) if text else ()
    kit = kits[0]
    if not text and notes:
        # These notes were written for the earlier wording of the kit's question.
        return (replace(plain, text=(kit.former or kit).text),)
    if not text:
        return kits
    # A copied lesson gets the kit's notes only if its question is unchanged.
    if not notes and text.split() == kit.text.split():
        return (kit,)
    if not notes and kit.former and text.split() == kit.former.text.split():
        return (replace(plain, notes=kit.former.notes),)
    return (plain,)


def _question(curriculum: Curriculum, module: str, file: tables.Table, name: str) -> Question:
    table = tables.section(file, name)
    try:
        if not re.fullmatch(r"[a-z][a-z0-9_]{0,19}", name):
            raise UsageError("the name must be up to 20 small letters, digits and underscores")
        if name != FIRST and name in [task.function for task in curriculum.tasks_of(module)]:
            raise UsageError("a task has the same name; rename the question")
        tables.refuse_unknown(table, ["title", "points", "text", "notes", "rubric", "former"])
        points = table.get("points", USUAL_POINTS)
        if not (_is_number(points) and points > 0):
            raise UsageError(f"points is {points!r}; make it a number above 0")
        wording = _wording(curriculum, module, table)
        former = tables.section(table, "former")
        tables.refuse_unknown(former, ["text", "notes"], " in former")
        return Question(
            id=f"{module}.{name}",
            module=module,
            title=tables.text(table, "title") or "Written question",
            text=wording.text,
            points=points,
            rubric=_rubric(tables.section(table, "rubric"), points),
            notes=wording.notes,
            former=_wording(curriculum, module, former) if former else None,
        )
    except UsageError as error:
        raise UsageError(f"in [{name}], {error}") from None


def _wording(curriculum: Curriculum, module: str, table: tables.Table) -> Wording:
    if not (text := tables.text(table, "text")):
        raise UsageError('the question has no text; add text = "..."')
    notes = tables.text(table, "notes") or ""
    return Wording(with_pictures(curriculum, module, text), notes.strip())


def _rubric(table: tables.Table, points: float) -> tuple[RubricItem, ...]:
    items = []
    for name, entry in table.items():
        if not re.fullmatch(r"[a-z][a-z0-9_-]{0,39}", name):
            raise UsageError(f"{name!r} cannot name a rubric item; use a word such as right-sign")
        is_complete = isinstance(entry, dict) and entry.keys() == {"points", "text"}
        if not (is_complete and _is_number(entry["points"]) and tables.text(entry, "text")):
            raise UsageError(f'write the rubric item as {name} = {{ points = 1, text = "..." }}')
        items.append(RubricItem(name, entry["text"].strip(), entry["points"]))
    if len(items) > MOST_ITEMS:
        raise UsageError(f"the rubric has {len(items)} items; keep at most {MOST_ITEMS}")
    total = sum(item.points for item in items if item.points > 0)
    if items and not math.isclose(total, points):
        raise UsageError(
            f"the rubric's positive items add up to {total:g}, but the question is worth "
            f"{points:g}; make them equal"
        )
    return tuple(items)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) <= 1e6


def _worth(question: Question, points: float) -> Question:
    rubric = tuple(
        replace(item, points=item.points * points / question.points) for item in question.rubric
    )
    return replace(question, points=points, rubric=rubric)
