"""Declare the messages between the judge and the process that runs pytest. Both are trusted.

The judge sends a Job. For each test the process sends "begin", any number of "relay", and "end"
with an Ending. Then it sends "finished". Each "relay" is answered with the worker's reply.
"""

from typing import Any, Literal, NamedTuple


class Job(NamedTuple):
    files: dict[str, bytes]
    names: dict[str, list[str]]
    imports: dict[str, dict[str, str]]
    # The tests to run, by pytest's id without parameters, and the wall time that each may take.
    seconds: dict[str, float]
    seed: int
    shows_failures: bool
    allowed: list[str] | None  # see TrustedSide


EndingKind = Literal[
    "passed",
    "assertion",  # an assert was false
    "no exception",  # pytest.raises saw none
    "fault",  # the student's code raised, or could not run
    "error",  # the test's own code raised; `detail` names the exception
    "skipped",
    "not collected",
    "not installed",  # a package that the test itself imports
    "not carried",  # `detail` completes "The grader cannot pass ..."
    "untrusted",  # it passed, but by calling a method (`detail`) that the solution's objects lack
]


class Ending(NamedTuple):
    kind: EndingKind
    detail: str = ""
    fault: Any = None  # the fields of a Fault as the worker gave them, not yet checked
    bans: tuple[Any, ...] = ()
    failure: str = ""
    printed: str = ""
