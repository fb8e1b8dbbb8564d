"""The rows of adjustments.csv, and the marks by hand that they give."""

import pytest
from support.instructor import EX1, EX2, TRACE, VALUES, VECTORS, work
from support.small_class import CLASS, refuses


def edit(week, student, /, **cells):
    header, *rows = week.rows("adjustments.csv")
    row = [row for row in rows if row[0] == student][-1]
    for column, text in cells.items():
        row[header.index(column)] = text
    week.save("adjustments.csv", [header, *rows])


def resubmit(week, version=1, wrong=(VALUES,)):
    week.collect(CLASS | {f"bo_LATE_102_9002_{EX1}.py": work(wrong=wrong, version=version)})
    return week.grade()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("ada_101,trace,1,,", "no task 'trace'"),
        (f"ada_101,{TRACE.partition('.')[2]},1,,", f"is it '{TRACE}'"),
        (f"ada_101,{TRACE},3,,", "above the maximum of 2"),
        ("ada_101,,seven,,", "in points, 'seven' is not a number"),
        ("ada_101,,-1,,", "not a number of at least 0"),
        ("ada_101,,nan,,", "not a number"),
        ("ada_101,,+1,,", "could be a bonus or the mark itself"),
        (f"ada_101,{TRACE},,2,", "days_late is for the whole submission"),
        (f"ada_101,{TRACE},excused,,", "for the whole assignment"),
        ("ada_101,,,,", "no points, days_late or reason"),
        ("ada_101,,7,5,,why", "'why' is not an id"),
        ("ada_101,,7,,,,,,delete", "its action is 'delete'"),
        ("ada_101,,7,,,,,,withdraw", "nothing to withdraw"),
        ("ada_101,,1.200,,,,2000", "points is ambiguous"),
    ],
)
def test_a_bad_row_holds_up_only_its_student_until_it_is_fixed(week, row, words):
    week.adjust('bo_102,,6,,"two\nlines"', row)
    for _ in range(2):
        said = week.grade()
        assert words in said and week.canvas() == {"102": "6"}
    week.save("adjustments.csv", week.rows("adjustments.csv")[:-1])
    week.grade()
    assert week.canvas() == {"101": "9", "102": "6"}


def test_a_file_that_cannot_be_read_is_refused(week):
    week.adjust('ada_101,,7,,"why')
    refuses(week, "line 2 has a stray double quote")


def test_a_mark_for_nobody_is_asked_about_and_can_be_corrected(week):
    week.adjust("ada_110,,7,,")
    assert "no student 'ada_110' (is it 'ada_101'?)" in week.grade()
    edit(week, "ada_110", student="ada_101")
    week.grade()
    assert week.adjustments() == ["ada_101,,7,,"] and "ada_110" not in week.reviews()


def test_an_extension_waits_for_the_work(week):
    week.configure("late_percent_a_day = 10")
    week.adjust("di_104,,,0,Agreed.", "bo_102,,,1,")
    assert "these students submit work (1): di_104" in week.grade()
    assert week.canvas() == {"101": "9", "102": "4.5"}
    week.collect({f"di_LATE_104_9004_{EX1}.py": work()}, "late.zip")
    week.grade(of="late.zip")
    assert week.column()["di_104"] == "9" and "Agreed." in week.feedback("di_104")


def test_the_file_keeps_its_form_and_a_persons_own_columns(week):
    text = "Reason;Student;Task;Points;Days late;Who\r\nRéussi;BO_102 ;;6,5;;me"
    (week.out / "adjustments.csv").write_bytes(text.encode("utf-8-sig"))
    for _ in range(2):
        week.grade()
    header, row = week.rows("adjustments.csv", ";")
    assert (header[-1], row[:5], row[-1]) == ("Who", ["bo_102", "", "6,5", "", "Réussi"], "me")
    assert week.canvas()["102"] == "6.5" and "Réussi" in week.feedback("bo_102")


def test_the_later_decision_counts_in_any_order_of_rows(week):
    week.adjust(f"bo_102,{VECTORS},1,,", f"bo_102,{VECTORS},2,,", f"bo_102,{EX1}.written,2,,")
    assert f"marks for {EX1}.written, which this assignment does not count" in week.grade()
    header, *rows = week.rows("adjustments.csv")
    week.save("adjustments.csv", [header, *reversed(rows)])
    week.grade()
    assert week.column()["bo_102"] == "7"


def test_only_the_action_ends_a_decision_and_keep_brings_it_back(week):
    week.adjust("bo_102,,8,,")
    week.grade()
    week.save("adjustments.csv", week.rows("adjustments.csv")[:1])
    week.grade()
    assert week.column()["bo_102"] == "8"
    edit(week, "bo_102", action="withdraw")
    assert "Changed: bo_102 from 8 to 5" in week.grade()
    edit(week, "bo_102", action="keep")
    assert "Changed: bo_102 from 5 to 8" in week.grade()
    edit(week, "bo_102", action="withdraw")
    week.grade()
    week.adjust("bo_102,,8,,")
    assert "Changed: bo_102 from 5 to 8" in week.grade()


