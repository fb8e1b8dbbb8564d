"""Run `nbgrader autograde` through the judge: no kernel starts, and nothing else runs any code."""

import concurrent.futures
import contextlib
import functools
import secrets
import shutil
from collections.abc import Mapping
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.api import Gradebook
from nbgrader.converters import Autograde
from nbgrader.exchange.default import Exchange
from threadpoolctl import threadpool_limits

from eigencheck.runtime.threads import cores
from eigenlings.atomic import write_atomically
from eigenlings.container.choice import AnyJudge, open_judge
from eigenlings.content.seed import stored_seed
from eigenlings.content.settings import FILE_NAME
from eigenlings.course.cells import check_points
from eigenlings.course.collect import NOT_COLLECTED
from eigenlings.course.flags import update_flags
from eigenlings.course.folders import TIMESTAMP, CourseAssignment, is_safe_id, small_text
from eigenlings.course.gradebook import assignment_in, recorded_points, save_marks
from eigenlings.course.lateness import Lateness, remember_late_options
from eigenlings.course.marked import MarkedNotebooks
from eigenlings.course.memory import memory_of
from eigenlings.course.source import read_notebook
from eigenlings.course.summary import with_lateness
from eigenlings.errors import KitError, UsageError
from eigenlings.intake import read_folder
from eigenlings.intake.submission import Submission
from eigenlings.marks.results import stored_result
from eigenlings.text.printable import listed, one_line
from eigenlings.written.answers import with_answers
from eigenlings.written.form import notebook_form

# release_feedback names a student's feedback by this, and stops at a submission without it.
SECRET = "submission_secret.txt"
GRADER_FAILED = "The grader itself failed on this submission."


def autograde(assignment: CourseAssignment, converter: Autograde) -> None:
    settings, log = assignment.settings, converter.log
    with assignment.gradebook() as gradebook:
        released = _released(assignment, gradebook)
        students, failed = _students(assignment, converter, gradebook)
        lateness = Lateness(assignment, gradebook, log)
        if not settings.sandbox:
            log.warning("Students' code runs without the sandbox, as %s says", FILE_NAME)
        private = [assignment.root, Path(Exchange(config=converter.config).root)]
        judge = open_judge(settings, stored_seed(assignment.seed_file, settings.seed), private)
        pool = concurrent.futures.ThreadPoolExecutor(cores())
        # The judge closes before the pool, and so ends the gradings that are under way.
        with threadpool_limits(1), pool, judge, contextlib.ExitStack() as cleanup:
            cleanup.callback(pool.shutdown, wait=False, cancel_futures=True)
            grade = functools.partial(_grade, assignment, converter, judge, released)
            for future in concurrent.futures.as_completed(pool.submit(grade, s) for s in students):
                marked = future.result()
                _write_folder(assignment, converter, marked)
                _record(assignment, converter, gradebook, lateness, marked)
                if marked.result.reason == GRADER_FAILED:
                    failed.append(marked.result.student)
    if failed:
        raise KitError(f"no marks for {listed([ascii(s) for s in failed])}: see the errors above")


def _released(assignment: CourseAssignment, gradebook: Gradebook) -> dict[str, NotebookNode]:
    recorded = assignment_in(gradebook, assignment.name)
    notebooks = recorded.notebooks if recorded else []
    paths = [assignment.release / f"{notebook.name}.ipynb" for notebook in notebooks]
    generate = f"`nbgrader generate_assignment {assignment.name} --force`"
    if not paths or not all(path.exists() for path in paths):
        raise UsageError(f"the assignment is not in {assignment.release}; run {generate}")
    if recorded_points(gradebook, assignment.name) != check_points(assignment.settings):
        raise UsageError(
            f"the modules or points in {FILE_NAME} have changed since the assignment was "
            f"generated; put them back, or run `{assignment.set_up_command}` and then {generate}"
        )
    return {path.name: read_notebook(path) for path in paths}


