"""Turn the rows of adjustments.csv into decisions, and show the decisions in that file."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from eigenlings.errors import UsageError
from eigenlings.grading.adjustments_file import (
    COLUMNS,
    FILE_NAME,
    KEEP,
    KINDS_SHOWN,
    WITHDRAW,
    AdjustmentRow,
    AdjustmentsFile,
    cells_of,
    parse_adjustments,
)
from eigenlings.grading.deciding import basis_for, decide
from eigenlings.grading.markbook import BAD_ROWS, LAST_UPDATE, LastUpdate, Markbook
from eigenlings.grading.row_decisions import RowReader
from eigenlings.ledger import is_decision_id
from eigenlings.ledger.output_files import OutputFiles
from eigenlings.marks.asking import renewed
from eigenlings.marks.decisions import Decision, token
from eigenlings.marks.policy import scope_of
from eigenlings.marks.reviews import Choice, ReviewItem, answer, withdrawal
from eigenlings.students import AmbiguousName
from eigenlings.text.spreadsheets import number, read_bytes

_CONTENT = [column for column in COLUMNS if column not in ("id", "action")]


def read_adjustments(folder: Path) -> AdjustmentsFile:
    """Read the file in an output folder. Raises UsageError if it cannot be read as a whole."""
    path = folder / FILE_NAME
    try:
        return parse_adjustments(read_bytes(path)) if path.exists() else AdjustmentsFile()
    except ValueError as error:
        raise UsageError(
            f"cannot read {path}: {error}. No sheet was changed; fix that, and run this again"
        ) from None


class Adjustments:
    """Reads and rewrites adjustments.csv. Call `take` and then `write`, with the folder locked."""

    def __init__(self, book: Markbook, files: OutputFiles) -> None:
        self._book, self._files, self._log = book, files, book.log
        self._reader = RowReader(book)
        self._last = book.ledger.recall(LAST_UPDATE, LastUpdate) or LastUpdate(0, {})
        files.edited(FILE_NAME)  # so that a save during this run is not overwritten
        self._file = read_adjustments(book.path)
        self._unread: list[AdjustmentRow] = []
        self._bad_rows: list[ReviewItem] = []
        self.remarks: list[str] = []

    def take(self) -> None:
        """Turn each new or changed row into a decision, or a review item if it is unclear."""
        ledger = self._book.ledger
        with ledger.transaction():
            self._book.catch_up()
            self._take_rows(FILE_NAME, self._file.rows)
            for name, copy in self._copies():
                self._take_rows(name, copy.rows)
            if self._bad_rows or ledger.recall(BAD_ROWS, list[ReviewItem]):
                ledger.remember(BAD_ROWS, self._bad_rows)
        self._book.read_notes()

    def write(self) -> None:
        """Write a row for each decision, and keep the rows that could not be read."""
        policy, rows = self._book.policy, []
        own_cells = self._own_cells_by_decision()
        for decision in (each for each in self._log.current() if each.kind in KINDS_SHOWN):
            cells = cells_of(decision, policy, not self._log.stands(decision))
            keys = [decision.id, decision.source, *decision.ends]
            own = next((own_cells[key] for key in keys if key in own_cells), {})
            rows.append(AdjustmentRow(cells, own))
        self._book.ledger.outputs.add_sheet(FILE_NAME, {row["id"]: dict(row.cells) for row in rows})
        rows += self._unread
        kept = [row.own_cells for row in rows if row.own_cells]
        would_lose = any(row.own_cells and row.own_cells not in kept for row in self._file.rows)
        self._files.write(FILE_NAME, self._file.with_rows(rows), keep=would_lose)

    def _own_cells_by_decision(self) -> dict[str, Mapping[str, str]]:
        return {
            key: row.own_cells
            for row in self._file.rows
            for key in (row.id, row.source)
            if key and row.own_cells
        }

    def _copies(self) -> Iterator[tuple[str, AdjustmentsFile]]:
        """Yield the name and content of each copy of adjustments.csv in the output folder.

        A file sync tool can create such a copy, as in "adjustments (conflicted copy).csv".
        """
        for path in sorted(self._book.path.glob("[aA]djustments?*.csv")):
            if ".edited-" not in path.name:
                self.remarks.append(
                    f"{path.name} looks like a copy of {FILE_NAME}. Each new row in it is a "
                    "review item. Delete the copy when they are answered."
                )
                try:
                    yield path.name, parse_adjustments(read_bytes(path))
                except ValueError as error:
                    self.remarks.append(f"{path.name} cannot be read: {error}.")

    def _take_rows(self, name: str, rows: Sequence[AdjustmentRow]) -> None:
        in_file = {row.source for row in rows} | {row.id for row in rows}
        ids = [self._log.by_id[id] for id in in_file if id in self._log.by_id]
        newest = max((decision.number for decision in ids), default=0)
        untouched = {row.id for row in rows if self._is_as_written(row)}
        for row in rows:
            taken = self._log.taken_from(row.source)
            last = taken[-1] if taken else None
            # When the kit wrote this version of the file, it gave this row an id. If the row now
            # appears without an id, the instructor has typed it again.
            is_typed_again = last is not None and not row["id"] and newest >= last.number
            if last and not is_typed_again and self._is_settled(last, in_file):
                continue
            try:
                decisions, doubt = self._read(row, untouched)
            except ValueError as error:
                self._note_a_bad_row(name, row, error)
                continue
            if name != FILE_NAME:
                doubt = f"is not in {FILE_NAME}"
            elif last and not is_typed_again:
                doubt = "was applied before, and has since been replaced or withdrawn"
            if decisions := [replace(each, source=row.source) for each in decisions]:
                key = token(row.source, last and last.id)
                self._decide_or_ask(name, row, key, decisions, doubt)

    def _decide_or_ask(
        self, name: str, row: AdjustmentRow, key: str, decisions: Sequence[Decision], doubt: str
    ) -> None:
        """Store a row's decisions, or open a review item about the row.

        The item is opened if `doubt` gives a reason, or if it is unclear what the points are out
        of.
        """
        if doubt:
            choices = [Choice("use", "applies the row", tuple(decisions))]
        elif choices := self._choices_of_scale(row, decisions):
            doubt = "has no out_of, and the points have changed since the last run"
        else:
            decide(self._book, map(self._on_what_was_seen, decisions))
            return
        student = decisions[0].student
        choices.append(Choice("ignore", "leaves the mark as it is"))
        answers = (answer(student, key, e.word, e.effect, *e.decisions) for e in choices)
        said = ", ".join(row[column] for column in (*COLUMNS[:5], "action") if row[column])
        reason = f"A row in {name} ({said[:200]}) {doubt}."
        self._book.ledger.add_edits([ReviewItem("row", student, key, reason, tuple(answers))])

    def _is_settled(self, taken: Decision, in_file: set[str]) -> bool:
        """Return whether a row that was applied before, as the decision `taken`, can be skipped.

        The row cannot be skipped if a later decision replaced or withdrew `taken` and is missing
        from the file. The file may then be an outdated copy.
        """
        successor = self._log.successor(taken)
        return bool(taken.ends) or not successor or bool({successor.id, successor.source} & in_file)

    def _read(self, row: AdjustmentRow, untouched: set[str]) -> tuple[list[Decision], str]:
        """Return the decisions that a row states, and a reason to ask for confirmation (or "")."""
        old, action = self._log.by_id.get(row.id), _action_of(row)
        if not old:
            return [] if action == WITHDRAW else self._reader.decisions_in(row), ""
        is_current = self._log.stands(old) or self._log.is_withdrawn(old)
        if action == WITHDRAW and self._log.stands(old):
            return [withdrawal(old)], ""
        if self._is_as_written(row):
            if action and not is_current and not self._log.taken_from(row.source):
                self._remark_on_a_late_action(row)
            return [renewed(old)] if action == KEEP and is_current else [], ""
        is_copy = row.id in untouched  # the file also has the row that it was copied from
        decisions = self._reader.changes_to(old, row, self._versions[row.id], is_copy)
        if action == WITHDRAW and all(each.basis for each in decisions):  # it was only reworded
            return [], ""
        if action == KEEP:
            decisions = [replace(each, basis=None) for each in decisions]
        is_meant = self._log.stands(old) or (is_current and action != WITHDRAW) or is_copy
        return decisions, "" if is_meant else "changes a decision that was replaced or withdrawn"

    def _remark_on_a_late_action(self, row: AdjustmentRow) -> None:
        versions = self._versions[row.id]
        if all(version["action"] != row["action"].casefold() for version in versions):
            self.remarks.append(
                f"{FILE_NAME}, line {row.line}: `{row['action']}` had no effect, because a later "
                "decision had already replaced that row."
            )

    @functools.cached_property
    def _versions(self) -> dict[str, list[dict[str, str]]]:
        """Return every version of each row that the kit has written, by id."""
        versions: dict[str, list[dict[str, str]]] = defaultdict(list)
        for changes in self._book.ledger.outputs.sheet_versions(FILE_NAME):
            for id, cells in changes.items():
                versions[id] += [cells] if cells else []
        return versions

    def _is_as_written(self, row: AdjustmentRow) -> bool:
        return row.is_among(self._versions.get(row.id, []), *_CONTENT)

    def _on_what_was_seen(self, decision: Decision) -> Decision:
        """Link a decision to the attempt that the previous run's outputs showed.

        The instructor edited the file after seeing those outputs, so the decision is not about work
        that arrived later.
        """
        if decision.basis or decision.kind == "days":  # days late are often entered in advance
            return decision
        basis, before = basis_for(self._book, decision, self._last.last_attempt), self._last.scheme
        # A total covers the previous run's tasks, unless its out_of equals the new maximum.
        today = self._book.policy.max_points
        is_for_new_tasks = decision.out_of == today != round(sum(before.values()), 4)
        if decision.is_total and before and not is_for_new_tasks:
            basis = replace(basis, scope=scope_of(before))
        return replace(decision, basis=basis)

    def _choices_of_scale(self, row: AdjustmentRow, decisions: Sequence[Decision]) -> list[Choice]:
        """Return two choices for an ambiguous mark: out of the new maximum, or out of the old one.

        A mark is ambiguous if its row has no out_of and the maximum has changed since the last run.
        For any other row, return an empty list.
        """
        mark = next((each for each in decisions if each.kind == "mark"), None)
        if not mark or row["out_of"] or not mark.value or not self._last.scheme:
            return []
        whole = round(sum(self._last.scheme.values()), 4)
        before = self._last.scheme.get(mark.task) if mark.is_for_a_task else whole
        if not before or not mark.out_of or before == mark.out_of or mark.value > before:
            return []
        return [
            Choice(
                word,
                f"treats the mark as out of {number(most)}",
                tuple(replace(each, out_of=most) if each is mark else each for each in decisions),
            )
            for word, most in [("new-points", mark.out_of), ("old-points", before)]
        ]

    def _note_a_bad_row(self, name: str, row: AdjustmentRow, error: ValueError) -> None:
        if name != FILE_NAME:
            self.remarks.append(f"{name}, line {row.line}, cannot be read: {error}.")
            return
        self._unread.append(row)
        old = self._log.by_id.get(row.id)
        students = [row["student"] or (old.student if old else "(nobody)")]
        if isinstance(error, AmbiguousName):
            students = error.candidates
        said = ", ".join(row[column] for column in COLUMNS[:4] if row[column])
        reason = f"A row in {FILE_NAME} ({said[:200]}) cannot be used: {error}; fix or delete it."
        for student in students:
            ignore = answer(student, row.source, "ignore", "ignores the row")
            self._bad_rows.append(ReviewItem("bad-row", student, row.source, reason, (ignore,)))


def _action_of(row: AdjustmentRow) -> str:
    """Return a row's action. Raises ValueError if the action or the id is not valid."""
    id, action = row.id, row["action"].casefold()
    if id and not is_decision_id(id):
        raise ValueError(
            f"{row['id'][:40]!r} is not an id (leave that cell empty, and put double quotes "
            "around a cell that holds a comma)"
        )
    if action not in ("", WITHDRAW, KEEP):
        raise ValueError(f"its action is {row['action'][:40]!r}, not {WITHDRAW} or {KEEP}")
    if action == WITHDRAW and not id:
        raise ValueError(f"it has no id, so there is nothing to {WITHDRAW}")
    return action
