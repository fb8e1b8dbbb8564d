"""Describe one attempt at a task: its substitutions, time limit and observed behaviour."""

import functools
import weakref
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from eigencheck.runtime import encoding
from eigencheck.runtime.libraries import CONTAINERS
from eigencheck.runtime.messages import Call, Reply, Returned, Traced
from eigencheck.runtime.substitutes import Axes
from eigencheck.runtime.timekeeping import Allowance
from eigencheck.tasks.case import Case
from eigencheck.tasks.check_task import CheckTask
from eigencheck.tasks.plain import Plain
from eigencheck.tasks.task import CALLS_PER_TASK, Task

# All submissions share the cases, so each case is packed only once.
_packed: weakref.WeakKeyDictionary[Case, bytes] = weakref.WeakKeyDictionary()
_NO_BANS = encoding.pack([])


class StandIns(Protocol):
    """Runs trusted functions by name, when a worker asks for them."""

    def parameters(self, task: str) -> list[str]: ...

    def answer(self, task: str, args: list[Plain]) -> Reply: ...


@dataclass(frozen=True)
class Substitutions:
    """The earlier tasks whose functions are replaced while a later task is scored.

    Each is given by its id, and gets a stand-in or a copying wrapper. See substitutes.py.
    """

    stand_ins: tuple[str, ...] = ()
    wrappers: tuple[tuple[str, Axes], ...] = ()
    # Whether a stand-in also calls the student's function, to learn what its extra parameters do.
    follow_extras: bool = False

    def __bool__(self) -> bool:
        return bool(self.stand_ins or self.wrappers)


NO_SUBSTITUTIONS = Substitutions()


@dataclass(eq=False)
class TaskAttempt:
    task: Task
    substitutions: Substitutions
    seconds: float  # for one call
    # The stand-ins and the wrappers that were called, and the stand-ins that ignored an argument.
    asked: set[str] = field(default_factory=set)
    wrapped: set[str] = field(default_factory=set)
    dropped_extras: set[str] = field(default_factory=set)
    # Behaviour that might break a caller of this function.
    changed_arguments: bool = False
    container: str = ""
    # The calls that printed or hit a breakpoint, by their packed arguments. See Returned.noisy.
    noisy: dict[bytes, int] = field(default_factory=dict)
    traced: Traced = Traced("", "")  # noqa: RUF009
    # For a student's check: the implementation that it is given in this call.
    implementations: StandIns | None = None

    def __post_init__(self) -> None:
        self.allowance = Allowance(CALLS_PER_TASK * self.seconds)

    def request(self, cases: Sequence[Case], **tracing: Any) -> Call:
        """Build the request that asks a worker to call the task's function on `cases`."""
        bans = _NO_BANS if tracing else _packed_bans(self.task)
        starts = [i for i, case in enumerate(cases) if not i or case.family != cases[i - 1].family]
        arguments = list(map(packed, cases))
        request = Call(self.task.id, bans, bool(self.substitutions), arguments, starts, **tracing)
        if offered := self.implementations:
            given = tuple((name, offered.parameters(name)) for name in self._implementation_names)
            return request._replace(implementations=given)
        return request

    def may_ask(self, name: str) -> bool:
        """Return whether the worker may call the stand-in `name` during this attempt."""
        return name in self.substitutions.stand_ins or name in self._implementation_names

    @property
    def _implementation_names(self) -> list[str]:
        return list(self.task.given) if isinstance(self.task, CheckTask) else []

    def note(self, reply: Returned, arguments: bytes) -> None:
        self.changed_arguments |= reply.changed_arguments
        if reply.container in CONTAINERS:
            self.container = reply.container
        if reply.noisy:
            self.noisy[arguments] = reply.noisy


def packed(case: Case) -> bytes:
    return _packed.get(case) or _packed.setdefault(case, encoding.pack(case.args))


@functools.lru_cache(maxsize=256)
def _packed_bans(task: Task) -> bytes:
    return encoding.pack([list(vars(ban).values()) for ban in task.by_hand])
