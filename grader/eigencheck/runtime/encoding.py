"""Encode plain data as bytes, for messages and recordings. Nothing that is unpacked can run code.

A message is the length of its JSON, the JSON, and then the entries of each array. Every JSON
object has one key, which names the kind of value that the object represents.
"""

import functools
import json
import re
import struct
from typing import IO, Any

import numpy as np

from eigencheck.tasks.plain import MAX_ITEMS, Unusable

MAX_REPLY = 2 * 2**20  # bytes in one message from a worker
_SHORT = 200  # bytes of JSON
_LENGTH = struct.Struct("<I")
_KINDS = {"f": "<f8", "i": "<i8", "u": "<i8", "b": "|b1", "c": "<c16"}
_DTYPES = {kind: np.dtype(name) for kind, name in _KINDS.items()}
_AS_THEY_ARE = {str, int, float, bool, type(None)}
_to_json = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode
_from_json = json.JSONDecoder().raw_decode
# JSON can contain a lone surrogate, which cannot be written to a file or a terminal.
_LONE_SURROGATE = re.compile(r"(?<!\\)(?:\\\\)*+\\u[dD][89a-fA-F]")


class Garbled(Exception):
    """The other side closed the channel, or sent an invalid message."""


def pack(value: object) -> bytes:
    blocks: list[bytes] = []
    text = _to_json(_outline(value, blocks)).encode(errors="replace")
    text += b" " * (-(_LENGTH.size + len(text)) % 8)  # so that the entries are aligned
    return b"".join([_LENGTH.pack(len(text)), text, *blocks])


def unpack(data: bytes) -> Any:
    """Decode what `pack` encoded. Arrays are read-only views of `data`."""
    try:
        start = _LENGTH.size + _LENGTH.unpack_from(data)[0]
        parse = _parsed_short if start <= _SHORT else _parsed
        return _restored(parse(data[_LENGTH.size : start]), data, [start])
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError, struct.error) as error:
        raise Garbled from error


def write(channel: IO[bytes], value: object) -> None:
    data = pack(value)
    channel.write(_LENGTH.pack(len(data)) + data)


def receive(channel: IO[bytes], max_size: int = 2**32) -> Any:
    header = channel.read(_LENGTH.size)
    if len(header) < _LENGTH.size or (size := _LENGTH.unpack(header)[0]) > max_size:
        raise Garbled
    return unpack(channel.read(size))


def _parsed(encoded: bytes) -> Any:
    text = encoded.decode()
    if "\\u" in text and _LONE_SURROGATE.search(text):
        raise Garbled
    return _from_json(text)[0]


# Most messages differ from an earlier one only in their arrays' entries.
_parsed_short = functools.lru_cache(maxsize=2048)(_parsed)


def _outline(value: Any, blocks: list[bytes]) -> object:
    """Return the JSON form of `value`, and append its bytes and array data to `blocks`."""
    if type(value) in _AS_THEY_ARE:
        return value
    if isinstance(value, list):
        return [part if type(part) in _AS_THEY_ARE else _outline(part, blocks) for part in value]
    if isinstance(value, np.ndarray):
        entries = np.asarray(value, _DTYPES[value.dtype.kind]).tobytes()
        blocks += entries, bytes(-len(entries) % 8)
        return {value.dtype.kind: value.shape}
    if isinstance(value, tuple):
        return {"tuple": _outline(list(value), blocks)}
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, bytes):
        blocks += value, bytes(-len(value) % 8)
        return {"bytes": len(value)}
    if isinstance(value, dict):
        return {"dict": _outline(list(map(list, value.items())), blocks)}
    if isinstance(value, set | frozenset):
        return {"set": _outline(sorted(value, key=repr), blocks)}
    if isinstance(value, Unusable):
        return {"unusable": value.what}
    raise TypeError(f"cannot encode a {type(value).__name__}")


def _restored(outline: Any, data: bytes, at: list[int]) -> Any:
    """Rebuild a value from its JSON form.

    `at[0]` is the offset of the next array in `data`. It only grows, so no data is read twice.
    """
    if type(outline) is list:
        return [
            part if type(part) in _AS_THEY_ARE else _restored(part, data, at) for part in outline
        ]
    if type(outline) is not dict:
        return outline
    ((tag, inside),) = outline.items()
    if tag in _DTYPES:
        array = np.ndarray(inside, _DTYPES[tag], data, at[0])
        at[0] += array.nbytes + -array.nbytes % 8
        return array
    if tag == "bytes" and 0 <= inside <= len(data) - at[0]:
        start, at[0] = at[0], at[0] + inside + -inside % 8
        return data[start : start + inside]
    if tag == "unusable":
        return Unusable(str(inside)[:100])
    if tag != "tuple" and len(inside) > MAX_ITEMS:  # keys that collide would take quadratic time
        raise Garbled
    return {"tuple": tuple, "dict": dict, "set": set}[tag](_restored(inside, data, at))
