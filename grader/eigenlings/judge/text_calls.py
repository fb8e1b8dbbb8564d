"""Call a submission's function on given arguments, and collect the texts that it returns."""

from collections.abc import Sequence

from eigencheck.runtime.runner import Runner
from eigencheck.tasks.case import Args, Case
from eigencheck.tasks.task import Task


def texts_from(
    runner: Runner, function: str, calls: Sequence[Args], seconds: float
) -> list[str | None]:
    """Call the function MODULE.NAME with each of `calls`, and return its results.

    A result is None if the call failed, took too long, or did not return a string.
    """
    task = Task(id=function, points=0, hints=[], inputs=None, seconds=seconds)
    values = [runner.run(runner.attempt(task), [Case(args, None)])[0].value for args in calls]
    return [value if isinstance(value, str) else None for value in values]
