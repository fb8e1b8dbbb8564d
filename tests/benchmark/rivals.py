"""The same answers in one notebook, with a single call a task, in stock nbgrader and otter."""

import pickle
import shutil

import nbformat
from classes import curriculum, write_class
from measuring import cost_of
from nbformat.v4 import new_code_cell, new_notebook

from eigenlings.content import cases

KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}


def one_check(task):
    """Plain code that calls the task once, and asserts something of the result."""
    args = pickle.dumps(cases.scored_cases(curriculum, task, 0)[0].args)
    return f"import pickle\nassert {task.function}(*pickle.loads({args!r})) is not None"


def stock_notebook(texts, checks):
    def cell(name, source, **role):
        made = new_code_cell(source)
        role = {"grade": False, "solution": False, "locked": False, "task": False, **role}
        made.metadata["nbgrader"] = {"grade_id": name, "schema_version": 3, **role}
        return made

    cells = []
    for module, text in texts.items():
        cells.append(cell(module, text, solution=True))
        cells += [
            cell(task.function, checks[task.id], grade=True, locked=True, points=task.points)
            for task in curriculum.tasks_of(module)
        ]
    return new_notebook(cells=cells, metadata=KERNEL)


def write_notebook(path, notebook):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)


def stock_course(folder, students, checks):
    write_notebook(folder / "source/ps/all.ipynb", stock_notebook(students[0], checks))
    cost_of("nbgrader", "generate_assignment", "ps", cwd=folder)
    for number, texts in enumerate(students):
        path = folder / f"submitted/s{number:04}/ps/all.ipynb"
        write_notebook(path, stock_notebook(texts, checks))


def kit_course(folder, students):
    cost_of("eigenlings", "course", folder)
    cost_of("nbgrader", "generate_assignment", "eigenlings", cwd=folder)
    for number in range(len(students)):
        submitted = folder / f"submitted/s{number:04}/eigenlings"
        shutil.copytree(folder / "release/eigenlings", submitted)
    write_class(folder / "submitted", students, "eigenlings/exercises")


def stock_seconds(course):
    """For one student, with the start-up left out: from the first finished notebook to the last."""
    cost_of("nbgrader", "autograde", "ps", "--force", cwd=course)
    finished = [path.stat().st_mtime for path in course.glob("autograded/*/ps/all.ipynb")]
    return (max(finished) - min(finished)) / (len(finished) - 1)


def autograde_seconds(course, assignment):
    """For one student, with the start-up left out: a run on all, less a run on one."""
    count = len(list((course / "submitted").iterdir()))
    command = ["nbgrader", "autograde", assignment, "--force"]
    first = cost_of(*command, "--student", "s0000", cwd=course)
    return (cost_of(*command, cwd=course).seconds - first.seconds) / (count - 1)


def otter_seconds(folder, texts, checks):
    """For one student, or None where otter is not on PATH. It takes one student a run."""
    if not (otter := shutil.which("otter")):
        return None
    (folder / "tests").mkdir(parents=True, exist_ok=True)
    for task in curriculum.tasks_in(texts):
        check = checks[task.id]
        call = check.replace(f"assert {task.function}", f"assert env[{task.function!r}]")
        (folder / "tests" / f"{task.function}.py").write_text(
            f"from otter.test_files import test_case\nOK_FORMAT = False\nname = {task.function!r}\n"
            "@test_case(points=1)\ndef test_it(env):\n    " + call.replace("\n", "\n    ")
        )
    cells = [new_code_cell(text) for text in texts.values()]
    write_notebook(folder / "all.ipynb", new_notebook(cells=cells, metadata=KERNEL))
    (folder / "autograder.zip").unlink(missing_ok=True)
    cost_of(otter, "generate", "-o", "autograder.zip", cwd=folder)
    return cost_of(otter, "run", "-a", "autograder.zip", "all.ipynb", cwd=folder).seconds
