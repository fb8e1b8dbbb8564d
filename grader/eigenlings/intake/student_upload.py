"""One student's files, read only when they are graded."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from eigencheck.files.module_files import Outline
from eigenlings.content.assignment import Assignment
from eigenlings.intake.contents import Contents
from eigenlings.intake.file_questions import questions_about
from eigenlings.intake.limits import Refused
from eigenlings.intake.nodes import Node, OnDisk
from eigenlings.intake.overlooked import unused_files
from eigenlings.intake.pack_records import pack_record_in
from eigenlings.intake.problem_sheets import with_problem_sheets
from eigenlings.intake.selection import Selection, as_sources
from eigenlings.intake.submission import Document, Submission
from eigenlings.intake.survey import Survey, survey_of
from eigenlings.intake.walk import Walk, blaming
from eigenlings.intake.work_digest import digest_of
from eigenlings.platforms import Account, is_bulk_download


@dataclass(frozen=True, slots=True)
class Upload:
    student: str  # unique in the class, and safe as a file name
    nodes: Sequence[Node] = ()
    account: Account | None = None  # on the platform that the class was downloaded from
    refusal: str | None = None

    def read(self, assignment: Assignment) -> Submission:
        with contextlib.ExitStack() as stack:
            walk = self._new_walk(stack)
            try:
                contents = self._contents(walk, assignment.curriculum.outline())
                submission = with_problem_sheets(self._submission(walk, contents, assignment))
            except Refused as refusal:
                documents = [Document("the submission", [], str(refusal))]
                submission = Submission(
                    self.student, review_reason=str(refusal), documents=documents
                )
            is_whole = submission.review_reason is None
            return replace(submission, digest=digest_of(walk, is_whole))

    def survey(self, outline: Outline) -> Survey:
        """Return which modules the upload contains, and which assignment its handout was made for.

        The survey is empty if the upload cannot be read.
        """
        with contextlib.suppress(Refused), contextlib.ExitStack() as stack:
            walk = self._new_walk(stack)
            return survey_of(walk, self._contents(walk, outline), outline)
        return Survey()

    @contextlib.contextmanager
    def walked(self, outline: Outline) -> Iterator[Walk]:
        """Yield a listing of the upload's files. The listing is partial if a limit is exceeded."""
        with contextlib.ExitStack() as stack:
            walk = self._new_walk(stack)
            with contextlib.suppress(Refused):
                self._contents(walk, outline)
            yield walk

    def _submission(self, walk: Walk, contents: Contents, assignment: Assignment) -> Submission:
        if not walk.files and walk.unavailable:
            raise Refused(next(iter(walk.unavailable.values())))
        selection = Selection(walk, contents, assignment)
        questions = questions_about(walk, contents, selection, assignment.modules)
        asked = {module for question in questions for module in question.modules}
        settled = [module for module in assignment.modules if module not in asked]
        notes = [*selection.notes, *unused_files(contents, selection, settled)]
        return Submission(
            self.student,
            as_sources(selection.chosen),
            list(dict.fromkeys(notes)),
            questions=questions,
            data=selection.data(),
            pack_record=pack_record_in(walk),
            documents=contents.all_documents(),
        )

    def _new_walk(self, stack: contextlib.ExitStack) -> Walk:
        on_disk = [node.path for node in self.nodes if isinstance(node, OnDisk)]
        folders = [path for path in map(Path, on_disk) if path.is_dir() and not path.is_symlink()]
        return Walk(list(map(os.path.realpath, folders)), stack)

    def _contents(self, walk: Walk, outline: Outline) -> Contents:
        if self.refusal:
            raise Refused(self.refusal)
        nodes: list[Node] = []
        with blaming("The student's folder"):
            for node in self.nodes:
                nodes += node.children() if node.kind == "folder" else [node]
        walk.visit(nodes)
        if not self.account and is_bulk_download(walk.files):
            raise Refused("It is the download of a whole class. Grade it on its own.")
        return Contents(walk, outline)


def read_folder(path: Path, student: str, assignment: Assignment) -> Submission:
    return Upload(student, [OnDisk(path.name, str(path))]).read(assignment)
