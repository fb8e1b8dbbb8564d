"""Build the local classes whose instances represent objects on the other side of the proxy."""

import builtins
import sys
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from eigencheck.runtime.proxy.data_kinds import PLAIN_CLASSES, plain_base

__tracebackhide__ = True

_ARITHMETIC = [
    "add",
    "sub",
    "mul",
    "matmul",
    "truediv",
    "floordiv",
    "mod",
    "divmod",
    "pow",
    "lshift",
    "rshift",
    "and",
    "or",
    "xor",
]
COMPARISONS = [f"__{name}__" for name in ("eq", "ne", "lt", "le", "gt", "ge")]
# With these methods, a student's object could claim to match any expected value.
OPERATORS = frozenset(
    [*COMPARISONS, "__contains__"]
    + [f"__{side}{name}__" for name in _ARITHMETIC for side in ("", "r", "i")]
)
SPECIAL_METHODS = OPERATORS | {
    f"__{name}__"
    for name in (
        *("call", "len", "iter", "next", "reversed", "getitem", "setitem", "delitem", "hash"),
        *("bool", "int", "float", "complex", "index", "abs", "neg", "pos", "invert", "round"),
        *("floor", "ceil", "trunc", "bytes", "str", "repr", "format", "enter", "exit"),
    )
}
# The only special attributes that are forwarded. pytest and numpy look up others on every object.
_READABLE = {
    f"__{name}__"
    for name in ("name", "qualname", "doc", "annotations", "slots", "wrapped", "members", "mro")
}
# An exception from these packages could control the run: skip a test, or discard an example.
_STEERING_PACKAGES = {"_pytest", "pytest", "pluggy", "hypothesis", "unittest", "eigencheck", "bdb"}


