"""Test a task's properties on inputs that Hypothesis generates."""

import contextlib
import time
from collections.abc import Callable

import numpy as np

from eigencheck.diagnosis.properties import Counterexample, broken_property
from eigencheck.selfcheck.recording import Recording
from eigencheck.tasks.case import Args, Outcome
from eigencheck.tasks.task import Task, draws

EXAMPLES = 12
_SHRINKS = 40


class _EnoughError(BaseException):
    """Raised to stop a search early. Hypothesis does not catch this exception."""


def counterexample(
    task: Task, recording: Recording, call: Callable[[Args], Outcome]
) -> Counterexample | None:
    if not task.properties:
        return None
    if task.inputs is None:
        return broken_property(
            task.properties, recording.mistakes.axes(), call, recording.cases[0].args
        )
    inputs = task.inputs
    found: list[tuple[float, Counterexample]] = []
    # Code that is slow but within the limit does not fail. It only gets fewer examples.
    deadline = time.monotonic() + task.seconds / 2

    def holds(rng: np.random.Generator, size: float) -> bool:
        if failure := broken_property(
            task.properties, recording.mistakes.axes(), call, inputs(rng, size)
        ):
            found.append((size, failure))
        if len(found) > _SHRINKS or (failure and size == 0) or time.monotonic() > deadline:
            raise _EnoughError
        return failure is None

    search(holds)
    return min(found, key=lambda pair: pair[0])[1] if found else None


def search(holds: Callable[[np.random.Generator, float], bool]) -> None:
    """Search for an input on which `holds` is false, and shrink it.

    Every run tries the same inputs.
    """
    import hypothesis

    @hypothesis.seed(0)
    @hypothesis.settings(
        max_examples=EXAMPLES,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(draws())
    def test(draw: tuple[np.random.Generator, float]) -> None:
        assert holds(*draw)

    with contextlib.suppress(_EnoughError, AssertionError, hypothesis.errors.Flaky):
        test()
