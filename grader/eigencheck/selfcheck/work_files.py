"""Reset a module to its skeleton, or copy in the modules of an earlier assignment."""

from collections.abc import Iterator
from pathlib import Path

from eigencheck.files.code_file import CodeFile
from eigencheck.files.file_names import is_notebook
from eigencheck.selfcheck.backups import back_up
from eigencheck.selfcheck.handout_folder import Folder, HandoutError, work_path
from eigencheck.selfcheck.saved_work import read_work


def reset(folder: Folder, module: str) -> list[str]:
    name, skeleton = folder.file_of(module), folder.skeleton(module)
    path = folder.root / name
    told = [f"{name} was reset to the original. If it is open, close it without saving."]
    if path.exists() and path.read_bytes() != skeleton:
        told.append(f"Your version is in {back_up(folder.root, path)}")
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(skeleton)
    if (source := folder.read().sources.get(module)) and source.origin != name:
        told.append(f"{source.origin} still counts as {module}, until you move it away.")
    return told


def carry(folder: Folder, earlier: Path) -> Iterator[str]:
    """Copy the started modules of another assignment, with their helpers and data files."""
    if not earlier.is_dir():
        raise HandoutError(f"{earlier} is not a folder. Give the folder of an earlier assignment.")
    outline = folder.record.outline
    others = [module for module in outline if module not in folder.modules]
    found = read_work(earlier, folder.record, others)
    started = [
        module
        for module in others
        if (source := found.sources.get(module))
        and CodeFile(source.origin, source.text).written.keys() & set(outline[module])
    ]
    yield from (found.unreadable[module] for module in others if module in found.unreadable)
    if not started:
        raise HandoutError(f"{earlier} has no work on the modules of another assignment.")
    saved = read_work(earlier, folder.record, started)
    origins = {name: source.origin for name, source in saved.sources.items() if name in outline}
    copies = {path: path for path in saved.paths if path not in origins.values()}
    copies |= {work_path(m, is_notebook(origins[m])): origins[m] for m in others if m in origins}
    for to, path in sorted(copies.items()):
        target, data = folder.root / to, (earlier / path).read_bytes()
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(data)
            yield f"Copied {to}"
        elif target.read_bytes() != data:
            yield f"Kept your {to}. To get the other version, move yours and run `carry` again."
    yield f"You can now import {', '.join(started)}. `pack` includes the files that you import."
