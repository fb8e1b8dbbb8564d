"""From `learn.py start` to the marks: files, notebooks, ids, `grade` and Gradescope."""

import csv
import json
import shutil
import zipfile
from types import SimpleNamespace

import pytest
from support.own_problems import course, filled_in, right_answers
from support.the_kit import solution_text

from eigencheck.notebook import check
from eigencheck.notebook import problem_cells as in_notebooks
from eigencheck.problems.sheet import sheet_path
from eigencheck.runtime.cells import notebook_source
from eigencheck.selfcheck import own_problems
from eigencheck.selfcheck.handout_folder import Folder, HandoutError
from eigenlings import cli
from eigenlings.content.problem_key import key_path
from eigenlings.gradescope.autograder import autograde
from eigenlings.handout import notebooks, write_handout
from eigenlings.intake import read_folder
from eigenlings.judge.problem_marker import ProblemMarker
from eigenlings.marks.problem_ids import with_id_checked
from eigenlings.marks.results import Result

EX2 = "ex2_explained_variance"
SHEET = sheet_path(EX2)


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    made = course(tmp_path_factory.mktemp("course"))
    write_handout(made.settings_file.parent / "handout", made)
    return made


@pytest.fixture
def folder(settings, tmp_path):
    return Folder(shutil.copytree(settings.settings_file.parent / "handout", tmp_path / "desk"))


@pytest.fixture
def sheet_of(settings, folder):
    def sheet_of(student, answers_of=None):
        (folder.root / SHEET).unlink(missing_ok=True)
        list(own_problems.start(folder, student))
        answers = right_answers(settings, answers_of or student)
        return filled_in((folder.root / SHEET).read_text(), answers)

    return sheet_of


