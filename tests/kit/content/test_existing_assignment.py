"""An existing solution and its pytest files become a module, with no edit to either."""

import ast
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from support.manual import follow, rows
from support.pytest_modules import MODULE, curriculum_with, grader
from support.the_kit import curriculum as kit

from eigenlings import cli
from eigenlings.audit import leaks, task_declarations
from eigenlings.content import skeletons
from eigenlings.content.assignment import Assignment
from eigenlings.content.curriculum import Curriculum
from eigenlings.handout import handout_files, write_files

SAMPLE = Path(__file__).parents[1] / "support/existing_assignment"
SOLUTION, TESTS = ((SAMPLE / f"{name}.py.txt").read_text() for name in ("stats", "test_stats"))
EX2, EX13 = "ex2_explained_variance", "ex13_estimator"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def new(folder, module, solution, *tests):
    paths = [str(folder / name) for name in tests]
    command = ["new", str(folder / "course"), module, "--from", str(folder / solution)]
    return cli.run([*command, "--tests", *paths])


def learn(folder, *words):
    done = subprocess.run([sys.executable, *words], cwd=folder, capture_output=True, text=True)
    return " ".join((done.stdout + done.stderr).split())


@pytest.mark.slow
def test_the_manuals_three_commands_lead_to_marks(tmp_path):
    wrong = SOLUTION.replace("(self.count - 1)", "self.count")
    uploads = {"submissions/right/stats.py": SOLUTION, "submissions/wrong/stats (1).py": wrong}
    write(tmp_path, {"stats.py": SOLUTION, "test_stats.py": TESTS, **uploads})
    assert "10 hidden tests worth 11" in follow("docs/your-own-tests.md", tmp_path)
    marks = {row["student"]: row["points"] for row in rows(tmp_path / "marks/grades.csv")}
    assert marks == {"right": "11", "wrong": "8"}
    assert (tmp_path / "course/tests/hidden/stats/test_stats.py").read_text() == TESTS
    page = (tmp_path / "marks/feedback/wrong.html").read_text()
    assert "test_deviation" in page and "2.138" not in page
    handout = tmp_path / "handout"
    assert "hint" not in (handout / "README.md").read_text().lower() + learn(handout, "learn.py")
    (handout / "exercises/stats.py").write_text(SOLUTION.replace("// 2", "//"))
    assert "stats xxxx?????? 0 of 11 points, maybe more in grading" in learn(handout, "learn.py")


SHAPES = '''\
from __future__ import annotations
import functools
from dataclasses import dataclass

SIZE = 3
_TABLE = {"secret": 1}
ANSWER = 6 * 7
UNITS = ("m", "s")  # given

class Oops(ValueError):
    pass

def _memo(function): return function

@_memo
@functools.cache
def one_line(x, size=SIZE): return "secret"

async def undocumented(
    x,  # a remark
):
    # secret remark
    return "secret"

@dataclass
class Box:
    """Holds."""
    width: int = 1
    def area(self):
        "Width squared."
        return "secret"
    def _tested(self): return "secret"
    def _helper(self): return "secret"
    def name(self):  # given
        return "box"
    def later(self):
        raise NotImplementedError

print(one_line("secret"))
'''


def test_a_skeleton_keeps_the_interface_and_nothing_else(tmp_path):
    tests = "from work import *\ndef test_it():\n    assert Box()._tested() and ANSWER"
    curriculum = curriculum_with(tmp_path, SHAPES, tests)
    text = skeletons.skeleton(curriculum, MODULE)
    assert "secret" not in text and "_helper" not in text and '"""None' not in text
    exec(text, scope := {"__name__": __name__, "__package__": "exercises"})
    assert (scope["SIZE"], scope["ANSWER"], scope["UNITS"]) == (3, None, ("m", "s"))
    assert scope["Box"](2).name() == "box" and scope["Box"].area.__doc__ == "Width squared."
    with pytest.raises(NotImplementedError, match=r"Box\._tested"):
        scope["Box"]()._tested()
    assert curriculum.outline() == {MODULE: ["one_line", "undocumented", "Box"]}


@pytest.mark.slow
def test_tests_keep_their_helpers_data_and_name_for_the_solution(tmp_path):
    files = {
        "src/solution.py": "import sympy\ndef add(a, b):\n    return a + b\n",
        "checks/tests.py": "from src.solution import add\nfrom helper import TWO\n"
        "def test_add(one):\n    assert add(one, one) == TWO == int(open('data/two.txt').read())\n",
        "checks/conftest.py": "import pytest\none = pytest.fixture(lambda: 1, name='one')\n",
        "checks/helper.py": "TWO = 2",
        "checks/data/two.txt": "2",
        "checks/unrelated.txt": "",
    }
    write(tmp_path, files)
    assert new(tmp_path, MODULE, "src/solution.py", "checks/tests.py") == 0
    curriculum = Curriculum(tmp_path / "course")
    assert "sympy" in curriculum.libraries
    assert not curriculum.find(f"tests/hidden/{MODULE}/unrelated.txt")
    with grader(curriculum) as grade:
        assert grade("add = lambda a, b: a + b")["test_add"].points == 1


