"""Keep `nbgrader generate_assignment` from releasing solutions or losing marks."""

import contextlib
import shutil
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment

from eigencheck.tasks.task import PUBLIC
from eigenlings.content.curriculum import SOLUTIONS
from eigenlings.content.problem_key import key_path
from eigenlings.content.settings import FILE_NAME
from eigenlings.course.cell_names import CHECK, GUARD, check_points, grade_id
from eigenlings.course.folders import PRIVATE, CourseAssignment, read_notebook
from eigenlings.course.guard import guard_gradebook, guard_source
from eigenlings.course.opening import is_generated, open_for_command, upgrade
from eigenlings.errors import UsageError


@contextlib.contextmanager
def generating(assignment: CourseAssignment, converter: GenerateAssignment) -> Iterator[None]:
    """Check an assignment before nbgrader generates it, and update its marks afterwards."""
    upgrade(assignment, converter.log)
    cells = [cell for path in assignment.source_notebooks for cell in read_notebook(path).cells]
    _check_cells(assignment, cells)
    _refuse_secrets(assignment)
    guard_source(assignment)
    if converter.no_database:
        yield
        return
    if is_generated(assignment):
        # The gradebook's marks are relative to the old maximum points, so store them before those
        # change.
        with open_for_command(assignment, converter.log) as sync:
            sync.rows.refuse_other_cells(set(map(grade_id, cells)))
            sync.write()
            if sync.mismatch:  # without --force, nbgrader would keep the old release
                shutil.rmtree(assignment.release, ignore_errors=True)
    try:
        yield
    finally:
        guard_gradebook(assignment)
    anew = CourseAssignment(assignment.directory, assignment.name)  # with the new release
    with open_for_command(anew, converter.log) as sync:
        sync.publish()


def _check_cells(assignment: CourseAssignment, cells: list[NotebookNode]) -> None:
    roles = [cell.metadata.nbgrader for cell in cells if grade_id(cell) not in ("", GUARD)]
    found = {role.grade_id: role.get("points") for role in roles if role.grade_id.startswith(CHECK)}
    if found != check_points(assignment.settings):
        raise UsageError(
            f"the tasks or points in {assignment.source} differ from {FILE_NAME}. Set them in "
            f"{FILE_NAME}, then run `{assignment.set_up_command}` to update the notebooks"
        )
    graded = Counter(role.grade_id for role in roles if role.get("grade") or role.get("task"))
    if twice := [name for name, count in graded.items() if count > 1]:
        raise UsageError(f"two cells in {assignment.source} have the id {twice[0]}; rename one")


def _refuse_secrets(assignment: CourseAssignment) -> None:
    """Raise UsageError if source/ has a copy of a solution, hidden test, seed or answer key."""
    curriculum = assignment.settings.curriculum
    seeds = [*assignment.out.glob("seed*"), *(assignment.root / PRIVATE).rglob("seed*")]
    keys = filter(None, [key_path(assignment.settings)])
    secrets = set(map(_words_in, [*curriculum.secret_files(), *seeds, *keys])) - {()}
    # Public and hidden tests may each have a copy of one conftest.py or data file.
    shared = set(map(_words_in, curriculum.files(PUBLIC).values()))
    secrets -= shared.difference(map(_words_in, curriculum.files(SOLUTIONS).values()))
    for path in assignment.source.rglob("*"):
        if _words_in(path) in secrets:
            raise UsageError(
                f"{path} gives away answers, and nbgrader would release it to students; "
                f"remove it, then run `{assignment.set_up_command}`"
            )


def _words_in(path: Path) -> tuple[bytes, ...]:
    """Return a file's contents without its white space, which an editor may have changed."""
    return tuple(path.read_bytes().split()) if path.is_file() else ()
