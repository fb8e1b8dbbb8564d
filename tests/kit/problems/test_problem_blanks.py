"""The marks for one version: right answers, named mistakes, and what follows from a wrong one."""

import contextlib
import dataclasses

import numpy as np
import pytest
from support.own_problems import PROBLEMS
from support.the_kit import assignment, curriculum

from eigencheck.authoring import Number
from eigencheck.problems.arithmetic import Unreadable
from eigenlings.audit import problem_checks as audit
from eigenlings.content.problem_versions import Version, drawn_versions, practice_versions
from eigenlings.judge.problem_answers import mark_blanks

LOSS = Version(PROBLEMS["loss"], {"spectrum": [6, 3, 2, 2, 1], "k": 2})
AXES = Version(PROBLEMS["axes"], {"a": 5, "b": 2, "d": 2, "axis": [2, 1]})


def verdicts(version, **values):
    return {
        name: "right" if mark.right else "follows" if mark.follows else mark.mistakes
        for name, mark in mark_blanks(version, values).items()
    }


def test_a_worked_example_is_right_to_its_stated_accuracy():
    assert set(verdicts(LOSS, total=14, kept=0.64, error=5, percent=35.7).values()) == {"right"}
    assert verdicts(AXES, larger=6, axis=[-0.89, -0.45]) == {"larger": "right", "axis": "right"}


def test_a_wrong_number_is_diagnosed():
    assert verdicts(LOSS, kept=0.357) == {"kept": ["lost_for_kept"]}
    assert LOSS.problem.mistakes["lost_for_kept"] == "That is the share lost, not the share kept."
    assert verdicts(LOSS, kept=0.5) == {"kept": []}


def test_what_follows_from_a_wrong_answer_keeps_its_points_by_any_route():
    for error, percent in [(6, 40), (5, 33.3), (5, 40)]:
        marks = mark_blanks(LOSS, {"total": 15, "kept": 0.6, "error": error, "percent": percent})
        assert [mark.earns for mark in marks.values()] == [False, True, True, True]
    wrong_determinant = verdicts(AXES, trace=7, determinant=10, larger=5, smaller=2, axis=[1, 0])
    assert list(wrong_determinant.values()) == ["right", [], "follows", "follows", "follows"]


def test_an_answer_can_follow_from_a_wrong_zero_but_a_sheet_of_zeros_earns_nothing():
    assert verdicts(AXES, trace=7, determinant=0, larger=7, smaller=0)["smaller"] == "follows"
    assert verdicts(AXES, trace=0, determinant=0, larger=0, smaller=0)["smaller"] == []


def test_a_second_mistake_is_named_on_top_of_the_first():
    assert verdicts(LOSS, total=20, kept=0.25) == {"total": [], "kept": ["lost_for_kept"]}


def test_an_impossible_earlier_answer_does_not_hurt_a_right_later_one():
    assert verdicts(AXES, trace=1, determinant=99, larger=6)["larger"] == "right"
    assert verdicts(AXES, trace=1, determinant=99, larger=3)["larger"] == []


@pytest.mark.parametrize("filler", ["0", "1", "-1", "2", "1e9", "2.5"])
def test_one_number_in_every_blank_earns_little(filler):
    earned = []
    for problem in PROBLEMS.values():
        for version in practice_versions(problem):
            values = {}
            for name, blank in problem.blanks.items():
                with contextlib.suppress(Unreadable):
                    values[name] = blank.read("; ".join([filler] * getattr(blank, "length", 1)))
            marks = mark_blanks(version, values)
            earned.append(sum(mark.earns for mark in marks.values()) / len(problem.blanks))
    assert np.mean(earned) < 0.1


@pytest.mark.parametrize("name", PROBLEMS)
def test_each_known_mistake_loses_its_blank_and_is_named(name):
    version = next(drawn_versions(PROBLEMS[name], np.random.default_rng(1)))
    for blank, expected in version.expected.items():
        for mistake, value in expected.wrong.items():
            mark = mark_blanks(version, {blank: value})[blank]
            assert not mark.earns and mistake in mark.mistakes


def test_ex1_to_ex9_each_have_two_or_three_problems():
    modules = [problem.module for problem in PROBLEMS.values()]
    assert all(modules.count(module) in (2, 3) for module in curriculum.modules[:9])


def shows_its_answer(given, blank):
    blank("total", given.k)


@pytest.mark.parametrize(
    ("change", "finding"),
    [
        ({"methods": [lambda given: [0, 0, 0, 0]]}, "for total, <lambda> finds 0.0"),
        ({"draw": lambda rng: LOSS.given | {"spectrum": [9, 4, 3, 2, 1]}}, "19 in every version"),
        ({"mistakes": {**LOSS.problem.mistakes, "unused": "?"}}, "unused is made in no version"),
        (
            {
                "blanks": {"total": Number("")},
                "work": shows_its_answer,
                "methods": [lambda g: [g.k]],
            },
            "the text shows k, which is the answer to total",
        ),
    ],
)
def test_the_audit_finds_an_unsound_problem(monkeypatch, change, finding):
    unsound = dataclasses.replace(LOSS.problem, **change)
    monkeypatch.setattr(audit, "declared_problems", lambda *_: [unsound])
    found = audit.check(assignment([unsound.module]), 10).problems
    assert any(finding in each for each in found), found


def test_the_manuals_example_is_a_sound_problem(monkeypatch):
    manual, declared = (curriculum.root / "docs/problems.md").read_text(encoding="utf-8"), {}
    exec(manual.split("```python")[1].split("```")[0], declared)
    example = dataclasses.replace(declared["shares"], id=LOSS.problem.id)
    monkeypatch.setattr(audit, "declared_problems", lambda *_: [example])
    assert audit.check(assignment([example.module]), 30).problems == []
