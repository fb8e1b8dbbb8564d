"""Which modules `grade` marks, what joins an output folder, and the marks that people give."""

import json
import re

import pytest
from folders import contents
from instructor import EX1, EX2, EX3, TRACE, VALUES, VECTORS, Instructor, Refused, work
from messy_uploads import write_tree
from the_kit import curriculum

from eigencheck.tasks.record import RECORD

CLASS = {
    f"ada_101_9001_{EX1}.py": work(),
    f"bo_LATE_102_9002_{EX1}.py": work(wrong=[VECTORS]),
    "cy_103_9003_homework.pdf": "%PDF",
}
FIRST = {"ada_101": "9", "bo_102": "5", "cy_103": ""}


def packed(student, modules, name="eigenlings", done=None, terms=()):
    files = {f"{student}/exercises/{module}.py": work(module) for module in done or modules}
    record = {"assignment": name, "modules": modules, "terms": terms}
    return files | {f"{student}/{RECORD}": json.dumps(record)}


@pytest.fixture
def new(tmp_path):
    return Instructor(tmp_path)


@pytest.fixture
def week(new):
    """With a Canvas download graded once."""
    new.collect(CLASS)
    new.grade("--modules", "ex1")
    return new


def refuses(instructor, words, *options, **more):
    before = contents(instructor.out)
    with pytest.raises(Refused, match=words):
        instructor.grade(*options, **more)
    after = contents(instructor.out)
    assert before | {".lock": b""} == after | {".lock": b""}


def test_the_handouts_record_chooses_the_modules(new):
    new.collect(packed("a", [EX1, EX2]) | packed("b", [EX1, EX2], done=[EX1]) | {"c/x.pdf": ""})
    assert "Modules: ex1,ex2 (as the handouts' record says)" in new.grade()
    assert (new.column(), new.column("max_points")["a"]) == ({"a": "19", "b": "9", "c": ""}, "19")
    assert "already holds" in new.grade()


def test_the_record_names_the_assignment_whose_terms_apply(new):
    new.configure(f'[assignments.hw1]\nmodules = ["ex1"]\npoints."{TRACE}" = 13')
    new.collect(packed("a", [EX1], "hw1") | packed("b", [EX1], "hw1"))
    assert "Modules of hw1: ex1" in new.grade()
    assert new.column() == {"a": "20", "b": "20"}
    refuses(new, "no assignment 'hw7'", "--assignment", "hw7")


TERMS = [
    f'points."{TRACE}" = 3',
    "limits.time_factor = 2",
    "late_percent_a_day = 5",
    "written = true",
]


@pytest.mark.parametrize("terms", TERMS)
def test_a_folders_terms_change_only_through_their_own_file_or_a_named_one(week, terms):
    week.configure(terms)
    week.grade()
    elsewhere = Instructor(week.home / "elsewhere")
    elsewhere.out = week.out
    elsewhere.collect(CLASS)
    refuses(elsewhere, f"no settings were read.* --settings {week.home}/eigenlings.toml to keep")
    elsewhere.configure(f'points."{TRACE}" = 30')
    refuses(elsewhere, "eigenlings.toml here does not have them")
    assert "Changed" not in elsewhere.grade("--settings", "../eigenlings.toml")
    week.configure("")
    week.grade()
    assert week.column() == FIRST


@pytest.mark.parametrize("format", ["module", "colab"])
def test_handouts_with_terms_of_their_own_are_not_marked_without_them(new, format):
    new.configure(f'[assignments.hw1]\nmodules = ["ex1"]\n{TERMS[2]}')
    new.command("handout", "class/ada", "--assignment", "hw1", "--format", format)
    refuses(new, "add --assignment hw1", "--modules", "ex1,ex2", of="class")
    new.configure('[assignments.hw2]\nmodules = ["ex2"]')
    refuses(new, "here does not have them", of="class")
    (new.home / "eigenlings.toml").unlink()
    for options in ([], ["--modules", "ex1"], ["--assignment", "hw1"]):
        refuses(new, r"\(a late penalty\), and no settings were read", *options, of="class")
    new.configure('[assignments.hw1]\nmodules = ["ex1"]')
    assert "Modules of hw1" in new.grade(of="class")


def test_one_students_record_does_not_stop_the_class(new):
    new.collect(packed("a", [EX1]) | packed("b", [EX1]) | packed("c", [EX1], terms=["points"]))
    assert "Graded 3 of 3" in new.grade()


