"""Select the assignment that `grade` marks. An output folder holds only one assignment."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from shlex import quote
from typing import NamedTuple

from eigenlings.content.assignment import DEFAULT_NAME, SETTING_KINDS, Assignment
from eigenlings.content.settings import OUTPUT_FOLDERS
from eigenlings.errors import UsageError
from eigenlings.grading.held import HeldAssignment
from eigenlings.intake.survey import StatedRecord, Survey
from eigenlings.ledger import Ledger
from eigenlings.text.printable import listed


@dataclass(frozen=True)
class SettingsFile:
    path: Path
    assignments: Collection[str]  # the names of the assignments in the file
    # Whether the command named the file, instead of finding it in the working folder.
    is_named: bool


class Selected(NamedTuple):
    assignment: Assignment
    handout: list[str] | None  # the modules that the handouts recorded, if any
    lines: list[str]  # what to tell the instructor


class AssignmentChoice:
    """Chooses the assignment to grade, from the command, the output folder and the handouts.

    `named` returns the settings for an assignment's name. It is given only if the command did not
    name an assignment.
    """

    def __init__(
        self,
        asked: Assignment,
        named: Callable[[str], Assignment] | None,
        settings: SettingsFile | None,
        surveys: Sequence[Survey],
        submissions: Path,
    ) -> None:
        self._asked, self._named, self._settings = asked, named, settings
        self._submissions = submissions
        self._records = Counter(record for survey in surveys for record in survey.records)
        self._record = _agreed(self._records)
        self._handed_in = {module for survey in surveys for module in survey.held}

    def usual_folder(self) -> Path:
        assignment = self._by_the_handouts()
        return assignment.out or Path(OUTPUT_FOLDERS, assignment.name)

    def for_folder(
        self, out: Path, held: HeldAssignment | None = None, ledger: Ledger | None = None
    ) -> Selected:
        """Choose the assignment to grade into the output folder `out`.

        Raises UsageError if the assignment is unclear, or if `out` holds a different assignment.
        """
        asked = self._named(held.name) if self._named and held else self._by_the_handouts()
        modules, why = self._modules(asked, held, out)
        chosen, record = replace(asked, chosen_modules=modules), self._record
        name = "" if chosen.name == DEFAULT_NAME else f" of {chosen.name}"
        lines = [f"Modules{name}: {_short(chosen, modules)} ({why})."]
        if held and ledger:
            _refuse_another_assignment(chosen, held, out, ledger)
            self._refuse_other_work(chosen, held, not asked.chosen_modules, out)
            self._refuse_to_drop_held_settings(chosen, held, out)
        else:
            lines += self._check_recorded_settings(chosen)
        if record and set(record.modules) < set(modules):
            theirs = _short(chosen, record.modules)
            lines.append(
                f"The handouts had only {theirs}. To mark just those, add --modules {theirs}."
            )
        handout = (held and held.handout) or (list(record.modules) if record else None)
        return Selected(chosen, handout, lines)

    def _by_the_handouts(self) -> Assignment:
        asked, record = self._asked, self._record
        if not (self._named and record and record.assignment):
            return asked
        is_theirs = not asked.chosen_modules or set(asked.chosen_modules) == set(record.modules)
        return self._named(record.assignment) if is_theirs else asked

    def _modules(
        self, asked: Assignment, held: HeldAssignment | None, out: Path
    ) -> tuple[list[str], str]:
        core = asked.curriculum.core
        if asked.chosen_modules:
            return asked.chosen_modules, "from the command or the settings"
        if held:
            return _known(held.modules, asked, str(out)), f"the same as in {out}"
        if self._record:
            return _known(self._record.modules, asked, "the handout"), "from the students' handouts"
        if not self._handed_in >= set(core):
            raise UsageError(self._why_undecided(asked, out))
        if self._records:
            return core, "the core modules, because the students' handouts differ"
        return core, "the core modules, because all of them were handed in"

    def _why_undecided(self, asked: Assignment, out: Path) -> str:
        core, everything = asked.curriculum.core, set(asked.curriculum.modules)
        recorded = [record.modules for record, _ in self._records.most_common(2)]
        likely = [each for each in recorded if set(each) <= everything] or [(*self._handed_in,)]
        named, settings = self._named, self._settings
        others = list(map(named, settings.assignments)) if named and settings else []
        # With --modules alone, an assignment of the settings would be marked without its settings.
        choices = [
            f"--assignment {other.name}"
            for other in others
            if other.name != DEFAULT_NAME and self._handed_in & set(other.chosen_modules or [])
        ]
        choices += [f"--modules {_short(asked, modules)}" for modules in [*likely, core] if modules]
        command = f"eigenlings grade {quote(str(self._submissions))} --out {quote(str(out))}"
        if asked.name != DEFAULT_NAME:
            command += f" --assignment {asked.name}"
        cause = "no submission records which handout it came from"
        if self._records:
            cause = "the handouts' records differ"
        absent = _short(asked, set(core) - self._handed_in)
        return (
            f"cannot tell which modules to mark: {cause}, and nobody handed in {absent}. Run "
            + " or ".join(f"`{command} {choice}`" for choice in list(dict.fromkeys(choices))[:2])
        )

    def _refuse_other_work(
        self, chosen: Assignment, held: HeldAssignment, is_implied: bool, out: Path
    ) -> None:
        modules, record = set(chosen.modules), self._record
        is_other = bool(self._handed_in) and not self._handed_in & modules
        if record:
            names = {record.assignment, chosen.name} - {None, DEFAULT_NAME}
            is_new = held.handout and set(record.modules) not in (set(held.handout), modules)
            is_other |= len(names) > 1 or not modules & set(record.modules)
            is_other |= is_implied and bool(is_new)
        if is_other:
            theirs = _short(chosen, record.modules if record else self._handed_in)
            raise UsageError(
                f"{out} holds the marks of {chosen.name} ({_short(chosen, modules)}), and these "
                f"submissions are for another assignment ({theirs}); use a different --out"
            )

    def _refuse_to_drop_held_settings(
        self, chosen: Assignment, held: HeldAssignment, out: Path
    ) -> None:
        """Raise UsageError if this run would accidentally lose settings that `out` was graded with.

        This happens when the command runs in another working folder, and so finds a different
        settings file or none. The change is allowed if the command names the settings file, or
        finds the same file as before.
        """
        settings = self._settings
        if settings and (settings.is_named or held.is_from(settings.path, out)):
            return
        now = chosen.changed_settings
        if lost := [
            kind for kind, value in held.changed_settings.items() if now.get(kind) != value
        ]:
            raise UsageError(self._without_settings(f"{out} was marked", lost, held.settings))

    def _check_recorded_settings(self, chosen: Assignment) -> list[str]:
        """Check that the settings with which the handouts were made are also used for grading.

        Raise UsageError if all the handouts had settings that are missing now. Return a warning if
        only some did. Neither happens if the instructor has clearly chosen the current settings.
        """
        now, settings = chosen.changed_settings.keys(), self._settings
        richer = [record for record in self._records if record.changed_settings - now]
        if not richer:
            return []
        record = richer[0]
        lost = [kind for kind in SETTING_KINDS if kind in record.changed_settings - now]
        is_theirs = not self._named or record.assignment in (chosen.name, DEFAULT_NAME)
        if settings and is_theirs and (settings.is_named or chosen.name in settings.assignments):
            return []
        if len(richer) < len(self._records):
            return [
                f"Some handouts were made with settings that are not used here: {listed(lost)}."
            ]
        if not settings or is_theirs:
            raise UsageError(self._without_settings("the handouts were made", lost, None))
        raise UsageError(
            f"the handouts belong to {record.assignment}, which has different settings "
            f"({listed(lost)}); add --assignment {record.assignment}, or --assignment "
            f"{chosen.name} to mark without those settings"
        )

    def _without_settings(self, what: str, lost: Sequence[str], theirs: str | None) -> str:
        here, instead = "no settings were read", "an empty settings file to --settings"
        if settings := self._settings:
            here = f"{settings.path} here does not have them"
            instead = f"--settings {quote(str(settings.path))}"
        file = quote(theirs) if theirs and Path(theirs).is_file() else "FILE"
        curriculum = " (or --curriculum DIR)" if SETTING_KINDS[-1] in lost else ""
        return (
            f"{what} with special settings ({listed(lost)}), and {here}. Nothing "
            f"was changed; add --settings {file}{curriculum} to keep them. To mark without them, "
            f"give {instead}"
        )


def _agreed(records: Collection[StatedRecord]) -> StatedRecord | None:
    """Return a handout's record, if all of them have the same modules and assignment."""
    names = {record.assignment for record in records} - {None}
    if len({record.modules for record in records}) != 1 or len(names) > 1:
        return None
    return replace(next(iter(records)), assignment=next(iter(names), None))


