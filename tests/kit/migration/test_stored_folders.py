"""Output folders that releases 0.1.1 and 0.2.0 made open with the same final marks.

Each release made its own folders from generated work, 0.2.0 with the quick judge.

0.1.1, Canvas: 7 for cy was typed into grades.csv and 6 for di into canvas.csv. Then bo's work
went from 2 points to 5, in a run that moved both sheets aside. Since then, 1.5 for a task of ed's
and 4 for flo have been typed. Moodle: Bo had 50 of 90 in the worksheet, and 70 for Cy was typed.

0.2.0, Canvas: bo and gus are late, and only bo has days. cy handed in a PDF. di sent a correction
by email. flo handed in again after a mark by hand. ivy's mark was "Found in the gradebook". jo,
and hal who has no work, were marked in Canvas. Written answers: markers disagree on bo's, cy's
mark was overruled, di's stands against a second marker, and ed's is not taken yet.
"""

import contextlib
import itertools
import json
import shutil
import zipfile
from pathlib import Path
from unittest import mock

import pytest
from support.folders import contents
from support.instructor import (
    EX1,
    EX2,
    TRACE,
    VALUES,
    VECTORS,
    Instructor,
    QuickJudge,
    Refused,
    work,
)
from support.kills import killed_at
from support.the_kit import assignment

from eigenlings.grading.grade_class import grade_class
from eigenlings.grading.output_folder import open_ledger
from eigenlings.intake.submission import Submission
from eigenlings.migration import same_work

STORED = Path(__file__).parents[1] / "stored"
CANVAS = {
    **{"ada_101": "9", "bo_102": "4", "cy_103": "7", "di_104": "9", "ed_105": "7.5"},
    **{"flo_106": "", "gus_107": "", "ivy_109": "", "jo_110": "7.5", "zoë_111": "7"},
    "hala_108": "2",
}
OPEN = {"flo_106": "changed", "gus_107": "late", "ivy_109": "gradebook"}
TYPED = {
    **{"ada_101": "5", "bo_102": "5", "team_1": "2"},
    **{"cy_103": "7", "di_104": "6", "ed_105": "3.5", "flo_106": "4"},
}


@pytest.fixture(autouse=True)
def quick_judge(monkeypatch):
    monkeypatch.setattr(same_work, "open_judge", QuickJudge)


def stored(tmp_path, name, release="0.2.0", hidden=True):
    (archive,) = STORED.glob(f"graded-{release}.*")
    shutil.unpack_archive(archive, tmp_path, **({"filter": "data"} if release == "0.2.0" else {}))
    teacher = Instructor(tmp_path / name)
    if not hidden:
        shutil.rmtree(teacher.out / ".record", ignore_errors=True)
        (teacher.out / ".sheets").unlink(missing_ok=True)
    return teacher


def attempts_in(teacher):
    with contextlib.closing(open_ledger(teacher.out)) as ledger:
        return len(ledger.work.attempts())


def renew(teacher):
    """Write the outputs again, with no grading."""
    student = next(iter(teacher.column()))
    return teacher.resolve(student, "latest")


@contextlib.contextmanager
def stricter_checks():
    """Nobody passes the last task any more."""

    def grade(judge, submission, earlier=None, grade=QuickJudge.grade):
        text = work(wrong=[VECTORS])
        sources = {
            name: type(source)(source.origin, text) if source.text == work() else source
            for name, source in submission.sources.items()
        }
        return grade(judge, Submission(submission.student, sources))

    with mock.patch.object(QuickJudge, "grade", grade):
        yield


