"""Subtract the time that a worker uses from its time budgets."""

import contextlib
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass
class Allowance:
    """A time budget in seconds.

    A worker's CPU time and sleep count against it, and so do the judge's calls for that worker.
    """

    seconds: float


class Timekeeper:
    """Charges a worker's time to allowances. A subclass ends the worker when one runs out."""

    _allowances: tuple[Allowance, ...] = ()

    @contextlib.contextmanager
    def timing(self, *allowances: Allowance) -> Iterator[None]:
        before, self._allowances = self._allowances, allowances
        try:
            yield
        finally:
            self._allowances = before

    def charge_for(self, work: Callable[..., T], *arguments: Any) -> T:
        """Run `work` in this process for the worker, and charge only its CPU time."""
        started, before, self._allowances = time.thread_time(), self._allowances, ()
        try:
            return work(*arguments)
        finally:
            self._allowances = before
            self.charge(time.thread_time() - started)

    def charge(self, seconds: float) -> None:
        for allowance in self._allowances:
            allowance.seconds -= seconds

    @property
    def is_out_of_time(self) -> bool:
        return any(allowance.seconds <= 0 for allowance in self._allowances)
