"""Check saved files in a child process, so that a student's code cannot crash or hang this one."""

import contextlib
import sys
from collections.abc import Callable, Iterable

from eigencheck.runtime.dialogue import Context
from eigencheck.runtime.runner import Runner
from eigencheck.runtime.surroundings import Console
from eigencheck.selfcheck.child_connection import POLL, ChildConnection
from eigencheck.selfcheck.examiner import Examiner
from eigencheck.selfcheck.handout_folder import Folder
from eigencheck.selfcheck.pass_cache import PassCache
from eigencheck.selfcheck.report import Report, for_console
from eigencheck.selfcheck.saved_work import SavedWork
from eigencheck.tasks.task import Task

__all__ = ["POLL", "Checker", "Terminal"]


class Terminal:
    """The student's screen and keyboard."""

    def __init__(self) -> None:
        self._out, self._input = sys.stdout, input

    def write(self, text: str) -> None:
        self._out.write(for_console(text, getattr(self._out, "encoding", None)))
        self._out.flush()

    def readline(self) -> str:
        try:
            return self._input() + "\n"
        except (EOFError, OSError, RuntimeError):  # RuntimeError: a kernel with no user
            return ""


class _Abandoned(BaseException):
    """Wraps an error, so that the code that tries a task's properties does not catch it."""


class Checker:
    """Checks tasks in a child process. A new process is started when the files change."""

    def __init__(
        self,
        folder: Folder,
        console: Console,
        while_waiting: Callable[[], None] = lambda: None,
        use_cache: bool = False,
    ) -> None:
        """Create a checker.

        With `use_cache`, a task that passed on the same code is not run again.
        """
        self._use_cache = use_cache
        self._folder, self._console, self._while_waiting = folder, console, while_waiting
        self._spare: ChildConnection | None = None
        self._current: tuple[SavedWork, Runner, Examiner] | None = None

    def prepare(self, texts: Iterable[str] = ()) -> None:
        """Start the next process early, and preload the libraries that `texts` import."""
        self._spare = self._spare or self._start(texts)

    def check(self, task: Task, saved: SavedWork) -> Report:
        if not self._current or self._current[0] != saved:
            self._end_run()
            record = self._folder.record
            context = Context(saved.sources, saved.data, record.outline, console=self._console)
            limits = record.limits["time_factor"], record.limits["submission_seconds"]
            runner = Runner(lambda: self._connect(saved), context, *limits)
            cache = PassCache(self._folder, saved) if self._use_cache else None
            self._current = saved, runner, Examiner(self._folder, saved, runner, cache)
        try:
            return self._current[2].check(task)
        except BaseException as error:
            self._end_run()
            raise (error.args[0] if isinstance(error, _Abandoned) else error) from None

    def close(self) -> None:
        self._end_run()
        if self._spare:
            self._spare.close()
            self._spare = None

    def _start(self, texts: Iterable[str]) -> ChildConnection:
        # Preload only the parts that the code names. Any other import costs the student little,
        # because the self-check counts only a small fraction of import time.
        warm = self._folder.libraries_named_in("\n".join(texts))
        return ChildConnection(self._folder.record.limits, warm, self._wait)

    def _connect(self, saved: SavedWork) -> ChildConnection:
        child, self._spare = self._spare, None
        if not (child and child.is_alive):
            if child:
                child.close()
            child = self._start(source.text for source in saved.sources.values())
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(child.close)
            child.await_ready()
            on_failure.pop_all()
        return child

    def _wait(self) -> None:
        try:
            self._while_waiting()
        except Exception as error:
            raise _Abandoned(error) from None

    def _end_run(self) -> None:
        if self._current:
            self._current[1].close()
            self._current = None
