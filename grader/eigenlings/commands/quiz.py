"""Write a five-minute quiz on each student's code, and an answer key for the marker."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable

from eigenlings.commands import options as shared


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("out", type=shared.path, metavar="DIR", help="the assignment's output folder")
    add("--sample", type=shared.count, metavar="N", help="only N students, chosen at random")
    add(
        "--students",
        type=lambda text: text.split(","),
        default=[],
        metavar="A,B",
        help="only these students, plus the --sample if given",
    )
    add(
        "--sitting",
        type=shared.count,
        default=1,
        metavar="N",
        help="use a new number to get different questions and a different sample (default: 1)",
    )


def run(options: Namespace) -> Iterable[str]:
    from eigenlings.quiz import write_quiz

    return write_quiz(options.out, options.students, options.sample, options.sitting)
