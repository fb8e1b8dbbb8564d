"""Convert the rows of 0.2's adjustments.csv into decisions, each tied to the work it was for."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from eigenlings.errors import UsageError
from eigenlings.grading.adjustments_file import (
    FILE_NAME,
    AdjustmentRow,
    AdjustmentsFile,
    parse_adjustments,
)
from eigenlings.grading.deciding import basis_for, checked, decide
from eigenlings.grading.markbook import Markbook
from eigenlings.marks.decisions import FINAL, WHOLE, Basis, Decision, token
from eigenlings.marks.results import Result
from eigenlings.marks.reviews import Choice, ReviewItem, answer
from eigenlings.migration.old_folder import BY, OldFolder, OldHandIn, as_utf_8
from eigenlings.migration.old_markers import OldMarkers
from eigenlings.text.names import Names
from eigenlings.text.spreadsheets import number, parse_number

_UNCLAIMED = "Found in the gradebook"  # with this reason, a mark was waiting for the instructor


@dataclass(frozen=True)
class OldRow:
    student: str
    task: str
    points: float | None
    days: float | None
    reason: str

    @property
    def key(self) -> str:
        """Return the key by which 0.2 identified a row."""
        return json.dumps([self.student, self.task, self.points, self.days, self.reason.split()])


class OldAdjustments:
    """Converts the rows of 0.2's adjustments.csv into decisions.

    A row that was invalid in 0.2 is skipped here. It is read later like any new row of the file.
    """

    def __init__(self, old: OldFolder, book: Markbook) -> None:
        self._old, self._book = old, book
        self._students = Names(old.results)
        curriculum = book.assignment.curriculum
        questions = [f"{module}.written" for module in curriculum.modules]
        tasks = [task.id for task in curriculum.tasks_in(curriculum.modules)]
        self._tasks = Names([*tasks, *questions, WHOLE])
        file = self._read()
        self._read_rows = [self._old_row(row) for row in file.rows]
        self._sources = [row.source for row in file.rows]
        self._seen_work = old.recall("adjusted-work", dict[str, str]) or {}

    def store(self, markers: OldMarkers) -> None:
        for key, row, source in self._keyed():
            if row.reason == _UNCLAIMED and row.points is not None and row.task == WHOLE:
                self._ask_whose_mark_it_is(row, source)
                continue
            seen = self._seen_work.get(key)
            is_outdated = seen is not None and seen != self._digest_of(row)
            decisions = [replace(each, source=source) for each in _decisions_in(row)]
            if is_outdated:
                decisions = [self._on_earlier_work(each) for each in decisions]
            elif marker := markers.only_marker_of(decisions[0]):
                decisions = [self._by_a_marker(decisions[0], marker)]
            decide(self._book, decisions, BY)

    def changed_since_the_last_run(self) -> list[OldRow]:
        """Return the rows that were added or deleted since the last run of 0.2.

        If the folder has no record of that run, every row counts as added.
        """
        now = {key: row for key, row, _ in self._keyed()}
        changed = [row for key, row in now.items() if key not in self._seen_work]
        for key in self._seen_work.keys() - now.keys():
            student, task, points, days, _ = json.loads(key.rpartition(" ")[0])
            changed.append(OldRow(student, task, points, days, ""))
        return changed

    def _read(self) -> AdjustmentsFile:
        path = self._old.path / FILE_NAME
        try:
            return parse_adjustments(as_utf_8(path)) if path.exists() else AdjustmentsFile()
        except ValueError as error:
            raise UsageError(
                f"cannot read {path}: {error}. Nothing was changed; fix that, and run this again"
            ) from None

    def _old_row(self, row: AdjustmentRow) -> OldRow | None:
        student, task = self._students.get(row["student"]), self._tasks.get(row["task"])
        if student is None or task is None or row.surplus or row["action"] or row["out_of"]:
            return None
        try:
            points, days = parse_number(row["points"]), parse_number(row["days_late"])
            found = OldRow(student, task, points, days, row["reason"])
            for decision in _decisions_in(found):
                checked(self._book, decision)
        except ValueError:
            return None
        is_empty = points is None and days is None and not found.reason
        return None if is_empty or (task != WHOLE and days is not None) else found

    def _keyed(self) -> Iterator[tuple[str, OldRow, str]]:
        times: Counter[str] = Counter()
        for row, source in zip(self._read_rows, self._sources, strict=True):
            if row:
                times[row.key] += 1
                yield f"{row.key} {times[row.key]}", row, source

    def _on_earlier_work(self, decision: Decision) -> Decision:
        if decision.kind == "comment":  # 0.2 showed a comment even after the work changed
            return decision
        scope = basis_for(self._book, decision).scope
        return replace(decision, basis=Basis(token("earlier work"), scope=scope))

    def _by_a_marker(self, mark: Decision, marker: str) -> Decision:
        """Attribute a mark to a marker, so that their later file can replace it."""
        standing = map(self._book.log.standing, self._book.facts.find(mark.student))
        earlier = {each.id for own in standing for each in own if each.subject == mark.subject}
        return replace(mark, offline=True, by=marker, ends=tuple(sorted(earlier)))

    def _ask_whose_mark_it_is(self, row: OldRow, source: str) -> None:
        # Record the row as imported, so that it is ignored if an old copy of the file is saved
        # again.
        seen = Decision("answer", row.student, token("seen", source), source=source)
        decide(self._book, [seen], BY)
        most = self._book.policy.max_points
        adopted = Decision("mark", row.student, FINAL, row.points, most)
        choices = (
            Choice("adopt", "makes that the final mark", (adopted,)),
            answer(row.student, source, "replace", "lets the kit's mark replace it"),
        )
        reason = (
            f"The gradebook had {number(row.points)} of {number(most)} points. The kit did not "
            "export that mark from this folder."
        )
        item = ReviewItem("gradebook", row.student, source, reason, choices)
        self._book.ledger.add_edits([item])

    def _digest_of(self, row: OldRow) -> str | None:
        """Return 0.2's digest of the part of the stored work that a row is about."""
        hand_in, result = self._old.hand_in(row.student), self._old.results[row.student]
        return _digest_of(row, hand_in, result, self._book.assignment.curriculum.modules)


def _decisions_in(row: OldRow) -> list[Decision]:
    base = Decision("comment", row.student, row.task, reason=row.reason)
    decisions = [] if row.points is None else [replace(base, kind="mark", value=row.points)]
    if row.days is not None:
        reason = "" if decisions else row.reason
        decisions.append(replace(base, kind="days", value=row.days, reason=reason))
    return decisions or [base]


def _digest_of(
    row: OldRow, hand_in: OldHandIn, result: Result | None, modules: list[str]
) -> str | None:
    submission, module = hand_in.submission, row.task.partition(".")[0]
    if submission and row.task == f"{module}.written":
        written = submission.written.get(row.task)
        return written.digest if written and not written.doubt else submission.digest
    if not submission or submission.digest == hand_in.inherited:
        if not result:
            return None
        tasks = [task for task in result.tasks if task.status != "missing"]
        passed = [t.status == "passed" and t.id for t in tasks if row.task in (WHOLE, t.id)]
        return _digest([result.status, passed])
    if not row.task or submission.review_reason:
        return submission.digest
    sources = submission.sources.items()
    texts = [source.text for name, source in sources if name == module or name not in modules]
    return _digest([text.splitlines() for text in sorted(texts)])


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:32]
