"""Declare the messages between the judge and the fork server."""

import pickle
from dataclasses import dataclass
from pathlib import Path

MAX_BYTES = 2**16


@dataclass(frozen=True)
class Prepare:
    """The first request: set up the sandbox. The server replies with `Prepared`, or exits."""

    method: str
    libraries: list[str]  # the libraries that workers may import
    private: list[Path]
    memory_mb: float
    disk_mb: float
    preloads: list[str]


@dataclass(frozen=True)
class Prepared:
    scratches: Path


@dataclass(frozen=True)
class Start:
    """A request to fork a worker. Its three standard streams are sent with the message."""

    scratch: str
    preloads: list[str]


@dataclass(frozen=True)
class Release:
    """A request to kill and reap a worker. Until then, its process id cannot be reused."""

    scratch: str


# No worker has access to the socket, so pickle is safe here.
encode, decode = pickle.dumps, pickle.loads
