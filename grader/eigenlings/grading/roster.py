"""Keep the class of an output folder: who is in it, and the work that each last handed in."""

import re
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field, replace
from pathlib import Path

from eigenlings.content.assignment import Assignment
from eigenlings.errors import UsageError
from eigenlings.intake import Upload
from eigenlings.intake.submission import Submission
from eigenlings.marks.adjustments import Adjustment
from eigenlings.marks.folder import OutputFolder, digest
from eigenlings.marks.results import Result, stored_result
from eigenlings.marks.scheme import written_id
from eigenlings.platforms import Account
from eigenlings.reports.names import in_reading_order
from eigenlings.written.answers import with_answers
from eigenlings.written.form import assignment_form

_PACKED = re.compile(r"submission(?: ?\(\d+\)|[ -]\d)?")  # also as a second download is named


@dataclass(frozen=True)
class HandIn:
    account: Account | None = None
    submission: Submission | None = None  # None in a folder of 0.1.1, which kept none
    modules: list[str] = field(default_factory=list)  # those that it was read for
    origin: str = ""  # the folder or zip of submissions that it came in
    # The origins and digests of the versions that later ones have replaced.
    replaced: list[tuple[str, str]] = field(default_factory=list)
    # The digest of the first work to be stored for a student who had a result of 0.1.1.
    inherited: str | None = None


class Roster:
    """Those who have a result in the folder, and those whose uploads join them."""

    def __init__(
        self, folder: OutputFolder, assignment: Assignment, uploads: Sequence[Upload], origin: Path
    ) -> None:
        self._folder, self._assignment = folder, assignment
        self._origin = str(origin.resolve())
        self._form = assignment_form(assignment)
        self.kept_newer: list[str] = []
        self.accounts = {name: self.hand_in(name).account for name in students_in(folder.path)}
        _refuse_a_nameless_zip(uploads, self.accounts.keys(), origin)
        known = map(self._with_known_account, self._under_known_names(uploads))
        self.uploads = {upload.student: upload for upload in known}
        self.accounts |= {name: upload.account for name, upload in self.uploads.items()}

    @property
    def students(self) -> list[str]:
        return sorted(self.accounts, key=in_reading_order)

    @property
    def absent(self) -> list[str]:
        return [student for student in self.students if student not in self.uploads]

    def result_file(self, student: str) -> Path:
        return self._folder.path / "results" / f"{student}.json"

    def hand_in(self, student: str) -> HandIn:
        return self._folder.recall(f"students/{student}", HandIn) or HandIn()

    def store(self, student: str, hand_in: HandIn) -> None:
        self._folder.remember(f"students/{student}", hand_in)
        self.accounts[student] = hand_in.account

    def receive(self, student: str) -> Submission | None:
        """The work to grade, which is stored. None if the folder lacks some of it."""
        before, modules = self.hand_in(student), self._assignment.modules
        is_whole = before.submission and set(modules) <= set(before.modules)
        if not (upload := self.uploads.get(student)):
            return before.submission if is_whole else None
        submission = with_answers(upload.read(self._assignment), self._form)
        is_old = any(self._is_origin(o) for o, old in before.replaced if old == submission.digest)
        if is_old and is_whole and before.origin != self._origin and self.has_result(student):
            self.kept_newer.append(student)
            self.accounts[student] = before.account
            return before.submission
        now = replace(
            before,
            account=upload.account,
            submission=submission,
            modules=modules,
            origin=self._origin,
        )
        if not before.submission and self.has_result(student):
            now = replace(now, inherited=submission.digest)
        elif before.submission and before.origin != self._origin:
            older = (before.origin, before.submission.digest)
            now = replace(now, replaced=list(dict.fromkeys([*before.replaced, older])))
        self.store(student, now)
        return submission

    def has_result(self, student: str) -> bool:
        return self.result_file(student).exists()

    def digest_of_work(self, student: str) -> str | None:
        submission = self.hand_in(student).submission
        return submission.digest if submission else None

    def digest_of(self, row: Adjustment) -> str | None:
        """Of the part of the stored work that a row is about."""
        hand_in = self.hand_in(row.student)
        submission = hand_in.submission
        module, modules = row.task.partition(".")[0], self._assignment.curriculum.modules
        if submission and row.task == written_id(module):
            answer = submission.written.get(row.task)
            # Where a marker had to look in the files, any of them may hold the answer.
            return answer.digest if answer and not answer.doubt else submission.digest
        if not submission or submission.digest == hand_in.inherited:
            return self._outcome(row)
        if not row.task or submission.review_reason:
            return submission.digest
        sources = submission.sources.items()
        texts = [source.text for name, source in sources if name == module or name not in modules]
        return digest(ascii([text.splitlines() for text in sorted(texts)]).encode())

    def drop_strays(self, adjusted: Iterable[str]) -> list[str]:
        """Those with no mark who are gone from where they were found, such as a loose file."""
        strays, decided = [], set(adjusted)
        for student in self.absent:
            hand_in, result = self.hand_in(student), stored_result(self.result_file(student))
            has_mark = student in decided or not result or result.status == "graded"
            if hand_in.origin == self._origin and not hand_in.account and not has_mark:
                strays.append(student)
                self.drop(student)
        return strays

    def drop(self, student: str) -> None:
        self._folder.set_aside(f"feedback/{student}.html")
        self._folder.set_aside(f"results/{student}.json")
        del self.accounts[student]

    def _outcome(self, row: Adjustment) -> str | None:
        """0.1.1 kept no work, so only a change in the verdicts can show that it has changed."""
        if not (result := stored_result(self.result_file(row.student))):
            return None
        tasks = [task for task in result.tasks if task.status != "missing"]
        verdicts = [
            task.status == "passed" and task.id for task in tasks if row.task in ("", task.id)
        ]
        return digest(ascii([result.status, verdicts]).encode())

    def _is_origin(self, earlier: str) -> bool:
        """Whether these submissions are those, perhaps in a course folder that was moved."""
        was_moved = Path(earlier).name == Path(self._origin).name and not Path(earlier).exists()
        return earlier == self._origin or was_moved

    def _with_known_account(self, upload: Upload) -> Upload:
        """Work that came by email still goes to the student's row, though at no known time."""
        known = None if upload.account else self.accounts.get(upload.student)
        return (
            replace(upload, account=replace(known, submitted=None, came_separately=True))
            if known
            else upload
        )

    def _under_known_names(self, uploads: Sequence[Upload]) -> list[Upload]:
        """A student stays one student when the platform's name for them, or its case, changes."""
        named = {upload.student for upload in uploads}
        known: dict[object, str] = {}
        for student, account in self.accounts.items():
            if student not in named:
                known |= dict.fromkeys(_identities(student, account), student)
        renamed = []
        for upload in uploads:
            found = None
            if upload.student not in self.accounts:
                keys = _identities(upload.student, upload.account)
                free = (known[key] for key in keys if key in known and known[key] not in named)
                found = next(free, None)
            named.add(found or upload.student)
            renamed.append(replace(upload, student=found) if found else upload)
        return renamed


