"""Read the files of a submission that may hold code or written answers."""

import contextlib
import html
import json
import re
from typing import Any

from eigencheck.files import file_names
from eigencheck.files.answer_files import ANSWERS
from eigencheck.files.code_file import CodeFile
from eigencheck.files.exported_scripts import is_exported
from eigencheck.files.module_files import Outline, is_work_among_checks
from eigencheck.files.read_code import read_code
from eigencheck.files.stub_patterns import functions_seen
from eigencheck.tasks.task import PUBLIC
from eigenlings.intake import ignored, limits
from eigenlings.intake.limits import Refused, in_units
from eigenlings.intake.submission import Document, SubmittedCell
from eigenlings.intake.walk import Walk

DEFINITION = re.compile(rb"^[\x80-\xff]{0,3}def \w+\(", re.MULTILINE)
_TAG = re.compile(r"<[^<>]*+>")
_PAGES = (".html", ".htm")
_PHOTOS = (".jpg", ".jpeg", ".heic")
_DATA = (*_PHOTOS, ".png", ".gif", ".svg", ".csv", ".tsv", ".npy", ".npz")
_PROSE = (".md", ".markdown", ".txt")
# The kit cannot read these file types, so the instructor must check them for work.
_DOCUMENTS = ".pdf .doc .docx .odt .rtf .pages .pptx .xps .mht .mhtml .webarchive"
_ARCHIVES = ".rar .7z .gz .bz2 .xz .zst .zipx .crdownload .download .part"
_SHORTCUTS = ".url .lnk .webloc .gdoc"
_OPAQUE = tuple(f"{_DOCUMENTS} {_ARCHIVES} {_SHORTCUTS}".split())


