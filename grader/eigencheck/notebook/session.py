"""Hold the self-check's state in a notebook's kernel, from one check to the next."""

import atexit
import contextlib
import functools
from dataclasses import dataclass
from pathlib import Path

from eigencheck.notebook import editor
from eigencheck.notebook.definitions import code_behind
from eigencheck.notebook.kernel_history import CellRun, KernelHistory
from eigencheck.notebook.unsaved import Cells, cell_of, updated
from eigencheck.selfcheck.checker import Checker, Terminal
from eigencheck.selfcheck.handout_folder import LONE_NOTEBOOK, Folder, HandoutError
from eigencheck.selfcheck.report import wrap
from eigencheck.tasks.display import listed
from eigencheck.tasks.handout_record import RECORD
from eigencheck.tasks.task import handout_root


@dataclass(frozen=True)
class OpenNotebook:
    path: str  # relative to the student's folder
    saved: Cells
    runs: list[CellRun]  # the runs that `saved` does not include yet
    is_file: bool  # whether `saved` was read from a file, which Ctrl+S updates


class Session:
    def __init__(self) -> None:
        if not (handout_root() / RECORD).exists():
            raise HandoutError(
                "The checks were not found. Run the set-up cell at the top of the notebook. If the "
                "notebook came in a folder, open it from that folder."
            )
        self.folder = Folder(handout_root())
        # Whether one notebook holds the whole assignment, as in Colab.
        self.alone = (self.folder.root / LONE_NOTEBOOK).exists()
        self.history = KernelHistory(self._warn_of_outdated_checks)
        self._ids_match = False
        # The cells that the last check saw, and the run that last checked each function.
        self._checked_cells: Cells = []
        self._checks: dict[str, CellRun] = {}

    @functools.cached_property
    def checker(self) -> Checker:
        checker = Checker(self.folder, Terminal())
        atexit.register(checker.close)
        return checker

    def open_notebook(self) -> OpenNotebook | None:
        """Return the notebook that holds the running cell.

        Return None if the notebook cannot be identified, or is outside the student's folder.
        """
        name = f"{self.folder.record.assignment}.ipynb"
        if self.alone and (on_screen := editor.colab_cells()):
            return OpenNotebook(name, on_screen, [], is_file=False)
        if found := self._own_file():
            path, cells = found
            if self.alone:
                return OpenNotebook(path.name, cells, self.history.since_save(path), is_file=True)
            if path.is_relative_to(work := self.folder.work.resolve()):
                name = path.relative_to(work).as_posix()
                return OpenNotebook(name, cells, self.history.since_save(path), is_file=True)
        if self.alone:
            handed_out = editor.cells_in((self.folder.root / LONE_NOTEBOOK).read_text("utf-8"))
            return OpenNotebook(name, handed_out, self.history.runs, is_file=False)
        return None

    def next_save(self, notebook: OpenNotebook) -> Cells:
        """Predict the cells of the next save: the saved cells, updated by the cells that ran."""
        saved_ids = {cell.id for cell in notebook.saved if cell.id}
        self._ids_match = any(run.cell_id in saved_ids for run in self.history.runs)
        return updated(notebook.saved, notebook.runs, self._ids_match)

    def note_check(self, functions: list[str], cells: Cells) -> None:
        """Record that the running cell checked `functions`, while the notebook contained `cells`.

        The record is used to warn the student if the checked code changes later.
        """
        if self.history.runs:
            self._checked_cells = cells
            self._checks |= dict.fromkeys(functions, self.history.runs[-1])

    def _own_file(self) -> tuple[Path, Cells] | None:
        """Return the open notebook's path and saved cells, or None if it cannot be identified.

        If the editor does not report the path, look for the only notebook file that contains the
        running cell.
        """
        named, found = editor.named_file(), []
        running = [run.source for run in self.history.runs[-1:]]
        for path in [named] if named else editor.nearby_files():
            with contextlib.suppress(OSError, ValueError, TypeError, AttributeError):
                cells = editor.cells_in(path.read_text(encoding="utf-8"))
                if named or any(cell.source in running for cell in cells):
                    found.append((path, cells))
        if len(found) > 1 and not self.alone:
            graded = [
                self.folder.work / each.origin for each in self.folder.read().sources.values()
            ]
            found = [pair for pair in found if pair[0] in map(Path.resolve, graded)]
        return found[0] if len(found) == 1 else None

    def _warn_of_outdated_checks(self, run: CellRun) -> None:
        """Warn if `run` changes code that a check cell higher in the notebook has already checked.

        This can happen during Run All.
        """
        before = [cell for cell in self._checked_cells if cell.id not in run.deleted]
        if not before:
            return
        after = self._checked_cells = updated(before, [run], self._ids_match)
        place = cell_of(run, after, self._ids_match) or 0
        outdated = [
            function
            for function, check in self._checks.items()
            if place > (cell_of(check, after, self._ids_match) or 0)
            and code_behind(function, before) != code_behind(function, after)
        ]
        if outdated:
            say(
                wrap(
                    f"Warning: grading reads this cell too, and it changes {listed(outdated)}. "
                    "The earlier checks and totals did not include it. Run them again."
                )
            )


session = functools.cache(Session)


def say(*blocks: str) -> None:
    Terminal().write("\n\n".join(filter(None, blocks)) + "\n")
