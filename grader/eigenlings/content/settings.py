"""Read and edit eigenlings.toml, in which an instructor describes a course's assignments."""

import difflib
import math
import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields, replace
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

import tomlkit

from eigenlings import layout
from eigenlings.atomic import write_atomically
from eigenlings.content import tables
from eigenlings.content.assignment import DEFAULT_NAME, Assignment, Limits
from eigenlings.content.curriculum import Curriculum
from eigenlings.content.mistakes import check_credit
from eigenlings.content.problems import declared_problems
from eigenlings.content.questions import all_questions
from eigenlings.errors import UsageError

FILE_NAME = "eigenlings.toml"
KEYS = [
    *("modules", "skip", "points", "credit", "written", "problems", "hints", "self_check"),
    *("due", "time_zone", "late_percent_a_day", "grace_minutes", "slip_days", "max_days_late"),
    *("platform_late_policy", "roster", "groups", "gradebook_column", "out"),
    *("limits", "seed", "sandbox", "container", "container_base", "extra_packages"),
]
OUTPUT_FOLDERS = "marks"


@dataclass(frozen=True)
class Settings:
    # The top-level settings. Named assignments inherit them, except modules, due date and seed.
    default: Assignment
    # The assignments in the file. The default assignment is included if it lists modules, or if the
    # file has no other assignment.
    assignments: Mapping[str, Assignment]
    # The parent of the output folders of named assignments that do not set `out`.
    outputs: Path | None = None

    def chosen(self, name: str | None, modules: list[str] | None) -> Assignment:
        """Return the assignment to hand out.

        If the file has only named assignments, either `name` or `modules` is required.
        """
        if not (name or modules or DEFAULT_NAME in self.assignments):
            raise UsageError(
                f"give --assignment NAME, which is one of {', '.join(self.assignments)}. For an "
                f"assignment that is not in {FILE_NAME}, give its --modules"
            )
        return self.assignment(name, modules)

    def assignment(self, name: str | None = None, modules: list[str] | None = None) -> Assignment:
        """Return the assignment called `name`, or the default assignment.

        `modules` overrides the assignment's modules. If `modules` is given, `name` may be an
        assignment that is not in the settings file.
        """
        name = name or DEFAULT_NAME
        found = self.assignments.get(name)
        if found is None and modules is None and name != DEFAULT_NAME:
            raise UsageError(
                f"there is no assignment {name!r}; choose from {', '.join(self.assignments)}, "
                f"add [assignments.{name}] to {FILE_NAME}, or give its --modules"
            )
        if found is None:
            is_default = name == DEFAULT_NAME
            found = self.default if is_default else _like(self.default, name, self.outputs)
        if modules is None:
            return found
        return replace(found, chosen_modules=found.curriculum.select(modules))


def read_settings(path: Path | None, curriculum: Curriculum | None = None) -> Settings:
    """Read the settings file, or return the default settings if `path` is None.

    If `curriculum` is given, it overrides the curriculum that the file specifies.
    """
    if path is None:
        return _settings({}, curriculum or Curriculum(), None)
    with tables.reading(path) as table:
        tables.refuse_unknown(table, ["curriculum", *KEYS, "assignments"])
        folder = tables.text(table, "curriculum")
        root = path.parent / Path(folder).expanduser() if folder else layout.KIT_CURRICULUM
        return _settings(table, curriculum or Curriculum(root), path.absolute())


def save_modules(path: Path, assignment: Assignment) -> None:
    """Save an assignment's modules and curriculum in the settings file, and change nothing else."""
    curriculum, is_new = assignment.curriculum, not path.exists()
    document = tomlkit.parse(_template(assignment) if is_new else path.read_text("utf-8-sig"))
    table: Any = document
    if assignment.name != DEFAULT_NAME or DEFAULT_NAME in document.get("assignments", {}):
        if not is_new and not document.keys() & {"modules", "assignments"}:
            document["modules"] = curriculum.short_names(curriculum.core)  # keep the default
        every = document.setdefault("assignments", tomlkit.table(is_super_table=True))
        table = every.setdefault(assignment.name, tomlkit.table())
    table["modules"] = curriculum.short_names(assignment.modules)
    if curriculum.root != layout.KIT_CURRICULUM:
        relative = os.path.relpath(curriculum.root, path.parent.resolve())
        document["curriculum"] = Path(relative).as_posix()
    write_atomically(path, tomlkit.dumps(document))


