"""State an assignment's total and its late policy, in the words that every handout uses."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from eigenlings.content.assignment import Assignment
from eigenlings.content.problems import scored_problems
from eigenlings.content.questions import asked_questions, questions_of
from eigenlings.text.printable import counted


def total_points(assignment: Assignment) -> str:
    """Describe the assignment's total points, split into code, problems and written answers."""
    marked = questions_of(assignment)
    parts = {
        "code": sum(map(assignment.points_of, assignment.tasks)),
        "your own problems": sum(map(assignment.points_of, scored_problems(assignment))),
        "written answers": sum(question.points for question in marked),
    }
    shares = [f"{points:g} for {what}" for what, points in parts.items() if points]
    text = f"This assignment is worth {counted(sum(parts.values()), 'point')}"
    text += f": {', '.join(shares[:-1])} and {shares[-1]}." if len(shares) > 1 else "."
    if left_out := len(asked_questions(assignment)) - len(marked):
        which = "question" if left_out == 1 else "questions"
        which += " with no points in the heading" if marked else ""
        text += f" This total does not include the written {which}."
    return text


def late_policy(assignment: Assignment) -> list[str]:
    """Return one sentence or two for the due date, and for each rule about late work."""
    percent, most_days = assignment.late_percent_a_day, assignment.max_days_late
    rules = []
    if assignment.due:
        rules.append(f"It is due on {_with_zone(assignment.due, assignment.time_zone)}.")
    if assignment.grace_minutes:
        rules.append(
            f"Work that is up to {counted(assignment.grace_minutes, 'minute')} late counts as on "
            "time. After that, lateness is counted from the due time."
        )
    if percent:
        rules.append(f"Late work loses {percent:g}% a day. Part of a day counts as a whole day.")
    if assignment.slip_days:
        rules.append(
            f"You have {counted(assignment.slip_days, 'slip day')} for the whole term. A slip day "
            "cancels one late day. They are used automatically, in order of due date."
        )
    if most_days is not None:
        work = f"Work that is more than {counted(most_days, 'day')} late"
        slip = " Slip days do not extend this limit, and such work uses none."
        rules.append(
            f"{work if most_days else 'Late work'} earns 0.{slip if assignment.slip_days else ''}"
        )
    if assignment.platform_late_policy:
        rules.append("The site where you hand in applies its late policy to your mark.")
    return rules


def _with_zone(due: datetime, time_zone: str | None) -> str:
    local = due.astimezone(ZoneInfo(time_zone)) if time_zone else due
    offset = f"{local:%z}"
    zone = "UTC" if local.utcoffset() == timedelta() else f"UTC{offset[:3]}:{offset[3:5]}"
    clock = f"{local:%H:%M:%S}".removesuffix(":00")
    return f"{local:%Y-%m-%d} at {clock} ({f'{time_zone}, ' if time_zone else ''}{zone})"
