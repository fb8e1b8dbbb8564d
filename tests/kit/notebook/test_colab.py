"""The Colab format: one notebook, alone in a folder, on a Python where eigencheck is installed."""

import base64
import io
import json
import os
import re
import zipfile

import nbformat
import pytest
from support.answer_texts import EX1, EX2
from support.notebook_editor import editing
from support.the_kit import assignment, curriculum

from eigenlings.audit.leaks import leaks_in
from eigenlings.errors import UsageError
from eigenlings.handout import write_handout
from eigenlings.intake.student_upload import read_folder

pytestmark = pytest.mark.slow

COURSE = assignment([EX1, EX2])
NAME = "kaiser_count"
ANSWER, CHECK = f"answer-{NAME}", f"check-{NAME}"
RIGHT = f"def {NAME}(e):\n    return sum(e > 1)"


@pytest.fixture(scope="module")
def open_notebook(tmp_path_factory):
    folder, blocker = tmp_path_factory.mktemp("colab"), tmp_path_factory.mktemp("no_kit")
    write_handout(folder, COURSE, "colab")
    (blocker / "eigenlings.py").write_text("raise ImportError('students lack the kit')")
    with editing(folder / "eigenlings.ipynb", {**os.environ, "PYTHONPATH": str(blocker)}) as editor:
        assert "Run the set-up cell" in editor.run(CHECK)
        assert editor.run("setup").startswith("Ready")
        yield editor


@pytest.fixture
def editor(open_notebook):
    open_notebook.start_over()
    open_notebook.run("setup", f"imports-{EX1}")
    return open_notebook


def graded(editor, grade, tmp_path):
    """As a download that has lost its name, its ids and all its metadata."""
    cells = [{"cell_type": c.cell_type, "source": c.source} for c in editor.notebook.cells]
    (tmp_path / "Copy of Untitled3.ipynb").write_text(json.dumps({"cells": cells}))
    result = grade.judge.grade(read_folder(tmp_path, "s", COURSE))
    assert result.status == "graded"
    return result.points


def test_it_is_one_valid_file_without_a_solution(editor):
    assert list(editor.path.parent.iterdir()) == [editor.path]
    nbformat.validate(editor.notebook)
    packed = editor.cell("setup").source.split("'''")[1]
    assert max(map(len, packed.split())) <= 500
    with zipfile.ZipFile(io.BytesIO(base64.b64decode(packed))) as zipped:
        files = {name: zipped.read(name) for name in zipped.namelist()}
    assert leaks_in(curriculum, files | {"notebook": editor.path.read_bytes()}) == []


def test_it_is_never_written_over(editor):
    editor.cell(ANSWER).source = RIGHT
    editor.save()
    with pytest.raises(UsageError, match="may hold work"):
        write_handout(editor.path.parent, COURSE)


def test_untouched_it_runs_and_gets_nothing(editor, grade, tmp_path):
    shown = " ".join(editor.run_all().values())
    assert shown.count(": not started") == 2 * len(COURSE.tasks)
    assert "In all: 0 of" in shown
    assert not re.search("<error|<stderr", shown)
    assert shown.count("Warning") == shown.count(".ipynb is blank") == len(COURSE.modules)
    assert graded(editor, grade, tmp_path) == 0


def test_finished_it_runs_and_gets_full_marks(editor, grade, tmp_path):
    for module in COURSE.modules:
        head, *functions = re.split(r"(?m)^(?=def )", curriculum.solution_text(module))
        for code in functions:
            name = re.match(r"def (\w+)", code)[1]
            if name in curriculum.outline()[module]:
                editor.cell(f"answer-{name}").source = code
            else:
                head += code
        editor.cell(f"imports-{module}").source = head
        editor.cell(f"written-{module}").source = "Because."
    editor.save()
    shown = " ".join(editor.run_all().values())
    assert shown.count(": right (") == 2 * len(COURSE.tasks)
    assert not re.search("<error|<stderr|Warning|Stopped|waits", shown)
    assert list(editor.path.parent.iterdir()) == [editor.path]
    worth = sum(task.points for task in COURSE.tasks)
    assert graded(editor, grade, tmp_path) == worth
    assert f"In all: {worth:g} of {worth:g} points" in shown


def test_code_below_the_total_is_counted(editor, grade, tmp_path):
    editor.type(ANSWER, RIGHT)
    worth = f"{curriculum.task_named(f'{EX2}.{NAME}').points:g}"
    assert f"In all: {worth} of" in editor.run("total")
    assert "totals did not include it" in editor.type("last", RIGHT.replace(">", "<"))
    editor.save()
    assert "In all: 0 of" in editor.run("total")
    assert graded(editor, grade, tmp_path) == 0


def test_a_deleted_module_is_only_not_started(editor):
    editor.notebook.cells = [cell for cell in editor.notebook.cells if cell.id == CHECK]
    editor.save()
    shown = editor.run(CHECK)
    assert shown.startswith(f"{NAME}: not started") and "learn.py" not in shown


def test_without_its_file_a_check_goes_by_the_cells_that_were_run(editor):
    editor.path.unlink()
    editor.type("new", "ONE = 1")
    editor.type(ANSWER, f"{RIGHT} * ONE")
    assert re.fullmatch(rf"{NAME}: right \(.*\)", editor.run(CHECK))
    editor.type("new", "1")
    assert "The kernel still has `ONE`" in editor.run(CHECK)


def test_in_colab_a_check_goes_by_the_cells_on_the_screen(editor):
    editor.type(ANSWER, RIGHT)
    cells = [{"cell_type": "code", "metadata": {"id": "x"}, "source": [RIGHT.replace(">", "<")]}]
    editor.execute(
        "import sys, types\n"
        f"reply = {{'ipynb': {{'cells': {cells}}}}}\n"
        "message = types.SimpleNamespace(blocking_request=lambda kind, timeout_sec: reply)\n"
        "sys.modules['google.colab._message'] = message\n"
        "type(get_ipython()).__module__ = 'google.colab._shell'"
    )
    assert editor.run(CHECK).startswith(f"{NAME}: wrong")
    editor.execute("reply = None")  # the browser does not answer
    assert editor.run(CHECK).startswith(f"{NAME}: right")
    editor.execute("type(get_ipython()).__module__ = 'ipykernel.zmqshell'")