def _template(assignment: Assignment) -> str:
    limits = "".join(f"{limit.name} = {limit.default}\n" for limit in fields(Limits))
    task = assignment.tasks[0]
    return (
        "# With false, students' code can read the answers and change your files.\n"
        "sandbox = true\n\n"
        f"[limits]\n{limits}\n"
        "# Tasks that are not listed keep their usual points.\n"
        f"[points]\n# {task.id} = {task.points:g}\n"
    )


def _settings(table: tables.Table, curriculum: Curriculum, file: Path | None) -> Settings:
    default = _with_settings(Assignment(curriculum, settings_file=file), table)
    outputs = default.out or (file and file.parent / OUTPUT_FOLDERS)
    default = replace(default, out=default.out or (outputs and outputs / DEFAULT_NAME))
    listed = tables.section(table, "assignments")
    assignments = {DEFAULT_NAME: default} if default.chosen_modules or not listed else {}
    for name in listed:
        stated = tables.section(listed, name)
        tables.refuse_unknown(stated, KEYS, f" in [assignments.{name}]")
        base = default if name == DEFAULT_NAME else _like(default, name, outputs)
        try:
            assignments[name] = _with_settings(base, stated)
        except UsageError as error:
            raise UsageError(f"in [assignments.{name}], {error}") from None
    if len({name.casefold() for name in assignments}) < len(assignments):
        raise UsageError("two assignments' names differ only in letter case; rename one")
    owners: dict[Path | None, str] = {}
    for name, assignment in assignments.items():
        if (first := owners.setdefault(assignment.out and assignment.out.resolve(), name)) != name:
            raise UsageError(f"{first} and {name} have the same `out`; give each its own folder")
    return Settings(default, assignments, outputs)


def _like(default: Assignment, name: str, outputs: Path | None) -> Assignment:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,59}", name):
        raise UsageError(
            f"{name!r} cannot name an assignment; use letters, digits, - and _, as in hw1"
        )
    out = outputs and outputs / name
    return replace(default, name=name, chosen_modules=None, due=None, seed=None, out=out)


def _with_settings(base: Assignment, table: tables.Table) -> Assignment:
    curriculum, modules = base.curriculum, tables.names(table, "modules")
    limits = _numbers(table, "limits", [limit.name for limit in fields(Limits)], zero_allowed=False)
    stated: dict[str, Any] = {
        "chosen_modules": None if modules is None else curriculum.select(modules),
        "points": {**base.points, **_points(table, curriculum)},
        "limits": replace(base.limits, **limits),
        "sandbox": tables.flag(table, "sandbox"),
        "container": tables.flag(table, "container"),
        "container_base": (base_image := tables.text(table, "container_base")),
        "extra_packages": tables.names(table, "extra_packages"),
        "written": tables.flag(table, "written"),
        "time_zone": (zone := _time_zone(table)),
        "due": _due(table.get("due"), zone or base.time_zone),
        "grace_minutes": _whole_number(table, "grace_minutes"),
        "slip_days": _whole_number(table, "slip_days"),
        "max_days_late": _whole_number(table, "max_days_late"),
        "skip": _skipped(table, curriculum),
        "hints": tables.flag(table, "hints"),
        "self_check": (self_check := table.get("self_check")),
        "problems": tables.flag(table, "problems"),
        "credit": {**base.credit, **_credit(table, curriculum)},
        "gradebook_column": tables.text(table, "gradebook_column"),
        **{key: _path(table, key, base.settings_file) for key in ("roster", "groups", "out")},
        "late_percent_a_day": (percent := table.get("late_percent_a_day")),
        "platform_late_policy": tables.flag(table, "platform_late_policy"),
        "seed": (seed := table.get("seed")),
    }
    if percent is not None and not (type(percent) in (int, float) and 0 <= percent <= 100):
        raise UsageError(f"late_percent_a_day is {percent!r}; make it a number from 0 to 100")
    if base_image and not re.fullmatch(r"\w[\w./:@-]*", base_image):
        raise UsageError(f"container_base is {base_image!r}; name an image, as in ubuntu:24.04")
    if self_check not in (None, "full", "examples"):
        raise UsageError(f'self_check is {self_check!r}; make it "full" or "examples"')
    if seed is not None and type(seed) is not int:
        raise UsageError(f"seed is {seed!r}; make it a whole number")
    return replace(base, **{key: value for key, value in stated.items() if value is not None})


