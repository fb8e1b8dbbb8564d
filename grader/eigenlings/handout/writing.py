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

# The digest of each file as it was written, by which a later run knows that nobody changed it.
MANIFEST = ".handout.json"
# Files of two releases do not run together, so here even a changed one is replaced.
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
    """Add what is missing, refresh or remove what nobody changed, and say what was done."""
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
        *(f"{path} had been changed; that version is now {to}" for path, to in backups.items()),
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
            # `learn.py reset` puts back the recorded skeleton, which may be the newer.
            if any(_is_as_written(present, digests.get(p)) for p in (path, skeleton_path(path))):
                plan.refreshed.append(path)
            elif path.startswith(_SELF_CHECK):
                plan.refreshed.append(path)
                plan.backed_up.append(path)
            else:
                plan.kept.append(path)
    for path in sorted(digests.keys() - files.keys()):
        # The manifest may be a student's, and is not trusted to name files of this folder.
        target = folder.resolve() / path
        inside = target.resolve() == target and target.is_relative_to(folder.resolve())
        if inside and target.is_file() and _is_as_written(target.read_bytes(), digests[path]):
            plan.removed.append(path)
    return plan


def _is_as_written(data: bytes, digest: str | None) -> bool:
    """Compare a file with its digest, whatever Git on Windows has done to its line endings."""
    return digest in (_digest(data), _digest(data.replace(b"\r\n", b"\n")))


def _check_room(target: Path) -> None:
    parent = next(parent for parent in target.absolute().parents if os.path.lexists(parent))
    if not parent.is_dir():
        raise UsageError(f"{parent} is not a folder; move it away, or choose another place")
    if not os.access(parent, os.W_OK | os.X_OK):
        raise UsageError(f"cannot write in {parent}; choose a folder that you may write in")


def read_manifest(folder: Path) -> dict[str, str]:
    """Return the digests by path. Without them, a file that differs counts as edited."""
    try:
        return dict(json.loads((folder / MANIFEST).read_bytes()))
    except (FileNotFoundError, NotADirectoryError, ValueError, TypeError):
        return {}


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
