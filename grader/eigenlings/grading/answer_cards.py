"""Gather the answers to a written question for its marking page, and write the offline pages."""

import functools
from collections.abc import Mapping, Sequence
from shlex import quote

from eigenlings.content.questions import Question
from eigenlings.grading.markbook import Markbook
from eigenlings.grading.student_pages import kit_digest
from eigenlings.intake.submission import WrittenAnswer
from eigenlings.ledger.output_files import OutputFiles, View
from eigenlings.marks.attempts import is_about
from eigenlings.marks.decisions import Decision, not_replaced, token
from eigenlings.marks.final import FinalMark
from eigenlings.marks.task_marks import mark_given_by
from eigenlings.text.printable import counted
from eigenlings.written.marking_page import AnswerCard, marking_page
from eigenlings.written.marks_files import FOLDER, made_in

_UNREAD = "The submission could not be read here. Look for the answer in its files."


def answer_of(book: Markbook, student: str, question: str) -> WrittenAnswer:
    if not (work := book.work_of(student)):
        return WrittenAnswer()
    submission = book.submission_of(work)
    found = submission.written.get(question) if submission else None
    return found or WrittenAnswer(doubt=_UNREAD, unseen=work.attempt.digest)


def decisions_on(book: Markbook, student: str, question: str) -> list[Decision]:
    """Return the active marks and comments on a student's answer to a written question."""
    standing = not_replaced(book.log.standing(student))
    return [each for each in standing if each.task == question and each.kind in ("mark", "comment")]


def answer_card(book: Markbook, mark: FinalMark, question: str, number: int = 0) -> AnswerCard:
    """Build the marking page's card for the written answer of a student or their group."""
    student, work = mark.student, book.work_of(mark.student)
    decisions = decisions_on(book, student, question)
    current = [each for each in decisions if is_about(each, work.attempt if work else None)]
    history = [each for each in book.log.history(student) if each.task == question]
    name = _marked_as(book, student, question)
    return AnswerCard(
        number,
        name,
        [student] if name == student else book.facts.find(name),
        answer_of(book, student, question),
        mark.tasks[question],
        decisions,
        [(each, mark_given_by(each, book.policy)) for each in current if each.kind == "mark"],
        " ".join(dict.fromkeys(" ".join(each.reason.split()) for each in current if each.reason)),
        [made for each in history if (made := made_in(each.source))],
    )


def answer_cards(
    book: Markbook, marks: Mapping[str, FinalMark], question: str
) -> tuple[list[AnswerCard], int]:
    """Return the answers' cards in order, and the number of students with no answer."""
    numbers, cards = _answer_numbers(book, question), []
    answered, blank = _who_answered(book, marks, question)
    for student in answered.values():
        number = min(numbers[each] for each in book.students[student].submitters if each in numbers)
        cards.append(answer_card(book, marks[student], question, number))
    return sorted(cards, key=lambda card: card.number), blank


def _who_answered(
    book: Markbook, marks: Mapping[str, FinalMark], question: str
) -> tuple[dict[str, str], int]:
    """Find who answered a written question, and count the students who left it blank.

    The mapping goes from the name on each card (a student or a group) to one student's label.
    """
    answered: dict[str, str] = {}
    blank = 0
    for student, mark in marks.items():
        if mark.status in ("absent", "excused") or not (work := book.work_of(student)):
            continue
        if question in work.attempt.reading.blank:
            blank += 1
        else:
            answered.setdefault(_marked_as(book, student, question), student)
    return answered, blank


def _marked_as(book: Markbook, student: str, question: str) -> str:
    """Return the name to record a mark for: the student's group, or the student's label.

    The group's name is used only if all its members have the same work and the same marks.
    """
    group = book.students[student].group
    members = book.facts.find(group) if group else []
    cases = {
        (work and work.key, *(each.id for each in decisions_on(book, member, question)))
        for member in members
        for work in [book.work_of(member)]
    }
    return group if group and student in members and len(cases) == 1 else student


def _answer_numbers(book: Markbook, question: str) -> dict[str, int]:
    """Number the answers by submitter, in order of arrival. The order does not reveal names."""
    attempts = [each for each in book.facts.attempts if question not in each.reading.blank]
    attempts.sort(key=lambda each: (each.first_seen, token(each.submitter, question)))
    submitters = dict.fromkeys(each.submitter for each in attempts)
    return {submitter: number for number, submitter in enumerate(submitters, 1)}


def is_to_mark(mark: FinalMark, question: str) -> bool:
    """Return whether this written answer must be marked before the student's mark is final."""
    has_total = any(each.is_total for each in mark.decisions)
    is_open = mark.status in ("pending", "needs_review") and not has_total
    return is_open and mark.tasks[question].points is None


def write_marking_pages(
    book: Markbook, marks: Mapping[str, FinalMark], files: OutputFiles
) -> tuple[list[str], list[str]]:
    """Write each question's offline marking page.

    Return the file names, and messages that say how many answers are still unmarked.
    """
    names, lines = [], []
    for question in book.policy.questions.values():
        name = f"{FOLDER}/{_file_stem(question)}.html"
        answered, blank = _who_answered(book, marks, question.id)
        shown = [(each, _state(book, student)) for each, student in answered.items()]
        inputs = token(kit_digest(), book.assignment.name, question, shown, blank)
        files.write_views([View(name, inputs, functools.partial(_page, book, marks, question))])
        names.append(name)
        if waiting := sum(is_to_mark(marks[each], question.id) for each in answered.values()):
            where = f"with `eigenlings review {quote(str(book.path))}`, or in {book.path / name}"
            lines.append(f"To mark: {waiting} of {counted(len(answered), 'answer')}, {where}")
    return names, lines


def _file_stem(question: Question) -> str:
    """Return a safe file name for a question. An nbgrader cell can have any name."""
    return "".join(each if each.isalnum() or each in "-_" else "_" for each in question.label)


def _state(book: Markbook, student: str) -> Sequence[object]:
    work = book.work_of(student)
    return [work and work.attempt.reading.number, *(each.id for each in book.log.history(student))]


def _page(book: Markbook, marks: Mapping[str, FinalMark], question: Question) -> str:
    return marking_page(book.assignment.name, question, *answer_cards(book, marks, question.id))