def _path(table: tables.Table, key: str, settings_file: Path | None) -> Path | None:
    """Read a path setting. A relative path is resolved from the settings file's folder."""
    text = tables.text(table, key)
    return settings_file.parent / Path(text).expanduser() if text and settings_file else None


def _whole_number(table: tables.Table, key: str) -> int | None:
    value = table.get(key)
    if value is not None and not (type(value) is int and 0 <= value <= 100_000):
        raise UsageError(f"{key} is {value!r}; make it a whole number, from 0 to 100000")
    return value


def _time_zone(table: tables.Table) -> str | None:
    name = tables.text(table, "time_zone")
    try:
        return name and ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        near = difflib.get_close_matches(str(name), available_timezones(), n=1)
        fix = f"did you mean {near[0]!r}?" if near else 'use a name such as "America/New_York"'
        raise UsageError(f"there is no time zone {name!r}; {fix}") from None


def _skipped(table: tables.Table, curriculum: Curriculum) -> frozenset[str] | None:
    if not (ids := tables.names(table, "skip")):
        return None if ids is None else frozenset()
    tables.refuse_unknown(dict.fromkeys(ids), _marked_ids(curriculum), " in skip")
    for module in curriculum.modules:
        if all(task.id in ids for task in curriculum.tasks_of(module)):
            raise UsageError(f"skip names every task of {module}; leave it out of modules instead")
    return frozenset(ids)


def _credit(table: tables.Table, curriculum: Curriculum) -> dict[str, float]:
    shares = dict(tables.section(table, "credit"))
    for mistake, share in shares.items():
        if type(share) not in (int, float) or not 0 <= share < 1:
            raise UsageError(
                f"the credit for {mistake} is {share!r}; make it a share of the points, "
                "at least 0 and below 1, such as 0.5"
            )
    check_credit(curriculum, shares)
    return shares


def _due(value: object, time_zone: str | None) -> datetime | None:
    try:
        due = datetime.fromisoformat(value) if isinstance(value, str) else value
    except ValueError:
        due = value
    if due is None or (isinstance(due, datetime) and due.tzinfo):
        return due
    if isinstance(due, datetime) and time_zone:
        return due.replace(tzinfo=ZoneInfo(time_zone))
    raise UsageError(
        f"due is {value}; give a date, a time and its offset from UTC, "
        "as in 2027-02-01T23:59:00-05:00. With time_zone set, the offset may be left out"
    )


def _points(table: tables.Table, curriculum: Curriculum) -> dict[str, float]:
    if not table.get("points"):
        return {}  # return early, to avoid loading every module's declarations
    return _numbers(table, "points", _marked_ids(curriculum), zero_allowed=True)


def _marked_ids(curriculum: Curriculum) -> list[str]:
    tasks = [task.id for task in curriculum.tasks_in(curriculum.modules)]
    problems = [
        p.id for module in curriculum.modules for p in declared_problems(curriculum, module)
    ]
    return tasks + problems + [question.id for question in all_questions(curriculum)]


def _numbers(
    table: tables.Table, section: str, known: Collection[str], zero_allowed: bool
) -> dict[str, float]:
    # Without quotes, TOML reads module.function as a table within the table.
    numbers: dict[str, Any] = {}
    for key, value in tables.section(table, section).items():
        inner = value if isinstance(value, dict) else {"": value}
        numbers |= {f"{key}.{name}".rstrip("."): number for name, number in inner.items()}
    tables.refuse_unknown(numbers, known, f" in [{section}]")
    for key, number in numbers.items():
        usable = type(number) in (int, float) and math.isfinite(number) and number <= 1e6
        if not usable or number < 0 or (number == 0 and not zero_allowed):
            least = "0" if zero_allowed else "above 0"
            raise UsageError(f"{key} is {number!r}; make it a number, from {least} to a million")
    return numbers
