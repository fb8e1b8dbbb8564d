"""Join uploads, gradebooks, the roster and the groups into one list of students."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from eigenlings.platforms import Account, Gradebook, sources_of_rows
from eigenlings.students import records
from eigenlings.students.class_list import AmbiguousName, ClassList, Student, Unclear
from eigenlings.students.labels import unique_labels
from eigenlings.students.matching import Identity, Matcher, id_key, name_keys
from eigenlings.students.records import PersonRecord
from eigenlings.students.roster_files import GroupMember, RosterEntry
from eigenlings.text.names import text_key
from eigenlings.text.printable import listed


def join_class(
    submitters: Mapping[str, Account | None],
    gradebooks: Sequence[Gradebook] = (),
    roster: Sequence[RosterEntry] = (),
    groups: Sequence[GroupMember] = (),
    exact_ids: bool = False,
) -> ClassList:
    """Build the class list, and assign the uploads and gradebook rows to students.

    `submitters` has the label and account of every upload so far, in the order first seen.
    `gradebooks` are oldest first. Each student's newest row is used, and labels from earlier rows
    become aliases. With `exact_ids`, the uploads "ada" and "Ada" are from two people.
    """
    join = _Join(submitters)
    join.add_known_people(gradebooks, roster)
    join.add_plain_uploads({text_key(member.group) for member in groups}, exact_ids)
    is_complete = bool(roster) or any(book.is_export for book in gradebooks)
    join.add_groups(groups, is_complete)
    return join.class_list()


class _Join:
    def __init__(self, submitters: Mapping[str, Account | None]) -> None:
        self._submitters = submitters
        self._order = {label: place for place, label in enumerate(submitters)}
        self._students: dict[str, Student] = {}  # each with only their own uploads, until the end
        self._unclear: list[Unclear] = []
        self._group_uploads: dict[str, list[str]] = defaultdict(list)  # by `text_key` of the group
        self._group_accounts: dict[str, Account] = {}

    def add_known_people(self, books: Sequence[Gradebook], roster: Sequence[RosterEntry]) -> None:
        """Add everyone who is on the roster, in a gradebook or in a platform's download."""
        by_platform = defaultdict(list)
        for book in books:
            by_platform[book.platform].append(book)
        known = list(map(records.roster_record, roster))
        for name in sorted(by_platform):
            known += records.row_records(by_platform[name])
        row_numbers = {record.row: n for n, record in enumerate(known) if record.row}
        links = []
        whole_books = {name: _with_every_row(versions) for name, versions in by_platform.items()}
        for accounts, account, found in records.placed_accounts(self._submitters, whole_books):
            rows = [row_numbers[account.platform, id] for id in found.rows]
            if found.is_group and found.group:
                self._group_uploads[text_key(found.group)] += accounts
                self._group_accounts[text_key(found.group)] = account
                for row in rows:
                    known[row].group = found.group
            else:
                links.append([len(known), *rows])
                known.append(records.account_record(accounts, account, found))
        self._match(known, links)

    def _match(self, known: list[PersonRecord], links: list[list[int]]) -> None:
        matcher = Matcher()
        for record in known:
            matcher.add(record.source, record.identity)
        for link in links:
            if not matcher.join(link):
                matcher.conflicts.append(link)
        people = matcher.people()
        students = [self._student([known[n] for n in person]) for person in people]
        label_of = dict(zip((person[0] for person in people), self._add(students), strict=True))
        for cases, reason in [
            (matcher.conflicts, "The ids of {} contradict each other. Correct the roster."),
            (matcher.namesakes, "{} have the same name. Give all their ids in a roster."),
        ]:
            for case in cases:
                labels = sorted({label_of[matcher.person_of(record)] for record in case})
                self._unclear.append(Unclear(tuple(labels), reason.format(listed(labels))))

    def _student(self, own: Sequence[PersonRecord]) -> Student:
        """Combine one person's records, which are in the order roster, gradebooks, downloads."""
        uploads = self._in_order(label for record in own for label in record.submitters)
        labels = list(dict.fromkeys([*uploads, *(label for each in own for label in each.labels)]))
        accounts = [record.account for record in own if record.account]
        return Student(
            labels[0],
            next((record.name for record in own if record.name), labels[0]),
            tuple({id: None for record in own for id in record.ids}),
            uploads,
            dict(record.row for record in own if record.row),
            next((record.group for record in own if record.group), None),
            accounts[-1] if accounts else None,
            tuple(labels[1:]),
            Identity.of_all([record.identity for record in own]),
        )

    def _add(self, students: Sequence[Student]) -> list[str]:
        """Add students under labels that nobody else has, and return those labels."""
        # An upload's label is already unique. Sort the others, so that input order has no effect.
        others = [n for n, student in enumerate(students) if not student.submitters]
        others.sort(key=lambda n: (students[n].label, students[n].ids))
        taken = list({*self._students, *(each for each in self._order if self._submitters[each])})
        unique = unique_labels([*taken, *(students[n].label for n in others)]) if others else []
        labels = [student.label for student in students]
        for n, label in zip(others, unique[len(taken) :], strict=True):
            labels[n] = label
        for label, student in zip(labels, students, strict=True):
            is_same = label == student.label
            self._students[label] = student if is_same else replace(student, label=label)
        return labels

    def add_plain_uploads(self, group_names: set[str], exact_ids: bool) -> None:
        """Match each upload that is not from a platform to a student or group, by its name."""
        known = ClassList(dict(self._students))
        group_names = group_names | {text_key(s.group) for s in self._students.values() if s.group}
        strangers: dict[str, list[str]] = defaultdict(list)
        uploads: dict[str, list[str]] = defaultdict(list)
        by_upload = {text_key(u): group for group, own in self._group_uploads.items() for u in own}
        for label in (label for label, account in self._submitters.items() if not account):
            key = text_key(label)
            try:
                found = known.find(label)
            except AmbiguousName as error:
                reason = f"The upload {error}. Rename it with that student's label or id."
                self._unclear.append(Unclear((label, *error.candidates), reason))
                found = []
            if found:
                uploads[found[0].label].append(label)
            elif key in group_names or key in by_upload:
                self._group_uploads[by_upload.get(key, key)].append(label)
            else:
                strangers[label if exact_ids else key].append(label)
        for label, own in uploads.items():
            self._give_uploads(label, own)
        self._add([_plain_student(own[0], own) for own in strangers.values()])

    def _give_uploads(self, old_label: str, plain: Sequence[str]) -> None:
        student = self._students.pop(old_label)
        uploads = self._in_order([*student.submitters, *plain])
        label = uploads[0]
        aliases = tuple(dict.fromkeys([*uploads[1:], old_label, *student.aliases]))
        folders = tuple(map(id_key, plain))
        self._students[label] = replace(
            student,
            label=label,
            submitters=uploads,
            aliases=aliases,
            identity=replace(student.identity, folders=folders),
        )
        if label != old_label and self._unclear:
            self._unclear = [
                Unclear(tuple(label if each == old_label else each for each in who), reason)
                for who, reason in self._unclear
            ]

    def add_groups(self, members: Sequence[GroupMember], is_complete: bool) -> None:
        """Assign students to groups, as the groups file says.

        An unknown student is reported as an error if the class list `is_complete`, and is added to
        the class otherwise.
        """
        known = ClassList(dict(self._students))
        from_platform = {label for label, student in self._students.items() if student.group}
        strangers = []
        for text, group in sorted(members):
            try:
                found = known.find(text)
            except AmbiguousName as error:
                reason = f"In the groups file, {error}. Write that student's label or id."
                self._unclear.append(Unclear(tuple(error.candidates), reason))
                continue
            if found and found[0].label not in from_platform:
                self._put_in_group(found[0].label, group)
            elif not found and is_complete:
                reason = f"The groups file has {text!r}, who is not in the class. Correct that row."
                self._unclear.append(Unclear((), reason))
            elif not found:
                strangers.append(replace(_plain_student(text, []), group=group))
        self._add(strangers)

    def _put_in_group(self, label: str, group: str) -> None:
        student = self._students[label]
        if student.group and text_key(student.group) != text_key(group):
            reason = f"The groups file puts {label} in {student.group} and {group}. Delete one row."
            self._unclear.append(Unclear((label,), reason))
        else:
            self._students[label] = replace(student, group=group)

    def class_list(self) -> ClassList:
        """Give each member of a group the uploads of the whole group."""
        members = defaultdict(list)
        for label in sorted(self._students):
            if group := self._students[label].group:
                members[text_key(group)].append(self._students[label])
        groups: dict[str, tuple[str, ...]] = {}
        for key, team in members.items():
            shared = self._group_uploads.pop(key, [])
            uploads = self._in_order([*shared, *(u for each in team for u in each.submitters)])
            name, labels = team[0].group or "", tuple(each.label for each in team)
            groups |= dict.fromkeys([name, *shared], labels)
            for each in team:
                account = self._group_accounts.get(key, each.account)
                self._students[each.label] = replace(
                    each, submitters=uploads, group=name, account=account
                )
        # No upload may be lost, even that of a group with no members.
        self._add([_plain_student(own[0], own) for own in self._group_uploads.values()])
        return ClassList(dict(sorted(self._students.items())), self._unclear, groups)

    def _in_order(self, uploads: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted(uploads, key=self._order.__getitem__))


def _with_every_row(books: Sequence[Gradebook]) -> Gradebook:
    """Return the newest gradebook, extended with the rows that are only in earlier gradebooks."""
    rows = {id: book.rows[id] for id, book in sources_of_rows(books).items()}
    return replace(books[-1], rows=rows)


def _plain_student(label: str, uploads: Sequence[str]) -> Student:
    identity = Identity(names=name_keys(label), folders=(id_key(label),))
    return Student(label, label, submitters=tuple(uploads), identity=identity)
