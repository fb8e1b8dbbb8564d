"""The cell that shows a student's problems, in a real kernel with only the Colab notebook."""

import os

import pytest
from support.notebook_editor import editing
from support.own_problems import course, filled_in, right_answers

from eigenlings.handout import write_handout
from eigenlings.intake import read_folder
from eigenlings.judge.problem_marker import ProblemMarker
from eigenlings.marks.results import Result

pytestmark = pytest.mark.slow

CELL = "problems-ex4_denoising-answers"


def test_one_cell_gives_the_problems_and_takes_the_answers(tmp_path):
    settings, desk = course(tmp_path, ["ex4"]), tmp_path / "desk"
    write_handout(desk, settings, "colab")
    with editing(desk / "eigenlings.ipynb", dict(os.environ)) as editor:
        editor.run("setup")
        blank = editor.cell(CELL).source

        def with_id(id, answers):
            return editor.type(CELL, filled_in(blank.replace("id: ", f"id: {id}"), answers))

        assert editor.run(CELL).startswith("Type your id")
        assert "not on this class's list" in with_id("adda", {})
        assert "ex4.1a: 99 is not right" in with_id("practice 1", {"ex4.1a": "99"})
        shown = with_id("ada", right_answers(settings, "ada"))
        assert "ex4.2b: read as" in shown and shown.endswith("<display_data>")
        assert (desk / "problems/ex4_2_table.csv").read_text().count("\n") == 61
        editor.save()
        total = editor.run("total")
        assert "In all" in total and "no answer to" not in total
    sheets = read_folder(desk, "ada", settings).problem_sheets
    assert ProblemMarker(settings).added_to(Result("ada", "graded", 0, 0, []), sheets).points == 4
