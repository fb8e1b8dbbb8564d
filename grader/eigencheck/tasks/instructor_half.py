"""Declare the parts of a module's checks that students do not get.

These are the known mistakes, the answer key functions, and inputs that need the solution.
"""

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
    # The ways to make this mistake: a wrong form of one step, or a whole wrong function.
    choices: list[WrongStep] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)


class Hidden:
    """A module's known mistakes and answer keys. Each mistakes.py creates one, named `hidden`."""

    def __init__(self) -> None:
        self.mistakes: dict[str, dict[str, Mistake]] = defaultdict(dict)
        self.steps_of: dict[str, Steps] = {}
        self.keys: dict[str, Function] = {}
        self.keyed_inputs: dict[str, KeyedFamily] = {}
        self.minor_ids: set[str] = set()
        self.observed_ids: set[str] = set()
        self.shown_by_variable_ids: set[str] = set()

    def minor(self, *ids: str) -> None:
        """Declare that the mistakes `ids` of this module are minor.

        A minor mistake is wrong only in convention or precision. An answer with such a mistake
        earns the share of the points that is set in `credit.minor`.
        """
        self.minor_ids.update(map(mistake_id, ids))

    def observed(self, *ids: str) -> None:
        """Declare mistakes whose message describes only the result, and not its cause.

        Use this if other errors can give the same result.
        """
        self.observed_ids.update(map(mistake_id, ids))

    def shown_by_variables(self, *ids: str) -> None:
        """Declare mistakes that can be diagnosed from the value of one intermediate variable.

        Such a mistake is reported even if the result has other errors too. Use this only if no
        correct method ever computes the mistake's first wrong value.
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

        Unlike a wrong step, a wrong implementation is never combined with other mistakes. To
        declare another way to make the same mistake, repeat the id and leave out the message.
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
        """Declare an answer key: a function that computes `expected` in place of the reference."""

        def declare(key: Function) -> Function:
            self.keys[function] = key
            return key

        return declare

    def inputs(self, function: str) -> Callable[[KeyedFamily], KeyedFamily]:
        """Declare an input family that needs the solution to build.

        The decorated function returns `(args, expected)`.
        """

        def declare(family: KeyedFamily) -> KeyedFamily:
            self.keyed_inputs[function] = family
            return family

        return declare
