"""Find which modules an upload holds, and which assignment its handout was made for."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from eigencheck.files.file_names import module_named
from eigencheck.files.module_files import ModuleFiles, Outline
from eigencheck.tasks.handout_record import CHANGED_SETTINGS, RECORD, RECORDED
from eigenlings.content.assignment import SETTING_KINDS
from eigenlings.intake import limits
from eigenlings.intake.contents import Contents
from eigenlings.intake.walk import Walk

# A handout of 0.1.1 has only this list of its files, in which each module has a skeleton.
_MANIFEST = ".handout.json"
_SKELETON = re.compile(rf"{RECORDED}/(\w+)\.(?:py|ipynb)\.skeleton")
_IN_A_NOTEBOOK = re.compile(r"^# eigenlings-record: (.{1,10000})$", re.MULTILINE)
_NAME = re.compile(r"[\w.-]{1,100}")


@dataclass(frozen=True)
class StatedRecord:
    """The assignment that is recorded in a student's handout.

    The record may list modules that the current curriculum does not have.
    """

    modules: tuple[str, ...]  # sorted
    assignment: str | None = None
    changed_settings: frozenset[str] = frozenset()  # values from SETTING_KINDS


@dataclass(frozen=True)
class Survey:
    records: frozenset[StatedRecord] = frozenset()
    held: frozenset[str] = frozenset()  # the modules in the upload, finished or not


def survey_of(walk: Walk, contents: Contents, outline: Outline) -> Survey:
    files = ModuleFiles(contents.code.values(), outline)
    held = [
        module
        for module, functions in outline.items()
        for file in files.candidates(module)
        # A helper that happens to have one task's name does not count as the module.
        if module_named(file.name, [module])
        or 2 * len(file.defined & {*functions}) > len(functions)
    ]
    return Survey(frozenset(filter(None, _records(walk, contents))), frozenset(held))


def _records(walk: Walk, contents: Contents) -> Iterator[StatedRecord | None]:
    for path, file in (walk.files | walk.aside).items():
        home = path.removesuffix(_MANIFEST)
        is_record = f"/{path}".endswith(f"/{RECORD}")
        is_manifest = f"/{path}".endswith(f"/{_MANIFEST}") and home + RECORD not in walk.files
        if (is_record or is_manifest) and file.size <= limits.SOURCE_BYTES:
            yield _record(walk.read(path), is_manifest)
    for document in contents.documents:
        for cell in document.cells:
            if cell.is_code and (line := _IN_A_NOTEBOOK.search(cell.text)):
                yield _record(line[1].encode(), is_manifest=False)


def _record(data: bytes, is_manifest: bool) -> StatedRecord | None:
    try:
        stated = json.loads(data)
        if is_manifest:
            modules, name = [match[1] for match in map(_SKELETON.fullmatch, stated) if match], None
        else:
            modules, name = stated["modules"], stated["assignment"]
        names: list[Any] = modules if is_manifest else [*modules, name]
        if modules and isinstance(modules, list) and all(map(_NAME.fullmatch, names)):
            changed_settings = [] if is_manifest else stated.get(CHANGED_SETTINGS, [])
            return StatedRecord(
                tuple(sorted(set(modules))), name, frozenset(changed_settings) & {*SETTING_KINDS}
            )
    except (ValueError, TypeError, KeyError, RecursionError):
        pass
    return None
