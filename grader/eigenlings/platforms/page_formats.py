"""Convert an HTML feedback page to another file type.

Canvas gives feedback the name of the submitted file, so the feedback must have that file's type.
"""

import io
import json
import re
import zipfile
from collections.abc import Callable
from html.parser import HTMLParser

_HEADINGS = {"h1", "h2", "h3", "h4"}
_BLOCKS = {"p", "div", "pre", "li", "tr", "br", "summary", "dt", "dd", *_HEADINGS}
_HIDDEN = {"title", "style", "script", "svg", "annotation"}


def _as_zip(page: str) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr(zipfile.ZipInfo("feedback.html"), page, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def _as_notebook(page: str) -> bytes:
    # The page's CSS would affect all of Jupyter, so the notebook holds only the page's text.
    text = plain_text(page)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    cell = {"cell_type": "markdown", "metadata": {}, "source": f"{fence}text\n{text}{fence}"}
    notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(notebook, indent=1).encode()


def _as_comments(page: str) -> bytes:
    return "".join(f"# {line}".rstrip() + "\n" for line in plain_text(page).splitlines()).encode()


def _as_text(page: str) -> bytes:
    return plain_text(page).encode()


def _as_markdown(page: str) -> bytes:
    return "".join(f"    {line}\n" for line in plain_text(page).splitlines()).encode()


# Converters by file suffix. The formats that preserve the most of a page come first.
FORMATS: dict[str, Callable[[str], bytes]] = {
    ".html": str.encode,
    ".zip": _as_zip,
    ".ipynb": _as_notebook,
    ".txt": _as_text,
    ".md": _as_markdown,
    ".py": _as_comments,
}


def plain_text(page: str) -> str:
    """Return the text that a browser shows, with a line for each paragraph or table row."""
    reader = _TextReader()
    reader.feed(page)
    reader.close()
    return "".join(f"{line.rstrip()}\n" for line in "".join(reader.parts).strip().splitlines())


class _TextReader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts = ["\n"]
        self._hidden: list[str] = []  # the open hidden tag, and nested tags of the same name
        self._is_verbatim = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        is_decoration = tag == "pre" and ("aria-hidden", "true") in attrs  # line numbers
        plain = dict(attrs).get("data-plain")  # the original text, before formulas were rendered
        if not self._hidden and (tag in _HIDDEN or is_decoration or plain is not None):
            if plain:
                self._add_as_typed(tag, plain)
            self._hidden.append(tag)
        elif tag in self._hidden:
            self._hidden.append(tag)
        if self._hidden:
            return
        self._is_verbatim |= tag == "pre"
        if tag in _BLOCKS:
            self._end_line()
        if tag in _HEADINGS:
            self.parts.append("\n")

    def handle_endtag(self, tag: str) -> None:
        if tag in self._hidden:
            self._hidden.pop()
        if self._hidden:
            return
        # An excerpt of code has an element for each line, with the line's number in <i>.
        if tag in _BLOCKS or (self._is_verbatim and tag in ("span", "mark")):
            self._end_line()
        elif tag in ("td", "th") or (self._is_verbatim and tag == "i"):
            self.parts.append("  ")
        self._is_verbatim &= tag != "pre"

    def handle_data(self, data: str) -> None:
        if not self._is_verbatim:
            data = re.sub(r"\s+", " ", data)
            data = data.lstrip() if self.parts[-1].endswith(("\n", " ")) else data
        if data and not self._hidden:
            self.parts.append(data)

    def _add_as_typed(self, tag: str, text: str) -> None:
        if tag in _BLOCKS:
            self._end_line()
        self.parts.append(text)

    def _end_line(self) -> None:
        if not self.parts[-1].endswith("\n"):
            self.parts.append("\n")
