"""What becomes of marks after autograding: decisions, lateness, feedback and export."""

import json
import shutil

import pytest
from nbgrader.utils import notebook_hash
from support import nbgrader_courses as courses
from support.answer_texts import EX1, EX2
from support.instructor import VALUES, work
from support.nbgrader_class import CHECK, DOMAIN_ID, LATE, WRITTEN
from support.nbgrader_courses import (
    NOTEBOOK,
    change_settings,
    code_marks,
    configure,
    exported,
    flagged,
    gradebook,
    grades,
    hand_in,
    instructor_at,
    mark_by_hand,
    nbgrader,
    pages,
    scores,
    set_up,
    shown,
)

pytestmark = pytest.mark.slow

SITES_EXCHANGE = """\
import os
from nbgrader.exchange import abc

class List(abc.ExchangeList):
    def start(self):
        if os.path.exists("server-is-down"):
            self.fail("no answer")
        sent = {"student_id": "new", "assignment_id": "eigenlings"}
        return [sent | {"submissions": [sent | {"timestamp": "2030-01-01 10:00:00 UTC"}]}]

class Release(abc.ExchangeReleaseFeedback):
    def start(self):
        print("sending", sorted(os.listdir("feedback/x1/eigenlings")))

c.ExchangeFactory.list, c.ExchangeFactory.release_feedback = List, Release
"""


def quickly_autograde(course, *options):
    return nbgrader(course, "autograde", "eigenlings", *options, prepare=courses.with_a_quick_judge)


def test_the_class_has_an_ordinary_output_folder_and_its_reviews_are_flagged(autograded):
    instructor = instructor_at(autograded)
    assert flagged(autograded) == {"review"} and instructor.reviews() == {"review": "files"}
    assert instructor.column("status")["late"] == "pending"
    assert "2 days late" in json.loads(shown(autograded, "late"))["cells"][0]["source"]
    assert sum(code_marks(autograded, DOMAIN_ID).values()) == 6
    assert {"index.html", "similarity.html"} <= {path.name for path in instructor.out.iterdir()}


def test_what_is_typed_in_the_gradebook_is_a_decision_and_follows_the_due_date(course):
    instructor = instructor_at(course)
    mark_by_hand(course, "late", {WRITTEN: 1}, comments={WRITTEN: "Say why."})
    mark_by_hand(course, "x1", {CHECK: 4}, extra_credit={WRITTEN: 0.5})
    mark_by_hand(course, "x[1]", {CHECK: -1})
    nbgrader(course, "export", status=9, prepare=courses.killed_before_the_gradebook_is_written)
    assert scores(course).items() >= {"late": "8.0", "x1": "10.5", "x[1]": ""}.items()
    assert sorted(instructor.adjustments()) == [
        f"late,{EX1}.written,,,Say why.",
        f"late,{EX1}.written,1,,",
        "x1,bonus,1.5,,",
        f"x1,{VALUES},3,,",
    ]
    assert instructor.reviews()["x[1]"] == "sheet"

    change_settings(course, "2030-01-01T19", "2030-01-02T19")
    assert scores(course)["late"] == "9.0"
    with gradebook(course) as book:  # as formgrader moves it
        book.update_or_create_assignment("eigenlings", duedate="2030-01-04 00:00:00 UTC")
    assert scores(course)["late"] == "10.0"
    instructor.resolve("sheet", "ignore")
    assert instructor.column().items() >= {"late": "10", "x[1]": "9"}.items()


