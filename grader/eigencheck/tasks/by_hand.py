"""Enforce "by hand" rules: detect calls of a library routine that the student should write.

Calls are detected at run time, so an alias cannot hide a banned routine. This is not a security
measure.
"""

import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import CodeType, FrameType
from typing import Any

# Library functions that only forward a call. Any other library function may use a banned routine.
_PASSES_ON = re.compile(
    r"wrapper|wrapped|inner\w*|func|__call__|apply_along_axis|_vectorize_call\w*"
    r"|_call_as_normal|_get_ufunc_and_otypes|pipe|__?decorator\w*"
)


@dataclass(frozen=True)
class Ban:
    what: str  # completes "calls ...", as in "an eigen routine"
    why: str
    packages: Sequence[str]
    # A regular expression for the routines' names; by default, every routine in the packages.
    routines: str = r"(?!__getattr__|__dir__)\w+"
    # The same for compiled routines. Their calls cannot be watched, so any mention of the name
    # counts as a call.
    compiled: str = ""

    def covers(self, module: str, routine: str) -> bool:
        inside = any(f"{module}.".startswith(f"{package}.") for package in self.packages)
        return inside and re.fullmatch(self.routines, routine) is not None


@dataclass(frozen=True)
class Breach:
    ban: Ban
    routine: str
    module: str
    line: int


class BanWatcher:
    """Records the first banned call by the student's code in each `with` block."""

    def __init__(self, bans: Sequence[Ban], is_students: Callable[[FrameType], bool]) -> None:
        self.breach: Breach | None = None
        self._bans = bans
        self._packages = {package for ban in bans for package in ban.packages}
        self._is_students = is_students
        # Keyed by id, because hashing a code object is slow. Storing the object keeps its id from
        # being reused.
        self._harmless: dict[int, CodeType] = {}

    @property
    def needed(self) -> bool:
        """Return whether any banned package is imported.

        If none is, the slow watching is skipped.
        """
        return not sys.modules.keys().isdisjoint(self._packages)

    def __enter__(self) -> None:
        self.breach = None
        self._before, self._outside = sys.getprofile(), sys._getframe(1)
        if self.needed:
            sys.setprofile(self._see)

    def __exit__(self, *exception: object) -> None:
        sys.setprofile(self._before)

    def _see(self, frame: FrameType, event: str, _: Any) -> None:
        if event != "call" or id(frame.f_code) in self._harmless or self.breach:
            return
        if self._is_students(frame):
            suspect = self._see_students(frame)
        else:
            suspect = self._see_librarys(frame)
        if not suspect:
            self._harmless[id(frame.f_code)] = frame.f_code

    def _see_students(self, frame: FrameType) -> bool:
        names = frame.f_code.co_names
        values = [frame.f_globals.get(name) for name in names]
        compiled = list(filter(None, map(_compiled_name, values)))
        attributes = [name for name in names if name not in frame.f_globals]
        for ban in self._bans:
            for name in compiled + attributes:
                if ban.compiled and re.fullmatch(ban.compiled, name):
                    self._keep(ban, name, frame)
                    return True
        return False

    def _see_librarys(self, frame: FrameType) -> bool:
        module, code = str(frame.f_globals.get("__name__")), frame.f_code
        ban = next((ban for ban in self._bans if ban.covers(module, code.co_name)), None)
        if ban is None or _PASSES_ON.fullmatch(code.co_name):
            return False
        caller = frame.f_back
        # With `covariance = partial(np.cov, ...)`, no frame at all is the student's.
        while caller and caller is not self._outside and not self._is_students(caller):
            if not _PASSES_ON.fullmatch(caller.f_code.co_name):
                return True
            caller = caller.f_back
        if caller:
            public = [part for part in module.split(".") if not part.startswith("_")]
            self._keep(ban, ".".join([*public, code.co_qualname.removesuffix(".__init__")]), caller)
        return True

    def _keep(self, ban: Ban, routine: str, caller: FrameType) -> None:
        place = (
            ("", 0) if caller is self._outside else (caller.f_globals["__name__"], caller.f_lineno)
        )
        self.breach = Breach(ban, routine, *place)


def _compiled_name(value: Any) -> str | None:
    kind = type(value).__name__
    if kind == "fortran":  # older SciPy names these only in their docstrings
        call = re.search(r"(\w+)\(", value.__doc__ or "")
        return call[1] if call else None
    return value.__name__ if kind in ("ufunc", "cython_function_or_method") else None
