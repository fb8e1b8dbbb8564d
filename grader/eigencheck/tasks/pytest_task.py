"""Describe a check that is a plain pytest test, and the files that such tests need."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from eigencheck.tasks.task import Family, Task


@dataclass(frozen=True, eq=False, kw_only=True)
class PytestTask(Task):
    """A task that is one pytest test. `function` is the test's name, not a student's function."""

    has_cases: ClassVar[bool] = False

    inputs: Family | None = None
    node: str  # pytest's id for it, as in "test_stack.py::TestPush::test_one"
    hidden: bool
    summary: str = ""  # its docstring
    # The module's functions, classes and methods that the test's code names.
    uses: Sequence[str] = ()


@dataclass(frozen=True)
class Suite:
    """The public or the hidden tests of a module, as one folder for pytest to run."""

    module: str
    files: Mapping[str, bytes]  # by path in that folder
    # For each module that the tests may import, the top-level names that its solution defines.
    names: Mapping[str, Sequence[str]]
    # For each module, the statement by which its solution imports each name.
    imports: Mapping[str, Mapping[str, str]]
