"""`learn.py pack` and `carry`, and a handout of the last release."""

import json
import tarfile
import zipfile
from pathlib import Path

import pytest
from support.answer_texts import EX1, EX2
from support.messy_uploads import notebook
from support.student_desk import ADDS, RIGHT, RIGHT_PAIR, Student, first_function
from support.the_kit import assignment, curriculum

from eigencheck.files.pack_record import PACK_RECORD
from eigencheck.selfcheck.handout_folder import Folder, skeleton_path
from eigencheck.tasks.handout_record import RECORD
from eigenlings.content.assignment import Limits
from eigenlings.errors import UsageError
from eigenlings.handout import handout_files, write_handout
from eigenlings.intake.student_upload import read_folder

pytestmark = pytest.mark.slow

WORTH = sum(task.points for task in curriculum.tasks_of(EX1))
RECORDS = (RECORD, PACK_RECORD)
FULL = f"In all: {WORTH:g} of {WORTH:g} points"


def packed(student):
    """What pack says, the zip's files, and what grading makes of them."""
    status, said = student.run("learn.py", "pack")
    assert status == 0
    with zipfile.ZipFile(student.root / "submission.zip") as zipped:
        names = set(zipped.namelist())
    upload = student.root.parent / "upload"
    upload.mkdir(exist_ok=True)
    (student.root / "submission.zip").replace(upload / "submission.zip")
    return " ".join(said.split()), names, read_folder(upload, "s", assignment([EX1]))


def test_takes_a_copy_with_its_helper_data_and_written_answer(tmp_path):
    student = Student(tmp_path, [EX1])
    code = first_function(f"assert mine.ONE == float(open('one.txt').read())\n{RIGHT_PAIR}")
    student.save(f"{code}\nimport mine", f"exercises/{EX1} (1).py")
    for name, text in {"mine.py": "ONE = 1", "one.txt": "1", "unused.txt": "", "x.py": ""}.items():
        student.save(text, name)
    student.save("", ".venv/pyvenv.cfg")
    student.save(ADDS, f".venv/{EX1}.py")
    said, names, submission = packed(student)
    assert names == {f"exercises/{EX1} (1).py", "mine.py", "one.txt", f"answers/{EX1}.md", *RECORDS}
    assert FULL in said
    assert f"answers/{EX1}.md is blank" in said
    assert submission.pack_record.is_about(EX1, submission.sources[EX1].text)
    assert len(submission.pack_record.passed) == len(curriculum.tasks_of(EX1))
    assert submission.sources.keys() == {EX1, "mine"}
    assert submission.data == {"one.txt": b"1"}


def test_jupyters_copy_is_packed_and_two_that_differ_both_are_with_a_warning(tmp_path):
    student = Student(tmp_path, [EX1], "notebook")
    student.save(notebook(RIGHT), f"{EX1}-Copy1.ipynb")
    said, names, submission = packed(student)
    assert f"{EX1}-Copy1.ipynb" in names and FULL in said
    student.save(notebook(ADDS), f"{EX1}-Copy2.ipynb")
    said, names, submission = packed(student)
    assert {f"{EX1}-Copy1.ipynb", f"{EX1}-Copy2.ipynb"} < names
    assert "Keep one" in said
    assert "differ" in submission.questions[0].reason


def test_a_merge_conflict_is_named_before_it_is_handed_in(tmp_path):
    student = Student(tmp_path, [EX1])
    student.save(f"<<<<<<< HEAD\n{RIGHT}=======\n{ADDS}\n>>>>>>> other\n")
    said, _, submission = packed(student)
    assert submission.questions[0].kind == "conflict"
    assert "merge conflict at line 1" in said and FULL not in said


def test_work_that_was_typed_into_the_spare_skeleton_counts(tmp_path):
    student = Student(tmp_path, [EX1])
    student.save(RIGHT, spare := skeleton_path(f"{EX1}.py"))
    said, names, submission = packed(student)
    assert FULL in said and f"{spare} counts as {EX1}" in said and spare in names
    assert submission.sources[EX1].text == RIGHT


