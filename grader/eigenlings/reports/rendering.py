"""Render the reports' pages, with the filters that their templates use."""

import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

from markupsafe import Markup

from eigenlings.reports.excerpts import excerpts_for
from eigenlings.reports.tally import standing
from eigenlings.text import pages

TEMPLATES = Path(__file__).with_name("templates")


def with_code(message: str) -> Markup:
    """Show what a message has between backticks as code."""
    parts = re.split(r"`([^`\n]+)`", message)
    code = Markup("<code>{}</code>")
    return Markup("").join(code.format(part) if at % 2 else part for at, part in enumerate(parts))


def with_formulas(markdown: str) -> Markup:
    from eigenlings.text.rich_text import safe_html  # its libraries are slow to load

    return Markup(safe_html(markdown))


FILTERS: dict[str, Any] = {
    "standing": standing,
    "excerpts": excerpts_for,
    "with_code": with_code,
    "with_formulas": with_formulas,
    "feedback_link": lambda student: f"feedback/{quote(student, '', errors='replace')}.html",
}
pages.environment(TEMPLATES).filters |= FILTERS


def render(template: str, **values: Any) -> str:
    return pages.render(TEMPLATES / template, **values)
