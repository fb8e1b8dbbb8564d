"""The settings skip, hints and self_check change what every format of handout holds and does."""

import ast
import base64
import gzip
import io
import json
import re
import subprocess
import sys
import zipfile

import pytest
from support.the_kit import assignment, curriculum, solution_text

from eigencheck.selfcheck.recording import Recording
from eigencheck.tasks.task import PUBLIC, declared_tasks
from eigenlings.content import generated, scaffold
from eigenlings.content.assignment import Assignment
from eigenlings.content.curriculum import Curriculum
from eigenlings.errors import UsageError
from eigenlings.handout import handout_files, write_files, write_handout
from eigenlings.handout.declarations import declaration_files
from eigenlings.intake.submission import Submission
from eigenlings.judge import Judge
from eigenlings.judge.digest import course_digest
from eigenlings.marks.scheme import marking_scheme

pytestmark = pytest.mark.slow

EX1, EX2, EX3 = curriculum.modules[:3]
KAISER, RATIO = f"{EX2}.kaiser_count", f"{EX2}.explained_variance_ratio"
EXAM = assignment(list(filter(curriculum.case_tasks, curriculum.modules)), self_check="examples")


def python(folder, *arguments):
    done = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)
    return " ".join((done.stdout + done.stderr).split())


def solve(folder, module, text=None):
    """Put the solution in place of the skeleton's functions."""
    file = folder / f"exercises/{module}.py"
    footer = "if __name__" + file.read_text().partition("if __name__")[2]
    file.write_text(f"{text or solution_text(module)}\n\n{footer}")


def without(module, function):
    tree = ast.parse(solution_text(module))
    tree.body = [node for node in tree.body if getattr(node, "name", "") != function]
    return ast.unparse(tree)


def everything_in(folder):
    """Every file's text by name, those that a Colab notebook packs too."""
    files = {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}
    if "eigenlings.ipynb" in files:
        set_up = "".join(json.loads(files["eigenlings.ipynb"])["cells"][1]["source"])
        packed = "".join(re.search(r"UEsDB[A-Za-z0-9+/=\n]+", set_up)[0].split())
        with zipfile.ZipFile(io.BytesIO(base64.b64decode(packed))) as zipped:
            files |= {name: zipped.read(name) for name in zipped.namelist()}
    return {
        name: (gzip.decompress(data) if name.endswith(".gz") else data).decode(errors="replace")
        for name, data in files.items()
    }


@pytest.mark.parametrize("format", ["module", "notebook", "colab"])
def test_a_skipped_task_and_the_hints_leave_the_handout(tmp_path, format):
    write_handout(tmp_path, assignment([EX2], skip=frozenset([KAISER]), hints=False), format)
    files = everything_in(tmp_path)
    seen = "".join(t for name, t in files.items() if re.search(r"README|ipynb$|^exercises", name))
    assert "kaiser_count" not in seen and "components_for_variance" in seen
    assert not re.search(r"\bhint\(|learn\.py hint|Stuck", seen)
    assert "worth 9 points" in seen
    assert not [name for name in files if "kaiser" in name]
    for task in curriculum.tasks_of(EX2):
        assert not [hint for hint in task.hints if hint in "".join(files.values())]


def test_nothing_waits_for_a_skipped_task(tmp_path):
    write_handout(tmp_path, assignment([EX2], skip=frozenset([KAISER]), hints=False))
    assert "no hints" in python(tmp_path, "learn.py", "hint")
    solve(tmp_path, EX2, without(EX2, "kaiser_count"))
    assert "In all: 9 of 9 points" in python(tmp_path, "learn.py")
    shown = python(tmp_path, f"exercises/{EX2}.py")
    assert "4 of 4 functions" in shown and "==" in shown
    assert "waits" not in shown and "kaiser" not in shown.lower()


@pytest.mark.parametrize("left", ["written", "a stub", "absent"])
def test_a_task_that_calls_a_skipped_one_keeps_its_points(tmp_path, left):
    settings = assignment([EX2], skip=frozenset([RATIO]))
    text = {
        "written": solution_text(EX2),
        "a stub": generated.module_text(curriculum, EX2, {"explained_variance_ratio": None}),
        "absent": without(EX2, "explained_variance_ratio"),
    }[left]
    assert "explained_variance_ratio(" in without(EX2, "explained_variance_ratio")
    with Judge(settings, seed=1) as judge:
        result = judge.grade(Submission("s", generated.as_sources({EX2: text})))
    assert {task.id: task.points for task in result.tasks} == marking_scheme(settings)
    assert RATIO not in marking_scheme(settings)
    write_handout(tmp_path, settings)
    solve(tmp_path, EX2, text)
    told = "In all: 8 of 8" if left == "written" else "is not part of this assignment"
    assert told in python(tmp_path, "learn.py")


