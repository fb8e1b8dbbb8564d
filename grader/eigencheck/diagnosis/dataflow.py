"""Follow a traced call backwards, to find the lines that its result depends on."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from eigencheck.diagnosis.source_statements import BRANCH, LOOPED, RETURN
from eigencheck.diagnosis.trace import TracedLine

# A line, and the name of a variable that the line writes. The name is empty for a return value.
Written = tuple[TracedLine, str]
# Deeper calls are not followed. Real code has far fewer, and a forged trace could have hundreds.
_MAX_DEPTH = 20


@dataclass
class Sources:
    """The lines and variables that a value depends on.

    The search stops at "sound" variables, which are those known to be correct.
    """

    lines: set[TracedLine] = field(default_factory=set)
    variables: set[Written] = field(default_factory=set)  # those that the lines write
    stops: set[Written] = field(default_factory=set)  # the sound ones at which it stopped


class Dataflow:
    def __init__(self, lines: Sequence[TracedLine], sound: Collection[Written] = ()) -> None:
        self._sound = sound
        self._bodies: dict[int, list[TracedLine]] = defaultdict(list)
        for line in lines:
            self._bodies[line.caller].append(line)

    def of_the_result(self) -> Sources:
        found = Sources()
        self._follow(self._bodies[-1], set(), found, 0)
        return found

    def before(self, line: TracedLine) -> Sources:
        """Return what a line depends on, within its own function and the helpers that it calls."""
        found = Sources()
        needed = set(line.reads) | self._follow(self._bodies[line.number], set(), found, 1)
        earlier = [other for other in self._bodies[line.caller] if other.number < line.number]
        self._follow(earlier, needed, found, 0)
        return found

    def _follow(
        self, body: list[TracedLine], needed: set[str], found: Sources, depth: int
    ) -> set[str]:
        """Add the lines of `body` that matter to `found`. Return the names still needed."""
        if depth > _MAX_DEPTH:
            return needed
        for looped, group in itertools.groupby(reversed(body), lambda line: LOOPED in line.marks):
            lines = list(group)
            if not looped:
                for line in lines:
                    self._stop_at_sound([line], needed, found)
                    if line not in found.lines:
                        self._visit(line, needed, found, depth, replaces=True)
                continue
            self._stop_at_sound(lines, needed, found)
            # A line in a loop may feed an earlier one, so repeat until nothing is added.
            size = -1
            while size < (size := len(needed) + len(found.lines)):
                for line in lines:
                    self._visit(line, needed, found, depth, replaces=False)
        return needed

    def _stop_at_sound(self, lines: Sequence[TracedLine], needed: set[str], found: Sources) -> None:
        for line in lines:
            for name in [*needed, *([""] if RETURN in line.marks else [])]:
                if (line, name) in self._sound:
                    found.stops.add((line, name))
                    needed.discard(name)

    def _visit(
        self, line: TracedLine, needed: set[str], found: Sources, depth: int, replaces: bool
    ) -> None:
        written = needed & (line.stores | line.changes)
        if RETURN in line.marks and (line, "") not in self._sound:
            written.add("")
        # A branch matters only to variables that are still in doubt, or to a `return` under it.
        if not (written or (BRANCH in line.marks and needed)):
            return
        found.variables |= {(line, name) for name in written}
        if replaces:
            needed -= line.stores
        needed |= line.reads
        if line not in found.lines:
            found.lines.add(line)
            # A nested function may also read its caller's variables.
            needed |= self._follow(self._bodies[line.number], set(), found, depth + 1)
