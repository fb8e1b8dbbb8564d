"""Hook the kit into nbgrader. A course's nbgrader_config.py calls `install`.

Assignments that do not use the kit are left to nbgrader. For the exchange and the export, the kit
subclasses the plug-ins that the site has set. Converters have to be patched, because a preprocessor
runs too late. By then nbgrader has skipped a folder without a notebook, followed a student's links,
and stopped at a corrupt notebook.
"""

import contextlib
import functools
import glob
import logging
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from nbgrader.apps import ExportApp, NbGraderAPI
from nbgrader.apps.baseapp import NbGrader
from nbgrader.converters import (
    Autograde,
    BaseConverter,
    GenerateAssignment,
    GenerateFeedback,
    NbGraderException,
)
from nbgrader.exchange import ExchangeFactory, default
from nbgrader.plugins import CsvExportPlugin
from traitlets.config import Config

from eigenlings.course import configuration
from eigenlings.course.folders import (
    CourseAssignment,
    course_assignments,
    names_in,
    temporarily,
)
from eigenlings.errors import KitError

Method = Callable[..., Any]


def install() -> None:
    """Patch nbgrader in three places, and formgrader in two."""
    _wrap(NbGrader, "_load_config", _configure)
    _wrap(ExchangeFactory, "__init__", _extend_exchange)
    _wrap(BaseConverter, "start", _convert)
    if "nbgrader.server_extensions.formgrader" in sys.modules:
        from nbgrader.server_extensions.formgrader import base, handlers

        from eigenlings.course import formgrader

        _wrap(base.BaseHandler, "write", formgrader.write)
        handlers.SubmissionHandler.exporter = property(formgrader.LivePage)


@functools.cache  # nbgrader reads its configuration many times
def _wrap(owner: type, name: str, wrapper: Method) -> None:
    setattr(owner, name, functools.partialmethod(wrapper, getattr(owner, name)))


@functools.cache
def _with(mixin: type, base: type) -> type:
    """Add a mixin to a plug-in class. The class name is kept, so its configuration applies."""
    return base if issubclass(base, mixin) else type(base.__name__, (mixin, base), {})


def _configure(app: NbGrader, stock: Method, config: Config, **options: Any) -> None:
    configuration.lift_stops(app, config)
    stock(app, config, **options)
    if isinstance(app, ExportApp):
        from eigenlings.course.export import CheckedExport, CsvExport

        is_stock = app.plugin_class is CsvExportPlugin
        app.plugin_class = CsvExport if is_stock else _with(CheckedExport, app.plugin_class)


def _extend_exchange(factory: ExchangeFactory, stock: Method, **options: Any) -> None:
    stock(factory, **options)
    factory.release_feedback = _with(_CurrentFeedback, factory.release_feedback)
    if issubclass(factory.collect, default.ExchangeCollect):  # other exchanges copy no folders
        factory.collect = _with(_SafeCollect, factory.collect)


def _named(step: Any) -> list[CourseAssignment]:
    """Return the kit's assignments among those that a command selects."""
    named = course_assignments(step.coursedir, step.coursedir.assignment_id)
    return [each for each in named if each.is_the_kits]


class _SafeCollect:
    """A mixin for `collect` that does not follow symbolic links in the kit's assignments."""

    def init_src(self: Any) -> None:
        # nbgrader uses the id as a pattern, and the pattern x[1] would select the student x1.
        student, inbound = self.coursedir.student_id, Path(self.root, self.coursedir.course_id)
        is_an_id = "[" in student and names_in(inbound / "inbound" / f"{student}+\0")
        with temporarily(self.coursedir, student_id=glob.escape(student) if is_an_id else student):
            super().init_src()  # type: ignore[misc]

    def do_copy(self: Any, source: str, destination: str) -> None:
        from eigenlings.course.collect import collect

        if _named(self):
            collect(self.coursedir, source, destination, self.log)
        else:
            super().do_copy(source, destination)  # type: ignore[misc]


class _CurrentFeedback:
    """A mixin for `release_feedback` that never releases an outdated feedback page."""

    def start(self: Any) -> None:
        from eigenlings.course.feedback_folders import prepare_release

        is_strict = not isinstance(self, default.ExchangeReleaseFeedback)
        for assignment in _named(self):
            try:
                count = prepare_release(assignment, self.log, is_strict)
            except KitError as error:
                self.fail(str(error))
            if not count:
                self.fail(f"No feedback on {assignment.name} was released.")
        super().start()  # type: ignore[misc]

    def init_src(self: Any) -> None:
        super().init_src()  # type: ignore[misc]
        is_default = isinstance(self, default.ExchangeReleaseFeedback)
        if is_default and "[" in self.coursedir.student_id and Path(self.src_path).is_dir():
            self.src_path = glob.escape(self.src_path)  # nbgrader uses this path as a pattern too


def _convert(converter: BaseConverter, stock: Method) -> None:
    """Run a converter. The kit autogrades its own assignments and writes their feedback."""
    if not (ours := _named(converter)):
        stock(converter)
    elif isinstance(converter, Autograde | GenerateFeedback):
        _convert_one_by_one(converter, stock, ours)
    else:
        with _reported(converter.log):
            _generate(converter, stock, ours)


def _generate(converter: BaseConverter, stock: Method, ours: list[CourseAssignment]) -> None:
    from eigenlings.course.generate import generating
    from eigenlings.course.guard import RemoveGuard

    with contextlib.ExitStack() as stack:
        for assignment in ours if isinstance(converter, GenerateAssignment) else []:
            stack.enter_context(generating(assignment, converter))
        with temporarily(converter, preprocessors=[RemoveGuard, *converter.preprocessors]):
            stock(converter)


def _convert_one_by_one(
    converter: BaseConverter, stock: Method, ours: list[CourseAssignment]
) -> None:
    """Convert each assignment that the command selects. One failure does not stop the rest."""
    directory, failure = converter.coursedir, None
    others = [a for a in course_assignments(directory, directory.assignment_id) if a not in ours]
    for assignment in [*ours, *others]:
        students = assignment.chosen_among(assignment.students())
        is_autograde = isinstance(converter, Autograde)
        folders = map(assignment.submitted if is_autograde else assignment.autograded, students)
        try:
            if assignment in ours and (students or assignment.name == directory.assignment_id):
                _convert_ours(converter, assignment)
            elif any(any(folder.glob("*.ipynb")) for folder in folders):
                with temporarily(directory, assignment_id=assignment.name):
                    stock(converter)
        except NbGraderException as error:
            failure = error
    if failure:
        raise failure


def _convert_ours(converter: BaseConverter, assignment: CourseAssignment) -> None:
    from eigenlings.course.autograde import autograde
    from eigenlings.course.feedback_folders import generate_feedback

    with _reported(converter.log):
        if isinstance(converter, Autograde):
            autograde(assignment, converter)
            return
        count = generate_feedback(assignment, converter)
        if not count and isinstance(converter.parent, NbGraderAPI):
            raise KitError("No feedback was made.")  # otherwise formgrader reports a success


@contextlib.contextmanager
def _reported(log: logging.Logger) -> Iterator[None]:
    """Report an error as nbgrader's converters do: one logged line, and exit status 1."""
    try:
        yield
    except (KitError, OSError) as error:
        log.error("%s", error)
        raise NbGraderException(str(error)) from None