def test_a_docstring_that_is_defined_by_a_skipped_one_stays_complete():
    files = handout_files(
        assignment([EX3], skip=frozenset([f"{EX3}.pca_eig"]), self_check="examples")
    )
    skeleton = ast.parse(files[f"exercises/{EX3}.py"])
    assert "pca_eig" not in [getattr(node, "name", "") for node in skeleton.body]
    assert curriculum.solution(EX3).pca_eig.__doc__.split("\n")[0] in ast.get_docstring(skeleton)


def test_skip_and_problems_make_an_earlier_result_stale():
    changes = [{}, {"skip": frozenset([KAISER])}, {"problems": True}]
    assert len({course_digest(assignment([EX2], **each), 1) for each in changes}) == 3


@pytest.fixture(scope="module")
def exam(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exam")
    write_handout(folder, EXAM)
    return folder


def test_an_exam_holds_no_hints_diagnoses_or_recorded_outputs(exam):
    files = everything_in(exam)
    checks = "".join(text for name, text in files.items() if name.startswith(PUBLIC))
    assert not [name for name in files if name.endswith(".json.gz") or "playground" in name]
    assert "def divergence" not in checks
    for task in EXAM.tasks:
        mistakes = curriculum.hidden_half(task.module).mistakes[task.function].values()
        rules = [rule.__doc__ for rule in task.properties]
        withheld = [*task.hints, *rules, *(each.message for each in mistakes)]
        assert not [text for text in withheld if text[:50] in checks]
        examples = (exam / PUBLIC / f"recorded/{task.id}.examples.gz").read_bytes()
        recording = Recording.from_bytes(examples)
        assert 1 <= len(recording.cases) <= curriculum.reference(task).__doc__.count(">>>")
        assert not recording.mistakes.forms
    for module in EXAM.modules:
        for task in declared_tasks(exam / PUBLIC, module):
            assert not (task.hints or task.symptoms or task.properties or task.edges or task.inputs)


def test_an_exam_accepts_right_answers_and_names_no_mistake(exam):
    assert "not started" in python(exam, "learn.py")
    for module in EXAM.modules:
        solve(exam, module)
    shown = python(exam, "learn.py")
    assert "Every function passes its example" in shown and "points" not in shown
    flipped = solution_text(EX1) + "\nown = eigenvectors_2x2\neigenvectors_2x2 = lambda S: -own(S)"
    solve(exam, EX1, flipped + "\ndef trace_and_determinant(S):\n    return 7, 6")
    solve(exam, EX2, solution_text(EX2) + "\ndef explained_variance_ratio(e):\n    return e / 100")
    shown = python(exam, "-m", "pytest", "-k", "ex1_ or variance_ratio")
    assert "1 failed, 3 passed" in shown and "It fails the docstring's example. Input:" in shown
    assert "no mark is predicted" in shown


def test_turning_a_handout_into_an_exam_removes_its_recordings(tmp_path):
    write_handout(tmp_path, assignment([EX1]))
    write_handout(tmp_path, assignment([EX1], self_check="examples"))
    assert not list(tmp_path.rglob("*.json.gz"))


def test_without_hints_the_checks_are_all_still_there(tmp_path):
    write_files(tmp_path, declaration_files(assignment(curriculum.modules, hints=False)))

    def parts(task):
        return task.id, list(task.edges), list(task.symptoms), len(task.properties), task.needs

    for module in curriculum.modules:
        tasks = declared_tasks(tmp_path / PUBLIC, module)
        assert list(map(parts, tasks)) == list(map(parts, curriculum.declared_tasks(module)))
        assert not [task for task in tasks if task.hints]


def test_hints_that_cannot_be_removed_are_refused(tmp_path):
    scaffold.add_module(tmp_path, "dna1_counts")
    checks = tmp_path / PUBLIC / "test_dna1_counts.py"
    checks.write_text(
        "from eigencheck.authoring import Task\n"
        "task = Task(id='dna1_counts.f', points=1, inputs=None, **{'hints': ['Add them up.']})"
    )
    with pytest.raises(UsageError, match=r"cannot remove the hints of dna1_counts\.f"):
        declaration_files(Assignment(Curriculum(tmp_path), hints=False))
