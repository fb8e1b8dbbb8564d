"""Write the folder or the notebook that a student gets."""

import os
from dataclasses import replace
from pathlib import Path

from eigencheck.selfcheck.handout_folder import skeleton_path, work_path
from eigencheck.tasks.handout_record import RECORD, HandoutRecord
from eigenlings import layout
from eigenlings.atomic import write_atomically
from eigenlings.content.assignment import DEFAULT_NAME, Assignment
from eigenlings.content.curriculum import EXERCISES, LESSONS, SOLUTIONS, Curriculum
from eigenlings.content.manifest import FILE_NAME
from eigenlings.content.problem_key import key_path
from eigenlings.errors import UsageError
from eigenlings.handout import problem_banks
from eigenlings.handout.build import handout_files as handout_files
from eigenlings.handout.build import recorded_files as recorded_files
from eigenlings.handout.build import self_check_files
from eigenlings.handout.colab import colab_notebook
from eigenlings.handout.lesson_pages import supporting_files
from eigenlings.handout.writing import MANIFEST as MANIFEST
from eigenlings.handout.writing import write_files as write_files

# The kinds of file in which students write their code.
FORMATS = ("module", "notebook")
COLAB = "colab"  # one notebook, and no folder


def write_handout(folder: Path, assignment: Assignment, format: str | None = None) -> list[str]:
    """Write or update a handout, and return what to tell the instructor."""
    curriculum, modules = assignment.curriculum, assignment.modules
    refuse_answer_folders(folder, curriculum)
    _refuse_another_assignment(folder, assignment)
    colab_file = folder if folder.suffix == ".ipynb" else folder / f"{assignment.name}.ipynb"

    def handed_out(module: str, as_format: str) -> bool:
        return os.path.lexists(folder / skeleton_path(work_path(module, as_format == "notebook")))

    present = (f for f in FORMATS for m in curriculum.modules if handed_out(m, f))
    other = next(present, COLAB if colab_file.exists() else None)
    format = format or other or "module"
    if other not in (None, format):
        raise UsageError(
            f"{folder} holds a handout in the {other} format; "
            f"add --format {other}, or choose another folder"
        )
    if format == COLAB:
        return [
            *_write_colab(colab_file, assignment),
            *problem_banks.advice_on_problems(assignment),
        ]
    _refuse_private_files(folder, assignment)
    # Also update the modules that are already in the folder, so that they match the new self-check.
    every = [m for m in curriculum.modules if m in modules or handed_out(m, format)]
    told = write_files(folder, handout_files(replace(assignment, chosen_modules=every), format))
    told += problem_banks.advice_on_problems(assignment)
    return [*told, f"Give this folder to students. They start at {folder / 'README.md'}"]


def _write_colab(path: Path, assignment: Assignment) -> list[str]:
    # The lessons themselves are in the notebook's cells.
    data = colab_notebook(assignment, self_check_files(assignment) | supporting_files(assignment))
    try:
        if os.path.lexists(path) and path.read_bytes() != data:
            raise UsageError(
                f"{path} is there already, and may hold work; move it away to get a fresh one"
            )
        write_atomically(path, data)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}; choose another place") from None
    return [f"Give students {path}. They upload it to Colab, and need nothing else."]


def refuse_answer_folders(folder: Path, curriculum: Curriculum) -> None:
    """Raise UsageError if writing a handout to `folder` could expose or overwrite answers.

    `folder` must not contain a curriculum, and must not be inside the kit's code or inside a
    curriculum's solutions, exercises, lessons or tests.
    """
    place = folder.resolve()
    content = [layout.PACKAGE, layout.EIGENCHECK]
    for root in {*curriculum.roots, layout.KIT_CURRICULUM}:
        content += [root / name for name in (SOLUTIONS, EXERCISES, LESSONS, "tests")]
    is_a_source = any(os.path.lexists(place / sign) for sign in ("grader/eigenlings", FILE_NAME))
    holds_ours = curriculum.root.is_relative_to(place)
    if is_a_source or holds_ours or any(map(place.is_relative_to, content)):
        raise UsageError(
            f"{folder} contains the kit or a curriculum, or is part of one, so students could "
            "see the solutions; name a new folder"
        )


def _refuse_private_files(folder: Path, assignment: Assignment) -> None:
    """Raise UsageError if `folder` contains private files, such as the marks or the roster."""
    out = assignment.out if assignment.out and assignment.out.exists() else None
    for path, what in [
        (key_path(assignment), "the key to the problems"),
        (out, "the class's marks and the secret seed"),
        (assignment.roster, "the roster"),
        (
            None if assignment.seed is None else assignment.settings_file,
            "the settings, with the secret seed",
        ),
    ]:
        if path and path.resolve().is_relative_to(folder.resolve()):
            raise UsageError(
                f"{folder} is for students, but contains {path} ({what}); name a new folder"
            )


def _refuse_another_assignment(folder: Path, assignment: Assignment) -> None:
    try:
        name = HandoutRecord.from_bytes((folder / RECORD).read_bytes()).assignment
    except (OSError, ValueError, TypeError, KeyError):
        return
    if name not in (assignment.name, DEFAULT_NAME):
        raise UsageError(
            f"{folder} holds the handout of {name}; "
            f"add --assignment {name}, or choose another folder"
        )
