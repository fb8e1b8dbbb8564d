"""`eigenlings course`, and the notebook format in a course that the instructor already has."""

import functools
import os
import shutil
import stat
import tempfile
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader.api import Gradebook
from support import nbgrader_courses as courses
from support.answer_texts import EX1, EX2
from support.folders import contents
from support.nbgrader_courses import NOTEBOOK, SOLVED, edit, exported, nbgrader
from support.pytest_modules import curriculum_with
from support.the_kit import curriculum

import eigenlings.course
from eigenlings import cli
from eigenlings.audit.leaks import leaks_in
from eigenlings.content import skeletons
from eigenlings.content.curriculum import Curriculum
from eigenlings.content.scaffold import add_module
from eigenlings.content.settings import read_settings
from eigenlings.course import hub
from eigenlings.course.term_marks import marks_of_course
from eigenlings.errors import KitError, UsageError
from eigenlings.reports.totals_sheet import totals_sheet

# With the one curriculum, a handout's recordings are made once.
set_up_course = functools.partial(eigenlings.course.set_up_course, curriculum=curriculum)
OWN_CONFIGURATION = """\
c.CourseDirectory.course_id = "stats"
c.CourseDirectory.directory_structure = "{nbgrader_step}/{assignment_id}/{student_id}"
c.CourseDirectory.source_directory = "masters"
c.CourseDirectory.submitted_directory = "in"
c.ClearSolutions.begin_solution_delimeter = "DEBUT"
c.ClearSolutions.end_solution_delimeter = "FIN DE LA SOLUTION"
c.Autograde.autograde_preprocessors = [
    "nbgrader.preprocessors.Execute", "own.Stamp", "nbgrader.preprocessors.SaveAutoGrades"
]
c.ExportApp.plugin_class = "own.Exporter"  # and no line break"""
OWN_CODE = """\
from nbgrader.preprocessors import NbGraderPreprocessor
from nbgrader.plugins import ExportPlugin

class Stamp(NbGraderPreprocessor):
    def preprocess(self, nb, resources):
        nb.metadata["stamped"] = True
        return nb, resources

class Exporter(ExportPlugin):
    def export(self, gradebook):
        print("own exporter:", gradebook.find_submission("ps1", "s001").score)
"""


@pytest.fixture(autouse=True)
def no_site_configuration(monkeypatch, tmp_path):
    for name, value in courses.environment(tmp_path / "site").items():
        monkeypatch.setenv(name, value)


def names_in(path):
    return [cell.id for cell in nbformat.read(path, 4).cells]


@pytest.mark.slow
def test_notebooks_are_graded_beside_the_instructors_own_assignment(tmp_path):
    course = tmp_path / "stats"
    (course / "masters" / "ps1").mkdir(parents=True)
    (course / "nbgrader_config.py").write_text(OWN_CONFIGURATION)
    (course / "own.py").write_text(OWN_CODE)
    role = {"grade": True, "solution": False, "locked": True, "points": 5, "schema_version": 3}
    test = new_code_cell("assert True", metadata={"nbgrader": role | {"grade_id": "test"}})
    nbformat.write(new_notebook(cells=[test]), course / "masters" / "ps1" / "p.ipynb")
    set_up_course(course, [EX1, EX2], "notebook", written=True)
    assert (course / "nbgrader_config.py").read_text().startswith(OWN_CONFIGURATION + "\n")
    nbgrader(course, "generate_assignment", "*")

    release = course / "release" / "eigenlings"
    assert leaks_in(curriculum, contents(release)) == []
    cells = {cell.id: cell.source for cell in nbformat.read(release / f"{EX1}.ipynb", 4).cells}
    head = skeletons.stub(curriculum, curriculum.tasks_of(EX1)[0]).partition("    raise")[0]
    assert cells[f"code-{EX1}-trace_and_determinant"].startswith(head + "    # YOUR CODE HERE")
    shutil.copytree(course / "release" / "ps1", course / "in" / "ps1" / "s001")
    for student in ("untouched", "s001", "stripped", "half"):
        folder = shutil.copytree(release, course / "in" / "eigenlings" / student)
        for module in {"untouched": [], "half": [EX1]}.get(student, SOLVED):
            last = curriculum.tasks_of(module)[-1].function
            courses.write_in(folder / f"{module}.ipynb", f"code-{module}-{last}", SOLVED[module])
    (course / "in" / "eigenlings" / "half" / f"{EX2}.ipynb").unlink()
    stripped = course / "in" / "eigenlings" / "stripped" / f"{EX1}.ipynb"
    edit(stripped, lambda cells, _: [cell.update(metadata={}) for cell in cells])
    stripped.rename(stripped.with_name("Untitled.ipynb"))

    assert "would export a wrong score" in nbgrader(course, "export", status=1)
    nbgrader(course, "autograde", "*")
    assert nbformat.read(course / "autograded/ps1/s001/p.ipynb", 4).metadata.stamped
    assert "own exporter: 5.0" in nbgrader(course, "export")
    rows = exported(course, "--exporter=eigenlings.course.export.CsvExport")
    scores = {student: (row["score"], row["max_score"]) for student, row in rows.items()}
    points = {"untouched": "0.0", "s001": "19.0", "stripped": "19.0", "half": "9.0"}
    assert scores == {student: (score, "23.0") for student, score in points.items()}
    with Gradebook(f"sqlite:///{course}/gradebook.db", "stats") as book:
        book.add_student("silent")
    totals = totals_sheet(marks_of_course(course))[0].decode().splitlines()
    assert {"s001,19,5,24,28,85.71,,s001", "silent,0,0,0,28,0,eigenlings ps1,silent"} < set(totals)
    untouched = course / f"autograded/eigenlings/untouched/{EX1}.ipynb"
    assert "trace_and_determinant: not started" in untouched.read_text()
    nbgrader(course, "generate_feedback", "eigenlings", "--student=half")
    page = (course / f"feedback/eigenlings/half/{EX1}.html").read_text()
    assert "<b>9</b> / 23" in page and "def eigenvalues_2x2" in page


