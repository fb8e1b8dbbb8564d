"""Write the files to upload to a platform: the sheet of marks and the feedback zips."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple, TypeAlias

from eigenlings.grading.edited_sheets import cell_text, note_platform_sheet
from eigenlings.grading.feedback_zips import FeedbackZips, PageFor
from eigenlings.grading.markbook import Markbook
from eigenlings.grading.remarks import who
from eigenlings.ledger.output_files import OutputFiles
from eigenlings.marks.final import FinalMark
from eigenlings.platforms import PLATFORMS, Gradebook, filled_sheet, new_gradebook
from eigenlings.text.spreadsheets import number

Cell: TypeAlias = float | Literal["excused"]


class Replacement(NamedTuple):
    """A mark in the gradebook that an upload of the sheet will change."""

    student: str
    before: Cell | None  # None where the gradebook has no mark
    after: Cell


def platforms_of(book: Markbook) -> list[str]:
    """Return each platform that work came from, or that a gradebook was given for."""
    used = {account.platform for account in book.facts.accounts} | book.facts.gradebooks.keys()
    return [name for name in PLATFORMS if name in used]


class PlatformExport:
    """The marks and feedback to upload to one platform.

    A student with an open review item is left out.
    """

    def __init__(
        self, book: Markbook, platform: str, marks: Mapping[str, FinalMark], page_for: PageFor
    ) -> None:
        self._book, self._marks, facts = book, marks, book.facts
        self.platform, self.sheet_name = PLATFORMS[platform], f"{platform}.csv"
        self.gradebook: Gradebook | None = facts.gradebooks.get(platform) or new_gradebook(
            platform, facts.accounts, book.assignment.name, book.policy.max_points
        )
        ids = {student: book.students[student].rows.get(platform, "") for student in marks}
        self._rows = {
            s: id for s, id in ids.items() if self.gradebook and id in self.gradebook.rows
        }
        # Uploading a mark or feedback for a reopened attempt would use up the student's new
        # attempt.
        self._reopened = {
            s for s in marks if (row := facts.row_of(s, platform)) and row.work == "reopened"
        }
        self.cells = dict(self._cells(self.gradebook)) if self.gradebook else {}
        self.feedback = FeedbackZips(
            book, platform, self.gradebook, marks, self._reopened, page_for
        )

    @property
    def changes(self) -> list[Replacement]:
        """Return the marks that differ from the newest gradebook."""
        found = []
        for student, id in self._rows.items():
            if self.gradebook and id in self.cells:
                row, cell = self.gradebook.rows[id], self.cells[id]
                if not self.gradebook.has_mark(id, _as_mark(cell)):
                    found.append(Replacement(student, "excused" if row.excused else row.mark, cell))
        return found

    @property
    def advice(self) -> list[str]:
        """Return advice for the upload, and say which students are left out."""
        on_sheet = self._on_the_sheet(self.gradebook) if self.gradebook else []
        if self.gradebook and self.gradebook.maximum is None:
            most = number(self._book.policy.max_points)
            on_sheet.append(f"Set the assignment in {self.platform.title} to {most} points.")
        return [*self.feedback.advice, *on_sheet]

    def write(self, files: OutputFiles) -> tuple[list[str], list[str]]:
        """Write the files. Return their names, and what to tell the instructor."""
        names, lines = [], []
        if self.gradebook:
            lines += self._write_sheet(self.gradebook, files)
            names.append(self.sheet_name)
        elif self.platform.gradebook_advice:
            lines.append(f"No {self.sheet_name}: {self.platform.gradebook_advice}.")
        zips, on_zips = self.feedback.write(files)
        return [*names, *zips], [*lines, *on_zips]

    def _cells(self, gradebook: Gradebook) -> Iterator[tuple[str, Cell]]:
        for student, id in self._rows.items():
            mark = self._marks[student]
            # If the maximum is 0, rescaling would turn a mark adopted from the platform into 0.
            has_no_share = not mark.max_points and any(each.is_adopted for each in mark.decisions)
            if student in self._reopened or has_no_share:
                continue
            if mark.status == "excused":
                if self.platform.excused and not gradebook.rows[id].excused:
                    yield id, "excused"
            elif mark.points is not None:
                points = mark.max_points if self._is_capped(mark) else mark.points
                value = gradebook.scaled(points, mark.max_points)
                # Canvas applies one row's mark to the whole group. So skip a student who has no
                # upload and whose mark is unchanged: that row would overwrite the group's new mark.
                if self._book.students[student].submitters or not gradebook.has_mark(id, value):
                    yield id, value

    def _is_capped(self, mark: FinalMark) -> bool:
        """Return whether a mark is above the maximum, on a platform that skips such marks."""
        return self.platform.skips_marks_above_maximum and (mark.points or 0) > mark.max_points

    def _write_sheet(self, gradebook: Gradebook, files: OutputFiles) -> list[str]:
        # Record the marks before writing the sheet. If the process is killed, an uploaded mark is
        # then still recognised as the kit's export.
        marks = {id: _as_mark(cell) for id, cell in self.cells.items()}
        self._book.ledger.outputs.add_exports(self.platform.name, marks)
        note_platform_sheet(self._book, gradebook, self.cells)
        files.write(self.sheet_name, filled_sheet(gradebook, self.cells))

        title, most = self.platform.title, number(self._book.policy.max_points)
        column = f" (column {gradebook.title!r})" if gradebook.is_export else ""
        scale = f" (set the assignment there to {most} points)" if gradebook.maximum is None else ""
        replaced = [
            f"Will replace in {title}: {student} from {cell_text(before)} to {cell_text(after)}"
            for student, before, after in self.changes
            if before is not None
        ]
        where = f"For {title}: {files.path / self.sheet_name}{column}{scale}"
        return [where, *replaced, *self._on_the_sheet(gradebook)]

    def _on_the_sheet(self, gradebook: Gradebook) -> list[str]:
        is_regrade = any(
            mark != _as_mark(cell) for id, cell in self.cells.items() for mark in self._exports(id)
        )
        advice = [
            "" if gradebook.is_export else self.platform.new_table_advice,
            self.platform.regrade_advice if is_regrade else "",
            self.platform.group_advice if self._has_split_group() else "",
        ]
        by_remark = defaultdict(list)
        for student in self._marks:
            for remark in self._remarks_on(student):
                by_remark[remark].append(student)
        remarks = [f"{remark} {who(students)}" for remark, students in by_remark.items()]
        return [*remarks, *filter(None, advice)]

    def _has_split_group(self) -> bool:
        marks = defaultdict(set)
        for student, id in self._rows.items():
            if group := self._book.students[student].group:
                marks[group].add(self.cells.get(id))
        return any(len(each) > 1 for each in marks.values())

    def _remarks_on(self, student: str) -> Iterator[str]:
        """Yield the reasons why uploading the sheet may not give this student the right mark."""
        title, id, status = (
            self.platform.title,
            self._rows.get(student),
            self._marks[student].status,
        )
        account = self._book.students[student].account
        if account and account.second_reading and not self._book.facts.gradebooks:
            yield "The student id in a file name is ambiguous; add --gradebook to resolve it"
        if id in self.cells and self._is_capped(self._marks[student]):
            yield (
                f"Marks above the maximum were lowered to the maximum in {self.sheet_name}, "
                f"because {title} does not import higher marks"
            )
        if status == "absent" or id in self.cells:
            return
        if not id:
            yield f"Not in {self.sheet_name}, because the gradebook has no row for them"
        elif student in self._reopened:
            yield f"The attempt was reopened but has no new work, so {title} keeps the old mark"
        elif status == "excused" and not self.platform.excused:
            yield f"Excused, which you have to enter in {title} by hand"
        elif status in ("needs_review", "pending") and self._exports(id):
            yield f"No mark yet, so {title} keeps any mark that you uploaded earlier"

    def _exports(self, id: str) -> list[float | None]:
        return self._book.ledger.outputs.exports(self.platform.name, id)


def _as_mark(cell: Cell) -> float | None:
    return None if cell == "excused" else cell
