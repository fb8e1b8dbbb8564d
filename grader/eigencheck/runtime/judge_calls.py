"""Let a worker call functions that run in the judge, sending as little data as possible."""

import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from eigencheck.runtime.messages import Ask, Reply
from eigencheck.tasks.plain import Plain, to_plain

_SMALL = 1000  # entries of an array
_MAX_REMEMBERED = 1000


class JudgeCalls:
    """Makes a worker's calls to the judge during one request.

    `exchange` sends an Ask, and returns the reply.
    """

    def __init__(self, exchange: Callable[[Ask], Reply]) -> None:
        self._exchange = exchange
        self._lock = threading.Lock()
        self._last_sent: dict[tuple[str, int], Plain] = {}
        self._remembered: dict[tuple[object, ...], Any] = {}

    def stand_in(self, task: str, args: Sequence[Any], dropped_extras: bool) -> Any:
        """Call the reference solution of `task` in the judge.

        A reference is deterministic, so calls with small arguments and a small result are cached.
        """
        if not all(map(_is_small, args)):
            return self.call(task, args, dropped_extras)
        key = task, dropped_extras, *map(_key, args)
        if key in self._remembered:
            return self._remembered[key]
        value = self.call(task, args, dropped_extras)
        if len(self._remembered) < _MAX_REMEMBERED and _is_small(value):
            self._remembered[key] = value
        return value

    def call(self, name: str, args: Sequence[Any], dropped_extras: bool = False) -> Any:
        with self._lock:
            # Gradient descent passes the same large matrix at every step, so it is sent once.
            last, self._last_sent = self._last_sent, {}
            sent: list[Plain | bytes] = []
            for index, argument in enumerate(args):
                before = last.get((name, index))
                is_repeat = _is_large_repeat(argument, before)
                plain = self._last_sent[name, index] = before if is_repeat else to_plain(argument)
                sent.append(b"" if is_repeat else plain)
            value, refusal = self._exchange(Ask(name, sent, dropped_extras))
        if refusal:
            raise ValueError(refusal)
        return value


def _is_small(value: object) -> bool:
    if isinstance(value, tuple):
        return len(value) < 10 and all(map(_is_small, value))
    if type(value) is np.ndarray:
        return value.size <= _SMALL and value.dtype.kind in "if"
    return isinstance(value, float | int)


def _key(value: Any) -> object:
    if isinstance(value, tuple):
        return tuple(map(_key, value))
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    return repr(value)  # repr distinguishes 1 from True, and 0.0 from -0.0


def _is_large_repeat(new: object, old: Plain) -> bool:
    if not (isinstance(old, np.ndarray) and old.size > _SMALL):
        return False
    new = new if type(new) is np.ndarray else to_plain(new)
    return isinstance(new, np.ndarray) and new.shape == old.shape and bool((new == old).all())