def test_a_stale_file_neither_erases_nor_restores_a_mark(week):
    week.adjust("bo_102,,8,,")
    as_typed = week.rows("adjustments.csv")
    week.grade()
    with_id = week.rows("adjustments.csv")
    edit(week, "bo_102", points="6")
    week.adjust("cy_103,,7,,")
    week.grade()
    week.save("adjustments.csv", with_id)
    week.grade()
    assert week.column() == {"ada_101": "9", "bo_102": "6", "cy_103": "7"}
    # This one could also have been typed again, so it is a question.
    week.save("adjustments.csv", as_typed)
    week.grade()
    assert week.reviews() == {"bo_102": "row"}
    week.resolve("row", "ignore")
    week.save("adjustments.csv", as_typed)
    week.grade()
    assert week.column() == {"ada_101": "9", "bo_102": "6", "cy_103": "7"}


def test_a_row_that_is_copied_for_another_student_leaves_the_first(week):
    week.adjust("bo_102,,8,,")
    week.grade()
    header, row = week.rows("adjustments.csv")
    week.save("adjustments.csv", [header, row, ["cy_103", *row[1:]]])
    week.grade()
    assert week.column() == {"ada_101": "9", "bo_102": "8", "cy_103": "8"}


def test_a_conflicted_copy_is_mentioned_and_its_new_rows_are_asked_about(week):
    week.adjust("cy_103,,7,,")
    week.grade()
    week.save(
        "adjustments (conflicted copy).csv", [*week.rows("adjustments.csv"), ["bo_102", "", "8"]]
    )
    assert "adjustments (conflicted copy).csv looks like a copy" in week.grade()
    assert week.reviews() == {"bo_102": "row"}
    week.resolve("row", "use")
    assert week.column() == {"ada_101": "9", "bo_102": "8", "cy_103": "7"}


def test_a_mark_on_changed_work_is_not_approved_by_a_new_reason(week):
    week.adjust(f"bo_102,{VECTORS},2,,Nealry.")
    assert "Review bo_102" in resubmit(week)
    edit(week, "bo_102", reason="Nearly.")
    week.grade()
    assert week.reviews()["bo_102"] == "changed" and week.column(TRACE)["bo_102"] == "2"
    edit(week, "bo_102", action="keep")
    confirming = week.rows("adjustments.csv")
    week.grade()
    assert week.column()["bo_102"] == "4" and "Nearly." in week.feedback("bo_102")
    week.save("adjustments.csv", confirming)
    resubmit(week, version=2)
    assert week.reviews()["bo_102"] == "changed"
    week.resolve("changed", "withdraw")
    assert week.column()["bo_102"] == "6"


def test_a_tasks_mark_outlasts_changes_to_another_module(new):
    files = {f"{s}/{module}.py": work(module) for s in "ab" for module in (EX1, EX2)}
    new.collect(files)
    new.grade("--modules", "ex1,ex2")
    new.adjust(f"a,{TRACE},0,,Copied from the lesson.")
    new.collect(files | {f"a/{EX2}.py": work(EX2, version=1)})
    new.grade()
    assert new.column()["a"] == "17"


def test_a_mark_by_hand_keeps_its_share_when_the_points_change(week):
    week.adjust(f"bo_102,{TRACE},2,,", "cy_103,,4.5,,")
    week.grade()
    week.configure(f'points."{TRACE}" = 10')
    week.grade()
    assert (week.column(TRACE)["bo_102"], week.column()["cy_103"]) == ("10", "8.5")


def test_a_mark_that_is_typed_while_the_points_change_is_asked_about(week):
    week.adjust(f"bo_102,{TRACE},1,,")
    week.configure(f'points."{TRACE}" = 10')
    week.grade()
    week.resolve("row", "old-points")
    assert week.column(TRACE)["bo_102"] == "5"


def test_a_total_by_hand_needs_review_when_the_modules_change(new):
    new.collect({f"{s}/{module}.py": work(module) for s in "ab" for module in (EX1, EX2)})
    new.grade("--assignment", "hw1", "--modules", "ex1")
    new.adjust("a,,4.5,,")
    new.grade()
    new.grade("--modules", "ex1,ex2")
    assert new.reviews() == {"a": "modules"} and new.column()["b"] == "19"
    new.resolve("modules", "keep")
    assert new.column()["a"] == "9.5"


def test_marking_the_tasks_in_doubt_ends_the_review_and_keeps_the_other_points(new):
    new.collect({f"a/{EX2}.py": work(EX2), f"a/{EX1}.pdf": "%PDF", f"b/{EX1}.py": work()})
    new.grade("--modules", "ex1,ex2")
    assert list(new.reviews()) == ["a"]
    new.adjust(*(f"a,{task},1,," for task in (TRACE, VALUES, VECTORS)))
    new.grade()
    assert new.column()["a"] == "13"


def test_a_bonus_and_an_excusal(week):
    week.adjust("ada_101,bonus,+1,,Extra plot.", "cy_103,,Excused,,")
    assert "Changed: cy_103 from needs review to excused" in week.grade()
    assert week.canvas() == {"101": "10", "102": "5", "103": "EX"}
    assert week.column("status")["cy_103"] == "excused"


def test_days_are_never_guessed_and_a_mark_by_hand_is_penalised_too(week):
    week.configure("late_percent_a_day = 10")
    assert "Canvas says that the work is late" in week.grade() and week.canvas() == {"101": "9"}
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
    assert "Earlier work was counted as 1 day late, and the new work may be later" in said
    assert "This work has no date" in said and week.canvas() == {}
