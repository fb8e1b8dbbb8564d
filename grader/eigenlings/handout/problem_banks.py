"""Add the personal problems to a handout: the text of each version, and the notebook cells."""

from collections import Counter
from dataclasses import asdict

from eigencheck.problems.bank import (
    POOL,
    ROSTER,
    Bank,
    HandedOutProblem,
    VersionLine,
    bank_path,
    hashed_id,
    practice_version,
)
from eigencheck.problems.declaration import Problem
from eigencheck.problems.problem_text import HOW_TO_ANSWER
from eigencheck.problems.sheet import HEADING, blank_labels, plain_id
from eigenlings.content.assignment import Assignment
from eigenlings.content.problem_key import ProblemKey, issue_versions, key_path, stored_key
from eigenlings.content.problem_versions import (
    PRACTICE_VERSIONS,
    Version,
    blaming,
    practice_versions,
)
from eigenlings.content.problems import offered_problems, problem_label, scored_problems
from eigenlings.errors import UsageError
from eigenlings.students import read_roster

CELL = "problems-"  # the prefix of the ids of the problems' two notebook cells
_INTRODUCTION = """\
## {heading} ({points:g} points)

Each student gets different numbers in these problems. In the next cell, type your id after
`Your id:`, and run the cell. Your problems then appear below the cell. {how}

Run the cell again to see how your answers are interpreted. The cell does not tell you whether
your answers are correct."""
_PRACTICE = (
    " For problems that are checked at once, make a copy of the cell, and give it the id "
    f"`practice 1`, or any number up to {PRACTICE_VERSIONS}."
)
_CELL = '''\
from eigencheck.notebook import show_problems

PROBLEMS = r"""
{lines}
"""
show_problems(PROBLEMS)'''


def issued_key(assignment: Assignment) -> tuple[ProblemKey, list[str]]:
    """Update the problem key from the roster. Return the key and the versions to hand out."""
    if not scored_problems(assignment):
        return ProblemKey(name=""), []
    return issue_versions(assignment, _roster_ids(assignment) if assignment.roster else None)


def problem_files(assignment: Assignment) -> dict[str, bytes]:
    """Return the problem files by path. Ungraded problems have only practice versions."""
    key, names = issued_key(assignment)
    handed_out = set(names)
    students = {hashed_id(key.name, id): v for id, v in key.students.items() if v in handed_out}
    practice, files = _practice_count(assignment), {}
    for module in assignment.modules if names or practice else []:
        problems = offered_problems(assignment, module)
        parts = [_handed_out(assignment, problem, key, names) for problem in problems]
        if parts:
            [short] = assignment.curriculum.short_names([module])
            bank = Bank(module, short, parts, practice, key.name, dict(sorted(students.items())))
            files[bank_path(module)] = bank.to_bytes()
    return files


def notebook_texts(assignment: Assignment, module: str) -> tuple[str, str] | None:
    """Return the introduction to a module's scored problems, and the code cell for the answers.

    The cell contains the problem key's name, so call `issued_key` first when writing a handout.
    This function does not create the key, because grading calls it too.
    """
    if not (problems := [each for each in scored_problems(assignment) if each.module == module]):
        return None
    curriculum, key = assignment.curriculum, stored_key(assignment) or ProblemKey(name="")
    [short] = curriculum.short_names([module])
    lines = [
        "Your id: ",
        f"Version: {VersionLine(short, ROSTER if assignment.roster else POOL, key.name)}",
    ]
    for problem in problems:
        labels = blank_labels(problem_label(curriculum, problem), len(problem.blanks))
        lines += ["", *(f"Answer {label}: " for label in labels)]
    points = sum(map(assignment.points_of, problems))
    introduction = _INTRODUCTION.format(heading=HEADING, points=points, how=HOW_TO_ANSWER)
    practice = _PRACTICE if _practice_count(assignment) else ""
    return introduction + practice, _CELL.format(lines="\n".join(lines))


def check_source(problem: Problem) -> str:
    """Return the source of the nbgrader cell that holds a problem's points."""
    return f'from eigencheck.notebook import check\n\ncheck("{problem.id}")'


def advice_on_problems(assignment: Assignment) -> list[str]:
    """Return what to tell the instructor about the problems, once a handout is written."""
    if not scored_problems(assignment):
        return []
    advice = [f"Keep {key_path(assignment)} safe and private: it is needed to mark the problems."]
    if not assignment.roster:
        advice.append(
            "There is no roster, so tell students which id to type. It must be the id that "
            "identifies their submission in grading. Any other id opens a review item."
        )
    return advice


def _practice_count(assignment: Assignment) -> int:
    return 0 if assignment.is_exam else PRACTICE_VERSIONS


def _roster_ids(assignment: Assignment) -> list[list[str]]:
    """Return each student's ids. A value that students share, such as a section, is left out."""
    if not (roster := read_roster(assignment.roster)):
        raise UsageError(f"the roster {assignment.roster} lists no student; add them, or remove it")
    uses = Counter(id for entry in roster for id in set(map(plain_id, [entry.student, *entry.ids])))
    return [[e.student, *(id for id in e.ids if uses[plain_id(id)] == 1)] for e in roster]


def _handed_out(
    assignment: Assignment, problem: Problem, key: ProblemKey, names: list[str]
) -> HandedOutProblem:
    with blaming(assignment.curriculum, problem):
        public = practice_versions(problem)[: _practice_count(assignment)]
        practice = {practice_version(number): each for number, each in enumerate(public, 1)}
        versions = practice | {
            name: Version(problem, key.given[problem.id][name]) for name in names
        }
        return HandedOutProblem(
            problem.id,
            problem_label(assignment.curriculum, problem),
            problem.title,
            assignment.points_of(problem),
            [blank.to_data() for blank in problem.blanks.values()],
            texts={name: version.text for name, version in versions.items()},
            tables={name: version.table for name, version in versions.items() if version.table},
            answers={name: list(map(asdict, v.expected.values())) for name, v in practice.items()},
            messages=dict(problem.mistakes) if practice else {},
        )
