"""Add up a term: read the final marks of output folders, and write the sheet of totals."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from eigenlings.atomic import first_free, write_atomically
from eigenlings.errors import UsageError
from eigenlings.marks import adjustments
from eigenlings.marks.folder import RECORD, OutputFolder, digest
from eigenlings.marks.results import Final
from eigenlings.platforms import PLATFORMS, Account
from eigenlings.reports import grades
from eigenlings.reports.gradebooks import PlatformSheet, platform_sheets
from eigenlings.reports.sheets import is_edited
from eigenlings.reports.totals import AssignmentMarks, totals_sheet
from eigenlings.text.printable import listed, one_line

LAST_RUN = "last-run"


@dataclass(frozen=True)
class LastRun:
    name: str
    max_points: float
    marks: dict[str, Final]
    accounts: dict[str, Account | None]
    decisions: str | None = None  # the digest of adjustments.csv, unless a run is under way


def decisions_in(folder: OutputFolder) -> str:
    path = folder.path / adjustments.FILE_NAME
    return digest(path.read_bytes() if path.exists() else b"")


def final_marks_in(path: Path) -> AssignmentMarks:
    folder = OutputFolder(path)
    if not (run := folder.recall(LAST_RUN, LastRun)):
        inner = sorted(str(record.parent) for record in path.glob(f"*/{RECORD}"))
        mend = f"give {listed(inner)}" if inner else f"run `grade` with --out {path}"
        raise UsageError(f"{path} holds no marks of this release; {mend}")
    sheets = platform_sheets(folder, run.accounts, run.name, run.max_points)
    names = [grades.FILE_NAME, *(sheet.name for sheet in sheets)]
    if run.decisions != decisions_in(folder) or any(is_edited(folder, name) for name in names):
        raise UsageError(
            f"{path} has changed since `grade` last finished there; run that again first"
        )
    people = []
    for student, mark in run.marks.items():
        people += [(*who, mark.points) for who in _people(student, run.accounts[student], sheets)]
    for sheet in sheets:
        for id, given in sheet.memory.by_hand.items():
            if sheet.book and (who := sheet.platform.person_in(sheet.book, id)):
                people = [each for each in people if each[0] != who[0]]
                people.append((*who, sheet.book.points(given, run.max_points)))
    for person, times in Counter(person for person, _, _ in people).items():
        if times > 1:
            raise UsageError(
                f"{path} has {times} students who cannot be told apart, as {person!r}; grade "
                "every assignment with its --gradebook, or take one of them out"
            )
    points = {person: mark for person, _, mark in people}
    return AssignmentMarks(run.name, run.max_points, points, {p: name for p, name, _ in people})


def write_totals(path: Path, sources: Sequence[tuple[Path, AssignmentMarks]]) -> list[str]:
    """Assignments that share a name go by their folders' names."""
    times = Counter(marks.name for _, marks in sources)
    assignments = [
        marks if times[marks.name] == 1 else replace(marks, name=folder.resolve().name)
        for folder, marks in sources
    ]
    for name, count in Counter(marks.name for marks in assignments).items():
        if count > 1:
            raise UsageError(f"{name} is given {count} times; give each assignment once")
    sheet, lines = totals_sheet(_matched(assignments))
    if path.is_dir() or (path.parent / RECORD).exists():
        raise UsageError(
            f"cannot write the totals to {path}; name a file outside the output folders"
        )
    if path.exists() and path.read_bytes() != sheet:
        kept = path.rename(first_free(lambda number: path.with_stem(f"{path.stem}.{number}")))
        lines.append(f"The earlier {path.name} is kept as {kept}.")
    write_atomically(path, sheet)
    return [*map(one_line, lines), f"Totals: {path}"]


def _matched(assignments: Sequence[AssignmentMarks]) -> list[AssignmentMarks]:
    """A student who is not recognised in an assignment would get 0 for it."""
    known: dict[str, set[str]] = defaultdict(set)  # by name, those whom a platform knows
    for marks in assignments:
        for person, name in marks.names.items():
            known[name] |= {person} - {name}
    matched = []
    for marks in assignments:
        keys = {person: person for person in [*marks.points, *marks.names]}
        for person in marks.points:
            if len(known[person]) == 1 and known[person].isdisjoint(marks.points):
                (keys[person],) = known[person]
        points = {keys[person]: mark for person, mark in marks.points.items()}
        names = {keys[person]: name for person, name in marks.names.items()}
        matched.append(replace(marks, points=points, names=names))
    everyone = Counter(person for marks in matched for person in {*marks.points, *marks.names})
    for marks in matched if len(matched) > 1 else []:
        if marks.points and all(everyone[person] == 1 for person in marks.points):
            raise UsageError(
                f"{marks.name} has no student in common with the other assignments, so each would "
                "get 0 for some. Add up only work from one platform, or from folders that are "
                "named as its students are"
            )
    return matched


def _people(
    student: str, account: Account | None, sheets: list[PlatformSheet]
) -> list[tuple[str, str]]:
    """Those whose mark this is: what stands for each in every assignment, and their name."""
    for sheet in sheets:
        book, ids = sheet.book, sorted(sheet.rows_of[student])
        if book and (found := [who for id in ids if (who := sheet.platform.person_in(book, id))]):
            return found
    if not account:
        return [(student, student)]
    return [PLATFORMS[account.platform].person(account, student)]
