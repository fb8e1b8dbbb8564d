"""Open the ledger's SQLite file, and run statements on it in transactions."""

import contextlib
import json
import os
import sqlite3
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from eigenlings.errors import KitError, UsageError

FILE_NAME = "ledger.sqlite"
SCHEMA_VERSION = 1
_SCHEMA = Path(__file__).with_name("schema.sql")
_SECONDS_TO_WAIT = 60  # for another process's transaction

T = TypeVar("T")


class Database:
    """A SQLite connection that threads can share.

    It does not use write-ahead logging (WAL), which fails on network drives.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._turn = threading.RLock()
        self._connections = {os.getpid(): self._connect()}
        version = self.value("PRAGMA user_version")
        if version != SCHEMA_VERSION:
            self.close()
            if version > SCHEMA_VERSION:
                raise UsageError(f"{path} was written by a newer eigenlings; upgrade eigenlings")
            raise UsageError(f"{path} is empty, or is not a ledger; restore it from a backup")

    @staticmethod
    def create(path: Path) -> None:
        """Create an empty ledger atomically.

        Only the file's owner can read it, because the ledger holds the secret seed.
        """
        partial = path.with_name(f".{os.getpid()}-ledger.partial")
        partial.unlink(missing_ok=True)
        partial.touch(mode=0o600)
        script = _SCHEMA.read_text(encoding="utf-8")
        try:
            with contextlib.closing(sqlite3.connect(partial)) as connection:
                connection.execute("PRAGMA journal_mode = MEMORY")
                connection.executescript(
                    f"BEGIN; {script}; PRAGMA user_version = {SCHEMA_VERSION}; COMMIT;"
                )
        except sqlite3.Error as error:
            raise KitError(f"cannot write {path} ({error}); fix that, and run this again") from None
        partial.replace(path)

    @property
    def _connection(self) -> sqlite3.Connection:
        """Return this process's connection. A forked process gets a new, read-only one."""
        if (process := os.getpid()) not in self._connections:
            # A fork could not see the changes of a transaction that is still open.
            assert not any(each.in_transaction for each in self._connections.values())
            self._connections[process] = self._connect()
            self.rows("PRAGMA query_only = ON")
        return self._connections[process]

    def _connect(self) -> sqlite3.Connection:
        with self._explaining():
            return sqlite3.connect(
                self.path, timeout=_SECONDS_TO_WAIT, isolation_level=None, check_same_thread=False
            )

    def close(self) -> None:
        self._connection.close()

    @contextlib.contextmanager
    def transaction(self, keep: bool = True) -> Iterator[None]:
        """Apply all the changes in the `with` block or none. Other writers have to wait."""
        with self._turn:
            if self._connection.in_transaction:
                yield
                return
            self.rows("BEGIN IMMEDIATE")
            try:
                yield
                self.rows("COMMIT" if keep else "ROLLBACK")
            finally:
                if self._connection.in_transaction:
                    self.rows("ROLLBACK")

    def rows(self, statement: str, *values: object) -> list[Any]:
        with self._turn, self._explaining():
            return self._connection.execute(statement, values).fetchall()

    def value(self, statement: str, *values: object) -> Any:
        """Return the first column of the first row, or None."""
        rows = self.rows(statement, *values)
        return rows[0][0] if rows else None

    def append(self, table: str, **columns: object) -> int:
        """Add a row, and return its number."""
        places = ", ".join("?" * len(columns))
        statement = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({places})"
        with self._turn, self._explaining():
            return self._connection.execute(statement, tuple(columns.values())).lastrowid or 0

    @contextlib.contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise KitError(
                f"cannot use {self.path} ({error}); fix that, and run this again"
            ) from None
        except sqlite3.DatabaseError as error:
            raise UsageError(
                f"{self.path} is damaged ({error}); restore it from a backup"
            ) from None


def to_json(value: object) -> str:
    # msgspec's own encoder refuses the lone surrogates that file names can hold.
    return json.dumps(msgspec.to_builtins(value), separators=(",", ":"))


def from_json(text: str | bytes, kind: type[T]) -> T:
    return msgspec.convert(json.loads(text), kind)