def test_a_decision_made_elsewhere_reaches_the_gradebook_the_export_and_the_feedback(course):
    instructor = instructor_at(course)
    instructor.adjust(
        f"{DOMAIN_ID},{VALUES},2.5,,Only a slip.",
        f"{DOMAIN_ID},{EX1}.written,1.5,,",
        "x1,,excused,,",
        "x[1],,5,,",
    )
    instructor.resolve("files", "10")
    (course / "own.py").write_text(
        "from nbgrader.plugins import CsvExportPlugin\nclass Mine(CsvExportPlugin): pass"
    )
    marks = {DOMAIN_ID: "8.0", "review": "8.0", "x[1]": "5.0"}
    assert scores(course) == marks | {"x1": "", "late": ""}
    assert "wrong score" in nbgrader(course, "export", "--exporter=own.Mine", status=1)
    assert scores(course, "--exporter=own.Mine", f"--student={list(marks)}") == marks
    assert grades(course, DOMAIN_ID)[CHECK]["manual_score"] == 2.5 and not flagged(course)

    nbgrader(course, "generate_feedback", "eigenlings")
    page = pages(course)
    assert "eigenvalues_2x2 marked by hand 2.5 / 3" in page[DOMAIN_ID]
    assert "Only a slip." in page[DOMAIN_ID] and "0 / 3" not in page[DOMAIN_ID]
    assert "8 / 11" in page["review"] and "excused" in page["x1"]
    for words in ("needs review", "No mark yet", "will decide"):
        assert words not in page["review"]


def test_an_older_gradebook_undoes_nothing_and_a_lost_ledger_is_refused(course, tmp_path):
    backup = shutil.copy(course / "gradebook.db", tmp_path)
    mark_by_hand(course, "late", {WRITTEN: 1})
    nbgrader(course, "db", "student", "remove", "x1", "--force")
    shutil.rmtree(course / "submitted" / "x1")
    assert "x1" not in scores(course)
    shutil.copy(backup, course)
    assert scores(course)["late"] == "8.0"
    shutil.rmtree(course / "marks")
    assert "its ledger is gone" in nbgrader(course, "autograde", "eigenlings", status=1)
    assert grades(course, "late")[WRITTEN]["manual_score"] == 1


def test_an_extension_is_given_in_nbgrader_or_in_the_courses_file(course):
    for student in ("late", DOMAIN_ID):
        mark_by_hand(course, student, {WRITTEN: 1})
    with gradebook(course) as book:
        book.grant_extension("eigenlings", "late", days=1)
    file = course / "adjustments" / "eigenlings.csv"
    header = file.read_text()
    file.write_text(f"{header}{DOMAIN_ID},,,none,\n")
    assert scores(course).items() >= {"late": "9.0", DOMAIN_ID: "", "x1": "9.0"}.items()
    file.write_text(f"{header}{DOMAIN_ID},,,0,Ill that week\n")
    assert scores(course)[DOMAIN_ID] == "7.0"
    assert "late,extension,,1," in instructor_at(course).adjustments()


def test_a_late_plug_in_of_the_courses_is_the_only_penalty(course):
    (course / "own.py").write_text(
        "from nbgrader.plugins import BasePlugin\n"
        "class APointADay(BasePlugin):\n"
        "    def late_submission_penalty(self, student, score, seconds):\n"
        "        return seconds // 86400\n"
    )
    configure(course, "c.AssignLatePenalties.plugin_class = 'own.APointADay'\n")
    mark_by_hand(course, "late", {WRITTEN: 1})
    assert "late_percent_a_day is not applied" in nbgrader(course, "export")
    assert courses.rows_exported(course)["late"]["score"] == "9.0"
    instructor = instructor_at(course)
    instructor.resolve("files", "10")
    assert instructor.column()["late"] == "9" and instructor.reviews() == {"review": "penalty"}
    (course / "own.py").unlink()
    assert scores(course).items() >= {"late": "", "x1": "9.0"}.items()


def test_a_mark_and_a_comment_stay_with_the_work_that_they_were_about(course):
    mark_by_hand(course, "x1", {CHECK: 1}, comments={CHECK: "This divides by zero."})
    hand_in(course, "x1", {EX1: work()}, LATE)
    assert scores(course)["x1"] == ""
    quickly_autograde(course, "--student=x1", "--LateSubmissionPlugin.penalty_method=zero")
    assert flagged(course) == {"x1", "review"} and grades(course, "x1")[CHECK]["needs_manual_grade"]
    mark_by_hand(course, "x1", {CHECK: 1})  # as Resolve does
    with gradebook(course) as book:
        book.find_submission("eigenlings", "late").notebooks[0].flagged = True
        book.db.commit()
    nbgrader(course, "generate_feedback", "eigenlings")
    assert "Mark0" in pages(course)["x1"] and "divides by zero" not in pages(course)["x1"]
    assert flagged(course) == {"late", "review"}


