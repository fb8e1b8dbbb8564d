"""Render self-contained HTML pages, which fetch nothing and run only their embedded script."""

import base64
import functools
import hashlib
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from eigenlings.text.printable import counted, printable
from eigenlings.text.spreadsheets import number

_SHARED = Path(__file__).parent
FORMULA_STYLE = _SHARED / "formulas.css"
STYLES = (_SHARED / "style.css", FORMULA_STYLE)


def render(template: Path, **values: Any) -> str:
    """Render a template that extends page.html. Embed the .css and .js files of the same name."""
    page = environment(template.parent).get_template(template.name)
    return printable(page.render(values, **_assets(template)))


@functools.cache
def environment(*folders: Path) -> jinja2.Environment:
    """Return the cached Jinja environment for the templates in `folders`.

    Callers may add filters to it.
    """
    made = jinja2.Environment(
        loader=jinja2.FileSystemLoader([*folders, _SHARED]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    made.filters |= {"number": number, "counted": counted}
    return made


@functools.cache
def _assets(template: Path) -> dict[str, str]:
    files = {
        "style": [*STYLES, template.with_suffix(".css")],
        "script": [template.with_suffix(".js")],
    }
    assets: dict[str, str] = {}
    for name, paths in files.items():
        text = "".join(path.read_text(encoding="utf-8") for path in paths if path.exists())
        digest = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
        assets |= {name: Markup(text), f"{name}_digest": digest}
    return assets
