"""The options that several commands share, and the assignment that they choose."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from eigenlings.content.assignment import Assignment
    from eigenlings.content.curriculum import Curriculum

FORMATS = ("module", "notebook")


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number of at least 1")
    return int(text)


def path(text: str) -> Path:
    return Path(text).expanduser()


def add_content(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--curriculum", type=path, metavar="DIR", help="a curriculum in place of the kit's")
    add("--modules", type=lambda text: text.split(","), metavar="A,B", help="only these modules")


def add_assignment(parser: ArgumentParser) -> None:
    add_content(parser)
    parser.add_argument("--assignment", metavar="NAME", help="an assignment in the settings")


def add_settings(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--settings", type=path, metavar="FILE", help="default: ./eigenlings.toml, if any"
    )


def named_curriculum(options: Namespace) -> "Curriculum | None":
    from eigenlings.content.curriculum import Curriculum

    return Curriculum(options.curriculum) if options.curriculum else None


def settings_file(options: Namespace, submissions: Path | None = None) -> Path | None:
    from eigenlings.content.settings import FILE_NAME

    # Never use a settings file from the submissions folder: a student could turn the sandbox off.
    is_students = submissions and Path.cwd().is_relative_to(submissions.resolve())
    here = Path(FILE_NAME) if Path(FILE_NAME).exists() and not is_students else None
    return options.settings or here


def chosen_assignment(options: Namespace, settings: Path | None) -> "Assignment":
    from eigenlings.content.settings import read_settings

    stated = read_settings(settings, named_curriculum(options))
    if "assignment" in options:
        return stated.chosen(options.assignment, options.modules)
    return stated.assignment(None, options.modules)
