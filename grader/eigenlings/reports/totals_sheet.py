"""Add up the final marks of several assignments, in a sheet with a row for each person."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from eigenlings.errors import UsageError
from eigenlings.marks.results import Final
from eigenlings.reports.name_order import in_reading_order
from eigenlings.students import ClassList, Person, RosterEntry, match_term
from eigenlings.text.printable import listed
from eigenlings.text.spreadsheets import as_text, number, to_csv

_WAITING = "No total yet, because a mark is not final"
_UNCLEAR = "No total, because two entries may be the same student; give their ids in a roster"
_ABSENT = "Counted 0 for an assignment that they did not hand in"
_STRANGERS = "Not on the roster"


@dataclass(frozen=True)
class AssignmentMarks:
    name: str
    max_points: float
    class_list: ClassList
    marks: Mapping[str, Final]  # by label; none for a student who was taken out of the class
    roster: Sequence[RosterEntry] = ()

    @property
    def has_work(self) -> bool:
        return any(mark.status != "absent" for mark in self.marks.values())


def totals_sheet(assignments: Sequence[AssignmentMarks]) -> tuple[bytes, list[str]]:
    """Return the sheet, and remarks on it. Raises UsageError if the classes do not match.

    Work that was not handed in counts as 0. An excused assignment counts in neither the total nor
    the maximum. A student has no total while any of their marks is not final.
    """
    roster = next((each.roster for each in reversed(assignments) if each.roster), ())
    everyone = match_term({each.name: each.class_list for each in assignments}, roster)
    people = [person for person in everyone if any(_marks_of(person, assignments))]
    _refuse_unrelated(assignments, people)
    columns = [as_text(each.name) for each in assignments]
    rows = [["student", *columns, "total", "max_points", "percent", "not_handed_in", "name"]]
    remarks = defaultdict(list)
    for label, person in _labelled(people):
        cells, notes = _row(person, assignments)
        rows.append([as_text(label), *cells, as_text(person.name)])
        for note in [*notes, *([_STRANGERS] if roster and not person.on_roster else [])]:
            remarks[note].append(label)
    return to_csv(rows), [f"{what} ({len(who)}): {listed(who)}." for what, who in remarks.items()]


def _marks_of(person: Person, assignments: Sequence[AssignmentMarks]) -> list[Final | None]:
    return [each.marks.get(person.labels.get(each.name, "")) for each in assignments]


def _row(person: Person, assignments: Sequence[AssignmentMarks]) -> tuple[list[str], list[str]]:
    """Return a person's cells, and the remarks that apply to them."""
    cells, missing = [], []
    points = most = 0.0
    notes = {_UNCLEAR} if person.is_unclear else set()
    for assignment, mark in zip(assignments, _marks_of(person, assignments), strict=True):
        if mark and mark.status == "excused":
            cells.append("excused")
            continue
        most += assignment.max_points
        if not mark and person.is_unclear:
            cells.append("")
        elif not mark or mark.status == "absent":
            cells.append("0")
            missing.append(assignment.name)
        elif mark.points is None:
            cells.append("")
            notes.add(_WAITING)
        else:
            cells.append(number(mark.points))
            points += mark.points
    total = None if notes else points
    percent = round(100 * total / most, 2) if total is not None and most else None
    cells += [*map(number, [total, most, percent]), as_text(" ".join(missing))]
    return cells, [*sorted(notes), *([_ABSENT] if missing else [])]


def _labelled(people: Sequence[Person]) -> list[tuple[str, Person]]:
    """Return (label, person) pairs, sorted by label. An id is appended to duplicate labels."""
    times = Counter(person.label for person in people)
    labelled = []
    for person in people:
        id = next(iter(person.ids), " ".join(person.labels.values()))
        labelled.append(
            (person.label if times[person.label] == 1 else f"{person.label} ({id})", person)
        )
    return sorted(labelled, key=lambda pair: in_reading_order(pair[0]))


def _refuse_unrelated(assignments: Sequence[AssignmentMarks], people: Sequence[Person]) -> None:
    """Raise UsageError if an assignment has no student in common with the other assignments.

    That assignment probably identifies the students by different ids.
    """
    for each in assignments if len(assignments) > 1 else []:
        present = {label for label, mark in each.marks.items() if mark.status != "absent"}
        own = [person for person in people if person.labels.get(each.name) in present]
        if own and all(len(person.labels) == 1 and not person.is_unclear for person in own):
            raise UsageError(
                f"{each.name} has no student in common with the other assignments, so students "
                "would wrongly get 0 for missing work. Grade it with --gradebook (after "
                "identities are revealed, if it is anonymous), or give each student's ids in a "
                "roster"
            )
