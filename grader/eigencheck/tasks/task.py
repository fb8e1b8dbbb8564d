"""Declare the public part of a task: its inputs, how it is judged, its points and its hints."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

import numpy as np

from eigencheck.tasks.answer import Answer
from eigencheck.tasks.by_hand import Ban
from eigencheck.tasks.case import GENERAL, Args, Case
from eigencheck.tasks.importer import Importer
from eigencheck.tasks.plain import Plain

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

# Builds one call's arguments. `size` runs from 0 (the smallest input that shows mistakes) to 1.
Family: TypeAlias = Callable[[np.random.Generator, float], Args]
Property: TypeAlias = Callable[..., Any]
Symptom: TypeAlias = Callable[[Case, Plain], Any]
# A symptom returns this in place of True if it finds its mistake, but the result may have other
# errors too.
PARTLY = "partly"

# Where the declarations are, in a handout and in the kit.
PUBLIC = "tests/public"
# The seconds that one call may take, unless its task allows more.
USUAL_SECONDS = 3
# A whole task may take this many times as long as one call.
CALLS_PER_TASK = 5


@dataclass(frozen=True)
class Broken:
    """A failed property's result, used in place of False to report the measured value.

    `seen` completes "<the property's docstring>, but ...", as in "yours add up to 1.3".
    """

    seen: str

    def __bool__(self) -> bool:
        return False


@dataclass(frozen=True, eq=False, kw_only=True)
class Task:
    # Whether it is judged by calling a function on cases, unlike a pytest test.
    has_cases: ClassVar[bool] = True

    id: str
    points: float
    hints: Sequence[str] = ()
    # None if the inputs can only be built with the solution. `Hidden.inputs` then declares them.
    inputs: Family | None
    # A family's name completes "Right in general, but not for ...", as in "a diagonal matrix".
    edges: Mapping[str, Family] = field(default_factory=dict)
    answer: Answer = field(default_factory=Answer)
    by_hand: Sequence[Ban] = ()
    # Ids of earlier tasks that the student's function may call, and that the judge may replace with
    # the reference.
    needs: Sequence[str] = ()
    # For a task that others need: the largest shape of each argument that its stand-in accepts.
    largest: Sequence[tuple[int, ...]] = ()
    seconds: float = USUAL_SECONDS
    cases: int = 15
    edge_cases: int = 4  # for each edge family
    # How a student's variables are compared with those of the steps. By default, as `answer` does.
    variables: Answer | None = None
    # The usual cause of NaN in this task. Feedback shows this text after it names the line on which
    # NaN first appears.
    nan_advice: str = ""
    properties: list[Property] = field(default_factory=list)
    clues: list[Property] = field(default_factory=list)
    symptoms: dict[str, Symptom] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, least in [("points", 0), ("seconds", 0.01), ("cases", 1), ("edge_cases", 1)]:
            if not (isinstance(value := getattr(self, name), int | float) and value >= least):
                raise ValueError(f"{name} has to be a number of at least {least}")
        if isinstance(self.hints, str) or isinstance(self.needs, str):
            raise ValueError("hints and needs have to be lists")
        if not isinstance(self.answer, Answer):
            raise ValueError("answer has to be an Answer object, as in answer=EitherSign()")

    @property
    def module(self) -> str:
        return self.id.partition(".")[0]

    @property
    def function(self) -> str:
        return self.id.partition(".")[2]

    @property
    def families(self) -> list[str]:
        return [GENERAL, *self.edges]

    def holds(self, check: Property) -> Property:
        """Declare a property: `check(f, *args)` is true if `f` is right.

        The docstring of `check` states the property, and is shown to the student.
        """
        self.properties.append(check)
        return check

    def clue(self, check: Property) -> Property:
        """Declare a property that is tried only on a wrong function, to diagnose the mistake."""
        self.clues.append(check)
        return check

    def model_of(self, case: Case) -> Plain:
        """Return a right result for `case`, or None if none is known.

        `case.expected` is not always a right result, because it may come from an answer key
        function.
        """
        if isinstance(case.expected, tuple | None):
            return case.expected
        return next(iter(self.answer.parts(case, None).values()), (None, None))[1]

    def symptom(self, mistake: str) -> Callable[[Symptom], Symptom]:
        """Declare a test for a mistake whose output varies with how the student wrote the code."""

        def declare(predicate: Symptom) -> Symptom:
            self.symptoms[mistake] = predicate
            return predicate

        return declare


def draws() -> "SearchStrategy[tuple[np.random.Generator, float]]":
    """Return a Hypothesis strategy for a Family's arguments. It shrinks towards small inputs."""
    from hypothesis import strategies as st

    generators = st.integers(0, 2**64).map(np.random.default_rng)
    return st.tuples(generators, st.integers(0, 20).map(lambda step: step / 20))


def between(smallest: int, largest: int, size: float) -> int:
    """Return a whole number from `smallest` (at size 0) to `largest` (at size 1)."""
    return round(smallest + size * (largest - smallest))


def short_name(module: str) -> str:
    return module.partition("_")[0]


def handout_root() -> Path:
    """Return the handout folder that contains this package, or else the working directory."""
    beside = Path(__file__).resolve().parents[2]
    return beside if (beside / PUBLIC).is_dir() else Path.cwd()


def declared_modules(public: Path) -> list[str]:
    """Return the modules that have checks in the folder `public`."""
    return sorted(path.stem.removeprefix("test_") for path in public.glob("test_*.py"))


def declared_tasks(public: Path, module: str) -> list[Task]:
    return tasks_declared_in(public / f"test_{module}.py", Importer([public, public / module]))


def tasks_declared_in(path: Path, importer: Importer) -> list[Task]:
    """Return the Tasks in a module's public checks. The file may hold pytest tests too."""
    module, placeholders = path.stem.removeprefix("test_"), {}
    if imports_its_module(path):
        if b"Task(" not in path.read_bytes():
            return []
        from unittest.mock import MagicMock

        placeholders[module] = MagicMock()
    checks = importer.load(path, placeholders)
    return [value for value in vars(checks).values() if isinstance(value, Task)]


def imports_its_module(path: Path) -> bool:
    """Return whether a module's public checks import that module. Only pytest tests do that."""
    statement = rf"^[ \t]*(import|from) [\w., ]*\b{path.stem.removeprefix('test_')}\b"
    return re.search(statement.encode(), path.read_bytes(), re.MULTILINE) is not None
