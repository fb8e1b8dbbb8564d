"""List the uploads of a class, from a folder, a zip or a platform's download."""

import contextlib
import logging
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from eigencheck.files import file_names
from eigencheck.runtime.program import PACKAGE
from eigenlings.errors import UsageError
from eigenlings.intake import ignored, limits
from eigenlings.intake.contents import DEFINITION
from eigenlings.intake.limits import Refused
from eigenlings.intake.nodes import (
    OUTSIDE,
    File,
    Node,
    OnDisk,
    ZipFolder,
    archive_stem,
    is_archive,
    open_archive,
)
from eigenlings.intake.student_upload import Upload
from eigenlings.platforms import Account, owners
from eigenlings.students.labels import unique_labels
from eigenlings.text.printable import one_line

_CLASS_INDEX_BYTES = 256 * limits.MB
# File types that an instructor keeps beside the submissions.
_PAPERWORK = (".csv", ".tsv", ".xls", ".xlsx", ".ods", ".toml", ".md", ".txt", ".log", ".json")
_TEXT = (".md", ".txt")


@contextlib.contextmanager
def open_class(path: Path, modules: Sequence[str]) -> Iterator[list[Upload]]:
    """Yield the uploads, sorted by student. Their files are readable inside the `with` block."""
    with contextlib.ExitStack() as stack:
        try:
            uploads = _uploads(_entries(path, modules, stack), modules)
        except FileNotFoundError:
            raise UsageError(f"there is no folder or zip {path}; check the path") from None
        except OSError as error:
            raise UsageError(f"cannot read {path}: {error.strerror}") from None
        except Refused as refusal:
            raise UsageError(f"{path} {refusal}; give the class as a folder or a zip") from None
        if not uploads:
            raise UsageError(f"{path} holds no submissions; it needs a folder or zip per student")
        yield uploads


def _entries(path: Path, modules: Sequence[str], stack: contextlib.ExitStack) -> list[Node]:
    """Return the class's entries: the files and folders that each belong to one student."""
    real = Path(os.path.realpath(path, strict=True))
    given = OnDisk(real.name, str(real))
    if given.kind == "special":
        raise Refused("is a pipe, socket or device")
    root: Node = given
    if given.kind == "file":
        root = stack.enter_context(open_archive(given, _CLASS_INDEX_BYTES))
    entries = _listing(root)
    if _is_one_students(entries, modules):
        return [given]
    bundles = [entry for account, entry in owners(entries) if not (account or _is_paperwork(entry))]
    if len(bundles) == 1:
        # A bundle that cannot be opened is later reported as one student's unreadable upload.
        with contextlib.suppress(Refused, OSError):
            if inner := _class_in(bundles[0], modules, stack, zipped=isinstance(root, ZipFolder)):
                return inner + [entry for entry in entries if entry is not bundles[0]]
    return entries


def _class_in(
    bundle: Node, modules: Sequence[str], stack: contextlib.ExitStack, zipped: bool
) -> list[Node] | None:
    """If the folder or zip `bundle` contains all the students' work, list it. Else return None."""
    for _ in range(limits.ZIP_DEPTH):
        if isinstance(bundle, OnDisk) and is_archive(bundle):
            bundle, zipped = stack.enter_context(open_archive(bundle, _CLASS_INDEX_BYTES)), True
        if bundle.kind != "folder":
            return None
        entries = _listing(bundle)
        if _has_accounts(entries) or (zipped and _are_several_students(entries, modules)):
            return entries
        if len(entries) != 1:
            return None
        bundle = entries[0]
    return None


def _listing(folder: Node) -> list[Node]:
    def belongs(node: Node) -> bool:
        hidden = node.name.startswith(".") and node.name != OUTSIDE and not _has_accounts([node])
        hidden = hidden and not file_names.left_in_icloud(node.name)
        return not hidden and not ignored.is_litter(node.name)

    return list(filter(belongs, folder.children()))


