"""Pack the installed kit and an assignment, so that another machine gives the same marks."""

import contextlib
import sys
from collections.abc import Mapping
from dataclasses import asdict
from importlib import metadata
from pathlib import Path

import tomlkit

from eigencheck.runtime.versions import package_name
from eigencheck.tasks.task import PUBLIC
from eigenlings import layout
from eigenlings.content import manifest
from eigenlings.content.assignment import Assignment
from eigenlings.content.curriculum import EXERCISES, HIDDEN, LESSONS, SOLUTIONS, Curriculum
from eigenlings.content.problem_key import key_bytes, key_name
from eigenlings.content.settings import FILE_NAME, read_settings

Files = dict[str, bytes]  # by relative path
PYTHON = "/opt/eigenlings/env/bin/python"  # once install.sh has run
PYTHON_VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"
_HERE = Path(__file__).parent


def kit_files(assignment: Assignment) -> Files:
    """Return the kit's files under kit/, with install.sh and the files that it needs."""
    requirements, version = _requirements(assignment), metadata.version("eigenlings")
    texts = {
        # Read as text, because a checkout on Windows may have changed the line endings.
        **{name: (_HERE / name).read_text("utf-8") for name in ("install.sh", "fetch_python.py")},
        "python-version": PYTHON_VERSION,
        # This metadata gives the shipped kit its version number, which each result records.
        f"kit/eigenlings-{version}.dist-info/METADATA": f"Name: eigenlings\nVersion: {version}",
        "requirements.txt": "\n".join(requirements),
        "versions.txt": "\n".join(_installed_versions(requirements)),
    }
    code = {
        f"kit/{path.relative_to(package.parent).as_posix()}": path.read_bytes()
        for package in (layout.PACKAGE, layout.EIGENCHECK)
        for path in sorted(package.rglob("*"))
        if path.is_file() and not {"__pycache__", "bundled"} & {*path.relative_to(package).parts}
    }
    content = _curriculum_files(Curriculum(), "kit/eigenlings/bundled")
    return {**{name: f"{text}\n".encode() for name, text in texts.items()}, **code, **content}


def assignment_files(assignment: Assignment) -> Files:
    """Return the files that `shipped_assignment` reads: settings, problem key and curriculum."""
    values = {
        "modules": assignment.modules,
        "sandbox": assignment.sandbox,
        "due": assignment.due,
        "late_percent_a_day": assignment.late_percent_a_day,
        "time_zone": assignment.time_zone,
        "grace_minutes": assignment.grace_minutes,
        "slip_days": assignment.slip_days,
        "max_days_late": assignment.max_days_late,
        "platform_late_policy": assignment.platform_late_policy,
        "skip": sorted(assignment.skip),
        "hints": assignment.hints,
        "self_check": assignment.self_check,
        "written": assignment.written,
        "problems": assignment.problems,
        "credit": dict(assignment.credit),
        "seed": assignment.seed,
        "points": dict(assignment.points),
        "limits": asdict(assignment.limits),
    }
    stated = {key: value for key, value in values.items() if value is not None}
    settings: dict[str, object] = {"assignments": {assignment.name: stated}}
    files: Files = {}
    if assignment.curriculum.root != layout.KIT_CURRICULUM:
        settings = {"curriculum": "curriculum", **settings}
        files = _curriculum_files(assignment.curriculum, "curriculum")
    if key := key_bytes(assignment):
        files[key_name(assignment)] = key
    return {FILE_NAME: tomlkit.dumps(settings).encode(), **files}


def shipped_assignment(folder: Path) -> Assignment:
    (assignment,) = read_settings(folder / FILE_NAME).assignments.values()
    return assignment


def write_files(files: Mapping[str, bytes], folder: Path) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _curriculum_files(curriculum: Curriculum, under: str) -> Files:
    """Return the files in a curriculum's folder, without those that it inherits from the kit."""
    files = {manifest.FILE_NAME: curriculum.root / manifest.FILE_NAME}
    for folder in (SOLUTIONS, PUBLIC, HIDDEN, LESSONS, EXERCISES):
        for name, path in curriculum.files(folder).items():
            if path == curriculum.root / folder / name:
                files[f"{folder}/{name}"] = path
    return {f"{under}/{name}": path.read_bytes() for name, path in files.items()}


def _requirements(assignment: Assignment) -> list[str]:
    kit = [line for line in metadata.requires("eigenlings") or [] if "extra ==" not in line]
    course = [library.requirement for library in assignment.curriculum.libraries.values()]
    # nbgrader would install JupyterLab too. Students' code needs only its dependency IPython.
    wanted = ["ipython" if package_name(line) == "nbgrader" else line for line in kit]
    return sorted({*wanted, *course, *assignment.extra_packages})


def _installed_versions(requirements: list[str]) -> list[str]:
    """Pin the installed versions, because another numpy may draw other cases from the same seed."""
    versions = []
    for name in sorted(set(map(package_name, requirements)) - {""}):
        with contextlib.suppress(metadata.PackageNotFoundError):
            versions.append(f"{name}=={metadata.version(name).partition('+')[0]}")
    return versions
