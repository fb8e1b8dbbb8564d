"""Plain data as bytes, between judge and worker. Nothing that is unpacked can run code."""

import struct
from typing import IO, Any

import msgpack
import numpy as np

from eigencheck.plain import Unusable

_HEADER = struct.Struct("<I")
_ARRAY, _TUPLE, _UNUSABLE = 1, 2, 3
_DTYPES = {"f": "<f8", "i": "<i8", "u": "<i8", "b": "|b1", "c": "<c16"}
_TUPLE_MARK = msgpack.ExtType(_TUPLE, b"")


class Garbled(Exception):
    """The other side closed the channel, or sent what is no message."""


def pack(value: object) -> bytes:
    return msgpack.packb(value, default=_pack_other, strict_types=True, unicode_errors="replace")


def unpack(data: bytes) -> Any:
    try:
        return msgpack.unpackb(
            data, ext_hook=_unpack_other, list_hook=_unpack_list, max_array_len=100_000
        )
    except (ValueError, TypeError, KeyError, IndexError, struct.error) as error:
        raise Garbled from error


def write(channel: IO[bytes], value: object) -> None:
    data = pack(value)
    channel.write(_HEADER.pack(len(data)) + data)


def receive(channel: IO[bytes], max_size: int = 2**32) -> Any:
    header = channel.read(_HEADER.size)
    if len(header) < _HEADER.size or (size := _HEADER.unpack(header)[0]) > max_size:
        raise Garbled
    return unpack(channel.read(size))


def _pack_other(value: object) -> object:
    if isinstance(value, np.ndarray):
        kind = value.dtype.kind
        head = struct.pack(f"<cB{value.ndim}I", kind.encode(), value.ndim, *value.shape)
        return msgpack.ExtType(_ARRAY, head + np.asarray(value, _DTYPES[kind]).tobytes())
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, tuple):
        return [_TUPLE_MARK, *value]
    if isinstance(value, Unusable):
        return msgpack.ExtType(_UNUSABLE, value.what.encode(errors="replace"))
    raise TypeError(f"cannot send a {type(value).__name__}")


def _unpack_other(code: int, data: bytes) -> object:
    if code == _ARRAY:
        shape = struct.unpack_from(f"<{data[1]}I", data, 2)
        return np.frombuffer(data[2 + 4 * len(shape) :], _DTYPES[chr(data[0])]).reshape(shape)
    if code == _UNUSABLE:
        return Unusable(data[:100].decode(errors="replace"))
    return {_TUPLE: _TUPLE_MARK}[code]


def _unpack_list(items: list[Any]) -> object:
    return tuple(items[1:]) if items and items[0] is _TUPLE_MARK else items
