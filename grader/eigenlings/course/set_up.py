"""Make an nbgrader course, or add an assignment to one."""

import contextlib
import logging
import shutil
from collections.abc import Collection, Iterable
from dataclasses import replace
from fnmatch import fnmatch, fnmatchcase
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import ClearSolutions

from eigencheck.selfcheck.handout_folder import skeleton_path
from eigenlings import handout
from eigenlings.atomic import write_atomically
from eigenlings.content.assignment import Assignment
from eigenlings.content.curriculum import Curriculum
from eigenlings.content.questions import all_questions
from eigenlings.content.settings import FILE_NAME, Settings, read_settings, save_modules
from eigenlings.course import configuration, hub, source
from eigenlings.course.cell_names import WRITTEN, grade_id
from eigenlings.course.folders import CourseAssignment, read_notebook
from eigenlings.course.gradebook_rows import generated_rows
from eigenlings.course.guard import guarded
from eigenlings.course.opening import is_generated, open_for_command, upgrade
from eigenlings.course.student_config import configure_students
from eigenlings.errors import UsageError
from eigenlings.grading.adjustments_file import REQUIRED
from eigenlings.handout.problem_banks import advice_on_problems
from eigenlings.handout.writing import read_manifest
from eigenlings.text.spreadsheets import to_csv

_LOG = logging.getLogger(__name__)


def set_up_course(
    folder: Path,
    modules: list[str] | None,
    format: str | None = None,
    written: bool = True,
    curriculum: Curriculum | None = None,
    name: str | None = None,
) -> list[str]:
    """Create or update an assignment, and return the messages for the instructor.

    `modules` are added to the modules that the assignment already has.
    """
    folder = folder.resolve()
    stated = _read_settings(folder / FILE_NAME, curriculum)
    settings = stated.chosen(name, modules)
    handout.refuse_answer_folders(folder / "source" / settings.name, settings.curriculum)
    if hub.under_jupyterhub():
        hub.refuse_exposed_answers(settings.curriculum)
    _make_folder(folder)
    directory, warnings = open_course(folder)
    assignment = CourseAssignment(directory, settings.name)
    format = _format(assignment, format)
    upgrade(assignment, _LOG)
    settings = _with_earlier_modules(assignment, settings, stated)
    messages = _write_source(assignment, settings, format, written)
    if is_generated(assignment):
        as_saved = CourseAssignment(directory, settings.name)  # which reads the settings again
        with open_for_command(as_saved, _LOG) as sync:
            sync.publish()
    messages += [*advice_on_problems(settings), *_next_steps(assignment, settings)]
    return [*messages, *configure_students(assignment), *warnings]


def _with_earlier_modules(
    assignment: CourseAssignment, settings: Assignment, stated: Settings
) -> Assignment:
    earlier = stated.assignments.get(settings.name)
    if not (earlier and (assignment.root / FILE_NAME).exists()):
        return settings
    had = earlier.modules if earlier.chosen_modules or assignment.format else []
    return replace(settings, chosen_modules=settings.curriculum.select([*had, *settings.modules]))


def _write_source(
    assignment: CourseAssignment, settings: Assignment, format: str, written: bool
) -> list[str]:
    """Write the assignment's source folder and the course's settings. Return the messages."""
    present = {path.name: read_notebook(path) for path in assignment.source_notebooks}
    were_left_out = assignment.format and not _has_questions(present.values(), settings.curriculum)
    if were_left_out or not written:
        settings = replace(settings, written=False)
    notebooks, files = _contents(assignment, settings, format, present)
    _refuse_ignored(assignment, files)
    if assignment.release.exists():
        with assignment.gradebook() as gradebook:
            if rows := generated_rows(gradebook, assignment.name):
                rows.refuse_other_cells(_names(notebooks.values()))

    save_modules(assignment.root / FILE_NAME, settings)
    configuration.add_plug_in(assignment.root)
    if not assignment.adjustments_file.exists():
        write_atomically(assignment.adjustments_file, to_csv([REQUIRED]))
    changed = [file for file in present if present[file] != notebooks.get(file)]
    messages = _set_aside(assignment, changed + _left_over(assignment, files))
    messages += handout.write_files(assignment.source, files)
    for file, notebook in notebooks.items():
        if notebook != present.get(file):
            write_atomically(assignment.source / file, source.to_bytes(notebook))
    return messages


def open_course(folder: Path) -> tuple[CourseDirectory, list[str]]:
    """Return a course's layout, and warnings about config files that nbgrader skips."""
    loaded = configuration.load(folder)
    with contextlib.chdir(folder):
        directory = CourseDirectory(config=loaded.config)
        if Path(directory.root).resolve() != folder:
            raise UsageError(
                f"nbgrader's configuration puts the course of {folder} in {directory.root}; name "
                "that folder, or change CourseDirectory.root"
            )
    return directory, loaded.skipped


