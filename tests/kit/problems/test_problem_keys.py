"""Which version a student gets, and what a handout holds of it."""

import dataclasses
import gzip
import json

import pytest
from support.own_problems import PROBLEMS, course
from support.the_kit import assignment

from eigencheck.problems.bank import Bank, bank_path
from eigenlings.audit.problem_checks import leaks_in
from eigenlings.content import problem_key
from eigenlings.content.problem_key import key_path, stored_key
from eigenlings.errors import UsageError
from eigenlings.handout import write_handout
from eigenlings.handout.problem_banks import problem_files
from eigenlings.marks.scheme import marking_scheme

EX2 = "ex2_explained_variance"


def bank_of(settings, module=EX2):
    return Bank.from_bytes(problem_files(settings)[bank_path(module)])


def texts_for(bank, student):
    return tuple(problem.texts[bank.version_of(student)] for problem in bank.problems)


def test_300_students_of_a_roster_all_differ(tmp_path):
    students = [f"s{number}" for number in range(300)]
    bank = bank_of(course(tmp_path, ["ex1"], students), "ex1_helmet_eigen")
    assert len({texts_for(bank, student) for student in students}) == 300


def test_versions_are_drawn_again_until_they_differ_and_too_few_are_refused(tmp_path, monkeypatch):
    def draw(rng):
        return {"spectrum": [rng.integers(20, 32), 9, 4, 2, 1], "k": 2}

    few = dataclasses.replace(PROBLEMS["loss"], draw=draw)
    monkeypatch.setattr(problem_key, "scored_problems", lambda _: [few])
    settings = course(tmp_path)
    key, _ = problem_key.issue_versions(settings, [[str(number)] for number in range(7)])
    assert len({str(given) for given in key.given[few.id].values()}) == 7
    with pytest.raises(UsageError, match="too few versions for 13 students"):
        problem_key.issue_versions(settings, [[str(number)] for number in range(13)])


def test_a_student_keeps_their_version_whatever_else_changes(tmp_path):
    before = bank_of(course(tmp_path))
    after = bank_of(course(tmp_path, ["ex1", "ex2"], ["new", "cy", "ada"], "seed = 5"))
    for id in ("ada", " ADA ", "ada@uni.example"):
        assert texts_for(after, id) == texts_for(before, "ada")
    assert texts_for(after, "new") not in [texts_for(before, id) for id in ("ada", "bob", "cy")]
    assert after.version_of("bob") is None
    assert texts_for(bank_of(course(tmp_path)), "bob") == texts_for(before, "bob")


def test_a_value_that_students_share_is_no_id(tmp_path):
    assert bank_of(course(tmp_path)).version_of("A") is None


def test_without_a_roster_any_id_has_a_version_that_stays(tmp_path):
    settings = course(tmp_path, students=None)
    first, again = bank_of(settings), bank_of(settings)
    assert first == again
    assert len({texts_for(first, f"s{number}") for number in range(20)}) > 10


def test_a_handout_holds_no_scored_answer_and_no_class_list(tmp_path):
    settings = course(tmp_path, ["ex9"])
    files, path = problem_files(settings), bank_path("ex9_in_practice")
    key, held = stored_key(settings), json.loads(gzip.decompress(files[path]))
    assert not list(leaks_in(settings, key, files))
    assert "uni.example" not in str(held)
    assert {name[:-1] for problem in held["problems"] for name in problem["answers"]} == {
        "practice"
    }
    held["problems"][0]["answers"]["r2"] = []
    leaky = {path: gzip.compress(json.dumps(held).encode())}
    [leak] = leaks_in(settings, key, leaky)
    assert "holds the answers to version r2" in leak


def test_an_exam_has_no_practice_answers_or_diagnoses(tmp_path):
    bank = bank_of(course(tmp_path, more='self_check = "examples"'))
    assert not any(problem.answers or problem.messages for problem in bank.problems)


def test_without_the_setting_problems_are_only_practice():
    usual = assignment([EX2])
    assert list(marking_scheme(usual)) == [task.id for task in usual.tasks]
    assert {name[:-1] for each in bank_of(usual).problems for name in each.texts} == {"practice"}


def test_a_problem_can_be_skipped_or_given_other_points(tmp_path):
    more = f'skip = ["{EX2}.problem_loss"]\n[points]\n{EX2}.problem_rules = 5'
    settings = course(tmp_path, more=more)
    assert list(marking_scheme(settings).items())[-1] == (f"{EX2}.problem_rules", 5)
    assert [(each.label, each.points) for each in bank_of(settings).problems] == [("ex2.2", 5)]


def test_the_key_is_never_put_in_a_handout_nor_replaced_when_damaged(tmp_path):
    settings = course(tmp_path)
    with pytest.raises(UsageError, match="the key to the problems"):
        write_handout(tmp_path, settings)
    problem_files(settings)
    key_path(settings).write_bytes(damaged := key_path(settings).read_bytes()[:-20])
    with pytest.raises(UsageError, match="restore it"):
        problem_files(settings)
    assert key_path(settings).read_bytes() == damaged
