"""Hook the kit into nbgrader, for nbgrader_config.py. Other assignments are left to nbgrader.

nbgrader's settings cannot replace its converters, and its hooks come too late: before any
preprocessor runs, it has skipped a folder without a notebook, copied what a student's links point
to, and stopped at a corrupt notebook. So a few of its methods are wrapped instead.
"""

import contextlib
import functools
import glob
import logging
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbgrader.apps import ExportApp, NbGraderAPI
from nbgrader.apps.baseapp import NbGrader
from nbgrader.converters import (
    Autograde,
    BaseConverter,
    GenerateAssignment,
    GenerateFeedback,
    NbGraderException,
)
from nbgrader.exchange import abc, default
from nbgrader.plugins import CsvExportPlugin
from nbgrader.preprocessors import CheckCellMetadata, GetGrades
from traitlets.config import Config

from eigenlings.course import collect, configuration, export, feedback, generate
from eigenlings.course.cells import CHECK, grade_id
from eigenlings.course.folders import (
    GUARD,
    CourseAssignment,
    do_without_alembics_program,
    kit_assignments,
)
from eigenlings.course.guard import unguarded
from eigenlings.errors import KitError

Method = Callable[..., Any]


def install() -> None:
    do_without_alembics_program()
    _wrap(NbGrader, "_load_config", _without_stops)
    _wrap(GenerateAssignment, "start", _generate)
    _wrap(BaseConverter, "init_notebooks", _without_guard_notebook)
    _wrap(CheckCellMetadata, "preprocess", _without_guard_cell)
    _wrap(default.ExchangeCollect, "init_src", _submissions_to_collect)
    _wrap(default.ExchangeCollect, "do_copy", _collect)
    _wrap(Autograde, "start", _autograde)
    _wrap(Autograde, "init_notebooks", _others_notebooks)
    _wrap(GenerateFeedback, "init_notebooks", _notebooks_for_feedback)
    _wrap(GetGrades, "_get_comment", _get_comment)
    _wrap(GenerateFeedback, "write_single_notebook", _write_feedback)
    _wrap(abc.ExchangeReleaseFeedback, "start", _release_feedback)
    _wrap(default.ExchangeReleaseFeedback, "init_src", _feedback_to_release)
    _wrap(ExportApp, "init_plugin", _choose_exporter)
    if "nbgrader.server_extensions.formgrader" in sys.modules:
        from nbgrader.server_extensions.formgrader import apihandlers, base, handlers

        from eigenlings.course import formgrader

        _wrap(handlers.SubmissionHandler, "get", formgrader.show_submission)
        _wrap(apihandlers.GradeHandler, "put", formgrader.save_grade)
        _wrap(base.BaseHandler, "render", formgrader.render_list)
        for scores in formgrader.LISTS_OF_SCORES:
            _wrap(scores, "write", formgrader.write_scores)


@functools.cache  # nbgrader reads its configuration many times
def _wrap(owner: type, name: str, wrapper: Method) -> None:
    setattr(owner, name, functools.partialmethod(wrapper, getattr(owner, name)))


def _named(step: BaseConverter | abc.Exchange) -> list[CourseAssignment]:
    return kit_assignments(step.coursedir, step.coursedir.assignment_id)


def _is_only_for_the_kit(converter: BaseConverter) -> bool:
    return CourseAssignment(converter.coursedir, converter.coursedir.assignment_id).is_the_kits


def _without_stops(app: NbGrader, stock: Method, config: Config, **options: Any) -> None:
    configuration.lift_stops(app, config)
    stock(app, config, **options)


def _generate(converter: GenerateAssignment, stock: Method) -> None:
    with _reported(converter.log), contextlib.ExitStack() as stack:
        ours = _named(converter)
        for assignment in ours:
            generate.check_source(assignment)
        for assignment in [] if converter.no_database else ours:
            stack.enter_context(generate.keeping_marks_true(assignment, converter.log))
        stock(converter)


def _without_guard_notebook(converter: BaseConverter, stock: Method) -> None:
    stock(converter)
    for paths in converter.assignments.values():
        paths[:] = [path for path in paths if Path(path).name != GUARD]


