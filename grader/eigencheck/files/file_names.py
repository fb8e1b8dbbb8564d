"""Work out from a file's name what kind of file it is."""

import re
from collections.abc import Iterable

from eigencheck.tasks.task import short_name

# A browser or an editor may add .txt or .json to a name, and a handout's spare copy has .skeleton.
_CODE_SUFFIX = re.compile(r"(?:\.(?:pyw?|ipynb)){1,2}(?:\.txt|\.json|\.skeleton)?$", re.IGNORECASE)
# What browsers, file managers, Jupyter and Canvas add to a second copy.
_COPY_MARKS = re.compile(
    r"^copy[ _]of[ _]|(?: ?\(\d+\)|[- ]\d+|(?: - |[-_ ])copy\d*|-[0-9a-f-]{36}){1,4}$",
    re.IGNORECASE,
)
_ICLOUD_PLACEHOLDER = re.compile(r"\.(.+)\.icloud")
_NOT_WORK = {"__pycache__", "__macosx", "node_modules", "site-packages", "eigencheck"}
_KIT_FILE = re.compile(r"conftest\.py|(?:show|test)_\w+\.py")


def is_code(name: str) -> bool:
    return _CODE_SUFFIX.search(name) is not None


def is_notebook(name: str) -> bool:
    suffix = _CODE_SUFFIX.search(name.lower())
    return suffix is not None and suffix[0].rfind(".ipynb") > suffix[0].rfind(".py")


def is_ignored(name: str) -> bool:
    """Return whether a file or folder of this name is hidden, or belongs to a tool or the kit."""
    name = name.lower()
    return name.startswith(".") or name in _NOT_WORK or bool(_KIT_FILE.fullmatch(name))


def left_in_icloud(name: str) -> str | None:
    """Return the real file's name if this is an iCloud placeholder, or else None."""
    match = _ICLOUD_PLACEHOLDER.fullmatch(name)
    return match[1] if match else None


def stem(name: str) -> str:
    return _CODE_SUFFIX.sub("", name)


def original_stem(name: str) -> str:
    """Return the lower-case name without its extension or any text that marks it as a copy.

    For example, `Notes (1).py.txt` gives `notes`.
    """
    return _COPY_MARKS.sub("", stem(name).strip()).lower()


def import_stems(name: str) -> set[str]:
    """Return the names that the student's code may use to import this file."""
    is_python = is_code(name) and not is_notebook(name)
    return {stem(name).lower(), original_stem(name)} if is_python else set()


def module_named(name: str, modules: Iterable[str]) -> str | None:
    """Return the module that the file is named after, or None."""
    original = re.sub("[ -]", "_", original_stem(name))
    return next((m for m in modules if m.lower() == original), None) if is_code(name) else None


def module_hinted(name: str, modules: Iterable[str]) -> str | None:
    """Return the module whose short name is a word in the file's name, if there is exactly one."""
    words = re.findall(r"[a-z]+\d*", name.lower())
    hinted = [module for module in modules if short_name(module) in words]
    return hinted[0] if len(hinted) == 1 else None
