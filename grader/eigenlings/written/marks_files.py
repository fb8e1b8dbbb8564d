"""Read the files of marks that the markers' offline pages save."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from eigenlings.marks.decisions import token
from eigenlings.text.printable import one_line
from eigenlings.text.spreadsheets import read_table, unguarded
from eigenlings.written.marker_entry import MarkerEntry, parse_entry

FOLDER = "marking"
# marking.js writes these. A file that was saved from an older page lacks the last two.
REQUIRED = ("student", "task", "points", "comment", "marker", "answer", "made", "replaces")
COLUMNS = (*REQUIRED, "items", "out_of")


@dataclass(frozen=True)
class MarkerRow:
    """One marker's entry for one answer."""

    file: str
    line: int
    student: str
    task: str
    entry: MarkerEntry
    marker: str
    answer: str  # the digest of the answer that they saw
    made: str  # a timestamp for the entry, which sorts chronologically
    replaces: frozenset[str]  # the marks and comments that their page showed

    @property
    def source(self) -> str:
        """Return an id for this row that does not depend on its file.

        The id changes if the points, the comment or the rubric items are edited.
        """
        return f"{self.made} {token(self.entry.points, self.entry.comment, *self.entry.items)}"


def made_in(source: str) -> str:
    """Extract the timestamp `MarkerRow.made` from a decision's `source`.

    Return "" if the decision did not come from a marker's file.
    """
    return source.rpartition(" ")[0]


def markers_files(out: Path) -> list[Path]:
    return sorted((out / FOLDER).glob("[!.]*.[cC][sS][vV]"))


def read_marks_file(path: Path, faults: list[str]) -> Iterator[MarkerRow]:
    """Yield the rows of a marker's file, and append a message to `faults` for each invalid row.

    Raises ValueError if the whole file is unreadable.
    """
    table = read_table(path, COLUMNS[0])
    places = {name: table.column(name) for name in COLUMNS}
    if absent := [name for name in REQUIRED if places[name] is None]:
        raise ValueError(f"it has no column {absent[0]!r}")
    for row in table.rows:
        cells = {name: "" if at is None else row.cells[at] for name, at in places.items()}
        try:
            comment = unguarded(cells["comment"])
            entry = parse_entry(cells["points"], comment, cells["items"], cells["out_of"])
        except ValueError as error:
            faults.append(f"line {row.line} ({error})")
            continue
        yield MarkerRow(
            path.name,
            row.line,
            unguarded(cells["student"]),
            cells["task"],
            entry,
            " ".join(one_line(unguarded(cells["marker"])).split()) or "a marker",
            cells["answer"].strip().lower(),
            cells["made"].strip().lower(),
            frozenset(cells["replaces"].lower().split()),
        )
