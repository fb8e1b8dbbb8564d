"""Convert between the ledger's marks and the values that formgrader displays and edits."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from eigenlings.course.cell_names import task_id
from eigenlings.course.gradebook_rows import Entries, GradedCell, LastWritten, SubmissionRow
from eigenlings.grading.deciding import basis_for, checked, decide
from eigenlings.grading.markbook import Markbook
from eigenlings.marks.asking import renewed
from eigenlings.marks.decisions import BONUS, FINAL, WHOLE, Decision, token
from eigenlings.marks.final import FinalMark, final_mark
from eigenlings.marks.policy import rescaled
from eigenlings.marks.reviews import Choice, ReviewItem, answer, withdrawal
from eigenlings.marks.task_marks import mark_given_by, task_marks
from eigenlings.text.spreadsheets import number

_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Saved:
    """The grade or comment field that a marker has just saved in formgrader."""

    id: str = ""  # of the grade or the comment
    last_attempt: int = 0  # the student's newest attempt when the page was loaded
    by: str = ""
    # Formgrader always sends both the mark and the extra credit. A value that the marker did not
    # edit may be out of date.
    is_mark_unchanged: bool = False
    is_extra_credit_unchanged: bool = False


class StudentEntries:
    """Compares one student's mark in the ledger with their row in the gradebook."""

    def __init__(
        self, book: Markbook, cells: Sequence[GradedCell], label: str, row: SubmissionRow
    ) -> None:
        self._book, self._cells, self._label, self._row = book, cells, label, row
        self._record = book.record_of(label)
        self.mark: FinalMark = final_mark(self._record, book.policy)

    def to_write(self, timestamp: datetime | None) -> LastWritten:
        """Return what the gradebook should hold."""
        entries, missing = self._ledger_entries(), self._missing_answers()
        entries.timestamp = timestamp
        entries.open_cells |= {cell.name for cell in self._cells if cell.task in missing}
        # Set the penalty so that nbgrader's sum minus the penalty equals the final mark. The
        # penalty is negative if a bonus or a manual total raises the mark above that sum.
        if self.mark.points is not None:
            entries.penalties = self._penalties(entries, self.mark.points)
        flags = self._flags(missing)
        entries.flagged = {
            name
            for name in self._row.notebook_ids
            if _is_flagged(name, self._row, is_in_doubt=name in flags)
        }
        attempts, history = self._record.attempts, self._book.log.history(self._label)
        last_attempt = attempts[-1].number if attempts else 0
        last_decision = history[-1].number if history else 0
        return LastWritten(self._row.id, entries, flags, last_attempt, last_decision)

    def _ledger_entries(self) -> Entries:
        """Return the ledger's values for the fields that a marker can edit in formgrader."""
        record, policy = self._record, self._book.policy
        entries = Entries(comments=self._comments_by_cell(), extra_credit=self._extra_credit())
        unmarked = replace(record, decisions=[d for d in record.decisions if d.kind != "mark"])
        automatic = task_marks(unmarked, policy)[0]
        is_open = self.mark.status in ("needs_review", "pending")
        for cell in (cell for cell in self._cells if cell.task in policy.scheme):
            most = policy.scheme[cell.task]
            if (points := automatic[cell.task].points) is not None:
                entries.automatic[cell.name] = rescaled(points, most, cell.points)
            if by_hand := record.decided("mark", cell.task):
                points = mark_given_by(by_hand, policy).points or 0
                entries.marks[cell.name] = rescaled(points, most, cell.points)
            if is_open and self.mark.tasks[cell.task].points is None:
                entries.open_cells.add(cell.name)
        if extension := record.decided("extension", WHOLE):
            entries.extension = _DAY * (extension.value or 0)
        return entries

    def _comments_by_cell(self) -> dict[str, str]:
        texts = {name: _reasons(self._remarks_on(task_id(name))) for name in self._row.comment_ids}
        return {name: text for name, text in texts.items() if text}

    def _extra_credit(self) -> dict[str, float]:
        """Return the student's bonus as extra credit, by cell.

        The bonus stays in the cells where it was typed if those still add up to it. Otherwise all
        of it goes in the first cell.
        """
        if not (bonus := self._record.decided("mark", BONUS)) or not bonus.value:
            return {}
        points = rescaled(bonus.value, bonus.out_of, self._book.policy.max_points)
        for boxes in (self._row.entries.extra_credit, self._row.written.entries.extra_credit):
            if round(sum(boxes.values()), 4) == points:
                return dict(boxes)
        return {self._cells[0].name: points}

    def _remarks_on(self, task: str) -> list[Decision]:
        """Return a task's manual marks and comments that have text to show in its comment field."""
        comments = [d for d in self.mark.decisions if d.kind == "comment" and d.task == task]
        return [each for each in [*self._by_hand(task), *comments] if each.reason]

    def _by_hand(self, task: str) -> Sequence[Decision]:
        return self.mark.tasks[task].by_hand if task in self.mark.tasks else ()

    def _missing_answers(self) -> set[str]:
        """Return the questions that score 0 points because their answer cell is missing."""
        attempt, tasks = self._record.attempt, self.mark.tasks
        blank = [id for id in attempt.reading.blank if id in tasks] if attempt else []
        unmarked = [id for id in blank if not tasks[id].by_hand]
        if not (attempt and unmarked) or self._record.decided("total"):
            return set()
        submission = self._book.ledger.work.submission(attempt)
        answers = submission.written if submission else {}
        return {id for id in unmarked if id in answers and not answers[id].found}

    def _flags(self, missing: set[str]) -> dict[str, bool]:
        """Return the notebooks that need review.

        Each notebook's value says whether a marker had flagged it before the kit did.
        """
        reviews, row = self.mark.reviews, self._row
        tasks = missing.union(*(item.tasks for item in reviews))
        is_about_all = any(not item.tasks for item in reviews)
        notebooks = {cell.notebook for cell in self._cells if is_about_all or cell.task in tasks}
        return {
            name: row.written.flags.get(name, name in row.entries.flagged) for name in notebooks
        }

    def _penalties(self, entries: Entries, points: float) -> dict[str, float]:
        """Divide the difference between the cells' sum and the final mark among the notebooks."""
        earned = sum(map(entries.score, self._cells))
        weight = entries.score if earned > points else lambda cell: cell.points
        whole, so_far, penalties = sum(map(weight, self._cells)) or 1, 0.0, dict[str, float]()
        for name in sorted(self._row.notebook_ids):
            so_far += sum(weight(cell) for cell in self._cells if cell.notebook == name)
            # Round running totals, so that the rounded parts add up to the whole.
            penalties[name] = round((earned - points) * so_far / whole - sum(penalties.values()), 4)
        return {name: penalty for name, penalty in penalties.items() if penalty}

    def take_edits(self, saved: Saved) -> None:
        """Store a decision for each gradebook entry that a marker has changed."""
        self._decide(self._marks(self._ledger_entries(), saved), saved)
        shown = self._ledger_entries()
        others = [
            *self._bonus(shown, saved),
            *self._comments(shown, saved),
            *self._extension(shown),
        ]
        self._decide(others, saved)
        self._ask_about_a_penalty()

    def _decide(self, decisions: Iterable[Decision], saved: Saved) -> None:
        book, row = self._book, self._row
        seen, ready = saved.last_attempt or row.written.last_attempt, []
        for decision in decisions:
            # If the kit was killed before it wrote the gradebook, it finds the same edit again.
            said = (decision.subject, decision.value, decision.ends)
            source = token(row.id, row.written.last_decision, said)
            if book.log.taken_from(source) and not saved.id:
                continue
            try:
                basis = decision.basis or basis_for(book, decision, seen)
                ready.append(replace(checked(book, decision), source=source, basis=basis))
            except ValueError as error:
                self._ask(source, f"nbgrader's gradebook had a value that cannot be used: {error}.")
        if ready:
            decide(book, ready, saved.by)
            self._record = book.record_of(self._label)
            self.mark = final_mark(self._record, book.policy)

    @property
    def _team(self) -> str:
        """Return the student's group, or the student's label if there is no group.

        Marks and comments apply to every member of a group.
        """
        group = self._book.students[self._label].group
        return group if group and self._label in self._book.facts.find(group) else self._label

    def _marks(self, shown: Entries, saved: Saved) -> Iterator[Decision]:
        old, new = self._row.written.entries, self._row.entries
        for cell in self._cells:
            name, typed = cell.name, new.marks.get(cell.name)
            is_saved = self._row.grade_ids.get(name) == saved.id
            is_resolved = typed is not None and name in old.open_cells - new.open_cells
            is_outdated = is_saved and saved.is_mark_unchanged and typed != shown.marks.get(name)
            if is_outdated or not (is_saved or is_resolved or typed != old.marks.get(name)):
                continue
            marks = [d for d in self._record.decisions if d.subject == ("mark", cell.task)]
            if typed is None:
                yield from [withdrawal(*marks)] if marks else []
            elif typed != shown.marks.get(name) or name in shown.open_cells:
                points, reason = min(typed, cell.points), _reasons(self._by_hand(cell.task))
                yield Decision("mark", self._team, cell.task, points, cell.points, reason)

    def _bonus(self, shown: Entries, saved: Saved) -> Iterator[Decision]:
        """Yield the new bonus, if any: all extra credit, plus points above a cell's maximum."""
        old, new = self._row.written.entries, self._row.entries
        excess = sum(max(new.marks.get(cell.name, 0) - cell.points, 0) for cell in self._cells)
        if box := next((name for name, id in self._row.grade_ids.items() if id == saved.id), None):
            typed = {} if saved.is_extra_credit_unchanged else {box: new.extra_credit.get(box, 0)}
            extra = shown.extra_credit | typed
        elif excess or new.extra_credit != old.extra_credit:
            extra = new.extra_credit
        else:
            return
        total, bonus = round(sum(extra.values()) + excess, 4), self._record.decided("mark", BONUS)
        if total != round(sum(shown.extra_credit.values()), 4):
            given = Decision("mark", self._team, BONUS, total, reason=bonus.reason if bonus else "")
            yield withdrawal(bonus) if bonus and not total else given

    def _comments(self, shown: Entries, saved: Saved) -> Iterator[Decision]:
        old, new = self._row.written.entries, self._row.entries
        for name, id in self._row.comment_ids.items():
            text = new.comments.get(name)
            is_touched = id == saved.id or text != old.comments.get(name)
            if is_touched and text != shown.comments.get(name):
                for each in self._remarks_on(task_id(name)):
                    is_mark = each.kind == "mark"
                    yield replace(renewed(each), reason="") if is_mark else withdrawal(each)
                if text:
                    yield Decision("comment", self._team, task_id(name), reason=text)

    def _extension(self, shown: Entries) -> Iterator[Decision]:
        extension = self._row.entries.extension
        if extension not in (self._row.written.entries.extension, shown.extension):
            standing = self._record.decided("extension", WHOLE)
            given = Decision("extension", self._label, value=extension / _DAY)
            yield withdrawal(standing) if standing and not extension else given

    def _ask_about_a_penalty(self) -> None:
        """Open a review item if the gradebook has a penalty that the kit did not write."""
        entries = self._row.entries
        if entries.penalties and entries.penalties != self._row.written.entries.penalties:
            points = max(entries.total(self._cells), 0)
            bonus = self._record.decided("mark", BONUS)
            rest = max(points - (bonus.value or 0), 0) if bonus else points
            use = Decision("mark", self._label, FINAL, rest)
            penalty = number(sum(entries.penalties.values()))
            self._ask(
                token(self._row.id, self._row.written.last_decision, entries.penalties),
                f"nbgrader's gradebook had a late penalty of {penalty} that the kit did not write.",
                Choice("use", f"makes {number(rest)} the mark, before any bonus", (use,)),
            )

    def _ask(self, key: str, reason: str, *choices: Choice) -> None:
        ignore = answer(self._label, key, "ignore", "leaves the mark as it is")
        item = ReviewItem("sheet", self._label, key, reason, (*choices, ignore))
        self._book.ledger.add_edits([item])


def _reasons(decisions: Iterable[Decision]) -> str:
    return "\n".join(dict.fromkeys(each.reason for each in decisions if each.reason))


def _is_flagged(notebook: str, row: SubmissionRow, is_in_doubt: bool) -> bool:
    """Return whether to flag a notebook. A marker's change to the flag is preserved."""
    is_flagged, was_raised = notebook in row.entries.flagged, notebook in row.written.flags
    if is_in_doubt:
        return is_flagged or not was_raised
    return is_flagged and row.written.flags.get(notebook, True)
