"""Answer review items from the command line."""

from pathlib import Path

from eigenlings.errors import UsageError
from eigenlings.grading.deciding import decide, decisions_for
from eigenlings.grading.markbook import Markbook
from eigenlings.grading.publishing import Inputs
from eigenlings.grading.update import locked_markbook, update
from eigenlings.marks.decisions import Decision
from eigenlings.marks.reviews import KINDS, ReviewItem, withdrawal
from eigenlings.text.printable import counted, listed, one_line


def resolve_in_folder(path: Path, wanted: str, word: str) -> list[str]:
    """Answer the item with the id `wanted`, or all items of that kind. Return the messages."""
    with locked_markbook(path) as book:
        inputs = Inputs(book)
        open_items = book.reviews(book.marks().values())
        items = [item for item in open_items if wanted.casefold() in (item.id, item.kind)]
        try:
            if items:
                done = _answer(book, items, word)
            elif students := book.facts.find(wanted):
                own = [item for item in open_items if item.student in students]
                done = _decide_for(book, wanted, own, word)
            elif wanted.casefold() in KINDS:
                done = f"There are no open review items of the kind `{wanted.casefold()}`."
            else:
                raise ValueError(_nothing_named(wanted, open_items))
        except ValueError as error:
            raise UsageError(f"{error}. Nothing was changed") from None
        return [one_line(done), *update(book, inputs)[1]]


def _answer(book: Markbook, items: list[ReviewItem], word: str) -> str:
    decisions: list[Decision] = []
    errors = []
    for item in items:
        try:
            decisions += decisions_for(item, word)
        except ValueError as error:
            errors.append(error)
    if len(errors) == len(items):
        raise errors[0]
    decide(book, decisions)
    rest = f" The other {len(errors)} have no such choice." if errors else ""
    return f"Answered {counted(len(items) - len(errors), 'item')} with {word}.{rest}"


def _decide_for(book: Markbook, name: str, items: list[ReviewItem], word: str) -> str:
    """Apply `word` to the student `name`, and return a confirmation message.

    `word` selects an attempt, removes the student, or answers the student's only review item.
    """
    record = book.record_before_grading(book.facts.find(name)[0])
    attempts = {f"attempt-{n}": attempt for n, attempt in enumerate(record.attempts, 1)}
    if word in attempts:
        decide(book, [Decision("attempt", name, choice=str(attempts[word].number))])
        return f"The mark of {name} is now based on {word}."
    if word == "remove":
        decide(book, [Decision("removal", name)])
        return f"{name} was removed from the class. To undo this, use the choice `latest`."
    if word == "latest":
        choice = record.decided("attempt")
        decide(book, [withdrawal(choice)] if choice else [])
        return f"The mark of {name} is now based on the latest attempt."
    if len({item.id for item in items}) == 1:
        return _answer(book, items, word)
    ids = (
        f", or give the id of one of their items ({listed([i.id for i in items])})" if items else ""
    )
    raise ValueError(f"for {name}, choose from {', '.join([*attempts, 'latest', 'remove'])}{ids}")


def _nothing_named(wanted: str, items: list[ReviewItem]) -> str:
    if not items:
        return f"there is no student {wanted!r}, and no review item is open"
    kinds = listed(sorted({item.kind for item in items}), 20)
    return f"no open review item has the id or kind {wanted!r}; reviews.csv has the kinds {kinds}"
