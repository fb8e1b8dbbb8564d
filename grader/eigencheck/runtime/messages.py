"""Define the messages to and from a worker. Any message from a worker may be forged."""

from typing import Any, NamedTuple, TypeAlias

from eigencheck.runtime.encoding import Garbled

# A top-level statement: its module, and its number in that module.
Place: TypeAlias = tuple[str, int]
# The fields of a Fault, in order.
FaultFields: TypeAlias = tuple[Any, ...]


class Setup(NamedTuple):
    """The first request. It has no reply."""

    texts: dict[str, str]  # by import name
    data: dict[str, bytes]  # by relative path
    outline: dict[str, list[str]]  # the function names of each module of the curriculum
    debug: bool  # whether a user is present to use a debugger


class Load(NamedTuple):
    """Load a module: the replies are an At for each statement, and then Loaded.

    With stand-ins or wrappers, a separate copy of the module is loaded.
    """

    module: str
    skips: list[tuple[Place, FaultFields]]
    stand_ins: dict[str, list[str]]  # the parameter names of each task that gets a stand-in
    wrappers: dict[str, Any]  # the Axes of each task that is to be wrapped
    follow_extras: bool


class Call(NamedTuple):
    """Call a task's function: the replies are a Returned for each call, and then Done."""

    task: str
    bans: bytes  # packed: the fields of each Ban
    substituted: bool  # whether to use the copy that was last loaded with substitutions
    arguments: list[bytes]  # packed, for each call
    family_starts: list[int]  # the index in `arguments` at which each input family starts
    trace: int = 0  # how many statements to trace. If not 0, Traced precedes each Returned
    stop_after: float | None = None
    debug: bool = False
    # For a student's check: the stand-ins that it is given in place of arguments, with the names
    # of the parameters of each.
    implementations: tuple[tuple[str, list[str]], ...] = ()


class Share(NamedTuple):
    """Give pytest tests access to a module.

    The worker then repeats these steps:

    1. It sends an Ask, which holds its response to the previous request, if there was one.
    2. It receives a Reply, which holds the next request from the tests.

    When the Reply holds None, the worker stops and sends Done.
    """

    module: str


class Reply(NamedTuple):
    """The reply to Ask or to ReadLine."""

    value: Any
    refusal: str = ""


class At(NamedTuple):
    module: str
    number: int


class Loaded(NamedTuple):
    skipped: list[FaultFields]
    printed: str


class Returned(NamedTuple):
    value: Any
    fault: FaultFields | None
    changed_arguments: bool
    container: str  # a key of libraries.CONTAINERS, or "" for the usual type
    noisy: int  # 1 if the call printed, 2 if it hit a breakpoint, and otherwise 0


class Traced(NamedTuple):
    trace: str
    printed: str


class Done(NamedTuple):
    wrapped: list[str]  # the wrapped tasks that were called


class Ask(NamedTuple):
    """A worker's request to run a stand-in that the student's code has called."""

    task: str
    arguments: list[Any]  # empty bytes mean "the same argument as in the previous call"
    dropped_extras: bool  # whether extra arguments were left out that may change the result


class Part(NamedTuple):
    """One piece of an Ask's argument that is too long for a single message."""

    data: bytes


class Write(NamedTuple):
    """The debugger's output."""

    text: str


class ReadLine(NamedTuple):
    """A worker's request for the next debugger command."""


_KINDS = {
    kind.__name__: kind
    for kind in (
        Setup,
        Load,
        Call,
        Share,
        Reply,
        At,
        Loaded,
        Returned,
        Traced,
        Done,
        Ask,
        Part,
        Write,
        ReadLine,
    )
}


def flatten(message: tuple[Any, ...]) -> list[Any]:
    return [type(message).__name__, *message]


def parse(flat: Any) -> Any:
    """Build a message from its flat form.

    The kind and length are checked, but not the field types.
    """
    try:
        return _KINDS[flat[0]](*flat[1:])
    except (TypeError, LookupError) as error:
        raise Garbled from error