def _refuse_a_nameless_zip(uploads: Sequence[Upload], known: Set[str], origin: Path) -> None:
    """Every student's has the same name, so the next one would take the place of this one."""
    if len(uploads) == 1 and _PACKED.fullmatch(name := uploads[0].student) and known - {name}:
        raise UsageError(
            f"nothing says whose work {origin} is. Rename {name} for its student, as grades.csv "
            "has them if they are in it, and run this again"
        )


def students_in(out: Path) -> list[str]:
    files = (out / "results").glob("*.json")
    return sorted(path.stem for path in files if not path.name.startswith("."))


def on_todays_points(student: str, result: Result | None, assignment: Assignment) -> Result:
    """A stored result, fitted to the settings in case its work could not be run again."""
    worth = {task.id: assignment.points_of(task) for task in assignment.tasks}
    most = round(sum(worth.values()), 4)
    if result and result.status != "graded":
        return replace(result, student=student, max_points=most)
    tasks = [
        task
        if task.max_points == worth[task.id]
        else replace(
            task,
            points=round(worth[task.id] * _share(task.points, task.max_points, task.status), 4),
            max_points=worth[task.id],
        )
        for task in (result.tasks if result else [])
        if task.id in worth
    ]
    if not result or len(tasks) < len(worth):
        cause = "does not cover every task" if result else "is damaged"
        reason = f"The stored result {cause}. Grade this student's work into this folder again."
        return Result(student, "needs_review", None, most, [], reason)
    points = round(sum(task.points for task in tasks), 4)
    return replace(result, student=student, points=points, max_points=most, tasks=tasks)


def _share(points: float, most: float, status: str) -> float:
    return points / most if most else float(status == "passed")


def _identities(student: str, account: Account | None) -> list[object]:
    on_platform = [(account.platform, account.id)] if account and account.id else []
    return [student.casefold(), *on_platform]
