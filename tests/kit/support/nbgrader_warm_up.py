"""Do once what every nbgrader command would spend its first seconds on."""

# ruff: noqa: E402
import gc
import sys

sys.modules["rfc3987_syntax"] = None  # as in conftest.py

import alembic.script  # noqa: F401
import nbformat
import sqlalchemy.dialects.sqlite  # noqa: F401
from sqlalchemy.orm import configure_mappers

import eigencheck.authoring
import eigencheck.experiment  # noqa: F401
import eigenlings.course.autograde
import eigenlings.course.export
import eigenlings.course.feedback_folders
import eigenlings.course.generate
import eigenlings.course.plugin
import eigenlings.migration.courses  # noqa: F401
from eigenlings import layout
from eigenlings.grading.student_pages import kit_digest
from eigenlings.text import pages

configure_mappers()
kit_digest()
for templates in ("reports", "similarity", "written"):
    environment = pages.environment(layout.PACKAGE / templates / "templates")
    for name in environment.list_templates(["html"]):
        environment.get_template(name)
nbformat.validate(nbformat.v4.new_notebook())
# A collection would copy all of this into each fork.
gc.freeze()
gc.set_threshold(200_000)
