"""Record which rows of the markers' files 0.2 had already processed.

The remaining rows are imported later, in the normal way.
"""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from eigenlings.grading.deciding import decide
from eigenlings.grading.markbook import Markbook
from eigenlings.marks.attempts import is_about
from eigenlings.marks.decisions import Decision, token
from eigenlings.migration.old_folder import BY, OldFolder
from eigenlings.text.printable import listed
from eigenlings.text.spreadsheets import number
from eigenlings.written.marks_files import markers_files, read_marks_file


@dataclass(frozen=True)
class _Opinion:
    points: float | None
    comment: str
    marker: str
    made: str

    @property
    def source(self) -> str:
        return f"{self.made} {token(self.points, self.comment)}"


@dataclass(frozen=True)
class _MarksOfAnAnswer:
    """The record that 0.2 kept of the markers' marks for one written answer."""

    settled: list[str] = field(default_factory=list)  # sources of accepted or overruled marks
    conflicting: list[_Opinion] = field(default_factory=list)
    row: str = ""  # the token of the row in adjustments.csv at the last run
    markers: list[str] = field(default_factory=list)  # the markers that the row came from, if any


class OldMarkers:
    def __init__(self, old: OldFolder) -> None:
        self._old, self._histories = old, {}
        stored = old.recall("markers-marks", dict[str, _MarksOfAnAnswer]) or {}
        for student in old.results if stored else []:
            submission = old.hand_in(student).submission
            for task, answer in submission.written.items() if submission else []:
                if history := stored.get(token(student, task, answer.digest)):
                    self._histories[student, task] = history

    def only_marker_of(self, mark: Decision) -> str | None:
        """Return the marker that a row of adjustments.csv came from, or None unless exactly one."""
        history = self._histories.get((mark.student, mark.task))
        if not history or history.row != token(float(mark.value or 0), mark.reason.split()):
            return None
        return history.markers[0] if len(history.markers) == 1 else None

    def store(self, book: Markbook) -> None:
        decisions, overruled = [], []
        for (student, task), history in self._histories.items():
            decisions += [_as_seen(student, task, source) for source in history.settled]
            has_mark = _has_a_mark(book, student, task)
            for each in history.conflicting:
                seen = _as_seen(student, task, each.source)
                if has_mark:  # that mark applied in 0.2, so it still applies
                    overruled.append(f"{each.marker} gave {student} {number(each.points)} ({task})")
                    decisions.append(seen)
                else:
                    mark = replace(seen, kind="mark", value=each.points, reason=each.comment)
                    decisions.append(replace(mark, by=each.marker))
        if not self._old.has_record:
            decisions += _rows_for_marked_answers(book)
        decide(book, decisions, BY)
        if overruled:
            self._old.remarks.append(
                f"These marks do not count, because adjustments.csv overrides them: "
                f"{listed(overruled, 20)}."
            )


def _as_seen(student: str, task: str, source: str) -> Decision:
    """Return a decision that has no effect, except to record a marker's row as imported."""
    return Decision("withdrawal", student, task, offline=True, source=source)


def _has_a_mark(book: Markbook, student: str, task: str) -> bool:
    records = map(book.record_before_grading, book.facts.find(student))
    marks = ((record.decided("mark", task), record.attempt) for record in records)
    return any(mark and is_about(mark, attempt) for mark, attempt in marks)


def _rows_for_marked_answers(book: Markbook) -> Iterator[Decision]:
    """Record a marker's row as imported if adjustments.csv has a mark for the same answer."""
    for path in markers_files(book.path):
        with contextlib.suppress(ValueError):
            for row in read_marks_file(path, []):
                if _has_a_mark(book, row.student, row.task):
                    yield _as_seen(row.student, row.task, row.source)
