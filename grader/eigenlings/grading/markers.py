"""Import the files that markers save from the offline pages. Each row is stored only once."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from eigenlings.grading.answer_cards import answer_of, decisions_on
from eigenlings.grading.deciding import decide
from eigenlings.grading.markbook import Markbook
from eigenlings.marks.decisions import Decision, token
from eigenlings.text.names import Names
from eigenlings.text.printable import listed
from eigenlings.written.marks_files import MarkerRow, made_in, markers_files, read_marks_file


def take_markers_files(book: Markbook) -> list[str]:
    """Store each marker's latest entry for each answer. Return remarks on what was left out."""
    if not book.policy.questions or not (paths := markers_files(book.path)):
        return []
    remarks: list[str] = []
    rows: list[MarkerRow] = []
    faults: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        try:
            rows += read_marks_file(path, faults[path.name])
        except (ValueError, OSError) as error:
            remarks.append(f"{path} was left out: {error}. Save it from its page again.")
    with book.ledger.transaction():
        book.catch_up()
        outdated = _take_rows(book, rows, faults)
    remarks += [
        f"Marks in {path} were left out: {listed(faults[path.name], 3)}."
        for path in paths
        if faults[path.name]
    ]
    if outdated:
        remarks.append(f"These answers changed after marking, so mark again: {listed(outdated)}.")
    return remarks


def _take_rows(
    book: Markbook, rows: Sequence[MarkerRow], faults: dict[str, list[str]]
) -> list[str]:
    """Store the rows. Return the unmarked answers that have changed since a marker saw them."""
    questions = Names(book.policy.questions)
    by_marker: dict[tuple[str, ...], list[MarkerRow]] = defaultdict(list)
    for row in rows:
        try:
            row = replace(row, student=_name(book, row), task=questions.find(row.task, "question"))
        except ValueError as error:
            faults[row.file].append(f"line {row.line} ({error})")
        else:
            by_marker[row.student, row.task, row.answer, row.marker.casefold()].append(row)
    fresh = [row for same in by_marker.values() for row in _still_to_take(book, same)]
    outdated = {}
    for row in sorted(fresh, key=lambda row: row.made):
        students = book.facts.find(row.student)
        if any(answer_of(book, each, row.task).digest != row.answer for each in students):
            outdated[students[0], row.task] = f"{row.student} ({row.task})"
            continue
        try:
            decide(book, [_decision(book, row)])
        except ValueError as error:
            faults[row.file].append(f"line {row.line} ({error})")
    return [
        name
        for (student, task), name in outdated.items()
        if book.mark_of(student).tasks[task].points is None
    ]


def _name(book: Markbook, row: MarkerRow) -> str:
    """Return the label of a row's student, or the group's name as typed.

    Raises ValueError if the name is unknown or ambiguous.
    """
    if not (found := book.facts.class_list.find(row.student)):
        raise ValueError(f"there is no student {row.student[:80]!r}")
    return found[0].label if len(found) == 1 else row.student


def _still_to_take(book: Markbook, rows: Sequence[MarkerRow]) -> list[MarkerRow]:
    """Return the row to import, from one marker's `rows` for one answer: the newest row.

    The list is empty if the ledger already has that row, or a newer one from the same marker.
    Several rows are returned if they have the same timestamp but different content.
    """
    last = max(rows, key=lambda row: row.made)
    history = book.log.history(book.facts.find(last.student)[0])
    taken = [each for each in history if each.task == last.task and made_in(each.source)]
    if any(made_in(each.source) > last.made and _is_by(each, last.marker) for each in taken):
        return []
    sources = {each.source for each in taken}
    new = {row.source: row for row in rows if row.made == last.made and row.source not in sources}
    if len(new) < 2:
        return list(new.values())
    # These rows come from a file and an edited copy of it. It is unknown which is right, so treat
    # them as marks from different markers.
    return [replace(row, marker=f"{row.marker} ({row.file})") for row in new.values()]


def _decision(book: Markbook, row: MarkerRow) -> Decision:
    members = book.facts.find(row.student)
    standing = {each.id: each for one in members for each in decisions_on(book, one, row.task)}
    replaced = [
        each
        for each in standing.values()
        if _was_shown(each, row) or (each.offline and _is_by(each, row.marker))
    ]
    entry = row.entry
    # Older marking pages did not put the comments of conflicting marks in the comment box, so add
    # those comments here.
    comments = [each.reason for each in replaced if made_in(each.source) in row.replaces]
    entry = replace(
        entry, comment="\n".join(filter(None, dict.fromkeys([*comments, entry.comment])))
    )
    decision = entry.decision(row.student, row.task, [each.id for each in replaced])
    return replace(decision, offline=True, by=row.marker, source=row.source)


def _was_shown(decision: Decision, row: MarkerRow) -> bool:
    """Return whether the marker's page showed this decision when they wrote the row."""
    content = token(float(decision.value or 0), decision.reason.split())
    return bool({decision.id, made_in(decision.source), content} & row.replaces)


def _is_by(decision: Decision, marker: str) -> bool:
    return decision.by.casefold() == marker.casefold()