def _without_guard_cell(
    check: CheckCellMetadata, stock: Method, notebook: NotebookNode, resources: Any
) -> Any:
    return stock(check, unguarded(notebook), resources)


def _submissions_to_collect(collector: default.ExchangeCollect, stock: Method) -> None:
    # The id is used as a pattern, and x[1] as a pattern means the student x1.
    directory, student = collector.coursedir, collector.coursedir.student_id
    if "[" in student and any(student in each.sent for each in _named(collector)):
        directory.student_id = glob.escape(student)
    try:
        stock(collector)
    finally:
        directory.student_id = student


def _collect(collector: abc.Exchange, stock: Method, source: str, destination: str) -> None:
    if _named(collector):
        collect.collect(collector.coursedir, source, destination, collector.log)
    else:
        stock(collector, source, destination)


def _autograde(converter: Autograde, stock: Method) -> None:
    from eigenlings.course.autograde import autograde

    alone, failure = _is_only_for_the_kit(converter), None
    for assignment in _named(converter):
        if alone or assignment.chosen_among(assignment.students()):
            try:
                with _reported(converter.log):
                    autograde(assignment, converter)
            except NbGraderException as error:
                failure = error
    if not alone:
        stock(converter)
    if failure:
        raise failure


def _others_notebooks(converter: BaseConverter, stock: Method) -> None:
    """What nbgrader finds to convert, less the kit's assignments."""
    converter.assignments, ours = {}, {assignment.name for assignment in _named(converter)}
    if not _is_only_for_the_kit(converter):
        with contextlib.suppress(NbGraderException) if ours else contextlib.nullcontext():
            stock(converter)
    for folder, paths in list(converter.assignments.items()) if ours else []:
        if converter.init_single_notebook_resources(paths[0])["nbgrader"]["assignment"] in ours:
            del converter.assignments[folder]


def _notebooks_for_feedback(converter: GenerateFeedback, stock: Method) -> None:
    _others_notebooks(converter, stock)
    pattern, alone = f"{converter.coursedir.notebook_id}.ipynb", _is_only_for_the_kit(converter)
    with _reported(converter.log):
        for assignment in _named(converter):
            if alone or assignment.chosen_among(assignment.students()):
                for student in feedback.ready_for_feedback(assignment, converter.log):
                    folder = assignment.autograded(student)
                    converter.assignments[str(folder)] = list(map(str, folder.glob(pattern)))
    if isinstance(converter.parent, NbGraderAPI) and not converter.assignments:
        raise NbGraderException("No feedback was made")  # or formgrader announces a success


def _get_comment(grades: GetGrades, stock: Method, cell: NotebookNode, resources: Any) -> None:
    if "eigenlings" in cell.metadata and grade_id(cell).startswith(CHECK):
        cell.metadata.nbgrader["comment"] = feedback.comment_on_task(grades, cell)
    else:
        stock(grades, cell, resources)


def _write_feedback(converter: GenerateFeedback, stock: Method, page: str, resources: Any) -> None:
    assignment = CourseAssignment(converter.coursedir, resources["nbgrader"]["assignment"])
    stock(converter, feedback.with_task_names(page) if assignment.is_the_kits else page, resources)


def _release_feedback(exchange: abc.Exchange, stock: Method) -> None:
    for assignment in _named(exchange):
        if assignment.chosen_among(assignment.students()):
            feedback.prepare_release(assignment, exchange.log)
    stock(exchange)


def _feedback_to_release(exchange: default.Exchange, stock: Method) -> None:
    stock(exchange)
    # That too is used as a pattern.
    if "[" in exchange.coursedir.student_id and Path(exchange.src_path).is_dir():
        exchange.src_path = glob.escape(exchange.src_path)


def _choose_exporter(app: ExportApp, stock: Method) -> None:
    if app.plugin_class is CsvExportPlugin:
        app.plugin_class = export.CsvExport
    stock(app)
    try:
        export.prepare_for(app.plugin_inst)
    except KitError as error:
        app.fail("%s", error)


@contextlib.contextmanager
def _reported(log: logging.Logger) -> Iterator[None]:
    """Fail as nbgrader's converters do: one logged line, and exit status 1."""
    try:
        yield
    except (KitError, OSError) as error:
        log.error("%s", error)
        raise NbGraderException(str(error)) from None
