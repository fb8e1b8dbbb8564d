"""Gather the information that the instructor needs to answer a review item."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from eigencheck.runtime.program import Source
from eigenlings.grading.answer_cards import answer_card
from eigenlings.grading.markbook import Markbook, Work
from eigenlings.intake.submission import FileQuestion, Submission
from eigenlings.marks.attempts import Attempt
from eigenlings.marks.final import FinalMark, final_mark
from eigenlings.marks.results import TaskResult
from eigenlings.marks.reviews import ReviewItem
from eigenlings.marks.student_record import PlatformMark, StudentRecord
from eigenlings.reports.excerpts import Listing, listings_of
from eigenlings.review_app.differences import Difference, difference
from eigenlings.written.marking_page import AnswerCard

_ABOUT_ATTEMPTS = ("attempt", "changed", "late")
_ABOUT_ANOTHER_MARK = ("gradebook", "sheet", "row", "bad-row", "deleted", "student")


@dataclass
class ItemEvidence:
    differences: list[Difference] = field(default_factory=list)
    files: list[tuple[int, str, int]] = field(default_factory=list)  # see `kept_files`
    tasks: list[TaskResult] = field(default_factory=list)
    listings: Mapping[str, Listing] = field(default_factory=dict)
    answer: AnswerCard | None = None
    platform_marks: Sequence[PlatformMark] = ()
    own_mark: FinalMark | None = None  # the kit's mark, ignoring edited sheets and gradebooks
    attempts_of: StudentRecord | None = None


def evidence_for(book: Markbook, item: ReviewItem, mark: FinalMark) -> ItemEvidence:
    record = book.record_of(item.student)
    graded = book.submission_of(book.work_of(item.student))
    found = ItemEvidence(listings=listings_of(graded.sources if graded else {}))
    if record.attempt and (submission := book.submission_of(Work(record.attempt))):
        _add_files(found, submission, item)
    for task in map(mark.tasks.__getitem__, item.tasks):
        if task.id in book.policy.questions:
            found.answer = answer_card(book, mark, task.id)
        elif task.result:
            found.tasks.append(task.result)
    if item.kind in _ABOUT_ATTEMPTS and record.attempt:
        found.attempts_of = record
        found.differences += _between_attempts(book, record, record.attempt)
    if item.kind in _ABOUT_ANOTHER_MARK:
        found.platform_marks = record.platform_marks
        found.own_mark = final_mark(
            replace(record, platform_marks=(), other_reviews=()), book.policy
        )
    return found


def _add_files(found: ItemEvidence, submission: Submission, item: ReviewItem) -> None:
    """Add the files that an item asks about, and their differences."""
    asked = [each for each in submission.questions if each.reason in item.reason]
    found.differences += [each for question in asked for each in _between_files(question)]
    paths = {path for each in asked for path in [*each.evidence, *each.candidates]}
    files = enumerate(kept_files(submission))
    found.files = [(place, path, len(data)) for place, (path, data) in files if path in paths]


def kept_files(submission: Submission) -> list[tuple[str, bytes]]:
    """Return the path and content of each file that the ledger kept for manual review."""
    files = {}
    for question in submission.questions:
        for path, sources in question.candidates.items():
            files[path] = _text_of(sources).encode(errors="replace")
        files |= question.evidence
    return list(files.items())


def _text_of(sources: Mapping[str, Source]) -> str:
    return "\n\n".join(dict.fromkeys(source.text for source in sources.values()))


def _between_files(question: FileQuestion) -> list[Difference]:
    files = [Source(path, _text_of(sources)) for path, sources in question.candidates.items()]
    return [difference(files[0], other) for other in files[1:]]


def _between_attempts(
    book: Markbook, record: StudentRecord, counted: Attempt
) -> Iterator[Difference]:
    """Compare the graded attempt with the latest attempt that differs from it."""
    others = [each for each in record.attempts if each.digest != counted.digest]
    pair = sorted([counted, *others[-1:]], key=lambda attempt: attempt.number)
    submissions = [each for attempt in pair if (each := book.submission_of(Work(attempt)))]
    if len(submissions) < 2:
        return
    old, new = map(_texts_in, submissions)
    first, second = (f"Attempt {record.attempts.index(attempt) + 1}" for attempt in pair)
    for name in old | new:
        if (before := old.get(name, "")) != (after := new.get(name, "")):
            yield difference(Source(f"{first}: {name}", before), Source(f"{second}: {name}", after))


def _texts_in(submission: Submission) -> dict[str, str]:
    names = {source.text: name for name, source in reversed(submission.sources.items())}
    code = {name: text for text, name in names.items()}
    return code | {id: "\n\n".join(answer.texts) for id, answer in submission.written.items()}