class Contents:
    """A submission's files, read and sorted by kind.

    Raises Refused if the submission exceeds a limit.
    """

    def __init__(self, walk: Walk, outline: Outline) -> None:
        self.code: dict[str, CodeFile] = {}  # Python files and notebooks, whether readable or not
        self.others: list[CodeFile] = []  # other text files, with the functions found in them
        self.documents: list[Document] = []
        self.opaque: dict[str, str] = dict(walk.unavailable)  # why each file cannot be read
        self._walk = walk
        self._functions = [name for functions in outline.values() for name in functions]
        self._source_bytes = self._values = 0
        self._recover_work_among_checks(outline)
        for path, why in walk.unavailable.items():
            if file_names.is_code(path):
                self.code[path] = CodeFile(path, trouble=why)
        for path, file in walk.files.items():
            self._take(path, file.size)

    def all_documents(self) -> list[Document]:
        """Return all the documents, including those that could not be opened."""
        return self.documents + [Document(path, [], why) for path, why in self.opaque.items()]

    def set_aside(self) -> list[CodeFile]:
        """Return the backups and other ungraded code files, with the function names found in each.

        Files that exceed a size limit are left out.
        """
        found = []
        for path, file in self._walk.aside.items():
            with contextlib.suppress(Refused):
                if file_names.is_code(path) and file.size <= _most(path):
                    text = self._walk.read(path).decode("latin-1")
                    found.append(CodeFile(path, unread=functions_seen(text)))
        return found

    def _recover_work_among_checks(self, outline: Outline) -> None:
        walk = self._walk
        for path, file in list(walk.aside.items()):
            if f"/{PUBLIC}/" not in f"/{path}":
                continue
            if file_names.module_named(file.name, outline) and file.size <= _most(path):
                code = read_code(path, walk.read(path), self._functions, limits.SOURCE_BYTES)
                if is_work_among_checks(code, outline):
                    walk.files[path] = file
            del walk.aside[path]

    def _take(self, path: str, size: int) -> None:
        name = path.rpartition("/")[2].lower()
        is_code = file_names.is_code(name)
        if not is_code and is_in_kit_folder(path):
            return
        if name.endswith(_PHOTOS) or (name.endswith(".png") and f"/{ANSWERS}/" in f"/{path}"):
            self.documents.append(Document(path, [], f"{path} is a picture."))
        if name.endswith(_DATA):
            return
        if name.endswith(_OPAQUE):
            self.opaque[path] = f"{path} has a file type that cannot be read."
        elif size <= _most(name) or self._is_long_export(path, size):
            try:
                self._read(path, name, self._walk.read(path))
            except limits.Damaged as damage:
                self.opaque[path] = str(damage)
        elif is_code or name.endswith(_PAGES + _PROSE):
            self.opaque[path] = f"{path} is larger than the limit of {in_units(_most(name))}."
        if is_code and path in self.opaque:
            self.code[path] = CodeFile(path, trouble=self.opaque[path])

    def _is_long_export(self, path: str, size: int) -> bool:
        """Return whether a large file is an exported notebook, most of which is not code."""
        is_script = file_names.is_code(path) or path.lower().endswith(".txt")
        with contextlib.suppress(limits.Damaged):
            return is_script and size <= limits.EXPORT_BYTES and _is_export(self._walk.read(path))
        return False

    def _read(self, path: str, name: str, data: bytes) -> None:
        is_plain = name.endswith(".txt") or "." not in name
        # Remove zero bytes, so that UTF-16 code is recognised as code and its encoding is reported.
        if file_names.is_code(name) or (is_plain and DEFINITION.search(data.replace(b"\0", b""))):
            return self._read_code(path, data)
        text = data.decode("utf-8-sig", errors="replace")
        if name.endswith(_PAGES):
            text = html.unescape(_TAG.sub("", text))
        if name.endswith(_PROSE) and ("\ufffd" in text or "\0" in text):
            self.documents.append(Document(path, [], f"{path} is not UTF-8 text."))
        elif name.endswith(_PROSE):
            self.documents.append(Document(path, [SubmittedCell(text.replace("\r\n", "\n"))]))
        elif name.endswith(_PAGES):
            self.documents.append(Document(path, [], f"{path} is a web page."))
        return self.others.append(CodeFile(path, unread=functions_seen(text)))

    def _read_code(self, path: str, data: bytes) -> None:
        is_notebook = file_names.is_notebook(path)
        if is_notebook:
            self._values += sum(map(data.count, b",[{"))
            if self._values > limits.NOTEBOOK_VALUES:
                most = f"{limits.NOTEBOOK_VALUES:,} values"
                raise Refused(f"With {path}, the notebooks exceed the limit of {most}.")
        file = self.code[path] = read_code(path, data, self._functions, limits.SOURCE_BYTES)
        self._source_bytes += len(file.text or "")
        if self._source_bytes > limits.ALL_SOURCE_BYTES:
            most = in_units(limits.ALL_SOURCE_BYTES)
            raise Refused(f"With {path}, the code exceeds the limit of {most}.")
        if is_notebook and file.trouble:
            self.documents.append(Document(path, [], file.trouble))
        elif is_notebook and data.strip():
            with contextlib.suppress(ValueError):
                self.documents.append(Document(path, list(map(_cell, json.loads(data)["cells"]))))
        elif _is_export(data):
            # The exported notebook's text cells may hold written answers.
            self.documents.append(Document(path, [], f"{path} is a notebook saved as a script."))


def is_in_kit_folder(path: str) -> bool:
    """Return whether a file is in one of the kit's folders, or one level below."""
    above = path.lower().split("/")[-3:-1]
    return not ignored.KIT_FOLDERS.isdisjoint(above)


def _is_export(data: bytes) -> bool:
    return is_exported(data.decode("latin-1"))


def _most(name: str) -> int:
    has_outputs = file_names.is_notebook(name) or name.endswith(_PAGES)
    return limits.NOTEBOOK_BYTES if has_outputs else limits.SOURCE_BYTES


def _cell(cell: dict[str, Any]) -> SubmittedCell:
    # Read as JSON: nbformat would refuse a whole notebook for one cell's metadata.
    names = [_at(cell, "metadata", "nbgrader", "grade_id"), cell.get("id")]
    names.append(_at(cell, "metadata", "id"))  # where Colab keeps it
    tags, source = _at(cell, "metadata", "tags"), cell.get("source")
    names += tags if isinstance(tags, list) else []
    lines = source if isinstance(source, list) else [source]
    text = "".join(line for line in lines if isinstance(line, str))
    return SubmittedCell(
        text.encode(errors="replace").decode().strip(),
        tuple(name for name in names if isinstance(name, str)),
        cell.get("cell_type") == "code",
        bool(cell.get("attachments")),
    )


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
