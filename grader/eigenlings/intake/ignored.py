"""Recognise files that come with a student's work but are not part of it."""

import re

from eigencheck.files import file_names
from eigencheck.problems.sheet import PRACTICE, PROBLEMS
from eigencheck.runtime.program import PACKAGE
from eigenlings.intake.nodes import Node

_LITTER = re.compile(r"__macosx|\.ds_store|\._.*|thumbs\.db|desktop\.ini|icon\r|\.(git)?keep")
# Folders of the handout. A student may also save their work in these.
KIT_FOLDERS = {"tests", "experiments", "lessons", "figures"}
# Folders in which an editor or the self-check keeps earlier versions of the student's files.
BACKUP_FOLDERS = {".ipynb_checkpoints", ".backups", ".history"}
MADE_BY_VENV = {"bin", "etc", "include", "lib", "lib64", "man", "scripts", "share"}


def is_litter(name: str) -> bool:
    """Return whether this is a file that an operating system creates, such as .DS_Store."""
    return _LITTER.fullmatch(name.lower()) is not None


def is_handouts_folder(name: str) -> bool:
    """Return whether a folder of this name belongs inside one student's handout."""
    ours = {PACKAGE, "answers", PROBLEMS, PRACTICE, "venv", *KIT_FOLDERS}
    return name.lower() in ours or file_names.is_ignored(name)


def without_environment(folder: str, children: list[Node]) -> list[Node]:
    """Return a folder's children, without those that belong to a Python environment."""
    names = {child.name for child in children}
    if "conda-meta" in names:
        return []
    if "pyvenv.cfg" in names or folder.lower() == "venv":
        # After `python -m venv .` the work lies beside the environment's folders.
        return [child for child in children if child.name.lower() not in MADE_BY_VENV]
    return children