@pytest.mark.parametrize("hidden", [True, False])
@pytest.mark.parametrize("name", ["moodle", "blackboard", "written"])
def test_a_folder_keeps_its_marks_when_it_is_opened_and_graded_again(tmp_path, name, hidden):
    teacher = stored(tmp_path, name, hidden=hidden)
    marks, seed = teacher.column(), (teacher.out / "seed.txt").read_text()
    renew(teacher)
    taken = {"ed": "11.5"} if name == "written" else {}
    assert teacher.column() == marks | (taken if hidden else {})
    attempts = attempts_in(teacher)
    teacher.grade(*(["--gradebook", "worksheet.csv"] if name == "moodle" else []))
    assert teacher.column() == marks | taken
    assert teacher.reviews() == ({"bo": "markers"} if name == "written" else {})
    assert attempts_in(teacher) == attempts and (teacher.out / "seed.txt").read_text() == seed
    assert not list(teacher.out.rglob("*.edited-*"))


def test_the_old_folder_is_kept_whole_in_a_backup(tmp_path):
    teacher = stored(tmp_path, "canvas")
    before = contents(teacher.out)
    renew(teacher)
    with zipfile.ZipFile(teacher.out / "before-upgrade.zip") as backup:
        assert {name: backup.read(name) for name in backup.namelist()} == before
    assert [path.name for path in teacher.out.glob(".*")] == [".lock"]


def test_no_earlier_download_or_sheet_changes_a_mark(tmp_path):
    teacher = stored(tmp_path, "canvas")
    sheets = {path: path.read_bytes() for path in teacher.out.glob("*.csv")}
    renew(teacher)
    attempts = attempts_in(teacher)
    for download in ["class.zip", "email.zip", "later.zip", "class.zip"]:
        said = teacher.grade("--gradebook", "export2.csv", of=download)
        assert "Changed" not in said and teacher.column() == CANVAS and teacher.reviews() == OPEN
        for path, data in sheets.items():
            path.write_bytes(data)
    assert attempts_in(teacher) == attempts
    assert "Très bien." in teacher.feedback("ada_101")
    assert "ada_101_9001_feedback.py" in teacher.pages_in("canvas-feedback.zip")


@pytest.mark.slow
def test_the_reviews_can_be_answered_and_new_work_counts(tmp_path):
    teacher = stored(tmp_path, "canvas")
    for kind, choice in [("gradebook", "adopt"), ("changed", "keep"), ("late", "1")]:
        teacher.resolve(kind, choice)
    teacher.collect({f"{name}_9100{name[-1]}_{EX1}.py": work() for name in ("zoë_111", "cy_103")})
    teacher.grade()
    changes = {"ivy_109": "5.5", "flo_106": "8", "gus_107": "8.1", "zoë_111": "9", "cy_103": ""}
    assert teacher.column() == CANVAS | changes
    assert teacher.reviews() == {"cy_103": "changed"}


def test_a_copy_without_its_hidden_files_keeps_its_marks_and_reviews(tmp_path):
    teacher = stored(tmp_path, "canvas", hidden=False)
    renew(teacher)
    assert teacher.column() == CANVAS | {"hala_108": ""}  # only the hidden files say who gave it
    assert teacher.reviews() == OPEN | {"flo_106": "earlier", "hala_108": "gradebook"}
    assert "Modules of hw1" in teacher.grade(of="later.zip")


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-16", "utf-8-sig"])
def test_what_was_typed_since_the_last_run_is_not_lost(tmp_path, encoding):
    teacher = stored(tmp_path, "canvas")
    teacher.type("zoë_111", "8.5")
    rows = [row for row in teacher.rows("adjustments.csv") if row[0] != "ed_105"]
    rows += [["zoë_111", "", "", "", "Prüfung"], ["gus_107", "", "", "0", ""], ["al", "", "1"]]
    text = "".join(";".join(row) + "\r\n" for row in rows).replace("7.5", "7,5")
    (teacher.out / "adjustments.csv").write_text(text, encoding=encoding)
    teacher.resolve("sheet", "use")
    assert teacher.column() == CANVAS | {"zoë_111": "8.5", "gus_107": "9", "ed_105": "6"}
    assert "Prüfung" in teacher.feedback("zoë_111") and teacher.reviews()["al"] == "student"


