"""Read a course's nbgrader_config.py as nbgrader does, and add the kit to it."""

import contextlib
import logging
import re
from pathlib import Path

from nbgrader.apps.baseapp import NbGrader
from traitlets.config import Config

from eigenlings.atomic import write_atomically
from eigenlings.course.hub import under_jupyterhub
from eigenlings.errors import UsageError

FILE_NAME = "nbgrader_config.py"
_IMPORT = "from eigenlings.course.plugin import install as _install_eigenlings"
_PLUG_IN = f"""
# eigenlings grades its own assignment, and leaves the others to nbgrader.
try:
    {_IMPORT}
except ImportError as error:
    import logging

    logging.warning("The assignment eigenlings cannot be graded from here: %s", error)
else:
    _install_eigenlings()
"""
_NEW = """\
from pathlib import Path

c = get_config()  # noqa: F821
course = Path(__file__).resolve().parent

c.CourseDirectory.root = str(course)
"""


def load(folder: Path) -> Config:
    app = NbGrader(raise_config_file_errors=True, log_level=logging.ERROR)
    try:
        with contextlib.chdir(folder):
            app.load_config_file()
    except Exception as error:
        raise UsageError(f"nbgrader's configuration for {folder} fails: {error!r}") from None
    return app.config


def start(folder: Path) -> None:
    """A new course's configuration. It leaves alone an exchange that the site has set up."""
    site = load(folder)
    name = re.sub(r"[^\w.-]+", "-", folder.name)
    text = f"{_NEW}c.CourseDirectory.course_id = {name!a}\n"
    if "root" not in site.Exchange and not under_jupyterhub():
        text += 'c.Exchange.root = str(course / "exchange")\n'
        (folder / "exchange").mkdir(exist_ok=True)
        (folder / "exchange").chmod(0o777)  # as release_assignment would make it
    write_atomically(folder / FILE_NAME, text)


def add_plug_in(folder: Path) -> None:
    path = folder / FILE_NAME
    before = path.read_bytes() if path.exists() else b""
    if _IMPORT.encode() not in before:
        with path.open("ab") as file:  # in place, so that a link, an owner and a mode all stay
            file.write(f"\n{_PLUG_IN}".encode())
