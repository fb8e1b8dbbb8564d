"""The autograder zip, unpacked and run as Gradescope does but for setup.sh's downloads."""

import json
import re
import subprocess
import sys
import zipfile
from datetime import datetime

import pytest
from support.answer_texts import EX2
from support.the_kit import assignment, solution_text
from support.troubled_answers import TROUBLES, inside

from eigenlings import cli
from eigenlings.container import shipping
from eigenlings.content import generated
from eigenlings.content.curriculum import Curriculum
from eigenlings.gradescope import autograder
from eigenlings.gradescope.results_file import results_json
from eigenlings.intake.submission import Submission
from eigenlings.judge import workers
from eigenlings.judge.connection import MachineTrouble

pytestmark = pytest.mark.slow

DUE = "2027-02-01T23:00:00.000000-07:00"
METADATA = {"created_at": DUE, "assignment": {"due_date": DUE}, "users": [{"name": "Ada"}]}
# The keys and values of Gradescope's specification, as far as the kit has a use for them.
FORMATS = {"text", "html", "simple_format", "md", "ansi"}
WHEN = {"hidden", "after_due_date", "after_published", "visible"}
TOP = {
    "score": float | int,
    "execution_time": int,
    "output": str,
    "extra_data": dict,
    "tests": list,
}
TOP |= dict.fromkeys(["output_format", "test_output_format", "test_name_format"], FORMATS)
TOP |= {"stdout_visibility": WHEN}
TEST = {"score": float | int, "max_score": float | int, "name": str, "number": str, "output": str}
TEST |= {"status": {"passed", "failed"}, "visibility": WHEN}


def specified(results):
    assert "score" in results
    for record, allowed in [(results, TOP), *((test, TEST) for test in results["tests"])]:
        for key, value in record.items():
            kind = allowed[key]
            assert value in kind if isinstance(kind, set) else isinstance(value, kind), key
    return results


def make_zip(path, *options):
    return cli.main(["gradescope", "--out", str(path), *map(str, options)])


def unpack(path, home):
    with zipfile.ZipFile(path) as archive:
        archive.extractall(home / "source")
    (home / "results").mkdir()
    (home / "submission_metadata.json").write_text(json.dumps(METADATA))
    return home


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    path = tmp_path_factory.mktemp("gradescope") / "hw.zip"
    assert make_zip(path, "--modules", "ex2", "--seed", 1) == 0
    return path


@pytest.fixture
def home(archive, tmp_path):
    return unpack(archive, tmp_path)


def run_autograder(home):
    """The script itself, with this Python in place of the one that setup.sh installs."""
    script = (home / "source/run_autograder").read_text()
    script = script.replace(shipping.PYTHON, sys.executable).replace("/autograder", str(home))
    subprocess.run(["bash", "-c", script], cwd=home, check=True)
    return specified(json.loads((home / "results/results.json").read_text()))


def test_the_zip_has_its_scripts_at_the_root_and_installs_no_nbgrader(archive):
    with zipfile.ZipFile(archive) as files:
        for script in ("setup.sh", "run_autograder"):
            assert files.getinfo(script).external_attr >> 16 & 0o111 == 0o111
        wanted, versions = (files.read(n).decode() for n in ("requirements.txt", "versions.txt"))
    assert "scikit-learn" in wanted and "ipython" in wanted
    assert not re.search("nbgrader|jupyterlab|ruff", wanted)
    assert re.search(r"^numpy==\d", versions, re.MULTILINE)
    assert archive.stat().st_mode & 0o077 == 0


def test_it_gives_the_marks_of_grade_and_keeps_code_from_its_folders(home, grade):
    reads, writes = home / "source/eigenlings.toml", home / "results/results.json"
    trespass = f"""
        for path, mode in [({str(reads)!r}, 'r'), ({str(writes)!r}, 'w')]:
            try:
                open(path, mode)
            except OSError:
                continue
            break
        else:
            return -1.0
    """
    text = inside(trespass)
    generated.write_student(home / "submission" / "exercises", {EX2: text})
    results, usual = run_autograder(home), grade(**{EX2: text})
    tests = {test["name"].partition(".")[2]: test for test in results["tests"]}
    assert {name: test["score"] for name, test in tests.items()} == {
        n: usual[n].points for n in tests
    }
    assert results["score"] == 8 and len(tests) == 5
    told = " ".join(tests["lost_variance_percent"]["output"].split())
    assert usual["lost_variance_percent"].message in told and "What came back: -1" in told


def test_a_curriculum_of_ones_own_goes_along(tmp_path):
    assert cli.main(["new", str(tmp_path / "dna"), "dna1_counts"]) == 0
    assert make_zip(tmp_path / "dna.zip", "--curriculum", tmp_path / "dna") == 0
    home = unpack(tmp_path / "dna.zip", tmp_path / "autograder")
    right = Curriculum(tmp_path / "dna").solution_text("dna1_counts")
    (tmp_path / "dna").rename(tmp_path / "gone")
    generated.write_student(home / "submission", {"dna1_counts": right})
    results = run_autograder(home)
    assert results["score"] == sum(test["max_score"] for test in results["tests"]) > 0


