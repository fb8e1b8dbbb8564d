"""Mark a submission's answers to the personal problems. No student code is run."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from eigencheck.diagnosis.verdict import points_earned
from eigencheck.problems.arithmetic import Unreadable
from eigencheck.problems.bank import POOL, ROSTER, VersionLine
from eigencheck.problems.declaration import Problem
from eigencheck.problems.sheet import Sheet, blank_labels, plain_id
from eigencheck.tasks.steps import mistake_id
from eigenlings.content.assignment import Assignment
from eigenlings.content.problem_key import ProblemKey, key_name, stored_key
from eigenlings.content.problem_versions import Version, blaming
from eigenlings.content.problems import problem_label, scored_problems
from eigenlings.judge.problem_answers import BlankMark, is_all_right, mark_blanks
from eigenlings.marks.problem_ids import NO_ID, NOT_THEIR_VERSION, UNKNOWN_ID, with_doubt
from eigenlings.marks.results import Doubt, Result, TaskResult
from eigenlings.text.printable import listed, one_line

UNREADABLE, NO_KEY = "unreadable", "key"
_FITS_ANOTHER = Doubt(
    NOT_THEIR_VERSION,
    "The answers do not match the version of the problems that belongs to this student id. They "
    "are all correct for a different version, so that version was used to mark them.",
)


@dataclass
class _Answers:
    """What was typed for one problem."""

    sheet: Sheet  # the first sheet that answers the problem
    values: dict[str, Any] = field(default_factory=dict)  # by the blank's name
    unreadable: dict[str, str] = field(default_factory=dict)  # why each blank cannot be read
    doubts: list[Doubt] = field(default_factory=list)


class ProblemMarker:
    """Marks the problems of a whole class. Several threads may share it."""

    def __init__(self, assignment: Assignment) -> None:
        self._assignment, self._curriculum = assignment, assignment.curriculum
        self._problems = scored_problems(assignment)
        self._key = stored_key(assignment) or ProblemKey(name="")
        self._version = functools.cache(self._key.version)

    @property
    def max_points(self) -> float:
        return sum(map(self._assignment.points_of, self._problems))

    def added_to(self, result: Result, sheets: Sequence[Sheet]) -> Result:
        """Add the problems' marks to `result`. Each module's problems follow its tasks."""
        if not self._problems:
            return result
        answers = {p: found for p in self._problems if (found := self._answers(p, sheets))}
        unread = [sheet.path for sheet in sheets if sheet.unread]
        modules, tasks = self._assignment.modules, list(result.tasks)
        for module in modules:
            if problems := [problem for problem in self._problems if problem.module == module]:
                with blaming(self._curriculum, problems[0]):
                    tasks += self._mark_module(problems, answers, unread)
        tasks.sort(key=lambda task: modules.index(task.id.partition(".")[0]))
        return replace(
            result,
            tasks=tasks,
            points=None if result.points is None else round(sum(t.points for t in tasks), 4),
            max_points=round(sum(task.max_points for task in tasks), 4),
            problem_ids={p.id: one_line(found.sheet.student_id) for p, found in answers.items()},
        )

    def _mark_module(
        self, problems: list[Problem], answers: Mapping[Problem, _Answers], unread: list[str]
    ) -> list[TaskResult]:
        answered = [problem for problem in problems if problem in answers]
        chosen = {p: self._version_for(p, answers[p].sheet) for p in answered}
        is_right = all(v and is_all_right(v, answers[p].values) for p, (v, _) in chosen.items())
        if not is_right and (other := self._only_version_that_fits(problems, answers)):
            chosen = {
                p: (self._version(p, other), doubt or _FITS_ANOTHER)
                for p, (_, doubt) in chosen.items()
            }
        results = []
        for problem in problems:
            worth = self._assignment.points_of(problem)
            task = TaskResult(problem.id, "missing", 0, worth, message="No answer was handed in.")
            if problem in answers:
                version, doubt = chosen[problem]
                task = self._marked(task, version, answers[problem])
                for each in filter(None, [doubt, *answers[problem].doubts]):
                    task = with_doubt(task, each)
            elif unread and not answered:
                reason = f"Answers to the problems may be in {listed(unread)}, which was not read."
                task = with_doubt(task, Doubt(UNREADABLE, reason))
            results.append(task)
        return results

    def _answers(self, problem: Problem, sheets: Sequence[Sheet]) -> _Answers | None:
        title = problem_label(self._curriculum, problem)
        labels = blank_labels(title, len(problem.blanks))
        sheets = [sheet for sheet in sheets if sheet.answers.keys() & labels]
        if not sheets:
            return None
        found = _Answers(sheets[0])
        conflict = len({plain_id(sheet.student_id) for sheet in sheets}) > 1
        for label, (name, blank) in zip(labels, problem.blanks.items(), strict=True):
            values = []
            for typed in (text for sheet in sheets for text in sheet.answers.get(label, [])):
                try:
                    values.append(blank.read(typed))
                except Unreadable as cause:
                    found.unreadable[name] = one_line(f"'{typed}' cannot be read: {cause}.")
            if values:
                found.values[name] = values[0]
                conflict |= any(value != values[0] for value in values)
            if name in found.unreadable:
                found.doubts.append(Doubt(UNREADABLE, f"Answer {label}: {found.unreadable[name]}"))
        if conflict:
            paths = listed(list(dict.fromkeys(sheet.path for sheet in sheets)))
            reason = (
                f"Problem {title} has conflicting answers or ids in {paths}; the first counted."
            )
            found.doubts.append(Doubt(UNREADABLE, one_line(reason)))
        return found

    def _version_for(self, problem: Problem, sheet: Sheet) -> tuple[Version | None, Doubt | None]:
        """Return the sheet's version, and a doubt if it does not match the student's id."""
        key, line = self._key, VersionLine.read(sheet.version)
        if not key.name or (line and line.key != key.name):
            reason = (
                f"The problems cannot be marked, because {key_name(self._assignment)} beside the "
                "settings is missing, or is not the key that was made with this student's handout."
            )
            return None, Doubt(NO_KEY, reason)
        stated = line.version if line else ROSTER if key.students else POOL
        own = key.version_name(stated[0], problem.module, sheet.student_id)
        name = own if stated in (POOL, ROSTER) else stated
        version = self._version(problem, name) if name else None
        under = one_line(f"The problems were answered under the id '{sheet.student_id}'")
        if not plain_id(sheet.student_id):
            return version, NO_ID
        if own is None:
            return version, Doubt(UNKNOWN_ID, f"{under}, which was not on the handout's roster.")
        if name != own:
            return version, Doubt(NOT_THEIR_VERSION, f"{under}, but on another id's version.")
        if version is None:
            reason = (
                f"This student's version of the problems is not in {key_name(self._assignment)}."
            )
            return None, Doubt(NO_KEY, reason)
        return version, None

    def _only_version_that_fits(
        self, problems: list[Problem], answers: Mapping[Problem, _Answers]
    ) -> str | None:
        """Return the version for which all the answers are right, if there is exactly one."""
        names = list(self._key.given.get(problems[0].id, {}))
        for problem in problems:
            values = answers[problem].values if problem in answers else {}
            names = [
                n for n in names if (v := self._version(problem, n)) and is_all_right(v, values)
            ]
        return names[0] if len(names) == 1 else None

    def _marked(self, task: TaskResult, version: Version | None, answers: _Answers) -> TaskResult:
        if version is None:
            return replace(task, status="failed", message="These answers could not be marked.")
        problem = version.problem
        marks = mark_blanks(version, answers.values)
        share = sum(mark.earns for mark in marks.values()) / len(problem.blanks)
        mistakes = list(dict.fromkeys(name for mark in marks.values() for name in mark.mistakes))
        remarks = [
            f"({letter}) {remark}"
            for letter, name in zip(
                blank_labels("", len(problem.blanks)), problem.blanks, strict=True
            )
            if (remark := _remark(problem, name, answers, marks.get(name)))
        ]
        heading = f"Problem {problem_label(self._curriculum, problem)}: {problem.title}."
        return replace(
            task,
            status="passed" if share == 1 else "failed",
            points=points_earned(share, task.max_points),
            message=heading if remarks else "",
            facts=remarks,
            mistake=mistake_id(mistakes[0]) if mistakes else None,
            mistakes=list(map(mistake_id, mistakes)),
            mistake_messages=[problem.mistakes[name] for name in mistakes],
        )


def _remark(problem: Problem, name: str, answers: _Answers, mark: BlankMark | None) -> str:
    """Return the feedback on one blank.

    The feedback never reveals the correct value, because the student may resubmit.
    """
    if mark is None:
        return answers.unreadable.get(name, "There is no answer.")
    if mark.right:
        return ""
    value = problem.blanks[name].show(answers.values[name])
    if mark.follows:
        return f"{value} follows from your earlier answer, so it keeps its points."
    return " ".join([f"{value} is not right.", *(problem.mistakes[m] for m in mark.mistakes)])
