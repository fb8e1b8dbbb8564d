"""Import the marks that instructors typed into the output sheets of release 0.1.

That release had no other place for manual marks. Each run renamed an edited sheet, for example to
grades.edited-1.csv, and wrote the automatic marks again. A number in a renamed file may therefore
be an earlier automatic mark.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from eigenlings.grading.deciding import checked, decide
from eigenlings.grading.markbook import Markbook
from eigenlings.marks.decisions import FINAL, Decision, token
from eigenlings.marks.results import Result
from eigenlings.marks.reviews import Choice, ReviewItem, answer
from eigenlings.migration.old_folder import BY, SHEET_DIGESTS, OldFolder, as_utf_8, grades_in
from eigenlings.platforms import Gradebook, read_gradebook
from eigenlings.text.names import Names
from eigenlings.text.printable import listed
from eigenlings.text.spreadsheets import number, parse_number

_SHEETS = ("grades", "canvas", "moodle")
_ROUNDING = 0.00501  # spreadsheets may save two decimals


@dataclass(frozen=True)
class _Typed:
    mark: Decision
    file: Path
    is_certain: bool


class TypedMarks:
    def __init__(self, old: OldFolder, book: Markbook) -> None:
        self._old, self._book = old, book
        record = old.path / SHEET_DIGESTS
        self._digests = set(record.read_bytes().split()) if record.exists() else set()
        sheets = sum((old.path / f"{stem}.csv").exists() for stem in _SHEETS)
        has_kept_one = any(old.path.glob("*.edited-*.csv"))
        self._was_regraded = len(self._digests) > sheets if self._digests else has_kept_one
        self._earlier_totals: dict[str, list[float]] = defaultdict(list)  # automatic ones

    def store(self) -> set[str]:
        """Store each typed mark as a decision, or as a review item if it is uncertain.

        Return the students who have such a mark.
        """
        found = [typed for stem in _SHEETS for typed in self._in_sheets(stem)]
        # Use the last version of each sheet. Different sheets have no known order, so they must
        # agree.
        by_subject: dict[object, dict[str, _Typed]] = defaultdict(dict)
        for typed in found:
            by_subject[typed.mark.student, typed.mark.task][typed.file.name.split(".")[0]] = typed
        for last in by_subject.values():
            marks = list(last.values())
            shares = {round((e.mark.value or 0) / (e.mark.out_of or 1), 3) for e in marks}
            if len(shares) == 1 and any(each.is_certain for each in marks):
                decide(self._book, [marks[0].mark], BY)
            else:
                self._book.ledger.add_edits(map(_question_about, marks))
        if self._earlier_totals:
            self._old.remarks.append(
                "Not taken from grades.edited-N.csv, as they look like earlier automatic marks: "
                f"the rows of {listed(sorted(self._earlier_totals), 20)}."
            )
        return {typed.mark.student for typed in found}

    def _in_sheets(self, stem: str) -> Iterator[_Typed]:
        kept = self._old.path.glob(f"{stem}.edited-*.csv")
        files = sorted(kept, key=lambda path: (len(path.name), path.name))
        now = self._old.path / f"{stem}.csv"
        # Even an unedited worksheet holds the marks that instructors gave in Moodle.
        if now.exists() and (stem == "moodle" or not self._is_as_written(now)):
            files.append(now)
        for file in files:
            try:
                yield from self._in_grades(file) if stem == "grades" else self._in_gradebook(file)
            except ValueError as error:
                self._old.remarks.append(f"Look for marks in {file.name} yourself: {error}.")

    def _is_as_written(self, file: Path) -> bool:
        return hashlib.sha256(file.read_bytes()).hexdigest().encode() in self._digests

    def _in_grades(self, file: Path) -> Iterator[_Typed]:
        students = Names(self._old.results)
        for name, cells in grades_in(file).items():
            student = students.get(name)
            if student and (result := self._old.results[student]):
                try:
                    yield from self._in_row(file, student, result, cells)
                except ValueError as error:
                    self._ask_about_a_cell(file, student, error)
            elif name and cells.get("points"):
                self._old.remarks.append(f"{file.name} has a mark for {name}, who has no result.")

    def _in_row(
        self, file: Path, student: str, result: Result, cells: dict[str, str]
    ) -> list[_Typed]:
        own = {task.id: task.points for task in result.tasks if result.status == "graded"}
        tasks = {id: parse_number(cells[id]) for id in self._book.policy.scheme if id in cells}
        typed = {id: value for id, value in tasks.items() if _differs(value, own.get(id))}
        total = parse_number(cells.get("points", ""))
        has_total = _differs(total, result.points)
        is_sum = None not in tasks.values() and not _differs(
            total, sum(filter(None, tasks.values()))
        )
        is_older = ".edited-" in file.name and self._was_regraded and result.points is not None
        if is_older and typed and has_total and is_sum:
            self._earlier_totals[student].append(total or 0)
            return []
        was_blank = all(value is None for value in tasks.values())
        is_certain = not (is_older and (was_blank or (typed and has_total)))
        # A total that is just the sum of the tasks needs no decision.
        if has_total and not (typed and is_sum):
            typed[FINAL] = total
        marks = [Decision("mark", student, id, value) for id, value in typed.items()]
        return [_Typed(checked(self._book, mark), file, is_certain) for mark in marks]

    def _in_gradebook(self, file: Path) -> Iterator[_Typed]:
        sheet = read_gradebook(as_utf_8(file), self._book.facts.titles)
        owners = self._book.facts.owners_of_rows(sheet.platform)
        for id, row in sheet.rows.items():
            if row.mark is None:
                continue
            if not (student := owners.get(id)):
                self._old.remarks.append(
                    f"{file.name} has a mark for {row.name or id}, who matches no student here. "
                    "The mark was not imported."
                )
                continue
            own = self._own_marks(sheet, student)
            # Record the mark as exported, so that a later upload may replace it, whoever gave it.
            self._book.ledger.outputs.add_exports(sheet.platform, {id: row.mark})
            if all(_differs(row.mark, each) for each in own):
                most = self._book.policy.max_points
                points = _as_points(sheet, row.mark, most)
                is_certain = not (own and self._was_regraded and file.name != "canvas.csv")
                try:
                    mark = checked(self._book, Decision("mark", student, FINAL, points))
                    yield _Typed(mark, file, is_certain)
                except ValueError as error:
                    self._ask_about_a_cell(file, student, error)

    def _own_marks(self, sheet: Gradebook, student: str) -> list[float]:
        """Return the marks that 0.1 is known to have given this student."""
        names = self._book.students[student].submitters
        results = [result for name in names if (result := self._old.results.get(name))]
        curriculum = self._book.assignment.curriculum
        core = sum(task.points for task in curriculum.tasks_in(curriculum.core))
        marks = []
        for result in results:
            if result.points is not None:
                totals = [result.points, *self._earlier_totals.get(result.student, [])]
                marks += [sheet.scaled(points, result.max_points) for points in totals]
                # By default, 0.1 graded all the core modules.
                marks += [sheet.scaled(result.points, core)] if self._was_regraded else []
        return marks

    def _ask_about_a_cell(self, file: Path, student: str, error: ValueError) -> None:
        key = token(file.name, student)
        reason = f"A mark in {file.name} cannot be used ({error}); put it in adjustments.csv."
        ignore = answer(student, key, "ignore", "leaves the mark unchanged")
        self._book.ledger.add_edits([ReviewItem("sheet", student, key, reason, (ignore,))])


def _differs(typed: float | None, own: float | None) -> bool:
    return typed is not None and (own is None or abs(typed - own) >= _ROUNDING)


def _question_about(typed: _Typed) -> ReviewItem:
    mark, key = typed.mark, token(typed.file.name, typed.mark.student, typed.mark.task)
    what = "as the total" if mark.task == FINAL else f"for {mark.task}"
    reason = (
        f"{typed.file.name} has {number(mark.value)} {what}, which may be a mark by hand or may "
        "be out of date."
    )
    choices = (
        Choice("use", "counts it as a mark by hand", (mark,)),
        answer(mark.student, key, "ignore", "leaves the mark unchanged"),
    )
    return ReviewItem("sheet", mark.student, key, reason, choices)


def _as_points(sheet: Gradebook, mark: float, out_of: float) -> float:
    """Convert a platform's mark to points, with as few decimals as possible.

    For example, 84.21% of 19 points gives 16.
    """
    if sheet.maximum is None:
        return mark
    choices = [round(mark / sheet.maximum * out_of, digits) for digits in range(5)]
    return next((each for each in choices if sheet.scaled(each, out_of) == mark), choices[-1])
