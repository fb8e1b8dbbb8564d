"""Choose the assignment that `grade` marks, and keep an output folder to one assignment."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from shlex import quote

from eigenlings.content.assignment import DEFAULT_NAME, TERMS, Assignment
from eigenlings.errors import UsageError
from eigenlings.grading.roster import students_in
from eigenlings.intake.survey import Record, Survey
from eigenlings.marks.results import stored_result
from eigenlings.text.printable import listed

HELD = "assignment"  # the name under which an output folder remembers it


@dataclass(frozen=True)
class HeldAssignment:
    name: str
    modules: list[str]
    handout: list[str] | None = None  # the modules of the handouts, where they had a record
    terms: dict[str, str] = field(default_factory=dict)  # its own, in the last run
    settings: str | None = None  # the file that they came from, where that is known


@dataclass(frozen=True)
class SettingsFile:
    path: Path
    assignments: Collection[str]  # the names of those that it describes
    is_named: bool  # by the command, and not just found in the working folder


def choose_assignment(
    asked: Assignment,
    named: Callable[[str], Assignment] | None,
    settings: SettingsFile | None,
    held: HeldAssignment | None,
    surveys: Sequence[Survey],
    submissions: Path,
    out: Path,
) -> tuple[Assignment, HeldAssignment, list[str]]:
    """`named` gives an assignment's terms, and is there only if the command named none."""
    records = Counter(record for survey in surveys for record in survey.records)
    record = _agreed(records)
    handed_in = {module for survey in surveys for module in survey.held}
    if named and held:
        asked = named(held.name)
    elif named and record and record.assignment:
        is_theirs = not asked.chosen_modules or set(asked.chosen_modules) == set(record.modules)
        asked = named(record.assignment) if is_theirs else asked

    curriculum = asked.curriculum
    if asked.chosen_modules:
        modules, why = asked.chosen_modules, "as the command or the settings say"
    elif held:
        modules, why = _known(held.modules, asked, str(out)), f"as {out} already holds"
    elif record:
        modules, why = _known(record.modules, asked, "the handout"), "as the handouts' record says"
    elif not records and handed_in >= set(curriculum.core):
        modules, why = curriculum.core, "the core, all of which was handed in"
    elif handed_in >= set(curriculum.core):
        modules, why = curriculum.core, "the core, as the handouts' records differ"
    else:
        others = list(map(named, settings.assignments)) if named and settings else []
        raise UsageError(_undecided(asked, others, records, handed_in, submissions, out))
    chosen = replace(asked, chosen_modules=modules)

    if held:
        _refuse_another_assignment(chosen, held, out)
        _refuse_other_work(chosen, held, record, handed_in, not asked.chosen_modules, out)
        _refuse_to_drop_held_terms(chosen, settings, held, out)
    else:
        _refuse_to_drop_recorded_terms(chosen, settings, records, is_typed=not named)
    name = "" if chosen.name == DEFAULT_NAME else f" of {chosen.name}"
    lines = [f"Modules{name}: {_short(chosen, modules)} ({why})."]
    if record and set(record.modules) < set(modules):
        theirs = _short(chosen, record.modules)
        lines.append(f"The handouts had only {theirs}. To mark just those, add --modules {theirs}.")
    handout = (held and held.handout) or (list(record.modules) if record else None)
    file = str(settings.path.resolve()) if settings else None
    return chosen, HeldAssignment(chosen.name, modules, handout, chosen.own_terms, file), lines


def _agreed(records: Collection[Record]) -> Record | None:
    names = {record.assignment for record in records} - {None}
    if len({record.modules for record in records}) != 1 or len(names) > 1:
        return None
    return replace(next(iter(records)), assignment=next(iter(names), None))


def _known(modules: Sequence[str], asked: Assignment, whose: str) -> list[str]:
    if unknown := [module for module in modules if module not in asked.curriculum.modules]:
        raise UsageError(
            f"{whose} has {listed(unknown)}, which this curriculum lacks; give its own with "
            "--curriculum"
        )
    return asked.curriculum.select(modules)


def _undecided(
    asked: Assignment,
    others: Sequence[Assignment],
    records: Counter[Record],
    handed_in: set[str],
    submissions: Path,
    out: Path,
) -> str:
    core, everything = asked.curriculum.core, set(asked.curriculum.modules)
    guesses = [record.modules for record, _ in records.most_common(2)]
    guesses = [modules for modules in guesses if set(modules) <= everything] or [(*handed_in,)]
    # With --modules alone, an assignment of the settings would be marked without its terms.
    choices = [
        f"--assignment {other.name}"
        for other in others
        if other.name != DEFAULT_NAME and handed_in & set(other.chosen_modules or [])
    ]
    choices += [f"--modules {_short(asked, modules)}" for modules in [*guesses, core] if modules]
    name = "" if asked.name == DEFAULT_NAME else f" --assignment {asked.name}"
    command = f"eigenlings grade {quote(str(submissions))} --out {quote(str(out))}{name}"
    cause = "the handouts' records differ" if records else "no submission has a handout's record"
    absent = _short(asked, set(core) - handed_in)
    return (
        f"cannot tell which modules to mark: {cause}, and nobody handed in {absent}. Run "
        + " or ".join(f"`{command} {choice}`" for choice in list(dict.fromkeys(choices))[:2])
    )


