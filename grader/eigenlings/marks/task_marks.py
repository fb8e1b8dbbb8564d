"""Work out the points of each task and written question, for `final_mark`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from eigencheck.diagnosis.credit import credit_for
from eigencheck.diagnosis.verdict import points_earned
from eigenlings.content.questions import RubricItem
from eigenlings.marks import asking
from eigenlings.marks.attempts import is_about
from eigenlings.marks.decisions import Decision
from eigenlings.marks.policy import Policy, rescaled
from eigenlings.marks.results import Doubt, Result, TaskResult
from eigenlings.marks.reviews import ReviewItem
from eigenlings.marks.student_record import StudentRecord


@dataclass(frozen=True)
class TaskMark:
    id: str
    points: float | None  # None while it is in doubt, or is still to be marked
    max_points: float
    result: TaskResult | None = None  # what the checks found
    credit: float = 0  # the part of `points` that is credit for recognised mistakes
    # The manual marks that give the points. There are several if several markers agree.
    by_hand: tuple[Decision, ...] = ()
    items: tuple[RubricItem, ...] = ()  # the rubric's items that apply


def by_module(tasks: Iterable[TaskMark]) -> dict[str, list[TaskMark]]:
    modules: dict[str, list[TaskMark]] = {}
    for task in tasks:
        modules.setdefault(task.id.partition(".")[0], []).append(task)
    return modules


def task_marks(
    record: StudentRecord, policy: Policy
) -> tuple[dict[str, TaskMark], list[ReviewItem]]:
    """Return the mark of each task, and the review items that leave any task's points in doubt."""
    by_hand: dict[str, list[Decision]] = defaultdict(list)
    for decision in record.decisions:
        if decision.kind == "mark" and decision.task in policy.scheme:
            by_hand[decision.task].append(decision)
    automatic = [id for id in policy.scheme if id not in by_hand and id not in policy.questions]
    marks, reviews = _automatic_marks(record, policy, automatic)
    checked = _by_id(record.result)
    for id, decisions in by_hand.items():
        mark, review = _mark_by_hand(record, policy, decisions)
        marks[id] = replace(mark, result=checked.get(id))
        reviews += [review] if review else []
    for id in policy.questions.keys() - by_hand.keys():
        marks[id] = TaskMark(id, 0 if _is_blank(record, id) else None, policy.scheme[id])
    return {id: marks[id] for id in policy.scheme}, reviews


def _is_blank(record: StudentRecord, question: str) -> bool:
    return record.attempt is None or question in record.attempt.reading.blank


def _automatic_marks(
    record: StudentRecord, policy: Policy, ids: Sequence[str]
) -> tuple[dict[str, TaskMark], list[ReviewItem]]:
    if record.attempt is None:
        return {id: TaskMark(id, 0, policy.scheme[id]) for id in ids}, []
    checked = _by_id(record.result)
    marks = {id: _checked_mark(checked[id], policy) for id in ids if id in checked}
    kept, reviews = _marks_from_before_an_upgrade(record, policy, marks)
    marks |= kept

    doubts: dict[Doubt, dict[str, float]] = defaultdict(dict)
    for id, mark in marks.items():
        if mark.points is not None and mark.result and mark.result.doubt:
            doubts[mark.result.doubt][id] = mark.points
    for doubt, points in doubts.items():
        review = asking.about_a_doubt(record, policy, doubt, points)
        if record.answer_to(review.key) is None:
            reviews.append(review)
            marks |= {id: replace(marks[id], points=None) for id in points}

    if unchecked := [id for id in ids if id not in checked]:
        reviews.append(asking.about_unchecked_tasks(record, policy, unchecked))
        marks |= {id: TaskMark(id, None, policy.scheme[id]) for id in unchecked}
    return marks, reviews


