"""Find the open review items about edited files and about students' identities."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from eigenlings.grading.class_facts import ClassFacts
from eigenlings.grading.decision_log import DecisionLog
from eigenlings.marks.decisions import Decision, token
from eigenlings.marks.reviews import Choice, ReviewItem, answer, withdrawal
from eigenlings.students import AmbiguousName
from eigenlings.text.names import nearest_name
from eigenlings.text.printable import listed


class ClassReviews:
    """Finds the open review items about edited files and unclear student names.

    `edits` holds each item about an edited file, with the number of the latest decision at the time
    when the edit was found.
    """

    def __init__(
        self, facts: ClassFacts, log: DecisionLog, edits: Iterable[tuple[ReviewItem, int]]
    ) -> None:
        self._facts, self._log = facts, log
        self._edits: dict[str, list[tuple[ReviewItem, int]]] = defaultdict(list)
        for item, last_decision in edits:
            for student in facts.find(item.student) or [item.student]:
                self._edits[student].append((item, last_decision))
        self._unclear: dict[str, list[str]] = defaultdict(list)
        for students, reason in filter(facts.puts_work_in_doubt, facts.class_list.unclear):
            for student in students:
                self._unclear[student].append(reason)

    def of_student(self, student: str) -> list[ReviewItem]:
        items = [*self._open_edits(student), *self._about_a_reused_name(student)]
        for name, error in self._log.ambiguous_names.get(student, {}).items():
            items += self._about_a_name(name, student, error)
        for reason in self._unclear.get(student, []):
            if not self._is_answered(student, key := token(reason)):
                choice = answer(student, key, "accept", "keeps the class as it is listed")
                items.append(ReviewItem("student", student, key, reason, (choice,)))
        return items

    def of_strangers(self) -> list[ReviewItem]:
        """Return the items that concern no known student."""
        names = [name for name in self._edits if name not in self._facts.students]
        items = [item for name in names for item in self._open_edits(name)]
        for name in self._log.unknown_names:
            items += self._about_a_name(name, name, None)
        return items

    def _open_edits(self, student: str) -> Iterator[ReviewItem]:
        """Yield the student's open review items about edited files.

        An item is closed when the instructor answers it, or makes a later decision on the same
        subject.
        """
        log = self._log
        history = [e for e in log.history(student) if e.kind != "answer" or not log.is_withdrawn(e)]
        for item, last_decision in self._edits.get(student, []):
            subjects = {each.subject for choice in item.choices for each in choice.decisions}
            subjects.discard(("withdrawal", ""))
            later = [each for each in history if each.first_number > last_decision]
            if not any(each.subject in subjects for each in later):
                yield replace(item, student=student)

    def _about_a_name(
        self, name: str, student: str, error: AmbiguousName | None
    ) -> Iterator[ReviewItem]:
        """Yield a review item for decisions whose student name is ambiguous or unknown.

        For an unknown name, only marks and excusals need review. Days late, extensions and comments
        are kept until that student submits work.
        """
        kinds = ["mark", "excusal", *(["days", "extension", "comment"] if error else [])]
        decisions = [each for each in self._log.standing(name) if each.kind in kinds]
        key = token([each.id for each in decisions])
        if not decisions or self._is_answered(name, key):
            return
        near = None if error else nearest_name(name, self._facts.students)
        cause = error or f"there is no student {name!r}" + (f" (is it {near!r}?)" if near else "")
        reason = (
            f"adjustments.csv has a decision, but {cause}; correct the name there, or add the "
            "student to a roster."
        )
        choices = (
            Choice("withdraw", "drops the decision", (withdrawal(*decisions),)),
            answer(
                name, key, "wait", "saves the decision, to apply when the name matches one student"
            ),
        )
        yield ReviewItem("student", student, key, reason, choices)

    def _about_a_reused_name(self, student: str) -> Iterator[ReviewItem]:
        """Yield review items for decisions on a group whose name now refers to other students."""
        cases: dict[tuple[str, ...], list[Decision]] = defaultdict(list)
        for each in self._log.under_reused_names.get(student, []):
            if each.kind != "withdrawal" and self._log.stands(each):
                cases[each.student, *self._log.students_of(each)].append(each)
        for (name, *before), decisions in cases.items():
            now = self._facts.find(name)
            if self._is_answered(student, key := token(name, before, now)):
                continue
            reason = (
                f"Decisions were made for {name!r} when that name referred to {listed(before)}. "
                f"The name now refers to {listed(now)}."
            )
            answers = (Decision("answer", each, key, choice="keep") for each in [*before, *now])
            choices = (
                Choice("keep", f"keeps the decisions for {listed(before)}", tuple(answers)),
                Choice("withdraw", "drops the decisions", (withdrawal(*decisions),)),
            )
            yield ReviewItem("student", student, key, reason, choices)

    def _is_answered(self, name: str, key: str) -> bool:
        return any(each.subject == ("answer", key) for each in self._log.standing(name))
