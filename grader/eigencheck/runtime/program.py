"""Load a student's modules a statement at a time, and call their functions."""

import ast
import contextlib
import copy
import inspect
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any

import numpy as np

from eigencheck.runtime.faults import fault_from
from eigencheck.runtime.libraries import LibrarySettings
from eigencheck.runtime.near_misses import near_miss
from eigencheck.runtime.shadowing import is_definition, is_namesake, restore_definitions
from eigencheck.runtime.statements import Statement, is_stub, split
from eigencheck.tasks.by_hand import Ban, BanWatcher
from eigencheck.tasks.case import Args, Fault, Outcome
from eigencheck.tasks.plain import to_plain

# `import M`, `from exercises import M` and `from . import M` all reach the same module.
PACKAGE = "exercises"
# How long one top-level statement may take before it is skipped.
STATEMENT_SECONDS = 5
_UNTRACED = contextlib.nullcontext()


@dataclass(frozen=True)
class Source:
    origin: str  # the file's name, as the student knows it
    text: str


class Program:
    """Loads and holds a student's modules. Subclasses customise `running` and `ran`."""

    # These exceptions end the whole run, and are not blamed on the student's code.
    interrupts: tuple[type[BaseException], ...] = (KeyboardInterrupt,)

    def __init__(
        self, sources: Mapping[str, Source], outline: Mapping[str, Sequence[str]] | None = None
    ) -> None:
        """Prepare to load `sources`. `outline` has the function names of each curriculum module."""
        self.sources, self._outline = sources, outline or {}
        self.namespaces: dict[str, dict[str, Any]] = {}
        # The faults of the top-level statements that did not finish.
        self.skipped: list[Fault] = []
        # The last value that each task's function returned, before conversion to plain data.
        self.returned: dict[str, object] = {}
        self._modules: dict[str, ModuleType] = {}
        # For each module: the names that a failed statement left undefined, and the fault of each.
        self._lost: dict[str, dict[str, Fault]] = {}
        # For each module, its functions and imports.
        self._definitions: dict[str, dict[str, Any]] = defaultdict(dict)
        self._settings: dict[str, LibrarySettings] = defaultdict(LibrarySettings)
        self._imported_later: set[str] = set()
        # Every name under which these modules, or their packages, can be imported.
        self._import_names = {PACKAGE}
        for name in sources:
            self._import_names |= {name, name.partition(".")[0], f"{PACKAGE}.{name}"}

    def running(self, module: str, statement: Statement) -> AbstractContextManager[Fault | None]:
        """Return the context manager for one top-level statement.

        If the context manager yields a Fault, the statement is skipped.
        """
        return contextlib.nullcontext()

    def ran(self, module: str, namespace: dict[str, Any]) -> None:
        """Do any extra work before a module's first statement, and after each statement."""

    @contextlib.contextmanager
    def importable(self) -> Iterator[None]:
        """Let the modules import each other. Call `load` and `call` inside this context."""

        def take_out() -> dict[str, ModuleType]:
            names = self._import_names
            return {name: sys.modules.pop(name) for name in names if name in sys.modules}

        others = take_out()
        sys.modules.update(self._modules)
        sys.meta_path.insert(0, self)
        try:
            yield
        finally:
            sys.meta_path.remove(self)
            take_out()
            sys.modules.update(others)

    def load(self, module: str) -> None:
        """Load a module, and the modules that its functions import.

        Loading them now keeps their top-level code from running during a timed call.
        """
        waiting = {module}
        while names := sorted((waiting & self.sources.keys()) - self.namespaces.keys()):
            self._import(names[0])
            waiting |= self._imported_later

    def call(self, module: str, function: str, args: Args, bans: Sequence[Ban] = ()) -> Outcome:
        """Call a function of a loaded module, on a copy of `args`."""
        return next(self.call_each(module, function, [args], BanWatcher(bans, self.is_students)))

    def call_each(
        self,
        module: str,
        function: str,
        calls: Iterable[Args],
        watch: BanWatcher,
        tracer: AbstractContextManager[object] = _UNTRACED,
    ) -> Iterator[Outcome]:
        watched = watch.needed
        for index, args in enumerate(calls):
            # Checking for changed arguments costs as much as a small call, so do it once.
            outcome = self._call(module, function, args, watch, tracer, compare=index == 0)
            if not watched and (watched := watch.needed):
                # The call has just imported a banned library, so repeat it while watching.
                outcome = self._call(module, function, args, watch, tracer, compare=index == 0)
            if breach := watch.breach:
                watch.breach = None  # the next task may use the same watcher
                fault = Fault("banned", breach.ban.what, breach.routine, breach.module, breach.line)
                outcome = Outcome(fault=fault)
            if outcome.fault and (outcome.fault.kind, outcome.fault.name) == ("missing", function):
                outcome = Outcome(fault=self._near_miss(module, function) or outcome.fault)
            yield outcome

    def is_students(self, frame: FrameType) -> bool:
        return id(frame.f_globals) in map(id, list(self.namespaces.values()))

    def defined(self, module: str, name: str) -> None:
        """Record a name's current value, in case the student's demo code overwrites it."""
        self._definitions[module][name] = self.namespaces[module][name]

    def _call(
        self,
        module: str,
        name: str,
        args: Args,
        watch: BanWatcher,
        tracer: AbstractContextManager[object],
        compare: bool,
    ) -> Outcome:
        function = self.namespaces.get(module, {}).get(name)
        lost = self._lost.get(module, {})
        if not callable(function):
            return Outcome(fault=lost.get(name) or _star_import(lost) or Fault("missing", name))
        given = copied(args)
        try:
            with self._settings[module].applied(), watch, tracer:
                returned = self.returned[f"{module}.{name}"] = function(*given)
                # If the function is a Python generator, its body runs only now.
                value = to_plain(returned)
        except self.interrupts:
            raise
        except BaseException as error:
            fault = self._fault(error)
            if fault.kind == "missing" and fault.name == name and name in lost:
                return Outcome(fault=lost[name])  # the real definition is broken, so the stub ran
            if not fault.line and (code := getattr(function, "__code__", None)):
                fault = replace(fault, module=module, line=code.co_firstlineno)
            return Outcome(fault=fault)
        if value is None and name in lost and lost[name].kind == "syntax":
            return Outcome(fault=lost[name])  # a broken line has cut the function short
        return Outcome(value, changed_arguments=compare and _differ(given, args))

    def _near_miss(self, module: str, name: str) -> Fault | None:
        names = [task for tasks in self._outline.values() for task in tasks]
        return near_miss(module, name, self._nodes(module), names)

    def _nodes(self, module: str) -> list[ast.stmt]:
        source = self.sources.get(module, Source("", ""))
        return [each.node for each in split(source.text, source.origin) if each.node]

    def _fault(self, error: BaseException) -> Fault:
        fault = fault_from(error, self.is_students, self._outline)
        if isinstance(error, NameError):
            lost = self._lost.get(fault.module, {})
            return lost.get(str(error.name)) or _star_import(lost) or fault
        if isinstance(error, ImportError | AttributeError):
            # The name may be missing because a statement failed in another student module.
            for lost in self._lost.values():
                for name, cause in lost.items():
                    if f"name '{name}' from" in fault.text or f"attribute '{name}'" in fault.text:
                        return cause
        return fault

    def _import(self, name: str) -> ModuleType:
        if name in self._modules:
            return self._modules[name]
        module = self._modules[name] = sys.modules[name] = ModuleType(name)
        source = self.sources.get(name, Source(name, ""))
        module.__package__ = name.rpartition(".")[0] or PACKAGE
        place = Path.cwd().joinpath(PACKAGE, *name.split("."))
        module.__file__ = f"{place}.py"
        if self._is_package(name):
            module.__path__, module.__package__ = [], name
            module.__file__ = str(place / "__init__.py")
        self.namespaces[name] = vars(module)
        self._lost[name] = {}
        with self._settings[name].recording():
            self.ran(name, vars(module))
            for statement in split(source.text, source.origin):
                self._run(name, statement)
                self.ran(name, vars(module))
        tasks = self._outline.get(name, ())
        restore_definitions(
            vars(module), self._definitions[name], self._nodes(name), tasks, self.namespaces
        )
        return module

    def _run(self, module: str, statement: Statement) -> None:
        fault, namespace = None, self.namespaces[module]
        if statement.code is None:
            assert statement.error is not None
            fault = Fault("syntax", "", statement.error.msg, module, statement.error.lineno or 0)
        elif is_stub(statement.node) and self._is_written(module, *statement.binds):
            return  # ignore a stub that is left below the student's definition
        else:
            self._imported_later |= {name.removeprefix(f"{PACKAGE}.") for name in statement.uses}
            try:
                with self.running(module, statement) as fault:
                    if fault is None:
                        _execute(statement.code, namespace)
            except self.interrupts:
                raise
            except BaseException as error:
                fault = self._fault(error)
        lost = self._lost[module]
        if fault is None:
            for name in statement.binds & namespace.keys():
                # A stub must not hide why the student's definition failed to load.
                if not is_stub(statement.node):
                    lost.pop(name, None)
                if is_definition(namespace[name], name, self._definitions[module], self.namespaces):
                    self.defined(module, name)
            return
        lost.update(dict.fromkeys(statement.binds, fault))
        place = fault.line if fault.kind == "syntax" and not statement.code else statement.line
        self.skipped.append(replace(fault, module=module, line=place))

    def _is_written(self, module: str, name: str) -> bool:
        value = self.namespaces[module].get(name)
        return callable(value) and not is_namesake(value, name, self.namespaces)

    def _is_package(self, name: str) -> bool:
        return name == PACKAGE or any(other.startswith(f"{name}.") for other in self.sources)

    # The import system's finder and loader protocols.

    def find_spec(self, fullname: str, path: object = None, target: object = None) -> Any:
        name = fullname.removeprefix(f"{PACKAGE}.")
        if name in self.sources or self._is_package(name):
            return ModuleSpec(fullname, self)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, blank: ModuleType) -> None:
        sys.modules[blank.__name__] = self._import(blank.__name__.removeprefix(f"{PACKAGE}."))


def _star_import(lost: Mapping[str, Fault]) -> Fault | None:
    """Return the fault of a failed `from package import *`, which may explain any missing name."""
    fault = lost.get("*")
    return fault if fault and fault.kind == "lacks" else None


def _execute(code: CodeType, namespace: dict[str, Any]) -> None:
    result = eval(code, namespace)
    if code.co_flags & inspect.CO_COROUTINE:
        import asyncio

        asyncio.run(result)


def copied(value: Any) -> Any:
    """Return a deep copy. This is faster than copy.deepcopy for arrays."""
    if isinstance(value, np.ndarray):
        return value.copy()
    if type(value) in (int, float):
        return value
    if type(value) in (tuple, list):
        return type(value)(map(copied, value))
    return copy.deepcopy(value)


def _differ(after: Any, before: Any) -> bool:
    if type(after) is not type(before):
        return not np.isscalar(before) or not np.array_equal(after, before)
    if isinstance(before, dict):
        return _differ(list(after.items()), list(before.items()))
    if isinstance(before, tuple | list):
        return len(after) != len(before) or any(map(_differ, after, before))
    return not np.array_equal(after, before)