def _read_settings(path: Path, curriculum: Curriculum | None) -> Settings:
    if not path.is_file():
        return read_settings(None, curriculum)
    try:
        return read_settings(path, curriculum)
    except UsageError as error:
        if curriculum is None:
            raise
        raise UsageError(
            f"{error}. All of a course's assignments come from one curriculum, so the curriculum "
            "must include the course's existing modules (from_kit adds built-in modules)"
        ) from None


def _make_folder(folder: Path) -> None:
    # nbgrader looks for its files with patterns that begin with this path.
    if not fnmatchcase(str(folder), str(folder)):
        raise UsageError(
            f"nbgrader finds no files in {folder}, because of the square brackets; choose a "
            "folder that has none in its path"
        )
    try:
        # On a hub, students have accounts on this machine, and must not read each other's work.
        folder.mkdir(0o700 if hub.under_jupyterhub() else 0o777, parents=True, exist_ok=True)
        signs = [configuration.FILE_NAME, configuration.STOPS_FILE, "gradebook.db", "source"]
        if not any((folder / name).exists() for name in signs):
            configuration.start(folder)
    except OSError as error:
        raise UsageError(f"cannot make a course in {folder}: {error.strerror}") from None


def _format(assignment: CourseAssignment, chosen: str | None) -> str:
    if assignment.source_notebooks and not assignment.is_the_kits:
        raise UsageError(
            f"{assignment.source} holds a non-eigenlings assignment; choose another name with "
            "--assignment"
        )
    present = assignment.format
    if present and chosen not in (None, present):
        raise UsageError(f"{assignment.source} is in the {present} format; add --format {present}")
    return chosen or present or "module"


def _contents(
    assignment: CourseAssignment,
    settings: Assignment,
    format: str,
    present: dict[str, NotebookNode],
) -> tuple[dict[str, NotebookNode], dict[str, bytes]]:
    """Return the source folder's notebooks, with the instructor's edits, and its other files."""
    modules, clear = settings.curriculum.modules, ClearSolutions(config=assignment.config)
    fresh = source.fresh_notebooks(settings, format)
    notebooks = {name: nb for name, nb in present.items() if Path(name).stem not in modules}
    for name, notebook in fresh.items():
        notebook = source.with_solution_regions(notebook, clear)
        notebooks[name] = source.brought_in_line(present.get(name, notebook), notebook, modules)
    files = handout.handout_files(settings, format, nbgrader=True)
    for name in fresh.keys() & files.keys():
        del files[name]
        files[skeleton_path(name)] = source.to_bytes(fresh[name])
    return {name: guarded(notebook) for name, notebook in notebooks.items()}, files


def _names(notebooks: Iterable[NotebookNode]) -> set[str]:
    return {grade_id(cell) for notebook in notebooks for cell in notebook.cells} - {""}


def _has_questions(notebooks: Collection[NotebookNode], curriculum: Curriculum) -> bool:
    """Return whether the notebooks have a written question, counting those removed by `skip`."""
    if any(name.startswith(WRITTEN) for name in _names(notebooks)):
        return True
    withheld = {id for each in notebooks for id in each.metadata.get(source.WITHHELD, [])}
    return bool(withheld) and any(each.id in withheld for each in all_questions(curriculum))


def _refuse_ignored(assignment: CourseAssignment, paths: Iterable[str]) -> None:
    """Refuse if nbgrader's include or ignore patterns would drop a file that students need."""
    include, ignore = assignment.directory.include, assignment.directory.ignore
    for path in (path for path in paths if not path.startswith(".")):
        parts = path.split("/")
        ignored = any(fnmatch(part, pattern) for part in parts for pattern in ignore)
        if ignored or (include and not any(fnmatch(parts[-1], pattern) for pattern in include)):
            raise UsageError(
                f"students need {path}, which nbgrader would not release; change "
                f"CourseDirectory.{'ignore' if ignored else 'include'} in its configuration"
            )


def _left_over(assignment: CourseAssignment, files: Iterable[str]) -> list[str]:
    """Return the files that an earlier run wrote and that the assignment no longer needs."""
    earlier = read_manifest(assignment.source).keys() - files
    return sorted(path for path in earlier if (assignment.source / path).exists())


def _set_aside(assignment: CourseAssignment, paths: list[str]) -> list[str]:
    if not paths:
        return []
    backup = assignment.new_backup_folder()
    for path in paths:
        (backup / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(assignment.source / path, backup / path)
    return [f"Replaced and removed files are backed up in {backup}"]


def _next_steps(assignment: CourseAssignment, settings: Assignment) -> list[str]:
    names = ", ".join(settings.curriculum.short_names(settings.modules))
    force = " --force" if assignment.release.exists() else ""
    return [
        f"The assignment's modules: {names}. Its settings are in {assignment.root / FILE_NAME}",
        f"Next, in {assignment.root}:",
        f"  nbgrader generate_assignment {assignment.name}{force}",
        f"  nbgrader release_assignment {assignment.name}{force}",
    ]
