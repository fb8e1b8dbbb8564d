"""Implement one end of the proxy: encode values, send requests, and reply to requests.

A message is a list of four items: its kind, the containers that changed, a body, and events such as
printing. Small numbers and strings are sent unchanged. Any other value is sent as a list that
starts with a tag.
"""

import copy
import operator
from collections.abc import Callable, Sequence
from typing import Any

from eigencheck.runtime import encoding
from eigencheck.runtime.proxy import MAX_MESSAGE, handles
from eigencheck.runtime.proxy.data_kinds import (
    KINDS_BY_NAME,
    PLAIN_CLASSES,
    DataKind,
    kind_of,
    plain_content,
)
from eigencheck.runtime.proxy.handles import ClassOutline
from eigencheck.runtime.proxy.shared_containers import SharedContainers, same_parts

__tracebackhide__ = True

_ATOMS = frozenset([type(None), bool, float, bytes])
_NUMBERS = frozenset([int, float])
# A class may get these from its metaclass, or from `__class_getitem__`.
_BY_FUNCTION: dict[str, Any] = {"__iter__": iter, "__len__": len, "__getitem__": operator.getitem}


class CannotCarry(BaseException):
    """The proxy cannot pass a value. The text completes "The grader cannot pass ..."."""


class Peer:
    """One end of the proxy.

    `exchange` sends a message, and returns the next one from the other end.
    """

    def __init__(self, exchange: Callable[[bytes], bytes], first_number: int) -> None:
        self._exchange = exchange
        self._containers = SharedContainers(first_number)
        self._objects: list[Any] = []  # our objects that the other end has a handle for
        self._object_numbers: dict[int, int] = {}
        self._outlines: dict[int, ClassOutline] = {}
        self._handles: dict[int, Any] = {}  # our handles for the other end's objects
        self._handle_numbers: dict[int, int] = {}
        # The containers and classes that the current message already contains.
        self._containers_seen: set[int] = set()
        self._classes_seen: set[int] = set()
        self._depth = 0

    def request(self, operation: str, *arguments: Any) -> Any:
        """Ask the other end to run an operation, and return the result.

        Requests that the other end sends in the meantime are served too.
        """
        message = self._write("request", (operation, *arguments))
        self._forget_old_containers()
        self._depth += 1
        try:
            kind, body = self._read(self._exchange(message))
            while kind == "request":
                kind, body = self._read(self._exchange(self._reply_to(body)))
        finally:
            self._depth -= 1
        match kind, body:
            case "returned", (value,):
                return value
            case "raised", (error, details) if issubclass(type(error), BaseException):
                raise self.arrived(error, details)
            case "refused", (str(what),):
                raise CannotCarry(what[:200])
        raise CannotCarry("an invalid reply")

    def answer(self, message: bytes) -> bytes:
        """Return the reply to a request from the other end."""
        try:
            _, body = self._read(message)
        except CannotCarry as problem:
            return _refusal(problem)
        self._forget_old_containers()
        return self._reply_to(body)

    def read(self, handle: Any, name: str) -> Any:
        return self.request("getattr", handle, name)

    def special(self, handle: Any, name: str, /, *arguments: Any, **keywords: Any) -> Any:
        if name == "__exit__":
            arguments = (*arguments[:2], None)  # a traceback would lead to its frames
        return self.request("special", handle, name, arguments, tuple(keywords.items()))

    def subclass(self, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> type:
        raise CannotCarry("a subclass of a test's class")

    # Methods that the two ends override.

    def carry_out(self, operation: str, *arguments: Any) -> Any:
        match operation, arguments:
            case "special", (target, "__call__", positional, keywords):
                return target(*positional, **dict(keywords))
            case "special", (target, name, positional, ()) if name in _BY_FUNCTION:
                return _BY_FUNCTION[name](target, *positional)
            case "special", (target, name, positional, ()) if name in handles.SPECIAL_METHODS:
                return getattr(target, name)(*positional)
        simple: dict[str, Callable[..., Any]] = {
            "getattr": getattr,
            "setattr": setattr,
            "delattr": delattr,
            "dir": dir,
            "copy": copy.copy,
            "deepcopy": copy.deepcopy,
            "content": plain_content,
        }
        return simple[operation](*arguments)

    def details_of(self, error: BaseException) -> Any:
        """Return the extra data to send with an exception."""

    def arrived(self, error: BaseException, details: Any) -> BaseException:
        """Return the exception to raise locally when the other end has raised `error`."""
        return error

    def take_events(self) -> Sequence[Any]:
        return ()

    def apply_event(self, event: Any) -> None:
        raise NotImplementedError

    def encode_object(self, value: Any) -> list[Any]:
        """Encode a value that is neither plain data nor a handle."""
        if issubclass(type(value), type):
            return self._encode_class(value)
        if issubclass(type(value), BaseException):
            public = [pair for pair in vars(value).items() if not pair[0].startswith("_")]
            parts = (type(value), value.args, _text_of(value), tuple(public))
            return ["exception", *map(self.encode, parts)]
        return ["object", self.number_for(value), self._encode_class(type(value))]

    def decode_object(self, node: list[Any]) -> Any:
        match node:
            case ["yours", int(number)] if number >= 0:
                return self._objects[number]
            case ["plain class", str(name)]:
                return PLAIN_CLASSES[name]
            case ["class" | "object", int(number), *_] if number in self._handles:
                return self._handles[number]
            case ["class", int(number), outline, *bases]:
                described = ClassOutline(*self.decode(outline))
                made = handles.local_class(self, described, list(map(self.decode, bases)))
                return self.adopt(number, made)
            case ["object", int(number), described]:
                cls = self.decode(described)
                if issubclass(cls, handles.Handle):
                    return self.adopt(number, object.__new__(cls))
            case ["exception", *parts]:
                cls, arguments, text, attributes = map(self.decode, parts)
                if type(cls) is type and issubclass(cls, BaseException):
                    error = handles.local_exception(cls, tuple(arguments), str(text))
                    vars(error).update({k: v for k, v in attributes if not k.startswith("_")})
                    return error
        raise ValueError("the encoded value is malformed")

    # Values.

    def encode(self, value: Any) -> Any:
        cls = type(value)
        if cls in _ATOMS or (cls is int and -(2**63) <= value < 2**63):
            return value
        if cls is str and (value.isascii() or value.isprintable()):
            return value
        if (number := self._handle_numbers.get(id(value))) is not None:
            return ["yours", number]
        if handles.is_handle(value):
            raise CannotCarry("an object from an earlier run of the tests")
        kind = kind_of(value)
        if kind is None:
            return self.encode_object(value)
        if kind.update is None:
            return ["value", kind.name, *map(self.encode, kind.parts(value))]
        number = self._containers.number_of(value)
        if number in self._containers_seen:
            return ["again", number, kind.name]
        self._containers_seen.add(number)
        self._containers.keep(number, value, kind, parts := kind.parts(value))
        return ["container", number, kind.name, *self._encode_all(parts)]

    def decode(self, node: Any) -> Any:
        if type(node) is not list:
            if type(node) in _ATOMS or type(node) in (int, str):
                return node
            raise ValueError("the encoded value is malformed")
        match node:
            case ["value", str(name), *parts]:
                return KINDS_BY_NAME[name].build(*map(self.decode, parts))
            case ["container", int(number), str(name), *parts]:
                return self._decode_container(number, KINDS_BY_NAME[name], parts)
            case ["again", int(number), str(name)]:
                if (value := self._containers.get(number, KINDS_BY_NAME[name])) is None:
                    raise ValueError(f"a {name} holds itself")
                return value
        return self.decode_object(node)

    def number_for(self, value: object) -> int:
        if id(value) not in self._object_numbers:
            self._object_numbers[id(value)] = len(self._objects)
            self._objects.append(value)
        return self._object_numbers[id(value)]

    def adopt(self, number: int, local: Any) -> Any:
        """Record that `local` represents the other end's object with this number."""
        self._handles[number] = local
        self._handle_numbers[id(local)] = number
        return local

    def replace_handle(self, old: object, new: object) -> None:
        self.adopt(self._handle_numbers.pop(id(old)), new)

    def _encode_all(self, parts: Sequence[Any]) -> Sequence[Any]:
        """Encode each part. A long list of plain numbers is passed on whole, for speed."""
        types = set(map(type, parts))
        is_small = types == {int} and max(map(abs, parts)) < 2**63
        return parts if is_small or types <= _ATOMS else list(map(self.encode, parts))

    def _encode_class(self, cls: type) -> list[Any]:
        if PLAIN_CLASSES.get(cls.__name__) is cls:
            return ["plain class", cls.__name__]
        if id(cls) in self._handle_numbers:
            return ["yours", self._handle_numbers[id(cls)]]
        number = self.number_for(cls)
        if number in self._classes_seen:
            return ["class", number]
        self._classes_seen.add(number)
        if number not in self._outlines:
            self._outlines[number] = ClassOutline.of(cls)
        bases = [self._encode_class(base) for base in cls.__bases__ if base is not object]
        return ["class", number, self.encode(tuple(self._outlines[number])), *bases]

    def _decode_container(self, number: int, kind: DataKind, nodes: list[Any]) -> Any:
        assert kind.update is not None
        self._containers_seen.add(number)
        value = self._containers.get(number, kind)
        if value is None and kind.starts_empty:
            self._containers.keep(number, value := kind.build(), kind, ())
        is_numbers = _NUMBERS.issuperset(map(type, nodes))
        parts = nodes if is_numbers else list(map(self.decode, nodes))
        if value is None:
            value = kind.build(*parts)
        elif not same_parts(kind.parts(value), parts):
            kind.update(value, kind.build(*parts))
        self._containers.keep(number, value, kind, kind.parts(value))
        return value

    # Messages.

    def _reply_to(self, request: Sequence[Any]) -> bytes:
        self._depth += 1
        try:
            try:
                kind, body = "returned", (self.carry_out(*request),)
            except CannotCarry:
                raise
            except BaseException as error:
                kind, body = "raised", (error, self.details_of(error))  # type: ignore[assignment]
            return self._write(kind, body)
        except CannotCarry as problem:
            return _refusal(problem)
        finally:
            self._depth -= 1

    def _write(self, kind: str, body: Sequence[Any]) -> bytes:
        self._containers_seen, self._classes_seen = set(), set()
        try:
            parts = (self._containers.changed(), body)
            changes, values = (list(map(self.encode, part)) for part in parts)
            events = list(map(self.encode, self.take_events()))
            message = encoding.pack([kind, changes, values, events])
        except RecursionError:
            raise CannotCarry("data that is nested too deeply") from None
        except Exception as error:
            raise CannotCarry(f"one of the values ({type(error).__name__})") from None
        if len(message) > MAX_MESSAGE:
            raise CannotCarry(f"more than {MAX_MESSAGE // 2**20} MB in one call")
        return message

    def _read(self, message: bytes) -> tuple[str, list[Any]]:
        self._containers_seen = set()
        try:
            kind, *parts = encoding.unpack(message)
            _, body, events = (list(map(self.decode, part)) for part in parts)
        except Exception as error:
            raise CannotCarry(f"one of the values ({type(error).__name__})") from None
        for event in events:
            self.apply_event(event)
        return kind, body

    def _forget_old_containers(self) -> None:
        if self._depth == 0:
            self._containers.forget_old(but=self._containers_seen)


def _refusal(problem: CannotCarry) -> bytes:
    return encoding.pack(["refused", [], [str(problem)], []])


def _text_of(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:
        return ""
