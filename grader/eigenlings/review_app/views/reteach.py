"""Show the class's mistakes with examples, and set a mistake's partial credit for the class."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from flask import Blueprint, abort, request
from werkzeug import Response

from eigencheck.diagnosis.credit import MINOR, credit_for
from eigenlings.grading.deciding import basis_for, checked, decide
from eigenlings.marks.decisions import Decision
from eigenlings.marks.final import FinalMark, final_mark
from eigenlings.marks.results import TaskResult
from eigenlings.reports.excerpts import Excerpt, excerpts_for, listings_of
from eigenlings.review_app.desk import Desk
from eigenlings.review_app.form_state import require_unchanged, state_of
from eigenlings.review_app.web import after_saving, render, the_desk, typed_number

views = Blueprint("reteach", __name__)
_EXAMPLES, _MOST_READ = 4, 20  # examples shown, and submissions searched for distinct ones


@dataclass
class ClassMistake:
    """All occurrences of one mistake in the class. The id `minor` groups all minor mistakes."""

    id: str
    is_minor: bool = False
    cases: dict[str, list[TaskResult]] = field(default_factory=dict)  # by student
    messages: dict[str, str] = field(default_factory=dict)  # by task


class Effect(NamedTuple):
    before: FinalMark
    after: FinalMark
    gain: float  # in the tasks, before any late penalty


@views.get("/reteach")
def page() -> str:
    desk = the_desk()
    found = _class_mistakes(desk)
    minor = found.pop(MINOR, None)
    mistakes = sorted(found.values(), key=lambda each: -len(each.cases))
    return render(
        "reteach.html", mistakes=mistakes, minor=minor, credit_of=lambda each: _credit(desk, each)
    )


@views.get("/reteach/<path:id>")
def mistake(id: str) -> str:
    """Show one mistake. With `percent`, also show what that credit would change."""
    desk, typed = the_desk(), request.args.get("percent", "")
    found = _class_mistakes(desk).get(id) or abort(404, "Nobody's work has that mistake now.")
    decision = _credit_decision(desk, id, typed) if typed else None
    return render(
        "mistake.html",
        mistake=found,
        credit=_credit(desk, found),
        examples=_examples(desk, found),
        previewed=decision,
        effects=list(_effects(desk, found, decision)) if decision else [],
        state=state_of(desk.book, _about(desk)),
    )


@views.post("/reteach/<path:id>")
def give_credit(id: str) -> Response:
    desk = the_desk()
    with desk.saving() as stored:
        require_unchanged(desk.book, request.form["state"], _about(desk))
        decide(desk.book, [_credit_decision(desk, id, request.form["percent"])])
    return after_saving(stored, "reteach.mistake", id=id)


def _about(desk: Desk) -> object:
    return sorted(desk.book.policy.credit.items()), desk.book.policy.scheme


def _credit(desk: Desk, mistake: ClassMistake) -> float:
    minor = [mistake.id] if mistake.is_minor else []
    return credit_for([mistake.id], minor, desk.book.policy.credit)


def _credit_decision(desk: Desk, id: str, typed: str) -> Decision:
    percent = typed_number(typed.strip().removesuffix("%"), "the box for the credit")
    if percent >= 100:
        raise ValueError("a mistake cannot keep all the points; give less than 100%")
    decision = checked(desk.book, Decision("credit", task=id, value=round(percent / 100, 6)))
    return replace(decision, basis=basis_for(desk.book, decision))


def _class_mistakes(desk: Desk) -> dict[str, ClassMistake]:
    found: dict[str, ClassMistake] = {}
    for mark in desk.present():
        results = [task.result for task in mark.tasks.values() if task.result]
        for task in (each for each in results if not each.doubt):
            messages = dict(zip(task.mistakes, task.mistake_messages, strict=False))
            for id in [*task.mistakes, MINOR] if task.minor else task.mistakes:
                mistake = found.setdefault(id, ClassMistake(id, id in task.minor))
                mistake.cases.setdefault(mark.student, []).append(task)
                message = messages.get(id, task.message)
                # Keep the shortest message, which has the fewest details about one student.
                known = mistake.messages.get(task.id, message)
                mistake.messages[task.id] = min(known, message, key=len)
    return found


def _examples(desk: Desk, mistake: ClassMistake) -> list[tuple[str, TaskResult, list[Excerpt]]]:
    """Return a few distinct examples of students' code that has this mistake.

    Code with the fewest other mistakes comes first.
    """
    cases = [(student, task) for student, tasks in mistake.cases.items() for task in tasks]
    cases.sort(key=lambda case: len(case[1].mistakes))
    examples: dict[tuple[str, ...], tuple[str, TaskResult, list[Excerpt]]] = {}
    for student, task in cases[:_MOST_READ]:
        submission = desk.book.submission_of(desk.book.work_of(student))
        if shown := excerpts_for(task, listings_of(submission.sources if submission else {})):
            code = tuple(line for excerpt in shown for _, line in excerpt.lines)
            examples.setdefault(code, (student, task, shown))
    return list(examples.values())[:_EXAMPLES]


def _effects(desk: Desk, mistake: ClassMistake, decision: Decision) -> Iterator[Effect]:
    book = desk.book
    policy = book.stated_policy.with_decisions([*book.log.standing_for_the_class(), decision])
    for student in mistake.cases:
        before, after = desk.mark_of(student), final_mark(book.record_of(student), policy)
        gains = ((after.tasks[id].points or 0) - (t.points or 0) for id, t in before.tasks.items())
        yield Effect(before, after, round(sum(gains), 4))
