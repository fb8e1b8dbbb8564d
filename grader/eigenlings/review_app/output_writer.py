"""Keep the output folder's files up to date in the background, so that a save need not wait."""

import contextlib
import logging
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from eigenlings.errors import KitError
from eigenlings.grading.markbook import Markbook
from eigenlings.grading.output_folder import FolderBusy
from eigenlings.grading.publishing import Published
from eigenlings.grading.update import locked_markbook, update

QUIET_SECONDS = 2.0  # the files are written after this long without a save


def keep_in_the_sandbox(book: Markbook) -> None:
    """Turn the sandbox on. The app always uses it, whatever the settings say."""
    book.assignment = replace(book.assignment, sandbox=True)


class Outputs:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.turn = threading.Lock()  # held while students' code runs, or files are written
        self.warnings: Sequence[str] = ()  # of the last update
        self.trouble = ""  # why the last update failed
        self._asked = self._done = 0
        self._wake, self._closing = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._follow, name="outputs", daemon=True)

    @property
    def is_behind(self) -> bool:
        return self._done < self._asked

    def start(self) -> None:
        self._thread.start()

    def note_a_change(self) -> None:
        self._asked += 1
        self._wake.set()

    def stop(self) -> None:
        """End the background thread, after any update that is under way."""
        self._closing.set()
        self._wake.set()
        if self._thread.is_alive():
            self._thread.join()

    @contextlib.contextmanager
    def up_to_date(self, wait: float = 0) -> Iterator[tuple[Markbook, Published]]:
        """Write the output files, and keep the folder locked during the `with` block.

        Raises FolderBusy if another command still holds the lock after `wait` seconds.
        """
        with self.turn:
            asked = self._asked
            with locked_markbook(self._path, wait=wait) as book:
                keep_in_the_sandbox(book)
                published, _ = update(book)
                self._done, self.warnings, self.trouble = asked, published.warnings, ""
                yield book, published

    def update(self, wait: float = 0) -> None:
        with self.up_to_date(wait):
            pass

    def _follow(self) -> None:
        while self._wake.wait() and not self._closing.is_set():
            self._wake.clear()
            if self._wake.wait(QUIET_SECONDS) or self._closing.is_set() or not self.is_behind:
                continue
            try:
                self.update()
            except FolderBusy:  # a `grade` is running, and may have read the ledger already
                self._wake.set()
            except (KitError, OSError) as error:
                self.trouble = str(error)
            except Exception as error:  # keep the thread alive, to retry after the next save
                logging.getLogger(__name__).exception("The outputs could not be written")
                self.trouble = f"an error in the kit ({error!r})"
