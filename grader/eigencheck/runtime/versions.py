"""Read and compare the versions of Python and of the libraries."""

import contextlib
import functools
import platform
import re
from collections.abc import Iterable, Mapping

PYTHON = "Python"


def package_name(requirement: str) -> str:
    """Return the package of a requirement, such as `numpy` for `numpy>=1.26`."""
    return re.split(r"[^\w.-]", requirement.strip())[0].lower()


def installed_versions(packages: Iterable[str]) -> dict[str, str]:
    """Return the version of Python, and of each of the packages that is installed."""
    versions = {name: _version_of(name) for name in packages if name != PYTHON}
    return {PYTHON: platform.python_version()} | {n: v for n, v in versions.items() if v}


def release(version: str) -> str:
    """Return the release, such as `2.4` for `2.4.6`.

    Versions of one release accept the same code.
    """
    return ".".join(version.split(".")[:2])


def differing(ours: Mapping[str, str], theirs: Mapping[str, str]) -> list[str]:
    """Return the packages that both sides have, but in different releases."""
    return [n for n in ours if n in theirs and release(ours[n]) != release(theirs[n])]


def with_versions(names: Iterable[str], versions: Mapping[str, str]) -> str:
    """List names with their versions, as in "Python 3.12.1, numpy 2.4.6"."""
    return ", ".join(f"{name} {versions[name]}" for name in names)


def has_other_libraries(graders: Mapping[str, str]) -> bool:
    """Return whether a result may differ in grading. Another Python can only raise an error."""
    return bool({*differing(graders, installed_versions(graders))} - {PYTHON})


def notes_on_versions(graders: Mapping[str, str], is_packed: bool = False) -> list[str]:
    """Return a note if the student's versions differ from the grader's, or else an empty list."""
    own = installed_versions(graders)
    if not (names := differing(graders, own)):
        return []
    versions = (
        f"You have {with_versions(names, own)}, and the grader has "
        f"{with_versions(names, graders)}. Most code runs the same."
    )
    if is_packed:
        return [
            f"{versions} Hand in the zip itself, because it records your versions. If a function "
            "that passes here fails there, it goes to your instructor for review."
        ]
    note = f"{versions} An error from this difference goes to your instructor for review."
    if has_other_libraries(graders):
        note += " But a result can also change with no error, so your mark may differ."
    return [note]


@functools.cache
def _version_of(package: str) -> str | None:
    from importlib import metadata  # it is slow to import, and a worker never needs it

    with contextlib.suppress(metadata.PackageNotFoundError, ValueError):
        return metadata.version(package)
    return None
