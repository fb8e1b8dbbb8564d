"""Execute the tests' requests on a student's program, in the worker."""

import builtins
import contextlib
import io
import pickle
import random
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import astuple
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any, Protocol

import numpy as np

from eigencheck.runtime.proxy import subclasses
from eigencheck.runtime.proxy.lent_files import LentFiles
from eigencheck.runtime.proxy.patches import AppliedPatches
from eigencheck.runtime.proxy.peer import CannotCarry, Peer
from eigencheck.runtime.surroundings import replaced
from eigencheck.tasks.by_hand import Ban, BanWatcher
from eigencheck.tasks.case import Fault

_MAX_PRINTED = 2**20  # characters between two messages
_MAX_WARNINGS = 100


class LoadedProgram(Protocol):
    def is_students(self, frame: FrameType) -> bool: ...

    def module(self, name: str) -> ModuleType | None: ...

    def why_absent(self, module: str, name: str) -> Fault: ...

    def fault_of(self, error: BaseException) -> Fault: ...

    def settings_of(self, module: str) -> AbstractContextManager[object]: ...


class _BannedCall(BaseException):
    """Raised when the student's code has called a library routine that the test bans.

    The exception's only argument is the Fault that describes the call.
    """


class WorkerSide(Peer):
    def __init__(
        self, exchange: Callable[[bytes], bytes], program: LoadedProgram, module: str
    ) -> None:
        super().__init__(exchange, first_number=1)
        self._program, self._module = program, module
        self._watch = BanWatcher([], program.is_students)
        self._streams = {"stdout": _Stream(), "stderr": _Stream()}
        self._warnings: list[tuple[str, type, str]] = []
        # For each copy of a library's object, by its id: its pickle when it arrived.
        self._pickles: dict[int, bytes] = {}
        self._copies_in_call: list[Any] = []
        self._files, self._patches, self._home = LentFiles(), AppliedPatches(), Path.cwd()
        self._one_thread = threading.RLock()

    @contextlib.contextmanager
    def connected(self) -> Iterator[None]:
        """Pass printing, warnings and `input` to the test, inside the `with` block."""
        streams = [(sys, name, stream) for name, stream in self._streams.items()]
        hooks = [(builtins, "input", self._input), (warnings, "showwarning", self._keep_warning)]
        with replaced([*streams, *hooks, (sys, "stdin", _TestInput(self))]):
            warnings.simplefilter("always")
            try:
                yield
            finally:
                self._patches.undo_all()

    def request(self, operation: str, *arguments: Any) -> Any:
        with self._one_thread:
            return super().request(operation, *arguments)

    def carry_out(self, operation: str, *arguments: Any) -> Any:
        own: dict[str, Callable[..., Any]] = {
            "look up": self._look_up,
            "module": self._program.module,
            "equals anything": _equals_anything,
            "subclass": subclasses.subclass_in_worker,
            "methods": subclasses.method_names,
            "inherited": subclasses.inherited,
        }
        if operation in own:
            return own[operation](*arguments)
        if self._depth > 1:  # within a call that is watched already
            return super().carry_out(operation, *arguments)
        try:
            with self._program.settings_of(self._module), self._watch:
                return super().carry_out(operation, *arguments)
        finally:
            if breach := self._watch.breach:
                where = breach.module, breach.line
                raise _BannedCall(Fault("banned", breach.ban.what, breach.routine, *where))

    def details_of(self, error: BaseException) -> Any:
        if isinstance(error, _BannedCall):
            fault, error.args = error.args[0], ()
            return astuple(fault)
        return astuple(self._program.fault_of(error))

    def take_events(self) -> Sequence[Any]:
        events: list[Any] = [(n, text) for n, s in self._streams.items() if (text := s.take())]
        events += [("changed", type(each).__name__) for each in self._changed_copies()]
        events += [("file", *change) for change in self._files.changes()]
        events, self._warnings = events + self._warnings, []
        return events

    def apply_event(self, event: Any) -> None:
        match event:
            case ("bans", bans):
                self._watch = BanWatcher([Ban(*ban) for ban in bans], self._program.is_students)
            case ("lend", name, folder):
                self._files.follow(name, self._home / name)
                with contextlib.suppress(OSError):
                    (self._home / folder).mkdir(parents=True, exist_ok=True)
            case ("file", name, data):
                self._files.apply(name, data)
            case ("patch", *patch):
                self._patches.patch(*patch)
            case ("unpatch", *patch):
                self._patches.unpatch(*patch)
            case ("random", state):
                random.setstate(state)
            case ("numpy", name, key, position, has_normal, normal):
                np.random.set_state(
                    (name, np.frombuffer(key, np.uint32), position, has_normal, normal)
                )

    def encode(self, value: Any) -> Any:
        if id(value) in self._pickles and self._has_changed(value):
            return self.encode_object(value)
        return super().encode(value)

    def decode_object(self, node: list[Any]) -> Any:
        if node[0] != "pickle":
            return super().decode_object(node)
        _, number, data = node
        # Only this direction may use pickle: the worker trusts the tests.
        value = self.adopt(number, pickle.loads(data))
        self._copies_in_call.append(value)
        self._objects.append(value)  # keep it alive, so that its id is not reused
        self._pickles[id(value)] = pickle.dumps(value)
        return value

    def _look_up(self, module: str, name: str) -> tuple[Any, Any]:
        """Look up `name` in a student's module, and return (value, None).

        If the name is missing, return (None, fields). `fields` is a Fault, as a tuple, that
        explains why the name is missing.
        """
        loaded = self._program.module(module)
        if loaded is not None and hasattr(loaded, name):
            return getattr(loaded, name), None
        return None, astuple(self._program.why_absent(module, name))

    def _changed_copies(self) -> list[Any]:
        changed = list(filter(self._has_changed, self._copies_in_call))
        if self._depth <= 1:
            self._copies_in_call = []
        return changed

    def _has_changed(self, value: object) -> bool:
        try:
            return pickle.dumps(value) != self._pickles[id(value)]
        except Exception:
            return True

    def _input(self, *prompt: object) -> Any:
        return self.request("input", *map(str, prompt))

    def _keep_warning(self, message: object, category: type, *place: object) -> None:
        if len(self._warnings) < _MAX_WARNINGS:
            self._warnings.append(("warning", category, str(message)))


class _Stream(io.StringIO):
    encoding = "utf-8"

    def write(self, text: str) -> int:
        return super().write(text) if self.tell() < _MAX_PRINTED else len(text)

    def reconfigure(self, **settings: object) -> None:
        """Ignore `sys.stdout.reconfigure`, which scripts written on Windows often call."""

    def close(self) -> None:
        """Do nothing. The stream must stay open for later output, even if a student closes it."""

    def take(self) -> str:
        if not self.tell():
            return ""
        text = self.getvalue()[:_MAX_PRINTED]
        self.seek(0)
        self.truncate()
        return text


class _TestInput(io.TextIOBase):
    """Reads from the test's standard input, which the test may have replaced."""

    def __init__(self, peer: Peer) -> None:
        self._peer = peer

    def read(self, size: int | None = -1, /) -> str:
        return self._peer.request("read", size)

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        return self._peer.request("readline", size)


def _equals_anything(value: Any) -> bool:
    try:
        return (value == object()) is True
    except (Exception, CannotCarry):
        return False
