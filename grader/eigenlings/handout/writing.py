"""Write a handout's files into a folder that may hold an earlier one, and a student's work."""

import contextlib
import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from eigencheck.selfcheck.backups import back_up
from eigencheck.selfcheck.handout_folder import skeleton_path
from eigenlings.atomic import write_atomically
from eigenlings.errors import KitError, UsageError

# Stores the digest of each file as it was written, so that a later run can detect edits.
MANIFEST = ".handout.json"
# Self-check files from different releases do not work together. So in this folder even an edited
# file is replaced, after a backup.
_SELF_CHECK = "eigencheck/"


@dataclass(frozen=True)
class _Plan:
    """What to do with each file that is missing or differs from the new handout."""

    added: list[str] = field(default_factory=list)
    refreshed: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    backed_up: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)


def write_files(folder: Path, files: Mapping[str, bytes]) -> list[str]:
    """Write a handout into `folder`, and return messages that describe the changes.

    Missing files are added. Files that nobody edited are updated, or removed if they are no longer
    needed. Edited files are kept, except that an edited self-check file is backed up and replaced.
    """
    try:
        digests = read_manifest(folder)
        plan = _plan(folder, files, digests)
        changes = plan.added + plan.refreshed
        for path in changes:
            _check_room(folder / path)
        backups = {path: back_up(folder, folder / path) for path in plan.backed_up}
        for path in changes:
            write_atomically(folder / path, files[path])
        for path in plan.removed:
            (folder / path).unlink()
            with contextlib.suppress(OSError):
                (folder / path).parent.rmdir()
        now = {path: digest for path, digest in digests.items() if path not in plan.removed}
        now |= {path: _digest(data) for path, data in files.items() if path not in plan.kept}
        if now != digests:
            write_atomically(folder / MANIFEST, json.dumps(now, indent=1, sort_keys=True) + "\n")
    except OSError as error:
        raise KitError(f"cannot write {error.filename}: {error.strerror}") from None
    removed = f", {len(plan.removed)} no longer needed" if plan.removed else ""
    return [
        f"Files in {folder}: {len(plan.added)} added, {len(plan.refreshed)} refreshed{removed}.",
        *(f"Kept as it is: {path}" for path in plan.kept),
        *(
            f"{path} was edited, so the edited copy was moved to {to}"
            for path, to in backups.items()
        ),
    ]


def _plan(folder: Path, files: Mapping[str, bytes], digests: Mapping[str, str]) -> _Plan:
    plan = _Plan()
    for path, data in files.items():
        target = folder / path
        if not os.path.lexists(target):
            plan.added.append(path)
        elif target.is_dir():
            raise UsageError(f"{target} is a folder, where a file belongs; move it away")
        elif target.is_symlink() or not target.is_file():
            plan.kept.append(path)
        elif (present := target.read_bytes()) != data:
            # `learn.py reset` restores the recorded skeleton, so a file that equals that skeleton
            # is unedited too.
            if any(_is_as_written(present, digests.get(p)) for p in (path, skeleton_path(path))):
                plan.refreshed.append(path)
            elif path.startswith(_SELF_CHECK):
                plan.refreshed.append(path)
                plan.backed_up.append(path)
            else:
                plan.kept.append(path)
    for path in sorted(digests.keys() - files.keys()):
        # A student can edit the manifest, so check that each path is really inside this folder.
        target = folder.resolve() / path
        inside = target.resolve() == target and target.is_relative_to(folder.resolve())
        if inside and target.is_file() and _is_as_written(target.read_bytes(), digests[path]):
            plan.removed.append(path)
    return plan


def _is_as_written(data: bytes, digest: str | None) -> bool:
    """Return whether `data` matches `digest`, even if Git converted its line endings to CRLF."""
    return digest in (_digest(data), _digest(data.replace(b"\r\n", b"\n")))


def _check_room(target: Path) -> None:
    parent = next(parent for parent in target.absolute().parents if os.path.lexists(parent))
    if not parent.is_dir():
        raise UsageError(f"{parent} is not a folder; move it away, or choose another place")
    if not os.access(parent, os.W_OK | os.X_OK):
        raise UsageError(f"cannot write in {parent}; choose a folder that you may write in")


def read_manifest(folder: Path) -> dict[str, str]:
    """Return the digests of the files that were written earlier, by path.

    Return {} if the manifest is missing or invalid. Every file that differs from the new handout is
    then treated as edited.
    """
    try:
        return dict(json.loads((folder / MANIFEST).read_bytes()))
    except (FileNotFoundError, NotADirectoryError, ValueError, TypeError):
        return {}


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
