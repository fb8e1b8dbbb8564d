"""Find a student's written answers in their notebooks and answer files, even after edits."""

import functools
import itertools
import re
from dataclasses import replace

from eigencheck.files import file_names
from eigencheck.files.answer_files import ANSWER_LINE
from eigenlings.handout.notebooks import PLACEHOLDER, QUESTION_TAG, WRITTEN_TAG
from eigenlings.intake.submission import Document, Submission, SubmittedCell, WrittenAnswer
from eigenlings.text.printable import listed
from eigenlings.written.form import HEADING, AnswerForm, Prompt

LONGEST_ANSWER = 50_000

# In a single-module notebook, the names of the first question's cells omit the module.
_FIRST_NAMES = {"question", "written"}
_TAGS = {QUESTION_TAG, WRITTEN_TAG}
_KIT_CALL = re.compile(r"""^from eigencheck\b|^check\(["']\w+\.""", re.MULTILINE)
_CHECK = re.compile(r"""^check\(["'](\w+)\.""", re.MULTILINE)
_PICTURE = re.compile(r"!\[[^\[\]\n]*+\]\([^()\n]*+\)|<img\b[^<>]*+>")
_PAPERWORK = re.compile(r"(?:^|/)(?:readme\.md|(?:timestamp|submission_secret|requirements)\.txt)$")
_IN_A_COMMENT = re.compile(r"written (?:question|answer)", re.IGNORECASE)


def with_answers(submission: Submission, form: AnswerForm) -> Submission:
    """Return the submission with its documents replaced by the written answers found in them."""
    search = _AnswerSearch(form)
    for document in submission.documents if form.questions else []:
        search.read(document)
    for question in form.questions:
        search.finish(question, submission)
    return replace(submission, documents=[], written=search.answers)