def test_the_core_is_chosen_only_where_all_of_it_was_handed_in(new):
    new.collect(
        {f"s{n % 2}/{m}.py": work(m) for n, m in enumerate(curriculum.core)} | {f"s3/{EX1}.py": ""}
    )
    assert "the core" in new.grade()
    assert new.column("max_points")["s0"] == "100"


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (CLASS, "--modules ex1` or `eigenlings grade class.zip .* --modules ex1,ex2,.*,ex8`"),
        (packed("a", [EX1]) | packed("b", [EX2]), "records differ.*--modules ex.` or .*ex.`"),
        (packed("a", ["dna"], done=[EX1]) | packed("b", ["dna"], done=[EX1]), "--curriculum"),
    ],
)
def test_modules_are_never_guessed(new, files, words):
    new.collect(files)
    with pytest.raises(Refused, match=words):
        new.grade()
    assert not new.out.exists()


def test_a_folder_refuses_another_assignment(week):
    week.collect({f"ada_101_9101_{EX2}.py": work(EX2)}, "week2.zip")
    refuses(week, "another assignment", of="week2.zip")
    refuses(week, "another assignment", "--modules", "ex2", of="week2.zip")
    refuses(week, "another assignment", "--modules", "ex1,ex2", of="week2.zip")


def test_a_folder_refuses_a_later_handout_that_carries_its_modules_on(new):
    new.collect(packed("a", [EX1]) | packed("b", [EX1]))
    new.grade()
    new.collect(packed("a", [EX1, EX3]) | packed("b", [EX1, EX3]))
    refuses(new, "another assignment")


def test_named_assignments_with_the_same_modules_stay_apart(new):
    new.collect(CLASS)
    new.grade("--assignment", "hw1", "--modules", "ex1")
    assert new.rows("canvas.csv")[0][5] == "hw1"
    refuses(new, "another assignment, hw1", "--assignment", "resit", "--modules", "ex1")


def test_modules_in_which_nobody_has_a_point_can_be_dropped(new):
    new.collect(CLASS)
    new.grade("--modules", "ex1,ex2")
    refuses(new, "another assignment", "--modules", "ex2")
    assert "Changed: ada_101 from 9 of 19 to 9 of 9" in new.grade("--modules", "ex1")


@pytest.mark.parametrize("name", ["index.html", "grades.csv", "feedback/ada_101.html"])
def test_a_file_of_the_users_own_is_never_replaced(new, name):
    new.collect(CLASS)
    write_tree(new.out, {name: "mine"})
    refuses(new, "not written by eigenlings", "--modules", "ex1")


def test_a_page_that_was_edited_is_kept(week):
    write_tree(week.out, {"index.html": "mine", "feedback/bo_102.html": "See me."})
    assert "index.html had been edited" in week.grade()
    assert (week.out / "index.edited-1.html").read_text() == "mine"
    assert (week.out / "earlier/bo_102.edited-1.html").read_text() == "See me."
    assert "had been edited" not in week.grade()


def test_late_work_joins_the_class_and_an_older_download_does_not_undo_it(week):
    late = {f"di_LATE_104_9004_{EX1}.py": work(), f"bobbie_LATE_102_9005_{EX1}.py": work()}
    week.collect(late, "late.zip")
    said = week.grade(of="late.zip")
    assert "Changed: bo_102 from 5 to 9" in said and "di_104 from no submission to 9" in said
    week.configure(f'points."{TRACE}" = 3')
    assert "newer work that was graded here since (1): bo_102" in week.grade()
    assert week.canvas() == {"101": "10", "102": "10", "104": "10"}
    assert "bobbie_102_9005_feedback.html" in week.pages_in("canvas-feedback.zip")


def test_the_first_download_does_not_undo_late_work_once_the_course_is_moved(tmp_path):
    first, moved = Instructor(tmp_path / "first"), Instructor(tmp_path / "moved")
    first.collect(CLASS)
    first.collect({f"bo_102_9005_{EX1}.py": work()}, "late.zip")
    first.grade("--modules", "ex1")
    first.grade(of="late.zip")
    first.home.rename(moved.home)
    moved.grade()
    assert moved.canvas()["102"] == "9"


