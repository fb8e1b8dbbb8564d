"""List what an assignment gives points for: its tasks, problems and written questions."""

from eigencheck.problems.declaration import Problem
from eigencheck.tasks.task import Task
from eigenlings.content.assignment import Assignment
from eigenlings.content.problems import scored_problems
from eigenlings.content.questions import questions_of


def marking_scheme(assignment: Assignment) -> dict[str, float]:
    """Return the maximum points of each task, problem and written question, by id.

    The order is the same as that of the columns in grades.csv.
    """
    automatic: list[Task | Problem] = [*assignment.tasks, *scored_problems(assignment)]
    automatic.sort(key=lambda each: assignment.modules.index(each.module))
    tasks = {each.id: assignment.points_of(each) for each in automatic}
    return tasks | {question.id: question.points for question in questions_of(assignment)}
