"""One student's files, read only when they are graded."""

import contextlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from eigencheck.files.choice import Outline
from eigenlings.content.assignment import Assignment
from eigenlings.intake.choice import Choice
from eigenlings.intake.contents import Contents
from eigenlings.intake.limits import Refused
from eigenlings.intake.nodes import Node, OnDisk
from eigenlings.intake.overlooked import overlooked_work, unused_files
from eigenlings.intake.submission import Document, Submission
from eigenlings.intake.survey import Survey, survey_of
from eigenlings.intake.walk import Walk, blaming
from eigenlings.platforms import Account, is_bulk_download


@dataclass(frozen=True, slots=True)
class Upload:
    student: str  # unique in the class, and safe as a file name
    nodes: Sequence[Node] = ()
    account: Account | None = None  # on the platform that the class was downloaded from
    refusal: str | None = None

    def read(self, assignment: Assignment) -> Submission:
        with contextlib.ExitStack() as stack:
            walk, documents = self._new_walk(stack), []
            try:
                contents = self._contents(walk, assignment.curriculum.outline())
                documents = contents.all_documents()
                choice = Choice(walk, contents, assignment)
                if doubt := overlooked_work(walk, contents, choice, assignment.modules):
                    raise Refused(doubt)
                notes = [*choice.notes, *unused_files(contents, choice, assignment.modules)]
                submission = Submission(
                    self.student, choice.sources, list(dict.fromkeys(notes)), data=choice.data
                )
            except Refused as refusal:
                submission = Submission(self.student, review_reason=str(refusal))
                documents = documents or [Document("the submission", [], str(refusal))]
            return replace(submission, digest=walk.digest(), documents=documents)

    def survey(self, outline: Outline) -> Survey:
        """An upload that cannot be read tells nothing."""
        with contextlib.suppress(Refused), contextlib.ExitStack() as stack:
            walk = self._new_walk(stack)
            return survey_of(walk, self._contents(walk, outline), outline)
        return Survey()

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