@pytest.mark.slow
def test_running_it_again_loses_nothing(tmp_path):
    set_up_course(tmp_path, [EX1], "module", written=True)
    source = tmp_path / "source" / "eigenlings"
    edit(source / NOTEBOOK, lambda cells, _: cells.insert(0, new_markdown_cell("Due", id="due")))
    courses.write_in(source / NOTEBOOK, f"question-{EX1}", "A question of my own.")
    (source / "README.md").write_text("My words.")
    with (tmp_path / "eigenlings.toml").open("a") as settings:
        settings.write("# My remark.\n")
    before = contents(tmp_path)
    set_up_course(tmp_path, None, "module", written=True)
    assert contents(tmp_path) == before

    set_up_course(tmp_path, [EX2], "module", written=True)
    assert read_settings(tmp_path / "eigenlings.toml").assignment().modules == [EX1, EX2]
    assert "My remark" in (tmp_path / "eigenlings.toml").read_text()
    names = names_in(source / NOTEBOOK)
    assert (names[0], names[-2]) == ("due", f"written-{EX2}")
    assert "A question of my own." in (source / NOTEBOOK).read_text()
    with pytest.raises(UsageError, match="add --format module"):
        set_up_course(tmp_path, None, "notebook", written=True)


@pytest.mark.slow
@pytest.mark.parametrize("format", ["module", "notebook"])
def test_modules_and_questions_can_be_taken_out_and_stay_out(tmp_path, format):
    set_up_course(tmp_path, [EX1, EX2], format, written=True)
    (tmp_path / "eigenlings.toml").write_text('modules = ["ex2"]')
    set_up_course(tmp_path, None, format, written=False)
    set_up_course(tmp_path, None)
    source = tmp_path / "source" / "eigenlings"
    names = [name for path in source.glob("*.ipynb") for name in names_in(path)]
    assert sum(name.startswith("check-") for name in names) == len(curriculum.tasks_of(EX2))
    assert not [name for name in [*names, *contents(source)] if EX1 in name or "written-" in name]
    assert any(b"written-" in kept for kept in contents(tmp_path / ".eigenlings/backups").values())


@pytest.mark.parametrize(
    ("configuration", "cause"),
    [
        ("c.CourseDirectory.include = ['*.ipynb']", "CourseDirectory.include"),
        ("c.CourseDirectory.ignore = ['tests']", "CourseDirectory.ignore"),
        ("c.CourseDirectory.root = 'elsewhere'", "elsewhere"),
        ("c.CourseDirectory.root = ", "SyntaxError"),
        ("import an_exchange", "imports an_exchange, which is not installed"),
    ],
)
def test_a_configuration_that_cannot_work_is_refused_untouched(tmp_path, configuration, cause):
    (tmp_path / "nbgrader_config.py").write_text(configuration)
    with pytest.raises(UsageError, match=cause):
        set_up_course(tmp_path, [EX1], "module", written=True)
    assert contents(tmp_path) == {"nbgrader_config.py": configuration.encode()}


def test_a_folder_in_which_nbgrader_would_find_nothing_is_refused(tmp_path):
    with pytest.raises(UsageError, match="square brackets"):
        set_up_course(tmp_path / "stats [fall]" / "pca", [EX1])
    assert not list(tmp_path.iterdir())


def test_an_exchange_of_the_sites_that_is_not_installed_is_named_and_not_replaced(tmp_path):
    site = Path(os.environ["JUPYTER_CONFIG_DIR"], "nbgrader_config.py")
    site.parent.mkdir()
    site.write_text("from an_exchange import configure\nconfigure(c)\n")
    told = set_up_course(tmp_path / "course", [EX1])
    assert told[-1].startswith(f"{site} imports an_exchange, which is not installed")
    assert "Exchange.root" not in (tmp_path / "course" / "nbgrader_config.py").read_text()


