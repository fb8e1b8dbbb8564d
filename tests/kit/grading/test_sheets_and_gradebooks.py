"""Marks that people type into output sheets, or give in a platform's gradebook."""

import json

import pytest
from support.instructor import EX1, TRACE, Refused, work
from support.small_class import CLASS, FIRST

from eigenlings.grading import feedback_zips


def export(week, marks, title="Homework 1", name="export.csv"):
    """Canvas's export, with marks out of 100 by id."""
    rows = [f"Student,ID,SIS User ID,SIS Login ID,Section,{title} (77)", "Points Possible,,,,,100"]
    names = {"101": "Ada", "102": "Bo", "103": "Cy", "104": "Di"}
    rows += [f"{name},{id},,,A,{marks.get(id, '')}" for id, name in names.items()]
    (week.home / name).write_text("\n".join(rows))
    return week.grade("--gradebook", name)


@pytest.mark.parametrize("sheet", ["grades.csv", "canvas.csv"])
def test_a_typed_mark_waits_for_a_choice_and_then_reaches_every_output(week, sheet):
    if sheet == "grades.csv":
        week.type("bo_102", "7")
    else:
        week.type("102", "7", "eigenlings", sheet, "ID")
    assert "Your version is kept" in week.grade()
    week.grade()
    assert week.reviews()["bo_102"] == "sheet" and "102" not in week.canvas()
    week.resolve("sheet", "use")
    assert week.column()["bo_102"] == week.canvas()["102"] == "7"
    assert week.total_in_feedback("bo_102") == "7"
    assert json.loads((week.out / "results/bo_102.json").read_text())["final"]["points"] == 7


def test_a_typed_total_is_final_though_days_are_typed_beside_it(week):
    week.configure("late_percent_a_day = 10")
    week.type("ada_101", "7.2")
    week.type("ada_101", "2", "late")
    week.grade()
    week.resolve("sheet", "use")
    assert (week.column()["ada_101"], week.column("late")["ada_101"]) == ("7.2", "2")


@pytest.mark.parametrize("typed", ["+1", "80", "good", ""])
def test_a_cell_that_is_no_mark_can_only_be_ignored(week, typed):
    week.type("ada_101", typed)
    week.grade()
    assert week.column("choices", "reviews.csv")["ada_101"] == "ignore"
    week.resolve("sheet", "ignore")
    assert week.column() == FIRST


@pytest.mark.parametrize("sheet", ["grades.csv", "canvas.csv"])
def test_a_sheet_that_stayed_open_during_a_run_changes_nothing(week, sheet):
    header, *rows = week.rows(sheet)
    week.adjust("bo_102,,,0,")
    week.collect(CLASS | {f"bo_LATE_102_9002_{EX1}.py": work()})
    week.grade()
    week.save(sheet, [header, *rows[:1], *reversed(rows[1:])])
    week.grade()
    assert week.canvas() == {"101": "9", "102": "9"} and list(week.reviews()) == ["cy_103"]


def test_only_the_changed_cell_of_a_stale_sheet_is_asked_about(week):
    still_open = week.rows("grades.csv")
    week.collect(CLASS | {f"bo_LATE_102_9002_{EX1}.py": work()})
    week.grade()
    week.save("grades.csv", still_open)
    week.type("ada_101", "1", TRACE)
    week.grade()
    week.resolve("sheet", "use")
    assert week.canvas() == {"101": "8", "102": "9"}


def test_a_sheet_that_is_only_saved_again_holds_no_edit(new):
    new.configure(f'modules = ["ex1"]\npoints."{TRACE}" = 0.3333')
    new.collect({f"{name}/{EX1}.py": work() for name in ("007", "=Zoë")})
    new.grade()
    header, *rows = new.rows("grades.csv")
    text = "\r\n".join(";".join(row) for row in [header, *reversed(rows), ["", "", "7.33"]])
    text = text.replace(".3333", ",33").replace("007", "7")
    (new.out / "grades.csv").write_bytes(text.encode("utf-8-sig"))
    new.grade()
    assert new.reviews() == {}


def test_a_mark_that_the_kit_did_not_export_is_neither_adopted_nor_overwritten(week):
    export(week, {"101": "90", "102": "0", "104": "0"})
    assert {s for s, kind in week.reviews().items() if kind == "gradebook"} == {
        *("ada_101", "bo_102", "di_104")
    }
    assert week.canvas() == {}
    ids = week.column("id", "reviews.csv")
    week.resolve(ids["ada_101"], "adopt")
    week.resolve("gradebook", "replace")
    assert week.canvas() == {"101": "90.00", "102": "55.56"} and "di_104" not in week.column()
    week.configure(f'points."{TRACE}" = 38')
    week.grade()
    assert (week.column()["ada_101"], week.canvas()["101"]) == ("40.5", "90.00")


def test_an_exported_mark_is_replaced_and_listed_even_if_someone_set_it_back(week):
    export(week, {})
    week.adjust("bo_102,,9,,")
    week.grade()
    assert "Will replace in Canvas: bo_102 from 55.56 to 100" in export(week, {"102": "55.56"})


def test_an_older_export_does_not_hide_a_mark_in_a_newer_one(week):
    export(week, {}, name="old.csv")
    export(week, {"101": "90"})
    week.grade("--gradebook", "old.csv")
    assert week.reviews()["ada_101"] == "gradebook"


def test_another_assignments_column_is_refused(week):
    export(week, {})
    with pytest.raises(Refused, match="marks go to 'Homework 1'"):
        export(week, {}, "Homework 2")


def test_the_zip_holds_the_pages_that_changed_since_any_were_sent(week):
    export(week, {})
    # An upload of the marks does not show that the pages were uploaded too.
    assert "eigenlings sent" in export(week, {"101": "100.00", "102": "55.56"})
    assert len(week.pages_in("canvas-feedback.zip")) == 2
    week.command("sent", week.out)
    assert not (week.out / "canvas-feedback.zip").exists()
    week.adjust("bo_102,,,,See me.")
    week.grade()
    week.grade()
    assert list(week.pages_in("canvas-feedback.zip").values()) == ["bo_102"]
    assert len(week.pages_in("canvas-feedback-all.zip")) == 2


@pytest.mark.parametrize("is_edited", [False, True])
def test_the_sent_zip_is_reused_as_the_full_zip_unless_it_was_edited(week, monkeypatch, is_edited):
    export(week, {})
    content = (week.out / "canvas-feedback.zip").read_bytes()
    if is_edited:
        (week.out / "canvas-feedback.zip").write_bytes(b"something else")
    else:
        monkeypatch.setattr(feedback_zips, "zipped", None)
    week.command("sent", week.out)
    assert (week.out / "canvas-feedback-all.zip").read_bytes() == content


def test_an_edit_is_found_under_reworded_headings(week):
    week.type("bo_102", "1", TRACE)
    header, *rows = week.rows("grades.csv")
    week.save("grades.csv", [[cell.replace("_", " ").title() for cell in header], *rows])
    week.grade()
    week.resolve("sheet", "use")
    assert week.column()["bo_102"] == "4"