def test_a_marker_can_revise_a_mark_from_an_old_page(tmp_path):
    teacher = stored(tmp_path, "written")
    renew(teacher)
    shutil.copy(teacher.home / "revised.csv", teacher.out / "marking")
    assert "Changed: ada from 12.5 to 13" in teacher.grade()


def test_days_that_are_counted_differently_now_are_kept_until_they_are_withdrawn(tmp_path, caplog):
    teacher = stored(tmp_path, "moodle")
    renew(teacher)
    assert "different days late for Bo_2" in caplog.text and teacher.column()["Bo_2"] == "8.1"
    teacher.type("Bo_2", "withdraw", "action", "adjustments.csv")
    assert "Changed: Bo_2 from 8.1 to 7.2" in teacher.grade()


def test_marks_that_were_exported_are_known_as_the_kits(tmp_path):
    teacher = stored(tmp_path, "moodle")
    shutil.copy(teacher.out / "moodle.csv", teacher.home / "again.csv")
    teacher.adjust("Al_1,,5,,")
    said = teacher.grade("--gradebook", "again.csv")
    assert "Will replace in Moodle: Al_1 from 90 to 50" in said and not teacher.reviews()


@pytest.mark.parametrize("hidden", [True, False])
def test_a_stricter_check_lowers_no_mark_by_itself(tmp_path, hidden):
    teacher = stored(tmp_path, "blackboard", hidden=hidden)
    with stricter_checks():
        teacher.grade()
        assert teacher.reviews() == {"ada": "upgrade", "bo": "upgrade"}
        teacher.resolve("upgrade", "earlier")
    assert teacher.column() == {"ada": "9", "bo": "7.2"}


def test_totals_and_slip_days_read_an_old_folder(tmp_path):
    teacher = stored(tmp_path, "blackboard")
    teacher.command("totals", teacher.out, "--out", "term.csv")
    assert ",7.2," in (teacher.home / "term.csv").read_text()
    teacher = stored(tmp_path / "term", "canvas")
    teacher.configure(
        "late_percent_a_day = 10\nslip_days = 3\n"
        '[assignments.hw1]\nmodules = ["ex1"]\ndue = 2027-01-01T00:00:00Z\nout = "marks"\n'
        '[assignments.hw2]\nmodules = ["ex2"]\ndue = 2027-02-01T00:00:00Z\nout = "second"\n'
    )
    teacher.out = teacher.home / "second"
    teacher.collect({f"bo_LATE_102_9202_{EX2}.py": work(EX2)})
    teacher.grade("--assignment", "hw2")
    teacher.resolve("late", "2")
    assert teacher.column("slip_days") == {"bo_102": "1"}


@pytest.mark.slow
@pytest.mark.parametrize(("release", "marks"), [("0.2.0", CANVAS), ("0.1.1", TYPED)])
def test_a_kill_at_any_write_loses_nothing(tmp_path, release, marks):
    original = stored(tmp_path, "canvas", release)
    # After the first few writes, the rest only delete the old files.
    for write in itertools.chain(range(6), itertools.count(9, 12)):
        teacher = Instructor(shutil.copytree(original.home, tmp_path / str(write)))
        with killed_at(write) as outcome:
            open_ledger(teacher.out).close()
        renew(teacher)
        assert teacher.column() == marks
        assert [path.name for path in teacher.out.glob(".*")] == [".lock"]
        if not outcome.was_killed:
            break
    assert write > 4


def test_a_folder_that_lost_its_ledger_is_not_taken_for_an_old_one(tmp_path):
    teacher = stored(tmp_path, "moodle")
    renew(teacher)
    (teacher.out / "ledger.sqlite").unlink()
    (teacher.out / "reviews.csv").unlink()
    with pytest.raises(Refused, match=r"ledger\.sqlite"):
        teacher.grade()


def test_a_damaged_record_is_refused_and_nothing_changes(tmp_path):
    teacher = stored(tmp_path, "canvas")
    (teacher.out / ".record/students/bo_102.json").write_text("{")
    before = contents(teacher.out)
    with pytest.raises(Refused, match=r"bo_102\.json is damaged"):
        teacher.grade()
    assert contents(teacher.out) == before | {".lock": b""}


