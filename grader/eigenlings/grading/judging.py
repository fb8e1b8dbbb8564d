"""Run the judge on each student's selected attempt, and store the results."""

import concurrent.futures
import contextlib
import functools
import hashlib
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import TypeVar

from tqdm import tqdm

from eigencheck.runtime.threads import cores
from eigencheck.tasks.task import PUBLIC
from eigenlings import layout
from eigenlings.atomic import write_atomically
from eigenlings.container.open_judge import open_judge, uses_container
from eigenlings.content.assignment import Assignment
from eigenlings.content.curriculum import HIDDEN, SOLUTIONS
from eigenlings.content.seed import stored_seed
from eigenlings.grading.markbook import Markbook, Work
from eigenlings.judge.digest import course_digest, fingerprint
from eigenlings.ledger import Ledger
from eigenlings.ledger.work import StoredResult
from eigenlings.marks.decisions import token
from eigenlings.marks.policy import Policy
from eigenlings.marks.results import Result

T = TypeVar("T")


@dataclass(frozen=True)
class _Job:
    """One piece of work to grade."""

    work: Work
    last: StoredResult | None
    intent: str

    @property
    def last_result(self) -> Result | None:
        return self.last.result if self.last else None

    def lacks_a_result(self, policy: Policy) -> bool:
        """Return whether no result is stored for the current files, seed, limits and tasks."""
        if not self.last or self.last != self._stored(self.last.result):
            return True
        checked = {task.id for task in self.last.result.tasks}
        return bool(checked and policy.scheme.keys() - policy.questions.keys() - checked)

    def store(self, ledger: Ledger, result: Result) -> None:
        if (new := self._stored(result)) != self.last:
            ledger.work.add_result(self.work.attempt, self.work.files, new)

    def _stored(self, result: Result) -> StoredResult:
        return StoredResult(result, self.work.attempt.reading.number, self.intent)


def grade_work(
    book: Markbook,
    students: Iterable[str],
    recheck: bool,
    jobs: int | None = None,
    private: Sequence[Path] = (),
    force: bool = False,
    on_failure: Callable[[Work, Exception], None] | None = None,
) -> int:
    """Grade the work that has no result yet, and return how many results were reused.

    With `recheck`, work that has a result is graded again if the kit or a library has changed. With
    both `recheck` and `force`, all work is graded again. `private` lists further paths that
    students' code must not read. If `on_failure` is given, it receives any error in grading one
    submission, and grading continues.
    """
    seed = seed_of(book.path, book.ledger, book.assignment)
    intent = intent_of(book.assignment, seed)
    works = {work.key: work for work in map(book.work_of, students) if work}
    to_do = [
        _Job(work, book.ledger.work.last_result(work.attempt, work.files), intent)
        for work in works.values()
        # If a module was added after the work was stored, `grade` needs the files again.
        if set(book.assignment.modules) <= set(work.attempt.reading.modules)
    ]
    to_do = [job for job in to_do if recheck or job.lacks_a_result(book.policy)]
    changed = to_do if force else _without_the_unchanged(book, to_do, seed)
    reused = len(to_do) - len(changed)
    if not changed:
        return reused

    def grade(job: _Job) -> Result | None:
        submission, earlier = book.submission_of(job.work), None if force else job.last_result
        return judge.grade(submission, earlier) if submission else None

    private = [book.path, *private, *map(Path, book.course.private if book.course else [])]
    jobs = min(jobs or cores(), len(changed))
    with (
        open_judge(book.assignment, seed, private, jobs) as judge,
        concurrent.futures.ThreadPoolExecutor(jobs) as threads,
    ):
        try:
            waiting = {threads.submit(grade, job): job for job in changed}
            for future in _with_progress(concurrent.futures.as_completed(waiting), len(changed)):
                job = waiting.pop(future)
                try:
                    if result := future.result():
                        job.store(book.ledger, result)
                        reused += result is job.last_result
                except Exception as error:
                    if not on_failure:
                        raise
                    on_failure(job.work, error)
        except BaseException:
            threads.shutdown(wait=False, cancel_futures=True)
            judge.interrupt()
            raise
    return reused


def _without_the_unchanged(book: Markbook, jobs: list[_Job], seed: int) -> list[_Job]:
    """Reuse each result whose work, checks and libraries are unchanged. Return the other jobs.

    The judge makes the same check, but it takes seconds to start.
    """
    if uses_container(book.assignment):  # the container's library versions are unknown here
        return jobs
    digest = functools.cache(lambda: course_digest(book.assignment, seed))
    unchanged, changed = [], []
    for job in jobs:
        last = job.last_result
        submission = book.submission_of(job.work) if last and last.fingerprint else None
        if last and submission and last.fingerprint == fingerprint(digest(), submission):
            unchanged.append((job, last))
        else:
            changed.append(job)
    with book.ledger.transaction() if unchanged else contextlib.nullcontext():
        for job, result in unchanged:
            job.store(book.ledger, result)
    return changed


def _with_progress(items: Iterable[T], count: int) -> Iterable[T]:
    tqdm.monitor_interval = 0  # its thread would keep running, which makes forking unsafe
    tqdm.set_lock(threading.RLock())  # from Python 3.14, its default lock starts a process
    return tqdm(items, "Grading", count, unit=" students", disable=None if count > 1 else True)


def seed_of(path: Path, ledger: Ledger, assignment: Assignment) -> int:
    """Return the seed in seed.txt. The ledger has a copy, from which a lost file is restored."""
    file, known = path / "seed.txt", ledger.recall("seed", str)
    if known and not file.exists():
        write_atomically(file, f"{known}\n", mode=0o600)
    seed = stored_seed(file, assignment.seed)
    ledger.remember("seed", str(seed))
    return seed


def intent_of(assignment: Assignment, seed: int) -> str:
    """Return a digest of the seed, the limits and the files of any custom curriculum.

    These are the instructor's choices that can change a result.
    """
    curriculum, digest = assignment.curriculum, hashlib.sha256()
    folders = () if curriculum.root == layout.KIT_CURRICULUM else (SOLUTIONS, PUBLIC, HIDDEN)
    for folder in folders:
        for name, path in sorted(curriculum.files(folder).items()):
            with contextlib.suppress(ValueError):  # a file that is taken from the kit
                path.relative_to(curriculum.root)
                digest.update(name.encode() + hashlib.sha256(path.read_bytes()).digest())
    return token(seed, list(map(float, astuple(assignment.limits))), digest.hexdigest())
