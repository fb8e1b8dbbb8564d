"""Add a module to a curriculum: an example to rewrite, or an existing solution and its tests."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
import tomlkit

from eigenlings import layout
from eigenlings.atomic import write_atomically
from eigenlings.content import adoption, curriculum, manifest, tables
from eigenlings.content.pytest_files import PytestFile, pytest_tasks
from eigenlings.errors import UsageError

_TEMPLATES = Path(__file__).with_name("new_module")
_MANIFEST = """\
format = {format}
title = {title}

# Modules of the kit that come before yours, by short or full name.
from_kit = []

# Yours, in teaching order.
modules = []

# A library that students are to install, by its import name:
# [libraries.sympy]
# requirement = "sympy>=1.12"
"""


def add_module(folder: Path, module: str) -> list[str]:
    """Add a small working module, and return the files that were written."""
    manifest.check_module_name(module)
    return _add(folder, module, _manifest_of(folder), _example_files(module))


def add_existing(folder: Path, module: str, solution: Path, tests: Sequence[Path]) -> list[str]:
    """Add a module whose hidden checks are `tests`, and return the files that were written."""
    manifest.check_module_name(module)
    document = _manifest_of(folder)
    files = adoption.adopted_files(module, solution, tests)
    # Reject an invalid pytest marker before anything is written.
    named = [PytestFile(path.name, path, True) for path in tests if path.suffix == ".py"]
    pytest_tasks(module, named, [])
    known = tables.names(document.unwrap(), "modules") or []
    for name, requirement in adoption.libraries_of(solution, known).items():
        libraries = document.setdefault("libraries", tomlkit.table(is_super_table=True))
        libraries.setdefault(name, {"requirement": requirement})
    return _add(folder, module, document, files)


def _add(folder: Path, module: str, document: Any, files: Mapping[str, bytes]) -> list[str]:
    """Write the files and the manifest. Refuse to overwrite an existing file of the module."""
    taken = tables.names(document.unwrap(), "from_kit")
    if taken and module in manifest.select(taken, curriculum.Curriculum().modules):
        raise UsageError(f"{module} is taken from the kit already; choose another name")
    for name in files:
        if os.path.lexists(folder / name):
            raise UsageError(
                f"{folder / name} is there already; choose another name for the module"
            )
    for name, text in files.items():
        write_atomically(folder / name, text)
    for key in ["modules", *document.keys() & {"core"}]:
        if module not in (listed := tables.names(document.unwrap(), key) or []):
            if not isinstance(document.get(key), list):
                document[key] = listed
            document[key].append(module)
    write_atomically(folder / manifest.FILE_NAME, tomlkit.dumps(document))
    return list(files)


def _manifest_of(folder: Path) -> Any:
    path = folder / manifest.FILE_NAME
    if folder.resolve() == layout.PACKAGE / "bundled":
        raise UsageError(
            f"{folder} is the installed kit, which an upgrade replaces; choose another folder"
        )
    if path.exists():
        with tables.reading(path):
            return tomlkit.parse(path.read_text(encoding="utf-8-sig"))
    title = tomlkit.string(folder.resolve().name or "My course").as_string()
    return tomlkit.parse(_MANIFEST.format(format=manifest.FORMAT, title=title))


def _example_files(module: str) -> dict[str, bytes]:
    hidden = f"{curriculum.HIDDEN}/{module}"
    places = {
        "solution.py": curriculum.solution_path(module),
        "checks.py": curriculum.checks_path(module),
        "mistakes.py": curriculum.mistakes_path(module),
        "short.py": f"{hidden}/variants/short.py",
        "arrays.py": f"{hidden}/variants/arrays.py",
        "questions.toml": f"{hidden}/questions.toml",
        "lesson.md": curriculum.lesson_path(module),
        "show.py": f"{curriculum.LESSONS}/{module}/show.py",
    }
    loader = jinja2.FileSystemLoader(_TEMPLATES)
    templates = jinja2.Environment(loader=loader, keep_trailing_newline=True)
    return {
        place: templates.get_template(f"{name}.jinja").render(module=module).encode()
        for name, place in places.items()
    }