def _known(modules: Sequence[str], asked: Assignment, whose: str) -> list[str]:
    if unknown := [module for module in modules if module not in asked.curriculum.modules]:
        raise UsageError(
            f"{whose} has {listed(unknown)}, which this curriculum lacks; give the right one with "
            "--curriculum"
        )
    return asked.curriculum.select(modules)


def _refuse_another_assignment(
    chosen: Assignment, held: HeldAssignment, out: Path, ledger: Ledger
) -> None:
    """Raise UsageError if the output folder `out` holds a different assignment.

    A named assignment may change its modules, as long as one remains. An unnamed assignment may
    only drop modules in which nobody has earned points.
    """
    now, before = set(chosen.modules), set(held.modules)
    if chosen.name != held.name:
        is_same = held.name == DEFAULT_NAME and now == before
    elif chosen.name != DEFAULT_NAME:
        is_same = bool(now & before)
    else:
        is_same = now == before or (now < before and not _has_points(ledger, before - now))
    if not is_same:
        theirs = ",".join(held.modules) if before - set(chosen.curriculum.modules) else None
        raise UsageError(
            f"{out} holds the marks of another assignment, {held.name} "
            f"({theirs or _short(chosen, before)}); give {chosen.name} "
            f"({_short(chosen, now)}) a different --out"
        )


def _has_points(ledger: Ledger, modules: set[str]) -> bool:
    results = (
        each for attempt in ledger.work.attempts() for each in ledger.work.results(attempt, "")
    )
    tasks = (task for each in results for task in each.result.tasks)
    return any(task.points and task.id.partition(".")[0] in modules for task in tasks)


def _short(assignment: Assignment, modules: Collection[str]) -> str:
    curriculum = assignment.curriculum
    return ",".join(curriculum.short_names(m for m in curriculum.modules if m in modules))
