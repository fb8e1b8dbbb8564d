"""Reconstruct the assignment settings that an old output folder was last graded with."""

import ast
import html
import re
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from eigenlings import layout
from eigenlings.content.assignment import DEFAULT_NAME, Assignment, Limits
from eigenlings.content.curriculum import Curriculum
from eigenlings.content.settings import FILE_NAME, read_settings
from eigenlings.errors import UsageError
from eigenlings.migration.old_folder import OldFolder
from eigenlings.text.spreadsheets import parse_number


@dataclass(frozen=True)
class _Held:
    name: str
    modules: list[str]
    handout: list[str] | None = None
    # The settings that differed from the defaults.
    terms: dict[str, str] = field(default_factory=dict)
    settings: str | None = None


def last_assignment(
    old: OldFolder, asked: Assignment | None
) -> tuple[Assignment, list[str] | None]:
    """Return the assignment, and the modules of its handouts if the folder records them."""
    held = old.recall("assignment", _Held) or _Held(_name_in(old), _modules_in(old))
    file = _settings_file(old, held)
    given = asked.curriculum if asked and _is_own(asked.curriculum) else None
    settings = read_settings(file, given)
    today = settings.assignments.get(held.name, settings.default)
    curriculum = today.curriculum
    if old.has_record and "a curriculum" not in held.terms:
        curriculum = Curriculum() if _is_own(curriculum) else curriculum
    is_lost = "a curriculum" in held.terms and not _is_own(curriculum)
    if is_lost or not set(held.modules) <= set(curriculum.modules):
        raise UsageError(
            f"{old.path} was graded by an earlier release with a custom curriculum, which was not "
            "found. To upgrade the folder, run `grade` once with --curriculum or --settings"
        )
    assignment = Assignment(curriculum, held.modules or None, held.name, sandbox=today.sandbox)
    if not old.has_record:
        return _as_the_files_show(old, replace(assignment, limits=(asked or today).limits)), None
    assignment = _with_terms(assignment, held.terms)
    by_platform = today.platform_late_policy if file else _leaves_lateness_unpaid(old)
    found = replace(assignment, platform_late_policy=by_platform, container=today.container)
    return replace(found, settings_file=file), held.handout


def _is_own(curriculum: Curriculum) -> bool:
    return curriculum.root != layout.KIT_CURRICULUM


def _name_in(old: OldFolder) -> str:
    page = old.path / "index.html"
    text = page.read_text(encoding="utf-8", errors="replace") if page.is_file() else ""
    title = re.search(r"<title>Class report for (.+?) · eigenlings</title>", text)
    return html.unescape(title[1]) if title else DEFAULT_NAME


def _modules_in(old: OldFolder) -> list[str]:
    tasks = [task.id for result in old.results.values() if result for task in result.tasks]
    columns = [heading for heading in next(iter(old.grades.values()), {}) if "." in heading]
    return list(dict.fromkeys(id.partition(".")[0] for id in tasks or columns))


def _settings_file(old: OldFolder, held: _Held) -> Path | None:
    """Find the settings file. It may be above the folder, if the course was moved or copied."""
    if old.has_record and not held.settings:
        return None
    stored = Path(held.settings or FILE_NAME)
    above = [folder / stored.name for folder in old.path.resolve().parents]
    places = [stored, *above] if held.settings else above
    if held.settings and stored not in above:  # the folder may be a copy, so prefer a copied file
        places = [*(each for each in above if _have_the_same_text(each, stored)), *places]
    return next((place for place in places if place.is_file()), None)


def _have_the_same_text(one: Path, other: Path) -> bool:
    return one.is_file() and other.is_file() and one.read_bytes() == other.read_bytes()


def _with_terms(assignment: Assignment, terms: dict[str, str]) -> Assignment:
    percent, _, due = terms.get("a late penalty", "").partition(" ")
    return replace(
        assignment,
        points=ast.literal_eval(terms.get("points", "{}")),
        limits=Limits(*ast.literal_eval(terms.get("limits", "[]"))),
        late_percent_a_day=float(percent) if percent else None,
        due=None if due in ("", "None") else datetime.fromisoformat(due),
        written=True if "written questions" in terms else None,
    )


def _leaves_lateness_unpaid(old: OldFolder) -> bool:
    """Return whether any late work had a mark but no penalty, as with `platform_late_policy`."""
    return any(
        row.get("late") and row["points"] not in ("", "0") and not row.get("late_penalty")
        for row in old.grades.values()
    )


def _as_the_files_show(old: OldFolder, assignment: Assignment) -> Assignment:
    results = [result for result in old.results.values() if result]
    usual = {task.id: task.points for task in assignment.tasks}
    worth = {task.id: task.max_points for result in results for task in result.tasks}
    has_questions = any(each.endswith(".written") for each in next(iter(old.grades.values()), {}))
    return replace(
        assignment,
        points={id: most for id, most in worth.items() if most != usual.get(id, most)},
        written=has_questions or None,
        late_percent_a_day=_percent_a_day(old),
    )


def _percent_a_day(old: OldFolder) -> float | None:
    """Infer the daily late penalty, in percent, from the penalties in grades.csv.

    Use the highest rate found, because a penalty that was capped at all the points gives too low a
    rate.
    """
    rates = []
    for student, result in old.results.items():
        row = old.grades.get(student, {})
        days, penalty = number_in(row, "late"), number_in(row, "late_penalty")
        if days and penalty and result and result.final and result.final.points is not None:
            rates.append(round(100 * penalty / (result.final.points + penalty) / days, 2))
    return max(rates, default=None)


def number_in(row: dict[str, str], column: str) -> float | None:
    try:
        return parse_number(row.get(column, ""))
    except ValueError:
        return None