def test_an_earlier_module_is_carried_with_its_helper_and_never_written_over(tmp_path):
    first, second = Student(tmp_path / "1", [EX1]), Student(tmp_path / "2", [EX2])
    second.save(f"from {EX1} import ONE\ndef kaiser_count(e): return sum(e > ONE)", "hw.py")
    assert "learn.py carry" in Folder(second.root).read().notes[-1]
    assert second.run("learn.py", "carry", str(first.root))[0] == 2  # nothing is written there
    first.save(f"{RIGHT}\nfrom mine import ONE", f"exercises/{EX1} copy.py")
    first.save("ONE = 1", "mine.py")
    second.run("learn.py", "carry", str(first.root))
    assert Folder(second.root).read().paths == [f"exercises/{EX1}.py", "hw.py", "mine.py"]
    assert second.reports(f"{EX2}.kaiser_count")[0].status == "passed"
    first.save("ONE = 2", "mine.py")
    assert "Kept your mine.py" in second.run("learn.py", "carry", str(first.root))[1]
    assert (second.root / "mine.py").read_text() == "ONE = 1"


def test_an_earlier_module_that_was_never_written_holds_nobody_back(tmp_path):
    student = Student(tmp_path, ["ex4_denoising"])
    denoise = "def denoise(X, Y, k):\n    return Y @ pca_eig(X)[1]"
    student.save(f"from ex3_pca import pca_eig\n{denoise}", "exercises/ex4_denoising.py")
    said = student.run("learn.py")[1]
    assert "denoise: waiting" in said and "points for code, maybe more in grading" in said
    assert "Next: rmse" in said


def test_a_handout_shows_the_courses_points_and_limits(tmp_path):
    points = {f"{EX1}.eigenvalues_2x2": 7.5}
    course = assignment([EX1], name="hw1", points=points, limits=Limits(time_factor=4))
    write_handout(tmp_path, course)
    assert "`eigenvalues_2x2` 7.5" in (readme := (tmp_path / "README.md").read_text())
    assert "12 CPU seconds" in readme and "venv .venv" not in readme
    assert "12 for one call" in (tmp_path / f"exercises/{EX1}.py").read_text()
    assert Folder(tmp_path).task(f"{EX1}.eigenvalues_2x2").points == 7.5
    cells = handout_files(course, "notebook")[f"{EX1}.ipynb"].decode()
    assert "(7.5 points)" in cells and "12 for one call" in cells
    with pytest.raises(UsageError, match="--assignment hw1"):
        write_handout(tmp_path, assignment([EX2], name="hw2"))


@pytest.mark.parametrize("format", ["module", "notebook"])
def test_a_handout_of_the_last_release_is_refreshed_and_opens_whole(tmp_path, format):
    student = Student(tmp_path, [EX1], format)
    fresh = {p.relative_to(student.root) for p in student.root.rglob("*") if p.is_file()}
    with tarfile.open(Path(__file__).parents[1] / "stored" / "handouts-0.1.1.tar.xz") as stored:
        stored.extractall(tmp_path, filter="data")
    student.root = tmp_path / format
    name, work = f"exercises/{EX1}.py", RIGHT
    if format == "notebook":
        name = f"{EX1}.ipynb"
        old = json.loads((student.root / name).read_bytes())
        [*_, last] = (cell for cell in old["cells"] if cell["id"].startswith("answer-"))
        last["source"] = RIGHT
        work = json.dumps(old)
    student.save(work, name)
    student.save("mine", "notes.txt")
    student.save("raise SystemExit", "eigencheck/selfcheck/report.py")
    write_handout(student.root, assignment([EX1]))
    now = {p.relative_to(student.root) for p in student.root.rglob("*") if p.is_file()}
    assert now == fresh | {Path("notes.txt"), Path(".backups/report.1.py")}
    assert (student.root / name).read_bytes() == work.encode()
    said, names, submission = packed(student)
    assert FULL in said and name in names
    assert submission.sources[EX1].origin.endswith(name)
