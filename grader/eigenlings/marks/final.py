"""Work out a student's final mark. Every front end calls `final_mark`, which does no I/O."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from eigenlings.marks import asking
from eigenlings.marks.attempts import is_about, latest_attempt, rivals_of
from eigenlings.marks.decisions import BONUS, FINAL, Decision, not_replaced
from eigenlings.marks.lateness import Lateness, lateness_of
from eigenlings.marks.policy import LatePolicy, Policy, rescaled
from eigenlings.marks.results import Final, FinalStatus, Result
from eigenlings.marks.reviews import ReviewItem
from eigenlings.marks.student_record import PlatformMark, StudentRecord
from eigenlings.marks.task_marks import TaskMark, task_marks
from eigenlings.text.printable import counted
from eigenlings.text.spreadsheets import number


@dataclass(frozen=True)
class Step:
    """One line in the breakdown of a mark. The points of all the steps add up to the mark."""

    text: str
    points: float


@dataclass(frozen=True)
class FinalMark:
    student: str
    status: FinalStatus
    points: float | None  # None unless the status is "graded"
    max_points: float
    tasks: Mapping[str, TaskMark]
    late: Lateness
    penalty: float = 0  # already taken off `points`
    working: Sequence[Step] = ()
    reviews: Sequence[ReviewItem] = ()
    # The applied decisions, other than marks for tasks: a total, days late, comments and so on.
    decisions: Sequence[Decision] = ()
    result: Result | None = None  # the automatic result of the graded attempt

    @property
    def percent(self) -> float:
        return 100 * (self.points or 0) / self.max_points if self.max_points else 0

    @property
    def is_adjusted(self) -> bool:
        return bool(self.decisions) or any(task.by_hand for task in self.tasks.values())

    @property
    def summary(self) -> Final:
        return Final(self.status, self.points, self.max_points)


def final_mark(record: StudentRecord, policy: Policy) -> FinalMark:
    """Compute a student's final mark and its breakdown.

    If any review item is open, the returned mark lists those items and has no points.
    """
    record = _without_the_replaced(record, policy)
    tasks, reviews = task_marks(record, policy)
    late = lateness_of(record, policy.late)
    total, old_total = _total_by_hand(record, policy)
    status = _status(record, tasks, total)
    mark = FinalMark(record.student, status, None, policy.max_points, tasks, late)
    mark = replace(mark, decisions=_shown_decisions(record, total), result=record.result)
    if record.is_removed:
        return mark

    if total or old_total or record.is_excused:  # the points of single tasks are then unused
        reviews = [old_total] if old_total else []
    lateness_counts = not (total and total.task == FINAL)
    if late.review and lateness_counts:
        reviews.append(late.review)
    reviews += _about_the_chosen_attempt(record)
    if status == "graded" and not reviews:
        mark = _added_up(mark, record, policy, total)
        if late.days and lateness_counts:
            mark = _less_the_penalty(mark, record, policy)

    reviews += [*mark.reviews, *_about_platform_marks(record, policy, mark), *record.other_reviews]
    if not reviews:
        return mark
    return replace(mark, status="needs_review", points=None, penalty=0, working=(), reviews=reviews)


def _status(
    record: StudentRecord, tasks: Mapping[str, TaskMark], total: Decision | None
) -> FinalStatus:
    """Return the status that the mark has if no review item is open."""
    if record.is_removed:
        return "absent"
    if record.is_excused:
        return "excused"
    if not record.attempt and not any(each.kind == "mark" for each in record.decisions):
        return "absent"
    is_complete = total or all(task.points is not None for task in tasks.values())
    return "graded" if is_complete else "pending"


def _without_the_replaced(record: StudentRecord, policy: Policy) -> StudentRecord:
    """Return a copy of `record` without its outdated decisions and platform marks.

    A decision is outdated if a later one replaces it. A platform mark is outdated if the instructor
    answered its review item with `replace`.
    """
    marks = [
        mark
        for mark in record.platform_marks
        if not record.answer_to(asking.about_a_platform_mark(record, policy, mark).key)
    ]
    return replace(record, decisions=not_replaced(record.decisions), platform_marks=marks)


def _total_by_hand(
    record: StudentRecord, policy: Policy
) -> tuple[Decision | None, ReviewItem | None]:
    """Return the manually entered total and None, or None and a review item.

    The review item is returned if the submission or the tasks changed after the total was entered.
    Both values are None if there is no manual total.
    """
    total = record.decided("total")
    if not total or total.kind == "excusal":
        return None, None
    if not is_about(total, record.attempt):
        return None, asking.about_changed_work(record, policy, [total])
    if total.basis and total.basis.scope != policy.scope:
        return None, asking.about_changed_tasks(record, policy, total)
    return total, None


def _bonus(record: StudentRecord, total: Decision | None) -> Decision | None:
    """Return the bonus to add, if any.

    A bonus is not added if the instructor entered a final mark after it, because that final mark is
    assumed to include the bonus.
    """
    bonus = record.decided("mark", BONUS)
    if bonus and total and total.task == FINAL and bonus.first_number < total.first_number:
        return None
    return bonus


def _shown_decisions(record: StudentRecord, total: Decision | None) -> list[Decision]:
    """Return the decisions to show with the mark.

    Comments and days late are hidden if the work has changed since they were entered. They are
    always shown if they were entered before any work was submitted.
    """

    def is_shown(decision: Decision) -> bool:
        if decision.kind in ("comment", "days"):
            came_first = bool(decision.basis and not decision.basis.work)
            return came_first or is_about(decision, record.attempt)
        is_bonus = decision is _bonus(record, total)
        return decision is total or is_bonus or decision.kind in ("excusal", "extension")

    return list(filter(is_shown, record.decisions))


def _about_the_chosen_attempt(record: StudentRecord) -> list[ReviewItem]:
    choice, latest = record.decided("attempt"), latest_attempt(record.attempts)
    if not (latest and record.attempt):
        return []
    if not (choice and choice.kind == "attempt" and choice.basis):
        rivals = rivals_of(latest, record.attempts)
        return [asking.about_rival_attempts(record, rivals)] if len(rivals) > 1 else []
    is_new = latest.number > choice.basis.last_attempt and latest.digest != record.attempt.digest
    return [asking.about_a_newer_attempt(record, choice)] if is_new else []


def _about_platform_marks(
    record: StudentRecord, policy: Policy, mark: FinalMark
) -> list[ReviewItem]:
    """Return a review item for each platform mark that differs from the kit's mark.

    Otherwise an upload would overwrite the platform mark, or the term totals would omit it.
    """
    total = record.decided("total")

    def agrees(theirs: PlatformMark) -> bool:
        if theirs.value is None:
            return record.is_excused
        out_of = theirs.out_of or policy.max_points
        ours = [] if mark.points is None else [rescaled(mark.points, mark.max_points, out_of)]
        if total and total.task == FINAL:  # an adopted total may be under review again
            ours.append(rescaled(total.value or 0, total.out_of, out_of))
        return any(abs(each - theirs.value) < 0.501 * 10**-theirs.decimals for each in ours)

    different = [theirs for theirs in record.platform_marks if not agrees(theirs)]
    return [asking.about_a_platform_mark(record, policy, theirs) for theirs in different]


def _added_up(
    mark: FinalMark, record: StudentRecord, policy: Policy, total: Decision | None
) -> FinalMark:
    if total:
        points = rescaled(total.value or 0, total.out_of, policy.max_points)
        text = "Final mark, by hand" if total.task == FINAL else "Whole submission, by hand"
        steps = [Step(text, points)]
    else:
        steps = _task_steps(mark.tasks, policy)
    if bonus := _bonus(record, total):
        steps.append(Step("Bonus", rescaled(bonus.value or 0, bonus.out_of, policy.max_points)))
    return replace(mark, points=round(sum(step.points for step in steps), 4), working=steps)


def _less_the_penalty(mark: FinalMark, record: StudentRecord, policy: Policy) -> FinalMark:
    earned, late = mark.points or 0, mark.late
    if plug_in := record.plug_in:
        if (plug_in.earned, plug_in.days) != (earned, late.days):
            return replace(mark, reviews=[asking.about_the_plug_in(record)])
        penalty = plug_in.points
        text = f"{late_text(late, LatePolicy())}, by the course's rule"
    elif policy.late.costs_points:
        percent = late.days_to_pay * policy.late.percent_a_day
        penalty = earned if late.is_too_late else round(earned * min(percent, 100) / 100, 4)
        text = late_text(late, policy.late)
    else:
        return mark
    steps = [*mark.working, Step(text, -penalty or 0)]
    return replace(mark, points=round(earned - penalty, 4), penalty=penalty, working=steps)


def _task_steps(tasks: Mapping[str, TaskMark], policy: Policy) -> list[Step]:
    totals: dict[str, float] = {}

    def add(text: str, points: float) -> None:
        totals[text] = round(totals.get(text, 0) + points, 4)

    for task in tasks.values():
        if task.id in policy.questions:
            add("Written answers", task.points or 0)
        elif task.by_hand:
            add("Tasks marked by hand", task.points or 0)
        else:
            add("Automatic checks", (task.points or 0) - task.credit)
            if task.credit:
                add("Credit for recognised mistakes", task.credit)
    return [Step(text, points) for text, points in totals.items()]


def late_text(late: Lateness, policy: LatePolicy) -> str:
    """Describe the lateness, as in "3 days late, less 1 slip day, at 10% a day"."""
    text = f"{counted(late.days or 0, 'day')} late"
    if late.is_too_late:
        return f"{text}, which is past the limit of {counted(policy.max_days_late or 0, 'day')}"
    if late.slip_days_used:
        text += f", less {counted(late.slip_days_used, 'slip day')}"
    if late.days_to_pay and policy.percent_a_day:
        text += f", at {number(policy.percent_a_day)}% a day"
    return text
