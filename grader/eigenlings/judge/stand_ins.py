"""Provide stand-ins: run the reference when a student's code calls a replaced function.

The reference runs in the judge, so that its code never reaches a worker.
"""

import functools
from collections.abc import Mapping
from inspect import Parameter

import numpy as np

from eigencheck.runtime.messages import Reply
from eigencheck.runtime.stand_in_arguments import RefusedArgument, checked_argument
from eigencheck.tasks.instructor_half import Function
from eigencheck.tasks.plain import Plain
from eigencheck.tasks.task import Task
from eigenlings.content.curriculum import Curriculum


class Reference:
    """The stand-ins for any task of a curriculum."""

    def __init__(self, curriculum: Curriculum) -> None:
        self._curriculum = curriculum
        self._look_up = functools.cache(self._find)  # gradient descent calls thousands of times

    def parameters(self, task: str) -> list[str]:
        return list(self._look_up(task)[1])

    def answer(self, task: str, args: list[Plain]) -> Reply:
        declared, parameters, reference = self._look_up(task)
        try:
            checked = list(map(checked_argument, args, declared.largest, parameters.values()))
            with np.errstate(all="ignore"):
                return Reply(reference(*checked))
        except Exception as error:
            # The reference's error message could quote its source.
            detail = f": {error}" if isinstance(error, RefusedArgument) else ""
            return Reply(None, f"{declared.function} cannot take these arguments{detail}")

    def _find(self, task: str) -> tuple[Task, Mapping[str, Parameter], Function]:
        declared = self._curriculum.task_named(task)
        return declared, self._curriculum.parameters(declared), self._curriculum.reference(declared)