@pytest.mark.slow
@pytest.mark.parametrize("hidden", [True, False])
def test_the_marks_typed_into_the_first_releases_sheets_count(tmp_path, hidden, monkeypatch):
    teacher = stored(tmp_path, "canvas", "0.1.1", hidden)
    renew(teacher)
    assert teacher.column() == TYPED
    assert sorted(teacher.adjustments()) == [
        *("cy_103,final,7,,", "di_104,final,6,,", f"ed_105,{VALUES},1.5,,", "flo_106,final,4,,")
    ]
    if hidden:
        monkeypatch.undo()  # this folder was made with the real judge
        grade_class(teacher.home / "class", teacher.out, assignment())
        assert teacher.column() == TYPED and attempts_in(teacher) == len(TYPED)


def test_late_work_alone_joins_a_class_of_the_first_release(tmp_path):
    teacher = stored(tmp_path, "canvas", "0.1.1")
    teacher.collect({f"gus_LATE_107_9008_{EX1}.py": work()})
    teacher.grade()
    assert teacher.column() == TYPED | {"gus_107": "9"}
    teacher.configure(f'points."{TRACE}" = 4')
    teacher.grade()
    assert teacher.canvas()["101"] == teacher.total_in_feedback("ada_101") == "7"


def test_a_typed_mark_does_not_pass_to_work_that_has_been_handed_in_since(tmp_path):
    teacher = stored(tmp_path, "canvas", "0.1.1")
    teacher.collect({f"{name}_9100{name[-1]}_{EX1}.py": work() for name in ("cy_103", "flo_106")})
    teacher.grade()
    assert teacher.reviews() == {"cy_103": "changed", "flo_106": "changed"}


def test_a_mark_that_may_have_been_the_kits_own_is_asked_about(tmp_path):
    teacher = stored(tmp_path, "canvas", "0.1.1")
    (teacher.out / "grades.edited-1.csv").unlink()  # which shows that bo's 2 was automatic
    renew(teacher)
    assert teacher.reviews()["bo_102"] == "sheet" and "102" not in teacher.canvas()


def test_moodles_marks_by_people_are_kept_and_the_kits_are_replaced(tmp_path):
    teacher = stored(tmp_path, "moodle", "0.1.1")
    shutil.copy(teacher.out / "moodle.csv", teacher.home / "again.csv")
    teacher.collect({f"Al_1_assignsubmission_file/{EX1}.py": work()})
    assert "Changed: Al_1 from 2 to 9" in teacher.grade("--gradebook", "again.csv")
    assert teacher.column() == {"Al_1": "9", "Bo_2": "5", "Cy_3": "7"}
    assert [row[3] for row in teacher.rows("moodle.csv")[1:4]] == ["90.00", "50.00", "70.00"]


def test_a_stored_folder_with_points_of_its_own_needs_their_settings(tmp_path):
    teacher = stored(tmp_path, "canvas", "0.1.1")
    for path in teacher.out.glob("results/*.json"):
        result = json.loads(path.read_text())
        for task in result["tasks"][:1]:
            task["max_points"] += 1
            result["max_points"] += 1
        path.write_text(json.dumps(result))
    with pytest.raises(Refused, match=r"\(points\), and no settings were read"):
        teacher.grade(of="class")
    teacher.configure(f'points."{TRACE}" = 3')
    assert "Graded" in teacher.grade(of="class")


@pytest.mark.parametrize("release", ["0.1.1", "0.2.0"])
def test_a_stored_folder_refuses_another_assignment(tmp_path, release):
    teacher = stored(tmp_path, "canvas", release)
    teacher.collect({f"ada_101_9101_{EX2}.py": work(EX2)})
    with pytest.raises(Refused, match="another assignment"):
        teacher.grade("--modules", "ex2")
