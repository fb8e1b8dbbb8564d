"""The manual's listings work as they are printed."""

import re

import pytest
from support.instructor import VALUES
from support.manual import LISTING, follow, rows, shell
from support.review_visits import Visitor, quick_desk
from support.the_kit import ROOT

from eigenlings.audit import sweep, task_declarations
from eigenlings.content.assignment import Assignment
from eigenlings.content.curriculum import Curriculum
from eigenlings.handout import handout_files

pytestmark = pytest.mark.slow

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def test_the_authors_walk_goes_from_nothing_to_marks_through_both_front_ends(tmp_path):
    printed = follow("docs/first-module.md", tmp_path)
    assert "5 of 5 points for code" in printed and "GGCCAT 67%" in printed
    assert "both are diagnosed in 1 of 2 pairs (too few" in printed and "triple" not in printed
    (direct,), (exported,) = (
        rows(tmp_path / "marks/grades.csv"),
        rows(tmp_path / "bio101/grades.csv"),
    )
    assert (direct["points"], direct["max_points"], exported["score"]) == ("5", "5", "5.0")


def test_the_instructors_walk_ends_in_the_mark_that_it_gives(tmp_path):
    printed = follow("docs/first-homework.md", tmp_path)
    assert "To mark: 1 of 1" in printed and "come on top" in printed
    assert re.search(r"`eigenlings review \S*marks/hw1`", printed)
    with quick_desk(tmp_path / "marks/hw1") as desk:  # the steps in the app
        app = Visitor(desk)
        to_do = " ".join(app.open("/").select_one(".to-do").stripped_strings)
        assert "1 Written answer to mark" in to_do and "1 submission has no date" in to_do
        app.mark(app.card("me"), "0.5", items="eigenvalues=0.5")
        app.change("me", "mark", VALUES, points="2", reason="Shown to me in office hours.")
        sheet = app.send(app.open("/upload").select_one("[data-download]"), 200).text
    assert "me,graded,2.5,23" in sheet
    shell("eigenlings totals marks/hw1 --out totals.csv", tmp_path)
    assert rows(tmp_path / "totals.csv")[0]["total"] == "2.5"


def test_the_readmes_commands_give_a_right_student_full_marks(tmp_path):
    listings = LISTING.finditer((ROOT / "README.md").read_text(encoding="utf-8"))
    commands = re.findall(r"^eigenlings .*", "".join(each["text"] for each in listings), re.M)
    student = f"""cp '{ROOT}'/solutions/ex[12]_*.py week1/exercises; mkdir submissions
        (cd week1; python learn.py pack); cp week1/submission.zip submissions/right.zip"""
    shell("\n".join([commands[0], student, *commands[1:]]), tmp_path)
    (row,) = rows(tmp_path / "marks/grades.csv")
    assert row["points"] == row["max_points"] == "19"


# A module as the manual of 0.1.1 had one added to a checkout.
OLD_MODULE = {
    "solutions/ex9_total.py": '''"""Totals."""
import numpy as np
def total_variance(eigenvalues: np.ndarray) -> float:
    """Return the total.

    >>> total_variance(np.array([6.0, 3.0, 1.0]))
    10.0
    """
    return float(eigenvalues.sum())
''',
    "tests/public/test_ex9_total.py": """from pca_inputs import spectrum
from rules import SCIKIT_LEARN
from eigencheck.answer import Answer
from eigencheck.case import Args
from eigencheck.task import Property, Task, between
total_variance = Task(id="ex9_total.total_variance", points=1, hints=["One.", "Two."],
    inputs=lambda rng, size: (spectrum(rng, size),), by_hand=[SCIKIT_LEARN], answer=Answer())
""",
    "tests/hidden/mistakes/ex9_total.py": """from pca_axes import centred
from eigenlings.hidden import Hidden
hidden = Hidden("ex9_total")
right = hidden.reference
@hidden.mistake("total_variance", "mean-for-total", "That is the mean.")
def mean_for_total(eigenvalues):
    return right.total_variance(eigenvalues) / len(eigenvalues)
""",
    "tests/hidden/variants/loops/ex9_total.py": "def total_variance(e):\n    return sum(e)\n",
    "tests/hidden/variants/library/ex9_total.py": "def total_variance(e):\n    return e.sum()\n",
    "docs/lessons/ex9_total.md": "# Totals\n\n## Traps\n\n## Written question\n\nWhy?\n",
    "experiments/show_ex9_total.py": """from eigencheck.experiment import experiment
from eigencheck.part import Part
from experiments.data import HELMET
@experiment("The helmet")
def helmet(total_variance: Part) -> None:
    print("In all", total_variance.number(HELMET.diagonal()))
""",
}


def test_the_changelog_carries_a_module_over_from_a_checkout(tmp_path):
    for name, text in OLD_MODULE.items():
        (tmp_path / "old" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "old" / name).write_text(text)
    listings = LISTING.finditer((ROOT / "CHANGELOG.md").read_text(encoding="utf-8"))
    (script,) = [each["text"] for each in listings if "eigenlings new" in each["text"]]
    shell(script, tmp_path, OLD="old", M="ex9_total")
    curriculum = Curriculum(tmp_path / "my-modules")
    assert sum(task.points for task in Assignment(curriculum).tasks) == 101
    mine = Assignment(curriculum, curriculum.select(["ex9"]))
    assert task_declarations.check(mine).problems + sweep.check(mine, 1).problems == []
    for name, data in handout_files(mine).items():
        (tmp_path / "handout" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "handout" / name).write_bytes(data)
    exercise = tmp_path / "handout/exercises/ex9_total.py"
    exercise.write_text(re.sub("raise Not.*", "return eigenvalues.sum()", exercise.read_text()))
    assert "In all 7" in shell(f"python {exercise}", tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    prose = LISTING.sub("", page.read_text(encoding="utf-8"))
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub("`.*?`", "", prose)
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
            slugs = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert anchor in slugs, f"{target}#{anchor}"
