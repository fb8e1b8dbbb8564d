"""Read curriculum.toml, which says what a curriculum holds."""

import keyword
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from eigencheck.tasks.task import short_name
from eigenlings import layout
from eigenlings.content import tables
from eigenlings.errors import UsageError

FILE_NAME = "curriculum.toml"
FORMAT = 1


@dataclass(frozen=True)
class Library:
    requirement: str  # in pip's format
    warm: Sequence[str] = ()  # modules that are imported before the time limit starts


@dataclass(frozen=True)
class Manifest:
    title: str
    modules: list[str]
    core: list[str]
    libraries: Mapping[str, Library]  # by import name
    takes_from_kit: bool


_ALWAYS = {"numpy": Library("numpy>=1.26", ["numpy.linalg", "numpy.random"])}
_HANDOUT_FOLDERS = {"eigencheck", "eigenlings", "exercises", "experiments", "lessons", "tests"}


def read_manifest(root: Path) -> Manifest:
    if not (root / FILE_NAME).is_file():
        raise UsageError(
            f"{root} is not a curriculum: it has no {FILE_NAME}; check the path, or make one "
            "with `eigenlings new DIR MODULE`"
        )
    with tables.reading(root / FILE_NAME) as table:
        known = ["format", "title", "from_kit", "modules", "core", "libraries"]
        tables.refuse_unknown(table, known)
        if table.get("format", FORMAT) != FORMAT:
            raise UsageError(f"this release reads format {FORMAT} only; upgrade eigenlings")
        if not (title := tables.text(table, "title")):
            raise UsageError('it needs a title; add a line such as title = "My course"')
        own = tables.names(table, "modules") or []
        for module in own:
            check_module_name(module)
            if own.count(module) > 1:
                raise UsageError(f"modules lists {module} twice; remove one")
        modules, libraries = own, _ALWAYS
        if wanted := tables.names(table, "from_kit"):
            kit = read_manifest(layout.KIT_CURRICULUM)
            taken = select(wanted, kit.modules)
            modules = list(dict.fromkeys([*taken, *own]))
            libraries = {**kit.libraries}
        if not modules:
            raise UsageError("it lists no modules; add one with `eigenlings new DIR MODULE`")
        chosen = tables.names(table, "core")
        core = modules if chosen is None else select(chosen, modules)
        return Manifest(title, modules, core, libraries | _libraries(table), bool(wanted))


def check_module_name(name: str) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", name) or keyword.iskeyword(name):
        raise UsageError(
            f"{name!r} cannot name a module; use up to 40 small letters, digits and underscores, "
            "as in unit1_topic"
        )
    if name in {*sys.stdlib_module_names, *_ALWAYS, *_HANDOUT_FOLDERS} or name.startswith("test_"):
        raise UsageError(f"{name!r} cannot name a module: Python or a handout uses that name")


def select(names: Iterable[str], modules: Sequence[str]) -> list[str]:
    """Convert short or full module names to full names, in teaching order."""
    chosen = set()
    for name in filter(None, (name.strip().lower().removesuffix(".py") for name in names)):
        fitting = [name] if name in modules else [m for m in modules if short_name(m) == name]
        if len(fitting) > 1:
            raise UsageError(f"{name!r} could be {' or '.join(fitting)}; give the full name")
        if not fitting:
            raise UsageError(f"there is no module {name!r}; choose from {_choices(modules)}")
        chosen.update(fitting)
    if not chosen:
        raise UsageError(f"no module is named; choose from {_choices(modules)}")
    return [module for module in modules if module in chosen]


def shortest_name(module: str, modules: Sequence[str]) -> str:
    """Return the module's short name, or its full name if the short name is ambiguous."""
    short = short_name(module)
    return short if list(map(short_name, modules)).count(short) == 1 else module


def _choices(modules: Sequence[str]) -> str:
    return ", ".join(shortest_name(module, modules) for module in modules)


def _libraries(table: tables.Table) -> dict[str, Library]:
    libraries, entries = {}, tables.section(table, "libraries")
    for name in entries:
        entry = tables.section(entries, name)
        tables.refuse_unknown(entry, ["requirement", "warm"], f" in [libraries.{name}]")
        warm = tables.names(entry, "warm")
        requirement = tables.text(entry, "requirement") or name
        libraries[name] = Library(requirement, [name] if warm is None else warm)
    return libraries
