"""List the files of one submission, within the limits on size and depth."""

import contextlib
import os
import posixpath
from collections.abc import Iterator, Sequence
from pathlib import Path

from eigencheck.files import file_names
from eigencheck.tasks.handout_record import RECORD, RECORDED
from eigencheck.tasks.task import PUBLIC
from eigenlings.intake import ignored, limits
from eigenlings.intake.limits import Refused, in_units
from eigenlings.intake.nodes import OUTSIDE, File, Member, Node, OnDisk, is_archive, open_archive
from eigenlings.text.printable import one_line


class Walk:
    """Lists a submission's files.

    The files can be read until `stack` closes. A symbolic link must point inside one of the folders
    in `homes`.
    """

    def __init__(self, homes: Sequence[str], stack: contextlib.ExitStack) -> None:
        self.files: dict[str, File] = {}
        # Hidden files, backups and the kit's files. They are not graded, but may contain lost work.
        self.aside: dict[str, File] = {}
        self.archives: dict[str, File] = {}
        self.unavailable: dict[str, str] = {}  # why each of these paths cannot be opened
        self.ignored: list[str] = []
        self._homes, self._stack = homes, stack
        self._count = self._unpacked = 0

    def visit(self, nodes: Sequence[Node], folder: str = "", archives: int = 0) -> None:
        """List the files in `nodes`. Raises Refused if the whole submission cannot be accepted."""
        if folder.count("/") > limits.FOLDER_DEPTH:
            raise Refused(f"Its folders are nested deeper than the limit of {limits.FOLDER_DEPTH}.")
        kept = ignored.without_environment(posixpath.basename(folder[:-1]), list(nodes))
        if len(kept) < len(nodes):
            self.ignored.append(folder or "a Python environment")
        for node in sorted(kept, key=lambda node: node.name):
            path = folder + one_line(node.name)
            _check_path(node, folder, path)
            if f"/{PUBLIC}/" in f"/{path}" and not f"/{path}".endswith((RECORDED, RECORD)):
                # Skip the public checks: they are most of a handout, and rarely hold student work.
                if file_names.is_code(node.name) and not file_names.is_ignored(node.name):
                    self._set_aside(node, path)
                continue
            if absent := file_names.left_in_icloud(one_line(node.name)):
                why = f"{folder}{absent} was left in iCloud: only its placeholder was handed in."
                self.unavailable[folder + absent] = why
            elif ignored.is_litter(node.name):
                continue
            elif file_names.is_ignored(node.name):
                self.ignored.append(path)
                self._set_aside(node, path)
            else:
                self._visit(node, path, archives)

    def find(self, path: str) -> File | None:
        return self.files.get(path) or self.aside.get(path) or self.archives.get(path)

    def read(self, path: str) -> bytes:
        file = self.find(path)
        assert file is not None
        with blaming(path):
            if isinstance(file, OnDisk) or path in self.aside:
                self._unpack(file.size)
            return file.read()

    def _visit(self, node: Node, path: str, archives: int) -> None:
        with blaming(path):
            is_output = "/figures/" in f"/{path}" and node.kind == "file"
        if is_output and not file_names.is_code(node.name):
            return  # a loop that saves its plots may leave thousands
        self._count += 1
        if self._count > limits.FILES:
            raise Refused(f"It holds more files than the limit of {limits.FILES}.")
        with blaming(path):
            inside = self._enter(node, path, archives)
        if inside is not None:
            self.visit(inside, f"{path}/", archives + is_archive(node))

    def _enter(self, node: Node, path: str, archives: int) -> list[Node] | None:
        """Return the contents of a folder or archive.

        For any other file, record it and return None.
        """
        kind = node.kind
        if kind == "special":
            raise Refused("is a pipe, socket or device, not a file")
        if kind == "folder" or not isinstance(node, File):
            return node.children()
        if kind == "link":
            if target := self._linked_file(node, path):
                self._list(target, path)
            return None
        if isinstance(node, Member):
            self._unpack(node.size)
        if not is_archive(node):
            self._list(node, path)
            return None
        if archives == limits.ZIP_DEPTH:
            raise Refused(f"is nested deeper than the limit of {limits.ZIP_DEPTH} zips")
        self.archives[path] = node
        try:
            return self._stack.enter_context(open_archive(node)).children()
        except limits.Damaged as damage:
            self.unavailable[path] = f"{path} {damage}."
            return None

    def _list(self, file: File, path: str) -> None:
        while path in self.files:  # two folders of one student, or a zip with a name twice
            path = f"another/{path}"
        self.files[path] = file

    def _set_aside(self, node: Node, path: str) -> None:
        with contextlib.suppress(OSError):
            found = {path: node}
            if node.name in ignored.BACKUP_FOLDERS and node.kind == "folder":
                found = {f"{path}/{one_line(child.name)}": child for child in node.children()}
            for place, file in sorted(found.items()):
                if (
                    len(self.aside) < limits.FILES
                    and isinstance(file, File)
                    and file.kind == "file"
                ):
                    self.aside[place] = file

    def _linked_file(self, link: File, path: str) -> File | None:
        """Return a symbolic link's target file, or None if the target is listed elsewhere anyway.

        Raises Refused if the target is outside the submission.
        """
        if isinstance(link, OnDisk):
            target = OnDisk(link.name, os.path.realpath(link.path))
            if any(map(Path(target.path).is_relative_to, self._homes)):
                return target if target.kind == "file" else None
        elif link.size <= limits.PATH_LENGTH:
            leads = posixpath.join(posixpath.dirname(path), link.read().decode(errors="replace"))
            if posixpath.normpath(leads).partition("/")[0] not in ("", OUTSIDE):
                return None
        raise Refused("is a link that leads outside the submission")

    def _unpack(self, size: int) -> None:
        self._unpacked += size
        if self._unpacked > limits.UNPACKED_BYTES:
            most = in_units(limits.UNPACKED_BYTES)
            raise Refused(f"makes the unpacked submission exceed the limit of {most}")


def _check_path(node: Node, folder: str, path: str) -> None:
    if node.name == OUTSIDE:
        raise Refused(f"A path in {folder[:-1] or 'it'} leads outside the submission.")
    if len(path) > limits.PATH_LENGTH:
        raise Refused(f"It holds a path longer than the limit of {limits.PATH_LENGTH}.")


@contextlib.contextmanager
def blaming(path: str) -> Iterator[None]:
    """Convert a read error in the `with` block to a Refused whose message starts with `path`."""
    try:
        yield
    except Refused as refusal:
        raise type(refusal)(f"{path} {refusal}.") from None
    except OSError as error:
        raise Refused(f"{path} cannot be read: {error.strerror or error}.") from None
