"""Write the nbgrader_config.py that a course's students need."""

from nbgrader.exchange.default import Exchange

from eigenlings.atomic import write_atomically
from eigenlings.course.folders import CourseAssignment

STUDENTS_FILE = "for-students/nbgrader_config.py"
_TEXT = """\
# For each student's ~/.jupyter, or for the site's configuration. `eigenlings course` rewrites it.
import glob
import os
import types

from nbgrader.exchange import default

c = get_config()  # noqa: F821
{settings}


# nbgrader takes a submission's folder for a pattern, and so finds no feedback for the id x[1].
def _find(pattern):
    folder, name = os.path.split(pattern)
    return glob.glob(os.path.join(glob.escape(folder) if os.path.isdir(folder) else folder, name))


default.fetch_feedback.glob = default.list.glob = types.SimpleNamespace(glob=_find)
"""


def configure_students(assignment: CourseAssignment) -> list[str]:
    """Returns what to tell the instructor."""
    config, path = assignment.config, assignment.root / STUDENTS_FILE
    has_own_exchange = "root" not in config.Exchange and config.ExchangeFactory
    settings = [
        f"c.CourseDirectory.course_id = {assignment.directory.course_id!r}",
        *([] if has_own_exchange else [f"c.Exchange.root = {Exchange(config=config).root!r}"]),
        # Submit measures the whole folder, with what it is going to leave out.
        "c.CourseDirectory.ignore.extend(['.venv', 'venv'])",
        "c.CourseDirectory.max_dir_size = 10_000_000  # kB, as Submit counts those too",
    ]
    write_atomically(path, _TEXT.format(settings="\n".join(settings)))
    return [
        f"Students need nbgrader, not eigenlings, and a copy of {STUDENTS_FILE}. It sets:",
        *(f"  {line}" for line in settings),
    ]
