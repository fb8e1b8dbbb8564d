"""What an instructor can decide in the review app, and how the outputs follow."""

import io
import shutil
import zipfile
from dataclasses import replace

import pytest
from support.instructor import EX1, TRACE, VALUES, VECTORS, QuickJudge, work
from support.review_visits import QUESTION, SETTINGS, Visitor, form_for, quick_desk

from eigenlings.grading import judging
from eigenlings.grading.markbook import Markbook
from eigenlings.review_app.desk import key_of
from eigenlings.written.marks_files import REQUIRED


def in_canvas(teacher):
    return teacher.column("eigenlings (40)", "canvas.csv", "ID")


def undo_the_last(app, label):
    app.send(app.student(label).select_one("[action='/undo']"))


@pytest.mark.slow
def test_each_review_has_its_evidence_and_a_chosen_file_is_graded_at_once(app):
    assert "homework.pdf" in app.review("cy_103").select_one(".downloads").text
    marks = [" ".join(each.text.split()) for each in app.review("ed_105").select(".sides .total")]
    assert marks == ["4 / 11", "9 / 11"]
    page = app.review("di_104")
    differing = [line.text.split()[-1] for line in page.select(".differences mark")]
    assert differing == ["False", "True"]
    saved = app.send(page.select_one(".question"), choice="file-2", comment="I took the second.")
    assert app.total("di_104") == "9"
    app.send(app.open(saved.location).select_one(".toast"))
    assert app.total("di_104") == "needs review"


def test_every_kind_of_item_has_a_page_on_which_its_first_choice_settles_it(app, teacher):
    app.change("ada_101", "mark", VECTORS, points="1")
    answer = app.card("flo_106")["data-answer"]
    rows = [["flo_106", QUESTION, n, f"Gave {n}.", f"m{n}", answer, f"t{n}", ""] for n in "12"]
    teacher.save("marking/both.csv", [REQUIRED, *rows])
    teacher.type("bo_102", "3")
    teacher.adjust("nobody,,3,,", "flo_106,,many,,")
    teacher.collect({f"ada_101_9050_{EX1}.py": work(version=2), "gus_107_9051_a.zip": "damaged"})
    teacher.grade()
    shown = {}
    while form := (page := app.open("/reviews")).select_one(".question"):
        kind = page.select_one("header p").text.rpartition(" · ")[2]
        shown[kind] = page.select_one(".split > section").text
        app.send(form, choice=form.select_one("[name=choice]")["value"])
    assert len(shown) == 9
    assert "VERSION = 2" in shown["Work changed after a mark"]
    assert "Mirrored." in shown["Markers disagree"] and "Gave 2." in shown["Markers disagree"]


def test_a_number_answers_an_item_and_a_wrong_one_saves_nothing(app):
    form = app.review("cy_103").select_one(".question")
    assert "above the maximum of 11" in app.send(form, 400, number="12").text
    assert "is not a number" in app.send(form, 400, number="zero").text
    app.send(form, number="6,5")
    assert app.total("cy_103") == "6.5"


def test_each_task_in_doubt_can_be_given_its_own_points(app):
    typed = {f"points of {id}": "1.5" for id in (TRACE, VALUES, VECTORS)}
    app.send(app.review("di_104").select_one(".boxes"), **typed)
    assert app.total("di_104") == "4.5"


def test_all_items_of_a_kind_are_answered_at_once(app, teacher):
    teacher.collect({f"s{n}_20{n}_{n}_homework.pdf": f"%PDF {n}" for n in range(3)})
    teacher.grade()
    form = app.review("cy_103").select_one("[action*='/kind/']")
    app.send(form, choice="zero")
    assert {item.kind for item in app.desk.reviews()} == {"late", "files", "gradebook"}


def test_undo_goes_back_one_decision_at_a_time(app):
    app.mark(app.card("flo_106"), "0")
    for points in "123":
        app.change("flo_106", "mark", VECTORS, points=points)
    totals = [app.total("flo_106")]
    for _ in range(3):
        buttons = app.student("flo_106").select(f"button[aria-label$='for {VECTORS}']")
        app.send(next(b for b in buttons if "Withdrawn" not in b["aria-label"]).parent)
        totals.append(app.total("flo_106"))
    assert totals == ["8", "7", "6", "5"]


def test_days_an_extension_a_bonus_and_an_excusal_reach_the_outputs(app, teacher):
    app.send(app.open("/late").select_one("main form"), **{f"days:{key_of('bo_102')}": "3"})
    assert app.total("bo_102") == "6.3"
    app.change("bo_102", "extension", days="2", days_late="1", reason="You were ill.")
    app.change("bo_102", "mark", "bonus", points="1")
    app.change("ada_101", "excusal")
    app.desk.outputs.update()
    assert in_canvas(teacher)["102"] == "9.00" and "You were ill." in teacher.feedback("bo_102")
    assert teacher.column("status")["ada_101"] == "excused"
    undo_the_last(app, "ada_101")
    assert app.total("ada_101") == "to be marked"