@pytest.mark.parametrize(
    ("files", "says"),
    [
        ({"test_stats.py": "import stats"}, "there is no test in"),
        ({"test_stats.py": "import other\ndef test_it(): ..."}, "no test imports stats"),
        ({"test_stats.py": "def test_it(:"}, "line 1: SyntaxError"),
        ({"test_stats.py": TESTS.replace("points(2)", "points(N)")}, "must be literal values"),
        ({"test_stats.py": TESTS.replace("points(2)", "points(-1)")}, "each take one number"),
        ({"stats.py": "import mine\n" + SOLUTION, "mine.py": ""}, "imports mine.py"),
        ({"stats.py": "print(1)"}, "defines nothing"),
    ],
)
def test_what_cannot_become_a_module_is_refused_and_nothing_is_written(
    tmp_path, capsys, files, says
):
    write(tmp_path, {"stats.py": SOLUTION, "test_stats.py": TESTS} | files)
    assert new(tmp_path, "stats", "stats.py", "test_stats.py") == 2
    assert says in capsys.readouterr().err and not (tmp_path / "course").exists()


def test_tests_that_share_a_name_get_their_class_or_file_in_front(tmp_path):
    twice = "import work\nclass TestA:\n    def test_x(self): ...\nclass TestB(TestA): ...\n"
    hidden, public = twice + "def test_y(): ...", "import work\ndef test_y(): ..."
    tasks = curriculum_with(tmp_path, "def f(): ...", hidden, public).tasks_of(MODULE)
    names = ["test_public_test_y", "TestA_test_x", "TestB_test_x", "test_hidden_test_y"]
    assert [task.function for task in tasks] == names


def test_an_author_gets_advice_where_the_kit_would_fail(tmp_path):
    curriculum = curriculum_with(tmp_path, SOLUTION, TESTS.replace("from stats", "from work"))
    finding = task_declarations.check(Assignment(curriculum))
    assert not finding.problems and len(finding.advice) == 6
    curriculum.is_the_kits = True
    assert task_declarations.check(Assignment(curriculum)).problems == finding.advice


@pytest.mark.slow
def test_tests_can_be_added_to_one_of_the_kits_modules(tmp_path):
    added = f"\nimport {EX2} as ex2\ndef test_%s():\n    assert ex2.kaiser_count(np.ones(2)) == 0\n"
    checks = f"tests/public/test_{EX2}.py"
    files = {
        "curriculum.toml": 'title = "Mine"\nfrom_kit = ["ex2"]',
        checks: kit.text(checks) + added % "public",
        f"tests/hidden/{EX2}/test_more.py": "import numpy as np" + added % "hidden",
    }
    write(tmp_path, files)
    curriculum = Curriculum(tmp_path)
    assert skeletons.skeleton(curriculum, EX2) == skeletons.skeleton(kit, EX2)
    with grader(curriculum, module=EX2) as grade:
        results = grade(kit.solution_text(EX2).replace("es > 1", "es >= 1"))
    lost = [name for name, task in results.items() if task.status != "passed"]
    assert lost == ["kaiser_count", "test_public", "test_hidden"]


@pytest.mark.slow
@pytest.mark.parametrize("format", ["module", "notebook"])
def test_a_handout_holds_no_hidden_test_and_an_exam_no_test_at_all(format):
    usual = Assignment(kit, ["ex12_testing", EX13])
    files = handout_files(usual, format)
    assert leaks.leaks_in(kit, files) == []
    assert not [name for name, data in files.items() if b"-2 * scores" in data]
    exam = handout_files(replace(usual, self_check="examples"), format)
    for word in (b"def test_whitening", b"known_tables", b"library_pca", b"Divide by a standard"):
        assert any(word in data for data in files.values())
        assert [name for name, data in exam.items() if word in data] == []
    no_hints = handout_files(replace(usual, hints=False), format)
    ast.parse(no_hints[f"tests/public/test_{EX13}.py"])
    assert not [name for name, data in no_hints.items() if b"Divide by a standard" in data]


@pytest.mark.slow
def test_the_self_check_of_a_notebook_runs_public_tests_and_practice_implementations(tmp_path):
    write_files(tmp_path, handout_files(Assignment(kit, ["ex12_testing", EX13]), "notebook"))
    answers = {
        "ex12_testing": kit.solution_text("ex12_testing").partition("def check_pca")[0],
        EX13: kit.solution_text(EX13).replace("return self\n", "return\n", 1),
    }
    for module, text in answers.items():
        notebook = json.loads((path := tmp_path / f"{module}.ipynb").read_text())
        cell = next(cell for cell in notebook["cells"] if cell["id"].startswith("answer"))
        cell["source"] = text
        path.write_text(json.dumps(notebook))
    shown = learn(tmp_path, "-m", "pytest")
    assert "right: check_covariance" in shown and "Grading tries other right" in shown
    assert "assert model.fit(known.X) is model E assert None is <ex13_estimator.PCA" in shown
    assert "Predicted mark: at least 8.5 of 25 points" in shown
