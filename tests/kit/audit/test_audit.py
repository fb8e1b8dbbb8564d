"""The audit passes on the kit, and each of its steps can fail."""

import shutil

import pytest
from support.answer_texts import EX1, EX2, eigenlings
from support.the_kit import ROOT, assignment, curriculum

from eigenlings.audit import leaks, mutants, sweep, task_declarations
from eigenlings.content import skeletons
from eigenlings.content.assignment import Assignment
from eigenlings.content.curriculum import Curriculum, mistakes_path


@pytest.mark.slow
def test_the_kit_is_sound():
    done = eigenlings("audit", "--seeds", 1)
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"{len(curriculum.tasks_in(curriculum.modules))} tasks" in done.stdout


def test_an_untrue_worked_example_is_found(tmp_path):
    (tmp_path / "curriculum.toml").write_text('title = "Mine"\nfrom_kit = ["ex2"]')
    (tmp_path / "solutions").mkdir()
    text = curriculum.solution_text(EX2).replace("es > 1", "es > 100")
    (tmp_path / "solutions" / f"{EX2}.py").write_text(text)
    (problem,) = task_declarations.check(Assignment(Curriculum(tmp_path))).problems
    assert "kaiser_count" in problem and "worked example" in problem


def test_a_stale_skeleton_is_found(tmp_path):
    (tmp_path / "curriculum.toml").write_text('title = "Mine"\nfrom_kit = ["ex1", "ex2"]')
    (shutil.copytree(ROOT / "exercises", tmp_path / "exercises") / f"{EX1}.py").write_text("")
    (problem,) = task_declarations.check_skeletons(Assignment(Curriculum(tmp_path))).problems
    assert EX1 in problem


@pytest.mark.parametrize("module", curriculum.modules)
def test_a_leak_is_found(module):
    assert (
        leaks.leaks_in(curriculum, {"skeleton.py": skeletons.skeleton(curriculum, module).encode()})
        == []
    )
    assert leaks.leaks_in(curriculum, {"notes.md": curriculum.solution_text(module).encode()})
    if mistakes := curriculum.find(mistakes_path(module)):
        assert leaks.leaks_in(curriculum, {"notes.md": mistakes.read_bytes()})


@pytest.mark.parametrize(
    ("mistake", "marks", "says"),
    [
        (None, {None: (1, None), 0: (0.5, None)}, "loses points on seed 0"),
        ("slip", {None: (1, None), 0: (0, "slip")}, "gets full marks on the public cases"),
        ("slip", {None: (0, "slip"), 3: (0, "other")}, "is diagnosed as other"),
        ("slip", {None: (0, "slip"), 3: (0.5, "slip")}, "gets different marks on seed 3"),
    ],
)
def test_unfair_or_lucky_marks_are_found(mistake, marks, says):
    awarded = {seed: sweep.Awarded(*mark, explained=True) for seed, mark in marks.items()}
    assert says in sweep._problem(mistake, awarded)


@pytest.mark.slow
def test_a_surviving_mutant_is_found(monkeypatch):
    text = curriculum.solution_text(EX2)
    caught = mutants.Mutant(EX2, "kaiser_count", ">= 1", text.replace("es > 1", "es >= 1"))
    unchanged = mutants.Mutant(EX2, "kaiser_count", "no change", text)
    assert caught.text in [mutant.text for mutant in mutants._mutants(curriculum, EX2)]
    monkeypatch.setattr(mutants, "_mutants", lambda curriculum, module: [caught, unchanged])
    (problem,) = mutants.check(assignment(modules=[EX2])).problems
    assert "no change" in problem