def _refuse_another_assignment(chosen: Assignment, held: HeldAssignment, out: Path) -> None:
    """Its modules can change where a name says that it is the same, or no point is lost."""
    now, before = set(chosen.modules), set(held.modules)
    if chosen.name != held.name:
        is_same = held.name == DEFAULT_NAME and now == before
    elif chosen.name != DEFAULT_NAME:
        is_same = bool(now & before)
    else:
        is_same = now == before or (now < before and not _has_points(out, before - now))
    if not is_same:
        theirs = ",".join(held.modules) if before - set(chosen.curriculum.modules) else None
        raise UsageError(
            f"{out} holds the marks of another assignment, {held.name} "
            f"({theirs or _short(chosen, before)}); give {chosen.name} "
            f"({_short(chosen, now)}) an --out of its own"
        )


def _refuse_other_work(
    chosen: Assignment,
    held: HeldAssignment,
    record: Record | None,
    handed_in: set[str],
    is_implied: bool,
    out: Path,
) -> None:
    modules = set(chosen.modules)
    is_other = bool(handed_in) and not handed_in & modules
    if record:
        names = {record.assignment, chosen.name} - {None, DEFAULT_NAME}
        is_new_handout = held.handout and set(record.modules) not in (set(held.handout), modules)
        is_other |= len(names) > 1 or not modules & set(record.modules)
        is_other |= is_implied and bool(is_new_handout)
    if is_other:
        theirs = _short(chosen, record.modules if record else handed_in)
        raise UsageError(
            f"{out} holds the marks of {chosen.name} ({_short(chosen, modules)}), and these "
            f"submissions are for another assignment ({theirs}); give them an --out of their own"
        )


def _refuse_to_drop_held_terms(
    chosen: Assignment, settings: SettingsFile | None, held: HeldAssignment, out: Path
) -> None:
    """Terms change only through the file that they came from, or one that the command names."""
    if settings and (settings.is_named or held.settings in (None, str(settings.path.resolve()))):
        return
    now = chosen.own_terms
    if lost := [kind for kind, value in held.terms.items() if now.get(kind) != value]:
        raise UsageError(_without_terms(f"{out} was marked", lost, settings, held.settings))


def _refuse_to_drop_recorded_terms(
    chosen: Assignment, settings: SettingsFile | None, records: Counter[Record], is_typed: bool
) -> None:
    """Settings that describe the handouts' assignment have the last word on its terms."""
    now = chosen.own_terms.keys()
    richer = Counter({record: n for record, n in records.items() if record.terms - now})
    # One student's edited record must not stop the class.
    if not richer or 2 * richer.total() < records.total():
        return
    ((record, _),) = richer.most_common(1)
    lost = [kind for kind in TERMS if kind in record.terms - now]
    is_theirs = is_typed or record.assignment in (chosen.name, DEFAULT_NAME)
    if not settings or (
        is_theirs and not settings.is_named and chosen.name not in settings.assignments
    ):
        raise UsageError(_without_terms("the handouts were made", lost, settings, None))
    if not is_theirs:
        raise UsageError(
            f"the handouts are those of {record.assignment}, which has terms of its own "
            f"({listed(lost)}); add --assignment {record.assignment}, or --assignment "
            f"{chosen.name} to mark them without"
        )


def _without_terms(
    what: str, lost: Sequence[str], settings: SettingsFile | None, theirs: str | None
) -> str:
    here = f"{settings.path} here does not have them" if settings else "no settings were read"
    file = quote(theirs) if theirs and Path(theirs).is_file() else "FILE"
    curriculum = " (or --curriculum DIR)" if TERMS[-1] in lost else ""
    instead = f"--settings {quote(str(settings.path))}" if settings else "an empty settings file"
    return (
        f"{what} on terms of the assignment's own ({listed(lost)}), and {here}. Nothing was "
        f"changed; add --settings {file}{curriculum} to keep them. To mark without them, give "
        f"{instead}{'' if settings else ' to --settings'}"
    )


def _has_points(out: Path, modules: set[str]) -> bool:
    results = (stored_result(out / "results" / f"{name}.json") for name in students_in(out))
    tasks = (task for result in results if result for task in result.tasks)
    return any(task.points and task.id.partition(".")[0] in modules for task in tasks)


def _short(assignment: Assignment, modules: Collection[str]) -> str:
    curriculum = assignment.curriculum
    return ",".join(curriculum.short_names(m for m in curriculum.modules if m in modules))
