"""Read and validate a hand-written TOML file. Each error says what is wrong and how to fix it."""

import contextlib
import difflib
import tomllib
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from eigenlings.errors import UsageError

Table = Mapping[str, Any]


@contextlib.contextmanager
def reading(path: Path) -> Iterator[Table]:
    """Yield the parsed TOML file. A UsageError in the `with` block is prefixed with the path."""
    try:
        yield tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise UsageError(f"{path}: this is not UTF-8 text; save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, UsageError) as error:
        raise UsageError(f"{path}: {error}") from None
    except RecursionError:
        raise UsageError(f"{path}: its brackets are nested too deeply") from None
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None


def refuse_unknown(table: Table, known: Collection[str], where: str = "") -> None:
    for key in table:
        if key not in known:
            near = difflib.get_close_matches(key, known, n=1, cutoff=0.5)
            fix = f"did you mean {near[0]!r}?" if near else f"use one of {', '.join(known)}"
            raise UsageError(f"unknown key {key!r}{where}; {fix}")


def section(table: Table, key: str) -> Table:
    if not isinstance(entries := table.get(key, {}), dict):
        raise UsageError(f"{key} must be a section: write [{key}] above its entries")
    return entries


def text(table: Table, key: str) -> str | None:
    value = table.get(key)
    if value is not None and not (isinstance(value, str) and value.strip()):
        raise UsageError(f"{key} must be text, in quotes")
    return value


def names(table: Table, key: str) -> list[str] | None:
    value = table.get(key)
    if isinstance(value, str):
        return [name.strip() for name in value.split(",")]
    if value is None or (isinstance(value, list) and all(isinstance(v, str) for v in value)):
        return value
    raise UsageError(f'{key} must be a list of names, such as ["one", "two"]')


def flag(table: Table, key: str) -> bool | None:
    if not isinstance(value := table.get(key), bool | None):
        raise UsageError(f"{key} must be true or false, without quotes")
    return value
