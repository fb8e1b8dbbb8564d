"""Check that the id which a student typed above their problems belongs to that student.

The judge cannot check this, because it does not have the class list.
"""

from collections.abc import Collection
from dataclasses import replace

from eigencheck.problems.sheet import plain_id
from eigenlings.marks.results import Doubt, Result, TaskResult

# Kinds of doubt. An unknown id is usually harmless, so it has a separate kind. The instructor can
# then resolve all those review items at once.
NOT_THEIR_VERSION, UNKNOWN_ID = "problems", "id"
NO_ID = Doubt(NOT_THEIR_VERSION, "The problems were answered with no id on the `Your id` line.")


def with_id_checked(
    result: Result, own_ids: Collection[str], other_ids: Collection[str] = ()
) -> Result:
    """Return the result, with a doubt on each problem answered with an id not in `own_ids`.

    `own_ids` holds the label, name and ids of the student and of their group. `other_ids` holds the
    ids of all other students, and the ids that those students typed.
    """
    own = set(map(plain_id, own_ids)) if result.problem_ids else set()
    foreign = {
        task: id for task, id in result.problem_ids.items() if plain_id(id) not in own - {""}
    }
    if not foreign:
        return result
    others = set(map(plain_id, other_ids))
    tasks = [
        with_doubt(task, _doubt(foreign[task.id], others)) if task.id in foreign else task
        for task in result.tasks
    ]
    return replace(result, tasks=tasks)


def with_doubt(task: TaskResult, doubt: Doubt) -> TaskResult:
    """Add a doubt to a task's result.

    If the task already has a doubt, the two reasons are joined and the more serious kind is used.
    """
    if not (first := task.doubt):
        return replace(task, doubt=doubt)
    if doubt.reason in first.reason:
        return task
    is_more_serious = doubt.kind == NOT_THEIR_VERSION or first.kind == UNKNOWN_ID
    kind = doubt.kind if is_more_serious else first.kind
    return replace(task, doubt=Doubt(kind, f"{first.reason} {doubt.reason}"))


def _doubt(typed: str, others: Collection[str]) -> Doubt:
    if not plain_id(typed):
        return NO_ID
    start = f"The problems were answered under the id '{typed}'"
    if plain_id(typed) in others:
        return Doubt(NOT_THEIR_VERSION, f"{start}, which another student has or has used.")
    return Doubt(UNKNOWN_ID, f"{start}, which is not a known id of this student.")
