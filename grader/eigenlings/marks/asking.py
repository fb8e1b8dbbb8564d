"""Build the review items that `final_mark` opens, each with its choices."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from eigenlings.content.questions import RubricItem
from eigenlings.marks.attempts import Attempt
from eigenlings.marks.decisions import FINAL, WHOLE, Decision, token
from eigenlings.marks.policy import Policy
from eigenlings.marks.results import Doubt, Result
from eigenlings.marks.reviews import Choice, NumberChoice, ReviewItem, answer, withdrawal
from eigenlings.marks.student_record import PlatformMark, StudentRecord
from eigenlings.text.printable import counted, listed
from eigenlings.text.spreadsheets import number


def about_a_doubt(
    record: StudentRecord, policy: Policy, doubt: Doubt, points: Mapping[str, float]
) -> ReviewItem:
    """Ask about tasks whose automatic `points` cannot be trusted."""
    student, tasks = record.student, list(points)
    key = token(_work(record), doubt.kind, doubt.reason)
    files = record.attempt.reading.file_choices if record.attempt else ()
    choices = [
        Choice(f"file-{n}", f"grades {path}", (Decision("file", student, each.key, choice=path),))
        for each in files
        if each.reason == doubt.reason
        for n, path in enumerate(each.paths, 1)
    ]
    most = sum(policy.scheme[id] for id in tasks)
    as_checked = f"keeps the automatic points, {_share(sum(points.values()), most)}"
    choices += [
        answer(student, key, "automatic", as_checked),
        Choice("full", "gives full points for these tasks", _marks(student, policy, tasks, 1)),
        Choice("zero", "gives 0 for these tasks", _marks(student, policy, tasks, 0)),
    ]
    typed = _typed_points(student, policy, tasks[0] if len(tasks) == 1 else WHOLE)
    return ReviewItem(doubt.kind, student, key, doubt.reason, tuple(choices), typed, tuple(tasks))


def about_unchecked_tasks(
    record: StudentRecord, policy: Policy, tasks: Sequence[str]
) -> ReviewItem:
    student, result = record.student, record.result
    if result and result.reason and not result.tasks:
        kind, reason = "unread", result.reason
    else:
        modules = list(dict.fromkeys(id.partition(".")[0] for id in tasks))
        kind = "ungraded"
        reason = f"{listed(modules)} has not been graded; run `grade` on this student's work."
    choices = (
        Choice("zero", "gives 0 for what was not graded", _marks(student, policy, tasks, 0)),
        Choice("remove", "removes the student from the class", (Decision("removal", student),)),
    )
    typed = _typed_points(student, policy, WHOLE)
    return ReviewItem(kind, student, _work(record), reason, choices, typed, tuple(tasks))


def about_a_lower_result(
    record: StudentRecord, earlier: Result, before: Mapping[str, float], now: Mapping[str, float]
) -> ReviewItem:
    """Build the review item for unchanged work that now earns fewer points than before.

    `before` holds the earlier points of only those tasks whose points differ.
    """
    assert record.result
    student, old, new = record.student, earlier.versions, record.result.versions
    changed = [
        f"{name} {old[name]} to {new[name]}" if name in old else f"{name} to {new[name]}"
        for name in new
        if old.get(name) != new[name]
    ]
    when = f"after the change from {listed(changed)}" if changed else "when it was graded again"
    was, is_now = number(sum(before.values())), number(sum(now[id] for id in before))
    reason = (
        f"The work is unchanged, but its points for {listed(list(before))} fell from {was} to "
        f"{is_now} {when}."
    )
    key = token(_work(record), [(id, now[id] < points) for id, points in before.items()])
    choices = (
        answer(student, key, "earlier", "keeps the earlier points"),
        answer(student, key, "new", "gives the new points"),
    )
    return ReviewItem("upgrade", student, key, reason, choices, tasks=tuple(before))


def about_changed_work(
    record: StudentRecord, policy: Policy, decisions: Sequence[Decision]
) -> ReviewItem:
    last = decisions[-1]
    was_blank = not (last.basis and last.basis.work)
    change = "work has been handed in since" if was_blank else "the work has changed since"
    return _about_an_old_mark(record, policy, decisions, "changed", change)


def about_changed_tasks(record: StudentRecord, policy: Policy, total: Decision) -> ReviewItem:
    change = "the assignment's modules or tasks have changed since"
    return _about_an_old_mark(record, policy, [total], "modules", change)


def _about_an_old_mark(
    record: StudentRecord, policy: Policy, decisions: Sequence[Decision], kind: str, change: str
) -> ReviewItem:
    last = decisions[-1]
    mark = "a mark by the rubric" if last.items else _share(last.value or 0, last.out_of)
    what = last.task if last.task in policy.scheme else "the whole submission"
    instead = (
        "leaves the answer to be marked again"
        if last.task in policy.questions
        else "removes that mark"
    )
    choices = (
        Choice("keep", "keeps that mark, as the same fraction of the maximum", (renewed(last),)),
        Choice("withdraw", instead, (withdrawal(*decisions),)),
    )
    return ReviewItem(
        kind,
        record.student,
        token(last.id, _work(record), policy.scope),
        f"An instructor or marker gave {mark} for {what}, and {change}.",
        choices,
        _typed_points(last.student, policy, last.task, ends=(last.id,)),
        (last.task,) if last.task in policy.scheme else (),
    )


def about_a_newer_attempt(record: StudentRecord, choice: Decision) -> ReviewItem:
    choices = (
        Choice("keep", "keeps the chosen attempt", (renewed(choice),)),
        Choice("latest", "grades the latest attempt", (withdrawal(choice),)),
    )
    reason = "An instructor chose which attempt to grade, and other work has been handed in since."
    key = token(choice.id, record.attempts[-1].number)
    return ReviewItem("attempt", record.student, key, reason, choices)


def about_rival_attempts(record: StudentRecord, rivals: Sequence[Attempt]) -> ReviewItem:
    choices = tuple(
        Choice(
            f"attempt-{record.attempts.index(attempt) + 1}",
            f"grades the upload from {attempt.submitter}",
            (Decision("attempt", record.student, choice=str(attempt.number)),),
        )
        for attempt in rivals
    )
    reason = f"There are {len(rivals)} different uploads, and no date shows which is the latest."
    key = token([attempt.number for attempt in rivals])
    return ReviewItem("attempt", record.student, key, reason, choices)


def about_markers(
    record: StudentRecord, policy: Policy, decisions: Sequence[Decision], points: Sequence[float]
) -> ReviewItem:
    """Ask which mark to use when markers disagree. Every marker's comment is kept."""
    task = decisions[0].task
    comments = "\n".join(dict.fromkeys(each.reason for each in decisions if each.reason))
    given = [
        f"{decision.by or 'someone'} gave {number(each)}"
        for decision, each in zip(decisions, points, strict=True)
    ]
    choices = tuple(
        Choice(
            f"mark-{n}",
            f"uses the mark {number(each)} from {decision.by or 'that marker'}",
            (replace(renewed(decision), reason=comments),),
        )
        for n, (decision, each) in enumerate(zip(decisions, points, strict=True), 1)
    )
    typed = _typed_points(record.student, policy, task)
    return ReviewItem(
        "markers",
        record.student,
        token([decision.id for decision in decisions]),
        f"Markers disagree on {task}: {listed(given)}.",
        choices,
        replace(typed, decision=replace(typed.decision, reason=comments)),
        (task,),
    )


