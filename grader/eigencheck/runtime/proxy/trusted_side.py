"""Give tests a student's objects, and limit what those objects can do to the tests."""

import builtins
import contextlib
import io
import operator
import pickle
import random
import sys
import warnings
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from eigencheck.runtime.proxy import handles
from eigencheck.runtime.proxy.data_kinds import PLAIN_CLASSES, kind_of
from eigencheck.runtime.proxy.handles import COMPARISONS, OPERATORS, ClassOutline, Handle
from eigencheck.runtime.proxy.lending import Lending
from eigencheck.runtime.proxy.patches import Patches
from eigencheck.runtime.proxy.peer import CannotCarry, Peer
from eigencheck.runtime.proxy.subclasses import subclass_in_test

__tracebackhide__ = True

_STREAM_METHODS = {"read", "readline", "readlines", "write", "writelines", "flush", "close"}
_STREAM_METHODS |= {"seek", "tell", "getvalue", "closed"}
_MOCK_RECORDS = {"method_calls", "mock_calls"}


class Stop(BaseException):
    """Ends a test with a failure, even if the test catches this exception.

    The argument is a tuple of a Fault's fields, or None.
    """


class TrustedSide(Peer):
    """The tests' end of the proxy.

    A student's object could answer "equal" or "close" to anything. So an operator or method of such
    an object is trusted only if the same tests use it on the solution's objects. `allowed` lists
    those uses, as recorded in `uses` by a run with the solution. If `allowed` is None, every use is
    allowed.
    """

    def __init__(
        self,
        exchange: Callable[[bytes], bytes],
        folder: Path,
        scratch: Path,
        modules: Collection[str],
        allowed: Collection[str] | None,
    ) -> None:
        """Set up the tests' end.

        `folder` holds the test files, and `scratch` holds the files that the tests create.
        """
        super().__init__(exchange, first_number=2)
        self.uses: set[str] = set()
        self._folder, self._modules, self._allowed = str(folder), modules, allowed
        self._given: set[int] = set()  # ids of our objects on which the worker may act
        self._method_names: dict[int, str] = {}
        self._events: list[Any] = []
        self._is_seeded = False
        self._lending = Lending([folder, scratch])
        self.patches = Patches()
        self._sent_states: dict[str, Any] = {}
        self.begin_test([])

    def begin_test(self, bans: Sequence[tuple[Any, ...]]) -> None:
        self._events.append(("bans", tuple(bans)))
        # The exception that makes the test fail, even if the test caught it.
        self.stop: Stop | CannotCarry | None = None
        # A description of a value that the proxy could not pass. It may explain a failure.
        self.lost = ""
        # The name of an untrusted method that the test called. It may explain a pass.
        self.untrusted = ""

    def note_seeding(self) -> None:
        """Record that a test has seeded `random` or `np.random`.

        From now on, the state of both random number generators is sent to the worker, so that the
        seed also applies to the student's code.
        """
        self._is_seeded, self._sent_states = True, {}

    def request(self, operation: str, *arguments: Any) -> Any:
        try:
            return super().request(operation, *arguments)
        except (Stop, CannotCarry) as stop:
            # pytest calls `__repr__` while it reports a failure that has another cause.
            if not (operation == "special" and arguments[1] == "__repr__"):
                self.stop = self.stop or stop
            raise

    def read(self, handle: Any, name: str) -> Any:
        base = _plain_base(handle)
        if base and hasattr(base, name) and not self._is_allowed(name):
            return getattr(self._content(handle), name)
        value = super().read(handle, name)
        if handles.is_handle(value) and issubclass(type(handle), Handle):
            self._method_names[id(value)] = name
        return value

    def special(self, handle: Any, name: str, /, *arguments: Any, **keywords: Any) -> Any:
        if name in OPERATORS:
            return self._operate(handle, name, *arguments)
        if name == "__hash__" and _plain_base(handle):
            return hash(self._content(handle))
        method = self._method_names.get(id(handle)) if name == "__call__" else None
        if method and not self._use(method):
            self.untrusted = method
        if name == "__call__" and self._depth == 0:
            arguments = tuple(map(self._lending.for_worker, arguments))
            keywords = {key: self._lending.for_worker(value) for key, value in keywords.items()}
        return super().special(handle, name, *arguments, **keywords)

    def subclass(self, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> type:
        if not all(map(handles.is_handle, bases)):
            raise CannotCarry("a class that extends both the module's class and another")
        local, remote = subclass_in_test(self, name, bases, namespace)
        self.replace_handle(remote, local)
        return local

    def decode(self, node: Any) -> Any:
        if type(node) is str and ("." in node or "/" in node):
            self._lending.note_text(node)
        return super().decode(node)

    def arrived(self, error: BaseException, details: Any) -> BaseException:
        match details:
            case ("raised" | "undefined", *_):
                pass
            case ("missing", str(name), str(text), *_) if text.rpartition(".")[2] != name:
                pass  # NotImplementedError, but not from a skeleton's stub
            case _:
                return Stop(details)
        vars(error)["_fault"] = details
        return error

    def carry_out(self, operation: str, *arguments: Any) -> Any:
        match operation, arguments:
            case "input", (() | (str(),)):
                return builtins.input(*arguments)
            case "read" | "readline", (int() | None,):
                return getattr(sys.stdin, operation)(*arguments)
            case _, (target, *_) if id(target) not in self._given:
                pass
            case "getattr" | "setattr" | "delattr", (target, str(name), *_):
                if self._is_open(target, name):
                    return super().carry_out(operation, *arguments)
                raise AttributeError(f"the test's {type(target).__name__} has no attribute {name}")
            case "special", (target, str(name), *_):
                if name == "__call__" or name in ClassOutline.of(type(target)).specials:
                    return super().carry_out(operation, *arguments)
            case "content" | "copy" | "deepcopy", (_,):
                return super().carry_out(operation, *arguments)
        raise TypeError("your code may not use the test's object in this way")

    def take_events(self) -> Sequence[Any]:
        events, self._events = self._events, []
        events += [("lend", *each) for each in self._lending.new]
        events += [("file", *change) for change in self._lending.files.changes()]
        events += self.patches.events()
        self._lending.new.clear()
        if self._is_seeded:
            name, key, *rest = np.random.get_state()
            states = {"random": (random.getstate(),), "numpy": (name, key.tobytes(), *rest)}  # type: ignore[attr-defined]
            events += [(k, *v) for k, v in states.items() if v != self._sent_states.get(k)]
            self._sent_states = states
        return events

    def apply_event(self, event: Any) -> None:
        match event:
            case ("stdout" | "stderr" as stream, str(text)):
                # Through `print`, which a test may have replaced.
                for line in text.splitlines(keepends=True):
                    options: dict[str, Any] = {} if line.endswith("\n") else {"end": ""}
                    options |= {"file": sys.stderr} if stream == "stderr" else {}
                    print(line.removesuffix("\n"), **options)
            case ("warning", type() as category, str(text)) if issubclass(category, Warning):
                warnings.warn(text, category, stacklevel=1)
            case ("file", str(name), bytes() | None as data):
                self._lending.files.apply(name, data)
            case ("changed", str(name)):
                self.lost = f"a change in place to a {name[:50]} that the test passed"

    def encode_object(self, value: Any) -> list[Any]:
        is_exception = issubclass(type(value), BaseException)
        if not is_exception and (data := self._pickled(value)) is not None:
            return ["pickle", self.number_for(value), data]
        if not (is_exception or isinstance(value, ModuleType)):
            self._given.add(id(value))
        return super().encode_object(value)

    def decode_object(self, node: list[Any]) -> Any:
        value = super().decode_object(node)
        # The worker knows the class of each object, but must not pass those classes to a test.
        is_class = node[0] == "yours" and issubclass(type(value), type)
        if is_class and id(value) in self._only_described and not issubclass(value, BaseException):
            return object if not self._is_the_tests(value) else value
        return value

    @property
    def _only_described(self) -> set[int]:
        return {id(self._objects[number]) for number in self._outlines} - self._given

    def _operate(self, handle: Any, name: str, other: Any, *rest: Any) -> Any:
        content = self._content(handle) if _plain_base(handle) else None
        if content is not None and name in [*COMPARISONS, "__contains__"]:
            return getattr(operator, name)(content, other)
        if name in ("__eq__", "__ne__") and self.request("equals anything", handle) is True:
            raise AssertionError(f"an object of class {type(handle).__name__} equals everything")
        is_foreign = not (handles.is_handle(other) or _is_plain(other))
        if name in COMPARISONS and is_foreign and "__eq__" in ClassOutline.of(type(other)).specials:
            return NotImplemented  # objects such as pytest.approx do the comparison
        if self._use(f"{name} {_sort_of(other)}"):
            return super().special(handle, name, other, *rest)
        if content is not None:
            return getattr(content, name, lambda *_: NotImplemented)(other, *rest)
        if name == "__contains__":
            return other in iter(handle)
        outline = handle._outline
        if outline.module not in {"builtins", *self._modules} and "." in outline.module:
            self.lost = f"an operator such as + on a {outline.name[:50]} and the test's data"
        return NotImplemented

    def _content(self, handle: Any) -> Any:
        content = self.request("content", handle)
        if type(content) is not _plain_base(handle):
            raise TypeError(f"an object of class {type(handle).__name__} holds no plain data")
        return content

    def _use(self, use: str) -> bool:
        self.uses.add(use)
        return self._is_allowed(use)

    def _is_allowed(self, use: str) -> bool:
        return self._allowed is None or use in self._allowed

    def _is_open(self, target: object, name: str) -> bool:
        """Return whether the worker may read an attribute.

        A library's attributes could lead to frames or files.
        """
        if isinstance(target, io.IOBase):
            return name in _STREAM_METHODS
        if name in ("__name__", "__qualname__", "__doc__"):
            return True
        classes = [*type(target).__mro__, *(target.__mro__ if isinstance(target, type) else ())]
        inherited = any(name in vars(cls) for cls in classes if not self._is_the_tests(cls))
        return not (name.startswith("_") or inherited or name in _MOCK_RECORDS)

    def _is_the_tests(self, definition: Any) -> bool:
        home = sys.modules.get(getattr(definition, "__module__", None) or "")
        return str(vars(home).get("__file__") if home else "").startswith(self._folder)

    def _pickled(self, value: Any) -> bytes | None:
        """Pickle a library's object or function, or return None if it cannot be copied."""
        owner = getattr(value, "__self__", None) if callable(value) else None
        is_method = owner is not None and not isinstance(owner, ModuleType | type)
        is_stream = hasattr(type(value), "__next__") and not isinstance(value, type)
        if is_method or is_stream:
            return None
        data = io.BytesIO()
        with contextlib.suppress(Exception):
            _LibraryPickler(data, self._is_the_tests).dump(value)
            return data.getvalue()
        return None


class _LibraryPickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO, is_the_tests: Callable[[Any], bool]) -> None:
        super().__init__(file)
        self._is_the_tests = is_the_tests

    def reducer_override(self, value: Any) -> Any:
        if handles.is_handle(value) or self._is_the_tests(value):
            raise pickle.PicklingError
        return NotImplemented


def _plain_base(handle: object) -> type | None:
    is_instance = issubclass(type(handle), Handle)
    return PLAIN_CLASSES.get(handle._outline.plain_base) if is_instance else None  # type: ignore[attr-defined]


def _is_plain(value: object) -> bool:
    return type(value) in PLAIN_CLASSES.values() or kind_of(value) is not None


def _sort_of(value: object) -> str:
    if handles.is_handle(value):
        return "object"
    return "number" if isinstance(value, int | float | np.number) else type(value).__name__