def test_work_by_email_needs_its_students_name_and_keeps_their_row(week):
    for name in ("submission.zip", "submission (1).zip", "bo_102.zip"):
        week.collect({f"{EX1}.py": work()}, name)
    refuses(week, "nothing says whose", of="submission.zip")
    refuses(week, "nothing says whose", of="submission (1).zip")
    week.grade(of="bo_102.zip")
    week.grade()
    assert week.canvas() == {"101": "9", "102": "9"} and week.column("late")["bo_102"] == "yes"
    assert "bo_102" in week.pages_in("canvas-feedback.zip").values()


@pytest.mark.parametrize("place", ["week1", "week1/marks"])
def test_marks_are_not_put_in_a_handout(new, place):
    write_tree(new.home, {"week1/.handout.json": "{}"})
    new.collect(CLASS)
    new.out = new.home / place
    refuses(new, "is a handout", "--modules", "ex1")


@pytest.mark.parametrize(
    ("name", "points"),
    [("IMG_7.jpg", ""), ("Screenshot 2.png", ""), ("plot.png", "9"), ("answers/IMG_7.jpg", "9")],
)
def test_a_photograph_may_show_the_module_that_is_not_started(new, name, points):
    new.collect({f"a/{EX1}.py": work(), f"a/{name}": "", f"b/{EX1}.py": work()})
    new.grade("--modules", "ex1,ex2")
    assert new.column() == {"a": points, "b": "9"}


def test_totals_of_the_folder_above_names_the_output_folders(week):
    with pytest.raises(Refused, match=r"give marks$"):
        week.command("totals", ".", "--out", "totals.csv")


def test_a_name_that_was_cut_short_gets_the_whole_one_as_a_hint(week):
    week.adjust("bo,,1,,", f"bo_102,{TRACE.partition('.')[2]},1,,")
    refuses(week, f"is it 'bo_102'.*is it '{TRACE}'")


def test_a_stray_file_leaves_the_class_once_it_is_gone_and_so_does_a_deleted_result(new):
    write_tree(new.home / "class", {f"{s}/{EX1}.py": work() for s in "ab"} | {"notes.pdf": ""})
    new.grade("--modules", "ex1", of="class")
    (new.home / "class/notes.pdf").unlink()
    (new.home / "class/b").rename(new.home / "class/bo")
    new.grade(of="class")
    assert list(new.column()) == ["a", "b", "bo"]
    (new.out / "results/b.json").unlink()
    new.grade(of="class")
    assert list(new.column()) == ["a", "bo"] and not (new.out / "feedback/b.html").exists()


def test_a_malformed_result_is_graded_again(week):
    path = week.out / "results/ada_101.json"
    week.collect({f"di_104_9004_{EX1}.py": work()}, "late.zip")
    for points in ('"18"', "null", "NaN", "18", "[]"):
        path.write_text(re.sub(r'(?<="points": )[\d.]+', points, path.read_text(), count=1))
        week.grade(of="class.zip" if points == '"18"' else "late.zip")
        assert week.column()["ada_101"] == "9" and json.loads(path.read_text())["points"] == 9


def test_canvas_gets_no_blank_row(week):
    assert week.rows("canvas.csv") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "eigenlings"],
        ["Points Possible", "", "", "", "", "9"],
        ["ada", "101", "", "", "", "9"],
        ["bo", "102", "", "", "", "5"],
    ]
    assert week.column() == FIRST and week.column("late")["bo_102"] == "yes"


@pytest.mark.parametrize("sheet", ["grades.csv", "canvas.csv"])
def test_a_typed_mark_lasts_and_reaches_every_output(week, sheet):
    if sheet == "grades.csv":
        week.type("cy_103", "7")
    else:
        week.save(sheet, [*week.rows(sheet), ["cy", "103", "", "", "", "7"]])
    assert f"Taken from {sheet}" in week.grade()
    assert "Taken" not in week.grade()
    assert week.column()["cy_103"] == week.canvas()["103"] == "7"
    assert week.total_in_feedback("cy_103") == "7"
    assert week.adjustments() == ["cy_103,,7,,Marked by hand"]
    assert json.loads((week.out / "results/cy_103.json").read_text())["final"]["points"] == 7


def test_a_typed_task_is_that_tasks_mark_even_with_the_total_put_right(week):
    week.type("bo_102", "3", VECTORS)
    week.type("bo_102", "8")
    week.grade()
    assert week.adjustments() == [f"bo_102,{VECTORS},3,,Marked by hand"]
    assert week.canvas()["102"] == "8"


