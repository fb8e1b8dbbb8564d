"""In the checkout, `pytest tests/public` checks exercises/ as a handout's pytest would."""

from pathlib import Path

import pytest

from eigencheck.selfcheck.plugin import SelfCheck


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(SelfCheck(Path(__file__).resolve().parents[2], config))
