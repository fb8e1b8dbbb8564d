"""Recognise errors that another version of Python or of a library would not give."""

import functools
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from eigencheck.runtime.versions import PYTHON, release

# Names that only some supported releases have, grouped by library and by those releases.
# tests/tools/survey_versions.py writes this file.
_TABLE = Path(__file__).with_name("version_differences.json")
# Maps each error message about a missing name to the form of that name in the table.
_MISSING_NAMES = {
    r"module '([\w.]+)' has no attribute '(\w+)'": r"\1.\2",
    r"'(?:\w+\.)*(\w+)' object has no attribute '(\w+)'": r"\1.\2",
    r"cannot import name '(\w+)' from '([\w.]+)'": r"\2.\1",
    r"No module named '([\w.]+)'": r"\1",
    r"`np\.(\w+)` was removed": r"numpy.\1",
    r"`(\w+)` was removed from the (\w+) class": r"\2.\1",
    r"\b(\w+)(?:\.__init__)?\(\) got an unexpected keyword argument '(\w+)'": r"\1(\2)",
    r"'(\w+)' is an invalid keyword argument for (\w+)\(\)": r"\2(\1)",
}
_NEWER_SYNTAX = re.compile(r"this syntax needs Python (3\.\d\d) or newer")
# Errors that only some numpy releases raise: what the code does, and a release that accepts it.
_CHANGED_IN_NUMPY = {
    r"only 0-dimensional arrays can be converted": ("an array of one number as a number", "1.26"),
    r"with a sequence\.$": ("an array of one number as a number", "1.26"),
    r"Unable to avoid copy while creating an array": ("copy=False where a copy is needed", "1.26"),
    r"must be \(arrays of\) 3-dimensional vectors": ("np.cross in two dimensions", "1.26"),
    r"Python integer -?\d+ out of bounds for": ("an integer that its type cannot hold", "1.26"),
    r"NoneType copy mode not allowed": ("copy=None", "2.0"),
    r"^_?clip(?:_dispatcher)?\(\) missing \d required": ("np.clip with one bound", "2.1"),
}


class Feature(NamedTuple):
    """A feature that the student's code seems to use, but the grader's version does not support."""

    description: str
    library: str
    release: str  # a release of the library that supports the feature


def feature_behind(error: str, graders: Mapping[str, str]) -> Feature | None:
    """Return the version-dependent feature that explains an error, or None.

    The result does not quote the error's text.
    """
    for feature in _features(error, graders):
        if feature.library in graders and feature.release != release(graders[feature.library]):
            return feature
    return None


def _features(error: str, graders: Mapping[str, str]) -> Iterator[Feature]:
    if syntax := _NEWER_SYNTAX.search(error):
        yield Feature("newer syntax", PYTHON, syntax[1])
    for pattern, (description, accepted_by) in _CHANGED_IN_NUMPY.items():
        if re.search(pattern, error):
            yield Feature(description, "numpy", accepted_by)
    for pattern, spelling in _MISSING_NAMES.items():
        if match := re.search(pattern, error):
            # numpy 1 names a function's dispatcher in place of the function.
            name = re.sub(r"^_(\w+)_dispatcher\(", r"\1(", match.expand(spelling))
            for library, releases in _releases_with().get(name, []):
                if release(graders.get(library, "")) not in releases:
                    yield Feature(name.replace(")", "=...)"), library, releases[0])


@functools.cache
def _releases_with() -> dict[str, list[tuple[str, list[str]]]]:
    found: dict[str, list[tuple[str, list[str]]]] = {}
    for library, groups in json.loads(_TABLE.read_bytes()).items():
        for releases, names in groups.items():
            for name in names.split():
                found.setdefault(name, []).append((library, releases.split()))
    return found
