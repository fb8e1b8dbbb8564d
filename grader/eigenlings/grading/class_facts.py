"""Join a ledger's attempts and gradebooks to the students of the class."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from zoneinfo import ZoneInfo

from eigenlings.content.assignment import Assignment
from eigenlings.errors import UsageError
from eigenlings.grading.course_settings import course_settings_in
from eigenlings.ledger import Ledger
from eigenlings.ledger.work import SeenGradebook
from eigenlings.marks.attempts import Attempt
from eigenlings.marks.student_record import PlatformMark
from eigenlings.platforms import (
    PLATFORMS,
    Account,
    Gradebook,
    GradebookRow,
    new_gradebook,
    read_gradebook,
    sources_of_rows,
)
from eigenlings.students import GroupMember, RosterEntry, Unclear, join_class

CLASS_LISTS = "class-lists"


@dataclass(frozen=True)
class ClassLists:
    """The roster and the groups, as they were at the last run."""

    roster: list[RosterEntry] = field(default_factory=list)
    groups: list[GroupMember] = field(default_factory=list)


class ClassFacts:
    def __init__(self, ledger: Ledger, assignment: Assignment) -> None:
        self._ledger, self._time_zone = ledger, assignment.time_zone
        self.attempts = attempts = ledger.work.attempts()
        self.last_attempt = attempts[-1].number if attempts else 0
        submitters = _newest_accounts(attempts)
        self.accounts = [account for account in submitters.values() if account]
        self.titles = column_titles(assignment, self.accounts)

        seen = ledger.work.gradebooks()
        books = _read_all(seen, self.titles, assignment.gradebook_column)
        self._lacks_the_column = bool(seen) and seen[-1].digest not in books
        versions = _of_the_last_column(seen, books)
        # Each platform's newest gradebook. An older one that is given again does not become the
        # newest.
        self.gradebooks = {book.platform: book for book in versions}
        self._sources = {
            name: sources_of_rows([book for book in versions if book.platform == name])
            for name in self.gradebooks
        }
        for name in {account.platform for account in self.accounts} - self.gradebooks.keys():
            made = new_gradebook(name, self.accounts, assignment.name, 1)
            versions += [made] if made else []
        self.lists = ledger.recall(CLASS_LISTS, ClassLists) or ClassLists()
        self.class_list = join_class(
            submitters,
            versions,
            self.lists.roster,
            self.lists.groups,
            exact_ids=course_settings_in(ledger) is not None,  # nbgrader's ids are accounts
        )
        self.students = self.class_list.students

        self._rows_of_attempts = _rows_that_describe(attempts, seen, books)
        self._attempts: dict[str, list[Attempt]] = defaultdict(list)
        for attempt in attempts:
            self._attempts[attempt.submitter].append(attempt)

    def require_the_gradebook(self) -> None:
        """Raise UsageError if the latest gradebook has no column for this assignment.

        Continuing would lose the excusals and marks in that gradebook.
        """
        if self._lacks_the_column:
            raise UsageError(
                "cannot identify this assignment's column in the most recent "
                "gradebook; set gradebook_column in the settings to one of its columns, or "
                "run `grade` with a new export as --gradebook"
            )

    def find(self, name: str) -> list[str]:
        """Return the labels of the students that a name or id refers to.

        The list is empty if the name is unknown or ambiguous.
        """
        return self.class_list.labels_of(name)

    def puts_work_in_doubt(self, unclear: Unclear) -> bool:
        """Return whether an unclear identity affects work that has no platform account."""
        students = [self.students[label] for label in unclear.students if label in self.students]
        return any(student.submitters and not student.account for student in students)

    def attempts_of(self, student: str) -> list[Attempt]:
        """Return the attempts of a student and their group, with dates from the gradebooks."""
        own = [each for name in self.students[student].submitters for each in self._attempts[name]]
        own.sort(key=lambda attempt: attempt.number)
        rows: dict[str, list[GradebookRow]] = defaultdict(list)
        for attempt in own:
            rows[attempt.digest] += self._rows_of_attempts.get(attempt.number, [])
        return [_zoned(_dated(each, rows[each.digest]), self._time_zone) for each in own]

    def row_of(self, student: str, platform: str) -> GradebookRow | None:
        """Return the student's row from the platform's newest gradebook that lists the student."""
        id = self.students[student].rows.get(platform, "")
        book = self._sources.get(platform, {}).get(id)
        return book.rows[id] if book else None

    def platform_marks(self, student: str) -> list[PlatformMark]:
        """Return the student's marks and excusals in gradebooks, other than the kit's exports."""
        marks = []
        for name, sources in self._sources.items():
            row = self.row_of(student, name)
            if not row or (row.mark is None and not row.excused):
                continue
            book, exports = sources[row.id], self._ledger.outputs.exports(name, row.id)
            if not any(book.has_mark(row.id, mark) for mark in exports):
                title = PLATFORMS[name].title
                marks.append(PlatformMark(title, row.id, row.mark, book.maximum, book.decimals))
        return marks

    def owners_of_rows(self, platform: str) -> dict[str, str]:
        """Return the students' labels, by their ids in a platform's gradebook."""
        students = self.students.values()
        return {each.rows[platform]: each.label for each in students if platform in each.rows}


def column_titles(assignment: Assignment, accounts: Sequence[Account]) -> list[str]:
    """Return the names that the assignment's column may have in a gradebook."""
    titles = [
        title
        for name, platform in PLATFORMS.items()
        for title in platform.titles([each for each in accounts if each.platform == name])
    ]
    return [*titles, assignment.name]


