"""Read and write an assignment's rows in nbgrader's gradebook, which is a view of the ledger."""

import functools
from collections.abc import Collection, Set
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

from nbgrader.api import (
    Assignment,
    BaseCell,
    Comment,
    Grade,
    Gradebook,
    MissingEntry,
    Student,
    SubmittedAssignment,
    SubmittedNotebook,
    new_uuid,
)
from sqlalchemy import Column, MetaData, String, Table, Text, insert, inspect, select, update

from eigenlings.course.cell_names import CHECK, CODE, WRITTEN, task_id
from eigenlings.course.folders import as_utc
from eigenlings.errors import UsageError
from eigenlings.ledger.database import from_json, to_json

# This table holds what the kit last wrote, by student. A gradebook value that differs from it is a
# manual edit. The table is in the gradebook's database, so that the table and the gradebook still
# agree after a crash or a restored backup.
_WRITTEN = Table(
    "eigenlings_written",
    MetaData(),
    Column("assignment_id", String(32), primary_key=True),
    Column("student_id", String(128), primary_key=True),
    Column("body", Text()),
)
_DUE = "/due"  # the due date's key in that table; no student id contains a slash


@dataclass(frozen=True)
class GradedCell:
    name: str
    notebook: str
    points: float
    is_code: bool

    @functools.cached_property
    def task(self) -> str:
        return task_id(self.name)


@dataclass
class Entries:
    """The gradebook values of one submission.

    Marks and comments are keyed by cell name. Cells with no value are omitted.
    """

    automatic: dict[str, float] = field(default_factory=dict)
    marks: dict[str, float] = field(default_factory=dict)
    extra_credit: dict[str, float] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    open_cells: set[str] = field(default_factory=set)  # those that need a manual grade
    flagged: set[str] = field(default_factory=set)  # notebooks
    penalties: dict[str, float] = field(default_factory=dict)  # by notebook
    extension: timedelta = timedelta(0)
    timestamp: datetime | None = None

    def score(self, cell: GradedCell) -> float:
        """Add up a cell's points as nbgrader does."""
        points = self.marks.get(cell.name, self.automatic.get(cell.name))
        return 0.0 if points is None else points + self.extra_credit.get(cell.name, 0)

    def total(self, cells: Collection[GradedCell]) -> float:
        """Return the points of these cells, less the penalties of their notebooks."""
        penalties = (self.penalties.get(name, 0) for name in {cell.notebook for cell in cells})
        return round(sum(map(self.score, cells)) - sum(penalties), 4) + 0.0


@dataclass
class LastWritten:
    """The values that the kit last wrote for a submission, and the ledger's state at that time."""

    submission_id: str = ""
    entries: Entries = field(default_factory=Entries)
    # For each notebook that the kit has flagged, whether a marker had flagged it before.
    flags: dict[str, bool] = field(default_factory=dict)
    last_attempt: int = 0
    last_decision: int = 0
    mark: str = ""  # a digest of what the autograded notebooks were made from


@dataclass
class SubmissionRow:
    id: str
    student: str
    entries: Entries
    written: LastWritten
    # nbgrader's ids of the rows that hold the entries, by the name of the notebook or the cell.
    notebook_ids: dict[str, str] = field(default_factory=dict)
    grade_ids: dict[str, str] = field(default_factory=dict)
    comment_ids: dict[str, str] = field(default_factory=dict)


def generated_rows(gradebook: Gradebook, name: str) -> "AssignmentRows | None":
    """Return an assignment's rows, or None if `generate_assignment` has not stored it yet."""
    try:
        assignment = gradebook.find_assignment(name)
    except MissingEntry:
        return None
    return AssignmentRows(gradebook, assignment) if assignment.notebooks else None


