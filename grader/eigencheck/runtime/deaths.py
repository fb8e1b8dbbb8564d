"""Explain why a worker died or was killed."""

import re
from collections.abc import Collection

from eigencheck.tasks.case import Fault

MAX_THREADS = 64
_FRAME = re.compile(r'File "([\w.]+)\.py", line (\d{1,7})')


def cause_of_death(verdict: str | None, error_output: str, modules: Collection[str]) -> Fault:
    """Return the fault that describes why a worker died.

    `verdict` is the limit that the worker exceeded, if any. `error_output` may hold a traceback
    that names a line in one of `modules`.
    """
    frames = (frame for frame in _FRAME.findall(error_output) if frame[0] in modules)
    module, line = next(frames, ("", 0))
    cause = verdict or ("crash" if "fatal" in error_output.lower() else "exit")
    if cause == "timeout":
        return Fault("timeout", module=module, line=int(line))
    if cause == "memory":
        return Fault("raised", "MemoryError", module=module, line=int(line))
    return Fault("died", cause, module=module, line=int(line))
