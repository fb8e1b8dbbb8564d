"""Index a ledger's decisions by the students whom they concern."""

from collections import defaultdict
from collections.abc import Iterable

from eigenlings.ledger import Ledger
from eigenlings.marks.decisions import Decision, not_replaced
from eigenlings.students import AmbiguousName, ClassList

# The students that a decision applies to: one student, or a group's members. If the decision's name
# matches no student, the target is that name.
Target = tuple[str, ...]


class DecisionLog:
    def __init__(self, ledger: Ledger, class_list: ClassList) -> None:
        self._ledger, self._class_list = ledger, class_list
        self._target_of: dict[str, Target] = {}  # by the decision's id
        self.by_id: dict[str, Decision] = {}
        self.last_number = 0
        self._by_target: dict[Target, list[Decision]] = defaultdict(list)
        self._targets: dict[str, list[Target]] = defaultdict(list)  # of each student
        self._by_source: dict[str, list[Decision]] = defaultdict(list)
        self._ending_of: dict[str, Decision] = {}
        self._for_the_class: list[Decision] = []
        self.unknown_names: list[str] = []  # names in decisions that match no student
        # By student: the names in decisions that match both this student and another.
        self.ambiguous_names: dict[str, dict[str, AmbiguousName]] = defaultdict(dict)
        # By student: the decisions for a group whose name has since passed to other students.
        self.under_reused_names: dict[str, list[Decision]] = defaultdict(list)
        self.catch_up()

    def catch_up(self) -> bool:
        """Read the decisions that were made since the last call. Return whether there were any."""
        new = self._ledger.decisions(after=self.last_number)
        for decision in new:
            self.by_id[decision.id], self.last_number = decision, decision.number
            self._ending_of |= dict.fromkeys(decision.ends, decision)
            if decision.source:
                self._by_source[decision.source].append(decision)
            self._file(decision)
        return bool(new)

    def history(self, student: str) -> list[Decision]:
        """Return every decision about a student or their group, oldest first."""
        targets = self._targets.get(student, [])
        return _in_order(each for target in targets for each in self._by_target[target])

    def standing(self, student: str) -> list[Decision]:
        """Return the student's active decisions: those that were not replaced or withdrawn."""
        targets = self._targets.get(student, [])
        standing = {target: self._standing(self._by_target[target]) for target in targets}
        found = _in_order(each for own in standing.values() for each in own)
        # A total for the whole group does not end the excusal of one member.
        is_excused = any(each.kind == "excusal" for each in standing.get((student,), []))
        return [each for each in found if not (is_excused and each.is_total)]

    def standing_for_the_class(self) -> list[Decision]:
        return self._standing(self._for_the_class)

    def current(self) -> list[Decision]:
        """Return the students' active decisions, and the withdrawn ones that were not replaced."""
        latest = (each for all in self._by_target.values() for each in not_replaced(all))
        return _in_order(
            each for each in latest if each.id not in self._ending_of or self.is_withdrawn(each)
        )

    def stands(self, decision: Decision) -> bool:
        return self.successor(decision) is None

    def is_withdrawn(self, decision: Decision) -> bool:
        """Return whether `decision` was withdrawn, and has no later decision on its subject."""
        ending = self._ending_of.get(decision.id)
        is_last = decision in not_replaced(self._on_the_subject_of(decision))
        return bool(ending and ending.kind == "withdrawal" and is_last)

    def successor(self, decision: Decision) -> Decision | None:
        """Return the decision that replaced or withdrew `decision`, or None if it is active."""
        if ending := self._ending_of.get(decision.id):
            return ending
        same = self._on_the_subject_of(decision)
        if decision in not_replaced(same):
            return None
        return next(each for each in same if each.number > decision.number)

    def replaced_by(self, decision: Decision) -> list[Decision]:
        """Return the decisions that `decision` replaced or withdrew."""
        earlier = [e for e in self._on_the_subject_of(decision) if e.number < decision.number]
        candidates = {*earlier, *self.ended_by(decision)}
        return _in_order(each for each in candidates if self.successor(each) is decision)

    def ended_by(self, decision: Decision) -> list[Decision]:
        """Return the decisions whose ids are in `decision.ends`."""
        return [self.by_id[id] for id in decision.ends if id in self.by_id]

    def taken_from(self, source: str) -> list[Decision]:
        """Return the decisions that came from the CSV row whose digest is `source`."""
        return self._by_source.get(source, [])

    def students_of(self, decision: Decision) -> list[str]:
        """Return the labels of the students that a stored or new decision applies to.

        If a group's name now refers to entirely different students, the decision still applies to
        the group's original members.
        """
        labels_of = self._class_list.labels_of
        named = labels_of(decision.student)
        earlier = [each for each in self.ended_by(decision) if each.student == decision.student]
        bases = [each.basis for each in [decision, *earlier] if each.basis]
        members = {
            label for name in (bases[0].members if bases else ()) for label in labels_of(name)
        }
        return sorted(members if members and members.isdisjoint(named) else named)

    def _file(self, decision: Decision) -> None:
        if decision.is_for_the_class:
            self._for_the_class.append(decision)
            return
        students = self.students_of(decision)
        self._target_of[decision.id] = target = tuple(students) or (decision.student,)
        if target not in self._by_target:
            for student in target:
                self._targets[student].append(target)
            if not students:
                self._note_an_unclear_name(decision.student)
        self._by_target[target].append(decision)
        named = self._class_list.labels_of(decision.student)
        if named and set(named).isdisjoint(students):
            for student in [*students, *named]:
                self.under_reused_names[student].append(decision)

    def _note_an_unclear_name(self, name: str) -> None:
        try:
            self._class_list.find(name)
        except AmbiguousName as error:
            for student in error.candidates:
                self.ambiguous_names[student][name] = error
        else:
            self.unknown_names.append(name)

    def _on_the_subject_of(self, decision: Decision) -> list[Decision]:
        target = self._target_of.get(decision.id)
        near = self._by_target[target] if target else self._for_the_class
        return [each for each in near if each.subject == decision.subject]

    def _standing(self, decisions: Iterable[Decision]) -> list[Decision]:
        latest = not_replaced(each for each in decisions if each.kind != "withdrawal")
        return [each for each in latest if each.id not in self._ending_of]


def _in_order(decisions: Iterable[Decision]) -> list[Decision]:
    return sorted(decisions, key=lambda decision: decision.number)