def about_a_lost_item(
    record: StudentRecord, decision: Decision, remaining: Sequence[RubricItem]
) -> ReviewItem:
    ids = tuple(item.id for item in remaining)
    lost = [id for id in decision.items if id not in ids]
    shorter = replace(renewed(decision), items=ids)
    choices = (
        Choice("keep", "keeps the mark's other rubric items", (shorter,)),
        Choice("withdraw", "leaves the answer to be marked again", (withdrawal(decision),)),
    )
    reason = f"The mark for {decision.task} uses {listed(lost)}, which its rubric no longer has."
    return ReviewItem(
        "rubric", record.student, decision.id, reason, choices, None, (decision.task,)
    )


def about_a_platform_mark(record: StudentRecord, policy: Policy, mark: PlatformMark) -> ReviewItem:
    student, out_of = record.student, mark.out_of or policy.max_points
    key = token(mark.platform, mark.row, mark.value)
    if mark.value is None:
        reason = f"{mark.platform} shows the student as excused, but a total was entered here."
        adopted = Decision("excusal", student, choice=mark.platform)
    else:
        reason = f"{mark.platform} has {_share(mark.value, out_of)}, which the kit did not export"
        if not record.attempt:
            reason += ", for a student with no work here"
        elif record.attempt.account and record.attempt.account.late:
            reason += ", and which may include its own late penalty"
        reason += "."
        adopted = Decision("mark", student, FINAL, mark.value, out_of, choice=mark.platform)
    has_a_mark = record.attempt or any(
        each.kind in ("mark", "excusal") for each in record.decisions
    )
    instead = "lets the kit's mark replace it" if has_a_mark else "ignores that mark"
    choices = (
        Choice("adopt", "makes that the final mark", (adopted,)),
        answer(student, key, "replace", instead),
    )
    return ReviewItem("gradebook", student, key, reason, choices)


