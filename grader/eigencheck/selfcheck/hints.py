"""Reveal a task's hints one at a time, and record in the handout how many were shown."""

import contextlib
from pathlib import Path

from eigencheck.selfcheck.report import wrap
from eigencheck.tasks.task import Task

# A line for each hint that was shown, naming its task.
SHOWN = ".hints"


def next_hint(root: Path, task: Task) -> str:
    """Return the hints shown so far, and one more."""
    if not task.hints:
        return f"This assignment has no hints for {task.function}."
    log = root / SHOWN
    shown = log.read_bytes().split().count(task.id.encode()) if log.is_file() else 0
    # In a read-only folder, showing the first hint is better than an error.
    with contextlib.suppress(OSError), log.open("ab") as file:
        if shown < len(task.hints):
            file.write(f"{task.id}\n".encode())
    return "\n\n".join(
        wrap(f"Hint {number} of {len(task.hints)} for {task.function}: {hint}")
        for number, hint in enumerate(task.hints[: shown + 1], 1)
    )
