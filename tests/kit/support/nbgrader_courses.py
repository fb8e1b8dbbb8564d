"""Drive real nbgrader, and hand in work as its students do."""

import csv
import json
import multiprocessing
import os
import shutil
import sys
import tempfile
from pathlib import Path
from unittest import mock

from bs4 import BeautifulSoup
from nbgrader.api import Gradebook
from nbgrader.apps import nbgraderapp
from support.answer_texts import EX1, EX2
from support.instructor import Instructor, QuickJudge
from support.the_kit import curriculum

from eigenlings.content import generated
from eigenlings.course import set_up_course
from eigenlings.course.gradebook_rows import AssignmentRows
from eigenlings.grading import judging
from eigenlings.ledger.work import WorkHistory

SOLVED = {module: curriculum.solution_text(module) for module in (EX1, EX2)}
DEFAULT, NOTEBOOK = "eigenlings", "eigenlings.ipynb"

# Importing nbgrader takes seconds. Each command is a fork of a process that has done only that.
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["support.nbgrader_warm_up", __name__])


def environment(folder):
    """No configuration of this machine's, and no cache in its home folder."""
    own = {"JUPYTER_CONFIG_DIR": "config", "JUPYTER_DATA_DIR": "data", "IPYTHONDIR": "ipython"}
    return {name: str(folder.parent / f"{folder.name}-{part}") for name, part in own.items()}


def _command(folder, arguments, log, prepare):
    os.chdir(folder)
    os.environ.update(environment(folder))
    del os.environ["PYTHONPATH"]
    os.environ["PATH"] = os.defpath  # as when nbgrader is called by its full path
    with Path(log).open("a") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    if prepare:
        prepare()
    sys.argv = ["nbgrader", *map(str, arguments)]
    nbgraderapp.main()


def start(process):
    with mock.patch.dict(os.environ, PYTHONPATH=str(Path(__file__).parents[1])):
        process.start()  # the first time, this starts the server that is forked


def serve_formgrader(course, port, token):
    """A Jupyter server on loopback, with no other extension."""
    from jupyter_server.serverapp import ServerApp

    os.chdir(course)
    os.environ.update(environment(course), JUPYTER_TOKEN=token, JUPYTER_NO_CONFIG="1")
    ServerApp.launch_instance(
        ["--allow-root", "--ip=127.0.0.1", f"--port={port}", "--ServerApp.port_retries=0"],
        jpserver_extensions={"nbgrader.server_extensions.formgrader": True},
    )


def nbgrader(folder, *arguments, status=0, prepare=None):
    with tempfile.NamedTemporaryFile("r") as log:
        process = FORKS.Process(target=_command, args=(folder, arguments, log.name, prepare))
        start(process)
        process.join()
        output = log.read()
    assert process.exitcode == status, output[-3000:]
    return output


def without_the_kit():
    sys.modules.update({name: None for name in sys.modules if name.startswith("eigenlings")})


def set_up(course, *arguments, **options):
    """`eigenlings course`, with no configuration of this machine's."""
    with mock.patch.dict(os.environ, environment(course)):
        return set_up_course(course, *arguments, **{"curriculum": curriculum} | options)


def without_a_sandbox():
    from eigenlings.judge import Judge, NoSandbox

    start = Judge.__enter__

    def start_if_unconfined(judge):
        if judge.assignment.sandbox:
            raise NoSandbox("the kernel is too old")
        return start(judge)

    Judge.__enter__ = start_if_unconfined


def with_a_faulty_judge():
    from eigenlings.judge import Judge

    Judge.runner = lambda judge, submission: 1 / 0


def with_a_quick_judge():
    """It passes the functions of `instructor.work`, and starts no sandbox."""
    judging.open_judge = QuickJudge


def killed_after_the_first_result():
    add = WorkHistory.add_result

    def add_and_die(*arguments):
        add(*arguments)
        os._exit(9)

    judging.cores, WorkHistory.add_result = lambda: 1, add_and_die


def killed_before_the_gradebook_is_written():
    AssignmentRows.commit = lambda rows: os._exit(9)


def students_home(folder, course):
    """With the configuration that `course` makes for students."""
    folder.mkdir()
    set_up(course, None)
    shutil.copy(course / "for-students" / "nbgrader_config.py", folder)
    return folder


def hand_in(course, student, texts=SOLVED, at="2030-01-01 10:00:00.000000 UTC", to=DEFAULT):
    """The released folder with these modules in it, as `nbgrader collect` leaves it."""
    folder = course / "submitted" / student / to
    shutil.copytree(course / "release" / to, folder, dirs_exist_ok=True)
    generated.write_student(folder / "exercises", texts)
    (folder / "timestamp.txt").write_text(at)
    return folder


def edit(path, change):
    """`change` gets the notebook's list of cells, and the same cells by id."""
    notebook = json.loads(path.read_text(encoding="utf-8"))
    change(notebook["cells"], {cell.get("id"): cell for cell in notebook["cells"]})
    path.write_text(json.dumps(notebook), encoding="utf-8")


def write_in(path, cell, source):
    edit(path, lambda _, cells: cells[cell].update(source=source))


def gradebook(course):
    return Gradebook(f"sqlite:///{course}/gradebook.db", course.name)


def grades(course, student):
    with gradebook(course) as book:
        notebooks = book.find_submission("eigenlings", student).notebooks
        return {grade.name: grade.to_dict() for nb in notebooks for grade in nb.grades}


def code_marks(course, student):
    found = grades(course, student).items()
    return {name: grade["auto_score"] for name, grade in found if name.startswith("check-")}


def mark_by_hand(course, student, scores=(), assignment=DEFAULT, extra_credit=(), comments=()):
    """As a script, or a formgrader without the kit, saves marks."""
    with gradebook(course) as book:
        for notebook in book.find_submission(assignment, student).notebooks:
            for grade in notebook.grades:
                if grade.name in scores:
                    grade.manual_score, grade.needs_manual_grade = scores[grade.name], False
                if grade.name in extra_credit:
                    grade.extra_credit = extra_credit[grade.name]
            for comment in (each for each in notebook.comments if each.name in comments):
                comment.manual_comment = comments[comment.name]
        book.db.commit()


def change_settings(course, old, new):
    path = course / "eigenlings.toml"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def shown(course, student):
    return (course / "autograded" / student / DEFAULT / NOTEBOOK).read_text()


def exported(course, *options, assignment=DEFAULT):
    nbgrader(course, "export", *options)
    return rows_exported(course, assignment)


def rows_exported(course, assignment=DEFAULT):
    with (course / "grades.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return {row["student_id"]: row for row in rows if row["assignment"] == assignment}


def scores(course, *options):
    return {student: row["score"] for student, row in exported(course, *options).items()}


def flagged(course):
    with gradebook(course) as book:
        submissions = book.assignment_submissions(DEFAULT)
        return {each.student_id for each in submissions if each.notebooks[0].flagged}


def configure(course, text):
    with (course / "nbgrader_config.py").open("a") as file:
        file.write(text)


def instructor_at(course, assignment=DEFAULT):
    """For the kit's own commands, and the files of the assignment's output folder."""
    instructor = Instructor(course)
    instructor.out = course / "marks" / assignment
    return instructor


def pages(course, assignment=DEFAULT):
    """The text of each student's feedback."""
    found = course.glob(f"feedback/*/{assignment}/*.html")
    texts = {page.parts[-3]: BeautifulSoup(page.read_text(), "html.parser").main for page in found}
    return {student: " ".join(main.text.split()) for student, main in texts.items()}
