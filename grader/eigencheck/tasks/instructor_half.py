"""The hidden half of a module's declarations: its known mistakes and keys."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from eigencheck.tasks.case import Args
from eigencheck.tasks.steps import Steps, WrongStep, mistake_id

Function: TypeAlias = Callable[..., Any]
KeyedFamily: TypeAlias = Callable[[np.random.Generator, float], tuple[Args, Any]]


@dataclass
class Mistake:
    id: str
    message: str
    # The ways to make it: as one step's wrong form, or as a whole wrong function.
    choices: list[WrongStep] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)


class Hidden:
    """A module's known mistakes and keys. Each mistakes.py creates one, named `hidden`."""

    def __init__(self) -> None:
        self.mistakes: dict[str, dict[str, Mistake]] = defaultdict(dict)
        self.steps_of: dict[str, Steps] = {}
        self.keys: dict[str, Function] = {}
        self.keyed_inputs: dict[str, KeyedFamily] = {}
        self.minor_ids: set[str] = set()
        self.observed_ids: set[str] = set()
        self.shown_by_variable_ids: set[str] = set()

    def minor(self, *ids: str) -> None:
        """Mark mistakes of this module as minor: only a matter of convention or precision.

        The setting `credit.minor` gives them a share of the points.
        """
        self.minor_ids.update(map(mistake_id, ids))

    def observed(self, *ids: str) -> None:
        """Mark mistakes whose message only describes the result, which can have other causes."""
        self.observed_ids.update(map(mistake_id, ids))

    def shown_by_variables(self, *ids: str) -> None:
        """Mark mistakes that one variable's value proves, even if the result has other errors too.

        Use it only if no right method ever computes the mistake's first wrong value.
        """
        self.shown_by_variable_ids.update(map(mistake_id, ids))

    def steps(self, **messages: str) -> Callable[[Function], Function]:
        """Declare a task's computation, as a function that has the task's name and uses `step`.

        Each keyword is a mistake's id, with _ for -, and gives its message. Put common mistakes
        first.
        """

        def declare(function: Function) -> Function:
            steps = self.steps_of[function.__name__] = Steps(function)
            known = self.mistakes[steps.name]
            for keyword, message in messages.items():
                if (name := mistake_id(keyword)) in known:
                    raise ValueError(f"{steps.name}: give the message of {name} once")
                known[name] = Mistake(name, message)
            for choice in steps.choices:
                if choice.mistake not in known:
                    raise ValueError(f"{steps.name}: give {choice.mistake} a message")
                known[choice.mistake].choices.append(choice)
            return function

        return declare

    def mistake(self, functions: str, id: str, message: str = "") -> Callable[[Function], Function]:
        """Declare a wrong implementation of `functions`, whose names are separated by spaces.

        Unlike a step, it combines with no other mistake. Another way to make the same mistake
        repeats the id, and leaves out the message.
        """

        def declare(wrong: Function) -> Function:
            for function in functions.split():
                known = self.mistakes[function]
                if bool(message) == (id in known):
                    raise ValueError(
                        f"{function}: give the message of {id} only in its first declaration"
                    )
                known.setdefault(id, Mistake(id, message)).functions.append(wrong)
            return wrong

        return declare

    def key(self, function: str) -> Callable[[Function], Function]:
        """Declare a function that computes `expected`, in place of the reference."""

        def declare(key: Function) -> Function:
            self.keys[function] = key
            return key

        return declare

    def inputs(self, function: str) -> Callable[[KeyedFamily], KeyedFamily]:
        """Declare an input family that needs the solution to build.

        It returns `(args, expected)`.
        """

        def declare(family: KeyedFamily) -> KeyedFamily:
            self.keyed_inputs[function] = family
            return family

        return declare
