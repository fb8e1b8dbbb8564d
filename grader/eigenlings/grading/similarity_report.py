"""Compare the students' graded submissions, and write the similarity report."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from eigencheck.runtime.program import Source
from eigenlings import similarity
from eigenlings.grading.markbook import Markbook
from eigenlings.grading.student_pages import kit_digest
from eigenlings.ledger.output_files import OutputFiles, View
from eigenlings.marks.decisions import token
from eigenlings.marks.final import FinalMark
from eigenlings.marks.results import TaskResult

_PAIRS, _PROFILE = "similar-pairs", "similarity-profile {!a}"


@dataclass(frozen=True)
class _Found:
    inputs: str  # a digest of the work and results that were compared
    pairs: list[similarity.Pair]


@dataclass(frozen=True)
class _StoredProfile:
    inputs: str  # a digest of one student's work and result
    packed: str


def stored_pairs(book: Markbook) -> list[similarity.Pair]:
    """Return the pairs that were found when the outputs were last written."""
    found = book.ledger.recall(_PAIRS, _Found)
    return found.pairs if found else []


def dismissed_pairs(book: Markbook) -> list[str]:
    return [each.task for each in book.log.standing_for_the_class() if each.kind == "dismissal"]


def sources_of(book: Markbook, student: str) -> Mapping[str, Source]:
    submission = book.submission_of(book.work_of(student))
    return submission.sources if submission else {}


def write_similarity(
    book: Markbook, marks: Mapping[str, FinalMark], files: OutputFiles
) -> tuple[list[str], list[str]]:
    """Write the sheet and the page. Return the page's name, and what to tell the instructor."""
    # A group's work is compared once, under the name of its first member.
    works = {student: work for student in marks if (work := book.work_of(student))}
    first = {work.key: student for student, work in reversed(works.items())}
    students = [student for student, work in works.items() if first[work.key] == student]

    common = token(kit_digest(), book.policy.scope, book.assignment.name)
    compared = {
        s: token(common, works[s].attempt.reading.number, works[s].files, r and r.fingerprint)
        for s in students
        for r in [marks[s].result]
    }
    found = book.ledger.recall(_PAIRS, _Found)
    if not found or found.inputs != token(compared):
        found = _Found(token(compared), _compare(book, marks, compared))
        book.ledger.remember(_PAIRS, found)
    sources = functools.partial(sources_of, book)
    pairs, dismissed = found.pairs, dismissed_pairs(book)
    files.write(similarity.SHEET, similarity.similarity_sheet(pairs, dismissed))
    page = View(
        similarity.PAGE,
        token(
            common, pairs, [(compared[p.student], compared.get(p.other)) for p in pairs], dismissed
        ),
        lambda: similarity.similarity_page(book.assignment, pairs, sources, dismissed),
    )
    files.write_views([page])
    summary = similarity.similarity_summary(pairs, dismissed)
    return [similarity.PAGE], [f"{summary} See {book.path / similarity.PAGE}"] if summary else []


def _compare(
    book: Markbook, marks: Mapping[str, FinalMark], inputs: Mapping[str, str]
) -> list[similarity.Pair]:
    """Find the pairs. Only the students whose `inputs` have changed are read again."""

    def tasks_of(student: str) -> Sequence[TaskResult]:
        result = marks[student].result
        return result.tasks if result else []

    known = {
        student: stored.packed
        for student in inputs
        if (stored := book.ledger.recall(_PROFILE.format(student), _StoredProfile))
        and stored.inputs == inputs[student]
    }
    profiles, sources = dict(known), functools.partial(sources_of, book)
    pairs = similarity.similar_pairs(book.assignment, inputs, sources, tasks_of, profiles)
    with book.ledger.transaction():
        for student in profiles.keys() - known.keys():
            stored = _StoredProfile(inputs[student], profiles[student])
            book.ledger.remember(_PROFILE.format(student), stored)
    return pairs
