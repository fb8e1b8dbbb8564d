"""What a course's nbgrader_config.py calls. Other assignments keep nbgrader's own behaviour.

nbgrader's settings cannot replace its converters, and its hooks come too late: before any
preprocessor runs, it has skipped a folder without a notebook, copied what a student's links point
to, and stopped at a corrupt notebook. So a few of its methods are wrapped instead.
"""

import contextlib
import functools
import logging
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from typing import Any

from nbgrader.apps import ExportApp
from nbgrader.converters import Autograde, GenerateAssignment, NbGraderException
from nbgrader.exchange.default import ExchangeCollect
from nbgrader.plugins import CsvExportPlugin

from eigenlings.course import collect, export, generate
from eigenlings.course.folders import ASSIGNMENT, Course, find_alembic
from eigenlings.errors import KitError

Method = Callable[..., Any]


@functools.cache  # nbgrader reads its configuration several times
def install() -> None:
    find_alembic()
    _wrap(GenerateAssignment, "start", _generate)
    _wrap(ExchangeCollect, "do_copy", _collect)
    _wrap(Autograde, "start", _autograde)
    _wrap(Autograde, "init_destination", _leave_to_the_kit)
    _wrap(ExportApp, "init_plugin", _choose_exporter)


def _wrap(owner: type, name: str, wrapper: Method) -> None:
    setattr(owner, name, functools.partialmethod(wrapper, getattr(owner, name)))


def _generate(converter: GenerateAssignment, stock: Method) -> None:
    course = Course(converter.coursedir)
    if not (_is_named(course) and course.format):
        stock(converter)
        return
    with _reported(converter.log):
        generate.check_source(course)
    if converter.no_database:
        stock(converter)
        return
    with _reported(converter.log), generate.keeping_marks_true(course, converter.log):
        stock(converter)


def _collect(collector: ExchangeCollect, stock: Method, source: str, destination: str) -> None:
    if collector.coursedir.assignment_id == ASSIGNMENT:
        collect.collect(Course(collector.coursedir), source, destination, collector.log)
    else:
        stock(collector, source, destination)


def _autograde(converter: Autograde, stock: Method) -> None:
    from eigenlings.course.autograde import autograde

    course = Course(converter.coursedir)
    alone = converter.coursedir.assignment_id == ASSIGNMENT
    try:
        if alone or (_is_named(course) and course.students()):
            with _reported(converter.log):
                autograde(course, converter)
    finally:
        if not alone:
            stock(converter)


def _leave_to_the_kit(converter: Autograde, stock: Method, assignment: str, student: str) -> bool:
    return assignment != ASSIGNMENT and stock(converter, assignment, student)


def _choose_exporter(app: ExportApp, stock: Method) -> None:
    if app.plugin_class is CsvExportPlugin:
        app.plugin_class = export.CsvExport
    stock(app)
    try:
        export.check_exporter(Course(app.coursedir), app.plugin_inst)
    except KitError as error:
        app.fail("%s", error)


def _is_named(course: Course) -> bool:
    """nbgrader takes an assignment's name as a pattern."""
    return fnmatchcase(ASSIGNMENT, course.directory.assignment_id)


@contextlib.contextmanager
def _reported(log: logging.Logger) -> Iterator[None]:
    """Fail as nbgrader's converters do: one logged line, and exit status 1."""
    try:
        yield
    except (KitError, OSError) as error:
        log.error("%s", error)
        raise NbGraderException(str(error)) from None
