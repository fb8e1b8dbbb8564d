"""Store an output folder's assignment in its ledger, so that a command needs only the folder."""

import os
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, get_type_hints

import msgspec

from eigenlings import layout
from eigenlings.content.assignment import DEFAULT_NAME, Assignment
from eigenlings.content.curriculum import Curriculum
from eigenlings.content.settings import Settings, read_settings
from eigenlings.errors import UsageError
from eigenlings.grading.class_facts import CLASS_LISTS, ClassLists
from eigenlings.grading.markbook import HELD, Markbook
from eigenlings.ledger import Ledger
from eigenlings.students import read_groups, read_roster

# Settings that are left out of the stored copy. The ledger stores the roster, the groups and the
# seed separately. The sandbox is on unless the settings file turns it off.
_NOT_COPIED = ("curriculum", "settings_file", "out", "roster", "groups", "seed", "sandbox")


@dataclass(frozen=True)
class HeldAssignment:
    name: str
    modules: list[str]
    handout: list[str] | None = None  # the modules that the handouts recorded, if any
    changed_settings: dict[str, str] = field(default_factory=dict)
    # Absolute paths, as they were at the last run.
    folder: str = ""
    settings: str | None = None
    curriculum: str | None = None  # None for the built-in curriculum
    copy: dict[str, Any] = field(default_factory=dict)  # the settings, in case the file is gone

    def is_from(self, settings: Path, folder: Path) -> bool:
        """Return whether `folder` was marked with this settings file."""
        return not self.settings or settings.resolve() in _where_it_is(self.settings, self, folder)


def hold(
    path: Path, ledger: Ledger, assignment: Assignment, handout: list[str] | None = None
) -> None:
    """Store in the ledger which assignment and settings the output folder `path` is graded with."""
    root, settings = assignment.curriculum.root, assignment.settings_file
    held = HeldAssignment(
        assignment.name,
        list(assignment.modules),
        handout,
        assignment.changed_settings,
        str(path.resolve()),
        str(settings.resolve()) if settings else None,
        None if root == layout.KIT_CURRICULUM else str(root),
        _copy_of(assignment),
    )
    ledger.remember(HELD, held)


def _copy_of(assignment: Assignment) -> dict[str, Any]:
    names = [each.name for each in fields(Assignment) if each.name not in _NOT_COPIED]
    lists = {"skip": sorted(assignment.skip), "extra_packages": list(assignment.extra_packages)}
    return {name: getattr(assignment, name) for name in names} | lists


def class_lists_of(assignment: Assignment) -> ClassLists:
    return ClassLists(read_roster(assignment.roster), read_groups(assignment.groups))


def hold_class_lists(ledger: Ledger, assignment: Assignment) -> None:
    """Store the current roster and groups. Without a settings file, keep the stored groups."""
    if assignment.settings_file:
        ledger.remember(CLASS_LISTS, class_lists_of(assignment))
    elif assignment.roster:
        stored = ledger.recall(CLASS_LISTS, ClassLists) or ClassLists()
        ledger.remember(CLASS_LISTS, replace(stored, roster=read_roster(assignment.roster)))


def held_assignment(path: Path, ledger: Ledger) -> Assignment:
    """Return the assignment that was graded into the output folder `path`.

    The modules are those of the last grading run. The settings are read again from the settings
    file. If that file no longer names this assignment or its modules, it may have been rewritten
    for the next assignment, so the settings of the last run are used instead.
    """
    if not (held := ledger.recall(HELD, HeldAssignment)):
        raise UsageError(f"{path} holds no marks yet; run `grade` with --out {path}")
    curriculum = Curriculum()
    if held.curriculum:
        if not (roots := _where_it_is(held.curriculum, held, path)):
            raise UsageError(
                f"the curriculum of {path} is no longer in {held.curriculum}; run `grade` again, "
                "with --curriculum"
            )
        curriculum = Curriculum(roots[0])
    kinds = get_type_hints(Assignment)
    stated = {name: msgspec.convert(value, kinds[name]) for name, value in held.copy.items()}
    as_graded = Assignment(curriculum, **stated)
    for file in _where_it_is(held.settings, held, path) if held.settings else []:
        if today := _as_described(as_graded, read_settings(file, curriculum)):
            return replace(
                today, chosen_modules=held.modules, seed=None, container=as_graded.container
            )
    return as_graded


def settings_file_of(path: Path, ledger: Ledger) -> Path | None:
    """Return the settings file that the folder was graded with, if it still exists."""
    held = ledger.recall(HELD, HeldAssignment)
    places = _where_it_is(held.settings, held, path) if held and held.settings else []
    return places[0] if places else None


def on_unused_settings(book: Markbook) -> list[str]:
    """Return a warning if the settings file has changed but no longer applies to this folder."""
    used = book.assignment
    if used.settings_file or not (file := settings_file_of(book.path, book.ledger)):
        return []
    today = read_settings(file, used.curriculum).default
    today = replace(today, chosen_modules=used.chosen_modules, container=used.container)
    if _copy_of(today) == _copy_of(used):
        return []
    return [
        f"{book.path} keeps the settings that it was last graded with, because {file} does not "
        "name its assignment or its modules. To apply that file, run `grade`."
    ]


def _as_described(as_graded: Assignment, settings: Settings) -> Assignment | None:
    """Find the assignment in the settings, by its name or by its modules."""
    found = settings.assignments.get(as_graded.name)
    if as_graded.name != DEFAULT_NAME:
        return found
    found = found or settings.default
    if found.chosen_modules:
        return found if set(found.modules) == set(as_graded.modules) else None
    # The roster and the sandbox apply even if the other settings are for another assignment.
    return replace(as_graded, roster=found.roster, sandbox=found.sandbox)


def _where_it_is(stored: str, held: HeldAssignment, folder: Path) -> list[Path]:
    """Return the existing locations of a stored path, the most likely one first.

    The file may have been moved together with the output folder, or may be at its original path.
    """
    places = [Path(stored)]
    if Path(stored).drive == Path(held.folder).drive:
        places.insert(0, (folder.resolve() / os.path.relpath(stored, held.folder)).resolve())
    return [place for place in dict.fromkeys(places) if place.exists()]
