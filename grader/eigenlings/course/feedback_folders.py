"""Put the kit's feedback pages where nbgrader releases them, once the marks are final."""

import logging
import secrets
import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from nbgrader.converters import GenerateFeedback

from eigenlings.atomic import write_atomically
from eigenlings.course.folders import SECRET, TIMESTAMP, CourseAssignment, is_safe_id, small_text
from eigenlings.course.opening import open_for_command
from eigenlings.course.waiting import Standings
from eigenlings.errors import UsageError
from eigenlings.grading.student_pages import feedback_for, feedback_name
from eigenlings.ledger.output_files import OutputFiles


def generate_feedback(assignment: CourseAssignment, converter: GenerateFeedback) -> int:
    """Write the page of each student whose mark is final. Return the number of such students."""
    count = 0
    for student, page in _ready_pages(assignment, converter.log):
        folder, autograded = assignment.feedback(student), assignment.autograded(student)
        files = {f"{Path(name).stem}.html": page for name in assignment.released_notebooks}
        files[TIMESTAMP] = small_text(autograded / TIMESTAMP).encode()
        files[SECRET] = (small_text(autograded / SECRET) or secrets.token_hex()).encode()
        if files != {path.name: path.read_bytes() for path in folder.glob("*") if path.is_file()}:
            shutil.rmtree(folder, ignore_errors=True)
            for name in sorted(files, key=lambda name: name.endswith(".html")):
                write_atomically(folder / name, files[name])
            assignment.set_permissions(GenerateFeedback, student)
        count += 1
    converter.log.info("Feedback on %s is ready for %d student(s)", assignment.name, count)
    return count


def prepare_release(assignment: CourseAssignment, log: logging.Logger, is_strict: bool) -> int:
    """Remove outdated feedback pages, so that nbgrader does not release them.

    Return the number of students who still have a page. With `is_strict`, also remove the pages for
    notebooks that a student did not submit, because a custom exchange may fail on such pages.
    """
    count = 0
    for student, page in _ready_pages(assignment, log):
        folder = assignment.feedback(student)
        if {path.read_bytes() for path in folder.glob("*.html")} == {page}:
            _make_fetchable(assignment, student, page, log, is_strict)
            count += 1
        else:
            shutil.rmtree(folder, ignore_errors=True)
            stale = "%a has no feedback that is up to date: run `nbgrader generate_feedback %s`"
            log.warning(stale, student, assignment.name)
    return count


def _make_fetchable(
    assignment: CourseAssignment, student: str, page: bytes, log: logging.Logger, is_strict: bool
) -> None:
    """Name a page after a submitted notebook, because fetch_feedback looks for those names."""
    folder = assignment.feedback(student)
    notebooks = assignment.submitted(student).glob("[!.]*.ipynb")
    asked = {path.stem for path in notebooks if path.stem.isprintable()}
    missed = [path for path in folder.glob("*.html") if path.stem not in asked]
    if missed and not asked:
        unfetchable = "%a submitted no notebook, so cannot fetch feedback. Send them %s"
        log.warning(unfetchable, student, assignment.out / feedback_name(student))
    elif missed:
        write_atomically(folder / f"{min(asked)}.html", page)
    for path in missed if is_strict else []:
        path.unlink()


def _ready_pages(assignment: CourseAssignment, log: logging.Logger) -> Iterator[tuple[str, bytes]]:
    """Yield each student whose mark is final, with that student's feedback page.

    The feedback folders of the other selected students are deleted.
    """
    with open_for_command(assignment, log) as sync:
        sync.publish()
        standings, files = Standings(sync), OutputFiles(assignment.out, sync.ledger.outputs)
        if not (students := assignment.chosen_among(standings.handed_in)):
            folder = assignment.submitted(assignment.directory.student_id)
            raise UsageError(f"there is no submission in {folder}")
        held = defaultdict(list)
        for student in filter(is_safe_id, students):
            mark, cause = standings.marks.get(student), standings.why_not_final(student)
            if mark and not cause and mark.status != "absent":
                page = files.as_written(feedback_name(mark.student))
                yield student, page or feedback_for(sync.book, [mark]).encode(errors="replace")
            else:
                held[cause or "they were taken out of the class"].append(ascii(student))
                shutil.rmtree(assignment.feedback(student), ignore_errors=True)
        for cause, names in held.items():
            who = ", ".join(names)
            log.warning("Feedback on %s is held back for %s: %s", assignment.name, who, cause)
