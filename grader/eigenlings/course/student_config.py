"""Write the nbgrader_config.py that a course's students need."""

from nbgrader.exchange.default import Exchange

from eigenlings.atomic import write_atomically
from eigenlings.course.folders import CourseAssignment

STUDENTS_FILE = "for-students/nbgrader_config.py"
_TEXT = """\
# For each student's ~/.jupyter, or for the site's configuration. `eigenlings course` rewrites it.
c = get_config()  # noqa: F821
{settings}
"""
_SUBMIT = """
import os  # noqa: E402

from nbgrader.exchange import default  # noqa: E402


# fetch_feedback takes a cached submission's name for a pattern, and so misses the id x[1].
class ExchangeSubmit(default.ExchangeSubmit):
    def copy_files(self):
        super().copy_files()
        for name in os.listdir(self.cache_path):
            plain = name.replace("[", "(").replace("]", ")")
            if plain != name:
                os.rename(os.path.join(self.cache_path, name), os.path.join(self.cache_path, plain))


c.ExchangeFactory.submit = ExchangeSubmit
"""


def configure_students(assignment: CourseAssignment) -> list[str]:
    """Write the students' config file, and return the messages for the instructor."""
    config, path = assignment.config, assignment.root / STUDENTS_FILE
    has_own_exchange = "root" not in config.Exchange and config.ExchangeFactory
    settings = [
        f"c.CourseDirectory.course_id = {assignment.directory.course_id!r}",
        *([] if has_own_exchange else [f"c.Exchange.root = {Exchange(config=config).root!r}"]),
        # Submit measures the size of the whole folder, including the files that it ignores.
        "c.CourseDirectory.ignore.extend(['.venv', 'venv'])",
        "c.CourseDirectory.max_dir_size = 10_000_000  # kB; Submit counts ignored folders too",
    ]
    text = _TEXT.format(settings="\n".join(settings))
    text += "" if "collect" in config.ExchangeFactory else _SUBMIT
    write_atomically(path, text)
    return [
        f"Students need nbgrader, not eigenlings, and a copy of {STUDENTS_FILE}. It sets:",
        *(f"  {line}" for line in settings),
    ]
