"""Grade a small generated class of right, wrong and unfinished answers."""

import contextlib
import random
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from eigenlings.content import generated, skeletons
from eigenlings.content.assignment import Assignment
from eigenlings.errors import UsageError
from eigenlings.grading.grade_class import grade_class
from eigenlings.grading.output_folder import has_marks, open_ledger
from eigenlings.judge import for_own_code
from eigenlings.ledger import FILE_NAME as LEDGER
from eigenlings.ledger.output_files import OutputFiles

_MARKER = ".demo"


def demo(out: Path, assignment: Assignment, students: int) -> Iterator[str]:
    if (out / "results").exists() and not (out / _MARKER).exists():
        raise UsageError(f"{out} holds a real class's results; choose another --out")
    out.mkdir(parents=True, exist_ok=True)
    if (out / _MARKER).exists():
        _clear_the_last_demo(out)
    (out / _MARKER).touch()
    assignment = for_own_code(replace(assignment, chosen_modules=assignment.modules))
    with tempfile.TemporaryDirectory() as folder:
        for number in range(1, students + 1):
            student = Path(folder, f"s{number:03}")
            generated.write_student(student, _answers(number, assignment))
            if number == 4:
                (student / "answers.pdf").write_bytes(b"%PDF-1.7")
        yield f"Generated {students} submissions."
        yield from grade_class(Path(folder), out, assignment)


def _clear_the_last_demo(out: Path) -> None:
    """Remove the previous demo's ledger and outputs, so that its class is not kept."""
    if has_marks(out):
        with contextlib.closing(open_ledger(out)) as ledger:
            OutputFiles(out, ledger.outputs).remove_the_rest()
        (out / LEDGER).unlink()


def _answers(number: int, assignment: Assignment) -> dict[str, str]:
    curriculum, modules = assignment.curriculum, assignment.modules
    rng = random.Random(number)
    match number:
        case 1:
            return generated.generated_student(curriculum, modules, 0, rng)
        case 3:
            return {module: skeletons.skeleton(curriculum, module) for module in modules}
        case 4:
            return {}
    return generated.generated_student(curriculum, modules, rng.uniform(0.05, 0.6), rng)
