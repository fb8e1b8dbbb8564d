"""Add the options of `pytest tests/hidden`.

The options cannot be defined in a conftest.py. pytest would treat FOLDER as a test path before it
knew the options, and would run the student's conftest.py.
"""

import os
from pathlib import Path

import pytest

from eigencheck.runtime.threads import ONE_THREAD

# This must be set before numpy is imported. With such small arrays, threads only cost time.
os.environ.update(ONE_THREAD)


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("eigenlings").addoption
    add("--submission", type=Path, metavar="FOLDER", help="answers to check (default: solutions/)")
    add("--case-seed", type=int, default=0, metavar="N", help="draw the scored cases from N")
    add("--no-sandbox", action="store_true", help="run the answers without the sandbox")