def test_the_work_in_submitted_counts_also_if_it_is_the_older(course):
    for wrong, at, points in [([VALUES], "02", "6"), ([], "01", "9"), ([VALUES], "02", "6")]:
        hand_in(course, "new", {EX1: work(wrong=wrong)}, f"2030-01-01 {at}:00:00.000000 UTC")
        quickly_autograde(course, "--student=new")
        assert instructor_at(course).column()["new"] == points


def test_ids_that_differ_only_in_letter_case_are_two_students(course):
    hand_in(course, "X1", {EX1: work(wrong=[VALUES])})
    quickly_autograde(course, "--student=X1")
    assert scores(course).items() >= {"x1": "9.0", "X1": "6.0"}.items()


def test_changed_points_keep_the_share_of_a_mark_by_hand(course):
    mark_by_hand(course, "x1", {CHECK: 1.5})
    change_settings(course, "late_percent", f"points.{VALUES} = 6\nlate_percent")
    assert scores(course)["x1"] == ""
    for command in ("autograde", "generate_assignment"):
        assert "eigenlings course" in nbgrader(course, command, "eigenlings", status=1)
    set_up(course, None)
    nbgrader(course, "generate_assignment", "eigenlings")
    rows = exported(course)
    assert (rows["x1"]["score"], rows["x[1]"]["score"], rows["x1"]["max_score"]) == (
        "9.0",
        "12.0",
        "14.0",
    )
    assert grades(course, "x1")[CHECK]["manual_score"] == 3


def test_work_that_is_still_in_the_exchange_is_not_passed_over(course):
    inbound = course / "exchange" / course.name / "inbound"
    on_time = "2030-01-01 11:00:00.000000 UTC"
    for student, at in (("new", LATE), ("x1", on_time), ("x[1]", LATE), ("junk", "never")):
        (inbound / f"{student}+eigenlings+{at}+abc").mkdir(parents=True)
    assert "'x[1]' has submitted eigenlings again" in nbgrader(course, "export")
    found = {student: row["score"] for student, row in courses.rows_exported(course).items()}
    assert found.items() >= {"new": "", "x1": "", "x[1]": "9.0"}.items() and "junk" not in found


def test_a_sites_own_exchange_is_asked_for_uncollected_work(course):
    configure(course, SITES_EXCHANGE)
    with gradebook(course) as book:
        for student in ("new", "silent"):
            book.add_student(student)
    assert scores(course).items() >= {"new": "", "silent": "0.0", "x1": "9.0"}.items()
    (course / "server-is-down").touch()
    assert scores(course).items() >= {"new": "", "silent": "", "x1": "9.0"}.items()
    renamed = course / "submitted" / "x1" / "eigenlings" / NOTEBOOK
    renamed.rename(renamed.with_stem("mine"))
    nbgrader(course, "generate_feedback", "eigenlings")
    assert "sending ['mine.html', 'sub" in nbgrader(course, "release_feedback", "eigenlings")


def test_feedback_waits_for_the_marks_and_is_never_out_of_date(course):
    def released():
        return {path.stem: path.read_bytes() for path in course.glob("exchange/*/feedback/*")}

    def page(student):
        return (course / "feedback" / student / "eigenlings" / "eigenlings.html").read_bytes()

    output = nbgrader(course, "generate_feedback", "eigenlings")
    assert pages(course).keys() == {"x1", "x[1]"}
    assert "for 'review': it needs review" in output and "'late': a written answer" in output
    mark_by_hand(course, "x1", {CHECK: 1})
    for student, cause in [("late", "held back"), ("x1", "no feedback that is up to date")]:
        command = ("release_feedback", "eigenlings", f"--student={student}")
        assert cause in nbgrader(course, *command, status=1)
    assert not released()
    mark_by_hand(course, "late", {WRITTEN: 1})
    nbgrader(course, "generate_feedback", "*")
    assert "7 / 11" in pages(course)["x1"] and "2 days late" in pages(course)["late"]
    nbgrader(course, "release_feedback", "eigenlings", "--student=x[1]")
    assert list(released().values()) == [page("x[1]")]

    (course / "submitted" / "late" / "eigenlings" / NOTEBOOK).unlink()
    renamed = course / "submitted" / "x1" / "eigenlings" / NOTEBOOK
    renamed.rename(renamed.with_stem("mine"))
    assert "'late' submitted no notebook" in nbgrader(course, "release_feedback", "eigenlings")
    secret = (course / "feedback" / "x1" / "eigenlings" / "submission_secret.txt").read_text()
    assert released()[notebook_hash(None, None, secret, "mine")] == page("x1")