class OtherSide(Protocol):
    def request(self, operation: str, *arguments: Any) -> Any: ...

    def read(self, handle: Any, name: str) -> Any: ...

    def subclass(self, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> type: ...

    def special(self, handle: Any, name: str, /, *arguments: Any, **keywords: Any) -> Any: ...


class ClassOutline(NamedTuple):
    """The description of a class that one side sends to the other."""

    name: str
    module: str
    doc: str
    specials: tuple[str, ...]
    plain_base: str  # a key of PLAIN_CLASSES, or empty
    is_exception: bool
    is_hashable: bool

    @classmethod
    def of(cls, described: type) -> "ClassOutline":
        defined = {name for base in described.__mro__[:-1] for name in vars(base)}
        base = plain_base(described)
        return cls(
            described.__name__,
            str(described.__module__),
            described.__doc__[:2000] if type(described.__doc__) is str else "",
            tuple(sorted(defined & SPECIAL_METHODS | {"__repr__", "__str__"})),
            base.__name__ if base else "",
            issubclass(described, BaseException),
            described.__hash__ is not None,
        )


class HandleClass(type):
    """A handle for a class. Calling it creates an instance on the other side."""

    _other_side: OtherSide
    _outline: ClassOutline

    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> Any:
        if "_outline" in namespace:
            return super().__new__(cls, name, bases, namespace)
        other_side = next(base for base in bases if type(base) is cls)._other_side
        return other_side.subclass(name, bases, namespace)

    def __call__(cls, /, *arguments: Any, **keywords: Any) -> Any:
        return cls._other_side.special(cls, "__call__", *arguments, **keywords)

    def __getattr__(cls, name: str) -> Any:
        return _read(cls._other_side, cls, name)

    def __setattr__(cls, name: str, value: object) -> None:
        cls._other_side.request("setattr", cls, name, value)

    def __delattr__(cls, name: str) -> None:
        cls._other_side.request("delattr", cls, name)

    def __iter__(cls) -> Any:
        return cls._other_side.special(cls, "__iter__")

    def __len__(cls) -> Any:
        return cls._other_side.special(cls, "__len__")

    def __getitem__(cls, key: object) -> Any:
        return cls._other_side.special(cls, "__getitem__", key)

    def __bool__(cls) -> bool:
        return True


class Handle:
    """A handle for an instance or a function on the other side. It has no state of its own."""

    _other_side: OtherSide
    _outline: ClassOutline

    def __getattr__(self, name: str) -> Any:
        return _read(self._other_side, self, name)

    def __setattr__(self, name: str, value: object) -> None:
        self._other_side.request("setattr", self, name, value)

    def __delattr__(self, name: str) -> None:
        self._other_side.request("delattr", self, name)

    def __dir__(self) -> Any:
        return self._other_side.request("dir", self)

    def __copy__(self) -> Any:
        return self._other_side.request("copy", self)

    def __deepcopy__(self, memo: object) -> Any:
        return self._other_side.request("deepcopy", self)

    @property
    def __dict__(self) -> Any:  # type: ignore[override]
        return self._other_side.read(self, "__dict__")


def is_handle(value: object) -> bool:
    return issubclass(type(value), (Handle, HandleClass))


def is_probe(name: str) -> bool:
    """Return whether `name` is a hook attribute that tools such as pytest or numpy look for."""
    is_special = name.startswith("__") and name.endswith("__")
    return (is_special and name not in _READABLE) or name.startswith(("_pytest", "pytestmark"))


def local_class(other_side: OtherSide, outline: ClassOutline, bases: list[type]) -> type:
    """Return a local class that represents a class on the other side.

    `bases` are the local classes that represent its bases.
    """
    if outline.is_exception:
        return _known_exception(outline) or _exception_class(outline, bases)
    members: dict[str, Any] = {
        name: _special_method(name) for name in SPECIAL_METHODS.intersection(outline.specials)
    }
    members |= {"_other_side": other_side, "_outline": outline, "__module__": outline.module}
    members["__doc__"] = _Docstring(outline.doc or None)
    if not outline.is_hashable:
        members["__hash__"] = None
    if outline.plain_base:
        members |= _as_plain_base(outline)
    ours = tuple(base for base in bases if type(base) is HandleClass)
    return HandleClass(outline.name, ours or (Handle,), members)


def local_exception(cls: type[BaseException], arguments: Any, text: str) -> BaseException:
    """Make an exception without running a library's constructor on forged arguments."""
    if vars(builtins).get(cls.__name__) is cls:
        try:
            return cls(*arguments)
        except (TypeError, ValueError):
            return Exception(text)
    error = cls.__new__(cls)
    error.args, vars(error)["_text"] = arguments, text
    return error


class _Docstring:
    """Gives each function handle its own docstring, and not that of its class."""

    def __init__(self, of_class: str | None) -> None:
        self._of_class = of_class

    def __get__(self, handle: Handle | None, owner: object = None) -> Any:
        return self._of_class if handle is None else handle._other_side.read(handle, "__doc__")


def _read(other_side: OtherSide, handle: object, name: str) -> Any:
    if is_probe(name):
        raise AttributeError(name)
    return other_side.read(handle, name)


def _special_method(name: str) -> Callable[..., Any]:
    def method(self: Handle, /, *arguments: Any, **keywords: Any) -> Any:
        return self._other_side.special(self, name, *arguments, **keywords)

    method.__name__ = name
    return method


def _as_plain_base(outline: ClassOutline) -> dict[str, Any]:
    """Return members that let `isinstance` and numpy treat a handle as its plain base type."""
    base = PLAIN_CLASSES[outline.plain_base]
    if base is not np.ndarray:
        return {"__class__": property(lambda self: type(outline.name, (base,), {}))}

    def as_array(self: Handle, dtype: Any = None, copy: Any = None) -> Any:
        return np.asarray(self._other_side.request("content", self), dtype)

    return {"__array__": as_array}


def _known_exception(outline: ClassOutline) -> type | None:
    """Return the real exception class, if it belongs to Python or to an imported library."""
    home = sys.modules.get(outline.module)
    if home is None or outline.module.partition(".")[0] in _STEERING_PACKAGES:
        return None
    found = vars(home).get(outline.name)
    if not (type(found) is type and found.__module__ == outline.module):
        return None
    return found if issubclass(found, Exception) or found is SystemExit else None


def _exception_class(outline: ClassOutline, bases: list[type]) -> type:
    def text(error: BaseException) -> str:
        return vars(error).get("_text") or BaseException.__str__(error)

    ours = tuple(base for base in bases if issubclass(base, BaseException))
    members = {"__module__": outline.module, "__doc__": outline.doc or None, "__str__": text}
    try:
        return type(outline.name, ours or (Exception,), members)
    except TypeError:  # a substituted base has made the order of the bases invalid
        return type(outline.name, ours[:1], members)