def _has_accounts(entries: list[Node]) -> bool:
    return any(account for account, _ in owners(entries))


def _is_one_students(entries: list[Node], modules: Sequence[str]) -> bool:
    """Return whether the entries are one student's work: a handout's folder, or only modules."""
    folders = [entry.name for entry in entries if entry.kind == "folder"]
    if not all(ignored.is_handouts_folder(name) for name in folders):
        return False
    return PACKAGE in folders or (
        any(file_names.module_named(entry.name, modules) for entry in entries)
        and not any(map(is_archive, entries))
        and not _has_accounts(entries)
    )


def _are_several_students(entries: list[Node], modules: Sequence[str]) -> bool:
    """Return whether several folders have the same code file, which suggests several students."""
    if any(
        entry.name == PACKAGE or file_names.module_named(entry.name, modules) for entry in entries
    ):
        return False
    holders: Counter[str] = Counter()
    for entry in entries:
        if isinstance(entry, ZipFolder) and not ignored.is_handouts_folder(entry.name):
            files = {path.rpartition("/")[2] for path, _ in entry.members}
            holders.update(
                {file_names.original_stem(name) for name in files if file_names.is_code(name)}
            )
        elif is_archive(entry) and not file_names.module_hinted(entry.name, modules):
            holders[".zip"] += 1
    return max(holders.values(), default=0) > 1


def _is_paperwork(node: Node) -> bool:
    name = node.name.lower()
    is_document = name.endswith(_PAPERWORK) and not file_names.is_code(name)
    return is_document and node.kind == "file" and not _is_code_as_text(node)


def _is_code_as_text(node: Node) -> bool:
    if isinstance(node, File) and node.name.lower().endswith(_TEXT):
        with contextlib.suppress(Refused, OSError):
            return node.size <= limits.SOURCE_BYTES and bool(DEFINITION.search(node.read()))
    return False


def _uploads(entries: list[Node], modules: Sequence[str]) -> list[Upload]:
    owned: dict[tuple[str, Account | None], list[Node]] = defaultdict(list)
    refusals = {}
    claims = owners(sorted(entries, key=lambda entry: entry.name))
    plain = {_student_of(e) for account, e in claims if not (account or _is_paperwork(e))}
    for account, entry in claims:
        stem, suffix = Path(entry.name).stem, Path(entry.name).suffix.lower()
        if account:
            owned[account.label, account].append(entry)
        elif suffix in _TEXT and stem in plain and _is_paperwork(entry):
            owned[stem, None].append(entry)  # ada.md beside ada.zip: her written answers
        elif _is_paperwork(entry):
            logging.getLogger(__name__).warning(
                "Left out %s: it is among the submissions, but is not a student's folder or zip.",
                one_line(entry.name),
            )
        elif entry.name == OUTSIDE:
            owned["outside", None] = []
            refusals["outside"] = "The class's zip holds paths that lead outside it."
        elif entry.kind == "file" and file_names.module_named(entry.name, modules):
            owned[entry.name, None] = []
            refusals[entry.name] = f"{one_line(entry.name)} is not inside a student's folder."
        else:
            owned[_student_of(entry), None].append(entry)
    students = unique_labels([label for label, _ in owned])
    uploads = [
        Upload(student, nodes, account, None if nodes else refusals[label])
        for student, ((label, account), nodes) in zip(students, owned.items(), strict=True)
    ]
    return sorted(uploads, key=lambda upload: upload.student.casefold())


def _student_of(entry: Node) -> str:
    """Return an entry's student: `s017/`, `s017.zip` and `s017.ipynb` all give s017."""
    if isinstance(entry, File) and (absent := file_names.left_in_icloud(entry.name)):
        entry = replace(entry, name=absent)
    if isinstance(entry, File) and is_archive(entry):
        return archive_stem(entry.name)
    if entry.kind == "file" and not file_names.is_code(entry.name) and _is_code_as_text(entry):
        return Path(entry.name).stem
    return file_names.stem(entry.name) if entry.kind == "file" else entry.name
