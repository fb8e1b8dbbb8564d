"""Let tests import a student's modules by name."""

import sys
from collections.abc import Collection, Mapping, Sequence
from types import ModuleType
from typing import Any, NoReturn

from eigencheck.runtime.program import PACKAGE
from eigencheck.runtime.proxy.handles import is_probe
from eigencheck.runtime.proxy.trusted_side import Stop, TrustedSide

__tracebackhide__ = True


class StudentModules:
    """Proxies for a student's modules.

    For each module, `names` lists what its solution defines, and `imports` has the solution's
    import statements.
    """

    def __init__(
        self,
        side: TrustedSide,
        names: Mapping[str, Sequence[str]],
        imports: Mapping[str, Mapping[str, str]],
    ) -> None:
        # While tests are collected, one absent function must not fail the import of the others.
        self.is_collecting = True
        # The fault for the last missing name that a test asked for.
        self.absent: Any = None
        self._side, self._names, self._imports = side, names, imports

    def install(self) -> Collection[str]:
        """Put the modules in sys.modules, and return their names there."""
        package = ModuleType(PACKAGE)
        package.__path__ = []
        installed = {PACKAGE: package}
        for name in self._names:
            installed[name] = installed[f"{PACKAGE}.{name}"] = self._module(name)
            setattr(package, name, installed[name])
        sys.modules.update(installed)
        return installed.keys()

    def _module(self, module: str) -> ModuleType:
        modules, side = self, self._side

        class StudentModule(ModuleType):
            def __getattr__(self, name: str) -> Any:
                return modules._look_up(module, name)

            def __setattr__(self, name: str, value: object) -> None:
                side.request("setattr", side.request("module", module), name, value)

            def __delattr__(self, name: str) -> None:
                side.request("delattr", side.request("module", module), name)

            def __dir__(self) -> Any:
                return side.request("dir", side.request("module", module))

        made = StudentModule(module)
        # `import *` gives the solution's names, so that a student cannot replace a test's `abs`.
        names = [*self._names[module], *self._imports.get(module, ())]
        vars(made)["__all__"] = [name for name in names if not name.startswith("_")]
        return made

    def _look_up(self, module: str, name: str) -> Any:
        if is_probe(name):
            raise AttributeError(name)
        if statement := self._imports.get(module, {}).get(name):
            # A test that takes `np` from the module must get the real numpy.
            scope: dict[str, Any] = {}
            exec(statement, scope)
            return scope[name]
        # Hypothesis and pytest look for their special attributes in every module.
        asker = sys._getframe(2).f_globals.get("__name__", "")
        if name not in self._names[module] and asker.startswith(("hypothesis", "_pytest.python")):
            raise AttributeError(name)
        value, fault = self._side.request("look up", module, name)
        if fault is None:
            return value
        if self.is_collecting and name in self._names[module]:
            return _Absent(self._side, fault)
        self.absent = fault
        raise AttributeError(f"module {module!r} has no attribute {name!r}")


class _Absent:
    """A placeholder for a name that the student's module lacks. Any use of it ends the test."""

    def __init__(self, side: TrustedSide, fault: Any) -> None:
        self._side, self._fault = side, fault

    def __call__(self, *arguments: object, **keywords: object) -> NoReturn:
        self._side.stop = self._side.stop or Stop(self._fault)
        raise Stop(self._fault)

    def __getattr__(self, name: str) -> Any:
        if is_probe(name) or name.startswith("_"):
            raise AttributeError(name)
        self()

    __instancecheck__ = __eq__ = __ne__ = __bool__ = __iter__ = __mro_entries__ = __call__
    __hash__ = object.__hash__
