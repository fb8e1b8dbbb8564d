"""Copy one of the kit's files into an instructor's curriculum, to override the original."""

import os
from pathlib import Path

import tomlkit

from eigenlings import layout
from eigenlings.atomic import write_atomically
from eigenlings.content import manifest
from eigenlings.content.curriculum import Curriculum, lesson_path, solution_path
from eigenlings.content.questions import questions_path
from eigenlings.errors import UsageError

_PARTS = {"lesson": lesson_path, "docstrings": solution_path, "questions": questions_path}


def copy_from_kit(folder: Path, module: str, part: str) -> Path:
    """Copy one part of a module from the kit into `folder`, and return the path of the copy.

    If `folder` is not a curriculum yet, it becomes one that includes all the kit's modules.
    """
    kit = Curriculum()
    (module,) = kit.select([module])
    name = _PARTS[part](module)
    target, listing = folder / name, folder / manifest.FILE_NAME
    if folder.resolve() == layout.KIT_CURRICULUM.resolve():
        raise UsageError(f"{folder} is the kit itself; name a folder of your own")
    if not kit.find(name):
        raise UsageError(f"{module} has no {part} to copy")
    if os.path.lexists(target):
        raise UsageError(f"{target} is there already; edit it, or move it away for a fresh copy")
    if not listing.exists():
        stated = {
            "format": manifest.FORMAT,
            "title": kit.title,
            "from_kit": kit.short_names(kit.modules),
            "core": kit.short_names(kit.core),
        }
        write_atomically(listing, tomlkit.dumps(stated))
    elif module not in manifest.read_manifest(folder).modules:
        raise UsageError(f"{listing} does not take {module} from the kit; add it to from_kit")
    write_atomically(target, kit.file(name).read_bytes())
    return target
