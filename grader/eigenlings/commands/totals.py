"""Add up the final marks of a term's assignments."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from eigenlings.commands import options as shared
from eigenlings.errors import UsageError
from eigenlings.text.printable import listed

if TYPE_CHECKING:
    from eigenlings.reports.totals_sheet import AssignmentMarks

    Sources = list[tuple[Path, AssignmentMarks]]  # each with the folder that it was read from


def add_options(parser: ArgumentParser) -> None:
    add, path = parser.add_argument, shared.path
    add(
        "folders",
        type=path,
        nargs="*",
        metavar="DIR",
        help="output folders, or an nbgrader course; default: the assignments in the settings",
    )
    add("--out", type=path, required=True, metavar="FILE", help="the sheet of totals, as CSV")
    shared.add_settings(parser)


def run(options: Namespace) -> Iterable[str]:
    from eigenlings.grading.term_totals import write_totals

    if options.folders:
        sources, lines = _settled(lambda: _in_folders(options.folders))
    else:
        sources, lines = _in_settings(shared.settings_file(options))
    return [*lines, *write_totals(options.out, sources)]


def _settled(read: Callable[[], tuple["Sources", list[str]]]) -> tuple["Sources", list[str]]:
    """Call `read`, and call it again if the first call may have changed any slip days.

    Updating one assignment can change the slip days that are left for another.
    """
    sources, lines = read()
    folders = {folder for folder, _ in sources}
    if len(folders) > 1 and (lines or any(map(_is_course, folders))):
        sources, more = read()
        lines += more
    return sources, lines


def _in_folders(folders: Sequence[Path]) -> tuple["Sources", list[str]]:
    from eigenlings.grading.term_totals import marks_in_folder

    sources: Sources = []
    lines = []
    for folder in folders:
        if not _is_course(folder):
            marks, changes = marks_in_folder(folder)
            sources.append((folder, marks))
            lines += changes
        elif found := _in_course(folder):
            sources += found
        else:
            raise UsageError(
                f"nothing has been handed in to {folder}; run `nbgrader collect` first"
            )
    return sources, lines


def _in_settings(file: Path | None) -> tuple["Sources", list[str]]:
    """Read the marks of the assignments in a settings file.

    If the file is in an nbgrader course, the course's assignments are included.
    """
    from eigenlings.content.settings import FILE_NAME, read_settings
    from eigenlings.grading.output_folder import has_marks
    from eigenlings.reports import grades

    if file is None:
        raise UsageError(f"there is no {FILE_NAME} here; give --settings, or the output folders")
    home, assignments = file.parent, read_settings(file).assignments
    outs = {name: each.out for name, each in assignments.items() if each.out}

    def read() -> tuple["Sources", list[str]]:
        # Read a course through nbgrader, because its ledgers lack work that is not graded yet.
        course = _in_course(home) if _is_course(home) else []
        rest = [out for name, out in outs.items() if all(name != m.name for _, m in course)]
        # Include a folder that has grades.csv but no ledger, so that it causes an error and is not
        # silently skipped.
        graded = [out for out in rest if has_marks(out) or (out / grades.FILE_NAME).exists()]
        sources, lines = _in_folders(graded)
        return [*sources, *course], lines

    sources, lines = _settled(read)
    sources = [(folder, marks) for folder, marks in sources if marks.has_work]
    if not sources:
        raise UsageError(
            f"no assignment of {file} has marks in its `out` folder; run `grade` first, or give "
            "the output folders"
        )
    if left_out := [name for name in assignments if all(name != m.name for _, m in sources)]:
        lines.append(f"Left out, as they have no marks: {listed(left_out, 20)}.")
    places = {name: place for place, name in enumerate(assignments)}
    return sorted(sources, key=lambda source: places.get(source[1].name, len(places))), lines


def _in_course(folder: Path) -> "Sources":
    from eigenlings.course.term_marks import marks_of_course

    return [(folder, marks) for marks in marks_of_course(folder)]


def _is_course(folder: Path) -> bool:
    return (folder / "nbgrader_config.py").exists()
