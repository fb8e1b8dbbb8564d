"""Check that each problem version has one clear answer, and that no handout reveals it."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from eigencheck.problems.bank import Bank, bank_path
from eigencheck.problems.declaration import Problem
from eigencheck.problems.sheet import PRACTICE
from eigenlings.audit.finding import Finding
from eigenlings.content.assignment import Assignment
from eigenlings.content.problem_key import ProblemKey, stored_key
from eigenlings.content.problem_versions import Version, blaming, drawn_versions, practice_versions
from eigenlings.content.problems import declared_problems, scored_problems
from eigenlings.content.settings import FILE_NAME
from eigenlings.handout.problem_banks import problem_files
from eigenlings.judge.problem_answers import is_all_right

_STUDENTS = 5


def check(assignment: Assignment, count: int) -> Finding:
    """Check `count` versions of each problem, including unclear ones that a handout would skip."""
    curriculum, found = assignment.curriculum, []
    problems = [p for module in assignment.modules for p in declared_problems(curriculum, module)]
    for problem in problems:
        with blaming(curriculum, problem):
            versions = [*practice_versions(problem), *_sample(problem, count)]
            flaws = dict.fromkeys(_flaws(problem, versions))
        found += [f"{problem.id}: {flaw}" for flaw in flaws]
    subject = f"each problem has one clear answer ({len(problems)} problems, {count} versions each)"
    return Finding(subject, found)


def check_leaks(assignment: Assignment) -> Finding:
    with tempfile.TemporaryDirectory() as folder:
        roster = Path(folder, "roster.csv")
        roster.write_text("student\n" + "".join(f"s{n}\n" for n in range(_STUDENTS)), "utf-8")
        scored = replace(
            assignment, problems=True, roster=roster, settings_file=Path(folder, FILE_NAME)
        )
        files = problem_files(scored)
        key = stored_key(scored)
        found = list(leaks_in(scored, key, files)) if key else []
    return Finding("no handout holds a scored answer to a problem", found)


def leaks_in(assignment: Assignment, key: ProblemKey, files: Mapping[str, bytes]) -> Iterator[str]:
    """Yield a message for each scored version of a problem whose answers the handout reveals.

    It reveals them if `files` contains them, or if a practice version is identical. A version
    that differs between the handout and the key is reported too.
    """
    for problem in scored_problems(assignment):
        bank = Bank.from_bytes(files[bank_path(problem.module)])
        [held] = [each for each in bank.problems if each.id == problem.id]
        public = {(held.texts[name], held.tables.get(name)) for name in held.answers}
        for name in [name for name in held.texts if not name.startswith(PRACTICE)]:
            version = Version(problem, key.given[problem.id][name])
            if name in held.answers or version.as_seen in public:
                yield f"{problem.id}: the handout holds the answers to version {name}"
            if (held.texts[name], held.tables.get(name)) != version.as_seen:
                yield f"{problem.id}: version {name} differs between the handout and the key"


def _sample(problem: Problem, count: int) -> list[Version]:
    # Call `drawn_versions` again for each version, because one call allows a limited number of
    # draws.
    return [next(drawn_versions(problem, np.random.default_rng(seed))) for seed in range(count)]


def _flaws(problem: Problem, versions: list[Version]) -> Iterator[str]:
    made = set()
    for version in versions:
        yield from version.flaws()
        made |= {name for expected in version.expected.values() for name in expected.wrong}
        if trouble := _fails_as_typed(version):
            yield trouble
    for name in problem.mistakes.keys() - made:
        yield f"the mistake {name} is made in no version"
    for name, blank in problem.blanks.items():
        answers = Counter(blank.show(version.expected[name].right) for version in versions)
        if len(answers) == 1:
            yield f"the answer to {name} is {next(iter(answers))} in every version"
        for given in versions[0].shown:
            if all(each.given[given] == each.expected[name].right for each in versions):
                yield f"the text shows {given}, which is the answer to {name}"


def _fails_as_typed(version: Version) -> str | None:
    blanks = version.problem.blanks
    typed = {name: blanks[name].show(each.right) for name, each in version.expected.items()}
    if not is_all_right(version, {name: blanks[name].read(text) for name, text in typed.items()}):
        return f"the right answers {list(typed.values())} are not accepted when they are typed"
    return None
