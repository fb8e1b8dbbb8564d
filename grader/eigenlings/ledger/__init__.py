"""Store an assignment's facts and decisions in an append-only database, the ledger."""

import contextlib
import re
import secrets
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

from eigenlings.ledger.database import FILE_NAME, Database, from_json, to_json
from eigenlings.ledger.outputs import OutputHistory
from eigenlings.ledger.work import WorkHistory
from eigenlings.marks.decisions import Decision
from eigenlings.marks.reviews import ReviewItem

__all__ = ["FILE_NAME", "Ledger", "is_decision_id"]

T = TypeVar("T")


def is_decision_id(text: str) -> bool:
    return re.fullmatch(r"d[0-9a-f]{10}", text) is not None


class Ledger:
    """The ledger of the output folder `folder`. Threads can share it."""

    def __init__(self, folder: Path) -> None:
        self._database = Database(folder / FILE_NAME)
        self.work = WorkHistory(self._database)
        self.outputs = OutputHistory(self._database)

    @staticmethod
    def exists(folder: Path) -> bool:
        return (folder / FILE_NAME).exists()

    @staticmethod
    def create(folder: Path) -> None:
        Database.create(folder / FILE_NAME)

    def close(self) -> None:
        self._database.close()

    def transaction(self) -> contextlib.AbstractContextManager[None]:
        return self._database.transaction()

    def trial(self) -> contextlib.AbstractContextManager[None]:
        """Open a transaction whose changes are all undone at its end."""
        return self._database.transaction(keep=False)

    def add_decisions(self, decisions: Iterable[Decision]) -> list[Decision]:
        """Store decisions, and return them with their ids, numbers and times."""
        stored = []
        with self.transaction():
            for decision in decisions:
                # Random, so that a row from another folder's adjustments.csv matches nothing here.
                id = f"d{secrets.token_hex(5)}"
                made = replace(decision, id=id, time=decision.time or datetime.now(UTC))
                number = self._database.append("decisions", id=id, body=to_json(made))
                stored.append(replace(made, number=number))
        return stored

    def decisions(self, after: int = 0) -> list[Decision]:
        """Return the decisions whose number is above `after`, oldest first."""
        query = "SELECT number, body FROM decisions WHERE number > ? ORDER BY number"
        rows = self._database.rows(query, after)
        return [replace(from_json(body, Decision), number=number) for number, body in rows]

    def add_edits(self, edits: Iterable[ReviewItem]) -> None:
        """Store review items about edited files. An item that is already stored is skipped."""
        statement = (
            "INSERT OR IGNORE INTO edits (id, last_decision, body)"
            " SELECT ?, COALESCE(MAX(number), 0), ? FROM decisions"
        )
        with self.transaction():
            for edit in edits:
                self._database.rows(statement, f"{edit.id} {edit.student}", to_json(edit))

    def edits(self) -> list[tuple[ReviewItem, int]]:
        """Return the stored review items about edited files.

        Each item is paired with the number of the last decision that was stored before it.
        """
        rows = self._database.rows("SELECT body, last_decision FROM edits ORDER BY number")
        return [(from_json(body, ReviewItem), last) for body, last in rows]

    def remember(self, name: str, value: object) -> None:
        """Store `value` under `name`, unless it equals the value that was last stored there."""
        with self.transaction():
            if (body := to_json(value)) != self._last_fact(name):
                self._database.append("facts", name=name, body=body)

    def recall(self, name: str, kind: type[T]) -> T | None:
        body = self._last_fact(name)
        return None if body is None else from_json(body, kind)

    def _last_fact(self, name: str) -> str | None:
        query = "SELECT body FROM facts WHERE name = ? ORDER BY number DESC LIMIT 1"
        return self._database.value(query, name)

    def revision(self, *facts: str) -> tuple[int | None, ...]:
        """Return a value for detecting that the ledger has new data.

        It changes when an attempt, a gradebook, an edit or one of the named `facts` is stored.
        """
        value = self._database.value
        tables = ("attempts", "later_accounts", "readings", "gradebooks", "edits")
        return (
            *(value(f"SELECT MAX(number) FROM {table}") for table in tables),
            *(value("SELECT MAX(number) FROM facts WHERE name = ?", name) for name in facts),
        )
