"""Settings, gradebooks and decisions that change after an assignment was graded."""

import re
from pathlib import Path

import pytest
from support.instructor import EX1, EX2, TRACE, VALUES, VECTORS, Refused, work
from support.platform_files import canvas_export
from support.small_class import refuses

from eigenlings.marks.reviews import KINDS

LATE = "late_percent_a_day = 10\ndue = 2027-02-{:02}T23:59:00Z\n"


def on_blackboard(module, day):
    return {f"HW_ada_attempt_2027-02-{day:02}-12-00-00_{module}.py": work(module)}


def export(instructor, marks, title="hw1"):
    students = [("Ada", "101"), ("Bo", "102"), ("Cy", "103"), ("Di", "104")]
    rows = [(name, id, "", marks.get(id, "")) for name, id in students]
    (instructor.home / "export.csv").write_text(canvas_export(rows, [title], "9"))
    return instructor.grade("--gradebook", "export.csv")


@pytest.mark.parametrize(
    ("start", "options"),
    [
        ('modules = ["ex{0}"]\n', ()),
        ('[assignments.hw{0}]\nmodules = ["ex{0}"]\n', ("--assignment", "hw1")),
        ("", ("--modules", "ex1")),
    ],
)
def test_settings_that_are_rewritten_for_the_next_homework_leave_the_last_one(new, start, options):
    new.configure(start.format(1) + LATE.format(1))
    new.collect(on_blackboard(EX1, 3))
    new.grade(*options)
    assert new.column() == {"ada": "7.2"}
    new.configure(start.format(2) + LATE.format(20).replace("10", "25") + f'points."{TRACE}" = 5')
    new.command("totals", new.out, "--out", "totals.csv")
    assert new.column() == new.column("total", "../totals.csv") == {"ada": "7.2"}
    assert "keeps the settings that it was last graded with" in new.resolve("ada", "latest")


@pytest.mark.parametrize("setting", ["credit.minor = 0.5", "max_days_late = 0", 'groups = "g.csv"'])
def test_a_run_from_another_folder_drops_no_setting_that_bears_on_a_mark(week, setting):
    (week.home / "g.csv").write_text("student,group\nada_101,one\nbo_102,one\n")
    week.configure(setting)
    week.grade()
    download, week.home = week.home / "class.zip", week.home / "elsewhere"
    week.home.mkdir()
    refuses(week, "add --settings", of=download)


def test_a_column_that_the_stored_gradebook_lacks_does_not_drop_its_excusals(week):
    export(week, {"101": "EX"})
    week.configure('gradebook_column = "Homework 1"')
    refuses(week, "gradebook_column")
    export(week, {"101": "EX"}, "Homework 1")
    week.configure('modules = ["ex1"]\ngradebook_column = "Homework one"')
    with pytest.raises(Refused, match="gradebook_column"):
        week.command("totals", week.out, "--out", "totals.csv")
    assert week.column("status")["ada_101"] == "excused"


def test_a_mark_that_will_replace_an_excusal_is_listed(week):
    week.adjust("ada_101,,excused,,")
    week.grade()
    week.adjust("ada_101,,7,,")
    assert "Will replace in Canvas: ada_101 from excused to 7" in export(week, {"101": "EX"})


def test_a_partners_item_says_that_the_adopted_mark_would_replace_the_groups_new_one(week):
    export(week, {"102": "5", "104": "5"})
    week.resolve("gradebook", "adopt")
    week.adjust("bo_102,,8,,")
    week.grade()
    assert [(row[1], row[-1]) for row in week.rows("canvas.csv")[2:]] == [
        ("101", "9.00"),
        ("102", "8.00"),
    ]
    assert "`replace` lets the kit's mark replace it" in export(week, {"102": "8", "104": "8"})


@pytest.mark.parametrize("row", [f"ada_101,{TRACE},1,,", "ada_101,,,0,"])
def test_a_decision_that_an_adopted_mark_hides_is_pointed_out(week, row):
    export(week, {"101": "7"})
    assert "withdraw the total" not in week.resolve("gradebook", "adopt")
    week.adjust(row)
    assert "withdraw the total (1): ada_101" in week.grade()


def test_work_that_was_taken_out_uses_no_slip_days(new):
    new.configure(
        "slip_days = 2\n"
        f'[assignments.hw1]\nmodules = ["ex1"]\n{LATE.format(1)}'
        f'[assignments.hw2]\nmodules = ["ex2"]\n{LATE.format(10)}'
    )
    for name, files in {"hw1": on_blackboard(EX1, 3), "hw2": on_blackboard(EX2, 12)}.items():
        new.command("grade", new.collect(files), "--assignment", name)
    assert new.column("slip_days", "hw2/grades.csv") == {"ada": ""}
    new.command("resolve", "marks/hw1", "ada", "remove")
    assert new.column("slip_days", "hw2/grades.csv") == {"ada": "2"}


