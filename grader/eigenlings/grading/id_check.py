"""Check the id that each student typed above their problems against the class list."""

import functools
from collections import Counter
from collections.abc import Callable, Mapping

from eigencheck.problems.sheet import plain_id
from eigenlings.marks.problem_ids import with_id_checked
from eigenlings.marks.results import Result
from eigenlings.students import Student


class IdCheck:
    """Checks the id that a student typed above their problems.

    The other students' results are loaded only when an id is wrong.
    """

    def __init__(
        self, students: Mapping[str, Student], result_of: Callable[[str], Result | None]
    ) -> None:
        self._students, self._result_of = students, result_of

    def checked(self, student: str, result: Result) -> Result:
        if not result.problem_ids:
            return result
        team = self._team_of(student)
        own = {id for member in team for id in _ids_of(self._students[member])}
        foreign = set(map(plain_id, result.problem_ids.values())) - own
        if not foreign:
            return result
        # Group members share one submission, so do not count them as other users of an id.
        ours = Counter(id for member in team for id in self._known_and_used(member))
        return with_id_checked(result, own, [id for id in foreign if self._users[id] > ours[id]])

    def _team_of(self, student: str) -> set[str]:
        submitters = self._students[student].submitters
        return {student, *(member for each in submitters for member in self._members[each])}

    @functools.cached_property
    def _members(self) -> dict[str, list[str]]:
        """Return the students that each upload belongs to."""
        members: dict[str, list[str]] = {}
        for label, student in self._students.items():
            for submitter in student.submitters:
                members.setdefault(submitter, []).append(label)
        return members

    @functools.cached_property
    def _users(self) -> Counter[str]:
        """Count the students who use each id, as their own or on a problem sheet's id line."""
        return Counter(id for label in self._students for id in self._known_and_used(label))

    def _known_and_used(self, student: str) -> set[str]:
        result = self._result_of(student)
        used = map(plain_id, result.problem_ids.values() if result else [])
        return {*_ids_of(self._students[student]), *used}


def _ids_of(student: Student) -> set[str]:
    return set(map(plain_id, [student.label, student.name, *student.ids, *student.aliases]))
