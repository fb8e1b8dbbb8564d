"""One run of `grade`: take people's decisions, grade, and write every output from the two."""

import concurrent.futures
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from eigencheck.runtime.program import Source
from eigencheck.runtime.threads import cores
from eigenlings import similarity
from eigenlings.atomic import write_atomically
from eigenlings.container.choice import AnyJudge, open_judge
from eigenlings.content.assignment import Assignment
from eigenlings.content.seed import stored_seed
from eigenlings.errors import KitError, UsageError
from eigenlings.grading import remarks
from eigenlings.grading.decisions import Decisions
from eigenlings.grading.roster import Roster, on_todays_points
from eigenlings.grading.term import LAST_RUN, LastRun, decisions_in
from eigenlings.grading.timing import lateness_of, percent_a_day
from eigenlings.grading.typed import found_marks, typed_marks
from eigenlings.grading.upgrade import OldFolder, is_old_page
from eigenlings.intake.submission import Submission, WrittenAnswer
from eigenlings.marks import adjustments
from eigenlings.marks.final import FinalMark, Lateness, final_mark
from eigenlings.marks.folder import OutputFolder
from eigenlings.marks.results import Result, TaskResult, stored_result
from eigenlings.marks.scheme import marking_scheme, written_id, written_modules
from eigenlings.platforms import PLATFORMS
from eigenlings.reports import grades, write_sheets
from eigenlings.reports.changes import changes, summary
from eigenlings.reports.feedback import feedback_page
from eigenlings.reports.gradebooks import Download, PlatformSheet, platform_sheets
from eigenlings.reports.overview import overview_page
from eigenlings.reports.sheets import is_edited, settle
from eigenlings.reports.tally import Tally
from eigenlings.written.questions import WrittenQuestions

_FOR_PLATFORMS = [f"{name}{end}" for name in PLATFORMS for end in (".csv", "-feedback.zip")]
_OUTPUTS = [
    "index.html",
    grades.FILE_NAME,
    *_FOR_PLATFORMS,
    "similarity.*",
    "results/*",
    "feedback/*",
    "marking/*.html",
]


def refuse_foreign_files(folder: OutputFolder) -> None:
    """For a folder that the kit has not graded into before."""
    for path in (path for pattern in _OUTPUTS for path in folder.path.glob(pattern)):
        if not path.name.startswith("."):
            raise UsageError(
                f"{path} was not written by eigenlings, and is in the way of its outputs; move "
                "it, or choose another --out"
            )