def write(folder, files):
    for name, content in {f"{EX2}.py": solution_text(EX2), **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def marked(settings, tmp_path, files):
    """The points for ada's problems, and the kinds of doubt."""
    submission = read_folder(write(tmp_path / "upload", files), "ada", settings)
    result = ProblemMarker(settings).added_to(
        Result("ada", "graded", 0, 0, []), submission.problem_sheets
    )
    result = with_id_checked(result, ["ada", "ada@uni.example"], ["bob"])
    return result.points, {task.doubt.kind for task in result.tasks if task.doubt}


@pytest.mark.slow
def test_a_sheet_counts_however_it_was_saved_or_named(settings, tmp_path, sheet_of):
    text = "\ufeff" + sheet_of("Ada@uni.example").replace("\n", "\r\n")
    assert marked(settings, tmp_path, {"answers (1).txt": text}) == (4, set())
    assert not read_folder(tmp_path / "upload", "ada", settings).documents


@pytest.mark.parametrize(
    ("whose", "answers_of", "edit", "kind"),
    [
        ("bob", "bob", ("", ""), "problems"),
        ("bob", "bob", ("id: bob", "id: ada"), "problems"),
        ("ada", "bob", ("", ""), "problems"),
        ("ada", "ada", ("id: ada", "id:"), "problems"),
        ("ada", "ada", ("id: ada", "id: adda"), "id"),
    ],
)
def test_a_doubtful_id_goes_to_review_with_the_points_of_its_version(
    settings, tmp_path, sheet_of, whose, answers_of, edit, kind
):
    text = sheet_of(whose, answers_of).replace(*edit)
    assert marked(settings, tmp_path, {SHEET: text}) == (4, {kind})


def test_what_cannot_be_read_is_never_a_silent_zero(settings, tmp_path, sheet_of):
    text = sheet_of("ada")
    in_words = text.replace("ex2.1a: ", "ex2.1a: about ")
    assert marked(settings, tmp_path / "a", {SHEET: in_words}) == (3.5, {"unreadable"})
    assert marked(settings, tmp_path / "b", {SHEET: text.encode("utf-16")}) == (0, {"unreadable"})
    two = {SHEET: text, "problems/a copy with a longer name.md": text.replace("1a: ", "1a: 1")}
    assert marked(settings, tmp_path / "c", two) == (4, {"unreadable"})


def test_unanswered_problems_and_practice_earn_nothing_and_need_no_review(
    settings, tmp_path, folder
):
    list(own_problems.practice(folder, EX2, 1))
    practice = filled_in((folder.root / f"practice/{EX2}_1.md").read_text(), {"ex2.1a": "1"})
    assert marked(settings, tmp_path, {"practice.md": practice}) == (0, set())


def test_another_key_marks_nothing(tmp_path, sheet_of):
    elsewhere = course(tmp_path)
    assert marked(elsewhere, tmp_path, {SHEET: sheet_of("ada")}) == (0, {"key"})
    assert not key_path(elsewhere).exists()


def test_a_notebook_takes_the_id_and_answers_in_one_cell(settings, tmp_path):
    notebook = json.loads(notebooks.notebook_file(settings, EX2))
    [cell] = [each for each in notebook["cells"] if "show_problems" in "".join(each["source"])]
    typed = "".join(cell["source"]).replace("Your id: ", "Your id: ada")
    cell["source"] = filled_in(typed, right_answers(settings, "ada"))
    assert marked(settings, tmp_path, {f"{EX2}.ipynb": json.dumps(notebook)}) == (4, set())
    assert "show_problems" not in notebook_source(json.dumps(notebook))


def test_start_loses_no_answer_and_refuses_an_unknown_id(folder, sheet_of):
    (folder.root / SHEET).write_text(text := sheet_of("ada"))
    for id in ("ada", "ada@uni.example"):
        assert next(own_problems.start(folder, id)).startswith("Kept")
    with pytest.raises(HandoutError, match="not on this class's list"):
        list(own_problems.start(folder, "adda"))
    assert (folder.root / SHEET).read_text() == text
    list(own_problems.start(folder, "bob"))
    assert [backup.read_text() for backup in (folder.root / ".backups").iterdir()] == [text]


def test_the_self_check_says_only_whether_answers_can_be_read(folder, sheet_of):
    def warnings():
        return own_problems.problem_warnings(folder, folder.read(), [EX2])

    assert "learn.py start" in warnings()[0]
    wrong = sheet_of("ada", answers_of="bob")
    (folder.root / SHEET).write_text(wrong)
    assert not warnings()
    assert "ex2.1a: read as" in "".join(own_problems.report(folder))
    (folder.root / SHEET).write_text(wrong.replace("ex2.1a: ", "ex2.1a: about "))
    assert "'about' is not a number" in warnings()[0]


def test_a_practice_version_is_checked_at_once(folder):
    list(own_problems.practice(folder, EX2, 2))
    path, bank = folder.root / f"practice/{EX2}_2.md", own_problems.bank_of(folder, EX2)
    total, kept, *_ = (each.right for each in bank.problems[0].expected("practice2"))
    path.write_text(filled_in(path.read_text(), {"ex2.1a": f"{total}", "ex2.1b": f"1 - {kept}"}))
    first, second, third, *_ = own_problems.practice(folder, EX2, 2)
    assert (first, third) == ("ex2.1a: right", "ex2.1c: no answer yet")
    assert "share lost, not the share kept" in second


def rows_of(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


@pytest.mark.slow
def test_grade_asks_only_about_the_student_who_used_another_id(settings, tmp_path, sheet_of):
    for student in ("ada", "bob"):
        write(tmp_path / "class" / student, {SHEET: sheet_of("ada@uni.example")})
    out, options = tmp_path / "out", ["--settings", str(settings.settings_file)]
    assert cli.run(["grade", str(tmp_path / "class"), "--out", str(out), *options]) == 0
    assert [(r["student"], r["kind"]) for r in rows_of(out / "reviews.csv")] == [
        ("bob", "problems")
    ]
    [ada] = [row for row in rows_of(out / "grades.csv") if row["student"] == "ada"]
    assert (ada["points"], ada["max_points"], ada[f"{EX2}.problem_loss"]) == ("14", "14", "2")


@pytest.mark.slow
def test_gradescope_marks_the_same_versions_and_hides_them(settings, tmp_path, sheet_of):
    home, zipped = tmp_path / "autograder", tmp_path / "autograder.zip"
    options = ["--out", str(zipped), "--settings", str(settings.settings_file)]
    assert cli.run(["gradescope", *options]) == 0
    with zipfile.ZipFile(zipped) as archive:
        archive.extractall(home / "source", [n for n in archive.namelist() if n[:4] != "kit/"])
    write(home / "submission", {SHEET: sheet_of("ada")})

    def results_for(email):
        (home / "submission_metadata.json").write_text(json.dumps({"users": [{"email": email}]}))
        autograde(home)
        return json.loads((home / "results/results.json").read_text())

    own, copied = results_for("ada@uni.example"), results_for("bob@uni.example")
    assert (own["score"], own["extra_data"]["status"]) == (14, "graded")
    hidden = [test["name"] for test in own["tests"] if test.get("visibility") == "after_due_date"]
    assert hidden == [f"{EX2}.problem_loss", f"{EX2}.problem_rules"]
    assert (copied["score"], copied["extra_data"]["status"]) == (10, "needs_review")


def test_nbgraders_validate_fails_a_problem_that_has_no_readable_answer(
    folder, sheet_of, monkeypatch, capsys
):
    monkeypatch.setenv("NBGRADER_EXECUTION", "validate")
    monkeypatch.setattr(in_notebooks, "session", lambda: SimpleNamespace(folder=folder))
    (folder.root / SHEET).write_text(sheet_of("ada").replace("ex2.2a: ", "ex2.2a: about "))
    check(f"{EX2}.problem_loss")
    assert capsys.readouterr().err == ""
    check(f"{EX2}.problem_rules")
    assert "ex2.2a" in capsys.readouterr().err