def test_an_earlier_automatic_mark_can_be_typed_back(week):
    week.collect(CLASS | {f"ada_101_9001_{EX1}.py": work(wrong=[TRACE])})
    week.grade()
    week.type("101", "9", "eigenlings", "canvas.csv", "ID")
    week.grade()
    assert week.column()["ada_101"] == "9"


def test_a_sheet_that_stayed_open_during_a_regrade_does_not_undo_it_unseen(week):
    still_open = week.rows("grades.csv")
    week.collect(CLASS | {f"bo_LATE_102_9002_{EX1}.py": work()})
    week.grade()
    week.save("grades.csv", still_open)
    week.type("cy_103", "7")
    assert "Review bo_102" in week.grade()
    assert week.canvas() == {"101": "9", "103": "7"}


def test_a_sheet_that_is_only_saved_again_holds_no_decision(new):
    new.configure(f'modules = ["ex1"]\npoints."{TRACE}" = 0.3333')
    new.collect({f"{name}/{EX1}.py": work() for name in ("007", "=Zoë")})
    new.grade()
    header, *rows = new.rows("grades.csv")
    text = "\r\n".join(";".join(row) for row in [header, *reversed(rows), ["", "", "7.33"]])
    text = text.replace(".3333", ",33").replace("007", "7")
    (new.out / "grades.csv").write_bytes(text.encode("cp1252"))
    new.grade()
    assert new.adjustments() == []


def test_sheets_that_disagree_or_hold_no_number_are_refused(week):
    week.type("ada_101", "8")
    week.type("101", "7", "eigenlings", "canvas.csv", "ID")
    refuses(week, "two marks were typed")
    week.type("101", "EX", "eigenlings", "canvas.csv", "ID")
    refuses(week, "canvas.csv: line 3: 'EX' is not a number")
    week.type("101", "9", "eigenlings", "canvas.csv", "ID")
    week.type("ada_101", "80")
    refuses(week, "grades.csv, line 2: 80 points are more than the 9")


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("ada_110,,7,,", "no student 'ada_110' .is it 'ada_101'"),
        ("ada_101,trace,1,,", "no task 'trace'"),
        (f"ada_101,{TRACE},3,,", "more than the 2"),
        ("ada_101,,seven,,", "in points, 'seven' is not a number"),
        ("ada_101,,-1,,", "not a number of at least 0"),
        ("ada_101,,nan,,", "not a number"),
        ("ada_101,,7,5,,why", "more cells than the header"),
        (f"ada_101,{TRACE},,2,", "days_late is for the whole submission"),
        ("ada_101,,,,", "no points, days_late or reason"),
        ('ada_101,,7,,"why', "stray double quote"),
    ],
)
def test_a_bad_row_is_refused_with_its_line(week, row, words):
    week.adjust('bo_102,,6,,"two\nlines"', row)
    refuses(week, f"line 4.*{words}")


def test_points_that_could_be_thousands_are_refused(week):
    week.adjust("ada_101,,1.200,,")
    week.grade()
    week.configure(f'points."{TRACE}" = 2000')
    refuses(week, "line 2: 1.200 points can be read two ways")


def test_rows_are_added_in_the_files_own_form(week):
    text = "Reason;Student;Task;Points;Days late;Who\r\nRéussi;BO_102 ;;6,5;;me"
    (week.out / "adjustments.csv").write_bytes(text.encode("cp1252"))
    week.type("cy_103", "7.5")
    week.grade()
    assert week.canvas() == {"101": "9", "102": "6.5", "103": "7.5"}
    assert "Réussi" in week.feedback("bo_102")
    added = "\r\nMarked by hand;cy_103;;7,5;;\r\n"
    assert (week.out / "adjustments.csv").read_bytes().decode("utf-8-sig") == text + added


def test_the_lower_of_two_rows_counts_and_that_is_said_once(week):
    week.adjust(f"bo_102,{VECTORS},1,,", f"bo_102,{VECTORS},2,,", f"bo_102,{EX1}.written,2,,")
    said = week.grade()
    assert "line 2: this mark for bo_102 gives way to line 3" in said
    assert f"{EX1}.written does not count" in said
    assert week.column()["bo_102"] == "7" and "gives way" not in week.grade()


