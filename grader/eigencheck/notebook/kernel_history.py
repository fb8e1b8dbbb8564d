"""Record which cells the kernel has run, and which cells the editor has deleted."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from eigencheck.notebook import editor
from eigencheck.runtime.cell_history import shell
from eigencheck.runtime.cells import without_set_up

# Requests within this many seconds come from one command, such as Run All.
_AT_ONCE = 1.0


@dataclass(frozen=True)
class CellRun:
    number: int  # the editor shows it in brackets beside the cell
    source: str
    cell_id: str  # empty if the editor sent none
    deleted: tuple[str, ...]  # the ids of the cells that were deleted since the run before
    stamps: Mapping[Path, editor.Stamp]  # of the notebook files, when the cell began to run
    # False if the cell ran before recording began. Such a run may be older than the last save.
    was_observed: bool = True
    sent_at: float = 0  # by the editor's clock


class KernelHistory:
    """Records each cell that the kernel runs. Outside a kernel, the history stays empty."""

    def __init__(self, after_run: Callable[[CellRun], None]) -> None:
        self.runs: list[CellRun] = []
        self._after_run = after_run
        if not shell():
            return
        typed = list(enumerate(shell().history_manager.input_hist_raw))[1:]
        self.runs = [_run(number, source) for number, source in typed]
        self.runs[:-1] = [
            replace(run, cell_id="", deleted=(), was_observed=False) for run in self.runs[:-1]
        ]
        shell().events.register("pre_run_cell", self._before)
        shell().events.register("post_run_cell", self._after)

    def since_save(self, path: Path) -> list[CellRun]:
        """Return the runs that began after the file was last saved."""
        stamp = editor.stamps().get(path)
        return [run for run in self.runs if run.stamps.get(path) == stamp]

    def _before(self, info: Any) -> None:
        if not info.store_history:
            return
        run = _run(len(shell().history_manager.input_hist_raw), info.raw_cell)
        # Run All repeats one list of deletions with every cell, even after a cell is restored.
        at_once = [each for each in self.runs if abs(run.sent_at - each.sent_at) < _AT_ONCE]
        known = {cell_id for each in at_once for cell_id in each.deleted}
        self.runs.append(replace(run, deleted=tuple(set(run.deleted) - known)))

    def _after(self, result: Any) -> None:
        if result and result.info.store_history and self.runs:
            self._after_run(self.runs[-1])


def _run(number: int, source: str) -> CellRun:
    request = getattr(shell(), "parent_header", {})
    sent, date = request.get("metadata", {}), request.get("header", {}).get("date")
    # JupyterLab and VS Code send `cellId`, and Colab sends `cell_id`.
    cell_id = sent.get("cellId") or sent.get("colab", {}).get("cell_id", "")
    deleted = tuple(sent.get("deletedCells", ()))
    sent_at = date.timestamp() if isinstance(date, datetime) else 0
    source = without_set_up(source).rstrip()
    return CellRun(number, source, cell_id, deleted, editor.stamps(), sent_at=sent_at)
