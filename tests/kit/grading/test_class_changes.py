"""Exports of one section, renamed groups, and names that look like something else."""

import os

import pytest
from support.instructor import EX1, TRACE, VECTORS, work
from support.platform_files import Participant, canvas_export, moodle_folder, worksheet

ADA_AND_BO = "student,group\nada,{0}\nbo,{0}\ncy,{1}\ndi,{1}\n"


def with_gradebook(instructor, text):
    (instructor.home / "export.csv").write_text(text, encoding="utf-8")
    return instructor.grade("--gradebook", "export.csv")


def test_an_export_of_one_section_keeps_what_the_others_showed(week):
    first = [("Ada", "101", "", "EX"), ("Bo", "102", "", "3"), ("Di", "104", "", "")]
    with_gradebook(week, canvas_export(first, most="9"))
    week.adjust("di_104,,6,,")
    with_gradebook(week, canvas_export([("Cy", "103", "", "")], most="100"))
    assert week.column("status")["ada_101"] == "excused" and week.column()["di_104"] == "6"
    assert week.canvas() == {}
    assert "Canvas has 3 of 9" in week.column("reason", "reviews.csv")["bo_102"]
    with_gradebook(week, canvas_export([("Ada", "101", "", "")], most="9"))
    assert [(row[1], row[-1]) for row in week.rows("canvas.csv")[2:]] == [("101", "9.00")]


def test_a_worksheet_of_one_group_keeps_the_others_and_their_unsent_pages(new):
    people = [Participant(n, f"S {n}", group=f"Team {'AB'[n % 2]}") for n in range(11, 15)]
    teams = [("Team A", 1), ("Team B", 2)]
    new.configure('modules = ["ex1"]')
    new.collect({f"{moodle_folder(*team)}{EX1}.py": work() for team in teams})
    with_gradebook(new, worksheet(people))
    marks = new.column()
    with_gradebook(new, worksheet(people[1::2]))
    assert new.column() == marks and len(marks) == 4
    new.command("sent", new.out)
    with_gradebook(new, worksheet(people[::2]))
    assert list(new.pages_in("moodle-feedback.zip").values()) == ["Team B"]


@pytest.fixture
def pairs(new):
    """With decisions for the group `one`, and then for one of its members."""
    (new.home / "pairs.csv").write_text(ADA_AND_BO.format("one", "two"))
    new.configure('modules = ["ex1"]\ngroups = "pairs.csv"')
    new.collect({f"ada/{EX1}.py": work(), f"cy/{EX1}.py": work(wrong=[VECTORS])})
    new.grade()
    new.adjust(f"one,{TRACE},1,,", f"bo,{TRACE},0,,")
    new.grade()
    return new


def test_a_renamed_group_keeps_its_decisions(pairs):
    (pairs.home / "pairs.csv").write_text(ADA_AND_BO.format("uno", "two"))
    pairs.grade()
    assert pairs.column() == {"ada": "8", "bo": "7", "cy": "5", "di": "5"} and not pairs.reviews()
    pairs.type("one", "1.5", "points", "adjustments.csv")
    pairs.grade()
    assert pairs.column()["ada"] == "8.5"
    pairs.collect({f"ada/{EX1}.py": work(version=1)})
    pairs.grade()
    pairs.resolve("ada", "0.5")
    assert pairs.column()["ada"] == "7.5" and not pairs.reviews()


@pytest.mark.parametrize(("choice", "points"), [("keep", "8"), ("withdraw", "9")])
def test_a_name_that_passes_to_another_group_is_asked_about(pairs, choice, points):
    (pairs.home / "pairs.csv").write_text(ADA_AND_BO.format("two", "one"))
    pairs.grade()
    assert pairs.reviews() == dict.fromkeys(["ada", "bo", "cy", "di"], "student")
    pairs.resolve("cy", choice)
    assert pairs.column() == {"ada": points, "bo": "7", "cy": "5", "di": "5"}


def test_an_edit_is_found_whatever_the_student_is_called(new):
    new.collect({f"{name}/{EX1}.py": work(wrong=[VECTORS]) for name in ("(out of)", "bo")})
    new.grade("--modules", "ex1")
    new.type("(out of)", "7")
    new.grade()
    assert len(new.rows("reviews.csv")[1:]) == 1
    new.resolve("sheet", "use")
    assert new.column() == {"(out of)": "7", "bo": "5"}


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_only_its_owner_can_read_the_ledger_which_holds_the_seed(week):
    assert (week.out / "ledger.sqlite").stat().st_mode & 0o077 == 0
