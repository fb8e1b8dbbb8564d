"""Grade a small generated class."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable

from eigenlings.commands import options as shared


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=shared.path, required=True, metavar="DIR", help="where the results go")
    shared.add_content(parser)
    shared.add_settings(parser)
    add("--students", type=shared.count, default=12, metavar="N", help="how many (default: 12)")


def run(options: Namespace) -> Iterable[str]:
    from eigenlings.grading.demo_class import demo

    assignment = shared.chosen_assignment(options, shared.settings_file(options))
    return demo(options.out, assignment, options.students)
