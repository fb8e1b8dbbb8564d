"""Put a module's public pytest tests in a handout, with a record of the hidden ones' names."""

from dataclasses import replace

from eigencheck.selfcheck.recorded_tests import RecordedTests, recorded_tests_path
from eigencheck.tasks.pytest_task import PytestTask
from eigencheck.tasks.task import PUBLIC
from eigenlings.content.assignment import Assignment
from eigenlings.content.suites import suite_of, suite_paths


def recorded_tests(assignment: Assignment) -> dict[str, bytes]:
    """Return the record of each module that has pytest tests, by its path in a handout."""
    files = {}
    for module in assignment.modules:
        if tasks := [t for t in assignment.tasks_of(module) if isinstance(t, PytestTask)]:
            files[recorded_tests_path(module)] = _record(assignment, module, tasks).to_bytes()
    return files


def _record(assignment: Assignment, module: str, tasks: list[PytestTask]) -> RecordedTests:
    curriculum = assignment.curriculum
    entries = [RecordedTests.entry_for(_as_handed_out(assignment, task)) for task in tasks]
    if all(entry["hidden"] for entry in entries):
        return RecordedTests(entries)
    in_handout = {path: f"{PUBLIC}/{name}" for name, path in curriculum.files(PUBLIC).items()}
    paths = {name: in_handout[p] for name, p in suite_paths(curriculum, module, PUBLIC).items()}
    suite = suite_of(curriculum, module, hidden=False)
    names = {name: list(defined) for name, defined in suite.names.items()}
    return RecordedTests(entries, paths, names, {module: dict(suite.imports[module])})


def _as_handed_out(assignment: Assignment, task: PytestTask) -> PytestTask:
    hidden = task.hidden or assignment.is_exam
    skeleton = "\n".join(assignment.curriculum.stubs(task.module).blocks().values())
    return replace(
        task,
        hidden=hidden,
        node="" if hidden else task.node,
        summary="" if hidden else task.summary,
        hints=task.hints if assignment.gives_hints else [],
        # Keep only the skeleton's names. Other names could reveal what a hidden test does.
        uses=[w for w in task.uses if f"def {w}(" in skeleton or f"class {w}" in skeleton],
    )
