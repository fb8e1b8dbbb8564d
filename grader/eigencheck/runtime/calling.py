"""Execute a Call request on a loaded program, in a worker."""

import contextlib
import functools
import itertools
from collections.abc import Generator, Iterator, Sequence
from dataclasses import astuple

from eigencheck.diagnosis.tracer import Tracer
from eigencheck.runtime import encoding
from eigencheck.runtime.libraries import unusual_container
from eigencheck.runtime.messages import Call, Returned, Traced
from eigencheck.runtime.program import Program
from eigencheck.runtime.surroundings import Surroundings
from eigencheck.tasks.by_hand import Ban, BanWatcher
from eigencheck.tasks.case import Args


def replies_to(
    request: Call, program: Program, surroundings: Surroundings, given: Sequence[object] = ()
) -> Generator[Returned | Traced, None, None]:
    """Call the requested function on each input, and yield the replies.

    The calls stop after a fault for which `Fault.is_final` is true. `given` holds the arguments of
    a student's check.
    """
    module, _, function = request.task.partition(".")
    watch = _watcher(request.bans, program)
    tracer = Tracer(program.is_students, request.trace, request.stop_after)
    # The debugger and the tracer cannot both be active.
    around = tracer if request.trace and not request.debug else contextlib.nullcontext()
    outcomes = itertools.chain.from_iterable(
        program.call_each(module, function, calls, watch, around)
        for calls in ([[tuple(given)]] if given else _families(request))
    )
    with program.importable(), surroundings.lent(request.debug) as printed:
        for outcome in outcomes:
            if request.trace:
                yield Traced(tracer.report(), printed.text)
            fault, noisy, printed.noisy = outcome.fault, printed.noisy, 0
            container = "" if fault else unusual_container(program.returned[request.task])
            fields = astuple(fault) if fault else None
            yield Returned(outcome.value, fields, outcome.changed_arguments, container, noisy)
            if fault and fault.is_final:
                return


def _families(request: Call) -> Iterator[Iterator[Args]]:
    for start, end in itertools.pairwise([*request.family_starts, len(request.arguments)]):
        yield map(encoding.unpack, request.arguments[start:end])


# A watcher remembers which functions are harmless, and neighbouring tasks often have the same bans.
@functools.lru_cache(maxsize=1)
def _watcher(bans: bytes, program: Program) -> BanWatcher:
    return BanWatcher([Ban(*ban) for ban in encoding.unpack(bans)], program.is_students)