class AssignmentRows:
    """Reads and writes one assignment's gradebook rows, with a few queries for the whole class."""

    def __init__(self, gradebook: Gradebook, assignment: Assignment) -> None:
        self.gradebook, self.id, self.name = gradebook, assignment.id, assignment.name
        self._assignment, self._db = assignment, gradebook.db
        self.notebooks = {notebook.id: notebook.name for notebook in assignment.notebooks}
        graded = [c for nb in assignment.notebooks for c in [*nb.grade_cells, *nb.task_cells]]
        self.cells = [
            GradedCell(cell.name, cell.notebook.name, cell.max_score, cell.cell_type == "code")
            for cell in graded
        ]
        self._cell_ids = {cell.name: cell.id for cell in graded}
        self._has_table = inspect(gradebook.engine).has_table(_WRITTEN.name)

    @property
    def check_points(self) -> dict[str, float]:
        """Return each automatic cell's points, as they were when the assignment was generated."""
        return {cell.name: cell.points for cell in self.cells if cell.name.startswith(CHECK)}

    @property
    def due(self) -> datetime | None:
        return as_utc(self._assignment.duedate)

    @property
    def is_due_edited(self) -> bool:
        """Return whether the instructor has changed the due date since the kit last wrote it."""
        return to_json(self.due) != self._written([_DUE]).get(_DUE, to_json(None))

    def write_due(self, due: datetime | None) -> None:
        if due != self.due or self.is_due_edited:
            self._assignment.duedate = due and due.astimezone(UTC).replace(tzinfo=None)
            self._note(_DUE, to_json(self.due))
            self._db.commit()

    def write_kernel(self, kernelspec: str) -> None:
        for notebook in self._assignment.notebooks:
            notebook.kernelspec = kernelspec
        self._db.commit()

    def refuse_other_cells(self, cells: Set[str]) -> None:
        """Raise UsageError if cells would be added or removed after there are submissions.

        nbgrader rejects such a change too, but only after it has deleted the released files.
        """
        stored = {cell.name for nb in self._assignment.notebooks for cell in nb.source_cells}
        # Compare only the kit's cells, because a course's header and footer add other cells.
        different = [cell for cell in stored ^ cells if cell.startswith((CHECK, WRITTEN))]
        if different and self._assignment.num_submissions:
            raise UsageError(
                f"this would add or remove the cell {min(different)}, which nbgrader cannot do "
                "once submissions are graded. Put further modules in a new assignment, with "
                f"--assignment NAME. Or first run `nbgrader db assignment remove {self.name} "
                "--force`: the ledger keeps the marks"
            )

    def student_ids(self) -> set[str]:
        return set(self._db.scalars(select(Student.id)))

    def written_students(self) -> set[str]:
        """Return the students whose rows the kit has written, even if they were deleted since."""
        return self._written(None).keys() - {_DUE}

    def read(self, students: Collection[str] | None = None) -> dict[str, SubmissionRow]:
        table, written = SubmittedAssignment, self._written(students)
        chosen = [table.assignment_id == self.id]
        chosen += [] if students is None else [table.student_id.in_(students)]
        rows = {}
        query = select(table.id, table.student_id, table.timestamp, table.extension)
        for id, student, timestamp, extension in self._db.execute(query.where(*chosen)):
            last = from_json(written.get(student, "{}"), LastWritten)
            entries = Entries(extension=extension or timedelta(0), timestamp=timestamp)
            rows[student] = SubmissionRow(
                id, student, entries, last if last.submission_id == id else LastWritten()
            )
        self._read_notebooks(rows, chosen)
        self._read_cells(rows, chosen)
        return rows

    def _read_notebooks(self, rows: dict[str, SubmissionRow], chosen: list[Any]) -> None:
        table = SubmittedNotebook
        columns = (table.id, table.notebook_id, table.flagged, table.late_submission_penalty)
        query = select(SubmittedAssignment.student_id, *columns).join(table).where(*chosen)
        for student, id, notebook, flagged, penalty in self._db.execute(query):
            if row := rows.get(student):
                row.notebook_ids[name := self.notebooks[notebook]] = id
                row.entries.flagged |= {name} if flagged else set()
                row.entries.penalties |= {name: penalty} if penalty else {}

    def _read_cells(self, rows: dict[str, SubmissionRow], chosen: list[Any]) -> None:
        def values_in(table: Any, *columns: Any) -> list[Any]:
            query = select(SubmittedAssignment.student_id, BaseCell.name, table.id, *columns)
            query = query.select_from(table).join(BaseCell, BaseCell.id == table.cell_id)
            query = query.join(SubmittedNotebook, SubmittedNotebook.id == table.notebook_id)
            found = self._db.execute(query.join(SubmittedAssignment).where(*chosen))
            return [(rows[student], *rest) for student, *rest in found if student in rows]

        scores = (Grade.auto_score, Grade.manual_score, Grade.extra_credit)
        for row, name, id, is_open, *points in values_in(Grade, Grade.needs_manual_grade, *scores):
            row.grade_ids[name], entries = id, row.entries
            automatic, mark, extra = points
            entries.automatic |= {} if automatic is None else {name: automatic}
            entries.marks |= {} if mark is None else {name: mark}
            entries.extra_credit |= {name: extra} if extra else {}
            entries.open_cells |= {name} if is_open else set()
        for row, name, id, text in values_in(Comment, Comment.manual_comment):
            row.comment_ids[name] = id
            row.entries.comments |= {name: text.strip()} if text and text.strip() else {}

    def add(self, students: Collection[str]) -> None:
        """Add blank submissions. nbgrader's `add_submission` would commit twice for each."""
        new: dict[Any, list[dict[str, str]]] = {
            table: [] for table in (Student, SubmittedAssignment, SubmittedNotebook, Grade, Comment)
        }

        def add_row(table: Any, **values: str) -> str:
            new[table].append({"id": new_uuid()} | values)
            return new[table][-1]["id"]

        for student in set(students) - self.student_ids():
            add_row(Student, id=student)
        for student in students:
            submission = add_row(SubmittedAssignment, assignment_id=self.id, student_id=student)
            for notebook in self._assignment.notebooks:
                id = add_row(SubmittedNotebook, assignment_id=submission, notebook_id=notebook.id)
                for cell in [*notebook.grade_cells, *notebook.task_cells]:
                    add_row(Grade, notebook_id=id, cell_id=cell.id)
                for cell in [*notebook.solution_cells, *notebook.task_cells]:
                    add_row(Comment, notebook_id=id, cell_id=cell.id)
        for table, records in new.items():
            if records:
                self._db.execute(insert(table), records)

    def add_comment_boxes(self, row: SubmissionRow) -> None:
        """Add a comment field to each check cell that has no matching code cell."""
        boxes = {
            cell.name: {
                "id": new_uuid(),
                "cell_id": self._cell_ids[cell.name],
                "notebook_id": row.notebook_ids[cell.notebook],
            }
            for cell in self.cells
            if cell.name.startswith(CHECK)
            if {cell.name, cell.name.replace(CHECK, CODE, 1)}.isdisjoint(row.comment_ids)
        }
        if boxes:
            self._db.execute(insert(Comment), list(boxes.values()))
            row.comment_ids |= {name: box["id"] for name, box in boxes.items()}

    def write(self, row: SubmissionRow, written: LastWritten) -> None:
        """Write the values that differ from the row's. Call `commit` to save them."""
        if (row.entries, row.written) == (written.entries, written):
            return
        before, after = _columns(row, row.entries), _columns(row, written.entries)
        for table, records in after.items():
            changed = [
                dict(new.items() - old.items(), id=new["id"])
                for old, new in zip(before[table], records, strict=True)
                if new != old
            ]
            if changed:
                self._db.execute(update(table), changed)
        self._note(row.student, to_json(written))

    def forget(self, student: str) -> None:
        """Delete the record of what the kit last wrote for a student."""
        mine = (_WRITTEN.c.assignment_id == self.id, _WRITTEN.c.student_id == student)
        self._db.execute(_WRITTEN.delete().where(*mine))

    def commit(self) -> None:
        self._db.commit()

    def _note(self, key: str, body: str) -> None:
        if not self._has_table:
            _WRITTEN.create(self._db.connection(), checkfirst=True)
            self._has_table = True
        self.forget(key)
        self._db.execute(_WRITTEN.insert().values(assignment_id=self.id, student_id=key, body=body))

    def _written(self, keys: Collection[str] | None) -> dict[str, str]:
        if not self._has_table:
            return {}
        query = select(_WRITTEN.c.student_id, _WRITTEN.c.body)
        query = query.where(_WRITTEN.c.assignment_id == self.id)
        query = query if keys is None else query.where(_WRITTEN.c.student_id.in_(keys))
        return {key: body for key, body in self._db.execute(query)}  # noqa: C416


def _columns(row: SubmissionRow, entries: Entries) -> dict[Any, list[dict[str, Any]]]:
    """Return the entries as records of nbgrader's tables, by table."""
    times = {"timestamp": entries.timestamp, "extension": entries.extension or None}
    return {
        SubmittedAssignment: [{"id": row.id, **times}],
        SubmittedNotebook: [
            {
                "id": id,
                "flagged": name in entries.flagged,
                "late_submission_penalty": entries.penalties.get(name),
            }
            for name, id in row.notebook_ids.items()
        ],
        Grade: [{"id": id, **grade_values(entries, name)} for name, id in row.grade_ids.items()],
        Comment: [
            {"id": id, "manual_comment": entries.comments.get(name)}
            for name, id in row.comment_ids.items()
        ],
    }


def grade_values(entries: Entries, cell: str) -> dict[str, Any]:
    return {
        "auto_score": entries.automatic.get(cell),
        "manual_score": entries.marks.get(cell),
        "extra_credit": entries.extra_credit.get(cell),
        "needs_manual_grade": cell in entries.open_cells,
    }