def _students(
    assignment: CourseAssignment, converter: Autograde, gradebook: Gradebook
) -> tuple[list[str], list[str]]:
    """Those who are to be graded, and those who cannot be."""
    if not (chosen := assignment.chosen_among(assignment.students())):
        folder = assignment.submitted(assignment.directory.student_id)
        raise UsageError(f"there is no submission to grade in {folder}")
    known = {student.id for student in gradebook.students}
    students, refused = [], []
    for student in chosen:
        if not is_safe_id(student):
            converter.log.error("Formgrader cannot show the id %a safely: rename it", student)
            refused.append(student)
        elif student not in known and not converter.create_student:
            converter.log.error("No student with ID %a exists in the database", student)
            refused.append(student)
        else:
            students.append(student)
    return students, refused


def _grade(
    assignment: CourseAssignment,
    converter: Autograde,
    judge: AnyJudge,
    released: Mapping[str, NotebookNode],
    student: str,
) -> MarkedNotebooks:
    def unmarked(reason: str) -> MarkedNotebooks:
        nothing = Submission(student, review_reason=reason)
        return MarkedNotebooks(judge.assignment, released, judge.grade(nothing), nothing)

    folder = assignment.submitted(student)
    if cause := small_text(folder / NOT_COLLECTED):
        return unmarked(f"It was not collected from the exchange: {cause}.")
    try:
        submission = read_folder(folder, student, judge.assignment)
        submission = with_answers(submission, notebook_form(list(released.values())))
        earlier = None if converter.force else stored_result(assignment.result_file(student))
        return MarkedNotebooks(
            judge.assignment, released, judge.grade(submission, earlier), submission
        )
    except KitError as error:
        converter.log.error("Could not grade %a: %s", student, error)
    except Exception:
        converter.log.exception("Could not grade %a", student)
    return unmarked(GRADER_FAILED)


def _write_folder(
    assignment: CourseAssignment, converter: Autograde, marked: MarkedNotebooks
) -> None:
    """None of the student's files go there: generate_feedback would copy them on."""
    student = marked.result.student
    submitted, folder = assignment.submitted(student), assignment.autograded(student)
    timestamp = small_text(submitted / TIMESTAMP) if assignment.submitted_at(student) else ""
    candidates = [small_text(submitted / SECRET), small_text(folder / SECRET), secrets.token_hex()]
    secret = next(text for text in candidates if text.isalnum())
    files = {**marked.notebooks, TIMESTAMP: timestamp.encode(), SECRET: secret.encode()}
    present = {p.name: with_lateness(p.read_bytes(), "") for p in folder.glob("*") if p.is_file()}
    if present != files:
        for stale in (assignment.feedback(student), folder):
            shutil.rmtree(stale, ignore_errors=True)
        for name, content in files.items():
            write_atomically(folder / name, content)
        converter.set_permissions(assignment.name, student)
    write_atomically(assignment.result_file(student), marked.result.to_json())


def _record(
    assignment: CourseAssignment,
    converter: Autograde,
    gradebook: Gradebook,
    lateness: Lateness,
    marked: MarkedNotebooks,
) -> None:
    result, student = marked.result, marked.result.student
    at = assignment.submitted_at(student)
    with memory_of(assignment, student) as memory:
        # A stock autograde that fails has already put the new timestamp in the gradebook.
        is_new = memory.timestamp not in (None, str(at))
        submission = save_marks(gradebook, assignment.name, student, at, marked.marks, is_new)
        memory.timestamp = str(at)
    remember_late_options(assignment, student, converter.force)
    lateness.apply(submission)
    update_flags(assignment, gradebook, submission)
    if result.status == "graded":
        converter.log.info("%s: %g of %g for the code", student, result.points, result.max_points)
    else:
        converter.log.warning("%s needs review: %s", student, one_line(result.reason or ""))
