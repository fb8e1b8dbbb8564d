"""Read CSV files as spreadsheets save them, and write CSV files without formula injection."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from eigenlings.text.printable import one_line

_LARGEST_MB = 50
_NOT_UTF_8 = 'it is not a CSV file in UTF-8; open it in a spreadsheet and save it as "CSV UTF-8"'
# A spreadsheet that uses semicolons as separators starts a new cell at every semicolon, even in a
# comma-separated file. So a formula can also start after a semicolon.
_BEFORE_A_FORMULA = re.compile(r"(?:^|(?<=;))(?=[\s\"]*[=+\-@＝＋－＠])")
_GUARD = re.compile(r"(?:^|(?<=;))'(?=[\s\"]*[=+\-@＝＋－＠])")
_FENCE, _RULE = re.compile(r"(?:`{3,}|~{3,})\w*"), re.compile(r"[-:\s]{3,}")
_NUMBER = re.compile(r"\+?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d{1,2})?")


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]
    surplus: Sequence[str] = ()  # the cells beyond the header, where those are allowed


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[Row]  # none is empty, and each has a cell for each column
    delimiter: str = ","
    bom: bool = False
    text: str = ""  # the whole file

    def column(self, *names: str) -> int | None:
        """Return the first column with one of these headings, in any letter case and spacing."""
        wanted = set(map(_heading, names))
        return next((i for i, name in enumerate(self.header) if _heading(name) in wanted), None)


def read_table(path: Path, heading: str | None = None) -> Table:
    """Read a CSV file; see `parse_table`."""
    return parse_table(read_bytes(path), heading)


def read_bytes(path: Path) -> bytes:
    """Read a file that should be a sheet. Raises ValueError if it is absent or too large."""
    if not path.is_file():
        raise ValueError("there is no such file")
    if path.stat().st_size > _LARGEST_MB * 2**20:
        raise ValueError(f"it is larger than the limit of {_LARGEST_MB} MB")
    return path.read_bytes()


def parse_table(
    data: bytes, heading: str | None = None, encoding: str = "utf-8-sig", keep_surplus: bool = False
) -> Table:
    """Parse a CSV file, whatever its separator. Raises ValueError with the cause.

    If `heading` is given, the rows above the first one that has it are skipped as a title. A row
    with more cells than the header is an error, unless `keep_surplus` is true.
    """
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        raise ValueError(_NOT_UTF_8) from None
    if "\0" in text:
        raise ValueError(_NOT_UTF_8)
    lines = io.StringIO(text, newline="").readlines()
    above, first = next(
        ((n, line) for n, line in enumerate(lines) if _is_header(line, heading)), (len(lines), "")
    )
    delimiter = max(",;\t|", key=first.count)
    header, *rows = _without_markdown(_rows(lines[above:], delimiter, above)) or [Row(0, [])]
    width = len(header.cells)
    for place, row in enumerate(rows):
        if "".join(row.cells[width:]).strip():
            if not keep_surplus:
                raise ValueError(
                    f"line {row.line} has more cells than the header (a cell that holds "
                    f"{delimiter!r} needs double quotes around it)"
                )
            rows[place] = Row(row.line, row.cells[:width], row.cells[width:])
        row.cells[width:] = []
        row.cells.extend([""] * (width - len(row.cells)))
    return Table(header.cells, rows, delimiter, data.startswith(b"\xef\xbb\xbf"), text)


def _is_header(line: str, heading: str | None) -> bool:
    cells = [_heading(cell) for cell in re.split(r"[,;\t|]", line)]
    return _heading(heading) in cells if heading else any(cells) and cells[0] != "sep"


def _rows(lines: list[str], delimiter: str, above: int) -> list[Row]:
    # Text typed into Moodle is in its worksheet too, and can be a whole program.
    csv.field_size_limit(_LARGEST_MB * 2**20)
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
    rows, line = [], above + 1
    try:
        for cells in reader:
            rows += [Row(line, cells)] if "".join(cells).strip() else []
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {line} has a stray double quote ({error})") from None
    return rows


def _without_markdown(rows: list[Row]) -> list[Row]:
    """Remove the header separator and closing code fence of a pasted Markdown table."""
    kept = []
    for place, row in enumerate(rows):
        text = "".join(row.cells).strip()
        if _FENCE.fullmatch(text):
            if row is not rows[-1]:
                raise ValueError(
                    f"line {row.line} is a Markdown code fence; delete it, and any text that is "
                    "not part of the table"
                )
        elif not (place == 1 and _RULE.fullmatch(text)):
            kept.append(row)
    return kept


def _heading(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def parse_number(cell: str) -> float | None:
    """Read a number with a decimal point or comma, or None for a blank. Raises ValueError."""
    if not (text := unicodedata.normalize("NFKC", cell).strip().removeprefix("'")):
        return None
    text = re.sub(r"(?<=\d) (?=\d{3}\b)", "", text)  # between thousands
    if not _NUMBER.fullmatch(text):
        raise ValueError(f"{text[:40]!r} is not a number of at least 0")
    return float(text.replace(",", "."))


def number(points: float | None) -> str:
    return "" if points is None else f"{points:.4f}".rstrip("0").rstrip(".")


def to_csv(rows: Iterable[Sequence[str]], delimiter: str = ",", bom: bool = False) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue().encode("utf-8-sig" if bom else "utf-8")


def no_formula(cell: str) -> str:
    """Put an apostrophe before any text that a spreadsheet would run as a formula."""
    return _BEFORE_A_FORMULA.sub("'", cell)


def unguarded(cell: str) -> str:
    """Undo `no_formula`."""
    return _GUARD.sub("", cell)


def as_text(name: str) -> str:
    return no_formula(one_line(name))
