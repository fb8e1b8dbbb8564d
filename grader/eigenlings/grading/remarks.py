"""Write the messages that an instructor sees after a run."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from shlex import quote

from eigenlings.content.questions import asked_questions
from eigenlings.grading.adjustments_file import FILE_NAME
from eigenlings.grading.markbook import Markbook
from eigenlings.ledger import FILE_NAME as LEDGER
from eigenlings.marks.decisions import FINAL
from eigenlings.marks.final import FinalMark
from eigenlings.marks.reviews import ReviewItem, by_kind
from eigenlings.reports.changed_marks import MarkChange
from eigenlings.text.printable import counted, listed

_MOST_TOLD_APART = 3  # the most review items of one kind that each get a separate line
_MOST_NAMED = 20


def on_counts(marks: Iterable[FinalMark], reused: int) -> str:
    counts = Counter(mark.status for mark in marks if mark.result or mark.status != "absent")
    everyone, review = counts.total() - counts["absent"], counts["needs_review"]
    line = f"Graded {everyone - review} of {counted(everyone, 'submission')}"
    if reused:
        line += f" ({reused} unchanged since the last run)"
    if review:
        line += f"; {review} to review"
    if counts["pending"]:
        line += f"; {counts['pending']} pending, with written answers to mark"
    return f"{line}."


def on_changes(changes: Iterable[MarkChange], where: str = "") -> list[str]:
    return [f"Changed{where}: {who} from {before} to {after}" for who, before, after in changes]


def on_reviews(items: Sequence[ReviewItem], folder: Path) -> Iterator[str]:
    """Yield a line for each review item, or one line for a kind that has many."""
    for kind, same in by_kind(items).items():
        if len(same) <= _MOST_TOLD_APART:
            for item in same:
                yield f"Review {item.student} [{item.id}, {kind}]: {item.explanation}"
        else:
            who = listed([item.student for item in same])
            yield f"Review {who} [{len(same)} of kind {kind}], such as: {same[0].explanation}"
    if items:
        where = quote(str(folder))
        yield (
            f"To answer, run `eigenlings review {where}`, or `eigenlings resolve {where} ID "
            "CHOICE`. To answer all items of one kind, give the kind as the ID."
        )


def on_the_class(book: Markbook, marks: Sequence[FinalMark]) -> Iterator[str]:
    """Yield warnings that change no mark, but that the instructor may not expect."""
    yield from _on_lateness(book, marks)
    drafts = [
        mark.student
        for mark in marks
        for platform in book.facts.gradebooks
        if (row := book.facts.row_of(mark.student, platform)) and row.work == "draft"
    ]
    if drafts:
        yield f"Graded, but their work is only a draft on the platform {who(drafts)}"
    yield from _on_decisions(book)
    if hidden := [mark.student for mark in marks if _total_hides_a_later_decision(mark)]:
        yield (
            "A total that was entered by hand overrides the points or days late that were entered "
            f"after it. To apply those, withdraw the total {who(hidden)}"
        )
    yield from (
        e.reason for e in book.facts.class_list.unclear if not book.facts.puts_work_in_doubt(e)
    )
    for copy in sorted(book.path.glob(LEDGER.replace(".", "?*."))):
        yield f"{copy.name} looks like a copy of {LEDGER}. The decisions in it are not used."
    if book.assignment.written is None and not book.policy.questions and _has_answers(book):
        yield (
            "Written answers were handed in, and do not count. To mark them, set written = true "
            "in the settings; written = false hides this note."
        )


def _on_lateness(book: Markbook, marks: Sequence[FinalMark]) -> Iterator[str]:
    if not book.policy.late.costs_points:
        if late := [mark.student for mark in marks if mark.late.cell]:
            yield f"Late, with no penalty taken off here {who(late, 5)}"
    elif undated := [mark.student for mark in marks if mark.late.is_assumed]:
        yield (
            f"Counted as on time, because the files have no date {who(undated, 5)} "
            f"If they were late, set days_late in {FILE_NAME}."
        )


def _on_decisions(book: Markbook) -> Iterator[str]:
    standing = [each for each in book.log.current() if book.log.stands(each)]
    unknown = set(book.log.unknown_names)
    kinds = ("days", "extension", "comment")
    if names := sorted({e.student for e in standing if e.student in unknown and e.kind in kinds}):
        yield (
            f"{FILE_NAME} has rows for unknown students. Check the names, or wait until these "
            f"students submit work {who(names)}"
        )
    marked = {each.task for each in standing if each.kind == "mark" and each.is_for_a_task}
    if tasks := sorted(marked - book.policy.scheme.keys()):
        yield f"{FILE_NAME} has marks for {listed(tasks)}, which this assignment does not count."


def _total_hides_a_later_decision(mark: FinalMark) -> bool:
    if not (total := next((each for each in mark.decisions if each.is_total), None)):
        return False
    hidden = [decision for task in mark.tasks.values() for decision in task.by_hand]
    if total.task == FINAL:
        hidden += [each for each in mark.decisions if each.kind in ("days", "extension")]
    return any(each.number > total.number for each in hidden)


def _has_answers(book: Markbook) -> bool:
    """Return whether any student has answered one of the handout's written questions."""
    questions = [question.id for question in asked_questions(book.assignment)]
    attempts = (work.attempt for work in map(book.work_of, book.labels) if work)
    return any(
        id not in attempt.reading.blank
        and attempt.reading.parts.get(id) not in (None, attempt.digest)
        for attempt in attempts
        for id in questions
    )


def who(students: Sequence[str], most: int = _MOST_NAMED) -> str:
    return f"({len(students)}): {listed(students, most)}."
