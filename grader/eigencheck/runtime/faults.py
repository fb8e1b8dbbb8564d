"""Convert an exception from a student's code into a Fault."""

import os
import socket
import traceback
from collections.abc import Callable, Collection
from pathlib import PureWindowsPath
from types import FrameType

from eigencheck.tasks.case import Fault, FaultKind, TooSlow
from eigencheck.tasks.task import short_name

MAX_TEXT = 400
_KIT_FOLDERS = {"exercises", "solution", "solutions", "test", "tests", "eigenlings", "grader"}


def fault_from(
    error: BaseException, is_students: Callable[[FrameType], bool], modules: Collection[str] = ()
) -> Fault:
    """Return the Fault for an exception. `modules` names the curriculum's modules."""
    places = [place for place in traceback.walk_tb(error.__traceback__) if is_students(place[0])]
    module, function, line = "", "", 0
    if isinstance(error, RecursionError) and len(places) > 2:
        places.pop()  # the innermost frame is only where the stack happened to overflow
    if places:
        frame, line = places[-1]
        module, function = str(frame.f_globals.get("__name__")), frame.f_code.co_name
    text = _text_of(error)
    kind: FaultKind = "raised"
    name = next(
        base.__name__
        for base in type(error).__mro__
        if base.__module__ == "builtins" or base.__name__ == "LinAlgError"
    )
    if isinstance(error, TooSlow):
        kind, name = "timeout", ""
    elif isinstance(error, NotImplementedError) and _raised_in(error, is_students):
        kind, name = "missing", function
    elif isinstance(error, ModuleNotFoundError) and _is_absent_package(str(error.name), modules):
        kind, name = "lacks", str(error.name)
    elif isinstance(error, ZeroDivisionError | FloatingPointError) or (
        isinstance(error, ValueError) and text.startswith(("math domain", "expected a positive"))
    ):
        kind = "undefined"
    elif isinstance(error, OSError) and (refused := _refusal(error)) is not None:
        name, text = "PermissionError", refused
    elif isinstance(error, OSError):
        text = text.replace(f"{os.environ.get('HOME')}{os.sep}", "")  # hide the temporary home
    return Fault(kind, name, text, module, line or 0)


def _is_absent_package(name: str, modules: Collection[str]) -> bool:
    """Return whether a failed import names a third-party package, and not a course file."""
    ours = _KIT_FOLDERS | {"None", *map(short_name, modules)}
    # A dotted name means that the package is installed, but lacks that submodule.
    return (
        "." not in name and name not in ours and short_name(name).lower() not in ours - _KIT_FOLDERS
    )


def _refusal(error: OSError) -> str | None:
    """Describe what the sandbox refused, in the same words on every machine.

    Return None if the error is not a refusal.
    """
    if isinstance(error.filename, str | os.PathLike):
        path = PureWindowsPath(error.filename)  # this class parses both Windows and POSIX paths
        outside = path.anchor or ".." in path.parts
        if outside and not path.is_relative_to(os.environ.get("HOME", "")):
            if path.parts[1:3] == ("dev", "shm"):
                return ""
            return f"{error.filename} is not among the files that are handed in"
    causes = (error, error.__context__, getattr(error, "reason", None))
    return "" if any(isinstance(c, PermissionError | socket.gaierror) for c in causes) else None


def _raised_in(error: BaseException, is_students: Callable[[FrameType], bool]) -> bool:
    *_, (innermost, _) = traceback.walk_tb(error.__traceback__)
    return is_students(innermost)


def _text_of(error: BaseException) -> str:
    try:
        return str(error)[:MAX_TEXT]
    except Exception:
        return ""
