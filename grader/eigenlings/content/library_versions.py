"""Report the versions that grading uses, and the requirements that install the same ones."""

import re
from importlib import metadata

from eigencheck.runtime.versions import PYTHON, installed_versions, package_name, release
from eigenlings.content.curriculum import Curriculum

_SUPPORTS = re.compile(r"Programming Language :: Python :: 3\.(\d+)")


def grader_versions(curriculum: Curriculum) -> dict[str, str]:
    """Return the installed versions of Python and the curriculum's libraries."""
    libraries = curriculum.libraries.values()
    return installed_versions(package_name(library.requirement) for library in libraries)


def matching_requirements(curriculum: Curriculum) -> list[str]:
    """Return pip requirements that pin each library to the release that grading uses.

    Each requirement applies only to the Python versions that the release supports. On any other
    Python version, pip would have to build the library from source.
    """
    versions = grader_versions(curriculum)
    own = int(versions.pop(PYTHON).split(".")[1])
    requirements = []
    for name, version in versions.items():
        if re.fullmatch(r"\d+(\.\d+)+", version):  # not a build from source, nor a pre-release
            classifiers = metadata.metadata(name).get_all("Classifier") or []
            minors = [int(match[1]) for match in map(_SUPPORTS.fullmatch, classifiers) if match]
            oldest, newest = min([own, *minors]), max([own, *minors])
            pythons = f"python_version >= '3.{oldest}' and python_version <= '3.{newest}'"
            requirements.append(f"{name}=={release(version)}.*; {pythons}")
    return requirements
