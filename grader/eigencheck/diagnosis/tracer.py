"""Watch a student's variables during one call, and report them as JSON.

The tracer runs in the student's process, and has no access to the right answer. trace.py parses the
report.
"""

import json
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from types import CodeType, FrameType, ModuleType
from typing import Any

import numpy as np

from eigencheck.diagnosis.source_statements import (
    COMPARES,
    LOOPED,
    UNKNOWN,
    SourceStatement,
    read_source,
)
from eigencheck.tasks.case import TooSlow

MAX_VALUES, MAX_LINES, MAX_UNDEFINED = 200, 300, 20
_LARGEST_VALUE, _ALL_ENTRIES = 2000, 30_000
_NUMBERS = (int, float, np.number)
_LONG_LOOP = 10


@dataclass
class _Activation:
    """One running call of one of the student's functions."""

    statements: dict[int, SourceStatement]
    caller: int  # the index of the line that made the call, or -1
    is_first: bool  # only a function's first call is described
    looped: bool  # whether a caller is within a loop
    current: SourceStatement | None = None
    values: dict[str, np.ndarray] = field(default_factory=dict)
    # The last line of the running loop that may have changed each variable.
    touched: dict[str, int] = field(default_factory=dict)
    passes: Counter[int] = field(default_factory=Counter)
    # Recorded after half the time limit: the statements that still run, and the numeric variables
    # at the first of those statements.
    late: set[SourceStatement] | None = None
    rounds: list[dict[str, float]] = field(default_factory=list)


