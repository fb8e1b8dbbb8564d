"""Let a test define a subclass of a student's class.

The class is made in the worker, and its methods call back into the test's functions.
"""

import inspect
import types
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from eigencheck.runtime.proxy.handles import SPECIAL_METHODS, HandleClass, OtherSide

__tracebackhide__ = True

_METHOD_KINDS = (types.FunctionType, property, staticmethod, classmethod)


def subclass_in_test(
    side: OtherSide, name: str, bases: Sequence[type], namespace: Mapping[str, Any]
) -> tuple[type, type]:
    """Return the class that the test uses, and the handle for the class in the worker."""
    members = {key: value for key, value in namespace.items() if _is_carried(key)}
    remote = side.request("subclass", name, tuple(bases), tuple(_described(members)))
    # Values are read from the worker, where an instance may have replaced them.
    local = {
        key: value
        for key, value in namespace.items()
        if key not in members or isinstance(value, _METHOD_KINDS)
    }
    ancestors = tuple(
        _with_inherited_methods(side, base) if "_outline" in vars(base) else base for base in bases
    )
    return type.__new__(HandleClass, name, ancestors, local), remote


def subclass_in_worker(name: str, bases: Sequence[type], members: Sequence[Any]) -> type:
    namespace = {}
    for key, kind, *parts in members:
        functions = [part and _as_method(part) for part in parts] if kind != "value" else []
        makers: dict[str, Callable[..., Any]] = {each.__name__: each for each in _METHOD_KINDS[1:]}
        namespace[key] = makers[kind](*functions) if kind in makers else (functions or parts)[0]
    return types.new_class(name, tuple(bases), exec_body=lambda body: body.update(namespace))


def method_names(cls: type) -> tuple[str, ...]:
    static = {name: inspect.getattr_static(cls, name, None) for name in dir(cls)}
    methods = [name for name, value in static.items() if isinstance(value, _METHOD_KINDS)]
    return tuple(filter(_is_carried, {*methods, "__init__"}))


def inherited(cls: type, instance: object, name: str) -> Any:
    """Return what `super().name` gives, in a subclass of `cls`."""
    return inspect.getattr_static(cls, name).__get__(instance, type(instance))


class _Inherited:
    """A descriptor that forwards an inherited method to the worker.

    `super()` looks only in class dictionaries, so each inherited method needs an entry there.
    """

    def __init__(self, side: OtherSide, base: type, name: str) -> None:
        self._side, self._base, self._name = side, base, name

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        if instance is None:
            return self._side.read(self._base, self._name)
        return self._side.request("inherited", self._base, instance, self._name)


def _with_inherited_methods(side: OtherSide, base: type) -> type:
    names = [name for name in side.request("methods", base) if _is_carried(name)]
    members = {name: _Inherited(side, base, name) for name in names}
    hashing = {"__hash__": vars(base).get("__hash__", object.__hash__)}
    return type.__new__(HandleClass, base.__name__, (base,), hashing | members)


def _described(members: Mapping[str, Any]) -> Iterator[tuple[Any, ...]]:
    for key, value in members.items():
        if isinstance(value, property):
            yield key, "property", value.fget, value.fset, value.fdel
        elif isinstance(value, staticmethod | classmethod):
            yield key, type(value).__name__, value.__func__
        else:
            yield key, "function" if isinstance(value, types.FunctionType) else "value", value


def _as_method(function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a handle in a function, so that it binds to an instance as a method does."""
    return lambda *arguments, **keywords: function(*arguments, **keywords)


def _is_carried(name: str) -> bool:
    return not name.startswith("__") or name in SPECIAL_METHODS or name == "__init__"