def test_an_earlier_attempt_can_be_chosen(app, teacher):
    teacher.collect({f"ed_105_9020_{EX1}.py": work(wrong=[VECTORS])})
    teacher.grade()
    app.send(app.review("ed_105").select_one(".question"), choice="replace")
    assert app.total("ed_105") == "5"
    form = form_for(app.student("ed_105"), "attempt")
    app.send(form, choice=form.button["value"])
    assert app.total("ed_105") == "9"


def test_changing_an_items_points_changes_every_mark_that_uses_it(app, teacher):
    app.mark(app.card("ada_101"), "1", items="eigenvalues=0.5 reason=0.5")
    app.mark(app.card("flo_106"), "0.75", "Say why.", "eigenvalues=0.5")
    rubric = app.open(f"/questions/{QUESTION}").select_one(".boxes")
    app.send(rubric, **{"points of eigenvalues": "0,25", "points of meaning": "0.75"})
    assert (app.total("ada_101"), app.total("flo_106")) == ("9.75", "5.5")
    app.desk.outputs.update()
    assert "<b>+0.25</b> The eigenvalues stay the same." in teacher.feedback("flo_106")
    app.mark(app.card("flo_106"))
    assert app.total("flo_106") == "to be marked"
    undo_the_last(app, "flo_106")
    assert app.total("flo_106") == "5.5"


class DiagnosingJudge(QuickJudge):
    def grade(self, submission, earlier=None):
        result = super().grade(submission)
        found = {"mistakes": ["slip"], "mistake_messages": ["A slip."], "explained": True}
        tasks = [t if t.status == "passed" else replace(t, **found) for t in result.tasks]
        return replace(result, tasks=tasks)


def test_credit_is_previewed_and_then_given_to_the_whole_class(teacher):
    with quick_desk(teacher.out, DiagnosingJudge) as desk:
        judging.grade_work(desk.book, ["flo_106"], recheck=True)
        app = Visitor(desk)
        app.mark(app.card("flo_106"), "0")
        assert "A slip." in app.open("/reteach").text
        assert app.client.get("/reteach/slip?percent=100").status_code == 400
        page = app.open("/reteach/slip?percent=75")
        assert "return False" in page.select_one("figure").text
        assert page.select_one(".preview tbody").text.split() == ["flo_106+35", "→", "8"]
        assert app.total("flo_106") == "5"
        app.send(page.select_one(".preview"))
        assert "keeps 75%" in app.send(page.select_one(".preview"), 409).text
        desk.outputs.update()
    assert in_canvas(teacher)["106"] == "8.00"


def test_a_download_has_the_latest_marks_and_only_pages_that_were_not_sent(app):
    def downloads():
        forms = app.open("/upload").select("[action^='/upload/canvas']")
        return [app.send(form, 200).data for form in forms]

    def names_in(data):
        return [name.partition("_")[0] for name in zipfile.ZipFile(io.BytesIO(data)).namelist()]

    app.send(app.review("ed_105").select_one(".question"), choice="replace")
    assert app.open("/upload").select_one("main tbody").text.split() == ["ed_10549"]
    sheet, pages = downloads()
    assert b",105," in sheet and b",101," not in sheet and names_in(pages) == ["ed"]
    app.mark(app.card("ada_101"), "2")
    sheet, pages, everything = downloads()
    assert b",101," in sheet and names_in(pages) == ["ada"] and len(names_in(everything)) == 2


def test_the_app_follows_the_settings_and_a_ledger_that_was_replaced(app, teacher):
    app.change("bo_102", "days", days="1")
    teacher.configure('modules = ["ex1"]\n' + SETTINGS.replace("= 10", "= 50"))
    assert app.total("bo_102") == "4.5"
    shutil.copy(teacher.out / "ledger.sqlite", teacher.home / "synced")
    (teacher.home / "synced").replace(teacher.out / "ledger.sqlite")
    app.change("bo_102", "days", days="0")
    teacher.grade()
    assert teacher.column()["bo_102"] == "9"


def test_a_group_is_marked_once_and_a_member_can_be_excused_alone(app, teacher):
    (teacher.home / "roster.csv").write_text("student,name\ngus,Gus\n")
    (teacher.home / "pairs.csv").write_text("student,group\nflo_106,Team 1\ngus,Team 1\n")
    teacher.configure(f'{SETTINGS}groups = "pairs.csv"\nroster = "roster.csv"')
    teacher.grade()
    app.mark(app.card("Team 1"), "1")
    app.change("gus", "mark", VECTORS, points="2")
    app.change("gus", "excusal")
    assert (app.total("flo_106"), app.total("gus")) == ("8", "excused")


def test_a_save_and_its_next_page_read_no_other_students_record(app, monkeypatch):
    label = "ada_101"
    form, read = form_for(app.student(label), "mark", VECTORS), []
    record_of = Markbook.record_of
    monkeypatch.setattr(
        Markbook, "record_of", lambda *both: read.append(both[1]) or record_of(*both)
    )
    app.open(app.send(form, points="1").location)
    assert read == [label]