class _AnswerSearch:
    def __init__(self, form: AnswerForm) -> None:
        self.answers = {question.id: WrittenAnswer() for question in form.questions}
        self._form = form
        self._by_name = {name: question for question in form.questions for name in question.names}
        self._by_module: dict[str, list[Prompt]] = {}
        for question in form.questions:
            if question.module:
                self._by_module.setdefault(question.module, []).append(question)
        # Text that could not be assigned to a question, and files that could not be read.
        self._stray_cells: list[str] = []
        self._stray_files: list[Document] = []
        self._unread: list[str] = []

    def read(self, document: Document) -> None:
        name = document.path.rpartition("/")[2]
        module = file_names.module_hinted(name, self._by_module)
        if document.trouble:
            self._unread.append(document.path)
        elif file_names.is_notebook(name):
            self._read_notebook(document, module)
        elif self._read_questions_in(document.cells[0], document.path):
            return
        elif module:
            self._add(self._named_by(name, module), document.cells[0], document.path)
        elif (text := document.cells[0].text.strip()) and ANSWER_LINE not in text:
            self._stray_files += [] if _PAPERWORK.search(document.path.lower()) else [document]

    def finish(self, question: Prompt, submission: Submission) -> None:
        answer = self.answers[question.id]
        if answer.is_blank:
            answer.doubt, answer.texts = self._elsewhere(question, submission)
        room, texts, answer.texts = LONGEST_ANSWER, dict.fromkeys(answer.texts), []
        for text in texts:
            answer.texts += [text[:room]] if room > 0 else []
            room -= len(text)
        if room < 0:
            answer.doubt += " The answer is too long to show. The rest is in the submitted file."
        answer.doubt = answer.doubt.strip()
        answer.unseen = submission.digest if answer.doubt else ""

    def _elsewhere(self, question: Prompt, submission: Submission) -> tuple[str, list[str]]:
        """Search other files and cells for an answer that is missing from its expected place.

        Return a note for the marker, and any text that was found.
        """
        source = submission.sources.get(question.module or "")
        # Skip files whose names refer to another module.
        unread = [
            path
            for path in self._unread
            if file_names.module_hinted(path.rpartition("/")[2], self._by_module)
            in (question.module, None)
        ]
        if unread:
            return f"The answer may be in {listed(unread)}, which could not be read here.", []
        if files := self._stray_files:
            paths = listed([file.path for file in files])
            doubt = f"There is no answer in the expected place. This text was found in {paths}."
            return doubt, [file.cells[0].text.strip() for file in files]
        if self._stray_cells and not self.answers[question.id].found:
            doubt = "The cell for this answer is gone. This text was found in other cells."
            return doubt, self._stray_cells
        if not self.answers[question.id].found:
            siblings = self._by_module.get(question.module or "", [])
            if texts := [text for each in siblings for text in self.answers[each.id].texts]:
                return (
                    "The place for this answer is missing. This text is from another question.",
                    texts,
                )
        if source and _IN_A_COMMENT.search(source.text):
            return f"The answer may be in a comment in {source.origin}.", []
        return "", []

    def _named_by(self, file_name: str, module: str) -> Prompt:
        """Return the module's question whose label is in `file_name`, or else its first one."""
        questions = self._by_module[module]
        named = [each for each in questions if str(each.label) in file_name.lower()]
        return max(named, key=lambda each: len(str(each.label)), default=questions[0])

    def _read_notebook(self, document: Document, module: str | None) -> None:
        current = None
        for cell in document.cells:
            if cell.is_code and (check := _CHECK.search(cell.text)):
                module = check[1]
            named = next((self._by_name[n] for n in cell.names if n in self._by_name), None)
            if self._form.is_handed_out(cell.text) or (
                cell.is_code and _KIT_CALL.search(cell.text)
            ):
                current = None
            elif named:
                current = named
            elif last := self._read_questions_in(cell, document.path):
                current = last
                continue
            elif (_FIRST_NAMES | _TAGS).intersection(cell.names) or HEADING.match(cell.text):
                current = self._placed(cell, module, current)
            elif self._form.names.intersection(cell.names):
                current = None
            elif not current and not cell.is_code and cell.text not in ("", PLACEHOLDER):
                self._stray_cells.append(cell.text)
            if current:
                self._add(current, cell, document.path)

    def _placed(
        self, cell: SubmittedCell, module: str | None, above: Prompt | None
    ) -> Prompt | None:
        """Infer which question a cell belongs to, from its heading or its position.

        This is for cells that have neither a question's text nor a question's full cell name.
        """
        if not (questions := self._by_module.get(module or "")):
            return None
        if heading := HEADING.match(cell.text):
            return dict(enumerate(questions, 1)).get(int(heading["number"] or 1), questions[0])
        is_first = _FIRST_NAMES.intersection(cell.names)
        return above if above in questions and not is_first else questions[0]

    def _read_questions_in(self, cell: SubmittedCell, path: str) -> Prompt | None:
        """Find the questions quoted in a cell, and store the text below each one as its answer.

        Return the last question, or None if no question was found or two matches overlap.
        """
        found = [(q, m) for q in self._form.questions if (m := _wording_in(cell.text, q))]
        found.sort(key=lambda pair: pair[1].start())
        if not found or any(a.end() > b.start() for (_, a), (_, b) in itertools.pairwise(found)):
            return None  # such as two questions with the same words
        cuts = [0, *(match.start() for _, match in found[1:]), len(cell.text)]
        for (question, _), (start, end) in zip(found, itertools.pairwise(cuts), strict=True):
            self._add(question, replace(cell, text=cell.text[start:end]), path)
        return found[-1][0]

    def _add(self, question: Prompt, cell: SubmittedCell, path: str) -> None:
        answer = self.answers[question.id]
        answer.found = True
        if question.former_text and _pattern(question.former_text).search(cell.text):
            answer.to_former_wording = True
        text, pictures = _PICTURE.subn("[a picture]", self._own_words(cell.text, question))
        if pictures or cell.has_picture:
            answer.doubt = f"A picture in {path} is not shown here."
        if text:
            is_aside = cell.is_code and not question.wants_code
            answer.texts.append(f"~~~~\n{text}\n~~~~" if is_aside else text)

    def _own_words(self, text: str, question: Prompt) -> str:
        if question.wants_code:
            return "" if text in (question.placeholder, question.text) else text
        if wording := _wording_in(text, question):
            text = text[: wording.start()] + text[wording.end() :]
        for words in filter(None, [PLACEHOLDER, ANSWER_LINE, question.placeholder]):
            text = text.replace(words, "")
        return "\n".join(line for line in text.split("\n") if not self._is_heading(line)).strip()

    def _is_heading(self, line: str) -> bool:
        line = line.strip()
        if heading := HEADING.match(line):
            return line[heading.end() :].strip() in ("", *self._by_module)
        return line.startswith("# ") and line[2:] in self._by_module


def _wording_in(text: str, question: Prompt) -> re.Match[str] | None:
    wordings = filter(None, [question.text, question.former_text])
    return next(filter(None, (_pattern(wording).search(text) for wording in wordings)), None)


@functools.cache
def _pattern(wording: str) -> re.Pattern[str]:
    # A text editor may have changed the line breaks in the question.
    return re.compile(r"\s++".join(map(re.escape, wording.split())))
