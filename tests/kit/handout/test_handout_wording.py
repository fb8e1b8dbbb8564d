"""A handout states its whole total and late policy, and nothing of another subject."""

import re
from datetime import datetime

import pytest
from support.the_kit import assignment, curriculum

from eigenlings.content import scaffold
from eigenlings.content.assignment import Assignment
from eigenlings.content.curriculum import Curriculum
from eigenlings.handout import handout_files, wording
from eigenlings.handout.colab import colab_notebook

FIRST_TWO = curriculum.modules[:2]


@pytest.mark.slow
def test_the_total_includes_the_written_answers_that_count():
    assert wording.total_points(assignment(FIRST_TWO, written=True)) == (
        "This assignment is worth 23 points: 19 for code and 4 for written answers."
    )
    assert wording.total_points(assignment(FIRST_TWO, written=False)).endswith("19 points.")
    assert wording.total_points(assignment(FIRST_TWO)).endswith(
        "19 points. This total does not include the written questions."
    )
    one_counts = assignment(FIRST_TWO, points={f"{FIRST_TWO[0]}.written": 3})
    assert wording.total_points(one_counts).endswith("question with no points in the heading.")
    under_nbgrader = handout_files(assignment(FIRST_TWO, self_check="examples"), nbgrader=True)
    assert b"worth 23 points" in under_nbgrader["README.md"]


def test_every_rule_of_the_late_policy_is_stated():
    homework = assignment(
        FIRST_TWO[:1],
        due=datetime.fromisoformat("2027-02-02T04:59:00Z"),
        time_zone="America/New_York",
        grace_minutes=15,
        late_percent_a_day=12.5,
        slip_days=1,
        max_days_late=5,
    )
    for text in (handout_files(homework)["README.md"], colab_notebook(homework, {})):
        assert b"2027-02-01 at 23:59 (America/New_York, UTC-05:00)" in text
        for words in (b"15 minutes", b"12.5% a day", b"1 slip day for", b"5 days late earns 0"):
            assert words in text
    assert wording.late_policy(assignment()) == []
    assert wording.late_policy(assignment(max_days_late=0)) == ["Late work earns 0."]


def test_a_handout_on_another_subject_has_no_word_of_pca(tmp_path):
    scaffold.add_module(tmp_path, "dna1_counts")
    homework = Assignment(Curriculum(tmp_path))
    files = handout_files(homework) | handout_files(homework, "notebook")
    files["colab"] = colab_notebook(homework, {}).partition(b"UEsDB")[0]
    subject = re.compile(rb"(?i)\bcomponent|\bPCA\b|t-SNE|eigenv")
    read = [name for name in files if not name.startswith("eigencheck/")]
    assert not [name for name in read if subject.search(files[name])]