class Tracer:
    """Watch the first `watch` statements that run.

    With `stop_after`, watch them all, and stop the call after that many CPU seconds.
    """

    def __init__(
        self, is_students: Callable[[FrameType], bool], watch: int, stop_after: float | None = None
    ) -> None:
        self._is_students, self._watch, self._stop_after = is_students, watch, stop_after
        self._found: dict[str, Any] = {}
        self._others: dict[tuple[CodeType, int], SourceStatement] = {}

    def __enter__(self) -> None:
        self._found = {"values": [], "lines": [], "undefined": []}
        self._active: dict[FrameType, _Activation] = {}
        self._index: dict[SourceStatement, int] = {}
        self._called_before: set[CodeType] = set()
        self._undefined: set[tuple[int, str]] = set()
        self._given: dict[str, np.ndarray] = {}
        self._rebound: dict[str, int] = {}
        self._error: object = None
        self._events = self._entries = 0
        self._is_late = False
        self._before, self._start = sys.gettrace(), time.process_time()
        sys.settrace(self._called)

    def __exit__(self, *exception: object) -> None:
        sys.settrace(self._before)
        self._found["statements run"] = self._events
        self._active.clear()
        self._error = None

    def report(self) -> str:
        return json.dumps(self._found)

    @property
    def _is_spent(self) -> bool:
        return self._events > self._watch and self._stop_after is None

    def _called(self, frame: FrameType, event: str, arg: Any) -> Any:
        if self._is_spent or not self._is_students(frame):
            return None
        code = frame.f_code
        if code.co_name.startswith("<"):  # a comprehension belongs to the line that has it
            frame.f_trace_lines = False
            return self._seen
        parent = next(reversed(self._active.values()), None)
        at = parent.current if parent else None
        caller = self._index.get(at, -1) if at else -1
        looped = bool(parent and at and (parent.looped or LOOPED in at.marks))
        is_first = code not in self._called_before
        call = _Activation(read_source(code).statements, caller, is_first, looped)
        self._active[frame] = call
        self._called_before.add(code)
        if caller >= 0 and code.co_name not in self._found["lines"][caller]["calls"]:
            self._found["lines"][caller]["calls"].append(code.co_name)
        if is_first:
            self._note_parameters(frame, call, is_outermost=parent is None)
        return self._seen

    def _note_parameters(self, frame: FrameType, call: _Activation, is_outermost: bool) -> None:
        given = {name: a for name, v in frame.f_locals.items() if (a := _numbers(v)) is not None}
        call.values = dict(given)
        if is_outermost:
            self._given = given
            self._found["unused"] = read_source(frame.f_code).unused
            return
        # A helper's `def` line counts as the statement that sets its parameters.
        head = SourceStatement(frame.f_lineno, stores=set(frame.f_locals))
        if (index := self._add_line(frame, call, head)) is not None and not call.looped:
            for name, array in given.items():
                self._keep(index, name, array)

    def _seen(self, frame: FrameType, event: str, arg: Any) -> Any:
        call = self._active.get(frame)
        if event == "exception" and arg[1] is not self._error:
            self._error = arg[1]
            self._found["error"] = [*_place(frame, frame.f_lineno), _sizes(frame, self._active)]
        elif call and event == "line":
            statement = call.statements.get(frame.f_lineno)
            if statement is None:
                # In a function whose source was read, this is a line such as `except X:`.
                marks = set() if call.statements else {UNKNOWN}
                statement = self._others.setdefault(
                    (frame.f_code, frame.f_lineno), SourceStatement(frame.f_lineno, marks=marks)
                )
            # A statement that is spread over several lines may run those lines in any order.
            if statement is not call.current or LOOPED in statement.marks:
                self._after(frame, call)
                self._before_statement(frame, call, statement)
        elif call and event == "return":
            self._returned(frame, call, arg)
        return self._seen

    def _add_line(
        self, frame: FrameType, call: _Activation, statement: SourceStatement
    ) -> int | None:
        lines = self._found["lines"]
        if len(lines) >= MAX_LINES:
            return None
        variables = frame.f_locals
        reads = [name for name in statement.reads if name in variables]
        self._index[statement] = len(lines)
        lines.append(
            {
                "place": _place(frame, statement.line),
                "function": frame.f_code.co_name,
                "caller": call.caller,
                "reads": reads,
                "stores": sorted(statement.stores),
                # A list or a model may be changed by any line that uses it.
                "changes": [name for name in reads if _is_opaque(variables[name])],
                "calls": [],
                "marks": sorted(statement.marks | ({LOOPED} if call.looped else set())),
            }
        )
        return len(lines) - 1

    def _before_statement(
        self, frame: FrameType, call: _Activation, statement: SourceStatement
    ) -> None:
        if LOOPED not in statement.marks:
            self._note_what_the_loop_left(frame, call)
        if statement not in self._index:
            self._add_line(frame, call, statement)
        call.current = statement
        call.passes[statement.line] += 1
        if COMPARES in statement.marks and "compared" not in self._found:
            variables = frame.f_locals
            if any(_is_all_nan(variables.get(name)) for name in statement.reads):
                self._found["compared"] = _place(frame, statement.line)
        self._events += 1
        if self._is_spent:
            for running in self._active:
                running.f_trace_lines = False
        elif self._stop_after is not None:
            self._time(frame, call, self._stop_after)

    def _after(self, frame: FrameType, call: _Activation) -> None:
        """Record the variables that the statement that has just run has set or changed."""
        statement = call.current
        if statement is None or (index := self._index.get(statement)) is None or self._is_spent:
            return
        variables = frame.f_locals
        for name in filter(variables.__contains__, statement.stores):
            self._check_for_nan(frame, statement, name, variables[name])
            if name in self._given and call.caller < 0:
                self._rebound[name] = statement.line
        # Later iterations of a loop are assumed to change the same variables as the first two.
        if not call.is_first or call.passes[statement.line] > 2:
            return
        for name in filter(variables.__contains__, {*statement.reads, *statement.stores}):
            array, before = _numbers(variables[name]), call.values.get(name)
            is_same = array is None or (before is not None and _is_equal(array, before))
            if array is None or (is_same and name not in statement.stores):
                continue
            call.values[name] = array
            self._check_for_nan(frame, statement, name, array)
            if name not in (changes := self._found["lines"][index]["changes"]):
                changes.append(name)
            if LOOPED in statement.marks:
                call.touched[name] = index
            elif not call.looped:
                self._keep(index, name, array)

    def _note_what_the_loop_left(self, frame: FrameType, call: _Activation) -> None:
        for name, index in call.touched.items():
            if (array := _numbers(frame.f_locals.get(name))) is not None and not call.looped:
                call.values[name] = array
                self._keep(index, name, array)
        call.touched.clear()

    def _returned(self, frame: FrameType, call: _Activation, value: object) -> None:
        self._after(frame, call)
        del self._active[frame]
        if call.current is None or (index := self._index.get(call.current)) is None:
            return
        self._check_for_nan(frame, call.current, "", value)
        if not self._active:
            self._found["overwritten"] = list(self._overwritten(frame, call))
            return
        if call.is_first and not call.looped and (array := _numbers(value)) is not None:
            self._keep(index, "", array)
        outer_frame, outer = next(reversed(self._active.items()))
        if outer.current and COMPARES in outer.current.marks and _is_all_nan(value):
            self._found.setdefault("compared", _place(outer_frame, outer.current.line))

    def _keep(self, index: int, name: str, array: np.ndarray) -> None:
        fits = array.size <= _LARGEST_VALUE and self._entries < _ALL_ENTRIES
        if fits and len(self._found["values"]) < MAX_VALUES:
            self._entries += array.size
            self._found["values"].append([index, name, array.shape, array.tobytes().hex()])

    def _check_for_nan(
        self, frame: FrameType, statement: SourceStatement, name: str, value: Any
    ) -> None:
        """Record the first time that a statement gives a variable NaN or infinity."""
        if isinstance(value, float):
            if value - value == 0:
                return
        elif not (isinstance(value, np.ndarray | np.floating) and value.dtype.kind == "f"):
            return
        if np.isfinite(array := np.asarray(value)).all():
            return
        kind, index = "nan" if np.isnan(array).any() else "infinity", self._index[statement]
        if (index, name + kind) in self._undefined or len(self._undefined) >= MAX_UNDEFINED:
            return
        self._undefined.add((index, name + kind))
        inputs = {read: _numbers(frame.f_locals.get(read)) for read in statement.reads}
        zeros = [read for read, a in inputs.items() if a is not None and a.size > 1 and not a.any()]
        self._found["undefined"].append([index, name, kind, next(iter(zeros), "")])

    def _overwritten(self, frame: FrameType, call: _Activation) -> Iterator[list[Any]]:
        """Yield each argument that the function has overwritten, if the function ran a long loop.

        An argument is reported if it was rescaled, or reassigned more than twice by one line. Each
        item is [module, line, name, factor]. The factor is None unless the argument was rescaled.
        """
        if max(call.passes.values(), default=0) < _LONG_LOOP:
            return
        for name, line in self._rebound.items():
            before, after = self._given[name], _numbers(frame.f_locals.get(name))
            if after is None or after.shape != before.shape or np.allclose(after, before, atol=0):
                continue
            with np.errstate(all="ignore"):
                factor = float(np.vdot(after, before) / np.vdot(before, before))
                rescaled = before.size > 1 and np.allclose(after, factor * before, atol=1e-300)
            if rescaled or call.passes[line] > 2:
                yield [*_place(frame, line), name, factor if rescaled else None]

    def _time(self, frame: FrameType, call: _Activation, limit: float) -> None:
        if call.late is not None and call.current:
            call.late.add(call.current)
            if call.current.line == min(statement.line for statement in call.late):
                call.rounds = [*call.rounds[-1:], _loop_variables(frame, call.late)]
        spent = time.process_time() - self._start
        if spent > limit / 2 and not self._is_late:
            self._is_late = True
            for running in self._active.values():
                running.late = set()
        if spent > limit:
            # Blame the innermost call that has been looping since half the time limit.
            for stuck, running in self._active.items():
                head = min((statement.line for statement in running.late or ()), default=0)
                if running.passes[head] > 1:
                    place = [*_place(stuck, head), stuck.f_code.co_name]
                    self._found["loop"] = [*place, running.passes[head], running.rounds]
            raise TooSlow


