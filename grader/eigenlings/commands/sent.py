"""Record that you uploaded the feedback, so that the next zip holds only changed pages."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable

from eigenlings.commands import options as shared


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("out", type=shared.path, metavar="DIR", help="the output folder")


def run(options: Namespace) -> Iterable[str]:
    from eigenlings.grading.feedback_zips import note_zips_as_sent
    from eigenlings.grading.update import locked_markbook, update

    with locked_markbook(options.out) as book:
        yield f"Feedback pages recorded as sent: {note_zips_as_sent(book.ledger)}."
        yield from update(book)[1]
