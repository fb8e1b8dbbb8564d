"""Read the notebook that is open in the editor, from inside its kernel."""

import contextlib
import importlib
import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from eigencheck.runtime.cell_history import shell
from eigencheck.runtime.cells import code_cells, without_set_up
from eigencheck.tasks.task import handout_root

# A file's modification time and size, which are used to detect a save.
Stamp: TypeAlias = tuple[int, int]
_COLAB_SECONDS = 15
# A kernel starts in its notebook's folder.
_START_FOLDER = Path.cwd()


@dataclass(frozen=True)
class EditorCell:
    """A cell of any type."""

    id: str
    source: str
    type: str = "code"
    tags: tuple[str, ...] = ()
    # Whether the cell was run but is not saved yet. If so, its position among the other cells is
    # unknown.
    is_new: bool = False
    # Whether `id` came from the editor, and not from the file. VS Code does not use the ids in the
    # file.
    has_editor_id: bool = False


def cells_in(text: str) -> list[EditorCell]:
    """Return a notebook's cells. Raise ValueError if `text` is not a notebook."""
    code_cells(text)
    return list(map(_cell, json.loads(text.removeprefix("\ufeff"))["cells"]))


def as_notebook(cells: Iterable[EditorCell]) -> bytes:
    rows = [
        {"cell_type": c.type, "id": c.id, "source": c.source, "metadata": {"tags": c.tags}}
        for c in cells
    ]
    return json.dumps({"cells": rows}).encode()


def named_file() -> Path | None:
    """Return the notebook's file, if VS Code or a Jupyter server has told the kernel its name."""
    variables = shell().user_ns if shell() else {}
    name = variables.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME", "")
    path = _START_FOLDER / str(name)
    return path.resolve() if path.suffix == ".ipynb" and path.is_file() else None


def nearby_files() -> list[Path]:
    """Return the notebook files that the kernel may belong to."""
    paths = [*_START_FOLDER.glob("*.ipynb"), *handout_root().glob("*.ipynb"), named_file()]
    return sorted({path.resolve() for path in paths if path})


def stamps() -> dict[Path, Stamp]:
    found = {}
    for path in nearby_files():
        with contextlib.suppress(OSError):
            status = path.stat()
            found[path] = status.st_mtime_ns, status.st_size
    return found


def colab_cells() -> list[EditorCell] | None:
    """Ask Colab for the cells as they are on the screen. Return None in any other editor."""
    if not shell() or "google.colab" not in type(shell()).__module__:
        return None
    try:
        messages = importlib.import_module("google.colab._message")
        reply = messages.blocking_request("get_ipynb", timeout_sec=_COLAB_SECONDS)
        return cells_in(json.dumps(reply["ipynb"]))
    except Exception:  # the request is not a public API, and needs an open browser tab
        return None


def _cell(saved: Mapping[str, Any]) -> EditorCell:
    metadata = saved.get("metadata") or {}
    return EditorCell(
        str(saved.get("id") or metadata.get("id", "")),
        without_set_up("".join(saved.get("source") or "")).rstrip(),
        saved.get("cell_type", ""),
        tuple(metadata.get("tags", ())),
    )