def test_an_assignment_of_the_instructors_own_is_not_taken_over(tmp_path):
    (tmp_path / "source" / "ps1").mkdir(parents=True)
    nbformat.write(new_notebook(), tmp_path / "source" / "ps1" / "p.ipynb")
    before = contents(tmp_path)
    with pytest.raises(UsageError, match="a non-eigenlings assignment"):
        set_up_course(tmp_path, [EX1], name="ps1")
    assert contents(tmp_path) == before


def test_a_file_is_no_place_for_a_course(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(UsageError, match="cannot make a course"):
        set_up_course(tmp_path / "file", None, "module", written=True)


def test_under_jupyterhub_readable_solutions_are_refused(tmp_path, monkeypatch):
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        kit = Path(name) / "kit"
        kit.parent.chmod(0o755)
        add_module(kit, "dna1_counts")
        for path in [kit, *kit.rglob("*")]:
            path.chmod(0o755)
        mine = Curriculum(kit)
        monkeypatch.setenv("JUPYTERHUB_USER", "instructor")
        with pytest.raises(KitError, match=f"chmod go-rwx {kit}"):
            set_up_course(tmp_path / "course", None, curriculum=mine)
        assert not (tmp_path / "course").exists()
        kit.chmod(0o750)
        monkeypatch.setattr(hub, "_is_shared", lambda status: True)
        with pytest.raises(KitError, match="can read the answers"):
            set_up_course(tmp_path / "course", None, curriculum=mine)
        kit.chmod(0o700)
        set_up_course(tmp_path / "course", None, curriculum=mine)
    assert stat.S_IMODE((tmp_path / "course").stat().st_mode) == 0o700


@pytest.mark.slow
def test_hints_and_a_question_come_back_when_the_settings_have_them_again(tmp_path):
    settings, notebook = tmp_path / "eigenlings.toml", tmp_path / f"source/eigenlings/{EX1}.ipynb"
    set_up_course(tmp_path, [EX1], "notebook")
    whole = names_in(notebook)
    settings.write_text(f'modules = ["ex1"]\nhints = false\nskip = ["{EX1}.written"]')
    set_up_course(tmp_path, None)
    assert len(names_in(notebook)) < len(whole) - 2
    settings.write_text('modules = ["ex1"]')
    set_up_course(tmp_path, None)
    assert names_in(notebook) == whole


@pytest.mark.parametrize("command", ["course .", "handout new", "gradescope --out new.zip"])
def test_a_forgotten_name_does_not_hand_out_the_whole_core(tmp_path, monkeypatch, capsys, command):
    (tmp_path / "eigenlings.toml").write_text('[assignments.hw1]\nmodules = ["ex1"]')
    monkeypatch.chdir(tmp_path)
    assert cli.run(command.split()) == 2
    assert "--assignment NAME, which is one of hw1" in capsys.readouterr().err
    assert list(contents(tmp_path)) == ["eigenlings.toml"]


@pytest.mark.slow
def test_a_file_that_public_and_hidden_tests_share_is_released_but_no_solution(tmp_path):
    solution, test = "def one():\n    return 1\n", "from work import one\ndef test_{}(): one()\n"
    shared = {f"tests/{kind}/work/data.txt": "1 2 3" for kind in ("public", "hidden")}
    mine = curriculum_with(tmp_path / "mine", solution, test.format("a"), test.format("b"), shared)
    course = tmp_path / "course"
    set_up_course(course, None, curriculum=mine)
    nbgrader(course, "generate_assignment", "eigenlings")
    for folder in (tmp_path / "mine", course / "source/eigenlings"):
        (folder / "tests/public/copy.txt").write_text(solution)
    assert "copy.txt gives away" in nbgrader(course, "generate_assignment", "eigenlings", status=1)


@pytest.mark.slow
@pytest.mark.parametrize(("is_shared", "modes"), [(False, [0o700, 0o600]), (True, [0o770, 0o660])])
def test_only_markers_can_read_the_marks_and_the_problems_key(tmp_path, is_shared, modes):
    (tmp_path / "roster.csv").write_text("student\nada\n")
    (tmp_path / "eigenlings.toml").write_text('problems = true\nroster = "roster.csv"')
    set_up_course(tmp_path, [EX1])
    nbgrader(tmp_path, "generate_assignment", "*", f"--CourseDirectory.groupshared={is_shared}")
    paths = [tmp_path / "marks/eigenlings", tmp_path / "problem-keys/eigenlings.json.gz"]
    assert [path.stat().st_mode & 0o777 for path in paths] == modes
