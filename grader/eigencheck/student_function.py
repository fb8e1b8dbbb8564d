"""Call a student's function from an experiment, on copied arguments, and check the result."""

import contextlib
import copy
import dis
import importlib
import inspect
import linecache
import textwrap
import threading
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from eigencheck.runtime import cell_history
from eigencheck.runtime.cells import place_of
from eigencheck.tasks.case import TooSlow
from eigencheck.tasks.plain import MAX_ENTRIES, Plain, Unusable, shaped_like, to_plain

Shape: TypeAlias = tuple[int, ...]
# After this many seconds in one call, the student is told what they are waiting for.
PATIENCE = 20.0


class StudentFunctionError(Exception):
    """A student's function gave no usable result. The message is one line for the student."""


@dataclass(frozen=True)
class StudentFunction:
    """Calls a student's function for an experiment. Each method expects one kind of result."""

    name: str
    function: Callable[..., object]

    def value(self, *args: object) -> Plain:
        """Call the function, and return its result as plain data of any shape."""
        return self._call(args)

    def number(self, *args: object) -> float:
        return float(self.array(*args, shape=()))

    def count(self, *args: object) -> int:
        number = self.number(*args)
        if not number.is_integer():
            raise self._returned(f"{number:g}, where a whole number is needed")
        return int(number)

    def array(self, *args: object, shape: Shape) -> np.ndarray:
        return self._shaped(self._call(args), shape)

    def arrays(self, *args: object, shapes: list[Shape]) -> list[np.ndarray]:
        got = self._call(args)
        if not isinstance(got, tuple) or len(got) != len(shapes):
            wanted = " and ".join(map(_describe_shape, shapes))
            raise self._returned(f"{_describe(got)}, where {wanted} are needed")
        return [self._shaped(*pair) for pair in zip(got, shapes, strict=True)]

    def _call(self, args: tuple[object, ...]) -> Plain:
        note = (
            f"\n{self.name} is still running. The cause may be a busy computer, a Python loop "
            "over large data, or an infinite loop. You can wait, or interrupt the run."
        )
        reminder = threading.Timer(PATIENCE, print, [note], {"flush": True})
        reminder.daemon = True
        reminder.start()
        try:
            return _plain(self.function(*copy.deepcopy(args)))
        except (Exception, SystemExit) as error:
            raise StudentFunctionError(self._raised(error)) from error
        except (KeyboardInterrupt, TooSlow) as stop:
            stop.add_note(f"It was in {self.name} ({self._place(stop)}).")
            raise
        finally:
            reminder.cancel()

    def _shaped(self, got: Plain, shape: Shape) -> np.ndarray:
        array = shaped_like(got, np.empty(shape))
        if array is None:
            raise self._returned(f"{_describe(got)}, where {_describe_shape(shape)} is needed")
        if np.iscomplexobj(array):
            raise self._returned("complex numbers")
        if not np.isfinite(array).all():
            raise self._returned("NaN or infinity")
        return array

    def _returned(self, what: str) -> StudentFunctionError:
        return StudentFunctionError(f"{self.name} returned {what} ({self._place()}).")

    def _raised(self, error: BaseException) -> str:
        place = self._place(error)
        if isinstance(error, NotImplementedError):
            unwritten = traceback.extract_tb(error.__traceback__)[-1].name
            caller = "" if unwritten == self.name else f"{self.name} needs it: "
            return f"{caller}{unwritten} is not written yet ({place})."
        return f"{self.name} raised {summary_of(error)} ({place})."

    def _place(self, error: BaseException | None = None) -> str:
        """Return the file or cell, and the line number, to show in an error message.

        This is the last line of the student's code in `error`'s traceback. Without an error, it is
        the function's first line.
        """
        code = getattr(inspect.unwrap(self.function), "__code__", None)
        frames = traceback.extract_tb(error.__traceback__)[1:] if error else []
        places = [(code.co_filename, code.co_firstlineno)] if code else []
        places += [(frame.filename, frame.lineno or 0) for frame in frames]
        if not places:
            return "it is not a plain function"
        folder = Path(places[0][0]).resolve().parent
        file, line = [place for place in places if Path(place[0]).resolve().parent == folder][-1]
        # A notebook's cell has a made-up file name.
        if not Path(file).is_file():
            return cell_history.place(file, line)
        return f"{Path(file).name}, {place_of(''.join(linecache.getlines(file)), line)}"


def written_function(name: str, namespace: Mapping[str, Any]) -> StudentFunction | None:
    """Return the student's function `name`, or None if it is missing or still a stub."""
    function = namespace.get(name)
    return (
        StudentFunction(name, function) if callable(function) and not _is_stub(function) else None
    )


def earlier_function(module: str, name: str) -> StudentFunction | None:
    """Return a written function from another of the student's modules, or else None."""
    try:
        return written_function(name, vars(importlib.import_module(module)))
    except (Exception, SystemExit):
        return None


def summary_of(error: BaseException) -> str:
    text = textwrap.shorten(f"{type(error).__name__}: {error}", 200, placeholder=" ...")
    return text.rstrip(":").encode("ascii", "backslashreplace").decode()


def _plain(value: Any) -> Plain:
    """Convert like to_plain, but allow arrays as large as real data."""
    if hasattr(value, "toarray"):
        value = value.toarray()
    with contextlib.suppress(TypeError, ValueError):
        array = np.asarray(value)
        if array.size > MAX_ENTRIES and array.dtype.kind in "fc":
            return np.real_if_close(array.copy(), tol=1e-12)
    return to_plain(value)


def _is_stub(function: Callable[..., object]) -> bool:
    if isinstance(function, type):
        return any(map(_is_stub_method, vars(function).values()))
    # Inspect the code, because a trial call would trigger the student's prints and breakpoints.
    code = getattr(inspect.unwrap(function), "__code__", None)
    if code is None or "NotImplementedError" not in code.co_names:
        return False
    return not any(step.opname.startswith("RETURN") for step in dis.get_instructions(code))


def _is_stub_method(method: object) -> bool:
    """Return whether a method is still the skeleton's stub. An abstract method is not a stub."""
    code = getattr(method, "__code__", None)
    return code is not None and code.co_qualname in code.co_consts and _is_stub(method)  # type: ignore[arg-type]


def _describe(got: Plain) -> str:
    if isinstance(got, np.ndarray):
        return _describe_shape(got.shape)
    if isinstance(got, tuple):
        return f"{len(got)} separate values"
    if isinstance(got, Unusable):
        return got.what
    return "None" if got is None else f"an object of type {type(got).__name__}"


def _describe_shape(shape: Shape) -> str:
    return f"an array of shape {shape}" if shape else "a number"