def test_a_groups_mark_does_not_end_a_members_excusal(new):
    (new.home / "pairs.csv").write_text("student,group\nada,one\nbo,one\n")
    new.configure('modules = ["ex1"]\ngroups = "pairs.csv"')
    new.collect({f"{name}/{EX1}.py": work() for name in ("one", "cy")})
    new.grade()
    new.adjust("bo,,excused,,", "one,,8,,")
    new.grade()
    assert new.column() == {"ada": "8", "bo": "", "cy": "9"}
    new.type("bo", "withdraw", "action", "adjustments.csv")
    new.grade()
    assert new.column()["bo"] == "8"


def test_an_adopted_mark_is_not_overwritten_where_the_assignment_has_no_points(week):
    week.configure("".join(f'points."{task}" = 0\n' for task in (TRACE, VALUES, VECTORS)))
    export(week, {"101": "7"})
    assert "Will replace" not in week.resolve("gradebook", "adopt")
    assert "101" not in [row[1] for row in week.rows("canvas.csv")]


def test_a_mark_that_is_gone_is_listed_and_a_new_label_is_not(week):
    (week.home / "roster.csv").write_text("student,name,canvas\ndi,Di,104\ned,Ed,105\n")
    week.configure('roster = "roster.csv"')
    week.adjust("di,,excused,,", "ed,,4,,")
    week.grade()
    week.type("ed", "withdraw", "action", "adjustments.csv")
    week.collect({f"di_104_9004_{EX1}.py": work()})
    changes = [line for line in week.grade().splitlines() if line.startswith("Changed")]
    assert changes == ["Changed: ed from 4 to no mark"] and "di_104" in week.column()
    assert "feedback/ed.html" not in (week.out / "index.html").read_text(encoding="utf-8")


def test_a_platforms_mark_outside_the_usual_range_can_be_adopted_and_given_a_reason(week):
    export(week, {"101": "11", "102": "-1"})
    week.resolve("gradebook", "adopt")
    week.type("ada_101", "Extra credit.", "reason", "adjustments.csv")
    week.grade()
    assert week.column() == {"ada_101": "11", "bo_102": "-1", "cy_103": ""}
    assert [row[-1] for row in week.rows("canvas.csv")[2:]] == ["11.00", "-1.00"]
    assert "Extra credit." in week.feedback("ada_101")


def test_a_new_roster_reaches_a_folder_that_the_settings_do_not_name(week):
    (week.home / "roster.csv").write_text("student,name,canvas\nalovelace,Ada,101\n")
    week.configure("")
    week.grade()
    week.configure('roster = "roster.csv"')
    week.command("totals", week.out, "--out", "totals.csv")
    assert week.column("total", "../totals.csv")["alovelace"] == "9"
    assert "keeps the settings" not in week.resolve("sheet", "use")


def test_a_kind_with_no_open_item_is_no_error_but_a_misspelt_one_is(week):
    assert "no open review items of the kind `sheet`." in week.resolve("sheet", "use")
    with pytest.raises(Refused, match="shet"):
        week.resolve("shet", "use")
    kinds = (Path(__file__).parents[3] / "docs/marks.md").read_text(encoding="utf-8")
    rows = kinds.partition("| Kind |")[2].partition("\n\n")[0].splitlines()[2:]
    named = {kind for row in rows for kind in re.findall("`(.+?)`", row.split("|")[1])}
    assert {"late", "deleted"} <= named <= set(KINDS)


def test_the_settings_time_zone_orders_times_that_have_none(new):
    new.configure('modules = ["ex1"]\ntime_zone = "America/New_York"')
    new.collect(on_blackboard(EX1, 3))  # at 17:00 UTC
    new.grade()
    metadata = (
        "submission_1:\n  :submitters:\n  - :name: Ada\n    :sid: ada\n"
        "  :created_at: 2027-02-03 15:00:00 Z\n"
    )
    earlier = {f"submission_1/{EX1}.py": work(wrong=[VECTORS])}
    new.collect(earlier | {"submission_metadata.yml": metadata})
    new.grade()
    assert new.column() == {"ada": "9"}
    new.configure('modules = ["ex1"]')
    new.grade()
    assert new.reviews() == {"ada": "attempt"}


def test_totals_reports_a_new_mark_for_a_misspelt_student(week):
    week.adjust("adda_101,,7,,")
    assert "no student 'adda_101'" in week.command("totals", week.out, "--out", "totals.csv")


def test_the_terms_folder_is_refused_with_the_names_of_its_output_folders(new):
    new.command("grade", new.collect(on_blackboard(EX1, 3)), "--modules", "ex1")
    with pytest.raises(Refused, match=r"give one of marks.eigenlings"):
        new.command("resolve", ".", "late", "on-time")