def _place(frame: FrameType, line: int) -> list[Any]:
    return [str(frame.f_globals.get("__name__")), line]


def _is_equal(first: np.ndarray, second: np.ndarray) -> bool:
    return first.shape == second.shape and first.tobytes() == second.tobytes()


def _is_all_nan(value: Any) -> bool:
    if isinstance(value, np.ndarray | np.floating) and value.dtype.kind == "f":
        return value.size > 0 and bool(np.isnan(value).all())
    return isinstance(value, float) and value != value


def _is_opaque(value: Any) -> bool:
    """Return whether a value can change in ways that the tracer does not see."""
    if type(value) is np.ndarray:
        return value.size > 100_000
    if type(value) is list:
        return _numbers(value) is None
    return not isinstance(value, (*_NUMBERS, np.ndarray, str, tuple, ModuleType))


def _numbers(value: Any) -> np.ndarray | None:
    """Copy a value as a float array, or return None. Methods a student wrote are not called."""
    if type(value) is list and 0 < len(value) <= _LARGEST_VALUE:
        parts = list(map(_numbers, value)) if value[0] is not value else [None]
        shapes = {None if part is None else part.shape for part in parts}
        return np.array(parts) if len(shapes) == 1 and None not in shapes else None
    if type(value).__module__.startswith("pandas") and hasattr(value, "to_numpy"):
        value = value.to_numpy()
    if not isinstance(value, (*_NUMBERS, np.ndarray)):
        return None
    array = np.asarray(value)
    usable = array.dtype.kind in "biufc" and 0 < array.size <= 100_000
    return np.array(array.real, dtype=float) if usable else None


def _sizes(frame: FrameType, active: dict[FrameType, _Activation]) -> dict[str, Any]:
    """Return the array shapes and whole numbers in the statement that raised an exception."""
    statement = next(reversed(active.values())).current if active else None
    variables = {**(next(reversed(active)).f_locals if active else {}), **frame.f_locals}
    found: dict[str, Any] = {}
    for name in statement.reads if statement else ():
        value = variables.get(name)
        if isinstance(value, int | np.integer) and abs(int(value)) < 10**9:
            found[name] = int(value)
        elif isinstance(value, np.ndarray):
            found[name] = list(value.shape)
        elif type(value) in (list, tuple):
            found[name] = [len(value)]  # type: ignore[arg-type]
    return found


def _loop_variables(frame: FrameType, statements: set[SourceStatement]) -> dict[str, float]:
    names = {name for statement in statements for name in statement.stores}
    return {
        name: float(value)
        for name, value in frame.f_locals.items()
        if name in names and isinstance(value, int | float | np.floating | np.integer)
        if not isinstance(value, int) or abs(value) < 1e300
    }
