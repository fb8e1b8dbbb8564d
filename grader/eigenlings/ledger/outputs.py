"""Record the kit's outputs in the ledger: files and sheets written, and marks exported."""

import itertools
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias, TypeVar

from eigenlings.ledger.database import Database, from_json, to_json

T = TypeVar("T")
Cells: TypeAlias = dict[str, str]  # of one row, by heading


class FileVersion(NamedTuple):
    digest: str
    inputs: str  # a digest of the data that the file was generated from, or ""


class OutputHistory:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add_files(self, versions: Mapping[str, FileVersion]) -> None:
        with self._database.transaction():
            for name, (digest, inputs) in versions.items():
                self._database.append("files", name=name, digest=digest, inputs=inputs)

    def files(self) -> dict[str, list[FileVersion]]:
        """Return the versions of each file that the kit wrote, oldest first."""
        versions = defaultdict(list)
        query = "SELECT name, digest, inputs FROM files ORDER BY number"
        for name, digest, inputs in self._database.rows(query):
            versions[name].append(FileVersion(digest, inputs))
        return dict(versions)

    def add_sheet(self, sheet: str, rows: Mapping[str, object]) -> None:
        """Store a new version of a sheet or other mapping. Only the changed rows are saved."""
        with self._database.transaction():
            stored = self._stored_rows(sheet)
            before = {key: body for _, key, body in stored}
            now = dict.fromkeys(before) | {key: to_json(row) for key, row in rows.items()}
            version = stored[-1][0] + 1 if stored else 1
            for key, body in now.items():
                if body != before.get(key):
                    self._database.append(
                        "sheet_rows", sheet=sheet, version=version, key=key, body=body
                    )

    def sheet_versions(self, sheet: str) -> list[dict[str, Cells | None]]:
        """Return the changed rows of each version of a sheet, oldest first.

        A row that was deleted in a version has the value None.
        """
        return [
            {key: body and from_json(body, Cells) for _, key, body in rows}
            for _, rows in itertools.groupby(self._stored_rows(sheet), lambda row: row[0])
        ]

    def sheet_rows(self, sheet: str, kind: type[T]) -> dict[str, T]:
        """Return the last version of a sheet, whose rows have the type `kind`."""
        bodies = {key: body for _, key, body in self._stored_rows(sheet)}
        return {key: from_json(body, kind) for key, body in bodies.items() if body}

    def _stored_rows(self, sheet: str) -> list[Any]:
        query = "SELECT version, key, body FROM sheet_rows WHERE sheet = ? ORDER BY number"
        return self._database.rows(query, sheet)

    def add_exports(self, platform: str, marks: Mapping[str, float | None]) -> None:
        """Record the marks that are exported to a platform, by row id. None means excused.

        A mark that was already recorded for the same row is skipped.
        """
        with self._database.transaction():
            for row, mark in marks.items():
                if mark not in self.exports(platform, row):
                    self._database.append("exports", platform=platform, row=row, mark=mark)

    def exports(self, platform: str, row: str) -> list[float | None]:
        """Return every mark that was ever exported for a row."""
        query = "SELECT mark FROM exports WHERE platform = ? AND row = ? ORDER BY number"
        return [mark for (mark,) in self._database.rows(query, platform, row)]