def test_a_term_with_a_roster_groups_slip_days_a_skipped_task_and_a_question_of_ones_own(tmp_path):
    course = tmp_path / "term"
    course.mkdir()
    (course / "roster.csv").write_text("student,name,login\n1,Ada,ada\n2,Bo,bo\n3,Cy,cy\n4,Di,di\n")
    (course / "pairs.csv").write_text("student,group\nada,red\nbo,red\n")
    (course / "eigenlings.toml").write_text(
        'roster = "roster.csv"\nslip_days = 3\nlate_percent_a_day = 10\n'
        '[assignments.hw1]\nmodules = ["ex1"]\ndue = 2030-01-02T00:00:00Z\ngroups = "pairs.csv"\n'
        f'skip = ["{VALUES}"]\npoints.{EX1}.written = 5\n'
        '[assignments.hw2]\nmodules = ["ex1"]\ndue = 2030-01-02T01:00:00Z\nwritten = false\n'
    )
    for name in ("hw1", "hw2"):
        set_up(course, None, name=name)
    role = {"grade": True, "solution": True, "locked": False, "points": 1, "schema_version": 3}
    own = {"cell_type": "markdown", "id": "mine", "source": "An answer."}
    own["metadata"] = {"nbgrader": role | {"grade_id": "mine"}}
    courses.edit(course / "source/hw1" / NOTEBOOK, lambda cells, _: cells.append(own))
    nbgrader(course, "generate_assignment", "*")
    with gradebook(course) as book:
        book.add_student("bo")
    for student, name in [("ada", "hw1"), ("ada", "hw2"), ("cy", "hw2")]:
        folder = hand_in(course, student, {EX1: work()}, LATE, name)
        for cell in (WRITTEN, "mine") if name == "hw1" else ():
            courses.write_in(folder / NOTEBOOK, cell, "They stay.")
    nbgrader(course, "autograde", "*", prepare=courses.with_a_quick_judge)
    mark_by_hand(course, "bo", {WRITTEN: 4}, "hw1")
    hw1 = instructor_at(course, "hw1")
    hw1.adjust("red,own.mine,1,,")
    rows = exported(course, assignment="hw1")
    assert [(rows[s]["score"], rows[s]["max_score"]) for s in ("ada", "bo")] == [
        ("11.0", "12.0")
    ] * 2
    hw2 = courses.rows_exported(course, "hw2")
    assert [hw2[student]["score"] for student in ("ada", "bo", "cy")] == ["8.1", "0.0", "9.0"]
    for number, folders in enumerate([[course], [hw1.out, course / "marks/hw2"]]):
        hw1.command("totals", *folders, "--out", tmp_path / f"{number}.csv")
        totals = hw1.column("total", tmp_path / f"{number}.csv", "name")
        assert totals == {"Ada": "19.1", "Bo": "11", "Cy": "9", "Di": "0"}


def test_the_marks_outlast_the_assignments_removal_from_the_gradebook(course):
    mark_by_hand(course, "late", {WRITTEN: 1})
    set_up(course, None)
    nbgrader(course, "db", "assignment", "remove", "eigenlings", "--force")
    set_up(course, [EX2])
    nbgrader(course, "generate_assignment", "eigenlings", "--force")
    assert scores(course)["late"] == ""
    hand_in(course, "late", {EX2: work(EX2)}, LATE)
    courses.write_in(course / "submitted/late/eigenlings" / NOTEBOOK, WRITTEN, "They stay.")
    quickly_autograde(course)
    assert scores(course)["late"] == "8.8"