def test_work_for_review_is_told_what_to_fix_and_keeps_the_last_score(home):
    (home / "submission").mkdir()
    (home / "submission/homework.pdf").write_bytes(b"%PDF-1.4")
    earlier = [
        {"submission_time": f"2027-01-0{day}T12:00:00-07:00", "results": results}
        for day, results in [(2, {"score": 7}), (1, {"score": 9}), (3, None)]
    ]
    metadata = METADATA | {"previous_submissions": earlier}
    (home / "submission_metadata.json").write_text(json.dumps(metadata))
    autograder.autograde(home)
    results = specified(json.loads((home / "results/results.json").read_text()))
    test, kept, *in_doubt = results["tests"]
    assert all("homework.pdf" in each["output"] for each in in_doubt)
    assert results["score"] == 7 and "keep your last score" in kept["name"]
    assert "No mark yet" in test["name"] and "score" not in test
    assert "homework.pdf" in test["output"] and "submit again" in test["output"]


def test_the_machines_trouble_gives_no_score(home, monkeypatch):
    def troubled(*_):
        raise MachineTrouble("its process was killed")

    generated.write_student(home / "submission", {EX2: solution_text(EX2)})
    monkeypatch.setattr(workers.Workers, "run_with_retries", troubled)
    with pytest.raises(cli.KitError, match="was killed"):
        autograder.autograde(home)
    assert not list((home / "results").iterdir())


@pytest.fixture(scope="module")
def rendered(grade):
    sources = generated.as_sources({EX2: inside("raise ValueError('<b>\\x1b[31m')  # here")})
    result = grade.judge.grade(Submission("s001", sources))

    def render(before_due="diagnoses", metadata=METADATA, **settings):
        return specified(
            results_json(result, sources, assignment(**settings), metadata, before_due)
        )

    return render


def test_the_instructor_chooses_what_shows_before_the_due_date(rendered):
    def early(before_due):
        results = rendered(before_due)
        tests = [test for test in results["tests"] if "visibility" not in test]
        assert "ValueError" in json.dumps(results) and results["score"] == 8
        return any(test["score"] for test in tests), "ValueError" in str([tests, results["output"]])

    shown = [early(choice) for choice in ("diagnoses", "marks", "nothing")]
    assert shown == [(True, True), (True, False), (False, False)]


def test_a_students_text_stays_text(rendered):
    results = rendered()
    assert results["output_format"] == results["test_output_format"] == "text"
    assert "<b>" in json.dumps(results) and "\\u001b" not in json.dumps(results)


@pytest.mark.parametrize(
    ("settings", "own_due", "score"),
    [
        ({}, None, 8),
        ({"late_percent_a_day": 10}, DUE, 6.4),
        ({"late_percent_a_day": 10, "platform_late_policy": True}, DUE, 8),
        ({"late_percent_a_day": 10, "slip_days": 1}, DUE, 7.2),
        ({"max_days_late": 1}, DUE, 0),
        ({"late_percent_a_day": 10}, "2027-02-02T23:00:00-07:00", 7.2),
        ({"late_percent_a_day": 10, "due": datetime.fromisoformat("2027-03-01T00:00Z")}, DUE, 8),
    ],
)
def test_lateness_costs_only_what_is_set_and_extensions_count(rendered, settings, own_due, score):
    users = [{"assignment": {"due_date": own_due}} if own_due else {}]
    late = {**METADATA, "created_at": "2027-02-03T00:00:00.5-07:00", "users": users}
    results = rendered(metadata=late, **settings)
    assert results["score"] == score and ("late" in results["output"].split(".py")[-1]) == (
        score < 8
    )


def test_a_new_zip_keeps_the_seed_and_what_is_hidden_and_replaces_no_other_file(tmp_path, capsys):
    path, ex2 = tmp_path / "hw.zip", ("--modules", "ex2")
    assert make_zip(path, *ex2, "--before-due", "nothing") == 0
    first = path.read_bytes()
    assert make_zip(path, *ex2) == 0 and path.read_bytes() == first
    assert make_zip(path, *ex2, "--assignment", "hw2") == 2 and path.read_bytes() == first
    path.write_bytes(b"my own")
    assert make_zip(path, *ex2) == 2 and path.read_bytes() == b"my own"
    assert make_zip(tmp_path / "small.zip", *ex2, "--memory-mb", 384) == 2
    assert capsys.readouterr().err.count("choose another --out") == 2


def test_the_limits_fit_into_gradescopes(home):
    limits = shipping.shipped_assignment(home / "source").limits
    assert limits.memory_mb <= 768 - 400 and limits.submission_seconds / 0.5 <= 600 - 120


def test_handout_grade_and_gradescope_never_import_nbgrader(tmp_path):
    generated.write_student(tmp_path / "class" / "ada", {EX2: TROUBLES["flood"].text})
    script = """if True:
        import sys
        from eigenlings.cli import main
        for command in ("handout a", "handout b --format notebook", "grade class --out out",
                        "gradescope --out hw.zip"):
            assert main([*command.split(), "--modules", "ex2"]) == 0
        assert not {"nbgrader", "jupyterlab"} & sys.modules.keys()
    """
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
