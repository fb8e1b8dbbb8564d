"""Several judge processes give the marks of one, and none outlives the command."""

import contextlib
import csv
import os
import signal
import subprocess
import sys
import threading
import time

import psutil
import pytest
from support.answer_texts import EX2
from support.the_kit import assignment, curriculum
from support.troubled_answers import inside

from eigenlings.content import generated
from eigenlings.judge import Judge
from eigenlings.judge.pool import local_judge

pytestmark = pytest.mark.slow
SLEEPS = inside("import time\nopen('asleep', 'w').close()\ntime.sleep(100)")


def start_grading(home, texts, *options):
    for number, text in enumerate(texts):
        generated.write_student(home / "class" / f"s{number}", {EX2: text})
    (home / "tmp").mkdir(exist_ok=True)
    command = [sys.executable, "-m", "eigenlings", "grade", "class", "--modules", "ex2", "--seed=1"]
    return psutil.Popen(
        ["env", f"TMPDIR={home / 'tmp'}", *command, *options],
        cwd=home,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )


@contextlib.contextmanager
def two_sleepers(home):
    """Yield the command once both workers run, with all its processes. None may be left."""
    with start_grading(home, [SLEEPS] * 3, "--out=out", "--jobs=2") as command:
        while len(list(home.glob("tmp/*/scratch/*/asleep"))) < 2:
            assert command.poll() is None, command.stderr.read()
            time.sleep(0.05)
        family = command.children(recursive=True)
        assert len(family) == 6  # a supervisor, two judges, the server and two workers
        yield command, family
    deadline = time.monotonic() + 30
    while any(map(is_alive, family)):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert not list((home / "tmp").iterdir())


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_three_jobs_give_the_marks_of_one(tmp_path):
    unwritten = [{task.function: None} for task in curriculum.tasks_of(EX2)[:3]]
    texts = [generated.module_text(curriculum, EX2, each) for each in [{}, *unwritten]]
    sheets = []
    for jobs in (1, 3):
        with start_grading(tmp_path, texts, f"--out=out{jobs}", f"--jobs={jobs}") as command:
            assert command.communicate()[1] == ""
        with (tmp_path / f"out{jobs}/grades.csv").open(encoding="utf-8-sig") as file:
            sheets.append(list(csv.DictReader(file)))
    assert sheets[0] == sheets[1]
    assert len({row["points"] for row in sheets[0]}) > 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_no_process_and_no_file(tmp_path, number):
    with two_sleepers(tmp_path) as (command, family):
        group = [each for each in family if each.cmdline() == command.cmdline()]
        for process in [command, *(group if number == signal.SIGINT else [])]:
            process.send_signal(number)
        said = command.stderr.read()
    assert said == "" if number == signal.SIGKILL else said.startswith("eigenlings: interrupted")
    assert "Traceback" not in said


def test_a_judge_that_is_killed_gives_an_error_and_no_mark(tmp_path):
    with two_sleepers(tmp_path) as (command, _):
        (supervisor,) = command.children()
        judge = next(each for each in supervisor.children() if each.cmdline() == command.cmdline())
        judge.kill()
        assert "a judge's process was killed" in command.stderr.read()
    assert not (tmp_path / "out/grades.csv").exists()


def test_a_caller_whose_libraries_have_threads_does_not_hang_the_judges():
    """nbgrader's process sets no limit on threads. The mistakes of this task use OpenMP."""
    program = """
import sklearn.neighbors
from eigenlings.content import generated
from eigenlings.content.assignment import Assignment
from eigenlings.content.curriculum import Curriculum
from eigenlings.intake.submission import Submission
from eigenlings.judge.pool import JudgePool
curriculum, module = Curriculum(), "ex6_choosing_k"
text = curriculum.solution_text(module).replace("return scores", "return scores / 2")
with JudgePool(Assignment(curriculum, chosen_modules=[module]), 1, [], 2) as judge:
    result = judge.grade(Submission("ada", generated.as_sources({module: text})))
assert 0 < result.points < result.max_points
"""
    environment = {**os.environ, "OMP_NUM_THREADS": "2"}
    subprocess.run([sys.executable, "-c", program], env=environment, check=True, timeout=120)


def test_a_process_with_threads_does_not_fork():
    judges = []
    thread = threading.Thread(
        target=lambda: judges.append(local_judge(assignment([EX2]), 0, [], jobs=2))
    )
    thread.start()
    thread.join()
    assert type(judges[0]) is Judge
