"""Describe what a student handed in, after intake has read it."""

import hashlib
from dataclasses import dataclass, field, replace

from eigencheck.files.pack_record import PackRecord
from eigencheck.problems.sheet import Sheet
from eigencheck.runtime.program import Source


@dataclass(frozen=True)
class SubmittedCell:
    text: str
    names: tuple[str, ...] = ()  # its grade id, its id and its tags
    is_code: bool = False
    has_picture: bool = False


@dataclass(frozen=True)
class Document:
    """A file that may hold written answers. A text file is represented as a single cell."""

    path: str
    cells: list[SubmittedCell]
    trouble: str | None = None  # why it was not read


@dataclass
class WrittenAnswer:
    # One text for each different cell or file. Students may copy a cell, or add their own.
    texts: list[str] = field(default_factory=list)
    found: bool = False  # whether the cell or file for the answer was found
    doubt: str = ""  # why an answer may exist that is not among the texts
    unseen: str = ""  # if `doubt` is set: the digest of the files to check by hand
    to_former_wording: bool = False  # whether it answers an earlier wording of the question

    @property
    def is_blank(self) -> bool:
        return not self.texts and not self.doubt

    @property
    def digest(self) -> str:
        """Return a digest of the answer's words.

        The digest starts with a letter, so that spreadsheets do not convert it to a number.
        """
        words = sorted(text.split() for text in self.texts)
        return "h" + hashlib.sha256(ascii([words, self.unseen]).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class FileQuestion:
    """A question for the instructor about a submission's files. It affects only `modules`."""

    kind: str  # "files", "conflict", "unreadable", "overlooked" or "data"
    modules: list[str]
    reason: str  # one plain sentence that is true for both the instructor and the student
    # The files that could be graded, by path, each with the sources that it would give.
    candidates: dict[str, dict[str, Source]] = field(default_factory=dict, repr=False)
    # Other files that the instructor must see, such as a PDF, by path. See limits.EVIDENCE_BYTES.
    evidence: dict[str, bytes] = field(default_factory=dict, repr=False)

    @property
    def key(self) -> str:
        """Return the question's id within its submission.

        The id depends on the files' contents, but not on their names or on the wording of `reason`.
        """
        texts = [
            sorted((name, source.text) for name, source in sources.items())
            for sources in self.candidates.values()
        ]
        files = [hashlib.sha256(data).hexdigest() for data in self.evidence.values()]
        facts = ascii([self.kind, sorted(self.modules), sorted(texts), sorted(files)])
        return "q" + hashlib.sha256(facts.encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Submission:
    """One student's work. Its repr contains everything that the automatic marks depend on."""

    student: str
    # By import name: curriculum modules under their own names, and the student's helper modules.
    sources: dict[str, Source] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    # Why the upload cannot be read at all. Nothing is then run.
    review_reason: str | None = None
    # The affected modules are graded as far as possible, and then wait for the instructor's review.
    questions: list[FileQuestion] = field(default_factory=list)
    # The files that the code opens, by the relative path at which it finds each.
    data: dict[str, bytes] = field(default_factory=dict)
    # The student id and the answers that the student typed for the personal problems.
    problem_sheets: list[Sheet] = field(default_factory=list)
    # The digest of all the files that were handed in, readable or not. See work_digest.py.
    digest: str = field(default="", repr=False)
    # `written.answers.with_answers` turns `documents` into `written`.
    documents: list[Document] = field(default_factory=list, repr=False)
    written: dict[str, WrittenAnswer] = field(default_factory=dict, repr=False)
    pack_record: PackRecord | None = None

    def with_choice(self, question: FileQuestion, path: str | None) -> "Submission":
        """Return the submission with `question` resolved by choosing the candidate file `path`.

        If `path` is None, the files that are already selected stay in use.
        """
        chosen = {} if path is None else question.candidates[path]
        others = [other for other in self.questions if other.key != question.key]
        return replace(self, sources=self.sources | chosen, questions=others)
