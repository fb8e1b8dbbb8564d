"""Validate a worker's replies. They are untrusted, because a student's code can forge them."""

import builtins
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from eigencheck.diagnosis.explain import DEATHS
from eigencheck.runtime.encoding import Garbled
from eigencheck.runtime.faults import MAX_TEXT
from eigencheck.runtime.messages import Returned
from eigencheck.runtime.program import Source
from eigencheck.tasks.case import Fault, FaultKind, Outcome
from eigencheck.tasks.plain import MAX_DEPTH, MAX_ITEMS, Plain, Unusable
from eigencheck.tasks.task import Task

_KINDS = get_args(FaultKind)
_EXCEPTIONS = {name for name in dir(builtins) if name[0].isupper()} | {"LinAlgError"}


def read_outcome(reply: Returned, sources: Mapping[str, Source], task: Task) -> Outcome:
    match reply:
        case Returned(value, fault, bool(changed), str(), 0 | 1 | 2):
            known = None if fault is None else read_fault(fault, sources, task)
            return Outcome(read_plain(value), known, changed)
    raise Garbled


def is_complete(outcomes: Sequence[Outcome], count: int) -> bool:
    """Return whether all `count` calls have an outcome, or a fault stopped them early."""
    return len(outcomes) == count or (0 < len(outcomes) < count and bool(outcomes[-1].fault))


def read_plain(value: Any, depth: int = 0) -> Plain:
    if isinstance(value, np.ndarray) and value.dtype.kind in "fc" and value.ndim <= MAX_DEPTH:
        return value
    if isinstance(value, tuple) and depth <= MAX_DEPTH and len(value) <= MAX_ITEMS:
        return tuple(read_plain(part, depth + 1) for part in value)
    if isinstance(value, dict) and depth <= MAX_DEPTH and all(map(_is_key, value)):
        return {key: read_plain(part, depth + 1) for key, part in value.items()}
    if value is None or isinstance(value, Unusable | str | bool):
        return value
    raise Garbled


def _is_key(key: Any) -> bool:
    return all(map(_is_key, key)) if isinstance(key, tuple) else isinstance(key, str | int | float)


def read_fault(fields: Any, sources: Mapping[str, Source], task: Task | None = None) -> Fault:
    """Validate a fault from a worker. A name or line that the judge does not know is removed."""
    match fields:
        case (str(kind), str(name), str(text), str(module), int(line)) if kind in _KINDS:
            if module not in sources or not 0 < line <= sources[module].text.count("\n") + 1:
                module, line = "", 0
            fault = Fault(kind, name[:100], text[:MAX_TEXT], module, line)  # type: ignore[arg-type]
            return fault if _is_known_name(fault, sources, task) else _nameless(fault)
    raise Garbled


def _is_known_name(fault: Fault, sources: Mapping[str, Source], task: Task | None) -> bool:
    match fault.kind:
        case "raised" | "undefined":
            return fault.name in _EXCEPTIONS
        case "banned":
            return task is not None and any(ban.what == fault.name for ban in task.by_hand)
        case "misplaced":
            return fault.name in ("misspelt", "nested", "unreached")
        case "died":
            return fault.name in DEATHS
        case "missing" if task and fault.name == task.function:
            return True
        case "missing" | "lacks" if fault.name.isidentifier():
            word = re.compile(rf"\b{fault.name}\b")
            return any(word.search(source.text) for source in sources.values())
    return False


def _nameless(fault: Fault) -> Fault:
    kind = "raised" if fault.kind in ("banned", "died", "misplaced") else fault.kind
    return replace(fault, kind=kind, name="")