def about_the_plug_in(record: StudentRecord) -> ReviewItem:
    reason = (
        "The course's late plug-in has not computed the penalty for the current points; run "
        "`nbgrader export`, which calls the plug-in again."
    )
    return ReviewItem("penalty", record.student, _work(record), reason, (_on_time(record),))


def about_the_days(record: StudentRecord, cause: str, *more: Choice) -> ReviewItem:
    """Ask how many days late the work is."""
    days, choices = Decision("days", record.student), [_on_time(record), *more]
    if stated := record.decided("days", WHOLE):
        kept = replace(days, value=stated.value, reason=stated.reason)
        choices.append(Choice("keep", f"counts the work as {_days(stated.value)} late", (kept,)))
    after = ", after the extension" if record.decided("extension", WHOLE) else ""
    typed = NumberChoice(f"counts the work as that many days late{after}", days)
    return ReviewItem("late", record.student, _work(record), f"{cause}.", tuple(choices), typed)


def about_a_later_extension(
    record: StudentRecord, stated: Decision, extension: Decision
) -> ReviewItem:
    """Ask whether the days late that the instructor entered already include a later extension."""
    rest = max((stated.value or 0) - (extension.value or 0), 0)
    fewer = Decision("days", record.student, value=rest)
    cause = (
        f"An instructor counted the work as {_days(stated.value)} late, and an extension of "
        f"{_days(extension.value)} was given after that"
    )
    effect = f"subtracts the extension, which leaves {_days(rest)}"
    return about_the_days(record, cause, Choice("subtract", effect, (fewer,)))


def about_slip_days(record: StudentRecord) -> ReviewItem:
    student = record.student
    key = token("slip", student)
    reason = (
        "It is not known how many slip days are left. Either an earlier assignment's lateness is "
        "under review, or the student cannot be matched across assignments without a roster."
    )
    choices = (
        answer(student, key, "all-left", "assumes for now that no slip day has been used"),
        answer(student, key, "none-left", "assumes that all slip days are used"),
    )
    return ReviewItem("slip", student, key, reason, choices)


def _on_time(record: StudentRecord) -> Choice:
    no_days = Decision("days", record.student, value=0)
    return Choice("on-time", "counts the work as on time", (no_days,))


def _days(count: float | None) -> str:
    return counted(count or 0, "day")


def renewed(decision: Decision) -> Decision:
    """Return a copy of `decision` that replaces it and applies to the current submission."""
    return replace(
        decision, basis=None, ends=(decision.id,), offline=False, source="", by="", time=None
    )


def _work(record: StudentRecord) -> str:
    attempt = record.attempt
    return token(attempt.submitter, attempt.digest) if attempt else token(record.student)


def _marks(student: str, policy: Policy, tasks: Sequence[str], share: int) -> tuple[Decision, ...]:
    worths = [(id, policy.scheme[id]) for id in tasks]
    return tuple(Decision("mark", student, id, share * most, most) for id, most in worths)


def _typed_points(
    student: str, policy: Policy, task: str, ends: tuple[str, ...] = ()
) -> NumberChoice:
    most = policy.scheme.get(task, policy.max_points)
    what = task if task in policy.scheme else "the whole submission"
    effect = f"gives that many points (out of {number(most)}) for {what}"
    return NumberChoice(effect, Decision("mark", student, task, out_of=most, ends=ends))


def _share(points: float, out_of: float | None) -> str:
    return f"{number(points)} of {number(out_of)}" if out_of is not None else number(points)