def test_a_mark_whose_work_has_changed_waits_for_the_instructor(week):
    week.adjust(f"bo_102,{VECTORS},2,,Nearly.", "cy_103,,7,,Read it.")
    changed = {
        f"bo_LATE_102_9002_{EX1}.py": work(wrong=[VALUES]),
        "cy_103_9003_homework.pdf": "new",
    }
    week.collect(CLASS | changed)
    for _ in range(2):
        assert "Review bo_102: The work may have changed since" in week.grade()
    assert week.canvas() == {"101": "9"} and week.total_in_feedback("cy_103") == ""
    week.save(
        "adjustments.csv", [week.rows("adjustments.csv")[0], ["cy_103", "", "7", "", "Reread."]]
    )
    week.grade()
    assert week.canvas() == {"101": "9", "102": "6", "103": "7"}


def test_a_tasks_mark_outlasts_changes_to_another_module(new):
    files = {f"{s}/{module}.py": work(module) for s in "ab" for module in (EX1, EX2)}
    new.collect(files)
    new.grade("--modules", "ex1,ex2")
    new.adjust(f"a,{TRACE},0,,Copied from the lesson.")
    new.collect(files | {f"a/{EX2}.py": work(EX2, version=1)})
    new.grade()
    assert new.column()["a"] == "17"


def test_days_are_never_guessed_and_a_mark_by_hand_is_penalised_too(week):
    week.configure("late_percent_a_day = 10")
    said = week.grade()
    assert "Review bo_102: Canvas says that the work is late" in said
    assert "platform_late_policy" in said and week.canvas() == {"101": "9"}
    week.adjust("bo_102,,,2,", f"bo_102,{VECTORS},3,,")
    week.grade()
    assert (week.canvas()["102"], week.column("late")["bo_102"]) == ("6.4", "2")
    week.adjust("bo_102,,,0,Extension.")
    week.grade()
    assert week.canvas()["102"] == "8" and "Extension." in week.feedback("bo_102")


def test_days_do_not_pass_to_work_that_may_be_later(week):
    week.configure("late_percent_a_day = 10")
    week.adjust("bo_102,,,1,")
    week.grade()
    again = {f"bo_LATE_102_9005_{EX1}.py": work(), f"ada_101/{EX1}.py": work(version=1)}
    week.collect(again, "late.zip")
    said = week.grade(of="late.zip")
    assert "Review bo_102: The work has changed since its days_late" in said
    assert "Review ada_101: This work did not come through Canvas" in said


def test_a_typed_total_is_final_though_the_work_was_late(week):
    week.configure("late_percent_a_day = 10")
    week.type("bo_102", "3", "late")
    week.grade()
    assert week.column()["bo_102"] == "3.5"
    week.type("bo_102", "4")
    assert "with no late penalty off it" in week.grade()
    assert week.canvas()["102"] == "4"


def test_the_terms_totals(new):
    new.configure('[assignments.hw1]\nmodules = ["ex1"]\n[assignments.hw2]\nmodules = ["ex2"]')
    new.collect(CLASS)
    new.collect({f"adanew_101_9101_{EX2}.py": work(EX2), f"cy_103/{EX2}.py": work(EX2)}, "2.zip")
    with pytest.raises(Refused, match="--out other --assignment hw2` or"):
        new.command("grade", "2.zip", "--out", "other")
    for name, download in [("hw2", "2.zip"), ("hw1", "class.zip")]:
        new.out = new.home / name
        new.grade("--assignment", name, of=download)
    totals = ["totals", "hw1", "hw2", "--out", "totals.csv"]
    assert "No total yet, as a mark is still to come (1): cy_103" in new.command(*totals)
    assert new.rows("../totals.csv") == [
        ["student", "hw1", "hw2", "total", "max_points", "percent", "not_handed_in"],
        ["adanew_101", "9", "10", "19", "19", "100", ""],
        ["bo_102", "5", "0", "5", "19", "26.32", "hw2"],
        ["cy_103", "", "10", "", "19", "", ""],
    ]
    new.adjust("cy_103,,7,,")
    with pytest.raises(Refused, match="hw1 has changed since"):
        new.command(*totals)
    new.grade()
    assert "kept as totals.1.csv" in new.command(*totals)
    assert new.column("total", "../totals.csv")["cy_103"] == "17"
    with pytest.raises(Refused, match="hw1 is given 2 times"):
        new.command("totals", "hw1", "hw1", "--out", "totals.csv")
    new.collect({f"{name}/{EX2}.py": work(EX2) for name in ("Ada", "Bo")}, "3.zip")
    new.command("grade", "3.zip", "--out", "hw3", "--modules", "ex2")
    with pytest.raises(Refused, match="no student in common"):
        new.command("totals", "hw1", "hw3", "--out", "totals.csv")