def _marks_from_before_an_upgrade(
    record: StudentRecord, policy: Policy, now: dict[str, TaskMark]
) -> tuple[dict[str, TaskMark], list[ReviewItem]]:
    """Handle unchanged work that earned more points in an earlier run, as before an upgrade.

    Return the marks that replace those in `now`, and a review item if the instructor has not yet
    chosen between the earlier and the new points.
    """
    if not (lowered := _lowered(record, policy, now)):
        return {}, []
    earlier, before = lowered
    review = asking.about_a_lower_result(record, earlier, _points(before), _points(now))
    if choice := record.answer_to(review.key):
        return before if choice == "earlier" else {}, []
    return {id: replace(mark, points=None) for id, mark in before.items()}, [review]


def _by_id(result: Result | None) -> dict[str, TaskResult]:
    return {task.id: task for task in result.tasks} if result else {}


def _points(marks: dict[str, TaskMark]) -> dict[str, float]:
    return {id: mark.points or 0 for id, mark in marks.items()}


def _checked_mark(task: TaskResult, policy: Policy) -> TaskMark:
    """Return a task's automatic mark.

    The mark is the larger of the points from the checks and the credit for recognised mistakes.
    """
    most, points = policy.scheme[task.id], task.points
    if most != task.max_points:
        share = task.points / task.max_points if task.max_points else task.status == "passed"
        points = points_earned(share, most)
    kept = credit_for(task.mistakes, task.minor, policy.credit) if task.explained else 0
    credit = round(max(points_earned(kept, most) - points, 0), 4)
    return TaskMark(task.id, round(points + credit, 4), most, task, credit)


def _lowered(
    record: StudentRecord, policy: Policy, now: dict[str, TaskMark]
) -> tuple[Result, dict[str, TaskMark]] | None:
    """Find the best earlier result that earned more points than the marks in `now`.

    Return that result and those of its marks that differ from `now`, or None if there is none.
    """
    best, lost = None, 0.0
    for earlier in record.earlier_results:
        tasks = [task for task in earlier.tasks if task.id in now and not task.doubt]
        before = {task.id: _checked_mark(task, policy) for task in tasks}
        before = {id: mark for id, mark in before.items() if _differs(mark, now[id])}
        loss = sum((mark.points or 0) - (now[id].points or 0) for id, mark in before.items())
        if loss > lost + 1e-9:
            best, lost = (earlier, before), loss
    return best


def _differs(before: TaskMark, now: TaskMark) -> bool:
    """Return whether two marks differ by more than the rounding from a change of points."""
    assert before.result and now.result
    rounding = 0.0
    if before.result.max_points != now.result.max_points:
        worths = [mark.result.max_points for mark in (before, now) if mark.result]
        rounding = 0.01 + sum(0.005 * now.max_points / worth for worth in worths if worth)
    return abs((before.points or 0) - (now.points or 0)) > rounding


def _mark_by_hand(
    record: StudentRecord, policy: Policy, decisions: Sequence[Decision]
) -> tuple[TaskMark, ReviewItem | None]:
    last = decisions[-1]
    unmarked = TaskMark(last.task, None, policy.scheme[last.task])
    current = [decision for decision in decisions if is_about(decision, record.attempt)]
    if not current:
        return unmarked, asking.about_changed_work(record, policy, decisions)
    marks = [mark_given_by(decision, policy) for decision in current]
    for decision, mark in zip(current, marks, strict=True):
        if len(mark.items) < len(decision.items):
            return unmarked, asking.about_a_lost_item(record, decision, mark.items)
    if len({mark.points for mark in marks}) > 1:
        points = [mark.points or 0 for mark in marks]
        return unmarked, asking.about_markers(record, policy, current, points)
    return replace(marks[-1], by_hand=tuple(current)), None


def mark_given_by(decision: Decision, policy: Policy) -> TaskMark:
    """Compute a task's mark from a manual decision, using the current points and rubric."""
    most, question = policy.scheme[decision.task], policy.questions.get(decision.task)
    rubric = question.rubric if question else ()
    items = tuple(item for item in rubric if item.id in decision.items)
    points = rescaled(decision.value or 0, decision.out_of, most)
    points += sum(item.points for item in items)
    return TaskMark(decision.task, round(min(max(points, 0), most), 4), most, items=items)
