"""Build the files of a handout, in memory."""

from collections.abc import Collection
from dataclasses import asdict
from pathlib import Path

from eigencheck.diagnosis.catalogue import Catalogue
from eigencheck.files.answer_files import ANSWERS, answer_file, answer_path
from eigencheck.problems.bank import bank_path
from eigencheck.selfcheck.handout_folder import (
    examples_path,
    recording_path,
    skeleton_path,
    work_path,
)
from eigencheck.selfcheck.recording import record as record_cases
from eigencheck.tasks.handout_record import RECORD, HandoutRecord
from eigencheck.tasks.pytest_task import PytestTask
from eigencheck.tasks.task import Task, short_name
from eigenlings import layout
from eigenlings.content import skeletons
from eigenlings.content.assignment import Assignment
from eigenlings.content.cases import exam_cases
from eigenlings.content.curriculum import LESSONS, Curriculum
from eigenlings.content.library_versions import grader_versions, matching_requirements
from eigenlings.content.mistakes import recording
from eigenlings.content.problems import scored_problems
from eigenlings.content.questions import as_handed_out, asked_questions, questions_of
from eigenlings.handout import notebooks, problem_banks, wording
from eigenlings.handout.declarations import declaration_files
from eigenlings.handout.lesson_pages import INDEX, lesson_files, shared_pages
from eigenlings.handout.pytest_tests import recorded_tests

_TEMPLATES = ("README.md", "pyproject.toml", ".gitignore", "conftest.py", "learn.py")


def handout_files(
    assignment: Assignment, format: str = "module", nbgrader: bool = False
) -> dict[str, bytes]:
    """Return the contents of all the handout's files, by path.

    With `nbgrader`, there are no files for written answers, because students write those in a
    notebook.
    """
    curriculum, modules = assignment.curriculum, assignment.modules
    notebook = {"module": False, "notebook": True}[format]
    if nbgrader:
        assignment = assignment.with_nbgraders_questions()
    files = self_check_files(assignment) | lesson_files(assignment, with_questions=not nbgrader)
    for module in modules:
        path = work_path(module, notebook)
        if notebook:
            files[path] = notebooks.notebook_file(assignment, module)
        else:
            time_factor, skip = assignment.limits.time_factor, assignment.skip
            files[path] = skeletons.skeleton(curriculum, module, time_factor, skip).encode()
        files[skeleton_path(path)] = files[path]
    for question in [] if notebook or nbgrader else asked_questions(assignment):
        text = answer_file(question.module, as_handed_out(assignment, question))
        files[answer_path(question.label)] = text.encode()
    return dict(sorted((files | _from_templates(assignment, notebook, nbgrader, files)).items()))


def self_check_files(assignment: Assignment) -> dict[str, bytes]:
    files = recorded_files(assignment) | problem_banks.problem_files(assignment)
    for file in layout.EIGENCHECK.rglob("*.py"):
        files[file.relative_to(layout.EIGENCHECK.parent).as_posix()] = file.read_bytes()
    return files | declaration_files(assignment)


def recorded_files(assignment: Assignment) -> dict[str, bytes]:
    """Return the generated data files that the self-check needs, by their paths in a handout."""
    curriculum, tasks = assignment.curriculum, assignment.tasks
    record = HandoutRecord(
        assignment.name,
        curriculum.title,
        assignment.modules,
        {task.id: assignment.points_of(task) for task in tasks},
        asdict(assignment.limits),
        {name: list(library.warm) for name, library in curriculum.libraries.items()},
        curriculum.outline(),
        list(assignment.changed_settings),
        credit={} if assignment.is_exam else dict(assignment.credit),
        skip=sorted(assignment.skip),
        hints=assignment.gives_hints,
        examples_only=assignment.is_exam,
        versions=grader_versions(curriculum),
    )
    files = {RECORD: record.to_bytes(), **recorded_tests(assignment)}
    for task in (task for task in tasks if task.has_cases):
        if assignment.is_exam:
            files[examples_path(task.id)] = _recorded_examples(curriculum, task)
        else:
            files[recording_path(task.id)] = recording(curriculum, task)
    return files


def _recorded_examples(curriculum: Curriculum, task: Task) -> bytes:
    no_mistakes = Catalogue(list(curriculum.parameters(task)))
    return record_cases(task, exam_cases(curriculum, task), no_mistakes, {})


def _from_templates(
    assignment: Assignment, notebook: bool, nbgrader: bool, files: Collection[str]
) -> dict[str, bytes]:
    """Render the README and the other files at the top of a handout."""
    import jinja2

    curriculum, modules = assignment.curriculum, assignment.modules
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("student_files")),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
    )
    rows = [_table_row(assignment, module, notebook) for module in modules]
    tests = [task for task in assignment.tasks if isinstance(task, PytestTask)]
    facts = {
        "assignment": assignment,
        "curriculum": curriculum,
        "matching": matching_requirements(curriculum),
        "modules": rows,
        "first": rows[0],
        "has_hints": assignment.gives_hints and any(task.hints for task in assignment.tasks),
        "has_pytest_tests": bool(tests),
        "has_hidden_tests": any(test.hidden or assignment.is_exam for test in tests),
        "lesson": f"{LESSONS}/{modules[0]}.html",
        "index": INDEX,
        "pages": shared_pages(assignment),
        "answers": [path for path in files if path.startswith(f"{ANSWERS}/")],
        "practice": [row for row in rows if bank_path(str(row["name"])) in files],
        "total": wording.total_points(assignment),
        "late_policy": wording.late_policy(assignment),
        "earlier": [
            m
            for m in curriculum.modules[: curriculum.modules.index(modules[-1])]
            if m not in modules
        ],
        "seconds": min(task.seconds for task in assignment.tasks) * assignment.limits.time_factor,
        "notebook": notebook,
        "nbgrader": nbgrader,
    }
    return {
        name: templates.get_template(f"{name.lstrip('.')}.jinja").render(facts).encode()
        for name in _TEMPLATES
    }


def _table_row(assignment: Assignment, module: str, notebook: bool) -> dict[str, object]:
    """Return what the README says about one module."""
    curriculum = assignment.curriculum
    scored = [problem for problem in scored_problems(assignment) if problem.module == module]
    return {
        "name": module,
        "short": short_name(module),
        "file": work_path(module, notebook),
        "topic": skeletons.introduction(curriculum, module).partition("\n")[0].rstrip("."),
        "function": curriculum.outline()[module][0],
        "points": {t.function: assignment.points_of(t) for t in assignment.tasks_of(module)},
        "problems": sum(map(assignment.points_of, scored)),
        "written": sum(q.points for q in questions_of(assignment) if q.module == module),
    }