class GradingRun:
    """Cut short at any point, it leaves a folder from which the next run loses nothing."""

    def __init__(
        self,
        folder: OutputFolder,
        assignment: Assignment,
        roster: Roster,
        download: Download | None,
    ) -> None:
        self._folder, self._assignment, self._roster = folder, assignment, roster
        self._download = download
        self._scheme = marking_scheme(assignment)
        self._questions = list(map(written_id, written_modules(assignment)))
        self._out_of = round(sum(self._scheme.values()), 4)
        self._last = folder.recall(LAST_RUN, LastRun) or LastRun(
            assignment.name, self._out_of, {}, {}
        )
        self._told: list[str] = []
        self._reused = 0
        self._decisions = Decisions(folder, assignment, roster, self._scheme)
        self._decisions_digest: str | None = None
        self._written = WrittenQuestions(folder, assignment, lambda s: self._work_of(s).written)

    def take_decisions(self, old: OldFolder | None) -> None:
        folder, students, sheets = self._folder, self._roster.students, self._platform_sheets()
        typed = []
        if old:
            typed += old.typed_marks(sheets, students, self._assignment)
            self._last = replace(self._last, marks=old.marks())
            self._told += old.remarks
        out_of = self._last.max_points
        typed += typed_marks(folder, sheets, self._download, students, self._scheme, out_of)
        self._told += self._decisions.take(
            typed, self._written, lambda s: self._lateness(s, sheets)
        )
        self._decisions_digest = decisions_in(folder)
        folder.remember(LAST_RUN, replace(self._last, decisions=None))
        for sheet in sheets:
            sheet.save()
        for name in self._edited(sheets):
            settle(folder, name)
        if old:
            old.finish()

    def grade(self, jobs: int | None, private: Sequence[Path]) -> None:
        """`private` lists what students' code must not read."""
        strays = self._roster.drop_strays(row.student for row in self._decisions.adjustments.rows)
        self._told += remarks.on_strays(strays, self._folder)
        students = self._roster.students
        seed = stored_seed(self._folder.path / "seed.txt", self._assignment.seed)
        with (
            open_judge(self._assignment, seed, private) as judge,
            concurrent.futures.ThreadPoolExecutor(jobs or cores()) as pool,
        ):
            try:
                futures = [pool.submit(self._grade_one, judge, student) for student in students]
                done = concurrent.futures.as_completed(futures)
                progress = tqdm(done, "Grading", len(students), unit=" students", disable=None)
                self._reused = sum(future.result() for future in progress)
            except BaseException:
                pool.shutdown(wait=False, cancel_futures=True)
                judge.interrupt()
                raise
        self._decisions.hold_against_new_work()

    def report(self) -> list[str]:
        """Write the pages and sheets, and return what to tell."""
        folder, assignment, roster = self._folder, self._assignment, self._roster
        sheets = self._platform_sheets()
        for sheet in sheets:
            sheet.note_work(roster.digest_of_work)
            self._take_found_marks(sheet, sheets)
        tally = Tally([task.id for task in assignment.tasks])
        for student in roster.students:
            tally.add(*self._report_one(student, sheets))
        for page in sorted(folder.path.glob("feedback/*.html")):
            if page.stem not in roster.accounts and folder.has_written(f"feedback/{page.name}"):
                folder.set_aside(f"feedback/{page.name}")

        for name in self._edited(sheets):
            raise KitError(f"{name} was saved during this run; run it again, to take that in")
        files, on_sheets = write_sheets(folder, tally.marks, self._scheme, sheets)
        for name in set(_FOR_PLATFORMS) - set(files):
            folder.remove(name)
        changed = changes(self._last.marks, tally.marks)
        warnings = [
            *remarks.on_lateness(tally.marks, roster.accounts, bool(percent_a_day(assignment))),
            *remarks.on_drafts(sheets),
            *self._decisions.warnings(),
        ]
        files.insert(1, adjustments.FILE_NAME)
        warnings += self._written.write_pages(roster.students, self._decisions.standing)
        warnings += similarity.write_similarity(
            folder, assignment, self._one_of_each_group(), self._sources_of, self._tasks_of
        )
        files += [*self._written.pages, similarity.PAGE]
        folder.write("index.html", overview_page(assignment.name, tally, files, changed, warnings))
        finals = {mark.student: summary(mark) for mark in tally.marks}
        folder.forget_old_versions()
        # Last of all, so that changes which were never told are told by the next run.
        last = LastRun(
            assignment.name, self._out_of, finals, roster.accounts, self._decisions_digest
        )
        folder.remember(LAST_RUN, last)
        return [
            *remarks.on_counts(tally, self._reused, roster),
            *self._told,
            *(
                f"Changed: {change.student} from {change.before} to {change.after}"
                for change in changed
            ),
            *remarks.on_reviews(tally),
            *warnings,
            *folder.remarks,
            *on_sheets,
            f"Marks: {folder.path / grades.FILE_NAME}",
            f"Report: {folder.path / 'index.html'}",
        ]

    def _grade_one(self, judge: AnyJudge, student: str) -> bool:
        """Whether the stored result was reused."""
        earlier = stored_result(path := self._roster.result_file(student))
        if not (submission := self._roster.receive(student)):
            return False
        if (result := judge.grade(submission, earlier)) is not earlier:
            write_atomically(path, result.to_json())
        return result is earlier

    def _take_found_marks(self, sheet: PlatformSheet, sheets: Sequence[PlatformSheet]) -> None:
        def final_points(student: str) -> float | None:
            *_, mark = self._marked(student, self._work_of(student).written, sheets)
            return mark.points

        if typed := found_marks(sheet, final_points, self._out_of):
            # A run that was cut short may have added the rows already.
            there = {(r.student, r.points, r.reason) for r in self._decisions.adjustments.rows}
            typed = [m for m in typed if (m.row.student, m.row.points, m.row.reason) not in there]
            self._told += self._decisions.adopt(typed, lambda s: self._lateness(s, sheets))
            self._decisions.hold_against_new_work()
            self._decisions_digest = decisions_in(self._folder)
        sheet.save()

    def _marked(
        self, student: str, written: Mapping[str, WrittenAnswer], sheets: Sequence[PlatformSheet]
    ) -> tuple[Result | None, Result, FinalMark]:
        """The stored result, the same on today's points, and the final mark."""
        stored = stored_result(self._roster.result_file(student))
        result = on_todays_points(student, stored, self._assignment)
        blank = [id for id in self._questions if id in written and written[id].is_blank]
        rows, outdated = self._decisions.adjustments.of(student), self._decisions.outdated
        late, percent = self._lateness(student, sheets), percent_a_day(self._assignment)
        mark = final_mark(result, self._scheme, rows, late, percent, outdated, blank)
        return stored, result, mark

    def _report_one(
        self, student: str, sheets: Sequence[PlatformSheet]
    ) -> tuple[Result, FinalMark]:
        folder, assignment = self._folder, self._assignment
        submission = self._roster.hand_in(student).submission
        written = submission.written if submission else {}
        stored, result, mark = self._marked(student, written, sheets)
        answers = {id: written[id].texts if id in written else [] for id in self._questions}
        path, rows = self._roster.result_file(student), self._decisions.adjustments.of(student)
        if stored and stored.final != summary(mark):
            write_atomically(path, replace(stored, final=summary(mark)).to_json())
        name = f"feedback/{student}.html"
        # A page of 0.1.1 is all that is left of the student's code, so it stays while it is true.
        if not submission and stored and is_old_page(folder.path / name):
            if not rows and (mark.points, mark.max_points) == (stored.points, stored.max_points):
                return result, mark
            folder.set_aside(name)
        sources = submission.sources if submission else {}
        folder.write(name, feedback_page(result, sources, mark, answers, assignment.name))
        return result, mark

    def _work_of(self, student: str) -> Submission:
        return self._roster.hand_in(student).submission or Submission(student)

    def _one_of_each_group(self) -> list[str]:
        first: dict[object, str] = {}
        for student in self._roster.students:
            account = self._roster.accounts[student]
            group = account and PLATFORMS[account.platform].group(account)
            first.setdefault((group, self._work_of(student).digest) if group else student, student)
        return list(first.values())

    def _sources_of(self, student: str) -> dict[str, Source]:
        return self._work_of(student).sources

    def _tasks_of(self, student: str) -> list[TaskResult]:
        result = stored_result(self._roster.result_file(student))
        return result.tasks if result else []

    def _platform_sheets(self) -> list[PlatformSheet]:
        accounts = {student: self._roster.accounts[student] for student in self._roster.students}
        name = self._assignment.name
        return platform_sheets(self._folder, accounts, name, self._out_of, self._download)

    def _edited(self, sheets: Sequence[PlatformSheet]) -> list[str]:
        names = [grades.FILE_NAME, *(sheet.name for sheet in sheets)]
        return [name for name in names if is_edited(self._folder, name)]

    def _lateness(self, student: str, sheets: Sequence[PlatformSheet]) -> Lateness:
        return lateness_of(student, self._roster, sheets, self._assignment)
