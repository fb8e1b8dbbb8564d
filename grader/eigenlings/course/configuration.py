"""Read a course's nbgrader_config.py as nbgrader does, and add the kit to it."""

import contextlib
import json
import logging
import re
import sys
import traceback
from dataclasses import dataclass
from logging.handlers import BufferingHandler
from pathlib import Path

from nbgrader.apps.baseapp import NbGrader
from traitlets.config.loader import Config, PyFileConfigLoader

from eigenlings.atomic import write_atomically
from eigenlings.course.cell_names import GUARD
from eigenlings.course.hub import under_jupyterhub
from eigenlings.errors import UsageError

FILE_NAME = "nbgrader_config.py"
# nbgrader reads this file too. One section holds invalid values, so some commands stop with a
# message. When the kit is loaded, it removes that section from the configuration.
STOPS_FILE, _STOPS_SECTION = "nbgrader_config.json", "Configurable"
_STOPPED = ("CollectApp", "GenerateFeedbackApp", "ReleaseFeedbackApp", "ExportApp")
_WHY = (
    f"STOPPED: {FILE_NAME} fails or does not load eigenlings, so marks would be wrong. Run "
    "`eigenlings course` on the folder of the course. If it has no assignment of eigenlings, "
    f"delete {_STOPS_SECTION} from its {STOPS_FILE}"
)
_STOPS = {app: {"answer_yes": _WHY} for app in _STOPPED} | {"NbGraderAPI": {"log_level": _WHY}}
_IMPORT = "from eigenlings.course.plugin import install as _install_eigenlings"
# The code under `except` has to work without the kit.
_PLUG_IN = f"""\
# eigenlings grades its own assignments, and leaves the others to nbgrader.
try:
    {_IMPORT}
except ImportError as _error:

    import nbgrader.apps

    def _needs_eigenlings(owner, method, cause=_error):
        stock, exchange = getattr(owner, method), nbgrader.exchange

        def unless_ours(app):
            from glob import glob
            from pathlib import Path

            course, exported = app.coursedir, getattr(app, "plugin_class", None)
            names = exported(parent=app).assignment if exported else [course.assignment_id]
            stopped = (exchange.ExchangeCollect, exchange.ExchangeReleaseFeedback)
            is_harmless = isinstance(app, exchange.Exchange) and not isinstance(app, stopped)
            for name in [] if is_harmless else names or ["*"]:
                source = course.format_path(course.source_directory, ".", name)
                for found in map(Path, glob(source + "/*.ipynb")):
                    if b'"{GUARD}"' in found.read_bytes():
                        why = f"needs eigenlings beside nbgrader: {{cause}}"
                        raise SystemExit(f"{{found.parent}} {{why}}")
            return stock(app)

        if stock.__name__ != unless_ours.__name__:
            setattr(owner, method, unless_ours)

    _needs_eigenlings(nbgrader.converters.BaseConverter, "start")
    _needs_eigenlings(nbgrader.exchange.Exchange, "start")
    _needs_eigenlings(nbgrader.apps.ExportApp, "init_plugin")
    # Those checks take the place of the stops in {STOPS_FILE}.
    _lifted = get_config().Application  # noqa: F821
    _lifted.NbGraderAPI.log_level = "INFO"
    for _app in {_STOPPED}:
        _lifted[_app].answer_yes = False
else:
    _install_eigenlings()
"""
_EARLIER_PLUG_IN = re.compile(
    rb"^# eigenlings grades its own assignment.*?^    _install_eigenlings\(\)$\n?", re.M | re.S
)
_NEW = """\
from pathlib import Path

c = get_config()  # noqa: F821
course = Path(__file__).resolve().parent

c.CourseDirectory.root = str(course)
"""


@dataclass(frozen=True)
class LoadedConfig:
    config: Config
    # One warning for each site-wide config file that was skipped because a package is missing.
    skipped: list[str]


