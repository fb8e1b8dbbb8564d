"""Put generated programs through a handout's learn.py and through the sandbox, and compare.

For a long run: PYTHONPATH=tests/kit python -m support.predictions START STOP [STEP]
"""

import itertools
import random
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from support.student_desk import Student
from support.the_kit import assignment, curriculum
from support.untidy_notebooks import untidy_notebook

from eigenlings.audit.programs import whole_program
from eigenlings.intake import read_folder
from eigenlings.judge import Judge

# The costly modules are in the minority. Program n has the nth of these, over and over.
HANDOUTS = [
    *("ex3,ex4", "ex1", "ex2,ex5", "ex3", "ex2", "ex7", "ex3,ex4", "ex4", "ex2,ex3,ex4"),
    *("ex5", "ex1,ex2", "ex8", "ex3", "ex2,ex5", "ex3,ex6"),
]


@dataclass
class Comparison:
    label: str
    predicted: float
    at_least: bool
    mark: float | None
    problems: list[str]


def compare(numbers):
    """Odd programs are untidy notebooks."""
    for names, group in itertools.groupby(sorted(numbers, key=_handout), _handout):
        modules, members = curriculum.select(names.split(",")), list(group)
        with Judge(assignment(modules), seed=members[0]) as judge, TemporaryDirectory() as place:
            students = {}
            for number in members:
                format = ["module", "notebook"][number % 2]
                if format not in students:
                    (Path(place) / format).mkdir()
                    students[format] = Student(Path(place) / format, modules, format)
                yield _compare(number, students[format], format, judge)


def _handout(number):
    return HANDOUTS[number % len(HANDOUTS)]


def _predicted(start, screen):
    """Return "at least " if the points on a line of the table may rise, and those points."""
    line, points = re.search(rf"(?m)^({start} .*?([\d.]+) of.*)", screen).groups()
    return "at least " if "at least" in line or "maybe more" in line else "", points


def _compare(number, student, format, judge):
    rng, modules = random.Random(number), judge.assignment.modules
    program = whole_program(curriculum, modules, rng)
    for module, text in program.texts.items():
        if format == "notebook":
            student.save(untidy_notebook(text, rng), f"{module}.ipynb")
        else:
            student.save(text, f"exercises/{module}.py")
    _, screen = student.run("learn.py")
    floor, total = _predicted("In all:", screen)
    result = judge.grade(read_folder(student.root, "s", judge.assignment))
    problems = [*program.misplaced_losses(result), *filter(None, [result.reason])]
    for module in modules:
        at_least, points = _predicted(module, screen)
        mark = round(sum(t.points for t in result.tasks if t.id.startswith(f"{module}.")), 2)
        if mark < float(points) or (mark > float(points) and not at_least):
            problems.append(f"{module}: {at_least or ''}{points} predicted, and {mark} given")
    label = f"program {number} ({format}, {', '.join(curriculum.short_names(modules))})"
    return Comparison(label, float(total), bool(floor), result.points, problems)


if __name__ == "__main__":
    for each in compare(range(*map(int, sys.argv[1:]))):
        predicted = f"{'at least ' * each.at_least}{each.predicted:g}"
        verdict = "FAIL" if each.problems else "ok  "
        print(f"{verdict} {each.label}: predicted {predicted}, mark {each.mark}", flush=True)
        for problem in each.problems:
            print(f"     {problem}", flush=True)
