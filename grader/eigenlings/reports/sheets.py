"""CSV files in which text stays text, and which never replace marks entered by hand."""

import csv
import hashlib
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from eigenlings.atomic import first_free, write_atomically
from eigenlings.printable import one_line

# A spreadsheet set to semicolons starts a new cell at each, whatever the file's separator.
_BEFORE_A_FORMULA = re.compile(r"(?:^|(?<=;))(?=[\s\"]*[=+\-@＝＋－＠])")
# The digests of the sheets as the kit wrote them, one a line.
_DIGESTS = ".sheets"


def to_csv(rows: Iterable[Sequence[str]], delimiter: str = ",", bom: bool = False) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue().encode("utf-8-sig" if bom else "utf-8")


def no_formula(cell: str) -> str:
    return _BEFORE_A_FORMULA.sub("'", cell)


def as_text(name: str) -> str:
    return no_formula(one_line(name))


def number(points: float | None) -> str:
    return "" if points is None else f"{points:.4f}".rstrip("0").rstrip(".")


def save_sheets(out: Path, sheets: Mapping[str, bytes]) -> list[str]:
    """Returns a line for each file that a person had changed, and that was moved aside."""
    record = out / _DIGESTS
    ours = set(record.read_bytes().split()) if record.exists() else set()
    ours |= set(map(_digest, sheets.values()))
    # Recorded first, and never forgotten: a run that is cut short leaves old and new sheets.
    write_atomically(record, b"\n".join(sorted(ours)))
    lines = []
    for name, sheet in sheets.items():
        path = out / name
        if path.exists() and _digest(path.read_bytes()) not in ours:
            kept = path.rename(_free_name(path))
            lines.append(f"{name} had been edited. Your version is kept as {kept}.")
        write_atomically(path, sheet)
    return lines


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()


def _free_name(path: Path) -> Path:
    return first_free(lambda number: path.with_stem(f"{path.stem}.edited-{number}"))
