"""Run pytest in this process, for each job that arrives on standard input."""

import contextlib
import faulthandler
import gc
import hashlib
import importlib
import os
import shutil
import signal
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NoReturn

import pytest

from eigencheck.runtime import encoding
from eigencheck.runtime.proxy.student_modules import StudentModules
from eigencheck.runtime.proxy.trusted_side import TrustedSide
from eigencheck.runtime.pytest_checks.host_plugin import Plugin, WorkerEnded
from eigencheck.runtime.pytest_checks.protocol import Job
from eigencheck.runtime.surroundings import replaced

__tracebackhide__ = True

_UNNEEDED_PLUGINS = (
    *("cacheprovider", "stepwise", "doctest", "junitxml", "pastebin", "faulthandler"),
    *("unraisableexception", "threadexception", "setuponly", "setupplan", "logging"),
)
_OPTIONS = [
    *(f"-pno:{name}" for name in _UNNEEDED_PLUGINS),
    *("--capture=sys", "--color=no", "--code-highlight=no", "--runxfail"),
    *("--no-header", "--no-summary", "--continue-on-collection-errors"),
]
_MEMORY_MB = 4096
# Some test files end in a call of pytest.main, so that they can be run as scripts.
_run_pytest = pytest.main
_NO_SECOND_RUN = [(pytest, "main", lambda *arguments, **keywords: pytest.ExitCode.OK)]


class Host:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._jobs, self._reports = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1):
            os.dup2(nowhere, stream)
        self._plugin: Plugin
        self._clock = 0.0

    def serve(self) -> NoReturn:
        while True:
            self._run(Job(*self._receive()))
            gc.collect()
            gc.freeze()  # so that the next collection need not go through the libraries

    def _run(self, job: Job) -> None:
        faulthandler.dump_traceback_later(max(job.seconds.values()), exit=True, file=2)
        folder = self._folder_with(job.files)
        scratch = self._home / "tmp"
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir(exist_ok=True)
        tempfile.tempdir = str(scratch)
        side = TrustedSide(self._exchange, folder, scratch, job.names, job.allowed)
        modules = StudentModules(side, job.names, job.imports)
        self._plugin = plugin = Plugin(job, folder, side, modules, self._send)
        files = dict.fromkeys(node.partition("::")[0] for node in job.seconds)
        places = [f"--rootdir={folder}", f"--confcutdir={folder}", f"--basetemp={scratch}/pytest"]
        settings = ["-c", str(self._home / "pytest.ini")]
        settings += ["--tb=short"] if job.shows_failures else ["--tb=no", "--assert=plain"]
        path, installed = list(sys.path), modules.install()
        os.chdir(folder)
        sys.path.insert(0, str(folder))
        importlib.invalidate_caches()
        try:
            with plugin.seeding.applied(), side.patches.noticed(), replaced(_NO_SECOND_RUN):
                _run_pytest([*_OPTIONS, *places, *settings, *files], [plugin])
            plugin.end_the_rest()
        except BaseException as error:  # from a conftest.py
            plugin.end_the_rest(plugin.ending_for(error, f"{type(error).__name__}: {error}"))
        faulthandler.cancel_dump_traceback_later()
        sys.path[:] = path
        for name, module in list(sys.modules.items()):
            if name in installed or _comes_from(module, folder):
                del sys.modules[name]
        self._send("finished", sorted(side.uses), plugin.others)

    def _folder_with(self, files: dict[str, bytes]) -> Path:
        """Return a folder with exactly these files. The folder is reused, to keep its bytecode."""
        folder = self._home / hashlib.sha256(encoding.pack(list(files.items()))).hexdigest()[:16]
        os.chdir(self._home)
        for path in list(folder.rglob("*")):
            name = path.relative_to(folder).as_posix()
            holds_ours = any(ours.startswith(f"{name}/") for ours in files)
            if name not in files and "__pycache__" not in path.parts and not holds_ours:
                shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        for name, data in files.items():
            if not ((path := folder / name).is_file() and path.read_bytes() == data):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
        return folder

    def _exchange(self, message: bytes) -> bytes:
        if not self._plugin.is_worker_gone:
            self._send("relay", message, time.process_time() - self._clock)
            if reply := self._receive():
                return reply
        self._plugin.is_worker_gone = True
        raise WorkerEnded

    def _send(self, *message: object) -> None:
        self._clock = time.process_time()
        try:
            encoding.write(self._reports, list(message))
            self._reports.flush()
        except OSError:
            self._leave()

    def _receive(self) -> Any:
        try:
            return encoding.receive(self._jobs)
        except encoding.Garbled:
            self._leave()

    def _leave(self) -> NoReturn:
        """Clean up and exit, because the judge has closed the connection."""
        os.chdir(self._home.parent)
        shutil.rmtree(self._home, ignore_errors=True)
        os._exit(0)


def _comes_from(module: object, folder: Path) -> bool:
    members = getattr(module, "__dict__", {})
    if file := members.get("__file__"):
        return str(file).startswith(str(folder))
    # A folder with no __init__.py. Iterating over its `__path__` would need its parent package.
    return str(folder) in str(getattr(members.get("__path__"), "_path", ""))


def main() -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    if sys.platform == "linux":
        import resource

        # A test may allocate memory according to a number that a student's code returned.
        with contextlib.suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_MB * 2**20,) * 2)
    home = Path.cwd().resolve()
    (home / "pytest.ini").write_text("[pytest]\n")
    sys.dont_write_bytecode = False
    Host(home).serve()
