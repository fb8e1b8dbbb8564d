"""Pack the feedback pages that go back to a platform, and keep track of which were sent."""

import functools
import hashlib
import io
import zipfile
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from shlex import quote

from eigenlings.grading.markbook import Markbook
from eigenlings.grading.remarks import who
from eigenlings.grading.student_pages import kit_digest
from eigenlings.ledger import Ledger
from eigenlings.ledger.output_files import OutputFiles
from eigenlings.marks.decisions import token
from eigenlings.marks.final import FinalMark
from eigenlings.platforms import (
    PLATFORMS,
    Account,
    Delivery,
    Gradebook,
    UnsureOfReceiver,
    feedback_files,
    why_no_feedback,
)

# The ledger's names for two mappings from student to page digest: the pages in the current zip, and
# the pages that were last sent.
_ZIP, _SENT = "{}-feedback.zip", "(sent to {})"
# Returns the feedback page for one student, or for all the students who share an account.
PageFor = Callable[[Sequence[str]], str]


@dataclass(frozen=True)
class _Page:
    students: list[str]
    account: Account
    html: str

    @functools.cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.html.encode(errors="replace")).hexdigest()[:32]


class FeedbackZips:
    """Builds the zips of feedback pages for one platform. Students in `held_back` get no page."""

    def __init__(
        self,
        book: Markbook,
        platform: str,
        gradebook: Gradebook | None,
        marks: Mapping[str, FinalMark],
        held_back: Collection[str],
        page_for: PageFor,
    ) -> None:
        self._book, self._gradebook, self._marks = book, gradebook, marks
        self._platform = PLATFORMS[platform]
        self.name, self.full_name = _ZIP.format(platform), f"{platform}-feedback-all.zip"
        self._pages: list[_Page] = []
        self._left_out: dict[str, list[str]] = defaultdict(list)  # the students, by reason
        for account, students in self._receivers() if self._platform.takes_feedback else []:
            statuses = {marks[student].status for student in students} - {"excused"}
            if statuses != {"graded"} or any(student in held_back for student in students):
                continue
            if reason := why_no_feedback(account, gradebook):
                self._left_out[reason] += students
            else:
                self._pages.append(_Page(students, account, page_for(students)))

    @property
    def with_pages(self) -> list[str]:
        """Return the students whose page is ready, whether or not it was sent."""
        return list(_digests(self._pages))

    @property
    def unsent(self) -> list[str]:
        """Return the students whose page has changed since the instructor last sent one."""
        return list(_digests(self._unsent_pages()))

    @property
    def advice(self) -> list[str]:
        """Return advice for the upload, and say which students are left out."""
        has_zip = bool(self._pages)
        return [*(self._on_the_upload() if has_zip else []), *self._on_those_left_out(has_zip)]

    def content(self, only_unsent: bool = True) -> bytes | None:
        """Return the bytes of the zip, or None if it would be empty. Raises UnsureOfReceiver."""
        deliveries = [
            Delivery(page.account, self._rows_of(page.students), page.html)
            for page in (self._unsent_pages() if only_unsent else self._pages)
        ]
        contents = feedback_files(self._platform.name, deliveries, self._gradebook)
        return zipped(contents) if contents else None

    def note_as_sent(self) -> None:
        _note_as_sent(self._book.ledger, self._platform.name, _digests(self._pages))

    def write(self, files: OutputFiles) -> tuple[list[str], list[str]]:
        """Write the zips. Return their names, and what to tell the instructor."""
        try:
            names = list(self._write_zips(files))
            lines = list(self._on_the_zips(names))
        except UnsureOfReceiver as error:
            names, lines = [], [f"No {self.name}: {error}."]
        # `eigenlings sent` refers to these pages, even if the marks have changed by then.
        self._book.ledger.outputs.add_sheet(self.name, _digests(self._pages if names else []))
        return names, [*lines, *self._on_those_left_out(bool(names))]

    def _receivers(self) -> Iterator[tuple[Account, list[str]]]:
        """Yield each account on the platform, with the students who may read its page."""
        present = [student for student, mark in self._marks.items() if mark.status != "absent"]
        sharing: dict[Account, list[str]] = defaultdict(list)
        for student in present:
            if account := self._account_of(student):
                sharing[account].append(student)
        for account, students in sharing.items():
            group = self._book.students[students[0]].group
            if group and self._platform.may_share_feedback:
                members = self._book.facts.class_list.groups[group]
                students = [each for each in members if self._marks[each].status != "absent"]
            yield account, students

    def _account_of(self, student: str) -> Account | None:
        account = self._book.students[student].account
        return account if account and account.platform == self._platform.name else None

    def _rows_of(self, students: Iterable[str]) -> list[str]:
        ids = (self._book.students[each].rows.get(self._platform.name) for each in students)
        return list(filter(None, ids))

    def _unsent_pages(self) -> list[_Page]:
        sent = self._book.ledger.outputs.sheet_rows(_SENT.format(self._platform.name), str)
        return [page for page in self._pages if sent.get(page.students[0]) != page.digest]

    def _write_zips(self, files: OutputFiles) -> Iterator[str]:
        wanted = {self.name: self._unsent_pages()}
        if len(wanted[self.name]) < len(self._pages):
            wanted[self.full_name] = self._pages
        table = self._gradebook and self._gradebook.table.text
        for name, pages in wanted.items():
            inputs = token(kit_digest(), table, [(page.account, page.digest) for page in pages])
            if files.is_current(name, inputs):
                yield name
                continue
            # Once every page is sent, the full zip is the same as the zip that was sent.
            earlier = files.made_from(self.name, inputs)
            if content := earlier or self.content(only_unsent=name == self.name):
                files.write(name, content, inputs)
                yield name

    def _on_the_zips(self, names: Sequence[str]) -> Iterator[str]:
        path = self._book.path
        if self.name in names:
            changed = ""
            if self.full_name in names:
                changed = f" (the {len(self._unsent_pages())} that changed since you sent them)"
            yield f"Feedback for {self._platform.title}: {path / self.name}{changed}"
            yield from self._on_the_upload()
            yield (
                f"After you upload that zip, run `eigenlings sent {quote(str(path))}`. The next "
                "zip then holds only the pages that change."
            )
        elif names:
            yield f"No page has changed since you sent them. All are in {path / self.full_name}"

    def _on_the_upload(self) -> list[str]:
        is_blind = bool(self._gradebook and self._gradebook.blind)
        advice = [self._platform.upload_advice, self._platform.blind_advice if is_blind else ""]
        return list(filter(None, advice))

    def _on_those_left_out(self, has_zip: bool) -> list[str]:
        left_out = dict(self._left_out) if self._gradebook or has_zip else {}
        known = {*self.with_pages, *(each for some in self._left_out.values() for each in some)}
        elsewhere = [
            student
            for student, mark in self._marks.items()
            if mark.status == "graded" and student not in known and not self._account_of(student)
        ]
        if has_zip and elsewhere:
            left_out[f"they have no submission in {self._platform.title}"] = elsewhere
        return [f"Not in {self.name}, as {reason} {who(some)}" for reason, some in left_out.items()]


def note_zips_as_sent(ledger: Ledger) -> int:
    """Record that the folder's feedback zips were uploaded. Return the number of pages."""
    count = 0
    for platform in PLATFORMS:
        pages = ledger.outputs.sheet_rows(_ZIP.format(platform), str)
        _note_as_sent(ledger, platform, pages)
        count += len(pages)
    return count


def _note_as_sent(ledger: Ledger, platform: str, pages: dict[str, str]) -> None:
    sheet = _SENT.format(platform)
    ledger.outputs.add_sheet(sheet, ledger.outputs.sheet_rows(sheet, str) | pages)


def zipped(contents: Mapping[str, bytes]) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in sorted(contents.items()):
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def _digests(pages: Iterable[_Page]) -> dict[str, str]:
    return {student: page.digest for page in pages for student in page.students}
