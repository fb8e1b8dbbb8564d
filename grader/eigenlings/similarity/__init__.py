"""Find similar submissions, and report them as CSV and HTML. Marks are not affected."""

from collections.abc import Callable, Collection, Iterable, Sequence

from eigenlings.content.assignment import Assignment
from eigenlings.forking import forked_map
from eigenlings.marks.results import TaskResult
from eigenlings.similarity.page import SourcesOf, side_by_side, similarity_page
from eigenlings.similarity.pairs import SOLUTIONS, Comparison, Pair, Profile
from eigenlings.text.spreadsheets import as_text, to_csv

__all__ = [
    "SOLUTIONS",
    "Pair",
    "side_by_side",
    "similar_pairs",
    "similarity_page",
    "similarity_sheet",
    "similarity_summary",
]

SHEET, PAGE = "similarity.csv", "similarity.html"


def similar_pairs(
    assignment: Assignment,
    students: Iterable[str],
    sources_of: SourcesOf,
    tasks_of: Callable[[str], Sequence[TaskResult]],
    profiles: dict[str, str] | None = None,
) -> list[Pair]:
    """Return the pairs of similar submissions, the highest score first.

    `profiles` is a cache of packed profiles by student, and must hold only students whose work is
    unchanged. The work of every other student is read, and the new profile is added to the cache.
    """
    comparison, students = Comparison(assignment), list(students)
    profiles = {} if profiles is None else profiles

    def profile(student: str) -> str:
        return comparison.profile(student, sources_of(student), tasks_of(student)).packed()

    new = [student for student in students if student not in profiles]
    profiles.update(zip(new, forked_map(profile, new), strict=True))
    for student in students:
        comparison.add(Profile.unpacked(profiles[student]))
    return comparison.pairs()


def similarity_sheet(pairs: Sequence[Pair], dismissed: Collection[str] = ()) -> bytes:
    """Return the content of similarity.csv, without the `dismissed` pairs."""
    kept = [pair for pair in pairs if pair.key not in dismissed]
    rows = [[as_text(pair.student), as_text(pair.other), str(pair.score)] for pair in kept]
    return to_csv([["student", "other", "score"], *rows])


def similarity_summary(pairs: Sequence[Pair], dismissed: Collection[str] = ()) -> str | None:
    """Return a summary for the instructor, or None if no pair is left."""
    kept = [pair for pair in pairs if pair.key not in dismissed]
    if not kept:
        return None
    count = "1 pair" if len(kept) == 1 else f"{len(kept)} pairs"
    if with_solutions := sum(pair.other == SOLUTIONS for pair in kept):
        count += f" ({with_solutions} of them between a student and the solutions)"
    return f"Similar code, worth a look: {count}."