def load(folder: Path) -> LoadedConfig:
    """Load a course's configuration, and report errors in it that nbgrader would only log."""
    app, failures = NbGrader(), BufferingHandler(capacity=sys.maxsize)
    app.log = logging.Logger(FILE_NAME, logging.ERROR)
    app.log.addHandler(failures)
    path = sys.path[:]
    try:
        with contextlib.chdir(folder):
            app.init_syspath()
            app.load_config_file()
    finally:
        sys.path[:] = path
    errors = [record.exc_info[1] for record in failures.buffer if record.exc_info]
    skipped = [_missing_package(folder, error) for error in errors if error]
    return LoadedConfig(app.config, list(dict.fromkeys(skipped)))


def _missing_package(folder: Path, error: BaseException) -> str:
    """Return a warning about a config file that imports a missing package.

    Raises UsageError if the error has another cause, or if the failing file is the course's
    nbgrader_config.py and not a site-wide one.
    """
    if not isinstance(error, ModuleNotFoundError):
        raise UsageError(f"nbgrader's configuration for {folder} fails: {error!r}")
    files = [Path(frame.filename) for frame in traceback.extract_tb(error.__traceback__)]
    file = next((file for file in files if file.name == FILE_NAME), folder / FILE_NAME)
    message = (
        f"{file} imports {error.name}, which is not installed beside eigenlings, so nbgrader "
        f"skips that file here. Install it for {sys.executable}"
    )
    if file == folder / FILE_NAME:
        raise UsageError(message)
    return message


def start(folder: Path) -> None:
    """Write the configuration of a new course.

    An exchange folder is created too, unless the site may already have one or runs JupyterHub.
    """
    site = load(folder)
    name = re.sub(r"[^\w.-]+", "-", folder.name)
    text = f"{_NEW}c.CourseDirectory.course_id = {name!a}\n"
    has_exchange = "root" in site.config.Exchange or site.config.ExchangeFactory or site.skipped
    if not has_exchange and not under_jupyterhub():
        text += 'c.Exchange.root = str(course / "exchange")\n'
        (folder / "exchange").mkdir(exist_ok=True)
        (folder / "exchange").chmod(0o777)  # as release_assignment would make it
    write_atomically(folder / FILE_NAME, text)


def add_plug_in(folder: Path) -> None:
    """Add or update the lines that load the kit, and make nbgrader stop if they do not run."""
    path, lines = folder / FILE_NAME, _PLUG_IN.encode()
    before = path.read_bytes() if path.exists() else b""
    after = _EARLIER_PLUG_IN.sub(lambda _: lines, before, count=1)
    if _IMPORT.encode() not in after:
        after += b"\n\n" + lines
    if after != before:
        _rewrite(path, after)
    path = folder / STOPS_FILE
    stated = json.loads(path.read_bytes()) if path.exists() else {}
    if stated.get(_STOPS_SECTION) != _STOPS:
        _rewrite(path, (json.dumps(stated | {_STOPS_SECTION: _STOPS}, indent=2) + "\n").encode())


def lift_stops(app: NbGrader, config: Config) -> None:
    """Remove the invalid settings that block nbgrader's commands.

    The settings stay if the course's nbgrader_config.py raised an error.
    """
    loaded = list(map(Path, app.loaded_config_files))
    beside = {path.with_name(FILE_NAME) for path in loaded if path.name == STOPS_FILE}
    # nbgrader also leaves out of this list a valid file that sets nothing, so load the file to
    # check.
    if _STOPS_SECTION in config and not any(map(_fails, beside.difference(loaded))):
        for each in (config, app.config):
            each.pop(_STOPS_SECTION, None)


def _fails(path: Path) -> bool:
    try:
        PyFileConfigLoader(str(path)).load_config()
    except Exception:  # the instructor's code
        return path.exists()
    return False


def _rewrite(path: Path, content: bytes) -> None:
    # Write in place, to preserve a symbolic link, the file's owner and its permissions.
    with path.open("r+b" if path.exists() else "wb") as file:
        file.write(content)
        file.truncate()
