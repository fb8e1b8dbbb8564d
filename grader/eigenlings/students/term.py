"""Recognise the same person across the assignments of a term."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from eigenlings.students.class_list import ClassList, Student
from eigenlings.students.matching import Matcher, id_key
from eigenlings.students.records import roster_record
from eigenlings.students.roster_files import RosterEntry


@dataclass(frozen=True, slots=True)
class Person:
    label: str  # their `student` on the roster, or else a label or name of theirs; not unique
    name: str  # from the roster, or else from their last assignment
    ids: tuple[str, ...]  # the ids that are valid in every assignment, in lower case
    labels: Mapping[str, str]  # their label in each assignment that has them
    on_roster: bool = False
    # Whether they may be the same person as another, who shares a name or an id with them.
    is_unclear: bool = False


def match_term(
    classes: Mapping[str, ClassList], roster: Sequence[RosterEntry] = ()
) -> list[Person]:
    """Return each person of the term, given each assignment's class in order of due date."""
    matcher, on_roster = Matcher(), list(map(roster_record, roster))
    identities = [record.identity for record in on_roster]
    for identity in identities:
        matcher.add("roster", identity)
    students = {}
    for assignment, class_list in classes.items():
        for student in class_list.students.values():
            # Work that came by email may be named like the upload of another assignment.
            has_number = bool(student.identity.numbers)
            labels = map(id_key, (student.label, *student.aliases) if has_number else ())
            identity = replace(student.identity, folders=(*student.identity.folders, *labels))
            identities.append(identity)
            students[matcher.add(f"assignment {assignment}", identity)] = assignment, student
    matched = matcher.people()
    cases = [*matcher.conflicts, *matcher.namesakes]
    unclear = {matcher.person_of(record) for case in cases for record in case}
    people = []
    for records in matched:
        own = [students[record] for record in records if record in students]
        entry = None if records[0] in students else on_roster[records[0]]
        label = entry.labels[0] if entry else _lasting_label([student for _, student in own])
        names = [student.name for _, student in reversed(own) if student.name != student.label]
        people.append(
            Person(
                label,
                (entry and entry.name) or next(iter(names), label),
                tuple({id: None for record in records for id in identities[record].ids}),
                {assignment: student.label for assignment, student in own},
                on_roster=entry is not None,
                is_unclear=records[0] in unclear,
            )
        )
    return people


def _lasting_label(students: Sequence[Student]) -> str:
    """Return a person's latest label that is valid across assignments, or else their name."""
    lasting = [each for each in students if each.identity.numbers and not each.group]
    if lasting:
        return lasting[-1].label
    # Moodle's labels end in a number that is different for each assignment.
    plain = [each for each in students if each.identity.folders and not each.account]
    lasting = plain or [each for each in students if each.identity.numbers]
    return lasting[-1].label if lasting else students[-1].name