def _newest_accounts(attempts: Iterable[Attempt]) -> dict[str, Account | None]:
    """Return each submitter's newest platform account, which is where feedback goes."""
    newest: dict[str, Attempt] = {}
    for attempt in attempts:
        known = newest.setdefault(attempt.submitter, attempt)
        if attempt.account and not attempt.is_older_than(known):
            newest[attempt.submitter] = attempt
    return {submitter: attempt.account for submitter, attempt in newest.items()}


def _read_all(
    seen: Iterable[SeenGradebook], titles: Sequence[str], column: str | None
) -> dict[str, Gradebook]:
    """Parse each gradebook once, in the order first seen. Skip any that lacks `column`."""
    books = {}
    for digest, data in {each.digest: each.data for each in seen}.items():
        with contextlib.suppress(ValueError):
            books[digest] = read_gradebook(data, titles, column)
    return books


def _of_the_last_column(
    seen: Iterable[SeenGradebook], books: dict[str, Gradebook]
) -> list[Gradebook]:
    """Return the gradebooks whose assignment column is the one in their platform's latest.

    All of a platform's gradebooks are kept if its ids differ between assignments, as in Moodle.
    """
    given = [books[each.digest] for each in seen if each.digest in books]
    titles = {book.platform: book.title for book in given}
    return [
        book
        for book in books.values()
        if book.title == titles[book.platform] or not PLATFORMS[book.platform].ids_last
    ]


def _rows_that_describe(
    attempts: Sequence[Attempt], seen: Iterable[SeenGradebook], books: dict[str, Gradebook]
) -> dict[int, list[GradebookRow]]:
    """Return the gradebook rows that give each attempt's date and lateness, by attempt number.

    A row applies only to the files that were given in the same run when the row first appeared. So
    an old gradebook cannot date newer work.
    """
    by_number = {attempt.number: attempt for attempt in attempts}
    described: dict[object, str] = {}
    rows = defaultdict(list)
    for sighting in seen:
        book = books.get(sighting.digest)
        if not (book and (platform := PLATFORMS[book.platform]).dates_work_in_gradebook):
            continue
        for attempt in map(by_number.__getitem__, sighting.attempts):
            if not (attempt.account and attempt.account.platform == book.platform):
                continue
            for row in (book.rows[id] for id in platform.place(attempt.account, book).rows):
                if row.work in ("none", "reopened") or row.late_by is None:
                    continue
                upload = (row.id, row.submitted or sighting.digest, row.late_by)
                if described.setdefault(upload, attempt.digest) == attempt.digest:
                    rows[attempt.number].append(row)
    return rows


def _dated(attempt: Attempt, rows: Sequence[GradebookRow]) -> Attempt:
    """Return the attempt with the submission time and lateness from its latest gradebook row.

    If several rows have the same time, the least late one is used, because it may reflect an
    extension.
    """
    if not rows:
        return attempt
    last = max((each.submitted for each in rows if each.submitted), default=None)
    current = [each for each in rows if each.submitted == last]
    row = min(current, key=lambda each: each.late_by or timedelta(0))
    return replace(attempt, late_by=row.late_by, submitted=row.submitted)


def _zoned(attempt: Attempt, time_zone: str | None) -> Attempt:
    """Give the settings' time zone to an attempt whose time has none."""
    if time_zone and attempt.submitted and not attempt.submitted.tzinfo:
        return replace(attempt, submitted=attempt.submitted.replace(tzinfo=ZoneInfo(time_zone)))
    return attempt
