"""Copy a built-in lesson, docstrings or questions into your curriculum, so you can edit them."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable

from eigenlings.commands import options as shared


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "folder", type=shared.path, metavar="DIR", help="the curriculum, which is created if needed"
    )
    add("module", metavar="MODULE", help="a built-in module, such as ex3")
    add("part", choices=["lesson", "docstrings", "questions"])


def run(options: Namespace) -> Iterable[str]:
    from eigenlings.content.kit_copies import copy_from_kit

    yield f"Edit {copy_from_kit(options.folder, options.module, options.part)}"
    if options.part != "lesson":
        yield "It holds answers, so keep it from students."
    line = f"curriculum = {json.dumps(options.folder.as_posix(), ensure_ascii=False)}"
    yield f"To use it, put this line at the top of eigenlings.toml: {line}"
