"""The one calculation of a final mark."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eigenlings.content.questions import Question, RubricItem
from eigenlings.marks.attempts import Attempt, Reading
from eigenlings.marks.decisions import BONUS, Basis, Decision
from eigenlings.marks.final import final_mark
from eigenlings.marks.policy import LatePolicy, Policy
from eigenlings.marks.results import Doubt, Result, TaskResult
from eigenlings.marks.student_record import StudentRecord
from eigenlings.platforms import Account

ZONE = "America/New_York"
# The clocks go forward on the night after it.
DUE = datetime(2027, 3, 13, 23, 59, tzinfo=ZoneInfo(ZONE))
POLICY = Policy({"m.f": 4, "m.g": 6})
RUBRIC = (RubricItem("why", "Says why", 3), RubricItem("how", "Says how", 1))
QUESTION = Question("m.written", "m", "", "", 4, (*RUBRIC, RubricItem("long", "Too long", -2)))
WRITTEN = Policy({**POLICY.scheme, QUESTION.id: 4}, {QUESTION.id: QUESTION})


def record(g=None, decisions=(), slip_days_left=0, **attempt):
    """A student who is right in f, and in g unless it is given."""
    tasks = [TaskResult("m.f", "passed", 4, 4), g or TaskResult("m.g", "passed", 6, 6)]
    made = [
        replace(each, number=n, id=f"d{n}", basis=each.basis or Basis("work"))
        for n, each in enumerate(decisions, 1)
    ]
    attempts = [replace(Attempt("s", "work", DUE - timedelta(days=1)), **attempt)]
    result = Result("s", "graded", None, 10, tasks)
    return StudentRecord("s", attempts, made, result, slip_days_left=slip_days_left)


def late(**policy):
    return replace(POLICY, late=LatePolicy(DUE, percent_a_day=10, **policy))


def after(**time):
    return DUE.astimezone(UTC) + timedelta(**time)


@pytest.mark.parametrize(
    ("submitted", "policy", "days"),
    [
        (after(seconds=0), {}, 0),
        (after(seconds=1), {}, 1),
        (after(minutes=15), {"grace_minutes": 15}, 0),
        (after(hours=24, minutes=10), {"grace_minutes": 15}, 2),
        (after(hours=23, minutes=30), {}, 1),
        (after(hours=23, minutes=30), {"time_zone": ZONE}, 2),
        (datetime(2027, 3, 15, 0, 29), {"time_zone": ZONE}, 2),
        (datetime(2027, 3, 14, 23, 59), {"time_zone": ZONE}, 1),
    ],
)
def test_days_are_counted_by_the_local_clock_and_from_the_due_date(submitted, policy, days):
    mark = final_mark(record(submitted=submitted), late(**policy))
    assert (mark.late.days, mark.points) == (days, 10 - days)


def test_a_platforms_own_count_is_also_taken_by_the_local_clock():
    moodle = record(account=Account("moodle", "S", "1"), late_by=timedelta(hours=23, minutes=30))
    assert final_mark(moodle, late()).late.days == 1
    assert final_mark(moodle, late(time_zone=ZONE)).late.days == 2


@pytest.mark.parametrize(
    ("days", "left", "points", "used"), [(2, 3, 10, 2), (3, 1, 8, 1), (5, 3, 8, 3), (6, 3, 0, 0)]
)
def test_the_limit_comes_before_slip_days(days, left, points, used):
    student = record(submitted=after(days=days, hours=-2), slip_days_left=left)
    mark = final_mark(student, late(slip_days=3, max_days_late=5))
    assert (mark.points, mark.late.slip_days_used) == (points, used)
    assert mark.late.slip_days_left == left - used


def test_unknown_slip_days_hold_up_only_late_work():
    policy = late(slip_days=3)
    assert final_mark(record(submitted=DUE, slip_days_left=None), policy).points == 10
    mark = final_mark(record(submitted=after(hours=1), slip_days_left=None), policy)
    assert [item.kind for item in mark.reviews] == ["slip"]


def test_an_extension_moves_the_due_date():
    extension = Decision("extension", "s", value=2)
    student = record(decisions=[extension], submitted=after(days=2, hours=5))
    assert final_mark(student, late()).points == 9


@pytest.mark.parametrize(("word", "points"), [("subtract", 9), ("keep", 7), ("on-time", 10)])
def test_an_extension_after_the_days_were_stated_is_asked_about(word, points):
    days, extension = Decision("days", "s", value=3), Decision("extension", "s", value=2)
    assert final_mark(record(decisions=[extension, days]), late()).points == 7
    assert final_mark(record(decisions=[days, extension]), POLICY).points == 10
    (item,) = final_mark(record(decisions=[days, extension]), late()).reviews
    (choice,) = (each for each in item.choices if each.word == word)
    answered = record(decisions=[days, extension, *choice.decisions])
    assert final_mark(answered, late()).points == points


@pytest.mark.parametrize(("hours", "counts"), [(-15, "work"), (-13, None), (11, None), (13, "new")])
@pytest.mark.parametrize("order", [1, -1])
def test_a_time_with_no_zone_is_ordered_only_where_no_zone_would_change_that(hours, counts, order):
    noon = datetime(2027, 3, 1, 12)
    times = {"work": noon, "new": noon.replace(tzinfo=UTC) + timedelta(hours=hours)}
    attempts = [
        Attempt("s", digest, DUE + timedelta(n), submitted=time, number=n)
        for n, (digest, time) in enumerate(list(times.items())[::order], 1)
    ]
    student = replace(record(), attempts=attempts)
    kinds = [item.kind for item in final_mark(student, POLICY).reviews]
    assert (kinds, student.attempt.digest) == ([], counts) if counts else kinds == ["attempt"]


def test_upload_ids_of_different_platforms_are_not_compared():
    one, other = (
        Attempt("s", name, DUE, account=Account(name, "S", "1", upload_id=id))
        for name, id in [("gradescope", 5), ("canvas", 900)]
    )
    assert not one.is_older_than(other)


@pytest.mark.parametrize(
    ("first_seen", "in_first_run", "points"),
    [(after(days=2), True, 10), (after(days=-1), False, 10), (after(days=2), False, None)],
)
def test_undated_work_in_a_later_run_after_the_due_date_is_asked_about(
    first_seen, in_first_run, points
):
    student = record(first_seen=first_seen, in_first_run=in_first_run)
    assert final_mark(student, late()).points == points
    assert final_mark(student, POLICY).points == 10


@pytest.mark.parametrize(
    ("mistakes", "explained", "automatic", "points"),
    [
        (["by-n"], True, 0, 4.5),
        (["by-n", "loose"], True, 0, 2.25),
        (["by-n", "leak"], True, 0, 0),
        (["by-n"], False, 0, 0),
        (["loose"], True, 4, 4),
    ],
)
def test_credit_multiplies_and_needs_every_fault_explained(mistakes, explained, automatic, points):
    minor = [id for id in mistakes if id != "leak"]
    g = TaskResult(
        "m.g", "failed", automatic, 6, mistakes=mistakes, explained=explained, minor=minor
    )
    policy = replace(POLICY, credit={"minor": 0.5, "by-n": 0.75})
    assert final_mark(record(g), policy).tasks["m.g"].points == points
    assert final_mark(record(g), POLICY).tasks["m.g"].points == automatic


def test_a_decision_on_credit_gives_way_to_a_later_change_of_the_settings():
    decision = Decision("credit", task="by-n", value=0.5)
    decision = replace(decision, basis=Basis(scope=POLICY.stated(decision)))
    assert POLICY.with_decisions([decision]).credit == {"by-n": 0.5}
    changed = replace(POLICY, credit={"by-n": 0.25})
    assert changed.with_decisions([decision]).credit == {"by-n": 0.25}


def test_a_doubt_covers_only_its_task_and_a_mark_for_that_task_ends_it():
    g = TaskResult("m.g", "error", 0, 6, doubt=Doubt("versions", "It may be the version."))
    mark = final_mark(record(g), POLICY)
    assert (mark.status, mark.tasks["m.f"].points, mark.tasks["m.g"].points) == (
        *("needs_review", 4, None),
    )
    assert final_mark(record(g, [Decision("mark", "s", "m.g", 5, 6)]), POLICY).points == 9


def test_a_rubrics_item_changes_every_mark_that_uses_it():
    student = record(decisions=[Decision("mark", "s", QUESTION.id, items=("why", "long"))])
    assert final_mark(student, WRITTEN).points == 11
    change = Decision("rubric", task=QUESTION.id, value=-4, out_of=4, choice="long")
    change = replace(change, basis=Basis(scope=WRITTEN.stated(change)))
    assert final_mark(student, WRITTEN.with_decisions([change])).points == 10


def test_a_written_answer_is_pending_unless_it_is_blank():
    assert final_mark(record(), WRITTEN).status == "pending"
    assert final_mark(record(reading=Reading(blank=(QUESTION.id,))), WRITTEN).points == 10


def test_markers_who_disagree_are_asked_and_both_comments_are_kept():
    marks = [
        Decision("mark", "s", QUESTION.id, points, 4, f"{name} wrote", offline=True, by=name)
        for name, points in [("A", 1), ("B", 3), ("A", 2)]
    ]
    (item,) = final_mark(record(decisions=marks), WRITTEN).reviews
    assert "B gave 3 and A gave 2" in item.reason
    settled = final_mark(record(decisions=[*marks, *item.choices[0].decisions]), WRITTEN)
    assert settled.points == 13
    assert settled.tasks[QUESTION.id].by_hand[0].reason == "B wrote\nA wrote"


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.floats(0, 6), st.integers(0, 400), st.integers(0, 3), st.floats(0, 2), st.floats(0, 0.9))
def test_the_working_adds_up_to_the_mark(g_points, hours, left, bonus, credit):
    g = TaskResult("m.g", "failed", round(g_points, 2), 6, mistakes=["slip"], explained=True)
    student = record(
        g, [Decision("mark", "s", BONUS, bonus, 10)], left, submitted=after(hours=hours)
    )
    mark = final_mark(
        student, replace(late(slip_days=3, max_days_late=12), credit={"slip": credit})
    )
    assert mark.points >= 0
    assert sum(step.points for step in mark.working) == pytest.approx(mark.points, abs=1e-3)
